"""A scene-graph engine that draws on the CPU: no GPU, OpenGL or display needed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine3d import figures, primitives
    from engine3d.animation.path import TPath
    from engine3d.errors import FormatError, FormatWarning, ModeError
    from engine3d.film.film import Film
    from engine3d.film.footage import save_film
    from engine3d.modes.registry import shading_mode
    from engine3d.pipeline.threads import set_threads
    from engine3d.scene.background import Gradient
    from engine3d.scene.color_map import ColorMap
    from engine3d.scene.edge_style import Edges
    from engine3d.scene.effect import Effect
    from engine3d.scene.environment import Environment
    from engine3d.scene.ground import Ground
    from engine3d.scene.ink import INK, PAPER
    from engine3d.scene.lights import DirectionalLight, Light, PointLight, SpotLight
    from engine3d.scene.material import Material
    from engine3d.scene.mesh import Mesh
    from engine3d.scene.object_list import TList
    from engine3d.scene.objects import (
        ANNOTATION,
        CASTS_NO_SHADOW,
        INVISIBLE,
        TAKES_NO_SHADOW,
        TRANSPARENT,
        Z_BUFFER,
        Attribute,
        T3DObject,
    )
    from engine3d.scene.overlays import Axes, ColorBar, Label
    from engine3d.scene.rig import Morph, Rig
    from engine3d.scene.section import Section
    from engine3d.scene.skin import Skin
    from engine3d.scene.texture import Texture
    from engine3d.scene.world import TWorld
    from engine3d.views.camera import TCamera
    from engine3d.views.fixed_view import TFixedView
    from engine3d.views.picture import Picture
    from engine3d.views.tracing import Tracing
    from engine3d_formats import Limits, Report, load, save
    from engine3d_formats.trimesh_bridge import from_trimesh, to_trimesh
    from engine3d_tools.batch import Batch, Cluster, Outcome
    from engine3d_tools.staging import Look
    from engine3d_tools.stills import render
    from engine3d_tools.viewer import show

# Resolved on first use: a program imports only what it needs, and the command gets to act before numpy is imported.
_HOMES = {
    "engine3d.animation.path": ("TPath",),
    "engine3d.errors": ("FormatError", "FormatWarning", "ModeError"),
    "engine3d.film.film": ("Film",),
    "engine3d.film.footage": ("save_film",),
    "engine3d.modes.registry": ("shading_mode",),
    "engine3d.pipeline.threads": ("set_threads",),
    "engine3d.scene.overlays": ("Axes", "ColorBar", "Label"),
    "engine3d.scene.background": ("Gradient",),
    "engine3d.scene.color_map": ("ColorMap",),
    "engine3d.scene.edge_style": ("Edges",),
    "engine3d.scene.effect": ("Effect",),
    "engine3d.scene.environment": ("Environment",),
    "engine3d.scene.ground": ("Ground",),
    "engine3d.scene.ink": ("INK", "PAPER"),
    "engine3d.scene.lights": ("DirectionalLight", "Light", "PointLight", "SpotLight"),
    "engine3d.scene.material": ("Material",),
    "engine3d.scene.mesh": ("Mesh",),
    "engine3d.scene.object_list": ("TList",),
    "engine3d.scene.objects": (
        "ANNOTATION",
        "CASTS_NO_SHADOW",
        "INVISIBLE",
        "TAKES_NO_SHADOW",
        "TRANSPARENT",
        "Z_BUFFER",
        "Attribute",
        "T3DObject",
    ),
    "engine3d.scene.rig": ("Morph", "Rig"),
    "engine3d.scene.section": ("Section",),
    "engine3d.scene.skin": ("Skin",),
    "engine3d.scene.texture": ("Texture",),
    "engine3d.scene.world": ("TWorld",),
    "engine3d.views.camera": ("TCamera",),
    "engine3d.views.fixed_view": ("TFixedView",),
    "engine3d.views.picture": ("Picture",),
    "engine3d.views.tracing": ("Tracing",),
    "engine3d_formats": ("Limits", "Report", "load", "save"),
    "engine3d_formats.trimesh_bridge": ("from_trimesh", "to_trimesh"),
    "engine3d_tools.batch": ("Batch", "Cluster", "Outcome"),
    "engine3d_tools.staging": ("Look",),
    "engine3d_tools.stills": ("render",),
    "engine3d_tools.viewer": ("show",),
}

__all__ = [
    "ANNOTATION",
    "CASTS_NO_SHADOW",
    "INK",
    "INVISIBLE",
    "PAPER",
    "TAKES_NO_SHADOW",
    "TRANSPARENT",
    "Z_BUFFER",
    "Attribute",
    "Axes",
    "Batch",
    "Cluster",
    "ColorBar",
    "ColorMap",
    "DirectionalLight",
    "Edges",
    "Effect",
    "Environment",
    "Film",
    "FormatError",
    "FormatWarning",
    "Gradient",
    "Ground",
    "Label",
    "Light",
    "Limits",
    "Look",
    "Material",
    "Mesh",
    "ModeError",
    "Morph",
    "Outcome",
    "Picture",
    "PointLight",
    "Report",
    "Rig",
    "Section",
    "Skin",
    "SpotLight",
    "T3DObject",
    "TCamera",
    "TFixedView",
    "TList",
    "TPath",
    "TWorld",
    "Texture",
    "Tracing",
    "figures",
    "from_trimesh",
    "load",
    "primitives",
    "render",
    "save",
    "save_film",
    "set_threads",
    "shading_mode",
    "show",
    "to_trimesh",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'engine3d' has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), None)
    globals()[name] = getattr(import_module(home), name) if home else import_module(f"engine3d.{name}")
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
