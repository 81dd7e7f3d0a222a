"""How finely to draw: quickly while the view moves, and well once it is still."""

_SHRINKS = (1.0, 1.0, 1.5, 2.0, 3.0, 4.0)
_OCCLUSION_COST = 1.6  # it is the first thing to go, before any resolution
_MOVING_BUDGET = 1 / 20
_STILL_BUDGET = 1.0  # input waits while the fine picture is drawn


class Quality:
    """Chooses the resolution, the occlusion and the antialiasing by how long the last frames took."""

    def __init__(self) -> None:
        self._level = 0
        self._seconds = self._before = 0.0

    @property
    def shrink(self) -> float:
        """How many times coarser than the screen a moving picture is, along each side."""
        return _SHRINKS[self._level]

    @property
    def moving_occlusion(self) -> bool:
        """Whether there is time for occlusion in a moving picture."""
        return self._level == 0

    @property
    def still_samples(self) -> int:
        """The samples along a pixel's side for a still picture."""
        return 4 if min(self._seconds, self._before) * (4 * self.shrink) ** 2 < _STILL_BUDGET else 2

    def record(self, seconds: float) -> None:
        """Note how long a moving picture took. One slow frame, as when a mode compiles, changes nothing."""
        self._before, self._seconds = self._seconds, seconds
        if min(self._before, seconds) > _MOVING_BUDGET:
            self._level = min(self._level + 1, len(_SHRINKS) - 1)
        elif self._level and seconds * self._cost_of_finer() < 0.8 * _MOVING_BUDGET:
            self._level -= 1

    def _cost_of_finer(self) -> float:
        return _OCCLUSION_COST if self._level == 1 else (self.shrink / _SHRINKS[self._level - 1]) ** 2
