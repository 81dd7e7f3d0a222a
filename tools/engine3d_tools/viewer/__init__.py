"""One viewer with two screens: a window, and the terminal."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from engine3d import TCamera, TWorld, checks
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.state import Viewer

__all__ = ["DisplayError", "Exhibit", "Viewer", "present", "show"]

WINDOW_SIZE = (1024, 640)


class DisplayError(OSError):
    """No window can be opened."""


def show(
    world: TWorld,
    camera: TCamera | None = None,
    *,
    on_frame: Callable[[Viewer], object] | None = None,
    keys: Mapping[str, str] | None = None,
    frame: float | None = None,
    title: str | None = None,
    size: tuple[int, int] = WINDOW_SIZE,
    terminal: bool = False,
    ascii: bool = False,
) -> None:
    """Show a world in a window, or in the terminal, until the user quits.

    The view starts at `camera`, or frames the world. An animation plays, unless a `frame` is given. `on_frame` is
    called with the `Viewer` before each frame. `keys` takes keys away from the viewer for it, each group with a line
    for the help: `{"left right": "steer"}`.
    """
    checks.named("world", checks.instance_of(TWorld), world)
    checks.named("camera", checks.optional(checks.instance_of(TCamera)), camera)
    exhibit = Exhibit(world, title or world.name or "engine3d", camera, frame, on_frame, dict(keys or {}))
    present(Viewer(exhibit), TCamera(size=size).size, terminal, ascii)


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
