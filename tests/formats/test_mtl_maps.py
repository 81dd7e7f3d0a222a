"""MTL's further maps and physical values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import FormatError, Material, Texture
from engine3d_formats import Limits
from support.every_light_feature import RADIANCE
from support.exchange import copied, loaded, saved, world_with
from support.mesh_texts import POINTS

IMAGES = {
    "green": [[(0, 200, 0)]],
    "mask": [[0, 255]],
    "grey": [[51]],
    "clear": [[(10, 20, 30, 40)]],
    "flat": [[(128, 128, 255), (0, 0, 0)]],
    "tilted": [[(218, 128, 218)]],
    "sky": [[(135, 206, 235)]],
}


@pytest.fixture
def painted(tmp_path):
    for name, pixels in IMAGES.items():
        Image.fromarray(np.uint8(pixels)).save(tmp_path / f"{name}.png")

    def painted(statements, remark="", **options):
        (tmp_path / "a.mtl").write_text(f"newmtl paint\n{statements}\n")
        text = f"mtllib a.mtl\n{POINTS}vt 1 1\nusemtl paint\nf 1/1 2/1 3/1\n"
        world, remarks = loaded(tmp_path / "a.obj", text, **options)
        assert remark in remarks and bool(remarks) == bool(remark)
        return world.objects[0]

    return painted


@pytest.mark.parametrize(
    ("statements", "pixels"),
    [
        ("map_Kd green.png\nmap_d mask.png", [(0, 200, 0, 0), (0, 200, 0, 255)]),
        ("map_Kd green.png\nmap_d clear.png", [(0, 200, 0, 40)]),
        ("map_Kd green.png\nmap_d -imfchan g clear.png", [(0, 200, 0, 20)]),
        ("map_Kd green.png\nmap_d green.png", [(0, 200, 0, 255)]),
        ("map_Kd clear.png\nmap_d clear.png", [(10, 20, 30, 40)]),
        ("d 0\nmap_d grey.png", [(255, 255, 255, 51)]),
    ],
)
def test_map_d_is_the_alpha_of_the_texture(painted, statements, pixels):
    material = painted(statements).material

    assert_array_equal(material.texture.pixels[0], pixels)
    assert (material.opacity, material.is_physical) == (1, False)


def test_mixed_textures_count_against_the_limits(painted, tmp_path):
    Image.new("L", (1, 9)).save(tmp_path / "tall.png")

    with pytest.raises(FormatError, match="texture_pixels would be 18"):
        painted("map_Kd tall.png\nmap_d mask.png", limits=Limits(texture_pixels=17))


@pytest.mark.parametrize(
    ("statement", "kind", "strength"),
    [
        ("bump grey.png", "bump", 1),
        ("map_bump -bm 0.25 green.png", "bump", 0.25),
        ("bump sky.png -bm -2", "bump", -2),
        ("map_Bump -bm 0.5 flat.png", "normal", 0.5),
        ("map_Bump tilted.png\nbump tilted.png", "normal", 1),
        ("norm grey.png", "normal", 1),
    ],
)
def test_bump_and_normal_maps_are_told_apart_by_their_pixels(painted, statement, kind, strength):
    assert {name: each.strength for name, each in painted(statement).material.maps.items()} == {kind: strength}


@pytest.mark.parametrize(("ke", "glow"), [("", (1, 1, 1)), ("Ke 0 0 0", (1, 1, 1)), ("Ke 1 0.5 0", (1, 0.5, 0))])
def test_an_emissive_map_shows_whatever_ke_says(painted, ke, glow):
    material = painted(f"{ke}\nmap_Ke green.png").material

    assert (material.emissive, material.maps["emissive"].name) == (glow, "green.png")


def test_nothing_glows_without_its_emissive_map(painted):
    assert painted("Ke 1 1 1\nmap_Ke gone.png", "'gone.png' was not found").material.emissive == (0, 0, 0)


def test_a_bump_map_leaves_a_classic_glow_in_the_colours_of_the_texture(painted):
    classic = "Ke 1 1 1\nmap_Kd green.png\nbump grey.png"

    assert painted(classic).material.maps["emissive"].name == "green.png"
    assert "emissive" not in painted(f"{classic}\nPr 0.5").material.maps


def test_physical_values_are_read(painted):
    material = painted("Pr 0.25\nPm 1\nPc 0.5\nPcr 0.03\nPs 0.2\nNi 1.45\naniso 0\nanisor 0").material

    assert (material.roughness, material.metallic, material.ior) == (0.25, 1, 1.45)
    assert (material.clearcoat, material.clearcoat_roughness, material.sheen) == (0.5, 0.03, (0.2, 0.2, 0.2))
    assert not painted("Ni 1.45\nPc 0\nPs 0").material.is_physical


@pytest.mark.parametrize(
    ("statements", "metal", "rough"),
    [
        ("map_Pr grey.png", 0, 0.2),
        ("Pr 0.5\nPm 0.5\nmap_Pr grey.png", 0.5, 0.1),
        ("Pr 0.5\nPm 0\nmap_Pm grey.png", 0.2, 0.5),
        ("map_Pr -imfchan g green.png\nmap_Pm grey.png", 0.2, 200 / 255),
        ("map_Pr clear.png\nmap_Pm clear.png", 30 / 255, 20 / 255),
    ],
)
def test_roughness_goes_into_green_and_metal_into_blue(painted, statements, metal, rough):
    material = painted(statements).material
    _, green, blue, _ = material.maps["metallic_roughness"].pixels[0, 0] / 255

    assert_allclose(np.multiply(material.metal_and_roughness, (blue, green)), (metal, rough))


@pytest.mark.parametrize("scale", [2, -4, 0])
def test_each_map_lies_by_its_own_options(painted, scale):
    obj = painted(f"map_Kd -s {scale} 3 -o 0.5 0 green.png\nbump -clamp on -s 5 7 -o 1 2 grey.png\nnorm flat.png")
    textures, uv = [obj.material.texture, *obj.material.maps.values()], [*obj.mesh.uvs[0], 1]

    assert_allclose([each.transform @ uv for each in textures], [(scale + 0.5, 3), (1, 1), (6, 9)], atol=1e-6)
    assert [each.wrap for each in textures] == ["repeat", "repeat", "clamp"]


@pytest.mark.parametrize(
    ("statements", "remark"),
    [
        ("map_Kd green.png\nmap_d -s 2 2 mask.png", "own placing of map_d (1)"),
        ("map_bump grey.png\nbump mask.png", "bump (1)"),
        ("norm -imfchan r flat.png", "norm -imfchan (1)"),
        ("Pr rough", "pr (1)"),
        ("aniso 0.5", "aniso (1)"),
    ],
)
def test_what_is_skipped_is_said(painted, statements, remark):
    painted(statements, f"skipped: {remark}")


def test_a_high_range_image_can_stand_in_and_is_written_as_png(painted, tmp_path):
    (tmp_path / "atlas.hdr").write_bytes(RADIANCE)
    material = painted("map_Kd atlas.tif", "'atlas.hdr' stands in").material
    saved(world_with(material=material), tmp_path / "b.obj")

    assert Image.open(tmp_path / "atlas.png").getpixel((0, 0)) == (255, 188, 137)  # sRGB of 1, 1/2 and 1/4


def image(name, **settings):
    return Texture(np.uint8(IMAGES[name]), name=name, **settings)


def test_a_physical_material_is_written_in_the_usual_statements(tmp_path):
    maps = {
        "metallic_roughness": image("sky"),
        "normal": image("flat", strength=0.5),
        "bump": image("grey", scale=(2, 3), offset=(0.5, 0), wrap="clamp"),
        "emissive": image("green"),
    }
    values = {"metallic": 1, "roughness": 0.5, "ior": 1.4, "clearcoat": 0.75, "sheen": 0.25, "emissive": (1, 0, 0)}
    remarks = saved(world_with(material=Material(texture=image("clear"), maps=maps, **values)), tmp_path / "a.obj")

    assert not remarks
    assert set((tmp_path / "a.mtl").read_text().splitlines()) >= {
        *("Pr 0.5", "Pm 1", "Ni 1.4", "Pc 0.75", "Ps 0.25", "Ke 1 0 0", "map_Kd clear.png", "map_d clear.png"),
        *("map_Pr sky_g.png", "map_Pm sky_b.png", "map_Ke green.png", "norm -bm 0.5 flat.png"),
        "bump -s 2 3 1 -o 0.5 0 0 -clamp on grey.png",
    }
    assert [Image.open(tmp_path / f"sky_{band}.png").getpixel((0, 0))[0] for band in "gb"] == [206, 235]


@pytest.mark.parametrize("suffix", ["obj", "3ds"])
def test_a_glow_goes_with_its_map(tmp_path, suffix):
    world = world_with(material=Material(emissive=1, maps={"emissive": image("mask", uv_set=1)}))

    assert "emissive maps that lie differently from the texture (1)" in saved(world, file := tmp_path / f"a.{suffix}")
    assert loaded(file)[0].objects[0].material.emissive == (0, 0, 0)


@pytest.mark.parametrize("suffix", ["obj", "3ds"])
def test_alpha_that_does_not_count_stays_unseen(tmp_path, suffix):
    world = world_with(material=Material(texture=image("clear"), opacity=0.5, alpha_cutoff=0))

    assert not copied(world, tmp_path / f"a.{suffix}").objects[0].material.transparent


@pytest.mark.parametrize("suffix", ["obj", "3ds"])
def test_a_texture_that_wraps_two_ways_tiles(tmp_path, suffix):
    world = world_with(material=Material(texture=image("mask", wrap=("clamp", "repeat"))))

    assert "wrapping that differs between u and v (1)" in saved(world, file := tmp_path / f"a.{suffix}")
    assert loaded(file)[0].objects[0].material.texture.wrap == "repeat"


@pytest.mark.parametrize(
    ("statement", "remark"),
    [
        ("bump grey.png -bm 0.5 -s 2 3 1", ""),
        ("bump -s 2 3 grey.png -bm 0.5 # rough", ""),
        ("bump -colorspace linear -bm 0.5 -s 2 3 grey.png", "bump -colorspace"),
        ("bump -bm 0.5 -s 2 3 -type sphere grey.png", "bump -type"),
    ],
)
def test_options_after_the_name_or_with_a_word_are_no_part_of_it(painted, statement, remark):
    bump = painted(statement, remark).material.maps["bump"]

    assert (bump.name, bump.strength, bump.scale) == ("grey.png", 0.5, (2, 3))


def test_a_strong_glow_keeps_its_hue_and_strength(painted):
    material = painted("Ke 8 4 2\nPr 0.5").material

    assert (material.emissive, material.emissive_strength) == ((1, 0.5, 0.25), 8)
    assert not painted("Ke 8 4 2").material.is_physical
