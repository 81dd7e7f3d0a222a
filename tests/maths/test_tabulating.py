"""A map that is interpolated from a lattice, against the map itself."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d.maths.tabulating import tabulated


def with_a_fold(places):
    """It is smooth in the middle, has an endless slope at a radius of 150, and is NaN beyond that."""
    with np.errstate(invalid="ignore"):
        return places * (2 - np.sqrt(1 - np.square(places / 150).sum(axis=-1, keepdims=True)))


@pytest.mark.parametrize("size", [(1, 1), (8, 16), (333, 201)])
def test_every_pixel_is_close_to_the_map(size):
    first = np.array([-140.5, -40.25])
    expected = with_a_fold(np.dstack(np.meshgrid(*map(np.arange, size))) + first)
    assert_allclose(np.moveaxis(tabulated(with_a_fold, first, size, 1e-3), 0, -1), expected, rtol=0, atol=5e-3)


def test_where_it_is_smooth_few_pixels_are_worked_out():
    asked = []
    tabulated(lambda places: asked.append(places.size // 2) or with_a_fold(places), np.full(2, -40), (80, 80), 1e-3)
    assert sum(asked) < 80 * 80 / 20
