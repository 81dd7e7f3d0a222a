"""The classic flight through the free-direction effects."""

import numpy as np

from engine3d import Effect, Material, TCamera, TPath, TWorld, primitives
from engine3d.effects import classic_flight, grid_picture
from engine3d.maths.arrays import Bytes
from engine3d_tools.viewer import Exhibit, Viewer

_FOG = 2600
_SHAPES = {
    "f1": ("tunnel", Effect("tunnel", fog=_FOG)),
    "f2": ("sphere", Effect("sphere")),
    "f3": ("two planes", Effect("planes", fog=_FOG)),
    "f4": ("torus", Effect("torus", fog=_FOG)),
    "f5": ("rippling tunnel", Effect("tunnel", ripple=0.25, fog=_FOG)),
    "f6": ("tunnel blended with planes", Effect("tunnel", blend_shape="planes", fog=_FOG)),
}
_KEYS = {
    "f1 f2 f3": "tunnel, sphere, two planes",
    "f4 f5 f6": "torus, ripples, a blend",
    "- +": "speed",
    "backspace": "inset of the coarse grid",
    "g": "exact rays or the 8 x 8 grid",
}
_PACE = 0.5  # of the classic flight's frames to one of ours: it was made for a slower screen
_FILM_FRAMES = 240
_FIRST_SPEED, _SPEED_STEP = 16, 4


def effects() -> Exhibit:
    """A flight through a ray-cast tunnel and its kin, behind a mesh."""
    world = TWorld(name="effects", backdrop=_SHAPES["f1"][1].replace(), frames=(0, 0))
    camera = TCamera(fov=60, path=_recorded_flight(), name="flight")
    tumble = TPath(loop="repeat", interpolation="linear").key(0, rotation=(0, 0, 0)).key(120, rotation=(360, 0, 0))
    escort = world.add(name="escort", parent=camera, position=(0, 0, -110), rotation=(0, 30, 25))
    chrome = Material(specular=0.8, mode="environment_mapping")
    world.add(primitives.torus(13), name="ring", material=chrome, parent=escort, path=tumble)
    return Exhibit(world, "effects", camera, on_frame=_Pilot(camera), keys=_KEYS)


def _recorded_flight() -> TPath:
    """Return the flight as keyframes, for filming."""
    path = TPath(interpolation="step")
    for frame in range(_FILM_FRAMES):
        pose = classic_flight(frame * _PACE, speed=_FIRST_SPEED)
        path.key(frame, position=pose.position, target=pose.target, roll=pose.roll)
    return path


class _Pilot:
    """Flies the camera live, by the keys."""

    def __init__(self, camera: TCamera) -> None:
        self._camera, self._speed, self._along = camera, _FIRST_SPEED, 0.0

    def __call__(self, viewer: Viewer) -> None:
        for key in viewer.pressed:
            self._obey(viewer, key)
        self._along += self._speed * viewer.dt * viewer.world.fps * _PACE
        pose = classic_flight(viewer.frame * _PACE, viewer.world.backdrop, speed=0, start=self._along)
        camera = self._camera
        camera.path, camera.position, camera.target, camera.roll = None, pose.position, pose.target, pose.roll

    def _obey(self, viewer: Viewer, key: str) -> None:
        world = viewer.world
        grid = world.backdrop is not None and world.backdrop.grid
        if key in _SHAPES:
            viewer.message, effect = _SHAPES[key]
            world.backdrop = effect.replace(grid=grid)
        elif key in ("+", "-"):
            self._speed += _SPEED_STEP if key == "+" else -_SPEED_STEP
            viewer.message = f"speed {self._speed}"
        elif key == "backspace":
            viewer.inset = None if viewer.inset else lambda camera: _coarse_grid(world, camera)
        elif key == "g" and world.backdrop is not None:
            world.backdrop.grid = not grid
            viewer.message = "exact rays" if grid else "8 x 8 grid"


def _coarse_grid(world: TWorld, camera: TCamera) -> Bytes:
    """Return the grid's rays, two pixels each, in a white frame."""
    rays = grid_picture(world, camera).color.repeat(2, axis=0).repeat(2, axis=1)
    return np.pad(rays, ((1, 1), (1, 1), (0, 0)), constant_values=255)
