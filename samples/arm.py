"""A jointed arm, driven by Denavit-Hartenberg matrices and filmed as arm.webp, with a picture from its wrist camera."""

import numpy as np

import engine3d as e
from engine3d import Material, primitives

LINKS = [(0.5, 0, 90), (0, 1.1, 0), (0, 0.9, 0), (0, 0.3, 0)]  # offset along the joint, length, twist in degrees
REACHING = np.radians([(-50, 60, -85, -65), (10, 95, -90, -60), (55, 50, -70, -70), (10, 95, -90, -60)])


def link_matrix(angle, offset, length, twist):
    c, s, ct, st = np.cos(angle), np.sin(angle), np.cos(np.radians(twist)), np.sin(np.radians(twist))
    return [[c, -s * ct, s * st, length * c], [s, c * ct, -c * st, length * s], [0, st, ct, offset], [0, 0, 0, 1]]


sun = e.DirectionalLight((-1, 1, -2.5), intensity=0.5, shadows=True, softness=4)
world = e.TWorld(background="#eef0f4", environment=e.Environment(), ground=e.Ground(opacity=0.35), lights=[sun])
paint, steel = Material("#f07818", roughness=0.35), Material("#50545c", metallic=1, roughness=0.35)
world.add(primitives.cylinder(0.36, 0.1), material=steel, position=(0, 0, 0.05))
world.add(primitives.cone(0.28, 1.2), material=paint, pivot=(0, 0, -0.6), scale=(1, 1, 0.55))
for turn, color in ((-50, "#3b82d0"), (55, "#40a060")):
    block = world.add(primitives.cube(0.24), material=Material(color, roughness=0.5), rotation=(0, 0, turn))
    world.translate_obj(block, 1.35, 0, 0.12)

joints = [None]
for number, (_, length, _) in enumerate(LINKS):
    joints.append(joint := world.add(parent=joints[-1]))
    width = 0.26 - 0.04 * number
    world.add(primitives.cylinder(0.65 * width, 1.25 * width), material=steel, parent=joint)
    if length:
        world.add(primitives.cube((length, 0.8 * width, width)), material=paint, parent=joint, pivot=(length / 2, 0, 0))

# A camera looks along its own -Z, which here is the last link's X.
wrist = e.TCamera(matrix=[[0, 0, -1, 0.1], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]], parent=joints[-1], fov=80)


def move(frame):
    step, share = divmod(frame / 12, 1)
    start, end = REACHING[int(step)], REACHING[(int(step) + 1) % 4]
    angles = start + (end - start) * (1 - np.cos(np.pi * share)) / 2
    for joint, angle, link in zip(joints[1:], angles, LINKS, strict=True):
        joint.matrix = link_matrix(angle, *link)


camera = e.TCamera((0.2, -5.6, 2.9), (0.55, 0, 0.75), fov=27, size=(640, 440))
e.Film(world, camera, frames=range(48), on_frame=move, occlusion=True).save("arm.webp")
move(0)
wrist.render(world, antialias=True).save("wrist.png")
