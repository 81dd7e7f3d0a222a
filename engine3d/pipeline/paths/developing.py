"""The kernels that read a film: one splits it for the filter, and one makes linear light and display colours of it."""

from collections.abc import Sequence
from types import SimpleNamespace

from engine3d.jit.control import Variable, loop, otherwise, when
from engine3d.jit.functions import clamp, dot, log2, maximum, minimum, sqrt, where
from engine3d.jit.lanes import Lanes, interleaved, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct, each_lane, local_array
from engine3d.jit.pixels import pack
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline import tone
from engine3d.pipeline.layout.film import LAYERS
from engine3d.pipeline.paths.planes import Run, runs
from engine3d.pipeline.paths.recording import UNKNOWN, albedo_of, lighting_of, variance_of_lighting, variance_of_look

_GAMMA = 2.2  # the ground darkens display values, as it does in a drawn picture
_FAINTEST = 0.5 / 255  # darkness that shows
_DEFOCUSED = 0.02  # a bound on the variance of a panorama that is out of focus
_NO_FACE = -1e3  # a log distance that is far from any


def split_film(job: Struct) -> None:
    """Fill in the guides, the layers and their bounds. The layers are the lighting of faces, or else the darkness."""
    for run in runs(job):
        means, exposure = _means(run), job.tone.exposure
        albedo, is_face, share = albedo_of(means), means.covered > 0, _inverse(means.covered)
        darkness = clamp(where(is_face, 0.0, means.darkness))
        of_ground = where(job.samples > 1, darkness * (1 - darkness) / (job.samples - 1), UNKNOWN)
        run.write(job.layers, [*lighting_of(means, exposure), darkness])
        run.write(job.bounds, [where(is_face, variance_of_lighting(means, exposure, job.samples), of_ground)])
        distance = where(is_face, log2(clamp(means.distance * share, 1e-30, 1e30)), _NO_FACE)
        normal = means.normal * minimum(share, 1 / sqrt(maximum(dot(means.normal, means.normal), 1e-12)))
        run.write(job.guides, [*clamp(normal, -1.0, 1.0), distance, dot(albedo, 1 / 3) / maximum(means.covered, 1e-3)])


def develop(job: Struct) -> None:
    """Write the linear light, and the pixels. With the filter, its layers give the colours, which then replace them."""
    for run in runs(job):
        means = _means(run)
        left_over = _left_over(means.covered, means.darkness) ** _GAMMA
        linear = means.light + means.behind * where(means.darkness > 0, left_over, 1.0)
        _store(run, job.linear, [*linear])
        filtered = Variable((means.light, means.darkness))
        with when(job.layers.length > 0):
            *lighting, darkness = run.read(job.layers, LAYERS)
            light = means.glow + Vector(*lighting) * albedo_of(means) * (1 / maximum(job.tone.exposure, 1e-20))
            filtered.value = where(means.covered > 0, (light, means.darkness), (means.light, darkness))
        color, alpha = _shown(job, means, *filtered.value)
        with when(job.layers.length > 0):
            run.write(job.layers, [*color, alpha])
            is_bare = (means.covered == 0) & (filtered.value[1] < _FAINTEST)
            of_panorama = where((job.is_behind_toned != 0) & (job.is_defocused != 0), _DEFOCUSED / job.samples, 0.0)
            run.write(
                job.bounds, [where(is_bare, of_panorama, variance_of_look(means, job.tone.exposure, job.samples))]
            )
        with otherwise():
            store_pixels(run, color, alpha)


def store_pixels(run: Run, color: Vector, alpha: Lanes) -> None:
    """Write finished pixels."""
    _store(run, run.job.pixels, [pack(color, alpha)])


def _means(run: Run) -> SimpleNamespace:
    """Lanes beyond the row's end repeat its last pixel."""
    job = run.job
    columns = each_lane(minimum(lane_numbers(), job.width - run.left - 1))
    sums = job.film.after(run.row * job.width + run.left).gather_structs(columns)
    means = SimpleNamespace(**{name: total * (1 / job.samples) for name, total in vars(sums).items()})
    means.backdrop, means.darkness = maximum(-means.darkness, 0.0), maximum(means.darkness, 0.0)
    return means


def _shown(job: Struct, means: SimpleNamespace, light: Vector, darkness: Lanes) -> tuple[Vector, Lanes]:
    """Faces and the background are each shown by their own mean, and mixed as the rasteriser mixes its samples."""
    covered, is_clear = clamp(means.covered), job.transparent != 0
    own = means.behind * _inverse(where(is_clear, means.backdrop, 1 - covered))
    behind = where(job.is_behind_toned != 0, tone.to_display(job.tone, own), tone.encoded(own))
    color = clamp(tone.to_display(job.tone, light * _inverse(covered))) * covered
    color += clamp(behind) * where(is_clear, means.backdrop, (1 - covered) * _left_over(covered, darkness))
    return color, lanes(clamp(covered + means.backdrop + where(is_clear, darkness, 0.0)))


def _left_over(covered: Lanes, darkness: Lanes) -> Lanes:
    return lanes(clamp(1 - darkness * _inverse(1 - covered)))


def _inverse(share: Lanes) -> Lanes:
    return lanes(1 / maximum(share, 1e-6))


def _store(run: Run, image: Span, parts: Sequence[Lanes]) -> None:
    """Write a few numbers for each pixel of an image whose rows are not rounded up."""
    size, count, numbers = len(parts), run.job.width - run.left, interleaved(parts)
    first = (run.row * run.job.width + run.left) * size
    with when(count >= WIDTH):
        image.write(first, numbers)
    with otherwise():
        (spare := local_array(image.dtype, size * WIDTH)).write(0, numbers)
        for index in loop(0, count * size):
            image[first + index] = spare[index]
