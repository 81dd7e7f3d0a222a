"""Steering the view."""

import math

import numpy as np

from engine3d import TCamera, TWorld
from engine3d.maths.aiming import UPRIGHT
from engine3d.maths.arrays import Floats
from engine3d.pipeline.warp import warp_of
from engine3d_tools.staging import camera_for
from engine3d_tools.staging.shape import box_through
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.playback import Playback

_ZOOM_RANGE = 1e6


class Navigator:
    """The camera that the viewer looks through. Steering works on a copy, so the world's own cameras never change."""

    def __init__(self, exhibit: Exhibit, playback: Playback) -> None:
        world, camera = exhibit.world, exhibit.camera
        self._world, self._playback, self._frames = world, playback, exhibit.frames
        self._named = list(world.cameras.items())
        if camera is not None and camera not in world.cameras.values():
            self._named.insert(0, (camera.name or "given", camera))
        self._size, self._pixel_aspect = (800, 600), 1.0
        self._look = exhibit.look
        self.start_over()
        self._usual_distance = max(self._free.distance, camera.at(playback.frame).distance if camera else 0)
        self.camera: TCamera = camera or self._free
        self.flying = False
        self.speed = 0.5 * self._usual_distance
        """Of flight, in world units a second."""

    def start_over(self) -> None:
        """Frame the world anew, from the side that suits it."""
        self.camera = self._free = camera_for(self._world, self._look, self._frames)
        self._untouched = self._free.revision

    def take_over(self, earlier: "Navigator") -> None:
        """Keep the view that the user has chosen of an earlier version of the world."""
        if earlier._free.revision is not earlier._untouched:
            self._free = earlier._free
        self.camera = dict(self._named).get(earlier.camera_name or "", self._free)
        self.flying, self.speed = earlier.flying, earlier.speed

    @property
    def camera_name(self) -> str | None:
        """The name of the camera in use; None for the free one."""
        return next((name for name, camera in self._named if camera is self.camera), None)

    def posed(self) -> TCamera:
        """Return a still copy of the camera as it is now, fitted to the screen."""
        camera = self.camera.at(self._playback.frame).replace(size=self._size, pixel_aspect=self._pixel_aspect)
        if camera.position == camera.target:  # a path may take it through its own target
            camera.target = camera.position + camera.axes[2] * self._usual_distance
        return camera

    def resize(self, size: tuple[int, int], pixel_aspect: float) -> None:
        """Fit the view to a screen. Until it is first steered, the free camera keeps all of the world in sight."""
        self._size, self._pixel_aspect = size, pixel_aspect
        self.follow(self._frames)

    def follow(self, frames: list[float]) -> None:
        """Have the free camera show the world at these frames, unless it has been steered."""
        self._frames = frames
        if self._free.revision is self._untouched:
            self._free.size, self._free.pixel_aspect = self._size, self._pixel_aspect
            _frame_centred(self._free, self._world, self._frames)
            self._untouched = self._free.revision

    def _steer(self) -> TCamera:
        self.camera = self._free = self.posed()
        return self.camera

    def next_camera(self, direction: int) -> None:
        """Look through the next of the named cameras; after the last comes the free one."""
        ring = [self._free, *(camera for _, camera in self._named)]
        place = ring.index(self.camera) if self.camera in ring else 0
        self.camera = ring[(place + direction) % len(ring)]

    def frame_all(self) -> None:
        """Level the view, and move until all of the world shows."""
        _frame_centred(self._steer().orbit(roll=0), self._world, [self._playback.frame])

    def swing(self, right: float, up: float) -> None:
        """Circle the target by so many degrees; in flight, turn the head."""
        camera = self._steer()
        if self.flying:
            camera.turn(-right, up)
        else:
            sign = -1 if camera.axes[1, 2] < -UPRIGHT else 1  # beyond a pole, the view is upside down
            camera.orbit(camera.azimuth + sign * right, camera.elevation + sign * up)

    def look_from(self, azimuth: float, elevation: float) -> None:
        """Go to one side of the target, level."""
        self._steer().orbit(azimuth, elevation, roll=0)

    def pivot_on(self, point: Floats) -> None:
        """Slide the view until a point is in its middle, and circle that from now on."""
        camera = self._steer()
        forward = camera.axes[2]
        camera.position, camera.target = point - forward * ((point - camera.position) @ forward), point
        self.flying = False

    def roll(self, degrees: float) -> None:
        """Tip the view's top to the left."""
        self._steer().turn(roll=degrees)

    def pan(self, right: float, up: float) -> None:
        """Slide the camera sideways, by shares of the picture's height at the target."""
        camera = self._steer()
        height = height_seen(camera)
        camera.fly(right=right * height, up=up * height)

    def move(self, forward: float = 0.0, right: float = 0.0, up: float = 0.0) -> None:
        """Fly along the camera's own axes for so many seconds; outside flight, pan, with forward as up."""
        if self.flying:
            self._steer().fly(forward * self.speed, right * self.speed, up * self.speed)
        else:
            self.pan(right / 2, (forward + up) / 2)

    def zoom(self, factor: float, about: Floats | None = None) -> None:
        """Come `factor` times nearer to a point, by default the target; in flight, go that much faster."""
        if self.flying:
            self.speed = self._within_reason(self.speed * factor)
            return
        camera = self._steer()
        length = camera.ortho_height or camera.distance
        share = self._within_reason(length / factor) / length
        right, up, forward = camera.axes @ (np.zeros(3) if about is None else about - camera.target) * (1 - share)
        if camera.ortho_height:
            camera.fly(right=right, up=up).ortho_height = length * share
        else:
            camera.fly(forward, right, up).orbit(distance=length * share)

    def _within_reason(self, length: float) -> float:
        return min(max(length, self._usual_distance / _ZOOM_RANGE), self._usual_distance * _ZOOM_RANGE)

    def widen(self, degrees: float) -> None:
        """Open the aperture."""
        camera = self._steer()
        camera.fov = min(max(camera.fov + degrees, 2.0), 160.0)

    def toggle_projection(self) -> None:
        """Switch between perspective and orthographic, keeping the size of things at the target."""
        camera = self._steer()
        height, camera.ortho_height = camera.ortho_height, None
        if height:
            camera.orbit(distance=camera.distance * height / height_seen(camera))
        else:
            camera.ortho_height = height_seen(camera)
            camera.orbit(distance=max(camera.distance, self._usual_distance))  # or it would cut through the model


def _frame_centred(camera: TCamera, world: TWorld, frames: list[float]) -> None:
    """Frame the world with its middle as the target, so that it stays in place as the camera circles."""
    if (box := box_through(world, frames)) is None:
        return
    middle = box.mean(axis=0)
    right, up, ahead = camera.frame(world, frames, margin=0.05).axes @ (middle - camera.position)
    # Aiming at the middle moves the camera sideways; it backs off until it sees all that it saw before.
    extra_height = 2 * max(abs(up), abs(right) * camera.size[1] / (camera.size[0] * camera.pixel_aspect))
    if camera.ortho_height:
        camera.ortho_height += extra_height
    else:
        ahead += extra_height * camera.distance / height_seen(camera)
    camera.position, camera.target = middle - camera.axes[2] * ahead, middle


def drawable(camera: TCamera) -> TCamera:
    """Return a camera without its distortion, if a wide aperture or window takes that beyond what can be drawn."""
    try:
        if (camera.skew or any(camera.distortion)) and (lens := camera.projection()).distortion:
            warp_of(lens, smooth=False)
    except ValueError:
        return camera.replace(distortion=(), skew=0)
    return camera


def height_seen(camera: TCamera) -> float:
    """Return the height of the view at the target."""
    return camera.ortho_height or 2 * camera.distance * math.tan(math.radians(camera.fov) / 2)
