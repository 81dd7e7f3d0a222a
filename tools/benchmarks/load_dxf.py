"""Time loading a 70,000-face DXF against `ezdxf.readfile` alone. Exits 1 if over 1.3 times slower."""

import sys
import tempfile
from pathlib import Path

from ezdxf.filemanagement import readfile
from timing import processor_seconds

from engine3d import TWorld, primitives
from engine3d_formats import Report, load, save

TARGET = 1.3
ROUNDS = 3


def main() -> int:
    """Print both times, and return the exit code."""
    world, mesh = TWorld(), primitives.torus(segments=280, sides=125)
    world.add(mesh)
    with tempfile.TemporaryDirectory() as folder:
        save(world, model := Path(folder, "torus.dxf"), report=Report(model))
        rounds = [
            (processor_seconds(lambda: load(model)), processor_seconds(lambda: readfile(model))) for _ in range(ROUNDS)
        ]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"{len(mesh.faces):,} faces: load {ours:.2f} s, ezdxf.readfile {theirs:.2f} s")
    print(f"{ours / theirs:.2f} times as long; the target is at most {TARGET:g}")
    return int(ours > TARGET * theirs)


if __name__ == "__main__":
    sys.exit(main())
