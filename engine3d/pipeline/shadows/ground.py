"""The kernels that put the ground's shadows into the background's image."""

from collections.abc import Iterator

from engine3d.jit.calls import call
from engine3d.jit.control import Variable, continue_if, loop, otherwise, when
from engine3d.jit.functions import clamp, dot, fract, maximum, minimum, mix, small_float, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct, local_array
from engine3d.jit.pixels import pack, unpack
from engine3d.jit.trace import widened
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.blocks import store_parts
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.layout.shadows import RECEIVER, ROWS_IN_A_TASK
from engine3d.pipeline.shade.lights import reach_of, unfaded
from engine3d.pipeline.tasks import claimed

_CONTACT = 2.0  # how much more occlusion darkens it than a shadow does


def shade_ground(context: Struct) -> None:
    """Darken each pixel in which the ground is seen from above."""
    receiver = local_array(RECEIVER, 1)[0]
    with widened(SHADED_AT_ONCE):
        store_parts(receiver.normal, Vector(0.0, 0.0, 1.0))
        store_parts(receiver.bulge, as_vector(0.0))
        for left, y in _runs(context):
            x = (lane_numbers() + left).to(FLOAT)
            point, is_seen = _hit(context.lens, context.background.ground.height, x, y)
            continue_if(~is_seen.any())
            store_parts(receiver.point, point)
            receiver.x.store(0, x + 0.5)
            receiver.y.store(0, y + 0.5)
            left_over = where(is_seen, _light_left(context, receiver, point, is_seen), 1.0)
            continue_if((left_over == 1).all())
            _darken(context, left, y, left_over)


def enlarge_ground(context: Struct) -> None:
    """Darken each pixel by the ground's coarse picture, read bilinearly."""
    ground = context.background.ground
    with widened(SHADED_AT_ONCE):
        for left, y in _runs(context):
            u, v = ((part + 0.5) * ground.coarse_scale + 0.5 for part in (lane_numbers() + left, y))
            rows = [ground.coarse.after((v.to(INT) + down) * ground.coarse_width) for down in (0, 1)]
            first = u.lane(0).to(INT)
            continue_if((rows[0].load(first) & rows[1].load(first) & 255 == 255).all())
            pairs = (row.gather_pairs(u.to(INT)) for row in rows)
            above, below = (mix(*(small_float(each & 255) for each in pair), fract(u)) for pair in pairs)
            _darken(context, left, y, mix(above, below, fract(v)) * (1 / 255))


def _runs(context: Struct) -> Iterator[tuple[Lanes, Lanes]]:
    """Loop over this thread's runs of pixels: the first column of each, and its row."""
    for task in claimed(context.tasks):
        for y in loop(task * ROWS_IN_A_TASK, minimum((task + 1) * ROWS_IN_A_TASK, context.lens.height)):
            for left in loop(0, context.lens.width, SHADED_AT_ONCE):
                yield left, y


def _darken(context: Struct, left: Lanes, y: Lanes, left_over: Lanes) -> None:
    """Leave a run of pixels a share of their light. On a transparent background, give them alpha instead."""
    width, background = context.lens.width, context.background
    pixels = background.image.after(y * width + left)
    color, _ = unpack(pixels.load(0))
    darkened = pack(color * left_over, where(background.transparent != 0, 1 - left_over, 0.0))
    with when(left + SHADED_AT_ONCE <= width):
        pixels.store(0, darkened)
    with otherwise():
        for lane in loop(0, width - left):  # the next row is not ours
            pixels[lane] = darkened.lane(lane)


def _hit(lens: Struct, height: Lanes, x: Lanes, y: Lanes) -> tuple[Vector, Lanes]:
    """Return where the pixels' rays meet the ground, from the eye, and whether from above and within `far`."""
    forward, is_flat = as_vector(lens.forward.vector()), lens.orthographic != 0
    aside = lens.right.vector() / lens.focal[0] * (x - lens.centre[0]) + lens.down.vector() / lens.focal[1] * (
        y - lens.centre[1]
    )
    start, ray = where(is_flat, (aside, forward), (as_vector(0.0), aside + forward))
    depth = (height - start.z) / ray.z
    is_within = where(is_flat, -depth, 1 / depth) > lens.least_inverse_depth
    return start + ray * depth, (ray.z < -1e-6) & is_within


def _light_left(context: Struct, receiver: Struct, point: Vector, is_seen: Lanes) -> Lanes:
    """Each light that casts shadows counts by what it brings. Where cones and fading leave none, shadows fade too."""
    lighting, opacity = context.lighting, context.background.ground.opacity
    blocked, brought, reached = Variable(0.0), Variable(0.0), Variable(0.0)
    for index in loop(0, lighting.lights.length):
        continue_if((light := lighting.lights[index]).shadow_maps.length == 0)
        reach, strength = reach_of(light, lambda: point), maximum(dot(light.color.vector(), 1.0), 0.0)
        strength *= maximum(reach.direction.z, 0.0) * reach.share
        receiver.share.store(0, is_seen & (strength > 0))
        call(light.shadow_kernel, context, light, receiver)
        blocked.value += strength * (1 - receiver.share.load(0))
        brought.value += strength
        reached.value = maximum(reached.value, where(strength > 0, unfaded(light, reach, point), 0.0))
    left = Variable(1 - opacity * clamp(reached.value * blocked.value / maximum(brought.value, 1e-30)))
    with when(lighting.occlusion.kernel != 0):
        call(lighting.occlusion.kernel, context, receiver)
        left.value *= 1 - clamp(_CONTACT * opacity * (1 - receiver.share.load(0)))
    return lanes(left.value)
