"""The options for a picture of a model."""

from dataclasses import dataclass

from engine3d import TWorld, checks
from engine3d.scene.background import BackgroundLike

LIGHTS = ("auto", "file", "studio")
ANTIALIAS = (1, 2, 4, 8)


@dataclass(frozen=True, kw_only=True)
class Look:
    """How to show a model. What is left at None is chosen to suit it."""

    size: tuple[int, int] | None = None
    camera: str | None = None
    """The name of one of the world's cameras. Without it, the view is framed from `azimuth` and `elevation`."""
    azimuth: float | None = None
    elevation: float | None = None
    roll: float | None = None
    fov: float | None = None
    orthographic: bool | None = None
    mode: str | None = None
    background: BackgroundLike = None
    lights: str = "auto"
    """"file", "studio" for the rig that follows the camera, or "auto": the file's unless they leave the view dark."""
    antialias: int = 4
    z_sort: bool = False
    shadows: bool | None = None
    occlusion: bool | None = None
    ground: bool | None = None
    classic: bool = False

    def __post_init__(self) -> None:
        checks.named("lights", checks.one_of(*LIGHTS), self.lights)
        if self.camera is not None and self.aims:
            raise ValueError("a file's camera has its own angles and lens: give those or the camera, not both")
        if self.mode is not None:
            from engine3d.modes.registry import find_mode

            find_mode(self.mode)
        if self.background is not None:
            TWorld(background=self.background)

    @property
    def aims(self) -> bool:
        """Whether any angle or the lens is given."""
        return any(
            given is not None for given in (self.azimuth, self.elevation, self.roll, self.fov, self.orthographic)
        )

    @property
    def occludes(self) -> bool:
        """Whether pictures have ambient occlusion."""
        return not self.classic if self.occlusion is None else self.occlusion
