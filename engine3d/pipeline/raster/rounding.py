"""How far rounding may have moved an inverse depth. Two surfaces within that tolerance are a tie.

There are three errors. float32 has one in proportion to depth, and one in proportion to how far off a mesh's origin
is. Snapping moves a face sideways, which changes its depth at a sample by its slope times that much.
"""

from engine3d.jit.control import when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, Lanes, Number
from engine3d.jit.memory import Struct, fill
from engine3d.pipeline.layout import SUBPIXELS

_DEPTH_ERROR = 2.0**-20  # as a share of the depth
_ORIGIN_ERROR = 2.0**-22  # as a share of the distance to the origin
_SNAPPING_ERROR = 1.25 / SUBPIXELS  # of two faces, in samples
_WIDEST = 4  # sample widths. A face that is edge-on has any slope, and must not tie with all that lies behind it


def begin_tile(lens: Struct, tile: Struct) -> None:
    """Set a tile's `ROUNDING`."""
    _set_polynomials(lens, tile, 0.0)


def allow_for_origin(lens: Struct, tile: Struct, placement: Struct, cluster: Struct) -> None:
    """Widen the tile's tolerance from here on, if a cluster is much nearer than its mesh's origin."""
    depth = where(lens.orthographic != 0, -cluster.most_inverse_depth, 1 / cluster.most_inverse_depth)
    error = _ORIGIN_ERROR * (placement.origin_distance - 2 * maximum(depth, 0.0))
    with when(error > tile.rounding.origin_error, rare=True):
        _set_polynomials(lens, tile, error)


def _set_polynomials(lens: Struct, tile: Struct, origin_error: Number) -> None:
    """Express the errors as polynomials in the size of the inverse depth, lowest power first."""
    orthographic, focal = lens.orthographic != 0, maximum(lens.focal[0], lens.focal[1])
    relative, absolute = _DEPTH_ERROR * focal, origin_error * focal
    width = where(orthographic, (1 / focal, 0.0), (0.0, 1 / focal))
    fill(
        tile.rounding,
        origin_error=origin_error,
        in_depth=where(orthographic, (origin_error, _DEPTH_ERROR, 0.0), (0.0, _DEPTH_ERROR, origin_error)),
        sideways=where(orthographic, (absolute + _SNAPPING_ERROR, relative), (relative + _SNAPPING_ERROR, absolute)),
        widest=(_WIDEST * width[0], _WIDEST * width[1] + _DEPTH_ERROR),
        sample_width=width,
    )


def sample_width(tile: Struct, inverse_depth: Lanes) -> Lanes:
    """Return the change of inverse depth that stands for a step as long as a sample is wide."""
    width: Lanes = tile.rounding.sample_width[1] * abs(inverse_depth) + tile.rounding.sample_width[0]
    return width


def tolerance(tile: Struct, inverse_depth: Lanes, slope: Lanes) -> Lanes:
    """Return the tolerance of a face whose inverse depth changes by `slope` from sample to sample."""
    rounding, size = tile.rounding, abs(inverse_depth.to(FLOAT))
    in_depth = (rounding.in_depth[2] * size + rounding.in_depth[1]) * size + rounding.in_depth[0]
    sideways, widest = (terms[1] * size + terms[0] for terms in (rounding.sideways, rounding.widest))
    total: Lanes = minimum(slope * sideways + in_depth, widest)
    return total


def early_z_margin(tile: Struct, inverse_depth: Lanes) -> Lanes:
    """Return the tolerance for a cluster's bound: that of a face within a degree of edge-on."""
    return tolerance(tile, inverse_depth, 64 * sample_width(tile, inverse_depth))
