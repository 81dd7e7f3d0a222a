"""`engine3d demo`."""

import numpy as np
import pytest
from PIL import Image

from engine3d.effects import classic_flight, grid_picture
from engine3d_tools.cli import run
from engine3d_tools.demos import DEMOS
from engine3d_tools.viewer import Viewer


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_goes_to_a_picture_and_to_a_pipe_and_moves(name, tmp_path, capsys):
    for frame in ("0", "20"):
        assert run(["demo", name, "-o", f"{tmp_path / frame}.png", "--size", "96x60", "--frame", frame]) == 0
    first, later = (np.asarray(Image.open(tmp_path / f"{frame}.png")) for frame in ("0", "20"))
    assert first.shape == (60, 96, 3) and first.std() > 15 and (first != later).any()

    assert run(["demo", name, "--ascii"]) == 0
    assert len(set(capsys.readouterr().out)) > 6


def test_the_effects_are_filmed_along_their_flight(tmp_path):
    assert run(["demo", "effects", "-o", str(tmp_path / "flight.gif"), "--size", "32x20"]) == 0
    with Image.open(tmp_path / "flight.gif") as film:
        assert film.n_frames == 240


@pytest.mark.parametrize("arguments", [["nothing"], ["--terminal", "-o", "x.png"]])
def test_wrong_usage_is_refused(arguments):
    assert run(["demo", *arguments]) == 2


def press(viewer, key, now=0.0):
    viewer.keys.press(key)
    viewer.keys.release(key)
    return viewer.tick(now)


def test_function_keys_pick_the_shape():
    viewer = Viewer(DEMOS["effects"]())
    viewer.resize((64, 40))
    for key, shape in [("f2", "sphere"), ("f3", "planes"), ("f4", "torus"), ("f1", "tunnel")]:
        press(viewer, key)
        assert viewer.world.backdrop.shape == shape


def test_plus_and_minus_set_the_speed_without_a_jump():
    viewer = Viewer(DEMOS["effects"]())
    viewer.resize((64, 40))
    viewer.tick(0)
    places = [0]
    for step, key in enumerate(["k", "+", "+", "-"]):
        press(viewer, key, 0.2 * (step + 1))  # three of the classic flight's frames
        places.append(viewer.camera.position[1])

    assert np.diff(places) == pytest.approx(3 * np.array([16, 20, 24, 20]))
    assert viewer.camera.position[::2] == pytest.approx(classic_flight(12).position[::2])


def test_backspace_toggles_an_inset_of_the_coarse_grid():
    viewer = Viewer(DEMOS["effects"]())
    viewer.resize((320, 200))
    plain, with_inset = viewer.tick(0), press(viewer, "backspace")

    rays = grid_picture(viewer.world, viewer.navigator.posed()).color
    assert rays.shape == (26, 41, 3) and np.array_equal(with_inset[1:53:2, -83:-1:2], rays)
    assert np.array_equal(press(viewer, "backspace"), plain)
