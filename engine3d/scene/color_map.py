"""From values to colours."""

import difflib
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Floats, Vec3, frozen
from engine3d.scene.record import Immutable

Limits: TypeAlias = tuple[float | None, float | None]

SMOOTH = 256
"""So many steps look like none."""
_MOST_STEPS = 4096
_ROUNDING = 1e-12  # values that differ by this share of their size count as constant


class ColorMap(Immutable):
    """Colours for the values between two `limits`. Call it with values to get their (..., 3) colours.

    `colors` is one of matplotlib's names, with "_r" to reverse it, or a list of colours to blend evenly. With `steps`,
    there are that many bands of one colour each. A limit that is None is found from the values. Those beyond the
    limits get `under` and `over`, by default the colours at the ends, and NaN or masked ones get `missing`.
    """

    colors: Floats
    """(steps, 3), in 255ths."""
    limits: Limits
    under: Vec3 | None
    over: Vec3 | None
    missing: Vec3

    def __init__(
        self,
        colors: str | Sequence[ColorLike] | Floats = "viridis",
        limits: Limits = (None, None),
        *,
        steps: int | None = None,
        under: ColorLike | None = None,
        over: ColorLike | None = None,
        missing: ColorLike = 0.6,
    ) -> None:
        steps = checks.named("steps", checks.optional(checks.whole(1, _MOST_STEPS)), steps)
        table = checks.named("colors", partial(_named if isinstance(colors, str) else _blended, steps=steps), colors)
        vars(self).update(
            colors=frozen(np.rint(table * 255) / 255),
            limits=checks.named("limits", _limits, limits),
            under=checks.named("under", checks.optional(checks.color), under),
            over=checks.named("over", checks.optional(checks.color), over),
            missing=checks.named("missing", checks.color, missing),
        )

    @property
    def palette(self) -> Floats:
        """All its colours: that for values under the limits, the bands', that for over, and that for missing ones."""
        return np.vstack([self.under or self.colors[0], self.colors, self.over or self.colors[-1], self.missing])

    def fitted(self, values: ArrayLike) -> "ColorMap":
        """Return this map with the limits that it lacks found from the finite `values`. A constant gets room."""
        low, high = self.limits
        if low is not None and high is not None:
            return self
        finite = (numbers := as_values(values))[np.isfinite(numbers)]
        least, most = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        least, most = least if low is None else low, most if high is None else high
        if most - least <= _ROUNDING * max(abs(least), abs(most)):
            middle = least if high is None else most
            room = abs(middle) / 10 or 1.0
            least, most = middle - room * (low is None), middle + room * (high is None)
        fitted = object.__new__(ColorMap)
        vars(fitted).update(vars(self), limits=checks.named("values", _limits, (least, most)))
        return fitted

    def shares(self, values: ArrayLike) -> Floats:
        """Return how far values are from the lower limit, at 0, to the upper one, at 1."""
        low, high = self.fitted(values).limits
        assert low is not None and high is not None
        with np.errstate(over="ignore"):
            return (as_values(values) - low) / (high - low)

    def __call__(self, values: ArrayLike) -> Floats:
        return self.at(self.shares(values))

    def at(self, shares: Floats) -> Floats:
        """Return the colours for some `shares`. One on the border of two bands is in the upper."""
        steps = len(self.colors)
        bands = np.minimum(np.floor(shares.clip(-1, 2) * steps + 1e-9), steps - 1) + 1
        rows = np.select([np.isnan(shares), shares < 0, shares > 1], [steps + 2, 0, steps + 1], bands)
        colors: Floats = self.palette[rows.astype(np.intp)]
        return colors

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ColorMap) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> tuple[object, ...]:
        return self.colors.tobytes(), self.limits, self.under, self.over, self.missing

    def __reduce__(self) -> tuple[Any, ...]:
        return stored_color_map, (self.colors, self.limits, self.under, self.over, self.missing)

    def __repr__(self) -> str:
        return f"ColorMap({len(self.colors)} steps, limits={self.limits})"


def stored_color_map(colors: Floats, limits: Limits, under: Vec3 | None, over: Vec3 | None, missing: Vec3) -> ColorMap:
    """Return the map that has these very fields."""
    return ColorMap(colors, limits, steps=len(colors), under=under, over=over, missing=missing)


def as_values(values: ArrayLike) -> Floats:
    """Return numbers as float64, with NaN for masked ones."""
    array = np.asanyarray(values)
    if array.dtype.kind not in "buif":
        raise TypeError(f"values must be real numbers, not {array.dtype}")
    numbers: Floats = np.ma.filled(array.astype(np.float64), np.nan)
    return numbers


def _limits(value: Limits) -> Limits:
    if isinstance(value, str) or not hasattr(value, "__len__") or len(value) != 2:
        raise ValueError(f"must be (low, high), not {value!r}")
    low, high = map(checks.optional(checks.number), value)
    if low is not None and high is not None and low >= high:
        raise ValueError(f"must rise from low to high, not {value!r}; to turn a map round, reverse its colours")
    return low, high


def _places(steps: int) -> Floats:
    return np.linspace(0, 1, steps) if steps > 1 else np.array([0.5])


def _blended(colors: Sequence[ColorLike], steps: int | None) -> Floats:
    if not isinstance(colors, Sequence | np.ndarray) or not len(colors):
        raise TypeError(f"must be a colour map's name or a list of colours, not {colors!r}")
    stops = np.array([checks.color(color) for color in colors])
    return np.column_stack([np.interp(_places(steps or SMOOTH), _places(len(stops)), part) for part in stops.T])


@cache
def _named(name: str, steps: int | None) -> Floats:
    import cmap

    catalog, plain = cmap.Catalog(), name.removesuffix("_r")
    try:
        found = cmap.Colormap(catalog.resolve(plain))  # by its full name, or it would log which one it chose
    except KeyError:
        nearest = difflib.get_close_matches(plain.lower(), catalog.short_keys())
        hint = f"; nearest: {', '.join(nearest)}" if nearest else ""
        raise ValueError(f"must be the name of a colour map, not {name!r}{hint}") from None
    if found.interpolation == "nearest":  # its colours are for classes, and are taken in turn
        classes = found.lut(found.num_colors)[:: 1 if plain == name else -1, :3]
        return classes[np.arange(steps or len(classes)) % len(classes)]
    places = _places(steps or SMOOTH)
    return np.asarray(found(places if plain == name else 1 - places))[:, :3]
