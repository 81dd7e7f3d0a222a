"""The sizes and normals of clouds that are given none."""

import numpy as np
import pytest

from engine3d import Mesh, TCamera, TWorld
from support.stage import unit

SIZE = 200, 200


def on_a_ball(count, noise=0.0):
    random = np.random.default_rng(count)
    return unit(random.normal(size=(count, 3))) + random.normal(size=(count, 3)) * noise


def picture_of(points, camera=None, **fields):
    world = TWorld()
    world.add(Mesh(points), **fields)
    return (camera or TCamera.framing(world, size=SIZE)).render(world)


@pytest.mark.parametrize(
    ("points", "scale", "offset"),
    [
        (on_a_ball(8_001), 1, 0),
        (on_a_ball(50_000), 1e-9, 0),
        (on_a_ball(50_000) * 40 + 6e6, 1, 6e6),
        (on_a_ball(200_000, noise=0.008), 1, 0),
        (on_a_ball(20_000).repeat(4, axis=0), 1, 0),
        (np.vstack([on_a_ball(50_000), on_a_ball(300, noise=2) * 1e3]), 1, 0),
    ],
    ids=["few", "scaled", "on a map", "noisy", "repeated", "with strays"],
)
def test_a_scan_of_a_ball_is_closed_and_has_its_normals(points, scale, offset):
    radius = scale * (40 if offset else 1)
    camera = TCamera(np.multiply((3, -4, 2), radius) + offset, (offset,) * 3, ortho_height=2.5 * radius, size=SIZE)
    picture = picture_of(points, camera, scale=scale)
    down, right = (np.indices(SIZE) - 99.5) / 80
    inside, height = np.hypot(right, down) < 0.9, np.sqrt(np.maximum(1 - right**2 - down**2, 0))
    normals = np.stack([right, -down, -height], axis=-1) @ camera.axes
    is_front = np.abs(picture.depth / radius - (29**0.5 - height)) < 0.15

    assert is_front[inside].mean() > 0.98
    assert (picture.ids >= 0)[np.hypot(right, down) > 1.08].mean() < 0.002
    assert np.quantile((picture.normals * normals).sum(axis=-1)[inside], 0.1) > np.cos(np.radians(15))


def test_a_sparse_scan_of_a_knobbly_shape_is_closed():
    ways = on_a_ball(10_000)
    points = ways * (1 + 0.07 * np.sin(22 * ways).sum(axis=1, keepdims=True))
    picture = picture_of(points, TCamera((3, -4, 2), (0, 0, 0), ortho_height=2.5, size=SIZE))

    assert (picture.depth < 29**0.5)[np.hypot(*np.indices(SIZE) - 99.5) < 60].mean() > 0.95


def test_the_size_follows_an_uneven_density():
    random = np.random.default_rng(0)
    distance, turn = 100 ** random.random(100_000), random.uniform(0, 2 * np.pi, 100_000)
    points = np.column_stack([distance * np.cos(turn), distance * np.sin(turn), 0 * turn])
    far, near = (
        picture_of(points, TCamera((x, 0, 50), (x, 0, 0), ortho_height=height, size=SIZE)).ids >= 0
        for x, height in ((50, 40), (0, 4))
    )

    assert far.mean() > 0.97
    assert 1 - near.mean() == pytest.approx(np.pi / 16, rel=0.1)  # the hole in the middle stays open


@pytest.mark.parametrize("count", [1, 2, 8, 64, 500])
def test_a_few_points_are_plain_to_see_and_stay_apart(count):
    covered = (picture_of(np.random.default_rng(0).random((count, 3))).ids >= 0).sum()

    assert 8 * count < covered < 80 * count


def test_points_all_at_one_place_show():
    assert (picture_of(np.ones((1000, 3))).ids >= 0).sum() == pytest.approx(np.pi * 4.5**2, rel=0.2)


def test_a_volume_is_not_closed_and_shows_its_depth():
    points = np.random.default_rng(0).uniform(-1, 1, (100_000, 3))
    picture = picture_of(points, TCamera((0, -5, 0), (0, 0, 0), ortho_height=1.5, size=SIZE))
    front, back = (picture.color[np.abs(picture.depth - depth) < 0.3].mean() for depth in (4.3, 5.7))

    assert 0.3 < (picture.ids >= 0).mean() < 0.9
    assert front > 1.5 * back


def test_a_curve_is_a_tube_of_one_width():
    turn = np.linspace(0, 10 * np.pi, 3000)
    points = np.column_stack([np.cos(turn), np.sin(turn), turn / 15])
    seen = picture_of(points, TCamera((0, 0, 9), (0, 0, 0), ortho_height=2.5, size=SIZE)).ids >= 0

    assert np.abs(np.hypot(*np.indices(SIZE) - 99.5)[seen] - 80).max() < 3
    assert seen.sum() > 2 * (2 * np.pi * 80)
