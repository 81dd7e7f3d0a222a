"""Stage 6: from a tile's planes to the outputs that are wanted. It also starts those planes off."""

from engine3d.jit.calls import call, subroutine
from engine3d.jit.control import Variable, continue_if, loop, otherwise, when
from engine3d.jit.functions import minimum, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, deinterleaved, interleaved, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.pixels import mean_of, pack, split, split_alpha, unpack
from engine3d.jit.trace import WIDTH, widened
from engine3d.pipeline.blocks import all_samples, clear, color_at
from engine3d.pipeline.layout import TILE_SIDE
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS
from engine3d.pipeline.layout.tile import OPAQUE_LAYER, PLANE


def has_backdrop(context: Struct) -> Lanes:
    """Tell whether an effect is drawn into every tile."""
    has_one: Lanes = context.background.programs[0] | context.background.programs[1] != 0
    return has_one


def clear_outputs(context: Struct, tile: Struct) -> None:
    """Fill the planes that are drawn into with what they show where nothing is."""
    with when((context.wants_color != 0) & has_backdrop(context)):
        _draw_background(context, tile, context.lens.sample_bits)
    with when(context.wants_geometry != 0):
        call(context.geometry.clear, context, tile)


def clear_geometry(context: Struct, tile: Struct) -> None:
    """The kernel that empties a tile's G-buffer."""
    clear(tile, tile.geometry_settled, 0)
    for name, output in GEOMETRY_OUTPUTS.items():
        with when(getattr(context.outputs, name).length > 0):
            clear(tile, getattr(tile.geometry, name), output.empty, output.channels)


@subroutine
def _draw_background(context: Struct, tile: Struct, bits: Lanes) -> None:
    """Fill `tile.samples`, with 2 ** `bits` of them along a pixel's side."""
    image, pixel_bits = context.background.image, context.lens.sample_bits
    width, height = (size >> pixel_bits << bits for size in (tile.width, tile.height))
    with when(image.length == 0), widened(TILE_SIDE // 2):
        color = context.background.color
        for row in loop(0, height * TILE_SIDE, TILE_SIDE):
            tile.samples.store(row, color)
            with when(width > TILE_SIDE // 2):
                tile.samples.store(row + TILE_SIDE // 2, color)
    with otherwise():
        for y in loop(0, height):
            row = ((tile.top >> pixel_bits) + (y >> bits)) * (context.lens.width >> pixel_bits)
            pixels, in_runs = image.after(row + (tile.left >> pixel_bits)), where(bits == 0, width & -WIDTH, 0)
            for x in loop(0, in_runs, WIDTH):
                tile.samples.store(y * TILE_SIDE + x, pixels.load(x))
            for x in loop(in_runs, width):
                tile.samples[y * TILE_SIDE + x] = pixels[x >> bits]


def resolve(context: Struct, tile: Struct) -> None:
    """Write a finished tile to the wanted outputs."""
    with when(context.wants_color != 0):
        bits, has_entries = context.lens.sample_bits, tile.first_entry < tile.end_entry
        width, height, is_probed = tile.width >> bits, tile.height >> bits, context.probes.write_colors != 0
        by_samples = (tile.has_sample_colors | tile.has_blended != 0) | has_backdrop(context) | is_probed
        with when(~has_backdrop(context)):
            _draw_background(context, tile, where(by_samples, bits, 0))
        with when(has_entries & (context.multisampling.find != 0)):
            call(where(by_samples, context.multisampling.spread, context.multisampling.mix), context, tile)
        with when(has_entries & by_samples):
            _composite(tile)
        with when(by_samples & (bits > 0)):
            _box_filter(tile, height, bits)
        with when(context.background.transparent != 0):
            _unpremultiply(tile.samples, height)
        with when(is_probed):
            call(context.probes.write_colors, context, tile)
        with otherwise():
            _write_colors(context, tile, width, height)
    with when(context.wants_geometry != 0):
        call(context.geometry.resolve, context, tile)
    with when(context.depth_map.length > 0):
        _write_planes(context, tile, tile.layers[OPAQUE_LAYER].inverse_depth, context.depth_map, 1)


def resolve_geometry(context: Struct, tile: Struct) -> None:
    """The kernel that writes a tile's G-buffer to its outputs."""
    for name, output in GEOMETRY_OUTPUTS.items():
        with when((image := getattr(context.outputs, name)).length > 0):
            _write_planes(context, tile, getattr(tile.geometry, name), image, output.channels)


def _composite(tile: Struct) -> None:
    """Put the opaque layer's float colours over the background, and the blended ones over that, as bytes."""
    layer, samples = tile.layers[OPAQUE_LAYER], tile.samples
    with widened(2 * WIDTH):
        for index in all_samples(tile):
            covered = layer.face_ids.load(index) != 0
            continue_if(~covered.any())
            samples.store(index, where(covered, pack(color_at(layer.color, index), 1.0), samples.load(index)))
    with when(tile.has_blended != 0):
        for index in all_samples(tile):
            (color, alpha), transmittance = unpack(samples.load(index)), tile.transmittance.load(index)
            color = color_at(tile.blended_color, index) + color * transmittance
            samples.store(index, pack(color, 1 - transmittance * (1 - alpha)))


def _box_filter(tile: Struct, height: Lanes, bits: Lanes) -> None:
    """Average each pixel's samples into the tile's top left corner. Sums hold two channels each, in 16 bits."""
    samples, sums = tile.samples, [tile.filter_rows.after(half * TILE_SIDE) for half in range(2)]
    for y in loop(0, height):
        for x in loop(0, TILE_SIDE, WIDTH):  # down each column
            totals = Variable((0, 0))
            for row in loop(y << bits, (y + 1) << bits):
                red_blue, green_alpha = split(samples.load(row * TILE_SIDE + x))
                totals.value = totals.value[0] + red_blue, totals.value[1] + green_alpha
            for half, total in zip(sums, totals.value, strict=True):
                half.store(x, total)
        for halving in loop(1, bits + 1):  # then along the row, in pairs
            for x in loop(0, lanes(TILE_SIDE) >> halving, WIDTH):
                for half in sums:
                    evens, odds = deinterleaved(half.load(2 * x), half.load(2 * x + WIDTH))
                    half.store(x, evens + odds)
        for x in loop(0, lanes(TILE_SIDE) >> bits, WIDTH):
            samples.store(y * TILE_SIDE + x, mean_of([half.load(x) for half in sums], 2 * bits))


def _unpremultiply(pixels: Span, height: Lanes) -> None:
    """Partly covered pixels were mixed with black. Divide that out, so that edges are clean over any backdrop."""
    for index in loop(0, height * TILE_SIDE, WIDTH):
        packed = pixels.load(index)
        alpha = packed >> 24 & 255
        partial = (alpha > 0) & (alpha < 255)
        continue_if(~partial.any())
        straight, divisor = alpha << 24, where(partial, alpha, 1).to(FLOAT)
        for shift in (0, 8, 16):
            straight |= minimum(((packed >> shift & 255) * 255 / divisor + 0.5).to(INT), 255) << shift
        pixels.store(index, where(partial, straight, packed))


def _write_colors(context: Struct, tile: Struct, width: Lanes, height: Lanes) -> None:
    bits, pixels, color, alpha = context.lens.sample_bits, tile.samples, context.outputs.color, context.outputs.alpha
    stride = (context.lens.width >> bits).as_index()
    for y in loop(0, height):
        source, start = y * TILE_SIDE, ((tile.top >> bits) + y) * stride + (tile.left >> bits)
        for x in loop(0, width & -2 * WIDTH, 2 * WIDTH):
            color_bytes, alpha_bytes = split_alpha(pixels.load(source + x), pixels.load(source + x + WIDTH))
            color.prefetch(3 * (start + 6 * stride + x))
            alpha.prefetch(start + 6 * stride + x)
            color.write(3 * (start + x), color_bytes)
            alpha.write(start + x, alpha_bytes)
        for x in loop(width & -2 * WIDTH, width):
            packed = pixels[source + x]
            for channel in range(3):
                color[3 * (start + x) + channel] = packed >> 8 * channel
            alpha[start + x] = packed >> 24


def _write_planes(context: Struct, tile: Struct, planes: Span, image: Span, channels: int) -> None:
    for y in loop(0, tile.height):
        source, start = y * TILE_SIDE, (tile.top + y) * context.lens.width + tile.left
        for x in loop(0, tile.width & -WIDTH, WIDTH):
            parts = [planes.load(channel * PLANE + source + x) for channel in range(channels)]
            image.prefetch(channels * (start + 6 * context.lens.width + x))
            image.write(channels * (start + x), interleaved(parts))
        for x in loop(tile.width & -WIDTH, tile.width):
            for channel in range(channels):
                image[channels * (start + x) + channel] = planes[channel * PLANE + source + x]
