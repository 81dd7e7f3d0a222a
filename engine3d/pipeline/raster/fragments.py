"""The fragment kernels, one for each render queue but OPAQUE. They scan the tile's stored strip."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, Variable, continue_if, when
from engine3d.jit.functions import maximum
from engine3d.jit.lanes import FLOAT, Lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import lane_x, lane_y
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.projecting import Interpolator, evaluate, uvs_for
from engine3d.pipeline.raster import a_buffer
from engine3d.pipeline.raster.depth_test import depth_test, draw_contested, write
from engine3d.pipeline.raster.face_ids import Face
from engine3d.pipeline.raster.strips import Covered, Strip
from engine3d.pipeline.sampling import masked, sample, transformed, uv_and_level

_HALF_A_LEVEL = 0.5 / 255


def paint(context: Struct, tile: Struct) -> None:
    """For the Z_SORTED queue: write all that is within the far plane."""
    strip, far = Strip.load(tile), context.lens.least_inverse_depth
    for block, inside, inverse_depth in strip.scan():
        write(tile, strip, (block, inside & (inverse_depth > far), inverse_depth))


def draw_line_over_faces(context: Struct, tile: Struct) -> None:
    """For the LINES queue, in a tile that has faces or a draw order."""
    draw_contested(context, tile, lines=True)


def collect_fragments(context: Struct, tile: Struct) -> None:
    """For the BLENDED queue: push all that passes the depth test."""
    strip = Strip.load(tile)
    a_buffer.begin_round(tile)
    for covered in strip.scan():
        _, passed, _ = result = depth_test(context, tile, strip, covered, lines=True)
        continue_if(~passed.any())
        a_buffer.push(tile, strip.face_id, strip.tolerance, result)


def alpha_test(context: Struct, tile: Struct) -> None:
    """For the CUT_OUT queue: drop the holes, write the solid parts as opaque, and push the soft edges."""
    strip = Strip.load(tile)
    for (block, unhidden, inverse_depth), alpha in _alphas(context, tile, strip):
        solid, soft = alpha > 1 - _HALF_A_LEVEL, (alpha > _HALF_A_LEVEL) & (alpha <= 1 - _HALF_A_LEVEL)
        with when((unhidden & soft).any()):
            a_buffer.begin_round(tile)
            covered = block, unhidden & soft, inverse_depth
            passed = depth_test(context, tile, strip, covered, lines=False)
            a_buffer.push(tile, strip.face_id, strip.tolerance, passed)
        with when(tile.a_buffer.round == 0):
            covered = block, unhidden & solid, inverse_depth
            write(tile, strip, depth_test(context, tile, strip, covered, lines=False))


def alpha_test_depths(context: Struct, tile: Struct) -> None:
    """For what is see-through in a depth map: write where its texture and its points are more than half there."""
    strip, depths = Strip.load(tile), tile.layers[OPAQUE_LAYER].inverse_depth
    for (block, unhidden, inverse_depth), alpha in _alphas(context, tile, strip):
        block.store(depths, maximum(inverse_depth, block.load(depths)), mask=unhidden & (alpha >= 0.5))


def _alphas(context: Struct, tile: Struct, strip: Strip) -> Iterator[tuple[Covered, Lanes]]:
    """Loop over the blocks in which a strip may show, with the alpha that its texture and its points give it."""
    face = Face.by_id(context, tile, strip.face_id)
    surface, interpolator = face.draw.surface, Interpolator([face.exact_corner(tile, corner) for corner in range(3)])
    vertices, uvs = [face.vertex(corner) for corner in range(3)], uvs_for(face.shape, surface.texture.uv_set)
    corner_uvs, corner_alphas = Scalar(((0.0, 0.0),) * 3), Scalar((1.0, 1.0, 1.0))
    with when(uvs.length > 0):
        corner_uvs.value = tuple((uvs[2 * vertex], uvs[2 * vertex + 1]) for vertex in vertices)
    with when(has_point_alphas := face.shape.vertices.alpha.length > 0):
        corner_alphas.value = tuple(face.shape.vertices.alpha[vertex] for vertex in vertices)
    own_uvs = [transformed(surface.texture, uv) for uv in corner_uvs.value]
    ones, weighted, *planes = (
        Vector(*(part.to(FLOAT) for part in plane))
        for plane in (
            interpolator.barycentrics[0],
            interpolator.plane(corner_alphas.value),
            *interpolator.uv_planes(own_uvs, affine=surface.affine != 0),
        )
    )
    for block, inside, inverse_depth in strip.scan():
        unhidden = inside & (inverse_depth - block.load(tile.layers[OPAQUE_LAYER].inverse_depth) >= -strip.tolerance)
        continue_if(~unhidden.any())
        x, y, alpha = lane_x().to(FLOAT) + block.left, lane_y().to(FLOAT) + block.top, Variable(1.0)
        with when(surface.texture_alpha != 0):
            (u, v), level = uv_and_level(surface.texture, planes, x, y)
            _, alpha.value = sample(surface.texture, u, v, level)
        with when(has_point_alphas):
            alpha.value *= evaluate(weighted, x, y) / evaluate(ones, x, y)
        yield (block, unhidden, inverse_depth), masked(surface, alpha.value)
