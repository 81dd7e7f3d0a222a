"""Focusing a camera that has no target to focus on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine3d import TWorld
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.proofs import shrunk
from engine3d_tools.staging.shape import spread
from engine3d_tools.staging.view import View

_SIDE = 64


def focused(look: Look, world: TWorld, view: View, frames: Sequence[float]) -> Look:
    """A mounted camera, such as a glTF's, has only a direction. Give it the median depth of what it sees."""
    tracing = look.tracing
    if not (tracing and tracing.aperture and tracing.focus is None and view.own and world.cameras[view.own].mounted):
        return look
    depths = np.array([shrunk(view.camera, _SIDE).render(world, frame).depth for frame in spread(frames)])
    seen = depths[np.isfinite(depths)]
    return replace(look, trace=replace(tracing, focus=float(np.median(seen)))) if len(seen) else look
