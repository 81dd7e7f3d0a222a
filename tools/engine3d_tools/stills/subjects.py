"""From whatever a user holds to a world of our own, which staging is free to change."""

from collections.abc import Sequence
from typing import Any

from engine3d import Mesh, T3DObject, TWorld
from engine3d.scene.clips import driven
from engine3d.scene.models import is_trimesh
from engine3d.scene.node import copies_of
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
        return _copy_of(thing, thing.objects)
    if isinstance(thing, Mesh):
        (world := TWorld()).add(thing)
        return world
    if isinstance(thing, T3DObject):
        if thing.mesh is None:
            raise ValueError(f"only its world knows what hangs from a group: call render(world, only={thing.name!r})")
        return _copy_of(TWorld(), [thing])
    if is_trimesh(thing):
        from engine3d_formats.trimesh_bridge import from_trimesh

        return from_trimesh(thing)
    raise TypeError(f"render takes a path, a world, a mesh, an object or a trimesh object, not {type(thing).__name__}")


def _copy_of(world: TWorld, objects: Sequence[T3DObject]) -> TWorld:
    """Return a world like this one with these objects, in which every node is a copy. Meshes and paths are shared."""
    skins = {obj.skin for obj in objects if obj.skin is not None}
    joints = [joint for skin in skins for joint in skin.joints]
    twins = copies_of([*objects, *world.lights, *world.cameras.values(), *joints, *driven(world.clips)])
    copy = TWorld().replace(**{name: getattr(world, name) for name in world._fields})
    copy.lights = [twins[light] for light in world.lights]
    copy.cameras = {name: twins[camera] for name, camera in world.cameras.items()}
    copy.clips = {name: {twins[node]: path for node, path in clip.items()} for name, clip in world.clips.items()}
    on_twins = {skin: skin.on(twins) for skin in skins}
    for obj in objects:
        twin = copy.add(twins[obj])
        twin.skin = obj.skin and on_twins[obj.skin]
        twin.id = obj.id or 0  # adding renumbers objects that share an id
    return copy
