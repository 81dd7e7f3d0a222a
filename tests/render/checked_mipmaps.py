"""Mipmaps are box-filtered, bordered and bled. test_bounds_checks.py runs these with checks on."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Texture, set_threads
from engine3d.pipeline.flatten import mipmaps

SIZES = [(1, 1), (1, 7), (9, 1), (2, 2), (16, 16), (37, 101), (300, 201)]


def random_texture(height, width, has_alpha, **options):
    random = np.random.default_rng(height * width)
    pixels = random.integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = pixels[..., 3] * (random.random((height, width)) < 0.2) if has_alpha else 255
    return Texture(pixels, **options)


def levels_of(texture):
    """With their borders, and the top row first."""
    return [texels[::-1] for texels in mipmaps.Mipmaps(texture, is_cut_out=texture.has_alpha)._texels]


def assert_is_box_mean(level, source):
    def boxes(size, source_size):
        box_of = -(-(2 * np.arange(source_size) + 1) * size // (2 * source_size)) - 1  # that holds each centre
        return (box_of == np.arange(size)[:, None]).astype(float)

    down, across = map(boxes, level.shape[:2], source.shape[:2])
    alpha = source[..., 3].astype(float)
    weight, shows = down @ alpha @ across.T, level[..., 3] > 0
    assert_allclose(level[..., 3], weight / np.outer(down.sum(axis=1), across.sum(axis=1)), atol=0.501)
    for channel in range(3):
        sums = down @ (alpha * source[..., channel]) @ across.T
        assert_allclose(level[..., channel][shows], sums[shows] / weight[shows], atol=0.501)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("has_alpha", [False, True])
def test_each_level_is_the_mean_of_the_one_before_weighted_by_alpha(size, has_alpha):
    texture = random_texture(*size, has_alpha)

    levels = [level[1:-1, 1:-1] for level in levels_of(texture)]

    halved = [tuple(max(side >> k, 1) for side in size) for k in range(max(size).bit_length())]
    assert [level.shape[:2] for level in levels] == halved
    for source, level in pairwise([texture.pixels, *levels]):
        assert_is_box_mean(level, source)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("wrap", "padding"), [("repeat", "wrap"), ("clamp", "edge"), ("mirror", "edge")])
def test_the_border_goes_on_as_the_texture_wraps(size, wrap, padding):
    for level in levels_of(random_texture(*size, False, wrap=wrap)):
        assert_array_equal(level, np.pad(level[1:-1, 1:-1], ((1, 1), (1, 1), (0, 0)), padding))


@pytest.mark.parametrize("size", SIZES)
def test_a_clear_texel_takes_the_colour_of_a_neighbour_that_shows_or_keeps_its_own(size):
    texture = random_texture(*size, True, filter="nearest")
    unbled = np.pad(texture.pixels, ((1, 1), (1, 1), (0, 0)), "wrap")
    around = np.lib.stride_tricks.sliding_window_view(np.pad(unbled, ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1))

    (level,) = levels_of(texture)

    shows, matches = around[:, :, 3] > 0, (around[:, :, :3] == level[..., :3, None, None]).all(axis=2)
    takes = (unbled[..., 3] == 0) & shows.any(axis=(2, 3))
    assert (shows & matches).any(axis=(2, 3))[takes].all()
    assert not level[takes, 3].any()
    assert_array_equal(level[~takes], unbled[~takes])


def test_a_texture_that_is_too_wide_is_scaled_down(monkeypatch):
    monkeypatch.setattr(mipmaps, "_LARGEST_SIDE", 16)
    texture = random_texture(5, 77, True)

    level = levels_of(texture)[0][1:-1, 1:-1]

    assert level.shape == (5, 16, 4)
    assert_is_box_mean(level, texture.pixels)


def test_the_levels_do_not_depend_on_the_threads():
    texture = random_texture(700, 513, True)
    try:
        set_threads(1)
        alone = levels_of(texture)
        set_threads(5)
        np.testing.assert_equal(levels_of(texture), alone)
    finally:
        set_threads(None)
