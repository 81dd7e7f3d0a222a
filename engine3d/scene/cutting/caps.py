"""From rims to caps. Objects that enclose a solid between them are a *body*, whose rims are chained together."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, Vec3, unit
from engine3d.maths.clipping import Pieces
from engine3d.maths.regions import NONZERO, POSITIVE, Region, region_of
from engine3d.maths.welding import first_alike
from engine3d.scene.cutting.loops import loops_of
from engine3d.scene.cutting.nesting import Ring, nested
from engine3d.scene.cutting.planes import unit_normal
from engine3d.scene.cutting.rims import Placed, Rims
from engine3d.scene.cutting.shells import shells_of
from engine3d.scene.cutting.solids import Solid
from engine3d.scene.cutting.tints import tints_of
from engine3d.scene.mesh import Mesh
from engine3d.scene.section import Section

_STAGGER = 0.382  # of the hatch's spacing, so that the lines of neighbours that lean alike do not join up


class Cap(NamedTuple):
    """A flat mesh, in the space of the object that has most of its rim."""

    owner: int
    slot: int
    tint: Vec3
    """What the texture and the point colours along the rim multiply that slot's colour by."""
    mesh: Mesh
    following: Ints
    """The next point along its outline."""
    hatching: Mesh | None


class _Segments(NamedTuple):
    """Those of the rims that lie on closed shells."""

    rows: Ints
    bodies: Ints
    shells: Ints
    is_flipped: Bools
    is_oriented: Bools
    slots: Ints
    tints: Floats


class _Frames(NamedTuple):
    """Ways from meshes into the plane. They start on the rims, so that nothing is lost far from the origin."""

    origins: Floats
    """In the mesh."""
    plane_from_mesh: Floats
    """(n, 3, 3): to the right, up, and along the normal."""
    offsets: Floats
    """Where the origin lies in the plane, measured from the first of its body."""
    anchors: Floats
    """Where the section's point lies."""
    is_mirrored: Bools


def caps_of(section: Section, objects: Sequence[Placed], rims: Rims, solids: Sequence[Solid | None]) -> list[Cap]:
    """Return the caps of some objects. A body that only rests against the plane has none."""
    cut_bodies = {solid.body for solid, is_cut in zip(solids, rims.is_cut, strict=True) if solid and is_cut}
    each = [
        _closed_segments(obj, solid, rims.segments, own)
        for obj, solid, own in zip(objects, solids, rims.by_object(), strict=True)
        if solid and solid.body in cut_bodies and own.start < own.stop
    ]
    if not each or not len((segments := _Segments._make(map(np.concatenate, zip(*each, strict=True)))).rows):
        return []
    owners, ends = rims.owners[segments.rows], rims.ends[segments.rows]
    matrices = np.array([obj.world_from_mesh for obj in objects])[owners]
    frames = _frames(section, matrices, ends[first_alike(owners), 0], first_alike(segments.bodies))
    flat = np.einsum("nij,nkj->nki", frames.plane_from_mesh[:, :2], ends - frames.origins[:, None])
    flat = np.where((segments.is_flipped ^ frames.is_mirrored)[:, None, None], flat[:, ::-1], flat)
    caps = []
    for row, tint, region in _regions(flat + frames.offsets[:, None], segments, first_alike(owners, segments.slots)):
        frame = _Frames._make(column[row] for column in frames)
        mesh, hatching = _meshes(region, frame, section.hatch, int(segments.bodies[row]))
        caps.append(Cap(int(owners[row]), int(segments.slots[row]), tint, mesh, region.following, hatching))
    return caps


def _closed_segments(obj: Placed, solid: Solid, segments: Pieces, own: slice) -> _Segments:
    mesh, winding = obj.mesh, shells_of(obj.mesh).winding
    shells = winding.shells[segments.rows[own]]
    kept = np.flatnonzero((shells >= 0) & solid.is_closed[shells])
    segments, shells = segments.picked(own.start + kept), shells[kept]
    slots = np.zeros(len(kept), np.intp) if mesh.face_materials is None else mesh.face_materials[segments.rows]
    return _Segments(
        rows=own.start + kept,
        bodies=np.full(len(kept), solid.body),
        shells=solid.shells[shells],
        is_flipped=winding.is_flipped[segments.rows] ^ solid.is_flipped[shells],
        is_oriented=solid.is_oriented[shells],
        slots=slots,
        tints=tints_of(mesh, obj.materials, segments, slots),
    )


def _frames(section: Section, world_from_mesh: Floats, origins: Floats, firsts: Ints) -> _Frames:
    """Seen from the side that is cut away, the plane's y points up. `firsts` is the first row of each one's body."""
    normal = unit_normal(section)
    right = unit(np.cross((0, 0, 1) if np.abs(normal[:2]).max() > 1e-6 else (0, 1, 0), normal))
    axes, shifts = np.array([right, np.cross(normal, right), normal]), world_from_mesh[:, :3, 3]
    linear = axes @ world_from_mesh[:, :3, :3]
    turned = np.einsum("nij,nj->ni", linear[:, :2], origins)
    offsets = turned - turned[firsts] + (shifts - shifts[firsts]) @ axes[:2].T
    anchors = (section.point - shifts[firsts]) @ axes[:2].T - turned[firsts]
    return _Frames(origins, linear, offsets, anchors, np.linalg.slogdet(linear)[0] < 0)


def _regions(flat: Floats, segments: _Segments, parts: Ints) -> Iterator[tuple[int, Vec3, Region]]:
    """Yield a region for each part and tint. A part is an object's material, numbered by its first segment."""
    sizes = np.full(segments.bodies.max() + 1, np.finfo(float).tiny)
    np.maximum.at(sizes, segments.bodies, np.abs(flat).max(axis=(1, 2)))
    scaled = flat / sizes[segments.bodies, None, None]
    if not (loops := loops_of(scaled, segments.bodies, [segments.shells, parts])):
        return
    rows, counts = np.concatenate([loop.segments for loop in loops]), np.array([len(loop.segments) for loop in loops])
    starts, numbers = counts.cumsum() - counts, np.arange(len(loops)).repeat(counts)
    low, high = (extreme.reduceat(segments.shells[rows], starts) for extreme in (np.minimum, np.maximum))
    is_consistent = np.array([loop.is_consistent for loop in loops])
    shells = np.where(is_consistent & (low == high), low, -1).tolist()
    is_oriented = is_consistent & np.logical_and.reduceat(segments.is_oriented[rows], starts)
    points = [flat.reshape(-1, 2)[loop.corners] for loop in loops]
    rings = list(map(Ring, points, segments.bodies[rows[starts]], shells, is_oriented))

    # A loop takes the part that has most of its length, and the mean of that part's tints.
    lengths, groups = np.hypot(*(scaled[rows, 1] - scaled[rows, 0]).T), first_alike(numbers, parts[rows])
    totals = np.bincount(groups, lengths, len(rows))
    mains = groups[np.lexsort([parts[rows], -totals[groups].round(9), numbers])[starts]]
    tints = np.transpose(
        [np.bincount(groups, lengths * each)[mains] / totals[mains] for each in segments.tints[rows].T]
    )
    looks = list(zip(parts[rows[mains]].tolist(), map(tuple, tints.round(4).tolist()), strict=True))

    nesting, by_look = nested(rings), defaultdict(list)
    for row, (outline, _) in enumerate(nesting):
        by_look[looks[outline]].append(row)
    for look, own in by_look.items():
        # Where a surface passes through itself, a lobe of its loop is wound backwards. So is an overlap of two holes.
        rule = NONZERO if all(nesting[row][0] == row for row in own) else POSITIVE
        may_touch = min(low[row] for row in own) < max(high[row] for row in own)
        if region := region_of([nesting[row][1] for row in own], rule, closes_slits=may_touch):
            yield *look, region


def _meshes(region: Region, frame: _Frames, hatch: float | None, body: int) -> tuple[Mesh, Mesh | None]:
    """Return a cap and its hatching in their object's space. The body's number varies the hatching."""
    mesh_from_plane, normal = np.linalg.inv(frame.plane_from_mesh).T[:2], frame.plane_from_mesh[2]

    def placed(flat: Floats) -> Floats:
        return (flat.reshape(-1, 2) - frame.offsets) @ mesh_from_plane + frame.origins

    normals = np.full((len(region.points), 3), normal / math.hypot(*normal))
    cap = Mesh(placed(region.points), region.faces[:, ::-1] if frame.is_mirrored else region.faces, normals)
    if hatch is None:
        return cap, None
    x, y = direction = np.array([(-1) ** body, 1]) * 0.5**0.5
    lines = placed(region.hatching(direction, hatch, frame.anchors @ (-y, x) + body // 2 * _STAGGER * hatch))
    return cap, Mesh(lines, segments=np.arange(len(lines)).reshape(-1, 2)) if len(lines) else None
