"""The list of what to draw: which shape, with which surface, at which object's place."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.maths.arrays import Ints
from engine3d.modes import registry
from engine3d.pipeline.flatten.shapes import Shape, shapes_of
from engine3d.pipeline.flatten.surfaces import Surface, surface_of
from engine3d.pipeline.kernels import FRAGMENT_KERNELS, kernel
from engine3d.pipeline.layout import Z_SORTED
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.changes import Changes, revisions
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import TRANSPARENT, Z_BUFFER, T3DObject
from engine3d.scene.posing import Hierarchy

_NEEDS = {"transparency": 1, "frame": 2, "closeness": 4}


class ObjectDraws:
    """The `DRAW`s of an object, but for its row and its id. Objects that are alike share one."""

    __slots__ = ("materials", "parts", "rows")

    def __init__(self, obj: T3DObject, z_sort: bool) -> None:
        z_sorted = z_sort and not obj.attributes & (Z_BUFFER | TRANSPARENT)
        self.parts = list(_shapes_and_surfaces(obj, keep_order=z_sorted))
        """The shapes and surfaces that the rows refer to, and that must live as long."""
        self.rows = b"".join([_draw(*pair, z_sorted).bytes.data for pair in self.parts])
        self.materials = obj.materials


class DrawList:
    """A world's objects as a table of `DRAW`s. It never changes, and holds nothing that does when they merely move."""

    def __init__(self, hierarchy: Hierarchy, z_sort: bool, earlier: "DrawList | None", edited: list[int]) -> None:
        """Take what can be taken from `earlier`: not the objects' rows that are `edited`, by its own numbering."""
        self.hierarchy, self.z_sort, self._modes = hierarchy, z_sort, registry.revision()
        valid = earlier.hierarchy.revisions.copy() if earlier else []
        for row in edited:
            valid[row] = None
        changes = Changes(valid, hierarchy.revisions)
        fresh = _draws_of([hierarchy.objects[row] for row in changes.fresh], z_sort)
        self.per_object: list[ObjectDraws] = changes.list(earlier.per_object if earlier else [], fresh)
        middle, old_counts = self.per_object[changes.middle], earlier._counts if earlier else np.empty((0, 2), np.intp)
        self._counts: Ints = changes.array(old_counts, [(len(each.parts), len(each.materials)) for each in fresh])
        """How many draws, and how many materials, each object has."""

        self._materials: list[Material] = earlier._materials.copy() if earlier else []
        self._material_revisions: list[object] = earlier._material_revisions.copy() if earlier else []
        replaced, materials = changes.replaced(old_counts[:, 1]), [one for each in middle for one in each.materials]
        self._materials[replaced], self._material_revisions[replaced] = materials, revisions(materials)

        old, replaced = earlier.draws if earlier else np.empty(0, DRAW), changes.replaced(old_counts[:, 0])
        head, tail = (part.view(np.uint8).data for part in (old[: replaced.start], old[replaced.stop :]))
        draws = np.frombuffer(bytearray().join([head, *(each.rows for each in middle), tail]), DRAW)
        self.draws: NDArray[Any] = draws
        self.object_rows = np.arange(len(self._counts)).repeat(self._counts[:, 0])
        draws["object"], draws["id"] = self.object_rows, hierarchy.ids[self.object_rows]
        self.cluster_starts = cluster_starts(draws)
        needs = np.bitwise_or.reduce(draws["needs"])
        self.see_through, self.reads_frame, self.reads_closeness = (bool(needs & bit) for bit in _NEEDS.values())

    @classmethod
    def of(cls, hierarchy: Hierarchy, z_sort: bool, earlier: "DrawList | None") -> "DrawList":
        """Return `earlier` if the objects, their materials and the modes are still as they were, else a new list."""
        if earlier is None or earlier._modes != registry.revision():
            return cls(hierarchy, z_sort, None, [])
        tokens = revisions(earlier._materials)
        if tokens == earlier._material_revisions:
            return earlier if hierarchy is earlier.hierarchy else cls(hierarchy, z_sort, earlier, [])
        owners = np.arange(len(earlier._counts)).repeat(earlier._counts[:, 1])
        return cls(hierarchy, z_sort, earlier, owners[Changes(earlier._material_revisions, tokens).fresh].tolist())


def cluster_starts(draws: NDArray[Any]) -> Ints:
    """Return how many clusters binning can make of the draws before each one, and then of them all."""
    starts = np.zeros(len(draws) + 1, np.int64)
    draws["most_clusters"].cumsum(out=starts[1:])
    return starts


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
        fragment_kernel=kernel(FRAGMENT_KERNELS[queue]) if queue in FRAGMENT_KERNELS else 0,
        most_clusters=shape.topology.face_count if queue == Z_SORTED else shape.topology.cluster_count,
        needs=sum(_NEEDS.get(name, 0) for name in surface.reads) | _NEEDS["transparency"] * surface.see_through,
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
