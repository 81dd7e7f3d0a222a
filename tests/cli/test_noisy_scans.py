"""Noise is shaded smooth, and edges that were meant stay sharp."""

import numpy as np
import pytest
import trimesh

from engine3d import Mesh, TCamera, TWorld, primitives, render
from engine3d_tools.staging.scans import smooth_scans
from support.small_models import saved

X, Y = np.mgrid[:80, :80]


def noisy_ball(noise, subdivisions=4, seed=0):
    """`noise` is in lengths of an edge."""
    ball = trimesh.creation.icosphere(subdivisions)
    bumps = np.random.default_rng(seed).normal(0, noise * ball.edges_unique_length.mean(), (len(ball.vertices), 1))
    return trimesh.Trimesh(ball.vertices * (1 + bumps), ball.faces)


def bare(shape, **fields):
    return Mesh(shape.vertices, shape.faces, **fields)


def grid(heights):
    surface = primitives.surface(heights)
    return Mesh(surface.points, surface.faces)


def range_scan(noise):
    return 20 * np.sin(X / 25) * np.cos(Y / 30) + np.random.default_rng(1).normal(0, noise, X.shape)


def smoothed(mesh):
    world = TWorld()
    obj = world.add(mesh)
    smooth_scans(world)
    return obj.mesh


@pytest.mark.parametrize("noise", [0.2, 0.4, 1])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-3, 0), (7, 4e6)])
def test_the_points_of_a_noisy_scan_are_not_split_at_creases(noise, scale, offset):
    for shape in (bare(noisy_ball(noise)), grid(range_scan(noise)), grid(np.round(range_scan(noise), 1))):
        mesh = Mesh(shape.points.astype(float) * scale + offset, shape.faces)
        before, after = (len(each.with_normals().points) - len(mesh.points) for each in (mesh, smoothed(mesh)))
        assert after < before / 5  # only a face that is folded right over keeps its own normal


def test_the_picture_of_a_noisy_ball_is_that_of_a_smooth_one(tmp_path):
    world, options = TWorld(), {"antialias": 1, "camera": TCamera((2, -3, 1), size=(96, 96))}
    world.add(mesh := bare(noisy_ball(0.3)))
    picture = render(saved(world, tmp_path / "scan.stl"), **options)
    assert np.abs(picture.normals - render(mesh.replace(crease_angle=180), **options).normals).mean() < 1e-3
    assert np.abs(picture.normals - render(mesh.replace(crease_angle=41), **options).normals).mean() > 1e-2


def rocks():
    return bare(trimesh.util.concatenate([noisy_ball(0.2, 2, n).apply_translation((3 * n, 0, 0)) for n in range(30)]))


def meshed_part():
    """A CAD part in even triangles, as for finite elements."""
    return bare(trimesh.creation.annulus(0.6, 1, 1, sections=12).subdivide_to_size(0.08, max_iter=8))


@pytest.mark.parametrize(
    "make",
    [
        rocks,
        meshed_part,
        lambda: bare(noisy_ball(0.3, 2)),
        lambda: bare(noisy_ball(0.3), crease_angle=0),
        lambda: bare(noisy_ball(0.3)).with_normals(),
        lambda: bare(trimesh.creation.cylinder(1, 2, sections=2000)),
        lambda: grid(0.6 * (abs(X % 4 - 2) + abs(Y % 4 - 2))),
        lambda: grid(np.round(8 * np.sin(X / 15) * np.cos(Y / 11))),
    ],
    ids=["rocks", "meshed part", "low-poly", "flat", "own normals", "cylinder", "knurl", "terraces"],
)
def test_other_meshes_are_left_alone(make):
    mesh = make()
    assert smoothed(mesh) is mesh


def test_the_caller_s_mesh_keeps_its_creases():
    world = TWorld()
    obj = world.add(mesh := bare(noisy_ball(0.3)))
    render(world, size=(16, 16))
    assert obj.mesh is mesh
