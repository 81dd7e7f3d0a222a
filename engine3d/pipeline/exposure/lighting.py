"""The tables by which light is drawn: from the faces that glow, and from the sky."""

import math
from functools import cache
from typing import Any

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.maths.arrays import Floats
from engine3d.maths.equirectangular import polar_angles, resized
from engine3d.maths.srgb import linear_from_srgb
from engine3d.pipeline.exposure.instances import Instances
from engine3d.pipeline.flatten.environment import panorama_fields
from engine3d.pipeline.flatten.environment_background import pixels_of
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.paths import EMITTER, EMITTERS_AT_ONCE
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.environment import Environment

_MOST_EMITTERS = 1 << 21  # the largest meshes beyond that are found by bounces alone
_FOR_AN_EMITTER = 0.05  # microseconds
_FEWEST, _MOST = (16, 32), (512, 1024)  # rows and columns of the sky's tables
_WORTH_DRAWING = 0.02  # the share of the sky's light that must lie above its mean


def lamp_fields(snapshot: Snapshot) -> dict[str, Any]:
    """Return the fields that an `EXPOSURE` has for the lights that shine on physical materials."""
    rows = snapshot.lights.rows
    casts = np.isin(np.arange(len(rows)), [*snapshot.lights.casting])
    shines = rows["radiance"].any(axis=1) | casts
    return {"lamps": rows[shines], "lamps_cast": casts[shines].view(np.uint8)}


def give_emitters(job: Instance, instances: Instances) -> None:
    """List the faces that glow in an `EXPOSURE`, each with a chance that goes by its power."""
    physical = instances.surfaces["physical"]
    glowing = np.flatnonzero(physical["emissive"].any(axis=1) & (physical["unlit"] == 0))
    glowing = glowing[instances.face_counts[glowing].argsort(kind="stable")]
    glowing = glowing[instances.face_counts[glowing].cumsum() <= _MOST_EMITTERS]
    if not len(glowing):
        return
    starts = np.append(0, instances.face_counts[glowing].cumsum())
    faces, brightness = np.zeros(starts[-1], EMITTER), np.empty(starts[-1], np.float32)
    job.fill(
        emitters={"faces": faces, "instances": glowing.astype(np.int32), "starts": starts, "brightness": brightness}
    )
    run_tasks("emitter listing", job, -(-len(faces) // EMITTERS_AT_ONCE), len(faces) * _FOR_AN_EMITTER)
    powers = np.square(faces["size"], dtype=float) * brightness
    if not 0 < powers.sum() < math.inf:
        return job.fill(emitters={"faces": faces[:0]})
    chances = _running_sums(powers)
    faces["nearness"] = np.sqrt(np.diff(chances)[: len(faces)]) / np.maximum(faces["size"], 1e-37)
    instances.rows["first_emitter"][glowing] = starts[:-1]
    job.fill(emitters={"chances": chances})


def _running_sums(weights: Floats) -> Floats:
    """Return those along the last axis, from 0 to exactly 1, padded to a power of two and one."""
    sums, count = weights.cumsum(axis=-1, dtype=float), weights.shape[-1]
    padded = np.ones((*weights.shape[:-1], (1 << (count - 1).bit_length()) + 1), np.float32)
    padded[..., 0], padded[..., 1 : count + 1] = 0, sums / np.maximum(sums[..., -1:], 1e-300)
    return padded


def turned_panorama(environment: Environment) -> dict[str, Any]:
    """Return the fields of a `TURNED_PANORAMA`."""
    angle, image = math.radians(environment.rotation % 360), panorama_fields(pixels_of(environment))
    return {"image": image, "cosine": math.cos(angle), "sine": math.sin(angle), "intensity": environment.intensity}


def sky_fields(snapshot: Snapshot) -> dict[str, Any]:
    """Return the fields of a `SKY`. A backdrop may hide any part of it, so then it is left to the bounces."""
    fields: dict[str, Any] = {"even": linear_from_srgb(snapshot.ambient) * snapshot.ambient_surrounds}
    if (environment := snapshot.environment) is None or not environment.intensity:
        return fields
    fields["panorama"] = turned_panorama(environment.replace(blur=0))
    if snapshot.backdrop is not None:
        return fields
    if (panorama := environment.panorama) is not None and "chances" not in panorama.cache:
        panorama.cache["chances"] = _chances(panorama.pixels)
    image, chances = _studio_chances() if panorama is None else panorama.cache["chances"]
    fields["panorama"]["image"] = panorama_fields(image)
    return fields | chances


@cache
def _studio_chances() -> tuple[Floats, dict[str, Any]]:
    return _chances(pixels_of(Environment()))


def _chances(pixels: Floats) -> tuple[Floats, dict[str, Any]]:
    """Return the panorama at the size of its tables, so that they match its light exactly; and their fields.

    Only what is brighter than the mean is drawn, after Karlík: bounces find the rest better.
    """
    # By whole factors, which keep a sun's light exactly.
    height, width = (
        side * -(-fewest // side) // -(-side // most)
        for side, fewest, most in zip(pixels.shape, _FEWEST, _MOST, strict=False)
    )
    image, sines = resized(pixels, width, height), np.sin(polar_angles(height)).astype(np.float32)[:, None]
    light = np.einsum("yxc->yx", image) * sines
    weights = np.maximum(light - sines * (light.mean() / sines.mean()), 0)
    if weights.sum() <= max(_WORTH_DRAWING * light.sum(), 1e-30):
        return pixels, {}
    fields = {"row_chances": _running_sums(weights.sum(axis=1)), "column_chances": _running_sums(weights)}
    densities = panorama_fields(np.repeat((weights / weights.mean())[..., None], 3, axis=2))
    return image, fields | {
        "densities": densities,
        "stride": fields["column_chances"].shape[1],
        "sharp": {} if image is pixels else panorama_fields(pixels),
    }
