"""Our rigs as the arrays of glTF's primitives."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d import Mesh, Morph, Rig
from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.transforms import compose
from engine3d.scene.deforming import offsets_of, rig_of
from engine3d_formats.frames import Y_UP_FROM_Z_UP, origin_for
from engine3d_formats.gltf.axes import to_gltf
from engine3d_formats.gltf.rigs import TARGETS
from engine3d_formats.pieces import Piece, pieces_of

_WEIGHT_STEPS = 1 << 24  # whole numbers of these add up exactly in float32, in any order
_ROUNDING = 1e-6  # in the offsets of normals that a morph leaves alone


def gltf_pieces(mesh: Mesh) -> list[Piece]:
    """Return a mesh's pieces with Y up, less `origin_for` it. Their rigs still have Z up."""
    pieces = pieces_of(mesh, shaded=True) if mesh.rig is None else pieces_of(_shaded_when_posed(mesh))
    matrix = Y_UP_FROM_Z_UP @ compose(-origin_for(mesh.bounds))
    return [replace(piece.moved(matrix), rig=piece.rig) for piece in pieces]


def _shaded_when_posed(mesh: Mesh) -> Mesh:
    """Return a rigged mesh with the normals, and offsets for them, that keep its look in glTF.

    A flat one gets none: glTF then shades it by its posed faces, as we do.
    """
    if not len(mesh.faces) or ((plain := mesh.without_rest()).normals is None and not mesh.crease_angle):
        return mesh
    if plain.normals is None:  # then it has no use for the offsets that its morphs may have
        plain = _with_normal_offsets(plain, [None] * len(rig_of(plain).morphs)).with_normals()
    offsets = [each if each is None else each * (np.abs(each) > _ROUNDING) for each in offsets_of(plain, "normals")]
    return _with_normal_offsets(plain, offsets)


def _with_normal_offsets(mesh: Mesh, offsets: list[Floats | None]) -> Mesh:
    pairs = zip((rig := rig_of(mesh)).morphs, offsets, strict=True)
    morphs = [Morph(morph.points, normals, morph.tangents, name=morph.name) for morph, normals in pairs]
    return mesh.replace(rig=Rig(rig.joint_weights, rig.joints, morphs=morphs))


def target_arrays(rig: Rig, attributes: Collection[str]) -> list[dict[str, Floats]]:
    """Return each morph's offsets for a primitive's attributes. All have the same ones, as some players need."""
    given = {field for morph in rig.morphs for field in morph.arrays}
    names = {field: name for field, name in TARGETS.items() if field in given and name in attributes}
    still = np.zeros((rig.point_count, 3))
    return [
        {name: to_gltf("position", morph.arrays.get(field, still)) for field, name in names.items()}
        for morph in rig.morphs
    ]


def influence_arrays(rig: Rig) -> dict[str, NDArray[Any]]:
    """Return a rig's joints and their weights in sets of four, the heaviest first."""
    assert rig.joints is not None and rig.joint_weights is not None
    merged = Rig(*_each_joint_once(rig.joint_weights, rig.joints))
    assert merged.joints is not None and merged.joint_weights is not None
    steps = np.rint(merged.joint_weights.astype(np.float64) * _WEIGHT_STEPS)
    steps[:, 0] += _WEIGHT_STEPS - steps.sum(axis=1)
    spare = (0, 0), (0, -steps.shape[1] % 4)
    joints = np.pad(merged.joints * (steps > 0), spare).astype(np.uint8 if rig.joint_count <= 256 else np.uint16)
    return {
        f"{name}_{start // 4}": rows[:, start : start + 4]
        for name, rows in (("JOINTS", joints), ("WEIGHTS", np.pad(steps / _WEIGHT_STEPS, spare)))
        for start in range(0, joints.shape[1], 4)
    }


def _each_joint_once(weights: Floats, joints: Ints) -> tuple[Floats, Ints]:
    """Where a point names a joint twice, which glTF forbids, give all that weight to one of the two."""
    order = np.argsort(joints, axis=1, kind="stable")
    weights, joints = np.take_along_axis(weights, order, 1), np.take_along_axis(joints, order, 1)
    for column in range(joints.shape[1] - 1, 0, -1):
        repeats = joints[:, column] == joints[:, column - 1]
        weights[repeats, column - 1] += weights[repeats, column]
        weights[repeats, column] = 0
    return weights, joints
