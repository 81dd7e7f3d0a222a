"""The kernel that sounds out which solid glass the eye is in."""

import math

from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct, constant_array, fill
from engine3d.jit.vectors import as_vector
from engine3d.pipeline.layout.rays import ABOVE_ALL, IS_MEDIUM
from engine3d.pipeline.paths.crossing import left_medium
from engine3d.pipeline.paths.traversal import cast_rays

_AXES = [(0.36, 0.48, 0.8), (0.8, -0.6, 0.0), (0.48, 0.64, -0.6)]  # askew, to miss the edges of boxes


def sound_media(job: Struct) -> None:
    """Cast a ray each way along three axes, and note the medium that each leaves first, or 0 if it only enters one."""
    directions = constant_array("f4", [sign * part for axis in _AXES for sign in (1, -1) for part in axis])

    def aim(walker: Struct) -> None:
        ray = walker.ray
        fill(ray, origin=as_vector(0.0), direction=directions.vector(3 * walker.item), far=math.inf)
        fill(ray, needs=IS_MEDIUM, culls=0, in_order=IS_MEDIUM)
        fill(ray, passed=0.0, passed_priority=ABOVE_ALL, passed_tolerance=0.0)
        fill(ray.leaves, instance=-1, face=0)

    def note(walker: Struct) -> Lanes:
        job.keys[walker.item] = left_medium(walker.ray)
        return lanes(False)

    cast_rays(job.scene, job.walkers, job.keys.length, aim, note)
