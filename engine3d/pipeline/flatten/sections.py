"""What a section leaves of a picture's draws. Only the objects that its plane meets are looked into."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.collector import collector_paused
from engine3d.maths.arrays import Ints
from engine3d.pipeline.flatten.caps import cap_draws
from engine3d.pipeline.flatten.draws import DrawList
from engine3d.pipeline.flatten.objects import Style
from engine3d.pipeline.flatten.trimming import trimmed
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.cutting.caps import caps_of
from engine3d.scene.cutting.planes import Planes
from engine3d.scene.cutting.rims import Placed, rims_of
from engine3d.scene.cutting.solids import Solid, Solids
from engine3d.scene.posing import Pose
from engine3d.scene.section import Section

_NEAR = 2.0**-13  # of a draw's size: more than the tolerance of its rims


class _Latest(NamedTuple):
    """A list as it was last cut. Each part is kept for as long as what it depends on is the same."""

    places: object
    solids: Solids
    cut_key: object
    cut: tuple[NDArray[Any], object]
    """The draws that take the place of those which the plane meets, and what they refer to."""
    list_key: object
    draw_list: DrawList


_latest: WeakKeyDictionary[DrawList, _Latest] = WeakKeyDictionary()


def cut_list(
    uncut: DrawList, draws: NDArray[Any], characters: tuple[Any, ...], pose: Pose, section: Section
) -> DrawList:
    """Return a list of what is left of some posed `draws`, and of the caps.

    It is the same list for as long as the cut is the same, and another when it is not. So whatever is kept for a list,
    as shadow maps and a fixed view's scenery are, needs to know nothing of sections.
    """
    latest, places = _latest.get(uncut), (pose.world_from_mesh.tobytes(), pose.visible.tobytes())
    setting = section.point, section.normal, section.caps, section.hatch, section.material and section.material.revision
    stances = [each.stance for each in characters]
    list_key = setting, places, stances
    if latest and latest.list_key == list_key:
        return latest.draw_list
    solids = latest.solids if latest and latest.places == places else Solids.of(pose)

    planes = Planes.of(section, pose.world_from_mesh).picked(owners := draws["object"]).measured_from(draws["origin"])
    sizes = (np.abs(draws["centre"]) + draws["half_size"]).max(axis=1) * np.abs(planes.slope).sum(axis=1)
    low, high = planes._replace(tolerance=_NEAR * sizes).reach(draws["centre"], draws["half_size"])
    rows = np.intersect1d(owners[low <= 0], owners[high >= 0])
    met_solids = [solids.get(row) if section.caps else None for row in rows.tolist()]
    closed = [solid and (solid.body, solid.is_closed.tobytes()) for solid in met_solids]
    is_rigged = pose.hierarchy.deforms[rows].any()
    cut_key = setting, rows.tobytes(), pose.world_from_mesh[rows].tobytes(), closed, is_rigged and stances
    if latest and latest.cut_key == cut_key:
        cut = latest.cut
    else:
        new, memory = _cut(draws[(low <= 0) & (high >= 0)], rows, met_solids, pose, section, uncut.style)
        cut = new, (memory, characters)
    left = _joined(draws[high < 0], cut[0])
    made = uncut.with_draws(left[left["object"].argsort(kind="stable")], memory=(cut, characters))
    _latest[uncut] = _Latest(places, solids, cut_key, cut, list_key, made)
    return made


@collector_paused()
def _cut(
    met: NDArray[Any], rows: Ints, solids: list[Solid | None], pose: Pose, section: Section, style: Style
) -> tuple[NDArray[Any], object]:
    if not len(rows):
        return met, None
    placed = [Placed.of(pose, row) for row in rows.tolist()]
    rims, owners = rims_of(section, placed), rows.searchsorted(met["object"])
    left, shapes = trimmed(met, rims.planes.picked(owners).measured_from(met["origin"]), ~rims.is_cut[owners])
    objects, caps = [pose.hierarchy.objects[row] for row in rows], caps_of(section, placed, rims, solids)
    added, their_memory = cap_draws(section, objects, placed, rims, caps, style)
    added["object"], added["id"] = rows[added["object"]], pose.hierarchy.ids[rows[added["object"]]]
    return _joined(left, added), (shapes, their_memory)


def _joined(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """`np.concatenate` would pack the fields anew."""
    return np.frombuffer(bytearray().join([first.tobytes(), second.tobytes()]), DRAW)
