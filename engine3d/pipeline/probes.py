"""Reading a tile for a lens with distortion, whose pixels lie here and there among a pinhole's samples."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, continue_if, loop, when
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import FACES, TILE_BITS, TILE_SIDE
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS
from engine3d.pipeline.layout.tile import PLANE
from engine3d.pipeline.projecting import Interpolator, evaluate
from engine3d.pipeline.raster.face_ids import Face


def probes_in(context: Struct, tile: Struct) -> Iterator[tuple[Struct, Lanes, Lanes]]:
    """Loop over the `PROBE`s in the tile, or in the square in hand of it, each with its sample's x and y."""
    probes, index = context.probes, (tile.top >> TILE_BITS) * context.tiling.columns + (tile.left >> TILE_BITS)
    for place in loop(probes.starts[index], probes.starts[index + 1]):
        probe = probes.points[place]
        x, y = probe.x - (tile.left & TILE_SIDE - 1), probe.y - (tile.top & TILE_SIDE - 1)
        continue_if(x | y | tile.width - 1 - x | tile.height - 1 - y < 0)
        yield probe, x, y


def probe_geometry(context: Struct, tile: Struct) -> None:
    """The kernel that writes the G-buffer's nearest sample to each probe's pixel. A face's depth is that at the ray."""
    zero = lanes(0, DOUBLE)
    known_id, plane, limits = Scalar(0), Scalar(Vector(zero, zero, zero)), Scalar((zero, zero))
    for probe, x, y in probes_in(context, tile):
        sample, pixel = y * TILE_SIDE + x, probe.row * context.probes.width + probe.column
        for name, output in GEOMETRY_OUTPUTS.items():
            with when((image := getattr(context.outputs, name)).length > 0):
                for channel in range(output.channels):
                    image[output.channels * pixel + channel] = getattr(tile.geometry, name)[channel * PLANE + sample]
        continue_if(((face_id := tile.geometry_settled[sample]) == 0) | (context.outputs.depth.length == 0))
        face = Face.by_id(context, tile, face_id)
        continue_if(face.draw.surface.primitive != FACES)
        with when(face_id != known_id.value):
            known_id.value, (plane.value, limits.value) = face_id, _inverse_depths(context, tile, face)
        at_ray = evaluate(plane.value, x + probe.offset[0], y + probe.offset[1])
        context.outputs.depth[pixel] = 1 / clamp(at_ray, *limits.value)


def _inverse_depths(context: Struct, tile: Struct, face: Face) -> tuple[Vector, tuple[Lanes, Lanes]]:
    """Return a face's plane, and the least and the most on it: a ray just beside the face may meet that anywhere."""
    lens, corners = context.lens, [face.exact_corner(tile, corner) for corner in range(3)]
    nearest = lens.most_inverse_depth
    each = [where(corner.z < corner.w * nearest, corner.z / corner.w, nearest) for corner in corners]
    least = maximum(minimum(*each), lens.least_inverse_depth)
    return Interpolator(corners).inverse_depth(), (least, maximum(*each))
