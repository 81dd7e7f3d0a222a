"""Choosing the view: the one asked for; else from within a scene; else of the whole, from a side that shows it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from engine3d import TCamera, TWorld
from engine3d_tools.staging import own_cameras
from engine3d_tools.staging.cameras import AZIMUTH, ELEVATION, camera_for, lens_for, name_of_camera, turntable_camera
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.parts import Part, outwardness, parts_of
from engine3d_tools.staging.scenes import Scene, scene_in
from engine3d_tools.staging.sections import facing_the_cut
from engine3d_tools.staging.shape import midway
from engine3d_tools.staging.sides import better_side, is_blank_from_any
from engine3d_tools.staging.vantage import vantage
from engine3d_tools.staging.view import Note, View
from engine3d_tools.staging.walls import holds, taken_apart

_MOST_CAMERAS = 16  # that are judged
_ON_THE_SPOT = 1e-4  # the radius of a turn there, as a share of the room's size


def view_for(world: TWorld, look: Look, frames: Sequence[float], note: Note) -> View:
    """Return the view that `look` asks for, or else one that shows the model."""
    if look.camera is not None:
        return _named_view(world, look, frames)
    look = facing_the_cut(world, look, frames)
    parts = parts_of(world, midway(frames)) if look.azimuth is None and look.elevation is None else []
    return _scene_view(world, parts, look, frames, note, False) or View(camera_for(world, look, frames, note, parts))


def turntable_view(world: TWorld, look: Look, frames: Sequence[float], note: Note) -> View:
    """Return a view whose camera shows the model all the way round its target, unless `look` names a camera."""
    if look.camera is not None:
        return _named_view(world, look, frames)
    look = facing_the_cut(world, look, frames)
    if look.azimuth is not None or look.elevation is not None:
        elevation = ELEVATION if look.elevation is None else look.elevation
        return View(turntable_camera(world, replace(look, elevation=elevation), frames))
    parts = parts_of(world, frame := midway(frames))
    if view := _scene_view(world, parts, look, frames, note, True):
        return view
    azimuth, elevation = better_side(parts, frame, (AZIMUTH, ELEVATION)) or (AZIMUTH, ELEVATION)
    if elevation < 0:
        note(f"shown from below, since its faces look down; --elevation {ELEVATION:g} shows it from above")
    if vanishes := is_blank_from_any(parts, frame, [(azimuth + turn, elevation) for turn in range(0, 360, 45)]):
        note(f"its one-sided faces are shown from behind too; with --elevation {elevation:g} they vanish there")
    camera = turntable_camera(world, replace(look, azimuth=azimuth, elevation=elevation), frames)
    return View(camera, from_behind=parts if vanishes else ())


def with_own_camera(world: TWorld, look: Look, frames: Sequence[float], note: Note) -> Look:
    """Return the look for playing an animation: through its first camera that sees it, unless `look` has a view."""
    if look.camera is not None or look.aims or look.section is not None or not world.cameras:
        return look
    scene = _scene_of(world, taken_apart(parts_of(world, midway(frames))), midway(frames))
    first, name = next(iter(world.cameras)), own_cameras.first_that_sees(world, scene, frames)
    if name != first:
        instead = "" if name is None else f", so it is shown through {name!r}"
        note(f"its camera {first!r} misses the model{instead}; --camera {first!r} uses that all the same")
    return replace(look, camera=name)


def _named_view(world: TWorld, look: Look, frames: Sequence[float]) -> View:
    camera, frame = camera_for(world, look, frames), midway(frames)
    parts = [] if look.classic else taken_apart(parts_of(world, frame))
    return View(camera, name_of_camera(world, look.camera_name), own_cameras.walls_round(camera, parts, frame))


def _scene_of(world: TWorld, parts: list[Part], frame: float) -> Scene | None:
    eyes = [np.array(camera.at(frame).position) for camera in own_cameras.placed(world.cameras, frame).values()]
    return scene_in(parts, eyes, frame) if len(parts) > 1 else None


def _scene_view(
    world: TWorld, parts: list[Part], look: Look, frames: Sequence[float], note: Note, all_round: bool
) -> View | None:
    if look.orthographic or not parts:
        return None
    parts, frame, when = taken_apart(parts), midway(frames), ""
    own = {} if look.aims else own_cameras.working(world.cameras)
    cameras = {name: camera.replace(**lens_for(look)) for name, camera in islice(own.items(), _MOST_CAMERAS)}
    if scene := _scene_of(world, parts, frame):
        view = _view_of_subject(scene, {} if all_round else cameras, look, frames, all_round)
    elif not (view := own_cameras.view_from_within(cameras, parts, frame)) and len(frames) == 1:
        view, when = _view_on_the_way(cameras, parts, frame)
    if view and all_round and not scene:
        view = _on_the_spot(view, frame)
    if view:
        where = "close up" if scene and not scene.is_indoors else "from within"
        through = "" if view.own is None else f", through its camera {view.own!r}{when}"
        note(f"shown {where}{through}; --azimuth {AZIMUTH:g} shows all of it from outside")
    return view


def _view_of_subject(
    scene: Scene, cameras: dict[str, TCamera], look: Look, frames: Sequence[float], all_round: bool
) -> View | None:
    frame = midway(frames)
    own = own_cameras.best_for_scene(cameras, scene, frame) if cameras else None
    if (camera := vantage(scene, look, frames, frame, all_round) if own is None else cameras[own]) is None:
        return None
    eye = np.array(camera.at(frame).position)
    facing_away = [wall for wall in scene.walls if holds(wall.box, eye) and outwardness(wall.triangles()) > 0.9]
    return View(camera, own, scene.setting, from_behind=facing_away)


def _view_on_the_way(cameras: dict[str, TCamera], parts: list[Part], frame: float) -> tuple[View | None, str]:
    """Return a view from farther along a camera's flight, if most of that is indoors, and words for how far."""
    for name, camera in cameras.items():
        stops = {f" as it is at frame {each:g}": camera.at(each) for each in own_cameras.flight_of(camera)}
        if (view := own_cameras.view_from_within(stops, parts, frame)) and view.own and view.setting:
            return view._replace(own=name), view.own
    return None, ""


def _on_the_spot(view: View, frame: float) -> View | None:
    """Indoors, only where a camera stands is there known to be room to turn. A landscape is circled whole."""
    if not view.setting:
        return None
    camera, radius = view.camera.at(frame), _ON_THE_SPOT * max(part.size for part in view.setting)
    camera.target = camera.position + radius * camera.axes[2]
    return view._replace(camera=camera)
