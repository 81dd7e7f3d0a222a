"""The first dimensions of Sobol's sequence, with Joe and Kuo's direction numbers."""

from functools import cache

import numpy as np

from engine3d.maths.arrays import Ints

_BITS = 24
_SEEDS = {3: [1], 7: [1, 3], 11: [1, 3, 1], 13: [1, 1, 1], 19: [1, 1, 3, 3], 25: [1, 3, 5, 13], 37: [1, 1, 5, 5, 17]}
"""By the bits of a primitive polynomial, for each dimension but the first."""
DIMENSIONS = 1 + len(_SEEDS)


def sobol_digits(indices: Ints) -> Ints:
    """Return (n, `DIMENSIONS`) points as their binary digits, with the halves in the lowest bit."""
    bits = indices[:, None, None] >> np.arange(_BITS) & 1
    return np.ascontiguousarray(np.bitwise_xor.reduce(bits * _matrices(), axis=2), np.int32)


@cache
def _matrices() -> Ints:
    rows = [[1] * _BITS]
    for polynomial, seeds in _SEEDS.items():
        rows.append(row := list(seeds))
        while len(row) < _BITS:
            number = row[-len(seeds)]
            for back in range(1, len(seeds) + 1):
                number ^= (polynomial >> len(seeds) - back & 1) * row[-back] << back
            row.append(number)
    return np.array([[int(f"{number:0{place + 1}b}"[::-1], 2) for place, number in enumerate(row)] for row in rows])
