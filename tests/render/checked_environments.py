"""Panoramas of any shape, read along any direction. test_bounds_checks.py runs these with checks on."""

from itertools import product

import numpy as np
import pytest

from engine3d import Environment, set_threads
from engine3d.pipeline.flatten.environment import environment_fields
from support.environments import background, light_along

SIZES = [(1, 1), (1, 2), (2, 1), (3, 3), (90, 7), (5, 131)]
EXTREMES = [0, -0.0, 1, -1, 1e-40, 3e38, np.inf, -np.inf, np.nan]


def random_environment(size):
    return Environment(np.random.default_rng(size).uniform(0.2, 0.8, (*size, 3)), rotation=1e9)


@pytest.mark.parametrize("size", [*SIZES, None])
def test_any_direction_and_roughness_give_some_of_the_light_that_is_there(size):
    environment = random_environment(size) if size else Environment()
    cases = np.array(list(product(EXTREMES, repeat=4)))

    for roughness in (cases[:, 3], None):
        light = light_along(environment, cases[:, :3], roughness)
        assert (0.19 < light.min() <= light.max() < 0.81) if size else (0.05 < light.min() <= light.max() < 3)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("blur", [0, 0.03, 1])
def test_any_view_shows_some_of_the_light_that_is_there(size, blur):
    environment = random_environment(size).replace(blur=blur)

    for forward, focal, picture in product(
        [(0, 0, 1), (0, 0, -1), (0, -1, 0)], [1e-45, 0.3, 9, 1e30], [(1, 1), (19, 5)]
    ):
        colors = background(environment, forward, picture, focal)[0][..., :3]
        assert 120 < colors.min() <= colors.max() < 235  # the sRGB of 0.2 and 0.8


def test_the_brightest_light_stays_finite():
    environment = Environment(np.full((4, 8), 3e38))

    assert np.isfinite(environment_fields(environment)["texels"]).all()
    assert (background(environment, (0, 1, 0))[0][..., :3] == 255).all()


def test_nothing_depends_on_the_threads():
    def made_by(count):
        set_threads(count)
        environment = random_environment((100, 200))
        return environment_fields(environment)["texels"], background(environment, (1, 2, 3), (301, 200))[0]

    try:
        np.testing.assert_equal(made_by(1), made_by(5))
    finally:
        set_threads(None)
