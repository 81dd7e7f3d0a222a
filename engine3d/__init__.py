"""A scene-graph engine that draws on the CPU: no GPU, OpenGL or display needed."""

from importlib import import_module
from typing import TYPE_CHECKING

from engine3d import primitives
from engine3d.animation.path import TPath
from engine3d.errors import FormatError, FormatWarning, ModeError
from engine3d.scene.background import Gradient
from engine3d.scene.effect import Effect
from engine3d.scene.lights import DirectionalLight, Light, PointLight, SpotLight
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.object_list import TList
from engine3d.scene.objects import INVISIBLE, TRANSPARENT, Z_BUFFER, Attribute, T3DObject
from engine3d.scene.texture import Texture
from engine3d.scene.world import TWorld
from engine3d.views.camera import TCamera
from engine3d.views.fixed_view import TFixedView
from engine3d.views.picture import Picture

if TYPE_CHECKING:
    from engine3d.film import Film
    from engine3d.modes.registry import shading_mode
    from engine3d.pipeline.threads import set_threads
    from engine3d_formats import load, save
    from engine3d_tools.viewer import show

# Resolved on first use, so that a program imports only the libraries that it needs.
_LAZY = {
    "Film": "engine3d.film",
    "load": "engine3d_formats",
    "save": "engine3d_formats",
    "set_threads": "engine3d.pipeline.threads",
    "shading_mode": "engine3d.modes.registry",
    "show": "engine3d_tools.viewer",
}

__all__ = [
    "INVISIBLE",
    "TRANSPARENT",
    "Z_BUFFER",
    "Attribute",
    "DirectionalLight",
    "Effect",
    "Film",
    "FormatError",
    "FormatWarning",
    "Gradient",
    "Light",
    "Material",
    "Mesh",
    "ModeError",
    "Picture",
    "PointLight",
    "SpotLight",
    "T3DObject",
    "TCamera",
    "TFixedView",
    "TList",
    "TPath",
    "TWorld",
    "Texture",
    "load",
    "primitives",
    "save",
    "set_threads",
    "shading_mode",
    "show",
]


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'engine3d' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return __all__
