"""Makes the files in photos/: a stand-in for a photograph of a desk with a calibration board, and its camera."""

import json
from pathlib import Path

import numpy as np

import engine3d as e
from engine3d import Material, Texture, primitives

random, folder = np.random.default_rng(0), Path(__file__).parent / "photos"
y, x = np.mgrid[0:1:1024j, 0:1:1024j]
plank = (y * 9).astype(int)
rings = np.sin(900 * y + 5 * np.sin(9 * x + 7 * plank) + 2 * np.sin(23 * x + 60 * y) + 40 * plank)
shade = (0.92 + 0.035 * rings + 0.05 * random.random(10)[plank] + 0.05 * random.random((1024, 1))) * (
    (y * 9) % 1 > 0.012
)
wood = (0.15 + 0.85 * shade.clip(0, 1))[..., None] * (0.78, 0.6, 0.42)
squares = np.pad(np.indices((7, 8)).sum(axis=0) % 2 * 0.85 + 0.1, 1, constant_values=0.95)

window = e.DirectionalLight((1.2, -0.5, -1), color="#fff4e0", intensity=0.9, shadows=True, softness=3)
world = e.TWorld(environment=e.Environment(intensity=0.6), exposure=1.5, lights=[window])
world.add(primitives.plane(1.5), position=(0.1, 0.2, -0.0005), material=Material(texture=wood, roughness=0.6))
world.add(primitives.cube((3, 0.02, 1)), position=(0.1, 0.42, 0.5), material=Material("#d8dbd6", roughness=1))
board = Material(texture=Texture(squares, filter="nearest"), roughness=1)
world.add(primitives.plane((0.25, 0.225)), position=(0.075, 0.0625, 0), material=board)
china = Material("#2f6f8f", roughness=0.2)
mug = world.add(primitives.cylinder(0.04, 0.095, caps=False), position=(0.3, 0.2, 0.0475), material=china)
world.add(primitives.torus(0.026, 0.006), parent=mug, position=(0.052, -0.02, 0), rotation=(90, 0, -20), material=china)
world.add(
    primitives.cylinder(0.039, 0.002), parent=mug, position=(0, 0, 0.03), material=Material("#2a160a", roughness=0.1)
)
for level, (color, turn) in enumerate((("#8c2f2a", 12), ("#e0c060", -6))):
    place = {"position": (-0.17, 0.27, 0.014 + 0.028 * level), "rotation": (0, 0, turn)}
    book = world.add(primitives.cube((0.2, 0.15, 0.028)), material=Material(color, roughness=0.6), **place)
    world.add(
        primitives.cube((0.198, 0.146, 0.022)), parent=book, position=(0.002, -0.003, 0), material=Material("ivory")
    )

shot = {
    "size": (800, 560),
    "K": [[720, 0, 404.2], [0, 720, 275.6], [0, 0, 1]],
    "distortion": (-0.24, 0.07, 0.001, 0, 0),
}
shot |= {"rvec": (-1.0544, 0.0869, 0.139), "tvec": (-0.0705, 0.0242, 0.5475)}
corner = e.T3DObject(position=(0, 0.125, 0), rotation=(180, 0, 0))  # OpenCV counts from the far left, with Z down
camera = e.TCamera.from_opencv(
    shot["K"], shot["rvec"], shot["tvec"], size=shot["size"], distortion=shot["distortion"], parent=corner
)
folder.mkdir(exist_ok=True)
camera.render(world, antialias=True, occlusion=True).save(folder / "desk.jpg")
(folder / "desk.json").write_text(json.dumps(shot) + "\n")
