import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d import DirectionalLight, Environment, Film, TCamera, TPath, Tracing, TWorld, primitives

NOISY = Tracing(samples=1, denoise=False)
CAMERA = TCamera((0, -4, 3), (0, 0, 0), size=(32, 24))


def scene():
    world = TWorld(environment=Environment(), lights=[DirectionalLight((1, 0, -1))])
    world.add(primitives.plane(50))
    world.add(primitives.sphere(), position=(0, 0, 1))
    return world


def test_a_still_view_keeps_its_noise_and_is_the_camera_s_own_picture():
    first, second = Film(scene(), CAMERA, frames=[0, 1], turntable=False, trace=NOISY)
    assert_array_equal(first.linear, second.linear)
    assert_array_equal(first.linear, CAMERA.trace(scene(), samples=1).linear)


def test_noise_does_not_stick_to_the_screen_but_rests_with_the_camera():
    creeping = TPath().key(0, position=(0, -4, 3)).key(1, position=(1e-5, -4, 3))
    film = Film(scene(), CAMERA.replace(path=creeping), frames=[0, 1, 2], trace=NOISY)
    before, after, at_rest = (picture.color.astype(int) for picture in film)
    assert np.mean(np.abs(before - after) > 4) > 0.3
    assert_array_equal(after, at_rest)


def test_a_frame_depends_on_no_other():
    film = Film(scene(), CAMERA, frames=range(3), turntable=True, trace=2)
    assert_array_equal(pickle.loads(pickle.dumps(film))[2].linear, [*film][2].linear)


def test_shadows_can_be_left_to_each_light():
    cast, left = (Film(scene(), CAMERA, frames=[0], trace=NOISY, **more)[0] for more in ({}, {"shadows": None}))
    assert cast.linear.sum() < 0.99 * left.linear.sum()


@pytest.mark.parametrize("on_frame", [None, lambda frame: None])
@pytest.mark.parametrize("to", ["png", "hdr", "exr"])
def test_resuming_notices_the_settings_and_a_shorter_film_clears_up(tmp_path, to, on_frame):
    def saved(trace, count=2):
        Film(scene(), CAMERA, frames=range(count), on_frame=on_frame, trace=trace).save(tmp_path, to=to, resume=True)
        return {file.name: file.stat().st_ino for file in tmp_path.iterdir()}

    first = saved(1)
    assert saved(Tracing(1)) == first and sorted(first) == [f"0000.{to}", f"0001.{to}"]
    assert not saved(Tracing(1, seed=1)).items() & first.items()
    assert list(saved(1, count=1)) == [f"0000.{to}"]


def test_linear_frames_need_tracing_and_a_folder(tmp_path):
    with pytest.raises(ValueError, match="only a traced picture"):
        Film(scene(), CAMERA).save(tmp_path / "frames", to="exr")
    with pytest.raises(ValueError, match="need a folder"):
        Film(scene(), CAMERA, trace=1).save(tmp_path / "x.gif", to="exr")
    with pytest.raises(TypeError, match="trace must be"):
        Film(scene(), CAMERA, trace="yes")
    assert not any(tmp_path.iterdir())
