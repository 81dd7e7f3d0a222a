"""Pictures as rows of terminal cells."""

import os
import sys

import numpy as np

from engine3d.maths.arrays import Bytes

RAMP = " .:-=+*#%@"
RESET = "\x1b[0m"

_DARKEST_TOP = 64  # a view with nothing brighter than this is not stretched further


def is_plain(ascii: bool) -> bool:
    """Tell whether the terminal gets letters and no colour: because that is asked for, or is all it can show."""
    return ascii or bool(os.environ.get("NO_COLOR")) or "utf" not in (sys.stdout.encoding or "utf").lower()


def half_blocks(colors: Bytes) -> str:
    """Return two rows of pixels as one of cells, in true colour: the lower in the ink of "▄", the upper behind it."""
    parts, ink, paper = [], None, None
    for upper, lower in zip(*colors.tolist(), strict=True):
        if upper != paper:
            paper = upper
            parts.append("\x1b[48;2;{};{};{}m".format(*upper))
        if lower not in (upper, ink):
            ink = lower
            parts.append("\x1b[38;2;{};{};{}m".format(*lower))
        parts.append(" " if upper == lower else "▄")  # not "▀", above which many fonts leave a gap
    return "".join(parts) + RESET


def ramp_rows(colors: Bytes, coverage: Bytes) -> list[str]:
    """Return a letter for each pixel, denser where it is brighter. The background is blank, and nothing else is."""
    brightness = colors.max(axis=-1) / 2 + colors.mean(axis=-1) / 2  # plain luma would lose a blue model
    solid = coverage >= 48
    top = max(np.percentile(brightness[solid], 98), _DARKEST_TOP) if solid.any() else 1
    steps = np.minimum(1 + brightness / top * (coverage / 255) * (len(RAMP) - 1), len(RAMP) - 1).astype(int) * solid
    return ["".join(row) for row in np.array(list(RAMP))[steps]]
