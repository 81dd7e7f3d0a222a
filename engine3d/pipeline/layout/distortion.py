"""From a pinhole's finer picture to that of a lens with distortion."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout.tasks import TASKS

PROBE = struct(column="u2", row="u2", x="f4", y="f4")  # a pixel, and where its ray is in the pinhole's picture

PROBES = struct(
    points=span(PROBE),  # tile by tile
    starts=span("i8"),  # where each tile's begin, and then their end
    width="i8",  # of the distorted picture
    write_colors="u8",  # the kernel for that; 0 if colours are not wanted
)

FOOTPRINT = struct(left="f4", top="f4", right="f4", bottom="f4")  # a pixel's box in the pinhole's picture; 0 if none

RESAMPLING_JOB = struct(
    source=struct(
        color=span("u1"),  # multiplied by alpha
        alpha=span("u1"),
        ground=span("i4"),  # its shadows on white, packed; empty if there is none
        width="i8",
    ),
    footprints=span(FOOTPRINT),  # empty if the source has been probed, and so has the same pixels
    background=struct(image=span("i4"), color="i4", transparent="i4"),
    color=span("u1"),
    alpha=span("u1"),
    width="i8",
    tasks=TASKS,  # rows
)
