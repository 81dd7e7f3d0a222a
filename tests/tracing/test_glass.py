"""Glass that touches other things, holds the camera, or is rough."""

import numpy as np
import pytest

from engine3d import DirectionalLight, Environment, Material, TCamera, primitives
from engine3d.maths.equirectangular import polar_angles
from engine3d.maths.srgb import srgb_from_linear
from support.physical import even
from support.stage import unit
from support.traced import PLACES, centre_of, dark_world, glass, glowing, light_of, matte, quad

pytestmark = pytest.mark.filterwarnings("error")
everywhere = pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)


def slab(bottom, top, width=30):
    box = primitives.cube((width, width, top - bottom))
    return box.replace(points=box.points + np.array([0, 0, (top + bottom) / 2]))


def absorbing(left, distance=1, **fields):
    return glass(attenuation_color=srgb_from_linear(np.broadcast_to(left, 3)), attenuation_distance=distance, **fields)


LAYERS = {  # the bottom, the top and the index of each solid. They make a wall, water and a wall
    "touching": [(0, 0.5, 1.5), (-0.5, 0, 1.33), (-1, -0.5, 1.5)],
    "overlapping": [(-0.1, 0.5, 1.5), (-0.6, 0, 1.33), (-1, -0.5, 1.5)],
    "one within the other": [(-1, 0.5, 1.5), (-0.5, 0, 1.33)],
}


@everywhere
@pytest.mark.parametrize("name", LAYERS)
def test_light_goes_from_glass_straight_into_the_water_that_it_holds(place, name):
    world, angle = dark_world(), np.radians(55)
    along, aside = np.array([np.sin(angle), 0, -np.cos(angle)]), np.array([np.cos(angle), 0, np.sin(angle)])
    place.add(world, quad(along * 9, aside * 0.1, (0, 0.1, 0)), glowing())
    camera = place.camera(-along * 9, (0, 0, 0), ortho_height=1.6, size=(48, 48))
    without, iors, lefts = light_of(camera, world, 32), np.array([1.5, 1.33, 1.5]), np.array([0.5, 0.8, 0.5])
    for (bottom, top, ior), left in zip(LAYERS[name], lefts, strict=False):
        place.add(world, slab(bottom, top), absorbing(left, place.scale, ior=ior))
    light = light_of(camera, world, 64, bounces=6 if name == "overlapping" else 4)  # too few for an echo
    bent = np.arcsin(np.sin(angle) / iors)
    shift = (0.5 * np.sin(angle - bent) / np.cos(bent)).sum()
    assert centre_of(light) == pytest.approx(camera.project(place.point(aside * shift))[:2], abs=0.15)
    first, second = np.array([angle, *bent]), np.array([*bent, angle])
    mirrored = sum((ratio(first - second) / ratio(first + second)) ** 2 for ratio in (np.sin, np.tan)) / 2
    through = np.prod(1 - mirrored) * np.prod(lefts ** (0.5 / np.cos(bent)))
    assert light.sum() / without.sum() == pytest.approx(through, rel=0.03)


@everywhere
def test_each_of_the_solids_that_touch_absorbs_a_lamps_light(place):
    world = dark_world(lights=[DirectionalLight(place.direction((0.6, 0, -0.8)))])
    place.add(world, primitives.plane(9), matte())
    for bottom, left in ((2, 0.5), (2.5, 0.8), (3, 0.3)):
        place.add(world, slab(bottom, bottom + 0.5), absorbing(left, place.scale, ior=1))
    light = light_of(place.camera((0, -1, 1), (0, 0, 0), fov=10, size=(4, 4)), world, bounces=1)
    assert light == pytest.approx(0.8 * (0.5 * 0.8 * 0.3) ** (0.5 / 0.8), rel=0.005)


@everywhere
@pytest.mark.parametrize("faces_up", [True, False])
def test_glass_that_stands_on_a_floor_shows_it_and_nothing_from_beneath(place, faces_up):
    world = dark_world(environment=even(0.7))
    place.add(world, quad((0, 0, 0), (500, 0, 0), (0, 500 if faces_up else -500, 0)), matte())
    place.add(world, slab(0, 0.5, 1), glass())
    place.add(world, quad((0, 0, -0.1), (9, 0, 0), (0, 9, 0)), glowing(100))
    light = light_of(place.camera((1, -2, 2), (0, 0, 0.2), fov=15, size=(12, 12)), world, 256, bounces=128)
    assert light.mean() == pytest.approx(0.7, rel=0.015)


def test_a_ray_leaves_glass_that_stands_on_a_pane():
    world = dark_world()
    world.add(slab(0, 1), material=absorbing(0.5, ior=1))
    world.add(primitives.plane(9), material=glass(thickness=0, ior=1))
    world.add(primitives.plane(9), position=(0, 0, -5), material=glowing())
    assert light_of(TCamera((0, 0, 9), fov=1, size=(4, 4)), world) == pytest.approx(0.5, rel=0.005)


def test_from_within_glass_the_sky_shows_in_snells_window_less_what_is_absorbed_on_the_way():
    world = dark_world(environment=even(1))
    world.add(slab(-500, 2, 2000), material=absorbing(0.6, two_sided=False))
    camera = TCamera((0, 0, 0), (0, 0, 1), fov=100, size=(41, 41))
    light, slopes = light_of(camera, world, 256)[20, :, 0], (np.arange(41) - 20) / 20.5 * np.tan(np.radians(50))
    assert light[np.abs(slopes) > 1.05 * np.tan(np.arcsin(1 / 1.5))].max() < 1e-3
    assert light[19:22] == pytest.approx(0.96 * 0.6**2, rel=0.02)


def test_a_camera_under_water_sees_things_as_through_a_port():
    world = dark_world()
    world.add(slab(-9, 9), material=absorbing((0.3, 0.6, 0.9), ior=1.33))
    world.add(quad((0, 2, 0), (1, 0, 0), (0, 0, 1)), material=glowing())
    light = light_of(TCamera((0, 0, 0), (0, 1, 0), fov=1, size=(4, 4)), world)
    assert light.mean(axis=(0, 1)) == pytest.approx(np.square([0.3, 0.6, 0.9]) / 1.33**2, rel=0.01)


def test_a_camera_in_the_hole_of_a_glass_ring_is_in_air():
    world = dark_world()
    world.add(primitives.torus(5, tube=2), material=absorbing(0.1))
    world.add(quad((0, 2, 0), (1, 0, 0), (0, 0, 1)), material=glowing())
    assert light_of(TCamera((0, 0, 0), (0, 1, 0), fov=1, size=(4, 4)), world) == pytest.approx(1, rel=0.001)


def test_a_ray_that_leaves_two_solids_at_one_face_is_in_air():
    world = dark_world()
    for top, distance in ((1, 1), (0.5, 0.5)):
        world.add(slab(0, top), material=absorbing(0.5, distance, ior=1))
    world.add(primitives.plane(9), position=(0, 0, -5), material=glowing())
    assert light_of(TCamera((0, 0, 9), fov=1, size=(4, 4)), world) == pytest.approx(0.5**1.5, rel=0.005)


ROUGH = {
    "metal": (Material(metallic=1, roughness=0.5), 1),
    "paint": (Material("gray", roughness=0.4, clearcoat=1, clearcoat_roughness=0.3), 1),
    "on glass": (glass(roughness=0.5, thickness=0), 1),
    "through a pane": (glass(roughness=0.5, thickness=0), -1),
}


def _sunny(row=24, column=70, width=128):
    """Return a black sky whose sun is as strong as a lamp of intensity 1, and the way to it."""
    pixels, polar = np.zeros((width // 2, width, 3)), polar_angles(width // 2)[row]
    pixels[row, column], turn = np.pi / (np.sin(polar) * (2 * np.pi / width) ** 2), (column + 0.5) / width - 0.5
    across = np.sin(polar) * np.array([np.sin(2 * np.pi * turn), np.cos(2 * np.pi * turn)])
    return Environment(pixels), np.array([*across, np.cos(polar)])


@pytest.mark.parametrize("name", ROUGH)
def test_a_lamp_a_sun_and_a_far_panel_of_one_strength_light_rough_things_alike(name):
    (material, side), (sky, way) = ROUGH[name], _sunny(row=14)
    worlds = dark_world(lights=[DirectionalLight(-way)]), dark_world(environment=sky), dark_world()
    across = unit(np.cross(way, (0, 0, 1)))
    worlds[2].add(quad(way * 100, across, np.cross(way, across)), material=glowing(np.pi * 100**2 / 4))
    camera = TCamera((-0.3, -3, 4 * side), fov=10, size=(16, 16))
    for world in worlds:
        world.add(primitives.plane(3), material=material)
    lamp, sun, panel = (light_of(camera, world, 256).mean() for world in worlds)
    assert lamp > 0.05
    assert (sun, panel) == pytest.approx((lamp, lamp), rel=0.02)


@pytest.mark.parametrize("material", [glass(roughness=0.5, thickness=0), glass(roughness=0.5)], ids=["pane", "solid"])
def test_a_sky_behind_rough_glass_counts_once_if_it_is_the_background_too(material):
    (sky, _), camera = _sunny(row=4), TCamera((0, 0, -4), fov=60, size=(16, 16))
    world = dark_world(environment=sky, background=sky)
    world.add(slab(0, 0.1) if material.thickness else primitives.plane(30), material=material)
    sharp, world.background = light_of(camera, world, 1024).mean(), sky.replace(blur=0.05)
    assert light_of(camera, world, 1024).mean() == pytest.approx(sharp, rel=0.15)
