"""What cameras and spot lights have in common: they stand at a position, and aim at a target."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths.aiming import aim, aimed_matrix
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import transform_points
from engine3d.scene.node import Anchor, Node
from engine3d.scene.record import Field


class Aimed(Node):
    """A node whose `position` is in the space of its `parent`, and whose `target` is in that of its `target_parent`.

    One that is `mounted` is fixed to its parent: its target is in that space too, whatever its `target_parent`.
    """

    position = Field(checks.vector)
    target = Field(checks.vector)
    target_parent = Anchor()
    mounted = Field(checks.flag)

    @property
    def target_anchor(self) -> Node | None:
        """The node in whose space the target is."""
        return self.parent if self.mounted else self.target_parent

    def anchors(self) -> list[Node]:
        """Return the nodes that this one's place and aim depend on directly."""
        return [node for node in (self.parent, self.target_parent) if node is not None]

    def _own_matrix(self) -> Floats:
        return aimed_matrix(self.position, aim(self._ahead()))

    def _take_matrix(self, matrix: ArrayLike) -> None:
        self._stand(*checks.view_matrix(matrix))

    def _stand(self, position: Floats, axes: Floats) -> None:
        """Be mounted at a position, with these right, up and forward directions."""
        distance = math.dist(self.position, self.target) if self.target_anchor is self.parent else 0
        self.position, self.target = position, position + axes[2] * (distance or 1.0)
        self.target_parent, self.mounted = None, True

    def _ahead(self) -> Floats:
        """Return the way from the position to the target, in the parent's space."""
        target: ArrayLike = self.target
        if (anchor := self.target_anchor) is not self.parent:
            world_from_parent, world_from_anchor = (
                np.eye(4) if node is None else node.world_matrix() for node in (self.parent, anchor)
            )
            target = transform_points(np.linalg.pinv(world_from_parent) @ world_from_anchor, target)
        return np.asarray(np.subtract(target, self.position))
