import base64
import errno
import io
import sys
import weakref

import av
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageSequence

from engine3d import Film, TCamera, TFixedView, TPath, TWorld, primitives
from support.films import decoded
from support.small_models import contents, cube, pixels, slider

SIZE = (64, 48)


def touches_edge(picture):
    return picture.alpha[[0, -1]].any() or picture.alpha[:, [0, -1]].any()


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".mp4"])
@pytest.mark.parametrize("size", [SIZE, (65, 47)])
def test_a_file_holds_every_frame_in_order_and_plays_at_the_worlds_speed(tmp_path, suffix, size):
    film = Film(slider(29), size=size)
    film.save(path := tmp_path / f"film{suffix}")
    frames, seconds = decoded(path)
    assert len(frames) == 30
    assert seconds == pytest.approx(1, abs=0.011)
    for frame, picture in zip(frames, film, strict=True):
        assert np.abs(frame[: size[1], : size[0], :3].astype(int) - picture.color).mean() < 3


@pytest.mark.parametrize("size", [SIZE, (1280, 720)])
def test_mp4_keeps_colours_at_any_size(tmp_path, size):
    Film(TWorld(background="#20c040"), size=size, frames=[0]).save(tmp_path / "green.mp4")
    with av.open(str(tmp_path / "green.mp4")) as video:  # the planes, since an older PyAV ignores the tag in decoding
        frame = next(video.decode(video=0))
    luma = 0.2126 * 0x20 + 0.7152 * 0xC0 + 0.0722 * 0x40
    expected = np.array([219 * luma, 224 * (0x40 - luma) / 1.8556, 224 * (0x20 - luma) / 1.5748]) / 255 + (16, 128, 128)
    assert frame.colorspace == 1  # BT.709
    assert_allclose([bytes(plane)[0] for plane in frame.planes], expected, atol=2)


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
@pytest.mark.parametrize("fps", [60, 90, 95, 100, 240])
def test_a_film_too_fast_for_browsers_drops_frames_and_keeps_its_length(tmp_path, suffix, fps):
    Film(slider(fps - 1), size=SIZE, fps=fps).save(path := tmp_path / f"fast{suffix}")
    with Image.open(path) as image:
        times = [each.load() and each.info["duration"] for each in ImageSequence.Iterator(image)]
    assert min(times) > 10  # browsers show anything shorter for 100 ms
    assert sum(times) == pytest.approx(1000, abs=5)


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_a_transparent_film_leaves_no_trail(tmp_path, suffix):
    film = Film(slider().replace(background="transparent"), size=SIZE, antialias=False)
    film.save(path := tmp_path / f"clear{suffix}")
    for frame, picture in zip(decoded(path)[0], film, strict=True):
        assert_array_equal(frame[..., 3], picture.alpha)


def test_numbered_pngs_equal_full_renders(tmp_path):
    world, camera = slider(), TCamera((4, -20, 5), (4, 0, 0), size=SIZE)
    Film(world, TFixedView(camera)).save(tmp_path / "frames")
    assert sorted(contents(tmp_path / "frames")) == [f"000{index}.png" for index in range(10)]
    for index in range(10):
        full = camera.render(world, index, antialias=True)
        assert_array_equal(pixels(tmp_path / "frames" / f"000{index}.png"), full.color)


def test_the_worlds_own_camera_is_used_and_followed():
    world = slider()
    world.cameras["crane"] = TCamera(path=TPath().key(0, position=(0, -9, 0)).key(9, position=(0, -9, 9)), size=SIZE)
    assert_array_equal(Film(world)[6].color, world.cameras["crane"].render(world, 6, antialias=True).color)


def test_a_moving_camera_sets_the_frames_of_a_still_world():
    film = Film(cube(), TCamera(path=TPath().key(3, position=(0, -9, 0)).key(6, position=(9, 0, 0))))
    assert film.frames == [3, 4, 5, 6]
    assert not film.turntable


@pytest.mark.parametrize("turntable", [False, True])
@pytest.mark.parametrize("size", [(96, 48), (48, 96)])
def test_without_a_camera_the_whole_motion_is_in_view(turntable, size):
    pictures = list(Film(slider(23), size=size, turntable=turntable))
    assert all(picture.alpha.any() and not touches_edge(picture) for picture in pictures)


def test_a_turntable_goes_round_once_and_does_not_repeat_its_start():
    world = TWorld()
    world.add(primitives.cube())
    film = Film(world, TCamera((0, -9, 0), size=SIZE), frames=[0] * 4)
    assert_allclose([each.normals[24, 32] for each in film], [(0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0)], atol=1e-5)


@pytest.mark.parametrize("name", ["film.mp4", "film.webp", "frames"])
def test_frames_are_streamed(tmp_path, name):
    alive, most = [], []

    def watched(draw, indices):
        for index in indices:
            frame = draw(index)
            if isinstance(frame, bytes):  # cannot be watched, but must be on disk before the next is asked for
                most.append(index - len(list((tmp_path / name).iterdir())))
            else:
                alive.append(weakref.ref(frame))
                most.append(sum(each() is not None for each in alive))
            yield frame

    Film(slider(29), size=SIZE).save(tmp_path / name, map=watched)
    assert len(most) == 30
    assert max(most) <= 3


@pytest.mark.parametrize("name", ["film.gif", "film.webp", "film.mp4"])
@pytest.mark.parametrize("mishap", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_mishap_leaves_the_old_file_and_nothing_else(tmp_path, name, mishap):
    def failing(draw, indices):
        yield from map(draw, indices[:5])
        raise mishap

    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(type(mishap)):
        Film(slider(), size=SIZE).save(tmp_path / name, map=failing)
    assert contents(tmp_path) == {name: b"old"}


def test_mp4_without_the_extra_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(ImportError, match=r"pip install 'engine3d\[video\]'"):
        Film(slider()).save(tmp_path / "film.mp4")


def test_what_cannot_be_filmed_is_refused(tmp_path):
    with pytest.raises(ValueError, match="unknown film format"):
        Film(slider()).save(tmp_path / "film.avi")
    with pytest.raises(ValueError, match="transparent"):
        Film(cube(background="transparent")).save(tmp_path / "film.mp4")
    with pytest.raises(ValueError, match="at least one frame"):
        Film(slider(), frames=[])


def test_a_film_shows_itself_in_a_notebook():
    encoded = Film(slider(), size=SIZE)._repr_html_().split("base64,")[1].removesuffix('">')
    assert Image.open(io.BytesIO(base64.b64decode(encoded))).n_frames == 10


@pytest.mark.parametrize("frames", [60, (0, 60)])
def test_a_count_or_a_span_is_not_mistaken_for_a_list_of_frames(frames):
    with pytest.raises(TypeError, match="range"):
        Film(slider(), frames=frames)
    assert Film(slider(), frames=[0, 60]).frames == [0, 60]
