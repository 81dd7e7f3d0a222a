"""A world, and how the viewer starts on it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine3d import Light, TCamera, TWorld
from engine3d.film.film import moves
from engine3d.film.laps import lap_of
from engine3d_formats import Report, load
from engine3d_tools.staging import Look, cut_open, dress, view_for, with_own_camera
from engine3d_tools.staging.dressing import has_free_background
from engine3d_tools.staging.finishes import has_classic_surfaces
from engine3d_tools.staging.sections import facing_the_cut
from engine3d_tools.staging.shape import lowest_level

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer

_FRAMES_SAMPLED, _FRAMES_FOR_THE_GROUND = 12, 61
_MOST_SINKING, _MOST_FLOATING = 0.03, 0.01  # of the model's size; the ground hides nothing, so sinking shows less
_AS_IT_IS = Look(classic=True)


@dataclass(frozen=True)
class Exhibit:
    """What a viewer shows. `show` describes the fields."""

    world: TWorld
    title: str
    camera: TCamera | None = None
    frame: float | None = None
    on_frame: Callable[[Viewer], object] | None = None
    keys: Mapping[str, str] = field(default_factory=dict)
    look: Look = _AS_IT_IS
    """The free camera's first angles, the mode imposed, z-sort, shadows and occlusion."""
    notes: tuple[str, ...] = ()
    """What the file's reader had to say."""
    free_background: bool = False
    """Whether the background is our choice, and so may be changed to suit another mode."""
    free_ground: bool = False
    """The same for the ground, which may be moved to suit another clip."""
    fills: tuple[Light, ...] = ()
    """Lights that stand in for the environment while there is a mode that does not see it."""
    when_traced: Mapping[str, object] = field(default_factory=dict)
    """Fields of the world that have other values for a traced picture."""
    stamps: Mapping[Path, object] = field(default_factory=dict)
    """The files that it was read from, each with its `stamp_of` then."""
    reread: Callable[[], Exhibit] | None = None

    @property
    def frames(self) -> list[float]:
        """The frame to start paused at, or else some from all through the motion."""
        return frames_through(self.world) if self.frame is None else [self.frame]


def frames_through(world: TWorld, count: int = _FRAMES_SAMPLED) -> list[float]:
    """Return some frames from all through a world's motion."""
    first, last = lap_of(world) or world.frame_range()
    return list(np.linspace(first, last, count if last > first else 1))


def stamp_of(file: Path) -> object:
    """Return a value that changes when a file is written, replaced or removed."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def ground_level(world: TWorld, frames: list[float]) -> float:
    """Return the height that the model stands on. Its section does not count, since the user moves that."""
    return lowest_level(world if world.section is None else world.replace(section=None), frames)


def suit_ground(world: TWorld) -> None:
    """Move the ground under the motion that plays now, if that would be seen to float or to sink."""
    frames = frames_through(world, _FRAMES_FOR_THE_GROUND)
    if world.ground is not None and (box := world.bounds(frames[0])) is not None:
        level, size = ground_level(world, frames), np.ptp(box, axis=0).max()
        if not -_MOST_SINKING * size <= level - world.ground.height <= _MOST_FLOATING * size:
            world.ground = world.ground.replace(height=level)


def exhibit_file(
    path: Path, look: Look | None = None, frame: float | None = None, among_many: bool = False, **loading: Any
) -> Exhibit:
    """Load a model, and stage it."""
    report, stamp = Report(path), stamp_of(path)  # taken first, so that a change meanwhile is seen
    exhibit = staged(load(path, report=report, **loading), path.name, path, look or Look(), frame, report, among_many)
    stamps = {file: stamp_of(file) for found in report.lookups.values() for file in found.files}
    reread = partial(exhibit_file, path.absolute(), look, frame, among_many, **loading)
    return dataclasses.replace(exhibit, stamps=stamps | {path.absolute(): stamp}, reread=reread)


def staged(
    world: TWorld, title: str, source: Path, look: Look, frame: float | None, report: Report, among_many: bool = False
) -> Exhibit:
    """Light a world as `engine3d render` would, which changes it. An animation starts at its own camera, if any."""
    exhibit = Exhibit(world, title, frame=frame)
    look.apply(world, report.note, among_many)
    cut_open(world, look, exhibit.frames, report.note)
    if moves(world):
        look = with_own_camera(world, look, exhibit.frames, report.note)
    look = facing_the_cut(world, look, exhibit.frames)  # the free camera starts from the look's angles
    free_background = has_free_background(world, look)
    free_background |= look.is_hidden_line and look.background is None
    view, free_ground = view_for(world, look, exhibit.frames, report.note), world.ground is None
    played = frames_through(world, _FRAMES_FOR_THE_GROUND) if moves(world) else exhibit.frames
    # The viewer imposes the mode itself, so that it can give the objects their own back.
    fills = dress(world, view, dataclasses.replace(look, mode=None), played, source, steered=True)
    camera = None if view.is_of_the_whole else world.cameras.get(view.own or "", view.camera)
    return dataclasses.replace(
        exhibit,
        camera=camera,
        look=dataclasses.replace(look, camera=None),
        notes=(*report.lines(),),
        free_background=free_background,
        free_ground=free_ground,
        fills=(*fills,),
        when_traced=_light_for_drawing(world, look, fills) if look.trace else {},
    )


def _light_for_drawing(world: TWorld, look: Look, fills: Sequence[Light]) -> dict[str, object]:
    """Add what only the path tracer can do without. Return the old fields of a room that its glowing faces light."""
    if has_classic_surfaces(world):
        world.lights = [*world.lights, *fills]
    if world.lights or world.environment or world.default_lights or any(world.ambient):
        return {}
    own: dict[str, object] = {"default_lights": False, "exposure": world.exposure}
    world.default_lights, world.exposure = True, look.exposure
    return own
