"""From whatever a user holds to a world of our own, which staging is free to change."""

from typing import Any

from engine3d import Mesh, T3DObject, TWorld
from engine3d.scene.editing import copy_of
from engine3d.scene.models import is_trimesh
from engine3d_formats.frames import Z_UP_FROM, up_axis


def world_of(thing: object, up: str | None = None, animation: str | int | None = None, **for_files: Any) -> TWorld:
    """Return a new world with a thing in it, given the keywords of `load`."""
    if for_files:
        raise TypeError(f"{next(iter(for_files))} is an option for reading a file, not for a {type(thing).__name__}")
    world = _new_world(thing)
    if animation is not None:
        world.play(animation)
    if up is not None and (axis := up_axis(up)) != "z":
        from engine3d_formats.turning import turn_world

        turn_world(world, Z_UP_FROM[axis])
    return world


def _new_world(thing: object) -> TWorld:
    if isinstance(thing, TWorld):
        return copy_of(thing, thing.objects)
    if isinstance(thing, Mesh):
        (world := TWorld()).add(thing)
        return world
    if isinstance(thing, T3DObject):
        if thing.mesh is None:
            raise ValueError(f"only its world knows what hangs from a group: call render(world, only={thing.name!r})")
        return copy_of(TWorld(), [thing])
    if is_trimesh(thing):
        from engine3d_formats.trimesh_bridge import from_trimesh

        return from_trimesh(thing)
    raise TypeError(f"render takes a path, a world, a mesh, an object or a trimesh object, not {type(thing).__name__}")
