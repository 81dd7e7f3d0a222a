"""The face stage of a shading program: for eight visible faces at a time, what their pixels will need."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property

from engine3d.jit.control import Scalar, either, when
from engine3d.jit.functions import cross, minimum, where
from engine3d.jit.lanes import FLOAT, Lanes, Number, from_lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH, Gap
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import BALLS, CLUSTER_BITS
from engine3d.pipeline.layout.tile import FACE_ROW
from engine3d.pipeline.projecting import (
    Interpolator,
    are_opposed,
    clip_matrix,
    corner_indices,
    rescaled,
    to_clip,
)
from engine3d.pipeline.shade.corners import Corner
from engine3d.pipeline.shade.variants import Variant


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
        self, context: Struct, tile: Struct, surface: Struct, variant: Variant, prologue: Gap, run: Struct, slot: Lanes
    ) -> None:
        self.context, self.tile, self.surface, self.variant = context, tile, surface, variant
        self.has_sides = has_sides = variant.has_sides
        self._prologue, self._slot = prologue, slot
        with prologue.filling():
            self.stride = Scalar(0)
            """How long a row is."""
            self._sections = [_Section(Scalar(0), None)]
            self.has_texture = surface.texture.levels.length > 0
            self.has_point_colors = surface.point_colors != 0
            self.has_balls = surface.primitive == BALLS
            self.has_maps = self.has_texture | (surface.map_bits != 0)
            self.has_second_uvs = surface.has_second_uvs != 0
            lighting = context.lighting
            self.has_shadows = (surface.takes_shadows != 0) & (
                lighting.has_shadow_maps | lighting.occlusion.kernel != 0
            )
        self._has_map: dict[int, Lanes] = {}
        self.draw, self.placement = context.draws[run.draw], context.bins.placements[run.draw]
        self.shape = self.draw.shape
        self._faces = faces = [tile.faces[minimum(slot + lane, run.stop - 1)].as_index() for lane in range(WIDTH)]
        self.corners = [Corner(self, vertices) for vertices in corner_indices(self.shape, faces)]
        matrix = clip_matrix(self.placement)
        self.interpolator = Interpolator([to_clip(matrix, tile, corner.point) for corner in self.corners], has_sides)
        self.side: Number = -self.interpolator.winding * self.placement.handedness if has_sides else 1.0
        """-1 where the back of a face is seen, by its winding."""
        a, b, c = (corner.point for corner in self.corners)
        self.face_normal: Vector = cross(rescaled(b - a), rescaled(c - a))
        """By the winding, in the mesh's space and of any length. It is not lazy: its first use may be in a branch."""
        self.gap = Gap()

    @cached_property
    def lit_side(self) -> Number:
        """-1 where the corners' normals must be turned round, which is where they point out of the unseen side."""
        if not self.has_sides:
            return 1.0
        (a, b, c), side = (corner.mesh_normal for corner in self.corners), lanes(self.side)
        opposed = are_opposed(a + b + c, self.face_normal)
        turned: Lanes = either(self.surface.two_sided != 0, lambda: where(opposed, -side, side), lambda: side)
        return turned

    def cluster_sizes(self) -> Lanes:
        """Return that of each ball's cluster. Other primitives have none."""
        sizes, clusters = self.shape.cluster_sizes, [face >> CLUSTER_BITS for face in self._faces]
        return either(self.has_balls, lambda: from_lanes([sizes[each] for each in clusters]), lambda: lanes(0.0))

    def has_map(self, index: int) -> Lanes:
        """Return whether the surface has one of the `MAPS`, as a condition that both stages can use."""
        if index not in self._has_map:
            with self._prologue.filling():
                self._has_map[index] = self.surface.map_bits >> index & 1 != 0
        return self._has_map[index]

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
