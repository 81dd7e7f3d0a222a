"""Which overlays show, and in what order they are drawn."""

from collections.abc import Callable
from functools import cache

import numpy as np

from engine3d.maths.arrays import Bytes, Floats, Ints
from engine3d.overlay import axes, color_bars, labels
from engine3d.overlay.canvas import Canvas
from engine3d.overlay.sight import in_sight
from engine3d.scene.overlays import Axes, ColorBar, Label, shown_overlays
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld

_MOST_MARGIN = 0.4  # of the picture, at one side


def draw_overlays(
    world: TWorld,
    frame: float,
    lens: Projection,
    color: Bytes,
    alpha: Bytes,
    solids: Callable[[], tuple[Floats, Ints]],
) -> None:
    """Draw over a picture, in place. `solids` gives each pixel's depth and object's row, behind any glass."""
    pose, solids = world.pose(frame), cache(solids)
    shown = dict(shown_overlays(world.objects, pose))
    canvas = Canvas(color, alpha, transparent=world.background is None)
    for each, matrix in shown.items():
        if isinstance(each, Axes):
            axes.draw_axes(canvas, each, lens, matrix, solids()[0])
    if anchors := {each: matrix[:3, 3] for each, matrix in shown.items() if isinstance(each, Label)}:
        for label, place in in_sight(pose, lens, anchors, solids):
            labels.draw_label(canvas, label, place)
    color_bars.draw_bars(canvas, [each for each in shown if isinstance(each, ColorBar)])


def margins_for(world: TWorld, size: tuple[int, int], margins: Floats) -> Floats:
    """Widen the margins at the (left, top) and (right, bottom), which are shares of a picture, for numbers and bars."""
    shown = [each for each, _ in shown_overlays(world.objects, world.pose(world.frame_range()[0]))]
    rooms = [axes.room_for_axes(each, size) for each in shown if isinstance(each, Axes)]
    needed = np.max([margins * size, *rooms], axis=0)
    needed[1, 0] += color_bars.room_for_bars([each for each in shown if isinstance(each, ColorBar)], size)
    widened: Floats = np.maximum(margins, np.minimum(needed / size, _MOST_MARGIN))
    return widened
