"""Training data: a cluttered table from twelve places, with depth, OpenCV cameras and COCO annotations."""

import json
from pathlib import Path

import numpy as np

import engine3d as e
from engine3d import Material, primitives

FILES, folder, random = Path(__file__).parent / "models", Path("dataset"), np.random.default_rng(3)
MODELS = {"windmill": e.load(FILES / "windmill.3ds"), "temple": e.load(FILES / "temple.dxf")}
SHAPES = {
    "ring": primitives.torus(),
    "can": primitives.cylinder(0.6),
    "cone": primitives.cone(),
    "box": primitives.cube((2, 1, 1.4)),
}
KINDS = [*MODELS, *SHAPES]

lamp = e.DirectionalLight((1, 0.6, -1.6), intensity=0.7, shadows=True, softness=3)
world = e.TWorld(background="#c9ccd2", environment=e.Environment(intensity=0.6), ambient=0.45, lights=[lamp])
world.add(primitives.cube((1.5, 1.2, 0.04)), id=0, position=(0, 0, -0.02), material=Material("#b08a5e", roughness=0.7))
kind_of = {}
for id, cell in enumerate(random.permutation(np.mgrid[-2:3, -2:2].reshape(2, -1).T), start=1):
    kind_of[id] = kind = KINDS[id % len(KINDS)]
    paint = Material(random.uniform(0.15, 0.95, 3), roughness=random.uniform(0.2, 0.8)) if kind in SHAPES else None
    place = {"position": (*(0.2 * cell + (0, 0.1)), 0), "rotation": (0, 0, random.uniform(0, 360))}
    world.add((MODELS | SHAPES)[kind], id=id, size=random.uniform(0.12, 0.175), material=paint, **place)

folder.mkdir(exist_ok=True)
images, annotations, camera = [], [], e.TCamera(fov=34, size=(640, 480))
for view in range(12):
    camera.orbit(azimuth=random.uniform(0, 360), elevation=random.uniform(15, 45), distance=1.4)
    picture = camera.render(world, antialias=True, occlusion=True)
    picture.save(folder / f"{view}.png")
    np.savez(folder / f"{view}.npz", depth=picture.depth, **dict(zip("KRt", camera.to_opencv(), strict=True)))

    images.append({"id": view, "file_name": f"{view}.png", "width": 640, "height": 480})
    for id, seen in picture.instances.items():
        if id in kind_of and seen.visible_share > 0.1:
            entry = {"id": len(annotations) + 1, "image_id": view, "category_id": KINDS.index(kind_of[id]) + 1}
            entry |= {"bbox": seen.box, "area": seen.area, "segmentation": seen.rle, "iscrowd": 0}
            annotations.append(entry | {"visible_share": seen.visible_share, "amodal_segmentation": seen.whole_rle})

categories = [{"id": number, "name": kind} for number, kind in enumerate(KINDS, start=1)]
(folder / "coco.json").write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
