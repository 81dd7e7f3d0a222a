"""`engine3d demo`."""

from dataclasses import replace
from pathlib import Path

from click import BadParameter, argument, command, option

from engine3d import Film, TCamera
from engine3d_tools.cli import options
from engine3d_tools.cli.view import showing
from engine3d_tools.demos import DEMOS
from engine3d_tools.viewer import Exhibit, Viewer, present

_FILE_SIZE = (640, 400)
_STILLS = (".png", ".jpg", ".jpeg")


@command
@argument("name", default="orrery", metavar=f"[{'|'.join(DEMOS)}]", callback=options.one_of(*DEMOS))
@showing
@option(
    "--output",
    "-o",
    type=options.PATH,
    metavar="OUT",
    help="Write a .png or .jpg picture, or film a .gif, .webp, .mp4 or folder.",
)
@options.size
def demo(
    name: str, terminal: bool, ascii: bool, frame: float | None, output: Path | None, size: tuple[int, int] | None
) -> None:
    """Run a showpiece, by default orrery: in a window, in the terminal or to a file. Press h there for the keys."""
    if output is not None and (terminal or ascii):
        raise BadParameter("give a file or the terminal, not both", param_hint="--output")
    exhibit = replace(DEMOS[name](), frame=frame)
    if output is None:
        present(Viewer(exhibit), size, terminal, ascii)
    else:
        _record(exhibit, output, size or _FILE_SIZE)


def _record(exhibit: Exhibit, output: Path, size: tuple[int, int]) -> None:
    world = exhibit.world
    if output.suffix.lower() in _STILLS:
        frame = exhibit.frame or 0
        camera = exhibit.camera or TCamera.framing(world, frames=[frame], size=size)
        camera.replace(size=size).render(world, frame, antialias=True).save(output)
    else:
        Film(world, exhibit.camera, frames=None if exhibit.frame is None else [exhibit.frame], size=size).save(output)
