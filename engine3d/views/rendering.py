"""From a view's settings to a `Picture`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from engine3d import checks
from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline import passes
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS
from engine3d.pipeline.picking import object_at, seen_among, solids_in
from engine3d.pipeline.render import Images
from engine3d.pipeline.snapshot import Request, Snapshot, take_snapshot
from engine3d.pipeline.timing import Stopwatch
from engine3d.scene.objects import T3DObject
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld
from engine3d.views.geometry import Geometry, expected_geometry
from engine3d.views.picture import Picture


def samples_for(antialias: bool | int) -> int:
    """Return the samples along a pixel's side."""
    if antialias not in (0, 1, 2, 4, 8):
        raise ValueError(f"antialias must be True, False, 1, 2, 4 or 8, not {antialias!r}")
    return 4 if antialias is True else int(antialias) or 1


def take_picture(
    world: TWorld,
    frame: float,
    lens: Projection,
    visibility: str,
    antialias: bool | int,
    shadows: bool | None,
    occlusion: bool,
    draw: Callable[[Snapshot, int, list[str], Stopwatch], Images] = passes.draw,
) -> Picture:
    """Draw a world."""
    watch, samples = Stopwatch(), samples_for(antialias)
    shadows = None if shadows is None else checks.named("shadows", checks.flag, shadows)
    request = Request(visibility == "z_sort", shadows, checks.named("occlusion", checks.flag, occlusion))
    snapshot = _snapshot_of(world, frame, lens, request)
    watch.lap("flatten")
    images = draw(snapshot, samples, [*COLOR_OUTPUTS, *expected_geometry(snapshot, samples)], watch)
    return finished_picture(world, snapshot, images, watch)


def finished_picture(
    world: TWorld, snapshot: Snapshot, images: Images, watch: Stopwatch, samples: int | None = None
) -> Picture:
    """Return the picture of a snapshot's images, with the world's overlays painted on."""
    color, alpha, linear = images.pop("color"), images.pop("alpha"), images.pop("linear", None)
    if world.objects.overlays:
        from engine3d.overlay import draw_overlays  # most pictures do without

        draw_overlays(world, snapshot.frame, snapshot.lens, color, alpha, partial(solids_in, snapshot))
    watch.stop()
    return Picture(color, alpha, snapshot.background is None, Geometry(snapshot, images), watch, linear, samples)


def pick(world: TWorld, frame: float, lens: Projection, visibility: str, column: int, row: int) -> T3DObject | None:
    """Return the object that a pixel shows."""
    return object_at(_snapshot_of(world, frame, lens, Request(visibility == "z_sort")), column, row)


def depths_and_rows(
    world: TWorld, frame: float, lens: Projection, visibility: str, only: Iterable[T3DObject] | None = None
) -> tuple[Floats, Ints]:
    """Return each pixel's depth, and its object's row or -1. With `only`, no other object is there, nor a backdrop."""
    snapshot = _snapshot_of(world, frame, lens, Request(visibility == "z_sort"))
    if only is None:
        return seen_among(snapshot, np.ones(len(snapshot.draws), bool))
    rows = [*map(world.objects.row_of, only)]
    return seen_among(replace(snapshot, backdrop=None), np.isin(snapshot.draws["object"], rows))


def _snapshot_of(world: TWorld, frame: float, lens: Projection, request: Request) -> Snapshot:
    checks.named("world", checks.instance_of(TWorld), world)
    return take_snapshot(world, frame, lens, request)
