"""Shadows and occlusion: their maps, and what their kernels are handed."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.layout.scene import DRAW
from engine3d.pipeline.layout.tasks import TASKS

SHADOW_MAP = struct(  # what a light sees through one window
    depths=span("f4"),  # inverse depths, as the rasteriser leaves them
    width="i4",
    height="i4",
    map_from_eye=("f4", 16),  # as a placement's `clip_from_mesh`, for points measured from the camera's eye
    right=("f4", 3),
    down=("f4", 3),
    texel="f4",  # its side in the world, where w is 1
    nearest="f4",  # the inverse depth that no caster passes
    widest="f4",  # the most texels that a penumbra reaches
    fading="f4",  # what a point gains of this map, rather than a coarser one, with each texel from its edge
    coverage="f4",  # the share of light that its casters stop. A light's maps of one coverage make a layer
)

OCCLUSION = struct(  # a small picture of how open each point is, with a margin round the camera's
    kernel="u8",  # 0 if there is none
    texels=span("f4"),  # a depth and an openness for each
    width="i4",
    height="i4",
    scale="f4",  # texels to a pixel
    margin="f4",
)

OCCLUSION_JOB = struct(  # a task is some rows
    tasks=TASKS,
    depths=span("f4"),  # of what is seen
    blockers=span("f4"),  # the same, without what casts no shadow
    openness=span("f4"),  # before it is blurred
    result=OCCLUSION,
    orthographic="i4",
    focal=("f4", 2),
    centre=("f4", 2),
    radius="f4",  # in texels
    blurs="i4",  # whether this is the second pass
)

SOLIDS_JOB = struct(tasks=TASKS, draws=span(DRAW), two_sided_too="i8")  # a task is a draw

ROWS_IN_A_TASK = 8
BLURRED = 2
"""How many texels to each side the blur of occlusion reaches."""
NOTHING = 1e37
"""The depth where an occlusion map shows nothing."""

_NUMBER, _VECTOR = ("f4", SHADED_AT_ONCE), ("f4", 3 * SHADED_AT_ONCE)

RECEIVER = struct(  # a block of points that shadows may fall on
    point=_VECTOR,  # from the eye
    normal=_VECTOR,  # of the face, on the side that is seen
    bulge=_VECTOR,  # from the face to the curved surface that its corners' normals stand for
    x=_NUMBER,  # in pixels
    y=_NUMBER,
    share=_NUMBER,  # of the light that arrives. The caller puts 1 where it wants to know, and else 0
)
