"""What the viewers' tests share."""

import time

import numpy as np

from engine3d import Material, TCamera, TPath, TWorld, primitives

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
PATIENCE = 120  # a first run compiles


def two_balls(animated=False):
    """An unlit red ball at x = -2 and a green one at x = 2, on blue. Animated, the red one rises 3 in 100 frames."""
    world = TWorld(background="blue", ambient=1, lights=[], name="balls")
    red = world.add(primitives.sphere(), name="red ball", material=Material("red"), position=(-2, 0, 0))
    world.add(primitives.sphere(), name="green ball", material=Material("lime"), position=(2, 0, 0))
    world.cameras["front"] = TCamera((0, -12, 0), fov=40, name="front")
    world.cameras["back"] = TCamera((0, 12, 0), fov=40, name="back")
    if animated:
        red.path = TPath(interpolation="linear").key(0, position=(-2, 0, 0)).key(100, position=(-2, 0, 3))
    return world


def blob(pixels, color):
    """Return the (x, y) centre and the area of the pixels of a colour, or NaNs and 0."""
    rows, columns = np.nonzero((np.abs(np.asarray(pixels, int) - color) < 40).all(axis=-1))
    return (columns.mean() + 0.5, rows.mean() + 0.5, len(rows)) if len(rows) else (np.nan, np.nan, 0)


def eventually(condition, seconds=PATIENCE):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value
