"""Dragging models of a million faces round in the viewer, at 1280 × 720. Exits 1 unless that holds 30 frames a second.

Each is opened from a file as `engine3d view` does, and turned once round, then again from so near that it overflows
the picture. A frame counts all that the viewer does, but not the screen's copying. To pass, every frame must be of full
size, 95% of them on time, and none take twice that.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pbr_assets
import scenes

from engine3d import Material, Mesh, TWorld, primitives, save
from engine3d_tools.viewer import Viewer
from engine3d_tools.viewer.exhibit import exhibit_file
from engine3d_tools.viewer.quality import LEVELS, Level

SIZE, FRAMES, RATE = (1280, 720), 120, 30
CLOSE_UP = 6  # notches of the wheel


def scan() -> TWorld:
    """A boulder with lumps of all sizes, with neither normals nor a material."""
    ball, random = primitives.sphere(segments=1000, rings=501), np.random.default_rng(0)
    heights = np.ones(len(ball.points))
    for frequency in np.geomspace(2, 80, 24):
        wave = random.normal(size=3)
        heights += 0.2 / frequency * np.sin(ball.points @ wave * frequency / np.linalg.norm(wave) + random.random() * 6)
    (world := TWorld()).add(Mesh(ball.points * heights[:, None] * (1.3, 1, 0.9), ball.faces))
    return world


def textured() -> TWorld:
    """A knot with all five of glTF's maps."""
    maps = pbr_assets.material_maps(0)
    material = Material(texture=maps.pop("color"), maps=maps, metallic=1, roughness=1, emissive="white")
    (world := TWorld()).add(Mesh(*scenes.surface(scenes.knot, 2500, 200, repeat=(8, 1))), material=material)
    return world


def assembly(rod_sides: int = 96, segments: int = 64) -> TWorld:
    """500 parts, each with a mesh of its own, in 12 finishes. Rods of many sides are made of long slivers."""
    world, random = TWorld(), np.random.default_rng(0)
    finishes = [Material(random.uniform(0.3, 0.9, 3), metallic=n % 2, roughness=0.3 + n / 30) for n in range(12)]
    for number, position in enumerate(scenes.lattice(np.arange(10), np.arange(10), np.arange(5))):
        radius = random.uniform(0.35, 0.55)
        ring = primitives.torus(radius, segments=segments, sides=20)
        ball = primitives.sphere(radius, segments=segments, rings=21)
        rod = primitives.cylinder(radius / 2, 1.2, segments=rod_sides)
        part, finish = (ring, ball, ring, rod)[number % 4], finishes[random.integers(12)]
        world.add(part, position=position, rotation=random.integers(4, size=3) * 90, material=finish)
    return world


MODELS = {
    "scan": (scan, ".ply"),
    "textured": (textured, ".glb"),
    "assembly": (assembly, ".glb"),
    "slivers": (lambda: assembly(500, 50), ".glb"),
}


def opened(name: str) -> Viewer:
    make, suffix = MODELS[name]
    with tempfile.TemporaryDirectory() as folder:
        save(make(), file := Path(folder, name + suffix))
        viewer = Viewer(exhibit_file(file))
    viewer.warm_up()
    viewer.resize(SIZE)
    return viewer


def settled(viewer: Viewer) -> tuple[float, float]:
    """Tick as a screen does until all is drawn. Return the seconds that took, and those of the longest tick."""
    start, longest = time.monotonic(), 0.0
    while not viewer.is_settled:
        time.sleep(viewer.patience(time.monotonic()) or 0)
        viewer.tick(now := time.monotonic())
        longest = max(longest, time.monotonic() - now)
    return time.monotonic() - start, longest


def dragged(viewer: Viewer) -> Iterator[tuple[float, int]]:
    """Drag once round, and a little up and down. Yield each frame's seconds and the rank of its level."""
    viewer.pointer.press(0.1, 0.5, "orbit")
    for share in np.linspace(0, 1, FRAMES + 1)[1:]:
        rank, start = viewer.quality.rank, time.monotonic()
        viewer.pointer.drag(0.1 + 2 * share / viewer.aspect, 0.5 + 0.1 * np.sin(4 * np.pi * share))
        viewer.tick(start)
        yield time.monotonic() - start, rank
    viewer.pointer.release(time.monotonic())


def described(level: Level) -> str:
    if level.draft is None:
        return "whole" if level.occlusion else "no occlusion"
    shortcuts = [name.replace("_", " ") for name, is_taken in level.draft._asdict().items() if is_taken]
    return " + ".join(["draft", *shortcuts]) + f" at {SIZE[0] / level.shrink:.0f} × {SIZE[1] / level.shrink:.0f}"


def holds_the_rate(what: str, viewer: Viewer) -> bool:
    settled(viewer)
    seconds, ranks = zip(*dragged(viewer), strict=True)
    still, deaf = settled(viewer)
    mean, slow, worst = np.mean(seconds), np.quantile(seconds, 0.95), max(seconds)
    met = slow <= 1 / RATE and worst <= 2 / RATE and LEVELS[max(ranks)].shrink == 1
    print(f"{what}: mean {mean * 1e3:.1f} ms, 95% {slow * 1e3:.1f}, worst {worst * 1e3:.1f}{'' if met else ' MISSED'}")
    for rank, count in sorted(Counter(ranks).items()):
        print(f"  {count} frames: {described(LEVELS[rank])}")
    print(
        f"  {np.count_nonzero(np.diff(ranks))} changes; fine after {still:.2f} s, in turns of up to {deaf * 1e3:.0f} ms"
    )
    return bool(met)


def results(names: list[str]) -> Iterator[bool]:
    for name in names:
        viewer = opened(name)
        yield holds_the_rate(name, viewer)
        for _ in range(CLOSE_UP):
            viewer.pointer.wheel(0.5, 0.5, 1)
            viewer.tick(time.monotonic())
        yield holds_the_rate(f"{name}, close up", viewer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(MODELS))
    sys.exit(int(not all(list(results(parser.parse_args().names)))))
