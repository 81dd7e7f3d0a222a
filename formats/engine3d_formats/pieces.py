"""Meshes cut up by material, for formats that give a mesh one material; and flattened, for those with no hierarchy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine3d import Material, Mesh, T3DObject, TWorld
from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.transforms import normal_matrix, transform_points


@dataclass(frozen=True, eq=False)
class Piece:
    """The faces, or the segments, or the bare points of a mesh that have one material."""

    slot: int
    """The material's index."""
    cells: Ints
    """Indices into `points`: three to a face, two to a segment, or one to a bare point."""
    points: Floats
    normals: Floats | None
    uvs: Floats | None
    colors: Floats | None

    @property
    def corners(self) -> int:
        """3 for faces, 2 for segments, 1 for bare points."""
        return int(self.cells.shape[1])

    def moved(self, matrix: Floats) -> "Piece":
        """Return the piece under a transform, with its faces the right way out even if that mirrors."""
        return replace(
            self,
            cells=self.cells[:, ::-1] if self.corners == 3 and np.linalg.det(matrix) < 0 else self.cells,
            points=transform_points(matrix, self.points),
            normals=None if self.normals is None else unit(self.normals @ normal_matrix(matrix).T),
        )

    def plain_colors(self, material: Material) -> Floats:
        """Return a colour for each point that stands for all of the material: a texture counts as its mean colour."""
        color = np.array(material.color)
        if material.texture is not None:
            step = 1 + min(material.texture.size) // 64
            color *= material.texture.pixels[::step, ::step, :3].mean(axis=(0, 1)) / 255
        return np.broadcast_to(color, self.points.shape) if self.colors is None else self.colors * color


def pieces_of(mesh: Mesh) -> list[Piece]:
    """Return a mesh's pieces, each with only the points that it uses."""
    kinds = [(mesh.faces, mesh.face_materials), (mesh.segments, mesh.segment_materials)]
    if not len(mesh.faces) and not len(mesh.segments):
        kinds = [(np.arange(len(mesh.points))[:, None], None)]
    pieces = []
    for cells, slots in kinds:
        for slot, rows in rows_by_value(np.zeros(len(cells), np.intp) if slots is None else slots):
            used, renumbered = used_points(cells[rows])
            normals, uvs, colors = (
                None if each is None else each[used] for each in (mesh.normals, mesh.uvs, mesh.colors)
            )
            pieces.append(Piece(slot, renumbered, mesh.points[used], normals, uvs, colors))
    return pieces


def flatten(world: TWorld, frame: float, hidden: bool = False) -> Iterator[tuple[T3DObject, Material, Piece]]:
    """Yield every object's pieces in world space, as at `frame`; with `hidden`, those of unseen objects too."""
    cut: dict[Mesh, list[Piece]] = {}
    for obj, mesh, matrix in world.placed(frame, hidden):
        if mesh not in cut:
            cut[mesh] = pieces_of(mesh)
        materials = obj.slot_materials()
        yield from ((obj, materials[piece.slot], piece.moved(matrix)) for piece in cut[mesh])


def used_points(cells: Ints) -> tuple[Ints, Ints]:
    """Return the points that the cells use, in order, and the cells as indices into that list."""
    used, renumbered = np.unique(cells, return_inverse=True)
    return used, renumbered.reshape(cells.shape)


def rows_by_value(values: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each distinct value with the rows that have it."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)
