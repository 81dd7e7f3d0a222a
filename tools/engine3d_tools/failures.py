"""Exceptions as lines for people."""

from engine3d_formats.report import printable


def cause_of(error: BaseException) -> str:
    """Return what went wrong as one printable line. Only errors that are not meant for users are named by type."""
    if isinstance(error, OSError) and error.strerror:
        line = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    elif isinstance(error, MemoryError):
        line = "there is not enough memory"
    elif isinstance(error, ValueError | OSError | ImportError):
        line = str(error)
    else:
        line = f"{type(error).__name__}: {error}"
    return printable(" ".join(part.strip() for part in line.split("\n")))
