"""Panoramas hold linear light, from arrays and from files; files of linear light also serve as textures."""

import io
import pickle
import subprocess
import sys

import numpy as np
import OpenEXR
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import Environment, Texture
from engine3d.film.fingerprints import fingerprint
from engine3d.scene.panorama import Panorama, panorama_size
from support.high_range import exr_file, hdr_file

SRGB_128 = 0.21586  # the light of level 128


def exact_light(height=6, width=300):
    """Values that both formats hold exactly, with runs in them."""
    random = np.random.default_rng(width)
    light = random.integers(128, 256, (height, width, 3)) * 2.0 ** random.integers(-12, 4, (height, width, 1))
    light[1, 3:], light[2, :2] = light[1, 3], 0
    return light.astype(np.float32)


def test_an_environment_is_the_studio_unless_it_is_given_a_panorama(tmp_path):
    (file := tmp_path / "sky.hdr").write_bytes(hdr_file(exact_light()))
    panorama = Environment(file).panorama

    assert Environment().panorama is None
    assert (panorama.name, panorama.encoded, panorama.size) == ("sky.hdr", file.read_bytes(), (300, 6))
    assert Environment(panorama).panorama is panorama
    assert Panorama(panorama, name="noon").name == "noon"


@pytest.mark.parametrize("shape", [(1, 1), (1, 2, 3), (5, 3, 4), (2, 9, 1)])
def test_floats_are_linear_and_whole_numbers_are_srgb(shape):
    floats, levels = Panorama(np.full(shape, 40.0)), Panorama(np.full(shape, 128, np.uint8))

    assert (floats.pixels.shape, floats.pixels.dtype, floats.encoded) == ((*shape[:2], 3), np.float32, None)
    assert_array_equal(floats.pixels, 40)
    assert_allclose(levels.pixels, SRGB_128, rtol=1e-4)


def test_ordinary_images_are_srgb():
    image = Image.new("RGB", (4, 2), (255, 128, 0))
    image.save(file := io.BytesIO(), "PNG")

    assert panorama_size(file.getvalue()) == (4, 2)
    for source in (image, Texture(image), file.getvalue()):
        assert_allclose(Panorama(source).pixels[1, 3], (1, SRGB_128, 0), rtol=1e-4)


def test_bad_texels_are_mended_in_a_copy_that_cannot_change():
    given = np.array([[np.nan, -3, -np.inf, np.inf, 500, 1e300]])

    pixels = Panorama(given).pixels

    assert_array_equal(pixels[0, :, 0], [0, 0, 0, 500, 500, 500])
    assert np.isnan(given[0, 0]) and not pixels.flags.writeable


@pytest.mark.parametrize("source", [np.ones(3), np.ones((0, 4)), np.ones((2, 2, 2)), 5, b"", b"no image", [["a"]]])
def test_what_is_no_image_is_refused_by_name(source):
    with pytest.raises(ValueError, match="panorama"):
        Environment(source)


@pytest.mark.parametrize(("width", "run_length"), [(300, True), (8, True), (300, False), (4, False)])
def test_radiance_files_are_read_exactly(width, run_length):
    light = exact_light(width=width)
    header = "#?RGBE\n# a comment\nGAMMA=1\nEXPOSURE= 2.0\nFORMAT=32-bit_rle_rgbe\n"

    assert_array_equal(Panorama(hdr_file(light, run_length=run_length, header=header)).pixels, light)


def test_a_radiance_pixel_is_its_bytes_over_256_times_2_to_its_exponent_less_128():
    data = b"#?RADIANCE\r\n\r\n-Y 1 +X 2\r\n" + bytes([128, 64, 0, 131, 9, 9, 9, 0])

    assert Panorama(data).pixels.tolist() == [[[4, 2, 0], [0, 0, 0]]]


@pytest.mark.parametrize(
    ("axes", "stored"),
    [
        (("+Y", "+X"), np.flipud),
        (("-Y", "-X"), np.fliplr),
        (("+X", "+Y"), lambda light: np.rot90(light, -1)),
        (("-X", "-Y"), np.rot90),
    ],
)
def test_radiance_scanlines_may_run_any_way(axes, stored):
    data = hdr_file(stored(light := exact_light(9, 20)), axes=axes)

    assert panorama_size(data) == (20, 9)
    assert_array_equal(Panorama(data).pixels, light)


@pytest.mark.parametrize("kind", [np.float16, np.float32])
@pytest.mark.parametrize("compression", [OpenEXR.ZIP_COMPRESSION, OpenEXR.PIZ_COMPRESSION])
def test_openexr_files_are_read_exactly(kind, compression):
    light = exact_light()
    data = exr_file({"RGBA": np.dstack([light, light[..., 0]]).astype(kind)}, compression=compression)

    assert panorama_size(data) == (300, 6)
    assert_array_equal(Panorama(data).pixels, light)


@pytest.mark.parametrize(
    ("channels", "color"),
    [
        ({"Y": 3, "Z": 9}, (3, 3, 3)),
        ({"height": 2}, (2, 2, 2)),
        ({f"{layer}.{part}": k for k, layer in enumerate(["View.AO", "View.Combined"]) for part in "RGB"}, (1, 1, 1)),
        ({"R": 1, "G": 2, "B": 3, "A.R": 7, "A.G": 7, "A.B": 7}, (1, 2, 3)),
    ],
)
def test_the_colours_are_found_among_openexr_channels(channels, color):
    data = exr_file({name: np.full((2, 4), value, np.float32) for name, value in channels.items()})

    assert_array_equal(Panorama(data).pixels[1, 2], color)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"#?RADIANCE\n\n-Y 0 +X 4\n", "gives no size"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nabcd", "save it as RGBE"),
        (b"#?RADIANCE\n\n-Y 90000 +X 90000\n", "too large"),
        (b"#?RADIANCE\n\n-Y 1 +X 8\n\2\2\0\x08\xff\1", "damaged"),
        (exr_file({"U": np.ones((2, 2), "f4"), "V": np.ones((2, 2), "f4")}), "which are U, V"),
        (exr_file({"Y": np.ones((12, 2), "f4")}, envmap=OpenEXR.ENVMAP_CUBE), "cube map"),
    ],
    ids=["empty", "XYZE", "huge", "overlong run", "no colours", "cube"],
)
def test_a_file_that_cannot_be_used_says_why(data, message):
    with pytest.raises(ValueError, match=message):
        Panorama(data)


@pytest.mark.parametrize(("names", "side", "message"), [("Y", 90000, "too large"), ("RGBUVW", 16000, "many")])
def test_an_openexr_header_that_promises_gigabytes_is_refused(names, side, message):
    data = exr_file({name: np.ones((2, 2), "f4") for name in names})
    window = b"dataWindow\0box2i\0" + np.array([16, 0, 0, 1, 1], "<i4").tobytes()
    data = data.replace(window, window[:-8] + np.array([side, side], "<i4").tobytes()) + bytes(1 << 16)

    with pytest.raises(ValueError, match=message):
        Panorama(data)


@pytest.mark.parametrize("write", [hdr_file, lambda light: exr_file({"RGB": light})])
def test_a_file_that_is_cut_short_is_refused(write):
    data = write(exact_light())

    for length in (5, 30, 200, len(data) // 2, len(data) - 1):
        for kind in (Panorama, Texture):
            with pytest.raises(ValueError, match="not a readable image"):
                kind(data[:length])


def test_as_textures_they_are_srgb_and_cut_off_at_white():
    light = np.array([[[8, 0.25, 0]]], np.float32)
    premultiplied = np.array([[[0.5, 0.125, np.nan, 0.5]]], np.float32)

    for data in (hdr_file(light, run_length=False), exr_file({"RGB": light})):
        assert Texture(data).pixels.tolist() == [[[255, 137, 0, 255]]]
    assert Texture(exr_file({"RGBA": premultiplied})).pixels.tolist() == [[[255, 137, 0, 128]]]


@pytest.mark.parametrize("source", [exact_light(), hdr_file(exact_light())], ids=["array", "file"])
def test_pickles_and_fingerprints_hold_the_light_and_no_cache(source):
    environment = Environment(Panorama(source, name="sky"), rotation=30)
    before = fingerprint(environment), pickle.dumps(environment)
    environment.panorama.cache["made"] = lambda: None

    copy = pickle.loads(before[1])

    assert (fingerprint(environment), pickle.dumps(environment)) == before
    assert fingerprint(copy) == before[0] != fingerprint(environment.replace(panorama=exact_light() * 2))
    assert copy.panorama.name == "sky"
    assert_array_equal(copy.panorama.pixels, exact_light())


def test_a_file_is_decoded_once_until_it_changes(tmp_path):
    (file := tmp_path / "sky.hdr").write_bytes(hdr_file(exact_light()))
    cache = Panorama(file).cache

    assert Panorama(file).cache is cache
    file.write_bytes(hdr_file(exact_light() * 2))
    assert_array_equal(Panorama(file).pixels, exact_light() * 2)


def test_a_radiance_file_needs_neither_openexr_nor_the_compiler():
    data = hdr_file(np.ones((1, 1, 3)), run_length=False)
    code = (
        f"import sys, engine3d; engine3d.Environment({data!r}); assert not {{'OpenEXR', 'llvmlite'}} & {{*sys.modules}}"
    )

    subprocess.run([sys.executable, "-c", code], check=True)
