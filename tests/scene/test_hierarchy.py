import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import DirectionalLight, Mesh, PointLight, SpotLight, TCamera, TPath, TWorld, primitives

DOT = Mesh([(1, 0, 0)])


def place_of_dot(world):
    return world.bounds()[0]


@pytest.mark.parametrize(
    ("function", "amounts", "axes", "expected"),
    [
        ("translate_obj", (1, 0, 0), "object", (10, 3, 0)),
        ("translate_obj", (1, 0, 0), "world", (11, 2, 0)),
        ("rotate_obj", (0, 90, 0), "object", (10, 0, -2)),
        ("rotate_obj", (0, 90, 0), "world", (0, 2, -10)),
        ("scale_obj", (3, 1, 1), "object", (10, 6, 0)),
        ("scale_obj", (3, 1, 1), "world", (30, 2, 0)),
        ("scale_obj", (3,), "object", (10, 6, 0)),
        ("scale_obj", (-1,), "world", (-10, -2, 0)),
    ],
)
def test_obj_functions_use_the_objects_axes_or_the_worlds(function, amounts, axes, expected):
    world = TWorld()
    world.add(DOT, name="dot", position=(10, 0, 0), rotation=(0, 0, 90), scale=2)  # the dot is at (10, 2, 0)

    getattr(world, function)("dot", *amounts, **{"axes": axes} if axes == "world" else {})

    assert_allclose(place_of_dot(world), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("verb", "value", "expected"), [("translate", 1, (9, 3, 1)), ("rotate", 180, (10, 2, 0)), ("scale", 3, (10, 6, 0))]
)
def test_uni_functions_take_one_value_for_all_three_axes(verb, value, expected):
    world = TWorld()
    dot = world.add(DOT, position=(10, 0, 0), rotation=(0, 0, 90), scale=2)
    getattr(world, f"{verb}_uni")(dot, value)
    assert_allclose(place_of_dot(world), expected, atol=1e-12)

    twin = world.duplicate_obj(dot)
    getattr(world, f"{verb}_uni")(dot, 25)
    getattr(world, f"{verb}_obj")(twin, 25, 25, 25)
    assert_allclose(dot.world_matrix(), twin.world_matrix())
    with pytest.raises(TypeError, match=rf'{verb}_obj\(item, x, y, z, axes="world"\)'):
        getattr(world, f"{verb}_uni")(dot, 1, 2, 3)
    with pytest.raises(TypeError, match='axes="world"'):
        getattr(world, f"{verb}_uni")(dot, x=1, y=2, z=3)
    with pytest.raises(ValueError, match="axes"):
        getattr(world, f"{verb}_obj")(dot, 1, 2, 3, axes="universe")


def test_the_worlds_axes_see_through_parents():
    world = TWorld()
    dot = world.add(DOT, parent=world.add(position=(1, 2, 3), rotation=(10, 20, 30), scale=-2), rotation=(5, 6, 7))
    (x, y, z), rotation = place_of_dot(world), dot.rotation

    world.translate_obj(dot, 0, 0, 1, axes="world")
    assert (dot.rotation, dot.scale) == (rotation, (1, 1, 1))
    world.rotate_obj(dot, 0, 0, 90, axes="world")
    world.scale_obj(dot, 3, axes="world")

    assert_allclose(place_of_dot(world), (-3 * y, 3 * x, 3 * z + 3))


def test_what_no_position_rotation_and_scale_can_say_is_refused():
    world = TWorld()
    dot = world.add(DOT, rotation=(0, 0, 45))

    with pytest.raises(ValueError, match="shear"):
        world.scale_obj(dot, 2, 1, 1, axes="world")
    assert dot.scale == (1, 1, 1)
    dot.parent = world.add(scale=(1, 0, 1))
    with pytest.raises(ValueError, match="scale of 0"):
        world.translate_obj(dot, 0, 1, 0, axes="world")


def test_children_inherit_all_but_the_pivot():
    world = TWorld()
    door = world.add(DOT, position=(0, 0, 5), rotation=(0, 0, 90), scale=2, pivot=(-1, 0, 0))
    world.add(DOT, parent=door)

    assert_allclose(world.bounds(), [(0, 2, 5), (0, 4, 5)], atol=1e-12)


def test_posing_all_at_once_agrees_with_posing_each_whatever_the_order():
    rng, world = np.random.default_rng(0), TWorld()
    objects = [world.add(position=p, rotation=90 * r, scale=s) for p, r, s in rng.normal(size=(60, 3, 3))]
    nodes = [TCamera((1, 2, 3), path=TPath().key(0, roll=0).key(9, roll=90))]
    for row in rng.permutation(60):
        objects[row].parent = nodes[rng.integers(len(nodes))]
        nodes.append(objects[row])

    assert_allclose(world.pose(4).world_from_mesh, [obj.world_matrix(4) for obj in objects], atol=1e-9)


def test_cycles_are_refused():
    world = TWorld()
    top = world.add()
    camera = TCamera(target_parent=world.add(parent=top))

    for parent in (top, world.objects[1], camera):
        with pytest.raises(ValueError, match="cycle"):
            top.parent = parent
    assert top.parent is None


def test_objects_nest_far_deeper_than_python_recurses():
    world = TWorld()
    last = top = world.add()
    for _ in range(5000):
        last = world.add(parent=last, position=(1, 0, 0))
    last.mesh = primitives.cube()
    world.duplicate_obj(top, position=(0, 7, 0))
    world.lights.append(PointLight(parent=last))

    other = pickle.loads(pickle.dumps(world))
    world.remove(top)

    assert other.lights[0].at(0).position == (5000, 0, 0)
    assert other.bounds().tolist() == [[4999, -1, -1], [5001, 8, 1]]
    assert len(world.objects) == 5001


def test_scales_that_multiply_beyond_all_bounds_are_an_error():
    world = TWorld()
    last = None
    for name in "abcd":
        last = world.add(DOT, name=name, parent=last, scale=1e99)

    with pytest.raises(ValueError, match="'c' is scaled or moved beyond"):
        world.triangles()


def test_lights_follow_their_parents_and_paths():
    arm = TWorld().add(position=(0, 0, 5), rotation=(0, 0, 90))
    dim = TPath(interpolation="linear").key(0, color="white").key(10, color="black")
    spot = SpotLight((1, 0, 0), (1, 0, 0), parent=arm, path=dim).at(5)

    assert_allclose(DirectionalLight((1, 0, 0), parent=arm).at(0).direction, (0, 1, 0), atol=1e-12)
    assert_allclose([spot.position, spot.target, spot.color], [(0, 1, 5), (1, 0, 0), (0.5,) * 3], atol=1e-12)
    assert (spot.parent, spot.path) == (None, None)


def test_an_overshooting_curve_cannot_make_a_bad_light():
    path = TPath().key(0, color=0, falloff=0).key(1, color=1, falloff=180).key(10, color=1, falloff=180)
    spot = SpotLight(path=path).at(3)

    assert path.at(3)["falloff"] > 180
    assert (spot.color, spot.falloff) == ((1, 1, 1), 180)
