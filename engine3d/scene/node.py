"""What objects, lights and cameras have in common: a name, a place in the hierarchy and a path."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.animation.path import TPath
from engine3d.maths.arrays import Floats, frozen
from engine3d.maths.transforms import transform_points
from engine3d.scene.record import Field, Record, Stored

_SET_BY_A_MATRIX = {"position", "rotation", "scale", "direction", "target", "target_parent", "roll"}
_MOST_SAMPLES = 10_000
_UNLINKED = {"path": None, "parent": None, "target_parent": None, "mounted": False}


class Indexed(Field[Stored]):
    """A field that a `TList` can look nodes up by. Setting it tells the lists that do so."""

    def __set__(self, record: Record, value: object) -> None:
        state = vars(record)
        before = state.get(self.name)
        super().__set__(record, value)
        for reference in state.get("_indexed_by", ()):
            if (objects := reference()) is not None:
                objects._refile(record, self.name, before)


def _anchor(value: "Node | None") -> "Node | None":
    """Check for a node or None, and note that the node now has something hanging from it."""
    if value is not None:
        vars(checks.instance_of(Node)(value))["was_anchor"] = True
    return value


class Anchor(Indexed["Node | None"]):
    """A field that names the node in whose space something is given. It refuses to close a cycle."""

    def __init__(self) -> None:
        super().__init__(_anchor)

    def __set__(self, record: Record, value: object) -> None:
        may_loop = isinstance(record, Node) and (record.was_anchor or record is value)
        if may_loop and isinstance(value, Node) and any(node is record for node in value.lineage()):
            raise ValueError(f"{self.name} would make a cycle: {value.name!r} already depends on this node")
        super().__set__(record, value)


class Node(Record):
    """Something with a place. Its fields are in its `parent`'s space, and a `path` overrides those that it keys.

    `path_offset` delays the path by that many frames, so that several nodes can share one.
    """

    was_anchor = False
    """Whether anything has ever hung from this node. If not, it cannot be part of a cycle."""

    name = Indexed(checks.text)
    path = Field(checks.optional(checks.instance_of(TPath)))
    path_offset = Field(checks.number)
    parent = Anchor()

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin.was_anchor = False
        vars(twin).pop("_indexed_by", None)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_indexed_by"}

    @property
    def matrix(self) -> Floats:
        """The 4 × 4 matrix from its own space to its parent's, as its fields give it. Setting it sets those.

        A camera or a light looks along its own -Z, with X right and Y up.
        """
        return frozen(self._own_matrix())

    @matrix.setter
    def matrix(self, matrix: ArrayLike) -> None:
        checks.named("matrix", self._take_matrix, matrix)

    def _own_matrix(self) -> Floats:
        raise NotImplementedError

    def _take_matrix(self, matrix: ArrayLike) -> None:
        raise NotImplementedError

    def _start_at(self, matrix: ArrayLike, init: Callable[..., None]) -> None:
        """Take the `matrix` that `init` was given, unless it was given a field too that this would overwrite."""
        for field, default in self._defaults(init).items():
            if field in _SET_BY_A_MATRIX and getattr(self, field) != default:
                raise TypeError(f"give matrix or {field}, not both")
        self.matrix = matrix

    def keyed(self, frame: float) -> dict[str, Any]:
        """Return the values that the path gives this node's fields at `frame`."""
        frame = checks.named("frame", checks.number, frame)
        values = {} if self.path is None else self.path.at(frame - self.path_offset)
        return {field: value for field, value in values.items() if hasattr(type(self), field)}

    def anchors(self) -> list["Node"]:
        """Return the nodes that this one's place depends on directly."""
        return [] if self.parent is None else [self.parent]

    def lineage(self) -> Iterator["Node"]:
        """Yield this node and every node that its place depends on, each once."""
        return reversed(anchors_first([self]))

    def world_matrix(self, frame: float = 0) -> Floats:
        """Return the 4 × 4 matrix from this node's own space, where its children live, to the world's."""
        return world_matrices([self], frame)[self]

    def _place(self, frame: float, world_from: dict["Node | None", Floats]) -> Floats:
        """Return `world_matrix`, given those of the anchors."""
        raise NotImplementedError

    def _detached(self, frame: float, **anchor_of: "Node | None") -> Self:
        """Return a still, parentless copy as at `frame`; each point field named is taken out of its anchor's space."""
        values = self.keyed(frame)
        for field, anchor in anchor_of.items():
            if anchor is not None:
                values[field] = transform_points(anchor.world_matrix(frame), values.get(field, getattr(self, field)))
        return self.replace(**values, **{field: free for field, free in _UNLINKED.items() if field in self._fields})


def world_matrices(nodes: Iterable[Node], frame: float) -> dict[Node | None, Floats]:
    """Return the `world_matrix` of some nodes, and of all that their places depend on."""
    matrices: dict[Node | None, Floats] = {None: np.eye(4)}
    for node in anchors_first(nodes):
        matrices[node] = node._place(frame, matrices)
    return matrices


def copies_of(nodes: Iterable[Node]) -> dict[Node, Any]:
    """Return a copy of each of some nodes and of all that their places depend on, hanging from each other alike."""
    twins: dict[Node, Any] = {}
    for node in anchors_first(nodes):
        anchors = {field: getattr(node, field, None) for field in ("parent", "target_parent")}
        twins[node] = node.replace(**{field: twins[anchor] for field, anchor in anchors.items() if anchor})
    return twins


def frames_to_sample(node: Node, span: tuple[float, float]) -> Floats:
    """Return the whole frames over a span, or evenly fewer if it is very long. If no path moves the node, just 0."""
    first, last = span if any(each.path for each in node.lineage()) else (0, 0)
    first, last = math.floor(first), math.ceil(last)
    return np.linspace(first, last, min(last - first + 1, _MOST_SAMPLES)).round()


def anchors_first(nodes: Iterable[Node]) -> list[Node]:
    """Return `nodes` and all that their places depend on, each once and after its own anchors."""
    ordered: dict[Node, None] = {}
    waiting = list(nodes)[::-1]
    while waiting:  # not recursive, since nodes nest to any depth
        if unknown := [node for node in waiting[-1].anchors() if node not in ordered]:
            waiting += unknown
        else:
            ordered[waiting.pop()] = None
    return list(ordered)
