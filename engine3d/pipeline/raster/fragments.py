"""The fragment kernels, one for each render queue but OPAQUE. They scan the tile's stored strip."""

from engine3d.jit.control import Scalar, continue_if, when
from engine3d.jit.lanes import FLOAT
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import lane_x, lane_y
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.projecting import Interpolator, read_attribute
from engine3d.pipeline.raster import a_buffer
from engine3d.pipeline.raster.depth_test import depth_test, draw_contested, write
from engine3d.pipeline.raster.face_ids import Face
from engine3d.pipeline.raster.strips import Strip
from engine3d.pipeline.sampling import sample, uv_and_level

_HALF_A_LEVEL = 0.5 / 255


def paint(context: Struct, tile: Struct) -> None:
    """For the Z_SORTED queue: write all that is within the far plane."""
    strip, far = Strip.load(tile), context.lens.least_inverse_depth
    for block, inside, inverse_depth in strip.scan():
        write(tile, strip, (block, inside & (inverse_depth > far), inverse_depth))


def draw_line_over_faces(context: Struct, tile: Struct) -> None:
    """For the LINES queue, in a tile that has faces."""
    draw_contested(context, tile, lines=True)


def collect_fragments(context: Struct, tile: Struct) -> None:
    """For the BLENDED queue: push all that passes the depth test."""
    strip = Strip.load(tile)
    a_buffer.begin_round(tile)
    for covered in strip.scan():
        _, passed, _ = result = depth_test(context, tile, strip, covered, lines=True)
        continue_if(~passed.any())
        a_buffer.push(tile, strip, result)


def alpha_test(context: Struct, tile: Struct) -> None:
    """For the CUT_OUT queue: drop the texture's holes, write its solid parts as opaque, and push its soft edges."""
    strip = Strip.load(tile)
    face = Face.by_id(context, tile, strip.face_id)
    texture, planes = face.draw.surface.maps.texture, _uv_planes(tile, face)
    for block, inside, inverse_depth in strip.scan():
        unhidden = inside & (inverse_depth - block.load(tile.layers[OPAQUE_LAYER].inverse_depth) >= -strip.tolerance)
        continue_if(~unhidden.any())
        x, y = lane_x().to(FLOAT) + block.left, lane_y().to(FLOAT) + block.top
        (u, v), level = uv_and_level(texture, planes, x, y)
        _, alpha = sample(texture, u, v, level)
        solid, soft = alpha > 1 - _HALF_A_LEVEL, (alpha > _HALF_A_LEVEL) & (alpha <= 1 - _HALF_A_LEVEL)
        with when((unhidden & soft).any()):
            a_buffer.begin_round(tile)
            covered = block, unhidden & soft, inverse_depth
            a_buffer.push(tile, strip, depth_test(context, tile, strip, covered, lines=False))
        with when(tile.a_buffer.round == 0):
            covered = block, unhidden & solid, inverse_depth
            write(tile, strip, depth_test(context, tile, strip, covered, lines=False))


def _uv_planes(tile: Struct, face: Face) -> list[Vector]:
    interpolator = Interpolator([face.exact_corner(tile, corner) for corner in range(3)])
    uvs = Scalar(((0.0, 0.0),) * 3)
    with when(face.shape.vertices.uv.length > 0):
        uvs.value = tuple(tuple(read_attribute(face.shape, "uv", face.vertex(corner))) for corner in range(3))
    planes = interpolator.uv_planes(uvs.value, affine=face.draw.surface.affine != 0)
    return [Vector(*(part.to(FLOAT) for part in plane)) for plane in planes]
