"""Which shells enclose a solid: by themselves, or with those of other objects, and despite cracks and small holes."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.transforms import mirrors
from engine3d.maths.welding import first_alike
from engine3d.scene.cutting.shells import Winding, match_edges, shells_of, wind_alike
from engine3d.scene.mesh import Mesh
from engine3d.scene.topology import connect

_CRACK = 1 / 16  # of the length of a short border
_MOST_HOLES = 0.4  # their area, over the solid's mean cross-section. An open tube has 2, and a cube with no lid 0.5
_MOST_BORDERS = 1 << 19  # with more, each object is judged alone

Placed = tuple[Mesh, Floats]
"""A mesh and its matrix to the world."""


class Solid(NamedTuple):
    """What is known of an object's shells."""

    body: int
    """The same number for objects that enclose a solid between them."""
    is_closed: Bools
    winding: Winding
    """Of its shells. The larger shells that they make up are numbered throughout the body."""


class Solids:
    """The solids of some objects, by their rows. Only when one with borders is asked for are the others looked at."""

    def __init__(self, objects: Mapping[int, Placed]) -> None:
        self._objects, self._known = objects, dict[int, Solid]()
        self._bordered: dict[int, Placed] | None = None

    def __contains__(self, row: int) -> bool:
        return row in self._objects

    def __getitem__(self, row: int) -> Solid:
        if row not in self._known:
            shells = shells_of(self._objects[row][0])
            if len(shells.borders):
                self._known |= _joined(self._partners() or {row: self._objects[row]})
            else:
                count = len(is_sure := shells.winding.is_sure)
                winding = Winding(np.arange(count), np.zeros(count, bool), is_sure)
                self._known[row] = Solid(row, np.ones(count, bool), winding)
        return self._known[row]

    def _partners(self) -> dict[int, Placed]:
        if self._bordered is None:
            counts = {row: len(shells_of(mesh).borders) for row, (mesh, _) in self._objects.items()}
            are_few = sum(counts.values()) <= _MOST_BORDERS
            self._bordered = {row: self._objects[row] for row, count in counts.items() if count and are_few}
        return self._bordered


class _Sheets(NamedTuple):
    """The shells of objects that have borders, in the world."""

    borders: Floats
    border_shells: Ints
    areas: Floats
    centres: Floats
    lengths: Floats
    is_sure: Bools


def _sheets(mesh: Mesh, matrix: Floats, first: int, origin: Floats) -> _Sheets:
    shells, linear, shift = shells_of(mesh), matrix[:3, :3].T, matrix[:3, 3] - origin
    borders, scales = shells.borders[:, ::-1] if mirrors(matrix) else shells.borders, np.linalg.norm(linear, axis=1)
    return _Sheets(
        mesh.points[borders] @ linear + shift,
        first + shells.border_shells,
        shells.areas * (scales @ np.roll(scales, 1) / 3),
        shells.boxes.mean(axis=1) @ linear + shift,
        ((shells.boxes[:, 1] - shells.boxes[:, 0]) * scales).max(axis=1),
        shells.winding.is_sure,
    )


def _joined(objects: Mapping[int, Placed]) -> dict[int, Solid]:
    """Sew shells together along borders that nearly meet, and weigh the holes that are left."""
    rows, origin = list(objects), next(iter(objects.values()))[1][:3, 3]
    firsts = np.cumsum([0, *(len(shells_of(mesh).areas) for mesh, _ in objects.values())])
    each = (_sheets(*placed, first, origin) for placed, first in zip(objects.values(), firsts, strict=False))
    sheets = _Sheets(*map(np.concatenate, zip(*each, strict=True)))
    nodes, shell = _nodes(sheets.borders), sheets.border_shells
    long = np.flatnonzero(nodes[:, 0] != nodes[:, 1])
    lone, ones, others = (long[found] for found in match_edges(*nodes[long].T))
    winding = wind_alike(sheets.areas, shell[ones], shell[others], nodes[ones, 0] == nodes[others, 0])
    winding.is_sure[winding.shells[~sheets.is_sure]] = False

    # A crack is a hole whose sides run in opposite directions, so that it has next to no area.
    lone = np.append(lone, np.flatnonzero(nodes[:, 0] == nodes[:, 1]))
    holes = first_alike(connect(nodes.size, *nodes[lone].T)[nodes[lone, 0]])
    spokes = sheets.borders[lone] - sheets.borders[lone[holes], :1]
    vectors = np.cross(spokes[:, 0], spokes[:, 1]).T * np.where(winding.is_flipped[shell[lone]], -0.5, 0.5)
    hole_areas = np.linalg.norm([np.bincount(holes, axis, len(lone)) for axis in vectors], axis=0)
    links = shell[np.append(ones, lone)], shell[np.append(others, lone[holes])]
    groups = connect(len(sheets.areas), *links) >> 1
    leaks = np.bincount(groups[shell[lone]], hole_areas, len(groups))
    is_closed = (leaks <= _MOST_HOLES * _cross_sections(sheets, groups))[groups]

    owners = np.arange(len(rows)).repeat(np.diff(firsts))
    sewn = np.flatnonzero(is_closed[shell])
    neighbours = sewn[first_alike(nodes[sewn].ravel()) // 2]
    bodies = connect(len(rows), owners[shell[sewn.repeat(2)]], owners[shell[neighbours]]) >> 1
    return {
        row: Solid(rows[body], is_closed[own], Winding(winding.shells[own], winding.is_flipped[own], winding.is_sure))
        for row, body, own in zip(rows, bodies.tolist(), map(slice, firsts, firsts[1:]), strict=True)
    }


def _nodes(borders: Floats) -> Ints:
    """Number the ends of (b, 2, 3) borders, alike for those that only a crack parts."""
    lengths = np.linalg.norm(borders[:, 1] - borders[:, 0], axis=1)
    short = np.quantile(lengths[lengths > 0], 0.25, method="lower") if lengths.any() else 1.0
    cells = np.rint(borders.reshape(-1, 3) / (_CRACK * 0.9137 * short)) + 0.0  # the odd factor spares round numbers
    return first_alike(*cells.view(np.int64).T).reshape(-1, 2)


def _cross_sections(sheets: _Sheets, groups: Ints) -> Floats:
    """Return that of a rod with each group's length and area. Unlike a volume, it means something for any surface."""
    lengths, low, high = np.full(len(groups), 1e-300), sheets.centres.copy(), sheets.centres.copy()
    np.maximum.at(lengths, groups, sheets.lengths)
    np.minimum.at(low, groups, sheets.centres)
    np.maximum.at(high, groups, sheets.centres)
    girths = np.bincount(groups, sheets.areas, len(groups)) / np.maximum(lengths, (high - low).max(axis=1))
    sections: Floats = girths**2 / (4 * math.pi)
    return sections
