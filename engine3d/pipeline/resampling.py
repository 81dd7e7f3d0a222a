"""The kernel that makes a distorted picture of a pinhole's, by area averaging, and puts it over its background."""

from collections.abc import Iterator
from typing import TypeAlias

from engine3d.jit.control import Scalar, loop, otherwise, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.tasks import claimed

_Seen: TypeAlias = tuple[Vector, Lanes, Lanes]
"""A colour, its alpha and the shadow on the ground, each up to 255."""


def resample(job: Struct) -> None:
    """Fill the job's `color` and `alpha`. The background is not resampled, so it stays exact."""
    background, seen = job.background, Scalar(_nothing())
    for row in claimed(job.tasks):
        for pixel in loop(row * job.width, (row + 1) * job.width):
            with when(job.footprints.length > 0):
                seen.value = _mean(job.source, job.footprints[pixel])
            with otherwise():
                seen.value = _at(job.source, pixel)
            color, alpha, shadow = seen.value[0], seen.value[1] * (1 / 255), seen.value[2] * (1 / 255)
            packed, let_through = Scalar(background.color), (1 - alpha) * (1 - shadow)
            with when(background.image.length > 0):
                packed.value = background.image[pixel]
            color += Vector(*((packed.value >> shift & 255).to(FLOAT) for shift in (0, 8, 16))) * let_through
            is_cut_out = background.transparent != 0
            alpha = where(is_cut_out, 1 - let_through, alpha)
            gain = where(is_cut_out, 1 / maximum(alpha, 0.5 / 255), 1.0)
            for channel, part in enumerate(color):
                job.color[3 * pixel + channel] = minimum(part * gain + 0.5, 255.0).to(INT)
            job.alpha[pixel] = (alpha * 255 + 0.5).to(INT)


def _nothing() -> _Seen:
    return Vector(0.0, 0.0, 0.0), lanes(0.0), lanes(0.0)


def _at(source: Struct, place: Lanes) -> _Seen:
    shadow = Scalar(0.0)
    with when(source.ground.length > 0):
        shadow.value = 255 - (source.ground[place] & 255)
    return source.color.vector(3 * place) * 1.0, source.alpha[place].to(FLOAT), shadow.value


def _mean(source: Struct, footprint: Struct) -> _Seen:
    """Return the mean within a footprint."""
    mean = Scalar(_nothing())
    share = 1 / maximum((footprint.right - footprint.left) * (footprint.bottom - footprint.top), 1e-6)
    for y, height in _overlaps(footprint.top, footprint.bottom):
        for x, width in _overlaps(footprint.left, footprint.right):
            weight, parts = width * (height * share), _at(source, y * source.width + x)
            mean.value = tuple(total + part * weight for total, part in zip(mean.value, parts, strict=True))
    seen: _Seen = mean.value
    return seen


def _overlaps(start: Lanes, end: Lanes) -> Iterator[tuple[Lanes, Lanes]]:
    """Loop over the pixels that a stretch touches, each with how much of it is within."""
    for index in loop(start.to(LONG), end.__ceil__().to(LONG)):
        yield index, minimum(end, index.to(FLOAT) + 1) - maximum(start, index.to(FLOAT))
