"""What goes into a tile's colours before its surfaces, and how they leave it for the picture."""

from engine3d.jit.control import loop
from engine3d.jit.lanes import Lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Span, Struct
from engine3d.jit.pixels import split_alpha
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.blocks import whole_tile
from engine3d.pipeline.layout import TILE_SIDE

_EVERY_OTHER_BYTE = 0x00FF00FF


@inline
def fill(image: Span, value: Lanes) -> None:
    """Set every sample of one of a tile's images."""
    for index in whole_tile():
        image.store(index, value)


@kernel
def draw_background(frame: Ref, tile: Ref) -> None:
    """Start a tile from the background's colour or image."""
    image, bits = frame.background.image, frame.lens.sample_bits
    if not len(image):
        fill(tile.colors, frame.background.color)
        return
    width, left = frame.lens.width >> bits, tile.left
    for y in range(tile.height):
        row = ((tile.top + y) >> bits) * width
        for x in range(tile.width):
            tile.colors[y * TILE_SIDE + x] = image[row + ((left + x) >> bits)]


@kernel
def write_picture(frame: Ref, tile: Ref) -> None:
    """Turn a tile's samples into pixels of the picture."""
    bits, colors, out = frame.lens.sample_bits, tile.colors, frame.picture
    width, height = tile.width >> bits, tile.height >> bits
    if bits:
        _average(colors, width, height, bits)
    if frame.background.transparent:
        _remove_darkening(colors, width, height)
    for y in range(height):
        start = ((tile.top >> bits) + y) * (frame.lens.width >> bits) + (tile.left >> bits)
        _write_sixteens(out, start, colors, y * TILE_SIDE, width, 6 * (frame.lens.width >> bits))
        for x in range(width & ~15, width):
            color, place = colors[y * TILE_SIDE + x], start + x
            out.color[3 * place], out.color[3 * place + 1], out.color[3 * place + 2] = color, color >> 8, color >> 16
            out.alpha[place] = color >> 24


@inline
def _write_sixteens(out: Struct, start: Lanes, colors: Span, source: Lanes, count: Lanes, ahead: Lanes) -> None:
    color, alpha = out.color, out.alpha
    for x in loop(0, count & ~15, 2 * WIDTH):
        color_bytes, alpha_bytes = split_alpha(colors.load(source + x), colors.load(source + x + WIDTH))
        color.prefetch(3 * (start + ahead + x))
        alpha.prefetch(start + ahead + x)
        color.write(3 * (start + x), color_bytes)
        alpha.write(start + x, alpha_bytes)


@kernel
def _average(colors: Ref, width: int, height: int, bits: int) -> None:
    """Average each pixel's samples into the tile's top left corner, two parts of a colour at a time."""
    for y in range(height):
        for x in range(width):
            red_blue = green_alpha = 0x00010001 << 2 * bits - 1
            for row in range(y << bits, (y + 1) << bits):
                for column in range(x << bits, (x + 1) << bits):
                    color = colors[row * TILE_SIDE + column]
                    red_blue += color & _EVERY_OTHER_BYTE
                    green_alpha += color >> 8 & _EVERY_OTHER_BYTE
            colors[y * TILE_SIDE + x] = (
                red_blue >> 2 * bits & _EVERY_OTHER_BYTE | (green_alpha >> 2 * bits & _EVERY_OTHER_BYTE) << 8
            )


@kernel
def _remove_darkening(colors: Ref, width: int, height: int) -> None:
    """Partly covered pixels were mixed with black. Divide that out, so that edges are clean over any backdrop."""
    for y in range(height):
        for place in range(y * TILE_SIDE, y * TILE_SIDE + width):
            color = colors[place]
            alpha = color >> 24 & 255
            if 0 < alpha < 255:
                straight = alpha << 24
                for shift in range(0, 24, 8):
                    straight |= min(int((color >> shift & 255) * 255 / alpha + 0.5), 255) << shift
                colors[place] = straight
