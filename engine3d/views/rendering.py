"""From a view's settings to a `Picture`."""

from functools import partial

from engine3d import checks
from engine3d.pipeline.picking import object_at
from engine3d.pipeline.render import Images, draw_color, draw_geometry
from engine3d.pipeline.snapshot import Snapshot, take_snapshot
from engine3d.scene.objects import T3DObject
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld
from engine3d.views.picture import Picture


def samples_for(antialias: bool | int) -> int:
    """Return the samples along a pixel's side."""
    if antialias not in (0, 1, 2, 4, 8):
        raise ValueError(f"antialias must be True, False, 1, 2, 4 or 8, not {antialias!r}")
    return 4 if antialias is True else int(antialias) or 1


def snapshot_of(world: TWorld, frame: float, lens: Projection, visibility: str) -> Snapshot:
    """Flatten a world for one picture."""
    checks.named("world", checks.instance_of(TWorld), world)
    return take_snapshot(world, frame, lens, z_sort=visibility == "z_sort")


def picture_of(snapshot: Snapshot, images: Images) -> Picture:
    """Wrap a snapshot's colour and alpha."""
    return Picture(images["color"], images["alpha"], snapshot.background is None, partial(draw_geometry, snapshot))


def take_picture(world: TWorld, frame: float, lens: Projection, visibility: str, antialias: bool | int) -> Picture:
    """Draw all of a world."""
    snapshot = snapshot_of(world, frame, lens, visibility)
    return picture_of(snapshot, draw_color(snapshot, samples_for(antialias)))


def pick(world: TWorld, frame: float, lens: Projection, visibility: str, column: int, row: int) -> T3DObject | None:
    """Return the object that a pixel shows."""
    return object_at(snapshot_of(world, frame, lens, visibility), column, row)
