"""Light from all round."""

import os
from typing import Any, TypeAlias

from numpy.typing import NDArray

from engine3d import checks
from engine3d.scene.record import Field, Record

PanoramaLike: TypeAlias = str | os.PathLike[str] | bytes | NDArray[Any] | None


class Environment(Record):
    """A panorama that lights the `pbr` mode, or is a background."""

    panorama = Field(lambda value: value)
    intensity = Field(checks.not_negative)
    rotation = Field(checks.number)
    blur = Field(checks.fraction)

    def __init__(
        self, panorama: PanoramaLike = None, intensity: float = 1.0, rotation: float = 0.0, blur: float = 0.0
    ) -> None:
        self._fill(Environment.__init__, locals())
