"""Time loading a 70,000-face DXF against `ezdxf.readfile` alone. Exits 1 if over 1.3 times slower."""

import gc
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ezdxf.filemanagement import readfile

from engine3d import TWorld, primitives
from engine3d_formats import Report, load, save

TARGET = 1.3
ROUNDS = 3


def seconds(work: Callable[[], object]) -> float:
    """Return the processor time that `work` takes, with none of it spent on the last round's garbage."""
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> int:
    """Print both times, and return the exit code."""
    world, mesh = TWorld(), primitives.torus(segments=280, sides=125)
    world.add(mesh)
    with tempfile.TemporaryDirectory() as folder:
        save(world, model := Path(folder, "torus.dxf"), report=Report(model))
        rounds = [(seconds(lambda: load(model)), seconds(lambda: readfile(model))) for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"{len(mesh.faces):,} faces: load {ours:.2f} s, ezdxf.readfile {theirs:.2f} s")
    print(f"{ours / theirs:.2f} times as long; the target is at most {TARGET:g}")
    return int(ours > TARGET * theirs)


if __name__ == "__main__":
    sys.exit(main())
