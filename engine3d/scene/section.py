"""A plane that cuts a world open in its pictures."""

from engine3d import checks
from engine3d.maths.arrays import Vector
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.record import Field, Record


class Section(Record):
    """The plane through `point`. Pictures leave out all that lies on the side to which `normal` points.

    With `caps`, the cut through each closed solid is filled: in its own colour, or with `material`. `hatch` rules the
    caps with lines at 45°, that far apart.
    """

    point = Field(checks.vector)
    normal = Field(checks.direction)
    caps = Field(checks.flag)
    material = Field(checks.optional(checks.instance_of(Material)))
    hatch = Field(checks.optional(checks.positive))

    def __init__(
        self,
        point: Vector = (0.0, 0.0, 0.0),
        normal: Vector = (0.0, -1.0, 0.0),
        *,
        caps: bool = True,
        material: Material | None = None,
        hatch: float | None = None,
    ) -> None:
        self._fill(Section.__init__, locals())

    def cut(self, mesh: Mesh) -> Mesh:
        """Return what is left of a mesh, with its caps as further faces. The plane is taken to be in its space."""
        from engine3d.scene.cutting.meshes import cut_mesh

        return cut_mesh(checks.named("mesh", checks.instance_of(Mesh), mesh), self)

    def __repr__(self) -> str:
        return f"Section({self.point}, {self.normal})"
