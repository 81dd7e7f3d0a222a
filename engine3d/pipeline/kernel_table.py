"""The engine's own compiled code: each kernel's name, the function that is traced for it, and its structs."""

from collections.abc import Callable
from functools import partial

from engine3d.jit.compiler import Layouts
from engine3d.pipeline.binning.bins import bin_draws
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.mipmaps import MIPMAP_JOB
from engine3d.pipeline.layout.normals import NORMALS_JOB
from engine3d.pipeline.layout.tile import TILE
from engine3d.pipeline.prepare.mipmaps import make_level
from engine3d.pipeline.prepare.normals import make_normals
from engine3d.pipeline.raster import fragments
from engine3d.pipeline.raster.lines import draw_lines
from engine3d.pipeline.resolve import clear_geometry, resolve_geometry
from engine3d.pipeline.tiles import draw_tiles
from engine3d.pipeline.transparency import blend_fragments

KERNELS: dict[str, tuple[Callable[..., None], Layouts]] = {
    "binning": (partial(bin_draws, z_sort=False), (CONTEXT,)),
    "z-sort binning": (partial(bin_draws, z_sort=True), (CONTEXT,)),
    "tile": (draw_tiles, (CONTEXT, TILE)),
    "line": (draw_lines, (CONTEXT, TILE)),
    "painter": (fragments.paint, (CONTEXT, TILE)),
    "alpha test": (fragments.alpha_test, (CONTEXT, TILE)),
    "line test": (fragments.draw_line_over_faces, (CONTEXT, TILE)),
    "A-buffer": (fragments.collect_fragments, (CONTEXT, TILE)),
    "transparency": (blend_fragments, (CONTEXT, TILE)),
    "G-buffer clearing": (clear_geometry, (CONTEXT, TILE)),
    "G-buffer resolving": (resolve_geometry, (CONTEXT, TILE)),
    "normals": (make_normals, (NORMALS_JOB,)),
    "mipmap": (make_level, (MIPMAP_JOB,)),
}
