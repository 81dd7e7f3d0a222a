"""An environment's prefiltered light, and what the kernels that read panoramas work on.

Light is prefiltered for a ladder of roughnesses, evenly spaced in their square root. Each *level* is an octahedral map:
a square of `size` × `size` cells with a texel on every corner. So the texels on its edges, where the map is cut open,
come in equal pairs, and bilinear filtering needs no border and shows no seam. A texel is three floats.
"""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout.tasks import TASKS
from engine3d.pipeline.layout.tone import TONE

NORMAL_LENS = 1.2  # its focal length over the picture's longer side, which then spans 45°
LAST_LEVEL = 12
MIRROR_ROOT = 0.2  # the square root of the roughness up to which the lobe is narrower than a texel
LEVEL_ROUGHNESS = tuple((MIRROR_ROOT + (1 - MIRROR_ROOT) * level / LAST_LEVEL) ** 2 for level in range(LAST_LEVEL + 1))

LEVEL = struct(
    sizes=("f4", 4),  # its own twice, then the next level's twice
    start="i8",  # this and the stride of its rows count floats
    stride="i8",
)

ENVIRONMENT = struct(
    texels=span("f4"),  # of all levels, and one float more, since a texel is read as four
    levels=span(LEVEL),
    cosine="f4",  # of the rotation
    sine="f4",
    intensity="f4",
)

PANORAMA = struct(texels=span("f4"), width="i4", height="i4")  # equirectangular, with row 0 at the top

OCTAHEDRAL_JOB = struct(  # one level; a task is one of its rows
    tasks=TASKS,
    source=PANORAMA,
    texels=span("f4"),
    size="i4",
    taps="i4",  # along each side of a texel
)

BACKGROUND_LAYER = struct(panorama=PANORAMA, weight="f4", is_sharp="i4")

BACKGROUND_JOB = struct(  # a task is one row of the picture
    tasks=TASKS,
    layers=span(BACKGROUND_LAYER),
    first_ray=("f4", 3),  # through the top left pixel, in the panorama's space
    step_right=("f4", 3),
    step_down=("f4", 3),
    tone=TONE,
    pixels=span("i4"),
    width="i8",
)
