"""Some paths at the surface that they have hit."""

from engine3d.jit.functions import where
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.layout.paths import SCATTERED
from engine3d.pipeline.paths.groups import Group
from engine3d.pipeline.paths.media import boundary, no_boundary, transmittance
from engine3d.pipeline.paths.point import HitPoint

LEAST_RISE = 4e-6
"""The sine of the flattest angle at which a ray leaves a face. At less, float32 could send it under the face."""


class Vertices:
    """What looking for light and bouncing both go by."""

    def __init__(self, job: Struct, wave: Struct, surface: Struct, group: Group, finish: str) -> None:
        self.job, self.wave, self.surface, self.group = job, wave, surface, group
        self.path, self.hit = path, hit = group.path, group.hit
        self.point = HitPoint(job, surface, hit, -path.direction)
        self.is_scattered = group.has(SCATTERED)
        self.is_early = ~self.is_scattered & (wave.bounce < 2)
        self.throughput = path.throughput * transmittance(job, path, hit.distance)
        material = self.point.material
        self.beyond = boundary(job, path, hit, material) if finish == "layered" else no_boundary(path, material)

    def brought(self, radiance: Vector, crosses: Lanes | bool = False) -> Vector:
        """Return what reaches the eye of some light here, or beyond the face. It thins out as it leaves glass."""
        return as_vector(self.throughput * radiance * (1 / where(crosses, self.beyond.ior, self.path.ior) ** 2))
