"""Meshes: their faces, materials and UVs, and the way back from stored points to local ones."""

from functools import cached_property

import numpy as np

from engine3d import Attribute, Mesh, T3DObject
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.transforms import transform_points
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.layout import Id
from engine3d_formats.dot_3ds.read_materials import Finish, Palette
from engine3d_formats.dot_3ds.smoothing import normals_from_masks
from engine3d_formats.pieces import used_points

_EDGE_FLAGS = 0x07  # which of the face's edges show
_WRAP_FLAGS = np.array([0x08, 0x10])  # the face lies across the seam of U, of V


class StoredMesh:
    """A mesh as the file has it: already in some pose, which its matrix undoes."""

    def __init__(self, owner: Chunk, chunk: Chunk, palette: Palette) -> None:
        self.name: str = owner.value
        self._chunk, self._hidden = chunk, owner.has(Id.HIDDEN)
        self._points = _whole_list(chunk, Id.POINTS, 3)
        self._faces = chunk.get(Id.FACES, np.empty((0, 4), np.uint16))
        if len(chunk.all(Id.POINTS)) > 1 or len(chunk.all(Id.FACES)) > 1:
            raise chunk.error(f"mesh {self.name!r} has two lists of points or of faces")
        if len(self._faces) and (highest := self._faces[:, :3].max()) >= len(self._points):
            raise chunk.error(f"a face of {self.name!r} uses point {highest}, but there are {len(self._points)}")
        # Some exporters put the faces' children after them, not inside.
        self._face_holders = [*chunk.all(Id.FACES), chunk]
        for holder in self._face_holders:
            holder.report_unread()
        self._finishes, self._slots = self._materials(palette)
        self._masks = self._read_masks()
        wired = np.array([finish.material.mode == "wire" for finish in self._finishes])[self._slots]
        chunk.skipped("hiding of edges in wire meshes", bool((~self._faces[wired, 3] & _EDGE_FLAGS).any()))
        if not (finite := np.asarray(np.isfinite(self._points).all(axis=1))).all():
            self._drop_points(finite)

    def _drop_points(self, finite: Bools) -> None:
        kept = finite[self._faces[:, :3]].all(axis=1)
        self._chunk.skipped("faces whose points are not finite", int((~kept).sum()))
        self._faces, self._slots, self._masks = self._faces[kept], self._slots[kept], self._masks[kept]
        # With no face left the points would count as a cloud; else only the used ones are kept.
        self._points = np.where(finite[:, None], self._points, 0) if kept.any() else self._points[:0]

    def as_stored(self) -> T3DObject:
        """Return an object that shows the points just where the file has them."""
        return self._object(self._mesh(self._points))

    def instance(self) -> T3DObject | None:
        """Return one more object that shares the mesh in local coordinates; None if the matrix cannot be undone."""
        return None if self._local is None else self._object(self._local)

    def _object(self, mesh: Mesh) -> T3DObject:
        return T3DObject(
            mesh,
            name=self.name,
            materials=[finish.material for finish in self._finishes],
            attributes=Attribute.INVISIBLE if self._hidden else Attribute.NONE,
        )

    @cached_property
    def _local(self) -> Mesh | None:
        matrix = np.eye(4)
        matrix[:3] = np.reshape(self._chunk.get(Id.MESH_MATRIX, np.eye(4, 3)), (4, 3)).T
        if np.array_equal(matrix, np.eye(4)):
            return self._mesh(self._points)
        determinant = np.linalg.det(matrix)
        if not (np.isfinite(matrix).all() and abs(determinant) > 1e-9 * np.linalg.norm(matrix[:3, :3], axis=0).prod()):
            return None
        local_from_stored = np.linalg.inv(matrix)
        local_from_stored[0] *= np.sign(determinant)  # the keyframer leaves the mirror out of its own transform
        return self._mesh(transform_points(local_from_stored, self._points))

    def _mesh(self, points: Floats) -> Mesh:
        faces, uvs, normals, masks = self._faces[:, :3], self._uvs(), None, self._masks
        with self._chunk.blamed():
            if masks.any():
                source, faces, normals = normals_from_masks(points, faces, masks)
            elif len(faces):  # editors leave unused points anywhere, and those would count in the bounds
                source, faces = used_points(faces)
            else:
                source = np.arange(len(points))
            points, uvs = points[source], None if uvs is None else uvs[source]
            if uvs is not None and (moved := self._moved_uvs(uvs, faces)):
                source, faces, uvs = moved
                points, normals = points[source], None if normals is None else normals[source]
            slots = self._slots if len(self._finishes) > 1 else None
            return Mesh(points, faces, normals, uvs, face_materials=slots, crease_angle=0, name=self.name)

    def _materials(self, palette: Palette) -> tuple[list[Finish], Ints]:
        slot_of, slots = {palette.default: 0}, np.zeros(len(self._faces), np.intp)
        for group in (group for holder in self._face_holders for group in holder.all(Id.MATERIAL_GROUP)):
            if len(faces := group.value.faces):
                if faces.max() >= len(slots):
                    raise group.error(f"it names face {faces.max()} of {self.name!r}, but there are {len(slots)}")
                slots[faces] = slot_of.setdefault(palette.find(group.value.name), len(slot_of))
        used = np.bincount(slots, minlength=len(slot_of)) > 0
        finishes = [finish for finish, slot in slot_of.items() if used[slot]]
        return finishes or [palette.default], (np.cumsum(used) - 1)[slots]

    def _read_masks(self) -> Ints:
        masks = np.zeros(len(self._faces), np.int64)
        if stored := next((data for holder in self._face_holders if (data := holder.get(Id.SMOOTHING))), None):
            count = min(len(stored) // 4, len(masks))
            masks[:count] = np.frombuffer(stored, "<u4", count)
            self._chunk.mended("lists of smoothing groups of the wrong length", len(stored) != 4 * len(masks))
        masks[np.array([finish.faceted for finish in self._finishes])[self._slots]] = 0
        return masks

    def _uvs(self) -> Floats | None:
        if not len(stored := _whole_list(self._chunk, Id.UVS, 2)):
            return None
        uvs = np.zeros((len(self._points), 2), np.float32)
        uvs[: len(stored)] = stored[: len(uvs)]
        self._chunk.mended("lists of UVs of the wrong length", len(stored) != len(uvs))
        junk = ~(np.abs(uvs) < 1e20)  # exporters leave anything at all in the UVs of unmapped points
        self._chunk.mended("UVs that are not numbers", int(junk.sum()))
        uvs[junk] = 0
        return uvs

    def _moved_uvs(self, uvs: Floats, faces: Ints) -> tuple[Ints, Ints, Floats] | None:
        """Apply the seams' flags and the maps' transforms. Return (source, faces, uvs), or None if there are none."""
        seams = (self._faces[:, 3:] & _WRAP_FLAGS) > 0
        if not seams.any() and all(finish.uv_matrix is None for finish in self._finishes):
            return None
        corners = uvs[faces]
        low, span = corners.min(axis=1, keepdims=True), np.ptp(corners, axis=1, keepdims=True)
        # A face that spans the whole image is no seam, whatever its flags say.
        wrapped = seams[:, None] & (span > 0.5) & (span < 0.999) & (corners < low + span / 2)
        variants = self._slots[:, None] * 4 + wrapped @ (1, 2)
        _, first, split = np.unique(variants * len(uvs) + faces, return_index=True, return_inverse=True)
        matrices = np.array([np.eye(2, 3) if each.uv_matrix is None else each.uv_matrix for each in self._finishes])
        matrices, unwrapped = matrices[self._slots[first // 3]], (corners + wrapped).reshape(-1, 2)[first]
        moved = np.einsum("nij,nj->ni", matrices[..., :2], unwrapped) + matrices[..., 2]
        return faces.ravel()[first], split.reshape(-1, 3), moved


def _whole_list(mesh: Chunk, kind: Id, width: int) -> Floats:
    if (chunk := mesh.first(kind)) is None:
        return np.empty((0, width), np.float32)
    values: Floats = chunk.value
    if chunk.end - chunk.start >= 8 + values.nbytes + 4 * width:
        raise chunk.error(f"it holds more than the {len(values)} rows that it counts")
    return values
