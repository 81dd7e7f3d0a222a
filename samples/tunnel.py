"""Meshes inside a ray-cast tunnel, which is the world's backdrop, saved as tunnel.png."""

from engine3d import Effect, Material, TCamera, TWorld, primitives

world = TWorld(backdrop=Effect("tunnel", ripple=0.15, fog=2500))
chrome = Material(specular=0.8, mode="environment_mapping")
world.add(primitives.torus(55), material=chrome, position=(-20, 260, 0), rotation=(60, 25, 0))
# The tunnel has depth, so its wall hides half of this ball.
world.add(primitives.sphere(90), material=Material("crimson", specular=0.6), position=(255, 420, -110))

camera = TCamera(position=(-60, 0, 40), target=(40, 500, 0), roll=15, fov=65, size=(800, 500))
camera.render(world, antialias=True).save("tunnel.png")
