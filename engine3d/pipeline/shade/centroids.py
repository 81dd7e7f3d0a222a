"""Multisampling: a face is shaded once in each pixel, at the centroid of the samples that it won there.

These kernels go between a layer of samples and the `CENTROID_LAYER`, which lists such points as an image four wide.
Their lanes are the samples of one pixel, so there is one of each for each `side` of a pixel.
"""

from engine3d.jit.control import Scalar, continue_if, loop, repeat_while
from engine3d.jit.functions import lowest_bit, maximum, minimum, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Span, Struct, constant_array, local_array
from engine3d.jit.pixels import mean_of, pack, split
from engine3d.jit.trace import WIDTH, widened
from engine3d.pipeline.blocks import color_at
from engine3d.pipeline.layout import TILE_BITS, TILE_SIDE
from engine3d.pipeline.layout.tile import CENTROID_LAYER, ID_MASK, PLANE

_SUM_BITS = 10  # for each of a centroid's three `sums`
_SUM_MASK = (1 << _SUM_BITS) - 1


def find_centroids(context: Struct, tile: Struct, side: int) -> None:
    """List the centroids of the layer in hand.

    Pixels wait in a queue, with a bit for each sample that is not listed yet. A turn lists the face at the first such
    sample, and puts the pixel back if any are left. No branch hangs on the faces, so none is mispredicted.
    """
    samples, listed, centroids = tile.layers[tile.layer], tile.layers[CENTROID_LAYER], tile.centroids
    pixels, waiting, head, tail, count = centroids.queue, centroids.waiting, Scalar(0), Scalar(0), Scalar(0)
    for left in loop(0, tile.width, 4 * side):  # four columns at a time, so that a block mostly shows one face
        for row in loop(left, tile.height * TILE_SIDE, side * TILE_SIDE):
            for pixel in loop(row, row + minimum(4 * side, tile.width - left), side):
                pixels[tail.value], waiting[tail.value] = pixel, (1 << side * side) - 1 if side < 8 else -1
                tail.value += 1

    with widened(side * side):
        for _ in repeat_while(lambda: head.value < tail.value):
            pixel, unlisted, place = pixels[head.value].as_index(), waiting[head.value], count.value
            first = lowest_bit(unlisted)
            face_id = samples.face_ids[pixel + first + (first >> side.bit_length() - 1) * (TILE_SIDE - side)]
            won = samples.face_ids.load_block(pixel, TILE_SIDE, side) == face_id
            depths, coverage = samples.inverse_depth.load_block(pixel, TILE_SIDE, side), won.as_bits()
            listed.face_ids[place], listed.inverse_depth[place] = face_id, where(won, depths, 0.0).total()
            centroids.pixels[place], centroids.sums[place] = pixel, _sums_of(coverage, side)
            pixels[tail.value], waiting[tail.value] = pixel, unlisted ^ coverage
            head.value, tail.value = head.value + 1, tail.value + (unlisted != coverage)
            count.value = place + (face_id != 0)

    end_list(tile, count.value, (centroids.pixels, centroids.sums))
    with widened(2 * WIDTH):
        for place in loop(0, count.value, 2 * WIDTH):
            sums, pixel = centroids.sums.load(place), centroids.pixels.load(place)
            share = 1 / (sums & _SUM_MASK)
            centroids.x.store(place, (sums >> _SUM_BITS & _SUM_MASK) * share + (pixel & TILE_SIDE - 1))
            centroids.y.store(place, (sums >> 2 * _SUM_BITS) * share + (pixel >> TILE_BITS))
            listed.inverse_depth.store(place, listed.inverse_depth.load(place) * share)


def end_list(tile: Struct, count: Lanes, planes: tuple[Span, ...]) -> None:
    """Say how many centroids there are. Lanes past the end have no face, and repeat the last in some `planes`."""
    listed, tile.centroids.count = tile.layers[CENTROID_LAYER], count
    with widened(2 * WIDTH):
        listed.face_ids.store(count, 0)
        for plane in (*planes, listed.inverse_depth):
            plane.store(count, plane[maximum(count - 1, 0)])


def _sums_of(coverage: Lanes, side: int) -> Lanes:
    """Return how many samples a mask has, and the sums of their columns and of their rows, by a table for each byte."""
    terms, sums = [1 | (bit % side | bit // side << _SUM_BITS) << _SUM_BITS for bit in range(side * side)], lanes(0)
    for start in range(0, len(terms), 8):
        table = [
            sum(term for bit, term in enumerate(terms[start : start + 8]) if byte >> bit & 1) for byte in range(256)
        ]
        sums += constant_array("i4", table)[coverage >> start & 255]
    return sums


def spread_centroids(context: Struct, tile: Struct, side: int) -> None:
    """Give the samples of the layer in hand their centroids' colours and alpha."""
    layer, listed = tile.layers[tile.layer], tile.layers[CENTROID_LAYER]
    planes = [(listed.color.after(plane * PLANE), layer.color.after(plane * PLANE)) for plane in range(3)]
    with widened(side * side):
        for place in loop(0, tile.centroids.count):
            continue_if((face_id := listed.face_ids[place]) == 0)
            pixel = tile.centroids.pixels[place].as_index()
            won = layer.face_ids.load_block(pixel, TILE_SIDE, side) & ID_MASK == face_id
            for source, target in (*planes, (listed.alpha, layer.alpha)):
                merged = where(won, source[place], target.load_block(pixel, TILE_SIDE, side))
                target.store_block(pixel, TILE_SIDE, merged, side)


def mix_centroids(context: Struct, tile: Struct, side: int) -> None:
    """Mix centroids by their areas into the pixels of the background. That is what spreading and averaging gives."""
    centroids, bits, pixels = tile.centroids, side.bit_length() - 1, tile.samples
    rows, halves = tile.height >> bits, [local_array("i4", TILE_SIDE * TILE_SIDE // side) for _ in range(2)]
    weighted = centroids.queue, centroids.sums  # two channels in each number, as in `halves`
    for row in loop(0, rows * TILE_SIDE, TILE_SIDE):
        for start in range(0, TILE_SIDE // side, WIDTH):
            for half in halves:
                half.store(row + start, 0)
    for place in loop(0, centroids.count, WIDTH):
        area = centroids.sums.load(place) & _SUM_MASK
        colors = split(pack(color_at(tile.layers[CENTROID_LAYER].color, place), 1.0))
        for plane, channels in zip(weighted, colors, strict=True):
            plane.store(place, channels * area)
    for place in loop(0, centroids.count):
        for half, plane in zip(halves, weighted, strict=True):
            half[centroids.pixels[place].as_index() >> bits] += plane[place]
    for row in loop(0, rows * TILE_SIDE, TILE_SIDE):
        for start in range(0, TILE_SIDE // side, WIDTH):
            sums = [half.load(row + start) for half in halves]
            bare = side * side - ((sums[1] >> 16) + 255 >> 8)  # each covered sample has added 255 to the alpha
            behind = split(pixels.load(row + start))
            pixels.store(
                row + start, mean_of([total + each * bare for total, each in zip(sums, behind, strict=True)], 2 * bits)
            )
