"""One viewer with three screens: a window, the terminal and a notebook."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from engine3d import FormatWarning, TCamera, TWorld
from engine3d.progress import notebook_shell
from engine3d_tools.stills.subjects import parted
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.state import Viewer
from engine3d_tools.viewer.things import exhibit_of, titled
from engine3d_tools.viewer.viewing import Viewing

__all__ = ["DisplayError", "Exhibit", "Viewer", "Viewing", "present", "show"]

WINDOW_SIZE = (1024, 640)


class DisplayError(OSError):
    """No window can be opened."""


def show(
    world: object,
    camera: TCamera | str | None = None,
    *,
    on_frame: Callable[[Viewer], object] | None = None,
    keys: Mapping[str, str] | None = None,
    frame: float | None = None,
    title: str | None = None,
    size: tuple[int, int] | None = None,
    terminal: bool = False,
    ascii: bool = False,
    window: bool = False,
    studio: bool | None = None,
    **options: Any,
) -> Viewing:
    """Show a world, or anything else that `render` takes, with its `options`.

    In a notebook this returns at once, unless `window` or `terminal` asks for those; they run until the user quits.
    The view starts at `camera`, or frames the world. An animation plays, unless a `frame` is given. `on_frame` is
    called with the `Viewer` before each frame. `keys` takes keys away from the viewer for it, each group with a line
    for the help: `{"left right": "steer"}`.

    `studio` chooses between the look of `render` and the world as it is. By default a `TWorld` is drawn as it is if
    there is an `on_frame`, or neither a notebook nor `options`. Without `on_frame`, the studio is given to a copy.
    """
    if window and (terminal or ascii):
        raise ValueError("give window or terminal, not both")
    shell = None if window or terminal or ascii else notebook_shell()
    size = None if size is None else TCamera(size=size).size
    look, loading = parted(options | {"camera": camera, "size": size}, show)
    is_world = isinstance(world, TWorld)
    if studio is None:
        studio = not is_world or (on_frame is None and bool(shell or options))
    live = is_world and (on_frame is not None or not (studio or shell or loading))
    exhibit, originals = exhibit_of(world, look, loading, frame, studio, live)
    for note in () if "report" in loading else exhibit.notes:
        warnings.warn(note, FormatWarning, stacklevel=2)
    if on_frame is not None:  # it may hold the world's objects, so no file is read again
        exhibit = replace(exhibit, on_frame=on_frame, stamps={}, reread=None)
    viewer = Viewer(titled(replace(exhibit, keys=dict(keys or {})), title or exhibit.title))
    if shell:
        from engine3d_tools.viewer.screens.notebook.cell import CellViewing

        return CellViewing(viewer, originals, size, shell)
    viewing = Viewing(viewer, originals)
    try:
        present(viewer, size, terminal, ascii)
    finally:
        viewing.close()
    return viewing


def present(viewer: Viewer, size: tuple[int, int] | None, terminal: bool, ascii: bool) -> None:
    """Run a viewer on a screen until it closes."""
    try:
        if terminal or ascii:
            from engine3d_tools.viewer.screens.terminal import run_in_terminal

            viewer.warm_up()
            run_in_terminal(viewer, ascii)
        else:
            with _needing_a_display():
                from engine3d_tools.viewer.screens.window import ViewerWindow
            viewer.warm_up()
            with _needing_a_display():
                window = ViewerWindow(viewer, size or WINDOW_SIZE)
            window.run()
    finally:
        viewer.close()


@contextmanager
def _needing_a_display() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # pyglet fails in its own way for each missing piece, some of them on import
        raise DisplayError(
            f"cannot open a window, which needs a display and OpenGL 3.3 ({str(error) or type(error).__name__}); "
            "use --terminal (terminal=True in Python), or `engine3d render` for a picture"
        ) from error
