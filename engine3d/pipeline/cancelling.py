"""Stopping a long picture. The kernels count their work, and now and then let Python handle Ctrl-C."""

from engine3d.jit.control import when
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Struct, peek
from engine3d.jit.signals import handler_raised

_WORK_BETWEEN_LOOKS = 1 << 23
"""In samples: from 5 ms to half a second, by what is done to them. A look takes the GIL, which can mean a wait."""


def cancelled(context: Struct, tile: Struct) -> Lanes:
    """Tell whether to stop drawing: because a signal's handler has raised, here or on another thread."""
    with when(tile.work > _WORK_BETWEEN_LOOKS, rare=True):
        tile.work = 0
        with when(peek(context.tiling.cancelled) == 0), when(handler_raised(tile.interpreter)):
            context.tiling.cancelled[0] = 1
    return peek(context.tiling.cancelled) != 0
