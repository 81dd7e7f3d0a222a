"""Time loading a million smoothed triangles from 3DS against `assimp info`, whole processes. Exits 1 if slower."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from engine3d import TWorld, primitives
from engine3d_formats import Report, save

ROUNDS = 3


def seconds(*command: str) -> float:
    """Return the processor time that a command takes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    """Print both times, and return the exit code."""
    world, mesh = TWorld(), primitives.torus(segments=1000, sides=500)
    world.add(mesh, rotation=(10, 20, 30))
    with tempfile.TemporaryDirectory() as folder:
        save(world, model := Path(folder, "torus.3ds"), report=Report(model))
        loading = [sys.executable, "-c", "import sys, engine3d; engine3d.load(sys.argv[1])"]
        ours, assimps = (
            median(seconds(*command, str(model)) for _ in range(ROUNDS)) for command in (loading, ["assimp", "info"])
        )
    print(f"{len(mesh.faces):,} triangles: engine3d {ours:.2f} s, assimp info {assimps:.2f} s")
    print(f"{ours / assimps:.2f} times as long; the target is at most 1")
    return int(ours > assimps)


if __name__ == "__main__":
    sys.exit(main())
