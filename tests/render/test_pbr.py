"""The `pbr` mode, against the conservation of energy and the formulas of glTF's specification."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import (
    DirectionalLight,
    Environment,
    Material,
    ModeError,
    PointLight,
    TCamera,
    TWorld,
    primitives,
    shading_mode,
)
from support.physical import ball, even, linear_world, square_on
from support.rays import pixel_rays, seen_points
from support.stage import assert_same_picture, card, light_in, pixel_camera, srgb, still_life, unit


@pytest.mark.parametrize("roughness", [0, 0.3, 0.6, 1])
@pytest.mark.parametrize("metallic", [0, 0.5, 1])
def test_a_white_ball_vanishes_in_an_even_environment(metallic, roughness):
    picture, _, inside = ball(
        linear_world(environment=even(), ambient=1), Material(metallic=metallic, roughness=roughness)
    )
    assert_allclose(light_in(picture.color[inside]), 0.5, rtol=0.012 if metallic != 0.5 else 0.17)


@pytest.mark.parametrize("roughness", [0.5, 0.75, 1])
def test_white_rough_metal_keeps_the_energy_of_lights_too(roughness):
    heights = 1 - (2 * np.arange(300) + 1) / 300
    turns = np.arange(300) * np.pi * (3 - 5**0.5)
    directions = np.column_stack(
        [np.sqrt(1 - heights**2) * [np.cos(turns), np.sin(turns)][axis] for axis in (0, 1)] + [heights]
    )
    world = linear_world(lights=[DirectionalLight(each, intensity=0.5 * 4 / 300) for each in directions])
    picture, _, inside = ball(world, Material(metallic=1, roughness=roughness), size=24)
    assert_allclose(light_in(picture.color[inside]), 0.5, rtol=0.1)


def test_without_an_environment_the_ambient_light_is_an_even_surround():
    picture, _, inside = ball(linear_world(ambient=0.6), Material(metallic=1, roughness=0.4))
    assert_allclose(picture.color[inside], 0.6 * 255, atol=1)


def test_a_light_of_1_makes_white_matte_about_white_and_metal_shows_with_no_light_given():
    assert square_on(TWorld(ambient=0, lights=[DirectionalLight((0, 1, 0))]), Material(roughness=1)).min() > 235
    picture, _, inside = ball(TWorld(), Material(metallic=1, roughness=0.1))
    assert picture.color[inside].mean() > 100 and np.ptp(picture.color[inside]) > 100


@pytest.mark.parametrize("roughness", [0.35, 0.7])
def test_a_lit_dielectric_follows_the_specification(roughness):
    towards, color = unit(np.array([0.2, -0.7, 0.8])), np.array([0.8, 0.5, 0.3])
    world = linear_world(lights=[DirectionalLight(-towards, intensity=0.6)])
    picture, camera, inside = ball(world, Material(color, roughness=roughness), size=128)
    normal, to_eye = picture.normals[inside], -unit(pixel_rays(camera)[1])[inside]
    half, squared = unit(to_eye + towards), roughness**4
    lit, seen, mid = (np.maximum((normal * each).sum(axis=1, keepdims=True), 0) for each in (towards, to_eye, half))
    distribution = squared / np.pi / (mid**2 * (squared - 1) + 1) ** 2
    visibility = 0.5 / (
        lit * np.sqrt(squared + (1 - squared) * seen**2) + seen * np.sqrt(squared + (1 - squared) * lit**2)
    )
    fresnel = 0.04 + 0.96 * (1 - (half * to_eye).sum(axis=1, keepdims=True)) ** 5
    reflected = (1 - fresnel) * light_in(255 * color) / np.pi + fresnel * distribution * visibility
    errors = np.abs(picture.color[inside] - srgb(np.pi * 0.6 * lit * reflected))
    assert errors[seen[:, 0] > 0.5].max() < 3 and errors.mean() < 1.5


@pytest.mark.parametrize(
    ("fields", "share"),
    [
        ({}, 0.04),
        ({"ior": 2.4}, (1.4 / 3.4) ** 2),
        ({"reflectance": 0.5}, 0.02),
        ({"reflectance_color": 3}, 0.12),
        ({"ior": 1, "clearcoat": 1}, 0.04),
    ],
)
def test_black_gloss_mirrors_the_share_that_fresnel_gives(fields, share):
    levels = square_on(linear_world(environment=even(2)), Material("black", roughness=0, **fields))
    assert_allclose(levels, srgb(2 * share), atol=1)


def test_sheen_brightens_the_rim_and_adds_no_energy():
    picture, _, inside = ball(linear_world(environment=even()), Material(0, sheen="white", reflectance=0))
    row = picture.color[32, inside[32], 0]
    assert row[0] > row[len(row) // 2] + 40
    picture, _, inside = ball(linear_world(environment=even()), Material(sheen="white"))
    assert_allclose(light_in(picture.color[inside]), 0.5, rtol=0.02)


def neutral(color):
    """Khronos PBR Neutral, by its specification."""
    least = color.min()
    color = color - (least - 6.25 * least**2 if least < 0.08 else 0.04)
    if (peak := color.max()) <= 0.76:
        return color
    new_peak = 1 - 0.24**2 / (peak + 0.24 - 0.76)
    kept = 1 / (0.15 * (peak - new_peak) + 1)
    return color * new_peak / peak * kept + new_peak * (1 - kept)


@pytest.mark.parametrize("exposure", [0.02, 0.4, 1, 3, 50])
@pytest.mark.parametrize("color", [(1, 1, 1), (0.9, 0.5, 0.1), (0.03, 0.2, 0.3)])
def test_exposure_and_the_tone_curve_act_on_linear_light(color, exposure):
    light = light_in(np.multiply(color, 255)) * exposure
    for material in (Material(color, unlit=True, mode="pbr"), Material(0, emissive=color, reflectance=0)):
        assert_allclose(square_on(TWorld(exposure=exposure), material)[0], srgb(neutral(light)), atol=0.8)
    glowing = Material(0, emissive=color, emissive_strength=exposure)
    assert_allclose(square_on(linear_world(), glowing)[0], srgb(light), atol=0.8)


def test_an_inverse_square_light_weakens_with_distance():
    world = linear_world(lights=[PointLight((0.5, 10 - 4, -0.5), intensity=8, inverse_square=True)])
    assert_allclose(square_on(world, Material(reflectance=0)), srgb(8 / 4**2), atol=1)


def test_classic_modes_keep_their_pixels_beside_pbr_under_any_environment():
    world, camera = still_life()
    before = camera.render(world)
    world.environment, world.exposure = Environment(intensity=3), 0.2
    added = world.add(primitives.sphere(0.4), position=(-2, -2, 0), material=Material(metallic=1))
    after = camera.render(world)
    assert_array_equal(after.color[after.ids != added.id], before.color[after.ids != added.id])


def test_a_classic_mode_does_not_glow_all_over_for_want_of_the_emissive_map():
    world = TWorld(ambient=0, lights=[])
    world.add(card(0, 0, 1, 1), material=Material(emissive=1, maps={"emissive": [[0]]}), mode="phong")
    assert not pixel_camera(1, 1).render(world).color.any()


def test_a_mirror_shows_the_panorama_where_the_law_of_reflection_says():
    panorama = np.zeros((32, 64, 3))
    panorama[:, 32:, 0], panorama[:16, :, 1] = 1, 1  # red towards +X, and green above
    picture, camera, inside = ball(linear_world(environment=Environment(panorama)), Material(metallic=1, roughness=0))
    rays, normals = unit(pixel_rays(camera)[1]), unit(seen_points(camera, picture.depth))
    mirrored = (rays - 2 * normals * (rays * normals).sum(axis=-1, keepdims=True))[..., [0, 2]]
    clear = inside & (np.abs(mirrored).min(axis=-1) > 0.5)
    assert clear.sum() > 200
    assert_allclose(light_in(picture.color[clear][:, :2]), mirrored[clear] > 0, atol=0.1)


def test_a_users_mode_can_be_pbr_itself():
    from engine3d.modes.pbr import shade

    shading_mode(name="copied", per_sample=False)(lambda pixel: shade(pixel))
    world, camera = still_life()
    world.find("ring").material = Material("gold", metallic=1, roughness=0.3, clearcoat=1, maps={"occlusion": [[99]]})
    built_in = camera.render(world, antialias=True, shadows=True)
    world.find("ring").mode = "copied"
    assert_same_picture(camera.render(world, antialias=True, shadows=True), built_in)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda pixel: pixel.map("roughness"), "there is no map 'roughness'"),
        (lambda pixel: pixel.material.gloss, "has no 'gloss'"),
        (lambda pixel: pixel.only_if(pixel.depth, lambda: 1.0, 0.0), "that the whole material shares"),
    ],
)
def test_a_mistake_in_a_physical_mode_is_explained(function, words):
    shading_mode(name="wrong")(function)
    world = TWorld()
    world.add(primitives.cube(), mode="wrong")
    with pytest.raises(ModeError, match=words):
        TCamera(size=(4, 4)).render(world)
