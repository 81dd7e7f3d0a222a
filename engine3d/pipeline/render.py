"""Drawing a snapshot: fill in a `CONTEXT`, and have the threads cull, bin and draw the tiles."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point, on_main_thread
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.pipeline import threads
from engine3d.pipeline.context_fields import background_fields, lens_fields, lighting_fields
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import CLUSTER_BITS, TILE_SIDE
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.masks import MASK_PIECE
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS, OUTPUTS
from engine3d.pipeline.layout.tile import SIDE_SHIFT
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.tile_lists import TileLists
from engine3d.pipeline.timing import Stopwatch
from engine3d.pipeline.workspace import Workspace
from engine3d.scene.projection import Projection

Images: TypeAlias = dict[str, NDArray[Any]]
"""Arrays by the names of `OUTPUTS`."""


class Passes(NamedTuple):
    """What the pictures before a picture have made for it."""

    lighting: dict[str, Any]
    """Fields of its `LIGHTING`."""
    background: tuple[int, Ints]
    """As from `packed_background`."""
    owners: object
    """What holds the memory that the fields refer to."""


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
    """A snapshot that has been binned, and can be drawn once, whole or some tiles at a time. Its lens is a pinhole.

    With the fields of some `PROBES`, the outputs and masks are those of the probes' pixels.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        samples: int,
        watch: Stopwatch | None = None,
        *,
        probes: dict[str, Any] | None = None,
        for_masks: bool = False,
    ) -> None:
        self._snapshot, self._samples, self._watch, self._probes = snapshot, samples, watch or Stopwatch(), probes
        lens, grid = lens_fields(snapshot.lens, samples), tile_grid(snapshot.lens, samples)
        self._context = Instance(CONTEXT, lens=lens, matrices=snapshot.matrices, rasteriser=kernel("raster"))
        self._context.hold(snapshot)  # and so all that the draws refer to
        if probes or for_masks:
            self._context.fill(probes=probes or {}, wants_masks=for_masks)
        self.lists = TileLists(self._context, snapshot.draw_list, snapshot.draws, *grid)
        self._watch.lap("bin")

    def draw(self, images: Images, tiles: Bools | None = None, passes: Passes | None = None) -> Images:
        """Fill some outputs, and return them. With `tiles`, only those tiles of them are written.

        The `GEOMETRY_OUTPUTS` need one sample to a pixel. So do probes, which take those or the colours, not both.
        """
        see_through = "transparency" in self._snapshot.draw_list.needs
        self._choose_outputs(images, see_through, passes)
        if self._probes:
            for name, image in images.items():  # pixels beyond the lens's field have no probe
                image.fill(OUTPUTS[name].empty)
            tiles = np.diff(self._probes["starts"]) > 0 if tiles is None else tiles
        self._run("tile", self.lists.schedule(tiles), see_through)
        return images

    def draw_depths(self, depths: Floats) -> None:
        """Fill an image with the inverse depths of draws that need no blending."""
        self._context.fill(depth_map=depths)
        self._run("tile", self.lists.schedule(None), see_through=False)

    def draw_masks(self, ids: Ints, id_count: int) -> NDArray[Any]:
        """Return `MASK_PIECE`s, given the picture's ids. It takes `for_masks`, and draws in the order of their ids."""
        if see_through := "transparency" in self._snapshot.draw_list.needs:
            self._choose_outputs({"ids": ids}, see_through, None)  # for the G-buffer's rule on what counts
        lengths = self.lists.lengths()
        pieces = np.empty(np.minimum(lengths, id_count).sum(), MASK_PIECE)
        self._context.fill(masks={"ids": ids, "pieces": pieces})
        self._run("mask", self.lists.schedule(lengths > 0), see_through)
        return pieces[: self._context.read("masks", "piece_count")]

    def _run(self, name: str, tasks: NDArray[Any], see_through: bool) -> None:
        context, draw_tiles = self._context, kernel(name)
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

    def _choose_outputs(self, images: Images, see_through: bool, passes: Passes | None) -> None:
        context, snapshot = self._context, self._snapshot
        wants_color, wants_geometry = "color" in images, not images.keys().isdisjoint(GEOMETRY_OUTPUTS)
        if passes is None:
            shown = snapshot.background if wants_color else None
            passes = Passes({}, packed_background(shown, snapshot.lens, snapshot.tone), None)
        context.hold(passes)
        context.fill(
            lighting=lighting_fields(snapshot, wants_color) | passes.lighting,
            background=background_fields(snapshot, passes.background, wants_color, wants_geometry),
            outputs=images,
            wants_color=wants_color,
            wants_geometry=wants_geometry,
            transparency=kernel("transparency") if see_through else 0,
        )
        if self._samples > 1:
            size = f"{self._samples} × {self._samples}"
            spread = kernel(f"{size} spreading") if "samples" in snapshot.draw_list.needs or snapshot.backdrop else 0
            find, mix = kernel(f"{size} centroid"), kernel(f"{size} mixing")
            context.fill(multisampling={"find": find, "spread": spread, "mix": mix})
        elif self._probes and wants_color:
            context.fill(
                multisampling={"find": kernel("probe listing"), "spread": kernel("probe spreading")},
                probes={"write_colors": kernel("colour probing")},
            )
        elif snapshot.draft is not None and snapshot.draft.sparse_shading and not wants_geometry:
            context.fill(
                multisampling={"find": kernel("sparse listing"), "spread": kernel("sparse spreading")},
                lens={"stride": 2, "mip_bias": 1},
                is_sparse=True,
            )
        if wants_geometry:
            values = "G-buffer" if "normals" in images else "depth and id"
            programs = [kernel(f"{primitive} {values}") for primitive in ("face", "line")]
            resolve = kernel("G-buffer probing" if self._probes else "G-buffer resolving")
            context.fill(geometry={"clear": kernel("G-buffer clearing"), "programs": programs, "resolve": resolve})
