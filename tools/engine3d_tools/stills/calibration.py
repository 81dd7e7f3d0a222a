"""Cameras as JSON, for programs that know nothing of ours."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from engine3d import TCamera
from engine3d.signatures import STILL
from engine3d.views.opencv import intrinsics_of

_OPENING = f'{{"software": "{STILL}", "views": [\n'


def cameras_json(views: Iterable[tuple[TCamera, Path, tuple[int, int]]]) -> str:
    """Return a line for each camera, with its picture's file and the picture's top left corner in that."""
    entries = ({"file": file.name, "corner": corner} | _described(camera) for camera, file, corner in views)
    return _OPENING + ",\n".join(json.dumps(entry, default=np.ndarray.tolist) for entry in entries) + "\n]}\n"


def is_cameras_json(file: Path) -> bool:
    """Tell whether we wrote a file."""
    with file.open("rb") as opened:
        return opened.read(len(_OPENING)) == _OPENING.encode()


def _described(camera: TCamera) -> dict[str, Any]:
    lens = camera.projection()
    intrinsics, rotation = intrinsics_of(lens), np.array(lens.axes)
    view_from_world, world_from_view = np.eye(4), np.eye(4)
    view_from_world[:3] = np.column_stack([rotation, -rotation @ lens.eye])
    world_from_view[:3] = np.column_stack([rotation.T, lens.eye])
    return {
        "size": camera.size,
        "azimuth": round(camera.azimuth, 6) % 360,
        "elevation": round(camera.elevation, 6) + 0.0,
        "ortho_height": camera.ortho_height,
        "K": None if lens.orthographic else intrinsics,
        "distortion": camera.distortion if lens.distortion else (),
        "R": rotation,
        "t": view_from_world[:3, 3],
        "P": intrinsics @ view_from_world[[0, 1, 3 if lens.orthographic else 2]],  # which divides by 1, or by the depth
        "camera_to_world": world_from_view,
        "matrix": camera.matrix,
    }
