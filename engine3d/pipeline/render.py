"""Drawing a snapshot: fill in a `CONTEXT`, and have the threads cull, bin and draw the tiles."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point, on_main_thread
from engine3d.maths.arrays import Bools
from engine3d.pipeline import threads
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import CLUSTER_BITS, TILE_SIDE
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS, OUTPUTS
from engine3d.pipeline.layout.tile import SIDE_SHIFT
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.tile_lists import TileLists
from engine3d.pipeline.timing import Stopwatch
from engine3d.pipeline.workspace import Workspace
from engine3d.scene.projection import Projection

Images: TypeAlias = dict[str, NDArray[Any]]
"""Arrays by the names of `OUTPUTS`."""

_LARGEST_FLOAT = 3e38


def draw(snapshot: Snapshot, samples: int, outputs: Iterable[str], watch: Stopwatch | None = None) -> Images:
    """Return some outputs, with `samples` along each side of a pixel. The `GEOMETRY_OUTPUTS` need that to be 1."""
    return Render(snapshot, samples, watch).draw(blank_images(snapshot.lens, outputs))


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

    def __init__(self, snapshot: Snapshot, samples: int, watch: Stopwatch | None = None) -> None:
        self._snapshot, self._samples, self._watch = snapshot, samples, watch or Stopwatch()
        self._context = Instance(CONTEXT, lens=_lens_fields(snapshot.lens, samples), matrices=snapshot.matrices)
        self._context.hold(snapshot)  # and so all that the draws refer to
        self.lists = TileLists(self._context, snapshot.draw_list, snapshot.draws, *tile_grid(snapshot.lens, samples))
        self._watch.lap("bin")

    def draw(self, images: Images, tiles: Bools | None = None) -> Images:
        """Fill some outputs, and return them. With `tiles`, only those tiles of them are written."""
        context, see_through, draw_tiles = self._context, self._snapshot.draw_list.see_through, kernel("tile")
        self._choose_outputs(images)
        tasks = self.lists.schedule(tiles)
        fullest, busy = context.read("tiling", "fullest"), []
        if (fullest + 1) << CLUSTER_BITS >> SIDE_SHIFT:
            raise ValueError("this scene has too many faces in one spot of the picture")
        self._watch.lap("bin")

        def work() -> None:  # its hold on the context keeps the arrays alive, even if the caller is interrupted
            main = on_main_thread()
            with Workspace.of_this_thread(fullest, see_through, main) as tile:
                start = perf_counter()
                entry_point(draw_tiles, 2, main)(context.address, tile.address)
                busy.append(perf_counter() - start)

        helpful = min(len(tasks), threads.worth_waking(context.read("tiling", "cost")))
        threads.share(work, helpful, cancel=lambda: context.fill(tiling={"cancelled": [1]}))
        self._watch.drew(tasks, sum(busy))
        return images

    def _choose_outputs(self, images: Images) -> None:
        context, snapshot, see_through = self._context, self._snapshot, self._snapshot.draw_list.see_through
        wants_color, wants_geometry = "color" in images, not images.keys().isdisjoint(GEOMETRY_OUTPUTS)
        context.fill(
            lighting=_lighting_fields(snapshot),
            background=_background_fields(snapshot, wants_color, wants_geometry),
            outputs=images,
            wants_color=wants_color,
            wants_geometry=wants_geometry,
            transparency=kernel("transparency") if see_through else 0,
        )
        if self._samples > 1:
            size = f"{self._samples} × {self._samples}"
            spread = kernel(f"{size} spreading") if snapshot.draw_list.needs_samples or snapshot.backdrop else 0
            find, mix = kernel(f"{size} centroid"), kernel(f"{size} mixing")
            context.fill(multisampling={"find": find, "spread": spread, "mix": mix})
        if wants_geometry:
            values = "G-buffer" if "normals" in images else "depth and id"
            programs = [kernel(f"{primitive} {values}") for primitive in ("face", "line")]
            clear, resolve = kernel("G-buffer clearing"), kernel("G-buffer resolving")
            context.fill(geometry={"clear": clear, "programs": programs, "resolve": resolve})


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
