"""The engine's own compiled code. Each kernel is compiled when a picture first needs it."""

from collections.abc import Callable
from functools import cache, partial

from engine3d.jit.compiler import Layouts, load_kernel
from engine3d.pipeline.binning.bins import bin_draws
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.tile import TILE
from engine3d.pipeline.raster.lines import draw_lines
from engine3d.pipeline.raster.see_through import alpha_test, collect_fragments
from engine3d.pipeline.tiles import draw_tiles
from engine3d.pipeline.transparency import blend_fragments

KERNELS: dict[str, tuple[Callable[..., None], Layouts]] = {
    "binning": (partial(bin_draws, z_sort=False), (CONTEXT,)),
    "z-sort binning": (partial(bin_draws, z_sort=True), (CONTEXT,)),
    "tile": (draw_tiles, (CONTEXT, TILE)),
    "line": (draw_lines, (CONTEXT, TILE)),
    "alpha test": (alpha_test, (CONTEXT, TILE)),
    "fragment": (collect_fragments, (CONTEXT, TILE)),
    "transparency": (blend_fragments, (CONTEXT, TILE)),
}


@cache
def kernel(name: str) -> int:
    """Return the address of one of the `KERNELS`."""
    return load_kernel(f"the {name} kernel", *KERNELS[name])


def load_main_kernels() -> None:
    """Have ready what every picture needs."""
    kernel("binning")
    kernel("tile")
