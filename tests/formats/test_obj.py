"""OBJ and MTL files as other programs write them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import FormatError, Mesh, primitives
from engine3d_formats import Limits
from support.exchange import L_SHAPE, area, area_vectors, face_colors, loaded, mutate_text, saved, world_with
from support.fuzzing import assert_own_words, fuzz, mutate
from support.mesh_texts import MTL, OBJ, PLY, POINTS


def test_negative_indices_count_back_from_their_own_line(tmp_path):
    world, _ = loaded(tmp_path / "a.obj", f"{POINTS}f -3 -2 -1\nv 0 0 0\nv 4 0 0\nv 0 4 0\nf -3 -2 \\\n-1\n")

    assert_array_equal(area_vectors(world), [(0, -0.5, 0), (0, -8, 0)])


def test_a_statement_that_is_skipped_may_run_over_lines_but_a_comment_does_not(tmp_path):
    world, remarks = loaded(tmp_path / "a.obj", f"{POINTS}curv 0 3 1 2 \\\n 3 1\n# from C:\\work\\\nf 1 2 3\n")

    assert area(world) == 0.5
    assert "curv (1)" in remarks


def test_faces_of_mixed_forms_keep_their_own_uvs_and_normals(tmp_path):
    faces = "f 1/1/1 2/2/1 3/2/1\nf 1//1 2//1 3//1\nf 1/2 2/2 3/1\nf 1/ 2/ 3/\nf 1/1 2 3//1 # usemtl x\n"
    world, remarks = loaded(tmp_path / "a.obj", f"{POINTS}vt 0.25\nvt 0.5 0.75 0\nvn 1 0 0\n{faces}")
    mesh = world.objects[0].mesh

    assert_array_equal(mesh.uvs[mesh.faces[:, 0]], [(0.25, 0), (0, 0), (0.5, 0.75), (0, 0), (0.25, 0)])
    assert_array_equal(mesh.normals[mesh.faces[:, 0]], [(1, 0, 0)] * 2 + [(0, -1, 0)] * 3)
    assert not remarks


def test_concave_faces_and_lines_are_read_and_the_rest_counted(tmp_path):
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in L_SHAPE)
    world, remarks = loaded(
        tmp_path / "a.obj", f"{points}f 1 2 3 4 5 6\nl 1 2 3\np 4\ncurv 0 1 1 2\nusemtl gone\nl 1 3\n"
    )

    assert (area(world), len(world.segments())) == (3, 3)
    assert all(part in remarks for part in ("curv (1)", "points among faces or lines (1)", "'gone'"))


def textured_obj(folder, statement):
    (folder / "paints.mtl").write_text(f"newmtl wood\nKd 0 0 0\n{statement}\ndisp rough.png\n")
    return folder / "a.obj", f"mtllib paints.mtl\n{POINTS}vt 1 1\nusemtl wood\nf 1/1 2/1 3/1\n"


def test_map_options_are_applied(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "old oak.png")
    world, remarks = loaded(*textured_obj(tmp_path, r"map_Kd -s 2 3 1 -o 0.5 0 -clamp on C:\maps\Old Oak.PNG"))
    (obj,) = world.objects

    assert (obj.material.texture.wrap, obj.material.color, obj.mesh.uvs[0].tolist()) == ("clamp", (1, 1, 1), [2.5, 3])
    assert "disp (1)" in remarks
    with pytest.raises(FormatError, match="texture_pixels"):
        loaded(tmp_path / "a.obj", limits=Limits(texture_pixels=3))


@pytest.mark.parametrize("way", ["../{}", "FOLDER/{}", "link_{}"])
def test_a_model_cannot_read_outside_its_folder(tmp_path, way):
    (folder := tmp_path / "model").mkdir()
    Image.new("RGB", (2, 2)).save(tmp_path / "private.png")
    (tmp_path / "private.mtl").write_text(MTL)
    for name in ("private.png", "private.mtl"):
        (folder / f"link_{name}").symlink_to(tmp_path / name)
    image, library = (way.format(name).replace("FOLDER", str(tmp_path)) for name in ("private.png", "private.mtl"))

    for path, text in [
        textured_obj(folder, f"map_Kd {image}"),
        (folder / "b.obj", OBJ.replace("my paints.mtl", library)),
        (folder / "c.ply", PLY.replace("comment", f"comment TextureFile {image}\ncomment")),
    ]:
        world, remarks = loaded(path, text)
        assert "not found" in remarks
        assert (world.objects[0].material.texture, world.objects[0].material.opacity) == (None, 1)


def painted(folder, statements, encoding="utf-8"):
    (folder / "paints.mtl").write_text(f"newmtl paint\n{statements}\n", encoding)
    world, remarks = loaded(folder / "a.obj", f"mtllib paints.mtl\n{POINTS}usemtl paint\nf 1 2 3\n")
    return world.objects[0].material, remarks


@pytest.mark.parametrize(
    ("statements", "opacity", "remark"),
    [
        ("Tr 1.000", 1, "Tr 1 was taken to mean opaque"),
        ("Tr 0.25", 0.75, ""),
        ("d 0.25\nTr 0.25", 0.25, ""),
        ("Tr 1\nd 1", 1, ""),
        ("d 0", 0, "invisible by their opacity of 0: 'paint'"),
    ],
)
def test_opacity_comes_from_d_or_else_from_tr(tmp_path, statements, opacity, remark):
    material, remarks = painted(tmp_path, statements)

    assert material.opacity == opacity
    assert remark in remarks and bool(remarks) == bool(remark)


@pytest.mark.parametrize(
    ("statement", "color", "remark"),
    [
        ("kd 0.4", (0.4, 0.4, 0.4), ""),
        ("Kd 0,8 0,25 0,1", (0.8, 0.25, 0.1), "decimal points"),
        ("Kd 204 102 51", (0.8, 0.4, 0.2), "from 0 to 255"),
        ("Kd spectral red.rfl", (1, 1, 1), "skipped: kd (1)"),
        ("Kd nan 0 0", (1, 1, 1), "skipped: kd (1)"),
    ],
)
def test_a_colour_is_read_right_or_remarked_on(tmp_path, statement, color, remark):
    material, remarks = painted(tmp_path, statement)

    assert_allclose(material.color, color)
    assert remark in remarks and bool(remarks) == bool(remark)


def test_what_a_material_loses_is_counted_but_defaults_are_not(tmp_path):
    assert painted(tmp_path, "Ns 250\nKa 1 1 1\nKs 0.5 0.5 0.5\nKe 0 0 0\nNi 1.45\nd 1\nTf 1 1 1\nillum 2")[1] == ""

    remarks = painted(
        tmp_path, "Ka 1 0 0\nNi 1.5\nd 0.5\nTf 0 1 0\nillum 7\nsharpness 9\nmap_Ns a.png\nmap_Kd -mm 0 2 b.png"
    )[1]
    assert all(f"{each} (1)" in remarks for each in ("ka", "ni", "tf", "illum 7", "sharpness", "map_ns", "map_kd -mm"))


def test_a_library_in_another_encoding_is_named(tmp_path):
    assert "paints.mtl is not UTF-8" in painted(tmp_path, "map_Kd chêne.png", "latin-1")[1]
    with pytest.raises(FormatError, match=r"paints\.mtl: is UTF-16"):
        painted(tmp_path, "Kd 1 0 0", "utf-16")


@pytest.mark.parametrize(
    "statement", ['"old wall.mtl" "b.mtl"', "old wall.mtl b.mtl", "old wall.mtl # ours\nmtllib b.mtl"]
)
def test_libraries_may_be_quoted_and_listed(tmp_path, statement):
    (tmp_path / "old wall.mtl").write_text("newmtl red\nKd 1 0 0\n")
    (tmp_path / "b.mtl").write_text("newmtl blue\nKd 0 0 1\n")
    faces = "usemtl red\nf 1 2 3\nusemtl blue\nf 1 2 3\nusemtl red\nf 1 2 3\n"
    world, remarks = loaded(tmp_path / "a.obj", f"mtllib {statement}\n{POINTS}{faces}")

    assert (face_colors(world).tolist(), remarks) == ([[1, 0, 0], [0, 0, 1], [1, 0, 0]], "")


def test_a_map_is_found_beside_its_library(tmp_path):
    (folder := tmp_path / "paints").mkdir()
    Image.new("RGB", (2, 3)).save(folder / "oak.png")
    (folder / "a.mtl").write_text("newmtl wood\nmap_Kd oak.png\n")
    world, remarks = loaded(tmp_path / "a.obj", f"mtllib paints/a.mtl\n{POINTS}usemtl wood\nf 1 2 3\n")

    assert (world.objects[0].material.texture.size, remarks) == ((2, 3), "")


@pytest.mark.parametrize(
    ("bad", "remark"),
    [
        ("f 1 3", "faces with fewer than three corners (1)"),
        ("f", "faces with fewer than three corners (1)"),
        ("l 2", "lines with fewer than two points (1)"),
        *((f"f 1 2 {index}", "missing or not finite (1)") for index in ("0", "4", "-4", "1.5", "9" * 30, "/1")),
        ("v 7 7 7", "vertices that nothing uses (1)"),
        ("vn 0 0 1\nvt 0 0\nvt 1 1", "uvs that nothing uses (2), normals that nothing uses (1)"),
        ("mtllib a.mtl", "materials that no usemtl names (1)"),
    ],
)
def test_a_bad_or_unused_element_is_left_out_and_counted(tmp_path, bad, remark):
    (tmp_path / "a.mtl").write_text(MTL)
    world, remarks = loaded(tmp_path / "a.obj", f"{POINTS}{bad}\nf 1 2 3\n")

    assert_array_equal(world.triangles(), [[(0, 0, 0), (1, 0, 0), (0, 0, 1)]])
    assert remark in remarks


@pytest.mark.parametrize("normal", ["vn -nan(ind) 0 0", "vn 0 0 0", ""])
def test_a_bad_normal_is_made_anew_and_the_others_are_kept(tmp_path, normal):
    mesh = loaded(tmp_path / "a.obj", f"{POINTS}vn 1 0 0\n{normal}\nf 1//1 2//1 3//2\n")[0].objects[0].mesh

    assert_allclose(mesh.normals[mesh.faces[0]], [(1, 0, 0), (1, 0, 0), (0, -1, 0)])


@pytest.mark.parametrize(
    ("first", "second", "drop", "smooth"),
    [
        ("", "", 0.2, True),
        ("", "", 2, False),
        ("s 1", "s 2", 0.2, False),
        ("s off", "", 0.2, False),
        ("s 0", "s 5", 0.2, False),
        ("s 40", "", 2, True),
        ("s 1\nusemtl a", "s 2\nusemtl b\ns 1", 2, True),
    ],
)
def test_smoothing_groups_decide_which_edges_are_sharp(tmp_path, first, second, drop, smooth):
    ridge = f"v 0 -1 0\nv 0 1 0\nv 1 0 {-drop}\nv -1 0 {-drop}\n{first}\nf 1 3 2\n{second}\nf 1 2 4\n"
    mesh = loaded(tmp_path / "a.obj", ridge)[0].objects[0].mesh.with_normals()
    on_ridge = mesh.normals[mesh.faces[:, 0]]

    flat = np.array([(-drop, -1, 0), (drop, -1, 0)]) / np.hypot(drop, 1)
    assert_allclose(on_ridge[on_ridge[:, 0].argsort()], [(0, -1, 0)] * 2 if smooth else flat, atol=1e-6)


def test_groups_hang_from_their_objects_and_namesakes_stay_apart(tmp_path):
    parts = "o chair\ng mesh\nf 1 2 3\no table\nf 1 2 3\ng mesh\nf 3 2 1\ng\nf 1 2 3\no lamp\ng lamp\nf 1 2 3\n"
    world, _ = loaded(tmp_path / "a.obj", POINTS + parts)

    found = [(obj.name, obj.parent and obj.parent.name, obj.mesh and len(obj.mesh.faces)) for obj in world.objects]
    assert found == [
        ("mesh", "chair", 1),
        ("table", None, 2),
        ("mesh", "table", 1),
        ("lamp", None, 1),
        ("chair", None, None),
    ]


def test_vertices_keep_their_order_and_copies_for_seams_follow(tmp_path):
    text = f"{POINTS}v 1 1 0\nvt 0 0\nvt 1 1\nf 4/1 3/1 2/1\nf 2/2 3/1 1/1\n"
    mesh = loaded(tmp_path / "a.obj", text)[0].objects[0].mesh

    assert_array_equal(mesh.points, [(0, 0, 0), (1, 0, 0), (0, 0, 1), (1, 0, 1), (1, 0, 0)])
    assert_array_equal(mesh.uvs[mesh.faces, 0], [(0, 0, 0), (1, 0, 0)])


def test_colours_of_vertices_may_be_bytes_and_only_on_some(tmp_path):
    mesh = loaded(tmp_path / "a.obj", "v 0 0 0 255 51 0\nv 1 0 0 1\nv 0 1 0 0 0 102\nf 1 2 3\n")[0].objects[0].mesh

    assert_allclose(mesh.colors, [(1, 0.2, 0), (1, 1, 1), (0, 0, 0.4)])


def test_a_clouds_normals_are_counted_where_readers_could_not_pair_them_off(tmp_path):
    world = world_with(primitives.cube())
    world.add(Mesh(np.eye(3), normals=np.eye(3)))

    assert "normals of clouds (1)" in saved(world, tmp_path / "a.obj")


def test_a_damaged_library_ends_in_a_sound_world_or_a_format_error(tmp_path):
    seed = (
        b"newmtl wood\nKd 1 0 0\nKs 1 1 1\nNs 9\nKe 0 0 1\nd 1\nTr 0\nillum 2\nmap_Kd -s 2 2 -o 1 1 -clamp on a.png\n"
        b"Pr 0.5\nPm 1\nPs 0.5\nNi 1.5\nmap_d -imfchan r b.png\nbump -bm 2 -s 3 1 b.png\n"
        b"map_Pr a.png\nmap_Ke -o 1 2 b.png\n"
    )
    path, text = textured_obj(tmp_path, "")
    for name in ("a.png", "b.png"):
        Image.new("RGB", (2, 2)).save(tmp_path / name)

    def damage_library(data, rng):
        (tmp_path / "paints.mtl").write_bytes(rng.choice([mutate, mutate_text])(seed, rng))
        return data

    assert fuzz(path, [text.encode()], 150, damage=damage_library, check_error=assert_own_words)["read"] > 140
