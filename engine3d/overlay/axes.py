"""A box of axes: numbers along three edges of its outline, and a grid on its far sides."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, unit
from engine3d.maths.transforms import transform_points
from engine3d.overlay.canvas import Canvas, Pen, beside, text_height
from engine3d.overlay.lettering import Lettering, lettering
from engine3d.overlay.sight import in_picture, sinking, unhidden
from engine3d.overlay.ticks import fitting_ticks
from engine3d.scene.overlays import Axes
from engine3d.scene.projection import Projection

_MARGINS = np.array([(2.7, 0.0), (1.5, 3.0)])  # in text heights, but for the width of the numbers
_TICK, _GAP, _SHORTEST = 0.3, 0.25, 1.5  # in text heights
_NUMBERS = 0.8  # their height, beside the titles'
_MOST_PARTS = 8
_BEST_SIDE = (-0.3, 1.0)  # below the box, or else to its left
_PIECES = 24  # of each line, so that it bends with the lens and is cut off where it passes the eye
_GRID_OPACITY, _FRAME_OPACITY = 0.2, 0.45


class _View(NamedTuple):
    lens: Projection
    world_from_box: Floats
    box: Floats
    depth: Floats

    def project(self, points: Floats) -> Floats:
        return self.lens.project(transform_points(self.world_from_box, points))

    def near_sides(self) -> Bools:
        """Tell, for the (low, high) side along each axis, whether the eye is outside it."""
        box_from_world = np.linalg.pinv(self.world_from_box[:3, :3])
        if self.lens.orthographic:
            to_eye = -unit(box_from_world @ self.lens.axes[2])
        else:
            to_eye = box_from_world @ (self.lens.eye - self.world_from_box[:3, 3]) - self.box
        near: Bools = to_eye * [[-1], [1]] > 1e-9 * self.lens.orthographic
        return near

    def line(self, axis: int, through: Floats) -> Floats:
        """Return the two ends of the line across the box, along an axis."""
        return np.where(np.arange(3) == axis, self.box, through)

    def pieces(self, lines: list[Floats]) -> Floats:
        """Return lines as short pieces in the picture, brought forward so that they show on a face that they lie on."""
        ends = np.reshape(lines, (-1, 2, 3))
        places = self.project(np.linspace(ends[:, 0], ends[:, 1], _PIECES + 1))
        places[places[..., 2] < self.lens.near] = np.nan
        places[..., 2] -= sinking(self.lens, places[..., 2])
        return np.stack([places[:-1], places[1:]], axis=2).reshape(-1, 2, 3)


class _Scale(NamedTuple):
    """An edge with numbers."""

    ends: Floats
    outward: Floats
    """The way from it that leads away from the box, in the picture."""
    ticks: dict[float, str]


def room_for_axes(axes: Axes, size: tuple[int, int]) -> Floats:
    """Return the pixels that the numbers and titles may need at a picture's (left, top) and (right, bottom)."""
    height = text_height(axes, size)
    texts = (
        text for low, high in zip(*axes.box, strict=True) for text in fitting_ticks(low, high, _MOST_PARTS).values()
    )
    room: Floats = _MARGINS * height + (max(lettering(text, _NUMBERS * height, size).size[0] for text in texts), 0)
    return room


def draw_axes(canvas: Canvas, axes: Axes, lens: Projection, world_from_box: Floats, depth: Floats) -> None:
    """Draw axes, which are hidden by what is nearer."""
    view, pen = _View(lens, world_from_box, np.array(axes.box), depth), canvas.pen(axes)
    near, frame, grid, scales = view.near_sides(), [], [], {}
    for axis in range(3):
        one, other, outline = (axis + 1) % 3, (axis + 2) % 3, []
        for first, second in product((0, 1), repeat=2):
            edge = view.line(axis, np.where(np.arange(3) == one, view.box[first], view.box[second]))
            nearer_sides = int(near[first, one]) + int(near[second, other])
            frame += [edge] * (nearer_sides < 2)
            outline += [edge] * (nearer_sides == 1)
        if scale := _scale(view, axis, outline, pen):
            scales[axis] = scale
    for axis, scale in scales.items():
        for side, across in np.argwhere(~near & (np.arange(3) != axis) & axes.grid):
            places = (np.where(np.arange(3) == axis, value, view.box[side]) for value in scale.ticks)
            grid += [view.line(3 - axis - across, place) for place in places]
    canvas.stroke(view.pieces(grid), 0.8 * pen.width, pen.rule, _GRID_OPACITY, depth)
    canvas.stroke(view.pieces(frame), 0.8 * pen.width, pen.rule, _FRAME_OPACITY, depth)
    canvas.stroke(view.pieces([scale.ends for scale in scales.values()]), pen.width, pen.rule, 1, depth)
    taken: list[Floats] = []
    for axis, scale in scales.items():
        _write_along(canvas, view, axis, scale, axes.titles[axis], pen, taken)


def _scale(view: _View, axis: int, outline: list[Floats], pen: Pen) -> _Scale | None:
    """Choose an edge of the box's outline, where numbers cover nothing in the box, and as many numbers as fit."""
    centre, choices = view.project(view.box.mean(axis=0))[:2], []
    for edge in outline:
        start, end = view.project(edge)[:, :2]
        if (length := np.hypot(*end - start)) > _SHORTEST * pen.height:
            aside = (end - start)[::-1] * (1, -1) / length
            choices.append((edge, aside if aside @ (start - centre) > 0 else -aside))
    if not choices:
        return None
    edge, outward = max(choices, key=lambda choice: choice[1] @ _BEST_SIDE)
    for parts in range(_MOST_PARTS, 0, -1):
        ticks = fitting_ticks(edge[0, axis], edge[1, axis], parts)
        size = np.max([_number(text, pen, view).size for text in ticks.values()], axis=0) + np.multiply(
            pen.height, (0.8, 0.6)
        )
        steps = np.diff(view.project(_along(edge, axis, ticks))[:, :2], axis=0)
        if (np.abs(steps) > size).any(axis=1).all():
            break
    return _Scale(edge, outward, ticks)


def _along(edge: Floats, axis: int, values: Iterable[float]) -> Floats:
    return np.where(np.arange(3) == axis, np.array([*values])[:, None], edge[0])


def _number(text: str, pen: Pen, view: _View) -> Lettering:
    return lettering(text, _NUMBERS * pen.height, view.lens.size)


def _write_along(
    canvas: Canvas, view: _View, axis: int, scale: _Scale, title: str, pen: Pen, taken: list[Floats]
) -> None:
    """Draw an edge's ticks, those of its numbers that keep clear of the boxes `taken`, and its title beyond them."""
    outward, furthest = scale.outward, 0.0
    places = view.project(_along(scale.ends, axis, scale.ticks))
    shown = unhidden(view.lens, places, view.depth)
    marks = np.stack([places[shown, :2], places[shown, :2] + outward * _TICK * pen.height], axis=1)
    canvas.stroke(marks, pen.width, pen.rule)
    for (place, tip), text in zip(marks, np.array([*scale.ticks.values()])[shown].tolist(), strict=True):
        number = _number(text, pen, view)
        centre, half = beside(tip + outward * _GAP * pen.height, outward, number), np.divide(number.size, 2)
        if all((np.abs(centre - other) > half + reach + _GAP * pen.height).any() for other, reach in taken):
            canvas.write(number, centre, pen)
            taken.append(np.array([centre, half]))
            furthest = max(furthest, (centre - place) @ outward + half @ np.abs(outward))
    middle = view.project(scale.ends.mean(axis=0, keepdims=True))
    if shown.any() and in_picture(view.lens, middle).all():
        text = canvas.lettering(title, pen)
        text = text.turned() if abs(outward[0]) > 0.9 and len(title) > 2 else text
        clear = furthest + _GAP * pen.height + np.divide(text.size, 2) @ np.abs(outward)
        canvas.write(text, middle[0, :2] + outward * clear, pen)
