"""Films of worlds that a function changes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Film, Material, PointLight, TCamera, TFixedView, TWorld, primitives
from engine3d_tools.batch import Batch
from support.films import frames_in
from support.small_models import contents, cube, slider

SIZE = (64, 48)
each_kind = pytest.mark.parametrize("name", ["frames", "film.gif", "film.webp", "film.mp4"])


def drifting(calls=None, push_at=None, **options):
    """A film of a cube that each call moves on by one unit, which is four pixels."""
    world, calls = cube(), [] if calls is None else calls
    box = world.objects[0]

    def step(frame):
        calls.append(frame)
        box.mesh = box.mesh.replace(points=box.mesh.points + np.array([1, 0, frame == push_at]))

    camera = TCamera((4, -20, 0), (4, 0, 0), ortho_height=12, size=SIZE)
    return Film(world, camera, **{"frames": range(6), "on_frame": step} | options)


def middle_column(colors):
    return np.nonzero(colors[..., 0] > 60)[1].mean() + 0.5


@each_kind
def test_each_picture_shows_the_step_that_was_made_for_it(tmp_path, name):
    drifting().save(tmp_path / name)
    assert_allclose([middle_column(frame) for frame in frames_in(tmp_path / name)], [20, 24, 28, 32, 36, 40], atol=0.5)


@each_kind
@pytest.mark.parametrize("fps", [30, 400, 5000])
def test_every_frame_is_stepped_once_and_in_order_even_if_dropped_or_kept(tmp_path, name, fps):
    for resume in (False, True):
        drifting(calls := [], fps=fps, frames=range(10)).save(tmp_path / name, resume=resume)
        assert calls == list(range(10))


def test_a_loop_and_a_notebook_step_every_frame_and_an_index_steps_one():
    film = drifting(calls := [], frames=[2, 2.5, 3])
    assert repr(film) and len(film) == 3 and calls == []
    list(film), film._repr_html_(), film[-2]
    assert repr(calls) == "[2, 2.5, 3, 2, 2.5, 3, 2.5]"


@pytest.mark.parametrize("given", ["camera", "the world's", "fixed"])
@pytest.mark.parametrize("size", [None, (40, 50)])
def test_whatever_is_changed_the_picture_is_that_of_a_plain_render(given, size):
    world, camera = slider(), TCamera((9, -14, 7), (3, 0, 0), size=SIZE)
    post, arm = world.objects["post"], world.add()
    camera.parent = None if given == "fixed" else arm
    world.cameras["main"] = camera
    changes = [
        lambda: setattr(post, "mesh", post.mesh.replace(points=post.mesh.points * (1, 1, 3))),
        lambda: world.add(primitives.sphere(), name="ball", position=(1, -3, 1)),
        lambda: world.lights.append(PointLight((2, -9, 6))),
        lambda: setattr(world.lights[0], "color", "yellow"),
        lambda: camera.orbit(azimuth=-20),
        lambda: setattr(post, "material", Material("green")),
        lambda: setattr(arm, "position", (0, 0, 2)),
        lambda: world.remove("ball"),
        lambda: setattr(camera, "fov", 30),
        lambda: setattr(world, "background", "navy"),
    ]
    view = TFixedView(camera) if given == "fixed" else {"camera": camera, "the world's": None}[given]
    film = Film(world, view, size=size, frames=range(30), on_frame=lambda frame: frame % 3 or changes[frame // 3]())
    for frame, picture in enumerate(film):
        plain = (view.camera if given == "fixed" else camera).replace(size=size or SIZE)
        assert_array_equal(picture.color, plain.render(world, frame, antialias=True).color)
    assert camera.size == SIZE


def test_the_defaults_are_the_worlds_frames_or_four_seconds_and_no_turntable():
    assert Film(cube(frames=(3, 5)), on_frame=print).frames == [3, 4, 5]
    assert len(Film(slider(), on_frame=print)) == 10
    film = Film(cube(fps=2), size=SIZE, on_frame=lambda frame: None)
    assert len(film) == 8 and len({picture.color.tobytes() for picture in film}) == 1


@pytest.mark.parametrize("turntable", [False, True])
def test_the_default_camera_frames_what_the_first_step_builds(turntable):
    world = TWorld()

    def build(frame):
        if frame == 0:
            world.add(primitives.cube(300), position=(5000, -900, 70))

    for picture in Film(world, size=SIZE, frames=range(3), on_frame=build, turntable=turntable):
        assert picture.alpha[24, 32] and not picture.alpha[[0, -1]].any() and not picture.alpha[:, [0, -1]].any()


def test_the_default_camera_can_be_moved():
    film = Film(cube(), size=SIZE, frames=[0, 1], on_frame=lambda frame: film.camera.orbit(90 * frame, 0, distance=9))
    assert_allclose([each.normals[24, 32] for each in film], [(0, -1, 0), (1, 0, 0)], atol=0.01)


@each_kind
@pytest.mark.parametrize("earlier", [{}, {"on_frame": None, "turntable": False}])
def test_resuming_gives_what_a_fresh_run_gives(tmp_path, name, earlier):
    for folder in ("resumed", "fresh"):
        (tmp_path / folder).mkdir()
    drifting(**earlier).save(tmp_path / "resumed" / name)
    for options in ({"push_at": 3}, earlier):
        drifting(**options).save(tmp_path / "resumed" / name, resume=True)
        drifting(**options).save(tmp_path / "fresh" / name)
        assert contents(tmp_path / "resumed") == contents(tmp_path / "fresh")


def test_resuming_a_folder_draws_only_what_is_missing_or_differs(tmp_path):
    drifting().save(tmp_path)
    before = [file.stat().st_ino for file in sorted(tmp_path.iterdir())]
    (tmp_path / "0001.png").rename(tmp_path / "best.png")
    drifting(push_at=4).save(tmp_path, resume=True)
    kept = [(tmp_path / f"000{index}.png").stat().st_ino == before[index] for index in range(5)]
    assert kept == [True, False, True, True, False]


def test_resuming_notices_that_the_camera_goes_another_way(tmp_path):
    def save(folder, speed):
        camera = TCamera(size=SIZE)
        film = Film(cube(), camera, frames=range(3), on_frame=lambda frame: camera.orbit(speed * frame))
        film.save(tmp_path / folder, resume=True)

    save("resumed", 10), save("resumed", 20), save("fresh", 20)
    assert contents(tmp_path / "resumed") == contents(tmp_path / "fresh")


@pytest.mark.parametrize("name", ["film.gif", "film.webp", "film.mp4"])
@pytest.mark.parametrize("mishap", [ZeroDivisionError, EOFError, IndexError, StopIteration])
@pytest.mark.parametrize("when", [0, 5])
def test_a_step_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, name, mishap, when):
    def step(frame):
        if frame == when:
            raise mishap

    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(RuntimeError if mishap is StopIteration else mishap):
        drifting(on_frame=step, fps=240).save(tmp_path / name)
    assert contents(tmp_path) == {name: b"old"}


def test_what_cannot_work_is_refused_before_the_first_step(tmp_path):
    film = drifting(calls := [])
    (tmp_path / "0004.png").write_bytes(b"mine")
    with pytest.raises(ValueError, match=r"on_frame .* map"):
        film.save(tmp_path / "film.gif", map=Batch().map)
    with pytest.raises(FileExistsError, match="0004"):
        film.save(tmp_path)
    with pytest.raises(FileNotFoundError):
        film.save(tmp_path / "missing" / "film.gif")
    with pytest.raises(TypeError, match="on_frame"):
        drifting(on_frame=3)
    assert calls == [] and contents(tmp_path) == {"0004.png": b"mine"}
