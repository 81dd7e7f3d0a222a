"""An OBJ file's statements as arrays: its vertices, and its faces, lines and points with the state that each is in."""

import re
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, ranges
from engine3d_formats.guard import checked_name
from engine3d_formats.limits import memory_for
from engine3d_formats.mending import sound_rows
from engine3d_formats.polygons import diagonals, faces_of
from engine3d_formats.source import Source
from engine3d_formats.text import Rows, Statements, numbers, word_counts

_VERTICES = ("v", "vt", "vn")
# A comment or a name may end in a folder's backslash, and go no further.
_CONTINUED = re.compile(rb"(?m)^[ \t]*(?![go]\s|usemtl|mtllib)[a-z](?:.*\\[ \t\r]*\n)+.*")
# With no line end after it: too few numbers, or a last corner with fewer indices than the first.
_CUT_SHORT = re.compile(rb"[\r\n][ \t]*(?:(?:vn?|f)(?:[ \t]+[^\s#]+){0,2}|f[ \t]+\d+/+\d[-\d/ \t]*[ \t]\d+/?)[ \t]*\Z")
_A_LINE_EACH = bytes.maketrans(b" /", b"\n ")
_MOST = 2**31 - 2


class State(NamedTuple):
    """What the statements above an element have set."""

    object: str = ""
    group: str = ""
    material: str = ""
    smoothing: str = ""
    """The smoothing group: "off" for flat faces, and empty while the file has not said."""


class Contents:
    """The tables `points`, `colors`, `uvs` and `normals`, the distinct `states`, and the names of MTL `libraries`.

    OBJ counts from 1, so row 0 of a table stands for "none given". Its last row is NaN, for an index out of range.
    """

    def __init__(self, data: bytes, source: Source) -> None:
        if re.search(rb"\\[ \t\r]*\n", data):  # far quicker than the search for whole statements
            data = _CONTINUED.sub(_on_one_line, data)
        parsers = dict.fromkeys(_VERTICES, numbers) | dict.fromkeys("flp", _corners)
        self._source, self._read = source, Statements(data, parsers, source)
        self._set_states()
        self.has_elements = any(len(self._read.lines[keyword]) for keyword in "flp")
        if _CUT_SHORT.search(data[-999:]):
            raise source.error("is cut short: its last statement is not whole")
        v, vt, vn = (self._read.rows.pop(keyword) for keyword in _VERTICES)
        source.check_limit("memory", memory_for(points=len(v.sizes)))
        source.report.count("skipped", "alpha of colours", int((v.sizes > 6).sum()))
        source.report.count("skipped", "#MRGB colours", b"\n#MRGB " in data)
        self.colors = None
        if (colored := v.sizes >= 6).any():
            self.colors = _padded(np.where(colored[:, None], v.table(*[0] * 6)[:, 3:], np.inf))
        self.points, self.normals = (_padded(rows.table(*[np.nan] * 3)) for rows in (v, vn))
        self.points[0], self.uvs = np.nan, _padded(vt.table(np.nan, 0))

    def _set_states(self) -> None:
        state, self.libraries = State(), []
        states, changes = {state: 0}, [(0, 0)]
        for number, line in self._read.others:
            keyword, rest = [*line.split(maxsplit=1), ""][:2]
            match keyword.lower():
                case "o":
                    state = state._replace(object=rest, group="")
                case "g":
                    state = state._replace(group=rest)
                case "usemtl":
                    state = state._replace(material=" ".join(rest.split()))
                case "s":
                    state = state._replace(smoothing="off" if re.match(r"(?i)(0+|off)\b|$", rest) else rest.split()[0])
                case "mtllib":
                    self.libraries.append(rest)
                case _ if re.fullmatch(r"[A-Za-z]\w{0,15}", keyword, re.ASCII):
                    self._source.report.count("skipped", keyword)
                case _:
                    raise self._source.error(f"{line[:60]!r} is no OBJ statement", f"line {number}")
            checked_name(rest, self._source)
            changes.append((number, states.setdefault(state, len(states))))
        self.states = list(states)
        self._change_lines, self._change_states = np.array(changes, np.int32).T

    def cells(self, keyword: str) -> tuple[Ints, Ints, Bools | None]:
        """Return the sound cells of "f", "l" or "p" as (n, corners, 3) indices of v, vt and vn.

        There follow their states, and their hidden edges.
        """
        (corners, sizes), lines = self._read.rows.pop(keyword), self._read.lines[keyword]
        for column, vertex in zip(corners.T, _VERTICES, strict=True):
            defined = self._read.lines[vertex]
            if len(relative := np.flatnonzero(column < 0)):  # these count back from their own line
                column[relative] += np.repeat(np.searchsorted(defined, lines), sizes)[relative] + 1
                column[relative[column[relative] < 1]] = _MOST
            np.minimum(column, len(defined) + 1, out=column)
        if keyword == "f":
            cells, rows = faces_of(self.points, corners[:, 0], sizes, self._source)
        else:
            is_line = keyword == "l"
            self._source.report.count("dropped", "lines with fewer than two points", int((sizes < 2).sum()) * is_line)
            counts = (sizes - is_line).clip(0)
            self._source.check_limit("primitives", int(counts.sum()))
            cells = ranges(sizes.cumsum() - sizes, counts)[:, None] + np.arange(1 + is_line)
            rows = np.repeat(np.arange(len(sizes)), counts)
        kept = sound_rows(self.points, corners[:, 0][cells], self._source.report)
        states = self._change_states[np.searchsorted(self._change_lines, lines) - 1]
        hidden = diagonals(cells, sizes, kept) if keyword == "f" else None
        return corners.take(cells[kept], axis=0), states[rows[kept]], hidden


def _on_one_line(continued: re.Match[bytes]) -> bytes:
    """Join a statement's lines. Its line ends go after it, so that later lines keep their numbers."""
    return b" ".join(continued[0].replace(b"\\", b" ").split()) + b"\n" * continued[0].count(b"\n")


def _corners(text: bytes, source: Source) -> Rows:
    """Parse lines of `v/vt/vn` into a row of three indices for each corner, with 0 for those left out."""
    if b"/" in text:
        fields = numbers(text.replace(b" /", b" 0/").replace(b"//", b"/0/").translate(_A_LINE_EACH), source)
        table, sizes = Rows(fields.values, fields.sizes[fields.sizes > 0]).table(0, 0, 0), word_counts(text)
    else:
        values, sizes = numbers(text, source)
        table = values[:, None]
    indices = np.zeros((len(table), 3), np.int32)
    indices[:, : table.shape[1]] = np.where(table == np.floor(table), table.clip(-_MOST, _MOST), _MOST)
    return Rows(indices, sizes)


def _padded(table: Floats) -> Floats:
    return np.pad(table, [(1, 1), (0, 0)], constant_values=[(0, np.nan), (0, 0)])
