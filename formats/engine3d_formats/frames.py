"""Other frames of reference: another axis up, and origins moved for the sake of float32."""

import numpy as np

from engine3d import T3DObject, TWorld, checks
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import decompose, has_shear

Y_UP_FROM_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
Z_UP_FROM_Y_UP = Y_UP_FROM_Z_UP.T
Z_UP_FROM = {
    "x": np.array([[0.0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]]),  # as COLLADA has it
    "y": Z_UP_FROM_Y_UP,
    "z": np.eye(4),
    "-x": np.array([[0.0, 1, 0, 0], [0, 0, -1, 0], [-1, 0, 0, 0], [0, 0, 0, 1]]),
    "-y": Y_UP_FROM_Z_UP,  # OpenCV's camera space: what lies ahead comes to lie along +Y
    "-z": np.diag([1.0, -1, -1, 1]),
}
"""For each axis that may be up in a file, the turn that makes it Z."""
UP_AXES = tuple(Z_UP_FROM)

_FAR = 1000  # in sizes of the model; from there on, float32 steps are above a ten-thousandth of it


def up_axis(name: str) -> str:
    """Check for one of the `UP_AXES`, in any letter case and with or without a plus sign."""
    return checks.named(
        "up", checks.one_of(*UP_AXES), name.lower().removeprefix("+") if isinstance(name, str) else name
    )


def origin_for(bounds: Floats | None) -> Floats:
    """Return what to take off points within `bounds` so that float32 can hold them: nothing, unless far out."""
    if bounds is None or np.abs(bounds).max() <= _FAR * (size := np.ptp(bounds, axis=0).max()) or not size:
        return np.zeros(3)
    centre: Floats = bounds.mean(axis=0).round(-int(np.floor(np.log10(size))) + 1)
    return centre


def place(obj: T3DObject, parent_from_object: Floats, world: TWorld) -> None:
    """Give an object a matrix. If that shears, a group is put between it and its parent to take a share."""
    if has_shear(parent_from_object):
        left, stretch, right = np.linalg.svd(parent_from_object[:3, :3])
        outer, inner = parent_from_object.copy(), np.eye(4)
        outer[:3, :3], inner[:3, :3] = left * stretch, right
        obj.parent = group = world.add(name=f"{obj.name} shear", parent=obj.parent)
        group.position, group.rotation, group.scale = decompose(outer)
        parent_from_object = inner
    obj.position, obj.rotation, obj.scale = decompose(parent_from_object)
