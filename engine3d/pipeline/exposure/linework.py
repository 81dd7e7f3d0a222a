"""Lines, dots and clouds have no surface for a ray to meet. They are rasterised, and laid over a traced picture."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats
from engine3d.pipeline import passes
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch

_SAMPLES = 4


class Linework(NamedTuple):
    """Both are (h, w, 3), in display values from 0 to 1."""

    color: Floats
    """Multiplied by its alpha."""
    through: Floats
    """The share of the picture beneath that still shows."""


def linework_of(snapshot: Snapshot, watch: Stopwatch) -> Linework | None:
    """Draw it with all else in black, and again in white: difference matting."""
    if (snapshot.draws["needs"] & NEEDS["paths"]).all():
        return None
    over_black, over_white = (_drawn_over(snapshot, shade, watch) for shade in (0.0, 1.0))
    return Linework(over_black, np.maximum(over_white - over_black, 0))


def _drawn_over(snapshot: Snapshot, shade: float, watch: Stopwatch) -> Floats:
    color, ink = (shade,) * 3, (snapshot.paper or {}).get("ink", 0.0)
    backdrop = snapshot.backdrop and snapshot.backdrop.replace(fog=1e-30, fog_color=color)
    plain = replace(snapshot, background=color, backdrop=backdrop, ground=None, paper={"color": color, "ink": ink})
    return passes.draw(plain, _SAMPLES, [*COLOR_OUTPUTS], watch)["color"] * np.float32(1 / 255)
