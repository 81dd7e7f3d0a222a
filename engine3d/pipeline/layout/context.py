"""The render context: all that the threads share while they draw one picture."""

from engine3d.jit.memory import reference, span, struct
from engine3d.pipeline.layout.distortion import PROBES
from engine3d.pipeline.layout.environment import ENVIRONMENT
from engine3d.pipeline.layout.masks import MASKS
from engine3d.pipeline.layout.outputs import OUTPUTS
from engine3d.pipeline.layout.scene import DRAW, TEXTURE
from engine3d.pipeline.layout.shadows import OCCLUSION, SHADOW_MAP
from engine3d.pipeline.layout.tasks import TASKS
from engine3d.pipeline.layout.tone import TONE

INDEX_BITS = 27
"""A sort key has a visible cluster's index in this many low bits."""

CULLED_AT_ONCE = 256
"""How many clusters a task of culling has."""

CROWDED = 512
"""A tile with this many entries is drawn in 4 squares, and with 8 times as many in 16."""

PRIORITY_BITS, FINGERPRINT_BITS = 30, 19
"""A placement's priority has its fingerprint in the low bits, and its smallness above."""

PLACEMENT = struct(  # a draw in one picture
    clip_from_mesh=("f4", 16),  # rows x, y, w, z: the position is (x, y) / w and the inverse depth z / w
    exact_clip_from_mesh=("f8", 16),
    eye_from_mesh=("f4", 12),  # world axes, with the eye as the origin
    normal_matrix=("f4", 9),
    viewpoint=("f4", 4),  # the eye in mesh space, homogeneous
    handedness="i4",  # -1 if mirrored
    priority="i4",  # of coincident draws, the highest shows
    origin_distance="f4",  # from the eye
    scale="f4",  # of its balls: the middle one of its three
)

VISIBLE_CLUSTER = struct(  # a cluster of a draw that passed culling, and the box of samples that it may touch
    draw="i4",
    first_face="i4",
    first_vertex="i4",
    face_count="u1",
    vertex_count="u1",
    skipped_vertices="u1",  # at the start of those, if it is one face of a shape's cluster
    queue="u1",
    unclipped="u1",  # whether it is known to need no clipping
    partly_away="u1",  # whether many of its faces may be culled for facing away
    most_inverse_depth="f4",
    left="i4",
    top="i4",
    right="i4",
    bottom="i4",
)

LIGHT = struct(
    color=("f4", 3),
    radiance=("f4", 3),  # the same in linear light
    is_local="i4",
    inverse_square="i4",
    softness="f4",  # the tangent of its radius
    shadow_maps=span(SHADOW_MAP),  # layer by layer, and finest first in each
    shadow_kernel="u8",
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
    pixel_size="f4",  # the most samples along a pixel of the finished picture, in which lines have their widths
    gap="f4",  # the most of `gaps`
    zooms=span("f4"),  # these are of its `Oversampling`
    gaps=span("f4"),
    stride="f4",
    mip_bias="f4",  # log2 of that
    orthographic="i4",
    eye=("f8", 3),
    right=("f8", 3),
    down=("f8", 3),
    forward=("f8", 3),
    focal=("f8", 2),
    centre=("f8", 2),
    most_inverse_depth="f4",
    least_inverse_depth="f4",
)

PAPER = struct(  # the picture's ground, as ink and paper see it
    ink="f4",  # a grey level
    color=("f4", 3),
    image=span("i4"),  # a packed colour for each pixel, or empty
)

LIGHTING = struct(
    lights=span(LIGHT),
    directional="i4",  # how many of the lights, which come first
    ambient=("f4", 3),
    depth_range=("f8", 2),
    frame="f8",
    has_shadow_maps="i8",
    occlusion=OCCLUSION,
    paper=PAPER,
    # For physical modes.
    environment=ENVIRONMENT,
    has_environment="i4",
    surround=("f4", 3),  # even light from all sides
    tone=TONE,
    behind=TEXTURE,  # the picture without what refracts
)

BINS = struct(
    placements=span(PLACEMENT),
    clusters=span(VISIBLE_CLUSTER),
    keys=span("i8"),  # for each of those
    visible_counts=span("i4"),  # how many each task of culling listed
    band_keys=span("i8"),  # these two are as long as `entries`
    spare_keys=span("i8"),
    starts=span("i8"),  # where each tile's entries begin
    ends=span("i8"),
    entries=span("i4"),  # indices of visible clusters
    entry_count=("i8", 1),
)

EFFECT = struct(  # in the axes of the classic formulas, with the shape's radius or height as the unit of length
    exact_program="u8",  # for the cells that the grid cannot interpolate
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

GROUND = struct(  # only the kernels that darken a background's image read it
    height="f4",  # from the eye
    opacity="f4",
    coarse=span("i4"),  # for a draft: a small picture of it over white, with a margin of one pixel
    coarse_width="i4",
    coarse_scale="f4",
)

BACKGROUND = struct(
    image=span("i4"),  # a packed colour for each pixel, or empty
    color="i4",
    transparent="i4",
    ground=GROUND,
    effect=reference(EFFECT),
    programs=("u8", 2),  # they draw the effect into a tile, for the G-buffer and in colour; 0 if not wanted
)

TILE_STAGES = ("rasterise", "shade", "resolve")

TILE_TASK = struct(  # a run of tiles, or a square within one
    first="i4",
    end="i4",
    left="i4",
    top="i4",
    side="i4",
    cost="i4",
    ticks=struct(**dict.fromkeys(TILE_STAGES, "i8")),  # of the processor's clock, once it is drawn
)

TILING = struct(
    rows="i8",
    columns="i8",
    chosen=span("u1"),  # whether to draw each tile; empty for all
    tasks=span(TILE_TASK),
    order=span("i4"),  # in which to claim those
    task_count="i8",
    cost="i8",  # of them all: see binning/scheduling.py
    fullest="i8",  # the most entries that a tile has
    cancelled=("i8", 1),
)

CONTEXT = struct(
    lens=LENS,
    lighting=LIGHTING,
    matrices=span("f8"),  # each object's, from its mesh to the world
    draws=span(DRAW),
    cluster_starts=span("i8"),  # the running sum of their `cluster_count`, from 0
    bins=BINS,
    background=BACKGROUND,
    outputs=struct(**{name: span(output.dtype) for name, output in OUTPUTS.items()}),  # empty if not wanted
    depth_map=span("f4"),  # takes the inverse depths, with no shading; empty if not wanted
    wants_masks="i8",  # then a tile's entries keep the order of the draws, and even a crowded tile is one task
    masks=MASKS,
    probes=PROBES,  # if there are any, the outputs and the masks are read at them
    wants_color="i4",
    wants_geometry="i4",
    is_sparse="i8",  # see sparse.py
    geometry=struct(clear="u8", programs=("u8", 2), resolve="u8"),  # the G-buffer's code: programs for faces and lines
    rasteriser="u8",
    transparency="u8",  # the kernel that blends a tile's fragments; 0 if nothing is see-through
    multisampling=struct(find="u8", spread="u8", mix="u8"),  # see shade/centroids.py, sparse.py and probes.py
    tiling=TILING,
    tasks=TASKS,  # of the stage in hand
)
