"""Records whose fields are checked when set, and which tell caches that they have changed."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from engine3d import checks

Stored = TypeVar("Stored")


class Field(Generic[Stored]):
    """An attribute that refuses bad values, and renews its record's tokens when set. Some only move their record."""

    def __init__(self, check: Callable[[Any], Stored], *, only_moves: bool = False) -> None:
        self.check, self.only_moves = check, only_moves

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, record: "Record", value: object) -> None:
        state = vars(record)
        state[self.name] = checks.named(self.name, self.check, value)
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

    if not TYPE_CHECKING:  # a type checker would take this to mean that any name goes

        def __setattr__(self, name: str, value: object) -> None:
            if not (hasattr(type(self), name) or name.startswith("_")):
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")  # a typo must not pass unseen
            object.__setattr__(self, name, value)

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


class Immutable:
    """A value that is checked once and never changes, so that anything may share it."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed: make a new one")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)
