import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError
from support.exchange import loaded, mutate_text
from support.fuzzing import assert_own_words, fuzz

POINTS = [(500000.125, 6771163.001, -3), (1.5, 2, 3)]
FIRST, SECOND = "500000.125 6771163.001 -3", "1.5 2 3"
PLAIN = f"{FIRST}\n{SECOND}\n"
COLORS, NORMALS = [(1, 0.2, 0), (0, 0.4, 0.6)], [(0, 0.6, -0.8), (1, 0, 0)]


@pytest.fixture
def read(tmp_path):
    def read(text):
        world, remarks = loaded(tmp_path / "a.xyz", text)
        return world.objects[0].mesh, remarks

    return read


def test_a_cloud_from_trimesh_keeps_its_points_and_colours(read):
    rng = np.random.default_rng(0)
    cloud = trimesh.PointCloud(rng.normal(size=(50, 3)), rng.integers(0, 256, (50, 3), np.uint8))
    mesh, _ = read(cloud.export(file_type="xyz"))

    assert_allclose(mesh.points, cloud.vertices, atol=1e-7)
    assert_allclose(mesh.colors, cloud.colors[:, :3] / 255, atol=1e-6)


AS_SAVED = {
    "tabs and CRLF": PLAIN.replace(" ", "\t").replace("\n", "\r\n"),
    "commas": PLAIN.replace(" ", ", "),
    "semicolons, one too many": PLAIN.replace(" ", ";").replace("\n", ";\n;;;\n"),
    "quotes": '"x","y","z"\n"500000.125","6771163.001","-3"\n"1.5","2","3"',
    "whole lines in quotes, and a comma after": f'"{FIRST}",\n"{SECOND}",\n',
    "a count and comments": f"2\n# scanned today\n{FIRST} # first\n\n{SECOND}",
    "byte-order mark and header": f"\ufeff//X Y Z\n{PLAIN}",
    "northing first": "Northing (m),Easting (m),Elevation (m)\n6771163.001,500000.125,-3\n2,1.5,3\n",
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    mesh, remarks = read(AS_SAVED[form])

    assert_array_equal(mesh.points, POINTS)
    assert not remarks


@pytest.mark.parametrize("separator", [" ", "\t", ";"])
def test_decimal_commas_are_read_and_said(read, separator):
    mesh, remarks = read(PLAIN.replace(" ", separator).replace(".", ","))

    assert_array_equal(mesh.points, POINTS)
    assert "commas in numbers were taken as decimal points" in remarks


@pytest.mark.parametrize(
    ("header", "first", "second", "colors", "normals", "remark"),
    [
        ("", "255 51 0", "0 102 153", COLORS, None, ""),
        ("", "1 0.2 0", "0 0.4 0.6", COLORS, None, ""),
        ("", "0 0.6 -0.8", "1 0 0", None, NORMALS, ""),
        ("", "255 51 0 0 0.6 -0.8", "0 102 153 1 0 0", COLORS, NORMALS, ""),
        ("", "0 0.6 -0.8 255 51 0", "1 0 0 0 102 153", COLORS, NORMALS, ""),
        ("", "-1200 255 51 0", "77 0 102 153", COLORS, None, "other columns (1)"),
        ("", "9 255 51 0", "77 0 102 153", COLORS, None, "columns 5 to 7 were taken for colours"),
        ("", "255 51 0 255", "0 102 153 255", COLORS, None, "columns 4 to 6 were taken for colours"),
        ("", "0 0 0", "0 0 0", None, None, "other columns (3)"),
        ("", "0.3", "0.7", None, None, "other columns (1)"),
        ("x y z\n", "255 51 0", "0 102 153", COLORS, None, ""),
        ("# x y z b g r\n", "0 51 255", "153 102 0", COLORS, None, ""),
    ],
)
def test_colours_and_normals_are_told_by_their_names_or_values(read, header, first, second, colors, normals, remark):
    mesh, remarks = read(f"{header}{FIRST} {first}\n{SECOND} {second}\n")

    assert_array_equal(mesh.points, POINTS)
    for found, wanted in ((mesh.colors, colors), (mesh.normals, normals)):
        assert found is None if wanted is None else np.allclose(found, wanted, atol=1e-6)
    assert remark in remarks if remark else not remarks


def test_a_surveyors_point_numbers_are_no_coordinates(read):
    mesh, remarks = read("".join(f"{number},{FIRST.replace(' ', ',')},tree\n" for number in range(100, 105)))

    assert_array_equal(mesh.points, POINTS[:1] * 5)
    assert "points' numbers" in remarks


def test_a_bad_line_costs_only_its_point(read):
    mesh, remarks = read(f"Scan of yard 2,,,,\n{FIRST}\n1 nan 3\n4 5\n{SECOND}\n")

    assert_array_equal(mesh.points, POINTS)
    assert "lines of text above the points (1)" in remarks
    assert "lines with too few values (1), points that are missing or not finite (1)" in remarks


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("1 2\n3 4\n", "three or more numbers"),
        (PLAIN[:-3], "cut short in its last line"),
        (f"3\n{PLAIN}", "cut short: it counts 3 points"),
        ("2\nhydrogen\nH 0 0 0\nH 0 0 0.74\n", "molecule"),
        (PLAIN.encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(FormatError, match=cause):
        read(text)


def fuzz_seeds():
    rich = f"3\n{FIRST} 255 51 0 0 0.6 -0.8\n{SECOND} 0 102 153 1 0 0\n{SECOND} 0 0 0 0 1 0\n"
    return [text.encode() for text in (rich, "x y z r g b\n" + rich[2:], rich.replace(" ", " , "))]


def test_damaged_files_end_in_a_sound_world_or_a_format_error(tmp_path):
    outcomes = fuzz(tmp_path / "fuzzed.xyz", fuzz_seeds(), 300, damage=mutate_text, check_error=assert_own_words)

    assert min(outcomes["read"], outcomes["refused"]) > 5
