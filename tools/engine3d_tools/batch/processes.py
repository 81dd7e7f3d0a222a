"""Workers on this machine."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

_STOPS = (signal.SIGINT, signal.SIGTERM)


class Processes(ProcessPoolExecutor):
    """A process pool whose workers, when stopped, remove what they have half written and leave without a traceback."""

    def __init__(self, count: int) -> None:
        # A fork starts at once, has the world already, and does not run the user's script again.
        super().__init__(count, multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn"), _begin)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        """Have a worker call `function`."""
        return super().submit(_stoppable, function, *arguments, **keywords)


def _begin() -> None:
    sys.stderr = sys.__stderr__  # not the parent's progress bar, whose lock may have been held at the fork
    _wait_quietly()


def _wait_quietly() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _stoppable(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    try:
        for stop in _STOPS:
            signal.signal(stop, _interrupt_once)
        result = function(*arguments, **keywords)
    except KeyboardInterrupt:
        os._exit(130)
    finally:
        _wait_quietly()
    return result


def _interrupt_once(*_: object) -> None:
    for stop in _STOPS:
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt
