"""Peak memory of loading a model and drawing or converting it, against the estimate that `Limits.memory` is held to.

Usage: limits.py [--share 0.25] [MODEL]... Each model is that share of the largest that the defaults admit. Linux only.
Exits 1 if a peak is above its estimate.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from engine3d import Material, Mesh, Morph, Rig, Skin, TCamera, TPath, TWorld, load, primitives, save
from engine3d.animation.track import Track
from engine3d_formats import Limits, Report
from engine3d_formats.limits import memory_for
from engine3d_formats.table import written_suffixes


def terrain(faces: float) -> Mesh:
    side = int((faces / 2) ** 0.5) + 1
    x, y = np.indices((side, side), np.float32).reshape(2, -1)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    cells = (corners + [0, side, side + 1, 0, side + 1, 1]).reshape(-1, 3)  # noqa: RUF005
    return Mesh(np.column_stack([x, y, 3 * np.sin(x / 9) * np.cos(y / 7)]) / np.float32(7), cells)


def with_all_arrays(mesh: Mesh) -> Mesh:
    shares = np.sin(mesh.points / 50) ** 2
    return mesh.replace(normals=shares, uvs=shares[:, :2], colors=shares)


def world_of(meshes: list[Mesh], material: Material | None = None) -> TWorld:
    world, material = TWorld(), material or Material()
    for number, mesh in enumerate(meshes):
        world.add(mesh, position=(number % 1000, number // 1000, 0), material=material)
    return world


def photograph(pixels: float) -> Material:
    side = int(pixels**0.5)
    return Material(texture=np.random.default_rng(0).integers(0, 4, (side, side, 3), np.uint8))


def crowd(count: float, faces: float, joints: int, morphs: int) -> TWorld:
    mesh, model, world, rng = terrain(faces), TWorld(), TWorld(), np.random.default_rng(0)
    shape, targets = (len(mesh.points), 4), [Morph(mesh.points / (50 + number)) for number in range(morphs)]
    rig = Rig(rng.random(shape) + 0.1, rng.integers(0, joints, shape), morphs=targets)
    skin = Skin([model.add() for _ in range(joints)])
    model.add(mesh.replace(normals=mesh.points, rig=rig), skin=skin, weights=[0.1] * morphs)
    for number in range(int(count)):
        world.add(model, position=(number % 100, number // 100, 0))
    return world


def recordings(keys: float) -> TWorld:
    world, frames = world_of([terrain(2)] * 100), np.arange(keys // 400)
    values = np.sin(frames[:, None] * (0.1, 0.2, 0.3))
    for name in "abcd":
        world.clips[name] = {obj: TPath.from_tracks({"position": Track(frames, values)}) for obj in world.objects}
    world.play("a")
    return world


MODELS: dict[str, Callable[[float], TWorld]] = {
    "scan": lambda share: world_of([terrain(20e6 * share)]),
    "painted": lambda share: world_of([with_all_arrays(terrain(20e6 * share))]),
    "cloud": lambda share: world_of([Mesh(with_all_arrays(terrain(70e6 * share)).points)]),
    "instances": lambda share: world_of([terrain(2000)] * int(10e3 * share)),
    "objects": lambda share: world_of([terrain(2)] * int(1e6 * share)),
    "meshes": lambda share: world_of([terrain(2) for _ in range(int(2e5 * share))]),
    "texture": lambda share: world_of([primitives.cube()], photograph(3e8 * share)),
    "crowd": lambda share: crowd(4000 * share, 40e3, 20, 0),
    "character": lambda share: crowd(1, 8e6 * share, 20, 0),
    "morphs": lambda share: crowd(1, 1e6 * share, 1, 100),
    "clips": lambda share: recordings(10e6 * share),
}


class Watching(Limits):
    """The defaults, keeping every estimate of memory."""

    estimates = [memory_for()]  # noqa: RUF012

    def excess(self, limit: str, amount: int) -> str | None:
        self.estimates.append(amount if limit == "memory" else 0)
        return super().excess(limit, amount)


def run_and_print(model: Path, output: Path) -> None:
    limits = Watching()
    world = load(model, limits=limits, report=Report(model))
    if output.suffix == ".png":
        TCamera.framing(world, size=(640, 480)).render(world).save(output)
    elif output != model:
        save(world, output, limits=limits, report=Report(output))
    print(1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]), max(limits.estimates))


def measured(model: Path, output: Path) -> tuple[int, int] | None:
    """Return the peak and the estimate of a new process; or None if the model is refused."""
    done = subprocess.run([sys.executable, __file__, "--run", model, output], capture_output=True, text=True)
    if "FormatError" in done.stderr:
        return None
    done.check_returncode()
    peak, estimate = map(int, done.stdout.split())
    return peak, estimate


def results(name: str, share: float, folder: Path) -> Iterator[bool]:
    """Draw a model, write it in each format, and read each of those back."""
    save(MODELS[name](share), model := folder / "model.3dt")
    for suffix in ("png", *written_suffixes()):
        copy = folder / f"copy.{suffix}"
        for verb, start in [("to", model)] + [("from", copy)] * (suffix != "png"):
            if (outcome := measured(start, copy)) is None:
                print(f"{name} {verb} {suffix}: refused", flush=True)
                break
            peak, estimate = outcome
            print(f"{name} {verb} {suffix}: {peak / 1e6:,.0f} MB, estimated {estimate / 1e6:,.0f}", flush=True)
            yield peak <= estimate
        copy.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODELS), metavar="MODEL", help=", ".join(MODELS))
    parser.add_argument("--share", type=float, default=0.25)
    parser.add_argument("--run", nargs=2, type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.run:
        run_and_print(*args.run)
        return 0
    with tempfile.TemporaryDirectory() as folder:
        held = [each for name in args.models for each in results(name, args.share, Path(folder))]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
