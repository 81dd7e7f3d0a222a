"""Whether a label's anchor can be seen."""

from collections.abc import Callable

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.transforms import transform_points
from engine3d.scene.overlays import Label
from engine3d.scene.posing import Pose
from engine3d.scene.projection import Projection

_SINKING = 3.0  # pixel widths
_ROUNDING = 1e-5  # of a depth
_AROUND = np.array([(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)])
_FIRST_TRY = 1024  # of a cloud's points


def in_picture(lens: Projection, places: Floats) -> Bools:
    """Tell which of (n, 3) projected points lie in the picture, and between the near and far planes."""
    return np.asarray(((places >= (0, 0, lens.near)) & (places <= (*lens.size, lens.far))).all(axis=1))


def sinking(lens: Projection, depths: Floats) -> Floats:
    """Return how far points may lie under a surface and be on it: in a crease, or under a curved one's facets."""
    return _ROUNDING * depths + _SINKING * (1.0 if lens.orthographic else depths) / min(lens.focal)


def unhidden(lens: Projection, places: Floats, depths: Floats) -> Bools:
    """Tell which of (n, 3) projected points lie in the picture, with nothing before them."""
    inside = places[seen := in_picture(lens, places)]
    seen[seen.copy()] = depths[_furthest_pixels(inside, depths)] >= inside[:, 2] - sinking(lens, inside[:, 2])
    return seen


def _furthest_pixels(places: Floats, depths: Floats) -> tuple[Ints, Ints]:
    """Return the row and the column of the furthest of the four pixels round each place.

    A point on a plane is no further than that, at any slant. On an outline or a tip, that shows what is behind.
    """
    pixels = np.floor(places[:, None, 1::-1] + _AROUND).astype(np.intp).clip(0, np.subtract(depths.shape, 1))
    rows, columns = pixels[np.arange(len(places)), depths[pixels[..., 0], pixels[..., 1]].argmax(axis=1)].T
    return rows, columns


def in_sight(
    pose: Pose, lens: Projection, anchors: dict[Label, Floats], solids: Callable[[], tuple[Floats, Ints]]
) -> list[tuple[Label, Floats]]:
    """Return the labels whose anchors can be seen, far to near, each with its (x, y) in the picture."""
    places, labels = lens.project(list(anchors.values())), list(anchors)
    order = np.argsort(-places[:, 2], kind="stable")
    if not len(order := order[in_picture(lens, places[order])]):
        return []
    places, labels = places[order], [labels[number] for number in order]
    depths, rows = solids()
    pixels = _furthest_pixels(places, depths)
    depth, row, least = depths[pixels], rows[pixels], places[:, 2] - sinking(lens, places[:, 2])
    seen = depth >= least
    for number in np.flatnonzero(~seen & (row >= 0)):
        cover = lens.unproject(places[number, 0], places[number, 1], depth[number])
        seen[number] = _is_its_own(labels[number], pose, row[number], cover, least[number] - depth[number])
    return [(label, place[:2]) for label, place, is_seen in zip(labels, places, seen, strict=True) if is_seen]


def _is_its_own(label: Label, pose: Pose, row: int, cover: Floats, gap: float) -> bool:
    """Tell whether a point of an object, so far before a label's anchor, belongs to the very thing that it names."""
    obj = pose.hierarchy.objects[row]
    if not any(label.position) and label.parent in (*obj.lineage(), *obj.used_joints()):
        return True  # an object's origin is mostly inside it, and a joint inside its skin
    if obj.mesh is None or not obj.mesh.is_cloud:
        return False
    # A cloud's point is inside its ball. That is the ball seen, unless another point is nearer to the cover.
    points, matrix = pose.points(row), pose.world_from_mesh[row]
    tries = points[:: 1 + len(points) // _FIRST_TRY], points
    return all(np.linalg.norm(transform_points(matrix, some) - cover, axis=1).min() >= gap for some in tries)
