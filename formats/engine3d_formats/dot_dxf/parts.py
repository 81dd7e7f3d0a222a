"""A block's sketch as meshes: for each layer, one of its geometry, one of its annotations, and clouds of its dots."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d import Mesh
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.welding import distinct_rows
from engine3d.scene.mesh import LARGEST
from engine3d_formats.dot_dxf.colors import WHITE, channels
from engine3d_formats.dot_dxf.sketch import Cells, Properties, Sketch
from engine3d_formats.pieces import rows_by_value
from engine3d_formats.polygons import hidden_edges, triangulate

_MOST_SLOTS = 1 << 16  # as many materials as one mesh can use
_MOST_PLAIN_CLOUDS = 16


class Primitives(NamedTuple):
    """Triangles, segments or dots, each with its own corners."""

    corners: Floats
    """(n, 3, 3), (n, 2, 3) or (n, 1, 3)."""
    pens: Ints
    turns: Ints
    hidden_edges: Bools

    def picked(self, rows: NDArray[Any] | slice) -> "Primitives":
        """Return some of them."""
        return Primitives._make(column[rows] for column in self)

    def have_size(self) -> Bools:
        """Tell which have no two corners in one place."""
        return np.asarray((self.corners != np.roll(self.corners, 1, axis=1)).any(axis=2).all(axis=1))


class Slot(NamedTuple):
    """What becomes a material, once the layer and the insert have had their say."""

    properties: Properties
    order: int
    """Its draw order within the block, from 1; or 0 if it has none."""


@dataclass(frozen=True, eq=False)
class Part:
    """A mesh, and its material slots. They all have one layer, and are alike in being invisible or annotations."""

    mesh: Mesh
    slots: list[Slot]
    segment_turns: Ints
    """Equal for the segments of one line."""


def primitives_of(sketch: Sketch, skipped: Counter[str]) -> list[Primitives]:
    """Return a sketch's triangles, segments and dots. What is NaN is counted, as are faces with corners that meet."""
    corners, sizes = np.reshape(sketch.polygons.corners, (-1, 3)), np.asarray(sketch.sizes)
    finite = np.bincount(np.arange(len(sizes)).repeat(sizes), ~_are_finite(corners), len(sizes)) == 0
    hidden_sides, kept = (
        np.asarray(sketch.hidden_sides).view(bool),
        slice(None) if finite.all() else finite.repeat(sizes),
    )
    triangles, polygons = triangulate(corners[kept], sizes[finite])
    pens, turns = (np.asarray(column)[finite][polygons] for column in (sketch.polygons.pens, sketch.polygons.turns))
    faces = Primitives(
        corners[kept][triangles], pens, turns, hidden_edges(triangles, sizes[finite], hidden_sides[kept])
    )
    if not (sound := faces.have_size()).all():
        faces = faces.picked(sound)
        skipped["faces of no size"] += int(finite.sum()) - len(np.unique(polygons[sound]))
    segments, dots = _finite(sketch.segments, 2), _finite(sketch.dots, 1)
    lost = len(sizes) - int(finite.sum()) + len(sketch.segments.pens) + len(sketch.dots.pens)
    skipped["faces and lines whose coordinates are not finite"] += lost - len(segments.pens) - len(dots.pens)
    return [faces, segments, dots]


def _are_finite(points: Floats) -> Bools:
    return np.asarray((np.abs(points) < LARGEST).all(axis=-1))


def _finite(cells: Cells, size: int) -> Primitives:
    corners = np.reshape(cells.corners, (-1, size, 3))
    primitives = Primitives(corners, np.asarray(cells.pens), np.asarray(cells.turns), np.zeros((len(corners), 0), bool))
    return primitives.picked(_are_finite(corners.reshape(-1, 3 * size)))


def parts_of(name: str, pens: list[Properties], primitives: list[Primitives], orders: Ints) -> Iterator[Part]:
    """Yield the parts of a block, whose `orders` are by turn."""
    faces, segments, dots = primitives
    for slots, rows, numbers in slotted(pens, [faces, segments], orders):
        split = int(np.searchsorted(rows, len(faces.pens)))
        lines = segments.picked(rows[split:] - len(faces.pens))
        mesh = mesh_of(faces.picked(rows[:split]), lines, numbers, name or slots[0].properties.layer.name)
        yield Part(mesh, slots, lines.turns)
    yield from _clouds(name, pens, dots, orders)


def slotted(
    pens: list[Properties], primitives: list[Primitives], orders: Ints
) -> Iterator[tuple[list[Slot], Ints, Ints | None]]:
    """Sort primitives into parts. Yield each part's slots, its rows, and each row's slot if there are several."""
    keys = np.concatenate([orders[each.turns] * len(pens) + each.pens for each in primitives])
    used, slot_of = np.unique(keys, return_inverse=True)
    slots = [Slot(pens[key % len(pens)], key // len(pens)) for key in used.tolist()]

    homes: dict[object, list[list[int]]] = {_home(pen): [[]] for pen in pens}
    for number, slot in enumerate(slots):
        groups = homes[_home(slot.properties)]
        groups += [[]] * (len(groups[-1]) == _MOST_SLOTS)
        groups[-1].append(number)
    members = [group for groups in homes.values() for group in groups if group]
    part_of, own_slot = np.empty((2, len(slots)), np.intp)
    for part, group in enumerate(members):
        part_of[group], own_slot[group] = part, np.arange(len(group))

    for part, rows in rows_by_value(part_of[slot_of]):
        own = [slots[number] for number in members[part]]
        yield own, rows, own_slot[slot_of[rows]] if len(own) > 1 else None


def _home(pen: Properties) -> object:
    return pen.layer, pen.invisible, pen.annotation


def mesh_of(faces: Primitives, segments: Primitives, slots: Ints | None, name: str) -> Mesh:
    """Return a mesh with equal points welded. `slots` are those of the faces, and then of the segments."""
    points, count = np.concatenate([faces.corners.reshape(-1, 3), segments.corners.reshape(-1, 3)]), len(faces.pens)
    distinct, place = distinct_rows(points)
    return Mesh(
        points[distinct],
        place[: 3 * count].reshape(-1, 3),
        segments=place[3 * count :].reshape(-1, 2),
        face_materials=None if slots is None else slots[:count],
        segment_materials=None if slots is None else slots[count:],
        hidden_edges=faces.hidden_edges if faces.hidden_edges.any() else None,
        name=name,
    )


def _clouds(name: str, pens: list[Properties], dots: Primitives, orders: Ints) -> Iterator[Part]:
    """A cloud has one material. So where dots have many colours, as in a scan, those go to its points."""
    used = np.unique(dots.pens).tolist()
    colors = np.array([pen.paint.color for pen in pens])
    is_tinted = (colors >= 0) & (colors <= WHITE) & (len(used) > _MOST_PLAIN_CLOUDS)
    clouds: dict[Properties, int] = {}
    cloud_of = np.zeros(len(pens), int)
    for number in used:
        pen = pens[number]
        shared = pen._replace(paint=pen.paint._replace(color=WHITE)) if is_tinted[number] else pen
        cloud_of[number] = clouds.setdefault(shared, len(clouds))
    for pen, (_, rows) in zip(clouds, rows_by_value(cloud_of[dots.pens]), strict=True):
        own = dots.picked(rows)
        tints = channels(colors[own.pens]) / 255 if is_tinted[own.pens[0]] else None
        mesh = Mesh(own.corners[:, 0], colors=tints, name=name or pen.layer.name)
        yield Part(mesh, [Slot(pen, int(orders[own.turns].max()))], own.turns[:0])
