"""A world at one frame, seen through one lens, as arrays that no later change to the world can reach."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats, Ints, Vec3
from engine3d.pipeline.flatten.draws import DrawList
from engine3d.pipeline.flatten.lights import light_table
from engine3d.pipeline.flatten.shapes import Shape
from engine3d.pipeline.flatten.surfaces import Surface
from engine3d.pipeline.layout import SURFACE
from engine3d.pipeline.shade.program import program_for
from engine3d.scene.background import Background
from engine3d.scene.effect import Effect
from engine3d.scene.posing import Hierarchy
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld


class Scene:
    """A draw list, joined to the programs that shade its surfaces."""

    def __init__(self, draw_list: DrawList, z_sort: bool) -> None:
        self.draw_list, self.z_sort = draw_list, z_sort
        self._alive: list[object] = []
        self._programs = [program_for(surface.variant, False) for surface in draw_list.surfaces]
        self.asked = frozenset[str]().union(*(program.asked for program in self._programs))
        self.surfaces = self._surface_table(measuring=False)

        draws, blends = draw_list.draws, self.surfaces["blends"] != 0
        # Where see-through faces coincide, their order decides the colour; it must not be the order of adding.
        glass = draws[blends[draws["surface"]]]
        order = np.lexsort((_ranks(draw_list.shapes, glass["shape"]), _ranks(draw_list.surfaces, glass["surface"])))
        self.draws = draws = np.concatenate([draws[~blends[draws["surface"]]], glass[order]])
        blended = blends[draws["surface"]]
        painted = z_sort & (draws["z_buffer"] == 0) & ~blended
        shapes = draw_list.shape_table[["face_count", "cluster_count"]][draws["shape"]]
        self.most_patches = int(np.where(painted, shapes["face_count"], shapes["cluster_count"]).sum())
        self.objects = draws["object"].astype(np.intp)

    @cached_property
    def measuring_surfaces(self) -> NDArray[Any]:
        """The surfaces again, with the programs that write depth, ids and normals."""
        return self._surface_table(measuring=True)

    def _surface_table(self, measuring: bool) -> NDArray[Any]:
        rows = [
            surface.fields(
                program_for(surface.variant, measuring).address,
                program.blends,
                "environment" in program.asked,
                self._alive,
            )
            for surface, program in zip(self.draw_list.surfaces, self._programs, strict=True)
        ]
        return np.array(rows, SURFACE)


def _ranks(items: Sequence[Shape | Surface], indices: Ints) -> list[int]:
    """Return, for each index, its item's place in an order that goes by looks alone."""
    ordered = sorted(set(indices.tolist()), key=lambda index: items[index].rank())
    places = {index: place for place, index in enumerate(ordered)}
    return [places[index] for index in indices.tolist()]


_scenes: WeakKeyDictionary[Hierarchy, dict[bool, Scene]] = WeakKeyDictionary()


@dataclass(eq=False, slots=True)
class Snapshot:
    """All that it takes to draw one picture."""

    scene: Scene
    draws: NDArray[Any]
    matrices: Floats
    animated: Bools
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
    scenes = _scenes.get(pose.hierarchy) or _scenes.setdefault(pose.hierarchy, {})
    scene = scenes.get(z_sort)
    if scene is None or not scene.draw_list.up_to_date():
        scene = scenes[z_sort] = Scene(DrawList(pose.hierarchy.objects, z_sort), z_sort)
    draws = scene.draws[pose.visible[scene.objects]] if pose.hierarchy.has_paths else scene.draws
    return Snapshot(
        scene,
        draws,
        pose.world_from_mesh,
        pose.hierarchy.animated,
        lens,
        frame,
        world.ambient,
        *light_table(world, frame, lens),
        _depth_range(scene, draws, pose.world_from_mesh, lens) if "closeness" in scene.asked else (0.0, 1.0),
        world.background,
        world.backdrop and copy.copy(world.backdrop),
    )


def _depth_range(scene: Scene, draws: NDArray[Any], matrices: Floats, lens: Projection) -> tuple[float, float]:
    """Return the depths of the front and the back of the boxes round all that is drawn, within the lens's range."""
    shapes, rows = scene.draw_list.shape_table[draws["shape"]], np.array(lens.axes[2]) @ matrices[draws["object"], :3]
    middle = (
        (rows[:, :3] * (shapes["origin"] + shapes["centre"])).sum(axis=1) + rows[:, 3] - np.dot(lens.axes[2], lens.eye)
    )
    swing = (np.abs(rows[:, :3]) * shapes["half_size"]).sum(axis=1)
    if np.isfinite(lens.far):
        return lens.near, lens.far
    near = max((middle - swing).min(initial=1e30), lens.near)
    return near, max((middle + swing).max(initial=0), near * 1.01)
