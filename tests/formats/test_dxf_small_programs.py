"""Files as small programs write them: loose in structure, and in any encoding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError
from engine3d_formats import Limits
from engine3d_formats.limits import memory_for
from support.drawings import CORNERS, Sheet, bare_dxf
from support.exchange import length, loaded

LINE = "0 LINE 8 wall 10 0 20 0 11 3 21 4"
ENTITIES = f"0 SECTION 2 ENTITIES {LINE} 0 ENDSEC"
RED_WALL = "0 LAYER 2 wall 70 0 62 1"


def dxf(text):
    return "\n".join(f"{text} 0 EOF".split()) + "\n"


def with_header(variables, entities=ENTITIES):
    return dxf(f"0 SECTION 2 HEADER {variables} 0 ENDSEC {entities}")


@pytest.mark.parametrize("header", ["", "9 $ACADVER 1 AC1009", "9 $ACADVER 1 AC1015"])
@pytest.mark.parametrize(
    "marks", ["8 wall", "100 AcDbEntity 8 wall", "8 wall 100 AcDbPolyline", "100 AcDbEntity 8 wall 100 AcDbPolyline"]
)
def test_a_polyline_is_whole_with_any_header_and_subclass_marks(tmp_path, header, marks):
    square = f"0 SECTION 2 ENTITIES 0 LWPOLYLINE {marks} 90 4 70 1 38 7 10 0 20 0 10 4 20 0 10 4 20 4 10 0 20 4 62 1"
    world, remarks = loaded(tmp_path / "a.dxf", with_header(header, square) if header else dxf(square))

    assert (length(world), world.objects["wall"].material.color, remarks) == (16, (1, 0, 0), "")
    assert_array_equal(world.bounds(), [(0, 0, 7), (4, 4, 7)])


@pytest.mark.parametrize("marks", ["", "100 AcDbEntity 100 AcDbSpline"])
def test_a_spline_keeps_its_degree_without_a_header(tmp_path, marks):
    spline = f"0 SPLINE {marks} 71 2 40 0 40 0 40 0 40 1 40 1 40 1 10 0 20 0 10 2 20 4 10 4 20 0"
    x, y, _ = loaded(tmp_path / "a.dxf", bare_dxf(spline))[0].segments()[:, 1].T

    assert_allclose(y, x * (4 - x) / 2, atol=1e-9)


LOOSE = {
    "ENDSEC in the header": f"0 SECTION 2 HEADER 0 ENDSEC 9 $DIMASZ 40 2.5 0 ENDSEC {ENTITIES}",
    "ENDSEC before the entities": f"0 SECTION 2 ENTITIES 0 ENDSEC {LINE} 0 ENDSEC",
    "no ENDSEC": f"0 SECTION 2 HEADER 0 SECTION 2 ENTITIES {LINE}",
    "a second ENTITIES section": f"{ENTITIES} 0 SECTION 2 ENTITIES 0 ENDSEC",
    "a variable without a value": f"0 SECTION 2 HEADER 9 $EXTMIN 9 $LIMMIN 10 0 20 0 9 $ACADVER 0 ENDSEC {ENTITIES}",
    "no SEQEND": "0 SECTION 2 ENTITIES 0 POLYLINE 8 wall 0 VERTEX 10 0 20 0 0 VERTEX 10 3 20 4 0 ENDSEC",
    "SEQEND too many": f"0 SECTION 2 ENTITIES 0 SEQEND {LINE} 0 SEQEND 0 ENDSEC",
    "no ENDBLK, and no attributes though announced": (
        f"0 SECTION 2 BLOCKS 0 BLOCK 2 b {LINE} 0 ENDSEC 0 SECTION 2 ENTITIES 0 INSERT 66 1 2 b 0 ENDSEC"
    ),
    "a block among the entities": f"0 SECTION 2 ENTITIES 0 BLOCK 2 b {LINE} 0 ENDBLK 0 INSERT 2 b 0 ENDSEC",
    "a slash in a block's name": f"0 SECTION 2 ENTITIES 0 BLOCK 2 1/2 {LINE} 0 ENDBLK 0 INSERT 2 1/2 0 ENDSEC",
    "handle 0": ENTITIES.replace("8 wall", "5 0 8 wall"),
    "3DLINE": ENTITIES.replace("LINE", "3DLINE"),
    "empty plot styles": (
        f"{ENTITIES} 0 SECTION 2 OBJECTS 0 DICTIONARY 5 C 100 AcDbDictionary 3 ACAD_PLOTSTYLENAME 350 E "
        "0 DICTIONARY 5 E 330 C 100 AcDbDictionary 0 ENDSEC"
    ),
    "no root dictionary": f"{ENTITIES} 0 SECTION 2 OBJECTS 0 XRECORD 5 C 0 ENDSEC",
    **{f"owner {owner:X}": ENTITIES.replace("8 wall", f"330 {owner:X} 8 wall") for owner in range(1, 32)},
}


@pytest.mark.parametrize("habit", LOOSE)
def test_a_loose_structure_reads_like_a_strict_one(tmp_path, habit):
    world, remarks = loaded(tmp_path / "a.dxf", dxf(LOOSE[habit]))

    assert_array_equal(world.segments(), [[(0, 0, 0), (3, 4, 0)]])
    assert ("wall" in world.objects, remarks) == (True, "")


@pytest.mark.parametrize(
    "tables",
    [
        RED_WALL,
        f"0 TABLE 2 LAYER {RED_WALL}",
        f"0 TABLE 2 LTYPE 0 LTYPE 70 0 {RED_WALL} 0 ENDTAB 0 ENDTAB",
        f"0 TABLE 2 LAYER {RED_WALL} 0 ENDTAB 0 TABLE 2 LAYER 0 LAYER 2 other 0 ENDTAB",
        f"0 TABLE 0 VPORT 100 AcDbSymbolTableRecord 2 *ACTIVE 0 STYLE 100 AcDbSymbolTableRecord 2 plain {RED_WALL}",
    ],
)
def test_layers_are_found_in_odd_tables(tmp_path, tables):
    world, remarks = loaded(tmp_path / "a.dxf", dxf(f"0 SECTION 2 TABLES {tables} 0 ENDSEC {ENTITIES}"))

    assert (world.objects["wall"].material.color, remarks) == ((1, 0, 0), "")


@pytest.mark.parametrize("name", ["walls/doors", "cut:2mm", "a\\b"])
def test_a_layer_may_have_a_name_that_autocad_forbids(tmp_path, name):
    polyline = f"0 POLYLINE 8 {name} 0 VERTEX 10 0 20 0 0 VERTEX 10 3 20 4 0 SEQEND"
    world, _ = loaded(tmp_path / "a.dxf", bare_dxf(polyline, LINE.replace("wall", name)))

    assert (world.objects.names(), length(world)) == ([name], 10)


def test_the_elevation_of_early_versions_lifts_lines(tmp_path):
    polyline = "0 POLYLINE 38 5 0 VERTEX 10 0 20 0 0 VERTEX 10 1 20 0 0 SEQEND"
    world, _ = loaded(tmp_path / "a.dxf", bare_dxf(f"{LINE} 38 5", polyline))

    assert_array_equal(world.segments()[..., 2], [(5, 5), (5, 5)])


@pytest.mark.parametrize(
    ("entity", "what"),
    [
        ("0 3DFACE 10 0 20 0 11 1 21 1", "damaged 3DFACE"),
        ("0 WIDGET 8 wall", "WIDGET"),
        ("0 POLYLINE 70 16 71 2 72 2 0 VERTEX 10 0 20 0 0 VERTEX 0 VERTEX 0 VERTEX", "damaged POLYLINE"),
        ("0 MESH 92 9 10 0 20 0", "damaged MESH"),
        ("0 LINE 10 nan 20 0 11 1 21 1", "faces and lines whose coordinates are not finite"),
        ("0 3DFACE 10 0 20 0 11 1 21 1 12 1 22 1", "faces of no size"),
        ("0 LWPOLYLINE 90 1 10 0 20 0", "LWPOLYLINE of no size"),
        ("0 LINE 347 2A 10 0 20 0 11 1 21 1", "materials"),
        ("0 POLYLINE 0 VERTEX 10 0 20 0 30 0 0 VERTEX 10 1 20 0 30 9", "heights of the vertices of a 2D POLYLINE"),
        (f"0 ENDSEC 0 SECTION 2 BLOCKS {LINE}", "entities outside any block or the ENTITIES section"),
        (f"0 ENDSEC 0 EOF {ENTITIES}", "sections after the end mark"),
    ],
)
def test_one_odd_entity_is_counted_and_does_not_cost_the_drawing(tmp_path, entity, what):
    world, remarks = loaded(tmp_path / "a.dxf", bare_dxf(LINE, entity))

    assert_array_equal(world.bounds(), [(0, 0, 0), (3, 4, 0)])
    assert remarks == f"a.dxf: skipped: {what} (1)"


@pytest.mark.parametrize(("code", "feet"), [(21, 1), (22, 1 / 12), (23, 3), (24, 5280)])
def test_survey_units_are_read_without_a_version(tmp_path, code, feet):
    world, _ = loaded(tmp_path / "a.dxf", with_header(f"9 $INSUNITS 70 {code}"))

    assert world.unit == pytest.approx(feet * 1200 / 3937, rel=1e-12)


@pytest.mark.parametrize(
    ("page", "name", "codec"),
    [
        ("dos850", "Tür", "cp850"),
        ("DOS866", "край", "cp866"),
        ("dos866", "рай", "cp866"),  # valid UTF-8 by chance
        ("GB2312", "墙", "gbk"),  # so is this
        ("BIG5", "牆", "big5"),
        ("KSC5601", "벽", "euc_kr"),
        ("ANSI_932", "表示", "cp932"),
        ("iso8859-2", "ściana", "iso8859_2"),
        ("mac-roman", "fenêtre", "mac_roman"),
        ("ANSI_1252", "Türen_стена", "utf-8"),
        ("ANSI_1251", "стена", "utf-8"),
        ("", "Türen_стена", "utf-8"),
    ],
)
def test_names_are_read_in_the_named_code_page_or_as_utf_8(tmp_path, page, name, codec):
    text = with_header(page and f"9 $DWGCODEPAGE 3 {page}").replace("wall", name)
    world, remarks = loaded(tmp_path / "a.dxf", text.encode(codec))

    assert (world.objects.names(), remarks) == ([name], "")


def test_a_binary_file_is_read_in_a_dos_code_page(tmp_path):
    sheet = Sheet(tmp_path, "R12")
    sheet.space.add_3dface(CORNERS, {"layer": "T_r"})
    sheet.read("bin")
    data = sheet.path.read_bytes().replace(b"ANSI_1252", b"dos850").replace(b"T_r", "Tür".encode("cp850"))

    assert loaded(sheet.path, data)[0].objects.names() == ["Tür"]


@pytest.mark.parametrize(
    ("header", "name", "remark"),
    [
        ("", "Tür", "names no encoding, so it was read as Windows-1252"),
        ("9 $DWGCODEPAGE 3 rot13", "Tür", "an unknown encoding, 'rot13'"),
        ("9 $ACADVER 1 AC1021", "T\\xfcr", "is not in its encoding, utf-8"),
    ],
)
def test_a_doubt_about_the_encoding_is_said(tmp_path, header, name, remark):
    world, remarks = loaded(tmp_path / "a.dxf", with_header(header).replace("wall", "Tür").encode("cp1252"))

    assert world.objects.names() == [name]
    assert remark in remarks


@pytest.mark.parametrize(
    "entities",
    [
        [LINE] * 2000,
        ["0 CIRCLE 40 1 39 1"] * 30,
        ["0 LWPOLYLINE", *(f"10 {x} 20 0 42 99" for x in np.arange(200))],
        ["0 BLOCK 2 b", LINE, "0 ENDBLK 0 INSERT 2 b 70 30 71 30 44 1 45 1"],
    ],
    ids=["entities", "circles", "bulges", "inserts"],
)
def test_what_a_small_file_grows_into_counts_against_the_memory(tmp_path, entities):
    limits = Limits(memory=memory_for() + 1_000_000)
    assert loaded(tmp_path / "a.dxf", bare_dxf(LINE), limits=limits)[0].objects
    with pytest.raises(FormatError, match="memory would be"):
        loaded(tmp_path / "a.dxf", bare_dxf(*entities), limits=limits)
