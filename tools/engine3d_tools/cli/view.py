"""`engine3d view`."""

from functools import partial
from typing import Annotated

from typer import Context, Option

from engine3d_tools.cli import options
from engine3d_tools.cli.messages import say
from engine3d_tools.staging import Look
from engine3d_tools.viewer import Viewer, present
from engine3d_tools.viewer.exhibit import exhibit_file

InTerminal = Annotated[bool, Option("--terminal", help="Draw in the terminal, as over SSH. Piped, print one frame.")]
Ascii = Annotated[bool, Option("--ascii", help="Draw in the terminal, in plain ASCII.")]
PausedAt = Annotated[float | None, Option("--frame", metavar="N", help="Show this frame, paused.")]


def view(
    context: Context,
    file: options.Model,
    terminal: InTerminal = False,
    ascii: Ascii = False,
    size: options.Size = None,
    frame: PausedAt = None,
    camera: options.Camera = None,
    azimuth: options.Azimuth = None,
    elevation: options.Elevation = None,
    mode: options.Mode = None,
    z_sort: options.ZSort = False,
    background: options.Background = None,
    lights: options.Lights = "auto",
    texture_dirs: options.TextureDirs = None,
    limits: options.RaisedLimits = None,
) -> None:
    """Look at a model in a window or in the terminal. Press h there for the keys."""
    look, loading = options.look_of(context), options.loading(texture_dirs, limits)
    exhibit = exhibit_file(file, look, frame, **loading)
    for note in exhibit.notes:
        say(note)
    opener = partial(exhibit_file, look=Look(background=background, lights=lights), **loading)
    present(Viewer(exhibit, opener), size, terminal, ascii)
