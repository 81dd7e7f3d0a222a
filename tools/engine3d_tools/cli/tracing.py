"""The options of the path tracer."""

from contextlib import suppress
from typing import Any

from click import BadParameter, UsageError, option

from engine3d.views.picture import LINEAR_FORMATS
from engine3d.views.tracing import USUAL_SAMPLES, Tracing
from engine3d_tools.cli.options import checked_by, together
from engine3d_tools.staging import Look

_NAMES = ("samples", "seconds", "seed", "bounces", "aperture", "focus", "no_denoise")


def _aperture(text: str | None) -> float | str | None:
    with suppress(ValueError):
        return text and float(text)
    return text


def _focus(text: str | None) -> float | tuple[int, ...] | None:
    try:
        return None if text is None else tuple(map(int, text.split(","))) if "," in text else float(text)
    except ValueError:
        raise BadParameter(f"{text!r} is not a depth, nor a pixel such as 300,200") from None


settings = together(
    option("--trace", is_flag=True, help="Path-trace it: true mirrors, glass, soft shadows and bounced light."),
    option("--samples", type=int, metavar="N", help=f"Paths for each pixel; {USUAL_SAMPLES}, or more in the viewer."),
    option("--seconds", type=float, metavar="N", help="How long to trace each picture for."),
    option("--seed", type=int, metavar="N", help="Another seed gives other noise."),
    option("--bounces", type=int, metavar="N", help=f"The most that a path has; by default {Tracing.bounces}."),
    option(
        "--aperture",
        metavar="N%|N",
        callback=checked_by(_aperture),
        help="Depth of field: the lens's width, as a share of the distance in focus (try 3%) or in the model's units.",
    ),
    option(
        "--focus",
        metavar="X,Y|N",
        callback=checked_by(_focus),
        help="The pixel or the depth that is sharp; by default the camera's target.",
    ),
    option("--no-denoise", is_flag=True, default=None, help="Leave the noise unfiltered."),
)


def gathered(fields: dict[str, Any]) -> dict[str, Any]:
    """Replace the options of `settings` among a command's `fields` with the one `trace` of a `Look`."""
    given = {name: value for name in _NAMES if (value := fields.pop(name)) is not None}
    if given and not fields["trace"]:
        raise UsageError(f"--{next(iter(given)).replace('_', '-')} needs --trace")
    if "focus" in given and "aperture" not in given:
        raise UsageError("--focus needs --aperture, without which all is sharp")
    try:
        denoise = not given.pop("no_denoise", False)
        fields["trace"] = fields["trace"] and Tracing(**given, denoise=denoise)
    except ValueError as error:
        raise BadParameter(str(error)) from None
    return fields


def check_output(look: Look, suffix: str) -> None:
    """Refuse to write linear light from a look that has none to give."""
    if not (kind := LINEAR_FORMATS.get(suffix.lower())):
        return
    if look.trace is None:
        raise UsageError(f"{kind} holds linear light, which needs --trace")
    try:
        look.check_format(kind)
    except ValueError as error:
        raise UsageError(str(error)) from None
