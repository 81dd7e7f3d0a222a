"""Borders and creases, as they are found from a mesh alone."""

import pickle

import numpy as np
import pytest

from engine3d import INK, Edges, Mesh, T3DObject, TWorld, primitives
from engine3d.film.fingerprints import fingerprint
from engine3d.scene.edges import edges_of

CUBE = primitives.cube()
MIXED = np.where(np.arange(12)[:, None] % 3, CUBE.faces, CUBE.faces[:, ::-1])
OCTAGON = primitives.cylinder(segments=8)


def drawn(mesh, angle=None):
    edges = edges_of(mesh)
    return mesh.points[edges.corners[edges.are_creases(angle), :2]]


def length(ends):
    return np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).sum()


def tiles(rectangles, jitter=0.0):
    """Return a soup of level rectangles (x0, y0, x1, y1), turned obliquely."""
    quads = np.array([[(a, b, 0), (c, b, 0), (c, d, 0), (a, d, 0)] for a, b, c, d in rectangles], float)
    corners, random = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), np.random.default_rng(0)
    corners = corners @ np.linalg.qr(random.normal(size=(3, 3)))[0] + random.normal(0, jitter, corners.shape)
    return Mesh(corners, np.arange(len(corners)).reshape(-1, 3))


@pytest.mark.parametrize(
    ("mesh", "angle", "count"),
    [
        (CUBE, None, 12),
        (CUBE, 1, 12),
        (CUBE, 0, 18),
        (CUBE, 90, 12),
        (CUBE, 91, 0),
        (Mesh(CUBE.points, MIXED), None, 12),
        (Mesh(CUBE.points, [*CUBE.faces, *CUBE.faces[:, ::-1], (0, 0, 1)]), None, 12),
        (Mesh(CUBE.points, [(0, 0, 1)]), None, 0),
        (Mesh(CUBE.points * np.float64(1e-3) + (500_000, 4_000_000, 0), CUBE.faces), 1, 12),
        (Mesh(CUBE.points * np.float64(1e-60), CUBE.faces), 1, 12),
        (primitives.plane(divisions=3), None, 12),
        (primitives.cylinder(segments=24), None, 48),
        (primitives.cylinder(segments=24), 1, 72),
        (primitives.cylinder(segments=12).replace(normals=None), None, 24),
        (OCTAGON, None, 16),
        (OCTAGON, 30, 24),
        (OCTAGON.replace(normals=None), None, 24),
        (OCTAGON.replace(normals=None, crease_angle=180), None, 16),
        (primitives.sphere(), None, 0),
    ],
)
def test_borders_and_creases_are_found_by_position(mesh, angle, count):
    assert len(drawn(mesh, angle)) == count


@pytest.mark.parametrize("jitter", [0, 1e-6])
def test_a_wall_of_staggered_bricks_has_only_its_rim(jitter):
    bricks = [(0, 0, 12, 1), *((x, 1, x + 3, 2) for x in range(0, 12, 3)), *((x, 2, x + 4, 3) for x in range(0, 12, 4))]
    assert length(drawn(tiles(bricks, jitter))) == pytest.approx(2 * (12 + 3), rel=1e-4)


def test_only_the_free_part_of_a_side_is_a_border():
    assert length(drawn(tiles([(0, 0, 5, 1), (0, 1, 2, 4)]))) == pytest.approx(2 * (5 + 4))


def test_a_narrow_slot_keeps_its_borders():
    assert length(drawn(tiles([(0, 0, 1, 1), (1.01, 0, 2.01, 1)]))) == pytest.approx(8)


def test_a_sheet_with_a_back_of_other_triangles_has_only_its_rim():
    sheet = primitives.plane(2, divisions=3)
    both = Mesh([*sheet.points, *sheet.points * (-1, 1, 1)], [*sheet.faces, *sheet.faces + len(sheet.points)])
    assert length(drawn(both)) == pytest.approx(8)


@pytest.mark.parametrize(("flags", "sides"), [((0, 0), 5), ((1, 0), 5), ((0, 1), 5), ((1, 1), 4)])
def test_an_edge_is_hidden_only_if_both_its_faces_hide_it(flags, sides):
    corners, hidden = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 3)], [(0, 0, flags[0]), (flags[1], 0, 0)]
    assert len(drawn(Mesh(corners, [(0, 1, 2), (0, 2, 3)], hidden_edges=hidden))) == sides


def test_edges_are_found_once_for_all_the_points_that_a_mesh_gets():
    assert edges_of(CUBE.replace(points=CUBE.points * 2)) is edges_of(CUBE)
    assert len(drawn(CUBE.replace(hidden_edges=np.ones((12, 3), bool)))) == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: CUBE.replace(hidden_edges=np.ones((11, 3), bool)), r"hidden_edges must have shape \(12, 3\)"),
        (lambda: CUBE.replace(hidden_edges=np.full((12, 3), 2)), "True or False"),
        (lambda: Edges(width=-1), "width"),
        (lambda: Edges(angle=200), "angle"),
        (lambda: Edges("no colour"), "color"),
        (lambda: TWorld(edges="red"), "edges must be Edges"),
    ],
)
def test_bad_values_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_every_style_pickles_and_has_a_fingerprint_of_its_own():
    styles = [None, False, True, Edges(INK), Edges("white"), Edges(width=2), Edges(angle=5)]
    for make in (TWorld, T3DObject):
        holders = [make(edges=each) for each in styles]
        assert [pickle.loads(pickle.dumps(each)).edges for each in holders] == [each.edges for each in holders]
        assert len(set(map(fingerprint, holders))) == len({each.edges for each in holders}) == len(styles)


def test_new_faces_drop_the_hidden_edges_and_all_else_keeps_them():
    cube = primitives.cube()
    mesh = Mesh(cube.points, cube.faces, hidden_edges=np.tile([True, False, False], (12, 1)))
    assert mesh.replace(faces=mesh.faces[:5]).hidden_edges is None
    assert mesh.replace(faces=mesh.faces[:, ::-1]).hidden_edges is None
    for kept in (mesh.replace(points=2 * mesh.points), mesh.replace(faces=mesh.faces), mesh.with_normals()):
        assert kept.hidden_edges.tolist() == mesh.hidden_edges.tolist()
