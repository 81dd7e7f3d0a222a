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
    Texture,
    TFixedView,
    TWorld,
    primitives,
    shading_mode,
)
from support.rays import pixel_rays, seen_points
from support.stage import assert_same_picture, card, light_in, pixel_camera, srgb, still_life, unit


def linear_world(**fields):
    return TWorld(**{"ambient": 0, "lights": [], "tone_curve": "none"} | fields)


def even(light=0.5):
    return Environment(np.full((2, 4, 3), float(light)))


def ball(world, material, size=64):
    """Return a ball's picture, the camera, and which pixels are not at its very rim."""
    world.add(primitives.sphere(segments=96, rings=48), material=material, mode="pbr")
    camera = TCamera((2, -4, 1.5), fov=26, size=(size, size))
    picture = camera.render(world)
    return picture, camera, -(picture.normals * unit(pixel_rays(camera)[1])).sum(axis=-1) > 0.15


def square_on(world, material, width=1, **arrays):
    """Return the levels of a card that fills a picture one pixel high."""
    world.add(card(0, 0, width, 1, **arrays), material=material, mode="pbr")
    return pixel_camera(width, 1).render(world).color[0].astype(float)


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
    for material in (Material(color, unlit=True), Material(0, emissive=color, reflectance=0)):
        assert_allclose(square_on(TWorld(exposure=exposure), material)[0], srgb(neutral(light)), atol=0.8)
    glowing = Material(0, emissive=color, emissive_strength=exposure)
    assert_allclose(square_on(linear_world(), glowing)[0], srgb(light), atol=0.8)


def test_an_inverse_square_light_weakens_with_distance():
    world = linear_world(lights=[PointLight((0.5, 10 - 4, -0.5), intensity=8, inverse_square=True)])
    assert_allclose(square_on(world, Material(reflectance=0)), srgb(8 / 4**2), atol=1)


def test_colour_texture_and_point_colours_multiply_as_light():
    material = Material(0.8, texture=np.full((2, 2), 150), unlit=True)
    levels = square_on(linear_world(), material, width=4, colors=[(0.2,) * 3, (1,) * 3, (1,) * 3, (0.2,) * 3])
    painted = np.interp([1 / 8, 3 / 8, 5 / 8, 7 / 8], (0, 1), (light_in(51), 1))
    assert_allclose(levels[:, 0], srgb(light_in(204) * light_in(150) * painted), atol=1)


def halves(left, right, **settings):
    return Texture(np.array([[left, right]]), filter="nearest", **settings)


@pytest.mark.parametrize(
    ("name", "texel", "fields", "same"),
    [
        ("metallic_roughness", (0, 102, 0), {"metallic": 1, "roughness": 1}, {"metallic": 0, "roughness": 0.4}),
        ("emissive", (255, 0, 0), {"emissive": 0.5}, {"emissive": (0.5, 0, 0)}),
        ("reflectance", (0, 0, 0, 51), {}, {"reflectance": 0.2}),
        ("reflectance_color", (255, 0, 0), {}, {"reflectance_color": (1, 0, 0)}),
        ("clearcoat", (51, 255, 255), {"clearcoat": 1}, {"clearcoat": 0.2}),
        ("clearcoat_roughness", (0, 153, 0), {"clearcoat": 1, "clearcoat_roughness": 1}, {"clearcoat_roughness": 0.6}),
        ("sheen", (0, 255, 0), {"sheen": 1}, {"sheen": (0, 1, 0)}),
        ("sheen_roughness", (0, 0, 0, 102), {"sheen": 1, "sheen_roughness": 1}, {"sheen_roughness": 0.4}),
        ("transmission", (51, 255, 255), {"transmission": 1}, {"transmission": 0.2}),
        (
            "thickness",
            (255, 51, 255),
            {"transmission": 1, "thickness": 1, "attenuation_color": 0.5, "attenuation_distance": 1},
            {"thickness": 0.2},
        ),
    ],
)
def test_each_map_multiplies_its_field_by_the_channel_that_gltf_gives_it(name, texel, fields, same):
    fields = {"color": 0.3, "roughness": 0.3} | fields
    mapped, plain, unmapped = (
        ball(TWorld(background="white", exposure=2), Material(**each))[0].color.astype(int)
        for each in (fields | {"maps": {name: np.array([[texel]])}}, fields | same, fields)
    )
    assert_allclose(mapped, plain, atol=1)
    assert np.abs(mapped - unmapped).max() > 4


def test_an_occlusion_map_dims_the_surround_by_its_strength_and_not_the_lights():
    material = Material(reflectance=0, maps={"occlusion": halves(0, 255, strength=0.5)})
    world = linear_world(environment=even(0.6), lights=[DirectionalLight((0, 1, 0), intensity=0.2)])
    assert_allclose(square_on(world, material, 2)[:, 0], srgb(np.array([0.5, 0.8])), atol=1)


def normals_seen(mesh, material, back=False, **placing):
    shading_mode(name="tilted")(lambda pixel: pixel.mapped_normal() * 0.5 + 0.5)
    world = TWorld()
    obj = world.add(mesh, material=material, mode="tilted", **placing)
    side = obj.world_matrix()[:3, 2] * (-1 if back else 1)
    picture = TCamera(unit(side) * 3 + (0.3, 0.2, 0.1), fov=5, size=(3, 3)).render(world)
    return picture.color[1, 1] / 127.5 - 1, obj.world_matrix()[:3, :3]


@pytest.mark.parametrize("has_tangents", [False, True])
@pytest.mark.parametrize("back", [False, True])
@pytest.mark.parametrize("mirrored_uvs", [False, True])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 3, 1)])
def test_a_normal_map_tilts_along_u_and_v(has_tangents, back, mirrored_uvs, scale):
    sign, sheet, tilt = -1 if mirrored_uvs else 1, primitives.plane(), unit(np.array([0.5, -0.3, 0.8]))
    sheet = sheet.replace(uvs=sheet.uvs * (sign, 1), tangents=[(sign, 0, 0, sign)] * 4 if has_tangents else None)
    material = Material(maps={"normal": [[tilt * 0.5 + 0.5]]})
    seen, matrix = normals_seen(sheet, material, back, rotation=(50, 20, -30), scale=scale)
    assert_allclose(seen, unit(matrix.T).T @ (tilt * (sign, 1, 1)) * (-1 if back else 1), atol=0.015)


def test_a_normal_maps_strength_and_turn_count():
    turned = Texture([[(0.8, 0.5, 0.9)]], strength=0.5, rotation=90)  # the image's u then runs along the mesh's -v
    assert_allclose(
        normals_seen(primitives.plane(), Material(maps={"normal": turned}))[0],
        unit(np.array([0, -0.3, 0.8])),
        atol=0.015,
    )


def test_a_bump_map_slopes_as_its_heights_do():
    ramp = np.tile(np.linspace(0, 1, 64)[::-1, None], 64)  # it rises with v, by a 64th of its size times the strength
    material = Material(maps={"bump": Texture(ramp, strength=32, wrap="clamp")})
    assert_allclose(normals_seen(primitives.plane(), material)[0], unit(np.array([0, -0.5, 1])), atol=0.03)


@pytest.mark.parametrize("mode", ["pbr", "textmap_3d"])
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [0, 0, 1, 1]),
        ({"offset": (0.25, 0)}, [0, 1, 1, 0]),
        ({"scale": 2}, [0, 1, 0, 1]),
        ({"scale": 2, "wrap": ("mirror", "repeat")}, [0, 1, 1, 0]),
        ({"scale": 2, "wrap": ("clamp", "repeat")}, [0, 1, 1, 1]),
        ({"rotation": 180}, [1, 1, 0, 0]),
        ({"uv_set": 1}, [1, 1, 0, 0]),
    ],
)
def test_a_texture_lies_as_its_settings_say_and_so_do_its_holes(mode, settings, expected):
    world = linear_world(background="red")
    sheet = card(0, 0, 4, 1, second_uvs=[(1, 0), (0, 0), (0, 1), (1, 1)])
    obj = world.add(sheet, material=Material(texture=halves(0, 255, **settings), unlit=True), mode=mode)
    assert (pixel_camera(4, 1).render(world).color[0, :, 1] // 255).tolist() == expected
    obj.material.texture = halves((255, 255, 255, 0), (255,) * 4, **settings)
    assert (pixel_camera(4, 1).render(world).alpha[0] // 255).tolist() == expected


def test_each_map_has_its_own_uvs():
    maps = {"emissive": halves((255, 0, 0), (0, 0, 0), uv_set=1)}
    material = Material(texture=halves((0, 255, 0), (0, 0, 0)), emissive=1, reflectance=0, maps=maps)
    levels = square_on(linear_world(ambient=1), material, 2, second_uvs=[(1, 0), (0, 0), (0, 1), (1, 1)])
    assert levels.tolist() == [[0, 255, 0], [255, 0, 0]]


@pytest.mark.parametrize("mode", ["pbr", "phong"])
@pytest.mark.parametrize(
    ("fields", "alphas"),
    [
        ({}, [1, 3, 5, 7]),
        ({"opacity": 0.5}, [0.5, 1.5, 2.5, 3.5]),
        ({"alpha_cutoff": 0.5}, [0, 0, 8, 8]),
        ({"alpha_cutoff": 0.4, "opacity": 0.5}, [0, 0, 0, 8]),
        ({"alpha_cutoff": 0.6, "opacity": 0.5}, [0, 0, 0, 0]),
        ({"alpha_cutoff": 0, "opacity": 0.1}, [8, 8, 8, 8]),
    ],
)
def test_point_alphas_blend_or_mask(mode, fields, alphas):
    world = TWorld()
    world.add(card(0, 0, 4, 1, alphas=[0, 1, 1, 0]), material=Material(**fields), mode=mode)
    assert_allclose(pixel_camera(4, 1).render(world).alpha[0], np.multiply(alphas, 255 / 8), atol=1)


def test_an_opaque_material_keeps_the_colours_under_its_textures_alpha():
    image = np.tile(np.array([[(255, 0, 0, 0), (0, 0, 0, 255)]]), (16, 8, 1))
    levels = square_on(linear_world(), Material(texture=image, alpha_cutoff=0, unlit=True))
    assert_allclose(levels[0], (128, 0, 0), atol=2)


@pytest.mark.parametrize("roll", [0, 40, 90])
@pytest.mark.parametrize("antialias", [1, 4])
def test_stripes_that_run_into_the_distance_stay_sharp_and_those_across_do_not_shimmer(roll, antialias):
    def contrast(image):
        world = linear_world()
        world.add(primitives.plane(), material=Material(texture=image, unlit=True))
        camera = TCamera((0, -5, 0.8), roll=roll, ortho_height=1, size=(64, 64))
        return np.ptp(camera.render(world, antialias=antialias).color[28:36, 28:36, 0])

    stripes = np.tile(np.arange(256) // 8 % 2 * 255, (256, 1))  # four pixels wide, and squashed six times lengthways
    assert contrast(stripes) > 240
    assert contrast(np.tile(np.arange(256)[:, None] // 2 % 2 * 255, 256)) < 30


@pytest.mark.parametrize(
    "other", [{}, {"wrap": "mirror"}, {"offset": (0.3, 0.1)}, {"scale": (-1, 2)}, {"filter": "nearest"}]
)
@pytest.mark.parametrize("size", [(64, 64), (64, 32)])
def test_a_map_reads_the_same_whichever_was_read_before_it(other, size):
    random = np.random.default_rng(3)
    glow = Texture(random.integers(0, 256, (*size, 3), np.uint8), **other)
    floor = primitives.plane()

    def picture(**first):
        world = linear_world()
        material = Material("black", emissive="white", maps={"emissive": glow}, reflectance=0, metallic=0, **first)
        world.add(floor.replace(uvs=floor.uvs * 3 - 1), material=material)
        return TCamera((0.7, -2, 0.6), size=(80, 60)).render(world).color

    alone = picture()
    assert np.ptp(alone[30:]) > 100
    assert_allclose(picture(texture=random.integers(0, 256, (64, 64, 3), np.uint8)), alone, atol=0)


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
