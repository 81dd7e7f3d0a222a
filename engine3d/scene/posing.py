"""Where every object is at a frame, worked out for all of them at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, count, repeat
from operator import attrgetter

import numpy as np

from engine3d.animation.bank import PathBank
from engine3d.maths.arrays import Bools, Floats
from engine3d.maths.transforms import compose
from engine3d.scene.changes import Changes, revisions
from engine3d.scene.objects import T3DObject

_CHANNELS = {"position": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}
_SETUP = np.dtype(
    [("id", "i4"), ("pivot", "f8", 3), ("shown", "?"), ("has_parent", "?"), ("has_path", "?"), ("path_offset", "f8")],
    align=True,
)
_LARGEST = 1e250  # leaves room to multiply by any mesh's points


@dataclass(frozen=True, eq=False)
class Pose:
    """The objects at one frame, a row each. The arrays are read-only, and shared for as long as nothing changes."""

    hierarchy: "Hierarchy"
    world_from_mesh: Floats
    """(n, 4, 4), pivots included."""
    visible: Bools


class Hierarchy:
    """What stays the same while objects merely move: who hangs from whom, and who follows which path.

    It never changes. The rows of objects that have not been edited are taken from the `earlier` one.
    """

    def __init__(self, objects: tuple[T3DObject, ...], tokens: list[object], earlier: "Hierarchy | None") -> None:
        self.objects, self.revisions = objects, tokens
        changes = Changes(earlier.revisions if earlier else [], tokens)
        rows = [
            (obj.id or 0, obj.pivot, not obj.hidden, obj.parent is not None, obj.path is not None, obj.path_offset)
            for obj in map(objects.__getitem__, changes.fresh)
        ]
        # Plain bytes are copied many times faster than numpy's records.
        plain = np.dtype((np.void, _SETUP.itemsize))
        old = earlier._setup if earlier else np.empty(0, _SETUP)
        self._setup: np.ndarray = changes.array(old.view(plain), np.array(rows, _SETUP).view(plain)).view(_SETUP)
        self.ids, self.shown = self._setup["id"], self._setup["shown"]
        self.pivots = self._setup["pivot"] if self._setup["pivot"].any() else None

        self._parents = np.full(len(objects), -1)
        if (has_parent := self._setup["has_parent"]).any():
            parents = map(attrgetter("parent"), compress(objects, has_parent.tolist()))
            self._parents[has_parent] = list(map(dict(zip(objects, count())).get, parents, repeat(-1)))
        hangs_outside = has_parent & (self._parents < 0)
        self.outside_parents = [
            (row, parent) for row in np.flatnonzero(hangs_outside) if (parent := objects[row].parent)
        ]

        self.path_rows = np.flatnonzero(has_path := self._setup["has_path"])
        self.has_paths = bool(len(self.path_rows))
        paths = [objects[row].path for row in self.path_rows.tolist()]
        self.bank: PathBank = PathBank(paths, self._setup["path_offset"][has_path], earlier.bank if earlier else None)
        self.animated = self.inherit(has_path | hangs_outside, np.logical_or)
        """Which objects may differ from frame to frame."""

    def inherit(self, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """Combine each row with all its ancestors', in place. Pointer jumping doubles the reach each round."""
        above = self._parents.copy()
        while len(rows := np.flatnonzero(above >= 0)):
            values[rows] = combine(values[above[rows]], values[rows])
            above[rows] = above[above[rows]]
        return values


class RestPose:
    """The objects as their own fields have them, before any path. It never changes, and is made like a `Hierarchy`."""

    def __init__(self, objects: Iterable[T3DObject], earlier: "RestPose | None") -> None:
        objects = tuple(objects)
        self._revisions, setup = revisions(objects), revisions(objects, "setup_revision")
        kept = earlier.hierarchy if earlier else None
        lasts = kept is not None and kept.revisions == setup and kept.bank.is_current()
        self.hierarchy: Hierarchy = kept if kept and lasts else Hierarchy(objects, setup, kept)

        changes = Changes(earlier._revisions if earlier else [], self._revisions)
        moved = [obj.position + obj.rotation + obj.scale for obj in map(objects.__getitem__, changes.fresh)]
        fields = np.array(moved).reshape(-1, 10)
        self._fields: Floats = changes.array(earlier._fields if earlier else np.empty((0, 10)), fields)
        self._local: Floats = changes.array(earlier._local if earlier else np.empty((0, 4, 4)), _matrices(fields))
        self._still: Pose | None = None

    def is_for(self, objects: Iterable[T3DObject]) -> bool:
        """Tell whether these are its objects, with neither them nor their paths edited since."""
        return revisions(objects) == self._revisions and self.hierarchy.bank.is_current()

    def at(self, frame: float) -> Pose:
        """Return the objects' matrices and visibility at `frame`."""
        if self.hierarchy.has_paths or self.hierarchy.outside_parents:
            return self._evaluate(frame)
        self._still = self._still or self._evaluate(frame)
        return self._still

    def _evaluate(self, frame: float) -> Pose:
        hierarchy, matrices = self.hierarchy, self._local.copy()
        visible = hierarchy.shown.copy()
        if hierarchy.has_paths:
            fields = self._fields[hierarchy.path_rows]
            for channel, columns in _CHANNELS.items():
                rows, values = hierarchy.bank.sample(channel, frame)
                fields[rows, columns] = values
            matrices[hierarchy.path_rows] = _matrices(fields)
            rows, values = hierarchy.bank.sample("visible", frame)
            visible[hierarchy.path_rows[rows]] &= values[:, 0] > 0
        for row, parent in hierarchy.outside_parents:
            matrices[row] = parent.world_matrix(frame) @ matrices[row]
        with np.errstate(over="ignore", invalid="ignore"):
            matrices = hierarchy.inherit(matrices, np.matmul)
            if hierarchy.pivots is not None:
                matrices[:, :3, 3] -= np.einsum("nij,nj->ni", matrices[:, :3, :3], hierarchy.pivots)
        if not -_LARGEST <= matrices.min(initial=0) <= matrices.max(initial=0) <= _LARGEST:
            lost = hierarchy.objects[np.argwhere(~(np.abs(matrices) <= _LARGEST))[0, 0]]
            raise ValueError(f"object {lost.name!r} is scaled or moved beyond {_LARGEST:g} at frame {frame:g}")
        matrices.flags.writeable = visible.flags.writeable = False
        return Pose(hierarchy, matrices, visible)


def _matrices(fields: Floats) -> Floats:
    return compose(*(fields[:, columns] for columns in _CHANNELS.values())) if len(fields) else np.empty((0, 4, 4))
