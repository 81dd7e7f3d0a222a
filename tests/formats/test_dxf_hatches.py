import math
from itertools import pairwise

import numpy as np
import pytest
from ezdxf.math import OCS
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import ANNOTATION, Limits
from support.drawings import fill, square
from support.exchange import area, length


def hatched(sheet, outline, lines, **fields):
    hatch = fill(sheet.space, outline, **fields)
    hatch.set_pattern_fill("OURS", definition=lines, pattern_type=2)
    return hatch


def test_a_solid_hatch_is_an_unlit_annotation_on_its_layer(sheet):
    fill(sheet.space, square(0, 3), 1, layer="floor")
    world = sheet.read()
    (floor,) = world.objects

    assert (floor.name, floor.attributes, floor.material.color, floor.material.unlit) == (
        "floor",
        ANNOTATION,
        (1, 0, 0),
        True,
    )
    assert area(world) == pytest.approx(9)
    assert not sheet.remarks


@pytest.mark.parametrize(("style", "expected"), [(0, 100 - 64 + 4), (1, 100 - 64), (2, 100)])
def test_islands_follow_the_hatch_style(sheet, style, expected):
    hatch = sheet.space.add_hatch(dxfattribs={"hatch_style": style})
    for outline, flags in (square(0, 10), 1), (square(1, 9), 16), (square(4, 6), 0):
        hatch.paths.add_polyline_path(outline, flags=flags)

    assert area(sheet.read()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("loops", "expected"),
    [
        ([[(0, 0), (2, 2), (2, 0), (0, 2)]], 2),
        ([square(0, 2), square(1, 3)], 6),
        ([[(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)], square(2, 3)], 8),
    ],
    ids=["a bow tie", "loops that cross", "a loop in the crook of another"],
)
def test_odd_boundaries_are_filled_by_the_even_odd_rule(sheet, loops, expected):
    hatch = sheet.space.add_hatch()
    for loop in loops:
        hatch.paths.add_polyline_path(loop)

    assert area(sheet.read()) == pytest.approx(expected)


@pytest.mark.parametrize(("centre", "radius"), [((0, 0), 3e-4), ((512_345.6, 5_412_345.6), 2.5)])
def test_a_round_hatch_lies_in_its_own_plane(sheet, centre, radius):
    normal = np.array([2, -3, 6]) / 7
    hatch = sheet.space.add_hatch(dxfattribs={"extrusion": normal.tolist(), "elevation": (0, 0, 5)})
    hatch.paths.add_edge_path().add_arc(centre, radius)
    world = sheet.read()
    spokes = world.triangles() - OCS(normal.tolist()).to_wcs((*centre, 5)).xyz

    assert area(world) == pytest.approx(math.pi * radius**2, rel=3e-3)
    assert_allclose(np.linalg.norm(spokes, axis=2), radius, rtol=1e-3)
    assert_allclose(spokes @ normal, 0, atol=1e-6 * radius)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1, 5e6), (1e5, 0)])
@pytest.mark.parametrize(("dashes", "inked"), [([], 1), ([0.3, -0.1], 0.75)])
def test_pattern_lines_have_their_angle_spacing_and_dashes(sheet, scale, shift, dashes, inked):
    angle, spacing = math.radians(30), 0.1 * scale
    across = np.array([-math.sin(angle), math.cos(angle)])
    line = [30, (shift, shift), tuple(across * spacing), [scale * dash for dash in dashes]]
    hatch = hatched(sheet, square(shift, shift + 10 * scale), [line])
    hatch.paths.add_polyline_path(square(shift + 2 * scale, shift + 7 * scale))
    world = sheet.read()
    steps = (world.segments()[..., :2] - shift) @ across / spacing

    assert_allclose(steps, np.rint(steps), atol=1e-3)
    assert length(world) == pytest.approx(inked * 75 * scale**2 / spacing, rel=0.02)


def test_lines_that_meet_corners_stay_inside(sheet):
    hatched(sheet, [(0, -4), (4, 0), (0, 4), (-4, 0)], [[0, (0, 0), (0, 1), []]])

    assert length(sheet.read()) == pytest.approx(8 + 2 * (6 + 4 + 2), rel=1e-3)


@pytest.mark.parametrize(
    "line", [[45, (0, 0), (0, 1e-9), []], [0, (0, 0), (0, 1), [1e-9, -1e-9]], [0, (0, 0), (1, 0), []]]
)
def test_a_pattern_too_dense_to_draw_is_solid(sheet, line):
    hatched(sheet, square(0, 10), [line])

    assert area(sheet.read()) == pytest.approx(100)
    assert "hatch lines too many for the limit on memory (drawn solid) (1)" in sheet.remarks


def test_all_patterns_together_are_held_by_the_limit_on_memory(sheet, monkeypatch):
    monkeypatch.setattr("engine3d_formats.dot_dxf.budget._SHARE_OF_PATTERNS", 250 * 440 / 4e9)
    for _ in range(4):
        hatched(sheet, square(0, 10), [[0, (0, 0.05), (0, 0.1), []]])

    assert len(sheet.read().segments()) == 200
    assert "hatches too many for the limit on memory (2)" in sheet.remarks
    assert len(sheet.read(limits=Limits(memory=8_000_000_000)).segments()) == 400


def test_a_gradient_is_drawn_in_its_mean_colour(sheet):
    fill(sheet.space, square(0, 1)).set_gradient((200, 0, 0), (0, 0, 100))

    assert_allclose(sheet.read().objects[0].material.color, np.array([100, 0, 50]) / 255)
    assert "gradients" in sheet.remarks


def test_an_mpolygon_has_a_fill_and_an_outline(sheet):
    sheet.space.add_mpolygon(color=1, fill_color=5).paths.add_polyline_path(square(0, 2))
    world = sheet.read()

    assert (area(world), length(world)) == pytest.approx((4, 8))
    assert [material.color for material in world.objects[0].materials] == [(0, 0, 1), (1, 0, 0)]


def test_a_hatch_without_a_boundary_or_with_nan_does_not_cost_the_drawing(sheet):
    sheet.space.add_line((0, 0), (1, 0)), sheet.space.add_hatch()
    fill(sheet.space, [(0, 0), (math.nan, 1), (1, 1)])

    assert_array_equal(sheet.read().segments(), [[(0, 0, 0), (1, 0, 0)]])
    assert sheet.remarks == "drawing.dxf: skipped: HATCH without a boundary (1), damaged HATCH (1)"


@pytest.mark.parametrize("style", [1, 2])
def test_a_boundary_that_is_not_flagged_as_outer_is_filled(sheet, style):
    hatch = sheet.space.add_hatch()
    hatch.dxf.hatch_style = style
    hatch.paths.add_polyline_path(square(0, 3), flags=0)

    assert area(sheet.read()) == pytest.approx(9)


@pytest.mark.parametrize("seed", range(4))
def test_edges_are_joined_in_any_order_and_direction(sheet, seed):
    random, path = np.random.default_rng(seed), sheet.space.add_hatch().paths.add_edge_path()
    for corners in [(10, 0), (0, 0), (0, 10), (4, 10), (4, 8), (6, 8), (6, 10), (10, 10)], [*square(2, 5), (2, 2)]:
        for ends in pairwise(corners):
            path.add_line(*ends[:: random.choice([1, -1])])
    path.add_arc((10, 5), 5, -90, 90)
    random.shuffle(path.edges)

    assert area(sheet.read()) == pytest.approx(100 - 4 - 9 + 12.5 * math.pi, rel=1e-3)


@pytest.mark.parametrize(("is_metric", "spacing", "angle"), [(1, 3.175, 15), (0, 0.125, 15), (1, 3.175, math.pi / 12)])
def test_a_pattern_that_is_only_named_is_the_standard_one(sheet, is_metric, spacing, angle):
    sheet.doc.header["$MEASUREMENT"] = is_metric
    hatch = hatched(sheet, square(0, 100), [[0, (0, 0), (0, 1), []]])
    hatch.pattern.clear()
    hatch.dxf.pattern_name, hatch.dxf.pattern_scale, hatch.dxf.pattern_angle = "ansi31", 2, angle
    world = sheet.read()

    assert length(world) == pytest.approx(100**2 / (2 * spacing), rel=0.01)
    assert_allclose(np.diff(world.segments(), axis=1) @ (-math.sqrt(3), 1, 0), 0, atol=1e-4)
    assert "patterns that are only named (drawn as the standard ones) (1)" in sheet.remarks


@pytest.mark.parametrize(("raw", "colors"), [(0xC2FF0000, [(1, 0, 0)]), (0xC3000005, [(0, 0, 1)]), (0xC8000000, [])])
def test_a_pattern_lies_on_its_background_colour(sheet, raw, colors):
    hatch = hatched(sheet, square(0, 10), [[0, (0, 0.5), (0, 1), []]])
    hatch.dxf.color = 3
    hatch.set_xdata("HATCHBACKGROUNDCOLOR", [(1071, raw - 2**32)])
    world = sheet.read()
    materials = sorted(world.objects[0].materials, key=lambda material: material.draw_order)

    assert [material.color for material in materials] == [*colors, (0, 1, 0)]
    assert (area(world), length(world)) == pytest.approx((100 * len(colors), 100))


def test_a_pattern_with_a_far_base_point_is_drawn(sheet):
    hatched(sheet, square(0, 10), [[0, (1e18, 1e18), (1e17, 0.1), [0.3, -0.2]]])

    assert length(sheet.read()) == pytest.approx(0.6 * 1000, rel=0.02)


def test_the_dashes_along_a_sliver_are_held_by_the_limit(sheet):
    hatched(sheet, [(0, 0), (1e9, 0), (1e9, 1e-6), (0, 1e-6)], [[0, (0, -0.695e-4), (0, 1), [0.1, -0.1]]])
    sheet.space.add_line((0, 0), (1, 0))

    assert len(sheet.read().segments()) == 1
    assert "hatch lines too many" in sheet.remarks


def test_a_boundary_that_crosses_itself_without_end_is_counted(sheet):
    fill(sheet.space, np.random.default_rng(0).random((3000, 2)).tolist())
    fill(sheet.space, [(math.cos(angle), math.sin(angle)) for angle in np.linspace(0, math.tau, 3000)])

    assert area(sheet.read()) == pytest.approx(math.pi, rel=1e-4)
    assert "HATCH whose boundary is too tangled to fill (1)" in sheet.remarks


def test_a_layer_s_name_finds_its_geometry_although_a_hatch_came_first(sheet):
    fill(sheet.space, square(0, 3), layer="walls")
    sheet.space.add_line((0, 0), (3, 0), {"layer": "walls"})
    walls = sheet.read().objects["walls"]

    assert (len(walls.mesh.segments), len(walls.mesh.faces), ANNOTATION in walls.attributes) == (1, 0, False)
