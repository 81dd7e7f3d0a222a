"""Finding a place from which a scene's subject is seen well, on this side of its walls."""

import math
from collections.abc import Sequence

import numpy as np

from engine3d import TCamera
from engine3d.maths.aiming import orbit_axes
from engine3d.maths.arrays import Floats, box_around
from engine3d_tools.staging.cameras import AZIMUTH, ELEVATION, FOV, lens_for
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.scenes import Scene
from engine3d_tools.staging.shape import some_points

_AZIMUTHS = AZIMUTH + np.array([0.0, -45, 45, -90, 90, -135, 135, 180])
_ELEVATIONS = ELEVATION, 12.0, 42.0
_WIDEST = 70.0
_FILLED = 0.8  # of the picture; the rest shows the setting, and the shadow
_SHORT_OF_THE_WALL, _IN_THE_WAY = 0.92, 0.35  # of the distance
_UNUSUAL = 0.8  # what another view's merit counts for, beside the usual one's


def vantage(scene: Scene, look: Look, frames: Sequence[float], frame: float, all_round: bool) -> TCamera:
    """Return the camera that shows the subject best, or that does so at its worst as it goes `all_round`."""
    clay, walls = Clay(scene.subject + scene.setting, frame), Clay(scene.walls, frame, two_sided=True)
    points = some_points(Clay(scene.subject, frame).world, frames)
    tours = [_AZIMUTHS] if all_round else _AZIMUTHS[:, None]
    tried = [(_placed(points, walls, look, tour, elevation), tour) for elevation in _ELEVATIONS for tour in tours]
    merits = np.array(
        [min(_merit(clay, camera.replace().orbit(each), scene) for each in tour) for camera, tour in tried]
    )
    merits[1:] *= _UNUSUAL
    return tried[merits.argmax()][0]


def richness(shares: Floats) -> float:
    """Return a measure of a picture's parts that grows with their size, and more with their number."""
    return float(np.sqrt(shares).sum())


def _merit(clay: Clay, camera: TCamera, scene: Scene) -> float:
    proof = clay.proof(camera)
    in_the_way = (proof.depth < _IN_THE_WAY * camera.distance) & (proof.ids < len(scene.subject))
    shares = clay.shares(np.where(in_the_way, -1, proof.ids))
    return richness(shares[: len(scene.subject)]) * float(1 - in_the_way.mean()) ** 2


def _placed(points: Floats, walls: Clay, look: Look, azimuths: Floats, elevation: float) -> TCamera:
    """Return a camera that has the points in view from all `azimuths`. Where a wall stops it, its lens gets wider."""
    middle, lens = box_around(points).mean(axis=0), lens_for(look)
    axes = np.array([orbit_axes(azimuth, elevation, look.roll or 0) for azimuth in azimuths])
    right, up, ahead = np.einsum("aij,nj->ian", axes, points - middle)
    heights = np.maximum(np.abs(right) * lens["size"][1] / lens["size"][0], np.abs(up)) / _FILLED
    wanted = (heights / math.tan(math.radians(look.fov or FOV) / 2) - ahead).max() or walls.parts[0].size
    distance = min(wanted, *(_SHORT_OF_THE_WALL * walls.clearance(middle, -forward) for forward in axes[:, 2]))
    fov = look.fov or min(max(2 * math.degrees(np.arctan2(heights, ahead + distance).max()), FOV), _WIDEST)
    return TCamera(middle - distance * axes[0, 2], middle, roll=look.roll or 0, fov=fov, **lens)
