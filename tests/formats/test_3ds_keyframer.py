import struct
from math import pi

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import FormatWarning, load
from support import bytes_3ds as b
from support import lib3ds

pytestmark = pytest.mark.filterwarnings("error")
TRIANGLE = np.array(b.TRIANGLE, float)
DUMMY = "$$$DUMMY"


@pytest.fixture
def read(tmp_path):
    def read(*nodes, scene=None):
        (path := tmp_path / "model.3ds").write_bytes(b.file(scene or [b.mesh("m")], nodes))
        return load(path)

    return read


def close(got, wanted, slack=1e-5):
    assert_allclose(got, wanted, atol=slack, rtol=0)


def tip(world, frame):
    """Where the point (1, 0, 0) of the triangle is."""
    return world.triangles(frame, hidden=True)[0, 1]


def along_x(*keys, flags=0):
    return b.node("m", b.track(b.POSITION, *((frame, (x, 0, 0), *rest) for frame, x, *rest in keys), flags=flags))


def xs(world, *frames):
    return [tip(world, frame)[0] - 1 for frame in frames]


def test_the_stored_pose_is_undone_and_the_pivot_applied(read):
    stored = b.mesh("m", TRIANGLE[:, [1, 0, 2]] * (-2, 2, 2) + 5, matrix=[(0, 2, 0), (-2, 0, 0), (0, 0, 2), (5, 5, 5)])
    world = read(b.node("m", b.track(b.SCALE, (0, (3, 3, 3))), pivot=(1, 0, 0), at=(0, 0, 7)), scene=[stored])
    close(world.triangles(), [(TRIANGLE - (1, 0, 0)) * 3 + (0, 0, 7)])
    assert world.objects[0].path is None


def test_a_mirrored_matrix_reproduces_the_stored_points(read):
    stored = b.mesh("m", TRIANGLE + 5, matrix=[(-1, 0, 0), (0, 1, 0), (0, 0, 1), (5, 5, 5)])
    close(read(b.node("m", at=(5, 5, 5)), scene=[stored]).triangles(), [TRIANGLE + 5])


def test_a_mirroring_scale_keeps_the_front_in_front(read):
    a, second, third = read(b.node("m", b.track(b.SCALE, (0, (-1, 1, 1))))).triangles()[0]
    close(np.cross(second - a, third - a), (0, 0, 1))


def test_a_singular_matrix_shows_the_mesh_as_stored_and_says_so(read):
    with pytest.warns(FormatWarning, match="'m'.*as stored"):
        world = read(b.node("m", at=(9, 9, 9)), scene=[b.mesh("m", matrix=np.zeros((4, 3)))])
    close(world.triangles(), [TRIANGLE])


def test_a_mesh_that_no_node_names_stays_as_stored(read):
    world = read(b.node("m", at=(0, 0, 1)), scene=[b.mesh("m"), b.mesh("other", matrix=np.eye(4, 3) * 2)])
    close(world.triangles(), [np.add(TRIANGLE, (0, 0, 1)), TRIANGLE])


def test_instances_share_a_mesh_and_have_their_own_pivots_which_children_do_not_inherit(read):
    world = read(b.node("m", pivot=(1, 0, 0)), b.node("m", instance="two", pivot=(0, 1, 0), parent=0))
    assert world.objects["m"].mesh is world.objects["m.two"].mesh
    close(world.triangles()[:, 0], [(-1, 0, 0), (0, -1, 0)])


def test_namesakes_take_their_nodes_in_order(read):
    world = read(b.node("m", at=(0, 0, 1)), b.node("m", at=(0, 0, 2)), scene=[b.mesh("m"), b.mesh("m", TRIANGLE * 5)])
    close(world.triangles()[:, 1], [(1, 0, 1), (5, 0, 2)])


def test_parents_go_by_id_and_may_come_later(read):
    world = read(b.node("m", id=0, parent=7), b.node(DUMMY, instance="arm", id=7, at=(0, 0, 3)))
    assert world.objects["m"].parent is world.objects["arm"]
    close(tip(world, 0), (1, 0, 3))


def test_without_ids_every_kind_of_node_counts(read):
    nodes = b.node("$AMBIENT$", kind=0xB001), b.node(DUMMY, at=(0, 0, 3)), b.node("m", parent=1)
    close(tip(read(*nodes), 0), (1, 0, 3))


@pytest.mark.parametrize(("parents", "remark"), [((1, 0), "cycle"), ((0, 0), "cycle"), ((9, 0), "missing parents")])
def test_missing_and_cyclic_parents_count_as_none(read, parents, remark):
    with pytest.warns(FormatWarning, match=remark):
        world = read(*(b.node("m", parent=parent) for parent in parents))
    assert sum(obj.parent is None for obj in world.objects) == 1


def test_a_model_whose_pivots_assume_centred_meshes_is_assembled(read):
    parts = {"a": TRIANGLE * 2 + 10, "b": TRIANGLE * 2 - 20}
    nodes = b.node("a", pivot=(1, 0, 0), at=(12, 11, 10)), b.node("b", pivot=(0, 0, 2), at=(-19, -19, -18))
    with pytest.warns(FormatWarning, match="pivots"):
        world = read(*nodes, scene=[b.mesh(*part) for part in parts.items()])
    close(world.triangles(), list(parts.values()))


def test_a_cameras_child_lives_in_its_frame(read):
    scene = [b.mesh("m"), b.camera("eye", (5, 0, 0))]
    world = read(b.node("eye", kind=b.CAMERA_NODE), b.node("m", parent=0, at=(0, 0, -2)), scene=scene)
    close(world.triangles(), [[(3, 0, 0), (3, 1, 0), (3, 0, 1)]])


def test_a_target_can_have_a_parent_and_children(read):
    nodes = [b.node(DUMMY, at=(0, 0, 4)), b.node("eye", kind=b.CAMERA_TARGET, parent=0, at=(1, 0, 0))]
    for child in ([], [b.node("m", parent=1)]):
        world = read(*nodes, *child, scene=[b.mesh("m"), b.camera("eye")])
        close(world.cameras["eye"].at(0).target, (1, 0, 4))
    close(tip(world, 0), (2, 0, 4))


def test_camera_and_spot_tracks_play(read):
    def ramp(kind, first, last):
        return b.track(kind, (0, first), (10, last))

    world = read(
        b.node("eye", ramp(b.FOV, 30, 90), ramp(b.ROLL, 0, 60), kind=b.CAMERA_NODE),
        b.node("eye", ramp(b.POSITION, (0, 0, 0), (0, 8, 0)), kind=b.CAMERA_TARGET),
        b.node("spot", ramp(b.COLOR, (1, 0, 0), (0, 0, 1)), ramp(b.FALLOFF, 40, 60), kind=b.SPOT_NODE),
        b.node("spot", ramp(b.POSITION, (0, 0, 0), (2, 0, 0)), kind=b.SPOT_TARGET),
        scene=[b.camera("eye"), b.light("spot", (0, 0, 5), b.chunk(0x4610, b.floats(0, 0, 0, 20, 40)))],
    )
    camera, spot = world.cameras["eye"], world.lights[0].at(5)
    close([*camera.at(5).target, camera.at(5).roll, np.tan(np.radians(camera.at(10).fov / 2))], (0, 4, 0, -30, 0.75))
    close([*spot.color, *spot.target, spot.falloff], (0.5, 0, 0.5, 1, 0, 0, 50))


def test_keys_of_different_sizes_give_the_reference_curve(read):
    close(xs(read(along_x((0, 0), (10, 10), (40, 4))), 5, 25), (6.6875, 8.6875))
    close(xs(read(along_x((0, 0), (10, 10, {1: 0.5, 2: -0.5, 4: 0.25}), (40, 4))), 5, 25), (6.294922, 8.095703))


def test_ease_bits_are_to_then_from(read):
    close(xs(read(along_x((0, 0, {0x10: 1}), (10, 100))), 5), [25])
    close(xs(read(along_x((0, 0), (10, 100, {0x8: 1}))), 5), [75])


@pytest.mark.parametrize(("flags", "wanted"), [(0, (2, 4)), (0x40, (2, 4)), (1, (3, 3)), (2, (3, 3)), (3, (3, 3))])
def test_tracks_hold_unless_a_low_bit_repeats_them(read, flags, wanted):
    close(xs(read(along_x((10, 2), (20, 4), flags=flags)), 5, 25), wanted)


def test_keys_are_sorted_and_equal_frames_dropped(read):
    close(xs(read(along_x((10, 7), (0, 0), (10, 4))), 0, 5, 10), (0, 2, 4))


def test_rotation_keys_are_relative_clockwise_and_multiply_from_the_left(read):
    world = read(b.node("m", b.track(b.ROTATION, (0, (pi / 2, 0, 0, 1)), (10, (pi / 2, 2, 0, 0)))))
    close([tip(world, frame) for frame in (0, 5, 10)], [(0, -1, 0), (0, -(0.5**0.5), 0.5**0.5), (0, 0, 1)])


def test_rotations_add_up_before_equal_frames_are_dropped_and_a_zero_axis_is_no_turn(read):
    keys = (0, (1, 0, 0, 0)), (5, (pi / 2, 0, 0, 1)), (5, (pi / 2, 0, 0, 1)), (9, (0, np.nan, 0, 0))
    world = read(b.node("m", b.track(b.ROTATION, *keys)))
    close([tip(world, frame) for frame in (0, 9)], [(1, 0, 0), (-1, 0, 0)])


@pytest.mark.parametrize("degrees", [180, -180, 271, 360, 720])
def test_one_key_turns_the_long_way(read, degrees):
    world = read(b.node("m", b.track(b.ROTATION, (0, (0, 0, 0, 1)), (10, (np.radians(degrees), 0, 0, -1)))))
    for frame in range(11):
        angle = np.radians(degrees * frame / 10)
        close(tip(world, frame), (np.cos(angle), np.sin(angle), 0))


def test_hide_keys_toggle_and_flags_hide_for_good(read):
    world = read(b.node("m", b.track(b.HIDE, (5, ()), (8, ()))))
    assert [len(world.triangles(frame)) for frame in (0, 4.9, 5, 7.9, 8, 99)] == [1, 1, 0, 0, 1, 1]
    assert read(b.node("m", flags=0x0800)).objects[0].hidden
    assert read(b.node("m"), scene=[b.mesh("m", extra=b.chunk(0x4010))]).objects[0].hidden


def test_the_segment_is_what_plays_and_the_current_time_is_ignored(read):
    times = b.chunk(0xB008, struct.pack("<II", 2, 50)), b.chunk(0xB009, struct.pack("<I", 4800))
    world = read(*times, along_x((0, 0), (10, 1)))
    assert (world.frame_range(), world.fps, xs(world, 0)) == ((2, 50), 30, [0])


def test_random_curves_between_inner_keys_are_those_of_lib3ds(read, tmp_path):
    pose, rng = lib3ds.build(tmp_path), np.random.default_rng(3)
    frames = [0, 7, 20, 26, 45, 50]

    def keys(values):
        return [
            (*key, dict(zip((1, 2, 4), rng.uniform(-0.8, 0.8, 3), strict=True)))
            for key in zip(frames, values, strict=True)
        ]

    world = read(
        b.node(
            "m",
            b.track(b.POSITION, *keys(rng.normal(size=(6, 3)))),
            b.track(b.ROTATION, *keys(rng.uniform(-1, 1, (6, 4)))),
            b.track(b.SCALE, (0, (1, 2, 3))),
        )
    )
    for frame in (9, 13.5, 22, 30, 44):
        close(world.triangles(frame), pose(tmp_path / "model.3ds", frame), 1e-4)


@pytest.mark.parametrize("masks", [None, [1]])
@pytest.mark.parametrize("stray", [1e7, np.nan])
def test_a_point_that_no_face_uses_is_left_out(read, masks, stray):
    world = read(b.node("m"), scene=[b.mesh("m", [(stray, 0, 0), *TRIANGLE], [(1, 2, 3)], masks=masks)])
    close(world.triangles(), [TRIANGLE])
    close(world.bounds(), [(0, 0, 0), (1, 1, 0)])


@pytest.mark.parametrize(("application", "name"), [("engine3d", "whole"), ("another", "m")])
def test_only_our_own_application_data_names_a_node(read, application, name):
    entry = b.chunk(0x8001, b.chunk(0x8002, b.text(application)), b.chunk(0x8003, b.text("whole")))
    world = read(b.node("m", b.chunk(0x8000, entry)), b.node(DUMMY, b.chunk(0x8000, b"junk"), instance="group"))
    assert world.objects.names() == [name, "group"]
