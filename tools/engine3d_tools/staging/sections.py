"""Giving a world the section that a look asks for, and looking at the cut."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine3d import Section, TWorld
from engine3d.maths.aiming import orbit_axes
from engine3d.maths.arrays import Floats
from engine3d.scene.cutting.planes import unit_normal
from engine3d.views.framing import placed_over
from engine3d_tools.staging.cameras import AZIMUTH, ELEVATION, name_of_camera
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.planes import PlaneText, parsed
from engine3d_tools.staging.shape import shape_of, spread
from engine3d_tools.staging.view import Note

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
    low, high = _span(world, normal := unit_normal(section), frames)
    if low > high:
        return
    axis = int(np.abs(normal).argmax())
    ends = sorted(np.multiply((low, high), normal[axis]) + 0.0) if np.count_nonzero(normal) == 1 else None
    where = f"from {'xyz'[axis]}={ends[0]:g} to {ends[1]:g}" if ends else f"from {low:g} to {high:g} along its normal"
    if next(placed_over(world, spread(frames)), None) is None:
        raise ValueError(f"the section leaves nothing of the model, which reaches {where}")
    if normal @ section.point >= high:
        note(f"the section misses the model, which reaches {where}")


def facing_the_cut(world: TWorld, look: Look, frames: Sequence[float]) -> Look:
    """Return a look with angles that show a world's cut, unless it has angles already, or the world is flat."""
    if world.section is None or look.azimuth is not None or look.elevation is not None:
        return look
    if shape_of(world, frames).flat_axis is not None:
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
        low, high = _span(world, direction, frames)
        distance = low + text.share * (high - low) if low <= high else 0.0
    point = np.array(text.point or direction * distance)
    side = text.side or (1 if _towards_viewer(world, look, frames[0], point) @ direction > -1e-9 else -1)
    return (world.section or Section()).replace(point=point, normal=side * direction + 0.0)


def _towards_viewer(world: TWorld, look: Look, frame: float, point: Floats) -> Floats:
    if look.camera is not None:
        camera = world.cameras[name_of_camera(world, look.camera_name)].at(frame)
        return -camera.axes[2] if camera.ortho_height else camera.position - point
    azimuth = AZIMUTH if look.azimuth is None else look.azimuth
    return -orbit_axes(azimuth, ELEVATION if look.elevation is None else look.elevation)[2]


def _span(world: TWorld, direction: Floats, frames: Sequence[float]) -> tuple[float, float]:
    """Return how far the whole model reaches along a direction: from infinity to minus infinity, if it is empty."""
    low, high = math.inf, -math.inf
    for frame in spread(frames):
        pose = world.pose(frame)
        for row in np.flatnonzero(pose.visible).tolist():
            along = direction @ pose.world_from_mesh[row, :3]
            heights = pose.points(row) @ along[:3] + along[3]
            low, high = heights.min(initial=low), heights.max(initial=high)
    return float(low), float(high)
