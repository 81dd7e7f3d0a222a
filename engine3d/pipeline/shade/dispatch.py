"""Handing the visible faces of a layer to their shading programs, one surface at a time."""

from collections.abc import Iterator

from engine3d.jit.calls import call
from engine3d.jit.control import Scalar, break_if, forever, loop, otherwise, repeat_while, set_bits, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import LONG, Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.blocks import all_samples, blocks
from engine3d.pipeline.layout import CLUSTER_BITS, CLUSTER_FACES, FACES, TILE_AREA, TILE_SIDE
from engine3d.pipeline.layout.tile import BLENDED_LAYER, BUCKETS, CENTROID_LAYER, ID_MASK
from engine3d.pipeline.raster.face_ids import cluster_at, first_face_id


def shade_layer(context: Struct, tile: Struct, layer: int) -> None:
    """Shade the samples of a layer that show a face; or a list of centroids, with antialiasing, or of probes."""
    has_list, antialiased = context.multisampling.find != 0, context.lens.sample_bits > 0
    fill(tile, layer=layer, has_sample_colors=0)
    with when(has_list):
        call(context.multisampling.find, context, tile)
        _take_centroids(tile)
    with otherwise():
        fill(tile.region, left=0, top=0, right=tile.width - 1, bottom=tile.height - 1, stride=TILE_SIDE)
    _mark_visible(tile)
    for index in loop(0, _group_by_surface(context, tile)):
        bucket = tile.used_buckets[index]
        chain, tile.buckets[bucket] = tile.buckets[bucket], 0
        surface = _draw_of(context, tile.visible[chain].entry).surface
        tile.layer = layer
        _give_slots(context, tile, chain)
        with when(where(antialiased, surface.per_sample == 0, has_list)):
            _take_centroids(tile)
        with otherwise():
            with when(antialiased):
                _take_samples(tile)
            tile.has_sample_colors = 1
        # Alpha decides whether a see-through sample counts for the G-buffer, so that needs the mode too.
        with when((context.wants_color != 0) | (layer == BLENDED_LAYER)):
            call(surface.program, context, tile, surface)
            if layer == BLENDED_LAYER:
                with when(surface.alpha_program != 0):
                    call(surface.alpha_program, context, tile, surface)
        with when(context.wants_geometry != 0):
            call(context.geometry.programs[surface.primitive != FACES], context, tile, surface)
        for visible in _links(tile, chain):
            _take_marks(tile, first_face_id(tile, visible.entry))
        tile.work += TILE_AREA
    tile.layer = layer


def _take_centroids(tile: Struct) -> None:
    """Make the list of centroids the layer in hand."""
    tile.layer = CENTROID_LAYER
    fill(tile.region, left=0, top=0, right=3, bottom=tile.centroids.count - 1 >> 2, stride=4)


def _take_samples(tile: Struct) -> None:
    """Take the surface in hand off the list of centroids, and ready the layer of samples for it."""
    listed, face_ids = tile.layers[CENTROID_LAYER].face_ids, tile.layers[tile.layer].face_ids
    for place in loop(0, tile.centroids.count):
        listed[place] = where(tile.slots[listed[place].as_index()] > 0, 0, listed[place])
    with when(tile.has_sample_colors == 0):
        for index in all_samples(tile):
            face_ids.store(index, face_ids.load(index) & ID_MASK)


def _mark_visible(tile: Struct) -> None:
    """Take the sides off the face ids of the layer in hand, and mark each id and its entry."""
    layer, region, slots, entry_marks = tile.layers[tile.layer], tile.region, tile.slots, tile.entry_marks

    def mark(face_id: Lanes) -> None:
        slots[face_id.as_index()], entry_marks[face_id.as_index() >> CLUSTER_BITS] = -1, 1

    for block in blocks(0, 0, region.right, region.bottom, region.stride):
        block.store(layer.face_ids, face_ids := block.load(layer.face_ids) & ID_MASK)
        mark(face_ids.lane(0))
        with when((face_ids != face_ids.lane(0)).any()):
            for face_id in block.each(layer.face_ids)[1:]:
                mark(face_id)


def _group_by_surface(context: Struct, tile: Struct) -> Lanes:
    """Chain the marked entries of each surface from its bucket. Return how many surfaces there are."""
    count, surface_count = Scalar(1), Scalar(0)  # link 0 ends a chain
    for start in loop(0, tile.end_entry - tile.first_entry, WIDTH):
        marked = (tile.entry_marks.load(1 + start) != 0).as_bits()
        tile.entry_marks.store(1 + start, 0)
        for lane in set_bits(marked):
            entry = tile.first_entry + start + lane
            bucket = _bucket_of(context, tile, _draw_of(context, entry).surface_hash)
            faces = _take_marks(tile, first_face_id(tile, entry))
            fill(tile.visible[count.value], faces=faces, entry=entry, next=tile.buckets[bucket])
            with when(tile.buckets[bucket] == 0):
                tile.used_buckets[surface_count.value] = bucket
                surface_count.value += 1
            tile.buckets[bucket] = count.value
            count.value += 1
    result: Lanes = surface_count.value
    return result


def _draw_of(context: Struct, entry: Lanes) -> Struct:
    draw: Struct = context.draws[cluster_at(context, entry).draw]
    return draw


def _bucket_of(context: Struct, tile: Struct, surface_hash: Lanes) -> Lanes:
    """Find a surface's bucket, or an empty one, by linear probing."""
    bucket = Scalar(surface_hash & BUCKETS - 1)
    for _ in forever():
        break_if((chain := tile.buckets[bucket.value]) == 0)
        break_if(_draw_of(context, tile.visible[chain].entry).surface_hash == surface_hash)
        bucket.value = bucket.value + 1 & BUCKETS - 1
    result: Lanes = bucket.value
    return result


def _links(tile: Struct, chain: Lanes) -> Iterator[Struct]:
    link = Scalar(chain)
    for _ in repeat_while(lambda: link.value != 0):
        visible = tile.visible[link.value]
        link.value = visible.next
        yield visible


def _give_slots(context: Struct, tile: Struct, chain: Lanes) -> None:
    """Number the faces of a chain of visible entries, and find the region that holds their samples."""
    slots, slot, run_count, draw = tile.slots, Scalar(1), Scalar(0), Scalar(-1)
    low, high = Scalar((TILE_SIDE, TILE_SIDE)), Scalar((0, 0))
    for visible in _links(tile, chain):
        cluster, first_id = cluster_at(context, visible.entry), first_face_id(tile, visible.entry)
        with when(cluster.draw != draw.value):
            draw.value = cluster.draw
            fill(tile.runs[run_count.value], draw=cluster.draw, start=slot.value)
            run_count.value += 1
        first_face = cluster.first_face
        for face in set_bits(visible.faces):
            slots[first_id + face], tile.faces[slot.value] = slot.value, first_face + face
            slot.value += 1
        tile.runs[run_count.value - 1].stop = slot.value
        low.value = minimum(low.value, (cluster.left - tile.left, cluster.top - tile.top))
        high.value = maximum(high.value, (cluster.right - tile.left, cluster.bottom - tile.top))
    tile.run_count = run_count.value
    (left, top), (right, bottom) = maximum(low.value, (0, 0)), minimum(high.value, (tile.width - 1, tile.height - 1))
    fill(tile.region, left=left, top=top, right=right, bottom=bottom, stride=TILE_SIDE)


def _take_marks(tile: Struct, first_id: Lanes) -> Lanes:
    """Clear the marks or slots of an entry's faces, and return a bit for each face that had one."""
    faces = lanes(0, LONG)
    for face in range(0, CLUSTER_FACES, WIDTH):
        faces |= (tile.slots.load(first_id + face) != 0).as_bits() << face
        tile.slots.store(first_id + face, 0)
    return faces
