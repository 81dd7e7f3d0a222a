"""One line to a picture."""

import difflib
import inspect
import os
from dataclasses import fields
from pathlib import Path
from typing import Any, overload

from engine3d_formats import Report, load
from engine3d_formats.files import warn
from engine3d_tools.staging import Look
from engine3d_tools.staging.angles import ViewsLike
from engine3d_tools.stills.pictures import Still
from engine3d_tools.stills.sitting import Sitting
from engine3d_tools.stills.subjects import world_of
from engine3d_tools.stills.views import Views

__all__ = ["Still", "Views", "render"]

_IN_MEMORY = Path("world.3dt")  # its lights and modes were set for this renderer, as those in a 3DT file were


@overload
def render(thing: object, *, views: None = None, **options: Any) -> Still: ...
@overload
def render(thing: object, *, views: ViewsLike, **options: Any) -> Views: ...
def render(
    thing: object, *, views: ViewsLike | None = None, frame: float = 0, report: Report | None = None, **options: Any
) -> Still | Views:
    """Return the `engine3d render` command's picture of a path, a world, a mesh, an object or a trimesh object.

    `options` are the fields of `Look` and the keywords of `load`. The thing itself is never changed. With `views`, a
    count or a list of sides and (azimuth, elevation) pairs, the result is a tuple of pictures. Each has its `camera`.
    Remarks go into `report` if one is given, and are `FormatWarning`s if not.
    """
    look, loading = _parted(options)
    sitting = Sitting.of(look, frame, views)
    if isinstance(thing, str | os.PathLike):
        source = Path(thing)
        remarks = report or Report(source)
        world = load(source, report=remarks, **loading)
    else:
        source, world = _IN_MEMORY, world_of(thing, **loading)
        remarks = report or Report(Path(world.name or "world"))
    stills = Views(sitting.stills(world, source, remarks.note))
    if report is None:
        warn(remarks)
    return stills[0] if views is None else stills


def _parted(options: dict[str, Any]) -> tuple[Look, dict[str, Any]]:
    """Return the look that some options ask for, and the keywords for `load` among them."""
    of_look, (_, *of_load) = [field.name for field in fields(Look)], inspect.signature(load).parameters
    known = sorted([*of_look, *of_load, "frame", "views"])
    if unknown := [name for name in options if name not in known]:
        near = difflib.get_close_matches(unknown[0], known, 1, cutoff=0.75)
        hint = f"did you mean {near[0]!r}?" if near else f"it has {', '.join(known)}"
        raise TypeError(f"render has no option {unknown[0]!r}; {hint}")
    loading = {name: options.pop(name) for name in of_load if name in options}
    return Look(**options), loading
