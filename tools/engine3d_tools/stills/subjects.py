"""From whatever a user holds to a world of our own, which staging is free to change."""

from collections.abc import Mapping
from typing import Any

from engine3d import Mesh, T3DObject, TWorld, checks
from engine3d.scene.node import Anchor, Node, anchors_first


def world_of(thing: object, loading: Mapping[str, Any]) -> TWorld:
    """Return a new world with a thing in it, given those keywords of `load` that apply to what is in memory."""
    options = {name: value for name, value in loading.items() if value is not None}
    animation = options.pop("animation", None)
    if any(kind.__module__ == "trimesh.parent" for kind in type(thing).__mro__):  # trimesh is slow to import
        from engine3d_formats.trimesh_bridge import from_trimesh

        world = from_trimesh(thing, up=options.pop("up", "z"))  # type: ignore[arg-type]
    else:
        world = _own_world(thing)
    if options:
        raise TypeError(f"{next(iter(options))} is an option for reading a file, not for a {type(thing).__name__}")
    if animation is not None:
        world.play(animation)
    return world


def _own_world(thing: object) -> TWorld:
    if isinstance(thing, TWorld):
        return _copy_of(thing)
    if not isinstance(thing, Mesh | T3DObject):
        raise TypeError(f"render takes a path, a world, a mesh, an object or a trimesh object, not {thing!r}")
    if isinstance(thing, T3DObject) and thing.mesh is None:
        raise ValueError(f"only its world knows what hangs from a group: call render(world, only={thing.name!r})")
    world = TWorld()
    world.add(thing if isinstance(thing, Mesh) else thing.replace())
    return world


def _copy_of(world: TWorld) -> TWorld:
    """Return a world with objects, lights and cameras of its own. Meshes, materials and paths are shared."""
    twins: dict[Node, Any] = {}
    for node in anchors_first([*world.objects, *world.lights, *world.cameras.values()]):
        anchors = [name for name, field in node._fields.items() if isinstance(field, Anchor)]
        twins[node] = node.replace(**{name: twins.get(getattr(node, name)) for name in anchors})
    copy = TWorld().replace(**{name: getattr(world, name) for name in world._fields})
    copy.lights = [twins[light] for light in world.lights]
    copy.cameras = {name: twins[camera] for name, camera in world.cameras.items()}
    copy.clips = {
        name: {twins.get(node, node): path for node, path in paths.items()} for name, paths in world.clips.items()
    }
    skins = {skin: skin.on(twins) for skin in {obj.skin for obj in world.objects} if skin is not None}
    for obj in world.objects:
        twin = copy.add(twins[obj])
        twin.id, twin.skin = obj.id, obj.skin and skins[obj.skin]  # adding renumbers objects that share an id
    return copy
