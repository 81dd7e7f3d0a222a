"""Time loading 3DS files against `assimp info`, whole processes, in processor time. Exits 1 on a missed target.

The many small meshes are held against `--raw`, with which assimp does only what we do: read the file, turn smoothing
groups into normals, and take the points out of their stored pose.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from timing import holds

from engine3d import Material, TWorld, primitives
from engine3d_formats import Report, save

ROUNDS = 3


def seconds(*command: str) -> float:
    """Return the processor time that a command takes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def one_large_mesh() -> TWorld:
    """Return a million smoothed triangles."""
    world = TWorld()
    world.add(primitives.torus(segments=1000, sides=500), rotation=(10, 20, 30))
    return world


def many_small_meshes() -> TWorld:
    """Return 3,000 different smoothed meshes of 96 faces with UVs, each with its own material, place and turn."""
    world, random, torus = TWorld(), np.random.default_rng(0), primitives.torus(segments=8, sides=6)
    for index in range(3000):
        mesh = torus.replace(points=torus.points * random.uniform(0.7, 1.1), normals=torus.normals)
        material = Material(random.random(3), specular=0.3, name=f"paint{index}")
        world.add(mesh, material=material, position=random.uniform(-10, 10, 3), rotation=random.uniform(0, 90, 3))
    return world


def both_times(world: TWorld, *assimp_options: str) -> list[float]:
    """Return our median time for loading a world from 3DS, and assimp's. They take turns, so noise hits both alike."""
    with tempfile.TemporaryDirectory() as folder:
        save(world, model := Path(folder, "model.3ds"), report=Report(model))
        ours = [sys.executable, "-c", "import sys, engine3d; engine3d.load(sys.argv[1])", str(model)]
        rounds = [(seconds(*ours), seconds("assimp", "info", str(model), *assimp_options)) for _ in range(ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def main() -> int:
    """Print the times, and return the exit code."""
    results = [
        holds("1M triangles, against assimp info", *both_times(one_large_mesh()), most=1),
        holds("3,000 small meshes, against assimp info --raw", *both_times(many_small_meshes(), "--raw"), most=3),
    ]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
