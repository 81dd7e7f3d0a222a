"""Where a frame's time goes, on one thread. Shading is what a frame saves when its programs do nothing."""

import copy
import time
from collections.abc import Callable
from dataclasses import replace
from unittest import mock

import numpy as np
import scenes
from ours import Ours
from timing import turn_about

import engine3d
from engine3d.jit.compiler import load_program
from engine3d.pipeline import job
from engine3d.pipeline.frame import draw
from engine3d.pipeline.layout import FRAME, SURFACE, TILE
from engine3d.pipeline.snapshot import take_snapshot


def timed(kernel: Callable[..., None], seconds: list[float]) -> Callable[..., None]:
    def run(*addresses: int) -> None:
        start = time.perf_counter()
        kernel(*addresses)
        seconds.append(time.perf_counter() - start)

    return run


def stage_seconds(ours: Ours) -> list[float]:
    """Return the time for Python, binning, rasterising with writing out, and shading."""
    idle, _ = load_program("an idle program", lambda *_: None, (FRAME, TILE, SURFACE))

    def unshaded(frame: int) -> None:
        snapshot = take_snapshot(ours.world, frame, ours.camera(frame).projection(), z_sort=False)
        scene = copy.copy(snapshot.scene)
        scene.surfaces = scene.surfaces.copy()
        scene.surfaces["program"] = idle
        draw(replace(snapshot, scene=scene), 1)

    binning: list[float] = []
    tiles: list[float] = []
    with mock.patch.object(job, "kernels", return_value=list(map(timed, job.kernels(), (binning, tiles)))):
        whole, _ = turn_about(ours.render, unshaded)
    bins, shaded, raster = (float(np.median(seconds)) for seconds in (binning, tiles[::2], tiles[1::2]))
    return [whole - bins - shaded, bins, raster, shaded - raster]


if __name__ == "__main__":
    engine3d.set_threads(1)
    print("ms      python     bin  raster   shade")
    for name, make in scenes.SCENES.items():
        print(f"{name:6}", *(f"{seconds * 1e3:7.2f}" for seconds in stage_seconds(Ours(make()))))
