"""The six functions of a world that add to an object's transform."""

import numpy as np

from engine3d import checks
from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import compose, decompose, has_shear
from engine3d.scene.objects import T3DObject


class Moving:
    """The part of `TWorld` that translates, rotates and scales."""

    def find(self, item: T3DObject | str) -> T3DObject:
        raise NotImplementedError

    def translate_obj(self, item: T3DObject | str, x: float, y: float, z: float, *, axes: str = "object") -> None:
        """Move an object along its own axes, by distances that its own scale does not change; or along the world's."""
        obj, step = self.find(item), checks.vector((x, y, z))
        if _in_world(axes):
            _transform_in_world(obj, compose(position=step))
        else:
            obj.position = obj.position + quaternions.to_matrix(obj.rotation) @ step

    def rotate_obj(self, item: T3DObject | str, x: float, y: float, z: float, *, axes: str = "object") -> None:
        """Turn an object about Y, then X, then Z, in degrees: its own axes, or with `axes="world"` the world's."""
        obj, turn = self.find(item), checks.rotation((x, y, z))
        if _in_world(axes):
            _transform_in_world(obj, compose(rotation=turn))
        else:
            obj.rotation = quaternions.multiply(obj.rotation, turn)

    def scale_obj(
        self, item: T3DObject | str, x: float, y: float | None = None, z: float | None = None, *, axes: str = "object"
    ) -> None:
        """Scale an object where it stands, or with `axes="world"` about the origin. One factor serves for all."""
        obj, factors = self.find(item), checks.named("scale", checks.scale, x if y is None and z is None else (x, y, z))
        if _in_world(axes):
            _transform_in_world(obj, compose(scale=factors))
        else:
            obj.scale = np.multiply(obj.scale, factors)

    def translate_uni(self, item: T3DObject | str, *value: float, **refused: float) -> None:
        """Uniform `translate_obj`: move an object by one distance along each of its three axes."""
        self.translate_obj(item, *_uniform("translate", value, refused))

    def rotate_uni(self, item: T3DObject | str, *value: float, **refused: float) -> None:
        """Uniform `rotate_obj`: turn an object by one angle about each of its three axes."""
        self.rotate_obj(item, *_uniform("rotate", value, refused))

    def scale_uni(self, item: T3DObject | str, *value: float, **refused: float) -> None:
        """Uniform `scale_obj`: scale an object where it stands, by one factor."""
        self.scale_obj(item, *_uniform("scale", value, refused))


def _in_world(axes: str) -> bool:
    return checks.named("axes", checks.one_of("object", "world"), axes) == "world"


def _uniform(verb: str, values: tuple[float, ...], by_name: dict[str, float]) -> tuple[float, float, float]:
    if len(values) != 1 or by_name:
        raise TypeError(
            f"{verb}_uni takes one value, for all three axes; "
            f'for the world\'s axes, call {verb}_obj(item, x, y, z, axes="world")'
        )
    return (checks.named("the value", checks.number, values[0]),) * 3


def _transform_in_world(obj: T3DObject, change: Floats) -> None:
    world_from_parent = np.eye(4) if obj.parent is None else obj.parent.world_matrix()
    if np.linalg.slogdet(world_from_parent).sign == 0:
        raise ValueError(f"{obj.name!r} cannot move freely in the world, since a parent of it has a scale of 0")
    local = np.linalg.solve(world_from_parent, change @ world_from_parent) @ compose(obj.position, obj.rotation)
    if has_shear(local, checks.ROUNDING):  # a parent's rounded matrix leaves its scales a little uneven
        raise ValueError(f"that would shear {obj.name!r}, which only a scaled parent can do: put it in a group")
    obj.position, rotation, stretch = decompose(local)
    if not np.array_equal(change[:3, :3], np.eye(3)):  # a mere move must not touch even their last bits
        obj.rotation, obj.scale = rotation, stretch * obj.scale
