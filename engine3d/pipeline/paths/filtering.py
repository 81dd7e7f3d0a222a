"""The filter's kernels: à-trous wavelets, guided by variance, after Dammertz's and Schied's.

Stratified samples are far better than their variance says, and one sample has none. So the noise is measured from
pixel to pixel, since no two share their random numbers. That takes fine detail for noise too, so the samples' own
variance bounds it, and the filter fades as that falls.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import product
from operator import add, sub

from engine3d.jit.control import Variable, loop, otherwise, when
from engine3d.jit.functions import clamp, dot, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.paths import GUIDES, LAYERS
from engine3d.pipeline.paths.developing import store_pixels
from engine3d.pipeline.paths.planes import Run, runs
from engine3d.pipeline.paths.recording import UNKNOWN

_NO_NOISE = 1e-9
_UNDERSTATED = 3.0  # by the least of four differences
_FEW_SAMPLES = 8.0  # these may all agree by chance, so the bounds of the pixels round about count too
_MANY_SAMPLES = 32.0  # beyond these noise hardly shows, so less blur is worth it
_LIGHTING_SPREAD, _COLOR_SPREAD = 10.0, 16.0  # the squared difference that is taken for noise, in variances
_NARROWING = 0.6  # a power of the step, by which that shrinks: else wide levels would wash out contact shadows
_SIDE_WEIGHT = 0.6
_SQUARED_TURN, _LEAST_SLOPE = 0.08, 5e-4  # of the normal, and of the log distance, on one surface
_AROUND = [offset for offset in product((-1, 0, 1), repeat=2) if any(offset)]


def measure_noise(job: Struct) -> None:
    """Give each pixel the least of its squared second differences in four directions, since one runs along any edge."""
    for run in runs(job):
        own, bends = run.read(job.layers, LAYERS), []
        for right, down in _AROUND[:4]:
            before, after = run.moved(right, down), run.moved(-right, -down)
            ends = zip(before.read(job.layers, LAYERS), after.read(job.layers, LAYERS), strict=True)
            middle = [
                0.5 * (where(before.is_inside, first, last) + where(after.is_inside, last, first))
                for first, last in ends
            ]
            bends.append(where(before.is_inside | after.is_inside, _squared(map(sub, own, middle)), 1e20))
        run.write(job.new_variances, [minimum(*bends)])


def pool_noise(job: Struct) -> None:
    """Make variances of those measures, which are steadier for being pooled, and of the bounds."""
    for run in runs(job):
        (measure,), (bound,) = run.read(job.new_variances), run.read(job.bounds)
        measure = _UNDERSTATED * maximum(measure, _pooled(run, job.new_variances, 2))  # a firefly keeps its own
        # Lighting has rare sparks. Colours do not, and those that are even soon keep clear of an edge beside them.
        doubt = clamp(where(job.is_lighting != 0, _FEW_SAMPLES / job.samples, 2 - job.samples / _FEW_SAMPLES))
        nearby = _pooled(run, job.bounds, 1) * doubt
        is_exact = (job.is_lighting == 0) & (bound == 0)  # the bare background
        variance = minimum(measure, maximum(bound, nearby)) * minimum(_MANY_SAMPLES / job.samples, 1.0) ** 0.5
        run.write(job.variances, [where(is_exact, 0.0, variance)])


def smooth(job: Struct) -> None:
    """Take a level's weighted mean of 3 × 3 taps, and the variance that is left. The last level writes the pixels."""
    for run in runs(job):
        own, (variance,) = run.read(job.layers, LAYERS), run.read(job.variances)
        taps = (run.moved(right * job.step, down * job.step) for right, down in _AROUND)
        noise = maximum(variance, *(where(tap.is_inside, tap.read(job.variances)[0], 0.0) for tap in taps))
        sums = Variable((1.0, variance, *[0.0] * LAYERS))
        with when((where(job.is_lighting != 0, noise, variance) > _NO_NOISE).any()):
            surface = _Surface(run)
            for number in loop(0, 4):
                for terms in _pair_of_taps(run, number // 3 - 1, number % 3 - 1, own, variance, surface):
                    sums.value = tuple(map(add, sums.value, terms))
        total, variance, *changes = sums.value
        *color, last = (part + change * (1 / total) for part, change in zip(own, changes, strict=True))
        with when(job.new_layers.length > 0):
            run.write(job.new_layers, [*color, last])
            run.write(job.new_variances, [variance / (total * total)])
        with otherwise():
            store_pixels(run, Vector(*color), last)


def _pair_of_taps(
    run: Run, right: Lanes, down: Lanes, own: Sequence[Lanes], variance: Lanes, surface: "_Surface"
) -> Iterator[tuple[Lanes, ...]]:
    """Yield the weight of each of two opposite taps, and its weighted variance and differences from the centre.

    Differences that cancel count for less, since they are a slope, which would else be broken into ragged steps.
    """
    job, taps = run.job, [run.moved(right * step, down * step) for step in (run.job.step, -run.job.step)]
    differences = [[*map(sub, tap.read(job.layers, LAYERS), own)] for tap in taps]
    bend = 0.5 * _squared([*map(add, *differences)])
    bend = where(taps[0].is_inside & taps[1].is_inside, bend, UNKNOWN)
    variances = [tap.read(job.variances)[0] for tap in taps]
    # Colours come from both sides or neither. Else a silhouette, which gets none from the background, would swell.
    inside = (where(tap.is_inside, its, variance) for tap, its in zip(taps, variances, strict=True))
    for_colors = _COLOR_SPREAD * minimum(variance, *inside)
    for tap, difference, its in zip(taps, differences, variances, strict=True):
        gap, allowed = _squared(difference), where(job.is_lighting != 0, surface.spread * (variance + its), for_colors)
        unlikeness = Variable(minimum(gap, bend + 0.3 * gap) / (allowed + 1e-20))
        with when(job.is_lighting != 0):
            unlikeness.value += surface.unlikeness(tap)
        weight = clamp(1 - 0.25 * unlikeness.value) ** 4  # about exp(-x)
        weight = where(tap.is_inside, weight * where((right == 0) | (down == 0), _SIDE_WEIGHT, _SIDE_WEIGHT**2), 0.0)
        yield weight, weight * weight * its, *(weight * part for part in difference)


class _Surface:
    """What the guides say of some pixels, at one level."""

    def __init__(self, run: Run) -> None:
        self._job = job = run.job
        *normal, self._distance, self._albedo = run.read(job.guides, GUIDES)
        self._normal, self.spread = Vector(*normal), _LIGHTING_SPREAD * job.step.to(FLOAT) ** -_NARROWING
        # The gentler of the slopes to either side, since the other may be a step to another surface.
        slopes = (
            minimum(*(abs(run.moved(*offset).read(job.guides, GUIDES)[3] - self._distance) for offset in pair))
            for pair in (((-1, 0), (1, 0)), ((0, -1), (0, 1)))
        )
        self._per_distance = 1 / ((1.5 * reduce(add, slopes) + _LEAST_SLOPE) * job.step.to(FLOAT))
        # A mean normal is short where its samples differ, and is then less sure.
        self._per_turn = 1 / (_SQUARED_TURN + 2 * clamp(1 - dot(self._normal, self._normal)) / job.samples**0.5)

    def unlikeness(self, tap: Run) -> Lanes:
        """Return how much others differ: 1 is about as much as one surface does."""
        *normal, distance, albedo = tap.read(self._job.guides, GUIDES)
        turn = _squared(Vector(*normal) - self._normal) * self._per_turn
        contrast = (albedo - self._albedo) / (albedo + self._albedo)
        return lanes(turn + ((distance - self._distance) * self._per_distance) ** 2 + 2 * contrast**2)


def _squared(parts: Iterable[Lanes]) -> Lanes:
    return lanes(reduce(add, (part * part for part in parts)))


def _pooled(run: Run, image: Span, reach: int) -> Lanes:
    """Return the mean of a square round each pixel. Beyond the picture, the pixel stands in."""
    (own,), offsets = run.read(image), list(product(range(-reach, reach + 1), repeat=2))
    taps = (run.moved(*offset) for offset in offsets)
    return lanes(reduce(add, (where(tap.is_inside, tap.read(image)[0], own) for tap in taps)) * (1 / len(offsets)))
