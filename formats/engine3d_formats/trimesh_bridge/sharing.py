"""One mesh or texture for all the times that the same is converted. trimesh's can change, so the contents decide."""

import hashlib
import pickle
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from engine3d import Mesh, Texture

Value = TypeVar("Value", Mesh, Texture)

_in_use: WeakValueDictionary[bytes, Any] = WeakValueDictionary()


def shared(value: Value) -> Value:
    """Return an equal one that is in use already, or else this one."""
    first: Value = _in_use.setdefault(hashlib.sha256(pickle.dumps(value)).digest(), value)
    return first
