"""Inserts that show only what lies within a boundary, or outside it."""

from typing import NamedTuple

import numpy as np
from ezdxf.entities.insert import Insert
from ezdxf.xclip import XClip

from engine3d.maths.arrays import Floats


class Window(NamedTuple):
    """A boundary in a block's XY plane."""

    outline: Floats
    is_inverted: bool


def window_of(insert: Insert) -> Window | None:
    """Return an insert's boundary, if it is clipped."""
    if not (insert.has_extension_dict and (clip := XClip(insert)).is_clipping_enabled):
        return None
    path = clip.get_block_clipping_path()
    return Window(np.array([(corner.x, corner.y) for corner in path.inner_polygon()]), path.is_inverted_clip)
