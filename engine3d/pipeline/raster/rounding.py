"""How far rounding may have moved an inverse depth. Two surfaces within that tolerance count as coincident.

There are three errors. float32 has one in proportion to depth, and one in proportion to how far off a mesh's origin
is. Snapping moves a face sideways, which changes its depth at a sample by its slope times that much.
"""

from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, Lanes
from engine3d.jit.memory import Struct, fill
from engine3d.pipeline.layout import SUBPIXELS

_DEPTH_ERROR = 2.0**-20  # as a share of the depth
_ORIGIN_ERROR = 2.0**-22  # as a share of the distance to the origin
_SNAPPING_ERROR = 1.25 / SUBPIXELS  # of two faces, in samples
_WIDEST = 4  # sample widths. A face that is edge-on has any slope, and must not tie with all that lies behind it


def begin_tile(lens: Struct, tile: Struct) -> None:
    """Set a tile's `ROUNDING`."""
    focal = maximum(lens.focal[0], lens.focal[1])
    fill(tile.rounding, orthographic=lens.orthographic, focal=focal, inverse_focal=1 / focal, origin_error=0.0)


def allow_for_origin(tile: Struct, placement: Struct, cluster: Struct) -> None:
    """Widen the tile's tolerance from here on, if a cluster is much nearer than its mesh's origin."""
    rounding, nearest = tile.rounding, cluster.most_inverse_depth
    depth = where(rounding.orthographic != 0, -nearest, 1 / nearest)
    error = _ORIGIN_ERROR * (placement.origin_distance - 2 * maximum(depth, 0.0))
    rounding.origin_error = maximum(error, rounding.origin_error)


def sample_width(tile: Struct, inverse_depth: Lanes) -> Lanes:
    """Return the change of inverse depth that stands for a step as long as a sample is wide."""
    width: Lanes = where(tile.rounding.orthographic != 0, 1.0, abs(inverse_depth)) * tile.rounding.inverse_focal
    return width


def tolerance(tile: Struct, inverse_depth: Lanes, slope: Lanes) -> Lanes:
    """Return the tolerance of a face whose inverse depth changes by `slope` from sample to sample."""
    rounding, size = tile.rounding, abs(inverse_depth.to(FLOAT))
    orthographic = rounding.orthographic != 0
    scale = where(orthographic, 1.0, size)
    origin_error = rounding.origin_error * scale
    sideways = (where(orthographic, size, 1.0) * _DEPTH_ERROR + origin_error) * rounding.focal + _SNAPPING_ERROR
    total: Lanes = size * _DEPTH_ERROR + minimum(
        origin_error * scale + slope * sideways, _WIDEST * sample_width(tile, size)
    )
    return total


def early_z_margin(tile: Struct, inverse_depth: Lanes) -> Lanes:
    """Return the tolerance for a cluster's bound: that of a face within a degree of edge-on."""
    return tolerance(tile, inverse_depth, 64 * sample_width(tile, inverse_depth))
