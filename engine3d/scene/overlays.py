"""Objects that are drawn over the finished picture, at a size that goes by the picture's: text, bars and axes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Floats, Vec3, Vector, box_around
from engine3d.scene import mesh_arrays
from engine3d.scene.color_map import ColorMap
from engine3d.scene.object_list import TList
from engine3d.scene.objects import T3DObject
from engine3d.scene.posing import Pose
from engine3d.scene.record import Field


def _offset(value: Vector) -> tuple[float, float]:
    right, up = map(checks.between(-100, 100), checks.numbers_of(value, 2))
    return right, up


def _with_limits(value: ColorMap) -> ColorMap:
    if None in checks.instance_of(ColorMap)(value).limits:
        raise ValueError("must have both its limits: give them, or use its method fitted")
    return value


def _box(points: ArrayLike) -> tuple[Vec3, Vec3]:
    if points is None or not len(rows := mesh_arrays.vectors("points", points, None, 3, np.dtype(np.float64))):
        raise ValueError("must be two opposite corners, or any points to go round")
    low, high = map(checks.vector, box_around(rows))
    return low, high


def three_titles(value: Sequence[str]) -> tuple[str, ...]:
    """A text for each axis."""
    if not isinstance(value, Sequence) or isinstance(value, bytes) or len(value) != 3:
        raise ValueError(f"must be three texts, not {value!r}")
    return tuple(map(checks.text, value))


class Overlay(T3DObject):
    """An object that is drawn over the picture, unless it or its parent is hidden.

    Text of `size` 1 is a thirtieth of the picture's shorter side. Without a `color`, it is black or white, to suit the
    background.
    """

    size = Field(checks.between(0.01, 30))
    color = Field(checks.optional(checks.color))
    is_overlay = True

    def _begin(self, init: Callable[..., None], arguments: dict[str, Any]) -> None:
        super().__init__(**arguments["fields"])
        self._fill(init, arguments)

    @property
    def points(self) -> Floats:
        """Those in its own space that a picture must have in view to show it."""
        return np.empty((0, 3))


class Label(Overlay):
    """`text` at the object's origin, its *anchor*. It shows when the anchor does.

    The text is centred there, or lies in the direction of `offset`: (right, up) in text heights. From further than one
    and a half, a line leads to the anchor. `fields` are those of any object, such as `position` and `parent`.
    """

    text = Field(checks.text)
    offset = Field(_offset)

    def __init__(
        self,
        text: str = "",
        *,
        offset: Vector = (0.0, 0.0),
        size: float = 1.0,
        color: ColorLike | None = None,
        **fields: Any,
    ) -> None:
        self._begin(Label.__init__, locals())

    @property
    def points(self) -> Floats:
        """Its anchor, in its own space."""
        return np.zeros((1, 3))

    def __repr__(self) -> str:
        return f"Label({self.text!r}, position={self.position})"


class ColorBar(Overlay):
    """The scale of a `color_map`, with round numbers and a `title`, at the picture's right. Equal ones show as one."""

    color_map = Field(_with_limits)
    title = Field(checks.text)

    def __init__(
        self, color_map: ColorMap, title: str = "", *, size: float = 1.0, color: ColorLike | None = None, **fields: Any
    ) -> None:
        self._begin(ColorBar.__init__, locals())

    def __repr__(self) -> str:
        return f"ColorBar({self.color_map!r}, {self.title!r})"


class Axes(Overlay):
    """A `box` with round numbers and `titles` along three edges and a `grid` on its far sides, from any view.

    `box` is in the object's own space: two opposite corners, as from `world.bounds()`, or any points to go round.
    """

    box = Field(_box)
    titles = Field(three_titles)
    grid = Field(checks.flag)

    def __init__(
        self,
        box: ArrayLike,
        titles: Sequence[str] = ("x", "y", "z"),
        *,
        grid: bool = True,
        size: float = 1.0,
        color: ColorLike | None = None,
        **fields: Any,
    ) -> None:
        self._begin(Axes.__init__, locals())

    @property
    def points(self) -> Floats:
        """The box's corners, in its own space. Bit k of a corner's number is set where it is high along axis k."""
        return np.where(np.arange(8)[:, None] >> np.arange(3) & 1, self.box[1], self.box[0])

    def __repr__(self) -> str:
        return f"Axes({self.box}, {self.titles})"


def shown_overlays(objects: TList, pose: Pose) -> Iterator[tuple[Overlay, Floats]]:
    """Yield the overlays that are not hidden in a pose, each with its matrix to the world."""
    for each in objects.overlays:
        row, parent = objects.row_of(each), objects.row_of(each.parent)
        if isinstance(each, Overlay) and pose.visible[row] and (parent < 0 or pose.visible[parent]):
            yield each, pose.world_from_mesh[row]
