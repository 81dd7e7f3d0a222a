"""A small game: roll the ball with the arrow keys, and collect the rings. Add --terminal to play it there."""

import math
import sys

from engine3d import Material, TCamera, TWorld, primitives, show

SPEED, EDGE, RINGS = 5, 5.5, 8

world = TWorld(background="#14161c")
world.add(primitives.plane(12), material=Material("darkslategray"))
ball = world.add(primitives.sphere(0.5), material=Material("tomato", specular=0.6), position=(0, 0, 0.5))
gold, ring = Material("gold", specular=0.8), primitives.torus(0.4)
places = [(4 * math.cos(math.tau * n / RINGS), 4 * math.sin(math.tau * n / RINGS), 0.6) for n in range(RINGS)]
rings = [world.add(ring, material=gold, position=place) for place in places]


def play(viewer):
    x, y, z = ball.position
    x += SPEED * viewer.dt * (("right" in viewer.held) - ("left" in viewer.held))
    y += SPEED * viewer.dt * (("up" in viewer.held) - ("down" in viewer.held))
    ball.position = min(max(x, -EDGE), EDGE), min(max(y, -EDGE), EDGE), z
    for prize in list(rings):
        prize.rotation = (90, 0, 120 * viewer.time)
        if math.dist(prize.position, ball.position) < 0.9:
            rings.remove(prize)
            world.remove(prize)
    viewer.message = f"{len(rings)} rings to go" if rings else "All done!"


camera = TCamera(position=(0, -12, 10), target=(0, -0.8, 0), fov=42)
show(world, camera, on_frame=play, keys={"left right up down": "roll"}, terminal="--terminal" in sys.argv)
