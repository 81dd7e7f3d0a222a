"""`engine3d animate`."""

import math
from pathlib import Path
from typing import Any

from click import BadParameter, FloatRange, command, option

from engine3d_tools.batch.filming import FILM_FORMATS
from engine3d_tools.cli import options, tracing
from engine3d_tools.cli.running import batch_of, format_in_folder, names_folder


@command
@options.models
@option(
    "--output", "-o", required=True, metavar="OUT", help="A .gif, .webp or .mp4 file, or a folder for numbered PNGs."
)
@option(
    "--to",
    metavar="|".join(FILM_FORMATS),
    callback=options.one_of(*FILM_FORMATS),
    help="Write each model's film into the folder, in this format.",
)
@option("--turntable", is_flag=True, help="Go once round the model.")
@option("--frames", default=":", metavar="A:B", help="The first and last frame; either may be left out.")
@options.number("--fps", "N", "Pictures a second. The speed stays as it is.", FloatRange(0.01, 1000))
@options.look
@tracing.settings
@options.reading
@options.batch
def animate(
    models: list[Path],
    output: str,
    to: str | None,
    turntable: bool,
    frames: str,
    fps: float | None,
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
    **fields: Any,
) -> None:
    """Film a model's animation: through its own camera if it has one, else framing the whole motion.

    Each FILE is a model, or a folder to search for them.
    """
    loading, look, span = options.loading(fields), options.look_of(tracing.gathered(fields)), _span(frames)
    if to is None and names_folder(output) and len(models) == 1 and models[0].is_file():
        Path(output).mkdir(parents=True, exist_ok=True)
    else:
        to = format_in_folder(models, output, to, default="png")
    tracing.check_output(look, f".{to}")
    with batch_of(jobs, scheduler, resume) as batch:
        batch.animate(models, output, to, look=look, frames=span, fps=fps, turntable=turntable, **loading)


def _span(text: str) -> tuple[float | None, float | None]:
    try:
        first, last = (float(end) if end else None for end in text.split(":"))
        if all(math.isfinite(end or 0) for end in (first, last)) and (first is None or last is None or first <= last):
            return first, last
    except ValueError:
        pass
    raise BadParameter(f"{text!r} is not a first and a last frame, such as 0:100", param_hint="--frames")
