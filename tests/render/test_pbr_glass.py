"""Glass, against the laws of Snell and Beer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import (
    Environment,
    Material,
    TCamera,
    TFixedView,
    TWorld,
    primitives,
)
from support.physical import linear_world
from support.stage import assert_same_picture, light_in, srgb, still_life

GLASS = {"metallic": 0, "roughness": 0, "transmission": 1, "reflectance": 0}


def through_glass(material, background=(0.7, 0.5, 0.3), scale=1.0, **fields):
    world = TWorld(ambient=0, lights=[], background=background, **fields)
    world.add(primitives.plane(2 / scale), material=material, rotation=(90, 0, 0), scale=scale)
    return TCamera(fov=10, size=(9, 9)).render(world)


@pytest.mark.parametrize("fields", [{}, {"exposure": 4}, {"tone_curve": "none"}])
def test_clear_glass_leaves_what_is_behind_as_it_is(fields):
    assert_allclose(through_glass(Material(**GLASS), **fields).color[4, 4], np.multiply((0.7, 0.5, 0.3), 255), atol=1.5)


@pytest.mark.parametrize("scale", [1, 3])
def test_a_volume_absorbs_by_beers_law(scale):
    material = Material(**GLASS, thickness=0.5, attenuation_color=(1, 0.8, 0.5), attenuation_distance=0.75)
    left = light_in(np.multiply((1, 0.8, 0.5), 255)) ** (0.5 * scale / 0.75)
    assert_allclose(
        through_glass(material, 0.9, scale, tone_curve="none").color[4, 4], srgb(light_in(0.9 * 255) * left), atol=1.5
    )


@pytest.mark.parametrize(("ior", "thickness"), [(1.5, 1), (2.4, 0.6), (1.5, 0)])
def test_a_volume_shifts_the_view_by_snells_law(ior, thickness):
    world = linear_world()
    world.add(primitives.plane(20), material=Material(**GLASS, ior=ior, thickness=thickness), position=(0, 0, 1))
    world.add(primitives.plane(20), position=(10, 0, 0), mode="textmap")  # white from x = 0 on
    camera = TCamera((-5, 0, 5), ortho_height=2, size=(10, 200))
    rows = (camera.render(world).color[:, 5, 0] / 255).sum()
    assert rows == pytest.approx(100 - 100 * thickness * np.sin(np.pi / 4 - np.arcsin(0.5**0.5 / ior)), abs=1)


def test_rough_glass_blurs():
    checks = np.indices((9, 9)).sum(axis=0) % 2 * 200
    assert np.ptp(through_glass(Material(**GLASS), checks).color) > 180
    assert np.ptp(through_glass(Material(**GLASS | {"roughness": 0.7}), checks).color[2:7, 2:7]) < 20


def test_glass_before_nothing_is_see_through_and_still_a_surface():
    picture = through_glass(Material(**GLASS | {"transmission": 0.75}), "transparent")
    assert_allclose(picture.alpha, 0.25 * 255, atol=1)
    assert (picture.ids == 0).all()


def test_a_fixed_view_follows_what_moves_behind_glass_and_changes_to_the_light():
    world, camera = still_life()
    world.find("glass").material, view = Material(**GLASS, thickness=1), TFixedView(camera)
    world.environment = Environment()
    for change in (
        lambda: None,
        lambda: world.translate_obj("ring", 1, 0, 0),
        lambda: world.remove("glass"),
        lambda: setattr(world.find("ring").material, "metallic", 1),
        lambda: setattr(world.environment, "rotation", 70),
        lambda: setattr(world, "exposure", 2),
        lambda: setattr(world, "background", world.environment),
        lambda: setattr(world.environment, "blur", 0.5),
    ):
        change()
        assert_same_picture(view.render(world), camera.render(world))
