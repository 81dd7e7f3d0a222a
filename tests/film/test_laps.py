"""Motions that come round are filmed without a doubled frame or a short step, and rigs are told apart."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Film, Material, Mesh, Morph, Rig, Skin, TCamera, TPath, TWorld, primitives
from engine3d.film import fingerprints
from engine3d.film.film import frames_of
from engine3d.film.fingerprints import fingerprint
from engine3d_tools.batch import Batch
from support.characters import puppet, there_and_back
from support.small_models import contents, cube


def playing(path, size=2):
    world = TWorld()
    world.clips["clip"] = {world.add(primitives.cube(size)): path}
    world.play(0)
    return world


def following(*paths):
    world = TWorld()
    for path in paths:
        world.add(primitives.cube(), path=path)
    return world


@pytest.mark.parametrize(("step", "count"), [(1, 10), (0.5, 20), (3, 3), (0.3, 34), (100, 1)])
def test_a_closed_clip_is_cut_into_even_steps_round_the_join(step, count):
    assert_allclose(np.diff([*frames_of(puppet(), step=step), 10.25]), [10.25 / count] * count)


def test_a_turntable_repeats_a_short_lap_for_about_four_seconds():
    world = puppet()
    lap = Film(world).frames
    assert Film(world, turntable=True).frames == lap * 12
    assert Film(world, turntable=True, frames=lap).frames == lap
    assert len(Film(playing(there_and_back(300)), turntable=True)) == 300
    world.play("leave")
    assert len(Film(world, turntable=True)) == 7


def test_open_clips_plain_paths_and_explicit_frames_keep_their_ends():
    world = puppet()
    assert frames_of(world, 0, 10) == frames_of(world, 0) == list(range(11))
    assert Film(world.replace(frames=(0, 4))).frames == list(range(5))
    world.play("leave")
    assert Film(world).frames == list(range(7))
    assert Film(following(there_and_back(10))).frames == list(range(11))


@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
@pytest.mark.parametrize(("miss", "count"), [(0, 10), (1e-5, 10), (0.03, 10), (0.5, 11)])
def test_a_clip_closes_if_it_misses_by_much_less_than_a_step(size, miss, count):
    path = there_and_back(10, (4 * size, 0, 0)).key(10, position=(0, miss * size, 0))
    assert len(Film(playing(path, size))) == count


def test_an_exporters_noise_in_what_stands_still_does_not_open_a_clip():
    path = TPath().key(0, rotation=(0, 0, 0), position=(0, 1, 0), scale=1)
    path.key(12, rotation=(0.01, 0, 360), position=(1e-6, 1, 0), scale=1.00001)
    assert frames_of(playing(path)) == list(range(12))


@pytest.mark.parametrize("count", [12, 360])
def test_a_cycle_that_lacks_its_closing_key_keeps_its_last_frame(count):
    spin = TPath(interpolation="linear").key(0, rotation=(0, 0, 0)).key(count - 1, rotation=(0, 0, 360 - 360 / count))
    assert frames_of(playing(spin)) == list(range(count))


@pytest.mark.parametrize(("channel", "start", "end"), [("weights", 0, 1), ("visible", True, False)])
def test_one_channel_that_ends_elsewhere_opens_a_clip(channel, start, end):
    world = puppet()
    world.find("body").path = TPath().key(0, **{channel: start}).key(10.25, **{channel: end})
    assert frames_of(world) == list(range(11))


def test_a_crowd_gets_one_lap_whatever_its_delays():
    crowd, model = TWorld(), puppet()
    for number in range(4):
        crowd.play("pace", crowd.add(model, position=(0, 3 * number, 0)), loop="repeat", delay=-2.7 * number)
    assert_allclose(Film(crowd).frames, np.arange(10) * 1.025)
    assert_allclose(crowd.triangles(10.25), crowd.triangles(0), atol=1e-9)
    crowd.cameras["dolly"] = TCamera(path=there_and_back(41))
    assert Film(crowd).frames == list(range(41))


@pytest.mark.parametrize(
    ("lengths", "loop", "count"),
    [([20, 30], "repeat", 60), ([8], "ping_pong", 16), ([8], "cycle", 8), ([101, 103], "repeat", 104)],
)
def test_loops_run_until_they_meet_if_that_is_soon(lengths, loop, count):
    assert frames_of(following(*(there_and_back(each, loop=loop) for each in lengths))) == list(range(count))


def test_a_loop_that_is_cut_off_midway_keeps_its_last_frame():
    world = following(there_and_back(8, loop="repeat"), there_and_back(10))
    assert frames_of(world) == list(range(11))


def test_a_looping_camera_goes_round_a_still_world():
    camera = TCamera(target=(0, 9, 0), path=there_and_back(8, loop="repeat"), path_offset=3)
    assert Film(cube(), camera).frames == list(range(3, 11))


def chain(length=3):
    """A skinned cube that comes first in its world. Its joints hang from it in a chain, and are listed from the tip."""
    world, mesh = TWorld(), primitives.cube()
    rig = Rig(np.ones((len(mesh.points), 1)), morphs=[Morph(mesh.points)])
    joints = [body := world.add(mesh.replace(rig=rig), name="body")]
    for _ in range(length):
        joints.append(world.add(parent=joints[-1], position=(0, 0, 0.001)))
    body.skin = Skin(joints[:0:-1])
    world.clips = {"pace": {joints[1]: there_and_back(4)}, "other": {joints[1]: there_and_back(4, (0, 1, 0))}}
    world.play("pace")
    return world


EDITS = {
    "weights": lambda world, body: setattr(body, "weights", 0.5),
    "joints": lambda world, body: setattr(body, "skin", Skin(body.skin.joints[::-1], body.skin.inverse_binds)),
    "binds": lambda world, body: setattr(body, "skin", Skin(body.skin.joints, [np.eye(4)] * 3)),
    "a joint": lambda world, body: setattr(body.skin.joints[0], "scale", 2),
    "rig": lambda world, body: setattr(body, "mesh", body.mesh.replace(rig=Rig(np.ones((len(body.mesh.points), 2))))),
    "material": lambda world, body: setattr(body.material, "color", "red"),
    "a key": lambda world, body: body.skin.joints[-1].path.key(1, scale=2),
    "clip": lambda world, body: world.play("other"),
    "loop": lambda world, body: world.play("pace", loop="repeat"),
    "delay": lambda world, body: world.play("pace", delay=1),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_fingerprint_sees_all_that_poses_a_character(edit):
    world = chain()
    Film(world, size=(16, 12))[1]
    assert fingerprint(world) == fingerprint(chain())
    EDITS[edit](world, world.find("body"))
    assert fingerprint(world) != fingerprint(chain())


def test_a_fingerprint_goes_through_only_what_has_changed_since_the_last(monkeypatch):
    world, seen, parts_of = chain(), set(), fingerprints._parts
    before = fingerprint(world)
    world.find("body").position = (1, 0, 0)
    monkeypatch.setattr(fingerprints, "_parts", lambda value: seen.add(type(value)) or parts_of(value))
    assert fingerprint(world) != before
    assert TWorld in seen and seen.isdisjoint([Mesh, Material])


def test_a_long_chain_of_joints_is_fingerprinted_and_pickled():
    world = chain(3000)
    twin = pickle.loads(pickle.dumps(world))
    assert fingerprint(twin) == fingerprint(world)
    twin.play("other")
    assert_allclose(twin.bounds(2), [(-1, 0, -1.001), (1, 2, 0.999)], atol=1e-6)  # the path replaces one offset


def test_workers_film_a_character_as_one_process_does(tmp_path):
    film = Film(chain(), size=(32, 24))
    film.save(tmp_path / "here")
    film.save(tmp_path / "shared", map=Batch(jobs=2).map)
    assert contents(tmp_path / "here") == contents(tmp_path / "shared")
    assert_array_equal(film[1].color, film[3].color)
    assert (film[0].color != film[2].color).any()
