"""Building trees of boxes: one for each shape, which is kept, and one over a picture's instances."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance, aligned_zeros
from engine3d.jit.memory import span_item
from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.trees import (
    BOX,
    END,
    FACES_AT_ONCE,
    FACES_JOB,
    LEAST_PUT_OFF,
    LEAVES_AT_ONCE,
    MARK,
    PACK,
    PACKED,
    PADDING,
    RANGE,
    SCENE_TREE,
    SHAPE_TREE,
    TreeKind,
)

_FACES_IN_A_BATCH = 1 << 22  # a batch ends with the shape that takes it past this, which bounds the scratch memory
_FOR_A_BOX, _FOR_A_LEVEL = 0.01, 0.05  # microseconds


class Tree(NamedTuple):
    """That of a shape. Those that were built together share their arrays."""

    nodes: NDArray[Any]
    packs: NDArray[Any]
    root: int
    scale: float


def scales_for(reaches: Floats) -> Floats:
    """Return the powers of two that bring coordinates of up to some sizes within 1."""
    return np.ldexp(1.0, -np.frexp(np.clip(reaches, 1e-36, 1e300))[1])


def shape_trees(draws: NDArray[Any]) -> list[Tree]:
    """Return a tree for the shape of each draw."""
    counts = draws["face_count"].astype(np.int64)
    batches = (counts.cumsum() - counts) // _FACES_IN_A_BATCH
    return [tree for batch in np.unique(batches) for tree in _shape_trees(draws[batches == batch])]


def _shape_trees(draws: NDArray[Any]) -> list[Tree]:
    shapes, starts = np.empty(len(draws), span_item(FACES_JOB["shapes"])), np.zeros(len(draws) + 1, np.int64)
    shapes["shape"] = draws["shape"]
    shapes["scale"] = scales_for((np.abs(draws["centre"], dtype=float) + draws["half_size"]).max(axis=1))
    boxes = np.empty(draws["face_count"].cumsum(out=starts[1:])[-1], BOX)
    job = Instance(FACES_JOB, shapes=shapes, starts=starts, boxes=boxes)
    run_tasks("face boxing", job, -(-len(boxes) // FACES_AT_ONCE), len(boxes) * _FOR_A_BOX)
    nodes, leaves, roots = _build(boxes, starts, SHAPE_TREE)
    job.fill(leaves=leaves, packs=(packs := aligned_zeros(len(leaves) // PACKED, PACK)))
    run_tasks("face packing", job, -(-len(packs) // LEAVES_AT_ONCE), len(boxes) * _FOR_A_BOX)
    return [Tree(nodes, packs, *own) for own in zip(roots.tolist(), shapes["scale"].tolist(), strict=True)]


def instance_tree(low: Floats, high: Floats) -> dict[str, Any]:
    """Return the fields that a `SCENE` has for the tree over some boxes."""
    if not len(low):
        return {"root": END}
    reaches, boxes = np.maximum(-low, high).max(axis=1, keepdims=True), np.zeros(len(low), BOX)
    scale = scales_for(reaches.max())
    boxes["low"], boxes["high"] = (low - reaches * PADDING) * scale, (high + reaches * PADDING) * scale
    boxes["number"] = np.arange(len(boxes)) | MARK
    nodes, _, (root,) = _build(boxes, np.array([0, len(boxes)]), SCENE_TREE)
    return {"nodes": nodes, "root": root, "scale": scale, "unit": 1 / scale}


def _build(boxes: NDArray[Any], starts: Ints, kind: TreeKind) -> tuple[NDArray[Any], Ints, Ints]:
    """Return the nodes, the leaves and the roots of a tree over each run of boxes. The first nodes hold the roots."""
    ranges, holders = np.zeros(count := len(starts) - 1, RANGE), -(-count // kind.branches)
    ranges["first"], ranges["end"], ranges["slot"] = starts[:-1], starts[1:], np.arange(count)
    # Most of this room is never touched, and so costs nothing.
    most_nodes = holders + 2 * len(boxes) // 3 + count  # with leaves in pairs, and full nodes above those
    nodes, leaves = np.empty(most_nodes, kind.node), np.empty(kind.leaf_size * len(boxes), np.int32)
    job = Instance(kind.job, boxes=boxes.view(np.float32), nodes=nodes, leaves=leaves)
    job.fill(counts={"nodes": [holders]})
    while len(ranges):
        put_off = np.empty(len(boxes) // LEAST_PUT_OFF, RANGE)
        job.fill(ranges=ranges, put_off=put_off, counts={"put_off": [0]})
        run_tasks(kind.kernel, job, len(ranges), (ranges["end"] - ranges["first"]).sum() * _FOR_A_LEVEL)
        ranges = put_off[: job.read("counts", "put_off")]
    kept = aligned_zeros(job.read("counts", "nodes"), kind.node)
    kept.view(np.uint8)[:] = nodes[: len(kept)].view(np.uint8)
    return kept, leaves[: kind.leaf_size * job.read("counts", "leaves")], kept["links"][:holders].ravel()[:count]
