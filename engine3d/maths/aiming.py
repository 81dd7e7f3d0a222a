"""A view's axes from where it looks and how it is rolled, and back. Axes are the rows right, up and forward."""

import math

import numpy as np

from engine3d.maths.arrays import Floats, Vec3, Vector

UPRIGHT = 1e-9
"""A direction within this many radians of Z counts as straight up or down."""


def aim(forward: Vector, roll: float = 0.0) -> Floats:
    """Return the axes that look along `forward` with Z up, then rolled so that up tips `roll` degrees to the left.

    Straight down or up, X is to the right. With no direction at all, the view looks along Y.
    """
    return np.array(aim_rows(forward, roll))


def aim_rows(forward: Vector, roll: float) -> tuple[Vec3, Vec3, Vec3]:
    """Return `aim` as tuples. Every frame needs it, and numpy is slow on nine numbers."""
    length = math.hypot(*forward)
    x, y, z = (part / length for part in forward) if length else (0.0, 1.0, 0.0)
    level = math.hypot(x, y)
    right_x, right_y = (y / level, -x / level) if level > UPRIGHT else (1.0, 0.0)
    up_x, up_y, up_z = right_y * z, -right_x * z, right_x * y - right_y * x
    cos, sin = math.cos(math.radians(roll)), math.sin(math.radians(roll))
    right = cos * right_x + sin * up_x, cos * right_y + sin * up_y, sin * up_z
    return right, (cos * up_x - sin * right_x, cos * up_y - sin * right_y, cos * up_z), (x, y, z)


def roll_of(forward: Vector, right: Vector) -> float:
    """Return the roll with which `aim(forward)` has this right axis."""
    level_right, level_up, _ = aim(forward)
    return math.degrees(math.atan2(level_up @ right, level_right @ right))


def carried(matrix: Floats, forward: Vector, roll: float) -> Floats:
    """Return `aim(forward, roll)` as a matrix turns it. The view itself is never stretched or mirrored."""
    _, up, forward = aim(forward, roll) @ matrix[:3, :3].T
    return aim(forward, roll_of(forward, np.cross(aim(forward)[2], up)))


def aimed_matrix(eye: Vector, axes: Floats) -> Floats:
    """Return the 4 × 4 matrix of a view, whose own X is right and Y up, and which looks along its -Z."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes.T * (1, 1, -1), eye
    return matrix


def orbit_axes(azimuth: float, elevation: float, roll: float = 0.0) -> Floats:
    """Return the axes of an eye that circles its target. Azimuth 0 is on the -Y side and 90 on the +X side."""
    turn, lift, tip = np.radians([azimuth, elevation, roll])
    forward = np.array([-np.cos(lift) * np.sin(turn), np.cos(lift) * np.cos(turn), -np.sin(lift)])
    right = np.array([np.cos(turn), np.sin(turn), 0.0])
    up = np.cross(right, forward)
    return np.array([np.cos(tip) * right + np.sin(tip) * up, np.cos(tip) * up - np.sin(tip) * right, forward])
