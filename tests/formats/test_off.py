import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError
from support.exchange import L_SHAPE, area, area_vectors, face_colors, length, loaded, mutate_text
from support.fuzzing import assert_own_words, fuzz

CORNERS = [(0, 0, 0), (2.5, 0, 0), (0, 1, 3)]
BODY = "0 0 0\n2.5 0 0\n0 1 3\n3 0 1 2\n"
EVERYTHING = "STCNOFF\n3 2 0\n0 0 0 0 0 1 255 0 0 51 0 0\n1 0 0 0 1 0 0 255 0 51 1 0\n0 1 0 1 0 0 0 0 255 51 0 0.5\n"


@pytest.fixture
def read(tmp_path):
    return lambda text: loaded(tmp_path / "a.off", text)


def test_a_mesh_from_trimesh_keeps_its_numbers(read):
    ball = trimesh.creation.icosphere(1).apply_scale((1, 2, 3))

    assert_allclose(read(ball.export(file_type="off"))[0].triangles(), ball.triangles, atol=1e-9)


@pytest.mark.parametrize(
    "header", ["OFF\n3 1 0", "OFF3 1 0", "OFF 3 1", "3 1 3", "# by hand\n\nOFF # cube\n# counts\n3 1 0\n"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_form_of_the_header_is_read(read, header, line_end):
    world, remarks = read(f"{header}\n{BODY}".replace("\n", line_end))

    assert_array_equal(world.triangles(), [CORNERS])
    assert not remarks


def test_a_concave_face_is_covered_once_and_two_corners_are_a_line(read):
    world, _ = read("OFF\n6 2 0\n" + "".join(f"{x} {y} {z}\n" for x, y, z in L_SHAPE) + "6 0 1 2 3 4 5\n2 4 5\n")

    assert (area(world), area_vectors(world)[:, 2].sum(), length(world)) == (3, 3, 2)


def test_vertices_have_the_normals_colours_and_uvs_that_the_keyword_announces(read):
    (obj,) = read(EVERYTHING + "3 0 1 2\n3 2 1 0\n")[0].objects

    assert_array_equal(obj.mesh.normals, [(0, 0, 1), (0, 1, 0), (1, 0, 0)])
    assert_array_equal(obj.mesh.colors, [(1, 0, 0), (0, 1, 0), (0, 0, 1)])
    assert_array_equal(obj.mesh.uvs, [(0, 0), (1, 0), (0, 0.5)])
    assert obj.material.opacity == pytest.approx(0.2)


@pytest.mark.parametrize("color", ["51 102 255", "0.2 0.4 1.0", "0.2 0.4 1 1"])
def test_faces_have_their_own_colours(read, color):
    world, remarks = read(f"OFF\n3 2 0\n{BODY}3 2 1 0 {color}\n")

    assert_allclose(face_colors(world), [(1, 1, 1), (0.2, 0.4, 1)], atol=1e-6)
    assert not remarks


def test_vertices_alone_are_a_cloud_and_a_fourth_coordinate_divides(read):
    assert_array_equal(read("4OFF\n2 0 0\n2 4 6 2\n1 1 1 1\n")[0].objects[0].mesh.points, [(1, 2, 3), (1, 1, 1)])


@pytest.mark.parametrize(
    ("text", "what"),
    [
        (f"3 2 0\n{BODY}3 0 1 7\n", "triangles with a corner that is missing or not finite"),
        ("3 2 0\n" + BODY.replace("3 0 1 2", "4 0 1\n3 0 1 2"), "faces with fewer corners than they count"),
        (f"3 1 0\n{BODY}3 2 1 0\n", "lines after the last face"),
        (f"3 1 0\n{BODY[:-1]} 17\n", "colours from a colour map"),
        ("3 1 0\n" + BODY.replace("0 1 3", "0 1 3 9"), "that the keyword does not announce"),
    ],
)
def test_what_is_left_out_is_counted(read, text, what):
    world, remarks = read(f"OFF\n{text}")

    assert_array_equal(world.triangles(), [CORNERS])
    assert remarks.endswith(f"{what} (1)")


def test_a_cut_file_is_never_taken_for_a_whole_one(read):
    for end in range(len(whole := f"OFF\n3 1 0\n{BODY}") - 1):
        with pytest.raises(FormatError, match=r"cut short|no counts|not OFF|empty"):
            read(whole[:end])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("OFF BINARY\n\0\0\0\3", "binary OFF"),
        ("nOFF\n5\n3 1 0\n", "three dimensions"),
        ("OFF\n9e18 1 0\n", "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(FormatError, match=cause):
        read(text)


def fuzz_seeds():
    return [
        f"{EVERYTHING}3 0 1 2\n2 0 1\n".encode(),
        f"OFF\n3 3 0\n{BODY}5 0 1 2 1 0 9 9 9\n3 2 1 0 0.5 0 1 1\n".encode(),
    ]


def test_damaged_files_end_in_a_sound_world_or_a_format_error(tmp_path):
    outcomes = fuzz(tmp_path / "fuzzed.off", fuzz_seeds(), 300, damage=mutate_text, check_error=assert_own_words)

    assert min(outcomes["read"], outcomes["refused"]) > 20
