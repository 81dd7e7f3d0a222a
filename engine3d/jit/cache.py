"""Machine code on disk. A file is named for a digest of all that went into it, so it is never stale."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from engine3d.atomic import replacing


def folders() -> list[Path]:
    """Return where code is looked for. It is written to the first of them that takes it."""
    if chosen := os.environ.get("ENGINE3D_CACHE_DIR"):
        return [Path(chosen)]
    found = [Path(__file__).with_name("__pycache__")]
    with suppress(RuntimeError):  # a container's user may have no home
        found.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "engine3d"))
    return found


def read(name: str) -> bytes | None:
    """Return the code stored under `name`, unless there is none or it is damaged."""
    for folder in folders():
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            if stored[:32] == hashlib.sha256(stored[32:]).digest():
                return stored[32:]
    return None


def write(name: str, code: bytes) -> None:
    """Store code, if there is anywhere to write. Any number of processes may do so at once."""
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(folder / name) as scratch:
                scratch.write_bytes(hashlib.sha256(code).digest() + code)
            return
