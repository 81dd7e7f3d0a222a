"""From the places where a body's faces meet the plane to its caps."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, Vec3, box_around, unit
from engine3d.scene.cutting.crossings import Crossing
from engine3d.scene.cutting.loops import Loop, loops_of
from engine3d.scene.cutting.nesting import Ring, nested
from engine3d.scene.cutting.planes import unit_normal
from engine3d.scene.cutting.regions import Region, filled, hatching, outline_of
from engine3d.scene.cutting.shells import shells_of
from engine3d.scene.cutting.solids import Solid
from engine3d.scene.cutting.tints import tints_of
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.section import Section

_SLOT_BITS = 16
_STAGGER = 0.382  # of the spacing, so that the lines of neighbours that lean alike do not join up


class Member(NamedTuple):
    """An object of a body."""

    mesh: Mesh
    materials: Sequence[Material]
    """By slot."""
    world_from_mesh: Floats
    crossing: Crossing
    solid: Solid

    @property
    def is_mirrored(self) -> bool:
        """Whether its matrix turns it inside out."""
        return bool(np.linalg.slogdet(self.world_from_mesh[:3, :3])[0] < 0)


class Cap(NamedTuple):
    """A flat mesh, in the space of the member that has most of its rim."""

    member: int
    slot: int
    tint: Vec3
    """What the texture and the point colours along the rim multiply that slot's colour by."""
    mesh: Mesh
    hatching: Mesh | None

    @property
    def outline(self) -> Ints:
        """(n, 2) points of the mesh, with the cap on their left."""
        assert self.mesh.hidden_edges is not None
        return outline_of(self.mesh.faces, self.mesh.hidden_edges)


class _Rims(NamedTuple):
    """The segments of a body's closed shells."""

    ends: Floats
    """(n, 2, 3), along the world's axes from the first member's origin."""
    parts: Ints
    """The member, then the slot."""
    shells: Ints
    is_sure: Bools
    tints: Floats


def caps_of(members: Sequence[Member], section: Section, body: int = 0) -> list[Cap]:
    """Return the caps of some objects that enclose solids between them. The `body`'s number varies the hatching."""
    origin = members[0].world_from_mesh[:3, 3]
    each = (_rims(member, number, origin) for number, member in enumerate(members))
    rims = _Rims(*map(np.concatenate, zip(*each, strict=True)))
    if len(rims.ends) < 3 or not (sheet := _Sheet(rims.ends.reshape(-1, 3), unit_normal(section))).size:
        return []
    flat, caps = sheet.flat(rims.ends), []
    for (part, tint), outlines in _by_look(rims, flat).items():
        ends = [loop.ends for loop in outlines]
        shells = rims.shells[np.concatenate([loop.segments for loop in outlines])]
        region = filled([flat.reshape(-1, 2)[each] for each in ends], may_touch=bool(np.ptp(shells)))
        if not len(region.faces):
            continue
        number, slot = divmod(part, 1 << _SLOT_BITS)
        points, is_known = sheet.placed(region.points), region.sources >= 0
        points[is_known] = rims.ends.reshape(-1, 3)[np.concatenate(ends)[region.sources[is_known]]]
        lines = None
        if section.hatch is not None:
            way = np.array([(-1) ** body, 1]) * 0.5**0.5
            spacing, anchor = (
                min(max(section.hatch / sheet.size, 1e-9), 1e9),
                sheet.flat(np.subtract(section.point, origin)),
            )
            phase = float(anchor @ (-way[1], way[0])) + body // 2 * _STAGGER * spacing
            lines = sheet.placed(hatching(region, way, spacing, phase).reshape(-1, 2))
        caps.append(Cap(number, slot, tint, *_meshes(members[number], origin, region, points, lines)))
    return caps


class _Sheet:
    """Coordinates in the plane, in which some points lie within ±1. Seen from the cut side, y points up."""

    def __init__(self, points: Floats, normal: Floats) -> None:
        self._axes, self._origin = _axes_across(*normal), points[0]
        self.size = float(np.linalg.norm(np.ptp(box_around(points), axis=0)))

    def flat(self, points: Floats) -> Floats:
        flat: Floats = (points - self._origin) @ self._axes.T / self.size
        return flat

    def placed(self, flat: Floats) -> Floats:
        points: Floats = flat * self.size @ self._axes + self._origin
        return points


@lru_cache(maxsize=1)
def _axes_across(*normal: float) -> Floats:
    right = unit(np.cross((0, 0, 1) if max(map(abs, normal[:2])) > 1e-6 else (0, 1, 0), normal))
    return np.array([right, np.cross(normal, right)])


def _rims(member: Member, number: int, origin: Floats) -> _Rims:
    mesh, materials, matrix, crossing, solid = member
    winding = shells_of(mesh).winding
    kept = np.flatnonzero(np.append(solid.is_closed, False)[winding.shells[crossing.rims.rows]])  # False for shell -1
    rims, ends = crossing.rims.only(kept), crossing.ends[kept]
    own = winding.shells[rims.rows]
    is_reversed = winding.is_flipped[rims.rows] ^ solid.winding.is_flipped[own] ^ member.is_mirrored
    slots = np.zeros(len(kept), np.intp) if mesh.face_materials is None else mesh.face_materials[rims.rows]
    return _Rims(
        np.where(is_reversed[:, None, None], ends[:, ::-1], ends) @ matrix[:3, :3].T + (matrix[:3, 3] - origin),
        slots + np.int64(number << _SLOT_BITS),
        shells := solid.winding.shells[own],
        solid.winding.is_sure[shells],
        tints_of(mesh, materials, rims, slots),
    )


def _by_look(rims: _Rims, flat: Floats) -> dict[tuple[int, Vec3], list[Loop]]:
    """Return outlines and their holes, rightly wound, by the part that has most of the outline, and by its tint."""
    if not (loops := loops_of(flat, rims.shells, rims.parts)):
        return {}
    lengths, rings = np.linalg.norm(flat[:, 1] - flat[:, 0], axis=1), []
    for own, ends, agrees in loops:
        shell = int(rims.shells[own[0]]) if agrees and not np.ptp(rims.shells[own]) else -1
        rings.append(Ring(flat.reshape(-1, 2)[ends], shell, agrees and bool(rims.is_sure[own].all())))

    def look_of(own: Ints) -> tuple[int, Vec3]:
        parts, numbers = np.unique(rims.parts[own], return_inverse=True)
        main = np.bincount(numbers, lengths[own]).round(9).argmax()
        own = own[numbers == main]
        red, green, blue = (lengths[own] @ rims.tints[own] / lengths[own].sum()).round(4).tolist()
        return int(parts[main]), (red, green, blue)

    nesting, by_look = nested(rings), defaultdict(list)
    looks = {row: look_of(loops[row].segments) for row, (owner, _) in enumerate(nesting) if owner == row}
    for loop, (owner, is_reversed) in zip(loops, nesting, strict=True):
        by_look[looks[owner]].append(loop._replace(ends=loop.ends[::-1]) if is_reversed else loop)
    return by_look


def _meshes(
    member: Member, origin: Floats, region: Region, points: Floats, lines: Floats | None
) -> tuple[Mesh, Mesh | None]:
    """Return a cap and its hatching in a member's space, given their points in that of the rims."""
    matrix, slope = member.world_from_mesh, member.crossing.plane.slope
    inverse, shift = np.linalg.inv(matrix[:3, :3]).T, matrix[:3, 3] - origin
    faces, is_inner = region.faces, region.is_inner
    if member.is_mirrored:
        faces, is_inner = faces[:, ::-1], is_inner[:, [1, 0, 2]]
    normals = np.tile(unit(slope / np.abs(slope).max()), (len(points), 1))
    cap = Mesh((points - shift) @ inverse, faces, normals, hidden_edges=is_inner)
    if lines is None or not len(lines):
        return cap, None
    return cap, Mesh((lines - shift) @ inverse, segments=np.arange(len(lines)).reshape(-1, 2))
