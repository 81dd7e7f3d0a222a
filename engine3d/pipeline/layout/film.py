"""What a traced picture gathers for each pixel, and what the kernels that develop it work on."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout.rays import TRIPLE
from engine3d.pipeline.layout.tasks import TASKS
from engine3d.pipeline.layout.tone import TONE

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
