import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import DirectionalLight, Material, PointLight, SpotLight, TCamera, Texture, TPath, TWorld, primitives
from support.rays import pixel_rays, seen_points
from support.stage import card, pixel_camera, unit, unlit

ABOVE = TCamera((0, 0, 6), size=(65, 65), fov=60)
FLOOR = seen_points(ABOVE, np.full((65, 65), 6.0))


def floor_under(*lights, camera=ABOVE, frame=0, ambient=0, **material):
    world = TWorld(ambient=ambient, lights=lights)
    world.add(primitives.plane(50), material=Material(**material))
    return camera.render(world, frame).color / 255


def assert_shade(drawn, expected):
    assert_allclose(drawn, np.broadcast_to(np.clip(expected, 0, 1), drawn.shape), atol=1.2 / 255)


def test_a_directional_light_falls_by_the_cosine_and_adds_to_ambient_and_emissive():
    sun = DirectionalLight((0, 3, -4), color=(1, 0.5, 0), intensity=0.5)
    drawn = floor_under(sun, ambient=(0.1, 0.2, 0.3), color=(1, 0.5, 1), emissive=(0, 0, 0.25))
    assert_shade(drawn, (0.1 + 0.4, 0.5 * (0.2 + 0.2), 0.3 + 0.25))


def test_any_number_of_coloured_lights_add_up():
    random = np.random.default_rng(0)
    places, colors = random.uniform((-3, -3, 0.5), 3, (100, 3)), random.random((100, 3))
    lamps = [PointLight(place, color=color, intensity=0.02) for place, color in zip(places, colors, strict=True)]
    suns = [DirectionalLight((0, 0, -1), intensity=0.01)] * 20
    expected = 0.2 + 0.02 * unit(places - FLOOR[:, :, None])[..., 2] @ colors
    assert_shade(floor_under(*lamps[:50], *suns, *lamps[50:]), expected)


def test_a_point_light_fades_between_two_distances():
    distance = np.linalg.norm(FLOOR - (1, 0, 1), axis=-1, keepdims=True)
    assert_shade(floor_under(PointLight((1, 0, 1), fade=(1.5, 3))), ((3 - distance) / 1.5).clip(0, 1) / distance)


def test_a_spot_light_is_full_in_its_hotspot_and_dark_beyond_its_falloff():
    drawn = floor_under(SpotLight((1, 0, 3), (0, 1, 0), hotspot=40, falloff=70))[..., 0]
    rays = unit(FLOOR - (1, 0, 3))
    angle, full = 2 * np.degrees(np.arccos(rays @ unit(np.array([-1, 1, -3])))), -rays[..., 2]
    assert_shade(drawn[angle < 40], full[angle < 40])
    assert not drawn[angle > 70].any()
    between = (drawn / full)[(angle > 50) & (angle < 62)]
    assert between.min() > 0.2 and between.max() < 0.8


@pytest.mark.parametrize("shininess", [0, 0.5, 1, 32, 1000])
@pytest.mark.parametrize("camera", [ABOVE, ABOVE.replace(ortho_height=4)])
def test_a_highlight_follows_the_halfway_vector(shininess, camera):
    floor, to_eye = seen_points(camera, np.full((65, 65), 6.0)), -unit(pixel_rays(camera)[1])
    gloss = unit(unit((1, 1, 2) - floor) + to_eye)[..., 2:] ** shininess
    finish = {"color": 0, "specular": 0.8, "specular_color": (1, 0.5, 0), "shininess": shininess}
    assert_shade(floor_under(PointLight((1, 1, 2)), camera=camera, **finish), 0.8 * gloss * (1, 0.5, 0))


def test_a_light_behind_a_face_gives_neither_light_nor_highlight():
    assert not floor_under(DirectionalLight((1, 0, 0.01)), specular=1, shininess=1).any()


@pytest.mark.parametrize("mode", ["flat", "gouraud", "phong"])
def test_a_two_sided_face_is_lit_from_the_side_that_is_seen(mode):
    lights = DirectionalLight((0, 0, -1), color="red"), DirectionalLight((0, 0, 1), color="blue")
    assert_shade(floor_under(*lights, mode=mode), (1, 0, 0))
    assert_shade(floor_under(*lights, mode=mode, camera=ABOVE.replace(position=(0, 0, -6))), (0, 0, 1))


def test_lights_can_be_switched_off_take_light_away_and_follow_paths():
    down = (0, 0, -1)
    lights = DirectionalLight(down, visible=False), DirectionalLight(down, intensity=-0.2)
    assert_shade(floor_under(*lights, ambient=0.6), 0.4)
    fading = DirectionalLight(down, path=TPath().key(0, color="red").key(10, color="blue"))
    assert_shade(floor_under(fading, frame=10), (0, 0, 1))


def test_the_default_rig_follows_the_camera():
    world = TWorld()
    world.add(primitives.sphere(segments=96, rings=48))
    first, second = (TCamera(size=(40, 40)).orbit(*angles).render(world).color for angles in ((0, 0), (180, -60)))
    assert first[20, 20].min() > 150
    assert np.abs(first.astype(int) - second)[15:25, 15:25].max() <= 2


def test_normals_stay_square_to_a_surface_under_uneven_scale():
    world, camera, radii = unlit(), TCamera((2, -5, 3), size=(50, 50)), np.array([2, 1, 0.5])
    world.add(primitives.sphere(segments=96, rings=48), scale=radii)
    picture = camera.render(world)
    hit = picture.ids == 0
    assert_allclose(picture.normals[hit], unit(seen_points(camera, picture.depth)[hit] / radii**2), atol=0.01)


def test_each_face_gets_its_own_material():
    world = unlit()
    world.add(card(0, 0, 4, 4, face_materials=[1, 0]), materials=[Material("red"), Material("blue")])
    assert pixel_camera(4, 4).render(world).color[[0, 3], [0, 3]].tolist() == [[255, 0, 0], [0, 0, 255]]


def textured(texture, size, repeats=1):
    world = unlit()
    world.add(
        card(0, 0, *size, uvs=np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * repeats), material=Material(texture=texture)
    )
    return pixel_camera(*size).render(world).color


@pytest.mark.parametrize("filter", ["trilinear", "nearest"])
@pytest.mark.parametrize("size", [(1, 1), (2, 2), (7, 3), (1, 9), (100, 37)])
def test_a_texture_of_any_size_shows_upright_and_texel_for_pixel(size, filter):
    image = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3))
    assert_allclose(textured(Texture(image, filter=filter), size), image, atol=0 if filter == "nearest" else 1)


def test_a_magnified_texture_is_interpolated_unless_nearest():
    image = np.array([[0, 200]])
    assert_allclose(textured(Texture(image, wrap="clamp"), (8, 1))[0, :, 0], [0, 0, 25, 75, 125, 175, 200, 200], atol=1)
    assert textured(Texture(image, filter="nearest"), (8, 1))[0, :, 0].tolist() == [0] * 4 + [200] * 4


@pytest.mark.parametrize("side", [3, 17, 50])
def test_a_minified_texture_is_averaged_not_aliased(side):
    assert_allclose(textured(np.indices((128, 128)).sum(axis=0) % 2 * 255, (side, side)), 127.5, atol=1.5)


def test_between_two_mip_levels_both_count():
    stripes = np.tile([0, 255], (64, 32))
    contrast = [np.ptp(textured(stripes, (side, side))) / 255 for side in (64, 45, 32)]
    assert_allclose(contrast, [1, 0.5, 0], atol=0.07)


@pytest.mark.parametrize(
    ("wrap", "row"), [("repeat", [0, 9, 0, 9, 0, 9]), ("mirror", [0, 9, 9, 0, 0, 9]), ("clamp", [0, 9, 9, 9, 9, 9])]
)
def test_a_texture_wraps_as_told(wrap, row):
    assert_array_equal(textured(Texture(np.array([[0, 9]]), filter="nearest", wrap=wrap), (6, 1), 3)[0, :, 0], row)
