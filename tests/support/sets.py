"""Scenes and models whose best view is known. What should be seen is red, and nothing else is."""

import numpy as np

from engine3d import Material, Mesh, TCamera, TWorld, primitives


def paint(color, **fields):
    return Material(color, two_sided=False, **fields)


def inverted(mesh):
    return Mesh(mesh.points, mesh.faces[:, ::-1])


def add_box(world, size, position, color="gray"):
    world.add(primitives.cube(size), position=position, material=paint(color))
    return world


def hero_in(mesh, position=(0, 0, 0), **fields):
    """A red ball of radius 1 on z = 0, with a mesh round it or under it."""
    world = TWorld()
    world.add(mesh, name="setting", position=position, material=paint("lightgray", **fields))
    world.add(primitives.sphere(segments=16, rings=8), name="hero", position=(0, 0, 1), material=paint("red"))
    return world


def dome():
    return hero_in(inverted(primitives.sphere(200)))


def dome_with_sun_and_ground():
    world = dome()
    world.add(primitives.sphere(5), position=(60, 70, 120), material=paint("white"))
    world.add(primitives.plane(900), material=paint("green"))
    return world


def dome_over_hills():
    world, (x, y) = hero_in(primitives.sphere(100)), np.mgrid[-1:1:30j, -1:1:30j]
    world.add(primitives.surface(6 * np.sin(7 * x) * np.sin(7 * y), 200), material=paint("green"))
    return world


def sky_box():
    return hero_in(primitives.cube(80))


def huge_ground():
    return hero_in(primitives.plane(5000))


def wall_in_the_way():
    return add_box(hero_in(primitives.plane(40)), (40, 0.2, 20), (0, -2, 10))


def furnished(world):
    for size, position in (((1.6, 0.9, 0.8), (0, 0, 0.4)), ((0.9, 2, 0.5), (-2.5, 1, 0.25))):
        add_box(world, size, position, "red")
    return add_box(world, (1.2, 0.6, 2.1), (2.3, -2.1, 1.05), "blue")


def room_of_slabs():
    world = TWorld()
    for side in (-1, 1):
        add_box(world, (6.4, 5.4, 0.2), (0, 0, 1.35 + 1.45 * side))
        add_box(world, (0.2, 5, 2.7), (3.1 * side, 0, 1.35))
        add_box(world, (6.4, 0.2, 2.7), (0, 2.6 * side, 1.35))
    return furnished(world)


def house():
    world = add_box(room_of_slabs(), (1, 0.3, 2), (0, -2.6, 1), "green")
    return add_box(world, (0.3, 2, 1), (3.1, 0, 1.5), "white")


def tunnel():
    world = hero_in(inverted(primitives.torus(20, 4)), position=(-20, 0, 2))
    world.cameras["inside"] = TCamera((-1, -7, 2), (0, 0, 1))
    return world


def ring_of_panels(radius, height, count, two_sided=False):
    """A wall of many pieces round a red ball on a floor, with a window in place of every fifth, and no roof."""
    world = hero_in(primitives.plane(2 * radius))
    for turn in np.delete(np.arange(count), np.s_[::5]) * 2 * np.pi / count:
        place, panel = (radius * np.cos(turn), radius * np.sin(turn), height / 2), (0.1, 6.4 * radius / count, height)
        material = Material("gray", two_sided=two_sided)
        world.add(primitives.cube(panel), position=place, rotation=(0, 0, np.degrees(turn)), material=material)
    return world


def hills():
    x, y = np.mgrid[-1:1:40j, -1:1:40j]
    return hero_in(primitives.surface(25 * np.sin(7 * x) ** 2 * np.sin(7 * y) ** 2, 200))


def pipe_of_rings():
    """A long tunnel along Y, of pieces that face outwards and are two-sided."""
    world, tube = TWorld(), primitives.cylinder(3, 4, segments=12)
    wall = Mesh(tube.points, tube.faces[np.ptp(tube.points[tube.faces][..., 2], axis=1) > 0])
    for y in range(-8, 80, 4):
        world.add(wall, position=(0, y, 1), rotation=(90, 0, 0), material=Material("gray", two_sided=True))
    world.add(primitives.sphere(), position=(0, 0, 1), material=paint("red"))
    return world


def cupboard():
    """Its hinge is hidden inside, as in real furniture."""
    world = add_box(add_box(TWorld(), (0.6, 0.58, 0.6), (0, 0, 0)), (0.6, 0.02, 0.6), (0, -0.3, 0))
    return add_box(world, 0.01, (-0.28, -0.28, 0.2), "red")


def pen():
    return add_box(add_box(TWorld(), (0.06, 0.06, 1), (0, 0, 0)), 0.02, (0, 0, -0.45), "red")


def door():
    return add_box(add_box(TWorld(), (0.9, 0.03, 2), (0, 0, 0)), (0.04, 0.05, 0.15), (0.4, -0.04, 0), "red")


def car():
    world = add_box(TWorld(), (4, 1.8, 1.2), (0, 0, 0.9))
    for x, y in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        add_box(world, (0.7, 0.25, 0.7), (1.3 * x, 0.9 * y, 0.35), "black")
        add_box(world, (1, 0.05, 0.35), (0.6 * x, 0.9 * y, 1.2), "white")
        add_box(world, (0.4, 0.5, 0.7), (0.6 * x, 0.45 * y, 0.7), "red")
    return world


def head():
    world = TWorld()
    world.add(primitives.sphere(), scale=(0.8, 0.9, 1.1), material=paint("gray"))
    for x in (-0.3, 0.3):
        world.add(primitives.sphere(0.13), position=(x, -0.72, 0.2), material=paint("white"))
        add_box(world, 0.1, (x / 2, -0.5, -0.45), "red")
    return world


def machine():
    world = add_box(TWorld(), (2, 1, 1), (0, 0, 0))
    return add_box(add_box(world, 0.4, (-0.5, 0, 0), "red"), 0.4, (0.5, 0, 0), "red")


def glass_case():
    return hero_in(primitives.cube(12), position=(0, 0, 6), opacity=0.2)


def on_a_mat():
    return hero_in(primitives.plane(6))


def on_a_mat_that_faces_down():
    return hero_in(inverted(primitives.plane(6)))


def as_one_mesh(world):
    objects, one = [obj for obj, _, _ in world.placed()], TWorld()
    slots = np.repeat(np.arange(len(objects)), [len(obj.mesh.faces) for obj in objects])
    points = world.triangles().reshape(-1, 3)
    mesh = Mesh(points, np.arange(len(points)).reshape(-1, 3), face_materials=slots)
    one.add(mesh, materials=[obj.material for obj in objects])
    return one


def red_share(color):
    color = np.asarray(color, int)
    return np.mean(color[..., 0] > color[..., 1:3].max(axis=-1) + 60)
