"""What all the paths of a picture share. Points are measured from the eye, along the world's axes."""

from engine3d.jit.memory import reference, span, struct
from engine3d.pipeline.layout.context import EFFECT, LENS, LIGHT
from engine3d.pipeline.layout.environment import PANORAMA
from engine3d.pipeline.layout.film import FILM
from engine3d.pipeline.layout.paths import WAVE
from engine3d.pipeline.layout.rays import SCENE, TRIPLE, WALKER
from engine3d.pipeline.layout.scene import SURFACE
from engine3d.pipeline.layout.tasks import TASKS
from engine3d.pipeline.layout.tone import TONE

EMITTERS_AT_ONCE = 4096

EMITTER = struct(  # a face that glows
    corner=TRIPLE,
    root_density="f4",  # the square root of its chance over its area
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
    medium="i4",  # the key of the solid glass that it is in, or 0
)

MEDIUM = struct(absorption=TRIPLE, ior="f4")

SOUNDING_JOB = struct(scene=SCENE, walkers=span(WALKER), keys=span("i4"))  # see `sounding`

SHADER = struct(surface=reference(SURFACE), stage="u8")  # the kernel for its finish, with no lobes but its own

_STAGES = "escape", "backdrop", "ground", "shadow", "backdrop_shadow", "alpha", "tint", "glow"

EXPOSURE = struct(
    tasks=TASKS,  # each is a wave
    first_task="i8",
    waves=span(WAVE),
    waves_taken=("i8", 1),
    film=span(FILM),
    first_sample="i4",
    strata=span("i4"),  # for each sample of this pass, Sobol's digits in the first dimensions
    sample_bits="i4",  # log2 of how many each pixel gets in this pass
    seed="i4",
    bounces="i4",
    camera=CAMERA,
    scene=SCENE,
    shaders=span(SHADER),  # by key
    media=span(MEDIUM),  # by key
    ink_and_paper=("f4", 9),  # linear, by a surface's `color_source`
    lamps=span(LIGHT),
    lamps_cast=span("u1"),
    emitters=EMITTERS,
    sky=SKY,
    background=BACKGROUND,
    tone=TONE,
    # Kernels, by address. Each that the picture does not need is 0.
    stages=struct(**dict.fromkeys(_STAGES, "u8")),
)
