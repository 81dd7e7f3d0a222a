"""Inserts that show only what lies within a boundary, or outside it.

Faces and segments are split wherever a side of the boundary may cross them. Each piece is then wholly in or out.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from ezdxf.entities.insert import Insert
from ezdxf.math import BoundingBox2d, Vec3
from ezdxf.xclip import XClip

from engine3d import Mesh
from engine3d.maths.arrays import Bools, Floats
from engine3d.maths.clipping import split
from engine3d.maths.transforms import transform_points
from engine3d_formats.dot_dxf.parts import Primitives, mesh_of
from engine3d_formats.dot_dxf.sketch import Pen


@dataclass(frozen=True, eq=False)
class Window:
    """A boundary in a block's XY plane."""

    outline: Floats
    is_inverted: bool
    from_mesh: Floats = field(default_factory=lambda: np.eye(4))
    """The matrix into that block's space, from the space of what is clipped."""

    def seen_from(self, block_from_inner: Floats) -> "Window":
        """Return the same boundary, for a block that is inserted in this one."""
        return replace(self, from_mesh=self.from_mesh @ block_from_inner)

    def clipped(self, mesh: Mesh) -> Mesh:
        """Return what shows of a mesh: the mesh itself, if all of it does."""
        if mesh.is_cloud:
            shows = self._shows(mesh.points)
            colors = None if mesh.colors is None else mesh.colors[shows]
            return mesh if shows.all() else mesh.replace(points=mesh.points[shows], colors=colors)
        pieces = [self._split(cells) for cells in _cells_of(mesh)]
        faces, segments = (each.picked(self._shows(each.corners.mean(axis=1))) for each in pieces)
        if len(faces.pens) + len(segments.pens) == sum(len(each.pens) for each in pieces):
            return mesh
        slots = np.concatenate([faces.pens, segments.pens]) if mesh.material_count > 1 else None
        return mesh_of(faces, segments, slots, mesh.name)

    def _flat(self, points: Floats) -> Floats:
        return transform_points(self.from_mesh, points.reshape(-1, 3)).reshape(points.shape)[..., :2]

    def _sides(self) -> Floats:
        return np.stack([self.outline, np.roll(self.outline, -1, axis=0)], axis=1)

    def _shows(self, points: Floats) -> Bools:
        """The even-odd rule: count the sides that a ray towards -X crosses."""
        (x, y), shows = self._flat(points).T, np.full(len(points), self.is_inverted)
        for (x0, y0), (x1, y1) in self._sides().tolist():
            if y0 != y1:
                shows ^= ((y0 > y) != (y1 > y)) & (x > x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return shows

    def _split(self, cells: Primitives) -> Primitives:
        # In their own order, the sides of a curve would cut the same slivers again and again.
        for side in np.random.default_rng(0).permutation(self._sides()):
            flat = self._flat(cells.corners)
            is_near = ((flat.max(axis=1) >= side.min(axis=0)) & (flat.min(axis=1) <= side.max(axis=0))).all(axis=1)
            heights = (flat - side[0]) @ ((side[1] - side[0])[::-1] * (-1, 1))
            if (crossed := is_near & (heights.min(axis=1) < 0) & (heights.max(axis=1) > 0)).any():
                halves = cells.picked(~crossed), _pieces(cells.picked(crossed), heights[crossed])
                cells = Primitives._make(map(np.concatenate, zip(*halves, strict=True)))
        return cells


def window_of(insert: Insert, pen: Pen) -> Window | None:
    """Return an insert's boundary, if it is clipped, and draw that if the drawing shows them."""
    if not (insert.has_extension_dict and (clip := XClip(insert)).is_clipping_enabled):
        return None
    path = clip.get_block_clipping_path()
    corners = path.inner_polygon()
    outline = Vec3.list(BoundingBox2d(corners).rect_vertices() if len(corners) == 2 else corners)
    if pen.sketch.annotates and clip.get_xclip_frame_policy():
        pen.but(annotation=True).line(insert.matrix44().transform_vertices([*outline, outline[0]]))
    return Window(np.array([corner.xyz[:2] for corner in outline]), path.is_inverted_clip)


def _cells_of(mesh: Mesh) -> list[Primitives]:
    """Return its faces and its segments, with their material slots in place of pens."""
    kinds = (mesh.faces, mesh.face_materials, mesh.hidden_edges), (mesh.segments, mesh.segment_materials, None)
    return [
        Primitives(
            corners=mesh.points[cells],
            pens=np.zeros(len(cells), int) if slots is None else slots,
            turns=np.zeros(len(cells), int),
            hidden_edges=np.zeros((len(cells), 3), bool) if hidden is None else hidden,
        )
        for cells, slots, hidden in kinds
    ]


def _pieces(cells: Primitives, heights: Floats) -> Primitives:
    """Split cells where their corners' heights pass 0."""
    pieces, _ = split(np.arange(heights.size).reshape(heights.shape), heights)
    made = cells.picked(pieces.rows)._replace(corners=pieces.values(cells.corners.reshape(-1, 3)))
    if heights.shape[1] == 3:
        made = made._replace(hidden_edges=pieces.hidden_edges(cells.hidden_edges, hides_cut=True))
    return made.picked(made.have_size())
