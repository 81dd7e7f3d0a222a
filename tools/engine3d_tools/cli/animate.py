"""`engine3d animate`."""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from engine3d_tools.batch.filming import FILM_FORMATS
from engine3d_tools.cli import options
from engine3d_tools.cli.running import batch_of, format_in_folder, names_folder


def animate(
    context: typer.Context,
    models: options.Models,
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="A .gif, .webp or .mp4 file, or a folder for numbered PNGs.")
    ],
    to: Annotated[
        str | None,
        Option(
            metavar="|".join(FILM_FORMATS),
            callback=options.one_of(*FILM_FORMATS),
            help="Write each model's film into the folder, in this format.",
        ),
    ] = None,
    turntable: Annotated[bool, Option("--turntable", help="Go once round the model.")] = False,
    frames: Annotated[str, Option(metavar="A:B", help="The first and last frame; either may be left out.")] = ":",
    fps: Annotated[
        float | None, Option(metavar="N", min=0.01, max=1000, help="Pictures a second. The speed stays as it is.")
    ] = None,
    size: options.Size = None,
    mode: options.Mode = None,
    camera: options.Camera = None,
    azimuth: options.Azimuth = None,
    elevation: options.Elevation = None,
    roll: options.Roll = None,
    fov: options.Fov = None,
    orthographic: options.Orthographic = None,
    background: options.Background = None,
    lights: options.Lights = "auto",
    antialias: options.Antialias = 4,
    z_sort: options.ZSort = False,
    texture_dirs: options.TextureDirs = None,
    limits: options.RaisedLimits = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = False,
) -> None:
    """Film a model's animation: through its own camera if it has one, else framing the whole motion."""
    look, loading, span = options.look_of(context), options.loading(texture_dirs, limits), _span(frames)
    if to is None and names_folder(output) and len(models) == 1 and models[0].is_file():
        Path(output).mkdir(parents=True, exist_ok=True)
    else:
        to = format_in_folder(models, output, to, default="png")
    with batch_of(jobs, scheduler, resume) as batch:
        batch.animate(models, output, to, look=look, frames=span, fps=fps, turntable=turntable, **loading)


def _span(text: str) -> tuple[float | None, float | None]:
    try:
        first, last = (float(end) if end else None for end in text.split(":"))
        if all(math.isfinite(end or 0) for end in (first, last)) and (first is None or last is None or first <= last):
            return first, last
    except ValueError:
        pass
    raise typer.BadParameter(f"{text!r} is not a first and a last frame, such as 0:100", param_hint="--frames")
