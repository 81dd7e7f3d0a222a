"""Keyframes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from engine3d import checks
from engine3d.animation.curves import Curves
from engine3d.animation.keys import Key, Keys
from engine3d.animation.track import CUBIC, INTERPOLATIONS, LOOPS, SHAPE, STEP, Track
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Vector

CHANNELS: dict[str, tuple[int | None, Callable[[Any], Any]]] = {
    "position": (3, checks.vector),
    "rotation": (4, checks.rotation),
    "scale": (3, checks.scale),
    "target": (3, checks.vector),
    "roll": (1, checks.number),
    "fov": (1, checks.between(0, 180, ends=False)),
    "color": (3, checks.color),
    "intensity": (1, checks.number),
    "hotspot": (1, checks.between(0, 180)),
    "falloff": (1, checks.between(0, 180)),
    "visible": (1, checks.flag),
    "weights": (None, checks.weights),
}
"""What a path can key: how many numbers each value has, if that is fixed, and its check."""

_SHAPE_CHECKS = (checks.between(-1, 1),) * 3 + (checks.fraction,) * 2
_INTERPOLATION_CHECK = checks.one_of(*INTERPOLATIONS[:CUBIC])  # cubic keys need slopes, which only a `Track` has


class TPath:
    """Keyframes for objects, cameras and lights. Any number of them can share one path.

    `interpolation` is that of keys that name none: "spline", "linear" or "step". `loop` says what each channel does
    outside its own keys: "hold", "repeat", "cycle" (repeat, smoothly across the join) or "ping_pong".
    """

    revision: object
    """A token replaced on every change. A cache that holds the same token is up to date."""

    def __init__(self, *, interpolation: str = "spline", loop: str = "hold") -> None:
        self._interpolation = checks.named("interpolation", _INTERPOLATION_CHECK, interpolation)
        # Keys are gathered cheaply, and become tracks and then curves only when they are needed.
        self._keys: dict[str, Keys] = {}
        self._loops: dict[str, str] = {}
        self._tracks: dict[str, Track] = {}
        self._curves: dict[str, Curves] = {}
        self._variants: dict[tuple[str | None, float], tuple[TPath, object]] = {}
        self.loop = loop

    @classmethod
    def from_tracks(cls, tracks: Mapping[str, Track]) -> Self:
        """Make a path from a `Track` for each of some channels: the inverse of `tracks`."""
        path = cls()
        for channel, track in tracks.items():
            width, _ = CHANNELS[checks.named("channel", checks.one_of(*CHANNELS), channel)]
            if width not in (None, checks.named(channel, checks.instance_of(Track), track).values.shape[1]):
                raise ValueError(f"{channel} keys must have {width} numbers each, not {track.values.shape[1]}")
            if track.values.shape[1] == 4 and track.is_rotation != (channel == "rotation"):
                track = replace(track, is_rotation=channel == "rotation")
            path._tracks[channel], path._loops[channel] = track, track.loop
        if len(loops := set(path._loops.values())) == 1:
            path._loop = loops.pop()
        return path

    def key(
        self,
        frame: float,
        *,
        position: Vector | None = None,
        rotation: Vector | None = None,
        scale: float | Vector | None = None,
        target: Vector | None = None,
        roll: float | None = None,
        fov: float | None = None,
        color: ColorLike | None = None,
        intensity: float | None = None,
        hotspot: float | None = None,
        falloff: float | None = None,
        visible: bool | None = None,
        weights: float | Vector | None = None,
        interpolation: str | None = None,
        tension: float = 0.0,
        continuity: float = 0.0,
        bias: float = 0.0,
        ease_to: float = 0.0,
        ease_from: float = 0.0,
    ) -> Self:
        """Set some channels at `frame`, replacing their keys there, and return this path.

        A rotation is (x, y, z) degrees, which turn as far as they say, or a quaternion, which is reached the short way.
        `interpolation` holds until the next key. `tension`, `continuity` and `bias`, from -1 to 1, shape a spline.
        `ease_to` and `ease_from` are the shares of the time before and after the key spent slowing and speeding up.
        """
        given = locals()
        frame = checks.named("frame", checks.number, frame)
        kind = checks.named("interpolation", _INTERPOLATION_CHECK, interpolation or self._interpolation)
        shape = tuple(checks.named(name, check, given[name]) for name, check in zip(SHAPE, _SHAPE_CHECKS, strict=True))
        values = {
            channel: checks.named(channel, check, given[channel])
            for channel, (_, check) in CHANNELS.items()
            if given[channel] is not None
        }
        if not values:
            raise TypeError(f"a key needs one or more of {', '.join(CHANNELS)}")
        if "weights" in values:
            self._check_weight_count(len(values["weights"]))
        for channel, value in values.items():
            if channel not in self._keys:
                self._keys[channel] = Keys(self._tracks.get(channel), channel == "rotation")
            key = Key(
                value if isinstance(value, tuple) else (float(value),),
                shape,
                STEP if channel == "visible" else INTERPOLATIONS.index(kind),
                angles=checks.vector(given[channel]) if channel == "rotation" and len(given[channel]) == 3 else None,
            )
            self._keys[channel].set(frame, key)
            self._loops.setdefault(channel, self._loop)
            self._tracks.pop(channel, None)
            self._curves.pop(channel, None)
        self.revision = object()
        return self

    def _check_weight_count(self, count: int) -> None:
        keys, track = self._keys.get("weights"), self._tracks.get("weights")
        if count != (width := keys.width if keys else track.values.shape[1] if track else count or 1):
            raise ValueError(f"weights must be {width} numbers in every key of this path, not {count}")

    @property
    def loop(self) -> str:
        """What channels do outside their keys. Setting it changes them all; `tracks` can have one each."""
        return self._loop

    @loop.setter
    def loop(self, loop: str) -> None:
        self._loop: str = checks.named("loop", checks.one_of(*LOOPS), loop)
        self._loops = dict.fromkeys(self._loops, loop)
        self._tracks = {channel: replace(track, loop=loop) for channel, track in self._tracks.items()}
        self._curves, self.revision = {}, object()

    def played(self, loop: str | None = None, stretch: float = 1.0) -> "TPath":
        """Return a path with the same keys but another `loop`, or over `stretch` times as many frames.

        Until one of the two is edited, asking again gives the same one, so that a crowd shares it.
        """
        if stretch == 1 and (loop is None or {self._loop, *self._loops.values()} == {loop}):
            return self
        twin, revisions = self._variants.get((loop, stretch), (self, None))
        if revisions != (self.revision, twin.revision):
            twin = TPath.from_tracks({channel: track.stretched(stretch) for channel, track in self.tracks.items()})
            twin._interpolation = self._interpolation
            if loop is not None:
                twin.loop = loop
            self._variants[loop, stretch] = twin, (self.revision, twin.revision)
        return twin

    @property
    def tracks(self) -> Mapping[str, Track]:
        """The keys of each channel that has any, as arrays."""
        for channel in self._loops.keys() - self._tracks.keys():
            self._tracks[channel] = self._keys[channel].track(self._loops[channel])
        return MappingProxyType({channel: self._tracks[channel] for channel in CHANNELS if channel in self._loops})

    @property
    def frame_range(self) -> tuple[float, float] | None:
        """The frames of the first and last key, or None if there are no keys."""
        ends = [float(each.frames[end]) for each in (self._tracks | self._keys).values() for end in (0, -1)]
        return (min(ends), max(ends)) if ends else None

    def at(self, frame: float) -> dict[str, Any]:
        """Return each keyed channel's value at `frame`. A rotation is a quaternion (w, x, y, z)."""
        frame = checks.named("frame", checks.number, frame)
        values: dict[str, Any] = {}
        for channel in filter(self._loops.__contains__, CHANNELS):
            row = self._curves_at(channel, frame).sample(np.float64(frame))[0].tolist()
            is_lone = CHANNELS[channel][0] == 1
            values[channel] = row[0] > 0 if channel == "visible" else row[0] if is_lone else tuple(row)
        return values

    def _curves_at(self, channel: str, frame: float) -> Curves:
        if channel not in self._curves:
            if channel not in self._tracks:
                keys, loop = self._keys[channel], self._loops[channel]
                if (excerpt := keys.excerpt(frame, loop)) is not None:
                    return Curves([excerpt])
                self._tracks[channel] = keys.track(loop)
            self._curves[channel] = Curves([self._tracks[channel]])
        return self._curves[channel]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_curves": {}, "_variants": {}}

    def __repr__(self) -> str:
        return f"TPath({', '.join(f'{channel}: {len(track.frames)} keys' for channel, track in self.tracks.items())})"
