"""Entities written straight from arrays. As ezdxf's own, each would take a kilobyte and ten times as long."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from ezdxf.document import Drawing
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.lldxf.const import DXF12
from ezdxf.lldxf.tagwriter import AbstractTagWriter

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d_formats.dot_dxf.fill_writing import solid_rows, wipeout_rows
from engine3d_formats.pieces import used_points

_MOST_IN_POLYFACE = 32767  # vertices, and faces: the numbers are 16-bit
_ROWS_AT_ONCE = 10_000
_HIDING_BITS = 1, 2, 8  # of a 3DFACE whose fourth corner is its third: the side between those has no length


class Batch(NamedTuple):
    """Faces, segments or points that become one kind of entity, with the same layer, colour and weight."""

    kind: str
    look: dict[str, str | int]
    """ezdxf's attributes for those."""
    points: Floats
    cells: Ints
    normal: Floats | None
    """Of fills that lie in one plane."""
    hidden_edges: Bools | None


_LOOK_CODES = {"layer": 8, "color": 62, "true_color": 420, "transparency": 440, "lineweight": 370}


def _points(count: int) -> str:
    return "".join(f"{axis + corner:3}\n%r\n" for corner in range(count) for axis in (10, 20, 30))


_IMAGE = " 13\n1.0\n 23\n1.0\n340\n0\n 70\n7\n280\n1\n281\n50\n282\n50\n283\n0\n"  # one pixel, shown and clipped
_OUTLINE = " 71\n2\n 91\n4\n" + " 14\n%r\n 24\n%r\n" * 4
_SINGLES: dict[str, tuple[str, str, Callable[[Floats, Floats | None], Floats]]] = {
    "POINT": ("AcDbPoint", _points(1), lambda corners, _: corners),
    "LINE": ("AcDbLine", _points(2), lambda corners, _: corners),
    "3DFACE": ("AcDbFace", _points(4), lambda corners, _: corners[:, [0, 1, 2, 2]]),
    "SOLID": ("AcDbTrace", _points(4) + "210\n%r\n220\n%r\n230\n%r\n", solid_rows),
    "WIPEOUT": ("AcDbWipeout", " 90\n0\n" + _points(3) + _IMAGE + _OUTLINE, wipeout_rows),
}
"""For each kind: its subclass, the template of its own tags, and what makes their numbers of a cell's corners."""


class Bulk(DXFGraphic):
    """Stands in the model space for all the batches, and writes them when ezdxf comes to it."""

    def __init__(self, drawing: Drawing, batches: list[Batch], polyface: bool) -> None:
        super().__init__()
        self._batches, self._polyface = batches, polyface
        self._r12, self._owner = drawing.dxfversion == DXF12, drawing.modelspace().layout_key
        # The header states the next free handle, so ours are set aside now: a face needs six at the most.
        first = int(drawing.entitydb.handles.next(), 16)
        drawing.entitydb.handles.reset(f"{first + 6 * sum(len(batch.cells) for batch in batches):X}")
        self._handles = itertools.count(first)

    def export_dxf(self, tagwriter: AbstractTagWriter) -> None:
        """Write the entities."""
        for batch in self._batches:
            for text in self._polyfaces(batch) if self._polyface and batch.kind == "3DFACE" else self._singles(batch):
                tagwriter.write_str(text)

    def _singles(self, batch: Batch) -> Iterator[str]:
        subclass, tags, rows_of = _SINGLES[batch.kind]
        template = self._head(batch.kind, batch, subclass) + tags
        hidden = batch.hidden_edges if batch.kind == "3DFACE" else None
        for start in range(0, len(batch.cells), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            rows = rows_of(batch.points[batch.cells[some]], batch.normal)
            rows = rows.reshape(len(rows), -1)
            if hidden is None:
                yield self._filled(template, rows)
            else:
                yield self._filled(template + " 70\n%d\n", np.column_stack([rows, hidden[some] @ _HIDING_BITS]))

    def _polyfaces(self, batch: Batch) -> Iterator[str]:
        head = (
            self._head("POLYLINE", batch, "AcDbPolyFaceMesh") + " 66\n1\n" + _points(1) + " 70\n64\n 71\n%d\n 72\n%d\n"
        )
        point = self._head("VERTEX", batch, "AcDbVertex", "AcDbPolyFaceMeshVertex") + _points(1) + " 70\n192\n"
        face = self._head("VERTEX", batch, "AcDbFaceRecord") + _points(1) % (0.0, 0.0, 0.0)
        face += " 70\n128\n 71\n%d\n 72\n%d\n 73\n%d\n"
        waiting = [np.arange(len(batch.cells))]
        while waiting:
            used, faces = used_points(batch.cells[rows := waiting.pop()])
            if max(len(used), len(faces)) > _MOST_IN_POLYFACE:
                waiting += np.array_split(rows, 2)[::-1]
                continue
            yield head % (next(self._handles), 0.0, 0.0, 0.0, len(used), len(faces))
            yield self._filled(point, batch.points[used])
            signs = 1 if batch.hidden_edges is None else np.where(batch.hidden_edges[rows], -1, 1)
            yield self._filled(face, (faces + 1) * signs)
            yield self._head("SEQEND", batch) % next(self._handles)

    def _head(self, kind: str, batch: Batch, *subclasses: str) -> str:
        """Return the template of an entity's first tags, which takes its handle."""
        look = [(_LOOK_CODES[name], str(value).replace("%", "%%")) for name, value in batch.look.items()]
        if not self._r12:
            look = [(330, self._owner), (100, "AcDbEntity"), *look, *((100, name) for name in subclasses)]
        return "".join(f"{code:3}\n{value}\n" for code, value in [(0, kind), (5, "%X"), *look])

    def _filled(self, template: str, rows: Floats | Ints) -> str:
        return "".join([template % (next(self._handles), *row) for row in rows.tolist()])
