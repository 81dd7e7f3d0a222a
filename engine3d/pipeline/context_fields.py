"""From a snapshot's lens, lights and background to their parts of a `CONTEXT`."""

import math
from typing import Any

from engine3d.maths.arrays import Ints
from engine3d.maths.srgb import linear_from_srgb
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.projection import Projection

_LARGEST_FLOAT = 3e38


def lens_fields(lens: Projection, samples: int) -> dict[str, Any]:
    """Return the fields of a `LENS`."""
    (width, height), (right, down, forward) = lens.size, lens.axes
    most, least = (-lens.near, -lens.far) if lens.orthographic else (1 / lens.near, 1 / lens.far)
    fields = {
        "width": width * samples,
        "height": height * samples,
        "sample_bits": samples.bit_length() - 1,
        "pixel_size": samples,
        "stride": 1,
        "orthographic": lens.orthographic,
        "eye": lens.eye,
        "right": right,
        "down": down,
        "forward": forward,
        "focal": (lens.focal[0] * samples, lens.focal[1] * samples),
        "centre": (lens.centre[0] * samples - 0.5, lens.centre[1] * samples - 0.5),
        "most_inverse_depth": min(max(most, -_LARGEST_FLOAT), _LARGEST_FLOAT),
        "least_inverse_depth": min(max(least, -_LARGEST_FLOAT), _LARGEST_FLOAT),
    }
    if lens.oversampling:
        zooms, gaps, stride = lens.oversampling
        fields |= {"zooms": zooms, "pixel_size": samples * zooms.max(), "gaps": gaps, "gap": gaps.max()}
        fields |= {"stride": stride, "mip_bias": math.log2(stride)}
    return fields


def lighting_fields(snapshot: Snapshot, wants_color: bool) -> dict[str, Any]:
    """Return the fields of a `LIGHTING`, but for those that come from other passes."""
    fields = {
        "lights": snapshot.lights.rows,
        "directional": snapshot.lights.directional,
        "ambient": snapshot.ambient,
        "depth_range": snapshot.depth_range,
        "frame": snapshot.frame,
    }
    if snapshot.paper:
        fields["paper"] = snapshot.paper
    if "surround" in snapshot.draw_list.needs:
        fields |= {"tone": snapshot.tone, "surround": linear_from_srgb(snapshot.ambient) * snapshot.ambient_surrounds}
        if snapshot.environment is not None and wants_color:
            from engine3d.pipeline.flatten.environment import environment_fields  # classic pictures do without

            fields |= {"environment": environment_fields(snapshot.environment), "has_environment": True}
    return fields


def background_fields(
    snapshot: Snapshot, packed: tuple[int, Ints], wants_color: bool, wants_geometry: bool
) -> dict[str, Any]:
    """Return the fields of a `BACKGROUND`, given what `packed_background` returns."""
    color, image = packed
    fields = {"color": color, "image": image, "transparent": snapshot.background is None}
    if snapshot.backdrop is None:
        return fields
    from engine3d.pipeline.backdrop.program import backdrop_fields  # most pictures do without

    return fields | backdrop_fields(snapshot.backdrop, snapshot.lens, wants_color, wants_geometry)
