"""The list of what to draw: which shape, with which surface, at which object's place."""

from collections.abc import Iterator
from itertools import chain
from operator import attrgetter

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.modes import registry
from engine3d.pipeline.flatten.shapes import Shape, shapes_of
from engine3d.pipeline.flatten.surfaces import Surface, surface_of
from engine3d.pipeline.layout import BLENDED, CUT_OUT, Z_SORTED
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.changes import Changes, changed_records, revisions
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import TRANSPARENT, Z_BUFFER, T3DObject
from engine3d.scene.posing import Hierarchy


class ObjectDraws:
    """The `DRAW`s of an object, but for its row and its id. Objects that are alike share one."""

    __slots__ = ("count", "materials", "parts", "rows")

    def __init__(self, obj: T3DObject, z_sort: bool) -> None:
        z_sorted = z_sort and not obj.attributes & (Z_BUFFER | TRANSPARENT)
        self.parts = list(_shapes_and_surfaces(obj, keep_order=z_sorted))
        """The shapes and surfaces that the rows refer to, and that must live as long."""
        self.rows = b"".join([_draw(*pair, z_sorted).bytes.data for pair in self.parts])
        self.count, self.materials = len(self.parts), obj.materials


class DrawList:
    """A world's objects as a table of `DRAW`s. It never changes, and holds nothing that does when they merely move.

    The rows of objects that have not been edited are taken from the `earlier` list.
    """

    def __init__(self, hierarchy: Hierarchy, z_sort: bool, earlier: "DrawList | None" = None) -> None:
        self.hierarchy, self.z_sort, self._modes = hierarchy, z_sort, registry.revision()
        earlier = earlier if earlier is not None and earlier._modes == self._modes else None
        changes = Changes(earlier._still_valid() if earlier else [], hierarchy.revisions)
        edited = [hierarchy.objects[row] for row in changes.fresh]
        self.per_object: list[ObjectDraws] = changes.list(
            earlier.per_object if earlier else [], _draws_of(edited, z_sort)
        )
        self._materials: list[Material] = list(
            dict.fromkeys(chain.from_iterable(map(attrgetter("materials"), self.per_object)))
        )
        self._material_revisions = revisions(self._materials)

        self.draws = draws = np.frombuffer(bytearray().join(map(attrgetter("rows"), self.per_object)), DRAW)
        counts = np.fromiter(map(attrgetter("count"), self.per_object), np.intp, len(self.per_object))
        self.object_rows = np.arange(len(counts)).repeat(counts)
        draws["object"], draws["id"] = self.object_rows, hierarchy.ids[self.object_rows]
        self.most_clusters = int(draws["most_clusters"].sum())
        self.see_through = bool(((draws["queue"] == CUT_OUT) | (draws["queue"] == BLENDED)).any())
        self.reads_frame, self.reads_closeness = bool(draws["reads_frame"].any()), bool(draws["reads_closeness"].any())

    def is_for(self, hierarchy: Hierarchy) -> bool:
        """Tell whether the objects, their materials and the modes are still as they were."""
        return (
            hierarchy is self.hierarchy
            and revisions(self._materials) == self._material_revisions
            and registry.revision() == self._modes
        )

    def _still_valid(self) -> list[object]:
        """Return the objects' revisions, with None for those whose materials have been edited since."""
        valid = self.hierarchy.revisions
        if edited := changed_records(self._materials, self._material_revisions):
            unaffected = map(edited.isdisjoint, map(attrgetter("materials"), self.per_object))
            valid = [token if kept else None for token, kept in zip(valid, unaffected, strict=True)]
        return valid


def _draws_of(objects: list[T3DObject], z_sort: bool) -> list[ObjectDraws]:
    made: dict[object, ObjectDraws] = {}
    return [
        made.get(key := (obj.mesh, obj.materials, obj.mode, obj.attributes))
        or made.setdefault(key, ObjectDraws(obj, z_sort))
        for obj in objects
    ]


def _draw(shape: Shape, surface: Surface, z_sorted: bool) -> Instance:
    queue = Z_SORTED if z_sorted and not surface.see_through else surface.queue
    return Instance(
        DRAW,
        shape=shape.struct,
        surface=surface.struct,
        queue=queue,
        most_clusters=shape.topology.face_count if queue == Z_SORTED else shape.topology.cluster_count,
        reads_frame="frame" in surface.reads,
        reads_closeness="closeness" in surface.reads,
        fingerprint=(surface.fingerprint ^ shape.fingerprint) >> 1 if surface.see_through else 0,
        **shape.box,
    )


def _shapes_and_surfaces(obj: T3DObject, keep_order: bool) -> Iterator[tuple[Shape, Surface]]:
    if obj.mesh is None or obj.hidden:
        return
    half_strength = TRANSPARENT in obj.attributes and not obj.has_own_alpha
    for slot, material in enumerate(obj.slot_materials()):
        for part, mode in _parts(obj.mode or material.mode or _best_mode(obj.mesh, material)):
            for shape in shapes_of(obj.mesh, part, keep_order).get(slot, ()):
                yield shape, surface_of(material, mode, obj.mesh.colors is not None, half_strength)


def _best_mode(mesh: Mesh, material: Material) -> str:
    """Return the mode that shows all that a material has."""
    if not len(mesh.faces):
        return "wire" if len(mesh.segments) else "dots"
    return "environment_mapping" if material.environment else "phong_mapping_3d" if material.texture else "phong"


def _parts(mode_name: str) -> list[tuple[str, registry.Mode]]:
    """Return what a mode draws of a mesh. Segments have no sides to light, so a mode for faces leaves them to wire."""
    mode = registry.find_mode(mode_name)
    if mode.draws == "faces":
        return [("faces", mode), ("segments", registry.find_mode("wire"))]
    if mode.draws == "edges":
        return [("edges", mode), ("segments", mode)]
    return [("points", mode)] if mode.draws == "points" else []
