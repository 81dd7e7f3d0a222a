"""Small worlds and files for the tests of films, batches and commands."""

import numpy as np
from PIL import Image

from engine3d import Material, TPath, TWorld, primitives, save
from engine3d_formats import Report


def cube(color="red", **fields):
    """A world with one cube, from -1 to 1."""
    world = TWorld(**fields)
    world.add(primitives.cube(), name="cube", material=Material(color))
    return world


def slider(last=9):
    """A red cube that slides from x = 0 to x = 9, past a still blue one."""
    world = cube()
    world.objects[0].path = TPath(interpolation="linear").key(0, position=(0, 0, 0)).key(last, position=(9, 0, 0))
    world.add(primitives.cube(), name="post", material=Material("blue"), position=(4, 4, 0))
    return world


def saved(world, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    save(world, path, report=Report(path))
    return path


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB")).astype(int)


def contents(folder):
    """All files under a folder, hidden ones too, with their bytes."""
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
