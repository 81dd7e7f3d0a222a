"""Each path's random numbers, and what is drawn with them.

They are the first two dimensions of Sobol's sequence, shuffled and Owen-scrambled anew for each pixel and each use,
after Burley. So a pixel's samples are stratified, and depend on nothing but the seed, the pixel and their index.
"""

import math
from types import SimpleNamespace

from engine3d.jit.control import Scalar, Variable, either, repeat_while, when
from engine3d.jit.functions import clamp, cos, dot, maximum, normalize, sin, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, Number, intrinsic, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.paths import STRATIFIED_BOUNCES
from engine3d.pipeline.sampling import Pair

PLACE, LENS, DIRECTION, FATE, ALPHA, LAMP, EMITTER, SKY = USES = range(8)
"""What a bounce draws a pair of numbers for."""

BELOW_ONE = 1 - 2**-24
_GOLDEN = 0x61C88647
_PASCAL = {1: 0x55555555, 2: 0x33333333, 4: 0x0F0F0F0F, 8: 0x00FF00FF, 16: 0x0000FFFF}


def hashed(number: Lanes) -> Lanes:
    """Return 32 bits that depend on all of a number's."""
    number = (number ^ (number >> 16 & 0xFFFF)) * 0x21F0AAAD
    number = (number ^ (number >> 15 & 0x1FFFF)) * 0x735A2D97
    return number ^ (number >> 15 & 0x1FFFF)


def _scrambled(digits: Lanes, key: Lanes) -> Lanes:
    """Flip each bit by the key and the bits below it, after Laine and Karras; then turn the bits round."""
    digits = ((digits ^ digits * 0x3D20ADEA) + key) * (key >> 16 | 1)
    digits = digits ^ digits * 0x05526C56
    return intrinsic("bitreverse", digits ^ digits * 0x53A22864)


def random_pair(path: SimpleNamespace, bounce: Number, use: Number) -> Pair:
    """Return two numbers from 0 to just below 1."""
    first = second = _scrambled(intrinsic("bitreverse", path.index), key := _key(path, bounce, use))
    for shift, mask in _PASCAL.items():  # the second dimension's matrix is Pascal's triangle
        second = second ^ (second >> shift & mask)
    return _numbers((first, second), key)


def bounce_pair(job: Struct, path: SimpleNamespace, bounce: Lanes) -> Pair:
    """Return the pair for a direction. The first bounces take Sobol's dimensions in turn, and so are even together."""

    def in_turn() -> Pair:
        places = 2 * STRATIFIED_BOUNCES * (path.index - job.first_sample) + 2 * bounce
        return _numbers(job.strata.gather_pairs(places), _key(path, bounce, DIRECTION))

    return either(bounce < STRATIFIED_BOUNCES, in_turn, lambda: random_pair(path, bounce, DIRECTION))


def alpha_draw(job: Struct, path: SimpleNamespace, bounce: Number) -> Lanes:
    """Return the number that decides whether a path passes what is see-through, if anything is."""
    draw = Variable(0.0)
    with when(job.stages.alpha != 0):
        draw.value = random_pair(path, bounce, ALPHA)[0]
    return lanes(draw.value)


def _key(path: SimpleNamespace, bounce: Number, use: Number) -> Lanes:
    return hashed(path.seed + lanes(bounce * len(USES) + use, INT) * _GOLDEN)


def _numbers(digits: Pair, key: Lanes) -> Pair:
    u, v = (_scrambled(each, hashed(key + step)) for step, each in enumerate(digits, 1))
    return (u >> 8 & 0xFFFFFF).to(FLOAT) * 2.0**-24, (v >> 8 & 0xFFFFFF).to(FLOAT) * 2.0**-24


def stretched(draw: Lanes, start: Number, length: Number) -> Lanes:
    """Return where a random number lies within the stretch that it has picked, which is as good as a new one."""
    return lanes(clamp((draw - start) / length, 0.0, BELOW_ONE))


def pick(chances: Span, first: Number, count: Lanes, draw: Lanes) -> Pair:
    """Bisect a running sum of `count` chances, a power of two. Return the index, and the number `stretched`."""
    place, step = Variable(lanes(first, INT)), Scalar(count >> 1)
    for _ in repeat_while(lambda: step.value > 0):
        further = place.value + step.value
        place.value = where(chances[further] <= draw, further, place.value)
        step.value >>= 1
    start, end = chances.gather_pairs(place.value)
    return place.value - first, stretched(draw, start, end - start)


def on_circle(radius: Lanes, draw: Lanes) -> Pair:
    """Return x and y of a point on a circle."""
    return radius * cos(math.tau * draw), radius * sin(math.tau * draw)


def around(axis: Vector, x: Lanes, y: Lanes) -> Vector:
    """Return a step across a unit axis, in Duff's basis."""
    sign = where(axis.z < 0, -1.0, 1.0)
    lean = (x * sign * axis.x + y * axis.y) / (sign + axis.z)
    return Vector(x - lean * axis.x, y * sign - lean * axis.y, -(x * sign * axis.x + y * axis.y))


def by_cosine(normal: Vector, u: Lanes, v: Lanes) -> tuple[Vector, Lanes]:
    """Return a direction that is as likely as its cosine with a normal, and that cosine.

    It is the normal plus a point on a sphere. That lies along the world's axes, so strata serve from face to face.
    """
    direction = normalize(normal + Vector(*on_circle(2 * sqrt(u * (1 - u)), v), 1 - 2 * u))
    return direction, maximum(dot(direction, normal), 0.0)


def share_of(density: Number, other: Number) -> Lanes:
    """Multiple importance sampling, by the power heuristic: how much a sample counts if another way may find it too."""
    return lanes(1 / (1 + (other / maximum(density, 1e-30)) ** 2))
