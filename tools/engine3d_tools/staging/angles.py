"""Several views round a model, all from one distance and at one scale."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TypeAlias

from engine3d import TWorld, checks
from engine3d_tools.staging.choosing import turntable_view
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.view import Note, View

Angles: TypeAlias = tuple[float, float | None]
"""An azimuth and an elevation. None leaves the elevation to the turntable."""
ViewsLike: TypeAlias = int | str | Iterable[str | tuple[float, float]]

SIDES = {"front": (0, 0), "right": (90, 0), "back": (180, 0), "left": (270, 0), "top": (0, 90), "bottom": (0, -90)}
MOST_VIEWS = 1000


def angles_of(views: ViewsLike | None, look: Look) -> tuple[Angles, ...]:
    """Return the angles for a count of views, or for a list of `SIDES` and (azimuth, elevation) pairs.

    Text is read as the command's option: "8", or "front,top,35:25".
    """
    if views is None:
        return ()
    if isinstance(views, str):
        views = int(views) if views.isdecimal() else [each.strip() for each in views.split(",")]
    if look.camera is not None:
        raise ValueError("views go round the model: give those or a camera, not both")
    if isinstance(views, Integral) and not isinstance(views, bool):
        count = checks.named("views", checks.whole(1, MOST_VIEWS), views)
        return tuple(((look.azimuth or 0) + 360 * index / count, look.elevation) for index in range(count))
    if not isinstance(views, Iterable):
        raise TypeError(f"views must be a count or a list, not {views!r}")
    if look.azimuth is not None or look.elevation is not None:
        raise ValueError("listed views have their own angles: give those or an azimuth and elevation, not both")
    listed = tuple(map(_angles, views))
    checks.named("the number of views", checks.whole(1, MOST_VIEWS), len(listed))
    return listed


def _angles(view: str | tuple[float, float]) -> Angles:
    try:
        pair = SIDES.get(view.lower()) or tuple(map(float, view.split(":"))) if isinstance(view, str) else view
        azimuth, elevation = checks.numbers_of(pair, 2)
    except (TypeError, ValueError):
        raise ValueError(
            f"a view is {', '.join(SIDES)}, or an azimuth and an elevation such as 35:25, not {view!r}"
        ) from None
    return azimuth, elevation


def views_round(world: TWorld, look: Look, angles: Sequence[Angles], frames: Sequence[float], note: Note) -> list[View]:
    """Return views from these angles, all as far back as a turntable at any of their elevations would be."""
    elevations = dict.fromkeys(elevation for _, elevation in angles)
    rings = [turntable_view(world, replace(look, elevation=each), frames, note) for each in elevations]
    widest = max(rings, key=lambda ring: ring.camera.ortho_height or ring.camera.distance)
    start = 0 if widest.is_of_the_whole else widest.camera.azimuth  # within a scene, its best view comes first
    return [
        widest._replace(camera=widest.camera.replace().orbit(start + azimuth, elevation, look.roll or 0))
        for azimuth, elevation in angles
    ]
