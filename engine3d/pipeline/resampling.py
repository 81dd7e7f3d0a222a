"""The kernel that makes a distorted picture of a pinhole's, by area averaging, and puts it over its background."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, loop, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.tasks import claimed


def resample(job: Struct) -> None:
    """Fill the job's `color` and `alpha`. The background is not resampled, so it stays exact."""
    background = job.background
    for row in claimed(job.tasks):
        for pixel in loop(row * job.width, (row + 1) * job.width):
            color, alpha, shadow = _mean(job.source, job.footprints[pixel])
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


def _mean(source: Struct, footprint: Struct) -> tuple[Vector, Lanes, Lanes]:
    """Return the colour within a footprint, up to 255; and its alpha and its shadow on the ground, up to 1."""
    color, alpha, shadow = Scalar(Vector(0.0, 0.0, 0.0)), Scalar(0.0), Scalar(0.0)
    for y, height in _overlaps(footprint.top, footprint.bottom):
        for x, width in _overlaps(footprint.left, footprint.right):
            place, area = y * source.width + x, width * height
            color.value += source.color.vector(3 * place) * area
            alpha.value += source.alpha[place] * area
            with when(source.ground.length > 0):
                shadow.value += (255 - (source.ground[place] & 255)) * area
    share = 1 / maximum((footprint.right - footprint.left) * (footprint.bottom - footprint.top), 1e-6)
    return color.value * share, alpha.value * share / 255, shadow.value * share / 255


def _overlaps(start: Lanes, end: Lanes) -> Iterator[tuple[Lanes, Lanes]]:
    """Loop over the pixels that a stretch touches, each with how much of it is within."""
    for index in loop(start.to(LONG), end.__ceil__().to(LONG)):
        yield index, minimum(end, index.to(FLOAT) + 1) - maximum(start, index.to(FLOAT))
