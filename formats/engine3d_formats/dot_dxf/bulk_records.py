"""A text file's records as columns of numbers, parsed a block of lines at a time."""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from ezdxf.lldxf.types import POINT_CODES, TYPE_TABLE
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d_formats.dot_dxf.bulk_tags import LONGEST_TAG, UNKNOWN, TagBlock
from engine3d_formats.dot_dxf.structure import HANDLE

Kind = enum.IntEnum("Kind", ["OTHER", "EOF", "FACE", "LINE", "POLYLINE", "VERTEX", "SEQEND"])
_KINDS = {b"3DFACE": Kind.FACE} | {kind.name.encode(): kind for kind in Kind if kind is not Kind.FACE}

_LOOK_CODES = (8, 6, 48, 60, 62, 347, 370, 420, 440)
# A plain record has these at most once: corners, flags, vertex numbers, three that must be 0, handle, owner and look.
_KEPT = (10, 20, 30, 11, 21, 31, 12, 22, 32, 13, 23, 33, 70, 71, 72, 73, 74, 38, 39, 67, 5, 330, *_LOOK_CODES)
_CORNERS, _FLAGS, _INDICES, _ZEROS, _OWNER, _LOOK = slice(12), 12, slice(13, 17), slice(17, 20), 21, slice(22, None)
_XDATA = (*range(1000, 1004), 1005, *range(1010, 1043), 1070, 1071)
_IGNORED = (0, 40, 41, 42, 50, 66, 75, 91, 100, 210, 220, 230, 284, 348, 380, 390, 410, 430, *_XDATA)

_CODES = np.arange(UNKNOWN + 1)
_COLUMN = np.array([_KEPT.index(code) if code in _KEPT else -1 for code in range(len(_CODES))])
_IS_KNOWN, _IS_TEXT = np.isin(_CODES, _KEPT + _IGNORED), np.isin(_CODES, (330, *_LOOK_CODES))
_IS_NUMBER = np.isin(_CODES, list(TYPE_TABLE)) & ~_IS_TEXT
_IS_X, _IS_Y_OR_Z = np.isin(_CODES, list(POINT_CODES)), np.isin(_CODES, np.add.outer(list(POINT_CODES), (10, 20)))

_BLOCK = 1 << 20  # bytes
_LARGEST = 1e15  # whole numbers up to this are exact as floats
_SORT_TABLE = re.compile(rb"SORTENTSTABLE(?!\s+2\s)")  # group code 2 follows where its class is declared


class Records(NamedTuple):
    """A row for each record. Of those that are not plain, only the first two columns hold."""

    offsets: Ints
    kinds: Ints
    plain: Bools
    """Whether it has only known tags, in good order."""
    corners: Floats
    """(n, 4, 3); X is NaN where there is none."""
    flags: Ints
    indices: Ints
    """(n, 4): the numbers of a polyface's vertices."""
    owners: Ints
    looks: Ints
    """(n, 9): layer, colour and so on. Like the owners, these are places in `Scanner.texts`."""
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
        while (block := TagBlock(data[offset : data.find(b"\n", offset + _BLOCK) + 1 or None])).size:
            records = self._records(block)
            yield records._replace(offsets=records.offsets + offset)
            offset = len(data) if Kind.EOF in records.kinds else offset + block.size

    def _records(self, block: TagBlock) -> Records:
        codes, heads, row_of = block.codes, block.heads, block.row_of
        kinds = block.values(heads, lambda words: [_KINDS.get(word.strip(), Kind.OTHER) for word in words.tolist()])
        kinds[codes[heads] != 0] = Kind.OTHER
        plain = (kinds > Kind.EOF) & ~np.logical_or.accumulate(kinds == Kind.EOF) & block.is_whole
        plain[row_of[_are_odd(block)]] = False

        values, numbers = np.zeros(len(codes)), np.flatnonzero(_IS_NUMBER[codes] & plain[row_of])
        values[numbers] = block.values(numbers, _floats)
        plain[row_of[~(np.abs(values) < _LARGEST)]] = False
        is_text = _IS_TEXT[codes]
        is_text[block.beyond_ascii()] = True  # these have a say in the file's encoding
        texts = np.flatnonzero(is_text & plain[row_of])
        values[texts] = block.tags(texts, self._places)

        table, kept = np.full((len(heads), len(_KEPT)), np.nan), np.flatnonzero((_COLUMN[codes] >= 0) & plain[row_of])
        table[row_of[kept], _COLUMN[codes[kept]]] = values[kept]
        missing = np.isnan(table)
        plain &= missing.sum(axis=1) + np.bincount(row_of[kept], minlength=len(heads)) == len(_KEPT)  # none came twice
        missing[:, _CORNERS][:, ::3] = False  # a missing X marks a missing corner
        table[missing] = 0
        plain &= ~table[:, _ZEROS].any(axis=1)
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

    def _places(self, tags: NDArray[np.bytes_]) -> list[int]:
        return [self.texts.setdefault(tag, len(self.texts)) for tag in tags.tolist()]

    def _handles(self, block: TagBlock, kinds: Ints) -> Ints:
        handles = np.zeros(len(kinds), np.int64)
        if self.is_sorted_by_handle:
            tags = np.flatnonzero(np.isin(block.codes, (5, 331)) & (kinds[block.row_of] < Kind.VERTEX))
            self.sort_keys.append(keys := block.values(tags, lambda words: list(map(_handle, words.tolist()))))
            own = (block.codes[tags] == 5) & block.are_before_marks(tags)
            handles[block.row_of[tags[own]]] = keys[own]
        return handles


def _are_odd(block: TagBlock) -> Bools:
    """Tell which tags are unknown, too long, or out of place."""
    codes, owners = block.codes, np.flatnonzero(block.codes == 330)
    before, after = np.append(0, codes[:-1]), np.append(codes[1:], 0)
    odd: Bools = ~_IS_KNOWN[codes] | (np.diff(block.starts) > LONGEST_TAG)
    odd |= (_IS_X[codes] & (after != codes + 10)) | (_IS_Y_OR_Z[codes] & (before != codes - 10))
    odd |= (before >= _XDATA[0]) & (codes < _XDATA[0]) & (codes != 0)
    odd[owners] |= ~block.are_before_marks(owners)
    return odd


def _floats(words: NDArray[np.bytes_]) -> Floats:
    try:
        return words.astype(np.float64)
    except ValueError:  # ezdxf will refuse the file
        return np.full(len(words), np.nan)


def _handle(line: bytes) -> int:
    return int(line, 16) if HANDLE.fullmatch(text := line.strip(b" \t\n").decode("latin-1")) and len(text) < 16 else 0
