"""Finding the place from which a world fills the picture."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import transform_points
from engine3d.scene.balls import outlines, widest_in_pixels
from engine3d.scene.objects import ANNOTATION, T3DObject
from engine3d.scene.projection import Projection
from engine3d.scene.section import Section
from engine3d.scene.world import TWorld

_HALVINGS = 7
_BATCH = 1 << 14  # points at a time, so that a large mesh needs no large arrays


def fit(world: TWorld, frames: Iterable[float], lens: Projection, margin: float) -> tuple[Floats, float, float] | None:
    """Return the eye, its distance from the middle of the world and an orthographic height; None for an empty world."""
    size = np.array(lens.size)
    margin = min(margin + max(map(widest_in_pixels, world.objects), default=0) / (2 * size.min()), 0.49)
    before, after = margins_round(world, lens, margin)
    first, last = size * before, size * (1 - after)
    low, high = lens.rays_within(first, last)
    fitted = _fit_between(world, frames := list(frames), lens, low, high)
    if fitted and lens.distortion:  # its edges are curves, so there may be more room: find it by bisection
        for halving in range(1, _HALVINGS + 1):
            step = (high - low) / 2 ** (halving + 1)
            wider = _fit_between(world, frames, lens, low - step, high + step)
            if wider and _shows_all(world, frames, replace(lens, eye=tuple(wider[0])), first, last):
                fitted, low, high = wider, low - step, high + step
    return fitted


def _shows_all(world: TWorld, frames: list[float], lens: Projection, first: Floats, last: Floats) -> bool:
    """Tell whether all the world's points are seen in a box of pixels."""
    for points, matrix in placed_over(world, frames):
        for start in range(0, len(points), _BATCH):
            seen = lens.project(transform_points(matrix, points[start : start + _BATCH]))[:, :2]
            if not ((seen >= first) & (seen <= last)).all():
                return False
    return True


def _fit_between(
    world: TWorld, frames: list[float], lens: Projection, low: Floats, high: Floats
) -> tuple[Floats, float, float] | None:
    """Do as `fit` for edges that are given in view space, at a depth of 1."""
    size, axes = lens.size, np.array(lens.axes)
    # In perspective, each edge of the view is a plane through the eye, pushed in until it touches the world.
    edges = np.array([[1, 0, -high[0]], [0, 1, -high[1]], [-1, 0, low[0]], [0, -1, low[1]]])
    reach = _reach(world, frames, np.concatenate([np.eye(3), -np.eye(3), edges]) @ axes)
    if not np.isfinite(reach).all():
        return None
    middle, extent = (reach[:3] - reach[3:6]) / 2, reach[:3] + reach[3:6]
    diagonal = float(np.linalg.norm(extent)) or 1.0
    if lens.orthographic:
        zoom = max((extent[:2] / (high - low)).max(), 1e-3 * diagonal * lens.focal[1] / size[1])
        eye = np.append(middle[:2] - zoom * (high + low) / 2, middle[2] - 2 * diagonal)
        return eye @ axes, 2 * diagonal, zoom * size[1] / lens.focal[1]
    over, under = reach[6:8], reach[8:]
    depth = min((-(over + under) / (high - low)).min(), -reach[5] - 0.05 * diagonal)
    eye = np.append((over - under + depth * (high + low)) / 2, depth)
    return eye @ axes, middle[2] - depth, 0.0


def margins_round(world: TWorld, lens: Projection, margin: float) -> Floats:
    """Return the picture's shares to keep free at its (left, top) and (right, bottom): more, for bars and numbers."""
    if not world.objects.overlays:
        return np.full((2, 2), margin)
    from engine3d.overlay import margins_for

    return margins_for(world, lens.size, np.full((2, 2), margin))


def _reach(world: TWorld, frames: Iterable[float], directions: Floats) -> Floats:
    """Return how far the world's points go along each of `directions`."""
    reach = np.full(len(directions), -np.inf)
    for points, matrix in placed_over(world, frames):
        along = directions @ matrix[:3]
        for start in range(0, len(points), _BATCH):
            reach = np.maximum(reach, (along[:, :3] @ points[start : start + _BATCH].T).max(axis=1) + along[:, 3])
    return reach


def placed_over(world: TWorld, frames: Iterable[float], annotations: bool = True) -> Iterator[tuple[Floats, Floats]]:
    """Yield each shown mesh's points and its matrix to the world: once if it stands still, else at every frame.

    Of a world with a section, they are the points of what that leaves.
    """
    first = None
    for pose in map(world.pose, frames):
        if pose is first:  # nothing has a path, so not even a rigged mesh can change
            return
        wanted, first = pose.visible & (pose.hierarchy.animated if first else True), first or pose
        for row in np.flatnonzero(wanted).tolist():
            obj = pose.hierarchy.objects[row]
            if (annotations or ANNOTATION not in obj.attributes) and len(points := pose.points(row)):
                matrix = pose.world_from_mesh[row]
                shown_points = [(points, matrix), *((each, np.eye(4)) for each in outlines(obj, points, matrix))]
                yield from shown_points if world.section is None else _left(world.section, obj, shown_points)
        if world.objects.overlays:
            from engine3d.scene.overlays import shown_overlays  # most worlds do without

            shown = shown_overlays(world.objects, pose)
            yield from ((each.points, matrix) for each, matrix in shown if len(each.points))


def _left(section: Section, obj: T3DObject, placed: list[tuple[Floats, Floats]]) -> Iterator[tuple[Floats, Floats]]:
    """Yield what a section leaves of an object's own points, which come first, and of those round its balls."""
    from engine3d.scene.cutting.crossings import points_left  # most worlds do without

    (points, matrix), *round_balls = placed
    assert obj.mesh is not None
    if len(points := points_left(section, obj.mesh, points, matrix)):
        yield points, matrix
        kept = ((each[(each - section.point) @ section.normal <= 0], same) for each, same in round_balls)
        yield from (pair for pair in kept if len(pair[0]))
