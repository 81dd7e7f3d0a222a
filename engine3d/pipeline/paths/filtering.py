"""The filter's kernels: à-trous wavelets, guided by variance, after Dammertz's and Schied's.

Stratified samples are far better than their variance says, and one sample has none. So the noise is measured from
pixel to pixel, since no two share their random numbers. That takes fine detail for noise too, so the samples' own
variance bounds it, and the filter fades as that falls.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import add

from engine3d.jit.control import Variable, continue_if, loop, otherwise, when
from engine3d.jit.functions import clamp, dot, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.paths import GUIDES, LAYERS
from engine3d.pipeline.paths.developing import store_pixels
from engine3d.pipeline.paths.planes import Run, runs

import os
_T = dict(G=3.0, O=1.0, V=6.0, V2=3.0, N=0.05, A=4.0, S=0.0, NN=2.0, C=0.5, Z=1.5, F=0.0) | eval("dict(%s)" % os.environ.get("T", ""))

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
            bends.append(where(before.is_inside | after.is_inside, _squared_distance(own, middle), 1e20))
        run.write(job.new_variances, [minimum(*bends)])


def pool_noise(job: Struct) -> None:
    """Make variances of those measures, which are steadier for being pooled, and of the bounds."""
    for run in runs(job):
        (measure,), (bound,) = run.read(job.new_variances), run.read(job.bounds)
        measure = maximum(_T["G"] * _pooled(run, job.new_variances, 2), _T["O"] * measure)
        is_pooled = (job.is_lighting != 0) | (bound > 1e-9)
        run.write(job.variances, [minimum(measure, where(is_pooled, maximum(bound, _pooled(run, job.bounds, 1)), 0.0))])


def smooth(job: Struct) -> None:
    """Take a level's weighted mean of 3 × 3 taps, and the variance that is left. The last level writes the pixels."""
    for run in runs(job):
        own, (variance,) = run.read(job.layers, LAYERS), run.read(job.variances)
        taps = [run.moved(right * job.step, down * job.step) for right, down in _AROUND]
        sums = Variable((lanes(1.0), variance, *[lanes(0.0)] * LAYERS))
        noise = maximum(variance, *(where(tap.is_inside, tap.read(job.variances)[0], 0.0) for tap in taps))
        with when((where(job.is_lighting != 0, noise, variance) > 1e-9).any()):
            surface = _Surface(run)
            for down in loop(-1, 2):
                for right in loop(-1, 2):
                    continue_if((right == 0) & (down == 0))
                    tap = run.moved(right * job.step, down * job.step)
                    other, (its,) = tap.read(job.layers, LAYERS), tap.read(job.variances)
                    allowed = where(job.is_lighting != 0, _T["V"] * (variance + its), _T["V2"] * 2 * minimum(variance, its))
                    unlikeness = Variable(_squared_distance(own, other) / (allowed + 1e-20))
                    with when(job.is_lighting != 0):
                        unlikeness.value += surface.unlikeness(tap)
                    weight = clamp(1 - 0.25 * unlikeness.value) ** 4  # about exp(-x)
                    weight = where(tap.is_inside, weight * where((right == 0) | (down == 0), _T["C"], _T["C"] ** 2), 0.0)
                    terms = weight, weight * weight * its, *(weight * (b - a) for a, b in zip(own, other, strict=True))
                    sums.value = tuple(map(add, sums.value, terms))
        total, variance, *changes = sums.value
        *color, last = (part + change * (1 / total) for part, change in zip(own, changes, strict=True))
        with when(job.new_layers.length > 0):
            run.write(job.new_layers, [*color, last])
            run.write(job.new_variances, [variance / (total * total)])
        with otherwise():
            store_pixels(run, Vector(*color), last)


class _Surface:
    """What the guides say of some pixels."""

    def __init__(self, run: Run) -> None:
        self._job = job = run.job
        *normal, self._distance, self._albedo = run.read(job.guides, GUIDES)
        self._normal = Vector(*normal)
        # The gentler of the slopes to either side, since the other may be a step to another surface.
        slopes = (
            minimum(*(abs(run.moved(*offset).read(job.guides, GUIDES)[3] - self._distance) for offset in pair))
            for pair in (((-1, 0), (1, 0)), ((0, -1), (0, 1)))
        )
        self._per_distance = 1 / ((_T["Z"] * reduce(add, slopes) + 5e-4) * job.step.to(FLOAT))
        # A mean normal is short where its samples differ, and is then less sure.
        self._per_turn = 1 / (_T["N"] + _T["NN"] * clamp(1 - dot(self._normal, self._normal)) / job.samples**0.5)

    def unlikeness(self, tap: Run) -> Lanes:
        """Return how much others differ: 1 is about as much as one surface does."""
        *normal, distance, albedo = tap.read(self._job.guides, GUIDES)
        turn = _squared_distance([*self._normal], normal) * self._per_turn
        contrast = (albedo - self._albedo) / (albedo + self._albedo)
        return lanes(turn + ((distance - self._distance) * self._per_distance) ** 2 + _T["A"] * contrast**2)


def _squared_distance(first: Sequence[Lanes], second: Sequence[Lanes]) -> Lanes:
    return lanes(reduce(add, ((a - b) ** 2 for a, b in zip(first, second, strict=True))))


def _pooled(run: Run, image: Span, reach: int) -> Lanes:
    """Return the mean of a square round each pixel. Beyond the picture, the pixel stands in."""
    (own,), offsets = run.read(image), list(product(range(-reach, reach + 1), repeat=2))
    taps = (run.moved(*offset) for offset in offsets)
    return lanes(reduce(add, (where(tap.is_inside, tap.read(image)[0], own) for tap in taps)) * (1 / len(offsets)))
