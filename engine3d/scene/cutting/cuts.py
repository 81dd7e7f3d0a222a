"""A section through a world in one pose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np

from engine3d.scene.cutting.caps import Cap, Member, caps_of
from engine3d.scene.cutting.crossings import Crossing, crossing_of
from engine3d.scene.cutting.solids import Placed, Solids
from engine3d.scene.lazy import lazy
from engine3d.scene.objects import ANNOTATION
from engine3d.scene.posing import Pose
from engine3d.scene.section import Section

Made = TypeVar("Made")


class Cut:
    """It works out what it is asked for, unless the `earlier` cut has. That must have the same objects."""

    def __init__(self, section: Section, pose: Pose, earlier: Cut | None = None) -> None:
        self.section, self.pose = section.replace(), pose
        self.setting = section.point, section.normal, section.caps, section.hatch
        self.places = pose.world_from_mesh.tobytes(), pose.visible.tobytes()
        self._made: dict[Hashable, Any] = {}
        self._earlier: dict[Hashable, Any] = earlier._made if earlier and earlier.setting == self.setting else {}
        self._crossings: dict[int, Crossing] = {}
        if earlier and earlier.places == self.places and "_solids" in vars(earlier):
            self._solids = earlier._solids

    def kept(self, rows: list[int], key: Hashable, make: Callable[[], Made]) -> Made:
        """Return what is made for the objects in some rows, once for a key. No key tells a rigged object's stance."""
        if any(map(self.pose.hierarchy.deforms.item, rows)):
            return make()
        if key not in self._made:
            self._made[key] = self._earlier[key] if key in self._earlier else make()
        made: Made = self._made[key]
        return made

    def crossing(self, row: int) -> Crossing:
        """Return how the plane meets an object that has points."""
        if row not in self._crossings:
            mesh, matrix = self._placed(row)
            make = partial(crossing_of, self.section, mesh, self.pose.points(row), matrix)
            self._crossings[row] = self.kept([row], (mesh, matrix.tobytes()), make)
        return self._crossings[row]

    def caps(self, rows: list[int]) -> Iterator[tuple[int, Cap]]:
        """Yield the caps of the objects in some rows, each with the row that it belongs to."""
        bodies = defaultdict(list)
        for row in rows if self.section.caps else ():
            if row in self._solids and (len(self.crossing(row).ends) or self.crossing(row).is_cut):
                bodies[self._solids[row].body].append(row)
        for number, own in bodies.items():
            if any(self.crossing(row).is_cut for row in own):  # else it only rests against the plane
                members = list(map(self._member, own))
                key = *own, *(each.world_from_mesh.tobytes() + each.solid.is_closed.tobytes() for each in members)
                make = partial(caps_of, members, self.section, number)
                yield from ((own[cap.member], cap) for cap in self.kept(own, key, make))

    def _placed(self, row: int) -> Placed:
        mesh = self.pose.hierarchy.objects[row].mesh
        assert mesh is not None
        return mesh, self.pose.world_from_mesh[row]

    def _member(self, row: int) -> Member:
        (mesh, matrix), materials = self._placed(row), self.pose.hierarchy.objects[row].slot_materials()
        return Member(mesh, materials, matrix, self.crossing(row), self._solids[row])

    @lazy
    def _solids(self) -> Solids:
        """An object that is scaled to nothing along an axis encloses nothing."""
        has_volume, surfaces = np.linalg.slogdet(self.pose.world_from_mesh[:, :3, :3])[0] != 0, {}
        for row in np.flatnonzero(self.pose.visible & has_volume).tolist():
            obj = self.pose.hierarchy.objects[row]
            if obj.mesh is not None and len(obj.mesh.faces) and ANNOTATION not in obj.attributes:
                surfaces[row] = self._placed(row)
        return Solids(surfaces)
