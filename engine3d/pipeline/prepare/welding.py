"""Finding the points of a mesh that coincide, and the sides that lie on one edge. See `maths.welding`."""

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, break_if, forever, loop, repeat_while, when
from engine3d.jit.functions import dot, maximum, minimum
from engine3d.jit.lanes import BOOL, DOUBLE, LONG, Lanes, Number, intrinsic, lanes, select
from engine3d.jit.memory import Span, Struct
from engine3d.jit.trace import builder
from engine3d.jit.vectors import Vector
from engine3d.maths.welding import DOUBLE_BITS, LEAST_EXTENT, SAMPLE, SINGLE_BITS, STRAYS
from engine3d.pipeline.prepare.smoothing import Smoothing, vector_of
from engine3d.scene.normals import NORMAL_STEPS

_SCRAMBLE = 0x9E3779B97F4A7C15 - (1 << 64)
_LOW_HALF = 0xFFFFFFFF
_PREFETCH_AHEAD = 16


def weld(mesh: Smoothing) -> None:
    """Fill `places`. Points are the same if they have the same 64-bit digest of their cell and their given normal."""
    cells_per_unit = _cells_per_unit(mesh)
    for point in loop(0, mesh.point_count):
        position, digest = mesh.position(point), Scalar(0)
        with when(mesh.has_normals):
            steps = Vector(*(round(part * NORMAL_STEPS).to(LONG) for part in mesh.given_normal(point)))
            digest.value = _scrambled(dot(steps, (1, 4 * NORMAL_STEPS, (4 * NORMAL_STEPS) ** 2)))
        for coordinate in vector_of(position):
            cell = round(coordinate * cells_per_unit)
            digest.value = _scrambled(digest.value ^ select(cell == 0, 0, cell.bits_as(LONG)))  # -0 is 0
        mesh.keys[point] = digest.value
    link_equal_keys(mesh.struct, mesh.point_count)
    for point in loop(0, mesh.point_count):
        earlier = mesh.earlier[point]
        mesh.places[point] = point
        mesh.places[point] = mesh.places[select(earlier < 0, point, earlier)]


def _scrambled(bits: Lanes) -> Lanes:
    for _ in range(2):
        bits = (bits ^ bits >> 32 & _LOW_HALF) * _SCRAMBLE
    return bits


def _cells_per_unit(mesh: Smoothing) -> Lanes:
    """Return 1 over the size of a cell: a power of two, from the extent of the bulk of the points."""
    extent, count = Scalar(lanes(LEAST_EXTENT, DOUBLE)), Scalar(0)
    for axis in loop(0, 3):
        count.value = 0
        for point in loop(0, mesh.point_count, 1 + mesh.point_count // SAMPLE):
            mesh.samples[count.value] = mesh.position(point).lane(axis)
            count.value += 1
        last, strays = count.value - 1, Lanes(builder().udiv(count.value.value, LONG(STRAYS)))
        _select_rank(mesh.struct, strays, lanes(0, LONG), last)
        low = mesh.samples[strays]
        _select_rank(mesh.struct, last - strays, strays, last)
        extent.value = maximum(extent.value, mesh.samples[last - strays] - low)
    exponent = (extent.value.bits_as(LONG) >> 52) - 1022
    power: Lanes = 1023 + select(mesh.is_single, SINGLE_BITS, DOUBLE_BITS) - exponent << 52
    return power.bits_as(DOUBLE)


@subroutine
def _select_rank(mesh: Struct, rank: Lanes, first: Lanes, last: Lanes) -> None:
    """Hoare's quickselect: put at `rank` the sample that sorting would, with none larger before it or smaller after."""
    samples: Span = mesh.samples
    low, high = Scalar(first), Scalar(last)
    for _ in repeat_while(lambda: low.value < high.value):
        pivot, left, right = samples[rank], Scalar(low.value), Scalar(high.value)
        for _ in forever():
            for _ in forever():
                break_if(samples[left.value] >= pivot)
                left.value += 1
            for _ in forever():
                break_if(samples[right.value] <= pivot)
                right.value -= 1
            i, j = left.value, right.value
            break_if(i > j)
            samples[i], samples[j] = samples[j], samples[i]
            left.value, right.value = i + 1, j - 1
            break_if(i + 1 >= j)
        low.value = select(right.value < rank, left.value, low.value)
        high.value = select(rank < left.value, right.value, high.value)


@subroutine
def link_equal_keys(mesh: Struct, count: Lanes) -> None:
    """Fill `earlier` from the first `count` keys, through a hash table with open addressing.

    A key's high half says how far along the table it belongs, so that a mesh's neighbours stay together in the cache.
    Each probe is at a pseudo-random offset from there, in a window that grows fourfold, so that crowds spread out.
    """
    keys, table, earlier, size = mesh.keys, mesh.table, mesh.earlier, 2 * count
    first_shift = maximum(60 - intrinsic("ctlz", size, extra=[BOOL(1)]), 0)  # a window of 8 to 16 slots

    def slot_at(key: Lanes, offset: Number) -> Lanes:
        return ((key >> 32) + offset & _LOW_HALF) * size >> 32

    for slot in loop(0, size):
        table[slot] = -1
    for item in loop(0, count):
        table.prefetch(slot_at(keys[minimum(item + _PREFETCH_AHEAD, count - 1)], 0))
        key = keys[item]
        random, shift, probe = Scalar(key), Scalar(first_shift), Scalar(0)
        for _ in forever():
            random.value = random.value * _SCRAMBLE + 1
            probe.value = slot_at(key, (random.value >> 32 & _LOW_HALF) >> shift.value)
            break_if((holder := table[probe.value]) < 0)
            break_if(keys[holder] == key)
            shift.value = maximum(shift.value - 2, 0)
        earlier[item], table[probe.value] = table[probe.value], item
