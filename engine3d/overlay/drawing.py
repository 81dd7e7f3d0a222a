"""Which annotations show, and in what order they are drawn."""

from collections.abc import Callable
from functools import cache

import numpy as np

from engine3d.maths.arrays import Bytes, Floats, Ints
from engine3d.overlay import axes, color_bars, labels
from engine3d.overlay.canvas import Canvas, text_height
from engine3d.scene.annotations import Axes, ColorBar, Label, shown_annotations
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld

_MOST_MARGIN = 0.4  # of the picture, at one side


def draw_annotations(
    world: TWorld,
    frame: float,
    lens: Projection,
    color: Bytes,
    alpha: Bytes,
    solids: Callable[[], tuple[Floats, Ints]],
) -> None:
    """Draw over a picture, in place. `solids` gives each pixel's depth and object's row, without what is see-through."""
    shown, solids = dict(shown_annotations(world.objects, world.pose(frame))), cache(solids)
    canvas = Canvas(color, alpha, transparent=world.background is None)
    for each, matrix in shown.items():
        if isinstance(each, Axes):
            axes.draw_axes(canvas, each, lens, matrix, solids()[0])
    if anchors := {each: matrix[:3, 3] for each, matrix in shown.items() if isinstance(each, Label)}:
        for label, place in _in_sight(world, lens, anchors, solids):
            labels.draw_label(canvas, label, place)
    color_bars.draw_bars(canvas, [each for each in shown if isinstance(each, ColorBar)])


def _in_sight(
    world: TWorld, lens: Projection, anchors: dict[Label, Floats], solids: Callable[[], tuple[Floats, Ints]]
) -> list[tuple[Label, Floats]]:
    """Return the labels whose anchors can be seen, far to near, each with its place in the picture."""
    places, candidates = lens.project(list(anchors.values())), list(anchors)
    order = np.argsort(-places[:, 2], kind="stable")
    if not len(order := order[labels.in_picture(lens, places[order])]):
        return []
    (depth, rows), objects, places = solids(), world.objects, places[order]
    seen, covers = labels.unhidden(lens, places, depth), rows[labels.pixels_round(lens, places)]
    for number in np.flatnonzero(~seen):
        # At its parent's origin a label names the whole of that, and the origin is mostly inside.
        if (label := candidates[order[number]]).parent is not None and not any(label.position):
            seen[number] = any(label.parent in objects[row].lineage() for row in covers[number].tolist() if row >= 0)
    return [(candidates[number], place[:2]) for number, place in zip(order[seen], places[seen], strict=True)]


def margins_for(world: TWorld, size: tuple[int, int], margins: Floats) -> Floats:
    """Widen the margins at the (left, top) and (right, bottom), which are shares of a picture, for numbers and bars."""
    shown = [each for each, _ in shown_annotations(world.objects, world.pose(world.frame_range()[0]))]
    height = max((text_height(each, size) for each in shown if isinstance(each, Axes)), default=0)
    needed = np.maximum(margins * size, axes.MARGINS * height)
    needed[1, 0] += color_bars.room_for_bars([each for each in shown if isinstance(each, ColorBar)], size)
    return np.maximum(margins, np.minimum(needed / size, _MOST_MARGIN))
