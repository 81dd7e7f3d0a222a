"""What the exchange formats promise alike."""

import subprocess

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import INVISIBLE, FormatError, Material, Mesh, PointLight, TCamera, TPath, TWorld, primitives
from support.exchange import HOSTILE_NAME, TRIANGLE, area, copied, face_colors, loaded, mutate_text, saved, world_with
from support.fuzzing import assert_own_words, fuzz, mutate
from support.tools import require_programs

SUFFIXES = ["obj", "stl", "ply", "gltf", "glb"]
Y_UP = ["obj", "gltf", "glb"]
IMAGE = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]], np.uint8)


def nested_world():
    world = TWorld()
    arm = world.add(primitives.cube(), name="arm", position=(1, 2, 3), rotation=(10, 20, 30), scale=(1, 2, 3))
    world.add(TRIANGLE, name="hand", parent=arm, rotation=(0, 0, 45), scale=(-1, 1, 1), pivot=(1, 0, 0))
    return world


@pytest.mark.parametrize("suffix", [*SUFFIXES, "dxf"])
def test_nested_sheared_and_mirrored_faces_come_back_in_place(tmp_path, suffix):
    world = nested_world()

    assert_allclose(copied(world, tmp_path / f"my model.{suffix.upper()}").triangles(), world.triangles(), atol=1e-5)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_trimesh_finds_the_model_upright(tmp_path, suffix):
    saved(world_with(), path := tmp_path / f"out.{suffix}")

    wanted = [(0, 0, -1), (2, 3, 0)] if suffix in Y_UP else [(0, 0, 0), (2, 1, 3)]
    assert_allclose(trimesh.load_scene(path).bounds, wanted)


@pytest.mark.parametrize("suffix", ["obj", "ply", "gltf", "glb", "dxf"])
def test_assimp_finds_the_same_area(tmp_path, suffix):
    require_programs("assimp")
    saved(world := nested_world(), path := tmp_path / f"out.{suffix}")
    subprocess.run(["assimp", "export", path, tmp_path / "theirs.stl", "-ptv"], check=True, capture_output=True)

    assert trimesh.load_mesh(tmp_path / "theirs.stl").area == pytest.approx(area(world), rel=1e-4)


@pytest.mark.parametrize("suffix", ["obj", "ply", "gltf", "glb"])
def test_colours_of_faces_and_points_and_lines_are_kept(tmp_path, suffix):
    points, colors = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], [(1, 1, 1)] * 3 + [(0.4, 1, 0.4)]
    mesh = Mesh(points, [(0, 1, 2), (0, 1, 3)], colors=colors, face_materials=[0, 1], segments=[(2, 3)])
    world = world_with(mesh, materials=[Material("#336699"), Material("#ff0033")])
    copy = copied(world, tmp_path / f"out.{suffix}")

    assert_allclose(face_colors(copy), [(0.2, 0.4, 0.6), (0.8, 0, 0.16)], atol=2e-3)
    assert_allclose(copy.segments(), [[(0, 1, 0), (0, 0, 1)]])


@pytest.mark.parametrize("suffix", ["obj", "ply", "gltf", "glb"])
def test_a_texture_and_its_uvs_are_kept_for_us_and_for_trimesh(tmp_path, suffix):
    (obj,) = copied(world_with(material=Material(texture=IMAGE)), path := tmp_path / f"out.{suffix}").objects

    assert_array_equal(obj.material.texture.pixels[..., :3], IMAGE)
    assert_allclose(obj.mesh.uvs[obj.mesh.faces[0]], TRIANGLE.uvs)
    (theirs,) = trimesh.load_scene(path).geometry.values()
    assert_allclose(theirs.visual.uv[theirs.faces[0]], TRIANGLE.uvs)


@pytest.mark.parametrize("suffix", ["obj", "ply", "gltf", "glb"])
def test_a_point_cloud_is_kept(tmp_path, suffix):
    cloud = Mesh(TRIANGLE.points, normals=[(0, 0.6, 0.8), (1, 0, 0), (1, 0, 0)], colors=np.eye(3))
    (obj,) = copied(world_with(cloud), tmp_path / f"out.{suffix}").objects

    assert_array_equal(obj.mesh.points, TRIANGLE.points)
    assert_array_equal(obj.mesh.colors, np.eye(3))
    assert_allclose(obj.mesh.normals, cloud.normals, atol=1e-6)


@pytest.mark.parametrize("suffix", Y_UP)
def test_a_finish_and_its_names_are_kept(tmp_path, suffix):
    finish = Material("teal", opacity=0.25, specular=0.5, shininess=50, emissive="maroon", name="verre_é")
    (obj,) = copied(world_with(name="窓 one", material=finish), tmp_path / f"out.{suffix}").objects

    assert (obj.name, obj.material.name, obj.material.opacity) == ("窓 one", "verre_é", 0.25)
    assert_allclose([*obj.material.emissive, obj.material.shininess], [*finish.emissive, 50], atol=1e-5)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_names_stay_text(tmp_path, suffix):
    world = world_with(name=HOSTILE_NAME, material=Material("red", name=HOSTILE_NAME))
    copy = copied(world, tmp_path / f"out.{suffix}")

    assert_allclose(copy.triangles(), world.triangles())
    assert not any(b"\x1b" in file.read_bytes() for file in tmp_path.iterdir() if file.suffix in (".obj", ".mtl"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_model_at_map_coordinates_keeps_its_precision(tmp_path, suffix):
    far = TRIANGLE.points * 1.01 + (500000, 6000000, 0)
    remarks = saved(world_with(Mesh(far, [(0, 1, 2)])), path := tmp_path / f"out.{suffix}")

    offset = (500001.0, 6000000.5, 1.5) if suffix in ("stl", "ply") else 0
    assert (f"add {offset}" in remarks) == bool(offset)
    assert_allclose(loaded(path)[0].triangles()[0] + offset, far, atol=1e-5, rtol=0)


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "dxf"])
def test_a_still_format_shows_one_frame_and_says_so(tmp_path, suffix):
    world = world_with(path=TPath(interpolation="linear").key(0, position=(0, 0, 0)).key(10, position=(20, 0, 0)))
    remarks = saved(world, path := tmp_path / f"out.{suffix}", frame=4)

    assert "the motion was left out" in remarks and "frame 4" in remarks
    assert_allclose(loaded(path)[0].bounds()[0], (8, 0, 0))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_cannot_be_kept_is_counted(tmp_path, suffix):
    world = TWorld(lights=[PointLight(), PointLight()], cameras={"front": TCamera()}, background="navy")
    world.add(TRIANGLE, mode="wire", material=Material(environment=IMAGE))
    world.add(TRIANGLE, attributes=INVISIBLE)
    remarks = saved(world, path := tmp_path / f"out.{suffix}")

    for lost in ("background (1)", "hidden objects (1)", "shading modes (1)", "reflection maps (1)"):
        assert lost in remarks
    assert ("cameras (1)" in remarks) == ("lights (2)" in remarks) == (not suffix.startswith("gl"))
    assert len(loaded(path)[0].triangles(hidden=True)) == 1


@pytest.mark.parametrize("suffix", [*SUFFIXES, "dxf"])
def test_an_empty_world_comes_back_empty(tmp_path, suffix):
    assert not copied(TWorld(), tmp_path / f"out.{suffix}").objects


@pytest.mark.parametrize("suffix", ["stl", "ply", "glb"])
def test_a_world_too_large_for_float32_is_refused_and_leaves_no_file(tmp_path, suffix):
    with pytest.raises(FormatError, match="too large for the 32 bits"):
        saved(world_with(path=TPath().key(0, scale=1e50)), tmp_path / f"out.{suffix}")

    assert not list(tmp_path.iterdir())


def fuzz_seed(folder, suffix):
    world = nested_world()
    world.objects["arm"].material = Material(texture=IMAGE, opacity=0.5)
    world.objects["arm"].path = TPath().key(0, rotation=(0, 0, 0)).key(3, rotation=(0, 0, 90))
    world.add(Mesh(TRIANGLE.points, segments=[(0, 1)], colors=np.eye(3)))
    world.cameras["front"] = TCamera()
    saved(world, path := folder / f"seed.{suffix}")
    return path.read_bytes()


@pytest.mark.parametrize(
    ("suffix", "damage"), [("obj", mutate_text), *((each, mutate) for each in ("obj", "stl", "ply", "glb"))]
)
def test_damaged_files_end_in_a_sound_world_or_a_format_error(tmp_path, suffix, damage):
    outcomes = fuzz(
        tmp_path / f"fuzzed.{suffix}", [fuzz_seed(tmp_path, suffix)], 150, damage=damage, check_error=assert_own_words
    )

    assert min(outcomes["read"], outcomes["refused"]) > 10


@pytest.mark.parametrize(("suffix", "keeps_colour"), [("3ds", True), ("obj", True), ("glb", False)])
def test_a_highlight_that_is_kept_only_in_part_is_reported(tmp_path, suffix, keeps_colour):
    remarks = saved(world_with(material=Material(specular=2, specular_color="red")), path := tmp_path / f"a.{suffix}")

    assert (loaded(path)[0].objects[0].material.specular_color == (1, 0, 0)) == keeps_colour
    assert ("highlight colours (1)" not in remarks) == keeps_colour
    assert "highlight strengths above 1 (1)" in remarks
