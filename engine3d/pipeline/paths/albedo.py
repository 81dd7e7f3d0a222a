"""How much light a GGX lobe reflects. `pbr`'s fit is off by a few per cent, which a path would gain at every bounce."""

import math
from functools import cache

import numpy as np

from engine3d.jit.functions import clamp, fract, mix, sqrt
from engine3d.jit.lanes import INT, Lanes
from engine3d.jit.memory import constant_array, each_lane
from engine3d.maths.arrays import Floats
from engine3d.modes.pbr import Lobe

_SIDE, _SAMPLES = 32, 1024


class MeasuredLobe(Lobe):
    """A lobe whose integrals come from a table."""

    def integrals(self) -> tuple[Lanes, Lanes]:
        across, down = (clamp(each, 0.0, 1 - 1e-6) * (_SIDE - 1) for each in (sqrt(self.facing), self.roughness))
        table, first = constant_array("f4", _table().ravel().tolist()), down.to(INT) * _SIDE + across.to(INT)
        rows = [table.gather_fours(each_lane(2 * (first + skip))) for skip in (0, _SIDE)]
        above, below = (mix(tuple(row[:2]), tuple(row[2:]), (fract(across),) * 2) for row in rows)
        energy, edge = mix(above, below, (fract(down),) * 2)
        return energy, edge


@cache
def _table() -> Floats:
    """Return both integrals by roughness and the root of the cosine, over a Fibonacci lattice of visible facets."""
    steps, numbers = np.linspace(0, 1, _SIDE), np.arange(_SAMPLES)
    alpha, seen = steps[:, None, None] ** 2, np.maximum(steps[:, None] ** 2, 1e-3)
    stretch = np.sqrt(seen**2 + alpha**2 * (1 - seen**2))
    height = (numbers + 0.5) / _SAMPLES * (1 + seen / stretch)
    radius, turn = np.sqrt(np.maximum(1 - (height - seen / stretch) ** 2, 0)), numbers * (math.pi * (3 - 5**0.5))
    x, y = alpha * (radius * np.cos(turn) + alpha * np.sqrt(1 - seen**2) / stretch), alpha * radius * np.sin(turn)
    length = np.sqrt(x * x + y * y + height * height)
    cosine = (x * np.sqrt(1 - seen**2) + height * seen) / length
    lit = np.maximum(2 * cosine * height / length - seen, 1e-9)
    unshaded = lit * (seen + stretch) / (lit * stretch + seen * np.sqrt(lit**2 + alpha**2 * (1 - lit**2)))
    return np.stack([unshaded.mean(axis=2), (unshaded * (1 - cosine) ** 5).mean(axis=2)], axis=-1)
