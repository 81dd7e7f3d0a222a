"""`engine3d convert`."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from click import BadParameter, argument, command, option

from engine3d_formats import suffixes, written_suffixes
from engine3d_formats.table import writer_for
from engine3d_tools.batch.batch import format_name
from engine3d_tools.cli import options
from engine3d_tools.cli.running import batch_of, format_in_folder

_FLAGS = {"": True, "yes": True, "true": True, "no": False, "false": False}


@command
@argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@option("--output", "-o", metavar="OUT", help="A file, or a folder.")
@option("--to", metavar="FORMAT", help="The format, in a folder.")
@option("--frame", type=float, metavar="N", help="The frame of a still format, or of poses in 3DS; 0 by default.")
@option(
    "--option",
    "-O",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    help="An option of the format written. 3DT: fixed=16.16|23.9. "
    "DXF: entity=3dface|polyface|mesh, version=R12...R2018, binary. STL: annotations.",
)
@options.selection
@options.reading
@options.batch
def convert(
    files: Sequence[Path],
    output: str | None,
    to: str | None,
    frame: float | None,
    settings: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
    **fields: Any,
) -> None:
    """Convert models to another format, and say what it cannot keep.

    FILE... is IN OUT; or, with -o, models and folders of them.
    """
    if output is None:
        if len(files) != 2 or to:
            raise BadParameter("give IN OUT, or FILE... --to FORMAT -o DIR")
        files, output = options.expanded(files[:1]), str(files[1])
        if Path(output).is_file() and Path(output).suffix.lower() == files[0].suffix.lower():
            # This is what `convert *.3ds` becomes in a folder with two of them.
            raise ValueError(f"{output} looks like an input, and is not overwritten; name an output with -o")
    else:
        files = options.expanded(files)
    if to is not None and (to := format_name(to)) not in suffixes():
        raise BadParameter(f"{to!r} is not one of {', '.join(written_suffixes())}", param_hint="--to")
    to = format_in_folder(files, output, to, default=None)
    own = _own_options(settings, Path(f"model.{to}" if to else output))
    loading = options.loading(fields)
    with batch_of(jobs, scheduler, resume) as batch:
        batch.convert(files, output, to, frame=frame, options=own, **fields, **loading)


def _own_options(pairs: Sequence[str], file: Path) -> dict[str, Any]:
    """Return the keywords for a format's writer, whose signature says which it has."""
    _, _, *parameters = inspect.signature(writer_for(file)).parameters.values()
    defaults = {parameter.name: parameter.default for parameter in parameters}
    return {
        name: _FLAGS.get(value.lower(), value) if isinstance(defaults[name], bool) else value
        for name, value in options.settings_of(pairs, defaults, "--option").items()
    }
