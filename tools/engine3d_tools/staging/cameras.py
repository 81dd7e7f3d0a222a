"""Framing all of a world, with room for its shadow."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine3d import DirectionalLight, Mesh, TCamera, TWorld
from engine3d.maths.arrays import Floats
from engine3d_tools.staging.flatness import Sheet
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.parts import Part, parts_of
from engine3d_tools.staging.shape import Shape, has_faces, midway, shape_of, some_points, spread
from engine3d_tools.staging.sides import better_side
from engine3d_tools.staging.studio import key_light
from engine3d_tools.staging.view import Note

FRAMED_SIZE = (1024, 768)
AZIMUTH, ELEVATION, FOV = 35.0, 25.0, 35.0

_FACING = {2: (0.0, 90.0), 1: (0.0, 0.0), 0: (90.0, 0.0)}  # the azimuth and elevation that look along each axis
_MOST_RETREAT = 0.15  # how much smaller the model may get for its shadow's sake
_FARTHEST_STRAY = 1e6  # in sizes of the drawing. One that is higher stays behind the camera
_SPILL = 0.03  # how far the ground is darkened beyond the shadow, as a share of the model's size


def camera_for(
    world: TWorld, look: Look, frames: Sequence[float] = (0,), note: Note | None = None, parts: list[Part] | None = None
) -> TCamera:
    """Return a copy of the camera that `look` names, or one that frames the world: square on, if it is flat."""
    fields = lens_for(look)
    if look.camera is not None:
        camera = world.cameras[name_of_camera(world, look.camera_name)]
        return camera.replace(**fields | {"size": look.size or camera.size})
    shape = shape_of(world, frames)
    if look.azimuth is None and look.elevation is None:
        usual = _usual_side(shape)
        side = better_side(parts or parts_of(world, midway(frames)), midway(frames), usual)
        if side and note:
            other = f"--azimuth {usual[0]:g} --elevation {usual[1]:g}"
            note(f"shown from another side, since the usual one is blank; {other} shows that")
        fields["azimuth"], fields["elevation"] = side or usual
        fields["orthographic"] = shape.flat_axis is not None and look.fov is None
    for name in ("azimuth", "elevation", "roll", "fov", "orthographic"):
        if (given := getattr(look, name)) is not None:
            fields[name] = given
    camera = TCamera.framing(world, frames=frames, **fields)
    if shape.sheet and camera.ortho_height and abs(camera.axes[2][shape.sheet.axis]) > 1 - 1e-12:
        return _clear_of_strays(camera, shape, shape.sheet)
    if not _shows_shadow(world, camera, look, shape) or not len(shadow := _shadow(world, camera, frames, shape)):
        return camera
    # With its mirror image, the shadow takes as much room on either side, and the model stays in the middle.
    right = camera.axes[0]
    mirrored = shadow - 2 * np.outer((shadow - camera.position) @ right, right)
    return _retreated(camera, world, [shadow, mirrored], lambda wider: camera.replace().frame(wider, frames))


def turntable_camera(world: TWorld, look: Look, frames: Sequence[float]) -> TCamera:
    """Return a camera that keeps the world in view all the way round."""
    from engine3d.film.turntable import circling

    # Only its angles and lens are kept, so a few frames will do.
    camera, shape = camera_for(world, look, spread(frames)), shape_of(world, frames)
    camera = circling(world, camera, frames)
    if not _shows_shadow(world, camera, look, shape) or not len(shadow := _shadow(world, camera, frames, shape)):
        return camera
    opposite = (shadow - camera.target) * (-1, -1, 1) + camera.target
    return _retreated(camera, world, [shadow, opposite], lambda wider: circling(wider, camera, frames))


def lens_for(look: Look) -> dict[str, Any]:
    """Return the fields that a look gives any camera."""
    return {"size": look.size or FRAMED_SIZE} | ({"visibility": "z_sort"} if look.z_sort else {})


def name_of_camera(world: TWorld, name: str) -> str:
    """Return a camera's name as the world spells it."""
    for known in (name, *world.cameras):
        if known in world.cameras and known.casefold() == name.casefold():
            return known
    raise ValueError(f"there is no camera {name!r}; it has {', '.join(map(repr, world.cameras)) or 'none'}")


def _usual_side(shape: Shape) -> tuple[float, float]:
    if shape.flat_axis is not None:
        return _FACING[shape.flat_axis]
    return AZIMUTH, 45.0 if shape.is_low else ELEVATION


def _clear_of_strays(camera: TCamera, shape: Shape, sheet: Sheet) -> TCamera:
    """Return a camera that a drawing fills, square on, however far its strays lie along the line of sight."""
    box = np.array([shape.low, shape.high])
    heights = box[:, sheet.axis] - sheet.level
    box[:, sheet.axis] = sheet.level
    if np.ptp(heights) <= (size := shape.size):
        return camera
    (plan := TWorld()).add(Mesh(list(itertools.product(*box.T))))
    camera = camera.frame(plan)
    retreat = min(np.max(-heights * camera.axes[2][sheet.axis]), _FARTHEST_STRAY * size)
    return camera.replace(position=camera.position - retreat * camera.axes[2], near=size / 100)


def _shows_shadow(world: TWorld, camera: TCamera, look: Look, shape: Shape) -> bool:
    """No option for the light or the ground counts here, so that none changes a picture's depth, ids or normals."""
    return not look.classic and shape.flat_axis is None and camera.elevation > 1 and has_faces(world)


def _shadow(world: TWorld, camera: TCamera, frames: Sequence[float], shape: Shape) -> Floats:
    """Return some points on the ground, round the shadow that the world's own sun casts, or else the studio's key."""
    if not len(casters := some_points(world, frames)):  # a section may leave none
        return casters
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
