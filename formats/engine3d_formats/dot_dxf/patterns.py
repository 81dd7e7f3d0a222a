"""A hatch's pattern: families of parallel lines, cut off at its boundary."""

import math
from typing import Any

import numpy as np
from ezdxf.entities.pattern import PatternLine
from ezdxf.entities.polygon import DXFPolygon
from ezdxf.math import Vec2
from ezdxf.render.hatching import HatchBaseLine, hatch_polygons
from ezdxf.tools.pattern import IMPERIAL_SCALE_FACTOR, ISO_PATTERN, scale_pattern

from engine3d.maths.arrays import Floats
from engine3d_formats.dot_dxf.boundaries import sides_of

_NUDGE = Vec2(1.3e-4, 0.7e-4)  # in line spacings, so that no line meets a corner exactly
_SIDES_LIKE_A_SEGMENT = 4  # each family visits every side, and so many take as long as making a segment


def standard_lines(polygon: DXFPolygon) -> list[PatternLine]:
    """Return the lines of the standard pattern that a hatch names, if there is one."""
    header: Any = {} if polygon.doc is None else polygon.doc.header
    fields = polygon.dxf
    scale = (fields.pattern_scale or 1.0) * (1.0 if header.get("$MEASUREMENT", 1) else IMPERIAL_SCALE_FACTOR)
    angle, converted = fields.pattern_angle, math.degrees(fields.pattern_angle)
    if abs(angle) <= math.tau and abs(converted - round(converted)) < 1e-6:  # LibreCAD writes radians
        angle = converted
    definition: Any = ISO_PATTERN.get(fields.pattern_name.upper(), [])
    return [PatternLine(*line) for line in scale_pattern(definition, scale, angle)]


def cost_of(lines: list[PatternLine], loops: list[Floats], area: float) -> float:
    """Return a bound on the segments that a pattern makes, with the work of finding them."""
    steps = np.diff(sides_of(loops), axis=1)[:, 0]
    half_perimeter, cost = np.hypot(*steps.T).sum() / 2, len(lines) * len(steps) / _SIDES_LIKE_A_SEGMENT
    for line in lines:
        if not math.isfinite(sum([line.angle, *line.base_point, *line.offset, *line.dash_length_items])):
            raise ValueError("a pattern is not finite")
        if not (spacing := abs(_spacing(line))):
            return math.inf
        cost += np.abs(steps @ np.array(Vec2.from_deg_angle(line.angle + 90))).sum() / spacing / 2
        if period := _period(line):  # a sliver has no area, but a line may run all along it
            cost += (area / spacing + half_perimeter) / period * len(line.dash_length_items) / 2
    return float(cost)


def segments_of(line: PatternLine, loops: list[Floats]) -> Floats:
    """Return (s, 2, 2) ends. ezdxf's tolerances are fixed, so it is given lines that are 1 apart, near the origin."""
    spacing, origin, direction = _spacing(line), loops[0][0], Vec2.from_deg_angle(line.angle)
    base, period, unit = line.base_point - Vec2(origin), _period(line) or abs(spacing), abs(spacing)
    rows, across = divmod(direction.det(base), spacing)
    shift = direction.dot(line.offset) % period
    along = (direction.dot(base) - rows * shift) % period
    baseline = HatchBaseLine(
        (direction * along + direction.orthogonal() * across) / unit + _NUDGE,
        direction,
        (direction * shift + direction.orthogonal() * spacing) / unit,
        [length / unit for length in line.dash_length_items],
    )
    crossings = hatch_polygons(baseline, [Vec2.list(((loop - origin) / unit).tolist()) for loop in loops])
    ends = [
        (start.x, start.y, end.x, end.y)
        for crossing in crossings
        for start, end in baseline.pattern_renderer(crossing.distance).render(crossing.start, crossing.end)
    ]
    return np.asarray(np.reshape(ends, (-1, 2, 2)) * unit + origin)


def _spacing(line: PatternLine) -> float:
    """Return how far to the left the next line lies."""
    return float(Vec2.from_deg_angle(line.angle).det(line.offset))


def _period(line: PatternLine) -> float:
    return float(sum(map(abs, line.dash_length_items)))
