"""The viewer without a screen: input goes in, and pictures come out."""

import time
from collections.abc import Callable
from pathlib import Path

from engine3d import T3DObject, TCamera
from engine3d.maths.arrays import Bytes
from engine3d.modes.registry import find_mode
from engine3d_tools.failures import cause_of
from engine3d_tools.viewer.clip_cycle import ClipCycle
from engine3d_tools.viewer.controls import CONTROLS
from engine3d_tools.viewer.drawing import Drawing
from engine3d_tools.viewer.exhibit import Exhibit, exhibit_file, frames_through, suit_ground
from engine3d_tools.viewer.keys import Keys
from engine3d_tools.viewer.mode_cycle import ModeCycle
from engine3d_tools.viewer.navigator import Navigator
from engine3d_tools.viewer.playback import Playback
from engine3d_tools.viewer.pointer import Pointer
from engine3d_tools.viewer.quality import Quality
from engine3d_tools.viewer.refinement import Refinement, draw_moving

FRAME_TIME = 1 / 60
SETTLE_TIME = 0.2
"""Seconds without a change after which the view counts as still."""

_LONGEST_STEP = 0.25  # so that a stall does not fling the camera away


class Viewer:
    """What a window or a terminal shows, and what an `on_frame` callback is given."""

    playback: Playback
    navigator: Navigator
    modes: ModeCycle
    clips: ClipCycle

    def __init__(self, exhibit: Exhibit, opener: Callable[[Path], Exhibit] = exhibit_file) -> None:
        self.keys, self.pointer, self.quality = Keys(), Pointer(self), Quality()
        self.pressed: list[str] = []
        """The keys that went down since the last frame, in order."""
        self.held: set[str] = set()
        """The keys that are down."""
        self.time = 0.0
        """The seconds played so far."""
        self.dt = 0.0
        """The seconds played since the last frame: 0 while paused."""
        self.fps = 0.0
        self.shows_status, self.shows_help, self.closed = True, False, False
        self.size, self.pixel_aspect, self.moving_samples = (800, 600), 1.0, 1
        self._opener = opener
        self._ticked, self._moved, self._running, self._refinement = 0.0, 0.0, False, Refinement(self)
        self._enter(exhibit)

    def _enter(self, exhibit: Exhibit) -> None:
        self.exhibit, self.world, self._on_frame = exhibit, exhibit.world, exhibit.on_frame
        self.playback = Playback(self.world, exhibit.frame, endless=exhibit.on_frame is not None)
        self.navigator, self.modes = Navigator(exhibit, self.playback), ModeCycle(self.world)
        self.clips = ClipCycle(self.world)
        self.modes.impose(exhibit.look.mode and find_mode(exhibit.look.mode).name)
        self.z_sort = exhibit.look.z_sort or self.camera.visibility == "z_sort"
        self.picked: T3DObject | None = None
        """The object that was last clicked."""
        self.message = "; ".join(exhibit.notes)
        """A line of text to show, until the next key or click."""
        self.inset: Callable[[TCamera], Bytes] | None = None
        """Makes an image, for the camera as it is drawn, to lay over the picture's top right corner."""
        claimed = {name for names in exhibit.keys for name in names.lower().split()} - {"escape"}
        self.controls = {name: control for control in CONTROLS for name in control.keys if name not in claimed}
        self.drawing = Drawing(self)
        self._stale = True

    @property
    def camera(self) -> TCamera:
        """The camera looked through. Steer it, or set another."""
        return self.navigator.camera

    @camera.setter
    def camera(self, camera: TCamera) -> None:
        self.navigator.camera = camera

    @property
    def frame(self) -> float:
        """The frame of the world that is shown."""
        return self.playback.frame

    @property
    def aspect(self) -> float:
        """The picture's width over its height, as it appears."""
        return self.size[0] * self.pixel_aspect / self.size[1]

    def close(self) -> None:
        """Stop showing, and give the objects their own modes and paths back."""
        self.modes.impose(None)
        self.clips.restore()
        self.closed = True

    def warm_up(self) -> None:
        """Draw one pixel, so that any compiling is over, and has been said, before there is a screen to freeze."""
        self.drawing.draw(max(self.size), 1, occlusion=True)

    def touch(self) -> None:
        """Note that the picture is out of date."""
        self._stale = True

    def resize(self, size: tuple[int, int], pixel_aspect: float = 1.0) -> None:
        """Fit the picture to a screen of so many pixels, each `pixel_aspect` times as wide as high."""
        self.size, self.pixel_aspect = (max(size[0], 1), max(size[1], 1)), pixel_aspect
        self.navigator.resize(self.size, pixel_aspect)
        self.touch()

    def open(self, path: Path) -> None:
        """Show a model file instead. If it cannot be read, say why and keep the world."""
        try:
            exhibit = self._opener(path)
        except (ValueError, OSError) as error:
            self.message = cause_of(error)
            return
        self.modes.impose(None)
        self.clips.restore()
        self._enter(exhibit)
        self.resize(self.size, self.pixel_aspect)

    def next_clip(self, direction: int) -> None:
        """Play the next clip from its start, or with -1 the one before."""
        if not self.clips.step(direction):
            self.message = "there is no other clip"
            return
        self.playback.take_range()
        self.playback.frame = self.playback.first
        self.navigator.follow(frames_through(self.world))
        if self.exhibit.free_ground:
            suit_ground(self.world)

    def pick(self, x: float, y: float) -> None:
        """Name the object that is seen at shares of the picture's width and height."""
        if 0 <= x < 1 and 0 <= y < 1:
            width, height = self.size
            self.picked = self.drawing.camera_for((width, height)).pick(self.world, x * width, y * height, self.frame)
            self.message = "" if self.picked is None else self.picked.name
            self._stale |= self._on_frame is not None

    def patience(self, now: float) -> float | None:
        """Return the seconds until `tick` has something to draw; None if it will not until there is input."""
        if self._stale or self._running:
            return max(self._ticked + FRAME_TIME - now, 0.0)
        return None if self._refinement.is_done else max(self._moved + SETTLE_TIME - now, 0.0)

    def tick(self, now: float) -> Bytes | None:
        """Catch up with the time `now`. Return a new picture, perhaps coarser than the screen, if one is due."""
        elapsed = now - self._ticked if self._running else 0.0
        self._ticked = now
        with self.quality.chore():
            self._update(min(elapsed, _LONGEST_STEP))
        if self.closed:
            return None
        if self._stale:
            started = time.perf_counter()
            colors, cost = draw_moving(self), time.perf_counter() - started
            period = max(elapsed, cost, FRAME_TIME)
            self.fps = 1 / (0.8 / self.fps + 0.2 * period if self.fps and elapsed else period)
            self._stale, self._refinement, self._moved = False, Refinement(self), now + cost
            return colors
        return self._refinement.advance() if now >= self._moved + SETTLE_TIME else None

    def _update(self, seconds: float) -> None:
        self.held, self.pressed = self.keys.held, self.keys.take_pressed()
        for place, name in enumerate(self.pressed):
            if control := self.controls.get(name):
                self.message = ""
                if not control.repeats:
                    control.act(self, control.keys[name])
                    self.keys.end_taps(but=self.pressed[place + 1 :])  # or they would steer the camera just chosen
            self._stale |= control is not None or self._on_frame is not None
        for name, held in self.keys.spend(seconds).items():
            if (control := self.controls.get(name)) and control.repeats:
                control.act(self, control.keys[name] * held)
                self._stale = True
        self._stale |= self.playback.playing
        self.dt = self.playback.advance(seconds)
        self.time += self.dt
        if self._stale and self._on_frame is not None and not self.closed:
            self._on_frame(self)
            if self.clips.catch_up():
                self.playback.take_range()
        self._running = self.playback.playing or bool(self.keys.held)
