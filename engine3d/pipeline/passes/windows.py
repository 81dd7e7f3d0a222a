"""The lenses through which a light's shadow maps are drawn.

One window holds all that casts, for each face of the light. Small things that lie together within it get a window of
their own, and so on: a cup on a field has as many texels as it would alone. Nothing here depends on the camera.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from engine3d.maths.aiming import aim
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.pipeline.flatten.lights import Source
from engine3d.pipeline.passes.casters import Boxes
from engine3d.scene.projection import Projection

BLUR = 2.5
"""How many texels beyond a caster its hard shadow may show."""

_SMALL, _WORTH_A_WINDOW = 0.35, 0.6  # the size of a thing, and of a group of them, over that of the window round it
_MOST_GROUPS, _FULL_SIZED = 12, 3  # to a face. Those after the first few have half the side
_WIDEST_SPOT = 120.0  # degrees. A wider one takes a cube, as a point light does
_WIDEST_PENUMBRA = 0.095  # of the casters' size
_BORDER = 4  # texels
_TINIEST = 1e-30  # size of a window, which float32 can still divide by
_NEAR = 1e-6  # of the depth at which the nearest caster ends
_CORNERS = np.array(list(product((-1, 1), repeat=3)), float).T


class Window(NamedTuple):
    """What one shadow map holds."""

    lens: Projection
    nearest: float
    """The inverse depth that no caster in it passes."""
    widest: float
    """How many texels are left round the casters for penumbras."""
    fade: float
    """Over how many texels at its edge it gives way to a coarser one."""

    @property
    def texel(self) -> float:
        """The side of one, at a depth of 1."""
        return 1 / self.lens.focal[0]


class Sight(NamedTuple):
    """Boxes as a face of a light sees them: (n, 3) lowest and highest x, y and depth."""

    low: Floats
    high: Floats

    def only(self, rows: Bools | Ints) -> "Sight":
        """Return some of them."""
        return Sight(*(np.asfortranarray(each[rows]) for each in self))  # whole columns are far quicker to search

    def grown(self, margin: float) -> "Sight":
        """Return them wider on every side."""
        aside = np.array([margin, margin, 0])
        return Sight(self.low - aside, self.high + aside)

    @property
    def size(self) -> float:
        """The longer side of the rectangle round them all."""
        return float((self.high.max(axis=0) - self.low.min(axis=0))[:2].max())


class Face:
    """One way that a light looks, and its `windows` on some casters. The first of them holds them all."""

    def __init__(self, source: Source, axes: Floats, limit: float, casters: Boxes, side: int) -> None:
        self._source, self._axes, self._limit, self.side = source, axes, limit, side
        self._casters, _ = self.sight_of(casters)
        self.windows: list[Window] = []
        if len(self._casters.low) and self._casters.size > 0:
            self._add_windows()

    def sight_of(self, boxes: Boxes) -> tuple[Sight, Bools]:
        """Return the boxes that it sees, and which those are."""
        if self._source.position is None:
            return Sight(*boxes.reach(self._axes)), np.ones(len(boxes.centres), bool)
        return _in_perspective(self._source, boxes, self._axes, self._limit)

    def _add_windows(self) -> None:
        """Add one on all the casters and then, breadth first, one on each group of them that is worth it."""
        waiting: list[tuple[Sight, Window | None]] = [(self._casters, None)]
        for count, (group, window) in zip(range(_MOST_GROUPS), waiting, strict=False):
            # A window must hide all that the one round it blurs. Where that is far larger, others come between.
            while window and BLUR * window.texel > _SMALL * max(group.size, _TINIEST):
                self.windows.append(window := self.window_on(group.grown(BLUR * window.texel), window, self.side // 4))
            side = self.side if count < _FULL_SIZED else self.side // 2
            self.windows.append(
                window := self.window_on(group.grown(BLUR * window.texel) if window else group, window, side)
            )
            sizes = (group.high - group.low)[:, :2].max(axis=1)
            small = group.only((sizes > 0) & (sizes < _SMALL * group.size))
            waiting += [(each, window) for each in _apart(small, _WORTH_A_WINDOW * group.size)]

    def window_on(self, group: Sight, outer: Window | None, side: int) -> Window:
        """Return a window with about `side` texels along its longer side. Its penumbras match `outer`'s, if they fit.

        Texels have a few sizes and lie on a grid, so that the shadows of still things do not crawl as others move.
        """
        source, axes, size = self._source, self._axes, max(group.size, _TINIEST)
        low, high = group.low.min(axis=0), group.high.max(axis=0)
        penumbra = (
            min(outer.widest * outer.texel, size / 2) if outer else size * min(_WIDEST_PENUMBRA, 2 * source.softness)
        )
        texel = 2 ** (math.ceil(4 * math.log2((size + 2 * penumbra) / side)) / 4)
        margin = math.ceil(widest := penumbra / texel) + _BORDER
        first = np.floor(low[:2] / texel) - margin
        width, height = (np.ceil(high[:2] / texel) + margin - first).astype(int).tolist()
        (right, down, forward), (x, y) = (tuple(axis) for axis in axes.tolist()), first.tolist()
        nearest, first_end = (float(each[:, 2].min()) for each in self._casters)
        if source.position is None:  # depths are measured from the group, where float32 then has all its digits
            eye, centre, near = tuple((np.array([x * texel, y * texel, low[2]]) @ axes).tolist()), (0.0, 0.0), -math.inf
            nearest = low[2] - nearest
        else:
            eye, centre, near = source.position, (-x, -y), _NEAR * first_end
            nearest = 1 / max(nearest, near)
        focal, is_flat = (1 / texel, 1 / texel), source.position is None
        lens = Projection(eye, (right, down, forward), (width, height), focal, centre, is_flat, near, math.inf)
        return Window(lens, nearest, widest, 0.75 * widest if outer else 0.0)


def faces_of(source: Source, casters: Boxes, side: int) -> list[Face]:
    """Return those faces of a light that see any caster."""
    return [face for way in _ways(source) if (face := Face(source, *way, casters, side)).windows]


def finest_first(windows: Iterable[Window]) -> list[Window]:
    """Return windows in the order that a point tries them."""
    return sorted(windows, key=lambda window: window.texel)


def _ways(source: Source) -> Iterator[tuple[Floats, float]]:
    """Yield the right, down and forward axes of each face, and the tangent of its half angle."""
    is_one = source.direction is not None and source.cone <= _WIDEST_SPOT
    for forward in [source.direction] if is_one else [*np.eye(3), *-np.eye(3)]:
        yield aim(np.array(forward)) * [[1], [-1], [1]], math.tan(math.radians(source.cone) / 2) if is_one else 1.0


def _in_perspective(source: Source, boxes: Boxes, axes: Floats, limit: float) -> tuple[Sight, Bools]:
    corners = axes @ ((boxes.centres - np.array(source.position))[:, :, None] + boxes.spans @ _CORNERS)
    across, depths = corners[:, :2], corners[:, 2:]
    is_beside = ((across > limit * depths).all(axis=2) | (across < -limit * depths).all(axis=2)).any(axis=1)
    with np.errstate(all="ignore"):
        slopes = across / depths
    is_behind = (depths <= 0).any(axis=2)  # in part, so that it may be anywhere in the face
    low, high = np.where(is_behind, -limit, slopes.min(axis=2)), np.where(is_behind, limit, slopes.max(axis=2))
    sight = Sight(
        np.hstack([low.clip(-limit, limit), depths.min(axis=2)]),
        np.hstack([high.clip(-limit, limit), depths.max(axis=2)]),
    )
    return sight.only(is_seen := ~is_beside & (sight.high[:, 2] > 0)), is_seen


def _apart(sight: Sight, largest: float, depth: int = 4) -> list[Sight]:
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
