"""Occlusion takes the share of the sky that geometry hides, and a ground shows nothing but that and shadows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import DirectionalLight, Environment, Gradient, Ground, Material, PointLight, TCamera, TWorld, primitives
from support.rays import pixel_rays
from support.stage import light_in, unit, unlit


def corner(scale=1.0, offset=(0, 0, 0), mode=None, **lens):
    """Return a floor that meets a wall along the X axis, and a camera on that."""
    world = unlit(tone_curve="none")
    group = world.add(position=offset, scale=scale)
    for rotation in ((0, 0, 0), (90, 0, 0)):
        world.add(primitives.plane(40), rotation=rotation, parent=group, mode=mode)
    return world, TCamera(np.add(offset, np.multiply((1.5, -4, 3.5), scale)), offset, size=(240, 180), **lens)


def shade_at(picture, camera, points):
    columns, rows, _ = camera.project(points).astype(int).T
    return picture.color[rows, columns, 0]


@pytest.mark.parametrize("mode", ["phong", "gouraud", "pbr"])
@pytest.mark.parametrize(("scale", "offset"), [(1, (0, 0, 0)), (2e-6, (0, 0, 0)), (1e7, (0, 0, 0)), (1, (4e5, 5e6, 9))])
@pytest.mark.parametrize("orthographic", [False, True])
def test_a_wall_hides_up_to_half_the_sky_of_the_floor_at_its_foot(mode, scale, offset, orthographic):
    world, camera = corner(scale, offset, mode, ortho_height=5 * scale if orthographic else None)
    places = offset + scale * np.array([(0, -away, 0) for away in (0.04, 0.15, 0.35, 1.5)] + [(0, 0, 1.5)])
    levels = shade_at(camera.render(world, occlusion=True), camera, places)
    light = light_in(levels) if mode == "pbr" else levels / 255
    assert 0.5 <= light[0] < 0.75 and light[0] < light[1] < light[2] < 1
    assert_allclose(light[3:], 1, atol=0.01)


def test_flat_and_convex_things_and_direct_light_are_not_occluded():
    world, camera = unlit(), TCamera((3, -6, 2), size=(200, 150))
    world.add(primitives.sphere(), position=(1.5, 0, 0))
    world.add(primitives.cube(1.3), position=(-1.5, 0, 0), rotation=(20, 30, 10))
    world.add(primitives.plane(500), position=(0, 0, -4))
    assert_allclose(*(camera.render(world, occlusion=each).color for each in (True, False)), atol=3)
    world, camera = corner()
    world.ambient, world.lights = 0, [DirectionalLight()]
    assert_array_equal(*(camera.render(world, occlusion=each).color for each in (True, False)))


def test_occlusion_is_steady_as_the_camera_moves():
    world, camera = corner()
    world.add(primitives.cube(1), position=(0.5, -1, 0.5))
    places = [(x, -1.62, 0) for x in (0.2, 0.5, 0.8)] + [(-1, -0.15, 0)]
    shades = [shade_at(camera.orbit(20 + step / 4).render(world, occlusion=True), camera, places) for step in range(12)]
    assert np.max(shades) < 245 and np.abs(np.diff(np.array(shades, int), axis=0)).max() <= 12


def ball_over_ground(background, light=None, **lens):
    world = TWorld(background=background, ground=Ground(-1, opacity=0.6))
    world.lights = [light or DirectionalLight((1, 0.4, -1.2), shadows=True)]
    world.add(primitives.sphere(0.7, segments=96, rings=48), position=(0, 0, 0.4))
    return world, TCamera((2, -7, 3), (0.5, 0, -0.3), fov=35, size=(163, 121), **lens)


PHOTOGRAPH = np.random.default_rng(0).integers(50, 256, (121, 163, 3))


@pytest.mark.parametrize(
    "background",
    ["white", Gradient("red", "blue"), PHOTOGRAPH, Environment(blur=0.3), "transparent"],
    ids=["colour", "gradient", "photograph", "environment", "transparent"],
)
@pytest.mark.parametrize(("is_lamp", "ortho_height"), [(False, None), (True, None), (False, 5)])
def test_the_ground_shows_the_shadow_and_nothing_else(background, is_lamp, ortho_height):
    lamp = PointLight((-3, -1, 5), shadows=True, inverse_square=True, intensity=30) if is_lamp else None
    world, camera = ball_over_ground(background, lamp, ortho_height=ortho_height)
    grounded, bare = (camera.render(each, antialias=2) for each in (world, world.replace(ground=None)))

    starts, rays = pixel_rays(camera)
    points = starts + rays * ((-1 - starts[..., 2]) / rays[..., 2])[..., None]
    to_light = unit(lamp.position - points if lamp else -np.array(world.lights[0].direction))
    miss = np.linalg.norm(np.cross((0, 0, 0.4) - points, to_light), axis=-1)
    inside, outside = (miss < 0.67) & (bare.alpha == 0), (miss > 0.73) | (bare.alpha == 255)
    assert inside.sum() > 300
    assert_array_equal(grounded.color[outside], bare.color[outside])
    assert_array_equal(grounded.alpha[outside], bare.alpha[outside])
    assert_allclose(grounded.color[inside], 0.4 * bare.color[inside], atol=1)
    assert_allclose(grounded.alpha[inside], 0.6 * 255 * grounded.transparent, atol=1)
    assert_array_equal(grounded.ids, bare.ids)
    assert_array_equal(grounded.depth, bare.depth)


def test_the_ground_is_not_there_from_below_or_without_shadows():
    world, camera = ball_over_ground("white")
    bare = world.replace(ground=None)
    assert_array_equal(*(camera.render(each, shadows=False).color for each in (world, bare)))
    camera.orbit(elevation=-30)
    assert_array_equal(*(camera.render(each, occlusion=True).color for each in (world, bare)))


def test_occlusion_darkens_the_ground_at_a_contact_and_the_foot_of_what_stands_there():
    world, camera = unlit(background="white", ground=Ground()), TCamera((2, -5, 3), (0, 0, 0.5), size=(240, 180))
    world.add(primitives.cube(2), position=(0, 0, 1), material=Material())
    near, far, foot, top = shade_at(
        camera.render(world, occlusion=True), camera, [(0, -1.06, 0), (0, -2, 0), (0, -1, 0.06), (0, -1, 1.5)]
    )
    assert near < 215 and foot < 215 and far == top == 255
