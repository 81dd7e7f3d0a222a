import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Environment, Material, PointLight, TCamera, Tracing, TWorld, primitives, render
from support import sets

pytestmark = pytest.mark.filterwarnings("ignore:.*shown")
INSIDE = TCamera((2.5, 2, 1.7), (-1, 0, 0.6), fov=60)


def traced(world, **options):
    return render(world, size=(48, 36), **{"trace": Tracing(16, denoise=False)} | options)


def ball(**material):
    (world := TWorld()).add(primitives.sphere(), material=Material(**material))
    return world


def room(*lights):
    world = sets.room_of_slabs()
    world.lights, world.default_lights, world.cameras["inside"] = list(lights), False, INSIDE.replace()
    return world


@pytest.mark.parametrize("scene", [sets.dome, sets.sky_box, sets.room_of_slabs])
def test_a_scene_is_lit_from_within(scene):
    assert np.median(traced(scene()).color.max(axis=2)) > 90


def test_a_room_that_has_only_ambient_light_goes_to_the_studio():
    (world := room()).ambient = 0.8
    assert np.median(traced(world).color.max(axis=2)) > 90


@pytest.mark.parametrize("strength", [20, 4000])
def test_a_room_is_lit_by_its_glowing_faces_and_exposed_for_them(strength):
    world, green = sets.room_of_slabs(), Material("black", emissive=(0, 1, 0), emissive_strength=strength)
    world.add(primitives.cube((1, 1, 0.1)), position=(0, 0, 2.65), material=green)
    picture = traced(world)
    assert picture.linear[..., ::2].max() < 1e-6
    assert 80 < np.median(picture.color[..., 1]) < 240


def test_a_light_casts_shadows_unless_it_is_shut_in():
    world = room(PointLight((0, 0, 2.2)))
    assert_array_equal(traced(world).linear, traced(world, shadows=True).linear)
    world.add(primitives.sphere(0.2), position=(0, 0, 2.2))
    assert_array_equal(traced(world).linear, traced(world, shadows=False).linear)


@pytest.mark.parametrize("joined", [lambda world: world, sets.as_one_mesh])
def test_a_shell_that_the_camera_looks_in_through_lets_light_in(joined):
    world = joined(sets.hero_in(sets.inverted(primitives.cube(4)), position=(0, 0, 1.9)))
    picture = traced(world, azimuth=35)
    assert np.median(picture.color[picture.ids >= 0].max(axis=1)) > 120


def test_a_decal_that_faces_away_does_not_darken_the_mesh_that_it_is_part_of():
    (world := TWorld()).add(primitives.plane(2), material=sets.paint("gray"))
    world.add(sets.inverted(primitives.plane(0.9)), position=(0, 0, 0.02), material=sets.paint("gray"))
    picture = traced(sets.as_one_mesh(world), elevation=80, background="transparent", ground=False)
    behind, whole = picture.linear[16:20, 22:26], picture.linear[picture.alpha == 255]
    assert behind.mean() == pytest.approx(np.median(whole), rel=0.05)


def test_a_broad_sun_casts_its_shadow_on_the_ground_as_when_it_is_drawn():
    sky = np.full((32, 64, 3), 0.2, np.float32)
    sky[8:12, 14:18] = 30
    light = {"environment": Environment(sky), "background": "transparent"}
    drawn, picture = (traced(ball(), trace=trace, **light) for trace in (None, 16))
    shadow = (drawn.ids < 0) & (drawn.alpha > 60) & (drawn.alpha < 85)  # of the ground's opacity of 0.3 alone
    assert shadow.sum() > 20 and np.percentile(picture.alpha[shadow], 20) > 55


def test_a_classic_mode_gets_no_fill_lights():
    matte, classic = traced(ball(color="gray", roughness=1, reflectance=0)), traced(ball(color="gray", mode="phong"))
    assert_allclose(classic.linear[classic.ids >= 0].mean(), matte.linear[matte.ids >= 0].mean(), rtol=0.03)


def test_a_panorama_is_traced_whole_but_for_no_shadows():
    sky = np.full((32, 64, 3), 0.2, np.float32)
    sky[6:8, 30:32] = 300
    world, light = sets.huge_ground(), {"environment": Environment(sky), "background": "white"}
    picture = traced(mirror := ball(metallic=1, roughness=0), ground=False, **light)
    mirror.environment, mirror.background = light.values()
    assert_array_equal(picture.linear, picture.camera.trace(mirror, samples=16).linear)
    shadowed, even = (traced(world, shadows=shadows, **light) for shadows in (None, False))
    floor = shadowed.ids == shadowed.ids[0, 0]
    assert np.percentile(shadowed.linear[floor], 3) < 0.5 * np.percentile(even.linear[floor], 3)


def test_a_drawing_s_fills_keep_their_colours():
    (world := TWorld()).add(primitives.plane(), material=Material("#f0c020", unlit=True))
    assert_allclose(traced(world).color[18, 24], (0xF0, 0xC0, 0x20), atol=1)


def test_a_mounted_camera_is_focused_on_what_it_sees():
    world = TWorld()
    world.add(primitives.cube((4, 2, 4)), position=(0, 21, 0))
    world.cameras["eye"] = TCamera((0, 0, 0), (0, 1, 0), parent=world.add(None), mounted=True)
    alpha = traced(world, camera="eye", background="transparent", trace=Tracing(16, aperture=1)).alpha
    assert np.count_nonzero(alpha == 255) >= (4 / 20 / np.tan(np.radians(world.cameras["eye"].fov / 2)) * 18 - 2) ** 2
