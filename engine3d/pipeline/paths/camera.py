"""The start of each path: a place in its pixel, and one on the lens."""

from types import SimpleNamespace

from engine3d.jit.control import Variable, loop, when
from engine3d.jit.functions import mix, normalize, sqrt, where
from engine3d.jit.lanes import Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct, each_lane, fill
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import as_vector
from engine3d.pipeline.layout.paths import FILM
from engine3d.pipeline.paths import sampler
from engine3d.pipeline.paths.lobes import CERTAIN
from engine3d.pipeline.paths.sampler import hashed, on_circle, random_pair
from engine3d.pipeline.sampling import Pair


def start_paths(job: Struct, wave: Struct, first_pixel: Lanes, count: Lanes) -> None:
    """Fill in the wave's first paths: all of this pass's for each pixel in turn."""
    camera, lens = job.camera, job.camera.lens
    right, down, forward = (as_vector(axis.vector()) for axis in (lens.right, lens.down, lens.forward))
    for first in loop(0, count, WIDTH):
        numbers = lane_numbers() + first
        pixel = where(numbers < count, first_pixel + (numbers >> job.sample_bits), first_pixel)
        index = job.first_sample + (numbers & (lanes(1) << job.sample_bits) - 1)
        path = SimpleNamespace(pixel=pixel, seed=hashed(hashed(pixel) + job.seed), index=index)
        x, y = _view_ray(camera, pixel, random_pair(path, 0, sampler.PLACE))
        aside, is_flat = right * x + down * y, lens.orthographic != 0
        ray, alpha_draw = Variable(where(is_flat, (aside, forward), (as_vector(0.0), aside + forward))), Variable(0.0)
        with when(camera.aperture > 0):  # a thin lens: all its rays meet again at the depth of the focus
            u, v = random_pair(path, 0, sampler.LENS)
            x, y = on_circle(0.5 * camera.aperture * sqrt(u), v)
            ray.value = ray.value[0] + (on_lens := right * x + down * y), ray.value[1] - on_lens / camera.focus
        with when(job.has_alpha != 0):
            alpha_draw.value = random_pair(path, 0, sampler.ALPHA)[0]
        (origin, direction), places, zero = ray.value, each_lane(numbers), as_vector(0.0)
        wave.paths.scatter_structs(
            places,
            **vars(path),
            direction=normalize(direction),
            density=CERTAIN,
            throughput=as_vector(1.0),
            width=camera.width,
            light=zero,
            state=0,
            absorption=zero,
            ior=1.0,
            alpha_draw=alpha_draw.value,
        )
        blank = {name: zero if FILM[name].shape else 0.0 for name in FILM.names or ()}
        wave.samples.scatter_structs(places, **blank | {"covered": 1.0})
        wave.live.store(first, numbers)
        for lane in range(WIDTH):
            fill(vertex := wave.vertices[first + lane], before=[part.lane(lane) for part in origin])
            vertex.spot.instance = -1
    wave.live_count = count


def _view_ray(camera: Struct, pixel: Lanes, within: Pair) -> Pair:
    """Return x and y in view space, at a depth of 1. They are NaN beyond the field of a lens with distortion."""
    lens, row = camera.lens, pixel // camera.lens.width
    places = zip((pixel - row * lens.width, row), within, strict=True)
    ray = Variable(
        tuple(
            (whole - (lens.centre[axis] + 0.5) + part) * (1 / lens.focal[axis])
            for axis, (whole, part) in enumerate(places)
        )
    )
    with when(camera.corner_rays.length > 0):
        corner = 2 * (pixel + row)
        above, below = (camera.corner_rays.gather_fours(each_lane(corner + skip)) for skip in (0, 2 * lens.width + 2))
        ray.value = tuple(
            mix(*(mix(each[axis], each[2 + axis], within[0]) for each in (above, below)), within[1]) for axis in (0, 1)
        )
    x, y = ray.value
    return x, y
