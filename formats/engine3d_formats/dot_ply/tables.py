"""A PLY file's elements as tables. trimesh parses them; here they are checked against the header."""

import io
import re
import struct
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from trimesh.exchange.ply import load_ply

from engine3d.maths.arrays import Ints
from engine3d_formats.guard import lines_of, refuse_utf16
from engine3d_formats.source import Source

_TYPE_NAMES = "char int8 uchar uint8 short int16 ushort uint16 int int32 uint uint32 float float32 double float64"
_STRUCT_CODES = dict(zip(_TYPE_NAMES.split(), "bbBBhhHHiiIIffdd", strict=True))
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


class Column(NamedTuple):
    """A property's values, row after row; and, if it is a list, how many each row has."""

    values: NDArray[Any]
    sizes: Ints | None = None


@dataclass
class _Element:
    name: str
    count: int
    types: dict[str, list[str]] = field(default_factory=dict)
    """For each property, its type; or those of a list's length and of its items."""

    def fits(self, words: list[str]) -> bool:
        """Tell whether a row of text has as many numbers as its properties and their lengths ask for."""
        at = 0
        for types in self.types.values():
            if at >= len(words) or (len(types) == 2 and not words[at].isdecimal()):
                return False
            at += 1 + (int(words[at]) if len(types) == 2 else 0)
        return at <= len(words)


class Tables:
    """The columns of each element that has rows, and the names of the texture files."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._elements: list[_Element] = []
        self.textures: list[str] = []
        data = source.path.read_bytes()
        refuse_utf16(data, source)
        if not (
            header := re.match(rb"(?s)(?:\xef\xbb\xbf)?\s*(?i:ply)\s(.*?)[\r\n]\s*end_header[ \t]*(\r\n?|\n|\Z)", data)
        ):
            raise source.error("has no PLY header: it is cut short, or not PLY")
        encoding, body = self._read_header(lines_of(header[1], source)), data[header.end() :]
        if order := _BYTE_ORDERS[encoding]:
            try:
                self.columns = self._parsed(encoding, body)
            except (ValueError, TypeError):  # trimesh takes every list to be as long as the first
                self.columns = self._from_rows(self._as_text(body, order))
        else:
            self.columns = self._from_rows([line for line in lines_of(body, source) if line])

    def _read_header(self, lines: list[str]) -> str:
        encoding = ""
        for line in lines:
            match line.split():
                case ["format", encoding, _]:
                    pass
                case ["element", name, count] if count.isdecimal():
                    self._elements.append(_Element(name, int(count)))
                case ["property", *types, name] if self._elements:
                    types = types[1:] if types[:1] == ["list"] else types
                    if len(types) not in (1, 2) or not set(types) <= set(_STRUCT_CODES):
                        raise self._source.error(f"unknown type in {line[:60]!r}", "header")
                    self._elements[-1].types[name] = types
                case ["element" | "property", *_]:
                    raise self._source.error(f"cannot read {line[:60]!r}", "header")
                case ["comment", word, _, *_] if word.lower() == "texturefile":
                    self.textures.append(line.split(maxsplit=2)[2])
        if encoding not in _BYTE_ORDERS:
            raise self._source.error(f"unknown format {encoding[:40]!r}", "header")
        self._elements = [element for element in self._elements if element.count and element.types]
        self._source.check_limit("primitives", max((element.count for element in self._elements), default=0))
        return encoding

    def _from_rows(self, rows: list[str]) -> dict[str, dict[str, Column]]:
        if len(rows) != (wanted := sum(element.count for element in self._elements)):
            raise self._source.error(f"has {len(rows):,} rows where its header counts {wanted:,}")
        remaining = iter(rows)
        for element in self._elements:
            for number, row in enumerate(islice(remaining, element.count)):
                if not element.fits(row.split()):
                    raise self._source.error(f"{row[:60]!r} does not fit the header", f"{element.name} {number}")
        return self._parsed("ascii", "\n".join(rows).encode())

    def _parsed(self, encoding: str, body: bytes) -> dict[str, dict[str, Column]]:
        # Under their own names, trimesh would go on to build a mesh of them, and lose edges and concave faces.
        header = ["ply", f"format {encoding} 1.0"]
        for index, element in enumerate(self._elements):
            header.append(f"element e{index} {element.count}")
            for at, types in enumerate(element.types.values()):
                header.append(f"property {'list ' * (len(types) - 1)}{' '.join(types)} p{at}")
        file = io.BytesIO("\n".join([*header, "end_header\n"]).encode() + body)
        raw = load_ply(file, skip_materials=True)["metadata"]["_ply_raw"]
        return {
            element.name: {
                name: _column(
                    raw.get(f"e{index}", {}).get("data"),
                    f"p{at}",
                    element.count,
                    len(types) == 2,
                    f"{element.name} {name}",
                )
                for at, (name, types) in enumerate(element.types.items())
            }
            for index, element in enumerate(self._elements)
        }

    def _as_text(self, body: bytes, order: str) -> list[str]:
        stream, rows = io.BytesIO(body), []

        def take(kind: str, count: int = 1) -> tuple[Any, ...]:
            layout = f"{order}{count}{_STRUCT_CODES[kind]}"
            return struct.unpack(layout, stream.read(struct.calcsize(layout)))

        for element in self._elements:
            for number in range(element.count):
                row: list[Any] = []
                try:
                    for first, *items in element.types.values():
                        row += take(first)
                        row += take(items[0], row[-1]) if items else ()
                except struct.error:
                    raise self._source.error("is cut short", f"{element.name} {number}") from None
                rows.append(" ".join(map(repr, row)))
        if stream.read().strip(b"\0\r\n "):
            raise self._source.error("holds more than its header counts")
        return rows


def _column(table: Any, key: str, count: int, is_list: bool, what: str) -> Column:
    """Return one form of the several in which trimesh gives a property."""
    if table is None or (isinstance(table, dict) and key not in table):
        raise ValueError(f"{what} has no values")
    values = table[key]
    if values.dtype.names:
        if (values["f0"] != values["f1"].size // count).any():
            raise ValueError(f"{what} has lists of several lengths")
        values = values["f1"]
    if values.dtype == object:
        values, sizes = np.concatenate(list(values)), np.array(list(map(len, values)))
    else:
        sizes = np.full(count, values.size // count)
    return Column(values.ravel(), sizes if is_list else None)
