"""Colours packed as four bytes in a lane: red lowest, then green, blue and alpha."""

from collections.abc import Sequence
from typing import TypeAlias

from llvmlite import ir

from engine3d.jit.functions import clamp, small_float
from engine3d.jit.lanes import FLOAT, INT, Lanes, Number, call_llvm, joined, lanes, pieces, shuffle
from engine3d.jit.machine import is_arm
from engine3d.jit.trace import builder, width
from engine3d.jit.vectors import Vector

Split: TypeAlias = tuple[Lanes, Lanes]
"""Red with blue, and green with alpha, in 16 bits each: room to multiply two parts at once."""


def pack(color: Vector, alpha: Number) -> Lanes:
    """Pack a colour, cutting each part off at 0 and 1."""
    # Adding 2²³ leaves the rounded byte at the bottom of a float, and its exponent in the top byte, to be shifted out.
    red, green, blue, cover = (
        (clamp(lanes(part, FLOAT)) * 255 + float(1 << 23)).bits_as(INT) for part in (*color, alpha)
    )
    packed: Lanes = red & 0xFFFFFF | green << 8 | blue << 16 | cover << 24
    return packed


def split(packed: Lanes) -> Split:
    """Take a packed colour apart for mixing."""
    return packed & 0x00FF00FF, Lanes(
        builder().bitcast(builder().lshr(_shorts(packed), _shorts(packed).type(8)), packed.value.type)
    )


def mix_split(start: Split, end: Split, share: Lanes) -> Split:
    """Go `share` 128ths of the way between two colours."""
    shares = shuffle(_shorts(share), _shorts(share), [short & ~1 for short in range(2 * width())])

    def mix(first: Lanes, second: Lanes) -> Lanes:
        mixed = builder().add(_shorts(first), _share_of_change(_shorts(first), _shorts(second), shares))
        return Lanes(builder().bitcast(mixed, first.value.type))

    return mix(start[0], end[0]), mix(start[1], end[1])


def _share_of_change(first: ir.Value, second: ir.Value, shares: ir.Value) -> ir.Value:
    """Return (second - first) × shares / 128, rounded."""
    emit = builder()
    if not is_arm():
        return emit.ashr(emit.add(emit.mul(emit.sub(second, first), shares), first.type(64)), first.type(7))
    # One instruction multiplies by 32768ths and rounds. Both sides are negated, because only -32768 fits.
    sides = emit.sub(first, second), emit.mul(shares, first.type(-256))
    eights = zip(*(pieces(side, 8) for side in sides), strict=True)
    return joined([call_llvm("aarch64.neon.sqrdmulh.v8i16", pair[0].type, pair) for pair in eights])


def mean_of(sums: Sequence[Lanes], bits: Number) -> Lanes:
    """Return the packed mean of 2 ** `bits` split colours, from their sums."""
    red_blue, green_alpha = ((total + (lanes(0x00010001) << bits - 1)) >> bits & 0x00FF00FF for total in sums)
    return red_blue | green_alpha << 8


def unsplit(color: Split) -> tuple[Vector, Lanes]:
    """Return a split colour and its alpha, from 0 to 1."""
    red, blue, green, alpha = (small_float(part) * (1 / 255) for half in color for part in (half & 255, half >> 16))
    return Vector(red, green, blue), alpha


def unpack(packed: Lanes) -> tuple[Vector, Lanes]:
    """Return a packed colour and its alpha, from 0 to 1."""
    return unsplit(split(packed))


def _shorts(value: Lanes) -> ir.Value:
    return builder().bitcast(value.value, ir.VectorType(ir.IntType(16), 2 * width()))


def split_alpha(first: Lanes, second: Lanes) -> tuple[ir.Value, ir.Value]:
    """Return the 48 colour bytes and the 16 alpha bytes of two runs of packed colours."""
    low, high = (
        builder().bitcast(colors.value, ir.VectorType(ir.IntType(8), 4 * width())) for colors in (first, second)
    )
    places = range(8 * width())
    return shuffle(low, high, [byte for byte in places if byte % 4 < 3]), shuffle(low, high, places[3::4])
