"""Meshes as a file has them: their points, faces, materials, smoothing masks and UVs, checked and mended."""

import numpy as np

from engine3d import Attribute, Mesh, T3DObject
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.layout import SHADOW_FLAGS, Id
from engine3d_formats.dot_3ds.read_materials import Finish, Palette

_EDGE_FLAGS = 0x07  # which of the face's edges show
_FLAGS = {Attribute.INVISIBLE: Id.HIDDEN, **SHADOW_FLAGS}
_NO_FACES = np.empty((0, 4), np.uint16)

# A file may hold thousands of tiny meshes, and on those `argmax` and `count_nonzero` far outrun `max` and `all`.


class StoredMesh:
    """A mesh as the file has it: already in some pose, which its matrix undoes."""

    morphs = False
    """Whether a node gives it morph keys."""
    source: Ints
    """Which of its points each point of the engine's mesh is, once that has been made."""

    def __init__(self, owner: Chunk, chunk: Chunk, palette: Palette) -> None:
        self.name: str = owner.value
        self.chunk, self._attributes = chunk, Attribute.NONE
        for attribute, kind in _FLAGS.items():
            if owner.has(kind):
                self._attributes |= attribute
        self.points = _whole_list(chunk, Id.POINTS, 3)
        rows = chunk.get(Id.FACES, _NO_FACES)
        self.faces: Ints = rows[:, :3].astype(np.int32)
        self.flags: Ints = rows[:, 3]
        # Some exporters put the faces' children after them, not inside.
        holders = [*chunk.all(Id.FACES), chunk]
        if len(chunk.all(Id.POINTS)) > 1 or len(holders) > 2:
            raise chunk.error(f"mesh {self.name!r} has two lists of points or of faces")
        if len(rows) and (highest := _highest(self.faces)) >= len(self.points):
            raise chunk.error(f"a face of {self.name!r} uses point {highest}, but there are {len(self.points)}")
        for holder in holders:
            holder.report_unread()
        self.finishes, self.slots = self._materials(holders, palette)
        self.masks = self._masks(holders)
        if any(wires := [finish.material.mode == "wire" for finish in self.finishes]):
            hides_edges = (~self.flags[np.take(wires, self.slots)] & _EDGE_FLAGS).any()
            chunk.skipped("hiding of edges in wire meshes", bool(hides_edges))
        if np.count_nonzero(finite := np.isfinite(self.points)) < finite.size:
            self._drop_points(np.asarray(finite.all(axis=1)))
        self.uvs = self._uvs()

    def shown_by(self, mesh: Mesh) -> T3DObject:
        """Return one more object that shows the engine's version of this mesh."""
        return T3DObject(
            mesh,
            name=self.name,
            materials=tuple([finish.material for finish in self.finishes]),
            attributes=self._attributes,
        )

    def _drop_points(self, finite: Bools) -> None:
        kept = finite[self.faces].all(axis=1)
        self.chunk.skipped("faces whose points are not finite", int((~kept).sum()))
        self.faces, self.flags = self.faces[kept], self.flags[kept]
        self.slots, self.masks = self.slots[kept], self.masks[kept]
        # With no face left the points would count as a cloud; else only the used ones are kept.
        self.points = np.where(finite[:, None], self.points, 0) if kept.any() else self.points[:0]

    def _materials(self, holders: list[Chunk], palette: Palette) -> tuple[list[Finish], Ints]:
        slot_of, slots = {palette.default: 0}, np.zeros(len(self.faces), np.intp)
        for holder in holders:
            for group in holder.all(Id.MATERIAL_GROUP):
                if len(faces := group.value.faces):
                    if (highest := _highest(faces)) >= len(slots):
                        raise group.error(f"it names face {highest} of {self.name!r}, but there are {len(slots)}")
                    slots.put(faces, slot_of.setdefault(palette.find(group.value.name), len(slot_of)))
        counts = np.bincount(slots)
        finishes = [finish for finish, count in zip(slot_of, counts.tolist(), strict=False) if count]
        if len(finishes) > 1:
            return finishes, (np.cumsum(counts > 0) - 1)[slots]
        slots.fill(0)
        return finishes or [palette.default], slots

    def _masks(self, holders: list[Chunk]) -> Ints:
        masks = np.zeros(len(self.faces), np.int64)
        for holder in holders:
            if stored := holder.get(Id.SMOOTHING):
                count = min(len(stored) // 4, len(masks))
                masks[:count] = np.frombuffer(stored, "<u4", count)
                self.chunk.mended("lists of smoothing groups of the wrong length", len(stored) != 4 * len(masks))
                break
        if any(faceted := [finish.faceted for finish in self.finishes]):
            masks[np.take(faceted, self.slots)] = 0
        return masks

    def _uvs(self) -> Floats | None:
        if not len(uvs := _whole_list(self.chunk, Id.UVS, 2)):
            return None
        if len(uvs) != (count := len(self.points)):
            self.chunk.mended("lists of UVs of the wrong length")
            uvs = np.pad(uvs[:count], [(0, max(count - len(uvs), 0)), (0, 0)])
        sound = np.abs(uvs) < 1e20  # exporters leave anything at all in the UVs of unmapped points
        self.chunk.mended("UVs that are not numbers", junk := uvs.size - int(np.count_nonzero(sound)))
        return np.where(sound, uvs, 0) if junk else uvs


def _highest(indices: Ints) -> int:
    return int(indices.item(indices.argmax()))


def _whole_list(mesh: Chunk, kind: Id, width: int) -> Floats:
    if (chunk := mesh.first(kind)) is None:
        return np.empty((0, width), np.float32)
    values: Floats = chunk.value
    if chunk.end - chunk.start >= 8 + values.nbytes + 4 * width:
        raise chunk.error(f"it holds more than the {len(values)} rows that it counts")
    return values
