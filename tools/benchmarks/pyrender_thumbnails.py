"""The peer of `thumbnails.py`: `pyrender_thumbnails.py OUT FILE...` saves a PNG of each file that pyrender can draw.

One process and one context serve all the files. `PYOPENGL_PLATFORM` chooses egl or osmesa.
"""

import sys
from pathlib import Path

import numpy as np
import pyrender
import trimesh
from PIL import Image

SIZE, FOV = 512, np.radians(40)

vars(np)["infty"] = np.inf  # pyrender uses this name, which numpy 2 dropped


def aimed(target: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Return the pose that looks at `target` from `offset` away, with glTF's +Y up."""
    back = offset / np.linalg.norm(offset)
    right = np.array([back[2], 0, -back[0]]) / np.hypot(back[0], back[2])
    return np.vstack([np.column_stack([right, np.cross(back, right), back, target + offset]), [0, 0, 0, 1]])


def thumbnail(renderer: pyrender.OffscreenRenderer, file: Path) -> np.ndarray:
    model = trimesh.load_scene(file, process=False)
    scene = pyrender.Scene.from_trimesh_scene(model, bg_color=(0.9, 0.9, 0.9), ambient_light=(0.3, 0.3, 0.3))
    distance = scene.scale / 2 / np.sin(FOV / 2)
    camera = pyrender.PerspectiveCamera(FOV, znear=distance / 10, zfar=distance * 2)
    scene.add(camera, pose=aimed(scene.centroid, distance * np.array([0.48, 0.36, 0.8])))
    scene.add(pyrender.DirectionalLight(intensity=3), pose=aimed(scene.centroid, np.array([-0.3, 0.8, 0.5])))
    color, _ = renderer.render(scene, pyrender.RenderFlags.SHADOWS_DIRECTIONAL)
    return np.asarray(color)


def main(output: Path, *files: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    renderer = pyrender.OffscreenRenderer(SIZE, SIZE)
    for file in files:
        try:
            Image.fromarray(thumbnail(renderer, file)).save(output / f"{file.stem}.png")
        except Exception as error:
            print(f"{file.name}: {error!r}", file=sys.stderr)
            renderer.delete()  # a failed frame leaves it half set up
            renderer = pyrender.OffscreenRenderer(SIZE, SIZE)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
