"""Objects, cameras and lights take matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from trimesh.transformations import random_rotation_matrix

from engine3d import DirectionalLight, PointLight, SpotLight, T3DObject, TCamera, TPath, TWorld, load, primitives, save

each_seed = pytest.mark.parametrize("seed", range(8))
LOOKING_DOWN = np.eye(4)
pytestmark = pytest.mark.filterwarnings("ignore::engine3d.FormatWarning")


def rigid(random, reach=10):
    matrix = random_rotation_matrix(random.random(3))
    matrix[:3, 3] = random.uniform(-reach, reach, 3)
    return matrix


@each_seed
def test_an_object_puts_its_points_where_its_matrix_says(seed):
    random, world, cube = np.random.default_rng(seed), TWorld(), primitives.cube()
    outer, inner = (rigid(random) @ np.diag([*random.uniform(-3, 3, 3), 1]) for _ in range(2))
    obj = world.add(cube, parent=world.add(matrix=outer))
    obj.matrix = inner.tolist()

    assert_allclose(obj.matrix, inner, atol=1e-12)
    ((_, _, world_from_mesh),) = world.placed()
    assert_allclose(world_from_mesh, outer @ inner, atol=1e-11)


@each_seed
@pytest.mark.parametrize("decimals", [4, 16])
def test_rotation_takes_a_3_by_3_matrix_even_a_rounded_one(seed, decimals):
    turn = rigid(np.random.default_rng(seed))[:3, :3]
    for given in (turn.round(decimals), turn.round(decimals).tolist(), list(turn.round(decimals))):
        assert_allclose(T3DObject(rotation=given).matrix[:3, :3], turn, atol=2 * 10.0**-decimals + 1e-14)


@each_seed
def test_a_camera_sees_along_its_matrix_as_in_opengl(seed):
    random = np.random.default_rng(seed)
    pose = rigid(random, 1e6)
    camera, own = TCamera(matrix=pose, fov=90, size=(200, 100)), np.array([0.3, 0.2, -2, 1])

    assert_allclose(camera.project((pose @ own)[:3]), (100 + 50 * 0.15, 50 - 50 * 0.1, 2), atol=1e-6)
    assert_allclose(camera.matrix, pose, atol=1e-9)


@each_seed
@pytest.mark.parametrize("mount", [None, LOOKING_DOWN, np.diag([1, -1, -1, 1])])
def test_a_mounted_camera_turns_with_its_parent_whichever_is_set_first(seed, mount):
    random = np.random.default_rng(seed)
    hand, mount = T3DObject(), rigid(random) if mount is None else mount
    camera = TCamera(matrix=mount)
    camera.parent = hand
    for pose in (rigid(random), np.eye(4), rigid(random)):
        hand.matrix = pose
        expected = pose @ mount
        assert_allclose(camera.world_matrix(), expected, atol=1e-9)
        assert_allclose(camera.at(0).matrix, expected, atol=1e-9)
        assert_allclose(camera.projection().axes, (expected[:3, :3] * (1, -1, -1)).T, atol=1e-9)
        assert_allclose(camera.matrix, mount, atol=1e-9)


@each_seed
def test_a_mounted_camera_is_steered_like_a_free_one(seed):
    random = np.random.default_rng(seed)
    mounted = TCamera(matrix=rigid(random), parent=T3DObject(matrix=rigid(random)))
    free = mounted.at(0)
    for camera in (mounted, free):
        camera.turn(20, -35, 10).fly(1, 2, 3).orbit(azimuth=70)
    assert_allclose(mounted.world_matrix(), free.world_matrix(), atol=1e-9)


@each_seed
def test_the_matrix_of_a_camera_that_aims_elsewhere_is_in_its_parents_space(seed):
    random = np.random.default_rng(seed)
    parent, followed = (T3DObject(matrix=rigid(random)) for _ in range(2))
    camera = TCamera((1, 2, 3), (0, 1, 0), roll=25, parent=parent, target_parent=followed)
    before = camera.world_matrix()
    assert_allclose(parent.matrix @ camera.matrix, before, atol=1e-9)
    camera.matrix = camera.matrix
    assert_allclose(camera.world_matrix(), before, atol=1e-9)


@each_seed
def test_lights_stand_at_their_matrix_and_shine_along_minus_z(seed):
    random = np.random.default_rng(seed)
    parent, own = T3DObject(matrix=rigid(random)), rigid(random)
    sun, lamp, spot = (kind(matrix=own, parent=parent) for kind in (DirectionalLight, PointLight, SpotLight))
    *_, back, place = (parent.matrix @ own)[:3].T

    assert_allclose(sun.at(0).direction, -back, atol=1e-12)
    assert_allclose([lamp.at(0).position, spot.at(0).position], [place, place], atol=1e-12)
    assert_allclose(spot.at(0).target, place - back, atol=1e-12)
    assert_allclose(sun.matrix[:3, 2], own[:3, 2], atol=1e-12)
    assert_allclose(lamp.matrix[:, 3], own[:, 3])
    assert_allclose(spot.matrix[:, 2:], own[:, 2:], atol=1e-12)


@pytest.mark.parametrize("suffix", ["3dt", "3ds", "glb"])
def test_files_keep_the_view_of_a_mounted_camera_and_the_aim_of_a_mounted_spot(tmp_path, suffix):
    random, world = np.random.default_rng(0), TWorld()
    tumbling = TPath(interpolation="linear").key(0, rotation=(10, 20, 30)).key(20, rotation=(50, -40, 10))
    hand = world.add(primitives.cube(), path=tumbling)
    world.cameras["wrist"] = camera = TCamera(matrix=rigid(random), parent=hand)
    world.lights = [spot := SpotLight(matrix=rigid(random), parent=hand)]
    save(world, tmp_path / f"arm.{suffix}")
    loaded = load(tmp_path / f"arm.{suffix}")

    for frame in (0, 7, 20):
        assert_allclose(loaded.cameras["wrist"].world_matrix(frame), camera.world_matrix(frame), atol=1e-4)
        assert_allclose(loaded.lights[0].at(frame).matrix[:, 2:], spot.at(frame).matrix[:, 2:], atol=1e-4)


@pytest.mark.parametrize("kind", [T3DObject, TCamera, DirectionalLight, PointLight, SpotLight])
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.eye(3), "4 × 4"),
        ("identity", "4 × 4"),
        (np.full((4, 4), np.nan), "finite"),
        (np.eye(4) + np.eye(4, k=-3), "transpose"),
        (np.eye(4) + np.eye(4, k=1), "shears"),
    ],
)
def test_a_bad_matrix_is_refused_and_changes_nothing(kind, matrix, cause):
    node = kind(matrix=rigid(np.random.default_rng(0)))
    before = node.matrix
    with pytest.raises(ValueError, match=f"^matrix .*{cause}"):
        node.matrix = matrix
    assert np.array_equal(node.matrix, before)


def test_what_could_be_meant_in_two_ways_is_refused():
    with pytest.raises(TypeError, match="matrix or scale"):
        T3DObject(matrix=np.eye(4), scale=2)
    with pytest.raises(TypeError, match="matrix or target"):
        TCamera(target=(1, 0, 0), matrix=np.eye(4))
    with pytest.raises(ValueError, match="mirror"):
        TCamera(matrix=np.diag([1, 1, -1, 1]))
    with pytest.raises(ValueError, match="must only turn"):
        T3DObject(rotation=2 * np.eye(3))
    with pytest.raises(ValueError, match="read-only"):
        T3DObject().matrix[0, 3] = 1


@each_seed
def test_an_opencv_pose_is_in_the_space_of_the_cameras_parent(seed):
    random = np.random.default_rng(seed)
    world_from_board, view_from_board = rigid(random), rigid(random)
    pose = view_from_board[:3, :3], view_from_board[:3, 3]
    camera = TCamera.from_opencv(np.diag([50, 50, 1]), *pose, size=(64, 48), parent=T3DObject(matrix=world_from_board))
    _, rotation, translation = camera.to_opencv()
    expected = view_from_board @ np.linalg.inv(world_from_board)
    assert_allclose(np.column_stack([rotation, translation]), expected[:3], atol=1e-9)


@each_seed
def test_the_child_of_a_rounded_pose_still_turns_in_the_world(seed):
    world, pose = TWorld(), rigid(np.random.default_rng(seed)).round(4)
    child = world.add(parent=world.add(matrix=pose))
    world.rotate_obj(child, 0, 0, 90, axes="world")
    x, y, z, w = pose
    assert_allclose(child.world_matrix(), [-y, x, z, w], atol=1e-3)


def test_what_other_libraries_hand_out_is_refused_in_one_plain_line():
    class Rotation:
        def as_matrix(self):
            return np.eye(3)

    with pytest.raises(TypeError, match=r"^rotation .* not a Rotation: give its as_matrix\(\)$"):
        T3DObject(rotation=Rotation())
    with pytest.raises(ValueError, match=r"^matrix .* not of shape \(3, 4\)$"):
        T3DObject(matrix=np.eye(4)[:3])
    with pytest.raises(ValueError, match=r"^position must be 3 numbers, not an array of shape \(3, 1\)$"):
        T3DObject(position=np.ones((3, 1)))
