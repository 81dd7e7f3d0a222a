"""Between a file and its parser: text made plain, and exceptions turned into complaints that name the file."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from engine3d import FormatError
from engine3d_formats.source import Source


@contextmanager
def refusing(source: Source, place: str = "") -> Iterator[None]:
    """Raise a `FormatError` for whatever goes wrong inside: parsers meet a damaged file with any kind of exception."""
    try:
        with np.errstate(all="ignore"):  # `Mesh` refuses the infinities and NaNs that are left
            yield
    except FormatError:
        raise
    except Exception as error:
        raise source.error(cause_of(error), place) from error


def cause_of(error: Exception) -> str:
    """Return an exception as a cause to show. Only a `ValueError` is trusted to explain itself."""
    if isinstance(error, MemoryError):
        return "needs more memory than is free"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return (str(error)[:300] if isinstance(error, ValueError) else "") or "is damaged"


def refuse_utf16(data: bytes, source: Source, place: str = "") -> None:
    """Raise a `FormatError` that names the cause, for text that no model format allows."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise source.error("is UTF-16 text: save it as UTF-8", place)


def lines_of(data: bytes, source: Source, place: str = "") -> list[str]:
    """Return a text file's lines, stripped. Bytes that are not UTF-8 are spelled out, so names stay distinct."""
    refuse_utf16(data, source, place)
    lines = data.removeprefix(codecs.BOM_UTF8).rstrip(b"\0\x1a").splitlines()
    return [line.strip().decode("utf-8", "backslashreplace") for line in lines]


def checked_name(name: str, source: Source, file: str = "the text") -> str:
    """Return a name from a text file, with a remark on the encoding if some of its bytes had to be spelled out."""
    if re.search(r"\\x[89a-f][0-9a-f]", name):
        source.report.note(f"{file} is not UTF-8, so names have escapes such as \\xe9: save it as UTF-8")
    return name
