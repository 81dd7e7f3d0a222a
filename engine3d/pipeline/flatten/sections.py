"""What a section leaves of a picture's draws. Only objects that the plane meets are looked at one by one."""

from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.flatten.caps import cap_draws
from engine3d.pipeline.flatten.draws import DrawList
from engine3d.pipeline.flatten.trimming import trimmed
from engine3d.pipeline.layout import Z_SORTED
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.cutting.cuts import Cut
from engine3d.scene.cutting.planes import unit_normal
from engine3d.scene.posing import Pose
from engine3d.scene.section import Section

_NEAR = 2.0**-12  # of a draw's size: more than a `Plane`'s tolerance


class _Latest(NamedTuple):
    """A list as it was last cut, and all that this depended on."""

    key: tuple[object, ...]
    cut: Cut
    draw_list: DrawList


_latest: WeakKeyDictionary[DrawList, _Latest] = WeakKeyDictionary()


def cut_list(
    uncut: DrawList, draws: NDArray[Any], characters: tuple[Any, ...], pose: Pose, section: Section
) -> DrawList:
    """Return a list of what is left of some posed `draws`, and of the caps.

    It is the same list for as long as the cut is the same, and another when it is not. So whatever is kept for a list,
    as shadow maps and a fixed view's scenery are, needs to know nothing of sections.
    """
    latest = _latest.get(uncut)
    cut = Cut(section, pose, latest.cut if latest else None)
    key = cut.setting, cut.places, section.material and section.material.revision, *(each.stance for each in characters)
    if latest and latest.key == key:
        return latest.draw_list
    (low, high), objects = _reach(draws, pose.world_from_mesh, section), draws["object"]
    met = np.intersect1d(objects[low <= 0], objects[high >= 0]).tolist()
    shapes = {row: _trimmed(draws[row], cut) for row in np.flatnonzero((low <= 0) & (high >= 0)).tolist()}
    caps, their_memory = cap_draws(cut, met, uncut.style)
    both = bytearray().join([_with_shapes(draws, (high < 0).astype(np.intp), shapes).tobytes(), caps.tobytes()])
    made = uncut.with_draws(np.frombuffer(both, DRAW), memory=(shapes, their_memory, characters))
    _latest[uncut] = _Latest(key, cut, made)
    return made


def _reach(draws: NDArray[Any], matrices: Floats, section: Section) -> tuple[Floats, Floats]:
    """Return heights over the plane that lie below each draw, and above it."""
    normal, objects = unit_normal(section), draws["object"]
    slopes, offsets = (normal @ matrices[:, :3, :3])[objects], ((matrices[:, :3, 3] - section.point) @ normal)[objects]
    middles = np.einsum("ni,ni->n", slopes, draws["origin"] + draws["centre"]) + offsets
    sizes = (np.abs(draws["centre"]) + draws["half_size"]).max(axis=1) * np.abs(slopes).sum(axis=1)
    radii = np.einsum("ni,ni->n", np.abs(slopes), draws["half_size"]) + _NEAR * sizes
    return middles - radii, middles + radii


def _trimmed(draw: np.void, cut: Cut) -> list[Instance]:
    """Instances that lie alike to the plane share their shapes."""
    crossing, shape = cut.crossing(row := int(draw["object"])), int(draw["shape"])
    plane = crossing.plane.measured_from(draw["origin"])
    make = partial(trimmed, shape, int(draw["surface"]), plane, keeps_plane=not crossing.is_cut)
    return cut.kept([row], (shape, plane.slope.tobytes(), *plane[1:]), make)


def _with_shapes(draws: NDArray[Any], counts: Ints, shapes: dict[int, list[Instance]]) -> NDArray[Any]:
    """Return each draw `counts` times or, if it has new `shapes`, once for each. Its box stays, to settle ties."""
    counts[list(shapes)] = list(map(len, shapes.values()))
    kept, new = draws.repeat(counts), [shape for own in shapes.values() for shape in own]
    rows = np.flatnonzero(np.isin(np.arange(len(draws)), list(shapes)).repeat(counts))
    faces, clusters = ([shape.read(name) for shape in new] for name in ("face_count", "cluster_count"))
    kept["shape"][rows], kept["face_count"][rows] = [shape.address for shape in new], faces
    kept["cluster_count"][rows] = np.where(kept["queue"][rows] == Z_SORTED, faces, clusters)
    return kept
