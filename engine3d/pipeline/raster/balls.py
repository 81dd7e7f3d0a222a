"""The points of a cloud: projected in lanes, and drawn by meeting each sample's ray with a ball."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from engine3d.jit.control import Variable, continue_if, either, loop, otherwise, set_bits, when
from engine3d.jit.functions import clamp, maximum, minimum, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct, local_array
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.balls import Ball, ball_at, radii, slant_at
from engine3d.pipeline.blocks import blocks, lane_x, lane_y
from engine3d.pipeline.layout import BLENDED, CLUSTER_BITS, CUT_OUT, TILE_SIDE
from engine3d.pipeline.layout.scene import POINT_SIZES
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.projecting import gather_attribute, uvs_for
from engine3d.pipeline.raster import a_buffer
from engine3d.pipeline.raster.clusters import occluded
from engine3d.pipeline.raster.face_ids import cluster_at, first_face_id
from engine3d.pipeline.raster.stacking import stacked
from engine3d.pipeline.raster.strips import Covered
from engine3d.pipeline.sampling import masked, sample, transformed

_ONE_SAMPLE = 0.57  # the radius of a disc of that area


class _Box(NamedTuple):
    """The samples of the tile that a ball may cover."""

    left: Lanes
    top: Lanes
    right: Lanes
    bottom: Lanes


def draw_balls(context: Struct, tile: Struct) -> None:
    """The kernel that draws the cluster in hand. Of balls that coincide, the last shows."""
    cluster, first_id = cluster_at(context, tile.entry), first_face_id(tile, tile.entry)
    lens, draw, placement = context.lens, context.draws[cluster.draw], context.bins.placements[cluster.draw]
    shape, surface, layer = draw.shape, draw.surface, tile.layers[OPAQUE_LAYER]
    largest = shape.cluster_sizes[cluster.first_face.as_index() >> CLUSTER_BITS]
    foremost = _front_of_cluster(lens, cluster, *radii(surface, placement.scale, largest, lens.pixel_size, lens.gap))
    goes_by_depth = tile.stacking.kernel == 0
    is_hidden, stretch = goes_by_depth & occluded(tile, cluster, foremost), _stretch(context, tile, surface)
    stored = [local_array(kind, WIDTH) for kind in ["f4"] * len(Ball._fields) + ["i4"] * len(_Box._fields)]
    for start in loop(0, where(is_hidden, 0, cluster.face_count), WIDTH):
        first = cluster.first_vertex.as_index() + start
        point = Vector(*gather_attribute(shape, "position", [first + lane for lane in range(WIDTH)]))
        size = either(surface.sizes == POINT_SIZES, partial(shape.vertices.size.load, first), lambda: largest)
        ball = ball_at(lens, tile, surface, placement, point, size)
        box, is_tiny = _box_round(tile, ball, stretch)
        inverse_depth = _inverse(lens, ball.depth)
        shows = (box.left <= box.right) & (box.top <= box.bottom) & (lane_numbers() < cluster.face_count - start)
        shows &= (inverse_depth >= lens.least_inverse_depth) & (inverse_depth <= lens.most_inverse_depth)
        wanted = Variable(shows & ((size > 0) | (surface.sizes != POINT_SIZES)))
        with when(tile.queue == CUT_OUT):  # only a depth map has balls in that queue
            wanted.value &= _alpha(shape, surface, first) >= 0.5
        for array, values in zip(stored, (*ball, *box), strict=True):
            array.store(0, values)

        are_dots = wanted.value & is_tiny & (tile.queue != BLENDED) & goes_by_depth
        with when(are_dots.any()):
            fronts = minimum(_inverse(lens, ball.depth - ball.radius), lens.most_inverse_depth)
            _write_dots(layer, are_dots, box.top * TILE_SIDE + box.left, fronts, first_id + start)

        for lane in set_bits((wanted.value & ~are_dots).as_bits()):
            *numbers, left, top, right, bottom = (array[lane] for array in stored)
            face_id = (first_id + start + lane).to(INT)
            tile.work += (right - left) * (bottom - top)
            own_box = _Box(left, top, right, bottom)
            for block, wins, front in _scan(context, tile, surface, Ball(*numbers), own_box, face_id):
                with when(tile.queue == BLENDED):
                    a_buffer.begin_round(tile)
                    a_buffer.push(tile, face_id, lanes(0.0), (block, wins, front))
                with otherwise():
                    block.store(layer.inverse_depth, front, mask=wins)
                    block.store(layer.face_ids, face_id, mask=wins)


def _write_dots(layer: Struct, wanted: Lanes, samples: Lanes, fronts: Lanes, first_id: Lanes) -> None:
    """Draw the lanes' balls that have one sample each, as most in a large scan do."""
    places, depths = local_array("i4", WIDTH), local_array("f4", WIDTH)
    places.store(0, samples)
    depths.store(0, fronts)
    for lane in set_bits(wanted.as_bits()):
        place, own = places[lane].as_index(), (depths[lane], (first_id + lane).to(INT))
        before = layer.inverse_depth[place], layer.face_ids[place]
        layer.inverse_depth[place], layer.face_ids[place] = where(own[0] >= before[0], own, before)


def _inverse(lens: Struct, depth: Lanes) -> Lanes:
    """Return an inverse depth. What is behind the eye counts as too near."""
    inverse: Lanes = where(lens.orthographic != 0, -depth, 1 / maximum(depth, 0.0))
    return inverse


def _front_of_cluster(lens: Struct, cluster: Struct, in_samples: Lanes, in_world: Lanes) -> Lanes:
    orthographic = lens.orthographic != 0
    depth = where(orthographic, -cluster.most_inverse_depth, 1 / cluster.most_inverse_depth)
    sample = where(orthographic, 1.0, depth) / lens.focal[1].to(FLOAT)
    return _inverse(lens, depth - maximum(in_world, in_samples * sample))


def _stretch(context: Struct, tile: Struct, surface: Struct) -> list[Lanes]:
    """Return how many times its radius a ball may reach on the screen, along x and along y."""
    corners = (slant_at(context.lens, tile, surface, each, each) for each in (0.0, float(TILE_SIDE)))
    return [sqrt(1 + maximum(first * first, last * last)) for first, last in zip(*corners, strict=True)]


def _box_round(tile: Struct, ball: Ball, stretch: list[Lanes]) -> tuple[_Box, Lanes]:
    """Return a ball's box, and whether it is so small that it has only the nearest sample."""
    is_tiny, ends = maximum(ball.radius_x, ball.radius_y) < _ONE_SAMPLE, []
    for centre, radius, size in (
        (ball.x, ball.radius_x * stretch[0], tile.width),
        (ball.y, ball.radius_y * stretch[1], tile.height),
    ):
        nearest, last = (centre + 0.5).__floor__(), (size - 1).to(FLOAT)
        low, high = where(is_tiny, (nearest, nearest), ((centre - radius).__ceil__(), (centre + radius).__floor__()))
        ends.append((clamp(low, 0.0, last + 1).to(INT), clamp(high, -1.0, last).to(INT)))
    (left, right), (top, bottom) = ends
    return _Box(left, top, right, bottom), is_tiny


def _scan(context: Struct, tile: Struct, surface: Struct, ball: Ball, box: _Box, face_id: Lanes) -> Iterator[Covered]:
    """Loop over the blocks in which a ball passes the depth test. It always covers the sample nearest its centre."""
    lens, depths = context.lens, tile.layers[OPAQUE_LAYER].inverse_depth
    nearest_x, nearest_y = ((centre + 0.5).__floor__() for centre in (ball.x, ball.y))
    is_tiny, foremost = maximum(ball.radius_x, ball.radius_y) < _ONE_SAMPLE, _inverse(lens, ball.depth - ball.radius)
    for block in blocks(*box):
        before = block.load(depths)
        continue_if((before > foremost).all() & (tile.stacking.kernel == 0))
        x, y = (lane_x() + block.left).to(FLOAT), (lane_y() + block.top).to(FLOAT)
        meets, normal = ball.front(x, y, slant_at(lens, tile, surface, x, y))
        on_sphere = _inverse(lens, ball.depth + ball.radius * normal.z)
        front = where(is_tiny, minimum(foremost, lens.most_inverse_depth), on_sphere)  # as `_write_dots` has it
        inside = ((meets & ~is_tiny) | ((x == nearest_x) & (y == nearest_y))) & (front <= lens.most_inverse_depth)
        wins = Variable(inside & (front >= before))
        with when(tile.stacking.kernel != 0, rare=True):
            on_top, beneath = stacked(context, tile, block, face_id, inside)
            wins.value = wins.value & ~beneath | on_top
        yield block, wins.value, maximum(front, before)


def _alpha(shape: Struct, surface: Struct, first: Lanes) -> Lanes:
    """Return the alpha that some points have by themselves and from the texture."""
    alphas, uvs, alpha = shape.vertices.alpha, uvs_for(shape, surface.texture.uv_set), Variable(1.0)
    with when((surface.texture_alpha != 0) & (uvs.length > 0)):
        uv = uvs.gather_fours([2 * (first + lane) for lane in range(WIDTH)], 2)
        _, alpha.value = sample(surface.texture, *transformed(surface.texture, uv))
    with when(alphas.length > 0):
        alpha.value *= alphas.load(first)
    return masked(surface, alpha.value)
