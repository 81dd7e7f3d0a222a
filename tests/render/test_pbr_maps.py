"""How `pbr` reads maps and point colours: their channels, their placing, their alpha and their filter."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import (
    DirectionalLight,
    Material,
    TCamera,
    Texture,
    TWorld,
    primitives,
    shading_mode,
)
from support.physical import ball, even, linear_world, square_on
from support.stage import card, light_in, pixel_camera, srgb, unit


def test_colour_texture_and_point_colours_multiply_as_light():
    material = Material(0.8, texture=np.full((2, 2), 150), unlit=True, mode="pbr")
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
    levels = square_on(linear_world(), Material(texture=image, alpha_cutoff=0, unlit=True, mode="pbr"))
    assert_allclose(levels[0], (128, 0, 0), atol=2)


@pytest.mark.parametrize("roll", [0, 40, 90])
@pytest.mark.parametrize("antialias", [1, 4])
def test_stripes_that_run_into_the_distance_stay_sharp_and_those_across_do_not_shimmer(roll, antialias):
    def contrast(image):
        world = linear_world()
        world.add(primitives.plane(), material=Material(texture=image, unlit=True, mode="pbr"))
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
