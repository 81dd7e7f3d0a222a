import io
import pickle

import numpy as np
import OpenEXR
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Environment, Material, TCamera, TFixedView, Tracing, TWorld, primitives
from engine3d.scene import rgbe

CAMERA = TCamera((1, -5, 2), (0, 0, 0), size=(33, 21))


def lamp(strength=3.0, background="black"):
    world = TWorld(background=background, ambient=0)
    world.default_lights = False
    world.add(primitives.sphere(), material=Material("black", emissive=(1, 0, 0), emissive_strength=strength))
    return world


def channels(picture):
    parts = OpenEXR.File(io.BytesIO(picture.encode("exr")), separate_channels=True).channels()
    return {name: channel.pixels for name, channel in parts.items()}


@pytest.mark.parametrize("strength", [1e-9, 3, 1e6])
@pytest.mark.parametrize("suffix, tolerance", [("exr", 0), ("hdr", 0.004)])
def test_a_file_holds_the_light_whatever_its_strength(tmp_path, strength, suffix, tolerance):
    picture = CAMERA.trace(lamp(strength), samples=2)
    picture.save(file := tmp_path / f"x.{suffix}")
    read = Environment(file).panorama.pixels
    assert_allclose(read, picture.linear, rtol=tolerance)
    assert_allclose(read[10, 16], (strength, 0, 0), rtol=0.01)


def test_radiance_pixels_share_the_exponent_of_the_brightest_channel():
    light = np.array([[(1, 0.5, 0.25), (0.9999, 0, 0)], [(0, 0, 0), (-1, 1e-45, 0)], [(3e38, 0, 0), (6, 0, 3)]], "f4")
    header, _, pixels = rgbe.written(light, "").partition(b"-Y 3 +X 2\n")
    assert header.startswith(b"#?RADIANCE\n")
    assert list(pixels) == [128, 64, 32, 129, 128, 0, 0, 129, *[0] * 8, 255, 0, 0, 255, 192, 0, 96, 131]


def test_exr_light_is_multiplied_by_its_alpha():
    found = channels(CAMERA.trace(lamp(background="transparent"), samples=16, denoise=False))
    assert np.count_nonzero((found["A"] > 0.1) & (found["A"] < 0.9)) > 10
    assert_allclose(found["R"], 3 * found["A"], atol=0.02)
    assert "A" not in channels(CAMERA.trace(lamp(), samples=1))


def test_what_a_format_cannot_hold_is_refused_and_the_old_file_kept(tmp_path):
    (file := tmp_path / "x.hdr").write_text("old")
    with pytest.raises(ValueError, match="only a traced picture"):
        CAMERA.render(lamp()).save(file)
    with pytest.raises(ValueError, match="transparent background; use EXR"):
        CAMERA.trace(lamp(background="transparent"), samples=1).save(file)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_fixed_view_traces_and_its_picture_pickles():
    picture = pickle.loads(pickle.dumps(TFixedView(CAMERA).trace(lamp(), samples=3)))
    assert picture.samples == 3 and np.isfinite(picture.depth[10, 16])
    assert_array_equal(picture.linear, CAMERA.trace(lamp(), samples=3).linear)


def test_an_aperture_may_be_a_share_and_the_focus_a_pixel():
    world = lamp()
    depth = float(CAMERA.render(world).depth[8, 17])
    by_pixel = CAMERA.trace(world, samples=4, aperture="25%", focus=(17, 8)).linear
    assert_array_equal(by_pixel, CAMERA.trace(world, samples=4, aperture=depth / 4, focus=depth).linear)
    on_nothing = CAMERA.trace(world, samples=4, aperture="25%", focus=(0, 0)).linear
    assert_array_equal(on_nothing, CAMERA.trace(world, samples=4, aperture=CAMERA.distance / 4).linear)
    with pytest.raises(ValueError, match="outside a picture of 33 × 21"):
        CAMERA.trace(world, aperture=1, focus=(33, 0))


@pytest.mark.parametrize("wrong", [{"aperture": "3"}, {"aperture": "-1%"}, {"aperture": "nan%"}, {"focus": (1, 2, 3)}])
def test_a_wrong_lens_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Tracing(**wrong)
