"""The threads that draw tiles. They sleep between frames, and are made anew after a fork."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

from engine3d import checks

_chosen: int | None = None


def set_threads(count: int | None) -> None:
    """Draw with this many threads from now on. None goes back to ENGINE3D_THREADS or, without that, to every core."""
    global _chosen
    _chosen = None if count is None else _checked("count", count)


def thread_count() -> int:
    """Return how many threads draw a picture."""
    if _chosen is None and (given := os.environ.get("ENGINE3D_THREADS")):
        return _checked("ENGINE3D_THREADS", int(given) if given.strip().isdecimal() else given)
    return _chosen or usable_cores()


def usable_cores() -> int:
    """Return how many cores this process may use, by its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _quota() or cores)


def _checked(name: str, count: object) -> int:
    return checks.named(name, checks.whole(1, 1024), count)


@cache
def _quota() -> int | None:
    with suppress(OSError, ValueError):
        allowed, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return math.ceil(allowed / period)
    return None


@cache
def _pool(helpers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(helpers, thread_name_prefix="engine3d")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def share(work: Callable[[], None], most: int) -> None:
    """Run `work` on this thread and on others, `most` in all. Any one call must finish the job if left alone."""
    count = thread_count()
    helpers = []
    with suppress(RuntimeError):  # no thread can start: at exit, or under a limit
        for _ in range(min(count, most) - 1):
            helpers.append(_pool(count - 1).submit(work))
    work()
    for helper in helpers:
        if not helper.cancel():  # one that has not begun has nothing left to do
            helper.result()
