"""Stepping through files, and reloading one that changes."""

import os

import pytest
from PIL import Image

from engine3d import Environment, TWorld, primitives, save
from engine3d_tools.cli import view as command
from engine3d_tools.cli.program import exit_code_of
from engine3d_tools.viewer import exhibit, state
from engine3d_tools.viewer.captions import help_of, status_of
from support.characters import puppet
from support.viewing import GREEN, RED, User, blob, two_balls


def write(path, *names):
    world = TWorld()
    for place, name in enumerate(names):
        world.add(primitives.cube(), name=name, position=(2 * place, 0, 0))
    path.parent.mkdir(exist_ok=True)
    save(world, path)


@pytest.fixture
def view(tmp_path, monkeypatch):
    """Run the command with no screen, and return a user before its viewer."""
    viewers = []
    monkeypatch.setattr(command, "present", lambda viewer, *_: viewers.append(viewer))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: None if exit_code_of(["view", *arguments]) else User(viewers.pop())


def names(user):
    return [obj.name for obj, _, _ in user.viewer.world.placed()]


def test_it_steps_round_files_and_folders_and_over_what_cannot_be_read(view, tmp_path):
    for name in ("one.3dt", "more/b.3dt", "more/deep/c.3dt", "more/.hidden.3dt"):
        write(tmp_path / name, name)
    (tmp_path / "more/a.3ds").write_bytes(b"MM\xff\0\0\0")
    user = view("one.3dt", "more", "one.3dt")
    assert "1/4 one.3dt" in status_of(user.viewer)
    user.tap("enter")
    assert names(user) == ["more/b.3dt"] and "a.3ds" in user.viewer.message and "3/4 b.3dt" in status_of(user.viewer)
    assert [user.tap(key) and user.viewer.exhibit.title for key in ("enter", "enter", "backspace")] == [
        "c.3dt",
        "one.3dt",
        "c.3dt",
    ]


def test_options_and_switches_hold_for_all_the_files(view, tmp_path):
    write(tmp_path / "a.3dt", "lid", "pot")
    write(tmp_path / "b.3dt", "pan")
    user = view("a.3dt", "b.3dt", "--hide", "lid", "--mode", "flat", "--azimuth", "80")
    assert names(user) == ["pot"]
    user.tap("e", "u", "g", "t", "enter")
    assert names(user) == ["pan"] and user.viewer.camera.azimuth == pytest.approx(80) and user.viewer.outline.is_open
    assert {"flat", "up y"} <= set(status_of(user.viewer)) and user.viewer.world.edges


def test_it_starts_at_the_first_good_file_and_fails_if_there_is_none(view, tmp_path, capsys):
    write(tmp_path / "good.3dt", "good")
    (tmp_path / "empty").mkdir()
    assert names(view("gone.stl", "empty", "good.3dt")) == ["good"]
    assert view("empty") is view("gone.stl", "lost.obj") is None
    lines = [line for line in capsys.readouterr().err.splitlines() if "compiling" not in line]
    assert [line.split()[1] for line in lines] == ["empty:", "gone.stl:", "empty:", "gone.stl:", "lost.obj:"]


def test_one_file_has_no_keys_to_step_and_dropped_ones_do(view, tmp_path):
    for name in "abc":
        write(tmp_path / f"{name}.3dt", name)
    user = view("a.3dt")
    assert "previous, next file" not in dict(help_of(user.viewer)).values()
    user.viewer.files.open(tmp_path / "b.3dt", tmp_path / "c.3dt")
    user.tap("enter")
    assert names(user) == ["c"]


def test_a_changed_file_is_reloaded_with_the_view_and_all_that_was_set(view, tmp_path):
    write(tmp_path / "a.3dt", "lid", "pot", "knob")
    user = view("a.3dt")
    user.tap("u", "t", "down", "delete", "t", "k", "8", "m", "e")
    camera, section, mode = user.hold("left", 0.3), user.viewer.world.section, user.viewer.modes.name
    assert user.wait(3) and not user.wait(3) and 0 < user.viewer.patience(user.now) <= 0.5

    write(tmp_path / "a.3dt", "spout", "lid", "pot")
    assert user.wait(2) and user.viewer.message == "reloaded"
    assert names(user) == ["spout", "pot"] and user.viewer.camera.position == camera.position
    world = user.viewer.world
    assert (world.section.point, world.find("spout").mode, bool(world.edges)) == (section.point, mode, True)


def test_a_reloaded_character_keeps_its_clip_and_frame_and_a_scene_its_camera(view, tmp_path):
    world = puppet()
    world.cameras = two_balls().cameras
    save(world, tmp_path / "a.3dt")
    user = view("a.3dt", "--frame", "0", "--camera", "front")
    user.tap("n", ".", ".", "c")
    before = [part for part in status_of(user.viewer) if "fps" not in part]
    free = user.viewer.navigator._free
    save(world, tmp_path / "a.3dt")
    user.wait(2)
    assert user.viewer.navigator._free.target == pytest.approx(free.target)
    assert user.viewer.world is not user.world and {"clip leave", "camera back", "frame 2/6"} < set(before)
    assert [part for part in status_of(user.viewer) if "fps" not in part] == before


def test_a_file_is_not_read_while_it_is_written_and_a_broken_or_lost_one_keeps_the_model(view, tmp_path):
    write(file := tmp_path / "a.3dt", "new")
    whole = file.read_bytes()
    write(file, "old")
    user = view("a.3dt")
    for length in range(10, 20):
        file.write_bytes(whole[:length])
        user.wait(0.3)
    assert user.viewer.message == ""
    for spoil in (lambda: None, file.unlink):
        spoil()
        user.wait(2)
        assert user.viewer.message.startswith("not reloaded: ") and names(user) == ["old"]
    file.write_bytes(whole)
    user.wait(2)
    assert names(user) == ["new"]


def test_a_changed_texture_is_reloaded_too(view, tmp_path):
    Image.new("RGB", (4, 4), RED).save(image := tmp_path / "paint.png")
    (tmp_path / "a.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n")
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    user = view("a.obj", "--mode", "textmap")
    assert blob(user.still, RED)[2] > 500
    Image.new("RGB", (4, 4), GREEN).save(image)
    os.utime(image, (1, 1))
    assert blob(user.wait(3)[-1], GREEN)[2] > 500
    image.unlink()
    assert blob(user.wait(3)[-1], GREEN)[2] == 0
    Image.new("RGB", (4, 4), RED).save(tmp_path / "new.png")
    (tmp_path / "new.png").rename(image)
    assert blob(user.wait(3)[-1], RED)[2] > 500


def test_a_part_stays_alone_through_a_reload_until_the_others_are_brought_back(view, tmp_path):
    write(tmp_path / "a.3dt", "lid", "pot")
    user = view("a.3dt")
    user.tap("t", "down", "y")
    write(tmp_path / "a.3dt", "lid", "pot", "spout")
    user.wait(2)
    assert names(user) == ["lid"]
    user.tap("y")
    assert names(user) == ["lid", "pot", "spout"]


@pytest.mark.parametrize("step", [(exhibit, "load"), (state, "Navigator"), (state.Drawing, "draw")])
def test_any_error_on_the_way_to_another_model_keeps_this_one_as_it_is(view, tmp_path, monkeypatch, step):
    for name in "ab":
        write(tmp_path / f"{name}.3dt", "lid", name)
    user = view("a.3dt", "b.3dt")
    user.tap("t", "down", "delete")
    viewer, before = user.viewer, user.still
    with monkeypatch.context() as patch:
        patch.setattr(*step, lambda *_, **__: {}["key"])
        viewer.files.step(1)
        assert viewer.message.startswith("b.3dt: KeyError")
        write(tmp_path / "a.3dt", "new")
        for seconds in (1, 2):
            viewer.files.follow(user.now + seconds)
        assert viewer.message.startswith("not reloaded: KeyError")
    assert names(user) == ["a"] and "1/2 a.3dt" in status_of(viewer) and (user.still == before).all()


@pytest.mark.parametrize("text", ["x" * 5000, "a\0b"], ids=["long", "null"])
def test_pasted_text_that_is_no_path_does_no_harm(tmp_path, text):
    user = User()
    user.viewer.files.open(tmp_path / text)
    assert user.viewer.message and user.viewer.world is user.world


def test_an_environment_as_the_background_stays_through_the_modes_and_turns(view, tmp_path):
    write(tmp_path / "a.3dt", "pot")
    user = view("a.3dt", "--background", "blurred")
    for step in (user.tap, user.shifted):
        user.hold("r", 0.5)
        step("m")
        assert isinstance(user.world.background, Environment)
        assert user.world.background.rotation == user.world.environment.rotation


def test_the_ground_comes_back_under_a_character_whose_clip_changed_while_it_was_turned(view, tmp_path):
    save(puppet(), tmp_path / "a.3dt")
    user, upright = view("a.3dt", "--ground"), view("a.3dt", "--ground")
    user.tap("u", "u", "n", "n")
    for _ in range(2):
        user.shifted("u")
    upright.tap("n", "n")
    assert user.world.ground.height == pytest.approx(upright.world.ground.height)


def test_the_up_axis_changes_while_the_section_takes_all_that_shows_and_the_ground_stays_below(view, tmp_path):
    write(tmp_path / "a.3dt", "left", "middle", "right")
    user = view("a.3dt", "--ground")
    user.tap("k")
    user.shifted("k")
    user.tap("u", "u")
    assert user.world.ground.height == pytest.approx(user.world.bounds()[0, 2])
    user.tap("t", "down", "y", "u", "u", "u", "u")
    assert names(user) == ["left"] and "up" not in " ".join(status_of(user.viewer))
