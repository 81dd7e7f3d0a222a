"""Colours packed as four bytes in a lane: red lowest, then green, blue and alpha."""

from typing import TypeAlias

from llvmlite import ir

from engine3d.jit.functions import clamp
from engine3d.jit.lanes import FLOAT, INT, WIDTH, Lanes, Number, lanes, shuffle
from engine3d.jit.trace import builder
from engine3d.jit.vectors import Vector

Split: TypeAlias = tuple[Lanes, Lanes]
"""Red with blue, and green with alpha, in 16 bits each: room to multiply two parts at once."""

_BYTES, _SHORTS = ir.VectorType(ir.IntType(8), 4 * WIDTH), ir.VectorType(ir.IntType(16), 2 * WIDTH)


def pack(color: Vector, alpha: Number) -> Lanes:
    """Pack a colour, cutting each part off at 0 and 1."""
    red, green, blue, cover = (clamp(lanes(part, FLOAT) * 255 + 0.5, 0.0, 255.0).to(INT) for part in (*color, alpha))
    packed: Lanes = red | green << 8 | blue << 16 | cover << 24
    return packed


def split(packed: Lanes) -> Split:
    """Take a packed colour apart for mixing."""
    return packed & 0x00FF00FF, Lanes(builder().bitcast(builder().lshr(_shorts(packed), _SHORTS(8)), packed.value.type))


def mix_split(start: Split, end: Split, share: Lanes) -> Split:
    """Go `share` 128ths of the way between two colours."""
    emit = builder()
    shares = shuffle(_shorts(share), _shorts(share), [short & ~1 for short in range(2 * WIDTH)])

    def mix(first: Lanes, second: Lanes) -> Lanes:
        change = emit.mul(emit.sub(_shorts(second), _shorts(first)), shares)
        rounded = emit.ashr(emit.add(change, _SHORTS(64), flags=["nsw"]), _SHORTS(7))
        return Lanes(emit.bitcast(emit.add(_shorts(first), rounded), first.value.type))

    return mix(start[0], end[0]), mix(start[1], end[1])


def unsplit(color: Split) -> tuple[Vector, Lanes]:
    """Return a split colour and its alpha, from 0 to 1."""
    red, blue, green, alpha = (part.to(FLOAT) * (1 / 255) for half in color for part in (half & 255, half >> 16))
    return Vector(red, green, blue), alpha


def unpack(packed: Lanes) -> tuple[Vector, Lanes]:
    """Return a packed colour and its alpha, from 0 to 1."""
    return unsplit(split(packed))


def _shorts(value: Lanes) -> ir.Value:
    return builder().bitcast(value.value, _SHORTS)


def split_alpha(first: Lanes, second: Lanes) -> tuple[ir.Value, ir.Value]:
    """Return the 48 colour bytes and the 16 alpha bytes of two runs of packed colours."""
    low, high = (builder().bitcast(colors.value, _BYTES) for colors in (first, second))
    places = range(8 * WIDTH)
    return shuffle(low, high, [byte for byte in places if byte % 4 < 3]), shuffle(low, high, places[3::4])
