"""Keyframes: five balls on one path, each a little later than the last, filmed as keyframes.gif."""

from engine3d import Film, Material, TCamera, TPath, TWorld, primitives

SQUASHED = (1.25, 1.25, 0.64)

# A continuity of -1 makes a sharp corner in the curve: the bounce.
bounce = TPath(loop="repeat")
bounce.key(0, position=(0, 0, 0.32), scale=SQUASHED, continuity=-1)
bounce.key(4, scale=1).key(15, position=(0, 0, 3)).key(26, scale=1)
bounce.key(30, position=(0, 0, 0.32), scale=SQUASHED, continuity=-1)

world = TWorld(background="#20242e", frames=(0, 29))
world.add(primitives.plane((8, 3)), material=Material("slategray"))
ball = primitives.sphere(0.5)
for place, color in enumerate(["tomato", "orange", "gold", "limegreen", "dodgerblue"]):
    lane = world.add(position=(1.4 * (place - 2), 0, 0))
    world.add(ball, material=Material(color, specular=0.5), parent=lane, path=bounce, path_offset=3 * place)

camera = TCamera(position=(2, -9, 3.5), target=(0, 0, 1.4), fov=34, size=(480, 300))
Film(world, camera).save("keyframes.gif")
