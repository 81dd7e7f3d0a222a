"""A shape's tree serves all its draws, for as long as the world has it."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.pipeline.exposure.trees import Tree, shape_trees
from engine3d.pipeline.snapshot import Snapshot


class _Kept(NamedTuple):
    trees: dict[int, Tree]
    """By the address of their shape."""
    snapshot: Snapshot
    """It keeps those shapes alive, so that no other takes such an address."""


_kept: WeakKeyDictionary[object, _Kept] = WeakKeyDictionary()


def trees_for(draws: NDArray[Any], snapshot: Snapshot, owner: object) -> list[Tree]:
    """Return the trees of some draws, each of another shape. They are kept with `owner`, for its next picture."""
    known = kept.trees if (kept := _kept.get(owner)) else {}
    shapes = draws["shape"].tolist()
    new = draws[np.array([shape not in known for shape in shapes], bool)]
    known = known | dict(zip(new["shape"].tolist(), shape_trees(new), strict=True))
    alive = {*shapes, *snapshot.draw_list.draws["shape"].tolist()}  # also those that a path hides for now
    _kept[owner] = _Kept({shape: tree for shape, tree in known.items() if shape in alive}, snapshot)
    return [known[shape] for shape in shapes]
