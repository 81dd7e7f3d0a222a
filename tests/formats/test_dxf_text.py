import math
import subprocess
import sys

import numpy as np
import pytest
from ezdxf.enums import TextEntityAlignment
from ezdxf.math import OCS
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import ANNOTATION, INVISIBLE, Limits, TCamera
from support.drawings import Sheet, bare_dxf, fill, square
from support.exchange import area, length, loaded

SIDE_BEARING = 0.15  # the most that an H keeps clear on either side, in cap heights


def box(world):
    corners = world.triangles().reshape(-1, 3)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


@pytest.fixture
def written(tmp_path):
    """Return a function that draws one TEXT or MTEXT, 1 high unless it is told otherwise."""

    def write(content, kind="text", font=None, **fields):
        sheet = Sheet(tmp_path)
        if font:
            sheet.doc.styles.get("Standard").dxf.font = font
        getattr(sheet.space, f"add_{kind}")(
            content, dxfattribs={"height" if kind == "text" else "char_height": 1} | fields
        )
        world = sheet.read()
        assert not sheet.remarks
        return world

    return write


@pytest.mark.parametrize("font", ["txt", "arial.ttf", "arialbd.ttf", "times.ttf", "cour.ttf", "romans.shx"])
@pytest.mark.parametrize(("height", "place"), [(2.5, (3, 4, 5)), (1e-4, (0, 0, 0)), (0.2, (500_000, 5_400_000, 80))])
def test_a_capital_stands_on_the_baseline_and_is_as_high_as_the_text(written, font, height, place):
    low, high = (box(written("H", font=font, height=height, insert=place)) - place) / height

    assert_allclose([low[1:], high[1:]], [(0, 0), (1, 0)], atol=1e-3)
    assert 0 < low[0] < SIDE_BEARING


def test_text_is_an_unlit_annotation_on_its_layer(written):
    (text,) = written("Hall", layer="names", color=1).objects

    assert (text.name, text.attributes) == ("names", ANNOTATION)
    assert (text.material.color, text.material.unlit) == ((1, 0, 0), True)


def test_a_letter_keeps_its_hole_and_is_round_with_few_faces(written):
    world = written("O")
    low, high = box(world)
    picture = TCamera((low + high) / 2 + (0, 0, 5), (low + high) / 2, ortho_height=2, size=(41, 41)).render(world)

    assert_array_equal(picture.color[20, 20], picture.color[0, 0])
    assert 0.2 < area(world) / (math.pi / 4 * np.prod((high - low)[:2])) < 0.6
    assert 32 <= len(world.triangles()) <= 64


@pytest.mark.parametrize(("across", "share_across"), [("LEFT", 0), ("CENTER", 0.5), ("RIGHT", 1)])
@pytest.mark.parametrize(("up", "share_up"), [("", 0), ("MIDDLE_", 0.5), ("TOP_", 1)])
def test_text_is_aligned_at_its_point(sheet, across, share_across, up, share_up):
    sheet.space.add_text("HHHH", height=1).set_placement((7, 9), align=TextEntityAlignment[up + across])
    low, high = box(sheet.read())

    assert low[0] + share_across * (high[0] - low[0]) == pytest.approx(7, abs=SIDE_BEARING)
    assert low[1] + share_up * (high[1] - low[1]) == pytest.approx(9, abs=1e-3)


@pytest.mark.parametrize("alignment", ["FIT", "ALIGNED"])
def test_text_is_stretched_between_two_points(sheet, written, alignment):
    sheet.space.add_text("HHHH", height=1).set_placement((0, 0), (0, 40), TextEntityAlignment[alignment])
    (low, high), natural = box(sheet.read()), box(written("HHHH"))
    stretch = 40 / natural[:, 0].sum()

    assert_allclose([low[1], high[1]], natural[:, 0] * stretch, rtol=1e-2)
    assert_allclose([low[0], high[0]], [-1 if alignment == "FIT" else -stretch, 0], rtol=1e-2, atol=1e-6)


@pytest.mark.parametrize(
    ("fields", "matrix"),
    [
        ({"rotation": 90}, [(0, 1), (-1, 0)]),
        ({"width": 0.5}, [(0.5, 0), (0, 1)]),
        ({"oblique": 45}, [(1, 0), (1, 1)]),
        ({"text_generation_flag": 2}, [(-1, 0), (0, 1)]),
        ({"text_generation_flag": 4}, [(1, 0), (0, -1)]),
        ({"extrusion": (0, 0, -1)}, [(-1, 0), (0, 1)]),
    ],
)
def test_text_is_turned_narrowed_slanted_and_mirrored(written, fields, matrix):
    assert_allclose(
        written("Fg", **fields).triangles()[..., :2], written("Fg").triangles()[..., :2] @ matrix, atol=1e-6
    )


@pytest.mark.parametrize(("kind", "content"), [("text", "Fg"), ("mtext", "Fg\\Pj"), ("mtext", "F{\\H2x;g}")])
def test_text_lies_in_its_own_plane(written, kind, content):
    plane, flat = OCS((1, -2, 2)), written(content, kind, insert=(3, 4, 5), rotation=30).triangles()
    place = (3, 4, 5) if kind == "text" else plane.to_wcs((3, 4, 5))
    tilted = written(content, kind, insert=place, rotation=30, extrusion=plane.uz).triangles()

    assert_allclose(tilted, flat @ np.array([plane.ux, plane.uy, plane.uz]), atol=1e-5)


@pytest.mark.parametrize("kind", ["text", "mtext"])
@pytest.mark.parametrize(
    ("coded", "plain"), [("%%c%%d%%P", "Ø°±"), ("\\U+0416\\U+03a9", "ЖΩ"), ("\\M+18491", "я"), ("e\u0301", "é")]
)
def test_codes_stand_for_letters(written, kind, coded, plain):
    assert_array_equal(written(coded, kind).triangles(), written(plain, kind).triangles())


@pytest.mark.parametrize("font", ["txt", "timesbd.ttf", "cour.ttf"])
def test_every_font_has_europes_letters_and_the_signs_of_drawings(written, font):
    letters = "ЖїΩάłőßș°±Ø⌀²≥⌖Ⓜ"

    assert len({round(area(written(letter, font=font)), 6) for letter in letters}) == len(letters)


def test_text_is_read_in_the_files_code_page(tmp_path, written):
    header = "0 SECTION 2 HEADER 9 $DWGCODEPAGE 3 ANSI_1251 0 ENDSEC ".replace(" ", "\n")
    (path := tmp_path / "old.dxf").write_bytes((header + bare_dxf("0 TEXT 10 0 20 0 40 1 1 План")).encode("cp1251"))

    assert_array_equal(loaded(path)[0].triangles(), written("План").triangles())


def test_blanks_count_at_the_ends_of_the_files_lines(written):
    long = "I" * 249 + " H"  # a line of the file holds 250 letters

    assert_array_equal(written("  H ").triangles(), written("\\U+0020\\U+0020H").triangles())
    assert_allclose(box(written(long, "mtext"))[:, 0], box(written(long))[:, 0], atol=1e-4)


def test_a_letter_that_no_font_has_is_a_box_and_is_counted(sheet):
    sheet.space.add_text("\U0010fffd\U0010fffd")

    assert area(sheet.read()) > 0
    assert "letters that no font has (drawn as boxes) (2)" in sheet.remarks


def test_fonts_are_about_as_wide_as_those_that_are_named(written):
    # A figure's width and a capital's height, as the fonts' makers give them in thousandths of an em.
    for font, figure, capital in ("arial.ttf", 556, 716), ("arialbd.ttf", 556, 716), ("times.ttf", 500, 662):
        assert box(written("0" * 20, font=font))[1, 0] == pytest.approx(20 * figure / capital, rel=0.09)
    assert box(written("iiiiH", font="cour.ttf"))[1, 0] == pytest.approx(box(written("MMMMH", font="cour.ttf"))[1, 0])
    assert area(written("H", font="arialbd.ttf")) > 1.3 * area(written("H", font="arial.ttf"))


def test_a_font_that_is_a_path_is_not_opened(tmp_path, written):
    (path := tmp_path / "mine.ttf").write_bytes(b"not a font")

    assert_array_equal(written("Ab", font=str(path)).triangles(), written("Ab").triangles())


@pytest.mark.parametrize(("kind", "content"), [("text", "HH%%uHH%%uHH"), ("mtext", "HH\\LHH\\lHH")])
def test_an_underline_runs_under_its_letters_alone(written, kind, content):
    world = written(content, kind)
    (low, high), ends = box(world), world.segments().reshape(-1, 3)

    assert_allclose(np.sort(ends[:, 0]), np.array([1, 2]) * (low[0] + high[0]) / 3, rtol=1e-2)
    assert_allclose(ends[:, 1], low[1] - 0.2, atol=1e-3)


@pytest.mark.parametrize("start", ["", "\\A0;"])
def test_mtext_wraps_in_its_box_with_five_thirds_from_line_to_line(written, start):
    low, high = box(written(start + "HHH HHH HHH HHH", "mtext", width=7, insert=(0, 10)))

    assert high[0] < 7
    assert_allclose([low[1], high[1]], [10 - 5 / 3 - 1, 10], atol=1e-3)


@pytest.mark.parametrize("width", [0, 1e30])
def test_mtext_without_a_box_does_not_wrap_however_its_letters_grow(written, width):
    low, high = box(written("H {\\H3x;HH HH}^IH", "mtext", width=width, attachment_point=3))

    assert high[1] - low[1] == pytest.approx(3, abs=1e-3)
    assert -5 < high[0] <= 0


def test_mtext_changes_colour_and_comes_back(written):
    (text,) = written("H{\\C1;H}{\\c16711680;H}H", "mtext", color=3).objects
    order = np.argsort(text.mesh.points[text.mesh.faces][:, :, 0].mean(axis=1))
    colors = [text.materials[slot].color for slot in text.mesh.face_materials[order][:: len(order) // 4]]

    assert colors == [(0, 1, 0), (1, 0, 0), (0, 0, 1), (0, 1, 0)]


def test_a_fraction_has_a_bar_between_its_parts(written):
    world = written("\\SH/H;", "mtext")
    heights, bar = world.triangles()[..., 1], world.segments()[0, 0, 1]

    assert (heights > bar).all(axis=1).sum() == (heights < bar).all(axis=1).sum() == len(heights) / 2


@pytest.mark.parametrize("version", ["R2010", "R2018"])
def test_columns_stand_side_by_side(tmp_path, written, version):
    sheet = Sheet(tmp_path, version)
    sheet.space.add_mtext_static_columns(["H\\N", "H"], 10, 2, 5, dxfattribs={"char_height": 1})
    world, one = sheet.read(), written("H", "mtext")

    assert_allclose(box(world), np.add(box(one), [(0, 0, 0), (12, 0, 0)]), atol=1e-3)
    assert area(world) == pytest.approx(2 * area(one))


@pytest.mark.parametrize(("color", "expected"), [("canvas", (255, 255, 255)), (5, (0, 0, 255))])
def test_a_mask_hides_what_was_drawn_before_and_not_its_own_text(sheet, color, expected):
    fill(sheet.space, square(-20, 20), 1)
    sheet.space.add_mtext("H", {"char_height": 4, "width": 10}).set_bg_color(color, scale=1.5, text_frame=True)
    world = sheet.read()
    world.background = "white"
    picture = TCamera((0, 0, 9), (0, 0, 0), ortho_height=30, size=(300, 300)).render(world).color

    assert length(world) == pytest.approx(2 * (14 + 8))
    assert_array_equal([picture[170, 230], picture[100, 100], picture[170, 165]], [expected, (255, 0, 0), (0, 0, 0)])


def test_an_insert_shows_its_attributes_and_its_blocks_constants(sheet, written):
    block = sheet.doc.blocks.new("tag")
    block.add_attdef("NAME", text="default", height=1)
    block.add_attdef("MAKER", text="K", height=1, dxfattribs={"flags": 2})
    insert = sheet.space.add_blockref("tag", (0, 0), {"layer": "tags"})
    insert.add_attrib("NAME", "E", dxfattribs={"height": 1})
    insert.add_attrib("PRICE", "9", dxfattribs={"height": 1, "flags": 1})
    world = sheet.read()
    shown = {(bool(obj.attributes & INVISIBLE), obj.name, len(obj.mesh.faces)) for obj in world.objects if obj.mesh}

    assert not sheet.remarks
    assert shown == {(letter == "9", "tags", len(written(letter).triangles())) for letter in "KE9"}


def test_a_definition_in_the_model_space_shows_its_tag(sheet, written):
    sheet.space.add_attdef("NAME", text="default", height=1)

    assert_array_equal(sheet.read().triangles(), written("NAME").triangles())


def test_an_attribute_may_have_several_lines(tmp_path, written):
    sheet = Sheet(tmp_path, "R2018")
    sheet.doc.blocks.new("tag")
    attribute = sheet.space.add_blockref("tag", (0, 0)).add_attrib("NOTE", "")
    attribute.embed_mtext(sheet.space.add_mtext("One\\PTwo", {"char_height": 1, "insert": (2, 3)}))

    assert_allclose(sheet.read().triangles(), written("One\\PTwo", "mtext", insert=(2, 3)).triangles())


@pytest.mark.parametrize(
    "fields", ["41 0", "41 1e-30", "41 -5 71 0 44 0", "11 0 21 0 31 0 210 0 220 0 230 0", "7 lost"]
)
def test_mtext_with_senseless_fields_is_still_drawn(tmp_path, written, fields):
    (path := tmp_path / "odd.dxf").write_text(bare_dxf(f"0 MTEXT 10 0 20 0 40 1 1 \\W0;HH {fields}"))

    assert area(loaded(path)[0]) == pytest.approx(area(written("HH")))


def test_mtext_whose_formatting_ezdxf_cannot_manage_is_drawn_plain_and_counted(sheet, written):
    sheet.space.add_mtext("H\\H1e9;H", {"char_height": 1})

    assert area(sheet.read()) == pytest.approx(area(written("HH")))
    assert "formatting of MTEXT (1)" in sheet.remarks


def test_damaged_text_is_counted_and_does_not_cost_the_drawing(tmp_path):
    entities = "0 TEXT 10 nan 20 0 40 1 1 A", "0 MTEXT 10 0 20 0 40 inf 1 \\LA", "0 LINE 10 0 20 0 11 3 21 4"
    (path := tmp_path / "odd.dxf").write_text(bare_dxf(*entities))
    world, remarks = loaded(path)

    assert length(world) == pytest.approx(5)
    assert "damaged TEXT (1)" in remarks
    assert "damaged MTEXT (1)" in remarks


def test_text_beyond_the_limit_on_memory_is_counted(sheet):
    for row in range(40):
        sheet.space.add_text("8" * 250, dxfattribs={"insert": (0, 4 * row)})

    assert area(sheet.read(limits=Limits(memory=480_000_000))) > 0
    assert "text too much for the limit on memory" in sheet.remarks


def test_without_annotations_text_is_counted_and_no_font_is_read(sheet):
    sheet.space.add_line((0, 0), (1, 0))
    sheet.space.add_text("A")
    sheet.space.add_mtext("B")
    assert not len(sheet.read(annotations=False).triangles())
    assert "TEXT (1), MTEXT (1)" in sheet.remarks

    program = (
        "import sys, engine3d\n"
        "engine3d.load(sys.argv[1], annotations=False)\n"
        "assert not any(name.endswith(('.lettering.glyphs', 'ezdxf.addons')) for name in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, sheet.path], check=True, capture_output=True)


@pytest.mark.parametrize("normal", [(0, 0, 1), (1, -2, 2)])
def test_every_cell_of_a_grid_has_its_attributes(sheet, normal):
    sheet.doc.blocks.new("empty")
    insert = sheet.space.add_blockref("empty", (5, 6), {"rotation": 90, "xscale": 3, "extrusion": normal, "color": 1})
    insert.add_attrib("TAG", "L", dxfattribs={"extrusion": normal, "color": 0}).set_placement((7, 8))
    first = sheet.read().triangles()
    insert.grid(size=(1, 2), spacing=(0, 10))
    world = sheet.read()

    assert_allclose(world.triangles(), np.concatenate([first, first + (insert.ocs().uy * 10).xyz]), atol=1e-5)
    assert {(obj.material.color, obj.attributes) for obj in world.objects if obj.mesh} == {((1, 0, 0), ANNOTATION)}


def test_vertical_text_and_tracking_are_counted(sheet):
    sheet.doc.styles.add("down", font="txt").dxf.flags = 4
    sheet.space.add_text("A", dxfattribs={"style": "down"}), sheet.space.add_mtext("A", {"flow_direction": 3})
    sheet.space.add_mtext(r"\T2;AB"), sheet.space.add_mtext(r"\T1;AB")
    sheet.read()

    assert sheet.remarks.endswith("skipped: vertical text (set across) (2), letter tracking of MTEXT (1)")
