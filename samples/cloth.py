"""A simulation: a cloth of points and threads falls on a ball, filmed as cloth.gif."""

import numpy as np

from engine3d import Film, Material, TCamera, TWorld, primitives

SIDE, GAP = 41, 0.1

world = TWorld(background="#20242e")
world.add(primitives.sphere(0.96), material=Material("slategray"))
sheet = primitives.plane((SIDE - 1) * GAP, divisions=SIDE - 1)
cloth = world.add(sheet, material=Material("tomato", specular=0.2))
points = sheet.points.reshape(SIDE, SIDE, 3) + np.array([0.05, 0, 1.6])
before = points.copy()


def tighten(ends, others, length):
    thread = others - ends
    pull = thread * (1 - length / np.linalg.norm(thread, axis=2, keepdims=True)) / 2
    ends += pull
    others -= pull


def update(frame):
    for _ in range(12):
        points[:], before[:] = points + 0.99 * (points - before) - (0, 0, 1e-4), points.copy()
        for grid in (points, np.rot90(points)):
            for rows, next_rows in ((grid[:-1:2], grid[1::2]), (grid[1::2], grid[2::2])):
                tighten(rows, next_rows, GAP)
                tighten(rows[:, :-1], next_rows[:, 1:], GAP * 2**0.5)
        # Points in the ball go back to its surface, and stick there.
        inside = np.linalg.norm(points, axis=2) < 1
        points[inside] = before[inside] = points[inside] / np.linalg.norm(points[inside], axis=1, keepdims=True)
    cloth.mesh = sheet.replace(points=points.reshape(-1, 3))


camera = TCamera(position=(4, -7, 3.6), target=(0, 0, 0.2), fov=32, size=(400, 300))
Film(world, camera, frames=range(60), on_frame=update).save("cloth.gif")
