"""The first half of a shading program: for eight visible faces at a time, what their pixels will need."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from engine3d.jit.control import Variable
from engine3d.jit.functions import cross, dot, maximum, minimum, normalize, where
from engine3d.jit.lanes import FLOAT, Lanes, Number, lanes, select
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH, Gap
from engine3d.jit.vectors import Vector
from engine3d.pipeline.flatten.surfaces import Variant
from engine3d.pipeline.layout import FACE_ROW, FACES
from engine3d.pipeline.projecting import corner_indices, from_eye, screen_rows, vertex_floats
from engine3d.pipeline.shade.point import SurfacePoint


class FaceRows:
    """Eight faces, and the row of numbers that each hands to its pixels. A row grows as the mode asks for more."""

    def __init__(
        self, frame: Struct, tile: Struct, surface: Struct, variant: Variant, asked: set[str], run: Struct, slot: Lanes
    ) -> None:
        self.frame, self.tile, self.surface, self.variant, self.asked = frame, tile, surface, variant, asked
        self.draw, self.placement = frame.scene.draws[run.draw], frame.bins.placements[run.draw]
        self.shape = frame.scene.shapes[self.draw.shape]
        faces = [tile.faces[minimum(slot + lane, run.stop - 1)].as_index() for lane in range(WIDTH)]
        self.corners = [Corner(self, vertices) for vertices in corner_indices(self.shape, faces)]
        rows = screen_rows(self.placement)
        # Homogeneous screen positions, relative to the tile. They serve for faces that reach behind the eye too.
        self._on_screen = [
            Vector(rows.x(point) - tile.left * rows.w(point), rows.y(point) - tile.top * rows.w(point), rows.w(point))
            for point in (corner.point for corner in self.corners)
        ]
        planes = self._edge_planes()
        turn = where(dot(planes[0], self._on_screen[0]) < 0, -1.0, 1.0)
        self.planes = [plane * turn for plane in planes]
        """Linear functions of (x, y, 1). The second and third, over the first, are those corners' weights."""
        self.side: Number = -turn * self.placement.handedness if variant.primitive == FACES else 1.0
        """-1 where the back of a face is seen."""
        self._slot, self._row, self.gap = slot, list[Lanes](), Gap()

    def _edge_planes(self) -> list[Vector]:
        start = self._on_screen[0]
        to_second, to_third = self._on_screen[1] - start, self._on_screen[2] - start
        if self.variant.primitive != FACES:  # nothing changes across a line, or at all within a dot
            across = cross(start, to_second)
            has_length = (across.x != 0) | (across.y != 0)
            to_second = where(has_length, to_second, (1.0, 0.0, 0.0))
            to_third = where(has_length, Vector(across.x, across.y, 0.0), (0.0, 1.0, 0.0))
        return [cross(to_second, to_third), cross(to_third, start), cross(start, to_second)]

    def plane(self, values: Sequence[Number], *, affine: bool = False) -> Vector:
        """Return the plane that, over the plane of all ones, blends the corners' values: on the screen if `affine`."""
        a, b, c = map(lanes, values)
        if affine:
            w = [corner.z for corner in self._on_screen]
            in_front = minimum(*w) > 0  # a face that reaches behind the eye has no shape on the screen to go by
            a, b, c = (value * select(in_front, weight, 1.0) for value, weight in zip((a, b, c), w, strict=True))
        total, second, third = self.planes
        plane: Vector = total * a + second * (b - a) + third * (c - a)
        return plane

    def add(self, numbers: Iterable[Number]) -> range:
        """Append numbers to each face's row, and return their places."""
        start = len(self._row)
        self._row += [lanes(number, FLOAT) for number in numbers]
        if len(self._row) > FACE_ROW - 4:
            raise ValueError("too many values are taken from the corners")
        return range(start, len(self._row))

    def finish(self, stride: Variable, before_all: Gap) -> None:
        """Write the rows out, now that their length is known."""
        self._row += [lanes(0.0)] * (-len(self._row) % 4)
        with before_all.filling():
            stride.value = len(self._row)
        with self.gap.filling():
            for offset in range(0, len(self._row), 4):
                starts = [(self._slot + lane) * len(self._row) + offset for lane in range(WIDTH)]
                self.tile.face_rows.scatter_fours(starts, self._row[offset : offset + 4])
        before_all.close()
        self.gap.close()


class _PointOnMesh(SurfacePoint):
    """A point whose place in the mesh is known."""

    point: Vector

    def __init__(self, faces: FaceRows) -> None:
        super().__init__(faces.frame, faces.surface, faces.variant.textured, faces.asked)
        self._faces = faces

    @cached_property
    def _from_eye(self) -> Vector:  # type: ignore[override]
        return from_eye(self._faces.placement, self.point)

    @cached_property
    def depth(self) -> Lanes:  # type: ignore[override]
        return dot(self._from_eye, self._frame.lens.forward.vector())

    @cached_property
    def to_eye(self) -> Vector:  # type: ignore[override]
        lens = self._frame.lens
        return -normalize(where(lens.orthographic != 0, lens.forward.vector(), _tamed(self._from_eye)))

    def _normal_in_world(self, normal: Vector) -> Vector:
        matrix = self._faces.placement.normal_matrix
        return Vector(*(dot(matrix.vector(3 * row), normal) for row in range(3))) * self._faces.side


class Corner(_PointOnMesh):
    """One corner of each face."""

    def __init__(self, faces: FaceRows, vertices: list[Lanes]) -> None:
        super().__init__(faces)
        self._vertices = vertices
        floats = vertex_floats(faces.shape, vertices, 0) + vertex_floats(faces.shape, vertices, 4)
        self.point, self._mesh_normal, self.uv = Vector(*floats[:3]), Vector(*floats[3:6]), (floats[6], floats[7])

    @cached_property
    def rough_normal(self) -> Vector:
        """The normal, not yet scaled to length 1."""
        return self._normal_in_world(self._mesh_normal)

    @cached_property
    def normal(self) -> Vector:  # type: ignore[override]
        return normalize(self.rough_normal)

    @cached_property
    def color(self) -> Vector:  # type: ignore[override]
        color: Vector = self._surface.color.vector()
        if not self._faces.variant.point_colors:
            return color
        red, green, blue, _ = self._faces.shape.colors.gather_fours([4 * each.as_index() for each in self._vertices])
        return color * Vector(red, green, blue)


class FaceCentre(_PointOnMesh):
    """The middle of each face, with the face's own normal."""

    def __init__(self, faces: FaceRows) -> None:
        super().__init__(faces)
        a, b, c = faces.corners
        self.point, self.color = (a.point + b.point + c.point) * (1 / 3), (a.color + b.color + c.color) * (1 / 3)
        self.uv = (a.uv[0] + b.uv[0] + c.uv[0]) * (1 / 3), (a.uv[1] + b.uv[1] + c.uv[1]) * (1 / 3)
        self.normal = normalize(self._normal_in_world(cross(_tamed(b.point - a.point), _tamed(c.point - a.point))))


def _tamed(vector: Vector) -> Vector:
    """Return a vector at a length whose square float32 can hold, whatever the model's size."""
    return vector * lanes(1 / maximum(*abs(vector), 1e-36))
