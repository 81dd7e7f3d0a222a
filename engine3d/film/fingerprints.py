"""Digests of worlds and options, by which work that was done before is recognised."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable
from importlib.metadata import PackageNotFoundError, version
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from engine3d.animation.path import TPath
from engine3d.errors import ModeError
from engine3d.modes.registry import Mode, modes
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import T3DObject
from engine3d.scene.texture import Texture

_PLAIN = (type(None), bool, int, float, str)
_LINKS = ("parent", "path", "materials", "skin")  # what they lead to can change without the object's knowing

_kept: WeakKeyDictionary[object, tuple[object, bytes]] = WeakKeyDictionary()
"""A revision and its digest. A simulation's world is fingerprinted at every frame, and most of it stays as it was."""


def fingerprint(*values: object) -> str:
    """Return a digest of all that pickling would keep of `values`, and of our version.

    Unlike a pickle's bytes, it does not depend on the process, or on which equal values are the same object.
    """
    return _Digests().of((_VERSION, values))[:32]


def own_modes(names: Collection[str | None] | None = None) -> list[Mode]:
    """Return the shading modes that are not built in: all of them, or those among `names`."""
    own = [mode for mode in modes().values() if not mode.function.__module__.startswith("engine3d.")]
    return [mode for mode in own if names is None or mode.name in names]


class _Digests:
    def __init__(self) -> None:
        self._known: dict[int, tuple[object, str]] = {}  # holds each value, so that its id is not used again
        self._depth = 0

    def of(self, value: object) -> str:
        if type(value) in _PLAIN:
            return ascii(value)
        if id(value) not in self._known:
            # A joint may hang from the object that it bends. The depth tells which of several such objects is meant.
            self._known[id(value)] = value, f"cycle {self._depth}"
            self._depth += 1
            self._known[id(value)] = value, hashlib.sha256(self._contents(value)).hexdigest()
            self._depth -= 1
        return self._known[id(value)][1]

    def _contents(self, value: Any) -> bytes:
        if isinstance(value, bytes):
            return value
        if isinstance(value, np.ndarray):
            return f"{value.dtype}{value.shape}".encode() + hashlib.sha256(np.ascontiguousarray(value).data).digest()
        if type(value) in (set, frozenset):
            return ",".join(sorted(map(self.of, value))).encode()
        if isinstance(value, T3DObject):
            return self._lasting(value, _own_fields) + self._joined(getattr(value, link) for link in _LINKS)
        if isinstance(value, Material | Mesh | Texture):
            return self._lasting(value, _parts)
        return self._joined(_parts(value))

    def _joined(self, parts: Iterable[object]) -> bytes:
        return ",".join(map(self.of, parts)).encode()

    def _lasting(self, value: object, parts_of: Callable[[Any], Iterable[object]]) -> bytes:
        """Return the digest of some parts of a value, which stay the same until its revision does not."""
        revision, kept = getattr(value, "revision", None), _kept.get(value)
        if kept is None or kept[0] is not revision:
            kept = _kept[value] = revision, hashlib.sha256(self._joined(parts_of(value))).digest()
        return kept[1]


def _own_fields(obj: T3DObject) -> list[object]:
    return [getattr(obj, name) for name in obj._fields if name not in _LINKS]


def _parts(value: Any) -> Any:
    """Return the values that make up a value."""
    if type(value) in (tuple, list):
        return value
    if type(value) is dict:
        return [part for pair in value.items() for part in pair]
    if isinstance(value, type | FunctionType):
        return [value.__module__, value.__qualname__]
    if isinstance(value, TPath):  # its state changes as it is first played
        return [dict(value.tracks)]
    if isinstance(value, Mode):
        return [value.options, dict(value.params), _code_of(value)]
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # it cannot be compared, so it matches nothing
        return [os.urandom(16)]
    return [list(part) if hasattr(part, "__next__") else part for part in reduced]


def _code_of(mode: Mode) -> str:
    """Return a digest of a mode's traced code, which holds all that its function read, from wherever."""
    from engine3d.jit.compiler import symbol_at
    from engine3d.pipeline.shade.program import program_for

    try:
        return symbol_at(program_for(mode).address)
    except ModeError as error:  # it draws nothing, and says so if it is used
        return str(error)


try:
    _VERSION = version("engine3d")
except PackageNotFoundError:  # run from a checkout
    _VERSION = ""
