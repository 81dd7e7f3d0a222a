"""Telling where a file's camera stands: indoors, in a landscape, or before a model. It goes by what lies all round."""

from collections.abc import Sequence
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from engine3d import TCamera
from engine3d.maths.arrays import Floats, Ints
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.parts import Part, box_of
from engine3d_tools.staging.walls import spans_as_a_wall

_MOST = 0.7  # of the directions
_FILLED = 0.9  # of the picture
_MOST_OF_THE_WAY = 0.9  # to what is seen


class Place(NamedTuple):
    """A point, and the parts that lie round it: an index, or -1, for each direction."""

    eye: Floats
    above: Ints
    below: Ints

    @property
    def is_indoors(self) -> bool:
        """Whether it has walls round it. They may have windows, and lack a roof or a floor."""
        above, below = np.mean(self.above >= 0), np.mean(self.below >= 0)
        return bool(max(above, (above + below) / 2) >= _MOST)

    @property
    def is_in_a_scene(self) -> bool:
        """Whether it is indoors, or has ground nearly as far as the horizon."""
        return self.is_indoors or bool(np.mean(self.below >= 0) >= _MOST)


def sees_from_afar(camera: TCamera, parts: Sequence[Part]) -> bool:
    """Tell, with no picture, whether a still camera has the box round some parts before it, and some space beside."""
    spots = camera.project(list(product(*box_of(parts).T)))
    fills_the_view = (spots[:, :2].min(axis=0) < 0).all() and (spots[:, :2].max(axis=0) > camera.size).all()
    return bool((spots[:, 2] > 0).all() and not fills_the_view)


def place_of(camera: TCamera, solid: Clay) -> Place:
    """Return where a still camera stands or, if it looks in at a tunnel's mouth or a missing wall, the place inside."""
    eye = np.array(camera.position)
    here = Place(eye, *solid.all_round(eye))
    if here.is_indoors or np.isfinite(depth := solid.proof(camera).depth).mean() < _FILLED:
        return here
    ahead = eye + _MOST_OF_THE_WAY * np.median(depth) * camera.axes[2]
    inside = Place(ahead, *solid.all_round(ahead))
    return inside if inside.is_indoors else here


def walls_of(place: Place, parts: Sequence[Part]) -> list[Part]:
    """Return the walls and the roof that would keep the light out of a place."""
    if not place.is_indoors:
        return []
    indices, overhead = np.arange(len(parts)), place.above[-place.above.shape[1] :]
    is_wall = spans_as_a_wall(parts) | np.isin(indices, overhead)
    return list(compress(parts, is_wall if is_wall.any() else np.isin(indices, place.above)))
