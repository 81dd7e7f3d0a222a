"""From what `show` is given to an exhibit."""

import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from engine3d import T3DObject, TWorld
from engine3d_formats import Report
from engine3d_tools.staging import Look
from engine3d_tools.stills.subjects import IN_MEMORY, subject_of
from engine3d_tools.viewer.exhibit import Exhibit, exhibit_file, staged


def exhibit_of(
    thing: object, look: Look, loading: dict[str, Any], frame: float | None, studio: bool, live: bool
) -> tuple[Exhibit, dict[T3DObject, T3DObject]]:
    """Return an exhibit of a `live` world itself or of a thing's copy, and the user's own object for each copied."""
    if isinstance(thing, str | os.PathLike) and studio and "report" not in loading:
        return exhibit_file(Path(thing), look, frame, **loading), {}
    if live and isinstance(thing, TWorld):
        if loading:
            raise TypeError(f"{next(iter(loading))} is not for a world with on_frame, which is not copied")
        world, source, report = thing, IN_MEMORY, Report(thing.name or "world")
    else:
        world, source, report = subject_of(thing, **loading)
    own = thing.objects if isinstance(thing, TWorld) else [thing] if isinstance(thing, T3DObject) else []
    originals = dict(zip(world.objects, own, strict=False))  # turning a world upright may add groups at its end
    if isinstance(thing, TWorld):
        look = replace(look, camera=next((n for n, c in thing.cameras.items() if c is look.camera), look.camera))
    title = (world.name or "engine3d") if source is IN_MEMORY else source.name
    if studio:
        return staged(world, title, source, look, frame, report), originals
    return _as_it_is(Exhibit(world, title, frame=frame, notes=(*report.lines(),)), look), originals


def titled(exhibit: Exhibit, title: str) -> Exhibit:
    """Give an exhibit a title, which it keeps when its file is read again."""
    reread = exhibit.reread
    return replace(exhibit, title=title, reread=reread and (lambda: titled(reread(), title)))


def _as_it_is(exhibit: Exhibit, look: Look) -> Exhibit:
    plain, cameras = Look(camera=look.camera, size=look.size, trace=look.trace), exhibit.world.cameras
    if asked := [field.name for field in fields(Look) if getattr(look, field.name) != getattr(plain, field.name)]:
        raise TypeError(f"{asked[0]} needs studio=True; without it the world is drawn as it is")
    if isinstance(look.camera, str) and look.camera not in cameras:
        raise ValueError(f"there is no camera {look.camera!r}; the world has {', '.join(cameras) or 'none'}")
    camera = cameras[look.camera] if isinstance(look.camera, str) else look.camera
    return replace(exhibit, camera=camera, look=replace(exhibit.look, trace=look.trace))
