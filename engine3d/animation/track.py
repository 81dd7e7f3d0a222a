"""The keys of one channel, as plain arrays."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine3d import checks
from engine3d.maths import quaternions
from engine3d.maths.arrays import Bools, Bytes, Floats, frozen

INTERPOLATIONS = ("spline", "linear", "step", "studio", "cubic")
"""How a curve leaves a key. "studio" is "spline" as 3D Studio plays it: they differ only beside turns of over 180°.
"cubic" is glTF's Hermite curve, which follows the track's `slopes`."""
SPLINE, LINEAR, STEP, STUDIO, CUBIC = range(5)
LOOPS = ("hold", "repeat", "cycle", "ping_pong")
"""What happens outside the keys. "cycle" is "repeat" with the curve made smooth across the join."""
SHAPE = ("tension", "continuity", "bias", "ease_to", "ease_from")


@dataclass(frozen=True, eq=False, init=False)
class Track:
    """One channel's keys, a row each. Checked once, then immutable; its own fields rebuild it exactly."""

    frames: Floats
    """(n,), rising."""
    values: Floats
    """(n, width)."""
    shapes: Floats
    """(n, 5): tension, continuity and bias from -1 to 1, then ease-to and ease-from from 0 to 1."""
    interpolations: Bytes
    """(n,) indices into `INTERPOLATIONS`."""
    turns: Floats
    """(n, 3): the whole turn that leads to each rotation key, as axis × half the angle in radians, about the axes of
    the key before. Zeros mean the short way, and are all that other channels have."""
    loop: str
    """One of `LOOPS`."""
    slopes: Floats | None
    """(n, 2, width): how much each number changes in a frame, on the way into each key and out of it. Only "cubic"
    stretches read them, and a track with no such key has None."""
    is_rotation: bool
    """Whether the values are unit quaternions, as four numbers are unless this is given as False."""

    def __init__(
        self,
        frames: ArrayLike,
        values: ArrayLike,
        shapes: ArrayLike | None = None,
        interpolations: ArrayLike | None = None,
        turns: ArrayLike | None = None,
        loop: str = "hold",
        slopes: ArrayLike | None = None,
        is_rotation: bool = True,
    ) -> None:
        count, width = np.size(frames), np.shape(values)[-1:]
        if not count or np.ndim(values) != 2 or width == (0,):
            raise ValueError(f"a track needs one or more keys, a row of numbers each, not shape {np.shape(values)}")
        vars(self).update(
            frames=_table("frames", frames, (count,)),
            values=_table("values", values, (count, *width)),
            shapes=_table("shapes", shapes, (count, 5), -1, 1),
            interpolations=_table("interpolations", interpolations, (count,), 0, len(INTERPOLATIONS) - 1, np.uint8),
            turns=_table("turns", turns, (count, 3)),
            loop=checks.named("loop", checks.one_of(*LOOPS), loop),
            slopes=None,
            is_rotation=bool(is_rotation) and width == (4,),
        )
        if interpolations is not None and CUBIC in self.interpolations.tobytes():  # many times faster than `any`
            if slopes is None:
                raise ValueError("cubic keys need slopes")
            vars(self)["slopes"] = _table("slopes", slopes, (count, 2, *width))
        if (self.frames[1:] <= self.frames[:-1]).any():
            raise ValueError("frames must rise from key to key")
        if self.shapes[:, 3:].min() < 0:
            raise ValueError("ease must be from 0 to 1")
        if self.is_rotation and np.abs((self.values**2).sum(axis=1) - 1).max() > 1e-6:
            raise ValueError("rotations must be unit quaternions")
        if self.turns.any() and (not self.is_rotation or stray_turns(self.values, self.turns).any()):
            raise ValueError("each of the turns must lead from one rotation key to the next")

    def stretched(self, factor: float) -> "Track":
        """Return the same curve over `factor` times as many frames."""
        return replace(self, frames=self.frames * factor, slopes=None if self.slopes is None else self.slopes / factor)

    def _parts(self) -> tuple[Any, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Track) and all(map(np.array_equal, self._parts(), other._parts()))

    def __hash__(self) -> int:
        return hash((self.values.shape, self.frames[0], self.frames[-1]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Track, self._parts()


def stray_turns(rotations: Floats, turns: Floats) -> Bools:
    """Tell which of the `turns` are given but do not lead to their key from the one before."""
    reached = quaternions.multiply(rotations[:-1], quaternions.exp(turns[1:]))
    missed = np.abs((reached * rotations[1:]).sum(axis=1)) < 1 - 1e-6
    stray: Bools = np.append(True, missed) & turns.any(axis=1)
    return stray


def _table(
    name: str,
    values: ArrayLike | None,
    shape: tuple[int, ...],
    low: float = -checks.LARGEST,
    high: float = checks.LARGEST,
    dtype: type = np.float64,
) -> NDArray[Any]:
    if values is None:
        return frozen(np.zeros(shape, dtype))
    array = np.asarray(values, np.float64)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    if not low <= array.min() <= array.max() <= high:
        raise ValueError(f"{name} must be finite, from {low:g} to {high:g}")
    return frozen(array, dtype)
