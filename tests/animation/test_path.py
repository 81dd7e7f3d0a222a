import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import Mesh, PointLight, TCamera, TPath, TWorld
from engine3d.animation.bank import PathBank
from engine3d.animation.track import LOOPS, Track
from engine3d.maths.quaternions import from_angles, to_matrix


def rolls(path, *frames):
    return [path.at(frame)["roll"] for frame in frames]


def assert_turned(path, frame, angles, slack=1e-9):
    assert_allclose(to_matrix(path.at(frame)["rotation"]), to_matrix(from_angles(angles)), atol=slack)


def random_path(rng):
    path = TPath(loop=str(rng.choice(LOOPS)))
    for frame in rng.uniform(-20, 50, rng.integers(1, 6)):
        shape = dict(zip(("tension", "continuity", "bias", "ease_to", "ease_from"), rng.random(5), strict=True))
        kind = str(rng.choice(["spline", "spline", "linear", "step", "studio"]))
        path.key(
            frame, position=rng.normal(size=3), rotation=(20, 0, rng.uniform(-500, 500)), interpolation=kind, **shape
        )
    return path


def test_keys_in_any_order_give_the_reference_spline():
    path = TPath().key(40, roll=4).key(0, roll=0).key(10, roll=10)
    assert_allclose(rolls(path, -5, 0, 5, 10, 25, 40, 99), [0, 0, 6.6875, 10, 8.6875, 4, 4])
    path.key(10, roll=10, tension=0.5, continuity=-0.5, bias=0.25)
    assert_allclose(rolls(path, 5, 25), [6.294922, 8.095703], atol=1e-6)


def test_interpolation_holds_from_a_key_to_the_next():
    path = TPath(interpolation="linear").key(0, roll=0).key(10, roll=10, interpolation="step").key(20, roll=0)
    assert rolls(path, 2.5, 10, 19.99, 20) == [2.5, 10, 10, 0]


def test_ease_is_steady_acceleration_then_steady_speed():
    path = TPath().key(0, roll=0, ease_from=0.5).key(8, roll=12)
    assert_allclose(rolls(path, 2, 4, 6, 8), [1, 4, 8, 12])
    both = TPath().key(0, roll=0, ease_from=1).key(4, roll=8, ease_to=1)
    assert_allclose(rolls(both, 1, 2, 3), [1, 4, 7])


@pytest.mark.parametrize(
    ("loop", "wanted"), [("hold", [0, 10, 10, 10]), ("repeat", [8, 0, 3, 3]), ("ping_pong", [2, 10, 7, 3])]
)
def test_loops_go_on_in_both_directions(loop, wanted):
    path = TPath().key(10, roll=0).key(20, roll=10)
    assert rolls(path, 23) == [10]
    path.loop = loop
    assert_allclose(rolls(path, 8, 20, 23, 33), wanted)


def test_a_cycle_keeps_its_speed_across_the_join():
    path = TPath(loop="cycle").key(0, roll=0).key(5, roll=10).key(20, roll=-3).key(30, roll=0)
    before, at, after = rolls(path, 30 - 1e-5, 30, 30 + 1e-5)
    assert at - before == pytest.approx(after - at, rel=1e-3)


@pytest.mark.parametrize("interpolation", ["spline", "linear"])
@pytest.mark.parametrize("end", [(30, 40, 410), (750, 40, 50), (30, -230, 50), (30, 40, 230), (30, 40, -130)])
def test_angles_turn_as_far_as_they_say(interpolation, end):
    start = np.array([30, 40, 50])
    path = TPath(interpolation=interpolation).key(0, rotation=start).key(10, rotation=end)
    for frame in np.linspace(0, 10, 14):
        assert_turned(path, frame, start + (end - start) * frame / 10)


def test_a_tumble_about_several_axes_follows_the_angles():
    path = TPath().key(0, rotation=(0, 0, 0)).key(10, rotation=(360, 10, 720))
    for frame in (1, 3.3, 7):
        assert_turned(path, frame, np.multiply((36, 1, 72), frame), 1e-3)


def test_a_steady_spin_stays_steady_through_uneven_keys():
    path = TPath().key(0, rotation=(0, 0, 0)).key(10, rotation=(0, 0, 90)).key(80, rotation=(0, 0, 720))
    for frame in range(0, 80, 7):
        assert_turned(path, frame, (0, 0, 9 * frame))


def test_quaternions_go_the_short_way():
    assert_turned(TPath().key(0, rotation=(1, 0, 0, 0)).key(2, rotation=from_angles((0, 0, 270))), 1, (0, 0, -45))


def test_rotation_splines_never_jump():
    rng = np.random.default_rng(1)
    for _ in range(20):
        path = TPath()
        for frame in range(0, 50, 10):
            path.key(frame, rotation=rng.uniform(-1, 1, 3) * rng.choice([80, 500]))
        ((_, turns),) = PathBank([path] * 4000, -np.linspace(0, 40, 4000)).samples("rotation", 0)
        assert np.abs((turns[1:] * turns[:-1]).sum(axis=1)).min() > np.cos(np.radians(2))


def test_paths_drive_objects_through_the_hierarchy_with_offsets_and_change_nothing():
    world = TWorld()
    arm = world.add(None, path=TPath().key(0, rotation=(0, 0, 0)).key(10, rotation=(0, 0, 90)))
    blink = TPath().key(0, visible=True).key(20, visible=False)
    world.add(Mesh(np.eye(3), [(0, 1, 2)]), parent=arm, position=(1, 0, 0), path=blink)
    world.duplicate_obj(arm, path_offset=10)
    assert_allclose(world.triangles(10)[:, 0], [(0, 2, 0), (2, 0, 0)], atol=1e-12)
    assert [len(world.triangles(frame)) for frame in (19.9, 20, 30)] == [2, 1, 0]
    assert (arm.rotation, world.frame_range()) == ((1, 0, 0, 0), (0, 30))
    blink.key(25, visible=True)
    assert len(world.triangles(25)) == 2


def test_paths_drive_cameras_and_lights():
    path = (
        TPath()
        .key(0, target=(0, 0, 0), fov=20, color="black", intensity=0)
        .key(2, target=(2, 0, 0), fov=40, color="red", intensity=4)
    )
    camera, light = TCamera(path=path).at(1), PointLight(path=path).at(1)
    assert (camera.target, camera.fov, light.color, light.intensity) == ((1, 0, 0), 30, (0.5, 0, 0), 2)


def test_the_bank_agrees_with_each_path_alone():
    rng = np.random.default_rng(0)
    paths = [None, TPath(), *(random_path(rng) for _ in range(40))] * 2
    offsets = rng.uniform(-9, 9, len(paths))
    bank = PathBank(paths, offsets)
    for channel in ("position", "rotation"):
        for frame in (-70, 3.5, 31, 1000):
            ((rows, values),) = bank.samples(channel, frame)
            assert len(rows) == 80
            assert_allclose(values, [paths[row].at(frame - offsets[row])[channel] for row in rows], atol=1e-12)
    assert not list(bank.samples("scale", 0))


def test_threads_get_the_same_values_in_any_order():
    path, twin = (random_path(np.random.default_rng(5)) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(path.at, range(60, -1, -1)))[::-1] == list(map(twin.at, range(61)))


def test_tracks_and_pickles_rebuild_a_path_exactly():
    path = random_path(np.random.default_rng(2))
    rebuilt = TPath.from_tracks({channel: Track(*astuple(track)) for channel, track in path.tracks.items()})
    for copy in (rebuilt, pickle.loads(pickle.dumps(path))):
        assert (copy.tracks, copy.at(7.7), copy.loop) == (path.tracks, path.at(7.7), path.loop)
        assert not copy.tracks["position"].values.flags.writeable


def test_keys_can_be_added_to_a_path_made_from_tracks():
    path = TPath.from_tracks(
        TPath(interpolation="linear").key(0, rotation=(0, 0, 0)).key(8, rotation=(0, 0, 360)).tracks
    )
    assert_turned(path.key(20, rotation=(0, 0, 10)), 2, (0, 0, 90))
    assert_turned(path.key(4, rotation=(50, 0, 0), interpolation="linear"), 6, (25, 0, 0))


@pytest.mark.parametrize(
    ("frame", "fields", "complaint"),
    [
        (np.nan, {"roll": 0}, "frame"),
        (0, {"roll": 1, "position": (0, np.nan, 0)}, "position"),
        (0, {"roll": 1, "fov": 180}, "fov"),
        (0, {"roll": 1, "tension": 2}, "tension"),
        (0, {"roll": 1, "interpolation": "cubic"}, "interpolation"),
        (0, {}, "one or more"),
    ],
)
def test_a_bad_key_is_refused_whole(frame, fields, complaint):
    path = TPath()
    with pytest.raises((ValueError, TypeError), match=complaint):
        path.key(frame, **fields)
    assert (path.at(0), path.frame_range) == ({}, None)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (([], np.zeros((0, 3))), "one or more keys"),
        (([1, 1], [[0], [0]]), "rise"),
        (([0], [[np.inf]]), "finite"),
        (([0], [[2, 0, 0, 0]]), "unit"),
        (([0], [[0]], None, [9]), "interpolations"),
        (([0, 1], np.eye(4)[:2], None, None, [(0, 0, 0), (0, 1, 0)]), "turns"),
    ],
)
def test_a_bad_track_is_refused(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        Track(*arguments)


@pytest.mark.parametrize("loop", ["hold", "repeat", "cycle", "ping_pong"])
def test_asking_between_keys_gives_what_the_finished_tracks_give(loop):
    random, path = np.random.default_rng(4), TPath(loop=loop)
    for count, frame in enumerate(random.permutation(220) * 1.5):
        angles = frame * 40 + random.uniform(-200, 200, 3) * random.integers(0, 2, 3)
        path.key(frame, position=random.normal(size=3), rotation=angles, tension=random.uniform(-1, 1), ease_to=0.2)
        if count > 200:
            frames = random.uniform(-400, 700), random.uniform(0, 3), random.uniform(326, 329)
            values = [path.at(each) for each in frames]
            whole = TPath.from_tracks(path.tracks)
            assert values == [whole.at(each) for each in frames]
