"""Meshes, in pieces that 16-bit counts can hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine3d import Mesh, Texture
from engine3d.maths.arrays import Bools, Floats, Ints, unit
from engine3d.maths.transforms import transform_points
from engine3d_formats.dot_3ds.chunks import pack
from engine3d_formats.dot_3ds.layout import EDGE_BITS, MOST, Id
from engine3d_formats.dot_3ds.smoothing import masks_from_normals
from engine3d_formats.pieces import Piece, rows_by_value, used_points

_FACES_AT_ONCE = 4 * MOST  # finding smoothing groups takes hundreds of bytes a face


def uv_lookups(textures: Sequence[Texture | None]) -> dict[int, tuple[int, bytes]]:
    """Return the UV set and the transform of each slot's texture that needs them baked into the mesh."""
    return {
        slot: (texture.uv_set, texture.transform.tobytes())
        for slot, texture in enumerate(textures)
        if texture and (texture.uv_set or texture.is_transformed)
    }


def mesh_chunks(
    mesh: Mesh, materials: Sequence[str], textures: Sequence[Texture | None], origin: Floats, world_from_local: Floats
) -> list[bytes]:
    """Return a mesh chunk for each piece of a mesh whose point `origin` is at its node, stored in the pose given."""
    shaded = mesh.with_normals()
    matrix = _storable(world_from_local, shaded.points - origin)
    names, slot_of = np.unique(materials, return_inverse=True)
    worn = np.zeros(len(mesh.faces), np.intp) if mesh.face_materials is None else mesh.face_materials
    slots = slot_of[worn]
    whole = Piece(0, shaded.faces, shaded.points, shaded.normals, shaded.uvs, hidden_edges=mesh.hidden_edges)
    if uv_lookups(textures) and (shaded.uvs is not None or shaded.second_uvs is not None):
        whole = _mapped(replace(whole, second_uvs=shaded.second_uvs), worn, textures)
    order = np.argsort(slots, kind="stable")
    blocks = np.split(order, range(_FACES_AT_ONCE, len(order), _FACES_AT_ONCE))
    return [chunk for rows in blocks for chunk in _chunks(whole.part(rows), slots[rows], names, origin, matrix)]


def _mapped(whole: Piece, slots: Ints, textures: Sequence[Texture | None]) -> Piece:
    """Return the faces with each one's UVs mapped for the texture in its slot."""
    corners = np.zeros((len(whole.cells), 3, 2), np.float32)
    for slot, rows in rows_by_value(slots):
        if (part := whole.part(rows).mapped_for(textures[slot])).uvs is not None:
            corners[rows] = part.uvs[part.cells]
    return whole.split(uvs=corners.reshape(-1, 2))


def _chunks(block: Piece, slots: Ints, names: NDArray[np.str_], origin: Floats, matrix: Floats) -> Iterator[bytes]:
    """Yield the mesh chunks for some faces, which are sorted by their slots."""
    assert block.normals is not None
    source, faces, masks = masks_from_normals(block.points, block.cells, block.normals, block.uvs)
    points = block.points[source] - origin
    stored = transform_points(matrix, points)
    for rows in _pieces(faces):
        used, corners = used_points(faces[rows])
        groups = [
            pack(Id.MATERIAL_GROUP, {"name": str(names[slot]), "faces": run})
            for slot, run in rows_by_value(slots[rows])
        ]
        smoothing = pack(Id.SMOOTHING, masks[rows].astype("<u4").tobytes())
        hidden = _diagonals(points[used], corners) if block.hidden_edges is None else block.hidden_edges[rows]
        parts = [
            pack(Id.POINTS, stored[used]),
            b"" if block.uvs is None else pack(Id.UVS, block.uvs[source[used]]),
            pack(Id.MESH_MATRIX, matrix[:3].T.ravel().tolist()),
            pack(Id.FACES, np.column_stack([corners, ~hidden @ EDGE_BITS]), *groups, smoothing),
        ]
        yield pack(Id.MESH, None, *parts)


def _storable(world_from_local: Floats, points: Floats) -> Floats:
    """Return the pose, as float32 holds it; or no pose, if it is mirrored or would round the mesh's shape away."""
    size = np.ptp(points, axis=0).max()
    reach = np.abs(transform_points(world_from_local, points)).max()
    thinnest = np.linalg.svd(world_from_local[:3, :3], compute_uv=False)[-1]
    if np.linalg.det(world_from_local) <= 0 or thinnest * size < 1e-4 * reach or not 1e-12 < thinnest < 1e12:
        return np.eye(4)
    return world_from_local.astype(np.float32).astype(np.float64)


def _pieces(faces: Ints) -> Iterator[Ints]:
    """Yield runs of rows, each as long as it can be with its faces and their points still countable."""
    order = np.arange(len(faces))
    while len(rows := order[:MOST]):
        first_uses = np.sort(np.unique(faces[rows], return_index=True)[1])
        count = first_uses[MOST] // 3 if len(first_uses) > MOST else len(rows)
        yield order[:count]
        order = order[count:]


def _diagonals(points: Floats, faces: Ints) -> Bools:
    """Guess which edges are the diagonals of quads: the longest edge of two faces that lie in one plane."""
    sides = points[np.roll(faces, -1, axis=1)] - points[faces]
    longest = np.einsum("fci,fci->fc", sides, sides).argmax(axis=1)
    rows = np.arange(len(faces))
    start, end = faces[rows, longest], faces[rows, (longest + 1) % 3]
    edges = np.minimum(start, end) * len(points) + np.maximum(start, end)
    order = np.argsort(edges)
    pairs = np.stack([order[:-1], order[1:]])[:, np.diff(edges[order]) == 0]
    normals = unit(np.cross(sides[:, 0], sides[:, 1]))
    halves = pairs[:, np.einsum("ij,ij->i", *normals[pairs]) > 0.9999].ravel()
    hidden = np.zeros(faces.shape, bool)
    hidden[halves, longest[halves]] = True
    return hidden
