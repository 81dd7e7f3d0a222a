"""Teaches numba our structs, spans and inline functions, and turns one kernel into LLVM code.

It runs as a program of its own, which keeps numba's settings, memory and locks out of the user's process.
"""

import operator
import pickle
import sys
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate, signature

from engine3d.jit import marks
from engine3d.jit.lanes import DOUBLE, LONG, Lanes, lanes
from engine3d.jit.memory import POINTER, Span, Struct, span_item
from engine3d.jit.trace import writing_to

_OPTIONS = {"error_model": "numpy", "_nrt": False}


class StructType(types.Type):  # type: ignore[misc]
    """Numba's type for a `Struct`."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.layout = dtype
        super().__init__(f"Struct{hash(dtype):x}")


class SpanType(types.Type):  # type: ignore[misc]
    """Numba's type for a `Span`."""

    def __init__(self, item: np.dtype[Any]) -> None:
        self.layout = item
        super().__init__(f"Span{hash(item):x}")


def _type_of(dtype: np.dtype[Any]) -> Any:
    """Kernels see every number as 64 bits wide, so that each is compiled for one signature only."""
    if (item := span_item(dtype)) is not None:
        return SpanType(item)
    return StructType(dtype) if dtype.names else types.float64 if dtype.kind == "f" else types.int64


def _from_numba(builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, StructType):
        return Struct(value, kind.layout)
    if isinstance(kind, SpanType):
        return Span(builder.extract_value(value, 0), kind.layout, Lanes(builder.extract_value(value, 1)))
    if isinstance(kind, types.BaseTuple):
        return tuple(_from_numba(builder, part, builder.extract_value(value, k)) for k, part in enumerate(kind))
    return Lanes(value)


def _to_numba(context: Any, builder: Any, kind: Any, result: Any) -> Any:
    if isinstance(result, Span):
        return context.make_tuple(builder, _SPAN_PARTS, [result.pointer, result.length.value])
    if isinstance(result, Struct):
        return result.pointer
    if kind == types.void:
        return context.get_dummy_value()
    return lanes(result, DOUBLE if kind == types.float64 else LONG).value


def _lowering(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return numba's code generator for a traced function."""

    def lower(context: Any, builder: Any, called: Any, values: Any) -> Any:
        with writing_to(builder):
            result = function(*(_from_numba(builder, *pair) for pair in zip(called.args, values, strict=True)))
            return _to_numba(context, builder, called.return_type, result)

    return lower


_SPAN_PARTS = types.Tuple([types.voidptr, types.int64])


def _register_structs() -> None:
    models = extending.models
    extending.register_model(StructType)(lambda manager, kind: models.PrimitiveModel(manager, kind, POINTER))

    class Fields(AttributeTemplate):  # type: ignore[misc]
        key = StructType

        def generic_resolve(self, kind: StructType, name: str) -> Any:
            return _type_of(kind.layout[name])

    def read(context: Any, builder: Any, kind: StructType, value: Any, name: str) -> Any:
        called = signature(_type_of(kind.layout[name]), kind)
        return _lowering(operator.attrgetter(name))(context, builder, called, [value])

    def write(context: Any, builder: Any, called: Any, values: Any, name: str) -> None:
        _lowering(lambda struct, number: setattr(struct, name, number))(context, builder, called, values)

    extending.infer_getattr(Fields)
    extending.lower_getattr_generic(StructType)(read)
    extending.lower_setattr_generic(StructType)(write)


def _register_spans() -> None:
    parts = list(zip(("pointer", "length"), _SPAN_PARTS, strict=True))
    extending.register_model(SpanType)(lambda manager, kind: extending.models.StructModel(manager, kind, parts))

    def get_item(items: Any, index: Any) -> Any:
        return _type_of(items.layout) if isinstance(items, SpanType) else None

    def set_item(items: Any, index: Any, number: Any) -> Any:
        return types.void if isinstance(items, SpanType) else None

    def count(items: Any) -> Any:
        return types.int64 if isinstance(items, SpanType) else None

    _register(operator.getitem, get_item, operator.getitem, SpanType, types.Integer)
    _register(operator.setitem, set_item, operator.setitem, SpanType, types.Integer, types.Any)
    _register(len, count, operator.attrgetter("length"), SpanType)


def _register(name: Callable[..., Any], typer: Callable[..., Any], traced: Callable[..., Any], *kinds: Any) -> None:
    extending.type_callable(name)(lambda context: typer)
    extending.lower_builtin(name, *kinds)(_lowering(traced))


def _register_inline(function: Callable[..., Any]) -> None:
    result = {None: types.void, float: types.float64}.get(function.__annotations__["return"], types.int64)

    def typer(*arguments: Any, **_: Any) -> Any:
        return result

    typer.__wrapped__ = function  # type: ignore[attr-defined]  # numba takes the parameters' names from here
    _register(function, typer, function, types.VarArg(types.Any))


def main() -> None:
    """Read a pickled kernel and its arguments' dtypes from standard input; print its symbol, then its LLVM code."""
    function, layouts = pickle.load(sys.stdin.buffer)
    _register_structs()
    _register_spans()
    for marked in marks.INLINES:
        _register_inline(marked)
    for marked in marks.KERNELS:
        extending.register_jitable(**_OPTIONS)(marked)
    compiled = numba.cfunc(types.void(*map(StructType, layouts)), **_OPTIONS)(function)
    print(compiled.native_name)
    print(compiled.inspect_llvm())


if __name__ == "__main__":
    main()
