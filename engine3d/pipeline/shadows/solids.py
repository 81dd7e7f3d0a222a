"""The kernel that tells which shapes are closed and face outwards, so that their backs add nothing to a picture."""

from engine3d.jit.control import Variable, continue_if, loop, when
from engine3d.jit.functions import cross, dot, maximum, minimum, nearest_int, where
from engine3d.jit.lanes import Lanes, lane_numbers
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import FACES
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.projecting import corner_indices, gather_attribute
from engine3d.pipeline.tasks import claimed

_STEPS = 1 << 21  # from a shape's centre to its side. Points that are nearer than one count as the same
_LEAST_VOLUME = 1e-4  # as a share of what was added up for it


def hide_backs_of_solids(job: Struct) -> None:
    """Hide the backs in the draws of solids. A two-sided one may have parts inside out that nobody has seen."""
    for task in claimed(job.tasks):
        draw = job.draws[task]
        continue_if((draw.surface.two_sided & ~job.two_sided_too != 0) | (draw.needs & NEEDS["holes"] != 0))
        continue_if(draw.surface.primitive != FACES)
        with when(draw.shape.closedness == 0):  # threads that meet here write the same
            draw.shape.closedness = where(_is_solid(draw), 1, -1)
        draw.shows_backs = where(draw.shape.closedness > 0, -1, draw.shows_backs)


def _is_solid(draw: Struct) -> Lanes:
    """In a closed surface, each edge is walked as often one way as the other. So a hash of the edges that changes its
    sign with their direction adds up to 0, and no edge need be looked up."""
    shape, scale, sums = draw.shape, 1 / maximum(*draw.half_size.vector(), 1e-30), Variable((0, 0.0, 0.0))
    for start in loop(0, shape.face_count, WIDTH):
        faces = [minimum(start + lane, shape.face_count - 1) for lane in range(WIDTH)]
        points = [
            (Vector(*gather_attribute(shape, "position", vertices)) - draw.centre.vector()) * scale
            for vertices in corner_indices(shape, faces)
        ]
        a, b, c = map(_hashes, points)
        edges = a[0] * (b[1] - c[1]) + b[0] * (c[1] - a[1]) + c[0] * (a[1] - b[1])
        volume = dot(points[0], cross(points[1] - points[0], points[2] - points[0]))
        own = where(lane_numbers() < shape.face_count - start, (edges, volume, abs(volume)), (0, 0.0, 0.0))
        sums.value = tuple(total + part for total, part in zip(sums.value, own, strict=True))
    edges, volume, size = (total.total() for total in sums.value)
    is_solid: Lanes = (edges == 0) & (volume > _LEAST_VOLUME * size)
    return is_solid


def _hashes(point: Vector) -> tuple[Lanes, Lanes]:
    x, y, z = (nearest_int(part * _STEPS) for part in point)
    first = _mixed(_mixed(_mixed(x) + y) + z)
    return first, _mixed(first)


def _mixed(number: Lanes) -> Lanes:
    product: Lanes = (number ^ number >> 15 & 0x1FFFF) * 0x2C1B3C6D + 1
    return product
