"""Lights. Colour × intensity is in display values: 1 lights a white face that looks at the light to full white."""

import math
from typing import Any, Self

from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.animation.path import TPath
from engine3d.checks import ColorLike
from engine3d.maths.aiming import aim, aimed_matrix
from engine3d.maths.arrays import Floats, Vector
from engine3d.maths.transforms import compose
from engine3d.scene.aimed import Aimed
from engine3d.scene.node import Node
from engine3d.scene.record import Field

_WHITE = (1.0, 1.0, 1.0)


def _fade(value: Vector) -> tuple[float, float]:
    start, end = checks.numbers_of(value, 2)
    if not 0 <= start <= end:
        raise ValueError(f"must be (start, end) distances with 0 ≤ start ≤ end, not {value!r}")
    return start, end


class Light(Node):
    """What all lights have: `color`, `intensity` (below 0 takes light away) and the switch `visible`.

    With `shadows`, things block it. `softness` is its radius as they see it, in degrees: their shadows then spread.
    """

    color = Field(checks.color)
    intensity = Field(checks.number)
    visible = Field(checks.flag)
    shadows = Field(checks.flag)
    softness = Field(checks.between(0, 45))

    def at(self, frame: float) -> Self:
        """Return a still copy as the light is at `frame`, in world space."""
        raise NotImplementedError

    def keyed(self, frame: float) -> dict[str, Any]:
        """Return the values that the path gives this light at `frame`. A curve may overshoot; the values do not."""
        values = super().keyed(frame)
        if "color" in values:
            values["color"] = [min(max(part, 0.0), 1.0) for part in values["color"]]
        return values | {cone: min(max(values[cone], 0.0), 180.0) for cone in ("hotspot", "falloff") if cone in values}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, color={self.color}, intensity={self.intensity})"


class DirectionalLight(Light):
    """Parallel light, like the sun's, that travels along `direction`."""

    direction = Field(checks.direction)

    def __init__(
        self,
        direction: Vector = (0.0, 1.0, -1.0),
        *,
        color: ColorLike = _WHITE,
        intensity: float = 1.0,
        visible: bool = True,
        shadows: bool = False,
        softness: float = 0.0,
        matrix: ArrayLike | None = None,
        name: str = "",
        parent: Node | None = None,
        path: TPath | None = None,
        path_offset: float = 0.0,
    ) -> None:
        self._fill(DirectionalLight.__init__, locals())
        if matrix is not None:
            self._start_at(matrix, DirectionalLight.__init__)

    def at(self, frame: float) -> Self:
        """Return a still copy as the light is at `frame`, in world space."""
        light = self._detached(frame)
        if self.parent is not None and (turned := self.parent.world_matrix(frame)[:3, :3] @ self.direction).any():
            light.direction = turned
        return light

    def _own_matrix(self) -> Floats:
        return aimed_matrix((0, 0, 0), aim(self.direction))

    def _take_matrix(self, matrix: ArrayLike) -> None:
        _, (_, _, self.direction) = checks.view_matrix(matrix)

    def _place(self, frame: float, world_from: dict[Node | None, Floats]) -> Floats:
        return world_from[self.parent]


class PointLight(Light):
    """Light from `position` in all directions. With `fade=(start, end)` it dies away between those distances.

    With `inverse_square` it weakens as real light does, and `intensity` is what it has at a distance of 1.
    """

    position = Field(checks.vector)
    fade = Field(checks.optional(_fade))
    inverse_square = Field(checks.flag)

    def __init__(
        self,
        position: Vector = (0.0, 0.0, 0.0),
        *,
        color: ColorLike = _WHITE,
        intensity: float = 1.0,
        fade: Vector | None = None,
        inverse_square: bool = False,
        visible: bool = True,
        shadows: bool = False,
        softness: float = 0.0,
        matrix: ArrayLike | None = None,
        name: str = "",
        parent: Node | None = None,
        path: TPath | None = None,
        path_offset: float = 0.0,
    ) -> None:
        self._fill(PointLight.__init__, locals())
        if matrix is not None:
            self._start_at(matrix, PointLight.__init__)

    def at(self, frame: float) -> Self:
        """Return a still copy as the light is at `frame`, in world space."""
        return self._detached(frame, position=self.parent)

    def _own_matrix(self) -> Floats:
        return compose(self.position)

    def _take_matrix(self, matrix: ArrayLike) -> None:
        self.position = checks.unsheared(matrix)[:3, 3]

    def _place(self, frame: float, world_from: dict[Node | None, Floats]) -> Floats:
        return world_from[self.parent] @ compose(self.keyed(frame).get("position", self.position))


class SpotLight(Aimed, PointLight):
    """A point light aimed at `target`: full inside the cone `hotspot`, none outside `falloff` (whole angles)."""

    hotspot = Field(checks.between(0, 180))
    falloff = Field(checks.between(0, 180))

    def __init__(
        self,
        position: Vector = (0.0, 0.0, 1.0),
        target: Vector = (0.0, 0.0, 0.0),
        *,
        hotspot: float = 30.0,
        falloff: float = 45.0,
        color: ColorLike = _WHITE,
        intensity: float = 1.0,
        fade: Vector | None = None,
        inverse_square: bool = False,
        visible: bool = True,
        shadows: bool = False,
        softness: float = 0.0,
        matrix: ArrayLike | None = None,
        name: str = "",
        parent: Node | None = None,
        target_parent: Node | None = None,
        mounted: bool = False,
        path: TPath | None = None,
        path_offset: float = 0.0,
    ) -> None:
        self._fill(SpotLight.__init__, locals())
        if matrix is not None:
            self._start_at(matrix, SpotLight.__init__)

    def at(self, frame: float) -> Self:
        """Return a still copy as the light is at `frame`, in world space."""
        return self._detached(frame, position=self.parent, target=self.target_anchor)


def squared_distance(light: PointLight, low: Floats, high: Floats) -> float:
    """Return that to the centre of a model's box, but never 0. A lamp among its parts shines on those round it."""
    distance = max(math.dist(light.position, (low + high) / 2), math.dist(low, high) / 4)
    return distance * distance or 1.0
