"""Getting a batch's work, with the world in it and the user's own modes, to each worker once."""

import hashlib
import io
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from engine3d.film.fingerprints import own_modes
from engine3d.modes.registry import Mode, shading_mode
from engine3d.pipeline.threads import set_threads

_MOST_HELD = 2  # a worker cannot tell that a batch is over, so it forgets all but the latest

_sent: dict[bytes, Callable[[Any], Any]] = {}
_received: dict[bytes, Callable[[Any], Any]] = {}


class Undelivered(Exception):
    """The worker cannot read the parcel's file, so the task must come again with the contents."""


@dataclass(frozen=True)
class Parcel:
    """The label that goes with every task. The work itself is inherited by a fork, or else read from `file`."""

    digest: bytes
    file: str
    """As text, since a Windows path cannot be unpickled on Linux, nor the other way round."""
    sender: int
    threads: int

    def run(self, item: Any, contents: bytes | None = None) -> Any:
        """Do the work on one item, in a worker."""
        if os.getpid() != self.sender:
            set_threads(self.threads)
        if (work := _sent.get(self.digest, _received.get(self.digest))) is None:
            work = _received[self.digest] = _unpack(contents or self._read())
            for digest in list(_received)[:-_MOST_HELD]:
                _received.pop(digest, None)
        return work(item)

    def _read(self) -> bytes:
        with suppress(OSError):
            if hashlib.sha256(contents := Path(self.file).read_bytes()).digest() == self.digest:
                return contents
        raise Undelivered


@contextmanager
def parcel_of(work: Callable[[Any], Any], threads: int) -> Iterator[Parcel]:
    """Pack `work` for workers that each draw with `threads` threads, for as long as the block lasts."""
    # The salt makes each run's tasks new to an executor that remembers results, as Dask's does.
    contents = pickle.dumps((os.urandom(16), [*filter(None, map(_packed, own_modes()))], _portable(work)))
    with tempfile.TemporaryDirectory(prefix="engine3d-") as folder:
        parcel = Parcel(hashlib.sha256(contents).digest(), str(Path(folder, "work")), os.getpid(), threads)
        Path(parcel.file).write_bytes(contents)
        del contents
        _sent[parcel.digest] = work
        try:
            yield parcel
        finally:
            del _sent[parcel.digest]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        """Have a path become one of the worker's own system."""
        return (Path, (value.as_posix(),)) if isinstance(value, Path) else super().reducer_override(value)


def _portable(work: Callable[[Any], Any]) -> bytes:
    _Pickler(buffer := io.BytesIO()).dump(work)
    return buffer.getvalue()


def _packed(mode: Mode) -> bytes | None:
    """Return a mode with its code, since a worker may not have its module. None leaves it to the worker to find."""
    module = sys.modules.get(mode.function.__module__)
    lent = module is not None and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    try:
        if lent:
            cloudpickle.register_pickle_by_value(module)
        return bytes(cloudpickle.dumps((mode.options, mode.function)))
    except (pickle.PicklingError, TypeError):
        return None
    finally:
        if lent:
            cloudpickle.unregister_pickle_by_value(module)


def _unpack(contents: bytes) -> Callable[[Any], Any]:
    _, packed_modes, packed_work = pickle.loads(contents)
    for options, function in map(pickle.loads, packed_modes):
        shading_mode(**options)(function)
    work: Callable[[Any], Any] = pickle.loads(packed_work)
    return work
