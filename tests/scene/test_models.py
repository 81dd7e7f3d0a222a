"""Whole models, added to a world."""

import pickle
import warnings

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image

from engine3d import (
    CASTS_NO_SHADOW,
    INVISIBLE,
    Material,
    Mesh,
    Rig,
    Skin,
    T3DObject,
    TCamera,
    TPath,
    TWorld,
    primitives,
)


def lamp():
    """A base and a shade that hangs from it, from (9, 18, 5) to (11, 22, 13)."""
    model = TWorld(name="lamp")
    base = model.add(primitives.cube((2, 4, 2)), name="base", position=(10, 20, 6))
    model.add(primitives.cube(1), name="shade", parent=base, position=(0, 0, 6.5), attributes=CASTS_NO_SHADOW)
    return model


def seen(world):
    return set(np.unique(TCamera((40, -50, 30), (5, 10, 5), size=(200, 150)).render(world).ids).tolist()) - {-1}


def test_a_model_is_added_many_times_and_stays_as_it_was():
    model, world = lamp(), TWorld()
    before = pickle.dumps(model)
    for label in (3, 4):
        world.add(model, id=label, size=10, position=(label * 8 - 20, 0, 0), material=Material("red"))
    assert pickle.dumps(model) == before
    assert {obj.mesh for obj in world.objects} == {None, *(obj.mesh for obj in model.objects)}
    assert seen(world) == {3, 4}


@pytest.mark.parametrize(
    ("fields", "low", "high"),
    [
        ({"size": 2}, (-0.25, -0.5, 0), (0.25, 0.5, 2)),
        ({"size": (1, 1, 9)}, (-0.25, -0.5, 0), (0.25, 0.5, 2)),
        ({"size": 4, "pivot": (10, 20, 9)}, (-0.5, -1, -2), (0.5, 1, 2)),
        ({"pivot": (9, 18, 5)}, (0, 0, 0), (2, 4, 8)),
    ],
)
def test_a_fit_outlasts_a_new_pose(fields, low, high):
    world = TWorld()
    world.add(primitives.cube(100))
    group = world.add(lamp(), **fields)
    assert_allclose(world.bounds(of=group), (low, high), atol=1e-12)
    group.matrix = [[0, 0, 1, 7], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    assert_allclose(world.bounds(of=group), np.roll((low, high), 1, axis=1) + np.array([7, 0, 0]), atol=1e-12)


def test_a_flat_mesh_at_map_coordinates_is_fitted_too():
    world, far = TWorld(), np.add([(0, 0, 0), (30, 0, 0), (0, 10, 0)], (5e5, 6e6, 80))
    world.add(Mesh(far, [(0, 1, 2)]), size=3, material=Material("red"))
    assert_allclose(world.bounds(), [(-1.5, -0.5, 0), (1.5, 0.5, 0)], atol=1e-9)
    assert world.objects[-1].material.color == (1, 0, 0)


@pytest.mark.parametrize(
    ("item", "size", "cause"),
    [
        (TWorld(), 1, "shows nothing"),
        (Mesh([(1, 2, 3)]), 1, "shows nothing"),
        (lamp(), 0, "size"),
        (lamp(), "big", "size"),
    ],
)
def test_a_size_that_cannot_be_had_adds_nothing(item, size, cause):
    world = TWorld()
    with pytest.raises((ValueError, TypeError), match=cause):
        world.add(item, size=size)
    assert not world.objects


def test_one_call_labels_hides_or_shows_a_whole_model():
    world = TWorld()
    group = world.add(lamp())
    world.add(primitives.cube(), id=50)
    assert len(seen(world)) == 3
    world.update(group, id=7, position=(0, 1, 0))
    assert seen(world) == {7, 50} and world.find("base").position == (10, 20, 6)
    world.update("lamp", hidden=True)
    assert seen(world) == {50} and world.find("shade").attributes == CASTS_NO_SHADOW | INVISIBLE
    world.update("lamp", hidden=False)
    assert seen(world) == {7, 50} and world.find("shade").attributes == CASTS_NO_SHADOW


def test_a_bad_update_changes_nothing():
    world = TWorld()
    group = world.add(lamp(), id=1)
    for bad in ({"mode": 3}, {"colour": "red"}, {"parent": "shade"}):
        with pytest.raises((TypeError, ValueError)):
            world.update(group, id=2, **bad)
    assert {obj.id for obj in world.objects} == {1}


def test_a_trimesh_is_one_object_whose_mesh_and_texture_are_shared_until_it_is_edited():
    box, world = trimesh.creation.box((1, 2, 3)), TWorld()
    box.visual = trimesh.visual.TextureVisuals(box.vertices[:, :2], image=Image.new("RGB", (2, 2), "red"))
    first, second = (world.add(box, position=(x, 0, 0)) for x in (0, 5))
    box.apply_scale(2)
    third = world.add(box, material=Material("blue"))

    assert first.mesh is second.mesh and first.material.texture is second.material.texture is not None
    assert_allclose([first.mesh.bounds[1], third.mesh.bounds[1]], [(0.5, 1, 1.5), (1, 2, 3)])
    assert third.material.color == (0, 0, 1)


def test_a_trimesh_scene_is_a_model():
    scene, world, pose = trimesh.Scene(), TWorld(), trimesh.transformations.rotation_matrix(1, (1, 2, 3), (4, 5, 6))
    for x in (0, 3):
        scene.add_geometry(trimesh.creation.box(), transform=trimesh.transformations.translation_matrix((x, 0, 0)))
    world.add(scene, id=9, matrix=pose)
    assert_allclose(world.bounds(), scene.to_mesh().apply_transform(pose).bounds)
    assert {obj.id for obj in world.objects} == {9}


def test_a_files_name_is_no_model():
    with pytest.raises(TypeError, match="load the file first"):
        TWorld().add("duck.glb")


def test_a_root_that_comes_without_its_children_is_said_once_but_one_with_them_is_not():
    alone, whole = TWorld(), TWorld()
    alone.add(lamp().objects["base"])
    for obj in lamp().objects:
        whole.add(obj)
    with pytest.warns(UserWarning, match="'base' was added without"):
        alone.bounds()
    with warnings.catch_warnings(action="error"):
        alone.bounds(), whole.bounds()


def test_a_model_or_a_mesh_is_hidden_as_it_is_added():
    world = TWorld()
    group = world.add(lamp(), hidden=True, attributes=CASTS_NO_SHADOW, id=3)
    world.add(primitives.cube(4), hidden=True)
    assert seen(world) == set()
    world.update(group, hidden=False)
    assert seen(world) == {3}


def test_a_free_side_does_not_limit_the_fit():
    world = TWorld()
    assert_allclose(world.bounds(of=world.add(lamp(), size=(None, None, 80))), [(-10, -20, 0), (10, 20, 80)])
    with pytest.raises(ValueError, match="size must be a length"):
        world.add(lamp(), size=(None, None, None))


def test_a_duplicate_of_a_labelled_model_is_one_thing_too():
    world = TWorld()
    group = world.add(lamp(), id=3)
    world.duplicate_obj(group, id=9, position=(-10, 0, 0))
    third = world.duplicate_obj(group, position=(-10, -10, 0))
    assert seen(world) == {3, 9, third.id} and third.id not in (3, 9)


@pytest.mark.parametrize("moves", [False, True])
def test_what_hangs_from_a_camera_or_an_outside_joint_goes_with_its_model(moves):
    path = TPath().key(0, position=(4, -9, 2)).key(10, position=(-7, -3, 6)) if moves else None
    model, box = lamp(), primitives.cube()
    model.cameras["eye"] = eye = TCamera((4, -9, 2), (10, 20, 6), roll=20, path=path)
    model.add(box, parent=eye, position=(1, 0, -3))
    joint = T3DObject(position=(1, 2, 3), rotation=(10, 20, 30), path=path)
    model.add(box.replace(rig=Rig(np.ones((len(box.points), 1)))), skin=Skin([joint]))
    world = TWorld()
    world.add(model, scale=0.5, position=(100, 0, 0), path_offset=2)
    for frame in (0, 4, 10):
        assert_allclose(world.triangles(frame + 2), model.triangles(frame) / 2 + (100, 0, 0), atol=1e-5)
