"""What is painted on the picture, so that every screen has it: grid, highlight, section handle, ruler and gizmo."""

import numpy as np

from engine3d import Picture, TCamera, TWorld
from engine3d.maths.arrays import Floats, unit
from engine3d.overlay.canvas import Canvas, beside
from engine3d.scene.projection import Projection
from engine3d_tools.viewer.inspection import Inspection
from engine3d_tools.viewer.inspection.parts import drawn_of
from engine3d_tools.viewer.inspection.ruler import Ruler
from engine3d_tools.viewer.marks.gizmo import draw_gizmo
from engine3d_tools.viewer.marks.grid import draw_grid
from engine3d_tools.viewer.marks.highlight import highlight
from engine3d_tools.viewer.marks.pens import LEGIBLE, pen_for

_RULER, _HANDLE = "#e0245e", "#2f8fde"
_PIECES = 32  # so that what is in sight of a line still shows when an end is behind the eye


def draw_marks(
    picture: Picture,
    world: TWorld,
    camera: TCamera,
    frame: float,
    inspection: Inspection,
    with_handle: bool,
    antialias: bool,
) -> None:
    """Paint over a picture, in place."""
    switches, lens, selected = inspection.switches, camera.projection(), inspection.parts.selected
    handle, pins = inspection.cutter.handle() if with_handle else (), inspection.ruler.points(frame)
    if not (switches.grid or switches.gizmo or selected or len(handle) or len(pins)):
        return
    canvas = Canvas(picture.color, picture.alpha, picture.transparent)
    if selected:
        highlight(picture, world, camera, frame, drawn_of(world, selected))
    if switches.grid:
        draw_grid(picture, camera, inspection.box(), pen_for(canvas).rule, antialias)
    if len(handle):
        _draw_handle(canvas, lens, np.asarray(handle))
    if len(pins):
        _draw_ruler(canvas, lens, pins, inspection.ruler)
    if switches.gizmo:
        draw_gizmo(canvas, camera, inspection.upright.axes)


def _draw_handle(canvas: Canvas, lens: Projection, lines: Floats) -> None:
    pen = pen_for(canvas, _HANDLE)
    canvas.stroke(_projected(lens, lines), 1.5 * pen.width, pen.ink, opacity=0.85)
    canvas.stroke(_dots(lens, lines[-1, 1:]), pen.height, pen.ink)


def _draw_ruler(canvas: Canvas, lens: Projection, points: Floats, ruler: Ruler) -> None:
    pen, line = pen_for(canvas, _RULER), _projected(lens, points[None, [0, -1]])
    for color, border in (((1.0, 1.0, 1.0), 2 * pen.width), (pen.ink, 0))[pen.height < LEGIBLE :]:
        canvas.stroke(line, 1.5 * pen.width + border, color)
        canvas.stroke(_dots(lens, points), pen.height / 2 + 1 + border, color)
    in_sight = line[((line >= 0) & (line < canvas.size)).all(axis=(1, 2))]
    if len(points) == 2 and len(in_sight) and pen.height >= LEGIBLE:
        text = canvas.lettering(ruler.length_between(points), pen)
        middle, end = in_sight[len(in_sight) // 2]
        across = unit((end - middle)[::-1] * (1, -1)) * (1 if end[0] > middle[0] else -1)  # upwards
        canvas.write(text, beside(middle + across * pen.height / 2, across, text), pen)


def _projected(lens: Projection, lines: Floats) -> Floats:
    places = lens.project(np.linspace(lines[:, 0], lines[:, 1], _PIECES + 1, axis=1))[..., :2]
    return np.stack([places[:, :-1], places[:, 1:]], axis=2).reshape(-1, 2, 2)


def _dots(lens: Projection, points: Floats) -> Floats:
    return lens.project(points)[:, None, :2].repeat(2, axis=1)
