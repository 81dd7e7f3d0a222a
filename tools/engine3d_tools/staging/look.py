"""The options for a picture of a model."""

import math
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from engine3d import Edges, Environment, Section, TCamera, Texture, TWorld, checks
from engine3d.scene.background import BackgroundLike, as_background
from engine3d.scene.edge_style import as_edges
from engine3d.views.picture import LINEAR_FORMATS, check_format
from engine3d.views.tracing import Tracing, TracingLike, as_tracing
from engine3d_tools.staging.planes import parsed
from engine3d_tools.staging.selection import Selection
from engine3d_tools.staging.view import Note

LIGHTS = ("auto", "file", "studio")
ANTIALIAS = (1, 2, 4, 8)
_BLURS = {"environment": 0.0, "blurred": 0.35}
_NAMED_ENVIRONMENTS = ("studio", "none")
_ISOMETRIC = {"elevation": math.degrees(math.atan(math.sqrt(0.5))), "orthographic": True}
_FOR_HIDDEN_LINE = {"shadows": False, "occlusion": False, "ground": False}


@dataclass(frozen=True, kw_only=True)
class Look(Selection):
    """How to show a model, and which of its objects. What is left at None is chosen to suit it."""

    size: tuple[int, int] | None = None
    camera: str | TCamera | None = None
    """A camera, or the name of one of the world's. Without it, the view is framed from `azimuth` and `elevation`."""
    azimuth: float | None = None
    elevation: float | None = None
    roll: float | None = None
    fov: float | None = None
    orthographic: bool | None = None
    isometric: bool = False
    """Orthographic, along a cube's diagonal: from the azimuth 45 unless another is given."""
    mode: str | None = None
    edges: Edges | bool | None = None
    """In place of the world's."""
    background: BackgroundLike = None
    """As a world's; or "environment" or "blurred", to show the environment."""
    lights: str = "auto"
    """"file" for the file's alone, "studio" for ours alone, or "auto"."""
    antialias: int = 4
    z_sort: bool = False
    environment: Environment | str | os.PathLike[str] | None = None
    """A panorama's file, an `Environment`, "studio" or "none"."""
    environment_rotation: float = 0.0
    """Degrees by which the environment is turned, and with it the light that casts the shadow."""
    exposure: float = 1.0
    """Multiplies the world's."""
    shadows: bool | None = None
    occlusion: bool | None = None
    ground: bool | None = None
    section: Section | str | None = None
    """A plane to cut the model open by: a `Section`, or text such as "x", "-z=1.2", "y=30%" or "1,1,0@0,0,2"."""
    section_hatch: bool = False
    """Whether its caps are hatched."""
    classic: bool = False
    """The classic modes under lights that follow the camera, on a background that suits the model."""
    trace: TracingLike = None
    """True, a number of samples or a `Tracing`, to path-trace it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.camera, str | TCamera | None):
            raise TypeError(f"camera must be a TCamera or the name of one, not {self.camera!r}")
        checks.named("lights", checks.one_of(*LIGHTS), self.lights)
        checks.named("exposure", checks.positive, self.exposure)
        checks.named("environment_rotation", checks.number, self.environment_rotation)
        for switch in ("shadows", "occlusion", "ground"):
            checks.named(switch, checks.optional(checks.flag), getattr(self, switch))
        checks.named("edges", as_edges, self.edges)
        if checks.named("isometric", checks.flag, self.isometric):
            self._default_to(_ISOMETRIC | {"azimuth": 45.0})
            if self.fov is not None or any(getattr(self, name) != value for name, value in _ISOMETRIC.items()):
                raise ValueError("an isometric view has its own elevation and lens: give those or isometric, not both")
        if self.camera is not None and self.aims:
            raise ValueError("a camera has its own angles and lens: give those or the camera, not both")
        self._check_tracing()
        if self.is_hidden_line:
            self._default_to(_FOR_HIDDEN_LINE)
        if self.background is not None and self.background_blur is None:
            TWorld(background=self.background)
        self._check_environment()
        checks.named("section_hatch", checks.flag, self.section_hatch)
        if not isinstance(self.section, Section | None):
            checks.named("section", parsed, self.section)

    def _default_to(self, values: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in values.items() if getattr(self, name) is None})

    def _check_tracing(self) -> None:
        vars(self).update(trace=self.tracing)  # so that `--resume` takes True and `Tracing()` for the same
        if self.trace is None:
            return
        if self.z_sort:
            raise ValueError("a traced picture is not painted back to front: give trace or z_sort, not both")
        if self.antialias != Look.antialias:
            raise ValueError("a traced picture is antialiased by its samples: give those, not antialias")
        if self.is_hidden_line:
            raise ValueError("the mode hidden_line has no light to trace: give trace with edges instead")
        if self.occlusion is False:
            raise ValueError("occlusion cannot be left out of a traced picture")

    def _check_environment(self) -> None:
        if not isinstance(self.environment, Environment | str | os.PathLike | None):
            raise TypeError(f"environment must be a file, an Environment, 'studio' or 'none', not {self.environment!r}")
        if self.environment == "none" and self.background_blur is not None:
            raise ValueError("the background cannot show the environment when that is 'none'")
        if self.classic and (self.environment is not None or self.background_blur is not None):
            raise ValueError("the classic look has no environment: give one or the other")
        if (file := self._panorama_file) and not file.exists():
            raise ValueError(f"environment must be 'studio', 'none' or a panorama, and there is no file {str(file)!r}")

    @property
    def tracing(self) -> Tracing | None:
        """The settings that `trace` stands for."""
        return as_tracing(self.trace)

    @property
    def aims(self) -> bool:
        """Whether any angle or the lens is given."""
        return any(
            given is not None for given in (self.azimuth, self.elevation, self.roll, self.fov, self.orthographic)
        )

    @property
    def is_hidden_line(self) -> bool:
        """Whether that is its mode. An unknown one raises `ModeError`."""
        if self.mode is None:
            return False
        from engine3d.modes.registry import find_mode

        return find_mode(self.mode).name == "hidden_line"

    @property
    def camera_name(self) -> str:
        """The name that `camera`, if there is one, has in a world that the look is applied to."""
        return self.camera if isinstance(self.camera, str) else "(given)"

    @property
    def occludes(self) -> bool:
        """Whether pictures have ambient occlusion."""
        return not self.classic if self.occlusion is None else self.occlusion

    @property
    def all_shadows(self) -> bool | None:
        """A picture's `shadows`. In the studio they are left to each light, since the fill lights must cast none."""
        if not self.classic:
            return None if self.shadows else self.shadows
        return True if self.shadows is None and (self.ground or self.trace) else self.shadows  # both need them

    @property
    def background_blur(self) -> float | None:
        """How blurred the environment is as the background. None if the background is something else."""
        return _BLURS.get(self.background.lower()) if isinstance(self.background, str) else None

    @property
    def _panorama_file(self) -> Path | None:
        given = self.environment
        return Path(given) if isinstance(given, str | os.PathLike) and given not in _NAMED_ENVIRONMENTS else None

    def check_format(self, kind: str) -> None:
        """Raise `ValueError` if its pictures cannot be written in a format, named as for `Picture.encode`."""
        is_named = isinstance(self.background, str) and self.background.lower() == "transparent"
        check_format(kind, is_named, self.trace is not None)
        if kind in LINEAR_FORMATS.values() and self.exposure != 1:
            raise ValueError(f"{kind} holds the light before any exposure, so leave that out")

    def apply(self, world: TWorld, note: Note, among_many: bool = False) -> None:
        """Show and hide a world's objects, and give it the look's camera, before any view is chosen."""
        super().apply(world, note, among_many)
        if isinstance(self.camera, TCamera):
            world.cameras[self.camera_name] = self.camera

    def with_files_read(self) -> tuple[Self, list[Path]]:
        """Return a look that holds its images in place of their files' names, and those files."""
        read: dict[str, Any] = {}
        is_named = isinstance(self.background, str | os.PathLike) and self.background_blur is None
        if is_named and isinstance(image := as_background(self.background), Texture):
            read["background"] = image
        if file := self._panorama_file:
            try:
                read["environment"] = Environment(file)
            except ValueError as error:
                raise ValueError(f"{file}: {error}") from None
        return replace(self, **read), [Path(getattr(self, field)) for field in read]
