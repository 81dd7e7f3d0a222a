"""Free-direction effects, and what their classic demo is made of: its flight, and a view of its coarse grid."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine3d import checks
from engine3d.maths.aiming import roll_of
from engine3d.maths.arrays import Vector
from engine3d.maths.transforms import compose
from engine3d.pipeline.flatten.effect_pattern import generated_texture
from engine3d.scene.effect import GRID_BITS, SHAPES, Effect
from engine3d.scene.world import TWorld
from engine3d.views.camera import TCamera
from engine3d.views.picture import Picture

__all__ = ["SHAPES", "Effect", "classic_flight", "generated_texture", "grid_picture"]


def classic_flight(
    frame: float,
    effect: Effect | None = None,
    *,
    speed: float = 8.0,
    start: float = 0.0,
    spin: Vector = (0.4, 1.0, 0.7),
    **fields: Any,
) -> TCamera:
    """Return the camera of the classic flight through `effect` at `frame`. `fields` are the camera's, such as `size`.

    It sways across the tunnel, is `start + speed × frame` along it, and turns by `spin` degrees a frame about X, Y and
    Z. A torus takes it round the ring; in a sphere, which it would soon leave, it goes to and fro.
    """
    effect = effect or Effect()
    a, along = 0.26 * checks.named("frame", checks.number, frame), start + speed * frame
    x, y = 80 * math.cos(a / 2) + 60 * math.sin(a / 3), 100 * math.sin(a / 4) + 40 * math.cos(a)
    shares, track = effect.shares(), compose((0, along, 0))
    if "sphere" in shares:
        track = compose((0, effect.radius / 3 * math.sin(along / effect.radius), 0))
    elif "torus" in shares:
        turn = -math.degrees(along / effect.ring_radius) if len(shares) == 1 else 0
        track = compose((effect.ring_radius, 0, 0), checks.rotation((0, 0, turn))) @ compose(
            (-effect.ring_radius, 0, 0)
        )
    turned = checks.rotation(np.multiply(checks.named("spin", checks.vector, spin), frame))
    place = compose(effect.position, effect.rotation, (effect.scale,) * 3) @ track @ compose((x, 0, y), turned)
    right, forward, _, eye = place[:3].T
    lens: dict[str, Any] = {"fov": 60.0}
    return TCamera(eye, eye + forward * effect.radius, roll=roll_of(forward, right), **lens | fields)


def grid_picture(world: TWorld, camera: TCamera, frame: float = 0) -> Picture:
    """Return a world's backdrop with one pixel for each ray of the classic grid: 41 × 26 for a 320 × 200 camera."""
    from engine3d.views.rendering import take_picture

    lens, cell = camera.projection(frame), 1 << GRID_BITS
    coarse = replace(
        lens,
        size=(math.ceil(lens.size[0] / cell) + 1, math.ceil(lens.size[1] / cell) + 1),
        focal=(lens.focal[0] / cell, lens.focal[1] / cell),
        centre=(lens.centre[0] / cell + 0.5, lens.centre[1] / cell + 0.5),
    )
    bare = TWorld(background=world.background, backdrop=world.backdrop and world.backdrop.replace(grid=False))
    return take_picture(bare, frame, coarse, "z_buffer", antialias=False, shadows=False, occlusion=False)
