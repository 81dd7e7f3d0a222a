"""One ray for each sample, and the colour of what it finds."""

from dataclasses import dataclass
from typing import NamedTuple

from engine3d.jit.functions import clamp, dot, length, mix, normalize, where
from engine3d.jit.lanes import FLOAT, Lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import pack
from engine3d.jit.vectors import Vector
from engine3d.pipeline.backdrop.mapping import MAPPINGS
from engine3d.pipeline.backdrop.surface import ENDLESS, Ray
from engine3d.pipeline.backdrop.table import Form
from engine3d.pipeline.blocks import Block, lane_x, lane_y
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.sampling import mip_level, sample

_COARSEST_LEVEL = 32.0


class Ramp(NamedTuple):
    """u or v at a sample, how it changes to the next sample right and down, and how far it jumps at its seam."""

    value: Lanes
    along_x: Lanes
    along_y: Lanes
    seam: Lanes | None


@dataclass(frozen=True)
class Appearance:
    """All that a sample's colour and depth test need. Each shape of a blend has a (u, v) and a mip level."""

    uvs: list[Lanes]
    levels: list[Lanes]
    fog: Lanes
    inverse_depth: Lanes


class Caster:
    """Casts the rays of one tile."""

    def __init__(self, context: Struct, tile: Struct, effect: Struct, form: Form) -> None:
        self.context, self.tile, self.effect, self.form = context, tile, effect, form
        lens = context.lens
        self.orthographic = lens.orthographic != 0
        self.corner = (tile.left - lens.centre[0]).to(FLOAT), (tile.top - lens.centre[1]).to(FLOAT)
        zoom = where(self.orthographic, effect.unit, 1.0)
        self.steps = [
            axis.vector() * (1 / (lens.focal[index] * zoom)).to(FLOAT)
            for index, axis in enumerate((effect.right, effect.down))
        ]
        """From one sample's ray to the next, right and down: in its start if orthographic, else in its direction."""

    def cast(self, block: Block) -> "Hit":
        """Cast a ray through each sample of a block."""
        return Hit(self, (lane_x() + block.left).to(FLOAT), (lane_y() + block.top).to(FLOAT))

    def paint(self, block: Block, appearance: Appearance, seen: Lanes | None = None) -> None:
        """Write a block's colours and inverse depth, in the lanes that see the effect."""
        effect, tile = self.effect, self.tile
        color, *others = (
            sample(effect.texture, u, v, level)[0]
            for u, v, level in zip(appearance.uvs[::2], appearance.uvs[1::2], appearance.levels, strict=True)
        )
        for other in others:
            color = mix(color, other, effect.second_share)
        packed = pack(mix(color, effect.fog_color.vector(), clamp(appearance.fog)), 1.0)
        block.store(tile.samples, packed, mask=seen)
        block.store(tile.layers[OPAQUE_LAYER].inverse_depth, appearance.inverse_depth, mask=seen)


class Hit:
    """What the rays through the tile's samples (x, y) meet."""

    def __init__(self, caster: Caster, x: Lanes, y: Lanes) -> None:
        self._caster, effect, spread = caster, caster.effect, where(caster.orthographic, 0.0, 1.0)
        aside = caster.steps[0] * (x + caster.corner[0]) + caster.steps[1] * (y + caster.corner[1])
        self._ray = Ray(effect, caster.form, aside * (1 - spread), aside * spread + effect.forward.vector())
        self._t = self._ray.first_hit()
        self._point = self._ray.at(self._t)
        self.seen = self._t < effect.far
        """Whether the effect covers the sample. Where a ray runs on for ever, it is as the far distance looks."""
        self.solid = self.seen & (self._t < ENDLESS)
        """Whether the ray meets the surface."""
        self.depth = self._t * effect.unit
        self.inverse_depth = where(caster.orthographic, -self.depth, 1 / self.depth)

    def normal(self) -> Vector:
        """Return the unit normal in world space, on the side that is seen."""
        gradient, matrix = self._point.field[1], self._caster.effect.world_from_effect
        facing = normalize(where(dot(gradient, self._ray.direction) > 0, -gradient, gradient))
        return Vector(*(dot(matrix.vector(3 * row), facing) for row in range(3)))

    def ramps(self) -> list[Ramp]:
        """Return u and v for each shape."""
        caster, direction, normal = self._caster, self._ray.direction, self._point.field[1]
        apart, slant = where(caster.orthographic, 1.0, self._t), 1 / dot(normal, direction)
        # Where the neighbouring rays meet the plane that touches the surface here.
        right, down = ((step - direction * (dot(normal, step) * slant)) * apart for step in caster.steps)
        return [
            Ramp(value, dot(gradient, right), dot(gradient, down), seam)
            for shape in caster.form.shapes
            for value, gradient, seam in MAPPINGS[shape](self._point)
        ]

    def appearance(self, ramps: list[Ramp]) -> Appearance:
        """Return what it takes to paint these samples."""
        effect = self._caster.effect
        levels = [
            where(
                self.solid, mip_level(effect.texture, (u.along_x, v.along_x), (u.along_y, v.along_y)), _COARSEST_LEVEL
            )
            for u, v in zip(ramps[::2], ramps[1::2], strict=True)
        ]
        fog = self._t * length(self._ray.direction) * effect.fog_rate
        return Appearance([ramp.value for ramp in ramps], levels, fog, self.inverse_depth)
