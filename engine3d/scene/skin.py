"""The joints that carry an object's mesh."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths.arrays import Floats, frozen
from engine3d.scene.node import Node, anchors_first, world_matrices
from engine3d.scene.record import Immutable


class Skin(Immutable):
    """The `joints`, which are ordinary objects, that the numbers in a mesh's `Rig` stand for.

    `inverse_binds` (j, 4, 4) lead from the mesh's space to each joint's. Without them, the mesh's points are taken to
    be in the world, with the joints where they are at frame 0. As in glTF, the joints alone place a skinned mesh.
    """

    joints: tuple[Node, ...]
    inverse_binds: Floats

    def __init__(self, joints: Iterable[Node], inverse_binds: ArrayLike | None = None) -> None:
        if not (joints := tuple(checks.named("each joint", checks.instance_of(Node), joint) for joint in joints)):
            raise ValueError("a skin needs one or more joints")
        binds = _undoing(joints) if inverse_binds is None else np.asarray(inverse_binds)
        if binds.shape != (len(joints), 4, 4):
            raise ValueError(f"inverse_binds must have shape ({len(joints)}, 4, 4), not {binds.shape}")
        vars(self).update(joints=joints, inverse_binds=frozen(checks.named("inverse_binds", checks.affine, binds)))

    def on(self, twins: Mapping[Any, Node]) -> "Skin":
        """Return the same skin on the copies of those joints that have one."""
        skin = object.__new__(Skin)
        vars(skin).update(vars(self), joints=tuple(twins.get(joint, joint) for joint in self.joints))
        return skin

    def __reduce__(self) -> tuple[Any, ...]:
        # With parents pickled first, pickle never has to recurse up a long chain.
        return _skin, (anchors_first(self.joints), self.joints, self.inverse_binds)

    def __repr__(self) -> str:
        return f"Skin({len(self.joints)} joints)"


def _skin(_lineage: list[Node], joints: tuple[Node, ...], inverse_binds: Floats) -> Skin:
    return Skin(joints, inverse_binds)


def _undoing(joints: tuple[Node, ...]) -> Floats:
    world_from = world_matrices(joints, 0)
    matrices = np.array([world_from[joint] for joint in joints])
    if not (signs := np.linalg.slogdet(matrices).sign).all():
        raise ValueError(
            f"joint {joints[np.abs(signs).argmin()].name!r} has a scale of 0, so nothing can be bound to it"
        )
    return np.linalg.inv(matrices)
