import math
import re
import struct

import numpy as np
import pytest
from ezdxf.acis import api as acis
from ezdxf.acis import sab
from ezdxf.math import Vec3
from ezdxf.render import forms
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError
from engine3d_formats.dot_dxf.acis import _around_holes
from support.drawings import CORNERS, Sheet, bare_dxf
from support.exchange import L_SHAPE, area, area_vectors, face_colors, length, loaded


def test_a_face_without_a_fourth_corner_is_a_triangle(tmp_path):
    face = "0 3DFACE 10 5 20 5 30 1 11 7 21 5 31 1 12 5 22 6 32 1"
    world, _ = loaded(tmp_path / "a.dxf", bare_dxf(face))

    assert_array_equal(world.triangles(), [[(5, 5, 1), (7, 5, 1), (5, 6, 1)]])
    assert world.objects[0].material.two_sided


@pytest.mark.parametrize("start", range(4))
def test_a_concave_quad_is_split_inside_its_outline(sheet, start):
    sheet.space.add_3dface(np.roll([(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)], start, axis=0).tolist())

    assert_allclose(area_vectors(sheet.read()), [(0, 0, 2), (0, 0, 2)])


def test_faces_share_their_equal_corners(sheet):
    sheet.space.add_3dface(CORNERS)
    sheet.space.add_3dface([(1, 0, 0), (1, 1, 0), (0, 1, 0)])

    assert len(sheet.read().objects[0].mesh.points) == 4


def polyface(*faces):
    points = [f"0 VERTEX 10 {x} 20 {y} 30 0 70 192" for x, y in [(0, 0), (2, 0), (2, 2), (0, 2)]]
    records = [f"0 VERTEX 10 0 20 0 30 0 70 128 {face}" for face in faces]
    return bare_dxf("0 POLYLINE 62 5 66 1 70 64 71 99 72 0", *points, *records, "0 SEQEND")


def test_a_polyface_has_hidden_edges_wrong_counts_and_colours_of_its_faces(tmp_path):
    world, _ = loaded(tmp_path / "a.dxf", polyface("62 1 71 1 72 -2 73 -3 74 0", "71 -1 72 3 73 4", "71 2 72 4"))

    assert_allclose(area_vectors(world), [(0, 0, 2), (0, 0, 2)])
    assert_array_equal(face_colors(world), [(1, 0, 0), (0, 0, 1)])
    assert_array_equal(world.segments(), [[(2, 0, 0), (0, 2, 0)]])


def test_a_polyface_index_out_of_range_costs_only_its_face(tmp_path):
    world, remarks = loaded(tmp_path / "a.dxf", polyface("71 1 72 2 73 9", "71 1 72 2 73 3"))

    assert area(world) == 2
    assert remarks == "a.dxf: skipped: faces with a vertex that does not exist (1)"


@pytest.mark.parametrize(("state", "shown"), [("on", {"wall", "glass"}), ("off", {"glass"}), ("freeze", set())])
def test_the_faces_of_a_polyface_lie_on_their_own_layers(sheet, state, shown):
    getattr(sheet.doc.layers.add("wall", color=1), state)()
    sheet.doc.layers.add("glass", color=5), sheet.doc.layers.add("roof", color=3).off()
    mesh = sheet.space.add_polyface({"layer": "wall"})
    mesh.append_faces([CORNERS] * 3)
    for face, layer in zip(mesh.vertices[-3:], ["0", "glass", "roof"], strict=True):
        face.dxf.layer = layer
    world = sheet.read()

    assert [(obj.name, obj.material.color) for obj in world.objects] == [
        ("wall", (1, 0, 0)),
        ("glass", (0, 0, 1)),
        ("roof", (0, 1, 0)),
    ]
    assert {obj.name for obj, _, _ in world.placed()} == shown


def test_without_annotations_dashes_weights_and_widths_are_counted(sheet):
    sheet.doc.linetypes.add("DASHED", [1.5, 1, -0.5])
    sheet.doc.layers.add("axes", linetype="DASHED", lineweight=50)
    for look in (
        {"layer": "axes"},
        {"linetype": "dashed"},
        {"layer": "axes", "linetype": "Continuous", "lineweight": 0},
    ):
        sheet.space.add_line((0, 0), (1, 0), look)
    sheet.space.add_lwpolyline([(0, 0), (1, 0)], dxfattribs={"const_width": 0.2})

    world = sheet.read(annotations=False)

    assert (len(world.segments()), len(world.triangles())) == (4, 0)
    assert {material.line_width for obj in world.objects for material in obj.materials} == {1}
    assert sheet.remarks == "drawing.dxf: skipped: dashes (2), widths of polylines (1), line weights (1)"


@pytest.mark.parametrize(
    ("in_m", "in_n", "quads"), [(False, False, 6), (True, False, 8), (False, True, 9), (True, True, 12)]
)
def test_a_polygon_mesh_closes_in_either_direction(sheet, in_m, in_n, quads):
    mesh = sheet.space.add_polymesh((4, 3))
    for m, n in np.ndindex(4, 3):
        mesh.set_mesh_vertex((m, n), (m, n, m * m + n * n))
    mesh.close(in_m, in_n)

    assert len(sheet.read().triangles()) == 2 * quads


def test_a_smoothed_polygon_mesh_shows_its_fitted_points(tmp_path):
    frame = [f"0 VERTEX 10 {m} 20 {n} 30 9 70 80" for m, n in np.ndindex(2, 2)]
    fitted = [f"0 VERTEX 10 {m} 20 {n} 30 0 70 72" for m, n in np.ndindex(3, 4)]
    head = "0 POLYLINE 66 1 70 20 71 2 72 2 73 3 74 4 75 6"
    world, _ = loaded(tmp_path / "a.dxf", bare_dxf(head, *frame, *fitted, "0 SEQEND"))

    assert area(world) == 6
    assert_array_equal(world.bounds(), [(0, 0, 0), (2, 3, 0)])


@pytest.mark.parametrize("start", range(6))
def test_a_concave_mesh_face_keeps_its_area_and_winding(sheet, start):
    mesh = sheet.space.add_mesh(dxfattribs={"subdivision_levels": 2})
    mesh.vertices, mesh.faces = L_SHAPE, [np.roll(range(6), start).tolist()]
    world = sheet.read()

    assert area(world) == 3
    assert_array_equal(area_vectors(world).sum(axis=0), (0, 0, 3))
    assert "subdivision of MESH (1)" in sheet.remarks


@pytest.mark.parametrize("kind", ["add_solid", "add_trace"])
def test_a_solid_is_ordered_0132_in_its_own_plane(sheet, kind):
    getattr(sheet.space, kind)([(1, 0, 2), (3, 0, 2), (1, 1, 2), (3, 1, 2)], dxfattribs={"extrusion": (0, 0, -1)})
    world = sheet.read()

    assert_allclose(area_vectors(world).sum(axis=0), (0, 0, -2))
    assert_allclose(world.bounds(), [(-3, 0, -2), (-1, 1, -2)])


def test_a_thick_solid_is_a_box(sheet):
    sheet.space.add_solid([(0, 0), (2, 0), (0, 1), (2, 1)], dxfattribs={"thickness": -3})
    world = sheet.read()

    assert area(world) == 22
    assert_array_equal(world.bounds(), [(0, 0, -3), (2, 1, 0)])


def test_thickness_sweeps_a_line_along_its_extrusion(sheet):
    sheet.space.add_line((0, 0, 0), (0, 0, 4), dxfattribs={"thickness": 3, "extrusion": (2, 0, 0)})

    assert_allclose(sheet.read().bounds(), [(0, 0, 0), (3, 0, 4)])


def test_a_thick_circle_is_a_closed_cylinder(sheet):
    sheet.space.add_circle((0, 0, 1), 2, dxfattribs={"thickness": 5})

    assert area(sheet.read()) == pytest.approx(20 * math.pi + 8 * math.pi, rel=2e-3)


@pytest.mark.parametrize(("closed", "wanted"), [(True, 2 * 40 + 3 * (44 + 36)), (False, 2 * 30 + 3 * (60 + 2))])
def test_a_wide_thick_polyline_is_a_mitred_wall(sheet, closed, wanted):
    looks = {"const_width": 1, "thickness": 3, "elevation": 7}
    sheet.space.add_lwpolyline([(0, 0), (10, 0), (10, 10), (0, 10)], close=closed, dxfattribs=looks)
    world = sheet.read()

    assert area(world) == pytest.approx(wanted)
    assert_allclose(world.bounds()[1], (10.5, 10.5, 10))


@pytest.mark.parametrize("kind", ["add_lwpolyline", "add_polyline2d"])
@pytest.mark.parametrize("bulge", [1, -1])
def test_a_bulge_of_one_is_a_half_circle_counter_clockwise(sheet, kind, bulge):
    getattr(sheet.space, kind)([(0, 0, bulge), (2, 0, 0)], format="xyb")
    world = sheet.read()

    assert_allclose(np.linalg.norm(world.segments() - (1, 0, 0), axis=2), 1)
    assert world.bounds()[:, 1].sum() == pytest.approx(-bulge)


def test_an_arc_runs_counter_clockwise_through_zero_in_its_own_plane(sheet):
    sheet.space.add_arc((5, 0, 1), 1, 270, 90, dxfattribs={"extrusion": (0, 0, -1)})

    assert_allclose(sheet.read().bounds(), [(-6, -1, -1), (-5, 1, -1)])


def test_a_nearly_upright_plane_takes_its_x_axis_from_world_y(sheet):
    sheet.space.add_lwpolyline([(0, 0), (1, 0)], dxfattribs={"extrusion": (0, 0.01, 1)})
    sheet.space.add_lwpolyline([(0, 0), (1, 0)], dxfattribs={"extrusion": (0, 0.02, 1)})

    assert_allclose(sheet.read().segments()[:, 1], [(1, 0, 0), (-1, 0, 0)], atol=1e-12)


def test_a_zero_extrusion_is_the_default_one(tmp_path):
    world, _ = loaded(tmp_path / "a.dxf", bare_dxf("0 CIRCLE 10 3 20 0 30 0 40 1 210 0 220 0 230 0"))

    assert_allclose(world.bounds(), [(2, -1, 0), (4, 1, 0)])


def test_an_ellipse_lies_on_its_axes(sheet):
    sheet.space.add_ellipse((1, 1, 1), (0, 4, 0), 0.5, 0, math.pi)

    assert_allclose(sheet.read().bounds(), [(-1, -3, 1), (1, 5, 1)])


def test_a_rounded_whole_turn_is_whole_and_a_short_arc_through_zero_is_short(sheet):
    sheet.space.add_arc((0, 0), 1, 359.9, 0.1)
    assert length(sheet.read()) == pytest.approx(math.radians(0.2))

    sheet.space.add_ellipse((0, 0), (1, 0), 1, 0, 6.2832)
    assert length(sheet.read()) == pytest.approx(math.tau, rel=1e-3)


def test_a_rational_spline_lies_on_its_circle(sheet):
    sheet.space.add_rational_spline([(1, 0), (1, 1), (0, 1)], [1, math.sqrt(0.5), 1], degree=2)
    world = sheet.read()

    assert_allclose(np.linalg.norm(world.segments(), axis=2), 1)
    assert length(world) == pytest.approx(math.pi / 2, rel=1e-3)


def test_a_spline_passes_its_fit_points_and_one_without_points_is_counted(tmp_path):
    fit = "0 SPLINE 100 AcDbEntity 100 AcDbSpline 71 3 74 3 11 0 21 0 31 0 11 1 21 2 31 3 11 4 21 0 31 0"
    world, remarks = loaded(tmp_path / "a.dxf", bare_dxf(fit, "0 SPLINE 100 AcDbEntity 100 AcDbSpline 71 3"))

    assert np.linalg.norm(world.segments() - (1, 2, 3), axis=2).min() < 1e-6
    assert "ill-formed SPLINE (1)" in remarks


def test_a_smoothed_polyline_leaves_out_its_control_points(sheet):
    line = sheet.space.add_polyline3d([(0, 0, 0), (3, 0, 0), (3, 0, 4)], close=True)
    line.append_vertex((9, 9, 9), dxfattribs={"flags": 16})

    assert length(sheet.read()) == 12


def add_box(sheet):
    body = acis.body_from_mesh(forms.cube(center=False).scale(1, 2, 3).translate(10, 0, 0))
    acis.export_dxf(solid := sheet.space.add_3dsolid(), [body])
    return solid


@pytest.mark.parametrize("version", ["R2000", "R2018"])
def test_a_flat_faced_solid_is_read_from_text_and_binary_acis(tmp_path, version):
    add_box(sheet := Sheet(tmp_path, version))
    world = sheet.read()

    assert_allclose(world.bounds(), [(10, 0, 0), (11, 2, 3)])
    assert (area_vectors(world) * world.triangles()[:, 0]).sum() / 3 == pytest.approx(6)


@pytest.mark.parametrize(("version", "acis_version"), [("R2007", 21200), ("R2010", 21500)])
def test_a_solid_in_the_text_of_later_versions_is_read(tmp_path, version, acis_version):
    solid = add_box(sheet := Sheet(tmp_path, version))
    header = [f"{acis_version} 0 1 0", "16 Autodesk AutoCAD 19 ASM 217.0.0.4503 NT 0", solid.sat[2]]
    records = [re.sub(r"^(vertex .*)( \$\d+ #)", r"\1 2\2", line) for line in solid.sat[3:]]
    solid.sat = header + "\n".join(records).replace("\nvertex", "\ntvertex-vertex", 1).split("\n")
    world = sheet.read()

    assert_allclose(world.bounds(), [(10, 0, 0), (11, 2, 3)])
    assert np.linalg.det(world.triangles()).sum() / 6 == pytest.approx(6)


def test_a_solid_is_placed_by_a_transform_as_autocad_writes_it(tmp_path):
    solid = add_box(sheet := Sheet(tmp_path, "R2018"))
    (text,) = next(each for each in sab.parse_sab(solid.sab).entities if each.name == "transform").data
    vectors = b"".join(struct.pack("<B3d", 0x14, *row) for row in [(0, 1, 0), (-1, 0, 0), (0, 0, 1), (5, 5, 5)])
    as_text = struct.pack("<Bi", 0x12, len(text.value)) + text.value.encode()
    solid.sab = bytes(solid.sab).replace(as_text, vectors + struct.pack("<Bd3B", 6, 2.0, 10, 11, 11))

    assert_allclose(sheet.read().bounds(), [(3, 4, 2), (7, 6, 8)])


@pytest.mark.parametrize("axes", ["1 0 0 0 1 0 0 0 1", "2 0 0 0 2 0 0 0 2"])
def test_a_solid_in_text_is_scaled_once(tmp_path, axes):
    solid = add_box(sheet := Sheet(tmp_path, "R2000"))
    transform = f"transform $-1 -1 {axes} 5 5 5 2 no_rotate no_reflect no_shear #"
    solid.sat = [transform if line.startswith("transform") else line for line in solid.sat]

    assert_allclose(sheet.read().bounds(), [(4, 3, 2), (6, 7, 8)])


def test_a_solid_with_one_curved_face_is_skipped_whole(tmp_path):
    solid = add_box(sheet := Sheet(tmp_path, "R2000"))
    solid.sat = "\n".join(solid.sat).replace("plane-surface", "cone-surface", 1).split("\n")

    with pytest.raises(FormatError, match=r"only curved 3DSOLID \(1\)"):
        sheet.read()


def test_a_flat_face_keeps_its_holes():
    hole, outline = [(1, 1, 0), (1, 2, 0), (2, 2, 0), (2, 1, 0)], [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)]
    triangles = _around_holes([Vec3.list(hole), Vec3.list(outline)])

    assert sum((b - a).cross(c - a).z for a, b, c in triangles) / 2 == 15


def test_unwanted_annotations_are_counted_and_a_file_of_nothing_else_is_refused(sheet):
    sheet.space.add_text("one"), sheet.space.add_text("two"), sheet.space.add_hatch()
    with pytest.raises(FormatError, match=r"TEXT \(2\), HATCH \(1\)"):
        sheet.read(annotations=False)

    sheet.space.add_3dface(CORNERS)
    sheet.read(annotations=False)
    assert sheet.remarks == "drawing.dxf: skipped: TEXT (2), HATCH (1)"


def test_only_the_model_space_is_read(sheet):
    sheet.space.add_3dface(CORNERS)
    sheet.doc.paperspace().add_line((0, 0), (100, 100))
    sheet.block("unused")
    world = sheet.read()

    assert (len(world.triangles()), len(world.segments())) == (1, 0)
    assert "paper space (1)" in sheet.remarks
