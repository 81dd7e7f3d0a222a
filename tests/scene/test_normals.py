import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Mesh, primitives
from engine3d.maths import welding
from engine3d.maths.arrays import unit
from engine3d.maths.welding import weld
from engine3d.scene.topology import unique_edges


def soup(corners, **options):
    corners = np.asarray(corners)
    return Mesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3), **options)


def corner_normals(mesh):
    smoothed = mesh.replace(normals=None).with_normals()
    assert_array_equal(smoothed.points[smoothed.faces], mesh.points[mesh.faces])
    assert_array_equal(smoothed.points[: len(mesh.points)], mesh.points)
    assert_allclose(np.linalg.norm(smoothed.normals, axis=1), 1, atol=1e-5)
    return smoothed.normals[smoothed.faces]


def corners_of(mesh):
    return mesh.points[mesh.faces]


@pytest.mark.parametrize(("shape", "error"), [("cube", 1e-6), ("cylinder", 1e-6), ("cone", 2e-3), ("sphere", 0.05)])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (1e25, 0), (1, (5e5, 5e6, 0))])
def test_a_soup_of_triangles_gets_the_true_normals_at_any_scale(shape, error, scale, offset):
    mesh = getattr(primitives, shape)()

    found = corner_normals(soup(corners_of(mesh) * scale + offset))

    assert_allclose(found, mesh.normals[mesh.faces], atol=error)


def test_points_are_copied_only_at_creases():
    cube, ball = primitives.cube(), primitives.sphere().replace(normals=None)
    points, places = np.unique(cube.points, axis=0, return_inverse=True)

    assert len(Mesh(points, places.ravel()[cube.faces]).with_normals().points) == 24
    assert len(ball.with_normals().points) == len(ball.points)


def test_faces_wound_against_their_neighbours_smooth_with_normals_on_their_own_front():
    corners = corners_of(primitives.torus())
    expected = corner_normals(soup(corners))
    turned = np.random.default_rng(1).random(len(corners)) < 0.5
    corners[turned], expected[turned] = corners[turned, ::-1], -expected[turned, ::-1]

    assert_allclose(corner_normals(soup(corners)), expected, atol=1e-5)


def test_faces_doubled_back_to_back_do_not_cancel():
    corners = corners_of(primitives.sphere())
    expected = np.concatenate([corners, -corners[:, ::-1]])

    assert_allclose(corner_normals(soup(np.concatenate([corners, corners[:, ::-1]]))), expected, atol=0.05)


def test_degenerate_faces_change_nothing():
    corners = corners_of(primitives.sphere())
    a, b = corners[:, 0], corners[:, 1]
    degenerate = [np.stack(face, axis=1) for face in ((a, a, b), (a, a, a), (a, (a + b) / 2, b))]

    found = corner_normals(soup(np.concatenate([*degenerate, corners])))

    assert_allclose(found[-len(corners) :], corner_normals(soup(corners)), atol=1e-6)


@pytest.mark.parametrize("faces", [[], [(0, 0, 0)]])
def test_a_mesh_with_no_sound_face_still_gets_normals(faces):
    assert corner_normals(Mesh([(1, 2, 3)], faces)).shape == (len(faces), 3, 3)
    assert Mesh([]).with_normals().normals.shape == (0, 3)


def test_a_flat_top_cut_into_slivers_stays_flat_beside_its_bevel():
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    rim = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(64)])
    top = [(0, k, k + 1) for k in range(1, 63)]
    bevel = [face for k in range(64) for face in ((k, 64 + k, 64 + (k + 1) % 64), (k, 64 + (k + 1) % 64, (k + 1) % 64))]

    found = corner_normals(Mesh(np.concatenate([rim, rim * 1.05 - (0, 0, 0.025)]), top + bevel))

    assert_allclose(found[:62], np.broadcast_to((0, 0, 1), (62, 3, 3)), atol=2e-3)
    assert_allclose(found[62:, 0], np.broadcast_to((0, 0, 1), (128, 3)), atol=2e-3)


@pytest.mark.parametrize(("crease_angle", "smooth"), [(0, False), (44, False), (45, False), (46, True), (180, True)])
def test_faces_are_smooth_below_the_crease_angle(crease_angle, smooth):
    prism = primitives.cylinder(segments=8, caps=False).replace(crease_angle=crease_angle)

    cosines = (corner_normals(prism) * prism.normals[prism.faces]).sum(axis=-1)

    assert_allclose(cosines, 1 if smooth else np.cos(np.pi / 8), atol=1e-6)


def test_a_tetrahedron_can_be_all_smooth():
    points = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)], float)
    mesh = Mesh(points, [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)], crease_angle=180)

    assert_allclose(corner_normals(mesh), unit(corners_of(mesh)), atol=1e-6)


def test_a_fan_of_100000_faces_is_no_trouble():
    cone = primitives.cone(segments=100_000, rings=1, caps=False)

    assert_allclose(corner_normals(cone), cone.normals[cone.faces], atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_welding_closes_a_seam_left_by_rounding(dtype):
    angles = np.linspace(0, 2 * np.pi, 9, dtype=dtype)

    assert weld(np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])).tolist() == [*range(8), 0]


def test_a_stray_point_far_away_does_not_weld_the_rest():
    points = np.concatenate([np.random.default_rng(2).random((50, 3)), [(1e30, 0, 0)]])

    assert_array_equal(weld(points), np.arange(51))


@pytest.mark.parametrize("scramble", [welding._SCRAMBLE, np.uint64(0)], ids=["usual", "every hash clashes"])
def test_welding_finds_the_first_equal_point(scramble, monkeypatch):
    monkeypatch.setattr(welding, "_SCRAMBLE", scramble)
    points = np.random.default_rng(3).integers(-3, 4, (2000, 3)) * np.random.default_rng(4).choice([-1.0, 1], (2000, 3))
    first = {}

    assert weld(points).tolist() == [first.setdefault(tuple(point), row) for row, point in enumerate(points.tolist())]


@pytest.mark.parametrize(("shape", "holes"), [("cube", 0), ("sphere", 0), ("cone", 0), ("torus", 1)])
def test_edges_are_listed_once_as_euler_counts_them(shape, holes):
    mesh = getattr(primitives, shape)()

    edges, face = unique_edges(weld(mesh.points), mesh.faces)

    assert len(set(weld(mesh.points))) - len(edges) + len(mesh.faces) == 2 - 2 * holes
    assert (edges[:, :, None] == mesh.faces[face, None]).any(axis=2).all()


def test_edges_of_no_length_are_left_out():
    assert unique_edges(np.arange(3), np.array([(0, 0, 1)]))[0].tolist() == [[0, 1]]
    assert unique_edges(np.arange(0), np.empty((0, 3), int))[0].shape == (0, 2)


def test_a_mesh_that_is_done_in_blocks_shows_no_seams(monkeypatch):
    monkeypatch.setattr("engine3d.scene.normals._FACES_AT_ONCE", 5)
    cube, ball = (mesh.replace(normals=None).with_normals() for mesh in (primitives.cube(), primitives.sphere()))

    corners = cube.points[cube.faces]
    assert_allclose((cube.normals[cube.faces] * corners).sum(axis=2), 1)
    assert_allclose(ball.normals[ball.faces], ball.points[ball.faces], atol=0.06)
