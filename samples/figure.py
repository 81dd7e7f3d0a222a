"""A paper's figure: gradient descent on Himmelblau's function, with a colour bar, axes and labels."""

import numpy as np

import engine3d as e
from engine3d import Material, figures, primitives


def loss(x, y):
    return np.log10(1 + (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2)


def descent(x, y):
    for _ in range(200):
        yield x, y, loss(x, y) + 0.06
        a, b = x**2 + y - 11, x + y**2 - 7
        x, y = x - 0.002 * (4 * x * a + 2 * b), y - 0.002 * (2 * a + 4 * y * b)


y, x = np.mgrid[5:-5:161j, -5:5:161j]
landscape = primitives.surface(loss(x, y), size=10)
bands = e.ColorMap("viridis", (0, 3), steps=12)

world = e.TWorld(background="white")
world.add(figures.colored(landscape, landscape.points[:, 2], bands, title="log₁₀(1 + f)"))
world.add(e.Axes(world.bounds(), ("θ₁", "θ₂", "loss")))
for name, start in {"A": (1.2, 4.5), "B": (-4.6, 0.4), "C": (-0.9, -1.8), "D": (0.5, -2.6)}.items():
    path = np.array(list(descent(*start)))
    world.add(primitives.tube(path, 0.05), material=Material("crimson"))
    world.add(e.Label(name, position=path[0], offset=(0, 0.9)))

camera = e.TCamera.framing(world, azimuth=25, elevation=46, size=(960, 680))
camera.render(world, antialias=True).save("figure.png")
