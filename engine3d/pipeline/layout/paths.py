"""What the path tracer's kernels work on. Points are measured from the eye, along the world's axes."""

from engine3d.jit.memory import reference, span, struct
from engine3d.jit.trace import WIDTH
from engine3d.maths.sobol import DIMENSIONS
from engine3d.pipeline.layout.context import EFFECT, LENS, LIGHT
from engine3d.pipeline.layout.environment import PANORAMA
from engine3d.pipeline.layout.rays import SCENE, SPOT, TRIPLE, WALKER, WALKERS
from engine3d.pipeline.layout.scene import SURFACE
from engine3d.pipeline.layout.tasks import TASKS
from engine3d.pipeline.layout.tone import TONE

WAVE_SIZE = 1024
"""How many paths a thread follows together, bounce by bounce."""
BUCKETS = 256
STRATIFIED_BOUNCES = DIMENSIONS // 2
MOST_SHADOW_RAYS = 3 * WAVE_SIZE
EMITTERS_AT_ONCE = 4096

VERTEX = struct(  # where a path is
    before=("f8", 3),  # a hair before the face, on the ray that came, so never beyond a wall
    beyond=("f8", 3),
    spot=SPOT,
    left_face="i4",  # what a ray from here `leaves`
)

HIT = struct(  # what shading knows of that. Normals are on the side that is seen
    normal=TRIPLE,
    distance="f4",
    face_normal=TRIPLE,
    is_front="i4",
    origin=TRIPLE,  # of the ray
    nearness="f4",  # that of its `EMITTER`, or 0
    **dict.fromkeys(("u", "v", "second_u", "second_v"), "f4"),
    color=TRIPLE,  # of the points, linear. Where no face is hit, the backdrop's display colour
    alpha="f4",  # of the points, or of the backdrop
    tangent=TRIPLE,
    tangent_sign="f4",
    blur="f4",  # the area in UV that a sample covers
    second_blur="f4",
    key="i4",  # 0 if it has escaped
    spare="i4",
)

HAS_BOUNCED, CROSSES, MIRRORED, SCATTERED, WAS_SCATTERED, GUIDED = (1 << bit for bit in range(6))
"""The state of a path. It `CROSSES` the face that it is at, and is `MIRRORED` once it has done anything else. It is
`SCATTERED` once a lobe that is not sharp has sent it on, and `WAS_SCATTERED` from the bounce after that."""

PATH = struct(
    direction=TRIPLE,
    density="f4",  # with which that was chosen, by solid angle
    throughput=TRIPLE,
    width="f4",  # of its cone, for textures
    light=TRIPLE,
    state="i4",
    absorption=TRIPLE,  # of what it is in
    ior="f4",
    pixel="i4",
    seed="i4",  # these two pick its random numbers
    index="i4",
    alpha_draw="f4",  # the one that decides whether it passes what is see-through
)

FILM = struct(  # one sample, or the sum of a pixel's. The squares are for variances: see `recording`
    light=TRIPLE,  # from what covers it
    squared_lighting="f4",
    albedo=TRIPLE,  # this and the normal are those of the first surface that is no mirror or clear glass
    distance="f4",  # to the first of any kind
    normal=TRIPLE,
    covered="f4",
    glow=TRIPLE,  # the part of the light that was met up to that surface, and not reflected by it
    squared_look="f4",
    behind=TRIPLE,  # the light of the background and the backdrop, where they are seen directly
    darkness="f4",  # the share of the background that the ground's shadow takes; -1 on the backdrop, which hides it
)

SHADOW_RAY = struct(direction=TRIPLE, distance="f4", light=TRIPLE, path="i4")  # its number, and flags above that

PROBE = struct(hits=(HIT, 1), value=("f4", 4))  # a material is asked about one point

WAVE = struct(  # a thread's own. Idle lanes write to the last item of an array
    paths=(PATH, WAVE_SIZE + 1),
    hits=(HIT, WAVE_SIZE + 1),
    vertices=(VERTEX, WAVE_SIZE),
    samples=(FILM, WAVE_SIZE + 1),
    live=("i4", WAVE_SIZE + WIDTH),
    sorted=("i4", WAVE_SIZE + WIDTH),
    live_count="i8",
    bounce="i8",
    run=struct(first="i8", end="i8"),  # the part of `sorted` that a stage is to take
    shadow_rays=(SHADOW_RAY, MOST_SHADOW_RAYS + 1),
    shadow_count="i8",
    walkers=(WALKER, WALKERS),
    probe=PROBE,
)

EMITTER = struct(  # a face that glows
    corner=TRIPLE,
    nearness="f4",  # the square root of its chance over its area
    to_second=TRIPLE,
    instance="i4",
    to_third=TRIPLE,
    face="i4",
    normal=TRIPLE,
    flags="i4",
    radiance=TRIPLE,
    size="f4",  # the square root of its area
)

EMITTERS = struct(
    faces=span(EMITTER),
    chances=span("f4"),  # their running sum, from 0 to 1, padded to a power of two and one
    instances=span("i4"),  # that they are of, with the first face of each
    starts=span("i8"),
    brightness=span("f4"),
)

TURNED_PANORAMA = struct(image=PANORAMA, cosine="f4", sine="f4", intensity="f4")  # with no texels if there is none

SKY = struct(  # the light from all round
    even=TRIPLE,
    panorama=TURNED_PANORAMA,
    sharp=PANORAMA,  # all its texels, for mirrors, if `panorama` has been resized to match the densities
    densities=PANORAMA,  # with which places in it are chosen; no texels if bounces alone are to find it
    row_chances=span("f4"),
    column_chances=span("f4"),  # row by row
    stride="i4",
)

BACKGROUND = struct(
    panorama=TURNED_PANORAMA,
    image=span("i4"),  # these three are as in the rasteriser's
    color="i4",
    transparent="i4",
    shows_through_glass="i4",
    effect=reference(EFFECT),
    ground_height="f8",
    ground_opacity="f4",
)

CAMERA = struct(
    lens=LENS,
    near="f8",
    far="f8",
    aperture="f4",
    focus="f4",
    corner_rays=span("f4"),  # with distortion: x and y at a depth of 1, for the corners of the pixels
    width="f4",  # of a sample's cone at the eye, and its growth with distance
    spread="f4",
)

FINISHES = "matte", "glossy", "layered"
"""Each has a kernel with no lobes but its own. The last has glass too."""

SHADER = struct(surface=reference(SURFACE), stage="u8")

EXPOSURE = struct(
    tasks=TASKS,  # each is a wave
    first_task="i8",
    waves=span(WAVE),
    waves_taken=("i8", 1),
    film=span(FILM),
    first_sample="i4",
    strata=span("i4"),  # for each of those, Sobol's digits in the first dimensions
    sample_bits="i4",  # log2 of how many each pixel gets in this pass
    seed="i4",
    bounces="i4",
    camera=CAMERA,
    scene=SCENE,
    surfaces=span(SHADER),  # by key, less 1
    has_alpha="i4",
    ground_colors=("f4", 9),  # linear, by a surface's `color_source`
    lamps=span(LIGHT),
    lamps_cast=span("u1"),
    emitters=EMITTERS,
    sky=SKY,
    background=BACKGROUND,
    tone=TONE,
    # Kernels, by address. Each that the picture does not need is 0.
    stages=struct(**dict.fromkeys(("escape", "backdrop", "ground", "shadow", "alpha", "tint", "glow"), "u8")),
)

LAYERS, GUIDES = 4, 5
"""How many numbers the filter smooths for each pixel, and how many it goes by."""
FARTHEST_TAP = 8

DEVELOPING_JOB = struct(  # a task is a row
    tasks=TASKS,
    film=span(FILM),
    width="i8",
    height="i8",
    samples="f4",
    tone=TONE,
    is_behind_toned="i4",
    transparent="i4",
    pixels=span("i4"),  # packed, and multiplied by their alpha if the background is transparent
    linear=span("f4"),
    # The rest is the filter's, and is empty without it. For how these images are laid out, see `planes`.
    is_defocused="i4",
    step="i8",  # from tap to tap
    is_lighting="i4",  # whether the layers are that, or else finished colours
    guides=span("f4"),
    layers=span("f4"),
    variances=span("f4"),
    new_layers=span("f4"),
    new_variances=span("f4"),
    bounds=span("f4"),  # variances that are surely not too low
)
