"""A world at one frame, seen through one lens, as arrays that no later change to the world can reach."""

import copy
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Floats, Vec3
from engine3d.pipeline.flatten.draws import DrawList
from engine3d.pipeline.flatten.lights import light_table
from engine3d.scene.background import Background
from engine3d.scene.effect import Effect
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld

_draw_lists: WeakKeyDictionary[TWorld, dict[bool, DrawList]] = WeakKeyDictionary()


@dataclass(eq=False, slots=True)
class Snapshot:
    """All that it takes to draw one picture."""

    draw_list: DrawList
    draws: NDArray[Any]
    """Those of the list that show at this frame."""
    matrices: Floats
    lens: Projection
    frame: float
    ambient: Vec3
    lights: NDArray[Any]
    directional_lights: int
    depth_range: tuple[float, float]
    background: Background
    backdrop: Effect | None


def take_snapshot(world: TWorld, frame: float, lens: Projection, z_sort: bool) -> Snapshot:
    """Flatten a world. What has not changed since the last time is not done again."""
    pose = world.pose(frame)
    lists = _draw_lists.get(world) or _draw_lists.setdefault(world, {})
    draw_list = lists[z_sort] = DrawList.of(pose.hierarchy, z_sort, lists.get(z_sort))
    draws = draw_list.draws
    if pose.hierarchy.has_paths and not (shown := pose.visible[draw_list.object_rows]).all():
        draws = draws[shown]
    lights, directional_lights = light_table(world, frame, lens)
    return Snapshot(
        draw_list=draw_list,
        draws=draws,
        matrices=pose.world_from_mesh,
        lens=lens,
        frame=frame,
        ambient=world.ambient,
        lights=lights,
        directional_lights=directional_lights,
        depth_range=_depth_range(draws, pose.world_from_mesh, lens) if draw_list.reads_closeness else (0.0, 1.0),
        background=world.background,
        backdrop=world.backdrop and copy.copy(world.backdrop),
    )


def _depth_range(draws: NDArray[Any], matrices: Floats, lens: Projection) -> tuple[float, float]:
    """Return the depths of the front and the back of the boxes round all that is drawn, within the lens's range."""
    if np.isfinite(lens.far):
        return lens.near, lens.far
    rows = np.array(lens.axes[2]) @ matrices[draws["object"], :3]
    middle = (
        (rows[:, :3] * (draws["origin"] + draws["centre"])).sum(axis=1) + rows[:, 3] - np.dot(lens.axes[2], lens.eye)
    )
    radius = (np.abs(rows[:, :3]) * draws["half_size"]).sum(axis=1)
    near = max((middle - radius).min(initial=1e30), lens.near)
    return near, max((middle + radius).max(initial=0), near * 1.01)
