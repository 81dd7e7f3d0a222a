"""Choosing the view."""

from collections.abc import Sequence
from dataclasses import replace

from engine3d import TWorld
from engine3d_tools.staging.cameras import camera_for, turntable_camera
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.view import Note, View

_TURNTABLE_ELEVATION = 25.0


def view_for(world: TWorld, look: Look, frames: Sequence[float], note: Note) -> View:
    """Return the view that `look` asks for, or else one that shows the model."""
    return View(camera_for(world, look, frames), look.camera)


def turntable_view(world: TWorld, look: Look, frames: Sequence[float], note: Note) -> View:
    """Return a view whose camera shows the model all the way round its target, unless `look` names a camera."""
    if look.camera is None and look.elevation is None:
        look = replace(look, elevation=_TURNTABLE_ELEVATION)
    return View(turntable_camera(world, look, frames), look.camera)


def with_own_camera(world: TWorld, look: Look, frames: Sequence[float], note: Note) -> Look:
    """Return the look for playing an animation: through its first camera, unless `look` asks for another view."""
    if look.camera is not None or look.aims:
        return look
    return replace(look, camera=next(iter(world.cameras), None))
