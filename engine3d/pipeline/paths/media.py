"""The solid glass that paths are in.

A path keeps a short stack of it, and is in whichever it entered last. So solids may touch, overlap, or hold others.
"""

from types import SimpleNamespace
from typing import Any, NamedTuple

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import exp, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct, each_lane
from engine3d.jit.vectors import Vector, as_vector


def transmittance(job: Struct, path: SimpleNamespace, distance: Lanes) -> Vector:
    """Return the share of light that is left after a distance, by Beer's law."""
    left = Variable(as_vector(1.0))
    with when((path.media.x != 0).any()):
        left.value = exp(-job.media.gather_structs(each_lane(path.media.x)).absorption * distance)
    return as_vector(left.value)


class Boundary(NamedTuple):
    """What lies beyond the faces that some paths have hit."""

    media: Vector
    ior: Lanes
    ratio: Lanes
    """That index of refraction over the one before. A pane has its own."""
    is_from_within: Lanes


def no_boundary(path: SimpleNamespace, material: Any) -> Boundary:
    """Return what lies beyond a face that is not of solid glass."""
    return Boundary(path.media, path.ior, material.ior, lanes(False))


def boundary(job: Struct, path: SimpleNamespace, hit: SimpleNamespace, material: Any) -> Boundary:
    """Return what lies beyond a face that may be."""
    is_front = hit.is_front != 0
    rest = _without(path.media, hit.left_medium)
    media = where(is_front, Vector(hit.key, rest.x, rest.y), rest)
    ior = job.media.gather_structs(each_lane(media.x)).ior
    before = where(~is_front & (path.media.x == 0), material.ior, path.ior)  # an open mesh has no way in
    solid = Boundary(media, ior, ior / before, ~is_front)
    return Boundary(*where(material.thickness > 0, tuple(solid), tuple(no_boundary(path, material))))


def _without(media: Vector, left: Lanes) -> Vector:
    """One that is not among them stands for the first, since a solid may have several materials."""
    first, second, third = media
    is_deeper = (left != first) & ((left == second) | (left == third))
    rest = where(is_deeper, Vector(first, where(left == second, third, second), 0), Vector(second, third, 0))
    return as_vector(where(left > 0, rest, where(left == 0, media, Vector(0, 0, 0))))
