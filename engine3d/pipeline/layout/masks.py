"""What the kernel that draws each id alone reads and writes."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout import TILE_SIDE

STENCIL = struct(  # some pixels, as a bit for each
    area="i4",
    box=("i4", 4),  # in the picture: left and top, and one past the right and the bottom. Inside out if there are none
    rows=("i8", TILE_SIDE),  # the lowest bit is the leftmost pixel
)

MASK_PIECE = struct(id="i4", left="i4", top="i4", visible=STENCIL, whole=STENCIL)  # what one id covers of one tile

MASKS = struct(ids=span("i4"), pieces=span(MASK_PIECE), piece_count=("i8", 1))
