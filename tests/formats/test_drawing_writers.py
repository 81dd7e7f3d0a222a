"""What the writers do with ink, paper, draw orders and annotations."""

from collections import Counter

import ezdxf
import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import ANNOTATION, INK, PAPER, FormatError, Material, Mesh, TWorld, primitives
from engine3d_formats.pieces import flatten
from support.exchange import TRIANGLE, copied, loaded, saved, world_with

LINE = Mesh([(0, 0, 0), (1, 2, 0)], segments=[(0, 1)])
PLACES = [
    {},
    {"rotation": (180, 0, 0), "position": (0, 0, 3)},
    {"rotation": (90, 0, 0)},
    {"rotation": (0.5, 0.3, 0)},
    {"rotation": (23, -31, 47), "position": (5e5, 5.4e6, 100)},
]


def entities_of(world, path, **options):
    remarks, drawing = saved(world, path, **options), ezdxf.readfile(path)
    audit = drawing.audit()
    assert not audit.errors and not audit.fixes
    return list(drawing.modelspace()), remarks


def drawing():
    world = world_with(primitives.cube(), material=Material("ink"))
    world.add(TRIANGLE, material=Material("ink", unlit=True, draw_order=7), attributes=ANNOTATION)
    world.add(TRIANGLE, material=Material("paper", draw_order=6), attributes=ANNOTATION)
    return world


def test_3dt_keeps_all_three(tmp_path):
    body, text, mask = copied(drawing(), tmp_path / "out.3dt").objects
    assert body.material.color is text.material.color is INK and mask.material.color is PAPER
    assert [obj.material.draw_order for obj in (body, text, mask)] == [0, 7, 6]
    assert [ANNOTATION in obj.attributes for obj in (body, text, mask)] == [False, True, True]


@pytest.mark.parametrize("version", ["R12", "R2000", "R2010"])
def test_ink_is_colour_7_and_white_stays_white(tmp_path, version):
    world = world_with(LINE, name="ink", material=Material("ink"))
    world.add(LINE, name="white")
    (ink, _), remarks = entities_of(world, path := tmp_path / "out.dxf", version=version)

    assert (ink.dxf.color, ink.rgb) == (7, None) and "colours" not in remarks
    colors = [obj.material.color for obj in loaded(path)[0].objects]
    assert colors == [(1, 1, 1)] * 2 and [color is INK for color in colors] == [True, False]


def test_a_line_width_becomes_the_nearest_weight(tmp_path):
    world = TWorld()
    for width in (1, 2, 2.7, 20):
        world.add(LINE, material=Material(line_width=width))
    lines, remarks = entities_of(world, path := tmp_path / "out.dxf")

    assert [line.dxf.lineweight for line in lines] == [-1, 50, 70, 211]
    assert "line widths above the heaviest weight (1)" in remarks
    assert "line widths (3)" in saved(world, path, version="R12")


def test_bare_points_become_points(tmp_path):
    points, _ = entities_of(world_with(Mesh([(1, 2, 3), (4, 5, 6.5)])), tmp_path / "out.dxf")
    assert [(each.dxftype(), each.dxf.location) for each in points] == [("POINT", (1, 2, 3)), ("POINT", (4, 5, 6.5))]


@pytest.mark.parametrize("options", [{}, {"version": "R12"}, {"binary": True, "entity": "polyface"}], ids=str)
@pytest.mark.parametrize("place", PLACES, ids=str)
def test_flat_fills_become_solids_in_their_place(tmp_path, place, options):
    world = world_with(primitives.plane(3), material=Material("red", unlit=True, draw_order=1), **place)
    solids, remarks = entities_of(world, tmp_path / "out.dxf", **options)

    assert {each.dxftype() for each in solids} == {"SOLID"} and "unlit" not in remarks
    assert_allclose([each.wcs_vertices()[:3] for each in solids], world.triangles(), rtol=0, atol=1e-8)
    assert max(np.ptp([corner.z for corner in each.vertices()]) for each in solids) < 1e-8


@pytest.mark.parametrize("place", PLACES, ids=str)
def test_paper_becomes_wipeouts_in_their_place(tmp_path, place):
    world = world_with(primitives.plane(3), material=Material("paper"), **place)
    wipeouts, remarks = entities_of(world, path := tmp_path / "out.dxf")

    assert "paper" not in remarks
    assert_allclose([each.boundary_path_wcs()[:3] for each in wipeouts], world.triangles(), rtol=0, atol=1e-8)
    world.add(LINE)
    assert "paper colours (1)" in saved(world, path, version="R12")


def test_an_unlit_plane_that_is_no_part_of_a_drawing_stays_faces(tmp_path):
    remarks = saved(world_with(primitives.plane(3), material=Material(unlit=True)), tmp_path / "a.dxf")

    assert {each.dxftype() for each in ezdxf.readfile(tmp_path / "a.dxf").modelspace()} == {"3DFACE"}
    assert "unlit materials (1)" in remarks


def test_an_unlit_body_stays_faces_but_an_annotation_is_filled_in_each_plane(tmp_path):
    world = world_with(primitives.cube(), material=Material(unlit=True))
    faces, remarks = entities_of(world, path := tmp_path / "out.dxf")
    assert {each.dxftype() for each in faces} == {"3DFACE"} and "unlit materials (1)" in remarks

    world.objects[0].attributes = ANNOTATION
    assert_allclose([each.wcs_vertices()[:3] for each in entities_of(world, path)[0]], world.triangles(), atol=1e-12)


def test_entities_come_in_their_draw_order_with_lines_after_fills(tmp_path):
    world = TWorld()
    for name, mesh, order in (("d", TRIANGLE, 3), ("c", LINE, 2), ("b", TRIANGLE, 2), ("a", LINE, 0)):
        world.add(mesh, name=name, material=Material(unlit=True, draw_order=order))
    entities, remarks = entities_of(world, tmp_path / "out.dxf")

    assert [each.dxf.layer for each in entities] == list("abcd") and "draw orders" not in remarks
    assert entities == sorted(entities, key=lambda each: int(each.dxf.handle, 16))


def test_stl_leaves_annotations_out_unless_asked(tmp_path):
    remarks = saved(drawing(), path := tmp_path / "out.stl")
    assert "annotations were left out (2)" in remarks and "annotations=True" in remarks
    assert "draw orders" not in remarks and "hidden" not in remarks
    assert len(loaded(path)[0].triangles()) == 12
    assert len(copied(drawing(), path, annotations=True).triangles()) == 14


def test_stl_of_nothing_but_annotations_is_refused(tmp_path):
    with pytest.raises(FormatError, match="would keep nothing of annotations that were not asked for"):
        saved(world_with(attributes=ANNOTATION), tmp_path / "out.stl")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["glb", "obj", "3ds", "ply"])
def test_other_formats_get_black_ink_and_no_masks_and_say_so(tmp_path, suffix):
    remarks = saved(world := drawing(), path := tmp_path / f"out.{suffix}")
    for loss in ("as black (1)", "paper were left out (1)", "draw orders (1)", "ANNOTATION attributes (1)"):
        assert loss in remarks
    assert Counter(level for corners, level in levels_of(loaded(path)[0]) if corners == 3) == {1: 12, 0: 1}
    assert len(world.triangles()) == 14 and world.objects[1].material.color is INK


@pytest.mark.parametrize("suffix", ["glb", "obj"])
def test_lines_are_black_beside_lit_faces_of_their_material(tmp_path, suffix):
    world = world_with(TRIANGLE.replace(segments=[(0, 1)]), material=Material("ink"))
    assert sorted(levels_of(copied(world, tmp_path / f"out.{suffix}"))) == [(2, 0), (3, 1)]


def levels_of(world):
    """Return the number of corners and the brightness of each face and segment."""
    return [
        (piece.corners, round(piece.plain_colors(material)[cell].mean(), 2))
        for _, material, piece in flatten(world, 0)
        for cell in piece.cells
    ]
