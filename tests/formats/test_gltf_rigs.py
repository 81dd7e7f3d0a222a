"""Reading glTF's skins, morph targets and clips. Expected points are in glTF's axes, by its specification."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import FormatError
from engine3d_formats import Limits
from support.gltf_keys import played, random_cubic_keys
from support.gltf_trees import SQUARE, gltf, read, written

TIMES = np.array([0.25, 0.5, 1.5], "<f4")
TOP = SQUARE[:, 1:2]
BY_HEIGHT = np.hstack([1 - TOP, TOP, 0 * TOP, 0 * TOP])
JOINTS = np.tile(np.array([0, 1, 0, 0], "u1"), (4, 1))
QUARTER_ABOUT_X = [0.5**0.5, 0, 0, 0.5**0.5]


def assert_points(world, wanted, frame=0):
    x, y, z = np.asarray(wanted)[[0, 1, 2, 0, 2, 3]].T
    assert_allclose(world.triangles(frame).reshape(-1, 3), np.column_stack([x, -z, y]), atol=1e-4)


def skinned(*more, joints=JOINTS, weights=BY_HEIGHT, binds=None, **parts):
    """Return the square with its top edge on a knee at y = 0.5, which is bent forward. Its own node is far away."""
    if binds is None:
        binds = np.tile(np.eye(4, dtype="<f4").ravel(), (2, 1))
        binds[1, 13] = -0.5
    knee = {"translation": [0, 0.5, 0], "rotation": QUARTER_ABOUT_X}
    parts = {
        "nodes": [{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, knee],
        "scenes": [{"nodes": [0, 1]}],
        "skins": [{"joints": [1, 2], "inverseBindMatrices": 3, "skeleton": 1}],
        "primitive": {"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}},
    } | parts
    tree = gltf(SQUARE, joints, weights, binds, *more, **parts)
    tree["accessors"][3]["type"] = "MAT4"
    return tree


BENT = [(0, 0, 0), (1, 0, 0), (1, 0.5, 0.5), (0, 0.5, 0.5)]


def test_a_skin_is_placed_by_its_joints_alone(tmp_path):
    world, remarks = read(tmp_path, skinned())
    assert_points(world, BENT)
    assert not remarks


def test_without_bind_matrices_the_points_are_in_their_joints_spaces(tmp_path):
    world, _ = read(tmp_path, skinned(skins=[{"joints": [1, 2]}]))
    assert_points(world, [(0, 0, 0), (1, 0, 0), (1, 0.5, 1), (0, 0.5, 1)])


def test_joints_outside_the_scene_still_bend_it(tmp_path):
    assert_points(read(tmp_path, skinned(scenes=[{"nodes": [0]}]))[0], BENT)


def test_a_second_set_of_influences_and_weights_in_bytes_that_do_not_add_up(tmp_path):
    names = {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2, "JOINTS_1": 4, "WEIGHTS_1": 5}
    first, second = (
        np.tile(np.array([[60, 0, 0, 0]], "u1"), (4, 1)),
        np.hstack([0 * TOP] * 3 + [180 * TOP]).astype("u1"),
    )
    tree = skinned(np.ones((4, 4), "<u2"), second, weights=first, primitive={"attributes": names})
    tree["accessors"][2]["normalized"] = tree["accessors"][5]["normalized"] = True

    assert_points(read(tmp_path, tree)[0], SQUARE / 4 + np.multiply(BENT, 0.75))


def test_unused_joints_may_be_any_number_and_a_point_with_no_weight_follows_its_first(tmp_path):
    joints = np.array([(0, 200, 200, 200)] * 2 + [(1, 200, 200, 200)] * 2, "u1")
    weights = np.array([(1, 0, 0, 0), (0, 0, 0, 0), (0, -1, 0, 0), (np.nan, 0, 0, 0)], "<f4")
    world, remarks = read(tmp_path, skinned(joints=joints, weights=weights))

    assert_points(world, BENT)
    assert "joint weights that are not finite (1)" in remarks


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"skins": [{"joints": [1]}]}, "it has 1 joints, and the mesh uses 2"),
        ({"skins": [{"joints": [1, 7]}]}, "nodes[7] does not exist"),
        ({"skins": []}, "skins[0] does not exist"),
        ({"binds": np.eye(4, dtype="<f4").reshape(1, 16)}, "1 inverse bind matrices for 2 joints"),
        ({"binds": np.full((2, 16), np.inf, "<f4")}, "finite"),
        ({"primitive": {}}, "its mesh has no joint weights"),
    ],
)
def test_a_bad_skin_is_left_out_with_its_cause(tmp_path, parts, cause):
    world, remarks = read(tmp_path, skinned(**parts))
    assert_points(world, SQUARE + 9)
    assert "the skin of nodes[0] was left out" in remarks and cause in remarks


def test_a_skins_hint_at_its_skeleton_may_be_wrong(tmp_path):
    world, remarks = read(tmp_path, skinned(skins=[{"joints": [1, 2], "inverseBindMatrices": 3, "skeleton": -1}]))
    assert_points(world, BENT)
    assert not remarks


@pytest.mark.parametrize("bind", [1, -1])
@pytest.mark.parametrize("joints", [1, -1])
@pytest.mark.parametrize("node", [1, -1])
def test_a_skinned_faces_front_goes_by_its_node(tmp_path, node, joints, bind):
    nodes = [{"mesh": 0, "skin": 0, "scale": [node, 1, 1]}, {"children": [2], "scale": [joints, 1, 1]}, {}]
    binds = np.tile(np.diag([bind, 1, 1, 1]).astype("<f4").ravel(), (2, 1))
    world, _ = read(tmp_path, skinned(nodes=nodes, binds=binds))

    for each in (world, read(tmp_path, written(world, tmp_path))[0]):
        a, b, c = each.triangles()[0]
        assert_allclose(np.cross(b - a, c - a), (0, -node * joints * bind, 0), atol=1e-6)


def test_a_primitive_without_joints_follows_its_node(tmp_path):
    tree = skinned()
    tree["meshes"][0]["primitives"].append({"attributes": {"POSITION": 0}, "mode": 6})
    tree["nodes"][1]["translation"] = [1, 2, 3]
    world, remarks = read(tmp_path, tree)
    x, y, z = np.vstack([np.add(BENT, (1, 2, 3)), SQUARE + 9])[[0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7]].T

    assert not remarks
    for each in (world, read(tmp_path, written(world, tmp_path))[0]):
        assert_allclose(each.triangles().reshape(-1, 3), np.column_stack([x, -z, y]), atol=1e-4)


OFFSETS = np.random.default_rng(0).normal(size=(4, 4, 3)).astype("<f4")


def morphing(*more, **parts):
    return gltf(SQUARE, *OFFSETS, *more, primitive={"targets": [{"POSITION": 1 + n} for n in range(4)]}, **parts)


def test_a_nodes_weights_overrule_its_meshs_and_the_mesh_is_shared(tmp_path):
    tree = morphing(nodes=[{"mesh": 0}, {"mesh": 0, "weights": [0, 0, -1, 0, 7]}], scenes=[{"nodes": [0, 1]}])
    tree["meshes"][0] |= {"weights": [0.5, 2], "extras": {"targetNames": ["smile", "<é>"]}}
    world, remarks = read(tmp_path, tree)
    first, second = world.objects

    assert (first.mesh, remarks) == (second.mesh, "")
    assert [morph.name for morph in first.mesh.rig.morphs] == ["smile", "<é>", "", ""]
    assert second.weights == (0, 0, -1, 0)
    world.remove(second)
    assert_points(world, SQUARE + OFFSETS[0] / 2 + 2 * OFFSETS[1])


@pytest.mark.parametrize("interpolation", ["STEP", "LINEAR", "CUBICSPLINE"])
def test_keys_of_weights_play_as_the_specification_says(tmp_path, interpolation):
    keys = random_cubic_keys(3, 5, steepness=3)[..., :4].astype("<f4")
    keys = keys if interpolation == "CUBICSPLINE" else keys[:, 1]
    sampler = {"input": 5, "output": 6, "interpolation": interpolation}
    clip = {"channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}], "samplers": [sampler]}
    world, _ = read(tmp_path, morphing(TIMES, keys.ravel(), animations=[clip]))

    for seconds in np.linspace(0.01, 1.7, 9):
        columns = [played(interpolation, TIMES, keys[..., [n]], seconds)[0] for n in range(4)]
        assert_points(world, SQUARE + np.tensordot(columns, OFFSETS, 1), 30 * seconds)


@pytest.mark.parametrize(("clip", "weight"), [(None, 2), (0, -1)])
def test_instances_morph_with_their_node(tmp_path, clip, weight):
    keys, places = np.tile(np.array([-1, 0, 0, 0], "<f4"), 3), np.array([(0, 0, 0), (5, 0, 0)], "<f4")
    node = {"mesh": 0, "weights": [2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 7}}}}
    channels = [{"sampler": 0, "target": {"node": 0, "path": "weights"}}]
    animations = [{"channels": channels, "samplers": [{"input": 5, "output": 6}]}]
    world, _ = read(tmp_path, morphing(TIMES, keys, places, nodes=[node], animations=animations))
    world.play(clip)
    world.remove(world.objects[1])

    assert_points(world, SQUARE + weight * OFFSETS[0] + places[1])


def test_primitives_with_unlike_targets_make_one_rig_and_normals_stay_unless_morphed(tmp_path):
    up = np.tile(np.array([0, 0, 1], "<f4"), (4, 1))
    tree = gltf(SQUARE, up, OFFSETS[0], np.array([3, 2, 1], "u1"))
    attributes = {"POSITION": 0, "NORMAL": 1}
    tree["meshes"][0] = {
        "weights": [1, 1],
        "primitives": [
            {"attributes": attributes, "indices": 3, "targets": [{"POSITION": 2}]},
            {"attributes": attributes, "indices": 3, "targets": [{}, {"NORMAL": 0}]},
        ],
    }
    ((_, posed, _),) = read(tmp_path, tree)[0].placed()

    assert_allclose(posed.points[:, [0, 2, 1]] * (1, 1, -1), [*(SQUARE + OFFSETS[0])[1:], *SQUARE[1:]], atol=1e-6)
    assert_allclose(posed.normals[[0, 3]], [(0, -1, 0), (0.5**0.5, -(0.5**0.5), 0)], atol=1e-6)


def test_targets_that_a_small_file_asks_for_are_held_to_the_limits(tmp_path):
    tree = gltf(np.zeros((3000, 3), "<f4"), primitive={"targets": [{}] * 5000})
    with pytest.raises(FormatError, match="file_bytes"):
        read(tmp_path, tree, limits=Limits(file_bytes=10**7))


def test_targets_that_only_a_small_primitive_has_count_for_the_whole_mesh(tmp_path):
    tree = gltf(np.zeros((3000, 3), "<f4"), SQUARE)
    tree["meshes"][0]["primitives"].append({"attributes": {"POSITION": 1}, "mode": 6, "targets": [{}] * 500})
    with pytest.raises(FormatError, match="file_bytes"):
        read(tmp_path, tree, limits=Limits(file_bytes=10**7))


def test_the_weights_of_many_nodes_are_counted_before_they_are_read(tmp_path):
    tree = gltf(SQUARE, primitive={"targets": [{}] * 1000}, nodes=[{"mesh": 0, "weights": "bad"}] * 1000, scenes=[])
    with pytest.raises(FormatError, match="memory would be"):
        read(tmp_path, tree, limits=Limits(memory=320_000_000))


def test_a_target_may_name_minus_one_and_its_colours_and_uvs_are_counted(tmp_path):
    attributes = {"POSITION": 0, "NORMAL": 1, "COLOR_0": 0, "TEXCOORD_0": 2}
    targets = [{"POSITION": 1, "NORMAL": -1, "TANGENT": -1, "COLOR_0": 1}, {"COLOR_0": 1}, {"TEXCOORD_0": 2}]
    primitive, nodes = {"attributes": attributes, "targets": targets}, [{"mesh": 0, "weights": [2]}]
    world, remarks = read(tmp_path, gltf(SQUARE, OFFSETS[0], SQUARE[:, :2], primitive=primitive, nodes=nodes))

    assert_points(world, SQUARE + 2 * OFFSETS[0])
    assert remarks.endswith("skipped: COLOR_0 (2), TEXCOORD_0 (1)")


def one_channel(path, times, values):
    channels = [{"sampler": 0, "target": {"node": 0, "path": path}}]
    return {"channels": channels, "samplers": [{"input": times, "output": values}]}


@pytest.mark.parametrize("count", [2, 6])
def test_weights_keyed_for_another_number_of_targets_go_to_the_first_ones(tmp_path, count):
    keys = np.tile(np.arange(1, count + 1, dtype="<f4"), 3)
    world, remarks = read(tmp_path, morphing(TIMES, keys, animations=[one_channel("weights", 5, 6)]))

    assert_points(world, SQUARE + np.tensordot(keys[: min(count, 4)], OFFSETS[:count], 1))
    assert f"weights are keyed for {count} morph targets where a mesh has 4" in remarks


@pytest.mark.parametrize("gap", [0, 2e-7])
def test_two_keys_at_one_time_are_a_jump(tmp_path, gap):
    times, places = np.array([0, 1, 1 + gap, 2], "<f4"), np.outer([0, 1, 10, 11], [1, 0, 0]).astype("<f4")
    world, remarks = read(tmp_path, gltf(SQUARE, times, places, animations=[one_channel("translation", 1, 2)]))

    assert not remarks
    for each in (world, read(tmp_path, written(world, tmp_path))[0]):
        assert_allclose([each.bounds(frame)[0, 0] for frame in (15, 29.7, 30, 45)], [0.5, 0.99, 10, 10.5], atol=1e-3)


def test_of_two_channels_for_one_target_the_later_is_played_and_that_is_said(tmp_path):
    clip = two_channels()
    clip["channels"][1]["target"]["path"] = "translation"
    world, remarks = read(tmp_path, gltf(SQUARE, TIMES, SQUARE[:3], TIMES, SQUARE[1:], animations=[clip]))

    assert_points(world, SQUARE + SQUARE[1])
    assert "channels that a later one overrules (1)" in remarks


def two_channels(interpolation="LINEAR", **fields):
    samplers = [{"input": 1, "output": 2}, {"input": 3, "output": 4, "interpolation": interpolation}]
    targets = [{"node": 0, "path": path} for path in ("translation", "scale")]
    channels = [{"sampler": number, "target": target} for number, target in enumerate(targets)]
    return {"channels": channels, "samplers": samplers, **fields}


@pytest.mark.parametrize("interpolation", ["STEP", "LINEAR", "CUBICSPLINE"])
def test_channels_of_different_lengths_loop_as_one_clip(tmp_path, interpolation):
    scales = random_cubic_keys(2, 3, steepness=3).astype("<f4")
    scales, short = scales if interpolation == "CUBICSPLINE" else scales[:, 1], np.array([0.5, 0.75], "<f4")
    tree = gltf(SQUARE, TIMES, SQUARE[:3], short, scales.reshape(-1, 3), animations=[two_channels(interpolation)])
    world, _ = read(tmp_path, tree)
    world.play(0, loop="repeat")

    for seconds in (0.3, 0.6, 1.2):
        scale = world.objects[0].keyed(30 * (seconds + 2 * 1.25))["scale"]
        assert_allclose(scale, played(interpolation, short, scales, seconds)[[0, 2, 1]], atol=1e-5)


def test_a_bad_clip_is_left_out_unless_it_is_asked_for_and_namesakes_are_kept_apart(tmp_path):
    clips = [two_channels(name="Walk"), two_channels("BEZIER", name="Walk"), two_channels(name="walk")]
    tree = gltf(SQUARE, TIMES, SQUARE[:3], TIMES, SQUARE[1:], animations=clips)
    world, remarks = read(tmp_path, tree, animation=2)

    assert (list(world.clips), "the clip 'Walk.1' was left out" in remarks) == (["Walk", "Walk.1", "walk"], True)
    for choice in (1, "1", "Walk.1"):
        with pytest.raises(FormatError, match="must be one of STEP"):
            read(tmp_path, tree, animation=choice)


def test_a_camera_rolls_with_whichever_clip_is_played(tmp_path):
    turns = [np.array([(0, 0, np.sin(half), np.cos(half))] * 3, "<f4") for half in (0.2, -0.4)]
    clips = [one_channel("rotation", 1, output) for output in (2, 3)]
    parts = {"nodes": [{"mesh": 0, "camera": 0}], "cameras": [{"perspective": {"yfov": 1}}]}
    world, _ = read(tmp_path, gltf(SQUARE, TIMES, *turns, animations=clips, **parts))

    for clip, angle in ((1, -0.8), (None, 0), (0, 0.4)):
        world.play(clip)
        assert_allclose(world.cameras["camera"].world_matrix(9)[:3, 0], (np.cos(angle), 0, np.sin(angle)), atol=1e-6)


def test_a_camera_rolls_with_a_stretched_parent_that_turns(tmp_path):
    turns = np.array([(0, 0, np.sin(half), np.cos(half)) for half in (0, 0.2, 0.5)], "<f4")
    tipped = [0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8)]
    nodes = [{"mesh": 0, "children": [1], "scale": [3, 3, 1]}, {"camera": 0, "rotation": tipped}]
    parts = {"nodes": nodes, "cameras": [{"perspective": {"yfov": 1}}], "animations": [one_channel("rotation", 1, 2)]}
    camera, angle = read(tmp_path, gltf(SQUARE, TIMES, turns, **parts))[0].cameras["camera"], np.pi / 4 + 0.7

    assert_allclose(camera.world_matrix(30)[:3, 0], (np.cos(angle), 0, np.sin(angle)), atol=1e-5)


def test_many_cameras_add_nothing_to_many_clips(tmp_path):
    nodes = [{"mesh": 0, "children": list(range(1, 41))}] + [{"camera": 0}] * 40
    parts = {"nodes": nodes, "cameras": [{"perspective": {"yfov": 1}}]}
    tree = gltf(SQUARE, TIMES, np.eye(4, dtype="<f4")[1:], animations=[one_channel("rotation", 1, 2)] * 40, **parts)
    world, _ = read(tmp_path, tree, limits=Limits(file_bytes=10**7))
    assert len(world.cameras) == 40 and {len(clip) for clip in world.clips.values()} == {1}
