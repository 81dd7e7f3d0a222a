"""The terminal viewer, driven through a pseudo-terminal."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from blessed import Terminal

from engine3d import save
from engine3d_tools.viewer.screens.screen import Screen
from support.pseudo_terminal import PseudoTerminal
from support.viewing import BLUE, GREEN, RED, User, blob, two_balls

VIEW = ["-m", "engine3d", "view", "balls.3dt", "--camera", "front", "--lights", "file"]


@pytest.fixture
def start(tmp_path):
    save(two_balls(), tmp_path / "balls.3dt")
    started = []

    def start(arguments=(*VIEW, "--terminal"), **settings):
        started.append(terminal := PseudoTerminal(arguments, tmp_path, **settings))
        terminal.shows("fps")
        return terminal

    yield start
    for terminal in started:
        terminal.close()


def extent(mask):
    return mask.any(axis=0).sum(), mask.any(axis=1).sum()


def assert_restored(terminal):
    assert terminal.modes == {25}  # the cursor shows; the other screen and the mouse are off
    assert terminal.settings() == terminal.first_settings


def test_half_blocks_show_the_world_where_the_camera_projects_it(start):
    terminal = start()
    red, green = two_balls().cameras["front"].replace(size=(80, 48)).project([(-2, 0, 0), (2, 0, 0)])

    assert blob(terminal.pixels, RED)[:2] == pytest.approx(red[:2], abs=0.5)
    assert blob(terminal.pixels, GREEN)[:2] == pytest.approx(green[:2], abs=0.5)
    assert tuple(terminal.pixels[0, 0]) == BLUE
    assert "2 objects" in terminal.text


@pytest.mark.parametrize(("pixels", "cell"), [((0, 0), 1 / 2), ((120 * 5, 41 * 20), 1 / 4)])
def test_a_ball_is_round_whatever_the_shape_of_the_cells(start, pixels, cell):
    width, height = extent(start(size=(120, 41), pixels=pixels).pixels[..., 0] > 128)
    assert width * cell == pytest.approx(height / 2, rel=0.1)


@pytest.mark.parametrize(("option", "environment"), [("--ascii", {}), ("--terminal", {"NO_COLOR": "1"})])
def test_plain_ascii_has_no_colour_and_still_takes_keys(start, option, environment):
    terminal = start([*VIEW, option], **environment)
    width, height = extent(terminal.letters[:-1, :40] != " ")

    assert width / 2 == pytest.approx(height, abs=1.5)
    terminal.type("h")
    terminal.shows("azimuth")
    assert terminal.output.isascii() and "8;2;" not in terminal.output
    assert 1049 in terminal.modes


def test_keys_steer_and_the_screen_is_never_cleared(start):
    terminal = start()
    before = blob(terminal.pixels, GREEN)[2]
    terminal.type("\x1b[C")  # right: towards the green ball's side
    terminal.until(lambda: blob(terminal.pixels, GREEN)[2] > before)
    terminal.type("c")
    terminal.shows("camera front")
    terminal.type("c")
    terminal.shows("camera back")

    assert blob(terminal.pixels, GREEN)[0] < 40 < blob(terminal.pixels, RED)[0]
    assert "\x1b[2J" not in terminal.output and "\x1b[J" not in terminal.output


def test_the_mouse_names_orbits_and_zooms(start):
    terminal = start()
    terminal.type("\x1b[<0;52;12M\x1b[<0;52;12m")
    terminal.shows("green ball")
    area = blob(terminal.pixels, RED)[2]
    terminal.type("\x1b[<64;40;12M" * 2)
    terminal.until(lambda: blob(terminal.pixels, RED)[2] > 1.5 * area)
    terminal.type("\x1b[<0;10;12M\x1b[<32;58;12M\x1b[<0;58;12m")  # by the picture's height: half a turn
    terminal.until(lambda: blob(terminal.pixels, RED)[0] > 45)


def test_the_list_takes_clicks_and_keys_and_two_clicks_measure(start):
    terminal = start()
    terminal.type("\x1b[<0;52;12M\x1b[<0;52;12m\x1b[<0;30;12M\x1b[<0;30;12m")
    terminal.shows("distance 3.")
    terminal.type("t")
    terminal.shows("x green ball")
    terminal.type("\x1b[<0;4;2M\x1b[<0;4;2m")  # its box
    terminal.shows(". green ball")
    assert blob(terminal.pixels, GREEN)[2] == 0
    terminal.type("\x1b[3~")  # Delete, with the red one selected
    terminal.shows("2 hidden")


def test_it_follows_a_resize_and_writes_nothing_while_idle(start):
    terminal = start()
    terminal.resize((120, 41))
    terminal.shows("fps")
    assert tuple(terminal.pixels[79, 119]) == BLUE
    assert blob(terminal.pixels, RED)[1] == pytest.approx(40, abs=0.5)

    time.sleep(0.5)
    terminal.read()
    written = len(terminal.output)
    time.sleep(0.5)
    terminal.read()
    assert len(terminal.output) == written


def test_a_dropped_file_opens_and_its_names_cannot_steer_the_terminal(start, tmp_path):
    world = two_balls()
    world.remove("green ball")
    world.objects[0].name = "evil\x1b[2J"
    save(world, tmp_path / "one ball.3dt")
    terminal = start()
    terminal.type("\x1b[200~'one ball.3dt' \x1b[201~")
    terminal.shows("1 object ")
    terminal.type("\x1b[<0;40;12M\x1b[<0;40;12m")

    terminal.shows(r"evil\x1b[2J")
    assert "\x1b[2J" not in terminal.output


@pytest.mark.parametrize(("way", "code"), [("q", 0), ("\x1b", 0), ("\x03", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_the_terminal_is_restored_on_any_exit(start, way, code):
    terminal = start()
    assert {1049, 1002} <= terminal.modes and 25 not in terminal.modes
    if way.startswith("SIG"):
        terminal.process.send_signal(getattr(signal, way))
    else:
        terminal.type(way)

    assert terminal.finish() == code
    assert_restored(terminal)


def test_a_callbacks_prints_and_error_appear_on_the_restored_terminal(start):
    script = """
import engine3d
def fail(viewer):
    if "k" in viewer.pressed:
        print("last words")
        1 / 0
engine3d.show(engine3d.load("balls.3dt"), on_frame=fail, terminal=True, ascii=True)
"""
    terminal = start(["-c", script])
    terminal.type("k")

    assert terminal.finish() == 1
    assert_restored(terminal)
    afterwards = terminal.output.rpartition("\x1b[?1049l")[2]
    assert "last words" in afterwards and "ZeroDivisionError" in afterwards


def test_suspending_gives_the_terminal_back_until_it_is_resumed(start):
    terminal = start()
    terminal.process.send_signal(signal.SIGTSTP)
    os.waitpid(terminal.process.pid, os.WUNTRACED)
    terminal.read()
    assert_restored(terminal)

    terminal.resize((80, 25))
    terminal.process.send_signal(signal.SIGCONT)
    terminal.shows("fps")
    assert blob(terminal.pixels, RED)[2] > 0


def test_the_effects_demo_takes_function_keys(start):
    terminal = start(["-m", "engine3d", "demo", "effects", "--terminal"], size=(60, 16))
    terminal.type(" ")
    for key, message in (("\x1bOQ", "sphere"), ("\x1bOR", "two planes"), ("\x1bOP", "tunnel"), ("+", "speed 20")):
        terminal.type(key)
        terminal.shows(message)
    terminal.type("\x7f")
    terminal.until(lambda: (terminal.pixels[0, -15:] == 255).all())  # the inset's frame


@pytest.mark.parametrize("option", ["--terminal", "--ascii"])
def test_piped_it_prints_a_single_frame(tmp_path, option):
    save(two_balls(animated=True), tmp_path / "balls.3dt")
    environment = os.environ | {"COLUMNS": "60", "LINES": "21", "PYTHONUTF8": "1", "NO_COLOR": ""}
    command = [sys.executable, *VIEW, option]
    text = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True).stdout.decode()

    assert len(text.splitlines()) == 20 and "\x1b[?" not in text
    if option == "--ascii":
        letters = np.array([list(line) for line in text.splitlines()])
        assert letters.shape == (20, 60) and letters[10, 21] != " " and letters[10, 30] == " "
    else:
        assert "▄" in text and "48;2;255;0;0m" in text


@pytest.mark.parametrize("plain", [False, True])
def test_a_long_message_is_wrapped_and_fits_any_screen(plain):
    user, terminal = User(), Terminal(force_styling=None)
    screen, user.viewer.message = (
        Screen(user.viewer, terminal, plain),
        "not reloaded: 模型/" * 4 + "a.glb: is cut short",
    )
    for size in ((1, 1), (9, 2), (60, 12)):
        screen.fit(*size)
        screen.take(user.still)
        assert len(rows := screen.rows()) == size[1] + 1 and max(map(terminal.length, rows)) <= size[0]
    assert "short" in rows[-2]


def test_a_capital_t_stops_the_tracing_that_the_option_began(start):
    terminal = start([*VIEW, "--terminal", "--trace", "--samples", "1000"])
    terminal.shows("traced: 1,000 samples")
    assert blob(terminal.pixels, RED)[2]
    terminal.type("T")
    terminal.shows("tracing off")
