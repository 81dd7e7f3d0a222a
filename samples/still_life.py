"""Glass before a mirror, drawn and then path-traced. It takes the number of samples as its argument."""

import sys

import numpy as np

from engine3d import Environment, Material, TCamera, Texture, TWorld, primitives

up, turn = np.meshgrid(np.linspace(90, -90, 256), np.linspace(-180, 180, 512), indexing="ij")
is_window = (abs(up - 42) < 10) & (abs(turn + 105) < 12)
sky = np.where(is_window[..., None], (26, 23, 19), np.interp(up, (0, 90), (0.6, 0.3))[..., None] * (0.8, 0.9, 1.1))
world = TWorld(environment=Environment(sky))

squares = np.where(np.indices((2, 2)).sum(axis=0)[..., None] % 2, (226, 219, 205), (74, 88, 104))
tiles = Material(texture=Texture(squares.repeat(64, 0).repeat(64, 1).astype(np.uint8), scale=(20, 20)), roughness=0.4)
world.add(primitives.plane(40), name="floor", material=tiles)
plaster = Material("#d8cdb9", roughness=0.9)
world.add(primitives.cube((40, 0.2, 12)), name="wall", position=(0, 3.4, 6), material=plaster)

brass, silver = Material("#e6b866", metallic=1, roughness=0.25), Material("#f4f6f6", metallic=1, roughness=0)
disc = primitives.cylinder(1.65, 0.04, segments=128)
mirror = world.add(disc, name="mirror", position=(-1.1, 2, 1.75), rotation=(99, 0, 27), material=silver)
world.add(primitives.torus(1.67, 0.08, segments=128), name="frame", parent=mirror, material=brass)

clear = Material(roughness=0, transmission=1, thickness=1.6)
green = clear.replace(thickness=0.7, attenuation_color="#58c9a0", attenuation_distance=0.6)
world.add(primitives.sphere(0.8, segments=96, rings=48), name="ball", position=(0.3, -0.3, 0.801), material=clear)
world.add(primitives.cube((0.7, 0.7, 1.5)), name="block", position=(2.1, 1, 0.751), rotation=(0, 0, 35), material=green)
lacquer = Material("#c2271d", roughness=0.5, clearcoat=1)
world.add(primitives.torus(0.45, 0.18), name="ring", position=(-1.2, -0.3, 0.18), material=lacquer)
world.add(primitives.cone(0.4, 1.2), name="cone", position=(1.3, 2.2, 0.6), material=Material("#eaa21c", roughness=0.5))

camera = TCamera((0.9, -8.3, 4.1), (0.2, 0.4, 1.45), fov=31, size=(640, 480))
camera.render(world, antialias=True, occlusion=True).save("drawn.png")
camera.trace(world, samples=int(sys.argv[1]) if sys.argv[1:] else 128).save("traced.png")
