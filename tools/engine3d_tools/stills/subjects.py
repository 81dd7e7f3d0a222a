"""From whatever a user holds to a world of our own, which staging is free to change."""

import difflib
import os
from collections.abc import Callable
from dataclasses import fields
from inspect import signature
from pathlib import Path
from typing import Any

from engine3d import Mesh, T3DObject, TWorld
from engine3d.scene.editing import copy_of
from engine3d.scene.models import is_trimesh
from engine3d_formats import Report, load
from engine3d_formats.frames import Z_UP_FROM, up_axis
from engine3d_tools.staging import Look

IN_MEMORY = Path("world.3dt")  # its lights and modes were set for this renderer, as those in a 3DT file were


def parted(options: dict[str, Any], caller: Callable[..., object]) -> tuple[Look, dict[str, Any]]:
    """Return the look that a function's further options ask for, and the keywords for `load` among them."""
    of_look, (_, *of_load) = [field.name for field in fields(Look)], signature(load).parameters
    _, *own, _ = signature(caller).parameters
    known = sorted({*of_look, *of_load, *own})
    if unknown := [name for name in options if name not in known]:
        near = difflib.get_close_matches(unknown[0], known, 1, cutoff=0.75)
        hint = f"did you mean {near[0]!r}?" if near else f"it has {', '.join(known)}"
        raise TypeError(f"{caller.__name__} has no option {unknown[0]!r}; {hint}")
    loading = {name: value for name, value in options.items() if name in of_load}
    return Look(**{name: value for name, value in options.items() if name not in of_load}), loading


def subject_of(thing: object, report: Report | None = None, **loading: Any) -> tuple[TWorld, Path, Report]:
    """Return a new world with a file's model or a thing in it, the file to stage it as, and the remarks on it."""
    if isinstance(thing, str | os.PathLike):
        source = Path(thing)
        report = report or Report(source)
        return load(source, report=report, **loading), source, report
    world = world_of(thing, **loading)
    return world, IN_MEMORY, report or Report(world.name or "world")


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
            raise ValueError(f"only its world knows what hangs from a group: give that, with only={thing.name!r}")
        return copy_of(TWorld(), [thing])
    if is_trimesh(thing):
        from engine3d_formats.trimesh_bridge import from_trimesh

        return from_trimesh(thing)
    raise TypeError(f"expected a path, a world, a mesh, an object or a trimesh object, not {type(thing).__name__}")
