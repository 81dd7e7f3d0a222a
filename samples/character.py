"""A creature with a skin, a morph and two clips, and a crowd of it, filmed as character.webp."""

import numpy as np

import engine3d as e
from engine3d import Material, TPath, primitives

# The body is a ball drawn out into a pear. Each point follows the joints that are near its own height.
ball = primitives.sphere(0.5)
height = ball.points[:, 2:] + 0.5
points = ball.points * (1.25 - 0.6 * height) * (1, 1, 0) + height * (0, 0, 1.4)
nearness = np.exp(-(((height - (0, 0.4, 0.75)) / 0.22) ** 2))
belly = e.Morph(0.35 * points * (1, 1, 0) * np.exp(-(((height - 0.25) / 0.25) ** 2)), name="belly")
pear = e.Mesh(points, ball.faces, rig=e.Rig(nearness, morphs=[belly]))

model = e.TWorld(name="sprout")
foot = model.add(name="foot")
waist = model.add(name="waist", parent=foot, position=(0, 0, 0.5))
head = model.add(name="head", parent=waist, position=(0, 0, 0.5))
body = model.add(pear, name="body", skin=e.Skin([foot, waist, head]))
ink, green = Material("#20202a", roughness=0.2), Material("#5aa84c", roughness=0.6)
for side in (-1, 1):
    model.add(ball, material=ink, parent=head, position=(0.14 * side, -0.315, 0.04), scale=(0.1, 0.08, 0.15))
    leaf = model.add(ball, material=green, parent=head, position=(0, 0, 0.37), pivot=(0, 0, -0.5))
    leaf.rotation, leaf.scale = (0, 45 * side, 0), (0.2, 0.07, 0.42)


def cycle(channel, *values):
    """Return a path that goes through some values, and back to the first, in 32 frames."""
    path = TPath(loop="cycle")
    for index, value in enumerate([*values, values[0]]):
        path.key(32 * index / len(values), **{channel: value})
    return path


lean = cycle("rotation", (0, -17, 0), (8, 0, 0), (0, 17, 0), (8, 0, 0))
model.clips["sway"] = {waist: lean, head: lean}
model.clips["hop"] = {
    foot: cycle("position", *[(0, 0, z) for z in (0, 0, 0.05, 0.55, 0.75, 0.55, 0.05, 0)]),
    waist: cycle("position", *[(0, 0, z) for z in (0.3, 0.38, 0.62, 0.58, 0.5, 0.54, 0.58, 0.38)]),
    body: cycle("weights", 1, 0.6, -0.4, -0.3, 0, -0.1, -0.3, 0.6),
}

sun = e.DirectionalLight((1, 1, -2.5), intensity=0.45, shadows=True, softness=6)
crowd = e.TWorld(background=e.Gradient("#a8d8f0", "#fdf0d5"), environment=e.Environment(), lights=[sun])
crowd.ground = e.Ground(opacity=0.3)
colors = ["#ff8a65", "#ffd54f", "#ba8fe0", "#6fcf97", "#f48fb1"]
for number in range(9):
    across, row = number / 2 - 2, number % 2
    sprout = crowd.add(model, position=(1.6 * across, 1.7 * row, 0), rotation=(0, 0, -8 * across))
    crowd.find("body", under=sprout).material = Material(colors[2 * number % 5], roughness=0.45)
    crowd.play("hop" if row else "sway", sprout, delay=2 * number)

camera = e.TCamera(position=(0, -10, 3.4), target=(0, 0.5, 0.95), fov=22, size=(640, 300))
e.Film(crowd, camera).save("character.webp")
