"""Gets traced code ready to call: from memory, else from the cache, else by compiling."""

import atexit
import functools
import hashlib
import json
import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any, TypeAlias, TypeVar

import llvmlite
import numpy as np
from llvmlite import ir

from engine3d.collector import collector_paused
from engine3d.jit import cache, machine
from engine3d.jit.memory import CHECK_BOUNDS, POINTER, Struct
from engine3d.jit.signals import interrupts_held
from engine3d.jit.trace import Builder, writing_to

Layouts: TypeAlias = Sequence[np.dtype[Any]]
Result = TypeVar("Result")

log = logging.getLogger("engine3d.compile")
"""Says, at level INFO, when something is being compiled."""

_addresses: dict[str, int] = {}
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a lock, or LLVM, in the middle of a compile
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
atexit.register(_lock.acquire)  # nor may a daemon thread be in LLVM while the process takes that down


def load_kernel(name: str, define: Callable[[], tuple[Callable[..., None], Layouts]], thorough: bool = False) -> int:
    """Return the address of a function of structs that is all the engine's own code, and that `name` tells apart.

    It is known by the engine's sources, so for a cached kernel `define`, which gives its body and layouts, is not run.
    A `thorough` one takes a quarter longer to compile, and may run a few per cent faster.
    """
    if not (sources := _digest_of_sources("engine3d")):  # a frozen application has none
        return load_program(name, *define())[0]
    return _load(name, sources + name, lambda: _trace(*define())[0], thorough)


def load_program(name: str, body: Callable[..., Result], layouts: Layouts) -> tuple[int, Result]:
    """Return the address of a function of structs that may hold a user's code, and what tracing `body` returned.

    It is known by its traced code.
    """
    code, result = _trace(body, layouts)
    return _load(name, _digest_of_sources("engine3d.jit") + code, lambda: code, thorough=True), result


def load_own_program(name: str, load: Callable[[], tuple[int, Any]]) -> tuple[int, Any]:
    """Return what `load` gets from `load_program`, for a program that is all the engine's own code.

    A note in the cache, known by `name` and the engine's sources, leads to the program without tracing it. The note
    holds the result of tracing as JSON.
    """
    if not (sources := _digest_of_sources("engine3d")):
        return load()
    if note := cache.read(note_name := _symbol(f"a note on {sources}{name}")):
        symbol, result = json.loads(note)
        if address := _cached(symbol):
            return address, result
    address, result = load()
    cache.write(note_name, json.dumps([symbol_at(address), result]).encode())
    return address, result


def symbol_at(address: int) -> str:
    """Return the name of loaded code, which is a digest of all that went into it."""
    with _lock:
        return next(symbol for symbol, each in _addresses.items() if each == address)


@collector_paused()
def _trace(body: Callable[..., Result], layouts: Layouts) -> tuple[str, Result]:
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), [POINTER] * len(layouts)), "entry")
    for argument, layout in zip(function.args, layouts, strict=True):  # lets LLVM take loads out of loops
        argument.add_attribute("noalias")
        argument.attributes.dereferenceable = layout.itemsize
    with writing_to(emit := Builder(function.append_basic_block())):
        result = body(*map(Struct, function.args, layouts))
        emit.ret_void()
    function.attributes.add("nounwind")
    # One refining step leaves five digits of 1 / sqrt. llvmlite has no way to set this but in the text.
    return str(function.module).replace(" nounwind", ' nounwind "reciprocal-estimates"="vec-sqrtf:1"'), result


def _symbol(identity: str) -> str:
    setting = repr((llvmlite.__version__, machine.processor(), CHECK_BOUNDS))
    return "engine3d_" + hashlib.sha256((setting + identity).encode()).hexdigest()[:32]


def _cached(symbol: str) -> int | None:
    with _lock:
        if symbol not in _addresses and (object_file := cache.read(symbol)) is not None:
            _addresses[symbol] = machine.link(object_file, symbol)
        return _addresses.get(symbol)


def _load(name: str, identity: str, code: Callable[[], str], thorough: bool) -> int:
    symbol = _symbol(identity)
    with _lock:
        if _cached(symbol) is None:
            log.info("compiling %s, once", name)
            traced = code()
            with interrupts_held():
                cache.write(symbol, object_file := machine.assemble(traced, "entry", symbol, thorough))
                _addresses[symbol] = machine.link(object_file, symbol)
        return _addresses[symbol]


@functools.cache
def _digest_of_sources(package: str) -> str:
    """Return a digest of a package's Python files, in a folder or a zip; or "" if it has none."""
    sources = b"".join(_sources(resources.files(package)))
    return hashlib.sha256(sources).hexdigest() if sources else ""


def _sources(folder: Traversable) -> Iterator[bytes]:
    for item in sorted(folder.iterdir(), key=lambda item: item.name):
        if item.name.endswith(".py"):
            yield item.read_bytes()
        elif item.name != "__pycache__" and item.is_dir():
            yield from _sources(item)
