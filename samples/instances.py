"""A thousand objects that share one mesh, saved as instances.png."""

import itertools

from engine3d import Material, TCamera, TWorld, primitives

world = TWorld(background="#14161c")
ring = primitives.torus(0.33)
for x, y, z in itertools.product(range(10), repeat=3):
    paint = Material((0.2 + x / 12, 0.2 + y / 12, 0.2 + z / 12), specular=0.5)
    world.add(ring, material=paint, position=(x, y, z), rotation=(10 * x, 10 * y, 0))

TCamera.framing(world).render(world, antialias=True).save("instances.png")
print(f"{len(world.objects)} objects, {len({obj.mesh for obj in world.objects})} mesh")
