"""Formats without skins and morphs take the posed mesh, and say so."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import FormatError, FormatWarning, Mesh, Morph, PointLight, Rig, Skin, TPath, TWorld, primitives, save
from engine3d.scene import posing
from engine3d_formats import Limits
from engine3d_formats.limits import memory_for, memory_of
from engine3d_formats.trimesh_bridge import to_trimesh
from support.every_rig_feature import world_with_every_rig_feature
from support.exchange import copied, loaded, saved

SUFFIXES = ["obj", "stl", "ply", "dxf", "3ds"]
CORNERS = np.array([(0, 0, 0), (2, 0, 0), (2, 1, 0)])


def assert_same_faces(got, wanted, slack=1e-5):
    """The faces have the same middles and fronts, in any order."""
    ours, theirs = (
        np.hstack([each.mean(axis=1), np.cross(each[:, 1] - each[:, 0], each[:, 2] - each[:, 0])])
        for each in (got, np.asarray(wanted, float))
    )
    gaps = np.abs(ours[:, None] - theirs).max(axis=2)
    assert len(ours) == len(theirs)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < slack


def arm():
    """A triangle whose far edge is lifted by 1 at frame 10, by a joint under a body that walks 5 along Y."""
    world = TWorld()
    body = world.add(name="body", path=TPath().key(0, position=(0, 0, 0)).key(10, position=(0, 5, 0)))
    shoulder = world.add(name="shoulder", parent=body)
    hand = world.add(name="hand", parent=shoulder, path=TPath().key(0, position=(0, 0, 0)).key(10, position=(0, 0, 1)))
    mesh = Mesh(CORNERS, [(0, 1, 2)], rig=Rig([(0, 1, 0), (0, 0, 1), (0, 0, 1)]))
    world.add(mesh, name="sleeve", skin=Skin([world.add(name="idle"), shoulder, hand]))
    return world


BENT = np.add(CORNERS, [(0, 0, 0), (0, 0, 1), (0, 0, 1)])


@pytest.fixture
def poses(monkeypatch):
    made, pose = [], posing.posed_mesh
    monkeypatch.setattr(posing, "posed_mesh", lambda *given: made.append(given) or pose(*given))
    return made


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_pose_is_written_once_and_the_loss_is_said(tmp_path, suffix, poses):
    world, path = world_with_every_rig_feature(), tmp_path / f"a.{suffix}"
    remarks = saved(world, path, frame=7)

    assert len(poses) == 3
    assert_same_faces(loaded(path)[0].triangles(7), world.triangles(7))
    for words in ("skins (2)", "morphs (9)", "clips (3)", "in their pose at frame 7"):
        assert words in remarks
    assert ("move as in the clip 'wave'" in remarks) == (suffix == "3ds")


def test_trimesh_gets_the_pose():
    with pytest.warns(FormatWarning) as remarks:
        scene = to_trimesh(arm(), 10)

    assert_same_faces(scene.to_mesh().triangles, [np.add(BENT, (0, 5, 0))])
    assert "skins (1)" in str(remarks[0].message)


def test_in_3ds_a_skinned_mesh_goes_with_its_skeleton_and_its_children_with_its_own_node(tmp_path):
    world = arm()
    sleeve = world.find("sleeve")
    sleeve.pivot, sleeve.path = (3, 3, 3), TPath().key(0, position=(0, 0, 9)).key(10, position=(9, 0, 9))
    world.add(name="button", parent=sleeve, position=(1, 0, 0))
    world.lights = [PointLight((0, 0, 1), parent=sleeve)]
    before = world.triangles(3)
    again = copied(world, tmp_path / "a.3ds", frame=10)

    for frame in (0, 4, 10):
        assert_same_faces(again.triangles(frame), [np.add(BENT, (0, frame / 2, 0))])
    assert_allclose(again.find("button").world_matrix(10)[:3, 3], (10, 0, 9))
    assert_allclose(again.lights[0].at(10).position, (9, 0, 10))
    assert_allclose(world.triangles(3), before)


@pytest.mark.parametrize("scale", [(1, 2, 3), (-1, 1, 1), (1, 1, 0), 1e-3])
@pytest.mark.parametrize("place", [(0, 0, 0), (3e6, 0, 0)])
def test_in_3ds_the_pose_is_right_under_any_skeleton(tmp_path, scale, place):
    world = arm()
    body, shoulder = world.find("body"), world.find("shoulder")
    body.path, body.position, body.rotation, body.scale = None, place, (10, 20, 30), (2, 1, 1)
    shoulder.rotation, shoulder.scale = (40, -15, 70), scale
    ours, theirs = (each.triangles(10) for each in (copied(world, tmp_path / "a.3ds", frame=10), world))
    size = np.ptp(theirs, axis=1).max()

    assert_same_faces(*((each - each.mean(axis=1) * any(place)) / size for each in (ours, theirs)), slack=1e-3)


def test_in_3ds_a_skinned_mesh_keeps_its_hide_keys_and_a_morphed_one_its_path(tmp_path):
    world = arm()
    world.find("sleeve").path = TPath().key(0, visible=True).key(5, visible=False)
    leaf = Mesh(CORNERS, [(0, 1, 2)], rig=Rig(morphs=[Morph(CORNERS)]))
    world.add(leaf, weights=1, pivot=(1, 0, 0), path=TPath().key(0, position=(0, 0, 0)).key(10, position=(0, 0, 7)))

    assert_same_faces(copied(world, tmp_path / "a.3ds").triangles(10), [np.add(2 * CORNERS, (-1, 0, 7))])


def crowd(count, morphs=1):
    world, torus = TWorld(), primitives.torus()
    mesh = torus.replace(rig=Rig(morphs=[Morph(torus.points) for _ in range(morphs)]) if morphs else None)
    for _ in range(count):
        world.add(mesh)
    return world


def test_the_estimate_is_above_what_morphs_posed_points_and_keys_hold():
    points = len(primitives.torus().points)
    assert memory_of(crowd(1, 11)) - memory_of(crowd(1)) > 10 * 12 * points
    assert memory_of(crowd(101)) - memory_of(crowd(101, 0)) > 100 * 24 * points

    world, path = crowd(1), TPath()
    for frame in range(100):
        path.key(frame, position=(frame, 0, 0))
    world.clips["idle"] = {world.objects[0]: path}
    assert memory_of(world) - memory_of(crowd(1)) > 100 * 32


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_crowd_that_is_too_large_is_refused_before_it_is_posed(tmp_path, suffix, poses):
    with pytest.raises(FormatError, match="every instance becomes a copy"):
        save(crowd(100), tmp_path / f"a.{suffix}", limits=Limits(memory=memory_of(crowd(100))))
    assert not poses


def test_a_small_file_of_a_large_crowd_is_refused(tmp_path):
    limits = Limits(memory=memory_for() + 1_000_000)
    save(crowd(100, 0), path := tmp_path / "a.3dt")
    loaded(path, limits=limits)
    save(crowd(100), path)
    with pytest.raises(FormatError, match="memory would be"):
        loaded(path, limits=limits)
