"""How a mesh's points can move: with the joints of a skin, and towards morph targets."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths.arrays import Floats, Ints, frozen
from engine3d.maths.welding import distinct_rows, first_alike
from engine3d.scene import mesh_arrays
from engine3d.scene.lazy import lazy
from engine3d.scene.record import Immutable

MORPHED = ("points", "normals", "tangents")
"""The arrays of a mesh that a `Morph` can change."""


class Morph(Immutable):
    """A morph target: (n, 3) offsets that are added to a mesh's `points`, times the object's weight for it.

    It may have offsets for the mesh's `normals` and `tangents` too. Without the former, normals follow the surface.
    """

    points: Floats
    normals: Floats | None
    tangents: Floats | None
    name: str

    def __init__(
        self, points: ArrayLike, normals: ArrayLike | None = None, tangents: ArrayLike | None = None, *, name: str = ""
    ) -> None:
        offsets = mesh_arrays.vectors("points", points, None, 3)
        vars(self).update(points=offsets, name=checks.named("name", checks.text, name))
        for field, values in (("normals", normals), ("tangents", tangents)):
            vars(self)[field] = None if values is None else mesh_arrays.vectors(field, values, len(offsets), 3)

    @property
    def arrays(self) -> dict[str, Floats]:
        """Those of the `MORPHED` that it has."""
        return {field: rows for field in MORPHED if (rows := getattr(self, field)) is not None}

    def __reduce__(self) -> tuple[Any, ...]:
        return _named_morph, (self.name, self.arrays)

    def __repr__(self) -> str:
        return f"Morph({self.name!r}, {len(self.points)} points)"


def _named_morph(name: str, arrays: dict[str, Floats]) -> Morph:
    return Morph(**arrays, name=name)


class Rig(Immutable):
    """The part of a `Mesh` that says how its points move. An object's `skin` and `weights` then say how far.

    `joint_weights` (n, k) are each point's shares in k joints, and `joints` (n, k) are their places in the skin.
    Without `joints`, there is a column for every joint. Both are kept heaviest first, without columns of zeros, and
    with each point's weights adding up to 1. `morphs` move the points before the joints do.
    """

    joint_weights: Floats | None
    joints: Ints | None
    morphs: tuple[Morph, ...]
    point_count: int

    def __init__(
        self, joint_weights: ArrayLike | None = None, joints: ArrayLike | None = None, *, morphs: Iterable[Morph] = ()
    ) -> None:
        morphs = tuple(checks.named("each morph", checks.instance_of(Morph), morph) for morph in morphs)
        counts = {len(morph.points) for morph in morphs}
        if joint_weights is not None:
            joint_weights, joints = _heaviest_first(*mesh_arrays.influences(joint_weights, joints))
            counts.add(len(joints))
        elif joints is not None or not morphs:
            raise ValueError("joints need joint_weights" if morphs else "a rig needs joint_weights or morphs")
        if len(counts) > 1:
            raise ValueError(f"a rig's arrays must be for the same points, not for {min(counts)} and for {max(counts)}")
        vars(self).update(joint_weights=joint_weights, joints=joints, morphs=morphs, point_count=counts.pop())

    @lazy
    def joint_count(self) -> int:
        """How many joints a skin must have for it."""
        return 0 if self.joints is None else 1 + int(self.joints.max(initial=0))

    @lazy
    def main_joint(self) -> int:
        """The one with the most weight."""
        assert self.joints is not None and self.joint_weights is not None
        return int(np.bincount(self.joints.ravel(), self.joint_weights.ravel(), minlength=1).argmax())

    @lazy
    def by_joint(self) -> tuple[Ints, Floats, list[int]]:
        """The points that each joint moves and their weights, one joint after another, and where each joint's end."""
        assert self.joints is not None and self.joint_weights is not None
        rows, columns = np.nonzero(self.joint_weights)
        order = (joints := self.joints[rows, columns]).argsort(kind="stable")
        return rows[order], self.joint_weights[rows, columns][order], np.bincount(joints, minlength=1).cumsum().tolist()

    def weights(self, by_name: Mapping[str, float]) -> tuple[float, ...]:
        """Return a weight for each morph, given those of some by their names. The others get 0."""
        names = [morph.name for morph in self.morphs]
        if unknown := [name for name in by_name if name not in names]:
            raise KeyError(f"no morph is named {unknown[0]!r}; there are {', '.join(map(repr, names)) or 'none'}")
        return tuple(by_name.get(name, 0.0) for name in names)

    def alike(self, places: Ints) -> Ints:
        """Return, for each point, the first that has the same of `places` and stays with it in every pose."""
        for rows in (self.joints, self.joint_weights, *(morph.points for morph in self.morphs)):
            if rows is not None:
                places = first_alike(places, distinct_rows(rows)[1])
        return places

    def picked(self, rows: Ints) -> "Rig":
        """Return the rig of some of the points."""
        weights, joints = (None if each is None else each[rows] for each in (self.joint_weights, self.joints))
        morphs = [
            Morph(**{field: offsets[rows] for field, offsets in morph.arrays.items()}, name=morph.name)
            for morph in self.morphs
        ]
        return Rig(weights, joints, morphs=morphs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rig, (self.joint_weights, self.joints, self.morphs)

    def __repr__(self) -> str:
        return f"Rig({self.point_count} points, {self.joint_count} joints, {len(self.morphs)} morphs)"


def _rig(joint_weights: Floats | None, joints: Ints | None, morphs: tuple[Morph, ...]) -> Rig:
    return Rig(joint_weights, joints, morphs=morphs)


def _heaviest_first(weights: Floats, joints: Ints) -> tuple[Floats, Ints]:
    if (weights[:, 1:] > weights[:, :-1]).any():
        order = np.argsort(-weights, axis=1, kind="stable")
        weights, joints = np.take_along_axis(weights, order, 1), np.take_along_axis(joints, order, 1)
    used = slice(max(np.count_nonzero(weights.any(axis=0)), 1))
    weights, totals = weights[:, used], weights.sum(axis=1, dtype=np.float64, keepdims=True)
    # Dividing again would change their last bits each time that they are saved and loaded.
    shares = weights / np.where(np.abs(totals - 1) < 1e-6, 1, totals)
    return frozen(shares, np.float32), frozen(np.where(weights > 0, joints[:, used], 0), np.int32)
