"""Horizon-based ambient occlusion: the kernel that works it out from a depth map, and the one that reads it.

The taps lie at the same offsets all along a row, so lanes load them side by side, and they are the same in every frame.
Four rows in turn take four sets of directions, which the blur then mixes. Lengths are in texels at the point's depth.
"""

import math

from engine3d.jit.control import Variable, continue_if, loop, otherwise, when
from engine3d.jit.functions import clamp, cross, dot, fract, inverse_length, maximum, minimum, normalize, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, interleaved, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct, constant_array, each_lane
from engine3d.jit.trace import WIDTH, widened
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import load_parts
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.layout.shadows import BLURRED, NOTHING, ROWS_IN_A_TASK
from engine3d.pipeline.tasks import claimed

_PATTERNS, _DIRECTIONS, _STEPS = 4, 10, 5
_LOWEST_HORIZON = 0.1  # its sine. The facets of a curved mesh stay below it
_FADING = 2.0  # radii at which an occluder counts no more


def find_occlusion(job: Struct) -> None:
    """Fill in the openness within the margin; or, in the second pass, blur it into the result."""
    width, height = job.result.width, job.result.height
    edge = job.result.margin.to(INT) - where(job.blurs != 0, 1, 1 + BLURRED)
    for task in claimed(job.tasks):
        for y in loop(maximum(task * ROWS_IN_A_TASK, edge), minimum((task + 1) * ROWS_IN_A_TASK, height - edge)):
            for x in loop(edge, width - edge, WIDTH):
                depth = job.depths.load(place := y * width + x)
                continue_if((depth >= NOTHING).all())
                to_texels = job.focal[1] / where(job.orthographic != 0, 1.0, depth)
                with when(job.blurs == 0):
                    job.openness.store(place, _openness(job, x, y, depth, to_texels))
                with otherwise():
                    job.result.texels.write(2 * place, interleaved([depth, _blurred(job, place, depth, to_texels)]))


def _openness(job: Struct, x: Lanes, y: Lanes, depth: Lanes, to_texels: Lanes) -> Lanes:
    """A horizon at the angle h above the surface hides sin h of the sky in its direction."""
    width, spread, aspect = (
        job.result.width,
        where(job.orthographic != 0, 0.0, 1 / job.focal[1]),
        job.focal[1] / job.focal[0],
    )
    ray_x, ray_y = (lane_numbers() + x - job.centre[0]) * aspect * spread, (y - job.centre[1]) * spread

    def offset_to(right: Lanes | int, down: Lanes | int, depths: Span = job.depths) -> Vector:
        deeper = minimum((depths.load((y + down) * width + x + right) - depth) * to_texels, 1e9)
        widening = 1 + deeper * spread
        return Vector(widening * (right * aspect) + ray_x * deeper, widening * down + ray_y * deeper, deeper)

    def tangent(right: int, down: int) -> tuple[Vector, Lanes]:
        """Of the two neighbours take the one whose own next neighbour lies more nearly in line: it is on this face.
        Also tell whether it does, which at a corner or on a hair neither may."""
        ahead, behind = offset_to(right, down), -offset_to(-right, -down)
        bend_ahead = abs(offset_to(2 * right, 2 * down).z - 2 * ahead.z) + 0.01 * abs(ahead.z)
        bend_behind = abs(offset_to(-2 * right, -2 * down).z + 2 * behind.z) + 0.01 * abs(behind.z)
        chosen: Vector = where(bend_ahead < bend_behind, ahead, behind)
        return chosen, minimum(bend_ahead, bend_behind) < 0.5 * abs(chosen.z) + 1.5

    (downwards, is_sure), (across, is_sure_too) = tangent(0, 1), tangent(1, 0)
    normal, hidden = normalize(cross(downwards, across)), Variable(0.0)
    taps, fading = (
        constant_array("f4", _taps()).after((y & _PATTERNS - 1) * 2 * _DIRECTIONS * _STEPS),
        1 / (_FADING * job.radius) ** 2,
    )
    for first in loop(0, 2 * _DIRECTIONS * _STEPS, 2 * _STEPS):
        horizon = Variable(0.0)
        for tap in loop(first, first + 2 * _STEPS, 2):
            right, down = taps[tap], taps[tap + 1]
            offset = offset_to(round(right * job.radius).to(INT), round(down * job.radius).to(INT), job.blockers)
            sine = dot(normal, offset) * inverse_length(offset)
            # It fades with distance in the world, and on the screen, so that nothing jumps as it comes within reach.
            weight = minimum(1.5 - 1.5 * fading * dot(offset, offset), 1.0) * (1 - right * right - down * down)
            horizon.value = maximum(maximum(sine - _LOWEST_HORIZON, 0.0) * maximum(weight, 0.0), horizon.value)
        hidden.value += horizon.value
    return lanes(1 - where(is_sure & is_sure_too, hidden.value, 0.0) * (1 / _DIRECTIONS / (1 - _LOWEST_HORIZON)))


def _taps() -> list[float]:
    """Return x and y of each tap, as shares of the radius. Steps grow, and are staggered between directions."""
    numbers: list[float] = []
    for pattern in range(_PATTERNS):
        for direction in range(_DIRECTIONS):
            angle = math.tau * (direction + (0, 2, 1, 3)[pattern] / _PATTERNS) / _DIRECTIONS
            stagger = (pattern / _PATTERNS + direction * 3 / _DIRECTIONS + 1 / 40) % 1
            for step in range(_STEPS):
                reach = 0.04 + 0.96 * ((step + stagger) / _STEPS) ** 2
                numbers += reach * math.cos(angle), reach * math.sin(angle)
    return numbers


def _blurred(job: Struct, place: Lanes, depth: Lanes, to_texels: Lanes) -> Lanes:
    """Average over a square, but not across a step in depth. Its first and last row have one pattern, so count half."""
    sums = Variable((0.0, 0.0))
    for down in loop(-BLURRED, BLURRED + 1):
        for right in loop(-BLURRED, BLURRED + 1):
            other = place + down * job.result.width + right
            step = abs(job.depths.load(other) - depth) * to_texels / (abs(right) + abs(down) + 1).to(FLOAT)
            weight = clamp(2 - step * 0.25) * where(abs(down) == BLURRED, 0.5, 1.0)
            sums.value = sums.value[0] + weight * job.openness.load(other), sums.value[1] + weight
    return lanes(sums.value[0] / maximum(sums.value[1], 1e-6))


def read_occlusion(context: Struct, receiver: Struct) -> None:
    """Fill in the share of a `RECEIVER` from those of the four nearest texels that lie on its surface. With none, as on
    glass, it is open."""
    with widened(SHADED_AT_ONCE):
        lens, image = context.lens, context.lighting.occlusion
        point, normal = (Vector(*load_parts(each, 3)) for each in (receiver.point, receiver.normal))
        forward = Vector(*(part.to(FLOAT) for part in lens.forward.vector()))
        depth, is_flat = dot(point, forward), lens.orthographic != 0
        to_texels = (
            (lens.focal[1] / (lanes(1) << lens.sample_bits)).to(FLOAT) * image.scale / where(is_flat, 1.0, depth)
        )
        facing = maximum(abs(dot(normal, where(is_flat, forward, point * (1 / depth)))), 0.05)
        x, y = (
            clamp(part.load(0) * image.scale + (image.margin - 0.5), 0.0, size - 2.0)
            for part, size in ((receiver.x, image.width), (receiver.y, image.height))
        )
        starts, sums = each_lane(2 * (y.to(INT) * image.width + x.to(INT))), (lanes(1e-3), lanes(1e-3))
        for row, down in enumerate((1 - fract(y), fract(y))):
            texels = image.texels.after(2 * row * image.width).gather_fours(starts)
            for (other, openness), across in zip((texels[:2], texels[2:]), (1 - fract(x), fract(x)), strict=True):
                weight = (across * down + 0.01) * clamp(2 - abs(other - depth) * to_texels * facing * 0.5)
                sums = sums[0] + weight * openness, sums[1] + weight
        receiver.share.store(0, sums[0] / sums[1])
