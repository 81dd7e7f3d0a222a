"""Handing a tile's visible faces to their shading programs, one surface at a time."""

from engine3d.jit.control import when
from engine3d.jit.functions import lowest_bit
from engine3d.jit.lanes import LONG, Lanes, lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct, call
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.blocks import blocks
from engine3d.pipeline.layout import CLUSTER_FACES, TILE_SIDE
from engine3d.pipeline.raster.patches import first_label


@kernel
def shade_tile(frame: Ref, tile: Ref, start: int, stop: int) -> int:
    """Shade the samples that a run of the tile's entries won, and return how many surfaces showed."""
    _mark_seen(tile)
    seen_count, surface_count = 1, 0  # 0 ends a chain
    for entry in range(start, stop):
        faces = _take_marks(tile, first_label(tile, entry))
        if faces:
            surface = frame.scene.draws[frame.bins.patches[frame.bins.entries[entry]].draw].surface
            seen = tile.seen[seen_count]
            seen.faces, seen.entry, seen.next = faces, entry, tile.first_seen[surface]
            if not seen.next:
                tile.seen_surfaces[surface_count] = surface
                surface_count += 1
            tile.first_seen[surface] = seen_count
            seen_count += 1

    for index in range(surface_count):
        surface = tile.seen_surfaces[index]
        _give_slots(frame, tile, tile.first_seen[surface])
        call(frame.scene.surfaces[surface].program, frame, tile, frame.scene.surfaces[surface])
        link, tile.first_seen[surface] = tile.first_seen[surface], 0
        while link:
            _take_marks(tile, first_label(tile, tile.seen[link].entry))
            link = tile.seen[link].next
    return surface_count


@kernel
def _give_slots(frame: Ref, tile: Ref, link: int) -> None:
    """Number the faces of a chain of seen patches, and find the region that holds their samples."""
    slots, slot, runs, draw = tile.slots, 1, 0, -1
    left, top, right, bottom = TILE_SIDE, TILE_SIDE, 0, 0
    while link:
        seen = tile.seen[link]
        patch, label = frame.bins.patches[frame.bins.entries[seen.entry]], first_label(tile, seen.entry)
        if patch.draw != draw:
            tile.runs[runs].draw = draw = patch.draw
            tile.runs[runs].start = slot
            runs += 1
        faces, first = seen.faces, patch.first
        while faces:
            face = lowest_bit(faces)
            slots[label + face], tile.faces[slot] = slot, first + face
            faces &= faces - 1
            slot += 1
        tile.runs[runs - 1].stop = slot
        left, top = min(left, patch.left - tile.left), min(top, patch.top - tile.top)
        right, bottom = max(right, patch.right - tile.left), max(bottom, patch.bottom - tile.top)
        link = seen.next
    tile.run_count, region = runs, tile.region
    region.left, region.top = max(left, 0), max(top, 0)
    region.right, region.bottom = min(right, tile.width - 1), min(bottom, tile.height - 1)


@inline
def _mark_seen(tile: Struct) -> None:
    """Mark every label that is in the tile."""
    slots = tile.slots
    for block in blocks(0, 0, tile.width - 1, tile.height - 1):
        labels = block.load(tile.labels)
        slots[labels.lane(0)] = -1
        with when((labels != labels.lane(0)).any()):
            for label in block.each(tile.labels)[1:]:
                slots[label.as_index()] = -1


@inline
def _take_marks(tile: Struct, label: Lanes) -> Lanes:
    """Clear a patch's marks or slots, and return a bit for each face that had one."""
    faces = lanes(0, LONG)
    for face in range(0, CLUSTER_FACES, WIDTH):
        faces |= (tile.slots.load(label + face) != 0).as_bits() << face
        tile.slots.store(label + face, 0)
    return faces
