"""Equal rows made one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Ints


def weld(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return where each distinct row first appears, in that order, and for every row its place in that list."""
    order = np.lexsort(rows.T)
    ranked = rows[order]
    fresh = np.ones(len(rows), bool)
    fresh[1:] = (ranked[1:] != ranked[:-1]).any(axis=1)
    first_of = np.empty(len(rows), np.intp)
    first_of[order] = order[fresh][np.cumsum(fresh) - 1]
    is_first = first_of == np.arange(len(rows))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first_of]
