"""The normals that meshes are drawn with: their own, those of their creases, or those that follow their points."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.jit import addresses
from engine3d.jit.instances import Instance, Table, end_to_end, table
from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.welding import SAMPLE
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.normals import (
    FACES,
    GROUP,
    JOIN,
    MEANS,
    NORMALS_JOB,
    PAIR,
    PART,
    POINTS,
    SERIAL_STEPS,
    SMOOTHING,
    SPLIT,
    WELD,
)
from engine3d.scene.mesh import Mesh, Rest
from engine3d.scene.normals import least_smooth_cosine, unit_normals

_FACES_IN_A_PART = 1 << 13
_FOR_A_STEP = 0.01  # microseconds, for each face
_BATCH_SIZE = 1 << 17  # faces and points: a batch ends with the mesh that takes it past this
_MOST_FACES = 1 << 28  # keeps `item << 1 | parity` within 32 bits
_NO_NORMALS = np.empty(0, np.float32)


class Shaded(NamedTuple):
    """A mesh's faces over points that are split so that each has one normal."""

    faces: Ints
    sources: Ints | None
    """The mesh's point for each split point, or None if none was split."""
    normals: Floats
    """By split point, of any length."""


_at_rest: WeakKeyDictionary[Rest, Shaded] = WeakKeyDictionary()
_decided: WeakKeyDictionary[Rest, Instance] = WeakKeyDictionary()
"""The fields of a `SMOOTHING` that all poses share. They are large, so they are kept only once a mesh is deformed."""


def shaded(meshes: Sequence[Mesh]) -> list[Shaded]:
    """Return the normals of meshes that have faces. Meshes with one `rest` get the very same `faces` and `sources`."""
    results: list[Any] = [
        None
        if mesh.is_deformed or mesh.normals is None
        else tuple.__new__(Shaded, (mesh.faces, None, mesh.normals))  # far quicker than by name
        for mesh in meshes
    ]
    rows = [row for row, result in enumerate(results) if result is None]
    rests = [meshes[row].rest for row in rows]
    deformed = [row for row in rows if meshes[row].is_deformed]
    _smooth([rest for row in deformed if (rest := meshes[row].rest) not in _decided], will_deform=True)
    _smooth([rest for rest in rests if rest not in _at_rest], will_deform=False)
    for row, rest in zip(rows, rests, strict=True):
        results[row] = _at_rest[rest]
    for row, normals in zip(deformed, _followed([meshes[row] for row in deformed]), strict=True):
        results[row] = Shaded(results[row].faces, results[row].sources, normals)
    return results


def point_normals(mesh: Mesh) -> Floats | None:
    """Return what `mesh.normals` does, though of any length, without the slow way that it has for a deformed mesh."""
    if not mesh.is_deformed:
        return mesh.normals
    return None if mesh.rest.normals is None else shaded([mesh])[0].normals


def _followed(meshes: Sequence[Mesh]) -> list[Floats]:
    """Return the normals of deformed meshes, whose smoothing is decided."""
    if not meshes:
        return []
    smoothings = Table.like(table(SMOOTHING, [_decided[mesh.rest] for mesh in meshes]))
    normals = [np.empty((count, 3), np.float32) for count in smoothings.rows["point_count"].tolist()]
    singles, doubles = ([mesh.points if mesh.points.itemsize == size else None for mesh in meshes] for size in (4, 8))
    smoothings.refer({"singles": singles, "doubles": doubles, "normals": normals})
    smoothings.hold(meshes)
    follow_points(smoothings)
    return normals


def smoothing_of(mesh: Mesh) -> Instance:
    """Return the `SMOOTHING` that all poses of a mesh share. It lasts as long as the mesh."""
    if mesh.rest not in _decided:
        _smooth([mesh.rest], will_deform=True)
    return _decided[mesh.rest]


def follow_points(smoothings: Table) -> None:
    """Fill in the normals of such `SMOOTHING`s, which have been given points."""
    smoothings.give_scratch({"directions": 4 * (smoothings.rows["face_count"] + smoothings.rows["group_count"])})
    _run(smoothings.rows, (FACES, MEANS, POINTS), at_rest=False, alive=smoothings)


def _smooth(rests: Sequence[Rest], will_deform: bool) -> None:
    """Fill `_at_rest`, and `_decided` too for meshes that `will_deform`. Another thread's entries are left to stand."""
    for batch in _batches(rests):
        work = _Batch(batch)
        work.run()
        faces, sources, normals = map(work.copier, ("split_faces", "sources", "normals"))
        counts = work.rows["point_count"].tolist()
        for row, (rest, count) in enumerate(zip(batch, counts, strict=True)):
            if rest.normals is not None:
                made = Shaded(rest.faces, None, rest.normals)
            elif count == len(rest.points):
                made = Shaded(rest.faces, None, normals(row, 3 * count).reshape(-1, 3))
            else:
                split = faces(row, rest.faces.size).reshape(-1, 3)
                made = Shaded(split, sources(row, count), normals(row, 3 * count).reshape(-1, 3))
            _at_rest.setdefault(rest, made)
            if will_deform:
                _decided.setdefault(rest, work.decided(row))


def _batches(rests: Sequence[Rest]) -> Iterator[list[Rest]]:
    batch: list[Rest] = []
    size = 0
    for rest in dict.fromkeys(rests):
        if len(rest.faces) >= _MOST_FACES:
            raise ValueError(f"cannot make normals for a mesh of {len(rest.faces)} faces: split it")
        batch.append(rest)
        if (size := size + len(rest.faces) + len(rest.points)) >= _BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class _Batch:
    """Meshes at rest, as `SMOOTHING` rows whose arrays lie end to end."""

    def __init__(self, rests: Sequence[Rest]) -> None:
        self._rests = rests
        self._given = [_NO_NORMALS if rest.normals is None else unit_normals(rest.normals) for rest in rests]
        self._arrays: dict[str, tuple[NDArray[Any], list[int]]] = {}
        self.rows = rows = np.zeros(len(rests), SMOOTHING)
        points = np.array([addresses.address_of(rest.points) for rest in rests], SMOOTHING["doubles"])
        single = np.array([rest.points.itemsize == 4 for rest in rests])
        rows["singles"][single], rows["doubles"][~single] = points[single], points[~single]
        rows["faces"] = [addresses.address_of(rest.faces) for rest in rests]
        rows["given"] = [addresses.address_of(given) if given.size else (0, 0) for given in self._given]
        rows["least_cosine"] = [least_smooth_cosine(rest.crease_angle) for rest in rests]
        rows["point_count"], rows["face_count"] = points["length"] // 3, rows["faces"]["length"] // 3
        rows["key_step"] = (1 << 32) // rows["point_count"]

    def run(self) -> None:
        """Take every step. Arrays have room for the worst case: pages that are never touched cost nothing."""
        points, faces = self.rows["point_count"].copy(), self.rows["face_count"]
        corners = 3 * faces
        items, split = np.maximum(points, corners), points + corners
        self._allocate(places=points, areas=faces, weights=corners, links=4 * faces, directions=16 * faces)
        self._allocate(samples=np.minimum(points, SAMPLE), keys=items, table=2 * items, earlier=items)
        _run(self.rows, (WELD, FACES, PAIR, JOIN), at_rest=True, alive=self)
        del self._arrays["keys"], self._arrays["table"], self._arrays["earlier"]
        self._allocate(members=corners, starts=corners + 1, marks=2 * points, tilts=self.rows["given"]["length"])
        self._allocate(picks=split, sources=split, normals=3 * split, split_faces=corners)
        _run(self.rows, (GROUP, MEANS, SPLIT, POINTS), at_rest=True, alive=self)
        del self._arrays["links"], self._arrays["directions"], self._arrays["areas"]

    def _allocate(self, **lengths: Ints) -> None:
        for name, length in lengths.items():
            array, starts = end_to_end(self.rows[name], length)
            self._arrays[name] = array, starts.tolist()

    def copier(self, name: str) -> Callable[[int, int], NDArray[Any]]:
        """Return a function that copies the start of a row's array, so that no mesh keeps the batch alive."""
        array, starts = self._arrays[name]
        return lambda row, length: array[starts[row] : starts[row] + length].copy()

    def decided(self, row: int) -> Instance:
        """Return the fields that all poses of a mesh share."""
        faces, given = self._rests[row].faces, self._given[row]
        counts = {name: int(self.rows[name][row]) for name in ("point_count", "face_count", "group_count")}
        lengths = {"members": faces.size, "weights": faces.size, "tilts": given.size}
        lengths |= {"starts": counts["group_count"] + 1, "picks": counts["point_count"]}
        arrays = {name: self.copier(name)(row, length) for name, length in lengths.items()}
        return Instance(SMOOTHING, faces=faces, given=given, **arrays, **counts)


def _run(rows: NDArray[Any], steps: Sequence[int], at_rest: bool, alive: object) -> None:
    """Take meshes through some steps: a small one as a single task, and a large one in parts, a step at a time."""
    face_counts = rows["face_count"].tolist()
    small = [(row, 0, 1) for row, count in enumerate(face_counts) if count < 2 * _FACES_IN_A_PART]
    large = {row: count // _FACES_IN_A_PART for row, count in enumerate(face_counts) if count >= 2 * _FACES_IN_A_PART}
    job = Instance(NORMALS_JOB, meshes=rows, at_rest=at_rest)
    job.hold(alive)

    def run(parts: NDArray[Any], *steps: int) -> None:
        job.fill(parts=parts, steps=sum(1 << step for step in steps))
        run_tasks("normals", job, len(parts), sum(face_counts) * len(steps) * _FOR_A_STEP)

    if small:
        run(np.array(small, PART), *steps)
    if large:
        whole = np.array([(row, 0, 1) for row in large], PART)
        parts = np.array([(row, number, count) for row, count in large.items() for number in range(count)], PART)
        for step in steps:
            run(whole if step in SERIAL_STEPS else parts, step)
