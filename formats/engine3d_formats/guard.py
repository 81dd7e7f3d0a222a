"""Other libraries' complaints about a file, turned into ours."""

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
    message = str(error)[:300]
    return message if message and isinstance(error, ValueError) else f"is damaged ({type(error).__name__}: {message})"
