"""`engine3d view`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from click import command, option

from engine3d_tools.cli import options
from engine3d_tools.cli.messages import say
from engine3d_tools.viewer import Viewer, present
from engine3d_tools.viewer.exhibit import exhibit_file
from engine3d_tools.viewer.screens.cells import is_plain

showing = options.together(
    option("--terminal", is_flag=True, help="Draw in the terminal, as over SSH. Piped, print one frame."),
    option("--ascii", is_flag=True, help="Draw in the terminal, in plain ASCII."),
    option("--frame", type=float, metavar="N", help="Show this frame, paused."),
)


@command
@options.model
@showing
@options.view
@options.reading
def view(model: Path, terminal: bool, ascii: bool, frame: float | None, **fields: Any) -> None:
    """Look at a model in a window or in the terminal. Press h there for the keys."""
    loading, (look, _) = options.loading(fields), options.look_of(fields).with_files_read()
    if (terminal or ascii) and is_plain(ascii) and look.environment is None and look.background_blur is None:
        # Ten letters do not show the studio's soft shades. The densest is the brightest, so ink must be white.
        look = replace(look, classic=True, background="black")
    exhibit = exhibit_file(model, look, frame, **loading)
    for note in exhibit.notes:
        say(note)
    for_others = replace(look, camera=None, azimuth=None, elevation=None, mode=None, z_sort=False)
    for_others = replace(for_others, hide=(), only=(), show_hidden=())
    loading.update(animation=None, up=None)
    opener = partial(exhibit_file, look=for_others, **loading)
    present(Viewer(exhibit, opener), look.size, terminal, ascii)
