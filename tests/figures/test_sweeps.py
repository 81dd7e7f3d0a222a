"""Tubes, arrows and grids."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from engine3d import TCamera, TWorld, primitives

TURNS = np.linspace(0, 2 * np.pi, 120, endpoint=False)
KNOT = np.column_stack(
    [np.sin(TURNS) + 2 * np.sin(2 * TURNS), np.cos(TURNS) - 2 * np.cos(2 * TURNS), np.sin(3 * TURNS)]
)
ZIGZAG = np.array(
    [(0, 0, 0), (0, 0, 0), (2, 0, 0), (2, 0, 0), (0, 0.3, 0), (0, 0.3, 2), (0, 0.3, 1), (1, 2, 1), (1, 2, 1)]
)
SQUARE = np.array([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0.0)])


def solid(mesh):
    return trimesh.Trimesh(mesh.points, mesh.faces)


def distances(points, line):
    starts, steps = line[:-1], np.diff(line, axis=0)
    offsets = points[:, None] - starts
    along = ((offsets * steps).sum(axis=2) / np.maximum((steps**2).sum(axis=1), 1e-30)).clip(0, 1)
    return np.linalg.norm(offsets - along[..., None] * steps, axis=2).min(axis=1)


def test_a_straight_tube_with_two_radii_is_a_closed_frustum_with_its_normals():
    mesh = primitives.tube([(1, 2, 3), (1, 5, 7)], [1, 2], sides=256)

    assert solid(mesh).is_volume
    assert solid(mesh).volume == pytest.approx(np.pi * 5 * (1 + 2 + 4) / 3, rel=1e-3)
    own = trimesh.Trimesh(mesh.points, mesh.faces, process=False).face_normals
    assert np.einsum("fk,fck->fc", own, mesh.normals[mesh.faces]).min() > 0.999


@pytest.mark.parametrize("shift", [0, (500_000, 4_000_000, 100)], ids=["at the origin", "on a map"])
def test_a_tube_keeps_its_width_through_sharp_bends_and_repeated_points(shift):
    world = TWorld()
    mesh = world.add(primitives.tube(ZIGZAG + shift, 0.1, sides=32)).mesh
    camera = TCamera.framing(world, size=(300, 300), azimuth=50, elevation=20)

    depth = camera.render(world).depth
    rows, columns = np.nonzero(np.isfinite(depth))
    seen = camera.unproject(columns + 0.5, rows + 0.5, depth[rows, columns]) - shift
    off_caps = np.linalg.norm(seen[:, None] - ZIGZAG[[0, -1]], axis=2).min(axis=1) > 0.11

    assert np.isfinite(mesh.normals).all()
    assert_allclose(distances(seen[off_caps], ZIGZAG), 0.1, rtol=0.04)


def test_a_closed_knot_has_no_seam_and_no_twist():
    mesh = primitives.tube(KNOT, 0.2, closed=True, sides=8)

    assert solid(mesh).is_volume and solid(mesh).euler_number == 0
    rings = mesh.normals.reshape(-1, 9, 3)
    assert_allclose(rings[0], rings[-1], atol=1e-6)
    assert (rings[1:] * rings[:-1]).sum(axis=2).min() > np.cos(np.radians(16))


@pytest.mark.parametrize("rows", [[0, 1, 2, 3], [0, 1, 2, 3, 0], [0, 0, 1, 2, 2, 3, 0, 0]])
def test_a_loop_closes_whether_or_not_its_points_are_repeated(rows):
    mesh = primitives.tube(SQUARE[rows], 0.1, closed=True)

    rings = mesh.points.reshape(-1, 17, 3)
    assert_allclose(rings[0], rings[-1], atol=1e-9)
    assert solid(mesh).volume == pytest.approx(8 * 8 * 0.01 * np.sin(np.pi / 8), rel=1e-2)


def test_several_lines_make_one_mesh_with_a_colour_for_each_point():
    lines = [[(0, 0, 0), (1, 0, 0)], [(0, 5, 0)], [(0, 0, 9), (0, 1, 9), (0, 2, 9)]]
    mesh = primitives.tube(lines, 0.1, colors=[(1, 0, 0)] * 2 + [(0, 1, 0)] + [(0, 0, 1)] * 3)

    assert solid(mesh).euler_number == 4  # two spheres
    assert_allclose(mesh.colors, np.where(mesh.points[:, 2:] > 5, (0, 0, 1), (1, 0, 0)))


@pytest.mark.parametrize("radius", [None, 0.01, 5])
def test_arrows_run_from_their_starts_to_their_tips_and_no_further(radius):
    starts, vectors = np.random.default_rng(1).normal(size=(2, 5, 4, 3))
    vectors[0, 0] = 0
    mesh = primitives.arrows(starts, vectors, radius)

    starts, vectors = starts.reshape(-1, 3)[1:], vectors.reshape(-1, 3)[1:]
    points = mesh.points.reshape(19, -1, 3)
    along = np.einsum("npk,nk->np", points - starts[:, None], vectors) / (vectors**2).sum(axis=1)[:, None]
    assert_allclose([along.min(axis=1), along.max(axis=1) - 1], 0, atol=1e-9)
    assert_allclose(points[np.arange(19), along.argmax(axis=1)], starts + vectors)
    assert solid(mesh).is_volume


def test_a_grid_has_its_lines_at_even_steps():
    mesh = primitives.grid((4, 2), divisions=(2, 1))

    lines = {tuple(ends.ravel()) for ends in mesh.points[mesh.segments]}
    assert lines == {(x, -1, 0, x, 1, 0) for x in (-2, 0, 2)} | {(-2, y, 0, 2, y, 0) for y in (-1, 1)}


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: primitives.tube([(1, 1, 1)] * 3), "two points that differ"),
        (lambda: primitives.tube([]), "two points that differ"),
        (lambda: primitives.tube([(0, 0, 0), (np.nan, 0, 0)]), r"points\[1\]"),
        (lambda: primitives.tube(SQUARE, [1, 2]), "one number or 4"),
        (lambda: primitives.tube(SQUARE, -1), "radius must be at least 0"),
        (lambda: primitives.tube(SQUARE, np.nan), "radius must be a finite"),
        (lambda: primitives.tube(SQUARE, colors=[(1, 0, 0)]), "colors must have shape"),
        (lambda: primitives.arrows(SQUARE, SQUARE[:2]), "4 starts for 2 vectors"),
        (lambda: primitives.arrows((0, 0), (1, 1)), "starts must have shape"),
        (lambda: primitives.grid(divisions=0), "divisions"),
    ],
)
def test_bad_input_is_named(make, complaint):
    with pytest.raises(ValueError, match=complaint):
        make()
