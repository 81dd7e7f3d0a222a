"""Which shells enclose a solid: by themselves, or with those of other objects, and despite cracks and small holes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.transforms import mirrors
from engine3d.maths.welding import first_alike
from engine3d.scene.cutting.shells import match_edges, orient, shells_of
from engine3d.scene.lazy import lazy
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import ANNOTATION
from engine3d.scene.posing import Pose
from engine3d.scene.topology import connect

_CRACK = 1 / 16  # of the length of a short border
_MOST_HOLES = 0.4  # their area, over the solid's mean cross-section. An open tube has 2, and a cube with no lid 0.5
_MOST_BORDERS = 1 << 19  # with more, each object is judged alone


class Solid(NamedTuple):
    """What is known of each of an object's shells."""

    body: int
    """The same number for objects that enclose a solid between them."""
    is_closed: Bools
    shells: Ints
    """The larger shells that they are stitched into, numbered throughout the body."""
    is_flipped: Bools
    is_oriented: Bools


class Solids:
    """The solids of some objects. Only when one with borders is asked for are the others looked at."""

    def __init__(self, meshes: Mapping[int, Mesh], world_from_mesh: Floats) -> None:
        """Take those that may enclose something, by their rows in the matrices."""
        self._meshes, self._matrices, self._known = meshes, world_from_mesh, dict[int, Solid]()

    @classmethod
    def of(cls, pose: Pose) -> "Solids":
        """Return those of a world. What is hidden, an annotation, or scaled to nothing along an axis has none."""
        has_volume, meshes = np.linalg.slogdet(pose.world_from_mesh[:, :3, :3])[0] != 0, {}
        for row in np.flatnonzero(pose.visible & has_volume).tolist():
            obj = pose.hierarchy.objects[row]
            if obj.mesh is not None and len(obj.mesh.faces) and ANNOTATION not in obj.attributes:
                meshes[row] = obj.mesh
        return cls(meshes, pose.world_from_mesh)

    def get(self, row: int) -> Solid | None:
        """Return an object's, if it has any faces with an area."""
        if row in self._meshes and row not in self._known:
            shells = shells_of(self._meshes[row])
            if len(shells.borders):
                self._known |= _stitched(self._open or {row: self._meshes[row]}, self._matrices)
            elif count := len(is_oriented := shells.winding.is_oriented):
                self._known[row] = Solid(
                    row, np.ones(count, bool), np.arange(count), np.zeros(count, bool), is_oriented
                )
        return self._known.get(row)

    @lazy
    def _open(self) -> dict[int, Mesh]:
        """All that have borders, unless there are too many to stitch."""
        counts = {row: len(shells_of(mesh).borders) for row, mesh in self._meshes.items()}
        are_few = sum(counts.values()) <= _MOST_BORDERS
        return {row: self._meshes[row] for row, count in counts.items() if count and are_few}


class _OpenShells(NamedTuple):
    """The shells of objects that have borders, in the world."""

    borders: Floats
    border_shells: Ints
    areas: Floats
    centres: Floats
    lengths: Floats
    is_oriented: Bools


def _in_world(mesh: Mesh, matrix: Floats, first: int, origin: Floats) -> _OpenShells:
    shells, linear, shift = shells_of(mesh), matrix[:3, :3].T, matrix[:3, 3] - origin
    borders, scales = shells.borders[:, ::-1] if mirrors(matrix) else shells.borders, np.linalg.norm(linear, axis=1)
    return _OpenShells(
        mesh.points[borders] @ linear + shift,
        first + shells.border_shells,
        shells.areas * (scales @ np.roll(scales, 1) / 3),
        shells.boxes.mean(axis=1) @ linear + shift,
        ((shells.boxes[:, 1] - shells.boxes[:, 0]) * scales).max(axis=1),
        shells.winding.is_oriented,
    )


def _stitched(meshes: Mapping[int, Mesh], matrices: Floats) -> dict[int, Solid]:
    """Stitch shells together along borders that nearly meet, and weigh the holes that are left."""
    rows, origin = list(meshes), matrices[min(meshes), :3, 3]
    firsts = np.cumsum([0, *(len(shells_of(mesh).areas) for mesh in meshes.values())])
    each = (_in_world(meshes[row], matrices[row], first, origin) for row, first in zip(rows, firsts, strict=False))
    shells = _OpenShells(*map(np.concatenate, zip(*each, strict=True)))
    nodes, shell = _nodes(shells.borders), shells.border_shells
    long = np.flatnonzero(nodes[:, 0] != nodes[:, 1])
    lone, ones, others = (long[found] for found in match_edges(*nodes[long].T))
    winding = orient(shells.areas, shell[ones], shell[others], nodes[ones, 0] == nodes[others, 0])
    winding.is_oriented[winding.shells[~shells.is_oriented]] = False

    lone = np.append(lone, np.flatnonzero(nodes[:, 0] == nodes[:, 1]))
    holes = first_alike(connect(nodes.size, *nodes[lone].T)[nodes[lone, 0]])
    sides = np.where(winding.is_flipped[shell[lone], None, None], shells.borders[lone, ::-1], shells.borders[lone])
    links = shell[np.append(ones, lone)], shell[np.append(others, lone[holes])]
    groups = connect(len(shells.areas), *links) >> 1
    leaks = np.bincount(groups[shell[lone]], _hole_areas(sides, holes), len(groups))
    is_closed = (leaks <= _MOST_HOLES * _cross_sections(shells, groups))[groups]

    owners = np.arange(len(rows)).repeat(np.diff(firsts))
    closed = np.flatnonzero(is_closed[shell])
    neighbours = closed[first_alike(nodes[closed].ravel()) // 2]
    bodies = connect(len(rows), owners[shell[closed.repeat(2)]], owners[shell[neighbours]]) >> 1
    columns: tuple[Any, ...] = is_closed, winding.shells, winding.is_flipped, winding.is_oriented[winding.shells]
    return {
        row: Solid(rows[body], *(column[own] for column in columns))
        for row, body, own in zip(rows, bodies.tolist(), map(slice, firsts, firsts[1:]), strict=True)
    }


def _nodes(borders: Floats) -> Ints:
    """Number the ends of (b, 2, 3) borders, alike for those that are only a crack apart."""
    lengths = np.linalg.norm(borders[:, 1] - borders[:, 0], axis=1)
    short = np.quantile(lengths[lengths > 0], 0.25, method="lower") if lengths.any() else 1.0
    cells = np.rint(borders.reshape(-1, 3) / (_CRACK * 0.9137 * short)) + 0.0  # the odd factor spares round numbers
    return first_alike(*cells.view(np.int64).T).reshape(-1, 2)


def _hole_areas(sides: Floats, holes: Ints) -> Floats:
    """Return each hole's area in the row of its first side, by a fan from its middle. That of a crack cancels out.

    So do the two ends of a slit tube. They show in the fan's first moment, less the part that any volume has.
    """

    def sums(values: Floats) -> Floats:
        np.add.at(totals := np.zeros(values.shape), holes, values)
        return totals

    spokes = sides - (sums(sides[:, 0])[holes] / np.bincount(holes)[holes, None])[:, None]
    vectors, radii = np.cross(spokes[:, 0], spokes[:, 1]) / 2, np.full(len(holes), np.finfo(float).tiny)
    np.maximum.at(radii, holes, np.linalg.norm(spokes, axis=2).max(axis=1))
    moments = sums((spokes.sum(axis=1) / 3 / radii[holes, None])[:, :, None] * vectors[:, None])
    moments -= np.trace(moments, axis1=1, axis2=2)[:, None, None] * np.eye(3) / 3
    areas: Floats = np.maximum(np.linalg.norm(sums(vectors), axis=1), np.linalg.norm(moments, axis=(1, 2)))
    return areas


def _cross_sections(shells: _OpenShells, groups: Ints) -> Floats:
    """Return that of a rod with each group's length and area. Unlike a volume, it means something for any surface."""
    lengths, low, high = np.full(len(groups), 1e-300), shells.centres.copy(), shells.centres.copy()
    np.maximum.at(lengths, groups, shells.lengths)
    np.minimum.at(low, groups, shells.centres)
    np.maximum.at(high, groups, shells.centres)
    girths = np.bincount(groups, shells.areas, len(groups)) / np.maximum(lengths, (high - low).max(axis=1))
    sections: Floats = girths**2 / (4 * math.pi)
    return sections
