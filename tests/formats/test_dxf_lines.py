import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import ANNOTATION, INK
from support.drawings import bare_dxf, square
from support.exchange import area, length, loaded

DASHED = {"linetype": "Dashed"}


@pytest.fixture(autouse=True)
def _line_types(sheet):
    sheet.doc.linetypes.add("DASHED", [1.5, 1, -0.5])
    sheet.doc.layers.add("axes", linetype="DASHED", lineweight=50)


def spans(world):
    return sorted(world.segments()[..., 0].round(9).tolist())


def test_colour_7_is_ink_and_true_white_is_not(sheet):
    for look in {}, {"color": 7}, {"color": 0}, {"layer": "undefined"}, {"true_color": 0xFFFFFF}:
        sheet.space.add_line((0, 0), (1, 0), {"layer": f"{len(sheet.space)}"} | look)

    assert [obj.material.color is INK for obj in sheet.read().objects] == [True] * 4 + [False]


@pytest.mark.parametrize("look", [DASHED, {"layer": "axes"}])
def test_a_line_is_cut_into_its_dashes(sheet, look):
    sheet.space.add_line((0, 0, 0), (3.5, 0, 0), look)

    assert spans(sheet.read()) == [[0, 1], [1.5, 2.5], [3, 3.5]]
    assert not sheet.remarks


@pytest.mark.parametrize("scale", [1e-7, 1, 1e6])
def test_dashes_follow_the_scales_of_the_drawing_and_the_entity(sheet, scale):
    sheet.doc.header["$LTSCALE"] = 4 * scale
    sheet.space.add_line((0, 0, 0), np.multiply((4, 8, 8), scale).tolist(), DASHED | {"ltscale": 0.5})

    assert_allclose(np.linalg.norm(np.diff(sheet.read().segments(), axis=1), axis=2).ravel(), [2 * scale] * 4)


def test_dashes_go_round_a_curve_but_start_anew_on_each_entity(sheet):
    sheet.space.add_circle((0, 0), 30 / math.tau, DASHED)
    assert length(sheet.read()) == pytest.approx(20, rel=1e-3)

    sheet.space.delete_all_entities()
    sheet.space.add_line((0, 0), (2.75, 0), DASHED), sheet.space.add_line((2.75, 0), (4.5, 0), DASHED)
    assert spans(sheet.read()) == [[0, 1], [1.5, 2.5], [2.75, 3.75], [4.25, 4.5]]


def test_a_line_type_has_dots_and_a_short_line_is_solid(sheet):
    sheet.doc.linetypes.add("DASHDOT", [2, 1, -0.5, 0, -0.5])
    sheet.space.add_line((0, 0), (3, 0), {"linetype": "DASHDOT"})
    sheet.space.add_line((10, 0), (11.4, 0), DASHED)

    assert spans(sheet.read()) == [[0, 1], [1.5, 1.5], [2, 3], [10, 11.4]]


def test_an_insert_hands_on_its_line_type_and_weight_but_does_not_scale_dashes(sheet):
    sheet.doc.blocks.new("bar").add_line((0, 0), (3, 0), {"linetype": "ByBlock", "lineweight": -2})
    for scale, look in (1, DASHED), (1, {"layer": "axes"}), (2, DASHED), (1, {}):
        sheet.space.add_blockref("bar", (0, 0), look).set_scale(scale)
    bars = [obj for obj in sheet.read().objects if obj.mesh]

    assert [len(bar.mesh.segments) for bar in bars] == [2, 2, 4, 1]
    assert [bar.material.line_width for bar in bars] == [1, 2, 1, 1]
    assert bars[0].mesh is bars[1].mesh


@pytest.mark.parametrize("scale", [1e-9, 1e-320])
def test_tiny_dashes_are_drawn_solid_and_counted(sheet, scale):
    sheet.space.add_line((0, 0), (1000, 0), DASHED | {"ltscale": scale})

    assert spans(sheet.read()) == [[0, 1000]]
    assert "dashes too many for the limit on memory (drawn solid) (1)" in sheet.remarks


def test_a_line_type_with_words_is_drawn_solid_and_counted(sheet):
    sheet.doc.linetypes.add("GAS", 'A,.5,-.2,["GAS",STANDARD,S=.1,U=0.0,X=-0.1,Y=-.05],-.25', length=1)
    sheet.space.add_line((0, 0), (9, 0), {"linetype": "GAS"})

    assert spans(sheet.read()) == [[0, 9]]
    assert "words and shapes in line types" in sheet.remarks


@pytest.mark.parametrize(("weight", "pixels"), [(-3, 1), (0, 1), (25, 1), (100, 4), (211, 8.44)])
def test_a_quarter_millimetre_of_weight_is_a_pixel(sheet, weight, pixels):
    sheet.space.add_line((0, 0), (1, 0), {"layer": "axes", "lineweight": weight})

    assert sheet.read().objects[0].material.line_width == pytest.approx(pixels)


@pytest.mark.parametrize(
    ("points", "closed", "expected"),
    [
        ([(*corner, 1, 1, 0) for corner in square(0, 4)], True, 25 - 9),
        ([(-2, 0, 1, 1, 1), (2, 0, 1, 1, 1)], True, math.pi * (2.5**2 - 1.5**2)),
        ([(-1, 0, 2, 2, 1), (1, 0, 2, 2, 1)], True, math.pi * 4),
        ([(0, 0, 0, 0, 0), (5, 0, 2, 0, 0), (8, 0, 0, 0, 0)], False, 3),
    ],
    ids=["a frame", "a ring", "a disc", "an arrow"],
)
def test_a_wide_polyline_is_filled_in_its_plane(sheet, points, closed, expected):
    sheet.space.add_lwpolyline(points, close=closed, dxfattribs={"extrusion": (0, 0.6, 0.8), "elevation": 2})
    world = sheet.read()

    assert area(world) == pytest.approx(expected, rel=3e-3)
    assert_allclose(world.triangles() @ (0, 0.6, 0.8), 2)
    assert [(bool(len(obj.mesh.faces)), ANNOTATION in obj.attributes) for obj in world.objects] == [(0, 0), (1, 1)]
    assert not sheet.remarks


def test_a_wide_polyline_is_dashed_too(sheet):
    sheet.space.add_lwpolyline([(0, 0), (6, 0)], dxfattribs={"const_width": 0.5, "layer": "axes"})
    world = sheet.read()

    assert (area(world), length(world)) == pytest.approx((2, 4))


def test_points_are_a_cloud_on_their_layer_but_for_those_of_dimensions(sheet):
    for place, layer in ((1, 2, 3), "spots"), ((4, 5, 6), "spots"), ((0, 0, 0), "Defpoints"):
        sheet.space.add_point(place, {"layer": layer, "color": 1})
    (spots,) = sheet.read().objects

    assert (spots.name, spots.mesh.is_cloud, spots.material.color) == ("spots", True, (1, 0, 0))
    assert_array_equal(spots.mesh.points, [(1, 2, 3), (4, 5, 6)])


def test_points_of_many_colours_are_one_cloud(sheet):
    for red in range(100):
        sheet.space.add_point((red, 0), {"true_color": red << 16})
    (scan,) = sheet.read().objects

    assert_allclose(scan.mesh.colors * scan.material.color * 255, scan.mesh.points, atol=1e-4)


def test_points_take_the_symbol_that_the_drawing_chooses(sheet):
    sheet.doc.header["$PDMODE"], sheet.doc.header["$PDSIZE"] = 2 + 32, 3
    sheet.space.add_point((10, 20, 30), {"layer": "axes"})
    world = sheet.read()

    assert length(world) == pytest.approx(2 * 6 + 3 * math.pi, rel=1e-3)
    assert_allclose(world.bounds(), [(7, 17, 30), (13, 23, 30)])


def test_symbols_that_are_sized_by_the_screen_are_counted(sheet):
    sheet.doc.header["$PDMODE"], sheet.doc.header["$PDSIZE"] = 34, 0
    sheet.space.add_point((1, 2))

    assert sheet.read().objects[0].mesh.is_cloud
    assert "symbols of points that are sized by the screen (drawn as dots) (1)" in sheet.remarks


def test_a_line_with_a_thickness_shows_in_a_plan(sheet):
    sheet.space.add_lwpolyline([(0, 0), (3, 4)], dxfattribs={"thickness": 1})

    assert length(sheet.read()) == pytest.approx(5)
    assert not len(sheet.read(annotations=False).segments())


@pytest.mark.parametrize(("program", "is_ink"), [("dxflib 3.12", True), ("dxfrw 0.6.3", True), ("another", False)])
def test_colour_7_that_is_white_too_is_ink_in_qcad_and_librecad(tmp_path, program, is_ink):
    (path := tmp_path / "white.dxf").write_text(
        f"999\n{program}\n" + bare_dxf("0 LINE 62 7 420 16777215 10 0 20 0 11 1 21 1")
    )

    assert (loaded(path)[0].objects[0].material.color is INK) == is_ink
