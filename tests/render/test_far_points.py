"""Meshes that reach from map coordinates to somewhere else."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import Mesh, TCamera, TWorld, primitives

BALL, SITE, STRAY = primitives.sphere(segments=40, rings=20), np.array([5e5, 5.4e6, 100]), np.eye(3)
EYE = np.array([1.3, -3.1, 1.7])


def assert_looks_as_alone(mesh, place, mode):
    pictures = []
    for each, middle in ((mesh, place), (Mesh(BALL.points, BALL.faces), np.zeros(3))):
        world = TWorld()
        world.add(each, mode=mode)
        pictures.append(TCamera(middle + EYE, middle, size=(90, 90), far=9).render(world))
    wrong = np.abs(pictures[0].color.astype(int) - pictures[1].color).max(axis=-1) > 2
    assert pictures[1].alpha.sum() > 255 * 300
    assert wrong.sum() <= 4


@pytest.mark.parametrize("mode", ["phong", "wire", "dots"])
@pytest.mark.parametrize("stray_face", [[], [(-3, -2, -1)]], ids=["unused points", "a face"])
def test_a_stray_at_the_origin_leaves_the_rest_precise(mode, stray_face):
    points = np.vstack([BALL.points + SITE, STRAY])
    assert_looks_as_alone(Mesh(points, [*BALL.faces, *np.mod(stray_face, len(points))]), SITE, mode)


@pytest.mark.parametrize("mode", ["phong", "wire", "dots"])
def test_each_of_several_sites_in_one_mesh_is_precise(mode):
    sites = np.array([SITE, (0, 0, 0), (-3e6, 7e5, 0)])
    faces = np.vstack([BALL.faces + index * len(BALL.points) for index in range(3)])
    mesh = Mesh(np.vstack([BALL.points + site for site in sites]), faces)
    for site in sites:
        assert_looks_as_alone(mesh, site, mode)


@pytest.mark.parametrize("far", [1e12, 1e25])
def test_a_face_that_reaches_very_far_leaves_the_rest_lit(far):
    points = np.vstack([BALL.points + SITE, SITE + np.array([(0, 0, -30), (1, 0, -30), (0, far, -30)])])
    faces = np.vstack([BALL.faces, len(BALL.points) + np.arange(3)])
    assert_looks_as_alone(Mesh(points, faces), SITE, "phong")


def test_a_line_from_the_site_to_the_origin_starts_where_it_should():
    ring = np.column_stack([np.cos(turns := np.linspace(0, 6, 30)), np.sin(turns), 0 * turns]) + SITE
    segments = np.column_stack([np.arange(30), np.arange(1, 31)])
    world, camera = TWorld(), TCamera(np.add(SITE, (0, 0, 9)), SITE, ortho_height=2.5, size=(250, 250))
    world.add(Mesh([*ring, (0, 0, 100)], segments=segments))
    end = ring[-1] - 0.8 * SITE * (1, 1, 0) / np.hypot(*SITE[:2])
    x, y, _ = camera.project(end)
    assert_allclose(np.flatnonzero(camera.render(world).alpha[int(y), int(x) - 9 :]).mean(), 9, atol=1)
