"""Each thread's `TILE`, kept from picture to picture."""

import threading

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.jit.signals import interpreter_functions
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import CLUSTER_FACES
from engine3d.pipeline.layout.tile import FRAGMENTS, LEVEL_STRIDE, STACK_LEVELS, TILE

_idle = threading.local()


class Workspace:
    """A tile and its tables, which the kernel leaves zeroed, as it needs to find them.

    While in use it belongs to the `with` block alone: a signal's handler may draw too, and at exit Python frees the
    thread-local data of daemon threads that are still running.
    """

    def __init__(self) -> None:
        self._tile = Instance(TILE, interpreter=interpreter_functions())
        self._entry_room, self._has_a_buffer, self._on_main_thread = 0, False, False

    @classmethod
    def of_this_thread(cls, entry_count: int, see_through: bool, on_main_thread: bool) -> "Workspace":
        """Return a workspace with room for a tile of that many entries."""
        own: Workspace = vars(_idle).pop("workspace", None) or cls()
        if entry_count >= own._entry_room:
            room = 2 * entry_count + 1
            own._tile.fill(slots=np.zeros(room * CLUSTER_FACES, np.int16), entry_marks=np.zeros(room + WIDTH, np.uint8))
            own._entry_room = room
        if see_through and not own._has_a_buffer:  # only the levels that are used become real memory
            own._tile.fill(a_buffer={"records": np.empty(STACK_LEVELS * LEVEL_STRIDE, FRAGMENTS)})
            own._has_a_buffer = True
        if on_main_thread != own._on_main_thread:
            own._tile.fill(interpreter={"on_main_thread": on_main_thread})
            own._on_main_thread = on_main_thread
        return own

    def __enter__(self) -> Instance:
        return self._tile

    def __exit__(self, *_: object) -> None:
        _idle.workspace = self
