"""The blanks that exporters and editors leave round a file's lines, and that ezdxf takes for part of a value."""

import re

_PADDING = re.compile(rb"(?<![ \t])[ \t]+$|^[ \t]+", re.MULTILINE)
# Blanks count in text, which has the group codes 1 and 3: a long MTEXT is cut into lines wherever they are full.
_TEXT_WITH_BLANKS = re.compile(rb"\n(?<=[ \n][13]\n)([ \t].*|.*[ \t])$", re.MULTILINE)


def unpadded(data: bytes) -> bytes:
    """Return a text file, whose lines end in LF, without its padding."""
    pieces = _TEXT_WITH_BLANKS.split(data)
    return b"".join(b"\n" + piece if row % 2 else _PADDING.sub(b"", piece) for row, piece in enumerate(pieces))
