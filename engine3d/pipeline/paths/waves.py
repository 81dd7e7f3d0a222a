"""The path tracer's main kernel. A thread follows a *wave* of paths together, bounce by bounce.

All their rays are cast. The hits are sorted by surface, so that shading takes eight at a time with one material. Then
the shadow rays that it has asked for are cast.
"""

import math
from functools import partial

from engine3d.jit.calls import call
from engine3d.jit.control import Scalar, break_if, forever, loop, otherwise, repeat_while, when
from engine3d.jit.functions import dot, minimum, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Span, Struct, claim, fill, local_array
from engine3d.jit.trace import widened
from engine3d.pipeline.counting_sort import sorted_places
from engine3d.pipeline.layout.film import FILM
from engine3d.pipeline.layout.paths import CROSSES, SCATTERED, WAVE_SIZE
from engine3d.pipeline.layout.rays import HAS_ALPHA, ONE_SIDED, SEEN, STOPS_BOUNCES
from engine3d.pipeline.paths.camera import start_paths
from engine3d.pipeline.paths.hits import arrive, ask_material, leave
from engine3d.pipeline.paths.recording import squares_of
from engine3d.pipeline.paths.sampler import stretched
from engine3d.pipeline.paths.traversal import cast_rays, go_past
from engine3d.pipeline.tasks import claimed

_BUCKETS = 256
_OPAQUE = 0.999
_BRIGHTEST = 1e18  # float32 holds its square


def follow_paths(job: Struct) -> None:
    """Add a pass's samples to the film."""
    with when((number := claim(job.waves_taken)) < job.waves.length):  # each thread takes the room for one wave
        _follow(job, job.waves[number])


def _follow(job: Struct, wave: Struct) -> None:
    pixels_in_a_wave = lanes(WAVE_SIZE) >> job.sample_bits
    for task in claimed(job.tasks):
        first_pixel = (job.first_task + task) * pixels_in_a_wave
        count = minimum(pixels_in_a_wave, job.film.length - first_pixel) << job.sample_bits
        start_paths(job, wave, first_pixel, count)
        wave.bounce = 0
        for _ in repeat_while(lambda: wave.live_count > 0):
            cast_rays(job.scene, wave.walkers, wave.live_count, partial(_aim, job, wave), partial(_passes, job, wave))
            with when(job.stages.backdrop != 0):
                fill(wave.run, first=0, end=wave.live_count)
                call(job.stages.backdrop, job, wave)
            _shade(job, wave)
            with when(job.stages.backdrop_shadow != 0):
                call(job.stages.backdrop_shadow, job, wave)
            call(job.stages.shadow, job, wave)
            wave.bounce += 1
        _expose(job, wave, job.film.after(first_pixel), count)


def _aim(job: Struct, wave: Struct, walker: Struct) -> None:
    number, ray, camera = wave.live[walker.item].as_index(), walker.ray, job.camera
    path = wave.paths[number]
    leave(ray, wave.vertices[number], path.state & CROSSES != 0)
    fill(ray, direction=path.direction.vector(), far=math.inf, culls=0, in_order=SEEN)
    ray.needs = where(path.state & SCATTERED != 0, STOPS_BOUNCES, SEEN)
    with when(wave.bounce == 0):
        stretch = 1 / dot(path.direction.vector(), camera.lens.forward.vector())
        fill(ray, passed=camera.near * stretch, far=camera.far * stretch)
        ray.culls = where(camera.medium == 0, ONE_SIDED, 0)  # from within glass, its back is the way out


def _passes(job: Struct, wave: Struct, walker: Struct) -> Lanes:
    """Tell whether a path passes the face that it has hit, by the chance of its alpha. If not, it has arrived."""
    number, ray, passes = wave.live[walker.item].as_index(), walker.ray, Scalar(False)
    path, hit, has_hit = wave.paths[number], wave.hits[number], ray.spot.instance >= 0
    width = path.width + job.camera.spread * ray.distance
    with when(has_hit & (ray.flags & HAS_ALPHA != 0)):
        alpha = ask_material(job, wave.probe, job.stages.alpha, ray.spot, width)[3]
        passes.value = (path.alpha_draw >= alpha) & (alpha < _OPAQUE)
        path.alpha_draw = stretched(path.alpha_draw, alpha, 1 - alpha)
        go_past(ray)
    fill(hit, origin=ray.origin.vector(), distance=ray.distance, key=0, alpha=0.0)
    with when(has_hit & ~passes.value):
        arrive(job, ray, width, wave.vertices[number], hit)
    return lanes(passes.value)


def _shade(job: Struct, wave: Struct) -> None:
    """Sort the live paths by their hits' keys, and hand each run to its stage. Those that go on are live again."""
    count, places = wave.live_count, local_array("i4", _BUCKETS).first(job.shaders.length)
    for index, place in sorted_places(count, lambda each: wave.hits[wave.live[each]].key & _BUCKETS - 1, places):
        wave.sorted[place] = wave.live[index]
    wave.live_count = wave.run.end = 0
    for _ in repeat_while(lambda: wave.run.end < count):
        key, end = wave.hits[wave.sorted[wave.run.end]].key, Scalar(wave.run.end + 1)
        for _ in forever():
            break_if(end.value == count)
            break_if(wave.hits[wave.sorted[end.value]].key != key)
            end.value += 1
        fill(wave.run, first=wave.run.end, end=end.value)
        with when(key == 0):
            call(job.stages.escape, job, wave)
            with when((wave.bounce == 0) & (job.stages.ground != 0)):
                call(job.stages.ground, job, wave)
        with otherwise():
            call(job.shaders[key].stage, job, wave)


def _expose(job: Struct, wave: Struct, film: Span, count: Lanes) -> None:
    """Add each sample to its pixel, in order, so that the sums do not depend on the threads or the passes."""
    for number in loop(0, count):
        light, sample = wave.paths[number].light.vector(), wave.samples[number]
        light = where(dot(abs(light), 1.0) < _BRIGHTEST, light, 0.0)
        fill(sample, light=light, **squares_of(sample, light, job.tone.exposure))
        with widened(4):
            sums = film.after(number >> job.sample_bits).reread_as("f4")
            own = wave.samples.after(number).reread_as("f4")
            for start in range(0, FILM.itemsize // 4, 4):
                sums.store(start, sums.load(start) + own.load(start))
