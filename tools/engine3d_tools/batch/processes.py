"""Workers on this machine.

The standard pool will not do: its workers share one pipe, so one that dies while it answers hangs them all.
"""

import multiprocessing
import pickle
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

_STOPS = (signal.SIGINT, signal.SIGTERM)
_FORKS = sys.platform == "linux"  # a fork starts at once, has the world already, and does not run the script again


class Processes(Executor):
    """Runs up to `count` calls at a time, each in a process with a pipe of its own. A death fails only its own call."""

    def __init__(self, count: int) -> None:
        self._listeners = ThreadPoolExecutor(count)
        self._workers: dict[Connection, BaseProcess] = {}
        self._idle: list[Connection] = []

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        """Have an idle worker, or a new one, call `function`."""
        call = pickle.dumps(partial(function, *arguments, **keywords))
        return self._listeners.submit(self._ask, self._idle.pop() if self._idle else self._hire(), call)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the workers. With `cancel_futures` busy ones are interrupted, and remove what they have half written."""
        if cancel_futures:
            for pipe in self._workers.keys() - self._idle:
                self._workers[pipe].terminate()
        self._listeners.shutdown()
        for pipe in self._workers:
            pipe.close()
        for worker in self._workers.values():
            worker.join()

    def _hire(self) -> Connection:
        context: Any = multiprocessing.get_context("fork" if _FORKS else "spawn")
        ours, theirs = multiprocessing.Pipe()
        inherited = [*self._workers, ours] if _FORKS else []
        # Since 3.12, Python warns of any fork among threads. Ours only wait, and a worker makes its own to draw with.
        with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            (worker := context.Process(target=_serve, args=(theirs, inherited), daemon=True)).start()
        self._workers[ours] = worker
        return ours

    def _ask(self, pipe: Connection, call: bytes) -> Any:
        try:
            pipe.send_bytes(call)
            answer = pipe.recv_bytes()
        except (EOFError, OSError):
            raise BrokenProcessPool from None
        self._idle.append(pipe)
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result


def _serve(pipe: Connection, inherited: list[Connection]) -> None:
    with suppress(KeyboardInterrupt, EOFError, OSError):
        for stop in _STOPS:
            signal.signal(stop, _interrupt_once)
        for other in inherited:  # or the pipes would not close when the parent goes
            other.close()
        sys.stderr = sys.__stderr__  # not the parent's progress bar, whose lock may have been held at the fork
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))


def _answer(call: bytes) -> bytes:
    try:
        return pickle.dumps((pickle.loads(call)(), None))
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


def _interrupt_once(*_: object) -> None:
    for stop in _STOPS:
        signal.signal(stop, lambda *_: None)
    raise KeyboardInterrupt
