"""The threads that draw tiles. They sleep between frames, and are made anew after a fork."""

import math
import os
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue
from time import perf_counter

from engine3d import checks
from engine3d.pipeline.cores import usable_cores

HANDOVER = 13
"""About the microseconds that it takes to wake a thread and to hear back from it."""

_chosen: int | None = None
_own = threading.local()


def set_threads(count: int | None) -> None:
    """Draw with this many threads from now on. None goes back to ENGINE3D_THREADS or, without that, to every core."""
    global _chosen
    _chosen = None if count is None else _checked("count", count)


def thread_count() -> int:
    """Return how many threads draw a picture."""
    if _chosen is None and (given := os.environ.get("ENGINE3D_THREADS")):
        return _checked("ENGINE3D_THREADS", int(given) if given.strip().isdecimal() else given)
    return _chosen or usable_cores()


def _checked(name: str, count: object) -> int:
    return checks.named(name, checks.whole(1, 1024), count)


class _Pool:
    """Helper threads on one queue. A small frame takes half a millisecond, of which futures would take a tenth."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._size = 0

    def grow_to(self, size: int) -> int:
        """Start threads until there are `size`, or no more can start. Return how many there are."""
        try:
            while self._size < size:
                threading.Thread(target=self._serve, name="engine3d", daemon=True).start()
                self._size += 1
        except RuntimeError:  # at exit, or under a limit
            return self._size
        return size

    def _serve(self) -> None:
        while True:
            self.jobs.get()()


_pool = cache(_Pool)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def worth_waking(microseconds: float) -> int:
    """Return how many threads finish so much work soonest. Each is handed its share in Python, so one after another."""
    return math.isqrt(int(microseconds / HANDOVER))


def share(work: Callable[[], None], most: int, cancel: Callable[[], None], *, stand_by: bool = False) -> None:
    """Run `work` on this thread and on others, `most` in all. Any one call must finish the job if left alone.

    If this thread is interrupted, `cancel` must make the others' calls return soon. With `stand_by` it leaves all
    the work to others, and so stays free to handle signals.
    """
    if most <= 1 and not stand_by:
        return work()
    start = perf_counter()
    outcomes: SimpleQueue[Exception | None] = SimpleQueue()
    pool = _pool()
    count = pool.grow_to(min(thread_count(), most) - (not stand_by))
    tickets = iter(range(count))  # each is taken once, whichever thread asks

    def help_out() -> None:
        if next(tickets, None) is not None:
            try:
                work()
            except Exception as error:
                outcomes.put(error)
            else:
                outcomes.put(None)

    try:
        for _ in range(count):
            pool.jobs.put(help_out)
        if not (stand_by and count):
            work()
            count -= len(list(tickets))  # a helper that has not begun has nothing left to do
        for _ in range(count):
            if error := outcomes.get():
                raise error
    except BaseException:
        cancel()
        raise
    _own.shared_seconds = shared_seconds() + (perf_counter() - start) * (most > 1)


def shared_seconds() -> float:
    """Return how long this thread has spent, in all, on work that others could have shared."""
    seconds: float = vars(_own).get("shared_seconds", 0.0)
    return seconds
