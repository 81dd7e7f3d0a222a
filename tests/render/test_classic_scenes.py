import itertools

import numpy as np
import pytest

from engine3d import Mesh, TCamera
from support.stage import unlit

LINE = np.array([(0, -5, -5), (0, -5, 5), (-6, 5, 1), (0, -5, -5), (8, 8, 0), (0, -5, 5)], float)


def drawn_pixels(camera, mesh, **fields):
    world = unlit()
    world.add(mesh, **fields)
    return np.argwhere(camera.render(world).alpha)[:, ::-1]


def dot_cube(degrees):
    camera = TCamera((0, 0, -100), size=(320, 200), fov=2 * np.degrees(np.arctan(100 / 200)))
    assert camera.axes.round().tolist() == [[1, 0, 0], [0, -1, 0], [0, 0, 1]]  # x right, y down, as on the screen
    corners = Mesh(list(itertools.product((-1, 1), repeat=3)))
    return {*map(tuple, drawn_pixels(camera, corners, mode="dots", scale=20, rotation=(degrees,) * 3).tolist())}


def test_the_dot_cube_at_rest_has_its_dots_50_and_33_pixels_from_the_centre():
    assert dot_cube(0) == {*itertools.product((110, 210), (50, 150)), *itertools.product((126, 193), (66, 133))}


@pytest.mark.parametrize("degrees", [10, 37, 123, 301])
def test_the_turning_dot_cube_lands_on_the_pixels_of_its_formula(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    x, y, z = 20.0 * np.array(list(itertools.product((-1, 1), repeat=3))).T
    x, z = x * cos + z * sin, z * cos - x * sin
    y, z = y * cos - z * sin, y * sin + z * cos
    x, y = x * cos - y * sin, x * sin + y * cos
    screen = 200 * np.column_stack([x, y]) / (z[:, None] + 100) + (160, 100)
    assert dot_cube(degrees) == {*map(tuple, screen.astype(int).tolist())}


@pytest.mark.parametrize("angles", [(0, 0, 0), (40, 25, 0), (200, -50, 30), (-75, 90, 110)])
def test_the_orbits_line_runs_through_the_pixels_of_its_formulas(angles):
    (sa, ss, sd), (ca, cs, cd) = np.sin(np.radians(angles)), np.cos(np.radians(angles))
    eye = 30 * np.array([cs * sa, ss, -cs * ca])
    i = cd * ca - sd * ss * sa, sd * cs, cd * sa + sd * ss * ca
    j = -sd * ca - cd * ss * sa, cd * cs, -sd * sa + cd * ss * ca
    q = LINE - eye
    ends = 200 + 200 / np.tan(np.radians(30)) * np.column_stack([q @ i, -q @ j]) / (q @ -eye / 30)[:, None]
    path = np.linspace(ends[:-1], ends[1:], 400).reshape(-1, 2)

    camera = TCamera(fov=60, size=(400, 400)).orbit(*angles, distance=30)
    pixels = drawn_pixels(camera, Mesh(LINE[:, [0, 2, 1]], segments=[(k, k + 1) for k in range(5)]))
    distances = np.linalg.norm(pixels[:, None] + 0.5 - path, axis=-1)
    assert distances.min(axis=1).max() < 0.75  # no pixel off the line
    assert distances.min(axis=0).max() < 1  # and no part of the line without one
