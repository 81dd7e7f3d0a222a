"""From a pinhole's finer picture to that of a lens with distortion."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout.tasks import TASKS

PROBE = struct(  # a pixel of the distorted picture, and where its ray passes through a tile of the pinhole's
    column="i4",
    row="i4",
    x="u1",  # the nearest sample
    y="u1",
    offset=("f4", 2),  # from that to the ray
)

PROBES = struct(
    points=span(PROBE),  # tile by tile
    starts=span("i8"),  # where each tile's begin, and then their end
    width="i8",  # of the distorted picture
)

RESAMPLING_JOB = struct(
    source=span("i4"),  # packed colours
    source_size=("i4", 2),
    x=span("f4"),  # where each pixel's centre is in the source, with a border of one pixel, and a row of lanes to spare
    y=span("f4"),
    pixels=span("i4"),
    width="i8",
    tasks=TASKS,  # rows
)
