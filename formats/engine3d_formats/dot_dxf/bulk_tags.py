"""Lines of text as tags, with no Python code run for each tag."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Ints

UNKNOWN = 1072
"""Stands for all that is no group code."""
LONGEST_TAG = 264
"""Bytes; a longer one is cut."""
_SCRAMBLE = 0x2545F4914F6CDD1D
_Parser = Callable[[NDArray[np.bytes_]], Any]


class TagBlock:
    """The tags in some lines, up to the start of the last record. With no such start, all: a piece of one record."""

    def __init__(self, text: bytes) -> None:
        self._text = text + bytes(LONGEST_TAG)
        lines = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1)
        starts, self._value_starts = lines[::2], lines[1:-1:2]
        codes = self._parsed(starts[:-1], self._value_starts, lambda words: list(map(_code, words.tolist())))
        heads = np.append(0, np.flatnonzero(codes[1:] == 0) + 1)
        self.is_whole = len(heads) > 1
        count = heads[-1] if self.is_whole else len(codes)
        self.codes, self.starts, self.size = codes[:count], starts[: count + 1], int(starts[count])
        self.heads = heads[:-1] if self.is_whole else heads
        """Each record's first tag."""
        self.row_of = np.arange(len(self.heads)).repeat(np.diff(self.heads, append=count))
        """Each tag's record."""

    def values(self, tags: Ints, parse: _Parser) -> NDArray[Any]:
        """Return what `parse` makes of the values of some tags."""
        return self._parsed(self._value_starts[tags], self.starts[tags + 1], parse)

    def tags(self, tags: Ints, parse: _Parser) -> NDArray[Any]:
        """Return what `parse` makes of both lines of some tags."""
        return self._parsed(self.starts[tags], self.starts[tags + 1], parse)

    def beyond_ascii(self) -> Ints:
        """Return the tag of each byte that is not ASCII."""
        letters = np.frombuffer(self._text, np.uint8, self.size)
        return np.searchsorted(self.starts, np.flatnonzero(letters > 127), "right") - 1

    def are_before_marks(self, tags: Ints) -> Bools:
        """Tell which tags come before their records' subclass marks and XDATA. Later handles mean something else."""
        marks = np.flatnonzero((self.codes == 100) | (self.codes > 1000))
        return np.asarray(np.searchsorted(marks, tags) == np.searchsorted(marks, self.heads[self.row_of[tags]]))

    def _parsed(self, starts: Ints, ends: Ints, parse: _Parser) -> NDArray[Any]:
        """Parse stretches of the text, each distinct one once: a corner comes again in every face that meets there."""
        lengths = np.minimum(ends - starts, LONGEST_TAG)
        width = 8 * -(-int(lengths.max(initial=1)) // 8)
        words = np.ndarray(len(self._text) - width + 1, f"S{width}", self._text, strides=1)[starts]
        masks = (np.tri(width + 1, width, -1, np.uint8) * 255).view(np.int64)
        bits = words.view(np.int64).reshape(-1, width // 8)
        bits &= masks.take(lengths, axis=0)
        twins = _twins(bits)
        distinct = np.flatnonzero(twins == np.arange(len(twins)))
        parsed = np.asarray(parse(words[distinct]))
        values = np.empty(len(twins), parsed.dtype)
        values[distinct] = parsed
        return values.take(twins)


def _twins(rows: Ints) -> Ints:
    """Return for each row one that stands for those equal to it; or itself, if it lost its slot in two hash tables.

    That is over three times as fast as `distinct_rows`, which must sort.
    """
    hashes, twins = rows[:, 0] * _SCRAMBLE, np.arange(len(rows))
    for column in rows.T[1:]:
        hashes = (hashes + column) * _SCRAMBLE
    table, slots = np.empty(1 << 16, np.intp), hashes >> 48
    table[slots] = twins
    twins = table.take(slots)
    for second in (True, False):
        lost = np.flatnonzero(np.logical_or.reduce([column != column.take(twins) for column in rows.T]))
        table[slots[lost]] = lost
        twins[lost] = table[slots[lost]] if second else lost
    return twins


def _code(line: bytes) -> int:
    try:
        return code if 0 <= (code := int(line)) < UNKNOWN else UNKNOWN
    except ValueError:
        return UNKNOWN
