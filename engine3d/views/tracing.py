"""The settings of a path-traced picture."""

from dataclasses import dataclass

from engine3d import checks

USUAL_SAMPLES, MOST_SAMPLES = 64, 1 << 20

_CHECKS = {
    "samples": checks.optional(checks.whole(1, MOST_SAMPLES)),
    "seconds": checks.optional(checks.positive),
    "seed": checks.whole(0),
    "bounces": checks.whole(1, 1024),
    "aperture": checks.not_negative,
    "focus": checks.optional(checks.positive),
    "denoise": checks.flag,
}


@dataclass(frozen=True)
class Tracing:
    """The checked settings of `TCamera.trace`."""

    samples: int | None = None
    seconds: float | None = None
    seed: int = 0
    bounces: int = 32
    aperture: float = 0.0
    focus: float | None = None
    denoise: bool = True

    def __post_init__(self) -> None:
        vars(self).update({name: checks.named(name, check, getattr(self, name)) for name, check in _CHECKS.items()})

    @property
    def most_samples(self) -> int:
        """The number at which it stops, if there is time."""
        return self.samples or (MOST_SAMPLES if self.seconds else USUAL_SAMPLES)
