import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from engine3d.maths import quaternions
from engine3d.maths.welding import distinct_rows
from engine3d_formats.polygons import triangulate


def test_triangles_cover_any_star_shaped_polygon_once_and_face_its_way():
    rng = np.random.default_rng(1)
    sizes = rng.integers(3, 12, 200)
    rings, wanted = [], []
    for size in sizes:
        angles, radii = np.linspace(0, 2 * np.pi, size, endpoint=False), rng.uniform(0.1, 1, size)
        turn = quaternions.to_matrix(quaternions.from_angles(rng.uniform(-180, 180, 3)))
        rings.append(np.column_stack([radii * np.cos(angles), radii * np.sin(angles), 0 * radii]) @ turn.T)
        wanted.append(turn[:, 2] * (radii * np.roll(radii, 1)).sum() * np.sin(2 * np.pi / size) / 2)

    triangles, polygons = triangulate(corners := np.concatenate(rings), sizes)

    halves = np.cross(*np.moveaxis(corners[triangles[:, 1:]] - corners[triangles[:, :1]], 1, 0)) / 2
    assert_allclose([halves[polygons == index].sum(axis=0) for index in range(200)], wanted, atol=1e-9)
    assert_allclose(np.bincount(polygons, np.linalg.norm(halves, axis=1)), np.linalg.norm(wanted, axis=1))


def test_welding_keeps_the_order_of_first_appearance():
    distinct, places = distinct_rows(np.array([[5, 0.0], [1, 2], [5, -0.0], [0, 0], [1, 2]]))

    assert_array_equal(distinct, [0, 1, 3])
    assert_array_equal(places, [0, 1, 0, 2, 1])


def test_a_thin_arc_whose_sides_cross_is_cut_up():
    inner = [(0, 0), (4.69, 1.86), (8.77, 4.82), (11.99, 8.71), (14.14, 13.28)]
    outline = np.array([*inner, (14.72, 13.08), (9.19, 4.37), (0.15, -0.6)])

    triangles, _ = triangulate(np.column_stack([outline, np.zeros(8)]), np.array([8]))

    assert 4 <= len(triangles) <= 6 and set(triangles.ravel()) >= {0, 4, 5, 7}
