"""A free-direction effect: an endless textured surface, found by casting rays, that can be a world's backdrop."""

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, Vector
from engine3d.maths.transforms import compose
from engine3d.scene.record import Field, Record
from engine3d.scene.texture import TextureLike, as_texture

SHAPES = ("tunnel", "sphere", "planes", "torus")
GRID_BITS = 3
"""The classic grid's cells are 8 samples wide."""


class Effect(Record):
    """A shape around the origin that is seen from inside, and that meshes can fly through.

    | `shape` | What it is |
    | --- | --- |
    | "tunnel" | a tube of `radius` along Y |
    | "sphere" | a ball of `radius` |
    | "planes" | a floor and a ceiling, `height` below and above the origin |
    | "torus" | the tunnel bent into a level ring, whose centre is `ring_radius` along X |

    The tunnel's radius swells and shrinks by the share `ripple`, once in each `ripple_length`. With a `blend_shape`,
    the surface is morphed the share `blend` of the way into that. Without a `texture`, a generated one is used; it
    repeats every 256 units along the tunnel and the planes. With `fog`, the surface fades to `fog_color`, which it
    reaches at that distance. `grid` casts one ray for each 8 × 8 pixels, the classic way, rather than one a pixel.

    All those lengths are the effect's own. It is scaled by `scale`, turned by `rotation` and moved to `position` like
    an object, so `scale=0.01` suits it to models a unit or two in size.
    """

    shape = Field(checks.one_of(*SHAPES))
    radius = Field(checks.positive)
    height = Field(checks.positive)
    ring_radius = Field(checks.positive)
    ripple = Field(checks.between(0, 0.95))
    ripple_length = Field(checks.positive)
    blend_shape = Field(checks.optional(checks.one_of(*SHAPES)))
    blend = Field(checks.fraction)
    texture = Field(checks.optional(as_texture))
    fog = Field(checks.optional(checks.positive))
    fog_color = Field(checks.color)
    grid = Field(checks.flag)
    position = Field(checks.vector)
    rotation = Field(checks.rotation)
    scale = Field(checks.positive)

    def __init__(
        self,
        shape: str = "tunnel",
        *,
        radius: float = 256.0,
        height: float = 256.0,
        ring_radius: float = 1024.0,
        ripple: float = 0.0,
        ripple_length: float = 1024.0,
        blend_shape: str | None = None,
        blend: float = 0.5,
        texture: TextureLike | None = None,
        fog: float | None = None,
        fog_color: ColorLike = (0.0, 0.0, 0.0),
        grid: bool = False,
        position: Vector = (0.0, 0.0, 0.0),
        rotation: Vector = quaternions.IDENTITY,
        scale: float = 1.0,
    ) -> None:
        self.shape, self.radius, self.height, self.ring_radius = shape, radius, height, ring_radius
        self.ripple, self.ripple_length, self.blend_shape, self.blend = ripple, ripple_length, blend_shape, blend
        self.texture, self.fog, self.fog_color, self.grid = texture, fog, fog_color, grid
        self.position, self.rotation, self.scale = position, rotation, scale

    def world_from_effect(self) -> Floats:
        """Return the 4 × 4 matrix from the frame of the classic formulas: x right, y up and z along the tunnel."""
        return compose(self.position, self.rotation, (self.scale,) * 3)[:, [0, 2, 1, 3]]

    def shares(self) -> dict[str, float]:
        """Return the one or two shapes that the surface is made of, in the order of `SHAPES`, and how much of each."""
        if self.blend_shape in (None, self.shape):
            return {self.shape: 1.0}
        shares = {self.shape: 1 - self.blend, self.blend_shape: self.blend}
        return {shape: shares[shape] for shape in SHAPES if shares.get(shape)}

    def __repr__(self) -> str:
        return f"Effect({self.shape!r}, radius={self.radius:g}, texture={self.texture!r})"
