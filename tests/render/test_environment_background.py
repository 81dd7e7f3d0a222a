"""An environment as a background shows what lies along each pixel's ray."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Environment
from engine3d.maths.srgb import srgb_from_linear
from support.environments import background, integrated, light_along, texel_directions

RAMPS = Environment(0.5 + 0.4 * texel_directions(128, 64))
NOISE = Environment(np.random.default_rng(0).random((256, 512, 3)) ** 4)


def assert_shows(image, light, levels):
    assert_allclose(image[..., :3], srgb_from_linear(light) * 255, atol=levels)
    assert not image[..., 3].any()


@pytest.mark.parametrize("forward", [(0, 1, 0), (0, -1, 0), (1, 2, -1), (0, 0, 1), (0, 0, -1)])
@pytest.mark.parametrize("focal", [12, 500])
def test_each_pixel_shows_its_direction_across_the_seam_and_the_poles(forward, focal):
    image, rays = background(RAMPS, forward, focal=focal)

    assert_shows(image, 0.5 + 0.4 * rays, levels=1.2)


def test_it_is_turned_and_dimmed_and_exposed():
    image, rays = background(RAMPS.replace(rotation=90, intensity=0.25), (1, 1, 0), exposure=2)

    assert_shows(image, (0.5 + 0.4 * rays[..., [1, 0, 2]] * (1, -1, 1)) / 2, levels=1)


def test_magnified_it_passes_through_each_texel():
    image, _ = background(NOISE, texel_directions(512, 256)[90, 400], focal=2000)

    assert_shows(image[10, 16], NOISE.panorama.pixels[90, 400], levels=2)


def test_a_sun_has_no_rings():
    pixels = np.full((32, 64), 0.2)
    pixels[16, 32] = 1e5

    image, rays = background(Environment(pixels), sun := texel_directions(64, 32)[16, 32], focal=40)

    assert_shows(image[rays @ sun < np.cos(1.5 * np.pi / 32)], 0.2, levels=1)
    assert image[..., :3].min() >= 123


def test_minified_a_chequer_is_grey():
    image, _ = background(Environment(np.indices((512, 1024)).sum(axis=0) % 2.0), (1, 2, 1), focal=50)

    assert_shows(image, 0.5, levels=2)


@pytest.mark.parametrize("blur", [0.25, 0.6, 1])
def test_blurred_it_is_the_ggx_integral(blur):
    pixels = (texel_directions(256, 128) > 0.3) * 0.8 + 0.1

    image, rays = background(Environment(pixels, blur=blur), (1, 1, 1))

    assert_shows(image[10], integrated(pixels, rays[10], blur), levels=4)


def test_blur_sets_in_gradually():
    contrasts = [
        background(NOISE.replace(blur=blur), (0, 1, 0), focal=300)[0][..., 0].std() for blur in np.arange(14) / 100
    ]

    assert contrasts[1] > 0.95 * contrasts[0] > 2 * contrasts[-1]
    assert (np.diff(contrasts) < 0).all() and (np.diff(contrasts) > -0.2 * contrasts[0]).all()


@pytest.mark.parametrize("blur", [0, 0.2, 0.7])
def test_the_studio_shows_as_a_surface_reflects_it(blur):
    image, rays = background(Environment(intensity=0.3, blur=blur), (-1, -1, 1))

    assert_shows(image, light_along(Environment(intensity=0.3), rays, blur), levels=6)


def test_an_orthographic_view_shows_it_through_a_lens_of_45_degrees_at_any_zoom():
    perspective, _ = background(RAMPS, (1, 1, 0), focal=16.5 / np.tan(np.radians(22.5)))

    wide, close = (background(RAMPS, (1, 1, 0), focal=focal, orthographic=True)[0] for focal in (0.01, 900))

    assert_array_equal(wide, close)
    assert_allclose(wide.astype(int), perspective, atol=1)
