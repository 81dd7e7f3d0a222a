"""The lenses through which a light's shadow maps are drawn.

One window holds all that casts, for each face of the light. Small things that lie together within it get a window of
their own, and so on: a cup on a field has as many texels as it would alone. Nothing here depends on the camera.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from engine3d.maths.aiming import aim
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.pipeline.flatten.lights import Source
from engine3d.pipeline.passes.casters import Boxes
from engine3d.scene.projection import Projection

_SMALL, _WORTH_A_WINDOW = 0.35, 0.6  # the size of a thing, and of a group of them, over that of the window round it
_MOST_WINDOWS, _FULL_SIZED = 12, 3  # to a face. Those after the first few have half the side
_WIDEST_SPOT = 120.0  # degrees. A wider one takes a cube, as a point light does
_WIDEST_PENUMBRA = 0.08  # of a window's side
_BORDER = 4  # texels
_NEAR = 1e-6  # of the depth at which the nearest caster ends
_CORNERS = np.array(list(product((-1, 1), repeat=3)), float).T


class Window(NamedTuple):
    """A lens, the inverse depth that no caster in it passes, and how many texels are left round them for penumbras."""

    lens: Projection
    nearest: float
    widest: float


class _Sight(NamedTuple):
    """Boxes as a face of a light sees them: (n, 3) lowest and highest x, y and depth."""

    low: Floats
    high: Floats

    def only(self, rows: Bools | Ints) -> "_Sight":
        return _Sight(*(np.asfortranarray(each[rows]) for each in self))  # whole columns are far quicker to search

    @property
    def size(self) -> float:
        return float((self.high.max(axis=0) - self.low.min(axis=0))[:2].max())


def windows_of(source: Source, boxes: Boxes, side: int) -> list[Window]:
    """Return a light's windows, finest first, with about `side` texels along the longer side of each."""
    windows = []
    for axes, limit in _faces(source):
        sight = _Sight(*boxes.reach(axes)) if source.position is None else _in_perspective(source, boxes, axes, limit)
        for count, group in zip(range(_MOST_WINDOWS), _groups(sight), strict=False):
            windows.append(_window(source, axes, sight, group, side if count < _FULL_SIZED else side // 2))
    return sorted(windows, key=lambda window: -window.lens.focal[0])


def _faces(source: Source) -> Iterator[tuple[Floats, float]]:
    """Yield the right, down and forward axes of each face, and the tangent of its half angle."""
    is_one = source.direction is not None and source.cone <= _WIDEST_SPOT
    for forward in [source.direction] if is_one else [*np.eye(3), *-np.eye(3)]:
        yield aim(np.array(forward)) * [[1], [-1], [1]], math.tan(math.radians(source.cone) / 2) if is_one else 1.0


def _in_perspective(source: Source, boxes: Boxes, axes: Floats, limit: float) -> _Sight:
    corners = axes @ ((boxes.centres - np.array(source.position))[:, :, None] + boxes.spans @ _CORNERS)
    across, depths = corners[:, :2], corners[:, 2:]
    is_beside = ((across > limit * depths).all(axis=2) | (across < -limit * depths).all(axis=2)).any(axis=1)
    with np.errstate(all="ignore"):
        slopes = across / depths
    is_behind = (depths <= 0).any(axis=2)  # in part, so that it may be anywhere in the face
    low, high = np.where(is_behind, -limit, slopes.min(axis=2)), np.where(is_behind, limit, slopes.max(axis=2))
    sight = _Sight(
        np.hstack([low.clip(-limit, limit), depths.min(axis=2)]),
        np.hstack([high.clip(-limit, limit), depths.max(axis=2)]),
    )
    return sight.only(~is_beside & (sight.high[:, 2] > 0))


def _groups(sight: _Sight) -> Iterator[_Sight]:
    """Yield all the boxes, and then, breadth first, each group of them that is worth a window."""
    waiting = [sight] if len(sight.low) and sight.size > 0 else []
    for group in waiting:
        yield group
        sizes = (group.high - group.low)[:, :2].max(axis=1)
        waiting += _apart(group.only((sizes > 0) & (sizes < _SMALL * group.size)), _WORTH_A_WINDOW * group.size)


def _apart(sight: _Sight, largest: float, depth: int = 4) -> list[_Sight]:
    """Return groups smaller than `largest`, by cutting at the widest gap for as long as there is a wide one."""
    if not len(sight.low) or sight.size < largest:
        return [sight] if len(sight.low) else []
    orders = np.argsort(sight.low[:, :2], axis=0, kind="stable")
    low, high = (np.take_along_axis(each[:, :2], orders, axis=0) for each in sight)
    gaps = low[1:] - np.maximum.accumulate(high[:-1])
    if not depth or not gaps.size or gaps.max() < _SMALL * sight.size:
        return []
    place, axis = np.unravel_index(gaps.argmax(), gaps.shape)
    return [
        group
        for rows in np.split(orders[:, axis], [place + 1])
        for group in _apart(sight.only(rows), largest, depth - 1)
    ]


def _window(source: Source, axes: Floats, everything: _Sight, group: _Sight, side: int) -> Window:
    """Texels have a few sizes and lie on a grid, so that the shadows of still things do not crawl as others move."""
    low, high = group.low.min(axis=0), group.high.max(axis=0)
    widest = side * min(_WIDEST_PENUMBRA, 2 * source.softness)
    texel = 2 ** (math.ceil(4 * math.log2(max(group.size, 1e-30) / (side - 2 * widest))) / 4)
    margin = math.ceil(widest) + _BORDER
    first = np.floor(low[:2] / texel) - margin
    width, height = (np.ceil(high[:2] / texel) + margin - first).astype(int).tolist()
    (right, down, forward), (x, y) = (tuple(axis) for axis in axes.tolist()), first.tolist()
    nearest, first_end = float(everything.low[:, 2].min()), float(everything.high[:, 2].min())
    if source.position is None:  # depths are measured from the group, where float32 then has all its digits
        eye, centre, near = tuple((np.array([x * texel, y * texel, low[2]]) @ axes).tolist()), (0.0, 0.0), -math.inf
        nearest = low[2] - nearest
    else:
        eye, centre, near = source.position, (-x, -y), _NEAR * first_end
        nearest = 1 / max(nearest, near)
    lens = Projection(
        eye,
        (right, down, forward),
        (width, height),
        (1 / texel, 1 / texel),
        centre,
        source.position is None,
        near,
        math.inf,
    )
    return Window(lens, nearest, widest)
