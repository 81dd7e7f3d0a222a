"""Setting a loaded model up to be seen: a camera, and light and a background where the file leaves them wanting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine3d import Gradient, TCamera, TWorld, checks
from engine3d.maths.arrays import Floats
from engine3d.scene.background import BackgroundLike

LIGHTS = ("auto", "file", "studio")
ANTIALIAS = (1, 2, 4, 8)
FRAMED_SIZE = (1024, 768)

# In order of preference: dusk shows all but dark models, and those get mist or, beside white parts, slate.
_BACKGROUNDS = (Gradient("#3b4454", "#171a21"), Gradient("#f1f3f7", "#b9c0cc"), Gradient("#7f8a9c", "#5b6474"))
_LUMA = np.array([0.299, 0.587, 0.114])
_FACING = {2: (0.0, 90.0), 1: (0.0, 0.0), 0: (90.0, 0.0)}  # the azimuth and elevation that look along each axis
_FLAT, _LOW = 0.002, 0.2  # thickness over length
_PROOF_SIDE = 128
_MOST_PROOFS = 5
_STUDIO_AMBIENT = 0.25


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


def stage(world: TWorld, look: Look, frames: Sequence[float] = (0,)) -> TCamera:
    """Return the camera that shows `world` at all of `frames`, and `dress` the world for it."""
    camera = camera_for(world, look, frames)
    dress(world, camera, look, frames)
    return camera


def camera_for(world: TWorld, look: Look, frames: Sequence[float] = (0,)) -> TCamera:
    """Return a copy of the camera that `look` names, or one that frames the world: square on, if it is flat."""
    fields: dict[str, Any] = {"visibility": "z_sort"} if look.z_sort else {}
    if look.camera is not None:
        camera = _camera_named(world, look.camera)
        return camera.replace(size=look.size or camera.size, **fields)
    if look.azimuth is None and look.elevation is None:
        fields |= _best_side(world, frames, perspective=look.fov is not None)
    for name in ("azimuth", "elevation", "roll", "fov", "orthographic"):
        if (given := getattr(look, name)) is not None:
            fields[name] = given
    return TCamera.framing(world, frames=frames, size=look.size or FRAMED_SIZE, **fields)


def dress(world: TWorld, camera: TCamera, look: Look, frames: Sequence[float] = (0,)) -> None:
    """Set the world's modes, lights and background as `look` says or, where it is silent, as small proofs suggest."""
    if look.mode is not None:
        for obj in world.objects:
            obj.mode = obj.mode if obj.hidden else look.mode
    if look.lights == "studio" or (look.lights == "auto" and _too_dark(world, camera, frames, look.camera is None)):
        _light_as_studio(world)
    if look.background is not None:
        world.background = look.background
    elif world.background == TWorld().background and world.backdrop is None:
        world.background = _best_background(_shades(world, camera, frames), look.camera is None)


def _camera_named(world: TWorld, name: str) -> TCamera:
    for known in (name, *world.cameras):
        if known in world.cameras and known.casefold() == name.casefold():
            return world.cameras[known]
    raise ValueError(f"there is no camera {name!r}; it has {', '.join(map(repr, world.cameras)) or 'none'}")


def _spread(frames: Sequence[float]) -> list[float]:
    """Return a few frames from all through `frames`."""
    count = min(len(frames), _MOST_PROOFS)
    return [frames[(2 * index + 1) * len(frames) // (2 * count)] for index in range(count)]


def _best_side(world: TWorld, frames: Sequence[float], perspective: bool) -> dict[str, Any]:
    boxes = [box for frame in _spread(frames) if (box := world.bounds(frame)) is not None]
    extent = np.ptp(np.concatenate(boxes), axis=0) if boxes else np.zeros(3)
    for axis, (azimuth, elevation) in _FACING.items():
        if extent[axis] < _FLAT * extent.max():
            return {"azimuth": azimuth, "elevation": elevation, "orthographic": not perspective}
    return {"elevation": 45.0} if extent[2] < _LOW * extent[:2].min() else {}


def _light_as_studio(world: TWorld) -> None:
    world.lights, world.default_lights, world.ambient = [], True, _STUDIO_AMBIENT


def _too_dark(world: TWorld, camera: TCamera, frames: Sequence[float], framed: bool) -> bool:
    """Tell whether the world's own light is much worse than the studio's. A file's own view may be meant to be dim."""
    if world.default_lights and not world.lights:
        return framed and max(world.ambient) < _STUDIO_AMBIENT
    _light_as_studio(studio := world.replace())
    own, lit = _shades(world, camera, frames), _shades(studio, camera, frames)
    least, most_dark = (0.5, 0.25) if framed else (0.15, 0.9)
    return bool(np.count_nonzero(own < least * lit) > most_dark * len(lit))


def _shades(world: TWorld, camera: TCamera, frames: Sequence[float]) -> Floats:
    """Return the brightness of the model's pixels, in small pictures of it."""
    width, height = (max(1, side * _PROOF_SIDE // max(camera.size)) for side in camera.size)
    small, bare = camera.replace(size=(width, height)), world.replace(background=None, backdrop=None)
    proofs = [small.render(bare, frame) for frame in _spread(frames)]
    return np.concatenate([proof.color[proof.alpha > 0] @ _LUMA / 255 for proof in proofs])


def _best_background(shades: Floats, framed: bool) -> Gradient:
    """Return the first background that nearly as many `shades` stand out from as from any."""
    lost = [np.count_nonzero(np.abs(shades - _LUMA @ each.middle) < 0.2) for each in _BACKGROUNDS]
    slack = 0.2 if framed else 0.6  # a file's own view was composed against black
    return _BACKGROUNDS[np.flatnonzero(np.array(lost) <= min(lost) + slack * len(shades))[0]]
