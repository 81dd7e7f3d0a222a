"""Draw order, where a line, a dot or a ball takes part: of two that coincide, that of the higher rank shows.

Lines are brought forward by their width, so depths cannot tell what they coincide with. The primitives themselves are
compared instead, about the eye and in float64. Faces among themselves are left to `ties.py`.
"""

from typing import NamedTuple

from engine3d.jit.calls import call
from engine3d.jit.control import Scalar, when
from engine3d.jit.functions import clamp, cross, dot, maximum, minimum, sqrt, where
from engine3d.jit.lanes import DOUBLE, Lanes, lane_numbers
from engine3d.jit.memory import Struct, fill
from engine3d.jit.vectors import Vector
from engine3d.pipeline.binning.placing import exact_eye_from_mesh
from engine3d.pipeline.blocks import Block
from engine3d.pipeline.layout import FACES
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.raster.face_ids import Face, by_face
from engine3d.pipeline.raster.ties import point_error

_TOUCHING = 2  # how far apart two lines may pass, in the sum of their widths
_FLAT = 1e-6
_TINY = 1e-300


def stacked(context: Struct, tile: Struct, block: Block, face_id: Lanes, inside: Lanes) -> tuple[Lanes, Lanes]:
    """Tell at which of a block's samples `inside` it a primitive is on top by its draw order, and at which beneath."""
    rivals, stacking = block.load(tile.layers[OPAQUE_LAYER].face_ids), tile.stacking
    samples = (inside & (rivals != 0) & (rivals != face_id)).as_bits()
    fill(stacking, on_top=0, beneath=0)
    with when(samples != 0):
        fill(stacking, left=block.left, top=block.top, face_id=face_id, samples=samples)
        call(stacking.kernel, context, tile)
    return stacking.on_top >> lane_numbers() & 1 != 0, stacking.beneath >> lane_numbers() & 1 != 0


def settle_stacking(context: Struct, tile: Struct) -> None:
    """The kernel that answers the tile's `STACKING`, taking one rival at a time."""
    stacking, last = tile.stacking, tile.stacking.last
    rivals = Block(stacking.left, stacking.top).load(tile.layers[OPAQUE_LAYER].face_ids)
    for rival_id, _, its_samples in by_face(rivals, stacking.samples):
        with when((last.face_id != stacking.face_id) | (last.rival_id != rival_id)):
            own, rival = Face.by_id(context, tile, stacking.face_id), Face.by_id(context, tile, rival_id)
            fill(last, face_id=stacking.face_id, rival_id=rival_id, lead=0)
            with when((lead := own.draw.rank - rival.draw.rank) != 0):
                last.lead = where(_coincide(context, tile, own, rival), lead, 0)
        stacking.on_top |= where(last.lead > 0, its_samples, 0)
        stacking.beneath |= where(last.lead < 0, its_samples, 0)


class _Primitive(NamedTuple):
    a: Vector
    b: Vector
    c: Vector
    error: Lanes
    """How far rounding may have moved those corners."""
    width: Lanes
    """In pixels."""

    @classmethod
    def of(cls, context: Struct, face: Face) -> "_Primitive":
        rows, surface = exact_eye_from_mesh(context, face.draw), face.draw.surface
        a, b, c = (Vector(*(row(point) for row in rows)) for point in map(face.point, range(3)))
        width = where(surface.point_in_pixels != 0, surface.point_size, surface.line_width)
        return cls(a, b, c, point_error(face), width.to(DOUBLE))


def _coincide(context: Struct, tile: Struct, own: Face, rival: Face) -> Lanes:
    one, other, coincide = _Primitive.of(context, own), _Primitive.of(context, rival), Scalar(False)
    is_face, is_rival_face = (each.draw.surface.primitive == FACES for each in (own, rival))
    with when(is_face != is_rival_face):
        coincide.value = _lies_in_plane(_either_of(is_face, other, one), _either_of(is_face, one, other))
    with when(~(is_face | is_rival_face)):
        coincide.value = _share_a_sheet(context, own, one, other)
        with when(~coincide.value):
            coincide.value = _share_a_sheet(context, rival, other, one) | _touch(context.lens, tile, one, other)
    result: Lanes = coincide.value
    return result


def _either_of(condition: Lanes, if_true: _Primitive, if_false: _Primitive) -> _Primitive:
    return _Primitive(*(where(condition, *pair) for pair in zip(if_true, if_false, strict=True)))


def _share_a_sheet(context: Struct, owner: Face, own: _Primitive, other: _Primitive) -> Lanes:
    """A line has no plane, but its draw has if its box is flat. Tell whether the other line lies in that."""
    centre, (x, y, z) = owner.draw.centre.vector(), owner.draw.half_size.vector()
    size, is_level, is_upright = maximum(x, y, z), z <= minimum(x, y), y <= x
    across = where(is_level | is_upright, Vector(size, 0.0, 0.0), Vector(0.0, size, 0.0))
    up = where(is_level, Vector(0.0, size, 0.0), Vector(0.0, 0.0, size))
    rows, middle = exact_eye_from_mesh(context, owner.draw), Vector(*(part.to(DOUBLE) for part in centre))
    a, b, c = (Vector(*(row(point) for row in rows)) for point in (middle, middle + across, middle + up))
    sheet = own._replace(a=a, b=b, c=c)
    is_flat: Lanes = minimum(x, y, z) <= _FLAT * size
    return is_flat & _lies_in_plane(other, sheet)


def _lies_in_plane(line: _Primitive, face: _Primitive) -> Lanes:
    """Tell whether both ends do. Beyond a face, the error of its plane grows with the barycentric coordinates."""
    to_b, to_c = face.b - face.a, face.c - face.a
    normal = cross(to_b, to_c)
    doubled_area, sides = _length(normal), _length(to_b) + _length(to_c)

    def is_in_plane(offset: Vector) -> Lanes:
        allowed = (line.error + face.error) * doubled_area + face.error * _length(offset) * sides
        return abs(dot(offset, normal)) < allowed

    return is_in_plane(line.a - face.a) & is_in_plane(line.b - face.a)


def _touch(lens: Struct, tile: Struct, one: _Primitive, other: _Primitive) -> Lanes:
    """Tell whether two segments or dots meet within their widths, by their closest points, as in Ericson."""
    along, other_along, apart = one.b - one.a, other.b - other.a, one.a - other.a
    squared, other_squared, both = dot(along, along), dot(other_along, other_along), dot(along, other_along)
    ahead, other_ahead = dot(along, apart), dot(other_along, apart)
    share = clamp((both * other_ahead - ahead * other_squared) / maximum(squared * other_squared - both * both, _TINY))
    other_share = clamp((both * share + other_ahead) / maximum(other_squared, _TINY))
    closest = one.a + along * clamp((both * other_share - ahead) / maximum(squared, _TINY))
    depth = where(lens.orthographic != 0, 1.0, abs(dot(closest, lens.forward.vector())))
    reach = _TOUCHING * (one.width + other.width) * tile.pixel_size * depth / lens.focal[1]
    meet: Lanes = _length(closest - other.a - other_along * other_share) <= reach + one.error + other.error
    return meet


def _length(vector: Vector) -> Lanes:
    """Unlike `length`, it stays in float64, which has room for the square of an area."""
    root: Lanes = sqrt(dot(vector, vector))
    return root
