"""Drawing a snapshot: fill in a `CONTEXT`, bin on one thread, then draw the tiles on all of them."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point, on_main_thread
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Bools
from engine3d.pipeline import threads
from engine3d.pipeline.binning.bins import DIGITS
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import CLUSTER_BITS, TILE_SIDE
from engine3d.pipeline.layout.context import CONTEXT, INDEX_BITS, PLACEMENT, VISIBLE_CLUSTER
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS, GEOMETRY_OUTPUTS, OUTPUTS
from engine3d.pipeline.layout.tile import SIDE_SHIFT
from engine3d.pipeline.shade.geometry import geometry_program
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.workspace import Workspace
from engine3d.scene.projection import Projection

Images: TypeAlias = dict[str, NDArray[Any]]
"""Arrays by the names of `OUTPUTS`."""

_LARGEST_FLOAT = 3e38
_WORK_FOR_A_THREAD = 16  # tiles and entries; waking a thread for less costs more than it saves


def draw_color(snapshot: Snapshot, samples: int) -> Images:
    """Return the `COLOR_OUTPUTS`, with `samples` along each side of a pixel."""
    return Render(snapshot, samples).draw(blank_images(snapshot.lens, COLOR_OUTPUTS))


def draw_geometry(snapshot: Snapshot, tiles: Bools | None = None) -> Images:
    """Return the `GEOMETRY_OUTPUTS`, as at each pixel's centre."""
    return Render(snapshot, 1).draw(blank_images(snapshot.lens, GEOMETRY_OUTPUTS), tiles)


def blank_images(lens: Projection, names: Iterable[str]) -> Images:
    """Return uninitialised arrays for some outputs."""
    width, height = lens.size
    return {
        name: np.empty((height, width, channels) if channels > 1 else (height, width), dtype)
        for name in names
        for dtype, channels, _ in [OUTPUTS[name]]
    }


def tile_grid(lens: Projection, samples: int) -> tuple[int, int]:
    """Return how many rows and columns of tiles a picture has."""
    return -(-lens.size[1] * samples // TILE_SIDE), -(-lens.size[0] * samples // TILE_SIDE)


class Render:
    """A snapshot that has been binned, and can be drawn once."""

    def __init__(self, snapshot: Snapshot, samples: int) -> None:
        self._snapshot = snapshot
        rows, columns = tile_grid(snapshot.lens, samples)
        self._tile_count = rows * columns
        self._context = Instance(
            CONTEXT,
            lens=_lens_fields(snapshot.lens, samples),
            matrices=snapshot.matrices,
            draws=snapshot.draws,
            tiling={"columns": columns, "count": self._tile_count},
        )
        self._starts = np.empty(max(self._tile_count + 1, DIGITS), np.int64)
        self._bin()

    def _bin(self) -> None:
        context, draw_list = self._context, self._snapshot.draw_list
        if (room := draw_list.most_clusters + WIDTH) >> INDEX_BITS:
            raise ValueError("this scene has too many faces for one picture" + ": try z_buffer" * draw_list.z_sort)
        bins = {
            "placements": np.empty(len(self._snapshot.draws), PLACEMENT),
            "clusters": np.empty(room, VISIBLE_CLUSTER),
            "keys": np.empty(room, np.int64),
            "spare_keys": np.empty(room, np.int64),
            "starts": self._starts,
        }
        entry_room, self._entry_count = 0, 2 * room + 32 * self._tile_count  # a guess, which seldom falls short
        while self._entry_count > entry_room:
            bins["entries"] = np.empty(entry_room := self._entry_count, np.int32)
            context.fill(bins=bins)
            entry_point(kernel("z-sort binning" if draw_list.z_sort else "binning"), 1)(context.address)
            self._entry_count = context.read("bins", "entry_count")
        self._fullest = context.read("bins", "fullest")
        if (self._fullest + 1) << CLUSTER_BITS >> SIDE_SHIFT:
            raise ValueError("this scene has too many faces in one spot of the picture")

    def touched_tiles(self) -> Bools:
        """Tell, row after row, in which tiles the snapshot's draws may show."""
        touched: Bools = self._starts[1 : self._tile_count + 1] > self._starts[: self._tile_count]
        return touched

    def draw(self, images: Images, tiles: Bools | None = None) -> Images:
        """Fill some outputs, and return them. With `tiles`, only those tiles of them are written."""
        context, snapshot = self._context, self._snapshot
        wants_color, wants_geometry = "color" in images, "depth" in images
        see_through, draw_tiles = snapshot.draw_list.see_through, kernel("tile")
        context.fill(
            lighting=_lighting_fields(snapshot),
            background=_background_fields(snapshot, wants_color, wants_geometry),
            outputs=images,
            wants_color=wants_color,
            wants_geometry=wants_geometry,
            transparency=kernel("transparency") if see_through else 0,
        )
        if wants_geometry:
            programs = [geometry_program(has_sides) for has_sides in (True, False)]
            clear, resolve = kernel("G-buffer clearing"), kernel("G-buffer resolving")
            context.fill(geometry={"clear": clear, "programs": programs, "resolve": resolve})
        if tiles is not None:
            context.fill(tiling={"chosen": tiles})

        def work() -> None:  # its hold on `self` keeps the arrays alive, even if the caller is interrupted
            main = on_main_thread()
            with Workspace.of_this_thread(self._fullest, see_through, main) as tile:
                entry_point(draw_tiles, 2, main)(context.address, tile.address)

        useful = min(self._tile_count, 1 + (self._tile_count + self._entry_count) // _WORK_FOR_A_THREAD)
        threads.share(work, useful, cancel=lambda: context.fill(tiling={"cancelled": [1]}))
        return images


def _lens_fields(lens: Projection, samples: int) -> dict[str, Any]:
    (width, height), (right, down, forward) = lens.size, lens.axes
    most, least = (-lens.near, -lens.far) if lens.orthographic else (1 / lens.near, 1 / lens.far)
    return {
        "width": width * samples,
        "height": height * samples,
        "sample_bits": samples.bit_length() - 1,
        "orthographic": lens.orthographic,
        "eye": lens.eye,
        "right": right,
        "down": down,
        "forward": forward,
        "focal": (lens.focal[0] * samples, lens.focal[1] * samples),
        "centre": (lens.centre[0] * samples - 0.5, lens.centre[1] * samples - 0.5),
        "most_inverse_depth": min(max(most, -_LARGEST_FLOAT), _LARGEST_FLOAT),
        "least_inverse_depth": min(max(least, -_LARGEST_FLOAT), _LARGEST_FLOAT),
    }


def _lighting_fields(snapshot: Snapshot) -> dict[str, Any]:
    return {
        "lights": snapshot.lights,
        "directional": snapshot.directional_lights,
        "ambient": snapshot.ambient,
        "depth_range": snapshot.depth_range,
        "frame": snapshot.frame,
    }


def _background_fields(snapshot: Snapshot, wants_color: bool, wants_geometry: bool) -> dict[str, Any]:
    color, image = packed_background(snapshot.background if wants_color else None, snapshot.lens.size)
    fields = {"color": color, "image": image, "transparent": snapshot.background is None}
    if snapshot.backdrop is None:
        return fields
    from engine3d.pipeline.backdrop.program import backdrop_fields  # most pictures do without

    return fields | backdrop_fields(snapshot.backdrop, snapshot.lens, wants_color, wants_geometry)
