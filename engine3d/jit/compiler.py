"""Gets kernels and traced programs ready to call: from memory, else from the cache, else by compiling."""

import ctypes
import hashlib
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import llvmlite
import numpy as np
from llvmlite import ir

from engine3d.jit import cache, machine
from engine3d.jit.memory import CHECK_BOUNDS, POINTER, Struct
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
    text = b"".join(file.read_bytes() for file in sorted(sources))
    return [
        ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(layouts))(
            _address(
                f"the {function.__name__} kernel",
                text + function.__name__.encode(),
                partial(_through_numba, function, layouts),
            )
        )
        for function, layouts in kernels.items()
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
    return _address(name, code.encode(), lambda: (code, "program")), result


def _address(name: str, source: bytes, translate: Callable[[], tuple[str, str]]) -> int:
    with _lock:
        tools = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
        setting = repr((llvmlite.__version__, machine.processor(), CHECK_BOUNDS)).encode()
        symbol = "engine3d_" + hashlib.sha256(setting + tools + source).hexdigest()[:32]
        if symbol not in _addresses:
            if (code := cache.read(symbol)) is None:
                log.info("compiling %s, once", name)
                cache.write(symbol, code := machine.assemble(*translate(), symbol))
            _addresses[symbol] = machine.link(code, symbol)
        return _addresses[symbol]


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
