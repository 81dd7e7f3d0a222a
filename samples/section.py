"""A shaft in its bearings, cut in half: shaded, and as a line drawing."""

import numpy as np
from PIL import Image

import engine3d as e
from engine3d import Material, primitives


def turned(*outline):
    """Return the solid that an outline of (radius, x) makes when it is turned round the X axis."""
    radius, x = np.array([*outline, outline[0]], float).T[..., None]
    angles = np.linspace(0, 2 * np.pi, 97)
    points = np.stack(np.broadcast_arrays(x, radius * np.cos(angles), radius * np.sin(angles)), axis=-1)
    corners = np.arange(radius.size * 97).reshape(-1, 97)[:-1, :-1]
    return e.Mesh(points.reshape(-1, 3), np.add.outer(corners, [0, 1, 98, 0, 98, 97]).reshape(-1, 3))


def ring(inner, outer, left, right):
    return turned((inner, left), (outer, left), (outer, right), (inner, right))


paint, steel, brass = Material("#4f86b8"), Material("#c4c8cf"), Material("#e0b04a")
world = e.TWorld()
housing = [(14, -36), (48, -36), (48, -28), (33, -28), (33, 28), (48, 28), (48, 36), (26, 36), (26, 14), (21, 14)]
world.add(turned(*housing, (21, -14), (26, -14), (26, -30), (14, -30)), material=paint)
world.add(turned((11, 36), (48, 36), (48, 42), (18, 42), (18, 47), (11, 47)), material=Material("#d9694a"))
shaft = [(4, -62), (8, -62), (10, -60), (10, -14), (14, -14), (14, 14), (10, 14), (10, 70), (8, 72), (4, 72)]
world.add(turned(*shaft), material=steel)
ball = primitives.sphere(4)
for x in (-21, 21):
    world.add(ring(10, 14, x - 7, x + 7), material=brass)
    world.add(ring(22, 26, x - 7, x + 7), material=brass)
    for angle in np.radians(range(0, 360, 30)):
        world.add(ball, position=(x, 18 * np.sin(angle), 18 * np.cos(angle)), material=steel)
bolt_head = turned((0, 42), (4.5, 42), (4.5, 46), (0, 46))
for angle in np.radians(range(0, 360, 45)) + np.pi / 8:
    world.add(bolt_head, position=(0, 41 * np.sin(angle), 41 * np.cos(angle)), material=Material("#555b66"))

world.section = e.Section(point=(0, 0, 0), normal=(0, -1, 0), hatch=2.2)
shaded = e.render(world, size=(720, 600), edges=True)
drawing = e.render(world, size=(720, 600), mode="hidden_line", orthographic=True, background="white")
Image.fromarray(np.hstack([shaded.color, drawing.color])).save("section.png")
