"""Prefiltered light agrees with integrals over the sphere."""

import gc
import weakref
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import Environment
from engine3d.pipeline.flatten.environment import environment_fields
from support.environments import integrated, light_along, scattered_directions, solid_angles, texel_directions

AXES = np.vstack([np.eye(3), -np.eye(3)])
SUNS = {"on the horizon and the seam": (127, 0), "halfway up": (70, 333), "near a pole": (250, 100)}


@cache
def ramps():
    """Red, green and blue rise along X, Y and Z."""
    return Environment(1 + texel_directions(256, 128))


@cache
def sunny(where):
    """One texel gives as much light as all the others together."""
    pixels = np.ones((256, 512))
    pixels[SUNS[where]] += 4 * np.pi / solid_angles(512, 256)[SUNS[where]]
    return Environment(pixels)


@pytest.mark.parametrize("roughness", [0, 0.05, 0.13, 0.4, 0.9, 1, None])
def test_an_even_environment_gives_its_own_light_times_its_intensity(roughness):
    environment = Environment(np.full((40, 50, 3), (1, 0.5, 300.0)), intensity=2)

    assert_allclose(light_along(environment, scattered_directions(999), roughness) / (2, 1, 600), 1, rtol=1e-4)


@pytest.mark.parametrize("lane_count", [4, 8, 16])
def test_a_mirror_shows_each_direction_with_no_seam(lane_count):
    directions = np.vstack([AXES, scattered_directions(20_000)])

    assert_allclose(light_along(ramps(), directions, 0, lane_count), 1 + directions, atol=0.006)


def test_the_cosine_weighted_mean_of_a_ramp_is_two_thirds_as_steep():
    normals = np.vstack([AXES, scattered_directions(5000)])

    assert_allclose(light_along(ramps(), normals), 1 + normals * 2 / 3, atol=0.01)


def test_rotation_is_counter_clockwise_from_above():
    turned = ramps().replace(rotation=90)

    assert_allclose(light_along(turned, [(0, 1, 0), (-1, 0, 0)], 0), [(2, 1, 1), (1, 2, 1)], atol=0.005)
    assert_allclose(light_along(turned, [(0, 1, 0)]), [(5 / 3, 1, 1)], atol=0.01)


@pytest.mark.parametrize("where", SUNS)
@pytest.mark.parametrize("roughness", [0.2, 0.3, 0.5, 0.75, 1])
def test_the_light_round_a_sun_is_the_ggx_integral(where, roughness):
    sun = texel_directions(512, 256)[SUNS[where]]
    directions = sun + scattered_directions(40) * np.geomspace(0.01, 3, 40)[:, None]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)

    light = light_along(sunny(where), directions, roughness)

    ratios = light / integrated(sunny(where).panorama.pixels, directions, roughness)
    assert abs(ratios - 1).mean() < 0.07 and abs(ratios - 1).max() < 0.2


@pytest.mark.parametrize("where", list(SUNS)[:2])
@pytest.mark.parametrize("roughness", [0, 0.07, 0.12, 0.3, 0.6, None])
def test_a_sun_keeps_its_energy_and_casts_no_darkness(where, roughness):
    light = light_along(sunny(where), texel_directions(1400, 700), roughness)[..., 0]

    assert np.average(light, weights=solid_angles(1400, 700)) == pytest.approx(2, rel=0.03)
    assert light.min() > 0.99


def test_a_mirror_resolves_stripes_of_a_degree():
    stripes = np.tile(np.arange(2048) // 6 % 2, (1024, 1)).astype(float)
    middles = texel_directions(2048, 1024)[300:724:50, 3::6]

    assert_allclose(light_along(Environment(stripes), middles, 0)[..., 0], stripes[300:724:50, 3::6], atol=0.1)


def test_the_maps_are_shared_by_all_environments_of_a_panorama_and_die_with_it():
    environment = Environment(np.ones((2, 4)))
    texels = weakref.ref(environment_fields(environment)["texels"])

    assert environment_fields(environment.replace(rotation=5, intensity=2))["texels"] is texels()
    del environment
    gc.collect()
    assert texels() is None


def test_the_studio_is_grey_and_lights_a_white_object_most_from_above():
    light = light_along(Environment(), np.vstack([AXES[[2, 5]], texel_directions(36, 1)[0]]))

    assert not np.ptp(light, axis=1).any()
    above, below, *sides = light[:, 0]
    assert 0.75 < above < 0.85 and 0.2 < below < 0.3 and 0.43 < min(sides) < max(sides) < 0.7


@pytest.mark.parametrize("roughness", [0.15, 0.25, 0.35, 0.45, 0.7, 1])
def test_the_studio_blurs_as_its_mirror_image_would(roughness):
    mirrored, directions = light_along(Environment(), texel_directions(400, 200), 0), scattered_directions(150)

    errors = abs(light_along(Environment(), directions, roughness) / integrated(mirrored, directions, roughness) - 1)

    assert errors.mean() < 0.06 and errors.max() < 0.2
