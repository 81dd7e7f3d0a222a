"""A mesh placed in a world."""

import enum
from collections.abc import Sequence

from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.animation.path import TPath
from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, Vec3, Vector
from engine3d.maths.transforms import compose, decompose
from engine3d.scene.edge_style import Edges, as_edges
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.node import Indexed, Node
from engine3d.scene.portraits import png_of
from engine3d.scene.record import Field
from engine3d.scene.skin import Skin


class Attribute(enum.Flag):
    """Flags that change how an object is drawn. Combine them with `|`."""

    NONE = 0
    Z_BUFFER = 1
    """Depth-tested even in a z-sorted view."""
    TRANSPARENT = 2
    """See-through: at half strength, unless it has an opacity or an alpha of its own."""
    INVISIBLE = 4
    """Not drawn; its children still are."""
    CASTS_NO_SHADOW = 8
    """Light passes it, and it occludes nothing."""
    TAKES_NO_SHADOW = 16
    """No shadow or occlusion falls on it."""
    ANNOTATION = 32
    """It describes the model and is no part of it, as a drawing's text does. It casts and takes no shadows."""

    __hash__ = object.__hash__  # each combination is one object, and `Enum`'s own hash is slow


Z_BUFFER, TRANSPARENT, INVISIBLE = Attribute.Z_BUFFER, Attribute.TRANSPARENT, Attribute.INVISIBLE
CASTS_NO_SHADOW, TAKES_NO_SHADOW = Attribute.CASTS_NO_SHADOW, Attribute.TAKES_NO_SHADOW
ANNOTATION = Attribute.ANNOTATION
_PLAIN = Attribute.NONE  # testing for a flag is slow, and most objects have none


def _materials(value: Sequence[Material]) -> tuple[Material, ...]:
    if type(value) is tuple and len(value) == 1 and isinstance(value[0], Material):
        return value
    if not isinstance(value, Sequence) or not value:
        raise TypeError(f"must be a list of one or more Materials, not {value!r}")
    return tuple(map(checks.instance_of(Material), value))


class T3DObject(Node):
    """A mesh with its materials and its place; without a mesh, a group for other objects to hang from.

    The mesh's point `pivot` is put at the object's origin, and then scaled, turned and moved. Children inherit all of
    that but the pivot. `rotation` takes (x, y, z) degrees, turned about Y, then X, then Z, a 3 × 3 matrix or a
    quaternion (w, x, y, z), and is stored as that. `id` is what `Picture.ids` shows; the world gives one on adding.
    Its `edges` overrule the world's, unless they are None.

    If the mesh has a `Rig`, it takes `weights` for its morphs, and a `skin`, whose joints then place it all alone.
    """

    is_overlay = False
    """Whether it is drawn over the picture, as a `Label` is."""

    id = Indexed(checks.optional(checks.whole(0, 2**31 - 1)))
    mesh = Field(checks.optional(checks.instance_of(Mesh)))
    materials = Field(_materials)
    mode = Field(checks.optional(checks.mode_name))
    attributes = Field(checks.instance_of(Attribute))
    edges = Field(as_edges)
    pivot = Field(checks.vector)
    skin = Field(checks.optional(checks.instance_of(Skin)))
    weights = Field(checks.weights, only_moves=True)
    position = Field(checks.vector, only_moves=True)
    rotation = Field(checks.rotation, only_moves=True)
    scale = Field(checks.scale, only_moves=True)

    def __init__(
        self,
        mesh: Mesh | None = None,
        *,
        name: str = "",
        material: Material | None = None,
        materials: Sequence[Material] | None = None,
        mode: str | None = None,
        attributes: Attribute = Attribute.NONE,
        hidden: bool | None = None,
        edges: Edges | bool | None = None,
        position: Vector = (0.0, 0.0, 0.0),
        rotation: ArrayLike = quaternions.IDENTITY,
        scale: float | Vector = (1.0, 1.0, 1.0),
        matrix: ArrayLike | None = None,
        pivot: Vector = (0.0, 0.0, 0.0),
        skin: Skin | None = None,
        weights: float | Vector = (),
        parent: Node | None = None,
        path: TPath | None = None,
        path_offset: float = 0.0,
        id: int | None = None,
    ) -> None:
        if materials is None:
            materials = (Material() if material is None else material,)
        elif material is not None:
            raise TypeError("give material or materials, not both")
        self._fill(T3DObject.__init__, locals())
        if matrix is not None:
            self._start_at(matrix, T3DObject.__init__)
        if hidden is not None:
            self.hidden = hidden
        if len(materials) > 1:
            self.slot_materials()

    @property
    def material(self) -> Material:
        """The first material. Setting it gives the whole object that one."""
        return self.materials[0]

    @material.setter
    def material(self, material: Material) -> None:
        self.materials = [material]

    @property
    def angles(self) -> Vec3:
        """The rotation as (x, y, z) degrees."""
        return checks.vector(quaternions.to_angles(self.rotation))

    @angles.setter
    def angles(self, degrees: Vector) -> None:
        self.rotation = checks.named("angles", checks.vector, degrees)

    @property
    def hidden(self) -> bool:
        """Whether the object is never drawn, by its attributes or its mode."""
        return (self.attributes is not _PLAIN and INVISIBLE in self.attributes) or self.mode == "invisible"

    @hidden.setter
    def hidden(self, hidden: bool) -> None:
        hides = checks.named("hidden", checks.flag, hidden)
        self.attributes = self.attributes | INVISIBLE if hides else self.attributes & ~INVISIBLE
        if not hides and self.mode == "invisible":
            self.mode = None

    @property
    def has_own_alpha(self) -> bool:
        """Whether its mesh or a material is see-through by itself, so that `TRANSPARENT` has nothing to add."""
        has_alphas = self.mesh is not None and (self.mesh.alphas is not None or self.mesh.has_face_alphas)
        return has_alphas or any(material.transparent for material in self.slot_materials())

    def slot_materials(self) -> tuple[Material, ...]:
        """Return a material for each index that the mesh uses. A lone material serves for all."""
        needed = 1 if self.mesh is None else self.mesh.material_count
        if 1 < (count := len(materials := self.materials)) < needed:
            raise ValueError(f"object {self.name!r} has {count} materials, but its mesh uses {needed}")
        return materials * needed if count == 1 else materials[:needed]

    @property
    def deforms(self) -> bool:
        """Whether its mesh has morphs, or has joints and a skin for them."""
        return self.mesh is not None and (rig := self.mesh.rig) is not None and bool(rig.morphs or self.skin)

    def used_joints(self) -> tuple[Node, ...]:
        """Return the skin's joints, as far as the mesh uses them."""
        if self.skin is None or self.mesh is None or self.mesh.rig is None:
            return ()
        if (count := len(self.skin.joints)) < (needed := self.mesh.rig.joint_count):
            raise ValueError(f"object {self.name!r} has a skin of {count} joints, but its mesh uses {needed}")
        return self.skin.joints[:needed]

    def _own_matrix(self) -> Floats:
        return compose(self.position, self.rotation, self.scale)

    def _take_matrix(self, matrix: ArrayLike) -> None:
        position, rotation, scale = decompose(checks.unsheared(matrix))
        self.scale, self.rotation, self.position = scale, rotation, position  # only the first can be refused

    def local_matrix(self, frame: float = 0) -> Floats:
        """Return the 4 × 4 matrix from this object's space to its parent's."""
        keyed = self.keyed(frame)
        return compose(*(keyed.get(field, getattr(self, field)) for field in ("position", "rotation", "scale")))

    def _place(self, frame: float, world_from: dict[Node | None, Floats]) -> Floats:
        return world_from[self.parent] @ self.local_matrix(frame)

    def _repr_png_(self) -> bytes | None:
        return None if self.mesh is None else png_of(self)

    def __repr__(self) -> str:
        return f"T3DObject({self.name!r}, id={self.id}, mesh={self.mesh!r})"
