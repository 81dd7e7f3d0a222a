"""The view that can go all the way round a world."""

from collections.abc import Iterable, Iterator

import numpy as np

from engine3d.maths.arrays import Floats, box_around
from engine3d.maths.transforms import transform_points
from engine3d.scene.world import TWorld
from engine3d.views.camera import TCamera
from engine3d.views.framing import margins_round, placed_over

_MARGIN = 0.05  # of the picture's width or height, at the angle that needs the most


def circling(world: TWorld, camera: TCamera, frames: Iterable[float]) -> TCamera:
    """Return `camera` moved so that, as it orbits its target, all of `world` stays in view at all of `frames`."""
    frames = list(frames)
    boxes = [box_around(points) for points in _points(world, frames)]
    if not boxes:
        return camera
    low, high = box_around(np.concatenate(boxes))
    middle, diagonal = (low + high) / 2, float(np.linalg.norm(high - low)) or 1.0
    lens, (right, up, forward) = camera.projection(), camera.axes
    half = (0.5 - margins_round(world, lens, _MARGIN).max(axis=0)) * lens.size
    across, upward = np.abs(lens.rays_within(lens.centre - half, lens.centre + half)).min(axis=0)
    sides = np.array([right / across, -right / across, up / upward, -up / upward])
    if not lens.orthographic:
        sides = np.array([*sides, np.zeros(3)]) - forward
    # A point sweeps a circle about the axis, so only its radius and height count in how far it gets past a side.
    reach = np.full(len(sides), -np.inf)
    for points in _points(world, frames):
        x, y, z = (points - middle).T
        radius = np.hypot(x, y)
        reach = np.maximum(reach, [(radius * np.hypot(*side[:2]) + z * side[2]).max() for side in sides])
    if camera.ortho_height is not None:
        height = camera.ortho_height * reach.max() or diagonal
        return camera.replace(position=middle - 2 * diagonal * forward, target=middle, ortho_height=height)
    distance = max(reach.max(), reach[-1] + 0.05 * diagonal)
    return camera.replace(position=middle - distance * forward, target=middle)


def _points(world: TWorld, frames: list[float]) -> Iterator[Floats]:
    return (transform_points(matrix, points) for points, matrix in placed_over(world, frames))
