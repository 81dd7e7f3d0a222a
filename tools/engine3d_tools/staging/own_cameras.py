"""Judging a file's cameras. Some look at nothing, or at a wall, or at the outside of the sky."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import compress

import numpy as np

from engine3d import Picture, TCamera, TWorld
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.parts import Part, box_of
from engine3d_tools.staging.proofs import shades
from engine3d_tools.staging.scenes import Scene, by_size, holds, is_see_through
from engine3d_tools.staging.shape import midway, spread
from engine3d_tools.staging.vantage import richness

_LEAST_SUBJECT = 0.015  # of the picture
_SURROUNDED = 0.85  # of the directions
_RIVALS_THE_OUTSIDE = 0.7  # the things that only it sees, over the details of the outside
_NEARLY_ALL = 0.97
_GOOD_ENOUGH = 0.5  # beside the best; the file's order counts for something


def working(world: TWorld) -> dict[str, TCamera]:
    """Return the cameras that can take a picture at all. A broken one is an error only for who asks for it."""
    cameras = {}
    for name, camera in world.cameras.items():
        with suppress(ValueError):
            camera.projection()
            cameras[name] = camera
    return cameras


def first_that_sees(world: TWorld, scene: Scene | None, frames: Sequence[float]) -> str | None:
    """Return the name of the first camera that at some of `frames` sees anything, or in a scene any of its subject."""
    if scene is None:
        return next((name for name, camera in working(world).items() if len(shades(world, camera, frames))), None)
    clay = Clay(scene.subject + scene.setting, midway(frames))
    for name, camera in working(world).items():
        if any(clay.shares(clay.proof(camera, frame).ids)[: len(scene.subject)].any() for frame in spread(frames)):
            return name
    return None


def best_for_scene(cameras: dict[str, TCamera], scene: Scene, frame: float) -> str | None:
    """Return the name of a camera that shows a scene's subject, if any does."""
    clay, merits = Clay(scene.subject + scene.setting, frame), {}
    for name, camera in cameras.items():
        shares = clay.shares((proof := clay.proof(camera)).ids)[: len(scene.subject)]
        if shares.sum() >= _LEAST_SUBJECT and shares.max() < _NEARLY_ALL and not _is_blank(proof):
            merits[name] = richness(shares)
    return _first_good(merits)


def best_from_within(cameras: dict[str, TCamera], parts: list[Part], frame: float) -> str | None:
    """Return the name of a camera that is shut in, if most are, and if it sees more than the outside has to show."""
    inside = [name for name, camera in cameras.items() if walls_round(camera, parts, frame)]
    if not inside or 2 * len(inside) < len(cameras):
        return None
    solid, clay, merits = Clay(parts, frame, two_sided=True), Clay(parts, frame), {}
    views = (TCamera.framing(solid.world, azimuth=azimuth, frames=[frame]) for azimuth in (35, 215))
    is_outside = np.any([solid.shares(solid.proof(view).ids) for view in views], axis=0)
    details = len(set(by_size(parts)[1]).intersection(compress(parts, is_outside)))
    for name in inside:
        shares = clay.shares((proof := clay.proof(cameras[name])).ids)
        if np.count_nonzero(shares[~is_outside]) >= _RIVALS_THE_OUTSIDE * details and not _is_blank(proof):
            merits[name] = richness(shares)
    return _first_good(merits)


def walls_round(camera: TCamera, parts: list[Part], frame: float) -> list[Part]:
    """Return the walls and the roof that shut a camera in; none if it is in the open."""
    eye = np.array(camera.at(frame).position)
    if not (parts and holds(box_of(parts), eye)):
        return []
    opaque = [part for part in parts if not is_see_through(part)]
    if not any(part.box[1, 2] > eye[2] and holds(part.box[:, :2], eye[:2]) for part in opaque):
        return []
    if np.mean((ids := Clay(opaque, frame, two_sided=True).above_horizon(eye)) >= 0) < _SURROUNDED:
        return []
    roof = (opaque[each] for each in np.unique(ids[-ids.shape[1] :]) if each >= 0)
    return list(dict.fromkeys([*by_size(opaque)[0], *roof]))


def _is_blank(proof: Picture) -> bool:
    """Tell whether a picture shows next to nothing, or only one flat surface."""
    is_one_wall = np.linalg.norm(proof.normals.mean(axis=(0, 1))) > 0.999 and np.ptp(proof.ids) == 0
    return bool(is_one_wall or np.mean(proof.ids >= 0) < _LEAST_SUBJECT)


def _first_good(merits: dict[str, float]) -> str | None:
    return next((name for name, merit in merits.items() if merit >= _GOOD_ENOUGH * max(merits.values())), None)
