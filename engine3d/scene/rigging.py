"""The stances of all the rigged objects at a frame, worked out together."""

from collections.abc import Sequence

import numpy as np

from engine3d.animation.bank import PathBank
from engine3d.maths.arrays import Floats, Ints
from engine3d.scene.deforming import Stance, centre_of
from engine3d.scene.mesh import LARGEST
from engine3d.scene.node import Node, world_matrices
from engine3d.scene.objects import T3DObject


class Rigging:
    """The objects of a hierarchy that have a skin or morphs, in its order. It never changes."""

    def __init__(self, objects: Sequence[T3DObject], rows: Ints, path_rows: Ints) -> None:
        self.rows, self.objects = rows, [objects[row] for row in rows.tolist()]
        self.meshes = [obj.mesh for obj in self.objects if obj.mesh is not None]
        rigs = [mesh.rig for mesh in self.meshes if mesh.rig is not None]
        joints = [obj.used_joints() for obj in self.objects]
        self.joint_starts: Ints = np.cumsum([0, *map(len, joints)])
        self.weight_starts: Ints = np.cumsum([0, *(len(rig.morphs) for rig in rigs)])
        self._number_of_path = np.where(np.isin(path_rows, rows), rows.searchsorted(path_rows), -1)
        self._skinned = skinned = np.flatnonzero(np.diff(self.joint_starts))
        self.outside_joints: list[Node] = []
        """Those that are no objects of the hierarchy, so that nothing tells when they move."""
        if not len(skinned):
            return

        row_of: dict[Node, int] = dict(zip(objects, range(len(objects)), strict=True))
        self.outside_joints = list(dict.fromkeys(joint for own in joints for joint in own if joint not in row_of))
        row_of.update(
            zip(self.outside_joints, range(len(objects), len(objects) + len(self.outside_joints)), strict=True)
        )
        self._joint_rows = np.array([row_of[joint] for own in joints for joint in own])
        self._joint_counts = np.diff(self.joint_starts)[skinned]
        self._main_joints = self.joint_starts[skinned] + [rigs[number].main_joint for number in skinned]
        self._centres = np.array([centre_of(self.meshes[number]) for number in skinned])
        skins = zip(self.objects, joints, strict=True)
        self._binds = np.concatenate([obj.skin.inverse_binds[: len(own)] for obj, own in skins if obj.skin])
        self._binds[:, :3, 3] += np.einsum("nij,nj->ni", self._binds[:, :3, :3], self._each_joint(self._centres))

    def own_weights(self) -> Floats:
        """Return the objects' `weights` as they are now, with 0 for morphs that have none."""
        weights = np.zeros(self.weight_starts[-1])
        for number, obj in enumerate(self.objects):
            if obj.weights:
                self._put(weights, np.array([number]), np.array([obj.weights]))
        return weights

    def weights_at(self, own_weights: Floats, bank: PathBank, frame: float) -> Floats:
        """Return the weights with those that paths key."""
        weights = own_weights.copy()
        for paths, values in bank.samples("weights", frame):
            numbers = self._number_of_path[paths]
            self._put(weights, numbers[numbers >= 0], values[numbers >= 0])
        return weights.clip(-LARGEST, LARGEST)

    def _put(self, weights: Floats, numbers: Ints, values: Floats) -> None:
        starts, width = self.weight_starts[numbers], values.shape[1]
        if (short := (room := self.weight_starts[numbers + 1] - starts) < width).any():
            name, count = self.objects[numbers[short][0]].name, room[short][0]
            raise ValueError(f"object {name!r} is given {width} weights, but its mesh has {count} morphs")
        weights[starts[:, None] + np.arange(width)] = values

    def skin(self, world_from_object: Floats, frame: float) -> tuple[Floats, Ints, Floats]:
        """Return the palettes, and the rows of the skinned objects with a mesh-to-world matrix for each.

        That matrix takes the move, the size and any mirroring, so that the palette is left with numbers near 1.
        """
        if not len(self._skinned):
            return np.empty((0, 3, 4)), self._skinned, np.empty((0, 4, 4))
        if self.outside_joints:
            world_from = world_matrices(self.outside_joints, frame)
            world_from_object = np.concatenate(
                [world_from_object, [world_from[joint] for joint in self.outside_joints]]
            )
        palettes = world_from_object[:, :3].take(self._joint_rows, axis=0) @ self._binds
        main, turns = palettes[self._main_joints], palettes[:, :, :3]
        squares = np.maximum.reduceat(np.einsum("nij,nij->n", turns, turns), self.joint_starts[self._skinned])
        scales = np.sqrt(np.where(squares == 0, 1, squares / 3))[:, None].repeat(3, axis=1)
        scales[np.linalg.slogdet(main[:, :, :3]).sign < 0, 0] *= -1
        palettes[:, :, 3] -= self._each_joint(main[:, :, 3])
        palettes /= self._each_joint(scales)[:, :, None]
        matrices = np.zeros((len(main), 4, 4))
        matrices[:, range(3), range(3)], matrices[:, 3, 3] = scales, 1
        matrices[:, :3, 3] = main[:, :, 3] - scales * self._centres
        matrices[~np.isfinite(np.add.reduceat(palettes.ravel(), 12 * self.joint_starts[self._skinned]))] = np.inf
        return palettes, self.rows[self._skinned], matrices

    def _each_joint(self, of_objects: Floats) -> Floats:
        return of_objects.repeat(self._joint_counts, axis=0)

    def stance(self, whole: Stance, first: int, end: int) -> Stance:
        """Return the part of all the objects' stance that belongs to some in a row, by their numbers here."""
        joints, weights = (slice(starts[first], starts[end]) for starts in (self.joint_starts, self.weight_starts))
        return Stance(whole.palette[joints], whole.weights[weights])
