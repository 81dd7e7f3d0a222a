"""Records whose fields are checked when set, and which tell caches that they have changed."""

import copy
from collections.abc import Callable, Sequence
from functools import cache
from inspect import signature
from itertools import starmap
from operator import attrgetter
from struct import Struct
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from engine3d import checks
from engine3d.maths.arrays import Floats

Stored = TypeVar("Stored")


class Field(Generic[Stored]):
    """An attribute that refuses bad values, and renews its record's tokens when set. Some only move their record."""

    def __init__(self, check: Callable[[Any], Stored], *, only_moves: bool = False) -> None:
        self.check, self.only_moves = check, only_moves

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, record: "Record", value: object) -> None:
        state = record.__dict__
        try:
            state[self.name] = self.check(value)
        except (TypeError, ValueError) as error:
            raise checks.complaint(self.name, error) from None
        state["revision"] = token = object()
        if not self.only_moves:
            state["setup_revision"] = token

    if TYPE_CHECKING:
        # With no __get__ at run time, reading costs what a plain attribute does.
        def __get__(self, record: object, owner: type) -> Stored: ...


class Record:
    """A plain record of checked fields."""

    revision: object
    """A token replaced on every change. A cache that holds the same token is up to date."""
    setup_revision: object
    """The same, but kept when the record only moves."""
    _fields: ClassVar[dict[str, Field[Any]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
        cls._fields = {name: member for name, member in members.items() if isinstance(member, Field)}

    def _fill(self, init: Callable[..., None], arguments: dict[str, Any]) -> None:
        """Give a new record its fields from the `locals()` of its `init`. Only what is not the default is checked."""
        defaults, parameters = _field_parameters(type(self), init)  # type: ignore[arg-type]
        state = self.__dict__
        state.update(defaults)
        try:
            for name, default, check in parameters:
                if arguments[name] is not default:
                    state[name] = check(arguments[name])
        except (TypeError, ValueError) as error:
            raise checks.complaint(name, error) from None
        state["revision"] = state["setup_revision"] = object()

    def _defaults(self, init: Callable[..., None]) -> dict[str, Any]:
        return _field_parameters(type(self), init)[0]  # type: ignore[arg-type]

    if not TYPE_CHECKING:  # a type checker would take this to mean that any name goes

        def __setattr__(self, name: str, value: object) -> None:
            if name in (fields := self._fields):
                fields[name].__set__(self, value)  # far quicker than being called back by `object`
            elif name.startswith("_") or hasattr(type(self), name):
                object.__setattr__(self, name, value)
            else:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")  # a typo must not pass unseen

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), revision=object(), setup_revision=object())
        return twin

    def replace(self, **changes: object) -> Self:
        """Return a copy with some fields changed. Meshes, textures and paths are shared, not copied."""
        twin = copy.copy(self)
        for name, value in changes.items():
            if not isinstance(getattr(type(self), name, None), Field | property):
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            setattr(twin, name, value)
        return twin


@cache
def _field_parameters(kind: type[Record], init: Callable[..., None]) -> tuple[dict[str, Any], list[tuple[Any, ...]]]:
    """Return the defaults of those parameters of `init` that are fields, and (name, default, check) for each."""
    defaults = {name: each.default for name, each in signature(init).parameters.items() if name in kind._fields}
    return defaults, [(name, default, kind._fields[name].check) for name, default in defaults.items()]


def column_of(records: Sequence[Record], field: str, width: int | None = None) -> Floats:
    """Return a field of each record: a number, or a row of them. Packing bytes is far quicker than `np.array`."""
    values = map(attrgetter(field), records)
    if width is None:
        return np.fromiter(values, float, len(records))
    return np.frombuffer(b"".join(starmap(Struct(f"{width}d").pack, values))).reshape(-1, width)


class Immutable:
    """A value that is checked once and never changes, so that anything may share it."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed: make a new one")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)
