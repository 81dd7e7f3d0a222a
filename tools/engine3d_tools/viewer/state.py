"""The viewer without a screen: input goes in, and pictures come out."""

from collections.abc import Callable

from engine3d import T3DObject, TCamera
from engine3d.maths.arrays import Bytes, Floats
from engine3d.pipeline.kernels import load_draft_kernels
from engine3d_tools.viewer.clip_cycle import ClipCycle
from engine3d_tools.viewer.controls import CONTROLS, Control
from engine3d_tools.viewer.drawing import Drawing
from engine3d_tools.viewer.exhibit import Exhibit, exhibit_file, frames_through, suit_ground
from engine3d_tools.viewer.files import Files
from engine3d_tools.viewer.help import Help
from engine3d_tools.viewer.inspection import Inspection
from engine3d_tools.viewer.inspection.mode_cycle import ModeCycle
from engine3d_tools.viewer.inspection.outline import Outline
from engine3d_tools.viewer.inspection.sight import Sight
from engine3d_tools.viewer.inspection.styling import Switches
from engine3d_tools.viewer.keys import Keys
from engine3d_tools.viewer.navigator import Navigator
from engine3d_tools.viewer.playback import Playback
from engine3d_tools.viewer.playlist import Opener, Playlist
from engine3d_tools.viewer.pointer import Pointer
from engine3d_tools.viewer.quality import Quality
from engine3d_tools.viewer.refinement import Refinement, draw_moving
from engine3d_tools.viewer.tracer import Tracer

FRAME_TIME = 1 / 60
SETTLE_TIME = 0.2
"""Seconds without a change after which the view counts as still."""

_LONGEST_STEP = 0.25  # so that a stall does not fling the camera away


class Viewer:
    """What a screen shows, and what an `on_frame` callback is given."""

    playback: Playback
    navigator: Navigator
    clips: ClipCycle
    inspection: Inspection
    drawing: Drawing
    help: Help
    can_quit: bool
    files: Files
    tracer: Tracer | None

    def __init__(self, exhibit: Exhibit, opener: Opener = exhibit_file, playlist: Playlist | None = None) -> None:
        """`opener` reads the files that are dropped. The `playlist` is of those among which the exhibit's is."""
        self.keys, self.quality, self.help = Keys(), Quality(), Help()
        self.pressed: list[str] = []
        """The keys that went down since the last frame, in order."""
        self.held: set[str] = set()
        """The keys that are down."""
        self.time = 0.0
        """The seconds played so far."""
        self.dt = 0.0
        """The seconds played since the last frame: 0 while paused."""
        self.fps = 0.0
        self.shows_status, self.can_quit, self.closed = True, True, False
        self.size, self.pixel_aspect, self.moving_samples = (800, 600), 1.0, 1
        self._ticked, self._moved, self._running, self._refinement = 0.0, 0.0, False, Refinement(self)
        self.tracer, self._are_marks_stale = None, False
        self.enter(exhibit, Switches())
        self.tracer = Tracer(self) if exhibit.look.tracing else None
        self.files = Files(self, opener, playlist)

    def enter(self, exhibit: Exhibit, switches: Switches) -> None:
        """Start on an exhibit."""
        self.exhibit, self.world, self._on_frame = exhibit, exhibit.world, exhibit.on_frame
        self.playback = Playback(self.world, exhibit.frame, endless=exhibit.on_frame is not None)
        self.clips, self.inspection = ClipCycle(self.world), Inspection(exhibit, switches)
        self.navigator, self.pointer = Navigator(exhibit, self.playback), Pointer(self)
        self.z_sort = exhibit.look.z_sort or self.camera.visibility == "z_sort"
        self.picked: T3DObject | None = None
        """The object that was last clicked."""
        self.message = "; ".join(exhibit.notes)
        """A line of text to show, until the next key or click."""
        self.inset: Callable[[TCamera], Bytes] | None = None
        """Makes an image, for the camera as it is drawn, to lay over the picture's top right corner."""
        self._claimed = {name for names in exhibit.keys for name in names.lower().split()} - {"escape"}
        self.drawing, self.tracer = Drawing(self), self.tracer and Tracer(self)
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
    def modes(self) -> ModeCycle:
        """The shading mode that is imposed."""
        return self.inspection.modes

    @property
    def outline(self) -> Outline:
        """The list of objects."""
        return self.inspection.outline

    @property
    def controls(self) -> dict[str, Control]:
        """What each key does now."""
        active = (control for control in CONTROLS if control.applies(self))
        named = ((name, control) for control in active for name in control.keys)
        return {name: control for name, control in named if name.removeprefix("shift+") not in self._claimed}

    @property
    def aspect(self) -> float:
        """The picture's width over its height, as it appears."""
        return self.size[0] * self.pixel_aspect / self.size[1]

    def close(self) -> None:
        """Stop showing."""
        self.leave()
        self._refinement.drop()
        self.closed, self.tracer = True, None

    def leave(self) -> None:
        """Put the world back as it was."""
        self.inspection.restore()
        self.clips.restore()

    def warm_up(self) -> None:
        """Draw one pixel, so that any compiling is over, and has been said, before there is a screen to freeze."""
        self.drawing.draw(max(self.size), 1, occlusion=True)
        load_draft_kernels()

    def touch(self, only_marks: bool = False) -> None:
        """Note that the picture is out of date. If only its marks are, a traced one holds, unless a program may act."""
        if only_marks and self._on_frame is None and self.tracer and self.tracer.picture:
            self._are_marks_stale = True
            return
        self._stale = True
        if self.tracer:
            self.tracer.forget()

    def toggle_tracing(self) -> str:
        """Switch the path tracer on or off."""
        self.tracer = None if self.tracer else Tracer(self)
        self.touch()
        return f"tracing {'on' if self.tracer else 'off'}"

    def resize(self, size: tuple[int, int], pixel_aspect: float = 1.0) -> None:
        """Fit the picture to a screen of so many pixels, each `pixel_aspect` times as wide as high."""
        self.size, self.pixel_aspect = (max(size[0], 1), max(size[1], 1)), pixel_aspect
        self.navigator.resize(self.size, pixel_aspect)
        self.touch()

    def next_up_axis(self, direction: int) -> str:
        """Stand the model on another side, and frame it."""
        if self._on_frame is not None:
            return "the program moves this world, so its up axis stays"
        self.inspection.next_up_axis(direction)
        if self.exhibit.free_ground:
            suit_ground(self.world)
        self.navigator.start_over()
        self.resize(self.size, self.pixel_aspect)
        return f"up is {self.inspection.switches.up}"

    def next_clip(self, direction: int) -> None:
        """Play the next clip from its start, or with -1 the one before."""
        if self.clips.step(direction):
            self.start_clip()
        else:
            self.message = "there is no other clip"

    def start_clip(self) -> None:
        """Suit the clock, the view and the ground to the clip that the world now plays."""
        self.playback.take_range()
        self.playback.frame = self.playback.first
        self.navigator.follow(frames_through(self.world))
        if self.exhibit.free_ground:
            suit_ground(self.world)

    def pick(self, x: float, y: float) -> Floats | None:
        """Select the object that is seen at shares of the picture's width and height. Pin the point, and return it.

        In a world that a program moves, clicks are the program's while the list is closed: they leave no mark.
        """
        if not (0 <= x < 1 and 0 <= y < 1):
            return None
        sight, ruler = Sight(self.world, self.drawing.camera_for(self.size), self.frame), self.inspection.ruler
        hit = sight.hit(x, y)
        self.picked = hit.obj if hit else None
        self.touch(only_marks=True)
        if hit is None or (self._on_frame is not None and not self.outline.is_open):
            self.outline.reveal(None)
            self.message, ruler.pins = hit.obj.name if hit else "", ()
            return None
        self.outline.reveal(hit.obj)
        self.message = ruler.pin(hit := sight.snapped(hit), self.frame)
        return hit.point

    @property
    def is_settled(self) -> bool:
        """Whether the last picture was the best, and still holds."""
        return self._refinement.is_done and not (self._stale or self._are_marks_stale)

    @property
    def news(self) -> tuple[object, ...]:
        """The words that can change with no input and no new picture. When they do, a screen shows them."""
        return self.message, self.tracer and self.tracer.status

    def patience(self, now: float) -> float | None:
        """Return the seconds until `tick` has something to draw; None if it will not until there is input."""
        if self._stale or self._running:
            return max(self._ticked + FRAME_TIME - now, 0.0)
        return self.files.watch.patience(now) if self.is_settled else max(self._moved + SETTLE_TIME - now, 0.0)

    def tick(self, now: float) -> Bytes | None:
        """Catch up with the time `now`. Return a new picture, perhaps coarser than the screen, if one is due."""
        elapsed = now - self._ticked if self._running else 0.0
        self._ticked = now
        self.files.follow(now)
        with self.quality.chore():
            self._update(min(elapsed, _LONGEST_STEP))
        if self.closed:
            return None
        are_marks_stale, self._are_marks_stale = self._are_marks_stale, False
        if self._stale:
            self.touch()  # which lets go of the traced picture
            self._refinement.drop()
            self.quality.begin_frame()
            colors, cost = draw_moving(self)
            period = max(elapsed, cost, FRAME_TIME)
            self.fps = 1 / (0.8 / self.fps + 0.2 * period if self.fps and elapsed else period)
            self._stale, self._refinement, self._moved = False, Refinement(self), now + cost
            return colors
        if are_marks_stale and self.tracer and self.tracer.picture:
            return self.drawing.shown(self.tracer.picture, self.drawing.camera_for(self.size))
        return self._refinement.advance() if now >= self._moved + SETTLE_TIME else None

    def _update(self, seconds: float) -> None:
        self.held, strokes = self.keys.held, self.keys.take_pressed()
        self.pressed = [name for name, _ in strokes]
        for place, (name, is_shifted) in enumerate(strokes):
            name = f"shift+{name}" if is_shifted and f"shift+{name}" in self.controls else name
            if control := self.controls.get(name):
                self.message = ""
                if not control.repeats:
                    control.obey(self, control.keys[name], is_shifted)
                    self.keys.end_taps(but=self.pressed[place + 1 :])  # or they would steer the camera just chosen
                self.touch(control.only_marks)
            self._stale |= self._on_frame is not None
        for name, held in self.keys.spend(seconds).items():
            if (control := self.controls.get(name)) and control.repeats:
                control.obey(self, control.keys[name] * held, "shift" in self.held)
                self._stale = True
        self._stale |= self.playback.playing
        self.dt = self.playback.advance(seconds)
        self.time += self.dt
        if self._stale and self._on_frame is not None and not self.closed:
            self._on_frame(self)
            if self.clips.catch_up():
                self.playback.take_range()
        self._running = self.playback.playing or bool(self.keys.held)
