"""Work that cannot be cut into short steps is done on another thread, so that the viewer can wait for it in steps."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from engine3d.pipeline.steps import Result, Steps

_one_at_a_time = threading.Lock()  # work that was given up runs to its end, and the next may then reuse what it built


def in_background(work: Callable[[], Result], step_seconds: float) -> Steps[Result]:
    """Return what `work` does, which must not touch the world. Quitting does not wait for it."""
    future = Future[Result]()

    def run() -> None:
        with _one_at_a_time:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)

    threading.Thread(target=run, name="engine3d viewer", daemon=True).start()
    try:
        while not wait([future], step_seconds).done:
            yield
    finally:
        future.cancel()
    return future.result()
