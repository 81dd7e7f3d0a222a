"""Colours packed as four bytes in a lane: red lowest, then green, blue and alpha."""

from llvmlite import ir

from engine3d.jit.functions import clamp
from engine3d.jit.lanes import FLOAT, INT, WIDTH, Lanes, Number, lanes, shuffle
from engine3d.jit.trace import builder
from engine3d.jit.vectors import Vector

_BYTES, _SHORTS = (ir.VectorType(ir.IntType(bits), 4 * WIDTH) for bits in (8, 16))


def pack(color: Vector, alpha: Number) -> Lanes:
    """Pack a colour, cutting each part off at 0 and 1."""
    red, green, blue, cover = (clamp(lanes(part, FLOAT) * 255 + 0.5, 0.0, 255.0).to(INT) for part in (*color, alpha))
    packed: Lanes = red | green << 8 | blue << 16 | cover << 24
    return packed


def unpack(packed: Lanes) -> tuple[Vector, Lanes]:
    """Return a packed colour and its alpha, from 0 to 1."""
    red, green, blue, alpha = ((packed >> shift & 255).to(FLOAT) * (1 / 255) for shift in (0, 8, 16, 24))
    return Vector(red, green, blue), alpha


def mix_packed(start: Lanes, end: Lanes, share: Lanes) -> Lanes:
    """Go `share` 256ths of the way between packed colours, all four parts at once. Only its low byte counts."""
    emit = builder()
    shares = emit.bitcast(share.value, _BYTES)
    shares = emit.zext(shuffle(shares, shares, [byte & ~3 for byte in range(4 * WIDTH)]), _SHORTS)
    first, second = (emit.zext(emit.bitcast(color.value, _BYTES), _SHORTS) for color in (start, end))
    total = emit.add(emit.shl(first, _SHORTS(8)), emit.mul(emit.sub(second, first), shares))
    rounded = emit.lshr(emit.add(total, _SHORTS(128)), _SHORTS(8))
    return Lanes(emit.bitcast(emit.trunc(rounded, _BYTES), start.value.type))


def split_alpha(first: Lanes, second: Lanes) -> tuple[ir.Value, ir.Value]:
    """Return the 48 colour bytes and the 16 alpha bytes of two runs of packed colours."""
    low, high = (builder().bitcast(colors.value, _BYTES) for colors in (first, second))
    places = range(8 * WIDTH)
    return shuffle(low, high, [byte for byte in places if byte % 4 < 3]), shuffle(low, high, places[3::4])
