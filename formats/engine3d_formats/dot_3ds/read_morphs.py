"""Morph tracks, whose keys each name a mesh with the shape to take.

Each such mesh becomes a `Morph`, and its keys give it a weight of 1 and the others 0. A spline is linear in its keys'
values, so the spline through those weights is the spline through the points.
"""

import copy
from collections.abc import Callable

import numpy as np

from engine3d import Mesh, Morph, Rig, T3DObject, TPath
from engine3d.animation.track import Track
from engine3d.maths.arrays import Floats
from engine3d.scene.mesh import LARGEST
from engine3d_formats.dot_3ds.bulk import Keys
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.layout import Id
from engine3d_formats.dot_3ds.make_meshes import make_local
from engine3d_formats.dot_3ds.read_meshes import StoredMesh
from engine3d_formats.dot_3ds.read_tracks import first_value, track_of
from engine3d_formats.dot_3ds.smoothing import normals_from_masks
from engine3d_formats.limits import memory_for, memory_for_keys, memory_for_morphs


class Morphing:
    """Gives objects their morphs. Instances that take the same shapes share a mesh."""

    def __init__(self, named: Callable[[str], list[StoredMesh]]) -> None:
        self._named, self._memory = named, memory_for()
        self._shapes: dict[StoredMesh, Floats | None] = {}
        self._meshes: dict[tuple[StoredMesh, frozenset[StoredMesh]], tuple[Mesh, list[StoredMesh]]] = {}

    def animate(self, obj: T3DObject, own: StoredMesh, node: Chunk) -> None:
        """Play a node's morph track, if it has one, on the object that shows its mesh `own`."""
        if (chunk := node.first(Id.MORPH_TRACK)) is None or obj.mesh is None or not len(obj.mesh.points):
            return
        keys = chunk.value
        found = {name: self._target(name, own, chunk) for name in dict.fromkeys(keys.values)}
        if not (targets := list(dict.fromkeys(each for each in found.values() if each and each is not own))):
            return
        rows = [row for row, name in enumerate(keys.values) if found[name]]
        self._spend(memory_for_keys(len(rows), len(targets)), chunk)
        if (identity := (own, frozenset(targets))) not in self._meshes:
            self._spend(memory_for_morphs(obj.mesh, len(targets)), chunk)
            with chunk.blamed():
                rig = Rig(morphs=[self._morph(obj.mesh, own, target) for target in targets])
            self._meshes[identity] = obj.mesh.replace(rig=rig), targets
        obj.mesh, targets = self._meshes[identity]

        column_of: dict[StoredMesh | None, int] = {target: column for column, target in enumerate(targets)}
        columns = np.array([column_of.get(found[keys.values[row]], -1) for row in rows])
        values = (columns[:, None] == np.arange(len(targets))).astype(float)
        track = track_of(chunk, Keys(keys.frames[rows], keys.shapes[rows], values, keys.flags), "weights")
        obj.weights = first_value(track)
        if isinstance(track, Track):
            obj.path = TPath.from_tracks({**(obj.path.tracks if obj.path else {}), "weights": track})

    def _target(self, name: str, own: StoredMesh, chunk: Chunk) -> StoredMesh | None:
        """Return the mesh that a key means, or say why its keys are skipped."""
        if own in (namesakes := self._named(name)):
            return own
        alike = [mesh for mesh in namesakes if len(mesh.points) == len(own.points)]
        target = next((mesh for mesh in alike if self._shape(mesh) is not None), None)
        if not namesakes:
            chunk.skipped("morph targets that are not defined")
        elif not alike:
            chunk.skipped("morph targets with another number of points")
        elif target is None:
            chunk.skipped("morph targets whose matrix cannot be undone")
        return target

    def _shape(self, target: StoredMesh) -> Floats | None:
        """Return a mesh's points out of their stored pose. The mesh itself may have to be shown in that pose."""
        if target not in self._shapes:
            twin = copy.copy(target)
            twin.points = target.chunk.get(Id.POINTS)
            is_sound = bool(make_local([twin]))
            self._shapes[target] = twin.points if is_sound else None
        return self._shapes[target]

    def _morph(self, mesh: Mesh, own: StoredMesh, target: StoredMesh) -> Morph:
        shape = self._shape(target)
        assert shape is not None
        sound = np.asarray((np.abs(shape) <= LARGEST).all(axis=1))
        target.chunk.mended("points of morph targets that are not finite", int((~sound).sum()))
        points, normals = np.where(sound[:, None], shape, own.points).astype(np.float64), None
        if mesh.normals is not None:  # the faces and the smoothing groups stay the object's own
            _, corners, made = normals_from_masks(points, own.faces, own.masks)
            normals = np.zeros_like(mesh.normals)
            normals[mesh.faces] = made[corners] - mesh.normals[mesh.faces]
        return Morph(points[own.source] - mesh.points, normals, name=target.name)

    def _spend(self, memory: int, chunk: Chunk) -> None:
        self._memory += memory
        chunk.source.check_limit("memory", self._memory)
