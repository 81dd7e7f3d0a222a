"""`engine3d view`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from click import command, option

from engine3d_tools.cli import options, tracing
from engine3d_tools.cli.messages import say
from engine3d_tools.viewer import Viewer, present
from engine3d_tools.viewer.exhibit import exhibit_file
from engine3d_tools.viewer.playlist import Playlist, models_among
from engine3d_tools.viewer.screens.cells import is_plain

showing = options.together(
    option("--terminal", is_flag=True, help="Draw in the terminal, as over SSH. Piped, print one frame."),
    option("--ascii", is_flag=True, help="Draw in the terminal, in plain ASCII."),
    option("--frame", type=float, metavar="N", help="Show this frame, paused."),
)


@command
@options.models
@showing
@options.view
@tracing.settings
@options.reading
def view(models: list[Path], terminal: bool, ascii: bool, frame: float | None, **fields: Any) -> None:
    """Look at models, or at those in a folder, in a window or in the terminal. Press h there for the keys."""
    loading, (look, _) = options.loading(fields), options.look_of(tracing.gathered(fields)).with_files_read()
    if (terminal or ascii) and is_plain(ascii) and look.environment is None and look.background_blur is None:
        # Ten letters do not show the studio's soft shades. The densest is the brightest, so ink must be white.
        look = replace(look, classic=True, background="black")
    complaints: list[str] = []
    files = models_among(models, complaints.append)
    playlist = Playlist(files, partial(exhibit_file, look=look, frame=frame, among_many=len(files) > 1, **loading))
    exhibit = playlist.open(0, 1, complaints.append)
    for complaint in complaints if exhibit else complaints[:-1]:
        say(complaint)
    if exhibit is None:
        raise ValueError(complaints[-1])
    for note in exhibit.notes:
        say(note)
    for_others = replace(look, camera=None, azimuth=None, elevation=None, mode=None, z_sort=False)
    for_others = replace(for_others, hide=(), only=(), show_hidden=())
    loading.update(animation=None, up=None)
    opener = partial(exhibit_file, look=for_others, **loading)
    present(Viewer(exhibit, opener, playlist), look.size, terminal, ascii)
