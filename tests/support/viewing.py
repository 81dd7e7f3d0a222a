"""What the viewers' tests share."""

import time

import numpy as np

from engine3d import Material, TCamera, TPath, TWorld, primitives
from engine3d_tools.viewer import Exhibit, Viewer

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


class User:
    def __init__(self, world=None, camera="front", size=(120, 80), **fields):
        """`world` may be a ready viewer."""
        world, self.now = world or two_balls(), 0.0
        is_ready = isinstance(world, Viewer)
        self.viewer = world if is_ready else Viewer(Exhibit(world, "balls", world.cameras.get(camera), **fields))
        self.world = self.viewer.world
        self.viewer.resize(size)
        self.wait(0)

    def wait(self, seconds):
        """Let time pass, and return the pictures drawn meanwhile."""
        pictures = [self.viewer.tick(self.now)]
        for _ in range(round(seconds / 0.05)):
            self.now += 0.05
            pictures.append(self.viewer.tick(self.now))
        return [picture for picture in pictures if picture is not None]

    def hold(self, key, seconds):
        self.viewer.keys.press(key)
        self.wait(seconds)
        self.viewer.keys.release(key)
        return self.viewer.camera

    def tap(self, *keys):
        for key in keys:
            self.hold(key, 0)
            self.wait(0.15)
        return self.viewer.camera

    def shifted(self, key):
        self.viewer.keys.press("shift")
        self.tap(key)
        self.viewer.keys.release("shift")

    def place_of(self, point):
        """Return where a point of the world is, in shares of the picture."""
        return self.viewer.navigator.posed().project(point)[:2] / self.viewer.size

    def click(self, place, after=1.0):
        self.now += after
        self.viewer.pointer.press(*place, "orbit")
        self.viewer.pointer.release(self.now)
        return self.viewer.message

    def drag(self, start, end):
        self.viewer.pointer.press(*start, "orbit")
        for place in np.linspace(start, end, 6)[1:]:
            self.viewer.pointer.drag(*place)
        self.viewer.pointer.release(self.now)

    @property
    def still(self):
        self.viewer.touch()
        return self.wait(1.5)[-1]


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
