"""`engine3d render`."""

from typing import Annotated

import typer
from typer import Option

from engine3d_tools.batch.rendering import PICTURE_FORMATS
from engine3d_tools.cli import options
from engine3d_tools.cli.running import batch_of, format_in_folder


def render(
    context: typer.Context,
    models: options.Models,
    output: Annotated[str, Option("--output", "-o", metavar="OUT", help="An image file, or a folder for several.")],
    to: Annotated[
        str | None,
        Option(metavar="png|jpg|webp", callback=options.one_of(*PICTURE_FORMATS), help="The format, in a folder."),
    ] = None,
    size: options.Size = None,
    mode: options.Mode = None,
    frame: options.Frame = 0,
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
    depth: Annotated[bool, Option("--depth", help="Also write NAME.depth.npy, and a PNG of it.")] = False,
    ids: Annotated[bool, Option("--ids", help="Also write NAME.ids.npy, and a PNG of it.")] = False,
    normals: Annotated[bool, Option("--normals", help="Also write NAME.normals.npy, and a PNG of it.")] = False,
    texture_dirs: options.TextureDirs = None,
    limits: options.RaisedLimits = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = False,
) -> None:
    """Draw a picture of each model: framed, lit and antialiased, unless you say otherwise."""
    look, loading = options.look_of(context), options.loading(texture_dirs, limits)
    to = format_in_folder(models, output, to, default="png")
    measures = [name for name, wanted in (("depth", depth), ("ids", ids), ("normals", normals)) if wanted]
    with batch_of(jobs, scheduler, resume) as batch:
        batch.render(models, output, to, look=look, frame=frame, measures=measures, **loading)
