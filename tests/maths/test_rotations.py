import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d.maths import quaternions
from engine3d.maths.aiming import aim, orbit_axes, roll_of
from engine3d.maths.arrays import unit

RANDOM = unit(np.random.default_rng(0).normal(size=(200, 4)))
HALF_TURNS = np.array([(0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1), (0, 0.6, -0.8, 0)])


def about(axis, degrees):
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[i, i] = matrix[j, j] = np.cos(np.radians(degrees))
    matrix[j, i] = np.sin(np.radians(degrees))
    matrix[i, j] = -matrix[j, i]
    return matrix


def assert_same_rotations(found, expected):
    assert_allclose(quaternions.to_matrix(found), quaternions.to_matrix(expected), atol=1e-7)


def test_angles_turn_about_y_then_x_then_z():
    found = quaternions.to_matrix(quaternions.from_angles((20, 50, -110)))

    assert_allclose(found, about(2, -110) @ about(0, 20) @ about(1, 50), atol=1e-14)


def test_multiplying_is_turning_by_the_second_argument_first():
    matrices = quaternions.to_matrix(RANDOM)

    found = quaternions.to_matrix(quaternions.multiply(RANDOM[1:], RANDOM[:-1]))

    assert_allclose(found, matrices[1:] @ matrices[:-1], atol=1e-14)
    assert_allclose(quaternions.multiply(RANDOM, quaternions.inverse(RANDOM)), [(1, 0, 0, 0)] * 200, atol=1e-14)


@pytest.mark.parametrize(
    ("there", "back"),
    [
        (quaternions.to_angles, quaternions.from_angles),
        (quaternions.to_matrix, quaternions.from_matrix),
        (quaternions.log, quaternions.exp),
    ],
)
def test_conversions_come_back_even_at_half_turns_and_in_gimbal_lock(there, back):
    locked = quaternions.from_angles([(90, 30, 40), (-90, 30, 40), (90 - 1e-6, 30, 40), (0, 0, 0)])
    rotations = np.concatenate([RANDOM, HALF_TURNS, locked])

    assert_same_rotations(back(there(rotations)), rotations)


def test_the_logarithm_goes_the_short_way():
    assert_allclose(quaternions.log(quaternions.from_angles((0, 0, 270))), (0, 0, -np.pi / 4), atol=1e-14)


@pytest.mark.parametrize("forward", [(1, 2, 3), (0, 0, -1), (0, 0, 5), (1e-200, 0, 0), (1e-12, 0, 1)])
def test_aimed_axes_are_orthonormal_and_give_their_roll_back(forward):
    right, up, ahead = axes = aim(forward, 25)

    assert_allclose(axes @ axes.T, np.eye(3), atol=1e-11)
    assert_allclose(np.cross(right, ahead), up, atol=1e-11)
    assert roll_of(forward, right) == pytest.approx(25)


def test_an_unrolled_view_is_level_and_upright():
    assert_allclose(aim((0, 3, 0)), [(1, 0, 0), (0, 0, 1), (0, 1, 0)])
    assert_allclose(orbit_axes(90, 0), [(0, 1, 0), (0, 0, 1), (-1, 0, 0)], atol=1e-15)
