"""Copying objects together with what ties them to each other: parents, skins and clips."""

from collections.abc import Mapping
from functools import cache

from engine3d.scene.clips import Clip
from engine3d.scene.node import Node
from engine3d.scene.objects import T3DObject
from engine3d.scene.skin import Skin

Twins = dict[Node | None, T3DObject]


def copy_under(twins: Twins, objects: list[T3DObject], delay: float, stretch: float = 1.0) -> list[T3DObject]:
    """Return copies of objects that come after their parents, with no ids, and add them to the `twins` so far.

    Their motion takes `stretch` times as many frames, and starts `delay` frames later.
    """
    for obj in objects:
        path, offset = obj.path and obj.path.played(stretch=stretch), obj.path_offset * stretch + delay
        twins[obj] = obj.replace(id=None, parent=twins.get(obj.parent, obj.parent), path=path, path_offset=offset)
    on_twins = cache(lambda skin: Skin.on(skin, twins))
    for twin in twins.values():
        if twin.skin is not None and not twins.keys().isdisjoint(twin.skin.joints):
            twin.skin = on_twins(twin.skin)
    return [twins[obj] for obj in objects]


def copy_clips(source: Mapping[str, Clip], target: dict[str, Clip], twins: Twins, stretch: float = 1.0) -> None:
    """Give the twins their originals' parts in clips."""
    for name, paths in list(source.items()):
        if copied := {twins[obj]: paths[obj].played(stretch=stretch) for obj in twins if obj and obj in paths}:
            target.setdefault(name, {}).update(copied.items())
