"""Finding a place from which a scene's subject is seen well, on this side of its walls."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from engine3d import TCamera
from engine3d.maths.aiming import orbit_axes
from engine3d.maths.arrays import Floats, box_around
from engine3d_tools.staging.cameras import AZIMUTH, ELEVATION, FOV, lens_for
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.parts import Part, box_of, sample
from engine3d_tools.staging.scenes import Scene
from engine3d_tools.staging.shape import some_points

_AZIMUTHS = AZIMUTH + np.array([0.0, -45, 45, -90, 90, -135, 135, 180])
_ELEVATIONS = ELEVATION, 12.0, 42.0
_WIDEST = 70.0
_FILLED = 0.8  # of the picture; the rest shows the setting, and the shadow
_SHORT_OF_THE_WALL, _IN_THE_WAY = 0.92, 0.35  # of the distance
_USUAL = 1.5  # how much better than the usual angles others must be
_LOST = 0.04  # the share of the picture below which a subject is too scattered to be framed whole
_CROWDED = 0.3  # and that above which a wide lens is too near to it
_SPECK, _BESIDE = 0.05, 3.0  # of the largest part's size, and of the leading one's


def vantage(scene: Scene, look: Look, frames: Sequence[float], frame: float, all_round: bool) -> TCamera | None:
    """Return the camera that shows the subject best, or that does so at its worst as it goes `all_round`.

    None if the walls leave no room to go round it, and it can be seen from beyond them.
    """
    clay, walls = Clay(scene.subject + scene.setting, frame), Clay(scene.walls, frame, two_sided=True)
    tours, count = [_AZIMUTHS] if all_round else list(_AZIMUTHS[:, None]), len(scene.subject)

    def best_for(framed: list[Part]) -> TCamera:
        points = some_points(Clay(framed, frame).world, frames)
        tried = [(_placed(points, walls, look, tour, elevation), tour) for elevation in _ELEVATIONS for tour in tours]
        merits = [
            min(_merit(camera.replace().orbit(each), clay, count, points) for each in tour) for camera, tour in tried
        ]
        merits[0] *= _USUAL if tried[0][0].fov != _WIDEST else 1
        return tried[np.argmax(merits)][0]

    def covered(camera: TCamera) -> float:
        return float(clay.shares(clay.proof(camera).ids)[:count].sum())

    camera = best_for(scene.subject)
    if count > 1 and covered(camera) < _LOST:
        camera = best_for(_centre_stage(scene))
    is_cramped = all_round and camera.fov >= _WIDEST and not scene.has_blind_walls
    return (
        None
        if is_cramped and np.mean([covered(camera.replace().orbit(each)) for each in _AZIMUTHS]) > _CROWDED
        else camera
    )


def richness(shares: Floats) -> float:
    """Return a measure of a picture's parts that grows with their size, and more with their number."""
    return float(np.sqrt(shares).sum())


def _centre_stage(scene: Scene) -> list[Part]:
    """Return the group that stands nearest to the middle of the floor, without a far sun, clouds or strays."""
    middles = np.array([part.box.mean(axis=0) for part in scene.subject])
    sizes = np.array([part.size for part in scene.subject])
    stage = (*box_of(scene.walls).mean(axis=0)[:2], middles[:, 2].min())
    lead = (np.linalg.norm(middles - stage, axis=1) + np.where(sizes < _SPECK * sizes.max(), np.inf, 0)).argmin()
    return list(compress(scene.subject, np.linalg.norm(middles - middles[lead], axis=1) <= _BESIDE * sizes[lead]))


def _merit(camera: TCamera, clay: Clay, subject_count: int, points: Floats) -> float:
    """Return how richly a camera shows the subject, less for what blocks the view, is cut off or is distorted."""
    proof, spots = clay.proof(camera), camera.project(points[sample(len(points), 256)])[:, :2]
    in_the_way = (proof.depth < _IN_THE_WAY * camera.distance) & (proof.ids < subject_count)
    shown = richness(clay.shares(np.where(in_the_way, -1, proof.ids))[:subject_count])
    clear, in_view = 1 - in_the_way.mean(), ((spots > 0) & (spots < camera.size)).all(axis=1).mean()
    upright = math.cos(math.radians(camera.elevation * camera.fov / FOV))  # a wide lens makes walls lean
    return float(shown * clear**2 * in_view * max(upright, 0.1) * math.cos(math.radians(camera.fov / 2)) ** 2)


def _placed(points: Floats, walls: Clay, look: Look, azimuths: Floats, elevation: float) -> TCamera:
    """Return a camera that has the points in view from all `azimuths`. Where a wall stops it, its lens gets wider."""
    middle, lens = box_around(points).mean(axis=0), lens_for(look)
    axes = np.array([orbit_axes(azimuth, elevation, look.roll or 0) for azimuth in azimuths])
    right, up, ahead = np.einsum("aij,nj->ian", axes, points - middle)
    heights = np.maximum(np.abs(right) * lens["size"][1] / lens["size"][0], np.abs(up)) / _FILLED
    wanted = (heights / math.tan(math.radians(look.fov or FOV) / 2) - ahead).max() or walls.size
    distance = min(wanted, *(_SHORT_OF_THE_WALL * walls.clearance(middle, -forward) for forward in axes[:, 2]))
    fov = look.fov or min(max(2 * math.degrees(np.arctan2(heights, ahead + distance).max()), FOV), _WIDEST)
    return TCamera(middle - distance * axes[0, 2], middle, roll=look.roll or 0, fov=fov, **lens)
