"""The settings of a path-traced picture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from engine3d import checks
from engine3d.maths.arrays import Floats

USUAL_SAMPLES, MOST_SAMPLES = 64, 1 << 20


def _share(text: str) -> float:
    try:
        return checks.not_negative(float(text.removesuffix("%") if text.endswith("%") else "")) / 100
    except ValueError:
        raise ValueError(f"must be a length, or a share of the focus such as '3%', not {text!r}") from None


def _aperture(value: Any) -> float | str:
    return (value if _share(value) else 0.0) if isinstance(value, str) else checks.not_negative(value)


def _focus(value: Any) -> float | tuple[int, ...]:
    if not isinstance(value, tuple | list):
        return checks.positive(value)
    if len(value) != 2:
        raise ValueError(f"must be a depth, or a pixel's column and row, not {value!r}")
    return tuple(map(checks.whole(0), value))


_CHECKS = {
    "samples": checks.optional(checks.whole(1, MOST_SAMPLES)),
    "seconds": checks.optional(checks.positive),
    "seed": checks.whole(0),
    "bounces": checks.whole(1, 1024),
    "aperture": _aperture,
    "focus": checks.optional(_focus),
    "denoise": checks.flag,
}


@dataclass(frozen=True)
class Tracing:
    """The checked settings of `TCamera.trace`, for the `trace` of a film, a `Look` or `engine3d.render`."""

    samples: int | None = None
    seconds: float | None = None
    seed: int = 0
    bounces: int = 32
    aperture: float | str = 0.0
    """The lens's diameter: a length, or a share of the depth that is sharp, such as "3%"."""
    focus: float | tuple[int, int] | None = None
    """The depth that is sharp, or the (x, y) of a pixel that is."""
    denoise: bool = True

    def __post_init__(self) -> None:
        vars(self).update({name: checks.named(name, check, getattr(self, name)) for name, check in _CHECKS.items()})

    @property
    def most_samples(self) -> int:
        """The number at which it stops, if there is time."""
        return self.samples or (MOST_SAMPLES if self.seconds else USUAL_SAMPLES)


TracingLike: TypeAlias = Tracing | bool | int | None


def as_tracing(trace: TracingLike) -> Tracing | None:
    """Return the settings that a `trace` argument stands for, or None if it asks for a drawn picture."""
    if isinstance(trace, Tracing | None):
        return trace
    if isinstance(trace, bool):
        return Tracing() if trace else None
    if not hasattr(trace, "__index__"):
        raise TypeError(f"trace must be True, a number of samples or a Tracing, not {trace!r}")
    return Tracing(trace)


def lens_of(tracing: Tracing, to_target: float, depths: Callable[[], Floats]) -> dict[str, float]:
    """Return the aperture and the focus as lengths. A pixel that shows nothing leaves the focus at the target."""
    aperture, focus = tracing.aperture, tracing.focus
    if isinstance(focus, tuple):
        (x, y), (height, width) = focus, (depth := depths()).shape
        if x >= width or y >= height:
            raise ValueError(f"focus is the pixel {x},{y}, which lies outside a picture of {width} × {height}")
        focus = float(depth[y, x]) if depth[y, x] < float("inf") else None
    focus = focus or to_target or 1.0
    return {"aperture": _share(aperture) * focus if isinstance(aperture, str) else aperture, "focus": focus}
