"""Dragging models of a million faces round in the viewer, at 1280 × 720. Exits 1 unless that holds 30 frames a second.

Each is opened from a file as `engine3d view` does, and turned once round, then again from so near that it fills the
picture. A frame counts all that the viewer does, but not the screen's copying. Only full-sized frames pass.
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

SIZE, FRAMES, RATE = (1280, 720), 120, 30
CLOSE_UP = 7  # notches of the wheel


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


def assembly() -> TWorld:
    """500 parts, each with a mesh of its own, in 12 finishes."""
    world, random = TWorld(), np.random.default_rng(0)
    finishes = [Material(random.uniform(0.3, 0.9, 3), metallic=n % 2, roughness=0.3 + n / 30) for n in range(12)]
    for number, position in enumerate(scenes.lattice(np.arange(10), np.arange(10), np.arange(5))):
        radius = random.uniform(0.35, 0.55)
        ring, ball = primitives.torus(radius, segments=50, sides=20), primitives.sphere(radius, segments=50, rings=21)
        rod = primitives.cylinder(radius / 2, 1.2, segments=500)
        part, finish = (ring, ball, ring, rod)[number % 4], finishes[random.integers(12)]
        world.add(part, position=position, rotation=random.integers(4, size=3) * 90, material=finish)
    return world


MODELS = {"scan": (scan, ".ply"), "textured": (textured, ".glb"), "assembly": (assembly, ".glb")}


def opened(name: str) -> Viewer:
    make, suffix = MODELS[name]
    with tempfile.TemporaryDirectory() as folder:
        save(make(), file := Path(folder, name + suffix))
        viewer = Viewer(exhibit_file(file))
    viewer.warm_up()
    viewer.resize(SIZE)
    return viewer
