"""Judging a file's cameras. Some look at nothing, or at a wall, or at the outside of the sky."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from engine3d import Picture, TCamera, TWorld
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.parts import Part
from engine3d_tools.staging.places import Place, place_of, sees_from_afar, walls_of
from engine3d_tools.staging.proofs import shades
from engine3d_tools.staging.scenes import Scene
from engine3d_tools.staging.shape import midway, spread
from engine3d_tools.staging.vantage import richness
from engine3d_tools.staging.view import View
from engine3d_tools.staging.walls import opaque, spans_as_a_wall

_STOPS = 5  # along a flight
_LEAST_SUBJECT, _LEAST_SEEN, _NEARLY_ALL = 0.005, 0.04, 0.97  # of the picture
_LEVEL = 0.97  # the cosine of a slope of 14°
_GOOD_ENOUGH = 0.5  # beside the best; the file's order counts for something
_BLENDER_STARTS_AT = np.array([(7.3589, -6.9258, 4.9583), (7.4811, -6.5076, 5.3437)])  # since version 2.8, and before


def working(cameras: Mapping[str, TCamera]) -> dict[str, TCamera]:
    """Return the cameras that can take a picture at all. A broken one is an error only for who asks for it."""
    sound = {}
    for name, camera in cameras.items():
        with suppress(ValueError):
            camera.projection()
            sound[name] = camera
    return sound


def placed(cameras: Mapping[str, TCamera], frame: float) -> dict[str, TCamera]:
    """Return the cameras whose places say something. Blender's own, left where it was, is inside any large model."""
    return {
        name: camera
        for name, camera in cameras.items()
        if np.linalg.norm(_BLENDER_STARTS_AT - camera.at(frame).position, axis=1).min() > 0.01
    }


def first_that_sees(world: TWorld, scene: Scene | None, frames: Sequence[float]) -> str | None:
    """Return the name of the first camera that at some of `frames` sees anything, or in a scene any of its subject."""
    cameras = working(world.cameras)
    if scene is None:
        return next((name for name, camera in cameras.items() if len(shades(world, camera, frames))), None)
    clay = Clay(scene.subject + scene.setting, midway(frames))
    for name, camera in cameras.items():
        if any(clay.shares(clay.proof(camera, frame).ids)[: len(scene.subject)].any() for frame in spread(frames)):
            return name
    return None


def best_for_scene(cameras: dict[str, TCamera], scene: Scene, frame: float) -> str | None:
    """Return the name of a camera that shows more of a scene than its walls, if any does."""
    shown = scene.subject + scene.terrain
    clay, merits = Clay(shown + scene.walls, frame), {}
    for name, camera in cameras.items():
        shares = clay.shares((proof := clay.proof(camera)).ids)[: len(shown)]
        if shares.sum() >= _LEAST_SUBJECT and shares.max() < _NEARLY_ALL and not _is_one_wall(proof):
            merits[name] = richness(shares)
    return _first_good(merits)


def view_from_within(cameras: dict[str, TCamera], parts: list[Part], frame: float) -> View | None:
    """Return the view of a camera that stands in the scene and shows something, unless most stand outside."""
    parts, stills = opaque(parts), _stills(placed(cameras, frame), frame)
    if not parts or all(sees_from_afar(still, parts) for still in stills.values()):
        return None
    solid, clay = Clay(parts, frame, two_sided=True), Clay(parts, frame)
    places, merits, outside = {}, {}, 0
    for name, still in stills.items():
        place = places[name] = place_of(still, solid)
        proof = clay.proof(still)
        if not place.is_in_a_scene:
            outside += bool(proof.alpha.any())
        elif _shows_something(proof, place) and (flight_of(cameras[name]) or not _is_in_a_casing(place, solid)):
            merits[name] = richness(clay.shares(proof.ids))
    if (best := _first_good(merits)) is None or 2 * outside > len(stills):
        return None
    return View(cameras[best], best, walls_of(places[best], parts))


def walls_round(camera: TCamera, parts: list[Part], frame: float) -> list[Part]:
    """Return the walls and the roof that shut a camera in; none if it is in the open."""
    parts, still = opaque(parts), _stills({"": camera}, frame).get("")
    if not parts or still is None or sees_from_afar(still, parts):
        return []
    return walls_of(place_of(still, Clay(parts, frame, two_sided=True)), parts)


def flight_of(camera: TCamera) -> list[float]:
    """Return a few frames from all along a camera's own path; none if it stands still."""
    first, last = (camera.path and camera.path.frame_range) or (0, 0)
    return np.linspace(first, last, _STOPS + 2)[1:-1].round().tolist() if last > first else []


def _stills(cameras: dict[str, TCamera], frame: float) -> dict[str, TCamera]:
    """Return the cameras as they are at a frame, without any that is then passing through its target."""
    return working({name: camera.at(frame) for name, camera in cameras.items()})


def _is_in_a_casing(place: Place, solid: Clay) -> bool:
    """Tell whether a place is behind the faces of a body, such as a car's, with more details outside than in."""
    parts, frame, ids = solid.parts, solid.frame, np.array([place.above, place.below])
    is_small = ~spans_as_a_wall(parts)
    is_back = ids != np.array(Clay(parts, frame, two_sided=False).all_round(place.eye))
    if np.mean(is_back & ~is_small[ids]) < 0.5:
        return False
    views = (TCamera.framing(solid.world, azimuth=azimuth, frames=[frame]) for azimuth in (35, 215))
    is_outside = np.any([solid.shares(solid.proof(view).ids) for view in views], axis=0)
    return bool(np.count_nonzero(is_small & is_outside) > np.count_nonzero(solid.shares(ids)[~is_outside]))


def _shows_something(proof: Picture, place: Place) -> bool:
    """Indoors, that is more than one wall. In the open, it is more than level ground."""
    is_seen = proof.ids >= 0
    if not place.is_indoors:
        is_seen &= np.abs(proof.normals[..., 2]) < _LEVEL
    return bool(is_seen.mean() >= _LEAST_SEEN) and not _is_one_wall(proof)


def _is_one_wall(proof: Picture) -> bool:
    return bool(np.linalg.norm(proof.normals.mean(axis=(0, 1))) > 0.999 and np.ptp(proof.ids) == 0)


def _first_good(merits: dict[str, float]) -> str | None:
    return next((name for name, merit in merits.items() if merit >= _GOOD_ENOUGH * max(merits.values())), None)
