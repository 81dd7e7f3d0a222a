"""Makes the files in models/: the orrery of `engine3d demo`, a windmill that turns, and a temple."""

from pathlib import Path

from engine3d import Material, Mesh, TCamera, TPath, TWorld, primitives, save
from engine3d_tools.demos.orrery import orrery


def windmill():
    world = TWorld(frames=(0, 120))
    brick, timber, cloth = Material("indianred"), Material("saddlebrown"), Material("floralwhite")
    world.add(primitives.cylinder(3, 0.2, segments=24), name="meadow", material=Material("yellowgreen"))
    tube = primitives.cylinder(1, 3.6, segments=8)
    tapered = Mesh([(x * (1 - z / 8), y * (1 - z / 8), z) for x, y, z in tube.points], tube.faces)
    world.add(tapered, name="tower", material=brick, position=(0, 0, 1.9))
    world.add(primitives.cone(1, 1.1, segments=8), name="roof", material=Material("slategray"), position=(0, 0, 4.25))
    world.add(primitives.cube((0.5, 0.3, 0.9)), name="door", material=timber, position=(0, -1.1, 0.55))

    turning = TPath(interpolation="linear").key(0, rotation=(0, 20, 0)).key(120, rotation=(0, 380, 0))
    hub = world.add(primitives.cube((0.3, 0.9, 0.3)), name="hub", material=timber, position=(0, -1, 3.6), path=turning)
    spar, sail = primitives.cube((0.1, 0.1, 2.6)), primitives.cube((0.6, 0.03, 2))
    for n in range(4):
        arm = world.add(spar, name=f"spar{n}", material=timber, parent=hub, rotation=(0, 90 * n, 0))
        arm.pivot = (0, 0.35, -1.3)
        world.add(sail, name=f"sail{n}", material=cloth, parent=arm, position=(0.35, -0.35, 1.6))
    world.cameras["front"] = TCamera((6, -12, 4), (0, 0, 2.8), fov=36, name="front")
    return world


def temple():
    world = TWorld(unit=1)
    marble, stone = Material("antiquewhite"), Material("tan")
    for n in range(3):
        world.add(primitives.cube((7 - n / 2, 10 - n / 2, 0.2)), name="steps", material=stone, position=(0, 0, n / 5))
    column = primitives.cylinder(0.26, 3, segments=8, caps=False)
    for x in (-2.4, -0.8, 0.8, 2.4):
        for y in (-4, -2.4, -0.8, 0.8, 2.4, 4) if abs(x) > 2 else (-4, 4):
            world.add(column, name="columns", material=marble, position=(x, y, 2))
    world.add(primitives.cube((5.6, 8.8, 0.5)), name="beams", material=marble, position=(0, 0, 3.75))
    gables = [(x, y, z) for y in (-4.6, 4.6) for x, z in ((-3, 4), (3, 4), (0, 5.3))]
    faces = [(0, 1, 2), (4, 3, 5), (1, 4, 5), (1, 5, 2), (3, 0, 2), (3, 2, 5), (0, 3, 4), (0, 4, 1)]
    world.add(Mesh(gables, faces), name="roof", material=Material("chocolate"))
    corners = [(-4.5, -6, -0.1), (4.5, -6, -0.1), (4.5, 6, -0.1), (-4.5, 6, -0.1)]
    world.add(Mesh(corners, segments=[(0, 1), (1, 2), (2, 3), (3, 0)]), name="plot", material=Material("limegreen"))
    return world


models = Path(__file__).parent / "models"
save(orrery(), models / "showpiece.3dt")
save(windmill(), models / "windmill.3ds")
save(temple(), models / "temple.dxf")
