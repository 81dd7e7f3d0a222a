"""Skins and morphs, as `triangles`, `bounds` and `placed` see them."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Mesh, Morph, Rig, Skin, T3DObject, TCamera, TPath, TWorld, primitives
from engine3d.animation.track import Track
from engine3d.maths.transforms import compose
from engine3d.scene.deforming import offsets_of
from engine3d.views.framing import placed_over
from support.rigs import bar, points_by_formula, random_character
from support.stage import unit

TRIANGLE = np.eye(3)


def test_a_bent_elbow_carries_its_end_and_half_of_the_middle():
    world = bar()
    world.find("elbow").rotation, world.find("shoulder").position = (0, -90, 0), (0, 0, 5)
    world.find("bar").weights = 2

    assert_allclose(world.triangles()[2], [(1, 0, 5), (1, 0, 6), (1, 3, 6)], atol=1e-12)
    assert_allclose(world.bounds(), [(0, 0, 5), (1, 3, 6)], atol=1e-12)
    assert world.find("bar").mesh.bounds.tolist() == [[0, 0, 0], [2, 1, 0]]


@pytest.mark.parametrize(("size", "centre"), [(1, (0, 0, 0)), (1e-12, (0, 0, 0)), (1e9, (0, 0, 0)), (2, (5e5, 5e6, 0))])
def test_points_follow_the_formula_at_any_size_and_place(size, centre):
    world, obj = random_character(
        np.random.default_rng(0), primitives.sphere(segments=8, rings=6), 7, size=size, centre=centre
    )
    for frame in (7.3, 0, 10):
        assert_allclose(world.triangles(frame), points_by_formula(obj, frame)[obj.mesh.faces], rtol=0, atol=1e-6 * size)
    assert_allclose(world.triangles(0), obj.mesh.points[obj.mesh.faces], rtol=0, atol=1e-6 * size)


def test_the_joints_alone_place_a_skinned_mesh_and_their_pivots_do_not_count():
    world = bar()
    before = world.triangles()
    obj = world.find("bar")
    obj.position, obj.scale, obj.pivot, world.find("elbow").pivot = (1, 2, 3), 0, (4, 5, 6), (7, 8, 9)
    assert_allclose(world.triangles(), before)

    obj.scale, world.find("shoulder").parent = 1, obj
    assert_allclose(world.triangles(), before + np.array([1, 2, 3]))
    obj.skin = None
    assert_allclose(world.triangles(), before - 3)


def test_joints_outside_the_world_are_followed():
    world = bar()
    elbow = world.find("elbow")
    world.remove("shoulder")
    assert world.bounds()[1, 2] == 0

    elbow.position = (1, 0, 4)
    assert world.bounds()[1, 2] == 4


def test_a_mirrored_skeleton_keeps_its_faces_outside():
    world, _ = random_character(np.random.default_rng(1), primitives.sphere())
    volume = np.linalg.det(world.triangles(4)).sum()
    world.find("root").scale = (1, -1, 1)

    assert volume > 0
    assert np.linalg.det(world.triangles(4)).sum() == pytest.approx(volume)


def test_normals_and_tangents_of_a_stretched_ball_are_an_ellipsoids():
    ball, world = primitives.sphere(), TWorld()
    tangents = np.column_stack([np.cross((0.1, 0.2, 1), ball.normals), -np.ones(len(ball.points))])
    joint = world.add()
    world.add(ball.replace(tangents=tangents, rig=Rig(np.ones((len(ball.points), 1)))), skin=Skin([joint]))
    joint.scale = axes = np.array([1, 2, 5])
    ((_, posed, _),) = world.placed()

    assert posed.rig is None
    assert_allclose(posed.normals, unit(ball.normals / axes), atol=1e-6)
    assert_allclose(posed.tangents, np.column_stack([unit(tangents[:, :3] * axes), tangents[:, 3]]), atol=1e-6)


def test_normals_follow_a_morph_that_has_none_and_take_those_that_it_has():
    ball, axes = primitives.sphere(segments=96, rings=64), np.array([1, 1.5, 0.5])
    offsets, sideways = ball.points * (axes - 1), np.tile((9, 0, 0), (len(ball.points), 1))
    world = TWorld()
    obj = world.add(ball.replace(rig=Rig(morphs=[Morph(offsets), Morph(offsets, sideways)])), weights=(1, 0))
    assert_allclose(next(world.placed())[1].normals, unit(ball.normals / axes), atol=0.03)

    obj.weights = (0, 0.5)
    assert_allclose(next(world.placed())[1].normals, unit(ball.normals + sideways / 2), atol=1e-6)


def test_the_normals_of_morphs_are_made_again_for_new_points_or_morphs_but_not_for_new_colours():
    ball = primitives.sphere()
    ball = ball.replace(rig=Rig(morphs=[Morph(ball.points * (1, 0, 0))]))
    (first,) = offsets_of(ball.replace(colors=np.abs(ball.normals)), "normals")
    assert offsets_of(ball, "normals")[0] is first
    # Either way, the morph stretches the ball by half.
    for changes in ({"points": ball.points * 2}, {"rig": Rig(morphs=[Morph(ball.points * (0.5, 0, 0))])}):
        (offsets,) = offsets_of(ball.replace(**changes), "normals")
        assert_allclose(ball.normals + offsets, unit(ball.normals / (1.5, 1, 1)), atol=0.03)


def test_framing_poses_a_still_character_once():
    assert len(list(placed_over(bar(), range(100)))) == 1


@pytest.mark.parametrize("count", [1, 2, 3, 4, 9])
def test_weights_are_keyed_like_any_channel_and_four_of_them_are_no_rotation(count):
    morphs = [Morph(np.tile((0, 0, 10**index), (3, 1))) for index in range(9)]
    path = TPath(interpolation="linear").key(0, weights=[0] * count).key(4, weights=range(2, 2 + count))
    world = TWorld()
    world.add(Mesh(TRIANGLE, rig=Rig(morphs=morphs)), weights=[0] * 8 + [1], path=path, path_offset=1)
    world.add(None, path=TPath().key(0, weights=[1] * 20))

    own = 1e8 * (count < 9)
    assert world.bounds(3)[0, 2] == own + sum((2 + index) / 2 * 10**index for index in range(count))
    assert path.at(4) == {"weights": tuple(range(2, 2 + count))}
    assert TPath.from_tracks(path.tracks).at(1) == pickle.loads(pickle.dumps(path)).at(1) == path.at(1)


def test_a_track_of_unit_length_weights_is_not_slerped():
    track = Track([0, 2], np.eye(4)[:2], interpolations=[1, 1])
    assert TPath.from_tracks({"weights": track}).at(1) == {"weights": (0.5, 0.5, 0, 0)}
    with pytest.raises(ValueError, match="unit quaternions"):
        TPath.from_tracks({"rotation": Track([0], [(1, 2, 3, 4)], is_rotation=False)})


def test_posing_is_pure_and_sees_edits():
    world, obj = random_character(np.random.default_rng(2))
    early, pose = world.triangles(3), world.pose(3)
    points = pose.points(len(world.objects) - 1)
    world.triangles(9)
    assert_array_equal(world.triangles(3), early)

    obj.path, obj.weights = None, (1, 1)
    assert_allclose(world.triangles(3), points_by_formula(obj, 3)[obj.mesh.faces], atol=1e-6)
    assert_array_equal(pose.points(len(world.objects) - 1), points)


def test_framing_goes_by_the_pose():
    world, _ = random_character(np.random.default_rng(3))
    world.find("root").path = TPath().key(0, position=(0, 0, 0)).key(10, position=(30, 0, 9))
    camera = TCamera.framing(world, frames=[4, 10], size=(100, 100))
    seen = camera.project([world.triangles(4), world.triangles(10)])[..., :2]

    assert (seen.min(), seen.max()) == pytest.approx((6, 94))


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_character_whose_joints_hang_from_it_is_copied_whole(twin_of):
    world, obj = random_character(np.random.default_rng(4))
    world.find("root").parent = obj
    twin = twin_of(world)

    assert_array_equal(twin.triangles(6), world.triangles(6))
    assert all(joint in twin.objects for joint in twin.find("body").skin.joints)
    assert not twin.find("body").mesh.rig.morphs[0].points.flags.writeable


def test_weights_are_kept_heaviest_first_and_add_up_to_one():
    rig = Rig([(0, 1, 0, 3), (0, 0, 2, 0)])
    assert (rig.joints.tolist(), rig.joint_weights.tolist()) == ([[3, 1], [2, 0]], [[0.75, 0.25], [1, 0]])
    assert (rig.joint_count, rig.main_joint, Rig([(1, 0)], [(4, 999)]).joint_count) == (4, 2, 5)


def test_splitting_creases_takes_the_rig_along():
    world, obj = random_character(np.random.default_rng(5), Mesh(np.eye(4)[:, :3], [(0, 1, 2), (1, 0, 3), (2, 1, 3)]))
    before, obj.mesh = world.triangles(5), obj.mesh.with_normals()

    assert len(obj.mesh.points) == 9
    assert_allclose(world.triangles(5), before)


def test_weights_by_name():
    rig = Rig(morphs=[Morph(TRIANGLE, name=name) for name in ("smile", "frown")])
    assert rig.weights({"frown": 0.5}) == (0, 0.5)
    with pytest.raises(KeyError, match="no morph is named 'grin'; there are 'smile', 'frown'"):
        rig.weights({"grin": 1})


def posed_with(**fields):
    world = TWorld()
    world.add(bar().find("bar").mesh, name="bar", **fields)
    return world.pose()


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: Rig(), "needs joint_weights or morphs"),
        (lambda: Rig(joints=[(0,)], morphs=[Morph(TRIANGLE)]), "joints need joint_weights"),
        (lambda: Rig([1, 1]), r"joint_weights must have shape \(n, k\)"),
        (lambda: Rig([(1, 0), (0, 0)]), "row 1 is 0"),
        (lambda: Rig([(1, -1)]), "not negative"),
        (lambda: Rig([(np.nan,)]), "NaN"),
        (lambda: Rig([(1, 1)], [(0,)]), r"joints must have shape \(1, 2\)"),
        (lambda: Rig([(1,)], [(-1,)]), "out of range"),
        (lambda: Rig([(1,)], [(0.5,)]), "whole numbers"),
        (lambda: Rig([(1,)], morphs=[Morph(TRIANGLE)]), "not for 1 and for 3"),
        (lambda: Rig(morphs=[TRIANGLE]), "each morph must be a Morph"),
        (lambda: Morph(TRIANGLE, normals=TRIANGLE[:2]), r"normals must have shape \(3, 3\)"),
        (lambda: Mesh(TRIANGLE, rig=Rig([(1,)])), "rig is for 1 points, but the mesh has 3"),
        (lambda: bar().find("bar").mesh.replace(points=np.zeros((7, 3))), "rig is for 6 points"),
        (lambda: Skin([]), "one or more joints"),
        (lambda: Skin(["hip"]), "each joint must be a Node"),
        (lambda: Skin([T3DObject(name="hip", scale=0)]), "'hip' has a scale of 0"),
        (lambda: Skin([T3DObject()], np.eye(4)), r"shape \(1, 4, 4\)"),
        (lambda: Skin([T3DObject()], [compose((1, 2, 3)).T]), "transpose"),
        (lambda: Skin([T3DObject()], [np.eye(4) * np.nan]), "finite"),
        (lambda: posed_with(skin=Skin([T3DObject()])), "'bar' has a skin of 1 joints, but its mesh uses 2"),
        (lambda: posed_with(weights=(1, 1)), "'bar' is given 2 weights, but its mesh has 1 morphs"),
        (lambda: posed_with(path=TPath().key(0, weights=(1, 1))), "'bar' is given 2 weights"),
        (lambda: TPath().key(0, weights=(1, 1)).key(1, weights=1), "2 numbers in every key"),
        (lambda: TPath().key(0, weights=()), "weights must be"),
    ],
)
def test_a_mistake_is_named(make, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        make()
