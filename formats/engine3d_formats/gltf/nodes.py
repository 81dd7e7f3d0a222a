"""The nodes of a glTF tree that is being written."""

from collections.abc import Callable

from engine3d import T3DObject
from engine3d.maths.arrays import Floats, Vector
from engine3d.maths.quaternions import IDENTITY
from engine3d.maths.transforms import decompose
from engine3d.scene.node import Node
from engine3d_formats.gltf.axes import PATHS, to_gltf
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.document import Document
from engine3d_formats.gltf.motion import AnyNode, Motion


class Nodes:
    """A glTF node for each of ours that is asked for, moving with it. All hang from `top`, if there is one."""

    def __init__(self, document: Document, motion: Motion, top: int | None = None, suffix: str = "") -> None:
        self._document, self._motion, self._top, self._suffix = document, motion, top, suffix
        self._indices: dict[Node | None, int] = {}

    def of(self, node: Node) -> int:
        """Return the index of a node, which need not be in the world. A camera or light gets one that follows it."""
        missing: list[T3DObject] = []
        above: Node | None = node
        while isinstance(above, T3DObject) and above not in self._indices:
            missing.append(above)
            above = above.parent
        if above is not None and above not in self._indices:
            self._indices[above] = self.add_placed(f"{above.name} place", above, Node.world_matrix)
        for obj in reversed(missing):
            keyed = self._motion.resting(obj)
            pose = pose_fields(*(keyed.get(channel, getattr(obj, channel)) for channel in PATHS))
            parent = self._indices.get(obj.parent, self._top)
            self._indices[obj] = self._document.node({"name": obj.name + self._suffix} | pose, parent)
            self._motion.follow_path(self._indices[obj], obj)
        return self._indices[node]

    def add_placed(self, name: str, node: AnyNode, matrix_of: Callable[[AnyNode, float], Floats]) -> int:
        """Add a node whose world transform is a function of one of ours and the frame."""
        pose = pose_fields(*decompose(self._motion.resting_place(node, matrix_of)))
        index = self._document.node({"name": name + self._suffix} | pose, self._top)
        self._motion.follow_place(index, node, matrix_of)
        return index

    def add_holder(self, name: str, obj: T3DObject, parent: int | None, position: Vector = (0, 0, 0)) -> int:
        """Add a node to hold what an object shows. It shrinks to nothing whenever a path hides the object."""
        pose = pose_fields(position, scale=(float(self._motion.rests_shown(obj)),) * 3)
        self._motion.follow_visibility(index := self._document.node({"name": name} | pose, parent), obj)
        return index


def pose_fields(position: Vector = (0, 0, 0), rotation: Vector = IDENTITY, scale: Vector = (1, 1, 1)) -> Json:
    """Return those of a node's fields that are not glTF's defaults."""
    parts = zip(PATHS, (position, rotation, scale), ((0, 0, 0), IDENTITY, (1, 1, 1)), strict=True)
    return {PATHS[channel]: to_gltf(channel, value).tolist() for channel, value, rest in parts if tuple(value) != rest}
