"""Lengths and places as text, in a model's unit."""

import math
from collections.abc import Iterable

_SYMBOLS = {1e-9: "nm", 1e-6: "µm", 1e-3: "mm", 1e-2: "cm", 0.1: "dm", 1.0: "m", 1e3: "km"}
_SYMBOLS |= {0.0254: "in", 0.3048: "ft", 1200 / 3937: "US ft", 0.9144: "yd", 1609.344: "mi"}


def length_text(length: float, unit: float | None, resolution: float) -> str:
    """Return a length with the digits that are worth telling. One in a unit that has no name is given in metres too."""
    symbol = _symbol(unit)
    in_metres = f" ({_rounded(length * unit, resolution * unit)} m)" if unit and not symbol else ""
    return f"{_rounded(length, resolution)} {symbol}".rstrip() + in_metres


def vector_text(vector: Iterable[float], unit: float | None, resolution: float) -> str:
    """Return coordinates likewise."""
    return f"({', '.join(_rounded(part, resolution) for part in vector)}) {_symbol(unit)}".rstrip()


def _symbol(unit: float | None) -> str:
    return next((symbol for metres, symbol in _SYMBOLS.items() if math.isclose(metres, unit or 0, rel_tol=5e-7)), "")


def _rounded(number: float, resolution: float) -> str:
    decimals = -math.floor(math.log10(resolution)) if 0 < resolution < math.inf else 6
    return f"{round(float(number), decimals) + 0.0:.13g}"
