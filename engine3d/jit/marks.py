"""The decorators that say how a function is compiled. They only take note, so that a full cache never needs numba."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

Ref: TypeAlias = Any
"""A struct or a span, as a kernel sees it: fields and items are plain ints and floats."""

KERNELS: list[Callable[..., Any]] = []
INLINES: list[Callable[..., Any]] = []


def kernel(function: Function) -> Function:
    """Mark scalar code for numba. It takes ints, floats, tuples, structs and spans, and never allocates or raises.

    Numba loses the type of `:=` in a condition, so kernels do without it.
    """
    KERNELS.append(function)
    return function


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a traced function that kernels can call. They get an int from it, unless it says `float` or `None`."""
    INLINES.append(function)
    return function
