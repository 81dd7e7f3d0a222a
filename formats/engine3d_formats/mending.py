"""What a reader does with a bad element: it is dropped and counted, and the rest of the file is kept."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import Mesh, TWorld
from engine3d.maths.arrays import Floats, Ints
from engine3d.scene.mesh import CREASE_ANGLE, LARGEST
from engine3d_formats.pieces import FILLERS, Piece, joined
from engine3d_formats.report import Report
from engine3d_formats.source import Source

_BAD_CELLS = {
    1: "points that are missing or not finite",
    2: "segments with an end that is missing or not finite",
    3: "triangles with a corner that is missing or not finite",
}
_PLAIN_NAMES = {"uvs": "UVs", "colors": "colours", "second_uvs": "second UVs"}


def _all_finite(values: Floats) -> bool:
    return bool(values.min(initial=0) >= -LARGEST and values.max(initial=0) <= LARGEST)


def sound_rows(points: Floats, cells: Ints, report: Report) -> Ints | slice:
    """Return the rows of `cells` whose points all exist and are finite, and count the others."""
    if _all_finite(points) and cells.min(initial=0) >= 0 and cells.max(initial=-1) < len(points):
        return slice(None)
    finite = np.append((np.abs(points) <= LARGEST).all(axis=1), False)
    rows = np.flatnonzero(finite[cells.clip(-1, len(points))].all(axis=1))
    report.count("dropped", _BAD_CELLS[cells.shape[1]], len(cells) - len(rows))
    return rows


def finite_rows(values: Floats, what: str, report: Report, filler: ArrayLike = 0) -> Floats:
    """Return an array of the points with `filler` in each row that is not finite, and count those."""
    if _all_finite(values):
        return values
    finite = (np.abs(values) <= LARGEST).all(axis=tuple(range(1, values.ndim)), keepdims=True)
    report.count("dropped", f"{what} that are not finite", int((~finite).sum()))
    return np.where(finite, values, np.asarray(filler, values.dtype))


def mended(piece: Piece, report: Report) -> Piece:
    """Return a piece without its bad cells and values. Normals that are all zero stand for none."""
    if not isinstance(rows := sound_rows(piece.points, piece.cells, report), slice):
        piece = piece.part(rows, piece.slot)
    arrays: dict[str, Any] = {
        field: finite_rows(values, _PLAIN_NAMES.get(field, field), report, FILLERS[field])
        for field, values in piece.arrays.items()
    }
    if (normals := arrays.get("normals")) is not None and not (normals[:1].any() or normals.any()):
        arrays["normals"] = None
    return replace(piece, **arrays)


def sound_mesh(pieces: list[Piece], report: Report, crease_angle: float = CREASE_ANGLE, name: str = "") -> Mesh | None:
    """Return the mesh of a file's pieces, mended if need be; or None if nothing is left of them."""
    pieces = [piece for piece in pieces if len(piece.cells)]
    if any(piece.corners > 1 for piece in pieces):  # then bare points would not show
        report.count("skipped", "points among faces or lines", sum(len(p.cells) for p in pieces if p.corners == 1))
        pieces = [piece for piece in pieces if piece.corners > 1]
    try:  # a mesh checks every number anyway, so a sound file is gone through only once
        return joined(pieces, crease_angle, name) if pieces else None
    except ValueError:
        pieces = [piece for piece in (mended(each, report) for each in pieces) if len(piece.cells)]
        return joined(pieces, crease_angle, name) if pieces else None


def unless_all_dropped(world: TWorld, source: Source) -> TWorld:
    """Return the world; but refuse a file of which nothing is left but remarks, which are then the cause."""
    remarks = [line.partition(f"{source.report.path.name}: ")[2] for line in source.report.lines()]
    if remarks and not any(obj.mesh is not None and len(obj.mesh.points) for obj in world.objects):
        raise source.error("; ".join(["has nothing that can be read", *remarks])[:500])
    return world
