"""The viewer's clock."""

import math

from engine3d import TWorld


class Playback:
    """Which frame of a world is shown, and whether time runs. At the last frame it starts again."""

    def __init__(self, world: TWorld, frame: float | None, endless: bool) -> None:
        self.first, self.last = world.frame_range()
        self.frame = self.first if frame is None else frame
        self.runs = endless or self.animated
        """Whether there is anything to play."""
        self.playing = self.runs and frame is None
        self._fps, self._stepped = world.fps, 0.0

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
        self.playing = self.runs and not self.playing

    def step(self, direction: int) -> None:
        """Pause at the next whole frame, or with -1 at the one before."""
        self._stepped += direction / self._fps
        self.seek(math.floor(self.frame) + 1 if direction > 0 else math.ceil(self.frame) - 1)

    def seek(self, frame: float) -> None:
        """Pause at a frame, or at the nearer end of the range."""
        self.frame = min(max(frame, self.first), self.last) if self.animated else frame if self.runs else self.frame
        self.playing = False

    def scrub(self, share: float) -> None:
        """Pause at the whole frame that is a share of the way through the range."""
        self.seek(round(self.first + share * (self.last - self.first)))

    def wind(self, share: float) -> None:
        """Pause a share of the range further on."""
        self.seek(self.frame + share * (self.last - self.first))
