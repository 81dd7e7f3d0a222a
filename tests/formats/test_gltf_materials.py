"""The keys, defaults and formulas here are those of the glTF 2.0 specification and its extensions."""

import base64
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import FormatError, Material, Texture
from engine3d.scene.material import MAPS
from engine3d_formats import Limits
from support.exchange import TRIANGLE, copied, loaded, saved, world_with
from support.gltf_trees import SQUARE, gltf, read, stored, written

HALF = 0.214041  # sRGB 0.5 as light
UVS = np.array([(0, 0), (1, 0), (1, 1), (0.25, 0.5)], "<f4")
GLASS = np.array([[(10, 20, 30, 51), (40, 50, 60, 255)]], np.uint8)
FIRST = {"index": 0}
EXTENSIONS = {
    "ior": ({"ior": 2.5}, {"ior": 2.5}),
    "emissive_strength": ({"emissiveStrength": 8}, {"emissive_strength": 8}),
    "specular": (
        {"specularFactor": 0.5, "specularColorFactor": [0.25, 1, 9]},
        {"reflectance": 0.5, "reflectance_color": (0.25, 1, 9)},
    ),
    "clearcoat": (
        {"clearcoatFactor": 0.75, "clearcoatRoughnessFactor": 0.25},
        {"clearcoat": 0.75, "clearcoat_roughness": 0.25},
    ),
    "sheen": (
        {"sheenColorFactor": [HALF, 0, 1], "sheenRoughnessFactor": 0},
        {"sheen": (0.5, 0, 1), "sheen_roughness": 0},
    ),
    "transmission": ({"transmissionFactor": 0.5}, {"transmission": 0.5}),
    "volume": (
        {"thicknessFactor": 3, "attenuationColor": [1, HALF, 0], "attenuationDistance": 7},
        {"thickness": 3, "attenuation_color": (1, 0.5, 0), "attenuation_distance": 7},
    ),
    "unlit": ({}, {"unlit": True}),
}
PLACES = {
    "metallic_roughness": "pbrMetallicRoughness/metallicRoughnessTexture",
    "normal": "normalTexture",
    "occlusion": "occlusionTexture",
    "emissive": "emissiveTexture",
    "reflectance": "extensions/KHR_materials_specular/specularTexture",
    "reflectance_color": "extensions/KHR_materials_specular/specularColorTexture",
    "clearcoat": "extensions/KHR_materials_clearcoat/clearcoatTexture",
    "clearcoat_roughness": "extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture",
    "clearcoat_normal": "extensions/KHR_materials_clearcoat/clearcoatNormalTexture",
    "sheen": "extensions/KHR_materials_sheen/sheenColorTexture",
    "sheen_roughness": "extensions/KHR_materials_sheen/sheenRoughnessTexture",
    "transmission": "extensions/KHR_materials_transmission/transmissionTexture",
    "thickness": "extensions/KHR_materials_volume/thicknessTexture",
}


def dressed(material, images=(GLASS,), **attributes):
    """Return the tree of a square with a material, a texture for each image, and further attributes."""
    attributes = {"POSITION": SQUARE, "TEXCOORD_0": UVS} | attributes
    files = [io.BytesIO() for _ in images]
    for pixels, file in zip(images, files, strict=True):
        Image.fromarray(pixels).save(file, "PNG")
    return gltf(
        *(np.asarray(rows, "<f4") for rows in attributes.values()),
        primitive={"attributes": {name: index for index, name in enumerate(attributes)}, "material": 0},
        materials=[material],
        textures=[{"source": index} for index in range(len(images))],
        images=[{"uri": "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()} for file in files],
    )


def only_object(folder, tree, remarks=""):
    world, said = read(folder, tree)
    assert said.removeprefix("a.gltf: ") == remarks
    return world.objects[0]


def attributes_of(tree):
    return {name: stored(tree, index) for name, index in tree["meshes"][0]["primitives"][0]["attributes"].items()}


def test_the_default_material_is_rough_metal(tmp_path):
    material = only_object(tmp_path, gltf(SQUARE)).material

    assert (material.metallic, material.roughness, material.mode, material.is_physical) == (1, 1, None, True)


@pytest.mark.parametrize("name", EXTENSIONS)
def test_each_extension_is_read_and_written_back_alone(tmp_path, name):
    (theirs, ours), extension = EXTENSIONS[name], f"KHR_materials_{name}"
    world, remarks = read(tmp_path, dressed({"extensions": {extension: theirs}}) | {"extensionsUsed": [extension]})
    tree = written(world, tmp_path)

    for field, value in ours.items():
        assert getattr(world.objects[0].material, field) == pytest.approx(value, abs=1e-6)
    assert tree["materials"][0]["extensions"] == {extension: {key: pytest.approx(theirs[key]) for key in theirs}}
    assert (tree["extensionsUsed"], remarks, saved(world, tmp_path / "b.glb")) == ([extension], "", "")


def test_numbers_out_of_range_are_counted_but_an_ior_of_0_is_endless(tmp_path):
    material = {"pbrMetallicRoughness": {"metallicFactor": 7}, "extensions": {"KHR_materials_ior": {"ior": 0}}}
    material = only_object(tmp_path, dressed(material), "brought into range: metallicFactor (1)").material

    assert (material.metallic, material.ior) == (1, 1000)


@pytest.mark.parametrize("name", [name for name in MAPS if name != "bump"])
def test_each_map_has_its_place(tmp_path, name):
    world = world_with(material=Material(maps={name: GLASS}))
    info = written(world, tmp_path)["materials"][0]
    for key in PLACES[name].split("/"):
        info = info[key]
    back = loaded(tmp_path / "out.gltf")[0].objects[0].material

    assert (info, list(back.maps), saved(world, tmp_path / "b.glb")) == (FIRST, [name], "")
    assert_array_equal(back.maps[name].pixels, GLASS)


def test_an_image_is_stored_and_decoded_once_whatever_its_settings(tmp_path):
    image = Texture(GLASS)
    maps = {
        "normal": image.replace(strength=-2, uv_set=1),
        "occlusion": image.replace(wrap=("clamp", "mirror"), strength=0.5),
    }
    world = world_with(TRIANGLE.replace(second_uvs=UVS[:3]), material=Material(texture=image, maps=maps))
    tree = written(world, tmp_path)
    back = loaded(tmp_path / "out.gltf", limits=Limits(texture_pixels=2))[0].objects[0].material

    assert len(tree["images"]) == 1
    assert tree["materials"][0]["normalTexture"] == {"index": 0, "texCoord": 1, "scale": -2}
    assert tree["materials"][0]["occlusionTexture"] == {"index": 1, "strength": 0.5}
    assert (tree["samplers"][1]["wrapS"], tree["samplers"][1]["wrapT"]) == (33071, 33648)
    for name, texture in maps.items():
        assert back.maps[name].replace(name="a").settings == texture.replace(name="a").settings
        assert back.maps[name].cache is back.texture.cache


def test_large_images_keep_their_order_and_the_limit(tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (3, 128, 128, 4), np.uint8)
    names = ("normal", "occlusion", "emissive")
    tree = dressed({f"{name}Texture": {"index": index} for index, name in enumerate(names)}, images)

    assert_array_equal([only_object(tmp_path, tree).material.maps[name].pixels for name in names], images)
    with pytest.raises(FormatError, match="texture_pixels would be"):
        read(tmp_path, tree, limits=Limits(texture_pixels=40_000))


def test_a_texture_transform_reaches_the_same_texels_in_both_directions(tmp_path):
    transform = {"offset": [0.5, 0.125], "rotation": 0.7, "scale": [2, -3]}
    info = FIRST | {"extensions": {"KHR_texture_transform": transform}}
    world, _ = read(tmp_path, dressed({"pbrMetallicRoughness": {"baseColorTexture": info}}))
    obj, tree = world.objects[0], written(world, tmp_path)

    cos, sin = np.cos(0.7), np.sin(0.7)
    from_top = (UVS * (2, -3)) @ np.array([[cos, sin], [-sin, cos]]).T + (0.5, 0.125)
    ours = np.column_stack([obj.mesh.uvs, np.ones(4)]) @ obj.material.texture.transform.T
    assert_allclose(ours * (1, -1) + (0, 1), from_top, atol=1e-6)
    back = tree["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"]
    assert back == {key: pytest.approx(value) for key, value in transform.items()}
    assert tree["extensionsUsed"] == ["KHR_texture_transform"]


def test_any_two_sets_of_uvs_are_kept_and_a_third_is_counted(tmp_path):
    material = {
        "pbrMetallicRoughness": {"baseColorTexture": FIRST | {"texCoord": 3}},
        "normalTexture": FIRST | {"texCoord": 0, "extensions": {"KHR_texture_transform": {"texCoord": 2}}},
        "occlusionTexture": FIRST,
    }
    tree = dressed(material, TEXCOORD_2=UVS * 2, TEXCOORD_3=UVS * 3)
    obj = only_object(tmp_path, tree, "skipped: maps on a third set of UVs (1), TEXCOORD_0 (1)")

    assert (obj.material.texture.uv_set, obj.material.maps["normal"].uv_set, len(obj.material.maps)) == (1, 0, 1)
    assert_array_equal([obj.mesh.uvs[3], obj.mesh.second_uvs[3]], [(0.5, 0), (0.75, -0.5)])


@pytest.mark.parametrize(
    ("mode", "channels", "opacity", "cutoff"),
    [("OPAQUE", 3, 1, None), ("OPAQUE", 4, 1, 0), ("MASK", 4, 0.75, 0.5), ("BLEND", 4, 0.75, None)],
)
def test_the_alpha_mode_decides_what_alpha_does(tmp_path, mode, channels, opacity, cutoff):
    surface = {"baseColorFactor": [1, 1, 1, 0.75], "baseColorTexture": FIRST}
    material = {"alphaMode": mode, "pbrMetallicRoughness": surface}
    world, _ = read(tmp_path, dressed(material, [GLASS[..., :channels]], COLOR_0=[(1, HALF, 0, 0.25)] * 4))
    obj, tree = world.objects[0], written(world, tmp_path)

    assert (obj.material.opacity, obj.material.alpha_cutoff) == (opacity, cutoff)
    assert_array_equal(obj.material.texture.pixels[..., :channels], GLASS[..., :channels])
    assert (obj.mesh.alphas is None) == (mode == "OPAQUE")
    assert (tree["materials"][0]["alphaMode"], tree["materials"][0].get("alphaCutoff")) == (mode, cutoff or None)
    assert_allclose(attributes_of(tree)["COLOR_0"][0], (1, HALF, 0, 0.25)[: 3 if mode == "OPAQUE" else 4], atol=1e-6)


def test_point_alphas_alone_make_a_material_blend(tmp_path):
    tree = written(world_with(TRIANGLE.replace(alphas=[0, 0.5, 1])), tmp_path)

    assert tree["materials"][0]["alphaMode"] == "BLEND"
    assert attributes_of(tree)["COLOR_0"].tolist() == [[1, 1, 1, 0], [1, 1, 1, 0.5], [1, 1, 1, 1]]


def test_tangents_turn_upright_and_are_ignored_without_normals(tmp_path):
    tree = dressed({}, NORMAL=[(0, 0, 1)] * 4, TANGENT=[(0, 1, 0, -1)] * 4)
    primitives = tree["meshes"][0]["primitives"]
    primitives.append(primitives[0] | {"attributes": {"POSITION": 0, "TANGENT": 3}, "material": None})
    world, _ = read(tmp_path, tree)
    tree = written(world, tmp_path)

    assert world.objects[0].mesh.tangents[[0, -1]].tolist() == [[0, 0, 1, -1], [0, 0, 0, 0]]
    assert attributes_of(tree)["TANGENT"].tolist() == [[0, 1, 0, -1]] * 4
    assert "TANGENT" not in tree["meshes"][0]["primitives"][1]["attributes"]


def test_further_arrays_that_are_not_finite_are_mended(tmp_path):
    spoilt = np.array([[np.nan], [0.5], [0.5], [0.5]])
    arrays = {"NORMAL": [(0, 0, 1)] * 4, "TANGENT": spoilt.repeat(4, 1), "TEXCOORD_1": spoilt.repeat(2, 1)}
    tree = dressed({"alphaMode": "BLEND"}, COLOR_0=np.hstack([np.ones((4, 3)), spoilt]), **arrays)
    remarks = ", ".join(f"{what} that are not finite (1)" for what in ("alphas", "second UVs", "tangents"))
    mesh = only_object(tmp_path, tree, f"dropped: {remarks}").mesh

    assert (mesh.alphas[0], mesh.second_uvs[0].any(), mesh.tangents[0].any()) == (1, False, False)


def test_specular_glossiness_is_converted(tmp_path):
    glossy = {"diffuseFactor": [HALF, 0, 1, 1], "specularFactor": [0.5, 0.25, 0], "glossinessFactor": 0.8}
    material = {"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}
    even = only_object(tmp_path, dressed(material)).material
    glossy["specularGlossinessTexture"] = FIRST
    mapped = only_object(tmp_path, dressed(material)).material

    assert_allclose([*even.color, even.metallic, even.roughness, even.ior], [0.5, 0, 1, 0, 0.2, 1000], atol=1e-6)
    assert (even.reflectance_color, mapped.roughness) == ((0.5, 0.25, 0), 1)
    assert_allclose(mapped.maps["metallic_roughness"].pixels[0, :, 1] / 255, [1 - 0.2 * 0.8, 1 - 0.8], atol=0.002)
    assert_array_equal(mapped.maps["reflectance_color"].pixels, GLASS)


def test_a_glow_goes_with_its_map(tmp_path):
    tree = dressed({"emissiveFactor": [1, 1, 1], "emissiveTexture": FIRST})
    glowing = only_object(tmp_path, tree).material
    bare = world_with(TRIANGLE.replace(uvs=None), material=glowing)
    tree["images"][0]["uri"] = "gone.png"

    assert (glowing.emissive, read(tmp_path, tree)[0].objects[0].material.emissive) == ((1, 1, 1), (0, 0, 0))
    assert "textures on meshes without UVs (1)" in saved(bare, tmp_path / "b.glb")
    assert "emissiveFactor" not in written(bare, tmp_path)["materials"][0]


def test_a_classic_material_is_no_metal_and_glows_by_its_texture(tmp_path):
    tree = written(world_with(material=Material(texture=GLASS, emissive=1, specular=1, shininess=30)), tmp_path)
    surface = tree["materials"][0]["pbrMetallicRoughness"]

    assert (surface["metallicFactor"], surface["roughnessFactor"]) == (0, 0.5)  # the exponent is 2 / roughness⁴ - 2
    assert tree["materials"][0]["emissiveTexture"] == surface["baseColorTexture"]
    assert "extensionsUsed" not in tree


def test_a_bump_map_is_written_as_normals_that_lean_downhill(tmp_path):
    world = world_with(material=Material(maps={"bump": np.linspace(0, 1, 8)[None]}))
    red, green, _, _ = copied(world, tmp_path / "a.glb").objects[0].material.maps["normal"].pixels[0, 4]

    assert red < 127 and green in (127, 128)


def test_a_coats_normals_get_a_flat_normal_map_for_their_tangents(tmp_path):
    tree = written(world_with(material=Material(maps={"clearcoat_normal": GLASS})), tmp_path)

    assert tree["materials"][0]["normalTexture"] == FIRST | {"scale": 0}
