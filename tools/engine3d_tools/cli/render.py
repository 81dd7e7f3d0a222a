"""`engine3d render`."""

from pathlib import Path
from typing import Any

from click import BadParameter, command, option

from engine3d_tools.batch.rendering import PICTURE_FORMATS
from engine3d_tools.cli import options, tracing
from engine3d_tools.cli.running import batch_of, format_in_folder
from engine3d_tools.staging.angles import SIDES, angles_of
from engine3d_tools.stills.files import Album


@command
@options.models
@option("--output", "-o", required=True, metavar="OUT", help="An image file, or a folder for several.")
@option(
    "--to",
    metavar="|".join(PICTURE_FORMATS),
    callback=options.one_of(*PICTURE_FORMATS),
    help="The format, in a folder.",
)
@options.frame
@option(
    "--views",
    metavar="N|LIST",
    help=f"N views round the model, or a list of {', '.join(SIDES)} and AZIMUTH:ELEVATION. "
    "Writes NAME.000.png and so on, and NAME.cameras.json.",
)
@option("--sheet", is_flag=True, help="Put the views side by side in one picture.")
@options.look
@tracing.settings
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
    views: str | None,
    sheet: bool,
    depth: bool,
    ids: bool,
    normals: bool,
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
    **fields: Any,
) -> None:
    """Draw a picture of each model: framed, lit and antialiased, unless you say otherwise.

    Each FILE is a model, or a folder to search for them.
    """
    loading, look = options.loading(fields), options.look_of(tracing.gathered(fields))
    try:
        Album(views=len(angles_of(views, look)), sheet=sheet)  # only to check them, so that a fault is wrong usage
    except ValueError as error:
        raise BadParameter(str(error), param_hint="--views") from None
    to = format_in_folder(models, output, to, default="png")
    tracing.check_output(look, f".{to}" if to else Path(output).suffix)
    measures = [name for name, wanted in (("depth", depth), ("ids", ids), ("normals", normals)) if wanted]
    with batch_of(jobs, scheduler, resume) as batch:
        batch.render(models, output, to, look=look, frame=frame, views=views, sheet=sheet, measures=measures, **loading)
