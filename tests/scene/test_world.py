import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import INVISIBLE, Material, Mesh, PointLight, T3DObject, TCamera, TPath, TWorld, primitives

CUBE = primitives.cube()
SLIDE = TPath(interpolation="linear").key(0, position=(0, 0, 0)).key(10, position=(10, 0, 0))


@pytest.fixture
def world():
    world = TWorld()
    world.add(CUBE, name="car", material=Material(texture=np.eye(2)))
    world.add(CUBE, name="tree", position=(0, 9, 0))
    world.add(CUBE, name="wheel", parent="car", path=SLIDE)
    world.add(name="hub", parent="wheel")
    return world


def test_objects_are_found_by_index_name_and_id(world):
    assert world.objects[1] is world.objects["tree"] is world.find("tree") is world.objects.by_id(1)
    assert "tree" in world.objects
    assert world.children("car") == [world.find("wheel")]
    with pytest.raises(KeyError, match="nearest: 'wheel'"):
        world.find("whel")
    with pytest.raises(KeyError, match="not in this world"):
        world.translate_obj(T3DObject(), 1, 0, 0)


def test_removing_takes_the_children_along_and_ids_are_not_used_again(world):
    world.remove("car")

    assert world.objects.names() == ["tree"]
    assert world.add(CUBE).id == 4
    assert len(world.triangles()) == 24


def test_objects_from_another_world_get_ids_of_their_own(world):
    stranger = TWorld().add(CUBE)

    assert world.add(stranger).id == 4
    assert world.add(CUBE, id=1).id == world.duplicate_obj("tree", id=1).id == 1
    with pytest.raises(ValueError, match="already"):
        world.add(stranger)


def test_a_duplicate_shares_everything_heavy_and_has_its_own_family(world):
    twin = world.duplicate_obj("car", position=(0, 0, 5), path_offset=3, parent="tree")
    car, [wheel] = world.find("car"), world.children(twin)

    assert (twin.mesh, twin.materials, twin.parent) == (CUBE, car.materials, world.find("tree"))
    assert (wheel.path, wheel.path_offset, car.position) == (SLIDE, 3, (0, 0, 0))
    assert_allclose(world.children(wheel)[0].world_matrix(5)[:3, 3], (2, 9, 5))
    assert len(set(world.objects.names())) == len({obj.id for obj in world.objects}) == 7


def test_a_changed_copy_of_a_world_has_lists_of_its_own(world):
    twin = world.replace(ambient=1)
    twin.add(CUBE)
    twin.lights.append(PointLight())

    assert (len(world.objects), world.lights, world.ambient) == (4, [], (0.2, 0.2, 0.2))


def test_hidden_objects_are_left_out_but_their_children_are_not(world):
    world.find("car").attributes = INVISIBLE
    world.find("tree").mode = "Invisible"

    assert_array_equal(world.bounds(10), [(9, -1, -1), (11, 1, 1)])
    assert_array_equal(world.bounds(10, hidden=True), [(-1, -1, -1), (11, 10, 1)])
    assert (len(world.triangles()), len(world.triangles(hidden=True))) == (12, 36)


def test_an_empty_world_has_empty_answers():
    world = TWorld()

    assert (world.triangles().shape, world.segments().shape) == ((0, 3, 3), (0, 2, 3))
    assert (world.bounds(), world.frame_range()) == (None, (0, 0))


def test_mirrored_triangles_still_face_outwards():
    (world := TWorld()).add(CUBE, scale=(1, -2, 1))

    assert np.linalg.det(world.triangles()).sum() / 6 == pytest.approx(16)


def test_segments_are_exact_at_map_coordinates():
    (world := TWorld()).add(Mesh(np.eye(3, dtype=np.float32) / 1024, segments=[(0, 1)]), position=(5e5, 5e6, 0))

    assert world.segments().tolist() == [[[5e5 + 1 / 1024, 5e6, 0], [5e5, 5e6 + 1 / 1024, 0]]]


def test_the_frames_to_play_span_all_keys_unless_set(world):
    world.cameras["late"] = TCamera(path=SLIDE, path_offset=25)

    assert world.frame_range() == (0, 35)
    assert world.replace(frames=(3, 4)).frame_range() == (3, 4)


def test_poses_are_never_stale(world):
    def wheel_at(frame):
        return world.pose(frame).world_from_mesh[2, :3, 3].tolist()

    assert wheel_at(5) == [5, 0, 0]
    world.find("car").position = 0, 0, 1
    assert wheel_at(5) == [5, 0, 1]
    world.find("wheel").parent = world.find("tree")
    assert wheel_at(5) == [5, 9, 0]
    path = world.find("wheel").path = TPath().key(0, position=(1, 1, 1))
    assert wheel_at(5) == [1, 10, 1]
    path.key(0, position=(2, 2, 2))
    assert wheel_at(5) == [2, 11, 2]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_pickled_world_keeps_its_sharing(world, copied):
    world.duplicate_obj("car", name="twin")
    world.find("tree").material = Material(environment=world.find("car").material.texture)
    world.lights = [PointLight(parent=world.find("hub"), path=SLIDE)]
    world.cameras = {"chase": TCamera(target_parent=world.find("car"))}
    world.pose(3)

    other = copied(world)

    car, tree, wheel, hub, twin, *_ = other.objects
    assert car.mesh is tree.mesh
    assert car.material is twin.material
    assert car.material.texture is tree.material.environment
    assert (other.lights[0].parent, other.lights[0].path) == (hub, wheel.path)
    assert other.cameras["chase"].target_parent is car
    assert_array_equal(other.triangles(7), world.triangles(7))
    assert other.add(CUBE).id == world.add(CUBE).id


@pytest.mark.parametrize("node", [PointLight((0, 0, 1)), TCamera()])
def test_adding_a_light_or_a_camera_says_where_it_goes(world, node):
    with pytest.raises(TypeError, match=r"world\.lights.*world\.cameras"):
        world.add(node)
