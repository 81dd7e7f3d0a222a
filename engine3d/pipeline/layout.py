"""All that Python and the compiled stages share. Each struct is declared here once, for both sides.

Screen positions are in samples, with sample centres at whole numbers. Depth is kept as *nearness*, which is linear on
the screen and grows towards the eye: 1 / depth in perspective, so there is no far plane, and -depth if orthographic.
"""

from engine3d.jit.memory import span, struct

TILE_BITS = 6
TILE_SIDE = 1 << TILE_BITS
TILE_AREA = TILE_SIDE * TILE_SIDE
CLUSTER_BITS = 6
CLUSTER_FACES = 1 << CLUSTER_BITS
SUBPIXEL_BITS = 8
SUBPIXELS = 1 << SUBPIXEL_BITS
INDEX_BITS = 27
"""A sort key has a patch's index in this many low bits."""
GUARD = 8192
"""Corners are rasterised only within this many samples of the tile, so that edge values fit 32 bits."""
FACE_ROW = 256
"""The most numbers that a face can hand to its pixels."""

FACES, SEGMENTS, DOTS = range(3)
"""Primitives. All are stored as three corners: a segment as (a, b, a), a dot as (a, a, a)."""
PAINTED, OPAQUE, BLENDED = range(3)
"""Layers, in the order drawn: z-sorted, depth-tested, see-through."""
FRESH, KEEPING, REUSING = range(3)
"""What a frame does with a fixed view's scenery."""

VERTEX_FLOATS = 8
"""Position, normal and UV."""
CLUSTER_FLOATS = 12
"""Centre, half size, and the axis and sine of a cone round the normals; then, as ints, its run of vertices."""

MIP_LEVEL = struct(texels=span("i4"), stride="i4", width="f4", height="f4")  # see flatten/mipmaps.py

TEXTURE = struct(levels=span(MIP_LEVEL), width="f4", height="f4", last_level="f4", nearest="i4", wrap="i4")

SURFACE = struct(  # a material, as one mode draws it on one kind of primitive
    program="u8",
    primitive="i4",
    blends="i4",
    two_sided="i4",
    color=("f4", 3),
    specular=("f4", 3),
    emissive=("f4", 3),
    shininess="f4",
    least_gloss="f4",  # (n·h)² below which a highlight is too faint to show
    opacity="f4",
    reflectivity="f4",
    line_width="f4",
    texture=TEXTURE,
    environment=TEXTURE,
    params=span("f4"),
)

SHAPE = struct(  # the primitives of one mesh that have one material
    vertices=span("f4"),  # relative to `origin`
    colors=span("f4"),
    corners=span("i4"),
    clusters=span("f4"),
    cluster_count="i4",
    face_count="i4",
    origin=("f8", 3),
    centre=("f4", 3),
    half_size=("f4", 3),
)

DRAW = struct(object="i4", id="i4", shape="i4", surface="i4", z_buffer="i4", moves="i4")

PLACEMENT = struct(  # a draw in one frame
    screen_from_mesh=("f4", 16),  # rows x, y, w, n: the position is (x, y) / w and the nearness n / w
    exact=("f8", 16),  # the same, for clipping
    eye_from_mesh=("f4", 12),  # world axes, with the eye as the origin
    normal_matrix=("f4", 9),
    viewpoint=("f4", 4),  # the eye in mesh space, homogeneous
    handedness="f4",  # -1 if mirrored
)

PATCH = struct(  # a run of faces that may be seen, with their run of vertices and the samples that they may touch
    draw="i4",
    first="i4",
    first_vertex="i4",
    count="u1",
    vertex_count="u1",
    layer="u1",
    safe="u1",  # whether it is known to need no clipping
    nearness="f4",
    left="i4",
    top="i4",
    right="i4",
    bottom="i4",
)

LIGHT = struct(
    color=("f4", 3),
    vector=("f4", 3),  # towards a directional light, or from the eye to any other
    axis=("f4", 3),
    cone_edge="f4",
    cone_slope="f4",
    fade_end="f4",
    fade_slope="f4",
)

LENS = struct(
    width="i4",
    height="i4",
    sample_bits="i4",  # log2 of the samples along a pixel's side
    orthographic="i4",
    eye=("f8", 3),
    right=("f8", 3),
    down=("f8", 3),
    forward=("f8", 3),
    focal=("f8", 2),
    centre=("f8", 2),
    most_nearness="f4",
    least_nearness="f4",
)

LIGHTING = struct(
    lights=span(LIGHT),
    directional="i4",  # how many of the lights, which come first
    ambient=("f4", 3),
    depth_range=("f8", 2),
    time="f8",
)

SCENE = struct(matrices=span("f8"), draws=span(DRAW), shapes=span(SHAPE), surfaces=span(SURFACE), z_sort="i4")

BINS = struct(
    placements=span(PLACEMENT),
    patches=span(PATCH),
    keys=span("i8"),
    spare_keys=span("i8"),
    starts=span("i8"),  # where each tile's entries begin
    entries=span("i4"),
    patch_count="i8",
    entry_count="i8",
    fullest="i8",  # the most entries that a tile has
)

EFFECT = struct(  # in the frame of the classic formulas, with the shape's radius or height as the unit of length
    texture=TEXTURE,
    eye=("f4", 3),
    right=("f4", 3),
    down=("f4", 3),
    forward=("f4", 3),
    world_from_effect=("f4", 9),
    unit="f4",  # in the world
    near="f4",
    far="f4",
    weights=("f4", 3),  # of x², y² and z²: see backdrop/surface.py
    ring_share="f4",
    ring_radius="f4",
    ring_repeats="f4",  # of the texture, round the ring
    ripple_share="f4",
    ripple="f4",
    ripple_rate="f4",  # radians to the unit
    ripple_phase="f4",  # at the eye
    repeats="f4",  # of the texture, to the unit
    eye_repeats=("f4", 3),
    second_share="f4",  # of a blend's two shapes
    fog_rate="f4",
    fog_color=("f4", 3),
)

BACKGROUND = struct(
    image=span("i4"),  # a packed colour for each pixel, or empty
    color="i4",
    transparent="i4",
    effect=span(EFFECT),
    program="u8",  # draws the effect's colour and nearness into a tile; 0 if there is none
)

SCENERY = struct(colors=span("i4"), nearness=span("f4"), use="i4", tied="i4")  # kept tile after tile

PICTURE = struct(color=span("u1"), alpha=span("u1"))

MEASURES = struct(  # written in place of the picture; padded to whole tiles
    depth=span("f4"), ids=span("i4"), normals=span("f4"), stride="i8"
)

TILING = struct(columns="i8", count="i8", next=("i8", 1))  # threads claim the next tile to draw

FRAME = struct(
    lens=LENS,
    lighting=LIGHTING,
    scene=SCENE,
    bins=BINS,
    background=BACKGROUND,
    scenery=SCENERY,
    picture=PICTURE,
    measures=MEASURES,
    tiling=TILING,
)

_MOST_SEEN = TILE_AREA + 8  # a face for each sample, and lanes to spare

REGION = struct(left="i4", top="i4", right="i4", bottom="i4")

SEEN = struct(faces="i8", entry="i4", next="i4")  # a patch that won samples, with a bit for each face that did

RUN = struct(draw="i4", start="i4", stop="i4")  # the slots that one draw's faces take

TILE = struct(  # one thread's working memory
    nearness=("f4", TILE_AREA),
    labels=("i4", TILE_AREA),  # the face that each sample shows: see raster/patches.py
    colors=("i4", TILE_AREA),
    # See-through surfaces are peeled off front to back, a layer at a time.
    opaque_nearness=("f4", TILE_AREA),
    peeled_nearness=("f4", TILE_AREA),
    peeled_labels=("i4", TILE_AREA),
    glass=("f4", 3 * TILE_AREA),
    clearness=("f4", TILE_AREA),
    # What the rasteriser works on.
    projected=("i4", 4 * 256),  # a patch's vertices: x, y, the bits of the nearness, and flags
    specks=("f4", 4 * 8),  # eight tiny faces: nearness, its two steps, and the bits of the first sample's index
    polygon=("f8", 2 * 16 * 5),
    # What is handed to a shading program. A face's slot is its row in `faces` and `face_rows`.
    slots=span("i2"),  # by label: -1 if seen, the slot while its surface is shaded, else 0
    first_seen=span("i4"),  # by surface
    seen=(SEEN, _MOST_SEEN),
    seen_surfaces=("i4", _MOST_SEEN),
    runs=(RUN, _MOST_SEEN),
    faces=("i4", _MOST_SEEN + 8),
    face_rows=("f4", FACE_ROW * (_MOST_SEEN + 8)),
    run_count="i8",
    region=REGION,
    left="i4",
    top="i4",
    width="i4",
    height="i4",
    first_entry="i8",
    layer="i4",
    least_nearness="f4",
)
