"""Running the kernels that turn pieces of meshes into clusters with vertices. All the pieces go through together."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from engine3d.jit.instances import Instance, Room, Table
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout import CLUSTER_FACES
from engine3d.pipeline.layout.pieces import CACHED_LEVEL, CLUSTERS_AT_ONCE, PREPARATION, RUNS, SUMMARY
from engine3d.pipeline.layout.scene import ATTRIBUTES

_FOR_A_FACE = 0.015  # microseconds, in any one step
_RUNS = np.array(RUNS)


def give_topologies(pieces: Table, known: Sequence[Room | None], keep_order: list[bool]) -> list[Room]:
    """Fill in each piece's topology, and return the memory of each. Those that are not known are clustered.

    A topology is the `corners` and `face_numbers` of a `SHAPE`, and the `vertex_starts` of its `PIECE`. It holds no
    positions, so it serves a mesh wherever its points go.
    """
    rows = pieces.rows
    faces = rows["shape"]["face_count"] = rows["primitives"]["length"] // rows["corner_count"]
    clusters = rows["shape"]["cluster_count"] = -(-faces // CLUSTER_FACES)
    lengths = {"shape": {"corners": 4 * (faces + WIDTH), "face_numbers": faces}, "vertex_starts": clusters + 1}
    topologies = pieces.allocate(lengths, known)
    rows["is_new"] = is_new = np.array([each is None for each in known])
    if is_new.any():
        rows["level"] = np.where(keep_order, 0, _RUNS.searchsorted(faces))
        cluster(pieces, faces * is_new)
    run_tasks("vertex counting", _job(pieces), 1, 0)
    return topologies


def cluster(pieces: Table, faces: Ints) -> None:
    """Cluster pieces by where their points are now. Those that are to stay as they are have 0 `faces`."""
    rows, top = pieces.rows, int(pieces.rows["level"][faces > 0].max())
    large = faces * (rows["level"] > CACHED_LEVEL)
    rows["first_centre"], room = large.cumsum() - large, 4 * int(large.sum())
    job = _job(pieces, runs=_RUNS, even_centres=np.empty(room, np.float32), odd_centres=np.empty(room, np.float32))

    def run(counts: Ints, highest: int, lowest: int) -> None:
        job.fill(highest=highest, lowest=lowest)
        _run_in_parts("clustering", job, counts, RUNS[highest])

    run(large, CACHED_LEVEL, CACHED_LEVEL + 1)
    for level in range(top, CACHED_LEVEL, -1):
        run(faces * (rows["level"] >= level), level, level)
    job.fill(odd_centres=np.empty(0, np.float32))  # let go before the topologies take up their memory
    run(faces, CACHED_LEVEL, 0)


def room_for_vertices(pieces: Table, attributes: Iterable[str] = ATTRIBUTES) -> dict[str, Any]:
    """Return the lengths of the spans that `give_vertices` fills. The pieces must lack all other `attributes`."""
    rows = pieces.rows
    room = rows["vertex_count"].astype(np.int64) + WIDTH + 1  # lanes read eight vertices, and four numbers of each
    vertices = {
        name: ATTRIBUTES[name][1] * room * (name == "position" or rows["attributes"][name]["length"] > 0)
        for name in attributes
    }
    shape = {"clusters": rows["shape"]["cluster_count"] + WIDTH, "vertices": vertices}
    return {"stored_shape": np.ones_like(room), "shape": shape}


def give_vertices(pieces: Table) -> tuple[Floats, Floats, Floats]:
    """Finish each piece's `SHAPE`. Return the lowest and highest corner of its box, and its looseness.

    That is the sum of its clusters' squared sizes, over its own. It grows as clusters come apart.
    """
    faces = pieces.rows["shape"]["face_count"]
    parts = -(-faces // (at_once := CLUSTERS_AT_ONCE * CLUSTER_FACES))
    job = _job(pieces, summaries=(summaries := np.empty(parts.sum(), SUMMARY)))
    starts = _run_in_parts("vertex", job, faces, at_once)
    low, high = np.minimum.reduceat(summaries["low"], starts), np.maximum.reduceat(summaries["high"], starts)
    size = (high - low).max(axis=1).astype(np.float64)
    return low, high, np.add.reduceat(summaries["spread"], starts) / np.maximum(size * size, 1e-300)


def survey(pieces: Table) -> None:
    """Fill in the boxes and the close-ups."""
    faces = int(pieces.rows["primitives"]["length"].sum()) // 3
    run_tasks("survey", _job(pieces), len(pieces.rows), faces * _FOR_A_FACE)


def _job(pieces: Table, **fields: Any) -> Instance:
    job = Instance(PREPARATION, pieces=pieces.rows, **fields)
    job.hold(pieces)
    return job


def _run_in_parts(name: str, job: Instance, faces: Ints, at_once: int) -> Ints:
    """Run a kernel with a task for so many faces of each piece. Return each piece's first task."""
    parts = -(-faces.astype(np.int64) // at_once)
    starts: Ints = parts.cumsum() - parts
    job.fill(task_starts=starts)
    run_tasks(name, job, int(parts.sum()), faces.sum() * _FOR_A_FACE)
    return starts
