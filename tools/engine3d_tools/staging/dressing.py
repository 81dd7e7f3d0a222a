"""Giving a world what its file leaves open."""

import math
from collections.abc import Sequence

from engine3d import DirectionalLight, Environment, Gradient, Ground, TCamera, TWorld
from engine3d_tools.staging import classic
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.shape import shape_of

_PAPER = Gradient("#e9ebee", "#cfd3d9")


def dress(world: TWorld, camera: TCamera, look: Look, frames: Sequence[float] = (0,)) -> None:
    """Set the world's modes, lights, ground and background as `look` says or, where it is silent, as suits it."""
    if look.mode is not None:
        for obj in world.objects:
            obj.mode = obj.mode if obj.hidden else look.mode
    framed, shape = look.camera is None, shape_of(world, frames)
    for obj in world.objects:
        if obj.mesh is not None and len(obj.mesh.faces):
            obj.materials = [
                each.replace(mode="pbr", roughness=None if each.specular else 0.6)
                if each.mode in (None, "gouraud", "gouraud_mapping_3d") and not (each.is_physical or each.environment)
                else each
                for each in obj.materials
            ]
    if look.lights == "studio" or not world.lights or classic.too_dark(world, camera, frames, framed):
        azimuth, elevation = math.radians(camera.azimuth - 60), math.radians(30 if shape.is_low else 55)
        way = -math.sin(azimuth), math.cos(azimuth), -math.tan(elevation)
        world.lights, world.ambient = [DirectionalLight(way, intensity=0.5, shadows=True, softness=6)], 0.4
    world.environment = world.environment or Environment(rotation=camera.azimuth - 25)
    if framed and shape.flat_axis is None:
        world.ground = world.ground or Ground(shape.low[2], opacity=0.35)
    if look.background is not None:
        world.background = look.background
    elif world.background == TWorld().background and world.backdrop is None:
        world.background = _PAPER
