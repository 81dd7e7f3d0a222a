"""One line to a picture."""

from typing import Any, overload

from engine3d_formats import Report
from engine3d_formats.files import warn
from engine3d_tools.staging.angles import ViewsLike
from engine3d_tools.stills.pictures import Still
from engine3d_tools.stills.sitting import Sitting
from engine3d_tools.stills.subjects import parted, subject_of
from engine3d_tools.stills.views import Views

__all__ = ["Still", "Views", "render"]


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
    look, loading = parted(options, render)
    sitting = Sitting.of(look, frame, views)
    world, source, remarks = subject_of(thing, report, **loading)
    stills = Views(sitting.stills(world, source, remarks.note))
    if report is None:
        warn(remarks)
    return stills[0] if views is None else stills
