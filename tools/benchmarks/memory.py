"""Peak memory of whole processes, above that of drawing one triangle. Linux only. Exits 1 on a missed target."""

import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import scenes
from growth import GROWTH
from ours import Ours
from timing import holds


def peak_bytes(scene: scenes.Scene, frames: int = 20) -> int:
    """Return the peak of a new process that loads a scene's arrays, makes a world of them and draws it."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "scene")).write_bytes(pickle.dumps(scene, protocol=5))
        return int(subprocess.check_output([sys.executable, __file__, file, str(frames)]))


def draw_and_print_peak(file: str, frames: str) -> None:
    with Path(file).open("rb") as stream:
        ours = Ours(pickle.load(stream))
    ours.scene = replace(ours.scene, parts=[])  # the meshes have their own copies
    for frame in range(int(frames)):
        ours.render(frame)
    print(1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]))


def one_triangle(size: tuple[int, int]) -> scenes.Scene:
    corners = np.eye(3, dtype="f4")
    part = scenes.Part(corners, np.array([[0, 1, 2]]), corners, corners[:, :2], np.zeros((1, 3)))
    return scenes.Scene([part], "phong", size, (0.0, -5.0, 6.5))


def results() -> Iterator[bool]:
    dense = scenes.SCENES["dense"]()
    for each in (dense, scenes.crowd(), scenes.SCENES["hall"]()):
        Ours(each).render(0)  # so that no measured process compiles
    floor, peak = peak_bytes(one_triangle(dense.size)), peak_bytes(dense)
    arrays = sum(getattr(dense.parts[0], name).nbytes for name in ("points", "faces", "normals", "uvs"))
    yield holds("dense, with its mesh, against the mesh's arrays", peak - floor, arrays, most=3, unit="MB")
    yield holds("dense, 1,000 frames against 20", peak_bytes(dense, 1000), peak, most=1.02, unit="MB")
    floor = peak_bytes(one_triangle((8, 8)))
    for what, (larger, smaller, factor) in GROWTH.items():
        yield holds(what, peak_bytes(larger(), 3) - floor, peak_bytes(smaller(), 3) - floor, most=factor, unit="MB")


if __name__ == "__main__":
    if sys.argv[1:]:
        draw_and_print_peak(*sys.argv[1:])
    else:
        sys.exit(int(not all(list(results()))))
