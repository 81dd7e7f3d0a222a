"""Giving a world the section that a look asks for, and looking at the cut."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine3d import Section, T3DObject, TWorld
from engine3d.maths.aiming import orbit_axes
from engine3d.maths.arrays import Floats
from engine3d.scene.cutting.planes import ROUNDING, unit_normal
from engine3d_tools.staging.cameras import AZIMUTH, ELEVATION, name_of_camera
from engine3d_tools.staging.finishes import show_backs
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.parts import parts_of
from engine3d_tools.staging.planes import PlaneText, parsed
from engine3d_tools.staging.shape import shape_of, spread
from engine3d_tools.staging.view import Note

Span = tuple[float, float]

_HATCH_LINES = 70  # along the model's diagonal
_ASIDE, _ABOVE, _STEEPEST = 30.0, 20.0, 55.0  # degrees, from square on to the cut


def cut_open(world: TWorld, look: Look, frames: Sequence[float], note: Note) -> None:
    """Set a world's section, once its objects are chosen and before its view is. It must leave something."""
    if isinstance(look.section, str):
        world.section = _placed(parsed(look.section), world, look, frames)
    elif look.section is not None:
        world.section = look.section
    if (section := world.section) is None:
        if look.section_hatch:
            note("there is no section to hatch; see --section (section)")
        return
    if look.section_hatch and section.hatch is None:
        shape = shape_of(world, frames)
        world.section = section.replace(hatch=float(np.linalg.norm(shape.high - shape.low)) / _HATCH_LINES or None)
    spans = _spans(world, normal := unit_normal(section), frames)
    level, (low, high) = normal @ section.point, _whole(spans)
    show_backs(obj for obj, (lowest, highest) in spans.items() if lowest < level < highest)  # the cut lays them bare
    if spans and level > high:
        note(f"the section misses the model, which reaches {_in_words(normal, low, high)}")
    elif spans and level < high and level <= low + ROUNDING * (high - low):
        raise ValueError(f"the section leaves nothing of the model, which reaches {_in_words(normal, low, high)}")


def _in_words(normal: Floats, low: float, high: float) -> str:
    if np.count_nonzero(normal) > 1:
        return f"from {low:g} to {high:g} along its normal"
    first, last = sorted(np.multiply((low, high), normal.sum()) + 0.0)
    return f"from {'xyz'[np.abs(normal).argmax()]}={first:g} to {last:g}"


def facing_the_cut(world: TWorld, look: Look, frames: Sequence[float]) -> Look:
    """Return a look with angles that show a world's cut, unless it has a view already, or the world is flat."""
    if world.section is None or look.azimuth is not None or look.elevation is not None:
        return look
    if look.camera is not None or shape_of(world, frames).flat_axis is not None:
        return look
    x, y, z = unit_normal(world.section).tolist()
    azimuth, elevation = math.degrees(math.atan2(x, -y)), math.degrees(math.atan2(z, math.hypot(x, y)))
    if abs(elevation) > 80:
        azimuth = AZIMUTH
    else:  # to the side that is nearer the usual view
        azimuth += math.copysign(_ASIDE, math.sin(math.radians(AZIMUTH - azimuth)))
    return replace(look, azimuth=azimuth, elevation=float(np.clip(elevation + _ABOVE, -_STEEPEST, _STEEPEST)))


def _placed(text: PlaneText, world: TWorld, look: Look, frames: Sequence[float]) -> Section:
    direction = unit_normal(Section(normal=text.direction))
    if (distance := text.distance) is None:
        low, high = _whole(_spans(world, direction, frames))
        distance = low + text.share * (high - low)
    point = np.array(text.point or direction * distance)
    side = text.side or (1 if _towards_viewer(world, look, frames[0], point) @ direction > -1e-9 else -1)
    return (world.section or Section()).replace(point=point, normal=side * direction + 0.0)


def _towards_viewer(world: TWorld, look: Look, frame: float, point: Floats) -> Floats:
    if look.camera is not None:
        camera = world.cameras[name_of_camera(world, look.camera_name)].at(frame)
        return np.asarray(-camera.axes[2] if camera.ortho_height else camera.position - point)
    azimuth = AZIMUTH if look.azimuth is None else look.azimuth
    return np.asarray(-orbit_axes(azimuth, ELEVATION if look.elevation is None else look.elevation)[2])


def _spans(world: TWorld, direction: Floats, frames: Sequence[float]) -> dict[T3DObject, Span]:
    """Return how far each object that shows reaches along a direction, uncut, over a few of `frames`."""
    spans: dict[T3DObject, Span] = {}
    for part in (part for frame in spread(frames) for part in parts_of(world, frame)):
        along = direction @ part.matrix[:3]
        heights = np.append(part.points @ along[:3] + along[3], spans.get(part.obj, ()))
        spans[part.obj] = float(heights.min()), float(heights.max())
    return spans


def _whole(spans: dict[T3DObject, Span]) -> Span:
    ends = [end for span in spans.values() for end in span]
    return min(ends, default=0.0), max(ends, default=0.0)
