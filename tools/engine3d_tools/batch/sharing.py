"""Sharing items out among workers, and carrying on when one of them dies."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from engine3d.pipeline.threads import thread_count
from engine3d_tools.batch.cluster import Cluster
from engine3d_tools.batch.parcel import Parcel, Undelivered, parcel_of
from engine3d_tools.batch.processes import Processes

_LEAD = 4  # items a worker, by which results in order may run ahead of the one that is waited for


class Sharing(ExitStack):
    """One run of `work` over `items`, on an executor with `workers` workers or, given None, on local processes."""

    def __init__(
        self, work: Callable[[Any], Any], items: Sequence[Any], executor: Executor | None, workers: int
    ) -> None:
        super().__init__()
        self._work, self._items, self._workers = work, items, workers
        self._executor = executor
        self._waiting = deque(range(len(items)))
        self._running: dict[Future[Any], int] = {}
        self._suspects: set[int] = set()
        self._undelivered: set[int] = set()
        self.callback(self._stop)

    def results(self, in_order: bool) -> Generator[tuple[int, Any], None, None]:
        """Yield each item's index with its result, or with the exception that it ended in."""
        early: dict[int, Any] = {}
        given = 0
        while given < len(self._items):
            self._start(given + _LEAD * self._workers if in_order else len(self._items))
            early |= self._collect()
            while early and (index := given if in_order else min(early)) in early:
                yield index, early.pop(index)
                given += 1

    def _start(self, before: int) -> None:
        # A task whose worker died is tried again with all the memory to itself. Others' workers get a task to spare.
        local = isinstance(self._executor, Processes | None)
        most = 1 if self._suspects else self._workers * (1 if local else 2)
        while self._waiting and self._waiting[0] < before and len(self._running) < most:
            index = self._waiting.popleft()
            try:
                future = self._submit(index)
            except BrokenProcessPool as error:
                (future := Future()).set_exception(error)
            self._running[future] = index

    def _submit(self, index: int) -> Future[Any]:
        if isinstance(self._executor, ThreadPoolExecutor):
            return self._executor.submit(self._work, self._items[index])
        parcel = self._parcel  # packed before any fork, so that the workers inherit it
        self._executor = self._executor or Processes(self._workers)
        enclosed = isinstance(self._executor, Cluster) or index in self._undelivered
        return self._executor.submit(parcel.run, self._items[index], self._contents if enclosed else None)

    @cached_property
    def _parcel(self) -> Parcel:
        threads = 1 if isinstance(self._executor, Cluster) else max(1, thread_count() // self._workers)
        return self.enter_context(parcel_of(self._work, threads))

    @cached_property
    def _contents(self) -> Any:
        contents = Path(self._parcel.file).read_bytes()
        return self._executor.hold(contents) if isinstance(self._executor, Cluster) else contents

    def _collect(self) -> dict[int, Any]:
        """Wait for some tasks to end. Return their results, and put back those that must be tried again."""
        results = {}
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            index, result = self._running.pop(future), _result_of(future)
            died = isinstance(result, BrokenProcessPool)
            if died and not isinstance(self._executor, Processes):
                self._executor = None  # a standard pool never recovers, so our own processes take over
            if isinstance(result, Undelivered) or (died and index not in self._suspects):
                (self._suspects if died else self._undelivered).add(index)
                self._waiting.appendleft(index)
            else:
                self._suspects.discard(index)
                results[index] = ChildProcessError("its worker died twice, perhaps out of memory") if died else result
        return results

    def _stop(self) -> None:
        if isinstance(self._executor, Processes):
            self._executor.shutdown(cancel_futures=True)
        for future in self._running:
            future.cancel()


def _result_of(future: Future[Any]) -> Any:
    try:
        return future.result()
    except Exception as error:
        return error
