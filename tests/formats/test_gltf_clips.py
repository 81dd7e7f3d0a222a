import numpy as np
import pytest
from numpy.testing import assert_allclose
from trimesh.transformations import quaternion_matrix

from engine3d import FormatError, load
from support.chunks_3dt import joined, split
from support.exchange import copied, loaded, saved, world_with
from support.gltf_keys import played, random_cubic_keys
from support.gltf_trees import SQUARE, gltf, read, stored, written

TIMES = np.array([0.25, 0.375, 1, 1.5], "<f4")
MOMENTS = np.linspace(0.01, 1.7, 23)
EVERY_PATH = pytest.mark.parametrize("path", ["translation", "rotation", "scale"])


def clip(path, interpolation="LINEAR", output=2, **fields):
    sampler = {"input": 1, "output": output, "interpolation": interpolation}
    return {"channels": [{"sampler": 0, "target": {"node": 0, "path": path}}], "samplers": [sampler], **fields}


def keys_for(path, interpolation):
    keys = random_cubic_keys(len(TIMES), 4 if path == "rotation" else 3, steepness=3).astype("<f4")
    return keys if interpolation == "CUBICSPLINE" else keys[:, 1]


def animated(path, interpolation, keys=None, **parts):
    keys = keys_for(path, interpolation) if keys is None else keys
    return gltf(SQUARE, TIMES, keys.reshape(-1, keys.shape[-1]), animations=[clip(path, interpolation)], **parts)


def assert_plays(world, path, interpolation, moments=MOMENTS):
    for seconds in moments:
        value = played(interpolation, TIMES, keys_for(path, interpolation), seconds)
        if path == "rotation":
            points = SQUARE @ quaternion_matrix(np.roll(value, 1))[:3, :3].T
        else:
            points = SQUARE + value if path == "translation" else SQUARE * value
        corners = world.triangles(30 * seconds).reshape(-1, 3)
        for x, y, z in points:
            assert np.linalg.norm(corners - (x, -z, y), axis=1).min() < 1e-4


@EVERY_PATH
@pytest.mark.parametrize("interpolation", ["STEP", "LINEAR", "CUBICSPLINE"])
def test_keys_play_as_the_specification_says(tmp_path, path, interpolation):
    world, remarks = read(tmp_path, animated(path, interpolation))

    assert_plays(world, path, interpolation)
    assert not remarks


@EVERY_PATH
@pytest.mark.parametrize("interpolation", ["STEP", "CUBICSPLINE"])
def test_step_and_cubic_keys_are_written_as_they_are_and_held_to_both_ends(tmp_path, path, interpolation):
    world, _ = read(tmp_path, animated(path, interpolation))
    world.objects[0].path_offset, world.frames = 3, (0, 60)
    tree, keys = written(world, tmp_path), keys_for(path, interpolation)

    (sampler,) = tree["animations"][0]["samplers"]
    times = stored(tree, sampler["input"]).ravel()
    output = stored(tree, sampler["output"]).reshape(-1, *keys.shape[1:])
    assert sampler["interpolation"] == interpolation
    assert_allclose(times, [0, *(TIMES + 0.1), 2], atol=1e-6)
    for seconds in MOMENTS:
        theirs = played(interpolation, TIMES, keys, seconds - 0.1)
        assert_allclose(played(interpolation, times, output, seconds), theirs, atol=1e-4)


@EVERY_PATH
def test_cubic_keys_that_the_worlds_frames_cut_are_sampled(tmp_path, path):
    world, _ = read(tmp_path, animated(path, "CUBICSPLINE"))
    world.frames = 0, 20

    assert_plays(copied(world, tmp_path / "out.glb"), path, "CUBICSPLINE", np.arange(21) / 30)


def test_cubic_keys_that_loop_are_sampled_unless_one_closed_lap_is_all(tmp_path):
    keys = keys_for("translation", "CUBICSPLINE")
    keys[-1] = keys[0]
    world, _ = read(tmp_path, animated("translation", "CUBICSPLINE", keys))
    world.objects[0].path.loop = "repeat"
    assert written(world, tmp_path)["animations"][0]["samplers"][0]["interpolation"] == "CUBICSPLINE"

    world.frames = 0, 90
    assert_allclose(copied(world, tmp_path / "out.glb").bounds(70), world.bounds(32.5), atol=1e-4)


@EVERY_PATH
def test_3dt_keeps_cubic_keys_and_3ds_samples_them(tmp_path, path):
    world, _ = read(tmp_path, animated(path, "CUBICSPLINE"))

    assert copied(world, tmp_path / "out.3dt").objects[0].path.tracks == world.objects[0].path.tracks
    assert "curves sampled into keys (1)" in saved(world, tmp_path / "out.3ds")
    assert_plays(loaded(tmp_path / "out.3ds")[0], path, "CUBICSPLINE", np.arange(50) / 30)


def test_3dt_has_slopes_last_and_refuses_cubic_keys_without_them(tmp_path):
    saved(read(tmp_path, animated("scale", "CUBICSPLINE"))[0], file := tmp_path / "out.3dt")
    chunks, slopes = split(file.read_bytes()), keys_for("scale", "CUBICSPLINE")[:, ::2, [0, 2, 1]].ravel() / 30
    assert_allclose(np.frombuffer(dict(chunks)[b"TRAK"][-8 * len(slopes) :], "<f8"), slopes, atol=1e-7)

    cut = [(tag, payload[: -8 * len(slopes) - 8] if tag == b"TRAK" else payload) for tag, payload in chunks]
    with pytest.raises(FormatError, match="cubic keys need slopes"):
        loaded(file, joined(cut))


@pytest.mark.parametrize("interpolation", ["STEP", "CUBICSPLINE"])
def test_a_camera_rolls_with_its_node_between_keys(tmp_path, interpolation):
    keys = np.zeros((4, 3, 4), "<f4")
    keys[:, 1] = [(0, 0, np.sin(half), np.cos(half)) for half in (0, 0.2, 0.7, 0.1)]
    keys = keys if interpolation == "CUBICSPLINE" else keys[:, 1]
    parts = {"nodes": [{"mesh": 0, "camera": 0}], "cameras": [{"perspective": {"yfov": 1}}]}
    (camera,) = read(tmp_path, animated("rotation", interpolation, keys, **parts))[0].cameras.values()

    for seconds in MOMENTS:
        x, y, z = quaternion_matrix(np.roll(played(interpolation, TIMES, keys, seconds), 1))[:3, 0]
        assert_allclose(camera.world_matrix(30 * seconds)[:3, 0], (x, -z, y), atol=1e-5)


def test_a_key_with_a_bad_tangent_is_dropped(tmp_path):
    keys = keys_for("scale", "CUBICSPLINE")
    keys[1, 2, 0] = np.inf
    world, remarks = read(tmp_path, animated("scale", "CUBICSPLINE", keys))

    assert world.objects[0].path.tracks["scale"].frames.tolist() == [7.5, 30, 45]
    assert "dropped: keys that are not finite or repeat a time (1)" in remarks


@pytest.mark.parametrize(
    ("interpolation", "complaint"), [("CUBICSPLINE", "4 values for 4 times.*three"), ("BEZIER", "must be one of STEP")]
)
def test_a_bad_sampler_is_refused(tmp_path, interpolation, complaint):
    with pytest.raises(FormatError, match=complaint):
        read(tmp_path, animated("scale", interpolation, keys_for("scale", "LINEAR")))


def three_clips():
    places = [np.full((4, 3), place, "<f4") for place in (10, 20, 30)]
    clips = [clip("translation", name="Idle"), clip("translation", output=3), clip("translation", output=4, name="Run")]
    return gltf(SQUARE, TIMES, *places, animations=clips)


@pytest.mark.parametrize(("animation", "place"), [(None, 10), (0, 10), (np.int64(1), 20), ("1", 20), ("Run", 30)])
def test_a_clip_is_chosen_by_name_or_index(tmp_path, animation, place):
    world, remarks = read(tmp_path, three_clips(), animation=animation)

    assert world.bounds()[0, 0] == place
    assert (list(world.clips), remarks) == (["Idle", "clip1", "Run"], "")


@pytest.mark.parametrize("animation", ["run", "3", "", 3, -1])
def test_a_wrong_choice_lists_the_clips(tmp_path, animation):
    with pytest.raises(
        FormatError, match=f"has no animation {animation!r}; its clips are 0 'Idle', 1 'clip1', 2 'Run'$"
    ):
        read(tmp_path, three_clips(), animation=animation)


def test_a_choice_where_there_is_none_is_refused(tmp_path):
    with pytest.raises(FormatError, match="has no animation 0; it has no clips"):
        read(tmp_path, gltf(SQUARE), animation=0)
    saved(world_with(), file := tmp_path / "a.stl")
    with pytest.raises(FormatError, match="has no animation 0; it has no clips"):
        load(file, animation=0)


@pytest.mark.parametrize("animation", [1.0, True, ["Run"]])
def test_a_choice_is_a_name_or_an_index(tmp_path, animation):
    with pytest.raises(TypeError, match="animation must be a clip's name or index"):
        read(tmp_path, three_clips(), animation=animation)
