"""Finding the stretch of time after which a world is back where it began."""

from collections.abc import Sequence

import numpy as np

from engine3d.animation.bank import PathBank
from engine3d.animation.curves import periods_of
from engine3d.animation.path import CHANNELS
from engine3d.maths.arrays import Floats
from engine3d.scene.clips import driven
from engine3d.scene.node import Node
from engine3d.scene.world import TWorld

_LONGEST_SECONDS = 20  # to wait for loops of different lengths to meet
_SLIP = 0.25  # frames by which they may miss each other
# A cycle that was exported without its closing key ends a whole step short, and must not pass for closed.
_SHARE_OF_A_STEP = 0.1
_UNSEEN, _UNSEEN_MOVE = 2e-3, 1e-4  # shares of a value, which is a quarter of a degree; and of a length


def lap_of(world: TWorld) -> tuple[float, float] | None:
    """Return the frame at which a world's clips and looping paths begin, and the one at which they begin again.

    Returns None if they do not come round, or if the world's `frames` say what to play.
    """
    nodes = [node for node in (*world.objects, *world.lights, *world.cameras.values()) if node.path is not None]
    if world.frames is not None or not (timings := _timings(nodes)):
        return None
    starts, ends, delays, loops = map(np.array, zip(*timings, strict=True))
    periods, _ = periods_of(ends - starts, loops)
    held, periods = periods == 0, np.unique(periods[periods > 0])
    if not held.any():
        first = float(starts.min() + (0 if np.ptp(delays) else delays[0]))  # a crowd's delays only set its phases
        counts = np.arange(1, min(max(_LONGEST_SECONDS * world.fps // periods[-1], 1), 1000) + 1)
        return next(((first, first + float(each)) for each in counts * periods[-1] if _fit(periods, each)), None)
    if not len(periods) and all(node.path is None for node in driven(world.clips)):
        return None
    spans = (float((starts + delays)[held].min()), float((ends + delays)[held].max())), world.frame_range()
    closed = (
        span for span in dict.fromkeys(spans) if _fit(periods, span[1] - span[0]) and _closes(world, nodes, *span)
    )
    return next(closed, None)


def _timings(nodes: Sequence[Node]) -> set[tuple[float, float, float, str]]:
    """Return the first and last key, the delay and the loop of the tracks that have more than one key."""
    return {
        (track.frames[0], track.frames[-1], delay, track.loop)
        for path, delay in {(node.path, node.path_offset) for node in nodes}
        for track in (path.tracks.values() if path else ())
        if len(track.frames) > 1
    }


def _fit(periods: Floats, length: float) -> bool:
    """Tell whether each period goes into a length a whole number of times."""
    return bool((np.abs(np.maximum(np.rint(length / periods), 1) * periods - length) <= _SLIP + 1e-6).all())


def _closes(world: TWorld, nodes: Sequence[Node], first: float, last: float) -> bool:
    """Tell whether all that is keyed ends as it began, but for what is lost in the motion or too small to see."""
    bank = PathBank([node.path for node in nodes], [node.path_offset for node in nodes])
    for channel in CHANNELS:
        samples = (bank.samples(channel, frame) for frame in (first, first + 1, last - 1, last))
        for (_, start), (_, after), (_, before), (_, end) in zip(*samples, strict=True):
            gap, *steps = (_apart(channel, *pair) for pair in ((start, end), (start, after), (before, end)))
            if gap > _SHARE_OF_A_STEP * min(steps) and gap > _unseen(world, channel, start, first):
                return False
    return True


def _apart(channel: str, ones: Floats, others: Floats) -> float:
    signs = (1, -1) if channel == "rotation" else (1,)  # a quaternion and its negative are the same turn
    return float(np.min([np.linalg.norm(ones - sign * others, axis=1) for sign in signs], axis=0).max())


def _unseen(world: TWorld, channel: str, values: Floats, frame: float) -> float:
    size = float(np.linalg.norm(values, axis=1).max())
    if channel not in ("position", "target"):
        return _UNSEEN * (max(size, 1) if channel == "weights" else size)
    box = world.bounds(frame)
    return _UNSEEN_MOVE * (size if box is None else min(size, float(np.ptp(box, axis=0).max())))
