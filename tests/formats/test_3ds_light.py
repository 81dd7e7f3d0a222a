"""Bump, specular and self-illumination maps, and shadows."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from engine3d import CASTS_NO_SHADOW, TAKES_NO_SHADOW, Environment, Material, PointLight, SpotLight, Texture, TWorld
from support import bytes_3ds as b
from support.exchange import TRIANGLE, copied, loaded, saved, world_with

SPECULAR, BUMP, GLOW = 0xA204, 0xA230, 0xA33D
UVS = [(0, 0), (1, 0), (0, 1)]
GREY = Texture(np.full((2, 2), 100), name="grey")


@pytest.fixture
def painted(tmp_path):
    GREY.to_image().save(tmp_path / "grey.png")
    Image.new("RGB", (2, 2), (128, 128, 255)).save(tmp_path / "flat.png")

    def painted(*parts, remark=""):
        scene = [b.mesh("m", uvs=UVS, groups=[("paint", [0])]), b.material("paint", *parts)]
        world, remarks = loaded(tmp_path / "a.3ds", b.file(scene))
        assert remark in remarks and bool(remarks) == bool(remark)
        return world.objects[0]

    return painted


def looked_up(obj, texture):
    """Return where the first face's corners lie in a texture, in the order of their places."""
    corners = obj.mesh.faces[0][np.argsort(obj.mesh.points[obj.mesh.faces[0]] @ (1, 2, 3))]
    return obj.mesh.uvs[corners] @ texture.transform[:, :2].T + texture.transform[:, 2]


@pytest.mark.parametrize(
    ("file", "parts", "maps"),
    [
        ("grey.png", [b.percent(30)], {"bump": 0.3}),
        ("grey.png", [b.percent(100), b.chunk(0xA252, b.shorts(250))], {"bump": 2.5}),
        ("grey.png", [b.percent(30), b.chunk(0xA351, b.shorts(8))], {"bump": -0.3}),
        ("flat.png", [], {"normal": 1}),
    ],
)
def test_a_bump_map_has_its_amount_as_strength(painted, file, parts, maps):
    material = painted(b.image_map(file, *parts, kind=BUMP)).material

    assert {name: each.strength for name, each in material.maps.items()} == maps


def test_a_specular_map_is_mixed_with_the_specular_colour(painted):
    material = painted(
        b.chunk(0xA030, b.color(1, 0, 0)), b.image_map("grey.png", b.percent(20), kind=SPECULAR)
    ).material

    assert material.maps["reflectance_color"].pixels[0, 0].tolist() == [224, 20, 20, 255]


def test_a_self_illumination_map_glows_only_where_it_is_drawn(painted):
    glow = b.image_map("grey.png", kind=GLOW)
    lit, gouraud = painted(glow), painted(glow, b.chunk(0xA100, b.shorts(2)), remark="self-illumination maps (1)")

    assert (lit.material.emissive, list(lit.material.maps)) == ((1, 1, 1), ["emissive"])
    assert (gouraud.material.emissive, list(gouraud.material.maps)) == ((0, 0, 0), [])


@pytest.mark.parametrize("angle", [0, 30, 180], ids=["tiled", "sheared", "mirrored"])
def test_a_map_lies_as_it_would_as_the_diffuse_map(painted, angle):
    tiled = [b.chunk(0xA354, b.floats(3))]
    turned = [b.chunk(0xA356, b.floats(2)), b.chunk(0xA358, b.floats(0.25)), b.chunk(0xA35C, b.floats(angle))]
    both = painted(b.image_map("grey.png", *tiled), b.image_map("grey.png", *turned, kind=BUMP))

    for texture, parts in [(both.material.texture, tiled), (both.material.maps["bump"], turned)]:
        alone = painted(b.image_map("grey.png", *parts)).mesh
        assert_allclose(looked_up(both, texture), alone.uvs[alone.faces[0]], atol=1e-6)


@pytest.mark.parametrize(
    ("parts", "shadows", "softness"),
    [
        ([], False, 0),
        ([b.chunk(0x4630)], True, 5 * 40 / 400),
        ([b.chunk(0x4630), b.chunk(0x4641, struct.pack("<ffh", 1, 10, 200))], True, 10 * 40 / 200),
        ([b.chunk(0x4630), b.chunk(0x4641, struct.pack("<ffh", 1, np.nan, 200))], True, 0),
        ([b.chunk(0x4630), b.chunk(0x4627)], True, 0),
    ],
)
def test_a_spot_is_as_soft_as_its_shadow_map_is_blurred(tmp_path, parts, shadows, softness):
    spot = b.light("spot", (0, 0, 5), b.chunk(0x4610, b.floats((0, 0, 0), 20, 40), *parts))
    scene = [b.chunk(0x1420, b.shorts(400)), b.chunk(0x1450, b.floats(5)), spot]
    world, remarks = loaded(tmp_path / "a.3ds", b.file(scene))

    assert (world.lights[0].shadows, world.lights[0].softness, remarks) == (shadows, softness, "")


@pytest.mark.parametrize(("kind", "attribute"), [(0x4012, CASTS_NO_SHADOW), (0x4017, TAKES_NO_SHADOW)])
def test_shadow_flags_of_objects_are_read_and_written_for_each_instance(tmp_path, kind, attribute):
    world, _ = loaded(tmp_path / "a.3ds", b.file([b.mesh("m", extra=b.chunk(kind))]))
    world.add(world.objects[0].mesh, material=world.objects[0].material)

    assert [attribute in obj.attributes for obj in copied(world, tmp_path / "b.3ds").objects] == [True, False]
    assert len(b.payloads((tmp_path / "b.3ds").read_bytes(), kind)) == 1


@pytest.mark.parametrize("softness", [0, 0.01, 1.5, 45])
def test_only_spots_keep_their_shadows(tmp_path, softness):
    world = TWorld(lights=[SpotLight((0, 0, 5), shadows=True, softness=softness), PointLight(shadows=True)])

    assert "shadows of lights other than spots (1)" in saved(world, tmp_path / "a.3ds")
    spot, bulb = loaded(tmp_path / "a.3ds")[0].lights
    assert (spot.shadows, spot.softness, bulb.shadows) == (True, pytest.approx(softness), False)


def test_maps_come_back_as_they_lay(tmp_path):
    maps = {
        "bump": GREY.replace(strength=-2.5, rotation=30, scale=(2, 3), offset=(0.1, 0.2), wrap="mirror"),
        "emissive": GREY,
        "reflectance_color": GREY.replace(scale=4),
    }
    world = world_with(material=Material(texture=GREY.replace(scale=2, rotation=90), emissive=(1, 0.5, 0), maps=maps))

    assert not saved(world, tmp_path / "a.3ds")
    (back,) = loaded(tmp_path / "a.3ds")[0].objects
    for name, texture in maps.items():
        assert_allclose(looked_up(back, back.material.maps[name]), looked_up(world.objects[0], texture), atol=1e-5)
    assert (back.material.maps["bump"].strength, back.material.maps["bump"].wrap) == (-2.5, "mirror")
    assert back.material.maps["emissive"].pixels[0, 0].tolist() == [100, 50, 0, 255]


def test_each_textures_uv_set_and_transform_go_into_the_uvs(tmp_path):
    world = world_with(TRIANGLE.replace(second_uvs=UVS), material=Material(texture=GREY))
    world.add(world.objects[0].mesh, material=Material(texture=GREY.replace(uv_set=1, scale=(2, 3), offset=(1, 0))))

    plain, moved = (looked_up(obj, obj.material.texture) for obj in copied(world, tmp_path / "a.3ds").objects)

    assert_allclose(plain, TRIANGLE.uvs)
    assert_allclose(moved, [(1, 0), (3, 0), (1, 3)])


def test_an_environment_as_the_background_is_counted(tmp_path):
    world = world_with()
    world.background = Environment()

    assert "not kept: background (1)" in saved(world, tmp_path / "a.3ds")


def test_materials_that_place_one_image_differently_share_its_texture(tmp_path):
    GREY.to_image().save(tmp_path / "grey.png")
    paints = [b.material(name, b.image_map("grey.png", b.chunk(0xA354, b.floats(int(name))))) for name in "23"]
    faces = b.mesh("m", faces=[(0, 1, 2)] * 2, uvs=UVS, groups=[("2", [0]), ("3", [1])])

    first, second = loaded(tmp_path / "a.3ds", b.file([*paints, faces]))[0].objects[0].materials

    assert first.texture is second.texture


def test_a_bump_map_does_not_hide_a_reflection(painted):
    material = painted(b.image_map("grey.png", kind=BUMP), b.image_map("flat.png", kind=0xA220)).material

    assert (material.mode, list(material.maps)) == ("environment_mapping", ["bump"])
