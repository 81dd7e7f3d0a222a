"""Between our display values and the linear, physically based ones of glTF and trimesh's PBR materials."""

import numpy as np
from numpy.typing import ArrayLike

from engine3d import Material
from engine3d.maths.arrays import Floats

_FULL_HIGHLIGHT = 0.5  # the `specular` of a perfectly smooth surface


def roughness_of(material: Material) -> float:
    """Return the roughness whose highlight is as wide as the material's; 1 if it has none."""
    return float((2 / (material.shininess + 2)) ** 0.25) if material.specular else 1.0


def set_roughness(material: Material, roughness: float) -> None:
    """Give a material the highlight of a surface that rough: the inverse of `roughness_of`."""
    if roughness < 1:
        roughness = max(roughness, 0.2)  # any smoother, and the highlight is too small to see
        material.specular, material.shininess = _FULL_HIGHLIGHT * (1 - roughness), 2 / roughness**4 - 2


def fractions(colors: ArrayLike) -> Floats:
    """Return colours from 0 to 1, given as such or as whole numbers: to 255, or to 65535 if they are 16-bit."""
    values = np.asarray(colors)
    top = (
        65535 if values.dtype.str[1:] == "u2" else 255 if values.dtype.kind in "ui" or values.max(initial=0) > 2 else 1
    )
    scaled: Floats = np.clip(values / top, 0, 1)
    return scaled


def set_highlight(material: Material, color: ArrayLike, shininess: float) -> None:
    """Give a material a highlight from its colour and exponent. An exponent of 0 stands for none."""
    tint = np.clip(np.asarray(color, np.float64), 0, 1)
    if tint.any() and shininess > 0:
        material.specular, material.specular_color, material.shininess = tint.max(), tint / tint.max(), shininess
