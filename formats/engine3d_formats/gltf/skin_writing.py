"""Our skins as glTF's, whose joints must all differ and have one root."""

from functools import cache

from engine3d import Skin, T3DObject
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import compose
from engine3d_formats.frames import Y_UP_FROM_Z_UP, Z_UP_FROM_Y_UP
from engine3d_formats.gltf.document import Document
from engine3d_formats.gltf.motion import Motion
from engine3d_formats.gltf.nodes import Nodes


class Skins:
    """Writes each skin once, unless its meshes differ in their origins or are hidden by their paths."""

    def __init__(self, document: Document, motion: Motion, nodes: Nodes) -> None:
        self._document, self._motion, self._nodes = document, motion, nodes
        self._skin = cache(self._add_skin)

    def of(self, obj: T3DObject, origin: Floats) -> int:
        """Return the skin of an object whose points are written less `origin`."""
        nodes = self._nodes
        if self._motion.blinks(obj):
            # Only its joints can shrink a skinned mesh, and other things may hang from those. So it gets copies.
            top = nodes.add_holder(f"{obj.name} joints", obj, None)
            nodes = Nodes(self._document, self._motion, top, f" for {obj.name}")
        return self._skin(obj.skin, tuple(origin), nodes)

    def join_roots(self) -> None:
        """Put one node above the skeletons that have several roots. No node may be added after this."""
        skins, parents = self._document.tree.get("skins", ()), self._document.parents
        root_of: list[int] = []
        for index, parent in enumerate(parents if skins else ()):  # parents come before their children
            root_of.append(index if parent is None else root_of[parent])
        skeletons = ({root_of[joint] for joint in skin["joints"]} for skin in skins)
        if apart := sorted({root for roots in skeletons if len(roots) > 1 for root in roots}):
            common = self._document.node({"name": "skeleton", "children": apart}, None)
            for root in apart:
                parents[root] = common

    def _add_skin(self, skin: Skin, origin: tuple[float, ...], nodes: Nodes) -> int:
        joints: dict[int, None] = {}
        for joint in skin.joints:
            if (index := nodes.of(joint)) in joints:
                index = self._document.node({"name": f"{joint.name} again"}, index)
            joints[index] = None
        binds = Y_UP_FROM_Z_UP @ skin.inverse_binds @ compose(origin) @ Z_UP_FROM_Y_UP
        binds[:, 3] = 0, 0, 0, 1
        accessor = self._document.shared_accessor(binds.swapaxes(1, 2).reshape(-1, 16), "binds")
        return self._document.add("skins", {"joints": list(joints), "inverseBindMatrices": accessor})
