"""PLY files as other programs write them."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError
from support.exchange import L_SHAPE, area, area_vectors, face_colors, loaded
from support.fuzzing import assert_own_words, fuzz
from support.mesh_texts import INDICES, PLY, XYZ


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
def test_has_faces_of_mixed_sizes_with_colours_and_edges(tmp_path, encoding):
    world, remarks = loaded(tmp_path / "a.ply", mixed_ply(encoding))

    assert_allclose(np.linalg.norm(area_vectors(world), axis=1) @ face_colors(world), (3, 0, 1))
    assert_array_equal(world.segments(), [[(2, 1, 0), (0, 2, 0)]])
    assert remarks == "a.ply: skipped: vertex quality (1)"
    with pytest.raises(FormatError):
        loaded(tmp_path / "cut.ply", mixed_ply(encoding)[:-3])


def test_uvs_may_belong_to_the_corners_of_faces(tmp_path):
    text = PLY.replace("face 1", "face 2").replace("end_header", "property list uchar float texcoord\nend_header")
    world, _ = loaded(tmp_path / "a.ply", text.replace("3 0 1 2", "3 0 1 2 6 0 0 1 0 0 1\n3 0 2 1 6 0.5 0.5 0 1 1 0"))
    mesh = world.objects[0].mesh

    assert_array_equal(mesh.uvs[mesh.faces], [[(0, 0), (1, 0), (0, 1)], [(0.5, 0.5), (0, 1), (1, 0)]])


def cloud(properties, rows, more="", tail=""):
    """A text file. `properties` follow x, y and z; `more` and `tail` add elements."""
    header = XYZ + "".join(f"property {each}\n" for each in properties)
    body = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    return f"ply\nformat ascii 1.0\nelement vertex {len(rows)}\n{header}{more}end_header\n{body}{tail}"


def test_binary_rows_of_many_lengths_are_followed_through_a_long_file(tmp_path):
    sizes = np.random.default_rng(1).choice([0, 3, 4], 12_000)
    header = f"ply\nformat binary_big_endian 1.0\nelement vertex 4\n{XYZ}element face {len(sizes)}\n"
    data = f"{header}property short flags\nproperty list ushort uint vertex_index\nend_header\n".encode()
    data += np.array([(0, 0, 0), (2, 0, 0), (2, 1, 0), (0, 1, 0)], ">f4").tobytes()
    data += b"".join(struct.pack(f">hH{size}I", -1, size, *range(size)) for size in sizes)
    world, remarks = loaded(tmp_path / "a.ply", data + b"junk")

    assert area(world) == (sizes == 3).sum() + 2 * (sizes == 4).sum()
    assert f"fewer than three corners ({(sizes == 0).sum()})" in remarks and "after the last element (4)" in remarks


def test_a_depth_cameras_missing_points_are_dropped_with_their_colours(tmp_path):
    rows = [(0, 0, 1, 255, 0, 0), ("nan", "nan", "nan", 0, 255, 0), (0, 1, 2, 0, 0, 255)]
    world, remarks = loaded(tmp_path / "a.ply", cloud(["uchar red", "uchar green", "uchar blue"], rows))

    assert_array_equal(world.objects[0].mesh.points, [(0, 0, 1), (0, 1, 2)])
    assert_array_equal(world.objects[0].mesh.colors, [(1, 0, 0), (0, 0, 1)])
    assert remarks == "a.ply: dropped: points that are missing or not finite (1)"


@pytest.mark.parametrize(
    ("kind", "values", "guessed"),
    [
        ("uchar", (255, 51, 0), False),
        ("uint16", (65535, 13107, 0), False),
        ("uint16", (255, 51, 0), True),
        ("float", (1, 0.2, 0), False),
        ("float", (255, 51, 0), True),
        ("uchar", (1, 0.2, 0), False),
    ],
)
def test_colours_run_as_far_as_their_values_show(tmp_path, kind, values, guessed):
    text = cloud([f"{kind} {name}" for name in ("red", "green", "blue")], [(0, 0, 0, *values)])
    world, remarks = loaded(tmp_path / "a.ply", text)

    assert_allclose(world.objects[0].mesh.colors, [(1, 0.2, 0)])
    assert ("from 0 to 255" in remarks) == guessed


def test_a_gaussian_splat_has_the_colour_of_its_zeroth_harmonic(tmp_path):
    names = [f"float {name}" for name in ("f_dc_0", "f_dc_1", "f_dc_2", "f_rest_0", "f_rest_1")]
    world, remarks = loaded(tmp_path / "a.ply", cloud(names, [(0, 0, 0, np.sqrt(np.pi) / 2, -9, 0, 1, 1)]))

    assert_allclose(world.objects[0].mesh.colors, [(0.75, 0, 0.5)])
    assert remarks == "a.ply: skipped: vertex f_rest (2)"


def test_triangle_strips_keep_their_winding_across_restarts_and_rows(tmp_path):
    ladder = [(x, y, 0) for y in range(4) for x in (0, 1)]
    text = cloud(
        [], ladder, "element tristrips 2\nproperty list int int vertex_indices\n", "8 0 1 2 -1 2 3 4 5\n4 4 5 6 7\n"
    )
    world, remarks = loaded(tmp_path / "a.ply", text)

    assert (area_vectors(world).tolist(), remarks) == ([[0, 0, 0.5]] * 5, "")


def test_normals_of_zero_stand_for_none(tmp_path):
    rows, names = [(*point, 0, 0, 0) for point in np.eye(3)], ["float nx", "float ny", "float nz"]
    world, _ = loaded(tmp_path / "a.ply", cloud(names, rows, f"element face 1\n{INDICES}", "3 0 1 2\n"))

    assert_allclose(world.objects[0].mesh.with_normals().normals, np.full((3, 3), 3**-0.5), atol=1e-6)


@pytest.mark.parametrize(
    ("row", "remark"),
    [("3 0 1 3", "missing or not finite (1)"), ("3 0 1 1.5", "missing"), ("4 0 1 2", "fewer than three")],
)
def test_a_bad_face_is_dropped_and_counted(tmp_path, row, remark):
    world, remarks = loaded(tmp_path / "a.ply", PLY.replace("face 1", "face 2").replace("3 0 1 2", f"{row}\n3 0 1 2"))

    assert area(world) == 0.5 and remark in remarks


def test_edges_have_colours_and_whatever_else_there_is_is_counted(tmp_path):
    names = ("vertex1", "vertex2", "red", "green", "blue")
    more = "element edge 1\n" + "".join(f"property uchar {name}\n" for name in names)
    text = cloud(
        ["list uchar int views"], np.eye(3), f"{more}element camera 1\nproperty float focal\n", "0 2 255 0 0\n50 1\n"
    )
    world, remarks = loaded(tmp_path / "a.ply", text)

    assert_array_equal(world.objects[0].mesh.colors, [(1, 0, 0)] * 2)
    for part in ("vertex views", "camera focal", "camera numbers beyond the header's", "vertices that nothing uses"):
        assert f"{part} (1)" in remarks


def test_text_keeps_more_digits_than_a_float_has(tmp_path):
    world, _ = loaded(tmp_path / "a.ply", cloud([], [(500000.123, 6000000.456, 1)]))

    assert_array_equal(world.objects[0].mesh.points, [(500000.123, 6000000.456, 1)])


def test_damaged_files_end_in_a_sound_world_or_a_refusal_in_our_own_words(tmp_path):
    outcomes = fuzz(tmp_path / "fuzzed.ply", list(map(mixed_ply, ENCODINGS)), 300, check_error=assert_own_words)

    assert min(outcomes["read"], outcomes["refused"]) > 10
