"""A hatch's boundary paths as loops of points."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from ezdxf.entities.boundary_paths import AbstractBoundaryPath, EdgePath, SplineEdge
from ezdxf.entities.hatch import Hatch
from ezdxf.lldxf.const import BOUNDARY_PATH_TEXTBOX
from ezdxf.path import from_hatch_boundary_path

from engine3d.maths.arrays import Floats

_STEPS_PER_CURVE = 18  # ezdxf gives arcs as curves of up to a quarter turn
_WIDEST_JOINT = 1.3e-6  # between two edges' ends, as a share of the path's size
_SAMPLED_SIDES = 64
_MOST_CROSSINGS, _MOST_SWEEP_STEPS = 20_000, 50_000_000  # either takes a few seconds


def paths_for_style(hatch: Hatch) -> list[AbstractBoundaryPath]:
    """Return the paths that bound a hatch in its island style. Many programs do not flag the outer ones."""
    styles = range(min(max(hatch.dxf.hatch_style, 0), 2), -1, -1)
    return next(filter(None, (list(hatch.paths.rendering_paths(style)) for style in styles)), [])


def loops_of(paths: Iterable[AbstractBoundaryPath]) -> list[Floats]:
    """Return (n, 2) loops in the hatch's own plane."""
    chains = (chain for path in paths if not path.path_type_flags & BOUNDARY_PATH_TEXTBOX for chain in _chains(path))
    pieces = (piece for chain in chains for piece in from_hatch_boundary_path(chain).sub_paths() if len(piece))
    return [np.array([point.xyz[:2] for point in piece.flattening(np.inf, _STEPS_PER_CURVE)]) for piece in pieces]


def _chains(path: AbstractBoundaryPath) -> Iterator[AbstractBoundaryPath]:
    """Yield a path's edges loop by loop, end to end. Some programs keep them in the order in which they were picked."""
    edges: list[Any] = path.edges if isinstance(path, EdgePath) else []
    if len(edges) < 3:
        yield path
        return
    joints, meeting = _joints(edges), defaultdict(list)
    for number in reversed(range(len(edges))):
        for joint in joints[number]:
            meeting[joint].append(number)
    if any(len(numbers) != 2 for numbers in meeting.values()):  # at a gap or a fork, only the file's order can tell
        yield path
        return
    unused = set(range(len(edges)))
    for number, (joint, _) in enumerate(joints):
        chain = EdgePath()
        while number in unused:
            unused.remove(number)
            chain.edges.append(edges[number])
            joint = sum(joints[number]) - joint  # its other end
            number = sum(meeting[joint]) - number  # the other edge there
        yield chain


def _joints(edges: list[Any]) -> list[list[int]]:
    """Return a number for each end of each edge, which is the same for ends that meet."""
    ends = np.array([(end[0], end[1]) for edge in edges for end in _ends(edge)])
    cells = np.rint((ends - ends[0]) / (_WIDEST_JOINT * np.ptp(ends, axis=0).max() or 1.0))
    return list(np.unique(cells, axis=0, return_inverse=True)[1].reshape(-1, 2).tolist())


def _ends(edge: Any) -> list[Any]:
    if isinstance(edge, SplineEdge):
        points = edge.control_points or edge.fit_points or [(0, 0)]  # an empty one bounds nothing, wherever it is
        return [points[0], points[-1]]
    return [edge.start_point, edge.end_point]


def sides_of(loops: list[Floats]) -> Floats:
    """Return the (n, 2, 2) ends of all sides."""
    return np.concatenate([np.stack([np.roll(loop, 1, axis=0), loop], axis=1) for loop in loops])


def are_tangled(loops: list[Floats]) -> bool:
    """Tell whether filling would take too long: a sweep visits each side at each corner's height, and each crossing."""
    if sum(map(len, loops)) ** 2 < 2 * _MOST_CROSSINGS:
        return False
    sides = sides_of(loops)
    if np.ptp(np.searchsorted(np.unique(sides[..., 1]), sides[..., 1]), axis=1).sum() > _MOST_SWEEP_STEPS:
        return True
    sample = sides[:: len(sides) // _SAMPLED_SIDES + 1]
    crossings = sum(np.count_nonzero(_straddle(side, sides) & _straddle(sides, side)) for side in sample)
    return bool(crossings * len(sides) / len(sample) / 2 > _MOST_CROSSINGS)


def _straddle(lines: Floats, sides: Floats) -> Any:
    """Tell where the ends of (..., 2, 2) sides lie on either hand of lines."""
    along, ends = lines[..., 1:, :] - lines[..., :1, :], sides - lines[..., :1, :]
    return (along[..., 0] * ends[..., 1] - along[..., 1] * ends[..., 0]).prod(axis=-1) < 0
