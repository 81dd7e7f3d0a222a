import codecs

import pytest
from ezdxf.acis import api as acis
from ezdxf.render import forms
from numpy.testing import assert_array_equal

from engine3d import FormatError
from support.drawings import CORNERS, Sheet, bare_dxf
from support.exchange import L_SHAPE, loaded, mutate_text
from support.fuzzing import fuzz, mutate

FACE = "0 3DFACE 8 walls 10 0 20 0 30 0 11 1 21 0 31 0 12 0 22 1 32 0"


@pytest.mark.parametrize("version", ["R12", "R2000", "R2004", "R2007", "R2010", "R2013", "R2018"])
@pytest.mark.parametrize("fmt", ["asc", "bin"])
def test_every_version_keeps_names_and_map_coordinates(tmp_path, version, fmt):
    sheet, corners = Sheet(tmp_path, version), [(x + 500000.125, y + 6771163.001, z) for x, y, z in CORNERS]
    sheet.doc.layers.add("Étage 壁", color=1)
    sheet.space.add_3dface(corners, {"layer": "Étage 壁"})
    world = sheet.read(fmt)

    assert world.objects["Étage 壁"].material.color == (1, 0, 0)
    assert_array_equal(world.triangles(), [corners])


def test_an_old_file_is_read_in_its_code_page(tmp_path):
    sheet = Sheet(tmp_path, "R2000")
    sheet.doc.encoding = "cp1251"
    sheet.space.add_3dface(CORNERS, {"layer": "Стена"})

    assert sheet.read().objects.names() == ["Стена"]


@pytest.mark.parametrize(("version", "code", "metres"), [("R2010", 4, 0.001), ("R2010", 0, None), ("R12", 4, None)])
def test_the_unit_is_a_label_that_rescales_nothing(tmp_path, version, code, metres):
    sheet = Sheet(tmp_path, version)
    sheet.doc.header["$INSUNITS"] = code
    sheet.space.add_3dface(CORNERS)
    world = sheet.read()

    assert world.unit == metres
    assert_array_equal(world.triangles(), [CORNERS])


AS_SAVED = {
    "clean": lambda data: data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CRLF converted twice": lambda data: data.replace(b"\n", b"\r\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "byte-order mark": lambda data: codecs.BOM_UTF8 + data,
    "comments": lambda data: b"999\nby hand\n" + data.replace(b"11\n", b"999\nsecond\n11\n"),
    "blank lines around": lambda data: b"\n" + data + b"\n\n \n",
    "padded lines": lambda data: data.replace(b"\n", b"  \n"),
    "DOS end mark": lambda data: data.rstrip() + b"\x1a",
    "no EOF": lambda data: data.removesuffix(b"0\nEOF\n"),
}


@pytest.mark.parametrize("change", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, change):
    world, remarks = loaded(tmp_path / "my plan.DXF", AS_SAVED[change](bare_dxf(FACE).encode()))

    assert_array_equal(world.triangles(), [CORNERS])
    assert (world.objects.names(), world.unit, remarks) == (["walls"], None, "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not DXF"),
        (b"solid cube\nendsolid\n", "not DXF"),
        (bare_dxf(FACE).encode("utf-16"), "UTF-16"),
        (bare_dxf(FACE.replace("11 1", "11 1,5")), "line 16: '1,5' is not a number: DXF needs a decimal point"),
        (bare_dxf(FACE.replace("11 1", "11 nan")), "only faces and lines whose coordinates are not finite"),
        (bare_dxf(FACE).replace("\n21\n", "\n\x1b[2J\n"), r"line 17: '\\x1b.*where a group code must be"),
        (bare_dxf(FACE.replace("21 0 ", "")), "a point lacks its Y coordinate"),
        (b"AC1032\0\0\0", "is a DWG file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(FormatError, match=cause):
        loaded(tmp_path / "bad.dxf", content)


def every_entity(folder, version, fmt="asc"):
    sheet = Sheet(folder, version)
    space = sheet.space
    sheet.block("part").add_circle((0, 0), 1, {"thickness": 2})
    space.add_blockref("part", (1, 2, 3), {"rotation": 20, "xscale": -2}).grid((2, 2), (3, 3))
    space.add_polyface().append_faces([CORNERS, L_SHAPE[:4]])
    space.add_polymesh((2, 2))
    space.add_polyline2d([(0, 0, 1, 2, 0.5), (3, 0, 1, 1, 0), (3, 3, 0, 0, 0)], "xyseb", dxfattribs={"thickness": 1})
    space.add_arc((0, 0), 1, 10, 200), space.add_solid(CORNERS), space.add_line((0, 0), (1, 1))
    if version != "R12":
        mesh = space.add_mesh()
        mesh.vertices, mesh.faces = L_SHAPE, [range(6)]
        space.add_spline(L_SHAPE), space.add_open_spline(L_SHAPE), space.add_ellipse((0, 0), (2, 0), 0.5)
        space.add_lwpolyline(CORNERS, close=True)
        acis.export_dxf(space.add_3dsolid(), [acis.body_from_mesh(forms.cube())])
    sheet.read(fmt)
    return sheet.path.read_bytes()


@pytest.mark.parametrize("fmt", ["asc", "bin"])
def test_a_cut_file_is_never_taken_for_a_whole_one(tmp_path, fmt):
    data = every_entity(tmp_path, "R12", fmt)
    for end in range(0, data.rindex(b"ENDSEC"), 97):
        with pytest.raises(FormatError):
            loaded(tmp_path / "cut.dxf", data[:end])


def fuzz_seeds(folder):
    """Return text files without their bulky headers and tables, so that most damage lands on geometry."""
    files = [every_entity(folder, version) for version in ("R12", "R2010")]
    return [data[data.index(b"  0\nSECTION\n  2\nBLOCKS") :].split(b"  0\nSECTION\n  2\nOBJECTS")[0] for data in files]


def test_damaged_files_end_in_a_sound_world_or_a_format_error(tmp_path):
    outcomes = fuzz(tmp_path / "fuzzed.dxf", fuzz_seeds(tmp_path), 100, damage=mutate_text)
    outcomes += fuzz(tmp_path / "fuzzed.dxf", [every_entity(tmp_path, "R12", "bin")], 60, damage=mutate)

    assert min(outcomes["read"], outcomes["refused"]) > 10


def test_arcs_and_circles_of_no_size_are_counted_and_stay_out_of_the_bounds(tmp_path):
    nothing = ["0 CIRCLE 10 9 20 9 40 0", "0 ARC 10 9 20 9 40 0 50 0 51 90", "0 ARC 10 9 20 9 40 1 50 30 51 30"]
    world, remarks = loaded(tmp_path / "a.dxf", bare_dxf(FACE, *nothing))

    assert_array_equal(world.bounds(), [(0, 0, 0), (1, 1, 0)])
    assert remarks == "a.dxf: skipped: ARC of no size (2), CIRCLE of no size (1)"


def test_hidden_edges_are_marked(tmp_path):
    points = [f"0 VERTEX 10 {x} 20 {y} 30 {z} 70 192" for x, y, z in CORNERS]
    polyface = ["0 POLYLINE 66 1 70 64", *points, "0 VERTEX 10 0 20 0 70 128 71 1 72 -2 73 3", "0 SEQEND"]
    world, remarks = loaded(tmp_path / "a.dxf", bare_dxf(f"{FACE} 70 9", f"{FACE} 70 4", *polyface))

    assert_array_equal(world.triangles(), [CORNERS] * 3)
    assert_array_equal(
        [row for obj in world.objects for row in obj.mesh.hidden_edges], [(1, 0, 1), (0, 0, 0), (0, 1, 0)]
    )
    assert not remarks


@pytest.mark.parametrize(
    "text",
    [
        bare_dxf("0 LINE 10 1 11 4 20 2 21 5 30 3 31 6"),
        bare_dxf("0 LINE 5 blank 10 1 20 2 30 3 11 4 21 5 31 6").replace("blank", ""),
    ],
    ids=["coordinates by axis", "blank handle"],
)
def test_the_habits_of_old_exporters_read_like_a_clean_file(tmp_path, text):
    world, remarks = loaded(tmp_path / "a.dxf", text)

    assert_array_equal(world.segments(), [[(1, 2, 3), (4, 5, 6)]])
    assert not remarks
