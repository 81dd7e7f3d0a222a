"""STL files as other programs write them, and as printers need them."""

import struct

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError, Mesh, TWorld, primitives
from support.exchange import area, copied, face_colors, loaded, saved, world_with
from support.fuzzing import assert_own_words, fuzz
from support.mesh_texts import FACET, STL


def test_text_has_an_object_for_each_solid_whatever_its_name(tmp_path):
    world, _ = loaded(tmp_path / "a.stl", STL + f"SOLID vertex endsolid\n{FACET * 2}ENDSOLID\n")

    assert [(obj.name, len(obj.mesh.points), len(obj.mesh.faces)) for obj in world.objects] == [
        ("Tür 門", 3, 1),
        ("vertex endsolid", 3, 2),
    ]


def test_normals_that_are_no_numbers_do_not_matter(tmp_path, caplog):
    world, _ = loaded(tmp_path / "a.stl", STL.replace("normal 0 0 1", "normal -1.#IND 1.#QNAN nan"))

    assert (area(world), caplog.text) == (0.5, "")


def test_binary_stl_may_start_with_the_word_solid(tmp_path):
    data = struct.pack("<80sI12fH", b"solid \xe9", 1, *[0] * 6, 2, 0, 0, 0, 1, 0, 0)

    assert area(loaded(tmp_path / "a.stl", data)[0]) == 1


HALVES = [(0, 0, 0), (2, 0, 0), (2, 2, 0)], [(0, 0, 0), (2, 2, 0), (0, 2, 0)]


def binary(header=b"", attributes=(0, 0), count=2):
    facets = (
        struct.pack("<12fH", 0, 0, 1, *np.ravel(half), word) for half, word in zip(HALVES, attributes, strict=True)
    )
    return struct.pack("<80sI", header, count) + b"".join(facets)


@pytest.mark.parametrize(
    "text",
    [
        STL.replace("endsolid", "end solid").replace("endloop", "end loop").replace("endfacet", "end facet"),
        STL.upper(),
        STL.replace(FACET, FACET.replace("\n", " ") + "\n"),
        STL.replace("\n", " "),
    ],
)
def test_text_from_small_programs_is_read(tmp_path, text):
    world, remarks = loaded(tmp_path / "a.stl", text)

    assert (area(world), remarks) == (0.5, "")


def test_a_facet_may_have_four_vertices_and_one_with_under_three_is_counted(tmp_path):
    square, short = FACET.replace("vertex 0 0 1", "vertex 1 0 1\nvertex 0 0 1"), FACET.replace("vertex 1 0 0\n", "")
    world, remarks = loaded(tmp_path / "a.stl", f"solid\ncolor 1 0 0\n{short}facet\nendfacet\n{square}endsolid\n")

    assert area(world) == 1
    assert "fewer than three corners (2)" in remarks and "lines that are not STL (1)" in remarks


@pytest.mark.parametrize(
    ("data", "remark"),
    [
        (binary().ljust(512, b"\0"), ""),
        (binary() + b"signed " * 3 + b"!", "bytes after the last face (22)"),
        (binary() + b"x" * 50, "bytes after the last face (50)"),
        (binary(count=0), "counts 0 faces but holds 2"),
        (binary(b"solid", count=1), "counts 1 faces but holds 2"),
    ],
)
def test_a_file_that_is_longer_than_its_count_keeps_its_faces(tmp_path, data, remark):
    world, remarks = loaded(tmp_path / "a.stl", data)

    assert_array_equal(world.triangles(), HALVES)
    assert remark in remarks and bool(remarks) == bool(remark)


@pytest.mark.parametrize("cut", [1, 50, 110])
def test_a_binary_file_that_is_cut_short_is_refused(tmp_path, cut):
    with pytest.raises(FormatError, match="cut short"):
        loaded(tmp_path / "a.stl", binary()[:-cut])


@pytest.mark.parametrize(
    ("header", "attributes", "colors", "remark"),
    [
        (b"COLOR=\xff\x33\0\xff", (31 << 10, 0x8000), [(0, 0, 1), (1, 0.2, 0)], "Magics"),
        (b"COLOR=\xff\x33\0\xff", (0, 0), [(1, 0.2, 0)] * 2, "Magics"),
        (b"", (0x8000 | 31 << 10, 0), [(1, 0, 0), (1, 1, 1)], "VisCAM"),
        (b"", (0x2020, 0x2020), [(1, 1, 1)] * 2, ""),
        (b"", (1, 2), [(1, 1, 1)] * 2, "skipped: attributes of faces (2)"),
    ],
)
def test_colours_follow_the_custom_that_the_file_shows(tmp_path, header, attributes, colors, remark):
    world, remarks = loaded(tmp_path / "a.stl", binary(header, attributes))

    assert_allclose(face_colors(world), colors, atol=1e-6)
    assert remark in remarks and bool(remarks) == bool(remark)


def test_equal_corners_become_one_point_throughout_a_long_file(tmp_path, monkeypatch):
    monkeypatch.setattr("engine3d_formats.dot_stl._FACETS_AT_ONCE", 50)
    (ball := trimesh.creation.icosphere(2)).export(path := tmp_path / "a.stl")
    world, _ = loaded(path)

    assert len(world.objects[0].mesh.points) == 162
    assert_allclose(copied(world, tmp_path / "b.stl").triangles(), ball.triangles, atol=1e-7)


def test_damaged_files_end_in_a_sound_world_or_a_refusal_in_our_own_words(tmp_path):
    outcomes = fuzz(tmp_path / "fuzzed.stl", [binary(b"COLOR=abcd", (1, 0x8000))], 150, check_error=assert_own_words)

    assert min(outcomes["read"], outcomes["refused"]) > 10


def cube(size, winding="out", at=0):
    """A cube's triangles: wound "out", "in", or "mixed"."""
    triangles = world_with(primitives.cube(size)).triangles() + at
    turned = {"out": [], "in": slice(None), "mixed": [0, 3, 4, 9, 10]}[winding]
    triangles[turned] = triangles[turned, ::-1]
    return triangles


def printed(folder, *objects):
    """Return the volume that a printer finds in objects of loose triangles, at an odd place, and the remarks."""
    world = TWorld()
    for triangles in objects:
        points = np.reshape(triangles, (-1, 3))
        world.add(Mesh(points, np.arange(len(points)).reshape(-1, 3)), rotation=(3, 5, 7), position=(3, -7, 11))
    remarks = saved(world, folder / "a.stl")
    return trimesh.load_mesh(folder / "a.stl").volume, remarks


@pytest.mark.parametrize(
    ("objects", "volume", "turned"),
    [
        ([cube(2)], 8, 0),
        ([cube(2, "in")], 8, 12),
        ([cube(2, "mixed")], 8, 5),
        ([cube(2, "mixed")[:5], cube(2, "mixed")[5:]], 8, 5),  # closed only together, as on two layers
        ([[cube(3), cube(1, "in", at=5)]], 28, 12),
        ([cube(2, "mixed"), cube(2, "in", at=(2, 0, 0))], 16, 17),  # with a side in common
        ([[cube(2, "mixed"), cube(2, "in", at=(2, 2, 0))]], 16, 17),  # with an edge in common
        ([[cube(3), cube(1, "in")]], 26, 0),  # hollow
        ([[cube(3, "in"), cube(1)]], 26, 24),
        ([[cube(3, "mixed"), cube(1, "mixed")]], 26, 12),
        ([[cube(3), cube(2, "in"), cube(1)]], 20, 0),  # loose in the cavity
        ([[cube(3), cube(1), cube(1, "in", at=5)]], 29, 12),  # one solid within another
        ([[cube(3), cube(1, "in", at=(1.5, 0, 0))]], 28, 12),  # sticking out
    ],
)
def test_closed_surfaces_are_written_facing_out_of_the_solid(tmp_path, objects, volume, turned):
    found, remarks = printed(tmp_path, *objects)

    assert found == pytest.approx(volume, rel=1e-4)
    assert (f"closed surfaces ({turned})" in remarks) if turned else "turned" not in remarks


def test_a_solid_in_the_hole_of_a_ring_is_no_cavity(tmp_path):
    ring = world_with(primitives.torus(6, 2)).triangles()

    assert printed(tmp_path, [*ring, *cube(1, "in")])[0] == pytest.approx(printed(tmp_path, ring)[0] + 1, rel=1e-5)


@pytest.mark.parametrize("triangles", [cube(2, "mixed")[1:], cube(2, "in")[2:], np.array([HALVES[0]] * 2, float)])
def test_open_and_flat_surfaces_are_written_as_they_are(tmp_path, triangles):
    world = world_with(Mesh(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3)))

    assert_array_equal(copied(world, tmp_path / "a.stl").triangles(), triangles)


def test_written_normals_are_those_of_the_turned_faces(tmp_path):
    printed(tmp_path, cube(2, "mixed"))
    facets = np.frombuffer((tmp_path / "a.stl").read_bytes(), "(4, 3)<f4, <u2", offset=84)["f0"]

    assert_allclose(np.einsum("fi,fi->f", facets[:, 0], facets[:, 1] - (3, -7, 11)), 1, atol=1e-5)
