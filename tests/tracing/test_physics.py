"""Traced light against the laws of optics."""

import numpy as np
import pytest

from engine3d import DirectionalLight, Environment, Material, PointLight, TCamera, primitives
from engine3d.maths.equirectangular import polar_angles, texel_directions
from engine3d.maths.srgb import srgb_from_linear
from support.physical import even
from support.stage import unit
from support.traced import MIRROR, PLACES, centre_of, dark_world, fresnel, glass, glowing, light_of, matte, quad

pytestmark = pytest.mark.filterwarnings("error")
everywhere = pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)

WHITE = {
    "matte": (matte(), 0.002),
    "classic": (Material(), 0.002),
    "mirror": (MIRROR, 0.002),
    **{f"metal {rough}": (Material(metallic=1, roughness=rough), 0.005) for rough in (0.2, 0.5, 0.8, 1)},
    **{f"paint {rough}": (Material(roughness=rough), 0.005) for rough in (0, 0.5, 1)},
    **{f"glass {rough}": (glass(roughness=rough), 0.01) for rough in (0, 0.3, 0.6, 1)},
    **{f"pane {rough}": (glass(roughness=rough, thickness=0), 0.01) for rough in (0, 0.6)},
    "diamond": (glass(ior=2.4, roughness=0.2), 0.015),
    "coated": (Material(roughness=0.5, clearcoat=1, clearcoat_roughness=0.2), 0.005),
    "a blend": (glass(metallic=0.4, transmission=0.6, roughness=0.4, thickness=0), 0.01),
    "half there": (matte(opacity=0.5), 0.005),
}


@pytest.mark.parametrize("name", WHITE)
@pytest.mark.parametrize(
    "mesh", [primitives.sphere(segments=16, rings=8), primitives.torus(0.7, 0.35)], ids=["ball", "ring"]
)
def test_in_a_white_furnace_what_absorbs_nothing_cannot_be_seen(name, mesh):
    material, tolerance = WHITE[name]
    world = dark_world(environment=even(0.7), background=even(0.7))
    world.add(mesh, material=material, rotation=(50, 10, 0))
    picture = TCamera((2, -4, 1.5), fov=28, size=(24, 24)).trace(world, samples=256, bounces=256, denoise=False)
    assert picture.linear[picture.ids >= 0].mean() == pytest.approx(0.7, rel=tolerance)
    assert picture.linear.reshape(6, 4, 6, 4, 3).mean(axis=(1, 3)) == pytest.approx(0.7, rel=0.02 + tolerance)


@pytest.mark.parametrize(
    "material", [matte(), Material(metallic=1, roughness=0.6), glass(roughness=0.5), glass(roughness=0.5, thickness=0)]
)
def test_in_a_furnace_whose_walls_are_drawn_as_lights_the_two_ways_of_finding_them_add_up(material):
    world = dark_world()
    world.add(primitives.cube(3), material=glowing(0.7), rotation=(10, 20, 30))
    world.add(primitives.sphere(0.5), material=material)
    light = light_of(TCamera((0.4, -1.1, 0.3), fov=30, size=(16, 16)), world, 256, bounces=128)
    assert light.mean() == pytest.approx(0.7, rel=0.012)


@everywhere
def test_a_closed_room_that_glows_and_reflects_shines_by_the_geometric_series(place):
    world, albedo = dark_world(), np.array([0.2, 0.5, 0.7])
    place.add(world, primitives.cube((2, 3, 1.5)), matte(albedo, emissive="white", emissive_strength=0.3))
    camera = place.camera((0.2, -0.5, 0.1), (1, 1, -0.5), fov=90, size=(16, 16))
    assert light_of(camera, world, 256).mean(axis=(0, 1)) == pytest.approx(0.3 / (1 - albedo), rel=0.01)
    twice = 0.3 * (1 + albedo + albedo**2)
    assert light_of(camera, world, 256, bounces=2).mean(axis=(0, 1)) == pytest.approx(twice, rel=0.01)


@everywhere
def test_a_mirror_shows_a_thing_as_far_behind_it_as_that_is_in_front(place):
    world, normal, thing = dark_world(), unit(np.array([0.3, -1, 0.2])), np.array([1.9, -3, 0.9])
    across = unit(np.cross(normal, (0, 0, 1)))
    place.add(world, quad((0, 0, 0), across * 3, np.cross(normal, across) * 3), MIRROR)
    place.add(world, primitives.sphere(0.1).replace(points=primitives.sphere(0.1).points + thing), glowing(2))
    camera = place.camera((-1, -4, 0), (0, 0, 0.2), fov=30, size=(96, 96))
    light, image = light_of(camera, world), thing - 2 * (thing @ normal) * normal
    assert centre_of(light) == pytest.approx(camera.project(place.point(image))[:2], abs=0.03)
    assert np.median(light[light > 1.9]) == pytest.approx(2, rel=1e-3)


@everywhere
@pytest.mark.parametrize(("ior", "degrees"), [(1.5, 50), (1.33, 25), (2.4, 65)])
def test_a_slab_shifts_what_is_behind_it_by_snells_law_and_dims_it_by_fresnels(place, ior, degrees):
    world, angle, thickness = dark_world(), np.radians(degrees), 0.8
    along = np.array([np.sin(angle), 0, -np.cos(angle)])
    aside = np.array([np.cos(angle), 0, np.sin(angle)])
    place.add(world, quad(along * 9, aside * 0.1, (0, 0.1, 0)), glowing())
    camera = place.camera(-along * 9, (0, 0, 0), ortho_height=1.6, size=(80, 80))
    without = light_of(camera, world)
    place.add(world, primitives.cube((8, 8, thickness)), glass(ior=ior))
    light = light_of(camera, world, 256, bounces=2)
    bent = np.arcsin(np.sin(angle) / ior)
    shift = thickness * np.sin(angle - bent) / np.cos(bent)
    assert centre_of(light) == pytest.approx(camera.project(place.point(aside * shift))[:2], abs=0.03)
    assert light.sum() / without.sum() == pytest.approx((1 - fresnel(np.cos(angle), ior)) ** 2, rel=0.01)


@everywhere
@pytest.mark.parametrize(("ior", "degrees", "thickness"), [(1, 0, 0.5), (1.5, 40, 0.5), (1.5, 40, 1.7)])
def test_glass_absorbs_by_beers_law_along_the_bent_path(place, ior, degrees, thickness):
    world, angle, left = dark_world(environment=even(1)), np.radians(degrees), np.array([0.8, 0.4, 0.1])
    tinted = glass(ior=ior, attenuation_color=srgb_from_linear(left), attenuation_distance=0.6 * place.scale)
    place.add(world, primitives.cube((20, 20, thickness)), tinted)
    camera = place.camera((0, -9 * np.sin(angle), 9 * np.cos(angle)), (0, 0, 0), ortho_height=1, size=(16, 16))
    once = left ** (thickness / np.cos(np.arcsin(np.sin(angle) / ior)) / 0.6)
    mirrored = fresnel(np.cos(angle), ior) if ior > 1 else 0
    expected = mirrored + (1 - mirrored) ** 2 * once / (1 - mirrored * once)  # from above, and by every echo within
    assert light_of(camera, world, 256).mean(axis=(0, 1)) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("thickness", [0, 1])
def test_a_lamp_shines_through_glass_which_tints_it(thickness):
    world, left, tint = dark_world(lights=[DirectionalLight((0.6, 0, -0.8))]), np.array([0.8, 0.4, 0.1]), 0.81
    world.add(primitives.plane(9), material=matte(0.5))
    looks = {
        "attenuation_color": srgb_from_linear(left),
        "attenuation_distance": 0.3,
        "color": [srgb_from_linear(tint)] * 3,
    }
    cover = primitives.cube((9, 9, 0.3)) if thickness else primitives.plane(9)
    world.add(cover, position=(0, 0, 3), material=glass(thickness=thickness, **looks))
    through = (1 - fresnel(0.8, 1.5)) ** (1 + thickness) * tint * left ** (thickness / 0.8)
    light = light_of(TCamera((0, -1, 1), fov=10, size=(4, 4)), world, bounces=1)
    assert light == pytest.approx(np.broadcast_to(0.5 * 0.8 * through, light.shape), rel=0.002)


@everywhere
@pytest.mark.parametrize("divisions", [1, 13])
def test_a_panel_lights_the_floor_by_its_form_factor(place, divisions):
    world, (a, b), height = dark_world(), (0.7, 0.4), 0.9
    place.add(world, primitives.plane(9), matte(0.6))
    panel = primitives.plane((2 * a, 2 * b), divisions=divisions)
    place.add(world, panel.replace(points=panel.points + np.array([0, 0, height])), glowing(5))
    halves = [x / np.hypot(x, height) * np.arctan(y / np.hypot(x, height)) for x, y in ((a, b), (b, a))]
    light = light_of(place.camera((2, -3, 0.5), (0, 0, 0), fov=0.02, size=(8, 8)), world, 256)
    assert light.mean() == pytest.approx(0.6 * 5 * 2 / np.pi * sum(halves), rel=0.005)


@everywhere
def test_lamps_of_every_kind_add_up_by_the_cosine_and_the_inverse_square(place):
    bulb, sun = np.array([1, 0.5, 2]), unit(np.array([1.0, 2, -2]))
    lights = [
        PointLight(place.point(bulb), intensity=3 * place.scale**2, inverse_square=True, color="red"),
        DirectionalLight(place.direction(sun), intensity=0.5, color="cyan"),
        DirectionalLight(place.direction((0, 0, -1)), intensity=-0.1, color="blue"),
    ]
    world = dark_world(lights=lights)
    place.add(world, primitives.plane(9), matte(0.6))
    light = light_of(place.camera((2, -3, 2), (0, 0, 0), fov=0.02, size=(8, 8)), world, 256)
    expected = 3 * 2 / np.linalg.norm(bulb) ** 3, 0.5 * 2 / 3, 0.5 * 2 / 3 - 0.1
    assert light.mean(axis=(0, 1)) == pytest.approx(0.6 * np.array(expected), rel=0.005)


def test_a_soft_lights_shadow_is_the_share_of_its_disc_that_an_edge_hides():
    world, radius = dark_world(lights=[DirectionalLight((0, 0, -1), softness=6)]), 2 * np.tan(np.radians(6))
    world.add(primitives.plane(9), material=matte())
    world.add(quad((-4, 0, 2), (4, 0, 0), (0, 4, 0)), material=matte(0))
    camera = TCamera((0, 0, 1), (0, 0, 0), ortho_height=0.1, size=(64, 8))
    x = np.clip(camera.unproject(np.arange(64) + 0.5, 4, 1)[:, 0] / radius, -1, 1)
    lit = 0.5 + (x * np.sqrt(1 - x * x) + np.arcsin(x)) / np.pi
    assert light_of(camera, world, 256).mean(axis=(0, 2)) == pytest.approx(lit, abs=0.012)


@pytest.mark.parametrize(("width", "rotation"), [(1024, 0), (300, 110), (4096, -40), (1500, 7)])
def test_a_panorama_with_a_tiny_sun_lights_a_face_by_its_integral_with_little_noise(width, rotation):
    pixels, normal = np.full((width // 2, width, 3), 0.2, np.float32), unit(np.array([0.5, -0.3, 0.8]))
    pixels[width // 8, 2 * width // 3] = np.array([1, 0.8, 0.6]) * width**2 / 3
    turn = np.radians(rotation)
    own = np.array([[np.cos(turn), np.sin(turn), 0], [-np.sin(turn), np.cos(turn), 0], [0, 0, 1]]) @ normal
    cosines = np.maximum(np.einsum("i,iyx->yx", own, texel_directions(width, width // 2)), 0)
    solid_angles = np.sin(polar_angles(width // 2))[:, None] * (2 * np.pi / width) ** 2
    expected = 2 * np.einsum("yx,yxc->c", cosines * solid_angles, pixels) / np.pi
    world, across = dark_world(environment=Environment(pixels, 2, rotation)), unit(np.cross(normal, (0, 0, 1)))
    world.add(quad((0, 0, 0), across, np.cross(normal, across)), material=matte())
    light = light_of(TCamera(normal * 3 + across, fov=5, size=(32, 32)), world, 32)
    assert expected[0] > 1.2
    assert light.mean(axis=(0, 1)) == pytest.approx(expected, rel=0.01)
    assert light[..., 0].std() < 0.01 * expected[0]


@pytest.mark.parametrize("depth", [2, 5, 12])
def test_a_lens_spreads_a_point_over_its_circle_of_confusion(depth):
    world, aperture, focus = dark_world(), 0.3, 5
    world.add(quad((0, depth, 0), (depth / 300, 0, 0), (0, 0, depth / 300)), material=glowing())
    camera = TCamera((0, 0, 0), (0, focus, 0), fov=8, size=(48, 48))
    focal, light = 24 / np.tan(np.radians(4)), light_of(camera, world, 1024, aperture=aperture)[..., 0]
    side, radius = 2 * focal / 300, focal * aperture / 2 * abs(1 / depth - 1 / focus)
    assert light.sum() == pytest.approx(side**2, rel=0.03)
    spread = (light * (np.arange(48) - 23.5) ** 2).sum() / light.sum()
    assert spread == pytest.approx(radius**2 / 4 + side**2 / 12 + 1 / 12, rel=0.04, abs=0.1)
