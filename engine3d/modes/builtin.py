"""The 17 classic modes, which are combinations of lighting, texture and interpolation; `pbr`; and a few others."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from engine3d.modes.registry import Function, shading_mode

if TYPE_CHECKING:
    from engine3d.jit.lanes import Lanes
    from engine3d.shading import Pixel, SurfacePoint, Vector


def _smooth_mode(**options: Any) -> Callable[[Function], Function]:
    return shading_mode(per_sample=False, **options)


def _light(point: SurfacePoint) -> tuple[Vector, Vector]:
    return point.light


def _lit_color(point: SurfacePoint) -> Vector:
    return point.lit(point.color)


def _depth_cue(point: SurfacePoint) -> Lanes:
    return 0.2 + 0.8 * point.closeness


@_smooth_mode(draws="nothing")
def invisible(pixel: Pixel) -> float:
    """Nothing."""
    return 0.0


@_smooth_mode(draws="points", texture_alpha=False)
def dots(pixel: Pixel) -> Vector:
    """The points."""
    return pixel.color


@_smooth_mode(draws="points", texture_alpha=False)
def z_dots(pixel: Pixel) -> Vector:
    """The points, darker with distance."""
    return pixel.color * _depth_cue(pixel)


@_smooth_mode(draws="edges", texture_alpha=False)
def wire(pixel: Pixel) -> Vector:
    """Each edge once."""
    return pixel.color


@_smooth_mode(texture_alpha=False)
def flat(pixel: Pixel) -> Vector:
    """One lit colour a face."""
    return pixel.at_face(_lit_color)


@_smooth_mode(texture_alpha=False)
def gouraud(pixel: Pixel) -> Vector:
    """Light computed at the corners, then interpolated."""
    return pixel.at_corners(_lit_color)


@_smooth_mode(texture_alpha=False)
def z_gouraud(pixel: Pixel) -> Vector:
    """Brightness from the corners' depth, with no lights."""
    return pixel.color * pixel.at_corners(_depth_cue)


@_smooth_mode(texture_alpha=False)
def phong(pixel: Pixel) -> Vector:
    """Normals interpolated, light computed at every pixel."""
    return pixel.lit(pixel.color)


@_smooth_mode()
def textmap(pixel: Pixel) -> Vector:
    """Unlit texture, affine."""
    return pixel.color * pixel.texture(affine=True)


@_smooth_mode()
def textmap_3d(pixel: Pixel) -> Vector:
    """Unlit texture, perspective-correct."""
    return pixel.unlit_color * pixel.texture()


@_smooth_mode()
def gouraud_mapping(pixel: Pixel) -> Vector:
    """Affine texture, lit at the corners."""
    return pixel.lit(textmap(pixel), pixel.at_corners(_light))


@_smooth_mode()
def z_gouraud_mapping(pixel: Pixel) -> Vector:
    """Affine texture, darker with distance."""
    return textmap(pixel) * pixel.at_corners(_depth_cue)


@_smooth_mode()
def phong_mapping(pixel: Pixel) -> Vector:
    """Affine texture, lit at every pixel."""
    return pixel.lit(textmap(pixel))


@_smooth_mode()
def gouraud_mapping_3d(pixel: Pixel) -> Vector:
    """Perspective-correct texture, lit at the corners."""
    return pixel.lit(textmap_3d(pixel), pixel.at_corners(_light))


@_smooth_mode()
def z_gouraud_mapping_3d(pixel: Pixel) -> Vector:
    """Perspective-correct texture, darker with distance."""
    return textmap_3d(pixel) * pixel.at_corners(_depth_cue)


@_smooth_mode()
def phong_mapping_3d(pixel: Pixel) -> Vector:
    """Perspective-correct texture, lit at every pixel."""
    return pixel.lit(textmap_3d(pixel))


@shading_mode  # at every sample, since a curved mirror shrinks its map without limit
def environment_mapping(pixel: Pixel) -> Vector:
    """A sphere map or panorama, looked up by the reflected view direction."""
    mirrored = pixel.color * pixel.environment() + pixel.highlight
    return mirrored * pixel.reflectivity + phong_mapping_3d(pixel) * (1 - pixel.reflectivity)


@_smooth_mode()
def pbr(pixel: Pixel) -> Vector | tuple[Vector, Lanes]:
    """Physically based: glTF's materials, in linear light."""
    from engine3d.modes.pbr import shade  # it needs the compiler, and the registry does not

    return shade(pixel)


@_smooth_mode()
def hidden_line(pixel: Pixel) -> Vector:
    """Borders, creases and outlines in ink, on faces that hide what is behind them."""
    return textmap_3d(pixel)  # of paper: see flatten/drawing.py. So the two modes share their compiled code


@_smooth_mode(draws="balls")
def cloud(pixel: Pixel) -> Vector:
    """Round points, lit as the surface that they lie on, or else as balls."""
    return pixel.lit(unlit_cloud(pixel) * (1 - 0.7 * pixel.recess))


@_smooth_mode(draws="balls")
def unlit_cloud(pixel: Pixel) -> Vector:
    """Round points, in their exact colours."""
    return pixel.color * pixel.texture()
