"""A first scene: three shapes on a floor, saved as first_scene.png."""

from engine3d import Gradient, Material, TCamera, TWorld, primitives

world = TWorld(background=Gradient("steelblue", "white"))
world.add(primitives.plane(9), material=Material("silver"))
world.add(primitives.cube(), material=Material("tomato"), position=(-2.4, 0, 1), rotation=(0, 0, 20))
world.add(primitives.sphere(), material=Material("teal", specular=0.6), position=(0, -1, 1))
world.add(primitives.torus(), material=Material("gold", specular=0.6), position=(2.2, 0, 1), rotation=(90, 0, 0))

camera = TCamera(position=(4, -9, 4), target=(0, 0, 0.8), fov=35)
camera.render(world, antialias=True).save("first_scene.png")
