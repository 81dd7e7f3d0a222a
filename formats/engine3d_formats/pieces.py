"""Meshes cut up by material, for formats that give a mesh one material; and flattened, for those with no hierarchy."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from engine3d import Material, Mesh, Rig, T3DObject, Texture, TWorld
from engine3d.maths.arrays import Bools, Floats, Ints, sealed, unit
from engine3d.maths.transforms import mirrors, normal_matrix, transform_points
from engine3d.maths.welding import first_alike
from engine3d.scene.balls import scale_of_balls
from engine3d.scene.face_colors import corner_colors
from engine3d.scene.mesh import CREASE_ANGLE, LARGEST, POINT_ARRAYS
from engine3d.scene.normals import crease_normals
from engine3d_formats.frames import origin_for
from engine3d_formats.rigs import joined_rigs
from engine3d_formats.target import Target

_ROWS_IN_CACHE = 1 << 14
FILLERS: dict[str, float | tuple[float, ...]] = {
    "normals": (0, 0, 0),
    "uvs": (0, 0),
    "colors": (1, 1, 1),
    "alphas": 1,
    "second_uvs": (0, 0),
    "tangents": (0, 0, 0, 0),
    "sizes": 0,
}
"""For each of a mesh's `POINT_ARRAYS`, the row of a point that has none."""


@dataclass(frozen=True, eq=False)
class Piece:
    """The faces, or the segments, or the bare points of a mesh that have one material."""

    slot: int
    """The material's index."""
    cells: Ints
    """Indices into `points`: three to a face, two to a segment, or one to a bare point."""
    points: Floats
    normals: Floats | None = None
    uvs: Floats | None = None
    colors: Floats | None = None
    alphas: Floats | None = None
    second_uvs: Floats | None = None
    tangents: Floats | None = None
    sizes: Floats | None = None
    _: KW_ONLY
    rig: Rig | None = None
    hidden_edges: Bools | None = None
    """As a mesh's: a row for each face."""

    @property
    def arrays(self) -> dict[str, Any]:
        """Those of the `POINT_ARRAYS` that it has."""
        return {field: rows for field in POINT_ARRAYS if (rows := getattr(self, field)) is not None}

    @property
    def corners(self) -> int:
        """3 for faces, 2 for segments, 1 for bare points."""
        return int(self.cells.shape[1])

    def mesh(self, **fields: Any) -> Mesh:
        """Return the piece as a mesh of its own, which checks it."""
        faces, segments = (self.cells if self.corners == corners else () for corners in (3, 2))
        others: dict[str, Any] = {"rig": self.rig, "hidden_edges": self.hidden_edges}
        return Mesh(self.points, faces, segments=segments, **self.arrays, **others, **fields)

    def moved(self, matrix: Floats) -> "Piece":
        """Return the piece under a transform, with no rig, and its faces the right way out even if that mirrors."""
        return replace(
            self._turned_over() if self.corners == 3 and mirrors(matrix) else self,
            rig=None,
            points=transform_points(matrix, self.points),
            normals=None if self.normals is None else unit(self.normals @ normal_matrix(matrix).T),
            tangents=None if self.tangents is None else _moved_tangents(self.tangents, matrix),
            sizes=None if self.sizes is None else self.sizes * scale_of_balls(matrix),
        )

    def _turned_over(self) -> "Piece":
        hidden = None if self.hidden_edges is None else self.hidden_edges[:, [1, 0, 2]]
        return replace(self, cells=self.cells[:, ::-1], hidden_edges=hidden)

    def mapped_for(self, texture: Texture | None) -> "Piece":
        """Return the piece with `uvs` that show a texture in its place without the help of its set or transform."""
        if texture is None:
            return self
        uvs = self.second_uvs if texture.uv_set and self.second_uvs is not None else self.uvs
        if uvs is not None and texture.is_transformed:
            uvs = (uvs @ texture.transform[:, :2].T + texture.transform[:, 2]).clip(-LARGEST, LARGEST)
        return self if uvs is self.uvs else replace(self, uvs=uvs)

    def picked(self, used: Ints, cells: Ints) -> "Piece":
        """Return a piece of the points `used`, with its cells as `cells` over those."""
        others = {field: rows.take(used, axis=0) for field, rows in self.arrays.items()}
        rig = self.rig and self.rig.picked(used)
        return replace(self, cells=cells, points=self.points.take(used, axis=0), **others, rig=rig)

    def rows(self, rows: Ints | slice) -> "Piece":
        """Return some of the cells, with all the points."""
        hidden = None if self.hidden_edges is None else self.hidden_edges[rows]
        return replace(self, cells=self.cells[rows], hidden_edges=hidden)

    def part(self, rows: Ints | slice = slice(None), slot: int = 0) -> "Piece":
        """Return some of the cells, with only the points that they use, as a piece of that material."""
        some = self.rows(rows)
        return replace(some.picked(*used_points(some.cells)), slot=slot)

    def split(self, **of_corners: Any) -> "Piece":
        """Return the piece with arrays, such as `uvs`, that are given as a row for each corner of each cell.

        The points keep their indices. Where the corners at a point differ, copies of it follow the others.
        """
        if not of_corners or not len(self.cells):
            return self
        corners, count = self.cells.flatten(), len(self.points)
        corner_of = np.zeros(count, np.intp)
        corner_of[corners] = np.arange(len(corners))
        tables = (values.astype("f4", copy=False).reshape(len(corners), -1) for values in of_corners.values())
        bits = [column for table in tables for column in table.view("i4").T]
        apart = np.flatnonzero(np.logical_or.reduce([column[corner_of][corners] != column for column in bits]))
        firsts, copies = used_points(first_alike(corners[apart], *(column[apart] for column in bits)))
        used, corner_of = np.append(np.arange(count), corners[apart[firsts]]), np.append(corner_of, apart[firsts])
        corners[apart] = count + copies
        arrays = {field: values[corner_of] for field, values in of_corners.items()}
        return replace(self.picked(used, corners.reshape(self.cells.shape)), **arrays)

    def shaded(self, crease_angle: float) -> "Piece":
        """Return faces with a normal at every point: where there is none, or it is zero, one made by the angle."""
        if self.corners < 3 or (self.normals is not None and _nonzero(self.normals).all()):
            return self
        mesh = self.mesh()
        used, faces, made = crease_normals(mesh.points, mesh.faces, crease_angle)
        piece = self.picked(used, faces)
        given = made if piece.normals is None else piece.normals
        return replace(piece, normals=np.where(_nonzero(given)[:, None], given, made))

    def plain_colors(self, material: Material) -> Floats:
        """Return a colour for each point that stands for all of the material: a texture counts as its mean colour."""
        color = np.array(material.color)
        if material.texture is not None:
            step = 1 + min(material.texture.size) // 64
            color *= material.texture.pixels[::step, ::step, :3].mean(axis=(0, 1)) / 255
        return np.broadcast_to(color, self.points.shape) if self.colors is None else self.colors * color


def z_up(vectors: Floats) -> Floats:
    """Return the points or normals of a Y-up file as ours. Those in float32 stay so."""
    turned = np.empty(vectors.shape, np.result_type(vectors, np.float32))
    # As the complex number y + iz, the quarter turn is one multiplication: twice as fast as moving the columns.
    y_and_z = turned[:, 1:].view(np.result_type(turned, np.complex64))[:, 0]
    with np.errstate(invalid="ignore"):  # an infinity spoils only its own row
        for start in range(0, len(vectors), _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            turned[rows] = vectors[rows]
            y_and_z[rows] *= 1j
    return sealed(turned)


def _moved_tangents(tangents: Floats, matrix: Floats) -> Floats:
    return np.column_stack([unit(tangents[:, :3] @ matrix[:3, :3].T), tangents[:, 3] * (-1 if mirrors(matrix) else 1)])


def _nonzero(vectors: Floats) -> Bools:
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors) > 0)


def pieces_of(mesh: Mesh, shaded: bool = False) -> list[Piece]:
    """Return a mesh's pieces, each with only the points that it uses. If `shaded`, all faces come with normals."""
    mesh = mesh.with_normals() if shaded and len(mesh.faces) else mesh.without_rest()
    kinds = [(mesh.faces, mesh.face_materials), (mesh.segments, mesh.segment_materials)]
    if mesh.is_cloud:
        kinds = [(np.arange(len(mesh.points))[:, None], None)]
    pieces = []
    for cells, slots in kinds:
        whole = Piece(0, cells, mesh.points, **{field: getattr(mesh, field) for field in POINT_ARRAYS}, rig=mesh.rig)
        whole = replace(whole, normals=None, tangents=None) if whole.corners == 2 else whole
        if whole.corners == 3:
            whole = replace(whole, hidden_edges=mesh.hidden_edges).split(**corner_colors(mesh))
        groups = rows_by_value(np.zeros(len(cells), np.intp) if slots is None else slots)
        pieces += [whole.part(rows, slot) for slot, rows in groups]
    return pieces


def joined(pieces: Sequence[Piece], crease_angle: float = CREASE_ANGLE, name: str = "") -> Mesh:
    """Return one mesh of one or more pieces. An array that only some of them have is made up for the others."""
    if any(piece.normals is not None for piece in pieces):
        pieces = [piece.shaded(crease_angle) for piece in pieces]
    meshes = [piece.mesh(crease_angle=crease_angle, name=name) for piece in pieces]
    if len(meshes) == 1 and not pieces[0].slot:
        return meshes[0]
    sizes, slots = [len(mesh.points) for mesh in meshes], [piece.slot for piece in pieces]
    arrays: dict[str, Any] = {}
    for field, filler in FILLERS.items():
        given = [getattr(mesh, field) for mesh in meshes]
        if any(each is not None for each in given):
            parts = zip(given, sizes, strict=True)
            arrays[field] = np.concatenate(
                [np.full((size, *np.shape(filler)), filler) if each is None else each for each, size in parts]
            )
    if any(mesh.hidden_edges is not None for mesh in meshes):
        hidden = [
            np.zeros(mesh.faces.shape, bool) if mesh.hidden_edges is None else mesh.hidden_edges for mesh in meshes
        ]
        arrays["hidden_edges"] = np.concatenate(hidden)
    arrays["rig"] = joined_rigs([mesh.rig for mesh in meshes], sizes)
    for field, materials in (("faces", "face_materials"), ("segments", "segment_materials")):
        cells = [getattr(mesh, field) + start for mesh, start in zip(meshes, np.cumsum([0, *sizes]), strict=False)]
        arrays[field] = np.concatenate(cells)
        arrays[materials] = np.repeat(slots, list(map(len, cells))) if any(slots) else None
    return Mesh(np.concatenate([mesh.points for mesh in meshes]), **arrays, crease_angle=crease_angle, name=name)


def unposed(world: TWorld, frame: float, hidden: bool = False) -> dict[T3DObject, Mesh]:
    """Return the objects that `world.placed` yields, with their meshes at rest, which take no work."""
    shown = zip(world.objects, world.pose(frame).visible.tolist(), strict=True)
    return {obj: obj.mesh for obj, visible in shown if obj.mesh is not None and (visible or hidden)}


def flatten(
    world: TWorld, frame: float, hidden: bool = False, shaded: bool = False
) -> Iterator[tuple[T3DObject, Material, Piece]]:
    """Yield every object's pieces in world space, as at `frame`; with `hidden`, those of unseen objects too.

    Each is `mapped_for` its material's texture.
    """
    cut: dict[Mesh, list[Piece]] = {}
    for obj, mesh, matrix in world.placed(frame, hidden):
        pieces, materials = cut.get(mesh) or pieces_of(mesh, shaded), obj.slot_materials()
        if not obj.deforms:  # a posed mesh never comes again
            cut[mesh] = pieces
        for piece in pieces:
            material = materials[piece.slot]
            yield obj, material, piece.mapped_for(material.texture).moved(matrix)


def flatten_near_origin(world: TWorld, target: Target) -> Iterator[tuple[T3DObject, Material, Piece]]:
    """Flatten a world for a float32 format. One that lies too far out for that is moved, and the offset reported."""
    origin = origin_for(bounds := world.bounds(target.frame))
    if bounds is not None and not np.abs(bounds - origin).max() <= LARGEST:
        raise target.error("this world is too large for the 32 bits that the format has for a coordinate")
    if origin.any():
        target.report.note(f"moved near the origin to keep its precision: add {tuple(origin.tolist())} to put it back")
    for obj, material, piece in flatten(world, target.frame):
        yield obj, material, replace(piece, points=piece.points - origin)


def used_points(cells: Ints) -> tuple[Ints, Ints]:
    """Return the points that the cells use, in order, and the cells as indices into that list."""
    if not cells.size or (span := int(cells.max()) - (low := int(cells.min())) + 1) > 8 * cells.size:
        used, renumbered = np.unique(cells, return_inverse=True)
        return used, renumbered.reshape(cells.shape)
    # Marking the points in a table is many times faster than sorting, unless they are few and far between.
    is_used, from_low = np.zeros(span, bool), cells - low if low else cells
    is_used[from_low] = True
    return np.flatnonzero(is_used) + low, (np.cumsum(is_used) - 1)[from_low]


def rows_by_value(values: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each distinct value with the rows that have it."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)
