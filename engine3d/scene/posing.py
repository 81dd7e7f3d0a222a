"""Where every object is at a frame, worked out for all of them at once."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from engine3d.animation.bank import PathBank
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.transforms import compose
from engine3d.scene.changes import Changes, revisions
from engine3d.scene.deforming import Stance, posed_mesh, posed_points
from engine3d.scene.lazy import lazy
from engine3d.scene.mesh import Mesh
from engine3d.scene.object_list import TList
from engine3d.scene.record import column_of
from engine3d.scene.rigging import Rigging

_CHANNELS = {"position": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}
_NO_ROWS = np.empty(0, np.intp)
_LARGEST = 1e250  # leaves room to multiply by any mesh's points


@dataclass(frozen=True, eq=False)
class Pose:
    """The objects at one frame, a row each. The arrays are read-only, and shared for as long as nothing changes."""

    hierarchy: "Hierarchy"
    world_from_mesh: Floats
    """(n, 4, 4), pivots included."""
    visible: Bools
    stances: Stance | None
    """Those of the hierarchy's `rigging`."""

    def mesh(self, row: int) -> Mesh | None:
        """Return an object's mesh, deformed by its skin and its morphs."""
        rigged = self._rigged(row)
        return posed_mesh(*rigged) if rigged else self.hierarchy.objects[row].mesh

    def points(self, row: int) -> Floats:
        """Return the points of that mesh, which is quicker than making it."""
        if rigged := self._rigged(row):
            return posed_points(*rigged)
        return np.empty((0, 3)) if (mesh := self.hierarchy.objects[row].mesh) is None else mesh.points

    def _rigged(self, row: int) -> tuple[Mesh, Stance] | None:
        if (rigging := self.hierarchy.rigging) is None or self.stances is None or not self.hierarchy.deforms[row]:
            return None
        number = int(rigging.rows.searchsorted(row))
        return rigging.meshes[number], rigging.stance(self.stances, number, number + 1)


class Hierarchy:
    """What stays the same while objects merely move: who hangs from whom, and who follows which path.

    It never changes. All but the fresh rows of `changes` are taken from the `earlier` one.
    """

    def __init__(self, objects: TList, tokens: list[object], earlier: "Hierarchy | None", changes: Changes) -> None:
        self.objects, self.revisions = objects[:], tokens
        fresh = changes.fresh_of(self.objects)
        shown = [not obj.hidden for obj in fresh]
        columns = shown, [obj.parent is not None for obj in fresh], [obj.path is not None for obj in fresh]
        flags = np.array([*columns, [obj.deforms for obj in fresh]], bool).T
        self._flags: Bools = changes.array(earlier._flags if earlier else np.empty((0, 4), bool), flags)
        self.shown, has_parent, has_path, self.deforms = self._flags.T
        self.ids: Ints = changes.array(earlier.ids if earlier else _NO_ROWS, [obj.id or 0 for obj in fresh])
        pivots = column_of(fresh, "pivot", 3)
        self.pivots: Floats = changes.array(earlier.pivots if earlier else np.empty((0, 3)), pivots)
        self.has_pivots = bool(self.pivots.any())

        parents = changes.renumbered(earlier._parents) if earlier else _NO_ROWS
        self._parents: Ints = changes.array(parents, np.full(len(fresh), -1))
        rows, row_of = np.flatnonzero(has_parent & (self._parents < 0)).tolist(), cache(objects.row_of)
        self._parents[rows] = [row_of(self.objects[row].parent) for row in rows]
        hangs_outside = has_parent & (self._parents < 0)
        self.outside_parents = [
            (row, parent) for row in np.flatnonzero(hangs_outside) if (parent := self.objects[row].parent)
        ]

        self.path_rows = np.flatnonzero(has_path)
        self.has_paths, keyed = bool(len(self.path_rows)), [self.objects[row] for row in self.path_rows.tolist()]
        paths, offsets = [obj.path for obj in keyed], [obj.path_offset for obj in keyed]
        self.bank: PathBank = PathBank(paths, offsets, earlier.bank if earlier else None)
        self.animated = has_path | hangs_outside
        """Which objects may differ from frame to frame."""
        if self.animated.any():
            self.inherit(self.animated, np.logical_or)
        self.animated |= self.deforms
        self.rigging = (
            Rigging(self.objects, np.flatnonzero(self.deforms), self.path_rows) if self.deforms.any() else None
        )

    def inherit(self, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """Combine each row with all its ancestors', in place."""
        for rows, ancestors in self._rounds:
            values[rows] = combine(values.take(ancestors, axis=0), values.take(rows, axis=0))
        return values

    @lazy
    def _rounds(self) -> list[tuple[Ints, Ints]]:
        """Sklansky's parallel prefix: in round k, rows with bit k set in their depth take in the run above theirs."""
        above, depths = self._parents.copy(), (self._parents >= 0).astype(np.intp)
        while len(rows := np.flatnonzero(above >= 0)):  # pointer jumping doubles the reach each round
            depths[rows], above[rows] = depths[rows] + depths[above[rows]], above[above[rows]]
        above, rounds = self._parents.copy(), list[tuple[Ints, Ints]]()
        for bit in range(int(depths.max(initial=0)).bit_length()):
            rounds.append((rows := np.flatnonzero(depths >> bit & 1), ancestors := above[rows]))
            above[rows] = above[ancestors]
        return rounds


class RestPose:
    """The objects as their own fields have them, before any path. It never changes, and is made like a `Hierarchy`."""

    def __init__(self, objects: TList, tokens: list[object], earlier: "RestPose | None") -> None:
        self._revisions, changes = tokens, Changes(earlier._revisions if earlier else [], tokens)
        fresh = changes.fresh_of(objects[:])
        kept = earlier.hierarchy if earlier else None
        setup = changes.list(kept.revisions if kept else [], [obj.setup_revision for obj in fresh])
        lasts = kept is not None and kept.revisions == setup and kept.bank.is_current()
        self.hierarchy: Hierarchy = kept if kept and lasts else Hierarchy(objects, setup, kept, changes)

        fields = np.hstack(
            [column_of(fresh, name, columns.stop - columns.start) for name, columns in _CHANNELS.items()]
        )
        self._fields: Floats = changes.array(earlier._fields if earlier else np.empty((0, 10)), fields)
        self._local: Floats = changes.array(earlier._local if earlier else np.empty((0, 4, 4)), _matrices(fields))
        self._weights = self.hierarchy.rigging.own_weights() if self.hierarchy.rigging else np.empty(0)
        self._still: Pose | None = None

    @classmethod
    def of(cls, objects: TList, earlier: "RestPose | None") -> "RestPose":
        """Return `earlier` if neither the objects nor their paths have been edited since, else a new one."""
        tokens = revisions(objects)
        if earlier is not None and earlier._revisions == tokens and earlier.hierarchy.bank.is_current():
            return earlier
        return cls(objects, tokens, earlier)

    def at(self, frame: float) -> Pose:
        """Return the objects' matrices and visibility at `frame`."""
        hierarchy = self.hierarchy
        if hierarchy.has_paths or hierarchy.outside_parents or (hierarchy.rigging and hierarchy.rigging.outside_joints):
            return self._evaluate(frame)
        self._still = self._still or self._evaluate(frame)
        return self._still

    def _evaluate(self, frame: float) -> Pose:
        hierarchy, matrices = self.hierarchy, self._local.copy()
        visible, stances = hierarchy.shown.copy(), None
        if hierarchy.has_paths:
            fields = self._fields[hierarchy.path_rows]
            for channel, columns in _CHANNELS.items():
                for rows, values in hierarchy.bank.samples(channel, frame):
                    fields[rows, columns] = values
            matrices[hierarchy.path_rows] = _matrices(fields)
            for rows, values in hierarchy.bank.samples("visible", frame):
                visible[hierarchy.path_rows[rows]] &= values[:, 0] > 0
        for row, parent in hierarchy.outside_parents:
            matrices[row] = parent.world_matrix(frame) @ matrices[row]
        with np.errstate(over="ignore", invalid="ignore"):
            matrices = hierarchy.inherit(matrices, np.matmul)
            if rigging := hierarchy.rigging:
                palettes, skinned, world_from_skin = rigging.skin(matrices, frame)
                stances = Stance(palettes, rigging.weights_at(self._weights, hierarchy.bank, frame))
            if hierarchy.has_pivots:
                matrices[:, :3, 3] -= np.einsum("nij,nj->ni", matrices[:, :3, :3], hierarchy.pivots)
            if rigging:
                matrices[skinned] = world_from_skin
        if not -_LARGEST <= matrices.min(initial=0) <= matrices.max(initial=0) <= _LARGEST:
            lost = hierarchy.objects[np.argwhere(~(np.abs(matrices) <= _LARGEST))[0, 0]]
            raise ValueError(f"object {lost.name!r} is scaled or moved beyond {_LARGEST:g} at frame {frame:g}")
        matrices.flags.writeable = visible.flags.writeable = False
        return Pose(hierarchy, matrices, visible, stances)


def _matrices(fields: Floats) -> Floats:
    return compose(*(fields[:, columns] for columns in _CHANNELS.values())) if len(fields) else np.empty((0, 4, 4))
