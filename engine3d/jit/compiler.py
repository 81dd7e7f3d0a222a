"""Gets kernels and traced programs ready to call: from memory, else from the cache, else by compiling."""

import ctypes
import hashlib
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import llvmlite
import numpy as np
from llvmlite import ir

from engine3d.jit import cache, machine
from engine3d.jit.memory import CHECK_BOUNDS, POINTER, Struct, describe
from engine3d.jit.trace import writing_to

Layouts: TypeAlias = Sequence[np.dtype[Any]]
Result = TypeVar("Result")

log = logging.getLogger("engine3d.compile")
"""Says, at level INFO, when something is being compiled."""

_PACKAGE = Path(__file__).parent.parent
_addresses: dict[str, int] = {}
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a lock, or LLVM, in the middle of a compile
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def load_kernels(kernels: Mapping[Callable[..., None], Layouts], sources: Sequence[Path]) -> list[Callable[..., None]]:
    """Return kernels as functions of their structs' addresses, which run without the GIL.

    `sources` are all the files, besides this package's, whose code they can reach.
    """
    text = _text_of(sources)
    with _lock, ThreadPoolExecutor() as waiters:  # each missing kernel gets a numba process, all at the same time
        symbols = {
            function: _symbol(text + repr((function.__name__, *map(describe, layouts))).encode())
            for function, layouts in kernels.items()
        }
        missing = [function for function in kernels if not _link_cached(symbols[function])]
        for function in missing:
            log.info("compiling the %s kernel, once", function.__name__)
        codes = waiters.map(_through_numba, missing, [kernels[function] for function in missing])
        for function, (code, entry) in zip(missing, codes, strict=True):
            _compile(code, entry, symbols[function])
    return [
        ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(kernels[each]))(_addresses[symbols[each]]) for each in kernels
    ]


def load_program(name: str, body: Callable[..., Result], layouts: Layouts) -> tuple[int, Result]:
    """Trace `body` on structs into a function for `memory.call`. Return its address, and what `body` returned."""
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), [POINTER] * len(layouts)), "program")
    for argument, layout in zip(function.args, layouts, strict=True):  # lets LLVM take loads out of loops
        argument.add_attribute("noalias")
        argument.attributes.dereferenceable = layout.itemsize
    with writing_to(emit := ir.IRBuilder(function.append_basic_block())):
        result = body(*map(Struct, function.args, layouts))
        emit.ret_void()
    function.attributes.add("nounwind")
    # One refining step leaves five digits of 1 / sqrt. llvmlite has no way to set this but in the text.
    code = str(function.module).replace(" nounwind", ' nounwind "reciprocal-estimates"="vec-sqrtf:1"', 1)
    with _lock:
        if not _link_cached(symbol := _symbol(code.encode())):
            log.info("compiling %s, once", name)
            _compile(code, "program", symbol)
    return _addresses[symbol], result


def _text_of(files: Iterable[Path]) -> bytes:
    return b"".join(file.read_bytes() for file in sorted(files))


def _symbol(source: bytes) -> str:
    """Return a name that stands for some source, and for all that decides what it compiles to."""
    setting = repr((llvmlite.__version__, machine.processor(), CHECK_BOUNDS)).encode()
    return (
        "engine3d_" + hashlib.sha256(setting + _text_of(Path(__file__).parent.glob("*.py")) + source).hexdigest()[:32]
    )


def _link_cached(symbol: str) -> bool:
    if symbol not in _addresses and (object_file := cache.read(symbol)):
        _addresses[symbol] = machine.link(object_file, symbol)
    return symbol in _addresses


def _compile(code: str, entry: str, symbol: str) -> None:
    cache.write(symbol, object_file := machine.assemble(code, entry, symbol))
    _addresses[symbol] = machine.link(object_file, symbol)


def _through_numba(function: Callable[..., None], layouts: Layouts) -> tuple[str, str]:
    """Return a kernel's LLVM code, not yet optimised, and its symbol."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")} | {
        "NUMBA_OPT": "0",
        "NUMBA_CPU_NAME": "generic",
        "ENGINE3D_CHECK_BOUNDS": "1" if CHECK_BOUNDS else "",
        "PYTHONPATH": os.pathsep.join([str(_PACKAGE.parent), *filter(None, map(str, sys.path))]),
    }
    command = [sys.executable, "-P", "-m", "engine3d.jit.numba_bridge"]
    done = subprocess.run(command, input=pickle.dumps((function, layouts)), capture_output=True, env=environment)
    if done.returncode:
        raise RuntimeError(f"numba could not compile {function.__name__}:\n{done.stderr.decode(errors='replace')}")
    entry, code = done.stdout.decode().split("\n", 1)
    return code, entry.strip()
