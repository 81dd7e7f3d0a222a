"""Tracing a shading mode into the one program that shades every surface in that mode."""

import linecache
import traceback
from functools import cache, partial
from typing import Any

from engine3d.errors import ModeError
from engine3d.jit.compiler import load_program
from engine3d.jit.control import every_branch, when
from engine3d.jit.functions import clamp, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector, is_triple
from engine3d.modes.registry import Mode
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.scene import SURFACE
from engine3d.pipeline.layout.tile import OPAQUE_LAYER, TILE
from engine3d.pipeline.sampling import masked
from engine3d.pipeline.shade.pixel import Pixel
from engine3d.pipeline.shade.stages import shaded_blocks
from engine3d.pipeline.shade.variants import Variant, variant_name

_OUT_OF_PLACE = (
    "a value is used where it does not exist: at_corners and at_face cannot see the pixel's values, "
    "and what is worked out inside them, sum_lights or only_if must be returned"
)


def load_traced(mode: Mode, features: frozenset[str]) -> tuple[int, tuple[bool, list[str]]]:
    """Return the address of a mode's program, whether the mode returns an alpha, and what it reads."""
    try:
        return load_program(
            variant_name(mode.name, features), partial(_trace, mode, features), (CONTEXT, TILE, SURFACE)
        )
    except RuntimeError as error:
        if "does not dominate" not in str(error):  # LLVM's words for a value that is used before it exists
            raise
        raise ModeError(_explain(mode, ValueError(_OUT_OF_PLACE))) from None


def _trace(
    mode: Mode, features: frozenset[str], context: Struct, tile: Struct, surface: Struct
) -> tuple[bool, list[str]]:
    params = _params(mode, surface)  # read first, so that the face stage can use them too
    texture_alpha = surface.texture_alpha != 0 if mode.texture_alpha else None
    variant = Variant(mode.draws == "faces", features, has_balls=mode.draws == "balls")
    for shaded in shaded_blocks(context, tile, surface, variant):
        color, alpha, has_alpha = _run_mode(mode, shaded.pixel, surface, variant, params, texture_alpha)
        for plane, part in enumerate(color):
            shaded.block.store(shaded.layer.color, part, plane, mask=shaded.mask)
        with when(tile.layer != OPAQUE_LAYER):
            shaded.block.store(shaded.layer.alpha, clamp(alpha) * surface.opacity, mask=shaded.mask)
    return has_alpha, sorted(variant.reads)


def _params(mode: Mode, surface: Struct) -> dict[str, Any]:
    params, place = {}, 0
    for name, default in mode.params.items():
        params[name] = surface.params[place] if len(default) == 1 else surface.params.vector(place)
        place += len(default)
    return params


def _run_mode(
    mode: Mode, pixel: Pixel, surface: Struct, variant: Variant, params: dict[str, Any], texture_alpha: Lanes | None
) -> tuple[Vector, Lanes, bool]:
    """Trace the mode's own function. Return the colour, the alpha, and whether the mode had a part in that."""
    has_alpha = False

    @cache
    def unread_texel() -> tuple[Vector, Lanes]:
        """Stand in where the mode did not read the texture. Its alpha counts all the same."""
        return as_vector(1.0), lanes(1.0) if texture_alpha is None else pixel.texel(texture_alpha)[1]

    def run() -> tuple[Vector, Lanes]:
        nonlocal has_alpha
        pixel.last_texel = None
        color, alpha = _color_and_alpha(mode.function(pixel, **params))
        has_alpha |= alpha is not None
        texel, texel_alpha = pixel.last_texel or unread_texel()
        alpha = lanes(1.0 if alpha is None else alpha, FLOAT)
        if texture_alpha is not None:
            alpha *= where(texture_alpha, masked(surface, texel_alpha), 1.0)
        return color if "emission" in variant.reads else color + surface.emissive.vector() * texel, alpha

    try:
        color, alpha = every_branch(run)
    except Exception as error:
        raise ModeError(_explain(mode, error)) from None
    return color, alpha, has_alpha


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
