"""The start of each path: a place in its pixel, and one on the lens."""

from types import SimpleNamespace

from engine3d.jit.control import Variable, loop, when
from engine3d.jit.functions import mix, normalize, sqrt, where
from engine3d.jit.lanes import Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct, each_lane, fill
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.layout.film import FILM
from engine3d.pipeline.paths import sampler
from engine3d.pipeline.paths.lobes import CERTAIN
from engine3d.pipeline.paths.sampler import alpha_draw, hashed, on_circle, random_pair
from engine3d.pipeline.sampling import Pair


def start_paths(job: Struct, wave: Struct, first_pixel: Lanes, count: Lanes) -> None:
    """Fill in the wave's first paths: all of this pass's for each pixel in turn."""
    camera, lens, zero = job.camera, job.camera.lens, as_vector(0.0)
    right, down, forward = (as_vector(axis.vector()) for axis in (lens.right, lens.down, lens.forward))
    for first in loop(0, count, WIDTH):
        numbers = lane_numbers() + first
        pixel = where(numbers < count, first_pixel + (numbers >> job.sample_bits), first_pixel)
        index = job.first_sample + (numbers & (lanes(1) << job.sample_bits) - 1)
        path = SimpleNamespace(pixel=pixel, seed=hashed(hashed(pixel) + job.seed), index=index)
        x, y = _view_ray(camera, pixel, random_pair(path, 0, sampler.PLACE))
        aside, is_parallel = right * x + down * y, lens.orthographic != 0
        origin = Variable(where(is_parallel, aside, zero))
        direction = Variable(where(is_parallel, forward, aside + forward))
        with when(camera.aperture > 0):  # a thin lens: all its rays meet again at the depth of the focus
            u, v = random_pair(path, 0, sampler.LENS)
            x, y = on_circle(0.5 * camera.aperture * sqrt(u), v)
            on_lens = right * x + down * y
            origin.value += on_lens
            direction.value -= on_lens / camera.focus
        places = each_lane(numbers)
        wave.paths.scatter_structs(
            places,
            **vars(path),
            direction=normalize(direction.value),
            density=CERTAIN,
            throughput=as_vector(1.0),
            width=camera.width,
            light=zero,
            state=0,
            media=Vector(camera.medium, 0, 0),
            ior=job.media[camera.medium.as_index()].ior,
            alpha_draw=alpha_draw(job, path, 0),
        )
        blank = {name: zero if FILM[name].shape else 0.0 for name in FILM.names or ()}
        wave.samples.scatter_structs(places, **blank | {"covered": 1.0})
        wave.live.store(first, numbers)
        starts = origin.value
        for lane in range(WIDTH):
            fill(vertex := wave.vertices[first + lane], before=[part.lane(lane) for part in starts])
            vertex.spot.instance = -1
    wave.live_count = count


def column_and_row(lens: Struct, pixel: Lanes) -> Pair:
    """Return those of a pixel's number."""
    row = pixel // lens.width
    return pixel - row * lens.width, row


def _view_ray(camera: Struct, pixel: Lanes, within: Pair) -> Pair:
    """Return x and y in view space, at a depth of 1. They are NaN beyond the field of a lens with distortion."""
    lens = camera.lens
    whole = column_and_row(lens, pixel)
    x, y = ((whole[axis] - (lens.centre[axis] + 0.5) + within[axis]) * (1 / lens.focal[axis]) for axis in (0, 1))
    ray = Variable((x, y))
    with when(camera.corner_rays.length > 0):
        corner = 2 * (pixel + whole[1])
        rows = [camera.corner_rays.gather_fours(each_lane(corner + skip)) for skip in (0, 2 * lens.width + 2)]
        above, below = (tuple(mix(row[axis], row[2 + axis], within[0]) for axis in (0, 1)) for row in rows)
        ray.value = mix(above[0], below[0], within[1]), mix(above[1], below[1], within[1])
    x, y = ray.value
    return x, y
