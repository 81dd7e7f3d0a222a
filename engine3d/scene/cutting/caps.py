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
from engine3d.scene.cutting.nesting import nested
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
    shells: Ints
    is_flipped: Bools
    is_oriented: Bools
    slots: Ints
    tints: Floats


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
    bodies = np.array([solid.body if solid else -1 for solid in solids])
    matrices = _plane_from_mesh(section, np.array([obj.world_from_mesh for obj in objects]), bodies)
    matrices[:, 2, 3], is_mirrored = rims.planes.offset, np.linalg.slogdet(matrices)[0] < 0
    owners, ends = rims.owners[segments.rows], rims.ends[segments.rows]
    ends = np.where((segments.is_flipped ^ is_mirrored[owners])[:, None, None], ends[:, ::-1], ends)
    flat = np.einsum("nij,nkj->nki", matrices[owners, :2, :3], ends) + matrices[owners, None, :2, 3]
    caps = []
    for row, tint, region in _regions(flat, bodies[owners], first_alike(owners, segments.slots), segments):
        owner = int(owners[row])
        region = region._replace(faces=region.faces[:, ::-1]) if is_mirrored[owner] else region
        mesh, hatching = _meshes(region, matrices[owner], section.hatch, int(bodies[owner]))
        caps.append(Cap(owner, int(segments.slots[row]), tint, mesh, region.following, hatching))
    return caps


def _closed_segments(obj: Placed, solid: Solid, segments: Pieces, own: slice) -> _Segments:
    mesh, winding = obj.mesh, shells_of(obj.mesh).winding
    shells = winding.shells[segments.rows[own]]
    kept = np.flatnonzero((shells >= 0) & solid.is_closed[shells])
    segments, shells = segments.picked(own.start + kept), shells[kept]
    slots = np.zeros(len(kept), np.intp) if mesh.face_materials is None else mesh.face_materials[segments.rows]
    return _Segments(
        rows=own.start + kept,
        shells=solid.shells[shells],
        is_flipped=winding.is_flipped[segments.rows] ^ solid.is_flipped[shells],
        is_oriented=solid.is_oriented[shells],
        slots=slots,
        tints=tints_of(mesh, obj.materials, segments, slots),
    )


def _plane_from_mesh(section: Section, world_from_mesh: Floats, bodies: Ints) -> Floats:
    """Seen from the side that is cut away, the plane's y points up. Each body has its first object's origin."""
    normal, matrices = unit_normal(section), world_from_mesh.copy()
    right = unit(np.cross((0, 0, 1) if np.abs(normal[:2]).max() > 1e-6 else (0, 1, 0), normal))
    matrices[:, :3, 3] -= matrices[first_alike(bodies), :3, 3]
    matrices[:, :3] = np.array([right, np.cross(normal, right), normal]) @ matrices[:, :3]
    return matrices


def _regions(flat: Floats, bodies: Ints, parts: Ints, segments: _Segments) -> Iterator[tuple[int, Vec3, Region]]:
    """Yield a region for each part and tint. A part is an object's material, numbered by its first segment."""
    if not (loops := loops_of(flat, bodies, [segments.shells, parts])):
        return
    rows, counts = np.concatenate([loop.segments for loop in loops]), np.array([len(loop.segments) for loop in loops])
    starts, numbers = counts.cumsum() - counts, np.arange(len(loops)).repeat(counts)
    low, high = (extreme.reduceat(segments.shells[rows], starts) for extreme in (np.minimum, np.maximum))
    is_consistent = np.array([loop.is_consistent for loop in loops])
    is_oriented = is_consistent & np.logical_and.reduceat(segments.is_oriented[rows], starts)
    shells = np.where(is_consistent & (low == high), low, -1)
    outlines, rings = nested([loop.points for loop in loops], bodies[rows[starts]], shells, is_oriented)

    # A loop takes the part that has most of its length, and the mean of that part's tints.
    lengths, groups = np.hypot(*(flat[rows, 1] - flat[rows, 0]).T), first_alike(numbers, parts[rows])
    totals = np.bincount(groups, lengths, len(rows))
    mains = groups[np.lexsort([parts[rows], -totals[groups].astype(np.float32), numbers])[starts]]
    tints = np.array([np.bincount(groups, lengths * each)[mains] for each in segments.tints[rows].T]) / totals[mains]
    looks, by_look = list(zip(parts[rows[mains]].tolist(), *tints.round(4).tolist(), strict=True)), defaultdict(list)
    for row, outline in enumerate(outlines):
        by_look[looks[outline]].append(row)
    for (part, red, green, blue), own in by_look.items():
        # Where a surface passes through itself, a lobe of its loop is wound backwards. So is an overlap of two holes.
        rule = NONZERO if all(outlines[row] == row for row in own) else POSITIVE
        may_touch = min(low[row] for row in own) < max(high[row] for row in own)
        if region := region_of([rings[row] for row in own], rule, closes_slits=may_touch):
            yield part, (red, green, blue), region


def _meshes(region: Region, plane_from_mesh: Floats, hatch: float | None, body: int) -> tuple[Mesh, Mesh | None]:
    """Return a cap and its hatching in their object's space. The body's number varies the hatching."""
    inverse, normal = np.linalg.inv(plane_from_mesh[:3, :3]).T, plane_from_mesh[2, :3]
    axes, origin = inverse[:2], -plane_from_mesh[:3, 3] @ inverse
    normals = np.full((len(region.points), 3), normal / math.hypot(*normal))
    cap = Mesh(region.points @ axes + origin, region.faces, normals)
    if hatch is None:
        return cap, None
    lines = region.hatching(np.array([(-1) ** body, 1]) * 0.5**0.5, hatch, body // 2 * _STAGGER * hatch).reshape(-1, 2)
    return cap, Mesh(lines @ axes + origin, segments=np.arange(len(lines)).reshape(-1, 2)) if len(lines) else None
