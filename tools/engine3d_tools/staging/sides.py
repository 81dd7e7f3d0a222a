"""Finding the side from which a one-sided model can be seen."""

from collections.abc import Sequence

import numpy as np

from engine3d import TCamera
from engine3d.maths.aiming import orbit_axes
from engine3d.maths.arrays import Floats, area_vectors
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.parts import Part, outwardness

Side = tuple[float, float]
"""An azimuth and an elevation."""

_SQUARE_ON = {0.0: (0, 180), 90.0: (0,)}  # at a flat model's elevation, the turns that keep it so
_MOST_PARTS, _MOST_FACES = 16, 256  # that are sampled
_BLANK = 0.6  # the share of its outline that a model fills from a side that will not do
_FROM_BELOW = 0.7  # what a view from there counts for
_NOTICED = 0.005  # of the picture
_SCANNED_FACES = 5000


def better_side(parts: list[Part], frame: float, usual: Side) -> Side | None:
    """Return the side to show instead of the usual one, if a model turns mostly the backs of its faces to that."""
    is_shell = _is_scanned_shell(parts)
    if not _may_be_blank(parts, [usual], is_shell):
        return None
    fronts, solid = Clay(parts, frame, two_sided=False if is_shell else None), Clay(parts, frame, two_sided=True)
    before, filled = _seen(fronts, solid, usual)
    if filled >= _BLANK:
        return None
    azimuth, elevation = usual
    turns = _SQUARE_ON.get(elevation, (0, 90, 180, 270))
    others = [((azimuth + turn) % 360, up) for up in dict.fromkeys((elevation, -elevation)) for turn in turns]
    views = {side: _seen(fronts, solid, side) for side in others}
    merits = {side: shares.sum() * full * (_FROM_BELOW if side[1] < 0 else 1) for side, (shares, full) in views.items()}
    best = max(merits, key=merits.__getitem__)
    # A ground that faces down is no reason to look from where it hides what stands on it.
    hidden = before[views[best][0] < before / 2].sum()
    return None if best == usual or hidden > _NOTICED else best


def is_blank_from_any(parts: list[Part], frame: float, sides: Sequence[Side]) -> bool:
    """Tell whether much of a model vanishes from one of some sides."""
    if not _may_be_blank(parts, sides, False):
        return False
    fronts, solid = Clay(parts, frame), Clay(parts, frame, two_sided=True)
    return any(_seen(fronts, solid, side)[1] < _BLANK for side in sides)


def _seen(fronts: Clay, solid: Clay, side: Side) -> tuple[Floats, float]:
    """Return each part's share of the picture from a side, and how much of the model's outline they fill."""
    camera = TCamera.framing(solid.world, azimuth=side[0], elevation=side[1], frames=[solid.frame])
    ids, outline = fronts.proof(camera).ids, np.count_nonzero(solid.proof(camera).alpha)
    return fronts.shares(ids), np.count_nonzero(ids >= 0) / outline if outline else 1.0


def _may_be_blank(parts: list[Part], sides: Sequence[Side], is_shell: bool) -> bool:
    """Tell by projected areas. In a closed surface, as much faces any side as is turned from it."""
    largest = sorted(parts, key=lambda part: -part.size)[:_MOST_PARTS]
    one_sided = [part for part in largest if is_shell or not all(material.two_sided for material in part.materials)]
    if not one_sided:
        return False
    areas = np.concatenate(list(map(_areas, one_sided))) @ np.array([-orbit_axes(*side)[2] for side in sides]).T
    return bool((np.maximum(areas, 0).sum(axis=0) < _BLANK * np.maximum(-areas, 0).sum(axis=0)).any())


def _areas(part: Part) -> Floats:
    """Return area vectors that stand for all of a part's faces."""
    return area_vectors(part.triangles(_MOST_FACES)) * max(len(part.faces) / _MOST_FACES, 1)


def _is_scanned_shell(parts: list[Part]) -> bool:
    """Tell whether it is one dense, upright surface that bulges to its front. That has a back, even if it is drawn."""
    if len(parts) != 1 or len(parts[0].faces) < _SCANNED_FACES:
        return False
    vectors = area_vectors(triangles := parts[0].triangles(_MOST_FACES))
    faces_sideways = np.linalg.norm(vectors.sum(axis=0)[:2]) > 0.4 * np.linalg.norm(vectors, axis=1).sum()
    return bool(faces_sideways) and outwardness(triangles) > 0
