"""Light from all round."""

from engine3d import checks
from engine3d.scene.panorama import PanoramaLike, as_panorama
from engine3d.scene.record import Field, Record


class Environment(Record):
    """A panorama that lights the `pbr` mode, or is a background. Without a `panorama` it is the built-in studio.

    Its light is multiplied by `intensity`, and turned by `rotation` degrees about +Z, counter-clockwise from above.
    As a background, it shows as a surface of roughness `blur` would reflect it; `blur` does not change its light.
    """

    panorama = Field(checks.optional(as_panorama))
    intensity = Field(checks.not_negative)
    rotation = Field(checks.number)
    blur = Field(checks.fraction)

    def __init__(
        self, panorama: PanoramaLike | None = None, intensity: float = 1.0, rotation: float = 0.0, blur: float = 0.0
    ) -> None:
        self._fill(Environment.__init__, locals())
