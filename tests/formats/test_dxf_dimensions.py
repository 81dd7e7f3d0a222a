import math
import struct

import numpy as np
import pytest
from ezdxf.math import OCS, UCS, Vec2
from ezdxf.render.mleader import ConnectionSide
from numpy.testing import assert_allclose

from engine3d import ANNOTATION, FormatError, Limits
from support.drawings import Sheet, bare_dxf
from support.exchange import area, length, loaded

STYLE = {"dimtxt": 1, "dimasz": 1, "dimexo": 0, "dimexe": 0, "dimlfac": 1, "dimtad": 1, "dimdec": 2, "dimdsep": 46}
KINDS = {
    "linear": lambda space, **style: space.add_linear_dim((0, 5), (0, 0), (12.25, 1), **style),
    "moved": lambda space, **style: space.add_linear_dim((0, 5), (0, 0), (12, 1), location=(3, 9), **style),
    "radius": lambda space, **style: space.add_radius_dim((1, 2), radius=7.5, angle=30, **style),
    "diameter": lambda space, **style: space.add_diameter_dim((1, 2), radius=7.5, angle=30, **style),
    "angle": lambda space, **style: space.add_angular_dim_cra((1, 2), 9, 10, 80, 3, **style),
    "arc": lambda space, **style: space.add_arc_dim_cra((1, 2), 9, 10, 80, 3, **style),
    "ordinate": lambda space, **style: space.add_ordinate_x_dim((8, 2), (2, 6), **style),
}


def area_of_text(folder, content):
    sheet = Sheet(folder)
    sheet.space.add_text(content, height=1)
    return area(sheet.read())


def read_text(folder, text):
    (path := folder / "bare.dxf").write_text(text)
    return loaded(path)


@pytest.mark.parametrize("kind", KINDS)
def test_a_dimension_without_a_block_looks_as_it_would_with_one(tmp_path, kind):
    worlds = []
    for discard in False, True:
        sheet = Sheet(tmp_path)
        KINDS[kind](sheet.space, dimstyle="Standard", override=STYLE).render(discard=discard)
        worlds.append(sheet.read())
        assert not sheet.remarks
    stored, made = worlds

    assert area(stored) > 0
    assert (area(made), length(made)) == pytest.approx((area(stored), length(stored)))
    assert_allclose(made.bounds(), stored.bounds(), atol=1e-5)


def test_an_aligned_dimension_takes_the_headers_style_and_tells_its_length(tmp_path):
    variables = "9 $DIMTXT 40 1 9 $DIMTSZ 40 0.5 9 $DIMRND 40 0 9 $DIMDSEP 70 46 9 $DIMPOST 1 m"
    header = f"0 SECTION 2 HEADER {variables} 0 ENDSEC ".replace(" ", "\n")
    dimension = "0 DIMENSION 3 lost 70 1 10 -4 20 3 13 0 23 0 14 7.5 24 10"
    world, remarks = read_text(tmp_path, header + bare_dxf(dimension))
    ends = world.segments()[..., :2]
    on_the_line = ends[np.isclose(ends @ (-0.8, 0.6), 5).all(axis=1)] @ (0.6, 0.8)

    assert not remarks
    assert (on_the_line.min(), on_the_line.max()) == pytest.approx((0, 12.5), abs=1e-5)
    assert area(world) == pytest.approx(area_of_text(tmp_path, "12.5m"), rel=1e-4)


def test_a_dimension_whose_text_could_not_be_seen_for_want_of_a_style_is_counted(tmp_path):
    dimensions = (f"0 DIMENSION 70 0 10 0 20 5 13 0 23 0 14 {span} 24 0" for span in (20, 20_000))
    world, remarks = read_text(tmp_path, bare_dxf(*dimensions))

    assert world.bounds()[1][0] == pytest.approx(20)
    assert "DIMENSION with neither a block nor a size for its text (1)" in remarks


@pytest.mark.parametrize("discard", [False, True])
def test_a_dimension_lies_in_its_own_plane(sheet, discard):
    plane = OCS((1, -2, 2))
    ucs = UCS(plane.uz * 6, ux=plane.ux, uz=plane.uz)
    sheet.space.add_linear_dim((0, 5), (0, 0), (12, 0), dimstyle="Standard", override=STYLE).render(ucs, discard)
    world, axes = sheet.read(), np.array([plane.ux, plane.uy, plane.uz]).T
    ends = world.segments().reshape(-1, 3) @ axes

    assert_allclose([ends.min(axis=0), ends.max(axis=0)], [(0, 0, 6), (12, 5, 6)], atol=1e-5)
    assert_allclose((world.triangles() @ axes)[..., 2], 6, atol=1e-5)


def test_a_dimensions_parts_are_annotations_with_its_layer_and_colour(sheet):
    by_block = STYLE | {"dimclrd": 0, "dimclre": 0, "dimclrt": 0}
    KINDS["linear"](
        sheet.space, dimstyle="Standard", override=by_block, dxfattribs={"layer": "sizes", "color": 1}
    ).render()
    drawn = [obj for obj in sheet.read().objects if obj.mesh]

    assert {(obj.name, obj.attributes) for obj in drawn} == {("sizes", ANNOTATION)}
    assert {material.color for obj in drawn for material in obj.materials} == {(1, 0, 0)}


@pytest.mark.parametrize("offset", [(0, 0), (1, 0)])
def test_a_dimension_in_its_own_block_is_drawn_once(sheet, offset):
    block = sheet.doc.blocks.new("*D9")
    block.add_line((0, 0), (3, 4))
    for space in sheet.space, block:
        space.new_entity("DIMENSION", {"geometry": "*D9", "insert": offset})

    assert length(sheet.read()) == pytest.approx(5)
    assert "DIMENSION" in sheet.remarks


def test_many_dimensions_that_share_a_large_block_meet_the_limit_on_memory(sheet):
    block = sheet.doc.blocks.new("*D9")
    for _ in range(200):
        block.add_text("")
        sheet.space.new_entity("DIMENSION", {"geometry": "*D9"})

    with pytest.raises(FormatError, match="memory"):
        sheet.read(limits=Limits(memory=305_000_000))


def test_a_dimension_that_ezdxf_cannot_lay_out_is_counted(tmp_path):
    world, remarks = read_text(tmp_path, bare_dxf("0 DIMENSION 70 4 10 1 20 1 15 1 25 1", "0 LINE 10 0 20 0 11 3 21 4"))

    assert length(world) == pytest.approx(5)
    assert "damaged DIMENSION (1)" in remarks


@pytest.mark.parametrize("arrow", ["", "ours"])
def test_a_leaders_arrow_has_its_tip_at_the_first_corner_in_any_plane(sheet, arrow):
    sheet.doc.blocks.new("ours").add_solid([(0, 0), (-1, 0.2), (-1, -0.2)])
    plane = OCS((1, -2, 2))
    corners = list(plane.points_to_wcs([(1, 1, 6), (1, 9, 6), (4, 9, 6)]))
    style = {"dimasz": 2, "dimscale": 1, "dimldrblk": arrow}
    sheet.space.add_leader(corners, "Standard", style, {"normal_vector": plane.uz, "has_hookline": 0})
    world = sheet.read()
    head = world.triangles().reshape(-1, 3) @ np.array([plane.ux, plane.uy, plane.uz]).T

    assert length(world) == pytest.approx(11)
    assert_allclose(head[head[:, 1].argmin()], (1, 1, 6), atol=1e-5)
    assert_allclose([head[:, 1].max(), *head[:, 2]], [3, 6, 6, 6], atol=0.03)


def test_a_multileader_has_its_text_and_reaches_its_target(sheet, tmp_path):
    builder = sheet.space.add_multileader_mtext()
    builder.set_content("Note", char_height=1)
    builder.set_arrow_properties("OPEN", 1)
    builder.add_leader_line(ConnectionSide.left, [Vec2(-30, -20)])
    builder.build(Vec2(0, 0))
    world = sheet.read()

    assert not sheet.remarks
    assert_allclose(world.bounds()[0], (-30, -20, 0), atol=1e-5)
    assert area(world) == pytest.approx(area_of_text(tmp_path, "Note"), rel=1e-4)


def test_a_multiline_has_its_lines_and_its_fill(sheet):
    style = sheet.doc.mline_styles.new("wall")
    style.dxf.flags = style.FILL
    for offset in -1, 1:
        style.elements.append(offset)
    sheet.space.add_mline([(0, 0), (10, 0), (10, 5)], dxfattribs={"style_name": "wall", "justification": 1})
    world = sheet.read()

    assert (length(world), area(world)) == pytest.approx((30, 30))


def test_a_table_is_its_block_turned_and_on_its_layer(tmp_path):
    block = "0 SECTION 2 BLOCKS 0 BLOCK 2 *T1 0 LINE 8 0 10 0 20 0 11 8 21 0 0 ENDBLK 0 ENDSEC ".replace(" ", "\n")
    table = (
        "0 ACAD_TABLE 100 AcDbEntity 8 lists 100 AcDbBlockReference 2 *T1 10 1 20 2 30 3 100 AcDbTable 11 0 21 1 31 0"
    )
    world, remarks = read_text(tmp_path, block + bare_dxf(table))

    assert not remarks
    assert_allclose(world.segments(), [[(1, 2, 3), (1, 10, 3)]], atol=1e-6)
    assert [(obj.name, obj.attributes) for obj in world.objects if obj.mesh] == [("lists", ANNOTATION)]


@pytest.mark.parametrize(("ending", "expected"), [(b"", ""), (bytes(8), "damaged PIPE (1)")])
def test_another_programs_entity_shows_the_picture_stored_with_it(tmp_path, ending, expected):
    circle = struct.pack("<2L7d", 64, 2, 1, 2, 3, 5, 0, 0, 1)  # its length and kind; centre, radius and normal
    picture = struct.pack("<2L", 72, 1) + circle + ending
    world, remarks = read_text(tmp_path, bare_dxf(f"0 PIPE 100 AcDbEntity 8 pipes 310 {picture.hex()} 100 Pipe"))

    assert length(world) == pytest.approx(10 * math.pi, rel=1e-3)
    assert [obj.name for obj in world.objects] == ["pipes"]
    assert remarks.endswith(expected)


@pytest.mark.parametrize(
    ("legs", "arc", "expected"),
    [
        ("70 2 13 0 23 0 14 4 24 0 15 0 25 0 10 2 20 2", "16 9.6 26 2.8", (0, 45)),
        ("70 2 13 2 23 2 14 1 24 1 15 4 25 0 10 1 20 0", "16 9.6 26 2.8", (0, 45)),
        ("70 2 13 0 23 0 14 4 24 0 15 0 25 0 10 2 20 2", "16 0 26 10", (45, 180)),
        ("70 5 13 2 23 2 14 4 24 0 15 0 25 0", "10 9.6 20 2.8", (0, 45)),
    ],
)
def test_an_angle_without_a_block_is_the_one_that_its_arc_lies_in(tmp_path, legs, arc, expected):
    ends = read_text(tmp_path, bare_dxf(f"0 DIMENSION {legs} {arc}"))[0].segments()
    x, y, _ = ends[np.isclose(np.linalg.norm(ends, axis=2), 10).all(axis=1)].reshape(-1, 3).T
    angles = np.degrees(np.arctan2(y + 1e-4, x)) % 360

    assert (angles.min(), angles.max()) == pytest.approx(expected, abs=16)  # the arrows take the rest


def test_units_that_are_not_decimal_are_counted(sheet):
    for kind in "linear", "angle":
        KINDS[kind](sheet.space, dimstyle="Standard", override=STYLE | {"dimlunit": 4}).render(discard=True)

    assert area(sheet.read()) > 0
    assert "units of DIMENSION without a block (written as decimals) (1)" in sheet.remarks


def test_a_multileaders_frame_lies_round_its_text(sheet):
    builder = sheet.space.add_multileader_mtext()
    builder.set_content("HH", char_height=1)
    builder.build(Vec2(0, 0))
    builder.multileader.dxf.has_text_frame, builder.context.landing_gap_size = 1, 0.5
    builder.multileader.dxf.property_override_flags |= 1 << 17
    world = sheet.read()
    frame, letters = world.segments().reshape(-1, 3), world.triangles().reshape(-1, 3)

    assert_allclose((letters.min(axis=0) - frame.min(axis=0))[:2], 0.5, atol=0.15)
    assert_allclose((frame.max(axis=0) - letters.max(axis=0))[:2], 0.5, atol=0.15)
