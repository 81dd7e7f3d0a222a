"""Choosing the view."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine3d import DirectionalLight, Mesh, TCamera, TWorld
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import transform_points
from engine3d.views.framing import placed_over
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.shape import Shape, has_faces, shape_of, spread
from engine3d_tools.staging.studio import key_light

FRAMED_SIZE = (1024, 768)

_FACING = {2: (0.0, 90.0), 1: (0.0, 0.0), 0: (90.0, 0.0)}  # the azimuth and elevation that look along each axis
_MOST_RETREAT = 0.15  # how much smaller the model may get for its shadow's sake
_CASTERS_IN_A_MESH = 2000
_SPILL = 0.03  # how far the ground is darkened beyond the shadow, as a share of the model's size


def camera_for(world: TWorld, look: Look, frames: Sequence[float] = (0,)) -> TCamera:
    """Return a copy of the camera that `look` names, or one that frames the world: square on, if it is flat."""
    fields: dict[str, Any] = {"visibility": "z_sort"} if look.z_sort else {}
    if look.camera is not None:
        camera = _camera_named(world, look.camera)
        return camera.replace(size=look.size or camera.size, **fields)
    shape = shape_of(world, frames)
    if look.azimuth is None and look.elevation is None:
        fields |= _best_side(shape, perspective=look.fov is not None)
    for name in ("azimuth", "elevation", "roll", "fov", "orthographic"):
        if (given := getattr(look, name)) is not None:
            fields[name] = given
    camera = TCamera.framing(world, frames=frames, size=look.size or FRAMED_SIZE, **fields)
    if not _shows_shadow(world, camera, look, shape):
        return camera
    # With its mirror image, the shadow takes as much room on either side, and the model stays in the middle.
    shadow, right = _shadow(world, camera, frames, shape), camera.axes[0]
    mirrored = shadow - 2 * np.outer((shadow - camera.position) @ right, right)
    return _retreated(camera, world, [shadow, mirrored], lambda wider: camera.replace().frame(wider, frames))


def turntable_camera(world: TWorld, look: Look, frames: Sequence[float]) -> TCamera:
    """Return the camera that `look` names, or one that keeps the world in view all the way round."""
    from engine3d.film.turntable import circling

    # Only its angles and lens are kept, so a few frames will do.
    camera, shape = camera_for(world, look, spread(frames)), shape_of(world, frames)
    if look.camera is not None:
        return camera
    camera = circling(world, camera, frames)
    if not _shows_shadow(world, camera, look, shape):
        return camera
    shadow = _shadow(world, camera, frames, shape)
    opposite = (shadow - camera.target) * (-1, -1, 1) + camera.target
    return _retreated(camera, world, [shadow, opposite], lambda wider: circling(wider, camera, frames))


def _camera_named(world: TWorld, name: str) -> TCamera:
    for known in (name, *world.cameras):
        if known in world.cameras and known.casefold() == name.casefold():
            return world.cameras[known]
    raise ValueError(f"there is no camera {name!r}; it has {', '.join(map(repr, world.cameras)) or 'none'}")


def _best_side(shape: Shape, perspective: bool) -> dict[str, Any]:
    if shape.flat_axis is not None:
        azimuth, elevation = _FACING[shape.flat_axis]
        return {"azimuth": azimuth, "elevation": elevation, "orthographic": not perspective}
    return {"elevation": 45.0} if shape.is_low else {}


def _shows_shadow(world: TWorld, camera: TCamera, look: Look, shape: Shape) -> bool:
    """No option for the light or the ground counts here, so that none changes a picture's depth, ids or normals."""
    return not look.classic and shape.flat_axis is None and camera.elevation > 1 and has_faces(world)


def _shadow(world: TWorld, camera: TCamera, frames: Sequence[float], shape: Shape) -> Floats:
    """Return some points on the ground, round the shadow that the world's own sun casts, or else the studio's key."""
    casters = np.concatenate(
        [
            transform_points(matrix, points[:: len(points) // _CASTERS_IN_A_MESH + 1])
            for points, matrix in placed_over(world, spread(frames))
        ]
    )
    suns = (light.at(frames[0]) for light in world.lights if isinstance(light, DirectionalLight) and light.shadows)
    way = np.array(next((sun for sun in suns if sun.direction[2] < -0.01), key_light(camera, shape)).direction)
    fallen = casters + np.outer((shape.low[2] - casters[:, 2]) / way[2], way)
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    outwards = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    spill = _SPILL * (shape.high - shape.low).max()
    outline: Floats = fallen[(outwards @ fallen.T).argmax(axis=1)] + spill * outwards
    return outline


def _retreated(camera: TCamera, world: TWorld, points: list[Floats], fit: Callable[[TWorld], TCamera]) -> TCamera:
    """Return a camera moved towards the one that `fit` gives for the world with `points` in it."""
    wider, middle = world.replace(), points[0].mean(axis=0)
    wider.add(Mesh(np.concatenate(points) - middle), position=middle)
    fitted, forward = fit(wider), camera.axes[2]
    step, height = np.subtract(fitted.position, camera.position), camera.ortho_height
    growth = (fitted.ortho_height or 0) / height - 1 if height else -(step @ forward) / camera.distance
    share = _MOST_RETREAT / max(growth, _MOST_RETREAT)
    return camera.replace(
        position=camera.position + share * step,
        target=camera.target + share * np.subtract(fitted.target, camera.target),
        ortho_height=height and height * (1 + share * growth),
    )
