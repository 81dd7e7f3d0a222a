"""Running Python's signal handlers from a long kernel, by the same C calls as an extension module would use."""

import ctypes
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from engine3d.jit.calls import call
from engine3d.jit.control import Scalar, when
from engine3d.jit.lanes import INT, LONG, Lanes
from engine3d.jit.memory import Struct, struct

_FUNCTIONS = {"release": "PyEval_SaveThread", "acquire": "PyEval_RestoreThread", "check": "PyErr_CheckSignals"}

INTERPRETER = struct(**dict.fromkeys(_FUNCTIONS, "u8"), on_main_thread="i8", thread_state="u8")


def on_main_thread() -> bool:
    """Tell whether this is the thread that runs signal handlers."""
    return threading.current_thread() is threading.main_thread()


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Put Ctrl-C off until the end of a block. Python drops one that comes in a finaliser, and llvmlite has many."""
    if not (on_main_thread() and callable(handler := signal.getsignal(signal.SIGINT))):
        yield
        return
    held: list[tuple[Any, ...]] = []
    try:
        signal.signal(signal.SIGINT, lambda *arguments: held.append(arguments))
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(*held[0])


def interpreter_functions() -> dict[str, int | None]:
    """Return the addresses that an `INTERPRETER` holds."""
    api = ctypes.pythonapi
    return {field: ctypes.cast(getattr(api, name), ctypes.c_void_p).value for field, name in _FUNCTIONS.items()}


@cache
def entry_point(address: int, argument_count: int, holding_gil: bool = False) -> Callable[..., None]:
    """Return a kernel as a function of its structs' addresses. Called `holding_gil`, it raises what a handler does."""
    prototype = ctypes.PYFUNCTYPE if holding_gil else ctypes.CFUNCTYPE
    return prototype(None, *[ctypes.c_void_p] * argument_count)(address)


@contextmanager
def gil_released(interpreter: Struct) -> Iterator[None]:
    """Trace a block that runs without the GIL. Only the main thread enters the kernel holding it."""
    with when(interpreter.on_main_thread != 0):
        interpreter.thread_state = call(interpreter.release, result=LONG)
    yield
    with when(interpreter.on_main_thread != 0):
        call(interpreter.acquire, interpreter.thread_state)


def handler_raised(interpreter: Struct) -> Lanes:
    """Within `gil_released`, run the handlers of any signals that have come, and tell whether one raised."""
    raised = Scalar(False)
    with when(interpreter.on_main_thread != 0):
        call(interpreter.acquire, interpreter.thread_state)
        raised.value = call(interpreter.check, result=INT) != 0
        interpreter.thread_state = call(interpreter.release, result=LONG)
    result: Lanes = raised.value
    return result
