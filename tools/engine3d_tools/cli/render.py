"""`engine3d render`."""

from pathlib import Path
from typing import Any

from click import command, option

from engine3d_tools.batch.rendering import PICTURE_FORMATS
from engine3d_tools.cli import options
from engine3d_tools.cli.running import batch_of, format_in_folder


@command
@options.models
@option("--output", "-o", required=True, metavar="OUT", help="An image file, or a folder for several.")
@option("--to", metavar="png|jpg|webp", callback=options.one_of(*PICTURE_FORMATS), help="The format, in a folder.")
@options.frame
@options.look
@option("--depth", is_flag=True, help="Also write NAME.depth.npy, and a PNG of it.")
@option("--ids", is_flag=True, help="Also write NAME.ids.npy, and a PNG of it.")
@option("--normals", is_flag=True, help="Also write NAME.normals.npy, and a PNG of it.")
@options.reading
@options.batch
def render(
    models: list[Path],
    output: str,
    to: str | None,
    frame: float,
    depth: bool,
    ids: bool,
    normals: bool,
    animation: str | None,
    texture_dirs: tuple[Path, ...],
    limits: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
    **fields: Any,
) -> None:
    """Draw a picture of each model: framed, lit and antialiased, unless you say otherwise.

    Each FILE is a model, or a folder to search for them.
    """
    look, loading = options.look_of(fields), options.loading(animation, texture_dirs, limits)
    to = format_in_folder(models, output, to, default="png")
    measures = [name for name, wanted in (("depth", depth), ("ids", ids), ("normals", normals)) if wanted]
    with batch_of(jobs, scheduler, resume) as batch:
        batch.render(models, output, to, look=look, frame=frame, measures=measures, **loading)
