"""The list of what to draw: which shape, with which surface, at which object's place."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Ints
from engine3d.modes import registry
from engine3d.pipeline.flatten.objects import ObjectDraws, Style, draws_of
from engine3d.pipeline.layout.scene import DRAW, NEEDS
from engine3d.scene.changes import Changes, revisions
from engine3d.scene.material import Material
from engine3d.scene.posing import Hierarchy


class DrawList:
    """A world's objects as a table of `DRAW`s. It never changes, and holds nothing that does when they merely move."""

    def __init__(self, hierarchy: Hierarchy, style: Style, earlier: "DrawList | None", edited: list[int]) -> None:
        """Take what can be taken from `earlier`: not the objects' rows that are `edited`, by its own numbering."""
        self.hierarchy, self.style, self._modes = hierarchy, style, registry.revision()
        valid = earlier.hierarchy.revisions.copy() if earlier else []
        for row in edited:
            valid[row] = None
        changes = Changes(valid, hierarchy.revisions)
        fresh = draws_of(changes.fresh_of(hierarchy.objects), style)
        self.per_object: list[ObjectDraws] = changes.list(earlier.per_object if earlier else [], fresh)
        middle, old_counts = self.per_object[changes.middle], earlier._counts if earlier else np.empty((0, 2), np.intp)
        self._counts: Ints = changes.array(
            old_counts, [(len(each.rows) // DRAW.itemsize, len(each.materials)) for each in fresh]
        )
        """How many draws, and how many materials, each object has."""

        self._materials: list[Material] = earlier._materials.copy() if earlier else []
        self._material_revisions: list[object] = earlier._material_revisions.copy() if earlier else []
        replaced, materials = changes.replaced(old_counts[:, 1]), [one for each in middle for one in each.materials]
        self._materials[replaced], self._material_revisions[replaced] = materials, revisions(materials)

        old, replaced = earlier.draws if earlier else np.empty(0, DRAW), changes.replaced(old_counts[:, 0])
        head, tail = (part.view(np.uint8).data for part in (old[: replaced.start], old[replaced.stop :]))
        draws = np.frombuffer(bytearray().join([head, *(each.rows for each in middle), tail]), DRAW)
        self.object_rows = np.arange(len(self._counts)).repeat(self._counts[:, 0])
        draws["object"], draws["id"] = self.object_rows, hierarchy.ids[self.object_rows]
        self._hold(draws)

    def _hold(self, draws: NDArray[Any], memory: object = None) -> None:
        self.draws, self.cluster_starts, self._memory = draws, cluster_starts(draws), memory
        flags = np.bitwise_or.reduce(draws["needs"])
        self.needs = {name for name, bit in NEEDS.items() if flags & bit}
        if "ranks" in self.needs:
            _rank(draws)

    def with_draws(self, draws: NDArray[Any], memory: object) -> "DrawList":
        """Return a list to draw in place of this one, which keeps alive the `memory` that its draws refer to."""
        twin = copy.copy(self)
        twin.object_rows = draws["object"]
        twin._hold(draws, memory)
        return twin

    @classmethod
    def of(cls, hierarchy: Hierarchy, style: Style, earlier: "DrawList | None") -> "DrawList":
        """Return `earlier` if the objects, their materials and the modes are still as they were, else a new list."""
        if earlier is None or earlier._modes != registry.revision() or earlier.style != style:
            return cls(hierarchy, style, None, [])
        tokens = revisions(earlier._materials)
        if tokens == earlier._material_revisions:
            return earlier if hierarchy is earlier.hierarchy else cls(hierarchy, style, earlier, [])
        owners = np.arange(len(earlier._counts)).repeat(earlier._counts[:, 1])
        return cls(hierarchy, style, earlier, owners[Changes(earlier._material_revisions, tokens).fresh].tolist())


def _rank(draws: NDArray[Any]) -> None:
    """Number the draws that have a draw order from the bottom up. Of equal ones, the later is on top."""
    ordered = np.flatnonzero(draws["draw_order"])
    draws["rank"][ordered[draws["draw_order"][ordered].argsort(kind="stable")]] = 1 + np.arange(len(ordered))


def cluster_starts(draws: NDArray[Any]) -> Ints:
    """Return how many clusters binning can make of the draws before each one, and then of them all."""
    starts = np.zeros(len(draws) + 1, np.int64)
    draws["cluster_count"].cumsum(out=starts[1:])
    return starts
