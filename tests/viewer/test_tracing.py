"""The still view, path-traced. No real time is judged."""

import gc
import itertools
import re
import threading
import weakref
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from engine3d import Label, Material, Tracing, TWorld, primitives, save, show
from engine3d.modes import registry
from engine3d.pipeline.exposure import instances
from engine3d.views import photograph
from engine3d_tools.staging import Look
from engine3d_tools.viewer import Viewer, drawing, tracer
from engine3d_tools.viewer.captions import help_of, status_of
from engine3d_tools.viewer.exhibit import exhibit_file
from engine3d_tools.viewer.playlist import Playlist
from engine3d_tools.viewer.things import exhibit_of
from support import sets
from support.viewing import GREEN, RED, User, blob, eventually, two_balls

MOST = 32
SIZE = (90, 60)


@pytest.fixture(autouse=True)
def few_samples(monkeypatch, tmp_path):
    monkeypatch.setattr(tracer, "_MOST_SAMPLES", MOST)
    monkeypatch.chdir(tmp_path)


def with_mirror(animated=False):
    """The camera sees each ball a second time in the floor, if it is traced."""
    world = two_balls(animated)
    world.add(primitives.plane(40), position=(0, 0, -1.2), material=Material(metallic=1, roughness=0), name="floor")
    return world


def tracing_user(world=None, **fields):
    (user := User(world or with_mirror(), size=SIZE, **fields)).shifted("t")
    return user


def pictures_until(user, condition):
    pictures = []
    while not condition():
        assert not user.viewer.is_settled
        pictures += user.wait(0.05)
    return pictures


def finish(user):
    return pictures_until(user, lambda: user.viewer.is_settled)


def traced(user, size=SIZE, samples=MOST, **settings):
    camera = user.viewer.drawing.camera_for(size)
    return camera.trace(user.world, user.viewer.frame, samples=samples, **settings).color


def test_the_drawn_picture_gives_way_to_that_of_trace_and_then_the_viewer_sleeps():
    user = tracing_user()
    drawn, *_, last = finish(user)
    assert np.array_equal(drawn, user.viewer.navigator.posed().render(user.world, antialias=4).color)
    assert np.array_equal(last, traced(user)) and blob(last, RED)[2] > 1.5 * blob(drawn, RED)[2]
    assert f"traced: {MOST} samples" in status_of(user.viewer) and user.viewer.patience(user.now) is None
    assert not user.viewer.outline.is_open

    user.shifted("t")
    assert np.array_equal(finish(user)[-1], drawn) and not any("trac" in part for part in status_of(user.viewer))


@pytest.mark.parametrize(("seconds", "shown"), [(1, [8, 16, 32, 64, 100]), (1e-6, [8, 100])])
def test_pictures_come_as_the_samples_double_unless_they_would_come_too_fast(monkeypatch, seconds, shown):
    monkeypatch.setattr(tracer, "time", SimpleNamespace(perf_counter=itertools.count(0, seconds).__next__))
    viewer, samples = User(look=Look(trace=100), size=(30, 20)).viewer, []
    while not viewer.is_settled:
        if viewer.tick(600) is not None and viewer.tracer.picture:
            samples.append(viewer.tracer.picture.samples)
    assert samples == shown


def test_the_looks_settings_hold():
    settings = {"samples": 3, "seed": 5, "bounces": 1, "aperture": 0.5, "focus": 4, "denoise": False}
    user = User(with_mirror(), size=SIZE, look=Look(classic=True, trace=Tracing(**settings)))
    assert np.array_equal(finish(user)[-1], traced(user, **settings))
    finish(hasty := User(size=SIZE, look=Look(trace=Tracing(seconds=1e-9))))
    assert hasty.viewer.tracer.picture.samples < MOST


@pytest.mark.parametrize("key", ["right", "o", "k", "m", "e", "u", "delete", "."])
def test_a_change_shows_a_drawn_picture_at_once_and_is_then_traced(key):
    user = tracing_user(with_mirror(animated=True), frame=50)
    user.viewer.inspection.parts.selected = (user.world.objects[1],)
    pictures_until(user, lambda: user.viewer.tracer.picture)
    user.viewer.keys.press(key)
    user.viewer.keys.release(key)
    assert user.wait(0) and user.viewer.tracer.picture is None
    finish(user)
    assert np.array_equal(user.viewer.tracer.picture.color, traced(user))


def test_marks_are_painted_on_the_traced_picture_which_is_kept():
    user = tracing_user()
    plain, picture = finish(user)[-1], user.viewer.tracer.picture
    assert "green ball" in user.click(user.place_of((2, -1, 0))) and not user.viewer.is_settled
    (marked,) = user.wait(0)
    assert not np.array_equal(marked, plain) and blob(marked, RED) == blob(plain, RED)
    user.tap("g", "h", "t", "down", "i", "g")
    user.click((0.5, 0.01))
    assert np.array_equal(user.wait(0)[0], plain) and user.viewer.tracer.picture is picture and user.viewer.is_settled


def test_what_plays_is_traced_once_paused_and_a_programs_change_is_never_missed():
    def paint(viewer):
        if "h" in viewer.pressed:
            viewer.world.objects[0].material = Material("lime")

    user = tracing_user(on_frame=paint)
    assert len(user.wait(1)) > 20 and "traced when paused" in status_of(user.viewer)
    user.tap("space")
    assert blob(finish(user)[-1], RED)[2]
    user.tap("h")
    assert np.array_equal(last := finish(user)[-1], traced(user)) and not blob(last, RED)[2]


def test_a_program_that_takes_the_letter_takes_it_with_shift_too():
    user = tracing_user(on_frame=lambda viewer: None, keys={"t": "throw"})
    assert user.viewer.tracer is None and "shift+t" not in dict(help_of(user.viewer))


def test_input_is_answered_while_the_trees_are_built(monkeypatch):
    begun, may_end, build = threading.Event(), threading.Event(), instances.shape_trees
    monkeypatch.setattr(instances, "shape_trees", lambda draws: (begun.set(), may_end.wait()) and build(draws))
    try:
        pictures_until(user := tracing_user(), begun.is_set)
        assert "preparing to trace" in status_of(user.viewer)
        user.drag((0.5, 0.5), (0.3, 0.6))
        assert user.wait(0)
        user.wait(0.5)
    finally:
        may_end.set()
    assert np.array_equal(finish(user)[-1], traced(user))


def test_the_screenshot_is_the_traced_picture_that_shows(monkeypatch):
    monkeypatch.setattr(tracer, "_LEAST_SAVED_HEIGHT", SIZE[1])
    (world := with_mirror()).add(Label("note", position=(0, 0, 2)))
    (user := tracing_user(world)).shifted("g")
    last = finish(user)[-1]
    user.tap("p")
    assert np.array_equal(Image.open("balls-001.png"), last) and user.viewer.is_settled


def test_a_small_screens_screenshot_is_traced_anew(monkeypatch):
    monkeypatch.setattr(drawing, "_LEAST_SCREENSHOT_HEIGHT", 80)
    finish(user := tracing_user())
    user.tap("p")
    finish(user)
    assert np.array_equal(Image.open("balls-001.png"), traced(user, (120, 80), samples=64))
    assert user.viewer.message == "saved balls-001.png"

    user.tap("p")
    pictures_until(user, lambda: "screenshot" in user.viewer.tracer.status)
    user.tap("right")
    finish(user)
    assert "not saved" in user.viewer.message and not Path("balls-002.png").exists()


def test_a_mode_that_cannot_be_traced_is_named_in_the_message(monkeypatch, recwarn):
    monkeypatch.setattr(registry, "_modes", registry.modes())
    registry.shading_mode(name="mine")(lambda pixel: pixel.normal)
    (world := two_balls()).objects[0].mode = "mine"
    finish(user := tracing_user(world))
    assert "'mine' cannot be traced" in user.viewer.message and user.viewer.tracer.picture and not recwarn


def test_a_failure_is_said_and_leaves_the_drawn_picture(monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    monkeypatch.setattr(photograph, "Exposure", fail)
    (drawn,) = finish(user := tracing_user())
    assert user.viewer.message == "cannot trace: there is not enough memory" and "not traced" in status_of(user.viewer)
    assert blob(drawn, GREEN)[2] and user.viewer.patience(user.now) is None


def in_studio(world, **look):
    return User(Viewer(exhibit_of(world, Look(**look), {}, None, studio=True, live=False)[0]), size=SIZE)


@pytest.mark.parametrize("joined", [lambda world: world, sets.as_one_mesh])
def test_the_key_lets_light_into_a_room_that_is_seen_through_its_walls_and_changes_nothing(joined):
    room = joined(sets.hero_in(sets.inverted(primitives.cube(4)), position=(0, 0, 1.9)))
    drawn = finish(user := in_studio(room, azimuth=35))[-1]
    user.shifted("t")
    assert_allclose(finish(user)[-1].mean(), finish(in_studio(room, azimuth=35, trace=True))[-1].mean(), rtol=0.01)
    user.shifted("t")
    assert np.array_equal(finish(user)[-1], drawn)


def test_a_classic_mode_has_fill_lights_when_it_is_drawn_and_none_when_it_is_traced():
    (world := TWorld()).add(primitives.sphere(), material=Material("gray", mode="phong"))
    (user := in_studio(world)).shifted("t")
    by_key, by_option = finish(user), finish(in_studio(world, trace=True))
    assert np.array_equal(by_key[0], by_option[0]) and np.array_equal(by_key[-1], by_option[-1])


def test_the_key_keeps_a_drawing_s_colours():
    (world := TWorld()).add(primitives.plane(), material=Material("#f0c020", unlit=True))
    (user := in_studio(world)).shifted("t")
    assert_allclose(finish(user)[-1][30, 45], (0xF0, 0xC0, 0x20), atol=1)


def test_a_room_that_is_traced_by_its_own_glow_can_be_seen_when_it_is_drawn():
    room, green = sets.room_of_slabs(), Material("black", emissive=(0, 1, 0), emissive_strength=4000)
    room.add(primitives.cube((1, 1, 0.1)), position=(0, 0, 2.65), material=green)
    user = in_studio(room, trace=8)
    for _ in range(2):
        drawn, _ = finish(user)
        assert np.median(drawn[..., 0]) > 50 and user.viewer.tracer.picture.linear[..., 0].max() < 1e-6
        user.tap("right")


def test_the_next_file_is_traced_too(tmp_path):
    files = [tmp_path / "a.3dt", tmp_path / "b.3dt"]
    for file, world in zip(files, (two_balls(), with_mirror()), strict=True):
        save(world, file)
    finish(user := tracing_user(Viewer(exhibit_file(files[0]), playlist=Playlist(files, exhibit_file))))
    user.tap("enter")
    user.world = user.viewer.world
    assert np.array_equal(finish(user)[-1], traced(user, shadows=None)) and len(user.world.objects) == 3


@pytest.mark.parametrize("key", ["shift+t", "q"])
def test_the_trees_and_the_film_are_freed_without_the_collector(monkeypatch, key):
    made, build, expose = [], instances.shape_trees, photograph.Exposure

    def watched(result, part):
        made.append(weakref.ref(part(result)))
        return result

    monkeypatch.setattr(instances, "shape_trees", lambda draws: watched(build(draws), lambda trees: trees[0].packs))
    monkeypatch.setattr(photograph, "Exposure", lambda *a, **k: watched(expose(*a, **k), lambda each: each.film))
    gc.disable()
    try:
        pictures_until(user := tracing_user(), lambda: user.viewer.tracer.picture)
        assert [each() is None for each in made] == [False, False]
        user.tap(key)
        assert eventually(lambda: all(each() is None for each in made))
    finally:
        gc.enable()


def test_the_one_frame_of_a_pipe_is_traced_if_that_is_asked_for(capsys):
    def cells_of_red(**options):
        show(with_mirror(), "front", terminal=True, studio=False, **options)
        colors = np.array(re.findall(r"8;2;(\d+);(\d+);(\d+)", capsys.readouterr().out), int)
        return blob(colors[None], RED)[2]

    assert cells_of_red(trace=8) > 1.5 * cells_of_red() > 0
