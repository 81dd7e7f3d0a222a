"""Thousands of objects that share one mesh and one path."""

import colorsys
import math

from engine3d import Gradient, Material, TPath, TWorld, primitives

_COUNT, _LOOP, _HUES = 2500, 90, 48
_GOLDEN_ANGLE = 180 * (3 - math.sqrt(5))


def swarm() -> TWorld:
    """A wave through a sunflower of tumbling cubes: each follows the same path, a little later than the last."""
    world = TWorld(name="swarm", ambient=0.3, background=Gradient("#1d2233", "#07080c"), frames=(0, _LOOP))
    cube, wave = primitives.cube(1.1), TPath(loop="cycle")
    wave.key(0, position=(0, 0, 0), scale=0.7).key(_LOOP / 2, position=(0, 0, 8), scale=1.2)
    wave.key(_LOOP, position=(0, 0, 0), scale=0.7)
    wave.key(0, rotation=(0, 0, 0), interpolation="linear").key(_LOOP, rotation=(0, 180, 0))
    paints = [Material(colorsys.hsv_to_rgb(0.55 + 0.45 * hue / _HUES, 0.7, 1), specular=0.4) for hue in range(_HUES)]
    for index in range(_COUNT):
        reach, angle = math.sqrt((index + 0.5) / _COUNT), index * _GOLDEN_ANGLE
        place = 45 * reach * math.cos(math.radians(angle)), 45 * reach * math.sin(math.radians(angle)), 0
        seat = world.add(position=place, rotation=(0, 0, angle))
        paint = paints[int(reach * _HUES)]
        world.add(cube, name=f"cube {index}", material=paint, parent=seat, path=wave, path_offset=2 * _LOOP * reach)
    return world
