"""Tracing a shading mode into a program that shades one surface's samples in a tile."""

import linecache
import math
import traceback
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from engine3d.errors import ModeError
from engine3d.jit.compiler import load_program
from engine3d.jit.control import Variable, either, every_branch, loop, when
from engine3d.jit.functions import clamp, dot, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes, Number, from_lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import pack
from engine3d.jit.trace import WIDTH, Gap, widened
from engine3d.jit.vectors import Vector, as_vector, is_triple
from engine3d.modes.registry import Mode
from engine3d.pipeline.blocks import Block, blocks
from engine3d.pipeline.flatten.surfaces import Variant
from engine3d.pipeline.layout import FRAME, SURFACE, TILE
from engine3d.pipeline.shade.corners import FaceRows
from engine3d.pipeline.shade.pixel import Pixel, rays_to_eye

_OUT_OF_PLACE = (
    "a value is used where it does not exist: at_corners and at_face cannot see the pixel's values, "
    "and what is worked out inside them or sum_lights must be returned"
)


@dataclass(frozen=True)
class Program:
    """A compiled mode."""

    address: int
    blends: bool
    """Whether what it draws may be see-through."""
    asked: frozenset[str]
    """Which of "frame", "closeness" and "environment" it reads."""


@cache
def program_for(variant: Variant, measuring: bool) -> Program:
    """Return the program that draws a variant's colours or, if `measuring`, writes its depth, ids and normals."""
    name = f"the {variant.mode.name} mode" + (" for depth, ids and normals" if measuring else "")
    try:
        address, (blends, asked) = load_program(name, partial(_trace, variant, measuring), (FRAME, TILE, SURFACE))
    except RuntimeError as error:
        if "does not dominate" not in str(error):  # LLVM's words for a value that is used before it exists
            raise
        raise ModeError(_explain(variant.mode, ValueError(_OUT_OF_PLACE))) from None
    return Program(address, blends, frozenset(asked))


def _trace(variant: Variant, measuring: bool, frame: Struct, tile: Struct, surface: Struct) -> tuple[bool, set[str]]:
    asked: set[str] = set()
    params = _params(variant.mode, surface)  # read first, so that the corners can use them too
    stride, before_all = Variable(lanes(0, LONG), shared=True), Gap()
    for index in loop(0, tile.run_count):
        run = tile.runs[index]
        for slot in loop(run.start, run.stop, WIDTH):
            faces = FaceRows(frame, tile, surface, variant, asked, run, slot)

    with widened(2 * WIDTH):
        region, rays = tile.region, rays_to_eye(frame.lens, tile)
        for block in blocks(region.left, region.top, region.right, region.bottom):
            slots, slot = _slots(tile, block)
            with when(slot > 0):
                ours = slots > 0
                rows = where(ours, slots, slot)  # other surfaces' lanes tag along with one of this surface's faces
                pixel = Pixel(faces, rays, block, rows * stride.value, (rows == slot).all())
                color, alpha, blends = _run_mode(variant, pixel, surface, params)
                if measuring:
                    _write_measures(
                        frame, tile, block, faces, pixel, ours & (alpha >= 0.5) & (surface.opacity > 0), blends
                    )
                elif blends:
                    _add_layer(tile, block, color, where(ours, clamp(alpha) * surface.opacity, 0.0))
                else:
                    block.store(tile.colors, where(ours, pack(color, 1.0), block.load(tile.colors)))
    faces.finish(stride, before_all)
    return blends, asked


def _slots(tile: Struct, block: Block) -> tuple[Lanes, Lanes]:
    """Return the slot of each sample's face, and the highest of them. Only this surface's are above 0."""
    labels = block.load(tile.labels)
    slots = either(
        (labels == labels.lane(0)).all(),
        lambda: tile.slots[labels.lane(0).as_index()],
        lambda: from_lanes([tile.slots[label.as_index()] for label in block.each(tile.labels)]),
    )
    return slots, slots.extreme("max")


def _params(mode: Mode, surface: Struct) -> dict[str, Any]:
    params, place = {}, 0
    for name, default in mode.params.items():
        params[name] = surface.params[place] if len(default) == 1 else surface.params.vector(place)
        place += len(default)
    return params


def _run_mode(variant: Variant, pixel: Pixel, surface: Struct, params: dict[str, Any]) -> tuple[Vector, Lanes, bool]:
    """Trace the mode's own function. Return its colour and alpha, and whether it needs blending."""
    mode, blends = variant.mode, variant.see_through

    def run() -> tuple[Vector, Lanes]:
        nonlocal blends
        pixel.texel = None
        color, alpha = _color_and_alpha(mode.function(pixel, **params))
        texel, texel_alpha = pixel.texel or (Vector(1.0, 1.0, 1.0), None)
        shares = [
            lanes(share, FLOAT) for share in (alpha, texel_alpha if variant.cut_out else None) if share is not None
        ]
        blends |= bool(shares)
        return color + surface.emissive.vector() * texel, math.prod(shares, start=lanes(1.0))

    try:
        color, alpha = every_branch(run)
    except Exception as error:
        raise ModeError(_explain(mode, error)) from None
    return color, alpha, blends


def _color_and_alpha(result: Any) -> tuple[Vector, Any]:
    color, alpha = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
    if not (is_triple(color) or isinstance(color, Lanes | float | int)):
        raise TypeError(f"it must return a colour or (colour, alpha), not {result!r}")
    return Vector(*(part.to(FLOAT) for part in as_vector(color))), alpha


def _explain(mode: Mode, error: Exception) -> str:
    """Say what went wrong, at the innermost line of the mode's own file."""
    code = mode.function.__code__
    own = [entry for entry in traceback.extract_tb(error.__traceback__) if entry.filename == code.co_filename]
    number = (own[-1].lineno if own else None) or code.co_firstlineno
    cause = "".join(traceback.format_exception_only(error)).strip()
    line = linecache.getline(code.co_filename, number).strip()
    return f'shading mode {mode.name!r}, file "{code.co_filename}", line {number}: {cause}' + (line and f"\n    {line}")


def _add_layer(tile: Struct, block: Block, color: Vector, alpha: Lanes) -> None:
    """Put a layer behind those already peeled."""
    clearness = block.load(tile.clearness)
    for plane, part in enumerate(clamp(color)):
        block.store(tile.glass, block.load(tile.glass, plane) + part * (alpha * clearness), plane)
    block.store(tile.clearness, clearness * (1 - alpha))


def _write_measures(
    frame: Struct, tile: Struct, block: Block, faces: FaceRows, pixel: Pixel, solid: Lanes, blends: bool
) -> None:
    """Record the surface where it is there: see-through counts, but a hole cut by alpha does not."""
    if blends:
        block.store(tile.clearness, where(solid, 0.0, block.load(tile.clearness)))
    id = pixel.at_face(lambda _: faces.draw.id.bits_as(FLOAT)).bits_as(INT)
    write_measures(frame.measures, tile, block, solid, pixel.depth, id, pixel.normal)


def write_measures(
    out: Struct, tile: Struct, block: Block, solid: Lanes, depth: Lanes, id: Number, normal: Vector
) -> None:
    """Write a block's depth, id and normal, in the lanes that are `solid`."""
    start = (block.top + tile.top) * out.stride + block.left + tile.left
    normal = where(dot(normal, normal) < 2, normal, 0.0)  # what is squashed to nothing has NaN for a normal
    planes = [(out.normals, start + axis * out.depth.length, part) for axis, part in enumerate(normal)]
    for image, place, value in ((out.depth, start, depth), (out.ids, start, id), *planes):
        image.store_block(place, out.stride, where(solid, value, image.load_block(place, out.stride)))
