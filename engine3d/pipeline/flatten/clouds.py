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
_FLAT, _ROUGH = 0.88, 0.75  # flatness. Among nearest neighbours, foliage has about 0.6 and a volume 0.5
# Strides, each with the flatness that it asks for. Noise, or a scanner's lines, may hide a surface from all but the
# farther neighbours. A sparse scan of a detailed shape is nowhere quite flat.
_TRIALS = (1, _FLAT), (4, _FLAT), (16, _FLAT), (64, _FLAT), (1, _ROUGH)
_LEAST_SURFACE = 0.4  # of the clusters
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
    largest = _LARGEST_IN_A_SURFACE * extent
    if (trial := next((each for each in _TRIALS if _is_surface(job, clusters, *each, largest)), None)) is None:
        return loose
    stride, flatness = trial
    found = _measure(job, clusters, 1, stride, gives_normals=mesh.normals is None)
    closing, is_flat = _CLOSING * found["spacing"], found["flatness"] > flatness
    # The far reaches of a scan may grow until they close; but not foliage, nor strays, whose neighbours are denser.
    usual = max(np.median(closing[is_flat]), loose)
    nearby = np.median(sliding_window_view(np.pad(closing, _NEARBY, "reflect"), 2 * _NEARBY + 1), axis=1)
    most = np.where(is_flat, np.maximum(1.5 * nearby, usual), usual)
    return np.where(closing > 0, closing, usual).clip(max=most.clip(max=largest))


def _is_surface(job: Instance, clusters: int, stride: int, flatness: float, largest: float) -> bool:
    """Tell whether much of a sample of the cloud lies flat at a stride, and close enough to be closed."""
    if clusters < 4 * stride:
        return False
    found = _measure(job, clusters, 1 + clusters // _SAMPLED_CLUSTERS, stride, gives_normals=False)
    return bool(np.mean((found["flatness"] > flatness) & (_CLOSING * found["spacing"] < largest)) > _LEAST_SURFACE)


def _measure(job: Instance, clusters: int, step: int, stride: int, gives_normals: bool) -> NDArray[Any]:
    found = np.empty(-(-clusters // step), NEIGHBOURHOOD)
    job.fill(neighbourhoods=found, step=step, stride=stride, gives_normals=gives_normals)
    run_tasks("cloud", job, -(-len(found) // MEASURED_AT_ONCE), len(found) * _FOR_A_CLUSTER)
    return found


def _floats(span: np.void, memory: Room) -> Floats:
    """Return a span that lies in some memory as an array."""
    block = memory[0]
    return np.frombuffer(block, np.float32, int(span["length"]), int(span["address"]) - block.ctypes.data)
