"""The controls that both viewers share, on a made-up clock and with no screen."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine3d import Ground, TCamera, TPath, TWorld, save
from engine3d.modes import registry
from engine3d.views import stepwise
from engine3d_tools.staging import Look
from engine3d_tools.viewer import Viewer
from engine3d_tools.viewer.captions import help_of, status_of
from engine3d_tools.viewer.controls import CONTROLS
from engine3d_tools.viewer.exhibit import exhibit_file
from support.characters import puppet
from support.small_models import cube
from support.viewing import RED, User, blob, two_balls


@pytest.mark.parametrize(
    ("key", "field", "value"),
    [
        ("right", "azimuth", 50),
        ("left", "azimuth", -50),
        ("up", "elevation", 50),
        ("x", "roll", 50),
        ("z", "roll", -50),
        ("]", "fov", 55),
        ("[", "fov", 25),
        ("+", "distance", 6),
        ("=", "distance", 6),
        ("-", "distance", 24),
    ],
)
def test_a_key_held_for_half_a_second_steers_a_copy_of_the_camera(key, field, value):
    user = User()
    assert getattr(user.hold(key, 0.5), field) == pytest.approx(value)
    assert user.world.cameras["front"].position == (0, -12, 0)


def test_a_tap_with_no_time_between_press_and_release_still_counts():
    assert User().tap("right").azimuth == pytest.approx(10)


def test_the_tail_of_a_tap_does_not_steer_the_next_camera():
    user = User()
    user.hold("right", 0)
    assert user.tap("c") is user.world.cameras["front"]


def test_the_view_survives_endless_zooming():
    user = User()
    for notches in (20, -20):
        for _ in range(300):
            user.viewer.pointer.wheel(0.5, 0.5, notches)
        assert user.wait(0)


def test_flight_moves_along_the_cameras_own_axes_and_turns_on_the_spot():
    user = User()
    user.tap("tab")
    speed = user.viewer.navigator.speed
    assert user.hold("w", 0.5).position == pytest.approx((0, speed / 2 - 12, 0))
    assert user.hold("right", 0.9).axes[2] == pytest.approx((1, 0, 0))
    assert user.hold("d", 0.5).position == pytest.approx((0, -12, 0))


@pytest.mark.parametrize("size", [(120, 80), (40, 120)])
@pytest.mark.parametrize("keys", [(), ("o", "+", "a", "x", "f")])
def test_framing_shows_everything_and_aims_at_its_middle(size, keys):
    user = User(camera=None)
    user.viewer.resize(size)
    camera = user.tap(*keys)
    places = camera.project(user.world.triangles().reshape(-1, 3))[:, :2] / size

    assert camera.target == pytest.approx((0, 0, 0), abs=1e-9) and camera.roll == pytest.approx(0, abs=1e-9)
    assert 0 < places.min() < 0.2 and 0.8 < places.max() < 1


def test_an_empty_world_can_be_viewed():
    user = User(TWorld())
    user.tap(*(key for control in CONTROLS for key in control.keys if key not in ("p", "q", "escape")))
    assert not user.viewer.closed


def test_modes_cycle_through_the_registry_and_objects_get_their_own_back():
    user = User()
    user.world.objects[0].mode, user.world.objects[1].mode = "flat", "invisible"
    seen = []
    for _ in registry.modes():
        user.viewer.modes.step(1)
        seen.append(user.world.objects[0].mode)
    assert seen == [*(name for name in registry.modes() if name != "invisible"), "flat"]

    user.tap("m", "q")
    assert [obj.mode for obj in user.world.objects] == ["flat", "invisible"]


def test_shift_goes_with_its_own_key_when_several_come_within_one_frame():
    user = User()
    for key in ("g", "shift", "u"):
        user.viewer.keys.press(key)
    user.viewer.keys.release_all()
    user.wait(0)
    switches = user.viewer.inspection.switches
    assert (switches.grid, switches.gizmo, switches.up) == (True, False, "-x")


def test_a_broken_mode_is_reported_and_passed_over(monkeypatch):
    monkeypatch.setattr(registry, "_modes", registry.modes())
    registry.shading_mode(name="broken")(lambda pixel: pixel.no_such_thing)
    user = User()
    user.viewer.keys.press("shift")
    user.tap("m")
    assert "broken" in user.viewer.message and user.viewer.modes.name != "broken"


def test_z_sort_reaches_the_renderer(monkeypatch):
    user, used, take = User(), [], stepwise.take_snapshot
    monkeypatch.setattr(stepwise, "take_snapshot", lambda *asked: used.append(asked[-1].z_sort) or take(*asked))
    user.tap("v")
    assert used[-1] and "z-sort" in status_of(user.viewer)
    user.tap("v")
    assert not used[-1]


def test_playback_keeps_time_loops_pauses_steps_and_scrubs():
    user = User(two_balls(animated=True))
    user.wait(3.5)
    assert user.viewer.frame == pytest.approx(3.5 * 30 - 100)
    user.wait(0.05)
    user.tap("space")
    assert user.viewer.frame == pytest.approx(6.5)
    user.tap(".", ".", ",")
    assert user.viewer.frame == 7
    user.hold("l", 1)
    assert user.viewer.frame == pytest.approx(32)
    user.tap("home", ",")
    assert user.viewer.frame == 0


def test_a_files_camera_follows_its_path_until_it_is_steered():
    world = two_balls()
    world.cameras["front"].path = TPath().key(0, position=(0, -12, 0)).key(60, position=(0, -6, 0))
    assert User(world, frame=30).tap("right").distance == pytest.approx(9)


def test_a_camera_may_pass_through_its_own_target():
    world = two_balls()
    world.cameras["front"].path = TPath().key(0, position=(0, 0, 0)).key(60, position=(0, -6, 0))
    assert User(world, frame=0).tap("right").azimuth == pytest.approx(10)


def test_a_still_view_is_antialiased_once_and_then_left_alone():
    user = User()
    user.viewer.touch()
    rough, fine = user.wait(5)
    assert len(np.unique(rough[..., 0])) == 2 and len(np.unique(fine[..., 0])) > 3
    assert user.viewer.patience(user.now) is None


def test_a_callback_takes_keys_over_and_its_clock_stops_while_paused():
    calls = []
    user = User(on_frame=lambda viewer: calls.append((viewer.dt, viewer.held)), keys={"left right": "steer"})
    assert user.hold("left", 0.5).azimuth == 0
    assert sum(dt for dt, held in calls if "left" in held) == pytest.approx(0.5)
    assert ("left right", "steer") in help_of(user.viewer) and "azimuth" not in dict(help_of(user.viewer)).values()

    user.tap("space")
    calls.clear()
    user.wait(1)
    user.tap("right")
    assert calls == [(0, {"right"})] and user.viewer.time == pytest.approx(0.5)


def test_screenshots_never_overwrite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("balls-001.png").write_text("mine")
    User().tap("p")
    assert Path("balls-001.png").read_text() == "mine" and blob(Image.open("balls-002.png"), RED)[2] > 0


@pytest.mark.parametrize("name", ["missing.3ds", "cut.3ds", "notes.txt"])
def test_a_bad_dropped_file_is_named_and_the_world_stays(tmp_path, name):
    (tmp_path / "cut.3ds").write_bytes(b"MM\xff\0\0\0")
    user = User()
    user.viewer.files.open(tmp_path / name)
    assert name in user.viewer.message and user.viewer.world is user.world


def test_an_animated_file_starts_at_its_own_camera_unless_an_angle_is_given(tmp_path):
    save(two_balls(animated=True), file := tmp_path / "balls.3dt")
    assert Viewer(exhibit_file(file)).navigator.camera_name == "front"
    assert Viewer(exhibit_file(file, Look(azimuth=80))).camera.azimuth == pytest.approx(80)


def test_a_users_own_world_is_shown_as_the_library_draws_it():
    user = User()
    still = user.wait(1)[-1]
    assert np.array_equal(still, user.viewer.navigator.posed().render(user.world, antialias=4).color)


def test_a_file_is_lit_from_below_too(tmp_path):
    save(cube("white"), file := tmp_path / "cube.3dt")
    viewer = Viewer(exhibit_file(file))
    viewer.navigator.swing(0, -110)
    assert viewer.tick(0)[300, 400].min() > 150


def test_white_wire_stays_in_sight_and_the_background_comes_back(tmp_path):
    save(cube("white"), file := tmp_path / "cube.3dt")
    viewer = Viewer(exhibit_file(file))
    first = viewer.tick(0)
    for mode, is_pale in (("wire", False), (None, True)):
        viewer.modes.impose(mode)
        viewer.touch()
        assert np.array_equal(viewer.tick(0)[0, 0], first[0, 0]) == is_pale


def test_a_classic_mode_is_not_left_dull_and_its_lights_go_with_it(tmp_path):
    save(cube("white"), file := tmp_path / "cube.3dt")
    viewer = Viewer(exhibit_file(file))
    viewer.resize((120, 80))
    pictures = []
    for mode in (None, "flat", "phong", None):
        viewer.modes.impose(mode)
        viewer.touch()
        pictures.append(viewer.tick(0))
        assert np.median(pictures[-1][viewer.drawing.coverage == 255]) > 140
    assert np.array_equal(pictures[0], pictures[-1])


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[2] / "docs/viewers.md").read_text().lower()
    assert {key for control in CONTROLS for key in control.keys} <= set(re.findall(r"`(\S+?)`", manual))


def test_the_terminal_viewer_never_imports_pyglet():
    script = "import sys, engine3d; engine3d.show(engine3d.TWorld(), terminal=True); assert 'pyglet' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_a_key_goes_through_the_clips_and_the_range_and_the_view_follow():
    user = User(puppet(), frame=3)
    viewer = user.viewer
    assert "clip pace" in status_of(viewer) and ("n", "next clip (shift: back)") in help_of(viewer)
    user.tap("n")
    assert {"clip leave", "frame 0/6", "paused"} <= set(status_of(viewer))
    assert viewer.camera.target == pytest.approx((0, 15, 0), abs=0.01)
    steered = user.hold("left", 0.2).position
    user.tap("n", "n")
    assert user.world.playing == "pace" and viewer.camera.position == steered
    viewer.keys.press("shift")
    user.tap("n")
    assert "frame 0/20" in status_of(viewer)
    viewer.close()
    assert user.world.playing == "pace"


def test_a_click_names_a_character_where_it_is_posed():
    world = puppet()
    world.cameras["front"] = TCamera((4, -9, 0), target=(4, 0, 0))
    for frame, name in [(0, ""), (5, "body")]:
        viewer = User(world, frame=frame).viewer
        viewer.pick(0.5, 0.5)
        assert viewer.message.partition(":")[0] == name


def test_a_world_with_no_other_clip_says_so():
    user = User(two_balls(animated=True), frame=30)
    user.tap("n")
    assert (user.viewer.message, user.viewer.frame) == ("there is no other clip", 30)


def test_steps_go_evenly_round_a_closed_clip():
    user, frames = User(puppet(), frame=0), []
    for key in "." * 11 + ",,":
        user.tap(key)
        frames.append(user.viewer.frame / 1.025)
    assert frames == pytest.approx([*range(1, 10), 0, 1, 0, 9])


def test_a_crowd_keeps_its_loops_and_delays_and_gets_its_own_mixture_back():
    crowd = TWorld()
    for delay, clip in enumerate(["pace", "dive"]):
        crowd.play(clip, crowd.add(puppet()), loop="repeat", delay=delay)
    user, own = User(crowd), crowd.triangles(27)
    user.tap("n", "n", "n")
    assert crowd.playing == "dive" and (user.viewer.playback.first, user.viewer.playback.last) == (0, 20)
    assert [mesh[:, :, 2].mean() for mesh in np.split(crowd.triangles(30), 2)] == pytest.approx([-5, -4.5])
    user.tap("n")
    assert np.array_equal(crowd.triangles(27), own)


def test_the_range_and_the_status_follow_a_clip_that_a_callback_plays():
    user = User(puppet(), on_frame=lambda viewer: "enter" in viewer.pressed and viewer.world.play("dive"))
    user.tap("enter")
    assert "clip dive" in status_of(user.viewer) and user.viewer.playback.last == 20
    user.viewer.close()
    assert user.world.playing == "dive"


@pytest.mark.parametrize(("free", "heights"), [(True, [-1, -6, -1]), (False, [-1, -1, -1])])
def test_our_own_ground_moves_only_for_a_clip_that_needs_it(free, heights):
    world = puppet()
    world.clips["leave"][world.find("joint")].key(0, position=(0, 0, 0.01))
    world.ground = Ground(-1)
    user = User(world, free_ground=free)
    assert [user.tap("n") and world.ground.height for _ in heights] == pytest.approx(heights)
