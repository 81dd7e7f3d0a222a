"""OBJ, STL and PLY files as other programs write them."""

import codecs
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import FormatError
from engine3d_formats import Limits
from support.exchange import L_SHAPE, area, area_vectors, face_colors, loaded, mutate_text
from support.fuzzing import fuzz, mutate

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
OBJ = f"mtllib my paints.mtl\no Tür 門\n{POINTS}usemtl Red #1\nf 1 2 3\n"
MTL = "newmtl Red #1\nKd 1 0 0 # pure\nTr 0.25\n"
FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 1\nendloop\nendfacet\n"
STL = f"solid Tür 門\n{FACET}endsolid Tür 門\n"
XYZ = "property float x\nproperty float y\nproperty float z\n"
INDICES = "property list uchar int vertex_indices\n"
PLY = f"ply\nformat ascii 1.0\ncomment Tür 門\nelement vertex 3\n{XYZ}element face 1\n{INDICES}end_header\n"
PLY += "0 0 0\n1 0 0\n0 0 1\n3 0 1 2\n"
TEXTS = {"obj": OBJ, "stl": STL, "ply": PLY}

AS_SAVED = {
    "clean": lambda data: data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "byte-order mark": lambda data: codecs.BOM_UTF8 + data,
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\n") + b" \n",
    "no last line end": bytes.rstrip,
    "indents and padding": lambda data: data.replace(b"\n", b" \n\t"),
    "tabs": lambda data: data.replace(b" 0", b"\t0").replace(b" 1", b"\t 1"),
}


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize("change", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, suffix, change):
    (tmp_path / "My Paints.MTL").write_bytes(AS_SAVED[change](MTL.encode()))
    world, remarks = loaded(tmp_path / f"Tür 門.{suffix}", AS_SAVED[change](TEXTS[suffix].encode()))

    assert_array_equal(world.triangles(), [[(0, 0, 0), (1, 0, 0), (0, 0, 1)]])
    assert (world.objects.names(), remarks) == (["Tür 門"], "")
    if suffix == "obj":
        assert (world.objects[0].material.color, world.objects[0].material.opacity) == ((1, 0, 0), 0.75)


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        *((suffix, b"", "not") for suffix in TEXTS),
        *((suffix, text.encode("utf-16"), "UTF-16") for suffix, text in TEXTS.items()),
        ("obj", POINTS + "f 1 2 4\n", "beyond the 3"),
        ("obj", POINTS + "f 0 1 2\n", "line 4"),
        ("obj", POINTS + "f -1 -2 -4\n", "line 4"),
        ("obj", POINTS + "f 1 2", "line 4.*three"),
        ("obj", POINTS + "v 1,5 2 3\n", "line 4.*not a number"),
        ("obj", POINTS + "v 1 2", "line 4.*needs 3"),
        ("obj", "v nan 0 0\n", "NaN"),
        ("stl", STL + f"solid second\n{FACET}", "'second'.*cut short"),
        ("stl", STL.replace("vertex 1 0 0\n", "vertex 1 0 0\n" * 4), "1 facets but 6"),
        ("stl", struct.pack("<80xI", 2) + bytes(60), "counts 2 faces but holds 1"),
        ("ply", PLY.replace("face 1", "face 2"), "4 rows.*counts 5"),
        ("ply", PLY.replace("3 0 1 2", "3 0 1 3"), "out of range"),
        ("ply", PLY.replace("3 0 1 2", "4 0 1 2"), "face 0"),
        ("ply", PLY.replace("vertex 3", "vertex 3000000000"), "limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, suffix, content, cause):
    with pytest.raises(FormatError, match=cause):
        loaded(tmp_path / f"bad.{suffix}", content)


def test_obj_negative_indices_count_back_from_their_own_line(tmp_path):
    world, _ = loaded(tmp_path / "a.obj", f"{POINTS}f -3 -2 -1\nv 0 0 0\nv 4 0 0\nv 0 4 0\nf -3 -2 \\\n-1\n")

    assert_array_equal(area_vectors(world), [(0, -0.5, 0), (0, -8, 0)])


def test_obj_faces_of_mixed_forms_keep_their_own_uvs_and_normals(tmp_path):
    faces = "f 1/1/1 2/2/1 3/2/1\nf 1//1 2//1 3//1\nf 1/2 2/2 3/1\nf 1/ 2/ 3/\nf 1/1 2 3//1 # usemtl x\n"
    world, remarks = loaded(tmp_path / "a.obj", f"{POINTS}vt 0.25\nvt 0.5 0.75 0\nvn 1 0 0\n{faces}")
    mesh = world.objects[0].mesh

    assert_array_equal(mesh.uvs[mesh.faces[:, 0]], [(0.25, 0), (0, 0), (0.5, 0.75), (0, 0), (0, 0)])
    assert_array_equal(mesh.normals[mesh.faces[:, 0]], [(1, 0, 0)] * 2 + [(0, -1, 0)] * 3)
    assert not remarks


def test_obj_concave_faces_and_lines_are_read_and_the_rest_counted(tmp_path):
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in L_SHAPE)
    world, remarks = loaded(
        tmp_path / "a.obj", f"{points}f 1 2 3 4 5 6\nl 1 2 3\np 4\ncurv 0 1 1 2\nusemtl gone\nl 1 3\n"
    )

    assert (area(world), len(world.segments())) == (3, 3)
    assert all(part in remarks for part in ("curv (1)", "points among faces or lines (1)", "'gone'"))


def textured_obj(folder, statement):
    (folder / "paints.mtl").write_text(f"newmtl wood\nKd 0 0 0\n{statement}\nbump rough.png\n")
    return folder / "a.obj", f"mtllib paints.mtl\n{POINTS}vt 1 1\nusemtl wood\nf 1/1 2/1 3/1\n"


def test_obj_map_options_are_applied(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "old oak.png")
    world, remarks = loaded(*textured_obj(tmp_path, r"map_Kd -s 2 3 1 -o 0.5 0 -clamp on C:\maps\Old Oak.PNG"))
    (obj,) = world.objects

    assert (obj.material.texture.wrap, obj.material.color, obj.mesh.uvs[0].tolist()) == ("clamp", (1, 1, 1), [2.5, 3])
    assert "bump (1)" in remarks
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


def test_stl_has_an_object_for_each_solid_whatever_its_name(tmp_path):
    world, _ = loaded(tmp_path / "a.stl", STL + f"SOLID vertex endsolid\n{FACET * 2}ENDSOLID\n")

    assert [(obj.name, len(obj.mesh.points), len(obj.mesh.faces)) for obj in world.objects] == [
        ("Tür 門", 3, 1),
        ("vertex endsolid", 3, 2),
    ]


def test_stl_normals_that_are_no_numbers_do_not_matter(tmp_path, caplog):
    world, _ = loaded(tmp_path / "a.stl", STL.replace("normal 0 0 1", "normal -1.#IND 1.#QNAN nan"))

    assert (area(world), caplog.text) == (0.5, "")


def test_binary_stl_may_start_with_the_word_solid(tmp_path):
    data = struct.pack("<80sI12fH", b"solid \xe9", 1, *[0] * 6, 2, 0, 0, 0, 1, 0, 0)

    assert area(loaded(tmp_path / "a.stl", data)[0]) == 1


def mixed_ply(encoding):
    """A red L, then a blue triangle; an edge; and a property that means nothing to us."""
    rows = [("3ff", (*point, 0.5)) for point in L_SHAPE]
    rows += [("B6i3B", (6, *range(6), 255, 0, 0)), ("B3i3B", (3, 4, 5, 0, 0, 0, 255)), ("2i", (0, 3))]
    header = f"ply\nformat {encoding} 1.0\nelement vertex 6\n{XYZ}property float quality\nelement face 2\n{INDICES}"
    header += "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    header += "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"
    if encoding == "ascii":
        return (header + "".join(" ".join(map(str, row)) + "\n" for _, row in rows)).encode()
    return header.encode() + b"".join(struct.pack("><"["little" in encoding] + kinds, *row) for kinds, row in rows)


ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_ply_has_faces_of_mixed_sizes_with_colours_and_edges(tmp_path, encoding):
    world, remarks = loaded(tmp_path / "a.ply", mixed_ply(encoding))

    assert_allclose(np.linalg.norm(area_vectors(world), axis=1) @ face_colors(world), (3, 0, 1))
    assert_array_equal(world.segments(), [[(2, 1, 0), (0, 2, 0)]])
    assert remarks == "a.ply: skipped: vertex quality (1)"
    with pytest.raises(FormatError):
        loaded(tmp_path / "cut.ply", mixed_ply(encoding)[:-3])


def test_ply_uvs_may_belong_to_the_corners_of_faces(tmp_path):
    text = PLY.replace("face 1", "face 2").replace("end_header", "property list uchar float texcoord\nend_header")
    world, _ = loaded(tmp_path / "a.ply", text.replace("3 0 1 2", "3 0 1 2 6 0 0 1 0 0 1\n3 0 2 1 6 0.5 0.5 0 1 1 0"))
    mesh = world.objects[0].mesh

    assert_array_equal(mesh.uvs[mesh.faces], [[(0, 0), (1, 0), (0, 1)], [(0.5, 0.5), (0, 1), (1, 0)]])


def test_damaged_files_end_in_a_sound_world_or_a_format_error(tmp_path):
    outcomes = fuzz(tmp_path / "fuzzed.stl", [STL.encode()], 100, damage=mutate_text)
    outcomes += fuzz(tmp_path / "fuzzed.ply", [mixed_ply("ascii")], 100, damage=mutate_text)
    outcomes += fuzz(tmp_path / "fuzzed.ply", list(map(mixed_ply, ENCODINGS)), 100, damage=mutate)

    assert min(outcomes["read"], outcomes["refused"]) > 10


@pytest.mark.parametrize("numbers", ["1 0", "1 0 0 0", "1 blah 0", "1,5 0 0"])
def test_a_bad_stl_vertex_is_refused_with_its_line(tmp_path, numbers):
    with pytest.raises(FormatError, match=f"line 5: 'vertex {numbers}' must have three numbers"):
        loaded(tmp_path / "a.stl", STL.replace("vertex 1 0 0", f"vertex {numbers}"))


def test_an_stl_facet_with_a_fourth_vertex_is_refused_with_the_counts(tmp_path):
    with pytest.raises(FormatError, match="1 facets but 4 vertices"):
        loaded(tmp_path / "a.stl", STL.replace("endloop", "vertex 1 1 1\nendloop"))
