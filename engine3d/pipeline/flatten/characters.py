"""Giving the draws of rigged objects new vertices for a pose. Their topology, and all that does not move, is shared."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance, Table, copied, table
from engine3d.maths.arrays import Ints
from engine3d.pipeline.flatten.clusters import give_vertices, room_for_vertices
from engine3d.pipeline.flatten.draws import DrawList
from engine3d.pipeline.flatten.normals import follow_points, smoothing_of
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.deforming import ARRAYS, CHARACTER, DEFORMING_JOB, JOINT, POINTS_AT_ONCE, WIDTHS
from engine3d.pipeline.layout.normals import SMOOTHING
from engine3d.pipeline.layout.pieces import PIECE
from engine3d.pipeline.layout.scene import ATTRIBUTES
from engine3d.scene.deforming import Stance, centre_of, offsets_of, rig_of
from engine3d.scene.face_colors import with_point_colors
from engine3d.scene.mesh import Mesh
from engine3d.scene.normals import unit_normals
from engine3d.scene.rigging import Rigging

_POINTS_IN_A_BATCH = 1 << 19  # a batch ends with the object that takes it past this, which bounds the scratch memory
_FOR_A_POINT = 0.01  # microseconds
_MOVED = {name: field for name, (field, _) in ATTRIBUTES.items() if field in WIDTHS}


class _Posed(NamedTuple):
    """The shapes of a batch in one stance."""

    stance: tuple[bytes, bytes]
    columns: dict[str, NDArray[Any]]
    """Those of its `DRAW`s that change."""
    memory: object


class _Batch:
    """Some rigged objects in a row, with all the tables that their poses have in common."""

    def __init__(self, draw_list: DrawList, rigging: Rigging, first: int, end: int) -> None:
        self.numbers, rows, meshes = (first, end), rigging.rows[first:end], rigging.meshes[first:end]
        meshes = list(map(with_point_colors, meshes))
        shapes = [draw_list.per_object[row].shapes for row in rows.tolist()]
        self._alive = meshes, shapes, [_character_of(mesh) for mesh in meshes]
        self._owners = np.arange(len(rows)).repeat(list(map(len, shapes)))
        self.draw_rows = np.flatnonzero(np.isin(draw_list.object_rows, rows))
        self._centres = np.array(list(map(centre_of, meshes)))[self._owners]
        self._pieces = np.frombuffer(bytearray().join(piece[0] for own in shapes for *_, piece in own), PIECE)
        self._pieces["origin"] = self._pieces["double_positions"]["length"] = 0
        for name in ATTRIBUTES.keys() - _MOVED.keys():
            self._pieces["attributes"][name]["length"] = 0

        self._characters = characters = table(CHARACTER, self._alive[-1])
        characters["first_joint"] = rigging.joint_starts[first:end] - rigging.joint_starts[first]
        characters["first_weight"] = rigging.weight_starts[first:end] - rigging.weight_starts[first]
        characters["joints"]["length"] *= np.diff(rigging.joint_starts[first : end + 1]) > 0
        characters["point_count"] *= np.array(list(map(bool, shapes)))
        self._tasks: Ints = np.append(0, (-(-characters["point_count"] // POINTS_AT_ONCE)).cumsum())

        # The faces of a mesh with no normals of its own get them from where its points have gone.
        lacks_normals = characters["at_rest"]["normals"]["length"][self._owners] == 0
        self._smoothed_pieces = np.flatnonzero(lacks_normals & (self._pieces["has_sides"] != 0))
        self._smoothed, self._smoothing_of_piece = np.unique(self._owners[self._smoothed_pieces], return_inverse=True)
        self._smoothings = table(SMOOTHING, [smoothing_of(meshes[number]) for number in self._smoothed.tolist()])
        self._last: _Posed | None = None

    def posed(self, stance: Stance) -> _Posed:
        """Return the shapes in a stance. They are kept until another is asked for."""
        key, last = (stance.palette.tobytes(), stance.weights.tobytes()), self._last
        if last is not None and last.stance == key:
            return last
        self._last = None  # so that its memory can serve again
        pieces, characters = Table.like(self._pieces), self._deformed(stance)
        attributes, posed = pieces.rows["attributes"], characters.rows["posed"]
        for name, field in _MOVED.items():
            attributes[name] = posed[field][self._owners]
        if len(self._smoothed):
            smoothings = Table.like(self._smoothings)
            smoothings.rows["singles"] = posed["points"][self._smoothed]
            smoothings.give_scratch({"normals": 3 * smoothings.rows["point_count"]})
            smoothings.hold(characters)
            follow_points(smoothings)
            attributes["normal"][self._smoothed_pieces] = smoothings.rows["normals"][self._smoothing_of_piece]
            pieces.hold(smoothings)
        pieces.hold(characters)
        memory = pieces.give_scratch(room_for_vertices(pieces, _MOVED))
        low, high, _ = give_vertices(pieces)
        box = {"centre": (low + high) / 2, "half_size": (high - low) / 2}
        columns = {"shape": pieces.rows["stored_shape"]["address"].copy(), "origin": self._centres, **box}
        self._last = made = _Posed(key, columns, memory)
        return made

    def _deformed(self, stance: Stance) -> Table:
        characters = Table.like(self._characters)
        characters.give_scratch({"posed": {field: characters.rows["at_rest"][field]["length"] for field in WIDTHS}})
        job = Instance(DEFORMING_JOB, characters=characters.rows, task_starts=self._tasks[:-1], weights=stance.weights)
        job.fill(palettes=stance.palette, joints=np.empty(len(stance.palette), JOINT))
        characters.hold(self)
        job.hold(characters)
        run_tasks("joints", job, 1, 0)
        run_tasks("deforming", job, int(self._tasks[-1]), characters.rows["point_count"].sum() * _FOR_A_POINT)
        return characters


_batches: WeakKeyDictionary[DrawList, list[_Batch]] = WeakKeyDictionary()


def posed_draws(draw_list: DrawList, rigging: Rigging, stances: Stance) -> tuple[NDArray[Any], tuple[_Posed, ...]]:
    """Return a list's draws with the rigged objects in their stances, and what those refer to."""
    if (batches := _batches.get(draw_list)) is None:
        every = (_Batch(draw_list, rigging, *numbers) for numbers in pairwise(_batch_starts(rigging.meshes)))
        batches = _batches[draw_list] = [batch for batch in every if len(batch.draw_rows)]
    draws = copied(draw_list.draws)
    made = tuple(batch.posed(rigging.stance(stances, *batch.numbers)) for batch in batches)
    for batch, posed in zip(batches, made, strict=True):
        for name, values in posed.columns.items():
            draws[name][batch.draw_rows] = values
    return draws, made


def _batch_starts(meshes: list[Mesh]) -> Iterator[int]:
    size = _POINTS_IN_A_BATCH
    for number, mesh in enumerate(meshes):
        if size >= _POINTS_IN_A_BATCH:
            yield number
            size = 0
        size += len(mesh.points)
    yield len(meshes)


def _character_of(mesh: Mesh) -> Instance:
    """Return the fields of a `CHARACTER` that its mesh decides."""
    if "character" not in mesh.cache:
        rig = rig_of(mesh)
        points = (mesh.points - centre_of(mesh)).astype(np.float32)
        normals = None if mesh.normals is None else unit_normals(mesh.normals)
        arrays = {"points": points, "normals": normals, "tangents": mesh.tangents}
        character = Instance(CHARACTER, at_rest={field: rows for field, rows in arrays.items() if rows is not None})
        (morphs := Table(ARRAYS, len(rig.morphs))).refer({field: offsets_of(mesh, field) for field in WIDTHS})
        character.fill(morphs=morphs.rows, point_count=len(points))
        character.hold(morphs)
        if rig.joints is not None:
            character.fill(joints=rig.joints, joint_weights=rig.joint_weights, influences=rig.joints.shape[1])
        mesh.cache.setdefault("character", character)
    kept: Instance = mesh.cache["character"]
    return kept
