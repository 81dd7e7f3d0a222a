"""Giving a cloud the sizes and the normals that it lacks, by how its points lie.

The points of a scan close up into a surface, and are lit as one. Those of a volume or a curve stay separate balls.
"""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from engine3d.jit.instances import Instance, Room
from engine3d.maths.arrays import Floats
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout import CLUSTER_FACES
from engine3d.pipeline.layout.clouds import CLOUD_JOB, MEASURED_AT_ONCE, NEIGHBOURHOOD
from engine3d.scene.balls import extent_of
from engine3d.scene.mesh import Mesh

_CLOSING = 2.5  # diameter over spacing. Discs that large, strewn at random, cover 99% of a surface
_LARGEST_BALL, _LARGEST_IN_A_SURFACE = 0.03, 0.07  # of the cloud's extent
_LOOSE = 0.8  # of the extent, over the root of the count: such balls cover the same share of a picture, however many
_STRIDES = (1, 4, 16, 64)  # noise, or a scanner's lines, may hide a surface from all but the farther neighbours
_FLAT = 0.88
_NEARBY = 4  # clusters on each side, in the tree's order
_SAMPLED_CLUSTERS = 64
_FOR_A_CLUSTER = 2.0  # microseconds


def finish_cloud(mesh: Mesh, shape: NDArray[Any], memory: Room) -> float:
    """Fill in a `SHAPE`'s `cluster_sizes`, and its normals if they are to be estimated. Return the largest size."""
    sizes = _floats(shape["cluster_sizes"][0], memory)[: shape["cluster_count"][0]]
    if mesh.sizes is None:
        sizes[:] = _estimated_sizes(mesh, shape, memory)
    else:
        own = _floats(shape["vertices"]["size"][0], memory)
        sizes[:] = np.maximum.reduceat(own, np.arange(len(sizes)) * CLUSTER_FACES)
    return float(sizes.max())


def _estimated_sizes(mesh: Mesh, shape: NDArray[Any], memory: Room) -> Floats | float:
    extent = extent_of(mesh)
    loose = extent * min(_LOOSE / math.sqrt(len(mesh.points)), _LARGEST_BALL)
    job = Instance(CLOUD_JOB, shape=shape)
    job.hold(memory)
    clusters = int(shape["cluster_count"][0])
    if (stride := _stride_of_surface(job, clusters, _LARGEST_IN_A_SURFACE * extent)) is None:
        return loose
    found = _measure(job, clusters, 1, stride, gives_normals=mesh.normals is None)
    closing, is_flat = _CLOSING * found["spacing"], found["flatness"] > _FLAT
    # The far reaches of a scan may grow until they close; but not foliage, nor strays, whose neighbours are denser.
    usual = max(np.median(closing[is_flat]), loose)
    nearby = np.median(sliding_window_view(np.pad(closing, _NEARBY, "reflect"), 2 * _NEARBY + 1), axis=1)
    most = np.where(is_flat, np.maximum(1.5 * nearby, usual), usual)
    return np.where(closing > 0, closing, usual).clip(max=most.clip(max=_LARGEST_IN_A_SURFACE * extent))


def _stride_of_surface(job: Instance, clusters: int, largest: float) -> int | None:
    """Return the least stride at which much of a sample of the cloud lies flat, and close enough to be closed."""
    for stride in _STRIDES:
        if clusters < 4 * stride:
            break
        found = _measure(job, clusters, 1 + clusters // _SAMPLED_CLUSTERS, stride, gives_normals=False)
        if np.mean((found["flatness"] > _FLAT) & (_CLOSING * found["spacing"] < largest)) > 0.4:
            return stride
    return None


def _measure(job: Instance, clusters: int, step: int, stride: int, gives_normals: bool) -> NDArray[Any]:
    found = np.empty(-(-clusters // step), NEIGHBOURHOOD)
    job.fill(neighbourhoods=found, step=step, stride=stride, gives_normals=gives_normals)
    run_tasks("cloud", job, -(-len(found) // MEASURED_AT_ONCE), len(found) * _FOR_A_CLUSTER)
    return found


def _floats(span: np.void, memory: Room) -> Floats:
    """Return a span that lies in some memory as an array."""
    block = memory[0]
    return np.frombuffer(block, np.float32, int(span["length"]), int(span["address"]) - block.ctypes.data)
