"""Colours, alphas and highlights, from the ways in which files give them to our materials' fields."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import Material
from engine3d.maths.arrays import Floats, Vec3
from engine3d_formats.report import Report

_FULL_HIGHLIGHT = 0.5  # the `specular` of a perfectly smooth surface


def set_roughness(material: Material, roughness: float) -> None:
    """Give a material the highlight of a surface that rough: the inverse of `Material.metal_and_roughness`."""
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


def opacity_or_alphas(alphas: Floats) -> tuple[float, Floats | None]:
    """Return the alpha that all points or faces share and None; or, if they differ, 1 and the alphas.

    One that is not given (NaN) is 1, and nothing but zeros is mere padding.
    """
    if not (alphas > 0).any():
        return 1.0, None
    alphas = np.nan_to_num(alphas, nan=1)
    return (float(alphas.max()), None) if alphas.min() == alphas.max() else (1.0, alphas)


def opacity_and_tints(colors: Floats) -> tuple[float, dict[str, Any]]:
    """Return the opacity that (n, 3) or (n, 4) colours share, and the rest of them as arrays of a piece."""
    opacity, alphas = opacity_or_alphas(colors[:, 3:].ravel())
    return opacity, {"colors": colors[:, :3]} | ({} if alphas is None else {"alphas": alphas})


def set_alpha_mode(material: Material, mode: str, cutoff: float) -> bool:
    """Give a material that has its texture and opacity one of glTF's alpha modes. Return whether alpha counts in it."""
    if mode == "MASK" and cutoff > 0:
        material.alpha_cutoff = cutoff
    elif mode != "BLEND":
        # A cutoff would also undo any opacity that is set later, so there is one only where it is needed.
        material.opacity = 1
        material.alpha_cutoff = 0 if material.texture is not None and material.texture.has_alpha else None
        return False
    return True


def alpha_mode_of(material: Material, has_alphas: bool) -> str:
    """Return glTF's alpha mode for a material on points that have alphas, or not."""
    if material.alpha_cutoff is None:
        return "BLEND" if has_alphas or material.transparent else "OPAQUE"
    return "MASK" if material.alpha_cutoff else "OPAQUE"


def even_glow(material: Material) -> Vec3:
    """Return the emissive colour for a file that loses the emissive map: none, if it is meant for parts only."""
    return (0.0, 0.0, 0.0) if "emissive" in material.maps else material.emissive
