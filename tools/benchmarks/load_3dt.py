"""Time loading a million triangles from 3DT against `np.load` of the same arrays. Exits 1 if over 4 times slower."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import processor_seconds

from engine3d import TWorld, primitives
from engine3d_formats import load, save

TARGET = 4.0
ROUNDS = 15


def main() -> int:
    """Print both times, and return the exit code."""
    world, mesh = TWorld(), primitives.torus(segments=1000, sides=500)
    world.add(mesh)
    with tempfile.TemporaryDirectory() as folder:
        save(world, model := Path(folder, "torus.3dt"))
        arrays = [Path(folder, f"{name}.npy") for name in ("points", "faces", "normals", "uvs")]
        for file in arrays:
            np.save(file, getattr(mesh, file.stem))
        rounds = [
            (processor_seconds(lambda: load(model)), processor_seconds(lambda: list(map(np.load, arrays))))
            for _ in range(ROUNDS)
        ]
    ours, numpys = np.median(rounds, axis=0)
    print(f"{len(mesh.faces):,} triangles: 3DT {ours * 1e3:.1f} ms, np.load {numpys * 1e3:.1f} ms")
    print(f"{ours / numpys:.2f} times as long; the target is at most {TARGET:g}")
    return int(ours > TARGET * numpys)


if __name__ == "__main__":
    sys.exit(main())
