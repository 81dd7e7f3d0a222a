"""Files that appear whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds, and vanishes if it does not."""
    final = Path(path).resolve()
    if not final.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(Path(path).parent))
    if final.exists() and not final.is_file():
        raise FileExistsError(errno.EEXIST, "Exists and is not a plain file", str(path))
    scratch = final.with_name(f".{os.urandom(8).hex()}.part")
    try:
        yield scratch
        with suppress(OSError):  # there is no older file, or the disk has no permissions to set (CIFS, WSL)
            shutil.copymode(final, scratch)
        scratch.replace(final)
    except OSError as error:
        if str(error.filename) == str(scratch):  # the user has never heard of that name
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        scratch.unlink(missing_ok=True)
