"""Multisampling: a face is shaded once in each pixel, at the centroid of the samples that it won there.

These kernels go between a layer of samples and the `CENTROID_LAYER`, which lists such centroids as an image four wide.
Their lanes are the samples of one pixel, so there is one of each for each `side` of a pixel.
"""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, Variable, break_if, continue_if, forever, loop, otherwise, when
from engine3d.jit.functions import minimum, where
from engine3d.jit.lanes import FLOAT, Lanes, Number, lane_constants
from engine3d.jit.memory import Span, Struct
from engine3d.jit.pixels import pack
from engine3d.jit.trace import WIDTH, widened
from engine3d.pipeline.blocks import color_at
from engine3d.pipeline.layout import TILE_BITS, TILE_SIDE
from engine3d.pipeline.layout.tile import BLENDED_LAYER, CENTROID_LAYER, ID_MASK, OPAQUE_LAYER, PLANE

_COUNT_BITS = 10  # for each of the three sums that one number holds


def find_centroids(context: Struct, tile: Struct, side: int) -> None:
    """List the centroids of the layer in hand."""
    samples, listed, centroids, count = tile.layers[tile.layer], tile.layers[CENTROID_LAYER], tile.centroids, Scalar(0)

    def add(face_id: Lanes, pixel: Lanes, x: Number, y: Number, inverse_depth: Lanes) -> None:
        place = count.value
        listed.face_ids[place], listed.inverse_depth[place], centroids.pixels[place] = face_id, inverse_depth, pixel
        centroids.x[place], centroids.y[place] = (pixel & TILE_SIDE - 1) + x, (pixel >> TILE_BITS) + y
        count.value = place + 1

    with widened(side * side):
        terms = [1 | (lane % side | lane // side << _COUNT_BITS) << _COUNT_BITS for lane in range(side * side)]
        for pixel in _pixels(tile, side):
            face_ids = samples.face_ids.load_block(pixel, TILE_SIDE, side)
            with when((face_ids == (first := samples.face_ids[pixel])).all()):
                continue_if(first == 0)
                corners = samples.inverse_depth[pixel], samples.inverse_depth[pixel + (side - 1) * (TILE_SIDE + 1)]
                add(first, pixel, (side - 1) / 2, (side - 1) / 2, 0.5 * corners[0] + 0.5 * corners[1])
            with otherwise():
                waiting = Variable(face_ids)
                for _ in forever():
                    break_if((face_id := waiting.value.extreme("max")) == 0)
                    won = face_ids == face_id
                    waiting.value = where(won, 0, waiting.value)
                    sums = where(won, lane_constants(terms), 0).total()
                    area, x, y = (sums >> shift * _COUNT_BITS & (1 << _COUNT_BITS) - 1 for shift in range(3))
                    depths, share = samples.inverse_depth.load_block(pixel, TILE_SIDE, side), 1 / area.to(FLOAT)
                    add(face_id, pixel, x * share, y * share, where(won, depths, 0.0).total() * share)
    centroids.count = count.value
    with widened(2 * WIDTH):
        listed.face_ids.store(count.value, 0)
        for plane in (centroids.x, centroids.y, listed.inverse_depth):  # lanes past the end tag along with the last
            plane.store(count.value, plane[count.value - minimum(count.value, 1)])


def _pixels(tile: Struct, side: int) -> Iterator[Lanes]:
    """Loop over each pixel's first sample, four columns of pixels at a time, so that a block mostly shows one face."""
    for left in loop(0, tile.width, 4 * side):
        for row in loop(0, tile.height * TILE_SIDE, side * TILE_SIDE):
            yield from loop(row + left, row + minimum(left + 4 * side, tile.width), side)


def spread_opaque(context: Struct, tile: Struct, side: int) -> None:
    """Give the samples of the opaque layer their centroids' colours, as bytes over the background."""
    listed, packed = tile.layers[CENTROID_LAYER], tile.centroids.packed
    with widened(2 * WIDTH):
        for place in loop(0, tile.centroids.count, 2 * WIDTH):
            packed.store(place, pack(color_at(listed.color, place), 1.0))
    _spread(tile, OPAQUE_LAYER, side, [(packed, tile.samples)])


def spread_blended(context: Struct, tile: Struct, side: int) -> None:
    """Give the samples of the blended layer their centroids' colours and alpha."""
    listed, layer = tile.layers[CENTROID_LAYER], tile.layers[BLENDED_LAYER]
    colors = [(listed.color.after(plane * PLANE), layer.color.after(plane * PLANE)) for plane in range(3)]
    _spread(tile, BLENDED_LAYER, side, [*colors, (listed.alpha, layer.alpha)])


def _spread(tile: Struct, layer: int, side: int, planes: list[tuple[Span, Span]]) -> None:
    with widened(side * side):
        for place in loop(0, tile.centroids.count):
            continue_if((face_id := tile.layers[CENTROID_LAYER].face_ids[place]) == 0)
            pixel = tile.centroids.pixels[place].as_index()
            won = tile.layers[layer].face_ids.load_block(pixel, TILE_SIDE, side) & ID_MASK == face_id
            for source, target in planes:
                merged = where(won, source[place], target.load_block(pixel, TILE_SIDE, side))
                target.store_block(pixel, TILE_SIDE, merged, side)
