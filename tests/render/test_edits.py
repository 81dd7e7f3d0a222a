"""A world that is edited between pictures: only what changed is made again, and nothing is left stale."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d import (
    INVISIBLE,
    TRANSPARENT,
    Attribute,
    Material,
    Mesh,
    ModeError,
    TCamera,
    TPath,
    TWorld,
    load,
    primitives,
    save,
)
from engine3d.pipeline.flatten import clusters, draws
from engine3d.pipeline.flatten.pieces import Part
from support.stage import assert_same_picture, soup

MESHES = [primitives.cube(0.8), primitives.cone(0.5), None]
CAMERA = TCamera((5, -9, 6), size=(60, 50))


def edit(world, random):
    """Make one change of any kind."""
    one, other = (world.objects[index] for index in random.integers(len(world.objects), size=2))
    place, mesh = random.normal(size=3), MESHES[random.integers(3)]
    changes = [
        lambda: world.add(mesh, position=2 * place, material=other.material),
        lambda: world.add(mesh, position=place, parent=other),
        lambda: world.duplicate_obj(one, position=place),
        lambda: len(world.objects.family(one)) < len(world.objects) / 2 and world.remove(one),
        lambda: one in other.lineage() or setattr(one, "parent", other),
        lambda: setattr(one, "parent", None),
        lambda: setattr(one, "position", place),
        lambda: setattr(one, "pivot", place / 2),
        lambda: setattr(one, "mesh", mesh),
        lambda: setattr(one, "id", int(random.integers(9))),
        lambda: setattr(one, "material", Material(random.random(3))),
        lambda: setattr(one.material, "color", random.random(3)),
        lambda: setattr(one.material, "opacity", random.choice([1, 0.5])),
        lambda: setattr(one, "mode", random.choice([None, "wire", "z_gouraud"])),
        lambda: setattr(one, "attributes", random.choice([Attribute.NONE, INVISIBLE, TRANSPARENT])),
        lambda: setattr(one, "path", random.choice([None, other.path, TPath().key(0, position=place)])),
        lambda: one.path and one.path.key(random.integers(5), position=place, visible=random.random() < 0.8),
    ]
    changes[random.integers(len(changes))]()


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_the_picture_is_that_of_a_fresh_copy(seed):
    world, random = TWorld(), np.random.default_rng(seed)
    for _ in range(24):
        path = TPath().key(0, rotation=(0, 0, 0)).key(4, rotation=random.uniform(0, 90, 3)) if seed % 2 else None
        world.add(MESHES[0], position=2 * random.normal(size=3), path=path)
    for _ in range(80):
        for _ in range(random.integers(1, 4)):
            edit(world, random)
        assert_same_picture(CAMERA.render(world, 2), CAMERA.render(pickle.loads(pickle.dumps(world)), 2))


def test_only_the_edited_objects_are_flattened_again(monkeypatch):
    world, flattened, flatten = TWorld(), [], draws.draws_of
    boxes = [world.add(MESHES[0], position=(x, 0, 0), material=Material(x / 9)) for x in range(9)]
    CAMERA.render(world)
    monkeypatch.setattr(draws, "draws_of", lambda objects, *rest: flattened.extend(objects) or flatten(objects, *rest))
    boxes[2].material.color, boxes[6].position = "red", (0, 0, 1)
    world.remove(boxes[0])
    added = world.add(MESHES[1])
    CAMERA.render(world)
    assert flattened == [boxes[2], added]


def test_a_mesh_that_has_been_replaced_is_let_go():
    world = TWorld()
    obj = world.add(primitives.sphere())
    CAMERA.render(world)
    gone = [
        weakref.ref(obj.mesh),
        *(weakref.ref(block) for block, _ in obj.mesh.cache[Part("faces", False)][0][0][1:3]),
    ]
    obj.mesh = MESHES[0]
    CAMERA.render(world)
    gc.collect()
    assert [each() for each in gone] == [None] * 3


def test_new_points_are_drawn_without_clustering_again(monkeypatch):
    world, fresh, sheet = TWorld(), TWorld(), primitives.plane(6, divisions=40)
    obj = world.add(sheet, material=Material(two_sided=False))
    CAMERA.render(world)
    points = sheet.points[:, [1, 0, 2]] * (-1, 1, 1) + np.outer(np.sin(2 * sheet.points[:, 0]), (0, 0, 1)) + (1, 0, 0)
    slope = 2 * np.cos(2 * sheet.points[:, 0])  # along Y, which was X
    fresh.add(Mesh(points, sheet.faces, np.column_stack([0 * slope, -slope, 1 + 0 * slope])), material=obj.material)
    expected = CAMERA.render(fresh)
    monkeypatch.setattr(clusters, "cluster", lambda *_: pytest.fail("clustered again"))
    obj.mesh = sheet.replace(points=points)
    picture = CAMERA.render(world)
    assert_array_equal(picture.ids, expected.ids)
    assert_array_equal(picture.depth, expected.depth)
    assert (
        np.median(np.abs(picture.normals - expected.normals)[picture.ids >= 0].max(axis=1)) < 0.015
    )  # (2 × 0.15)² / 6


def test_clusters_that_have_come_apart_are_made_anew_once(monkeypatch):
    random, calls, cluster = np.random.default_rng(0), [], clusters.cluster
    shards = random.normal(0, 0.01, (2000, 3, 3))
    together, apart = (shards + random.uniform(-2, 2, (2000, 1, 3)) for _ in range(2))
    obj = (world := TWorld()).add(soup(together))
    monkeypatch.setattr(clusters, "cluster", lambda *arguments: calls.append(1) or cluster(*arguments))
    counts = []
    for points in (together, 5 * together + 1, apart, 0.9 * apart):
        obj.mesh = obj.mesh.replace(points=points.reshape(-1, 3))
        CAMERA.render(world)
        counts.append(len(calls))
    assert counts == [1, 1, 2, 2]


@pytest.mark.parametrize("seed", range(6))
def test_coincident_glass_does_not_hang_on_the_pose_that_was_clustered(seed):
    sheet, world = primitives.plane(divisions=20), TWorld()
    obj = world.add(Mesh(sheet.points * (1, 0.5 + seed / 30, 1), sheet.faces), material=Material("red", opacity=0.6))
    CAMERA.render(world)
    obj.mesh = obj.mesh.replace(points=sheet.points * (3 + seed / 9))
    world.add(Mesh(obj.mesh.points, sheet.faces), material=Material("blue", opacity=0.6))
    assert_array_equal(CAMERA.render(world).color, CAMERA.render(pickle.loads(pickle.dumps(world))).color)


@pytest.mark.parametrize("suffix", ["3dt", "ply"])
def test_a_deformed_mesh_is_saved_as_it_looks_and_a_moved_one_as_it_is(tmp_path, suffix):
    sheet, path = primitives.plane(4, divisions=8).replace(normals=None, uvs=None), tmp_path / f"sheet.{suffix}"
    obj = (world := TWorld()).add(
        sheet.replace(points=sheet.points + np.outer(np.sin(3 * sheet.points[:, 0]), (0, 0, 1)))
    )
    save(world, path)
    assert np.abs(CAMERA.render(load(path)).normals - CAMERA.render(world).normals).max() < 1e-3
    obj.mesh = sheet.replace(points=sheet.points * 2 + 1)
    save(world, path)
    assert load(path).objects[0].mesh.normals is None


@pytest.mark.parametrize("is_on", [True, False])
def test_the_garbage_collector_is_left_as_it_was_even_after_an_error(request, is_on):
    request.addfinalizer(gc.enable)
    (gc.enable if is_on else gc.disable)()
    (world := TWorld()).add(MESHES[0], mode="no such mode")
    with pytest.raises(ModeError):
        CAMERA.render(world)
    assert gc.isenabled() == is_on
