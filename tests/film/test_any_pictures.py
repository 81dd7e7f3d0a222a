"""Films from pictures that no `Film` drew."""

import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import Film, save_film
from support.films import decoded, frames_in
from support.small_models import contents, slider

FILES = ["film.gif", "film.webp", "film.mp4"]
each_kind = pytest.mark.parametrize("name", ["frames", *FILES])


def greys(count, shape=(20, 30)):
    return (np.full(shape, 5 * index, np.uint8) for index in range(count))


@each_kind
def test_every_kind_of_picture_can_follow_any_other(tmp_path, name):
    grey = np.full((21, 31), 40, np.uint8)
    Image.new("RGB", (31, 21), (9, 99, 199)).save(tmp_path / "still.png")
    pictures = {
        (40, 40, 40): grey,
        (153, 153, 153): np.full((21, 31), 0.6, np.float32),
        (200, 40, 40): np.dstack([grey * 5, grey, grey]),
        (51, 204, 102): np.full((21, 31, 4), (0.2, 0.8, 0.4, 1)),
        (30, 60, 220): Image.new("RGB", (31, 21), (30, 60, 220)).quantize(),
        (90, 90, 90): Image.new("L", (31, 21), 90),
        (9, 99, 199): tmp_path / "still.png",
        (255, 255, 0): Film(slider().replace(background="yellow"), size=(31, 21))[0],
    }
    save_film(iter(pictures.values()), tmp_path / name)
    # An older PyAV ignores an MP4's colour space in decoding, but a channel in the wrong place is far worse than that.
    tolerance = {"film.webp": 8, "film.mp4": 25}.get(name, 0)
    assert_allclose([frame[0, 0, :3] for frame in frames_in(tmp_path / name)], list(pictures), atol=tolerance)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("count", "fps"), [(2, 0.5), (48, 24), (48, 200)])
def test_a_generator_plays_for_as_long_as_it_should(tmp_path, name, count, fps):
    save_film(greys(count), tmp_path / name, fps)
    assert decoded(tmp_path / name)[1] == pytest.approx(count / fps, abs=0.011)


@each_kind
@pytest.mark.parametrize("count", [1, 4])
def test_one_array_may_be_filled_again_and_again(tmp_path, name, count):
    def refilled(canvas):
        for index in range(count):
            canvas[..., :3] = 60 * index
            yield canvas

    save_film(refilled(np.full((20, 30, 4), 255, np.uint8)), tmp_path / name)
    assert_allclose([frame[9, 9, 1] for frame in frames_in(tmp_path / name)], 60 * np.arange(count), atol=3)


@pytest.mark.parametrize("name", ["frames", "film.gif", "film.webp"])
@pytest.mark.parametrize("widths", [(30, 20, 10, 30, 5), (10, 0, 20, 0), (0, 30, 10), (10, 30, 0, 5)])
def test_transparency_may_come_and_go(tmp_path, name, widths):
    stack = np.zeros((len(widths), 20, 30, 4), np.uint8)
    for index, width in enumerate(widths):
        stack[index, :, :width] = (200 * (index % 2 == 0), 0, 0, 255)
    save_film(stack, tmp_path / name)
    assert_array_equal(np.array(frames_in(tmp_path / name))[..., 3], stack[..., 3])
    assert name == "frames" or decoded(tmp_path / name)[1] == pytest.approx(len(widths) / 30, abs=0.006)


@pytest.mark.parametrize("name", ["frames", "film.webp", "film.mp4"])
def test_pictures_are_not_kept(tmp_path, name):
    def watched():
        alive = []
        for picture in Film(slider(19), size=(32, 24)):
            alive.append(weakref.ref(picture.color))
            assert sum(each() is not None for each in alive) <= 4
            yield picture

    save_film(watched(), tmp_path / name)
    assert len(frames_in(tmp_path / name)) == 20


@each_kind
@pytest.mark.parametrize(
    ("pictures", "error", "message"),
    [
        ([], ValueError, "at least one picture"),
        ([*greys(3), *greys(1, (20, 29))], ValueError, "picture 3 is 29 × 20, but those before it are 30 × 20"),
        ([*greys(2), np.full((20, 30), 255.0)], ValueError, "picture 2 .* from 0 to 1"),
        ([np.full((20, 30), np.nan)], ValueError, "picture 0 .* from 0 to 1"),
        ([*greys(1), None], ValueError, "picture 1 .* shape"),
        (np.zeros((20, 30, 3)), TypeError, "not one ndarray"),
        (Image.new("L", (4, 4)), TypeError, "not one Image"),
        ("film.gif", TypeError, "not one str"),
    ],
)
def test_bad_pictures_are_named_and_leave_the_old_film(tmp_path, name, pictures, error, message):
    save_film(greys(5, (8, 8)), tmp_path / name)
    before = contents(tmp_path), sorted(tmp_path.rglob("*"))
    with pytest.raises(error, match=message):
        save_film(pictures, tmp_path / name)
    assert (contents(tmp_path), sorted(tmp_path.rglob("*"))) == before


def test_what_no_film_can_hold_is_refused(tmp_path):
    with pytest.raises(ValueError, match="transparent"):
        save_film([*greys(2), np.zeros((20, 30, 4))], tmp_path / "film.mp4")
    with pytest.raises(ValueError, match="unknown film format"):
        save_film(greys(2), tmp_path / "film.avi")
    with pytest.raises(ValueError, match="fps"):
        save_film(greys(2), tmp_path / "film.gif", fps=0)
    assert not any(tmp_path.iterdir())


def test_a_folder_loses_its_older_film_and_no_other_picture(tmp_path):
    Film(slider(), size=(8, 8)).save(tmp_path)
    Image.new("RGB", (4, 4)).save(tmp_path / "0005.png")
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match=r"0005\.png"):
        save_film(greys(7), tmp_path)
    assert contents(tmp_path) == before
    for count in (4, 2):
        save_film(greys(count), tmp_path)
    assert sorted(contents(tmp_path)) == ["0000.png", "0001.png", "0005.png"]
