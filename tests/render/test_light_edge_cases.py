"""Light where features meet: in users' modes, with attributes and maps, and with several lights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import (
    CASTS_NO_SHADOW,
    DirectionalLight,
    Ground,
    Material,
    SpotLight,
    TCamera,
    Texture,
    TWorld,
    primitives,
    shading_mode,
)
from support.stage import unlit

ABOVE = TCamera((0, 0, 9), ortho_height=8, size=(64, 64))


def sun():
    """Return a light by which a shadow lies as far along X as its caster is high."""
    return DirectionalLight((1, 0, -1), shadows=True)


def color_at(picture, point, camera=ABOVE):
    column, row, _ = camera.project(point).astype(int)
    return picture.color[row, column]


@pytest.mark.parametrize(("name", "axis"), [("tangent", (1, 0, 0)), ("bitangent", (0, 1, 0))])
def test_a_mode_can_read_a_tangent_before_anything_else(name, axis):
    shading_mode(name="tangents")(lambda pixel: getattr(pixel, name))
    world = unlit()
    world.add(primitives.plane(4), mode="tangents")
    assert_array_equal(color_at(ABOVE.render(world), (0, 0, 0)), np.multiply(axis, 255))


def test_a_mode_has_the_maps_and_shadows_that_it_reads_only_for_some_materials():
    @shading_mode
    def mapped_if_coated(pixel):
        return pixel.only_if(pixel.material.clearcoat, lambda: pixel.map("occlusion") * 1, pixel.color)

    @shading_mode
    def lit_if_glass(pixel):
        return pixel.diffuse if pixel.is_glass else pixel.color

    world = TWorld(lights=[sun()])
    material = Material(clearcoat=1, transmission=1, maps={"occlusion": np.full((1, 1), 51)})
    floor = world.add(primitives.plane(8), mode="mapped_if_coated", material=material)
    world.add(primitives.plane(1), position=(0, 0, 2))
    assert_array_equal(color_at(ABOVE.render(world), (-2, 0, 0)), 51)
    floor.mode = "lit_if_glass"
    picture = ABOVE.render(world)
    assert_allclose([color_at(picture, (x, 0, 0))[0] for x in (-2, 2)], [255 * 0.5**0.5, 0], atol=1)


def test_what_casts_no_shadow_is_still_occluded_and_occludes_nothing():
    """A wall hides as much of a floor's sky either way. Next to the crease, the two are blurred together."""
    world, camera = unlit(), TCamera((1.5, -4, 3.5), size=(240, 180))
    floor = world.add(primitives.plane(40))
    world.add(primitives.plane(40), rotation=(90, 0, 0))
    places = (0, -0.2, 0), (0, 0, 0.2)
    on_floor, on_wall = (color_at(camera.render(world, occlusion=True), place, camera) for place in places)
    assert (on_floor < 230).all() and (on_wall < 230).all()
    floor.attributes = CASTS_NO_SHADOW
    picture = camera.render(world, occlusion=True)
    assert_allclose([color_at(picture, place, camera) for place in places], [on_floor, (255, 255, 255)], atol=2)


@pytest.mark.parametrize(
    ("name", "texel", "left"),
    [
        ("metallic_roughness", (255, 255, 0), 0.75),
        ("metallic_roughness", (0, 0, 255), 0),
        ("transmission", (255, 0, 0), 0.75),
        ("transmission", (0, 255, 255), 0),
    ],
)
def test_the_shadow_of_glass_goes_by_its_maps(name, texel, left):
    world = unlit(lights=[sun()], background="white", ground=Ground(0, opacity=1))
    world.add(
        primitives.plane(1), position=(0, 0, 2), material=Material(transmission=1, maps={name: np.array([[texel]])})
    )
    assert_allclose(color_at(ABOVE.render(world), (2, 0, 0)), 255 * left, atol=1)


@pytest.mark.parametrize(("falloff", "left"), [(20, 0), (120, 1 / (1 + 0.5**0.5 / np.cos(np.arctan(2 / 8))))])
def test_a_spot_light_lightens_the_suns_shadow_on_the_ground_only_within_its_cone(falloff, left):
    spot = SpotLight((0, 0, 8), (0, 0, 0), hotspot=falloff - 5, falloff=falloff, shadows=True)
    world = unlit(lights=[sun(), spot], background="white", ground=Ground(0, opacity=1))
    world.add(primitives.plane(1), position=(0, 0, 2))
    assert_allclose(color_at(ABOVE.render(world), (2, 0, 0)), 255 * left, atol=2)


@pytest.mark.parametrize("ortho_height", [None, 8])
@pytest.mark.parametrize(("far", "level"), [(8.9, 255), (9.1, 0)])
def test_the_ground_ends_at_the_far_plane(ortho_height, far, level):
    world = unlit(lights=[sun()], background="white", ground=Ground(0, opacity=1))
    world.add(primitives.plane(1), position=(0, 0, 2))
    camera = ABOVE.replace(ortho_height=ortho_height, far=far)
    assert_array_equal(color_at(camera.render(world), (2, 0, 0), camera), level)


def test_a_small_thing_keeps_its_shadow_on_a_huge_floor_of_many_tiles():
    world, tile = TWorld(ambient=0, lights=[sun()]), primitives.plane(1000)
    for column, row in np.ndindex(5, 5):
        world.add(tile, position=(1000 * (column - 2), 1000 * (row - 2), 0))
    world.add(primitives.plane(1), position=(0, 0, 2))
    picture, lit = ABOVE.render(world), 255 * 0.5**0.5
    assert_allclose([color_at(picture, (x, 0, 0))[0] for x in (1.3, 1.7, 2.3, 2.7)], [lit, 0, 0, lit], atol=1)


@pytest.mark.parametrize("order", [1, -1])
def test_materials_that_share_a_texture_each_glow_in_their_own_way(order):
    """A classic material's texture dims its glow, and a physical one's does not."""
    world, black = TWorld(lights=[], ambient=0, tone_curve="none"), Texture(np.zeros((1, 1)), uv_set=1)
    for x, roughness in [(-2, None), (2, 1)][::order]:
        material = Material(texture=black, emissive="white", roughness=roughness)
        world.add(primitives.plane(2), position=(x, 0, 0), mode="pbr", material=material)
    picture = ABOVE.render(world)
    assert_allclose([color_at(picture, (x, 0, 0))[0] for x in (-2, 2)], [0, 255], atol=1)


@pytest.mark.parametrize("color", [(255, 0, 0), (0, 240, 255), (30, 90, 200), (255, 200, 10)])
def test_clear_glass_keeps_the_colour_of_what_is_behind_it(color):
    world = TWorld(background=tuple(np.divide(color, 255)))
    world.add(primitives.plane(9), material=Material(metallic=0, roughness=0, transmission=1, reflectance=0))
    seen = TCamera((1, -2, 3), size=(9, 9)).render(world).color[4, 4]
    np.testing.assert_allclose(seen, color, rtol=0.04, atol=2)
