"""Suiting a world's own light to the path tracer, by tiny traced pictures of it."""

from functools import partial

import numpy as np

from engine3d import Light, TWorld
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.parts import parts_of
from engine3d_tools.staging.places import place_of
from engine3d_tools.staging.proofs import shrunk
from engine3d_tools.staging.shape import spread
from engine3d_tools.staging.shoot import Shoot

_SIDE, _SAMPLES = 32, 8
_MOST_JUDGED = 16  # lights
_LEAST_UNBLOCKED = 0.2  # of a light that is not shut in
_TOO_DARK, _DIM, _BRIGHT = 0.01, 0.15, 0.5  # the median light of a room, where white is 1


def cast_shadows(shoot: Shoot) -> None:
    """In a traced picture, have the file's lights cast shadows, unless they lie in a lamp's mesh or behind a wall."""
    undecided = [light for light in shoot.world.lights if not light.shadows]
    if not (shoot.look.trace and shoot.look.shadows is None and undecided):
        return
    bare = shoot.world.replace(environment=None, ambient=0, default_lights=False, backdrop=None, ground=None)
    for light in sorted(undecided, key=lambda light: -light.intensity)[:_MOST_JUDGED]:
        unlit, shadowed, lit = (
            _brought(bare, shoot, *each) for each in (([], False), ([light], True), ([light], False))
        )
        light.shadows = bool(shadowed - unlit > _LEAST_UNBLOCKED * (lit - unlit))


def _brought(bare: TWorld, shoot: Shoot, lights: list[Light], shadows: bool) -> float:
    bare.lights, small = lights, shrunk(shoot.camera, _SIDE)
    trace = partial(small.trace, bare, samples=1, bounces=1, denoise=False, shadows=shadows, progress=False)
    return sum(float(trace(frame).linear.sum(dtype=float)) for frame in spread(shoot.frames))


def has_glow(world: TWorld) -> bool:
    """Tell whether any face is a light."""
    shown = (obj for obj in world.objects if obj.mesh is not None and len(obj.mesh.faces) and not obj.hidden)
    return any(any(material.emissive) for obj in shown for material in obj.slot_materials())


def is_in_a_glowing_room(shoot: Shoot) -> bool:
    """Tell whether the view is from indoors, in a world with faces that are lights."""
    if not (shoot.view.setting and has_glow(shoot.world)):
        return False
    frame = shoot.frames[0]
    return place_of(shoot.camera.at(frame), Clay(parts_of(shoot.world, frame), frame, two_sided=True)).is_indoors


def light_by_glow(shoot: Shoot) -> bool:
    """Leave a room to its own light, with an exposure that suits that. Tell whether there is enough of it."""
    world, small = shoot.world, shrunk(shoot.camera, _SIDE)
    bare = world.replace(default_lights=False, ambient=0, background=None, backdrop=None, ground=None)
    trace = partial(small.trace, bare, samples=_SAMPLES, denoise=False, shadows=None, progress=False)
    seen = np.concatenate([proof.linear[proof.alpha == 255].max(axis=1) for proof in map(trace, spread(shoot.frames))])
    if not len(seen) or (middle := float(np.median(seen)) * world.exposure) < _TOO_DARK:
        return False
    world.default_lights, world.ambient = False, 0
    world.exposure *= min(max(middle, _DIM), _BRIGHT) / middle
    return True
