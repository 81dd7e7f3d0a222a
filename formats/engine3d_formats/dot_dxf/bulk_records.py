"""A text file's records as columns of numbers, parsed a block of lines at a time. `bulk_reading` makes shapes of them."""

import enum
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from ezdxf.lldxf.types import POINT_CODES, TYPE_TABLE
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d_formats.dot_dxf.structure import HANDLE

Kind = enum.IntEnum("Kind", ["OTHER", "EOF", "FACE", "LINE", "POLYLINE", "VERTEX", "SEQEND"])
_KINDS = {b"3DFACE": Kind.FACE} | {kind.name.encode(): kind for kind in Kind if kind is not Kind.FACE}

LOOK_CODES = (8, 6, 48, 60, 62, 347, 370, 420, 440)
# A plain record has these at most once: corners, flags, vertex numbers, three that must be 0, handle, owner and look.
_KEPT = (10, 20, 30, 11, 21, 31, 12, 22, 32, 13, 23, 33, 70, 71, 72, 73, 74, 38, 39, 67, 5, 330, *LOOK_CODES)
_CORNERS, _FLAGS, _INDICES, _ZEROS, _OWNER, _LOOK = slice(12), 12, slice(13, 17), slice(17, 20), 21, slice(22, None)
_XDATA = (*range(1000, 1004), 1005, *range(1010, 1043), 1070, 1071)
_IGNORED = (0, 40, 41, 42, 50, 66, 75, 91, 100, 210, 220, 230, 284, 348, 380, 390, 410, 430, *_XDATA)

_UNKNOWN = 1072  # stands for all that is no group code
_CODES = np.arange(_UNKNOWN + 1)
_COLUMN = np.array([_KEPT.index(code) if code in _KEPT else -1 for code in range(len(_CODES))])
_IS_KNOWN, _IS_TEXT = np.isin(_CODES, _KEPT + _IGNORED), np.isin(_CODES, (330, *LOOK_CODES))
_IS_NUMBER = np.isin(_CODES, list(TYPE_TABLE)) & ~_IS_TEXT
_IS_X, _IS_Y_OR_Z = np.isin(_CODES, list(POINT_CODES)), np.isin(_CODES, np.add.outer(list(POINT_CODES), (10, 20)))

_BLOCK = 1 << 20  # bytes
_SCRAMBLE = 0x2545F4914F6CDD1D
_LONGEST_TAG = 264
_LARGEST = 1e15  # whole numbers up to this are exact as floats
_SORT_TABLE = re.compile(rb"SORTENTSTABLE(?!\s+2\s)")  # group code 2 follows where its class is declared


class Records(NamedTuple):
    """A row for each record. Of those that are not plain, only the first two columns hold."""

    offsets: Ints
    kinds: Ints
    plain: Bools
    """Whether it has only known tags, in good order."""
    corners: Floats
    """(n, 4, 3); NaN where there is none."""
    flags: Ints
    indices: Ints
    """(n, 4): the numbers of a polyface's vertices."""
    owners: Ints
    looks: Ints
    """(n, len(LOOK_CODES)). Like the owners, these are places in `Scanner.texts`."""
    handles: Ints
    """0 where there is none, or where they do not decide the draw order."""


class Scanner:
    """Goes through a file with plain line ends, up to its end mark."""

    def __init__(self, data: bytes) -> None:
        self._data, self.is_sorted_by_handle = data, bool(_SORT_TABLE.search(data))
        self.texts = {b"": 0}
        """Each distinct tag that is an owner, is part of a look, or is not ASCII, with its place. 0 is no tag."""
        self.sort_keys: list[Ints] = []
        """If it is sorted by handle: every handle that may have a say in that."""

    def __iter__(self) -> Iterator[Records]:
        """Yield the records block by block."""
        offset, data = 0, self._data
        while (block := _Block(data[offset : data.find(b"\n", offset + _BLOCK) + 1 or None])).size:
            records = self._records(block)
            yield records._replace(offsets=records.offsets + offset)
            offset = len(data) if Kind.EOF in records.kinds else offset + block.size

    def _records(self, block: "_Block") -> Records:
        codes, heads, row_of = block.codes, block.heads, block.row_of
        kinds = block.values(heads, lambda words: [_KINDS.get(word.strip(), Kind.OTHER) for word in words.tolist()])
        kinds[codes[heads] != 0] = Kind.OTHER
        plain = (kinds > Kind.EOF) & ~np.logical_or.accumulate(kinds == Kind.EOF) & block.is_whole
        plain[row_of[_are_misplaced(codes) | (np.diff(block.starts) > _LONGEST_TAG)]] = False

        values, numbers = np.zeros(len(codes)), np.flatnonzero(_IS_NUMBER[codes] & plain[row_of])
        values[numbers] = block.values(numbers, _floats)
        plain[row_of[~(np.abs(values) < _LARGEST)]] = False
        is_text = _IS_TEXT[codes]
        is_text[block.beyond_ascii()] = True
        texts = np.flatnonzero(is_text & plain[row_of])
        values[texts] = block.tags(
            texts, lambda tags: [self.texts.setdefault(t, len(self.texts)) for t in tags.tolist()]
        )

        table, kept = np.full((len(heads), len(_KEPT)), np.nan), np.flatnonzero((_COLUMN[codes] >= 0) & plain[row_of])
        table[row_of[kept], _COLUMN[codes[kept]]] = values[kept]
        missing = np.isnan(table)
        plain &= missing.sum(axis=1) + np.bincount(row_of[kept], minlength=len(heads)) == len(_KEPT)  # none came twice
        missing[:, _CORNERS][:, 0::3] = False
        table[missing] = 0
        plain &= ~table[:, _ZEROS].any(axis=1)
        late = np.flatnonzero(codes == 330)
        plain[row_of[late[~block.are_before_marks(late)]]] = False

        return Records(
            offsets=block.starts[heads],
            kinds=kinds.astype(np.int8),
            plain=plain,
            corners=table[:, _CORNERS].reshape(-1, 4, 3).copy(),
            flags=table[:, _FLAGS].astype(np.int64).astype(np.uint8),
            indices=table[:, _INDICES].clip(-2e9, 2e9).astype(np.int32),
            owners=table[:, _OWNER].astype(np.int32),
            looks=table[:, _LOOK].astype(np.int32),
            handles=self._handles(block, kinds),
        )

    def _handles(self, block: "_Block", kinds: Ints) -> Ints:
        handles = np.zeros(len(kinds), np.int64)
        if self.is_sorted_by_handle:
            tags = np.flatnonzero(np.isin(block.codes, (5, 331)) & (kinds[block.row_of] < Kind.VERTEX))
            self.sort_keys.append(keys := block.values(tags, lambda words: list(map(_handle, words.tolist()))))
            own = (block.codes[tags] == 5) & block.are_before_marks(tags)
            handles[block.row_of[tags[own]]] = keys[own]
        return handles


class _Block:
    """The tags of the whole records that some lines start with; or else, of a piece of one long record."""

    def __init__(self, text: bytes) -> None:
        self._text = text + bytes(_LONGEST_TAG)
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

    def values(self, tags: Ints, parse: Callable[[NDArray[np.bytes_]], Any]) -> NDArray[Any]:
        return self._parsed(self._value_starts[tags], self.starts[tags + 1], parse)

    def tags(self, tags: Ints, parse: Callable[[NDArray[np.bytes_]], Any]) -> NDArray[Any]:
        return self._parsed(self.starts[tags], self.starts[tags + 1], parse)

    def beyond_ascii(self) -> Ints:
        letters = np.frombuffer(self._text, np.uint8, self.size)
        return np.searchsorted(self.starts, np.flatnonzero(letters > 127), "right") - 1

    def are_before_marks(self, tags: Ints) -> Bools:
        """After a subclass mark or in XDATA, a handle is not the record's own, nor its owner's."""
        marks = np.flatnonzero((self.codes == 100) | (self.codes > 1000))
        return np.asarray(np.searchsorted(marks, tags) == np.searchsorted(marks, self.heads[self.row_of[tags]]))

    def _parsed(self, starts: Ints, ends: Ints, parse: Callable[[NDArray[np.bytes_]], Any]) -> NDArray[Any]:
        """Parse stretches of the text, each distinct one once: a corner comes again in every face that meets there."""
        lengths = np.minimum(ends - starts, _LONGEST_TAG)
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

    That is four times as fast as `distinct_rows`, which must sort.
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


def _are_misplaced(codes: Ints) -> Bools:
    """Tell which tags are unknown, a point's coordinates out of their order, or on the wrong side of XDATA's start."""
    before, after = np.append(0, codes[:-1]), np.append(codes[1:], 0)
    in_points = (_IS_X[codes] & (after != codes + 10)) | (_IS_Y_OR_Z[codes] & (before != codes - 10))
    return np.asarray(~_IS_KNOWN[codes] | in_points | ((before >= 1000) & (codes < 1000) & (codes != 0)))


def _code(line: bytes) -> int:
    try:
        return code if 0 <= (code := int(line)) < _UNKNOWN else _UNKNOWN
    except ValueError:
        return _UNKNOWN


def _floats(words: NDArray[np.bytes_]) -> Floats:
    try:
        return words.astype(np.float64)
    except ValueError:  # ezdxf will refuse the file
        return np.full(len(words), np.nan)


def _handle(line: bytes) -> int:
    return int(line, 16) if HANDLE.fullmatch(text := line.strip(b" \t\n").decode("latin-1")) and len(text) < 16 else 0
