"""Drawing a snapshot: fill in a `CONTEXT`, and have the threads cull, bin and draw the tiles."""

import math
from collections.abc import Iterable
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point, on_main_thread
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.srgb import linear_from_srgb
from engine3d.pipeline import threads
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import CLUSTER_BITS, CLUSTER_FACES, CUT_OUT, OPAQUE, TILE_SIDE
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.masks import MASK_PIECE
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS, OUTPUTS
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.layout.tile import SIDE_SHIFT
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.tile_lists import TileLists
from engine3d.pipeline.timing import Stopwatch
from engine3d.pipeline.workspace import Workspace
from engine3d.scene.projection import Projection

Images: TypeAlias = dict[str, NDArray[Any]]
"""Arrays by the names of `OUTPUTS`."""

_LARGEST_FLOAT = 3e38


class Passes(NamedTuple):
    """What the pictures before a picture have made for it."""

    lighting: dict[str, Any]
    """Fields of its `LIGHTING`."""
    background: tuple[int, Ints]
    """As from `packed_background`."""
    owners: object
    """What holds the memory that the fields refer to."""


def depth_map(snapshot: Snapshot, draws: NDArray[Any], lens: Projection, watch: Stopwatch) -> Floats:
    """Return the inverse depths of some draws of faces, through any lens. Nothing is shaded."""
    draws, has_holes = draws.copy(), draws["needs"] & NEEDS["holes"] != 0
    draws["queue"] = np.where(has_holes, CUT_OUT, OPAQUE)
    draws["cluster_count"] = -(-draws["face_count"] // CLUSTER_FACES)
    draws["fragment_kernel"] = has_holes * (kernel("depth alpha test") if has_holes.any() else 0)
    depths = np.empty(lens.size[::-1], np.float32)
    Render(replace(snapshot, draws=draws, lens=lens), 1, watch).draw_depths(depths)
    return depths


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
    """A snapshot that has been binned, and can be drawn once. Its lens is a pinhole.

    With the fields of some `PROBES`, the `GEOMETRY_OUTPUTS` and masks are those of the probes' pixels.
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

        The `GEOMETRY_OUTPUTS` need one sample to a pixel.
        """
        see_through = "transparency" in self._snapshot.draw_list.needs
        self._choose_outputs(images, see_through, passes)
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
            lighting=_lighting_fields(snapshot, wants_color) | passes.lighting,
            background=_background_fields(snapshot, passes.background, wants_color, wants_geometry),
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
        if wants_geometry:
            values = "G-buffer" if "normals" in images else "depth and id"
            programs = [kernel(f"{primitive} {values}") for primitive in ("face", "line")]
            resolve = kernel("G-buffer probing" if self._probes else "G-buffer resolving")
            context.fill(geometry={"clear": kernel("G-buffer clearing"), "programs": programs, "resolve": resolve})


def lens_fields(lens: Projection, samples: int) -> dict[str, Any]:
    """Return the fields of a `LENS`."""
    (width, height), (right, down, forward) = lens.size, lens.axes
    most, least = (-lens.near, -lens.far) if lens.orthographic else (1 / lens.near, 1 / lens.far)
    fields = {
        "width": width * samples,
        "height": height * samples,
        "sample_bits": samples.bit_length() - 1,
        "pixel_size": samples,
        "stride": 1,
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
    if lens.oversampling:
        zooms, stride = lens.oversampling
        fields |= {"zooms": zooms, "pixel_size": samples * zooms.max(), "stride": stride, "mip_bias": math.log2(stride)}
    return fields


def _lighting_fields(snapshot: Snapshot, wants_color: bool) -> dict[str, Any]:
    fields = {
        "lights": snapshot.lights.rows,
        "directional": snapshot.lights.directional,
        "ambient": snapshot.ambient,
        "depth_range": snapshot.depth_range,
        "frame": snapshot.frame,
    }
    if "surround" in snapshot.draw_list.needs:
        fields |= {"tone": snapshot.tone, "surround": linear_from_srgb(snapshot.ambient) * snapshot.ambient_surrounds}
        if snapshot.environment is not None and wants_color:
            from engine3d.pipeline.flatten.environment import environment_fields  # classic pictures do without

            fields |= {"environment": environment_fields(snapshot.environment), "has_environment": True}
    return fields


def _background_fields(
    snapshot: Snapshot, packed: tuple[int, Ints], wants_color: bool, wants_geometry: bool
) -> dict[str, Any]:
    color, image = packed
    fields = {"color": color, "image": image, "transparent": snapshot.background is None}
    if snapshot.backdrop is None:
        return fields
    from engine3d.pipeline.backdrop.program import backdrop_fields  # most pictures do without

    return fields | backdrop_fields(snapshot.backdrop, snapshot.lens, wants_color, wants_geometry)
