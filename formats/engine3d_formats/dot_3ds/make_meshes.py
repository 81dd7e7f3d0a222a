"""From stored meshes to the engine's. A numpy call costs more than a small mesh's work, so meshes share calls."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine3d import Mesh
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.transforms import transform_points
from engine3d_formats.dot_3ds.layout import EDGE_BITS, Id
from engine3d_formats.dot_3ds.read_meshes import StoredMesh
from engine3d_formats.dot_3ds.smoothing import normals_from_masks
from engine3d_formats.pieces import used_points

_WRAP_U, _WRAP_V = 0x08, 0x10  # the flags of a face that lies across the seam of U, of V
_HIDDEN_BY_FLAGS = np.arange(8)[:, None] & EDGE_BITS == 0
_NO_POSE = tuple(np.eye(4, 3).ravel().tolist())
_ROWS_AT_ONCE = 1 << 14  # points and faces: enough to share numpy's calls, few enough to stay in the cache


def make_local(placed: Iterable[StoredMesh]) -> set[StoredMesh]:
    """Take meshes' points out of their stored pose. Return the meshes for which that can be done."""
    poses = {mesh: mesh.chunk.get(Id.MESH_MATRIX, _NO_POSE) for mesh in placed}
    posed = [mesh for mesh, pose in poses.items() if pose != _NO_POSE]
    matrices = np.tile(np.eye(4), (len(posed), 1, 1))
    matrices[:, :3] = np.reshape([poses[mesh] for mesh in posed], (-1, 4, 3)).swapaxes(1, 2)
    determinants, volumes = np.linalg.det(matrices), np.linalg.norm(matrices[:, :3, :3], axis=1).prod(axis=1)
    sound = np.isfinite(matrices).all(axis=(1, 2)) & (np.abs(determinants) > 1e-9 * volumes)
    inverses = np.linalg.inv(matrices[sound])
    inverses[:, 0] *= np.sign(determinants[sound, None])  # the keyframer leaves the mirror out of its own transform
    for row, local_from_stored in zip(np.flatnonzero(sound).tolist(), inverses, strict=True):
        posed[row].points = transform_points(local_from_stored, posed[row].points)
    return poses.keys() - (posed[row] for row in np.flatnonzero(~sound))


def make_meshes(meshes: Sequence[StoredMesh]) -> dict[StoredMesh, Mesh]:
    """Return the engine's mesh for each stored one. Editors leave unused points anywhere, and those are dropped."""
    made = {}
    for batch in _batches(meshes):
        for mesh, shape in zip(batch, _shapes(batch), strict=True):
            with mesh.chunk.blamed():
                made[mesh] = _mesh(mesh, *shape)
    return made


def _batches(meshes: Iterable[StoredMesh]) -> Iterator[list[StoredMesh]]:
    """Yield the meshes in batches, in each of which either all get normals or none does."""
    waiting: dict[bool, list[StoredMesh]] = {False: [], True: []}
    rows = {False: 0, True: 0}
    for mesh in meshes:
        waiting[smooth := _is_smooth(mesh)].append(mesh)
        rows[smooth] += len(mesh.points) + len(mesh.faces)
        if rows[smooth] >= _ROWS_AT_ONCE:
            yield waiting[smooth]
            waiting[smooth], rows[smooth] = [], 0
    yield from filter(None, waiting.values())


def _is_smooth(mesh: StoredMesh) -> bool:
    # Without normals, faces that lie in one plane would stay smooth as a morph folds them.
    return bool(np.count_nonzero(mesh.masks) or (mesh.morphs and len(mesh.faces)))


def _shapes(batch: list[StoredMesh]) -> list[tuple[Ints, Ints, Floats | None]]:
    """Return (source, faces, normals) for each mesh. They are joined into one, worked on together, and cut apart."""
    point_starts = np.cumsum([0, *(len(mesh.points) for mesh in batch)])
    face_starts = np.cumsum([0, *(len(mesh.faces) for mesh in batch)])
    face_counts, normals = np.diff(face_starts), None
    faces = np.concatenate([mesh.faces for mesh in batch]) + point_starts[:-1].repeat(face_counts)[:, None]
    if _is_smooth(batch[0]):
        points, masks = np.concatenate([mesh.points for mesh in batch]), np.concatenate([mesh.masks for mesh in batch])
        try:
            source, faces, normals = normals_from_masks(points, faces, masks)
        except ValueError as error:
            if len(batch) > 1:  # one at a time, to name the mesh at fault
                return [shape for mesh in batch for shape in _shapes([mesh])]
            raise batch[0].chunk.error(str(error)) from None
        normals = normals.astype(np.float32)
    else:
        source, faces = used_points(faces)

    owners = np.searchsorted(point_starts, source, "right") - 1
    if normals is not None and (owners[1:] < owners[:-1]).any():  # some new points came after those of later meshes
        order = np.argsort(owners, kind="stable")
        owners, source, faces, normals = owners[order], source[order], np.argsort(order)[faces], normals[order]
    new_starts = np.searchsorted(owners, np.arange(len(batch) + 1))
    source = source - point_starts[owners]
    faces = (faces - new_starts[:-1].repeat(face_counts)[:, None]).astype(np.int32)
    return [
        (source[own], faces[own_faces], None if normals is None else normals[own])
        for own, own_faces in zip(_slices(new_starts), _slices(face_starts), strict=True)
    ]


def _slices(starts: Ints) -> Iterator[slice]:
    return map(slice, starts[:-1].tolist(), starts[1:].tolist())


def _mesh(stored: StoredMesh, source: Ints, faces: Ints, normals: Floats | None) -> Mesh:
    if not len(faces):
        source = np.arange(len(stored.points))
    uvs = None if stored.uvs is None else stored.uvs.take(source, axis=0)
    if uvs is not None and (moved := _moved_uvs(stored, uvs, faces)):
        copied, faces, uvs = moved
        source, normals = source[copied], None if normals is None else normals[copied]
    stored.source = source
    points, slots = stored.points.take(source, axis=0), stored.slots if len(stored.finishes) > 1 else None
    hidden = _hidden_edges(stored.flags)
    return Mesh(
        points, faces, normals, uvs, hidden_edges=hidden, face_materials=slots, crease_angle=0.0, name=stored.name
    )


def _hidden_edges(flags: Ints) -> Bools | None:
    """Exporters that know nothing of edges hide them all, or show them all."""
    shown = flags & 7
    return _HIDDEN_BY_FLAGS.take(shown, axis=0) if shown.tobytes().strip(b"\0\7") else None


def _moved_uvs(stored: StoredMesh, uvs: Floats, faces: Ints) -> tuple[Ints, Ints, Floats] | None:
    """Apply the seams' flags and the maps' transforms. Return (source, faces, uvs), or None if there are none."""
    placings = [finish.uv_matrix for finish in stored.finishes]
    if not np.count_nonzero(stored.flags & (_WRAP_U | _WRAP_V)) and all(each is None for each in placings):
        return None
    corners, seams = uvs[faces], (stored.flags[:, None] & (_WRAP_U, _WRAP_V)) > 0
    low, span = corners.min(axis=1, keepdims=True), np.ptp(corners, axis=1, keepdims=True)
    # A face that spans the whole image is no seam, whatever its flags say.
    wrapped = seams[:, None] & (span > 0.5) & (span < 0.999) & (corners < low + span / 2)
    variants = stored.slots[:, None] * 4 + wrapped @ (1, 2)
    _, first, split = np.unique(variants * len(uvs) + faces, return_index=True, return_inverse=True)
    matrices = np.array([np.eye(2, 3) if each is None else each for each in placings])[stored.slots[first // 3]]
    unwrapped = (corners + wrapped).reshape(-1, 2)[first]
    moved = np.einsum("nij,nj->ni", matrices[..., :2], unwrapped) + matrices[..., 2]
    return faces.ravel()[first], split.reshape(-1, 3), moved
