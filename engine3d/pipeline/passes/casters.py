"""Which draws can cast a shadow, and boxes round them for the windows of a light to be fitted to."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats, box_around
from engine3d.pipeline.flatten.lights import Source
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.mesh import Mesh

_COVERAGES = 4  # so see-through things cast their shadows in quarters
_LOOKED_AT = 4  # how many of the largest draws may be a floor, or hide detail
_FLAT = 1e-7  # thickness over length
_SAMPLED_FACES = 1024
_SMALL = 1 / 8  # of the size of a mesh, or of a scene
_FACES_OF_A_BLOCK = 12


class Boxes(NamedTuple):
    """Boxes in the world."""

    centres: Floats
    """(n, 3)."""
    spans: Floats
    """(n, 3, 3): the columns lead from the centre to the middles of three sides."""

    def only(self, wanted: Bools) -> "Boxes":
        """Return some of them."""
        return Boxes(*(each.compress(wanted, axis=0) for each in self))

    def reach(self, directions: Floats) -> tuple[Floats, Floats]:
        """Return the lowest and the highest (n, k) that each box gets along each of (k, 3) directions."""
        middle = directions @ self.centres.T
        radius = sum(np.abs(directions @ self.spans[:, :, side].T) for side in range(3))
        return (middle - radius).T, (middle + radius).T


def boxes_of(snapshot: Snapshot) -> Boxes:
    """Return the box of each draw."""
    draws = snapshot.draws
    half_sizes = draws["half_size"] + draws["ball_radius"][:, None]
    return _placed(snapshot.matrices.take(draws["object"], axis=0), draws["origin"] + draws["centre"], half_sizes)


def layers_of(snapshot: Snapshot, source: Source) -> Iterator[tuple[float, NDArray[Any], Boxes]]:
    """Yield the draws that may block a light, by how much of it they stop, since a map holds only one depth.

    With each layer come its boxes: those of the draws, and some round the detail within large ones.
    """
    draws, ground = snapshot.draws, None if snapshot.ground is None else snapshot.ground.height
    boxes = boxes_of(snapshot)
    coverages, sizes = np.rint(draws["coverage"] * _COVERAGES) / _COVERAGES, np.abs(boxes.spans).sum(axis=(1, 2))
    for coverage in sorted(set(coverages.tolist()) - {0}, reverse=True):
        casts, details = coverages == coverage, []
        for row in np.argsort(-sizes * casts, kind="stable")[: min(casts.sum(), _LOOKED_AT)].tolist():
            if casts[row]:
                casts &= ~_floor_with(boxes, row, source, ground)
            if casts[row] and (detail := _detail_of(snapshot.draw_list.hierarchy.objects[draws["object"][row]].mesh)):
                details.append(_placed(snapshot.matrices[draws["object"][[row]]], *detail))
        yield (
            coverage,
            draws.compress(casts),
            Boxes(*map(np.concatenate, zip(boxes.only(casts), *details, strict=True))),
        )


def without_slabs(draws: NDArray[Any], boxes: Boxes) -> Boxes:
    """Return a layer's boxes but for large, plain blocks. Those are mostly floors, which have no fine shadows."""
    faces = np.concatenate([draws["face_count"], np.full(len(boxes.centres) - len(draws), _FACES_OF_A_BLOCK + 1)])
    low, high = boxes.reach(np.eye(3))
    is_large = (high - low).max(axis=1) > _SMALL * (high.max(axis=0) - low.min(axis=0)).max()
    return boxes.only(~is_large | (faces > _FACES_OF_A_BLOCK))


def _placed(matrices: Floats, centres: Floats, half_sizes: Floats) -> Boxes:
    turns = matrices[:, :3, :3]
    return Boxes(np.einsum("nij,nj->ni", turns, centres) + matrices[:, :3, 3], turns * half_sizes[:, None])


def _floor_with(boxes: Boxes, row: int, source: Source, ground: float | None) -> Bools:
    """Return the draws in the plane of a flat one that has nothing behind it. They shadow nothing, but fill the map."""
    lengths, none = np.linalg.norm(boxes.spans[row], axis=0), np.zeros(len(boxes.centres), bool)
    thin, narrow, wide = np.argsort(lengths)
    if not lengths[thin] <= _FLAT * lengths[wide] < lengths[narrow]:
        return none
    normal = np.cross(boxes.spans[row, :, narrow] / lengths[narrow], boxes.spans[row, :, wide] / lengths[wide])
    to_light = np.negative(source.direction or ()) if source.position is None else source.position - boxes.centres[row]
    normal *= -1 if normal @ to_light < 0 else 1
    low, high = (each[:, 0] for each in boxes.reach(normal[None]))
    slack = _FLAT * lengths[wide] + 1e-12 * np.abs(boxes.centres[row]).max()
    if low.min() < low[row] - slack:
        return none
    floor: Bools = high <= high[row] + slack
    return floor if ground is None else floor & (boxes.reach(np.eye(3)[2:])[1][:, 0] <= ground + slack)


def _detail_of(mesh: Mesh | None) -> tuple[Floats, ...]:
    """Return the centre and half size of a mesh's small faces if they keep together, as where a floor is part of it."""
    if mesh is None or mesh.rig is not None or not len(mesh.faces):
        return ()
    if "detail" not in mesh.cache:
        corners = mesh.points[mesh.faces[:: 1 + len(mesh.faces) // _SAMPLED_FACES]].astype(np.float64)
        low, high, mesh.cache["detail"] = corners.min(axis=1), corners.max(axis=1), ()
        size = np.ptp(
            box_around(mesh.points) if len(mesh.points) < 8 * _SAMPLED_FACES else corners.reshape(-1, 3), axis=0
        ).max()
        if (is_small := (high - low).max(axis=1) < _SMALL * size).any():
            low, high = low[is_small].min(axis=0), high[is_small].max(axis=0)
            if (high - low).max() < _SMALL * size:  # it is widened, for the faces that the sample missed
                mesh.cache["detail"] = (low + high)[None] / 2, (high - low)[None] * 0.6
    detail: tuple[Floats, ...] = mesh.cache["detail"]
    return detail
