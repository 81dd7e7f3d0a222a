"""Sparing a picture the back faces of solids, which their fronts hide."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout import OPAQUE
from engine3d.pipeline.layout.shadows import SOLIDS_JOB
from engine3d.pipeline.passes.casters import boxes_of
from engine3d.pipeline.snapshot import Snapshot

_WORTH_CULLING = 10_000  # faces
_FOR_A_FACE = 0.005  # microseconds


def hide_backs(snapshot: Snapshot, draws: NDArray[Any], *, two_sided_too: bool = False) -> None:
    """Mark those of some draws that are closed and face outwards. They must be seen from outside."""
    if (faces := draws["face_count"].sum()) >= _WORTH_CULLING:
        (job := Instance(SOLIDS_JOB, draws=draws, two_sided_too=two_sided_too)).hold(snapshot)
        run_tasks("solids", job, len(draws), faces * _FOR_A_FACE)


def without_backs(snapshot: Snapshot) -> Snapshot:
    """Hide the backs of the opaque solids that lie wholly ahead of the camera. A part that is inside out shows it."""
    lens, draws = snapshot.lens, snapshot.draws.copy()
    nearest = boxes_of(snapshot).reach(np.array(lens.axes[2:]))[0][:, 0] - np.dot(lens.axes[2], lens.eye)
    is_ahead = (nearest > lens.near) & (draws["queue"] == OPAQUE)
    hide_backs(snapshot, ahead := draws[is_ahead], two_sided_too=True)
    draws["shows_backs"][is_ahead] = ahead["shows_backs"]
    return replace(snapshot, draws=draws)
