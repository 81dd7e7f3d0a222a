"""Where a frame's time goes, on one thread. Shading is what a frame saves when its programs do nothing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import scenes
from ours import Ours

import engine3d
from engine3d.jit.compiler import load_program
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS
from engine3d.pipeline.layout.scene import SURFACE
from engine3d.pipeline.layout.tile import TILE
from engine3d.pipeline.render import Render, blank_images
from engine3d.pipeline.snapshot import Snapshot, take_snapshot


@contextmanager
def unshaded(snapshot: Snapshot) -> Iterator[None]:
    """Give a snapshot's surfaces a program that does nothing."""
    idle, _ = load_program("an idle program", lambda *_: None, (CONTEXT, TILE, SURFACE))
    programs = {
        surface.struct: surface.struct.read("program")
        for each in snapshot.draw_list.per_object
        for _, surface in each.parts
    }
    for struct in programs:
        struct.fill(program=idle)
    yield
    for struct, program in programs.items():
        struct.fill(program=program)


def stage_seconds(ours: Ours, frame: int) -> list[float]:
    """Return the time for flattening, binning, rasterising with resolving, and shading."""
    marks = [time.perf_counter()]
    snapshot = take_snapshot(ours.world, frame, ours.camera(frame).projection(), z_sort=False)
    marks.append(time.perf_counter())
    render = Render(snapshot, 1)
    marks.append(time.perf_counter())
    render.draw(blank_images(snapshot.lens, COLOR_OUTPUTS))
    marks.append(time.perf_counter())
    with unshaded(snapshot):
        render, start = Render(snapshot, 1), time.perf_counter()
        render.draw(blank_images(snapshot.lens, COLOR_OUTPUTS))
        raster = time.perf_counter() - start
    flatten, binning, tiles = np.diff(marks)
    return [flatten, binning, raster, tiles - raster]


if __name__ == "__main__":
    engine3d.set_threads(1)
    print("ms     flatten     bin  raster   shade")
    for name, make in scenes.SCENES.items():
        ours = Ours(make())
        medians = np.median([stage_seconds(ours, frame) for frame in range(30)], axis=0)
        print(f"{name:6}", *(f"{seconds * 1e3:7.2f}" for seconds in medians))
