"""Training data: for each of eight views a picture, its depth, a mask of object ids and the OpenCV camera."""

from pathlib import Path

import numpy as np
from PIL import Image

from engine3d import Material, TCamera, TWorld, primitives

world = TWorld(background="gray")
world.add(primitives.cube(1.2), id=1, material=Material("tomato"), position=(-1.3, 0, 0))
world.add(primitives.sphere(0.7), id=2, material=Material("teal"), position=(1, 0.8, 0))
world.add(primitives.cone(0.6, 1.4), id=3, material=Material("gold"), position=(0.5, -1.1, 0))

folder = Path("dataset")
folder.mkdir(exist_ok=True)
random = np.random.default_rng(0)
camera = TCamera(fov=45, size=(320, 240))
for view in range(8):
    camera.orbit(azimuth=random.uniform(0, 360), elevation=random.uniform(10, 60), distance=6)
    picture = camera.render(world, antialias=True)
    intrinsics, rotation, translation = camera.to_opencv()

    picture.save(folder / f"{view}_color.png")
    Image.fromarray(picture.ids.clip(0).astype(np.uint8)).save(folder / f"{view}_mask.png")  # 0 where empty
    np.savez(folder / f"{view}.npz", depth=picture.depth, K=intrinsics, R=rotation, t=translation)
