"""Where rays meet an effect's surface.

Every shape is where a function of the point is 0, and is negative inside. For the tunnel, the sphere and the planes
it is a weighted sum of x², y² and z², less 1. So is any blend of those, and one quadratic equation finds them all.
The torus and the ripple add terms that have to be approached in steps.
"""

import math
from dataclasses import dataclass
from functools import cached_property

from engine3d.jit.control import Scalar, Variable, repeat_while
from engine3d.jit.functions import cos, dot, maximum, minimum, sin, sqrt, where
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.backdrop.table import Form

ENDLESS = 1e12
"""A ray that gets this far runs along the inside of the shape for ever."""

_LEAST_BEND = 1e-30  # takes a ray that is parallel to the wall past ENDLESS, rather than to a division by 0
_MOST_STEPS = 96


@dataclass(frozen=True)
class Point:
    """A point in the effect's frame. It is kept as an `offset` from the eye, which stays precise on a long flight."""

    effect: Struct
    form: Form
    offset: Vector

    @cached_property
    def position(self) -> Vector:
        """Where it is."""
        position: Vector = self.offset + self.effect.eye.vector()
        return position

    @cached_property
    def from_ring_axis(self) -> Lanes:
        """Its distance from the line that the torus is bent round."""
        (x, _, z), ring = self.position, self.effect.ring_radius
        distance: Lanes = maximum(sqrt((ring - x) ** 2 + z**2), 1e-6 * ring)
        return distance

    @cached_property
    def bent_x(self) -> tuple[Lanes, Vector]:
        """What x would be if the torus were straightened, and the gradient of that."""
        (x, _, z), ring, distance = self.position, self.effect.ring_radius, self.from_ring_axis
        # This is ring - distance, without the loss of digits.
        return (x * (2 * ring - x) - z * z) / (ring + distance), Vector(ring - x, 0.0, -z) * (1 / distance)

    @cached_property
    def smooth_field(self) -> tuple[Lanes, Vector]:
        """The shape's function and its gradient, but for the ripple."""
        weighted = self.position * self.effect.weights.vector()
        value, gradient = dot(weighted, self.position) - 1, weighted * 2
        if "torus" not in self.form.shapes:
            return value, gradient
        (x, slope), share = self.bent_x, self.effect.ring_share
        return value + share * x * x, gradient + slope * (2 * share * x)

    @cached_property
    def field(self) -> tuple[Lanes, Vector]:
        """The shape's function and its gradient."""
        (value, gradient), effect = self.smooth_field, self.effect
        if not self.form.rippled:
            return value, gradient
        angle = self.offset.z * effect.ripple_rate + effect.ripple_phase
        radius, growth = 1 + effect.ripple * sin(angle), effect.ripple * effect.ripple_rate * cos(angle)
        share = effect.ripple_share
        return value + share * (1 - radius**2), gradient - Vector(0.0, 0.0, 2 * share * radius * growth)


@dataclass(frozen=True)
class Ray:
    """Rays from `start`, relative to the eye. `direction` is scaled so that t is the depth along the view's axis."""

    effect: Struct
    form: Form
    start: Vector
    direction: Vector

    def at(self, t: Lanes) -> Point:
        """Return the point at a depth."""
        return Point(self.effect, self.form, self.start + self.direction * t)

    def first_hit(self) -> Lanes:
        """Return the depth of the first hit beyond the near plane: infinite or NaN if there is none."""
        weighted = self.direction * self.effect.weights.vector()
        bend = maximum(dot(weighted, self.direction), _LEAST_BEND)
        if self.form.rippled or "torus" in self.form.shapes:
            return self._march(bend)
        # Working from the ray's deepest point keeps the outline sharp from far outside.
        middle = -dot(weighted, self.start + self.effect.eye.vector()) / bend
        half = sqrt(-self.at(middle).smooth_field[0] / bend)
        t = where(middle - half > self.effect.near, middle - half, middle + half)
        hit: Lanes = where(t > self.effect.near, t, math.inf)
        return hit

    def _march(self, bend: Lanes) -> Lanes:
        t, going, steps = Variable(self.effect.near), Variable(True), Scalar(0)
        side = where(self.at(t.value).field[0] > 0, 1.0, -1.0)
        for _ in repeat_while(lambda: going.value.any() & (steps.value < _MOST_STEPS)):
            step = self._safe_step(self.at(t.value), side, bend)
            t.value = where(going.value, t.value + step, t.value)
            going.value &= (step > 1e-5 + 1e-6 * t.value) & (t.value < minimum(self.effect.far, ENDLESS))
            steps.value += 1
        hit: Lanes = t.value
        return hit

    def _safe_step(self, point: Point, side: Lanes, bend: Lanes) -> Lanes:
        """Return how far a ray can go without crossing the surface: to the root of a parabola that bounds the field.

        `side` is 1 for rays outside the shape and -1 for those inside.
        """
        effect, direction = self.effect, self.direction
        if "torus" in self.form.shapes:
            hollow = where(side > 0, effect.ring_radius / point.from_ring_axis, 0.0)
            bend = bend + effect.ring_share * (direction.x**2 + direction.z**2) * (1 - hollow)

        def reach(value: Lanes, gradient: Vector, extra_bend: Lanes | float = 0.0) -> Lanes:
            return _first_root(value * side, dot(gradient, direction) * side, extra_bend - bend * side)

        if not self.form.rippled:
            return reach(*point.field)
        share, ripple, (value, gradient) = effect.ripple_share, effect.ripple, point.smooth_field
        waviness = share * ripple * (1 + ripple) * (effect.ripple_rate * direction.z) ** 2
        # A ray that is clear of all the crests can pass any number of them in one step.
        crests = value + share * (1 - (1 + ripple * side) ** 2)
        step: Lanes = maximum(where(crests * side > 0, reach(crests, gradient), 0.0), reach(*point.field, waviness))
        return step


def _first_root(gap: Lanes, rate: Lanes, bend: Lanes) -> Lanes:
    """Return the least h ≥ 0 at which `gap + rate·h - bend·h²` is 0, or infinity."""
    gap = maximum(gap, 0.0) * (1 - 1e-5)  # so that rounding cannot take a distant ray past the shape
    root = sqrt(rate * rate + 4 * bend * gap)
    step = where(rate < 0, 2 * gap / (root - rate), (root + rate) / (2 * bend))
    first: Lanes = where((step >= 0) & ((rate < 0) | (bend > 0)), step, math.inf)
    return first
