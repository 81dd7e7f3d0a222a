"""The classic orbit: one bent line, seen from four places given by azimuth, elevation and roll."""

from engine3d import Material, Mesh, TCamera, TWorld

points = [(0, -5, -5), (0, 5, -5), (-6, 1, 5), (8, 0, 8)]
line = Mesh(points, segments=[(0, 1), (1, 2), (2, 0), (0, 3), (3, 1)])

world = TWorld()
world.add(line, material=Material("springgreen", line_width=2))

camera = TCamera(fov=60, size=(400, 400))
for view, (azimuth, elevation, roll) in enumerate([(0, 0, 0), (60, 0, 0), (60, 40, 0), (60, 40, 30)]):
    camera.orbit(azimuth, elevation, roll, distance=30)
    camera.render(world, antialias=True).save(f"orbit_{view}.png")
