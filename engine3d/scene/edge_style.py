"""How edges are drawn over faces."""

from dataclasses import dataclass, field

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Vec3
from engine3d.scene.ink import ground_color_name, material_color


@dataclass(frozen=True, init=False)
class Edges:
    """Lines along borders, creases and the outlines of curved surfaces, as a world's or an object's `edges`.

    Without a `color` they are black, or ink in the mode `hidden_line`. `width` is in pixels, and 0 draws none.
    Faces that meet at `angle` degrees or more have a crease, so 0 gives every edge. Without it, creases are those of
    over 30°, but for any of up to 60° across which the mesh asks to be shaded smooth.
    """

    color: Vec3 | None
    width: float
    angle: float | None
    _color_name: str = field(repr=False)  # ink and paper are equal to white

    def __init__(self, color: ColorLike | None = None, *, width: float = 1.0, angle: float | None = None) -> None:
        checked = checks.named("color", checks.optional(material_color), color)
        vars(self).update(
            color=checked,
            width=checks.named("width", checks.between(0, 100), width),
            angle=checks.named("angle", checks.optional(checks.between(0, 180)), angle),
            _color_name=ground_color_name(checked) if checked else "",
        )

    def __bool__(self) -> bool:
        return self.width > 0


def as_edges(value: Edges | bool | None) -> Edges | None:
    """`Edges` or None. True stands for the usual ones, and False for those of no width."""
    if value is None or isinstance(value, Edges):
        return value
    if not isinstance(value, bool):
        raise TypeError(f"must be Edges, True, False or None, not {value!r}")
    return Edges() if value else Edges(width=0)
