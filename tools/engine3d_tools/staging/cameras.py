"""Choosing the view."""

from collections.abc import Sequence
from typing import Any

from engine3d import TCamera, TWorld
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.shape import shape_of

FRAMED_SIZE = (1024, 768)

_FACING = {2: (0.0, 90.0), 1: (0.0, 0.0), 0: (90.0, 0.0)}  # the azimuth and elevation that look along each axis


def camera_for(world: TWorld, look: Look, frames: Sequence[float] = (0,)) -> TCamera:
    """Return a copy of the camera that `look` names, or one that frames the world: square on, if it is flat."""
    fields: dict[str, Any] = {"visibility": "z_sort"} if look.z_sort else {}
    if look.camera is not None:
        camera = _camera_named(world, look.camera)
        return camera.replace(size=look.size or camera.size, **fields)
    if look.azimuth is None and look.elevation is None:
        fields |= _best_side(world, frames, perspective=look.fov is not None)
    for name in ("azimuth", "elevation", "roll", "fov", "orthographic"):
        if (given := getattr(look, name)) is not None:
            fields[name] = given
    return TCamera.framing(world, frames=frames, size=look.size or FRAMED_SIZE, **fields)


def _camera_named(world: TWorld, name: str) -> TCamera:
    for known in (name, *world.cameras):
        if known in world.cameras and known.casefold() == name.casefold():
            return world.cameras[known]
    raise ValueError(f"there is no camera {name!r}; it has {', '.join(map(repr, world.cameras)) or 'none'}")


def _best_side(world: TWorld, frames: Sequence[float], perspective: bool) -> dict[str, Any]:
    shape = shape_of(world, frames)
    if shape.flat_axis is not None:
        azimuth, elevation = _FACING[shape.flat_axis]
        return {"azimuth": azimuth, "elevation": elevation, "orthographic": not perspective}
    return {"elevation": 45.0} if shape.is_low else {}
