"""Machine code on disk. A file is named for a digest of all that went into it, so it is never stale."""

import hashlib
import os
import stat
import warnings
from contextlib import suppress
from pathlib import Path

from engine3d.atomic import replacing

_BESIDE_PACKAGE = Path(__file__).with_name("__pycache__")


def folders() -> list[Path]:
    """Return where the cache may be, the first choice first."""
    if chosen := os.environ.get("ENGINE3D_CACHE_DIR"):
        return [Path(chosen)]
    found = [_BESIDE_PACKAGE]
    with suppress(RuntimeError):  # a container's user may have no home
        found.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "engine3d"))
    return found


def safe_folders() -> list[Path]:
    """Return where code is looked for, and written to the first that takes it: not where others can write."""
    candidates = folders()
    safe = [folder for folder in candidates if not os.path.isdir(folder) or _is_trusted(folder.stat())]  # noqa: PTH112
    if not safe:
        warnings.warn(f"compiled code is not kept in {candidates[-1]}, since other users can write there", stacklevel=1)
    return safe


def read(name: str) -> bytes | None:
    """Return the code stored under `name`, unless there is none, it is damaged, or others could have changed it."""
    for folder in safe_folders():
        with suppress(OSError), (folder / name).open("rb") as file:
            checksum, code = file.read(32), file.read()
            if _is_trusted(os.fstat(file.fileno())) and checksum == _checksum(name, code):
                return code
    return None


def write(name: str, code: bytes) -> None:
    """Store code, if there is anywhere to write. Any number of processes may do so at once."""
    for folder in safe_folders():
        with suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
            (folder / name).unlink(missing_ok=True)  # or the new file would get its permissions
            with replacing(folder / name) as scratch:
                scratch.touch(0o644)
                scratch.write_bytes(_checksum(name, code) + code)
            return


def _checksum(name: str, code: bytes) -> bytes:
    """It covers the name, so that a sound file under another's name counts as damaged."""
    return hashlib.sha256(name.encode() + code).digest()


def _is_trusted(status: os.stat_result) -> bool:
    """Tell whether only this user, root or the owner of the package, who can run code here anyway, may write to it."""
    if not hasattr(os, "geteuid"):  # Windows has access lists, which `stat` does not show
        return True
    owners = {0, os.geteuid()}
    with suppress(OSError):
        owners.add(_BESIDE_PACKAGE.parent.stat().st_uid)
    return status.st_uid in owners and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
