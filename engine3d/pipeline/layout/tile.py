"""One thread's working memory, for the tile that it is drawing."""

from typing import Any

from engine3d.jit.memory import span, struct
from engine3d.jit.signals import INTERPRETER
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import CLUSTER_FACES, SHADED_AT_ONCE, TILE_AREA, TILE_SIDE
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS
from engine3d.pipeline.layout.shadows import RECEIVER

PLANE = TILE_AREA + 16
"""A number for each sample, and a cache line to spare, so that planes do not all fall into the same cache sets."""

SIDE_SHIFT = 29
"""A face id is `(1 + entry) << CLUSTER_BITS | face`, by the tile's own entries; 0 is no face. Until it is shaded, its
side is stored above this many bits."""
ID_MASK = (1 << SIDE_SHIFT) - 1
NO_SIDE, BACK, FRONT = (side << SIDE_SHIFT for side in range(3))
"""Segments and dots have no side."""

FACE_ROW = 288
"""The most numbers that a face can hand to its pixels."""
POLYGON_ROOM = 16
BLOCKS = TILE_AREA // WIDTH
STACK_LEVELS = 512
"""How many fragments a sample can hold at once."""
LEVEL_STRIDE = BLOCKS + 1
"""Records from one level of the A-buffer to the next. One is spare, as in a `PLANE`."""
BACKDROP_NUMBERS = 2048
BUCKETS = 2 * TILE_AREA

_MOST_VISIBLE = TILE_AREA + WIDTH  # a face for each sample, and lanes to spare


def _planes(dtype: str, count: int = 1) -> tuple[Any, int]:
    return dtype, count * PLANE


LAYER = struct(  # a visibility buffer, and what shading makes of it
    inverse_depth=_planes("f4"), face_ids=_planes("i4"), color=_planes("f4", 3), alpha=_planes("f4")
)
OPAQUE_LAYER, BLENDED_LAYER, CENTROID_LAYER = range(3)

CENTROIDS = struct(  # see shade/centroids.py
    x=_planes("f4"),
    y=_planes("f4"),
    pixels=_planes("i4"),  # the first sample of each one's pixel
    sums=_planes("i4"),  # over its samples: of 1, of their columns and of their rows
    queue=_planes("i4"),
    waiting=_planes("i8"),
    count="i8",
)

SPARSE = struct(  # see sparse.py
    draws=_planes("i4"),  # that each sample shows, or -1
    covered=("i8", TILE_SIDE),  # for each row, a bit for each sample that shows one
    filled=("i8", TILE_SIDE),  # the same for those that are not shaded, but filled in
)

PROJECTED_VERTEX = struct(x="i4", y="i4", inverse_depth="f4", outcode="i4")  # in subpixels from the tile's corner

POLYGON_CORNER = struct(clip=("f8", 4), projected="i8")  # its projected vertex, or -1


def _for_each_face(dtype: str, *names: str) -> dict[str, Any]:
    return dict.fromkeys(names, (dtype, CLUSTER_FACES))


SMALL_TRIANGLES = struct(  # of one cluster. Their planes start from `sample`, the first in their boxes
    **_for_each_face("i4", "sample", "last_sample", "face_id"),
    **_for_each_face("f4", "tolerance"),
    inverse_depth=struct(**_for_each_face("f4", "value", "step_x", "step_y")),
    edges=(struct(**_for_each_face("i4", "value", "step_x", "step_y")), 3),
)

STRIP = struct(  # see `raster.strips.Strip`
    box=("i8", 4), edges=("i4", 9), inverse_depth=("f4", 3), tolerance="f4", face_id="i4"
)

LINE = struct(start=("f4", 3), end=("f4", 3), radius="f4")  # in samples from the tile's corner, and inverse depth

ROUNDING = struct(  # see raster/rounding.py
    origin_error="f4", in_depth=("f4", 3), sideways=("f4", 2), widest=("f4", 2), sample_width=("f4", 2)
)

STACKING = struct(  # a question for raster/stacking.py, and its answer
    kernel="u8",  # 0 until the tile has had something with a draw order
    **dict.fromkeys(("left", "top", "samples", "on_top", "beneath"), "i8"),  # a block, and bits for its samples
    face_id="i4",
    last=struct(face_id="i4", rival_id="i4", lead="i4"),  # in rank, or 0 if the two do not coincide
)

FRAGMENTS = struct(  # one for each sample of a block
    inverse_depth=("f4", WIDTH), priority=("i4", WIDTH), face_id=("i4", WIDTH), tolerance=("f4", WIDTH)
)

A_BUFFER = struct(  # see raster/a_buffer.py
    records=span(FRAGMENTS),  # by level, then block
    heights=("i4", BLOCKS),
    counts=("i4", TILE_AREA),  # by block, then lane
    blended_to=(FRAGMENTS, BLOCKS),  # a round takes the fragments behind these
    kept_to=(FRAGMENTS, BLOCKS),  # and up to these
    has_bounds="i4",  # whether those two are set: only once a stack has been full
    in_use="i4",  # whether this round has any fragments
    again="i4",  # whether another round is needed
    round="i4",
)

MOST_TAPS = 8
"""In one mip level of a map."""

TAP = struct(  # a bilinear one, for each lane
    starts=("i4", SHADED_AT_ONCE),
    right=("i4", SHADED_AT_ONCE),
    weights=("i4", 2 * SHADED_AT_ONCE),  # of the lower and the upper pair of texels
    level="i8",
)

LOOKUP = struct(  # what a shading program and the kernel in anisotropy.py hand each other
    footprints=("f4", 2 * 6 * SHADED_AT_ONCE),  # for each UV set: u and v, their steps along x, and those along y
    texel=("f4", 4 * SHADED_AT_ONCE),
    placing="i8",  # that of the texture which the taps were listed for, or 0
    tap_count="i8",
    is_sparse="i8",  # whether the picture's shading is. Then one tap is enough
    scale=("f4", SHADED_AT_ONCE),  # from the sum of the taps to the texel
    taps=(TAP, 32 * MOST_TAPS),
)

REGION = struct(left="i4", top="i4", right="i4", bottom="i4", stride="i8")

VISIBLE_ENTRY = struct(faces="i8", entry="i4", next="i4")  # one that won samples, with a bit for each face that did

RUN = struct(draw="i4", start="i4", stop="i4")  # the slots that one draw's faces take

TILE = struct(
    layers=(LAYER, 3),
    centroids=CENTROIDS,
    samples=_planes("i4"),  # packed colours: the background, until the tile is resolved
    blended_color=_planes("f4", 3),  # of the see-through layers, multiplied by their alpha
    transmittance=_planes("f4"),
    geometry=struct(**{name: _planes(output.dtype, output.channels) for name, output in GEOMETRY_OUTPUTS.items()}),
    geometry_settled=_planes("i4"),  # the face id that has settled each sample, or 0
    filter_rows=("i4", 2 * TILE_SIDE),
    backdrop_nodes=("f4", BACKDROP_NUMBERS),  # see backdrop/grid.py
    # The rasteriser's.
    projected=(PROJECTED_VERTEX, 256),
    shortlist=("i4", CLUSTER_FACES + WIDTH),  # of the cluster's faces
    small=SMALL_TRIANGLES,
    a_buffer=A_BUFFER,
    polygons=(POLYGON_CORNER, 2 * POLYGON_ROOM),
    strip=STRIP,
    line=LINE,
    rounding=ROUNDING,
    last_tie=struct(face_id="i4", rival_id="i4", crossing="i4", wins="i4"),  # see raster/ties.py
    stacking=STACKING,
    queue="i4",  # these are of the cluster being rasterised
    handedness="i4",  # 0 for segments and dots
    sides=("i4", 2),  # that of a face that runs counter-clockwise on the screen, and of one that runs clockwise
    two_sided="i4",
    entry="i8",
    priority="i4",
    rank="i4",
    fragment_kernel="u8",
    depth_bias=("f4", 2),
    has_faces="i4",  # whether any has been rasterised
    # What is handed to a shading program. A face's slot is its row in `faces` and `face_rows`.
    slots=span("i2"),  # by face id: -1 if visible, the slot while its surface is shaded, else 0
    entry_marks=span("u1"),  # by 1 + entry: whether any of its faces is visible
    buckets=("i4", BUCKETS),  # a hash table from a surface to the last of its visible entries
    used_buckets=("i4", _MOST_VISIBLE),
    visible=(VISIBLE_ENTRY, _MOST_VISIBLE),
    runs=(RUN, _MOST_VISIBLE),
    faces=("i4", _MOST_VISIBLE + WIDTH),
    face_rows=("f4", FACE_ROW * (_MOST_VISIBLE + WIDTH)),
    gathered=("f4", FACE_ROW * 2 * WIDTH),
    lookup=LOOKUP,
    receiver=RECEIVER,
    run_count="i8",
    region=REGION,  # the samples that it need look at
    layer="i4",
    has_sample_colors="i4",  # whether any surface of the layer last shaded was shaded at every sample
    # The tile itself.
    left="i4",
    top="i4",
    width="i4",
    height="i4",
    pixel_size="f4",  # these two are as in `LENS`, but just here
    gap="f4",
    first_entry="i8",
    end_entry="i8",
    has_blended="i4",
    clock="i8",  # when the stage in hand began
    work="i8",  # since the last look for signals: see cancelling.py
    interpreter=INTERPRETER,
    sparse=SPARSE,
)
