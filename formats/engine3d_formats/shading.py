"""Colours and highlights, from the ways in which files give them to our materials' fields."""

import numpy as np
from numpy.typing import ArrayLike

from engine3d import Material
from engine3d.maths.arrays import Floats
from engine3d_formats.report import Report

_FULL_HIGHLIGHT = 0.5  # the `specular` of a perfectly smooth surface


def roughness_of(material: Material) -> float:
    """Return the roughness whose highlight is as wide as the material's; 1 if it has none."""
    return float((2 / (material.shininess + 2)) ** 0.25) if material.specular else 1.0


def set_roughness(material: Material, roughness: float) -> None:
    """Give a material the highlight of a surface that rough: the inverse of `roughness_of`."""
    if roughness < 1:
        roughness = max(roughness, 0.2)  # any smoother, and the highlight is too small to see
        material.specular, material.shininess = _FULL_HIGHLIGHT * (1 - roughness), 2 / roughness**4 - 2


def set_highlight(material: Material, color: ArrayLike, shininess: float) -> None:
    """Give a material a highlight from its colour and exponent. An exponent of 0 stands for none."""
    tint = np.clip(np.asarray(color, np.float64), 0, 1)
    if tint.any() and shininess > 0:
        material.specular, material.specular_color, material.shininess = tint.max(), tint / tint.max(), shininess


def fractions(colors: ArrayLike, report: Report | None = None) -> Floats:
    """Return colours from 0 to 1. Whole numbers, and floats that pass 2, run to 255; or to 65535 if they pass that."""
    values = np.asarray(colors)
    most = values.max(initial=0, where=np.isfinite(values))
    top = 65535 if most > 255 else 255 if most > 2 or values.dtype.kind in "ui" else 1
    if report is not None and most and top not in (1, 256**values.itemsize - 1):
        report.note(f"colours were taken to run from 0 to {top}")
    scaled: Floats = np.clip(values / top, 0, 1)
    return scaled


def shared_opacity(alphas: Floats, report: Report) -> float:
    """Return the alpha that all points or faces have. Ones that differ cannot be kept, and zeros are mere padding."""
    if len(alphas) and alphas.min() != alphas.max():
        report.count("skipped", "alpha of colours")
        return 1.0
    return float(alphas.max(initial=0)) or 1.0
