import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import FormatWarning, Material, Mesh, PointLight, Texture, load, save
from engine3d_formats.trimesh_bridge import from_trimesh, to_trimesh
from support.exchange import TRIANGLE, face_colors, length, world_with


def test_a_mesh_keeps_its_numbers_and_its_sharp_edges():
    box = trimesh.creation.box((1, 2, 3))
    world = from_trimesh(box)

    assert_array_equal(world.triangles(), box.triangles)
    assert world.objects[0].mesh.normals is None
    assert_array_equal(from_trimesh(box, up="y").bounds()[1], (0.5, 1.5, 1))


def test_face_colours_stay_on_their_faces():
    box = trimesh.creation.box()
    box.visual.face_colors = colors = np.random.default_rng(0).integers(0, 256, (12, 3), np.uint8)

    assert_allclose(face_colors(from_trimesh(box)), colors / 255, atol=1e-6)


def test_a_scene_keeps_its_hierarchy_shear_and_instances():
    scene, shear = trimesh.Scene(), np.array([[1.0, 0.5, 0, 4], [0, -1, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    scene.add_geometry(trimesh.creation.box(), node_name="first", geom_name="box", transform=shear)
    scene.graph.update("second", "first", matrix=shear, geometry="box")
    world = from_trimesh(scene)

    assert world.objects["first"].mesh is world.objects["second"].mesh
    assert_allclose(world.objects["first"].world_matrix(), shear, atol=1e-12)
    assert_allclose(world.objects["second"].world_matrix(), shear @ shear, atol=1e-12)


def test_an_image_with_no_colour_given_is_not_darkened():
    mesh = trimesh.Trimesh(TRIANGLE.points, TRIANGLE.faces)
    mesh.visual = trimesh.visual.TextureVisuals(TRIANGLE.uvs, image=Image.new("RGB", (3, 2), "red"))
    (obj,) = from_trimesh(mesh).objects

    assert (obj.material.color, obj.material.specular, obj.material.texture.size) == ((1, 1, 1), 0, (3, 2))
    assert_array_equal(obj.mesh.uvs, TRIANGLE.uvs)


def test_a_pbr_colour_is_linear_light():
    mesh = trimesh.creation.box()
    mesh.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.PBRMaterial(baseColorFactor=[55, 0, 255, 255])
    )

    assert_allclose(from_trimesh(mesh).objects[0].material.color, (0.5, 0, 1), atol=0.005)


def test_a_world_becomes_a_scene_of_instances():
    world = world_with(name="world", material=Material("red"))
    world.duplicate_obj("world", name="twin", position=(0, 0, 5))
    scene = to_trimesh(world)

    assert len(scene.geometry) == 1
    assert_array_equal(scene.bounds, [(0, 0, 0), (2, 1, 8)])
    assert_array_equal(to_trimesh(world, up="y").bounds, [(0, 0, -1), (2, 8, 0)])
    assert scene.to_mesh().area == pytest.approx(2 * 10**0.5)


def test_textures_lines_and_points_go_there_and_back():
    finish = Material("#336699", texture=np.eye(2), opacity=0.4, specular=0.2, shininess=9)
    world = world_with(name="face", material=finish)
    world.add(Mesh([(0, 0, 0), (3, 4, 0)], segments=[(0, 1)]), name="line", material=Material("blue"))
    world.add(Mesh(TRIANGLE.points, colors=np.eye(3)), name="cloud")
    copy = from_trimesh(to_trimesh(world))

    back = copy.objects["face"].material
    assert_allclose([*back.color, back.opacity, back.specular, back.shininess], [0.2, 0.4, 0.6, 0.4, 0.2, 9])
    assert_array_equal(back.texture.pixels, finish.texture.pixels)
    assert (length(copy), copy.objects["line"].material.color) == (5, (0, 0, 1))
    assert_array_equal(copy.objects["cloud"].mesh.colors, np.eye(3))


def test_a_physical_material_is_the_one_that_trimesh_reads_from_our_glb(tmp_path):
    maps = {
        name: np.full((1, 1), n / 5) for n, name in enumerate(["metallic_roughness", "normal", "occlusion", "emissive"])
    }
    finish = Material("red", metallic=0.25, roughness=0.5, emissive=0.5, alpha_cutoff=0.3, two_sided=False, maps=maps)
    save(world := world_with(material=finish), tmp_path / "a.glb")

    for scene in (to_trimesh(world), trimesh.load_scene(tmp_path / "a.glb")):
        (theirs,) = (geometry.visual.material for geometry in scene.geometry.values())
        assert (theirs.metallicFactor, theirs.roughnessFactor, theirs.alphaMode) == (0.25, 0.5, "MASK")
        assert theirs.occlusionTexture.getpixel((0, 0)) == (102, 102, 102)
        for back in (from_trimesh(scene), load(tmp_path / "a.glb")):
            material = back.objects[-1].material
            assert (material.metal_and_roughness, material.alpha_cutoff, material.two_sided) == (
                (0.25, 0.5),
                0.3,
                False,
            )
            assert [material.maps[name].pixels[0, 0, 0] for name in maps] == [0, 51, 102, 153]
            assert_allclose(material.emissive, 0.5)


def test_the_texture_keeps_its_place_and_maps_placed_otherwise_are_counted():
    finish = Material(texture=Texture(np.eye(2), scale=2), maps={"normal": Texture(np.eye(2), strength=3)})

    with pytest.warns(FormatWarning, match=r"own placing of maps \(1\), strengths of maps \(1\)"):
        (geometry,) = to_trimesh(world_with(material=finish)).geometry.values()
    assert_array_equal(geometry.visual.uv, 2 * TRIANGLE.uvs)


@pytest.mark.parametrize("finish", [Material(), Material(texture=np.eye(2)), Material(metallic=1)])
def test_point_alphas_go_there_and_back(finish):
    copy = from_trimesh(to_trimesh(world_with(TRIANGLE.replace(alphas=[0, 0.2, 1]), material=finish)))

    assert_allclose(copy.objects[0].mesh.alphas, [0, 0.2, 1])


def test_losses_are_warned_of_and_wrong_arguments_named():
    world = world_with()
    world.lights.append(PointLight())

    with pytest.warns(FormatWarning, match=r"lights \(1\)"):
        to_trimesh(world)
    with pytest.raises(TypeError, match="geometry must be"):
        from_trimesh("model.obj")


@pytest.mark.parametrize(("setting", "words"), [({"wrap": "mirror"}, "wrap modes"), ({"filter": "nearest"}, "filters")])
def test_a_maps_wrap_and_filter_are_counted_as_the_textures_are(setting, words):
    material = Material(maps={"occlusion": Texture(np.zeros((2, 2)), **setting)})
    with pytest.warns(FormatWarning, match=words):
        to_trimesh(world_with(material=material))


def test_what_a_cutoff_of_0_makes_solid_stays_solid_or_is_counted():
    material = Material(opacity=0.5, alpha_cutoff=0)
    assert not from_trimesh(to_trimesh(world_with(material=material))).objects[-1].material.transparent
    with pytest.warns(FormatWarning, match="alpha cutoffs"):
        to_trimesh(world_with(material=material.replace(texture=np.zeros((2, 2, 4)))))
