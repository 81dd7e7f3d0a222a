"""Reading a tile for a lens with distortion, whose pixels lie here and there among a pinhole's samples."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, break_if, continue_if, loop, when
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, INT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import clear
from engine3d.pipeline.layout import FACES, TILE_AREA, TILE_BITS, TILE_SIDE
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS
from engine3d.pipeline.layout.tile import BLENDED_LAYER, CENTROID_LAYER, PLANE
from engine3d.pipeline.projecting import Interpolator, evaluate
from engine3d.pipeline.raster.face_ids import Face
from engine3d.pipeline.shade.centroids import end_list


def probes_in(context: Struct, tile: Struct) -> Iterator[tuple[Struct, Lanes, Lanes]]:
    """Loop over the `PROBE`s in the tile, or in the square in hand of it, each with its sample's x and y."""
    probes, index = context.probes, (tile.top >> TILE_BITS) * context.tiling.columns + (tile.left >> TILE_BITS)
    for place in loop(probes.starts[index], probes.starts[index + 1]):
        probe = probes.points[place]
        x, y = probe.x.to(INT) - tile.left, probe.y.to(INT) - tile.top
        continue_if(x | y | tile.width - 1 - x | tile.height - 1 - y < 0)
        yield probe, x, y


def list_probes(context: Struct, tile: Struct) -> None:
    """The kernel that lists the probes' samples of the layer in hand, in place of centroids: only they are shaded."""
    count = Scalar(0)
    for _, x, y in probes_in(context, tile):
        break_if(count.value == TILE_AREA)
        list_sample(tile, x, y, count)
    end_list(tile, count.value, (tile.centroids.x, tile.centroids.y))


def list_sample(tile: Struct, x: Lanes, y: Lanes, count: Scalar) -> None:
    """Add a sample of the layer in hand to the list, if it shows a face."""
    layer, listed, centroids = tile.layers[tile.layer], tile.layers[CENTROID_LAYER], tile.centroids
    place, sample = count.value, y * TILE_SIDE + x
    centroids.x[place], centroids.y[place], centroids.pixels[place] = x, y, sample
    listed.face_ids[place], listed.inverse_depth[place] = layer.face_ids[sample], layer.inverse_depth[sample]
    count.value = place + (layer.face_ids[sample] != 0)


def spread_probes(context: Struct, tile: Struct) -> None:
    """The kernel that gives those samples their colours and alpha. The others block all further layers."""
    layer, listed = tile.layers[tile.layer], tile.layers[CENTROID_LAYER]
    with when(tile.layer == BLENDED_LAYER):
        clear(tile, layer.alpha, 1.0)
    for place in loop(0, tile.centroids.count):
        sample = tile.centroids.pixels[place].as_index()
        layer.alpha[sample] = listed.alpha[place]
        for plane in range(0, 3 * PLANE, PLANE):
            layer.color[plane + sample] = listed.color[plane + place]


def probe_colors(context: Struct, tile: Struct) -> None:
    """The kernel that writes the nearest sample's colour and alpha to each probe's pixel."""
    for probe, x, y in probes_in(context, tile):
        packed, pixel = tile.samples[y * TILE_SIDE + x], probe.row * context.probes.width + probe.column
        for channel in range(3):
            context.outputs.color[3 * pixel + channel] = packed >> 8 * channel
        context.outputs.alpha[pixel] = packed >> 24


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
        at_ray = evaluate(plane.value, probe.x - tile.left - 0.5, probe.y - tile.top - 0.5)
        context.outputs.depth[pixel] = 1 / clamp(at_ray, *limits.value)


def _inverse_depths(context: Struct, tile: Struct, face: Face) -> tuple[Vector, tuple[Lanes, Lanes]]:
    """Return a face's plane, and the least and the most on it: a ray just beside the face may meet that anywhere."""
    lens, corners = context.lens, [face.exact_corner(tile, corner) for corner in range(3)]
    nearest = lens.most_inverse_depth
    each = [where(corner.z < corner.w * nearest, corner.z / corner.w, nearest) for corner in corners]
    least = maximum(minimum(*each), lens.least_inverse_depth)
    return Interpolator(corners).inverse_depth(), (least, maximum(*each))
