"""From a snapshot's lens and what lies behind its faces to their parts of an `EXPOSURE`."""

import math
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from engine3d.jit.compiler import load_kernel
from engine3d.maths.srgb import linear_from_srgb
from engine3d.maths.tabulating import tabulated
from engine3d.pipeline.backdrop.table import Form, effect_struct
from engine3d.pipeline.context_fields import lens_fields
from engine3d.pipeline.exposure.lighting import turned_panorama
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.layout.exposure import EXPOSURE
from engine3d.pipeline.layout.paths import WAVE
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.environment import Environment
from engine3d.scene.projection import Projection

BACKDROP_STAGES = "backdrop", "backdrop_shadow"

_CONE = 0.5  # pixels across
_TOLERANCE = 1e-3  # pixels


def camera_fields(lens: Projection, aperture: float, focus: float) -> dict[str, Any]:
    """Return the fields of a `CAMERA`."""
    fields = {"lens": lens_fields(lens, 1), "near": lens.near, "far": lens.far, "aperture": aperture, "focus": focus}
    fields["width" if lens.orthographic else "spread"] = _CONE / max(map(abs, lens.focal))
    if lens.distortion:
        corners, tolerance = (lens.size[0] + 1, lens.size[1] + 1), _TOLERANCE / max(map(abs, lens.focal))
        with np.errstate(all="ignore"):
            rays = tabulated(lens.rays, np.zeros(2), corners, tolerance)
        fields["corner_rays"] = np.ascontiguousarray(np.moveaxis(rays, 0, -1), np.float32)
    return fields


def background_fields(snapshot: Snapshot) -> dict[str, Any]:
    """Return the fields of a `BACKGROUND`."""
    background, lens = snapshot.background, snapshot.lens
    fields: dict[str, Any] = {"transparent": background is None, "shows_through_glass": _shows_through_glass(snapshot)}
    if isinstance(background, Environment):
        fields["panorama"] = turned_panorama(background)
    else:
        fields["color"], fields["image"] = packed_background(background, lens, snapshot.tone)
    if snapshot.ground is not None:
        fields |= {"ground_height": snapshot.ground.height - lens.eye[2], "ground_opacity": snapshot.ground.opacity}
    if snapshot.backdrop is not None:
        fields["effect"] = effect_struct(snapshot.backdrop, replace(lens, near=0.0, far=math.inf))
    return fields


def _shows_through_glass(snapshot: Snapshot) -> bool:
    """A picture does. A plain colour, or none, gives way to a panorama's light; and black gives way to any."""
    background, environment = snapshot.background, snapshot.environment
    if isinstance(background, Environment):  # if it is the light too, then its sun is sampled as such
        return not _is_the_light(background, environment)
    if background is not None and not isinstance(background, tuple):
        return True
    return background != (0, 0, 0) and (environment is None or environment.panorama is None)


def _is_the_light(background: Environment, light: Environment | None) -> bool:
    return (
        light is not None
        and not background.blur
        and all(getattr(background, name) == getattr(light, name) for name in ("panorama", "intensity", "rotation"))
    )


def ink_and_paper(snapshot: Snapshot) -> list[float]:
    """Return the linear colours that an `EXPOSURE` has for them."""
    paper = snapshot.paper or {"ink": 0.0, "color": (1.0, 1.0, 1.0)}
    return [*linear_from_srgb([0, 0, 0, *[paper["ink"]] * 3, *paper["color"]])]


@cache
def backdrop_program(form: Form, stage: str) -> int:
    """Return the address of one of the `BACKDROP_STAGES`, for effects of a form."""

    def define() -> Any:
        from engine3d.pipeline.backdrop.paths import meet_backdrop, shadow_backdrop

        return partial(meet_backdrop if stage == "backdrop" else shadow_backdrop, form), (EXPOSURE, WAVE)

    return load_kernel(f"the {stage} stage of {form}", define)
