"""The face stage of a shading program: for eight visible faces at a time, what their pixels will need."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property

from engine3d.jit.control import Scalar, either, when
from engine3d.jit.functions import cross, dot, maximum, minimum, normalize, where
from engine3d.jit.lanes import FLOAT, Lanes, Number, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH, Gap
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.layout.scene import ATTRIBUTES
from engine3d.pipeline.layout.tile import FACE_ROW
from engine3d.pipeline.projecting import (
    Interpolator,
    clip_matrix,
    corner_indices,
    from_eye,
    gather_attribute,
    normal_in_world,
    to_clip,
)
from engine3d.pipeline.shade.point import SurfacePoint

_OPPOSED = -0.02  # the cosine below which given normals count as opposed to the winding, and not just across it


@dataclass
class _Section:
    """Numbers in a row that are there only if `needed`, or always if that is None."""

    offset: Scalar
    needed: Lanes | None
    numbers: list[Lanes] = field(default_factory=list)


@dataclass(frozen=True)
class Places:
    """Where some numbers lie in each face's row."""

    offset: Scalar
    within: range


class FaceRows:
    """Eight faces, and the row of numbers that each hands to its pixels.

    The face stage runs first, but what it must do is known only once the mode has been traced. So it is traced as a
    `gap`, which the pixel stage fills as the mode asks for values: each `add` makes the rows longer.
    """

    def __init__(
        self, context: Struct, tile: Struct, surface: Struct, has_sides: bool, prologue: Gap, run: Struct, slot: Lanes
    ) -> None:
        self.context, self.tile, self.surface, self.has_sides = context, tile, surface, has_sides
        self.reads: set[str] = set()
        """Which of "frame", "closeness", "environment" and "affine" the mode has asked for."""
        self._prologue, self._slot = prologue, slot
        with prologue.filling():
            self.stride = Scalar(0)
            """How long a row is."""
            self._sections = [_Section(Scalar(0), None)]
            self.has_texture = surface.maps.texture.levels.length > 0
            self.has_point_colors = surface.point_colors != 0
        self.draw, self.placement = context.draws[run.draw], context.bins.placements[run.draw]
        self.shape = self.draw.shape
        faces = [tile.faces[minimum(slot + lane, run.stop - 1)].as_index() for lane in range(WIDTH)]
        self.corners = [Corner(self, vertices) for vertices in corner_indices(self.shape, faces)]
        matrix = clip_matrix(self.placement)
        self.interpolator = Interpolator([to_clip(matrix, tile, corner.point) for corner in self.corners], has_sides)
        self.side: Number = -self.interpolator.winding * self.placement.handedness if has_sides else 1.0
        """-1 where the back of a face is seen, by its winding."""
        self.gap = Gap()

    @cached_property
    def face_normal(self) -> Vector:
        """The normal that the winding gives, in the mesh's space and of any length."""
        a, b, c = (corner.point for corner in self.corners)
        return cross(_rescaled(b - a), _rescaled(c - a))

    @cached_property
    def lit_side(self) -> Number:
        """-1 where the corners' normals must be turned round, which is where they point out of the unseen side."""
        if not self.has_sides:
            return 1.0
        (a, b, c), side = (corner.mesh_normal for corner in self.corners), lanes(self.side)
        given, wound = a + b + c, self.face_normal
        agreement = dot(given, wound)
        opposed = agreement * abs(agreement) < -(_OPPOSED**2) * dot(given, given) * dot(wound, wound)
        turned: Lanes = either(self.surface.two_sided != 0, lambda: where(opposed, -side, side), lambda: side)
        return turned

    def add(self, numbers: Iterable[Number], only_if: Lanes | None = None) -> Places:
        """Append numbers to each face's row. With `only_if`, a surface that has no use for them pays nothing."""
        section = next((each for each in self._sections if each.needed is only_if), None)
        if section is None:
            with self._prologue.filling():
                self._sections.append(section := _Section(Scalar(0), only_if))
        start = len(section.numbers)
        section.numbers += [lanes(number, FLOAT) for number in numbers]
        if sum(len(each.numbers) + 4 for each in self._sections) > FACE_ROW:
            raise ValueError("too many values are taken from the corners")
        return Places(section.offset, range(start, len(section.numbers)))

    def finish(self) -> None:
        """Lay the sections out and write the rows, now that all is known."""
        for section in self._sections:
            section.numbers += [lanes(0.0)] * (-len(section.numbers) % 4)
            with self._prologue.filling():
                section.offset.value = self.stride.value
                self.stride.value += where(section.needed is None or section.needed, len(section.numbers), 0)
            with self.gap.filling(), nullcontext() if section.needed is None else when(section.needed):
                rows = [(self._slot + lane) * self.stride.value + section.offset.value for lane in range(WIDTH)]
                self.tile.face_rows.scatter_fours(rows, section.numbers)
        self._prologue.close()
        self.gap.close()


class _PointOnMesh(SurfacePoint):
    """A point whose place in the mesh is known."""

    point: Vector

    def __init__(self, faces: FaceRows) -> None:
        super().__init__(faces.context, faces.surface, faces.has_texture, faces.reads)
        self._faces = faces

    @cached_property
    def _from_eye(self) -> Vector:  # type: ignore[override]
        return from_eye(self._faces.placement, self.point)

    @cached_property
    def depth(self) -> Lanes:  # type: ignore[override]
        return dot(self._from_eye, self._context.lens.forward.vector())

    @cached_property
    def to_eye(self) -> Vector:  # type: ignore[override]
        lens = self._context.lens
        return -normalize(where(lens.orthographic != 0, lens.forward.vector(), _rescaled(self._from_eye)))


class Corner(_PointOnMesh):
    """One corner of each face."""

    def __init__(self, faces: FaceRows, vertices: list[Lanes]) -> None:
        super().__init__(faces)
        self._vertices = vertices
        self.point = Vector(*gather_attribute(faces.shape, "position", vertices))

    def attribute(self, name: str, default: float) -> tuple[Lanes, ...]:
        """Return a vertex attribute, or `default` for each of its numbers if the shape lacks it."""
        shape, (_, size) = self._faces.shape, ATTRIBUTES[name]
        present = getattr(shape.vertices, name).length > 0
        absent = (lanes(default),) * size
        return tuple(either(present, lambda: tuple(gather_attribute(shape, name, self._vertices)), lambda: absent))

    @cached_property
    def mesh_normal(self) -> Vector:
        """The normal as the mesh has it. Faces always have normals."""
        if self._faces.has_sides:
            return Vector(*gather_attribute(self._faces.shape, "normal", self._vertices))
        return Vector(*self.attribute("normal", 0.0))

    @cached_property
    def unscaled_normal(self) -> Vector:
        """The normal, not yet of length 1."""
        return normal_in_world(self._faces.placement, self.mesh_normal) * self._faces.lit_side

    @cached_property
    def normal(self) -> Vector:  # type: ignore[override]
        return normalize(self.unscaled_normal)

    @cached_property
    def uv(self) -> tuple[Lanes, Lanes]:  # type: ignore[override]
        u, v = self.attribute("uv", 0.0)
        return u, v

    @cached_property
    def color(self) -> Vector:  # type: ignore[override]
        return Vector(*self.attribute("color", 1.0)) * as_vector(self._surface.color.vector())


class FaceCentre(_PointOnMesh):
    """The middle of each face, with the face's own normal."""

    def __init__(self, faces: FaceRows) -> None:
        super().__init__(faces)
        a, b, c = faces.corners
        self.point, self.color = (a.point + b.point + c.point) * (1 / 3), (a.color + b.color + c.color) * (1 / 3)
        self.uv = (a.uv[0] + b.uv[0] + c.uv[0]) * (1 / 3), (a.uv[1] + b.uv[1] + c.uv[1]) * (1 / 3)
        self.normal = normalize(normal_in_world(faces.placement, faces.face_normal) * faces.side)


def _rescaled(vector: Vector) -> Vector:
    """Return a vector at a length whose square float32 can hold, whatever the model's size."""
    return vector * lanes(1 / maximum(*abs(vector), 1e-36))
