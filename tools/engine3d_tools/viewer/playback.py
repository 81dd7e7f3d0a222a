"""The viewer's clock."""

import math

from engine3d import TWorld
from engine3d.film.laps import lap_of


class Playback:
    """Which frame of a world is shown, and whether time runs. At the last frame it starts again."""

    def __init__(self, world: TWorld, frame: float | None, endless: bool) -> None:
        self._world, self._endless, self._fps, self._stepped = world, endless, world.fps, 0.0
        self._paused = frame is not None
        self.take_range()
        self.frame = self.first if frame is None else frame

    def take_over(self, earlier: "Playback") -> None:
        """Go on from the frame of an earlier version of the world, if that had any."""
        if earlier.animated:
            self.seek(earlier.frame)
            self._paused = earlier._paused

    def take_range(self) -> None:
        """Play the world's range as it is now."""
        self._lap = lap_of(self._world)
        self.first, self.last = self._lap or self._world.frame_range()

    @property
    def runs(self) -> bool:
        """Whether there is anything to play."""
        return self._endless or self.animated

    @property
    def playing(self) -> bool:
        """Whether time runs."""
        return self.runs and not self._paused

    @property
    def animated(self) -> bool:
        """Whether the world has a range of frames."""
        return self.last > self.first

    @property
    def progress(self) -> float:
        """How far through the range the frame is, from 0 to 1."""
        return min(max((self.frame - self.first) / (self.last - self.first), 0.0), 1.0)

    def advance(self, seconds: float) -> float:
        """Let time pass, and return how much of it passed in the world: none while paused, but for steps."""
        stepped, self._stepped = self._stepped, 0.0
        if not self.playing:
            return stepped
        self.frame += seconds * self._fps
        if self.animated:
            self.frame = self.first + (self.frame - self.first) % (self.last - self.first)
        return seconds

    def toggle(self) -> None:
        """Play or pause."""
        self._paused = self.playing

    def step(self, direction: int) -> None:
        """Pause at the next whole frame, or with -1 at the one before. A lap has a film's frames, and no end."""
        self._stepped += direction / self._fps
        if self._lap is None:
            self.seek(math.floor(self.frame) + 1 if direction > 0 else math.ceil(self.frame) - 1)
            return
        count = max(round(length := self.last - self.first), 1)
        place = round(self.progress * count, 6)
        place = math.floor(place) + 1 if direction > 0 else math.ceil(place) - 1
        self.seek(self.first + length * (place % count) / count)

    def seek(self, frame: float) -> None:
        """Pause at a frame, or at the nearer end of the range."""
        self.frame = min(max(frame, self.first), self.last) if self.animated else frame if self.runs else self.frame
        self._paused = True

    def scrub(self, share: float) -> None:
        """Pause at the whole frame that is a share of the way through the range."""
        self.seek(round(self.first + share * (self.last - self.first)))

    def wind(self, share: float) -> None:
        """Pause a share of the range further on."""
        self.seek(self.frame + share * (self.last - self.first))
