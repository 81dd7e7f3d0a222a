"""A PLY file's elements as tables."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Ints, ranges
from engine3d_formats.guard import checked_name, lines_of, refuse_utf16
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source
from engine3d_formats.text import blocks_of, joined_rows, numbers, plain

_HEADER = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*ply\s(.*?)[\r\n][ \t]*end_header[ \t]*(\r\n?|\n|\Z)")
_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
_TYPES |= {"double": "f8"} | {np.dtype(code).name: code for code in (*_TYPES.values(), "i8", "u8", "f2", "f8")}
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


class Column(NamedTuple):
    """A property's values, row after row; and, if it is a list, how many each row has."""

    values: NDArray[Any]
    sizes: Ints | None = None


Table: TypeAlias = dict[str, Column]


class _Element(NamedTuple):
    name: str
    rows: int
    properties: list[tuple[str, list[str]]]
    """Each with its type; or with those of a list's length and of its items."""


class _Body(NamedTuple):
    """The numbers after the header, in which a position is a byte's index, or a word's if they are text."""

    by_position: Callable[[str], NDArray[Any]]
    """Gives the number of a type that starts at each position."""
    width: Callable[[str], int]

    def walk(self, element: _Element, at: Ints, columns: Table | None = None, ends: Ints | None = None) -> Ints:
        """Return where the rows that start `at` end, and put them into `columns` if those are given.

        What would lie beyond `ends` is an empty list, or the number at the body's last position.
        """
        for name, (*counted, kind) in element.properties:
            sizes, width, first = None, self.width(kind), at
            if counted:
                lengths, first = self.by_position(counted[0]), at + self.width(counted[0])
                sizes = lengths[np.minimum(at, len(lengths) - 1)].astype(np.int64).clip(0, 1 << 40)
            at = first + (width if sizes is None else width * sizes)
            if columns is not None:
                if ends is not None:
                    first, sizes = np.where(at <= ends, first, -1), None if sizes is None else sizes * (at <= ends)
                values = self.by_position(kind)[first if sizes is None else ranges(first, sizes, width)]
                typed = values.astype(kind, copy=False)  # text keeps a number that its type would round or wrap
                columns[name] = Column(typed if values.dtype == kind or (typed == values).all() else values, sizes)
        return at


def read_tables(source: Source) -> tuple[dict[str, Table], list[str]]:
    """Return the columns of each element that has rows, and the names of the texture files."""
    source.check_limit("memory", 2 * source.path.stat().st_size)
    refuse_utf16(data := source.path.read_bytes(), source)
    if not (header := _HEADER.match(data)):
        raise source.error("has no PLY header: it is cut short, or not PLY")
    encoding, elements, textures = "", list[_Element](), []
    for line in lines_of(header[1], source):
        match line.lower().split():
            case ["format", encoding, *_]:
                pass
            case ["element", name, count] if count.isdecimal():
                source.check_limit("primitives", int(count[:30]))
                elements.append(_Element(name, int(count), []))
            case ["property", *types, name] if elements:
                types = types[types[:1] == ["list"] :]
                if len(types) not in (1, 2) or not set(types) <= set(_TYPES):
                    raise source.error(f"unknown type in {line[:60]!r}", "header")
                elements[-1].properties.append((name, [_TYPES[each] for each in types]))
            case ["element" | "property", *_]:
                raise source.error(f"cannot read {line[:60]!r}", "header")
            case ["comment", "texturefile", _, *_]:
                textures.append(checked_name(line.split(maxsplit=2)[2], source).strip('"'))
    if encoding not in _BYTE_ORDERS:
        raise source.error(f"unknown format {encoding[:40]!r}", "header")
    elements = [element for element in elements if element.rows and element.properties]
    counts = {element.name: element.rows for element in elements}
    if len(counts) < len(elements):
        raise source.error("two elements have one name", "header")
    source.check_limit("memory", memory_for(primitives=counts.get("face", 0), points=counts.get("vertex", 0)))
    if order := _BYTE_ORDERS[encoding]:
        return _binary(memoryview(data)[header.end() :], order, elements, source), textures
    return _text(data[header.end() :], elements, source), textures


def _binary(data: memoryview, order: str, elements: list[_Element], source: Source) -> dict[str, Table]:
    def by_position(kind: str) -> NDArray[Any]:
        if len(data) < int(kind[1]):
            raise source.error("is cut short after its header")
        return np.ndarray(len(data) - int(kind[1]) + 1, order + kind, data, strides=(1,))

    body, at, tables = _Body(by_position, lambda kind: int(kind[1])), 0, dict[str, Table]()
    for element in elements:
        starts = _row_starts(body, element, at, len(data))
        if len(starts) <= element.rows or (at := int(starts[-1])) > len(data):
            raise source.error("is cut short", f"{element.name} {np.searchsorted(starts, len(data), 'right') - 1}")
        body.walk(element, starts[:-1], tables.setdefault(element.name, {}))
    source.report.count("skipped", "bytes after the last element", len(bytes(data[at:]).strip(b"\0\r\n \x1a")))
    return tables


def _row_starts(body: _Body, element: _Element, at: int, end: int) -> Ints:
    """Return where each row starts, and where the last ends; or only as many as the file has."""
    # Most often all rows are as long as the first.
    step = int(body.walk(element, np.array([at]))[0]) - at
    starts = np.arange(at, min(at + step * element.rows, end) + 1, step)
    if len(starts) > element.rows and np.array_equal(body.walk(element, starts[:-1]), starts[1:]):
        return starts
    # If not: find where a row would end for each byte of a block, and follow that chain.
    blocks, left = [np.array([at])], element.rows
    while left and at < end:
        ends, row, found = (body.walk(element, np.arange(at, at + (1 << 16))) - at).data, 0, list[int]()
        while row < 1 << 16:
            found.append(row := ends[row])
        blocks.append(np.array(found[:left]) + at)
        at, left = int(blocks[-1][-1]), left - len(blocks[-1])
    return np.concatenate(blocks)


def _text(data: bytes, elements: list[_Element], source: Source) -> dict[str, Table]:
    values, sizes = joined_rows(numbers(plain(block), source) for block in blocks_of(data, source))
    bounds = np.append(0, sizes[sizes > 0].cumsum())
    if len(bounds) - 1 != (wanted := sum(element.rows for element in elements)):
        cause = "it is cut short" if len(bounds) <= wanted else "those counts are wrong"
        raise source.error(f"has {len(bounds) - 1:,} rows where its header counts {wanted:,}: {cause}")
    values = np.append(values, np.nan)  # for the numbers that a row lacks
    body, tables = _Body(lambda _: values, lambda _: 1), dict[str, Table]()
    for element in elements:
        starts, ends, bounds = bounds[: element.rows], bounds[1 : element.rows + 1], bounds[element.rows :]
        extra = ends - body.walk(element, starts, tables.setdefault(element.name, {}), ends)
        if element is elements[-1] and extra[-1] < 0 and not data.endswith((b"\n", b"\r")):
            raise source.error("is cut short", f"{element.name} {element.rows - 1}")
        source.report.count("skipped", f"{element.name} numbers beyond the header's", int(extra.clip(0).sum()))
    return tables
