"""Where every object is at a frame, worked out for all of them at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from engine3d.animation.bank import PathBank
from engine3d.maths.arrays import Bools, Floats
from engine3d.maths.transforms import compose
from engine3d.scene.objects import T3DObject

_CHANNELS = {"position": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}
_LARGEST = 1e250  # leaves room to multiply by any mesh's points


@dataclass(frozen=True, eq=False)
class Pose:
    """The objects at one frame, a row each. The arrays are read-only, and shared for as long as nothing changes."""

    hierarchy: "Hierarchy"
    world_from_mesh: Floats
    """(n, 4, 4), pivots included."""
    visible: Bools


def revisions(records: Sequence[object], stamp: str = "revision") -> list[object]:
    """Return the records' change tokens. Two equal lists mean the same records, in the same order, unchanged."""
    return list(map(attrgetter(stamp), records))


class Hierarchy:
    """What stays the same while objects merely move: who hangs from whom, and who follows which path."""

    def __init__(self, objects: Sequence[T3DObject]) -> None:
        self.objects = tuple(objects)
        self._revisions = revisions(self.objects, "setup_revision")
        row_of: dict[object, int] = {obj: row for row, obj in enumerate(self.objects)}
        self._parents = np.array([row_of.get(obj.parent, -1) for obj in self.objects], np.intp)
        self._outside_parents = [
            (row, obj.parent) for row, obj in enumerate(self.objects) if obj.parent and obj.parent not in row_of
        ]
        self._pivots = np.array([obj.pivot for obj in self.objects]).reshape(-1, 3)
        self._shown = np.array([not obj.hidden for obj in self.objects], bool)
        self._paths = list(dict.fromkeys(obj.path for obj in self.objects if obj.path is not None))
        self.has_paths = bool(self._paths)
        self._path_revisions = revisions(self._paths)
        self._bank = PathBank([obj.path for obj in self.objects], [obj.path_offset for obj in self.objects])
        self.animated = self._inherit(
            np.array([obj.path is not None or (obj.parent or obj) not in row_of for obj in self.objects], bool),
            np.logical_or,
        )
        """Which objects may differ from frame to frame."""
        self._rest: tuple[list[object], Floats, Pose] | None = None

    def pose(self, objects: Sequence[T3DObject], frame: float) -> Pose | None:
        """Return the objects' matrices and visibility at `frame`; or None if this is no longer their hierarchy."""
        stamps, rest = revisions(objects), self._rest
        if revisions(self._paths) != self._path_revisions:
            return None
        if rest is not None and rest[0] == stamps:
            return self._evaluate(rest[1], frame) if self._paths or self._outside_parents else rest[2]
        if revisions(objects, "setup_revision") != self._revisions:
            return None
        fields = np.array([obj.position + obj.rotation + obj.scale for obj in self.objects]).reshape(-1, 10)
        self._rest = stamps, fields, (pose := self._evaluate(fields, frame))
        return pose

    def _evaluate(self, rest: Floats, frame: float) -> Pose:
        fields, visible = rest.copy(), self._shown.copy()
        for channel, columns in _CHANNELS.items():
            rows, values = self._bank.sample(channel, frame)
            fields[rows, columns] = values
        rows, values = self._bank.sample("visible", frame)
        visible[rows] &= values[:, 0] > 0
        matrices = compose(*(fields[:, columns] for columns in _CHANNELS.values()))
        for row, parent in self._outside_parents:
            matrices[row] = parent.world_matrix(frame) @ matrices[row]
        with np.errstate(over="ignore", invalid="ignore"):
            matrices = self._inherit(matrices, np.matmul)
            if self._pivots.any():
                matrices[:, :3, 3] -= np.einsum("nij,nj->ni", matrices[:, :3, :3], self._pivots)
        if not (np.abs(matrices) <= _LARGEST).all():
            lost = self.objects[np.argwhere(~(np.abs(matrices) <= _LARGEST))[0, 0]]
            raise ValueError(f"object {lost.name!r} is scaled or moved beyond {_LARGEST:g} at frame {frame:g}")
        matrices.flags.writeable = visible.flags.writeable = False
        return Pose(self, matrices, visible)

    def _inherit(self, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """Combine each row with all its ancestors', in place. The reach doubles each round, so depth is cheap."""
        above = self._parents.copy()
        while len(rows := np.flatnonzero(above >= 0)):
            values[rows] = combine(values[above[rows]], values[rows])
            above[rows] = above[above[rows]]
        return values
