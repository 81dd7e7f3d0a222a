"""The classic dot cube: eight points turning on a 320 × 200 screen, filmed as dot_cube.gif."""

import itertools
import math

from engine3d import Film, Material, Mesh, TCamera, TPath, TWorld

corners = Mesh(list(itertools.product((-1, 1), repeat=3)))
tumble = TPath()
for frame in range(121):
    tumble.key(frame, rotation=(3 * frame,) * 3)  # the same angle about all three axes

world = TWorld()
world.add(corners, mode="dots", material=Material(line_width=3), scale=20, path=tumble)

# The classic projection is screen = 200 · (x, y) / z, from 100 units away.
camera = TCamera(position=(0, -100, 0), fov=math.degrees(2 * math.atan(100 / 200)), size=(320, 200))
Film(world, camera, frames=range(120), antialias=False).save("dot_cube.gif")
