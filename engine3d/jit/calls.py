"""Calls that happen in the compiled code. Python's own are inlined as they are traced."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from llvmlite import ir

from engine3d.jit.lanes import LONG, Lanes, call_llvm, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import Builder, builder, width, writing_to


def subroutine(function: Callable[..., Lanes | None]) -> Callable[..., Lanes]:
    """Trace a function once, into an LLVM function of its own, however often it is called.

    It takes structs, numbers and tuples of those, of the same types and lanes at every call. Keyword arguments are for
    the tracing: there is a function for each choice of them. It returns a shared whole number or condition, which
    arrives as a 64-bit number, or nothing.
    """

    @wraps(function)
    def emit_call(*arguments: Any, **choices: bool) -> Lanes:
        module, name = builder().module, f"{function.__module__}.{function.__name__}{[*choices.values()]}"
        values = list(_values(arguments))
        if name not in module.globals:
            compiled = ir.Function(module, ir.FunctionType(LONG, [value.type for value in values]), name)
            compiled.attributes.add("noinline")
            compiled.attributes.add("nounwind")
            with writing_to(emit := Builder(compiled.append_basic_block()), width()):
                result = function(*_rebuilt(arguments, iter(compiled.args)), **choices)
                emit.ret(lanes(0 if result is None else result, LONG).value)
        return Lanes(builder().call(module.globals[name], values))

    return emit_call


def _values(argument: Any) -> Iterator[ir.Value]:
    if isinstance(argument, tuple):
        for part in argument:
            yield from _values(part)
    else:
        yield argument.pointer if isinstance(argument, Struct) else lanes(argument).value


def _rebuilt(argument: Any, values: Iterator[ir.Value]) -> Any:
    """Return an argument of the same form, made of a function's own parameters."""
    if isinstance(argument, tuple):
        return getattr(type(argument), "_make", tuple)([_rebuilt(part, values) for part in argument])
    return Struct(next(values), argument.dtype) if isinstance(argument, Struct) else Lanes(next(values))


def call(address: Lanes, *arguments: Struct | Lanes, result: ir.Type | None = None) -> Lanes:
    """Call compiled code by its address: a program, a kernel or a C function."""
    values = list(_values(arguments))
    signature = ir.FunctionType(result or ir.VoidType(), [value.type for value in values])
    return Lanes(builder().call(builder().inttoptr(address.value, signature.as_pointer()), values))


def clock() -> Lanes:
    """Read the processor's tick counter, whose rate is not known."""
    return Lanes(call_llvm("readcyclecounter", LONG, []))
