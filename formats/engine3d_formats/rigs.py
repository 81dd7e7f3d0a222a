"""One rig from those of a mesh's pieces."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d import Morph, Rig
from engine3d.scene.rig import MORPHED


def joined_rigs(rigs: Sequence[Rig | None], sizes: Sequence[int]) -> Rig | None:
    """Return the rig of pieces of these sizes, laid end to end. All must have joints, or none."""
    if not any(rigs):
        return None
    weights, joints = ([rig and getattr(rig, field) for rig in rigs] for field in ("joint_weights", "joints"))
    morphs = []
    for index in range(max(len(rig.morphs) for rig in rigs if rig)):
        parts = [rig.morphs[index] if rig and index < len(rig.morphs) else None for rig in rigs]
        arrays: Any = {field: _stacked([part and getattr(part, field) for part in parts], sizes) for field in MORPHED}
        morphs.append(Morph(**arrays, name=next(part.name for part in parts if part)))
    return Rig(_stacked(weights, sizes), _stacked(joints, sizes), morphs=morphs)


def _stacked(arrays: Sequence[Any], sizes: Sequence[int]) -> NDArray[Any] | None:
    """Zeros fill in for arrays that are missing, and widen those that are narrow."""
    if not (given := [array for array in arrays if array is not None]):
        return None
    stacked = np.zeros((sum(sizes), max(array.shape[1] for array in given)), given[0].dtype)
    for array, start in zip(arrays, np.cumsum([0, *sizes]), strict=False):
        if array is not None:
            stacked[start : start + len(array), : array.shape[1]] = array
    return stacked
