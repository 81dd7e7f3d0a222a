"""The kernels that read panoramas: into an octahedral map, and into a picture's background."""

from engine3d.jit.control import Variable, loop
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, Lanes, intrinsic, lane_numbers, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import pack
from engine3d.jit.trace import width
from engine3d.jit.vectors import Vector
from engine3d.pipeline.panorama_sampling import bicubic, bilinear, place_in_panorama
from engine3d.pipeline.tasks import claimed
from engine3d.pipeline.tone import to_display


def make_octahedral_map(job: Struct) -> None:
    """Fill a level. Each texel is the mean of a square of bilinear taps, so that a small sun keeps its energy."""
    side, taps = job.size + 1, job.taps.to(FLOAT)
    for row in claimed(job.tasks):
        for left in loop(0, side, width()):
            columns, total = minimum(left + lane_numbers(), job.size), Variable(Vector(0.0, 0.0, 0.0))
            for down in loop(0, job.taps):
                for across in loop(0, job.taps):
                    u, v = (
                        (texel.to(FLOAT) + (tap.to(FLOAT) + 0.5) / taps - 0.5) * (2 / job.size) - 1
                        for texel, tap in ((columns, across), (row, down))
                    )
                    total.value += bilinear(job.source, *place_in_panorama(_direction_in_map(u, v.spread())))
            mean = total.value * (1 / taps**2)
            for lane in loop(0, minimum(side - left, width())):
                for channel, part in enumerate(mean):
                    job.texels[(row * side + left + lane) * 3 + channel] = part.lane(lane)


def _direction_in_map(u: Lanes, v: Lanes) -> Vector:
    """The map runs from -1 to 1. Past an edge it goes on as that edge's other half, turned about."""
    u, v = where(abs(u) > 1, (intrinsic("copysign", lanes(2.0).spread(), u) - u, -v), (u, v))
    u, v = where(abs(v) > 1, (-u, intrinsic("copysign", lanes(2.0).spread(), v) - v), (u, v))
    z = 1 - abs(u) - abs(v)
    x, y = (part - intrinsic("copysign", maximum(-z, 0.0), part) for part in (u, v))
    return Vector(x, y, z)


def draw_background(job: Struct) -> None:
    """Fill a picture with the weighted sum of some panoramas, as display colours."""
    for row in claimed(job.tasks):
        pixels = job.pixels.after(row * job.width)
        for left in loop(0, job.width, width()):
            ray = job.first_ray.vector() + job.step_down.vector() * row.to(FLOAT)
            place = place_in_panorama(ray + job.step_right.vector() * (left + lane_numbers()))
            light = Variable(Vector(0.0, 0.0, 0.0))
            for index in loop(0, job.layers.length):
                layer = job.layers[index]
                light.value += bicubic(layer.panorama, *place, layer.is_sharp != 0) * layer.weight
            packed = pack(to_display(job.tone, light.value), 0.0)
            for lane in loop(0, minimum(job.width - left, width())):
                pixels[left + lane] = packed.lane(lane)
