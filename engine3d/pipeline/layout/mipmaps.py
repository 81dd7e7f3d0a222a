"""What the mipmap kernel works on. A texel is red, green, blue and alpha, from the lowest byte up."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout.tasks import TASKS

IMAGE = struct(  # the texel in column x of the y-th row from the top is at `top_left + y * row_step + x`
    texels=span("i4"), top_left="i8", row_step="i8", width="i8", height="i8"
)

MIPMAP_JOB = struct(  # one level; a task is some of its rows
    tasks=TASKS,
    source=IMAGE,
    level=IMAGE,  # with a border of one texel
    rows_in_a_task="i8",
    repeats=("i8", 2),  # across and up
    is_cut_out="i8",  # whether its alpha is coverage, by which colours are weighted
    bleeds="i8",  # whether this is the second pass, over a level that is filled
)
