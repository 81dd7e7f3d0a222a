"""A scene-graph engine that draws on the CPU: no GPU, OpenGL or display needed."""

from importlib import import_module
from typing import TYPE_CHECKING

from engine3d import primitives
from engine3d.animation.path import TPath
from engine3d.errors import FormatError, FormatWarning, ModeError
from engine3d.scene.background import Gradient
from engine3d.scene.lights import DirectionalLight, Light, PointLight, SpotLight
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.object_list import TList
from engine3d.scene.objects import INVISIBLE, TRANSPARENT, Z_BUFFER, Attribute, T3DObject
from engine3d.scene.texture import Texture
from engine3d.scene.world import TWorld
from engine3d.views.camera import TCamera

if TYPE_CHECKING:
    from engine3d_formats import load, save

# Resolved on first use, so that a program imports only the libraries that it needs.
_LAZY = {
    "load": "engine3d_formats",
    "save": "engine3d_formats",
}

__all__ = [
    "INVISIBLE",
    "TRANSPARENT",
    "Z_BUFFER",
    "Attribute",
    "DirectionalLight",
    "FormatError",
    "FormatWarning",
    "Gradient",
    "Light",
    "Material",
    "Mesh",
    "ModeError",
    "PointLight",
    "SpotLight",
    "T3DObject",
    "TCamera",
    "TList",
    "TPath",
    "TWorld",
    "Texture",
    "load",
    "primitives",
    "save",
]


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'engine3d' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return __all__
