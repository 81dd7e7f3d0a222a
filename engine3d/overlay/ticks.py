"""Round numbers along a scale."""

import math
from decimal import Decimal
from itertools import count

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SLACK = Decimal("1e-6")  # of a step, for limits that are round but for rounding


def round_step(least: float) -> Decimal:
    """Return the smallest of 1, 2 and 5 times a power of ten that is at least so large."""
    steps = (Decimal(digit).scaleb(math.floor(math.log10(least))) for digit in (1, 2, 5, 10))
    return next(step for step in steps if step >= least * (1 - 1e-9))


def ticks(low: float, high: float, step: Decimal) -> dict[float, str]:
    """Return the multiples of `step` from `low` to `high`, each with its text."""
    first, last = math.ceil(Decimal(low) / step - _SLACK), math.floor(Decimal(high) / step + _SLACK)
    values, step = [number * step for number in range(first, last + 1)], step.normalize()
    largest = max(map(abs, values), default=step) or step
    power = largest.adjusted() if step >= 100_000 or largest < Decimal("0.001") else 0
    decimals = max(power - int(step.as_tuple().exponent), 0)
    suffix = f"×10{str(power).translate(_RAISED)}" if power else ""
    texts = (f"{value.scaleb(-power):.{decimals}f}{suffix}" if value or not power else "0" for value in values)
    return {float(value): text.replace("-", "−") for value, text in zip(values, texts, strict=True)}


def fitting_ticks(low: float, high: float, most: float) -> dict[float, str]:
    """Return round numbers that cut a range into at `most` parts; or more, if there would be fewer than two numbers."""
    span = high - low
    if span <= 1e-14 * max(abs(low), abs(high), 1e-280):
        return {low: f"{low:.6g}".replace("-", "−")}
    choices = (ticks(low, high, round_step(span / parts)) for parts in count(max(most, 1)))
    return next(found for found in choices if len(found) > 1)
