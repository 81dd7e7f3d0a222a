"""Running the kernels that turn pieces of meshes into clusters with vertices. All the pieces go through together."""

from typing import NamedTuple

import numpy as np

from engine3d.jit.instances import Instance, Table
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Bytes, Floats, Ints
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout import CLUSTER_FACES
from engine3d.pipeline.layout.pieces import CLUSTERS_AT_ONCE, PREPARATION, RUNS, SUMMARY
from engine3d.pipeline.layout.scene import ATTRIBUTES

FACES_FOR_A_THREAD = 4096
_RUNS = np.array(RUNS)
_CACHED_LEVEL = RUNS.index(4096)  # from here down, one thread takes a run through all the levels


class Topology(NamedTuple):
    """Clustered primitives. It holds no positions, so it serves a mesh wherever its points go."""

    memory: Bytes
    """The `corners` and `face_numbers` of a `SHAPE`, and the `vertex_starts` of its `PIECE`."""
    vertex_count: int


def give_topologies(pieces: Table, known: list[Topology | None], keep_order: list[bool]) -> list[Topology]:
    """Fill in each piece's topology, and return them. Those that are not known are clustered."""
    rows = pieces.rows
    faces = rows["shape"]["face_count"] = rows["primitives"]["length"] // 3
    clusters = rows["shape"]["cluster_count"] = -(-faces // CLUSTER_FACES)
    lengths = {"shape": {"corners": 4 * (faces + WIDTH), "face_numbers": faces}, "vertex_starts": clusters + 1}
    memory = pieces.allocate(lengths, [each and each.memory for each in known])
    rows["vertex_count"] = [each.vertex_count if each else 0 for each in known]
    if (new := np.flatnonzero(rows["vertex_count"] == 0)).size:
        rows["level"] = np.where(keep_order, 0, _RUNS.searchsorted(faces))
        rows["vertex_count"][new] = cluster(pieces.only(new))
    return list(map(Topology, memory, rows["vertex_count"].tolist()))


def cluster(pieces: Table) -> Ints:
    """Cluster pieces by where their points are now, and return how many vertices each has."""
    rows = pieces.rows
    faces, top = rows["shape"]["face_count"].astype(np.int64), int(rows["level"].max())
    rows["first_centre"] = faces.cumsum() - faces
    job = Instance(PREPARATION, pieces=rows, runs=_RUNS, centres=np.empty(8 * int(faces.sum()), np.float32))
    job.hold(pieces)

    def run(counts: Ints, highest: int, lowest: int, finds_centres: bool) -> None:
        job.fill(highest=highest, lowest=lowest, finds_centres=finds_centres)
        _run_in_parts("clustering", job, counts, RUNS[highest])

    if top > _CACHED_LEVEL:
        run(faces, _CACHED_LEVEL, _CACHED_LEVEL + 1, finds_centres=True)
    for level in range(top, _CACHED_LEVEL, -1):
        run(faces * (rows["level"] >= level), level, level, finds_centres=False)
    run(faces, _CACHED_LEVEL, 0, finds_centres=top <= _CACHED_LEVEL)
    run_tasks("vertex counting", job, 1, 1)
    counts: Ints = rows["vertex_count"]
    return counts


def give_vertices(pieces: Table) -> tuple[list[Bytes], Floats, Floats, Ints]:
    """Finish each piece's `SHAPE`. Return the memory that it lies in, and its vertices' `SUMMARY`."""
    rows, faces = pieces.rows, pieces.rows["shape"]["face_count"]
    room = rows["vertex_count"].astype(np.int64) + WIDTH + 1  # lanes read eight vertices, and four numbers of each
    vertices = {
        name: size * room * (name == "position" or rows["attributes"][name]["length"] > 0)
        for name, (_, size) in ATTRIBUTES.items()
    }
    shape = {"clusters": rows["shape"]["cluster_count"] + WIDTH, "vertices": vertices}
    memory = pieces.allocate({"stored_shape": np.ones_like(room), "shape": shape})
    parts = -(-faces // (at_once := CLUSTERS_AT_ONCE * CLUSTER_FACES))
    job = Instance(PREPARATION, pieces=rows, summaries=(summaries := np.empty(parts.sum(), SUMMARY)))
    job.hold(pieces)
    starts = _run_in_parts("vertex", job, faces, at_once)
    low, high = np.minimum.reduceat(summaries["low"], starts), np.maximum.reduceat(summaries["high"], starts)
    return memory, low, high, np.bitwise_xor.reduceat(summaries["checksum"], starts)


def _run_in_parts(name: str, job: Instance, faces: Ints, at_once: int) -> Ints:
    """Run a kernel with a task for so many faces of each piece. Return each piece's first task."""
    parts = -(-faces.astype(np.int64) // at_once)
    job.fill(task_starts=(starts := parts.cumsum() - parts))
    run_tasks(name, job, int(parts.sum()), int(faces.sum()) // FACES_FOR_A_THREAD)
    return starts
