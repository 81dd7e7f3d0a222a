"""Rasterising one layer of a tile."""

from engine3d.jit.control import Variable, loop, repeat_while
from engine3d.jit.functions import maximum, minimum
from engine3d.jit.lanes import Lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct
from engine3d.pipeline.blocks import Block
from engine3d.pipeline.layout import CLUSTER_BITS, CLUSTER_FACES, FACES, PAINTED, VERTEX_FLOATS
from engine3d.pipeline.raster.faces import draw_faces
from engine3d.pipeline.raster.lines import draw_lines


@inline
def first_label(tile: Struct, entry: Lanes) -> Lanes:
    """Return the label of the first face of one of the tile's entries. Label 0 stands for no face."""
    label: Lanes = (1 + entry - tile.first_entry) << CLUSTER_BITS
    return label


@kernel
def draw_patches(frame: Ref, tile: Ref, start: int, stop: int) -> None:
    """Draw the patches that a run of the tile's entries name."""
    for entry in range(start, stop):
        patch = frame.bins.patches[frame.bins.entries[entry]]
        if entry + 1 < stop:
            _prefetch(frame, frame.bins.patches[frame.bins.entries[entry + 1]])
        tile.layer, label = patch.layer, first_label(tile, entry)
        if frame.scene.surfaces[frame.scene.draws[patch.draw].surface].primitive != FACES:
            draw_lines(frame, tile, patch, label)
        elif patch.layer == PAINTED or not _hidden(tile, patch):
            draw_faces(frame, tile, patch, label)


@inline
def _prefetch(frame: Struct, patch: Struct) -> None:
    """Start loading a patch's vertices and corners, which lie far from the last one's."""
    shape = frame.scene.shapes[frame.scene.draws[patch.draw].shape]
    for index in loop(0, patch.vertex_count * VERTEX_FLOATS, 16):
        shape.vertices.prefetch(patch.first_vertex.as_index() * VERTEX_FLOATS + index)
    for offset in range(0, 3 * CLUSTER_FACES, 16):
        shape.corners.prefetch(3 * patch.first.as_index() + offset)


@inline
def _hidden(tile: Struct, patch: Struct) -> Lanes:
    """Tell whether something nearer covers every sample that a patch may touch. The nearest come first, to that end."""
    left, right = maximum(patch.left - tile.left, 0) & ~3, minimum(patch.right - tile.left, tile.width - 1)
    bottom = minimum(patch.bottom - tile.top, tile.height - 1)
    y, hidden = Variable(maximum(patch.top - tile.top, 0) & ~1, shared=True), Variable(True, shared=True)
    for _ in repeat_while(lambda: hidden.value & (y.value <= bottom)):
        covered = Variable(True)
        for x in loop(left, right + 1, 4):
            covered.value &= Block(x, y.value).load(tile.nearness) > patch.nearness
        hidden.value, y.value = covered.value.all(), y.value + 2
    result: Lanes = hidden.value
    return result
