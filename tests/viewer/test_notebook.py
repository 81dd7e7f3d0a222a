"""The notebook's Python side, with no kernel and no page."""

import base64
import gc
import io
import itertools
import pickle
import sys
import threading
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import engine3d_tools.viewer
from engine3d import (
    FormatWarning,
    Material,
    Mesh,
    Report,
    TCamera,
    TPath,
    TWorld,
    primitives,
    render,
    save,
    show,
)
from engine3d_tools.viewer import refinement, state
from engine3d_tools.viewer.screens.notebook import answers, cell
from support.viewing import GREEN, RED, blob, two_balls

SIZE = (160, 90)


@pytest.fixture
def shell(monkeypatch):
    """Stands in for IPython's. `outputs` has what was displayed."""
    outputs, metadata = [], {}
    shell = SimpleNamespace(outputs=outputs, metadata=metadata, execution_count=1, kernel=None)
    shell.get_parent = lambda: {"metadata": metadata}
    shell.display_pub = SimpleNamespace(publish=lambda data, *_, **__: outputs.append(data))
    monkeypatch.setattr(engine3d_tools.viewer, "notebook_shell", lambda: shell)
    monkeypatch.setattr(answers, "time", clock := SimpleNamespace(monotonic=itertools.count(0, 0.001).__next__))
    monkeypatch.setattr(cell, "time", clock)
    yield shell
    for viewing in [*cell._alive]:
        viewing.close()


def ask(viewing, *events, keep=False):
    """Return the reply to a page's request, and its picture or None."""
    replies = []
    viewing._link.send = lambda reply, images: replies.append((reply, images and Image.open(io.BytesIO(images[0]))))
    viewing._link._handle_custom_msg({"ticket": 1, "events": [*events], "room": 10, "keep": keep}, [])
    return replies[0][0], replies[0][1] or None


def settled(viewing):
    """Ask until the fine picture comes, and return it."""
    return next(image for _ in range(9999) if (image := ask(viewing)[1]) and image.format == "PNG")


def click(x, y):
    return ("press", x, y, "orbit"), ("release", 0)


def tap(key):
    return ("keydown", key), ("keyup", key)


def still_in(output):
    return Image.open(io.BytesIO(base64.b64decode(output["image/png"])))


def place_of(color, shell):
    x, y, _ = blob(still_in(shell.outputs[0]), color)
    return x / SIZE[0], y / SIZE[1]


def test_a_moving_picture_is_a_jpeg_and_the_last_is_a_png_after_which_it_sleeps(shell):
    viewing = show(two_balls(), "front", size=SIZE)
    reply, image = ask(viewing, ("resize", 200, 100))
    assert image.format == "JPEG" and reply["patience"] is not None
    assert settled(viewing).size == (200, 100)
    reply, image = ask(viewing, ("resize", 200, 100))
    assert (reply["patience"], image) == (None, None)


def test_the_users_world_is_never_changed_and_a_click_gives_their_own_object(shell):
    before = pickle.dumps(world := two_balls())
    viewing = show(world, world.cameras["front"], size=SIZE, ground=True)
    ask(viewing, *click(*place_of(GREEN, shell)))
    assert viewing.picked is world.objects[1]
    assert np.linalg.norm(viewing.points - (2, 0, 0), axis=1) == pytest.approx([1], abs=0.01)
    ask(viewing, *(event for key in ("m", "e", "u", "k", "delete") for event in tap(key)))
    assert pickle.dumps(world) == before


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_the_camera_draws_the_view_that_the_still_keeps_whichever_axis_is_up(shell, turns):
    viewing = show(world := two_balls(), "front", size=SIZE, studio=False)
    ask(viewing, *tap("u") * turns)
    ask(viewing, ("press", 0.5, 0.5, "orbit"), ("drag", 0.3, 0.6), ("release", 0), keep=True)
    settled(viewing)
    kept, again = still_in(shell.outputs[-1]), viewing.camera.render(world, antialias=True).color
    assert blob(kept, RED) == pytest.approx(blob(again, RED), rel=0.02)
    assert abs(blob(kept, RED)[0] - place_of(RED, shell)[0] * SIZE[0]) > 5


def test_the_still_is_the_fine_picture_made_small_and_is_not_drawn_again(shell):
    viewing = show(two_balls(), "front", size=SIZE)
    viewing._fine_picture = lambda viewer: pytest.fail("it was drawn again")
    ask(viewing, ("resize", 320, 180), *tap("3"), keep=True)
    assert len(shell.outputs) == 2
    fine, still = settled(viewing), still_in(shell.outputs[2])
    assert still.size == SIZE and np.abs(np.asarray(fine.reduce(2), int) - still).mean() < 1
    assert blob(still, GREEN)[0] < blob(still, RED)[0]


def test_an_animation_that_plays_keeps_a_still_of_the_view_too(shell):
    ask(show(two_balls(animated=True), "front", size=SIZE), *tap("3"), keep=True)
    assert blob(still := still_in(shell.outputs[2]), GREEN)[0] < blob(still, RED)[0]


def test_one_request_takes_many_steps_of_a_heavy_scenes_fine_picture(shell, monkeypatch):
    monkeypatch.setattr(refinement, "_TURN", -1)
    monkeypatch.setattr(state, "SETTLE_TIME", 0)
    quality = (viewing := show(two_balls(), size=SIZE))._viewer.quality
    quality.rank, quality.record = 3, lambda seconds: None
    assert [ask(viewing, *events)[1].format for events in ([("expose",)], [])] == ["JPEG", "PNG"]


def test_encoding_counts_against_the_time_for_a_frame(shell, monkeypatch):
    viewing, encoded = show(two_balls(), size=SIZE), answers.encoded
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now, process_time=lambda: clock.now)

    def slowly(*arguments, **options):
        clock.now += 0.015
        return encoded(*arguments, **options)

    monkeypatch.setattr(engine3d_tools.viewer.quality, "time", clock)
    monkeypatch.setattr(answers, "encoded", slowly)
    monkeypatch.setattr(refinement, "time", SimpleNamespace(perf_counter=itertools.count(0, 0.022).__next__))
    for _ in range(8):
        ask(viewing, ("expose",))
    assert viewing._viewer.quality.rank > 0


@pytest.mark.parametrize("on_frame", [None, id])
def test_a_file_that_changes_is_read_again_unless_a_callback_may_hold_its_objects(shell, tmp_path, on_frame):
    save(world := two_balls(), file := tmp_path / "balls.3dt")
    viewing = show(str(file), "front", size=SIZE, title="mine", on_frame=on_frame, frame=0)
    world.remove("red ball")
    save(world, file)
    for _ in range(1000):  # a few seconds by the stand-in clock
        ask(viewing)
    assert viewing._viewer.exhibit.title == "mine"
    stills = [still_in(output) for output in shell.outputs if "image/png" in output]
    assert [blob(still, RED)[2] > 0 for still in stills] == ([True] if on_frame else [True, False])


def test_remarks_are_warnings_at_the_callers_line_or_go_into_a_report(shell, tmp_path, recwarn):
    (file := tmp_path / "bare.obj").write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 1\nusemtl a\nf 1 2 3\n")
    show(file, size=SIZE, report=(report := Report(file)))
    assert "gone.mtl" in "".join(report.lines()) and not recwarn
    with pytest.warns(FormatWarning) as warned:
        show(file, size=SIZE)
    assert any("gone.mtl" in str(each.message) and each.filename == __file__ for each in warned)


def test_the_list_hides_and_isolates_objects(shell):
    viewing = show(two_balls(), "front", size=SIZE)
    reply, _ = ask(viewing, *tap("t"))
    assert [(row["label"], row["shown"]) for row in reply["rows"]] == [("red ball", True), ("green ball", True)]
    reply, image = ask(viewing, ("row", 0, "box", True))
    assert [row["shown"] for row in reply["rows"]] == [False, True] and blob(image, RED)[2] == 0
    reply, image = ask(viewing, ("row", 0, "label", False))
    assert [row["shown"] for row in reply["rows"]] == [True, False] and blob(image, GREEN)[2] == 0


def test_the_keys_that_quit_do_nothing_and_are_not_in_the_help(shell):
    viewing = show(two_balls(), size=SIZE)
    reply, _ = ask(viewing, *tap("q"), *tap("escape"), *tap("h"))
    assert {"quit", "help"} & {summary for _, summary in reply["help"]} == {"help"}
    assert ask(viewing, ("expose",))[1]


def test_a_callback_has_the_live_world_and_its_error_is_shown_until_it_is_mended(shell):
    world, divisor = two_balls(), [1]
    viewing = show(world, "front", size=SIZE, on_frame=lambda viewer: 1 / divisor[0])
    divisor[0], world.objects[0].hidden = 0, True
    reply, image = ask(viewing)
    assert "ZeroDivisionError" in reply["error"] and (reply["patience"], image) == (None, None)
    divisor[0] = 1
    reply, image = ask(viewing)
    assert "error" not in reply and blob(image, GREEN)[2] > blob(image, RED)[2] == 0


def test_a_callback_that_closes_leaves_a_still_and_the_worlds_own_modes(shell):
    world = two_balls()
    viewing = show(world, size=SIZE, on_frame=lambda viewer: "enter" in viewer.pressed and viewer.close())
    ask(viewing, *tap("m"))
    assert world.objects[0].mode is not None
    ask(viewing, *tap("enter"))
    assert world.objects[0].mode is None and not cell._alive and blob(still_in(shell.outputs[-1]), RED)[2]


def test_a_request_from_another_thread_waits_for_the_main_one(shell):
    waiting, drawn_in = [], []
    shell.kernel = SimpleNamespace(io_loop=SimpleNamespace(add_callback=lambda *call: waiting.append(call)))
    viewing = show(two_balls(), size=SIZE, on_frame=lambda viewer: drawn_in.append(threading.current_thread()))
    request = {"ticket": 1, "events": [], "room": 1, "keep": False}
    (thread := threading.Thread(target=viewing._link._handle_custom_msg, args=(request, []))).start()
    thread.join()
    [(respond, request)] = waiting
    respond(request)
    assert drawn_in == [threading.main_thread()] * 2


def test_the_least_lately_used_and_those_of_a_cell_run_again_let_go_of_their_worlds(shell, monkeypatch):
    monkeypatch.setattr(cell, "MOST_ALIVE", 3)
    worlds, viewings = [], []

    def run(name, count):
        shell.metadata["cellId"], shell.execution_count = name, count
        viewings.append(show(TWorld(), size=SIZE, on_frame=lambda viewer: worlds.append(weakref.ref(viewer.world))))
        gc.collect()
        return [world() is not None for world in dict.fromkeys(worlds)]

    assert [run("a", 1), run("b", 2), run("b", 2)][-1] == [True, True, True]
    ask(viewings[0], *tap("i"))
    assert run("c", 3) == [True, False, True, True]
    assert run("c", 4) == [True, False, True, False, True]
    assert viewings[1].camera.size == SIZE


def test_without_anywidget_there_is_a_still_and_one_line(shell, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    monkeypatch.delitem(sys.modules, "engine3d_tools.viewer.screens.notebook.widget", raising=False)
    show(two_balls(), size=SIZE)
    [output], [line] = shell.outputs, capsys.readouterr().err.splitlines()
    assert blob(still_in(output), RED)[2] and "pip install 'engine3d[notebook]'" in line and "window=True" in line


def test_a_title_stays_text(shell):
    show(two_balls(), size=SIZE, title='"><script>')
    assert "<script>" not in shell.outputs[0]["text/html"]


@pytest.mark.parametrize(
    ("options", "in_notebook", "has_studio"),
    [
        ({}, True, True),
        ({"studio": False}, True, False),
        ({"on_frame": id}, True, False),
        ({"on_frame": id, "studio": True}, True, True),
        ({}, False, False),
        ({"window": True}, True, False),
        ({"terminal": True}, True, False),
        ({"studio": True}, False, True),
        ({"azimuth": 10}, False, True),
    ],
)
def test_which_worlds_get_the_studio(shell, monkeypatch, options, in_notebook, has_studio):
    shown = []
    monkeypatch.setattr(engine3d_tools.viewer, "present", lambda viewer, *_: shown.append(viewer.world))
    monkeypatch.setattr(engine3d_tools.viewer, "notebook_shell", lambda: shell if in_notebook else None)
    (world := TWorld()).add(primitives.cube())
    viewing = show(world, size=SIZE, **options)
    assert bool(shell.outputs) != bool(shown)
    assert ((shown[0] if shown else viewing._viewer.world).ground is not None) == has_studio
    assert (world.ground is not None) == (has_studio and "on_frame" in options)


def test_a_file_a_mesh_an_object_and_a_trimesh_object_are_shown_in_the_studio(shell, tmp_path):
    import trimesh

    ball = (world := TWorld()).add(primitives.sphere())
    save(world, tmp_path / "ball.glb")
    for thing in (tmp_path / "ball.glb", ball.mesh, trimesh.creation.icosphere(), ball):
        ask(viewing := show(thing, size=SIZE), *click(0.5, 0.5))
        assert min(still_in(shell.outputs[-2]).getpixel((0, 0))) > 240 and viewing.picked is not None
    assert viewing.picked is ball


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"azimut": 3}, TypeError, "show has no option 'azimut'; did you mean 'azimuth'"),
        ({"edges": True, "on_frame": id}, TypeError, "edges needs studio=True"),
        ({"up": "y", "on_frame": id}, TypeError, "up is not for a world with on_frame"),
        ({"camera": "side", "studio": False}, ValueError, "front, back"),
        ({"window": True, "terminal": True}, ValueError, "not both"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_any_output(shell, options, error, words):
    with pytest.raises(error, match=words):
        show(two_balls(), **options)
    assert not shell.outputs


def test_a_world_an_object_and_a_mesh_show_themselves_as_render_draws_them():
    ring = (world := TWorld()).add(primitives.torus(), material=Material("orange"))
    ring.path = TPath().key(10, rotation=(40, 0, 0)).key(20, rotation=(90, 0, 0))
    for thing, frame in [(world, world.frame_range()[0]), (ring, 0), (ring.mesh, 0)]:
        image = np.asarray(Image.open(io.BytesIO(thing._repr_png_())))
        assert np.array_equal(image, render(thing, frame=frame, size=(640, 480)).color) and image[0, 0].min() > 240
    assert world.ground is None and world.environment is None


@pytest.mark.filterwarnings("error")
def test_what_has_nothing_to_see_shows_its_text():
    (hidden := TWorld(cameras={"lonely": TCamera()})).add(primitives.cube(), hidden=True)
    for thing in (TWorld(), hidden, TWorld().add(), Mesh(np.zeros((0, 3))), Mesh(np.ones((3, 3)), [(0, 1, 2)])):
        assert thing._repr_png_() is None


def test_a_world_that_cannot_be_drawn_shows_its_text_and_says_why():
    (world := TWorld()).add(primitives.cube(), mode="of_a_later_cell")
    with pytest.warns(UserWarning, match="of_a_later_cell"):
        assert world._repr_png_() is None


def test_traced_pictures_are_pngs_and_the_still_keeps_the_last(shell):
    viewing = show(world := two_balls(), "front", size=SIZE, studio=False, trace=16)
    replies = [ask(viewing)]
    while replies[-1][0]["patience"] is not None:
        replies.append(ask(viewing))
    images, wanted = [image for _, image in replies if image], viewing.camera.trace(world, samples=16).color
    assert [image.format for image in images] == ["JPEG", "PNG", "PNG"]
    assert np.array_equal(images[-1], wanted) and np.array_equal(still_in(shell.outputs[-1]), wanted)
    assert "traced: 16 samples" in replies[-1][0]["status"] and "shift+t" in replies[-1][0]["keys"]
    assert ask(viewing, *tap("shift+t"))[0]["message"] == "tracing off"
