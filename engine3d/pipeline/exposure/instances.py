"""A snapshot's faces as rays meet them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.addresses import addresses_of, read_at
from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point
from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.exposure.kept_trees import trees_for
from engine3d.pipeline.exposure.surfaces import flags_of, media_of, priorities_of, shaders_of
from engine3d.pipeline.exposure.trees import Tree, instance_tree
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout.exposure import SOUNDING_JOB
from engine3d.pipeline.layout.rays import INSTANCE, IS_MEDIUM, WALKER, WALKERS
from engine3d.pipeline.layout.scene import NEEDS, SURFACE
from engine3d.pipeline.snapshot import Snapshot

_ROUNDING = 2.0**-22
_SOUNDINGS = 6
_FLATTEST = 1e-6  # an object that is scaled to nothing along one axis is given this share of its longest
_LEAST_SCALE = 1e-90  # nothing smaller can be seen, and float64 might not hold its inverse


class Instances:
    """An `INSTANCE` for each draw of faces."""

    def __init__(self, snapshot: Snapshot, owner: object) -> None:
        """The trees are kept with `owner`, for its next picture."""
        draws, matrices = _traced_draws(snapshot)
        self.rows = rows = np.zeros(len(draws), INSTANCE)
        self.face_counts = draws["face_count"]
        rows["shape"], rows["surface"], rows["first_emitter"] = draws["shape"], draws["surface"], -1

        _, firsts, kinds = np.unique(draws["surface_hash"], return_index=True, return_inverse=True)
        distinct = read_at(addresses := draws["surface"][firsts], 1, SURFACE)
        self.shaders, self.media = shaders_of(addresses, distinct), media_of(distinct)
        self.surfaces = distinct[kinds]
        """That of each row."""
        rows["key"], rows["flags"] = kinds + 1, flags_of(draws, self.surfaces)
        self.flags = int(np.bitwise_or.reduce(rows["flags"]))
        """All that any of them has."""

        _, firsts, kinds = np.unique(draws["shape"], return_index=True, return_inverse=True)
        self._trees = trees_for(draws[firsts], snapshot, owner)
        scales = _give_trees(rows, self._trees, kinds)
        rows["origin"] = matrices[..., 3] - snapshot.lens.eye + _times(matrices[..., :3], draws["origin"])
        self._low, self._high = _place(rows, draws, _invertible(matrices[..., :3]), scales)
        self.scene = {"instances": rows} | instance_tree(self._low, self._high)
        """The fields of a `SCENE`."""

    def medium_at_eye(self) -> int:
        """Return the key of the solid glass that nearly every ray from the eye leaves first, or 0."""
        hold_eye = ((self._low < 0) & (self._high > 0)).all(axis=1)
        if not (self.rows["flags"][hold_eye] & IS_MEDIUM).any():
            return 0
        keys = np.zeros(_SOUNDINGS, np.int32)
        job = Instance(SOUNDING_JOB, scene=self.scene, walkers=np.zeros(WALKERS, WALKER), keys=keys)
        entry_point(kernel("media sounding"), 1)(job.address)
        votes = np.bincount(np.maximum(keys, 0))
        return int(votes.argmax()) if votes[0] <= 1 else 0


def _traced_draws(snapshot: Snapshot) -> tuple[NDArray[Any], Floats]:
    """Return those that a ray can meet, and the top three rows of their matrices."""
    draws = snapshot.draws
    draws = draws[(draws["needs"] & NEEDS["paths"] != 0) & (draws["solidity"] > 0) & (draws["face_count"] > 0)]
    matrices = snapshot.matrices[draws["object"], :3]
    has_size = (np.abs(matrices[..., :3]) > _LEAST_SCALE).any(axis=(1, 2))
    is_there = np.isfinite(matrices).all(axis=(1, 2)) & has_size
    return draws[is_there], matrices[is_there]


def _give_trees(rows: NDArray[Any], trees: list[Tree], kinds: Ints) -> Floats:
    """Give each row the tree that its kind is the index of, and return their scales."""
    for name in ("nodes", "packs") if trees else ():
        addresses, lengths = addresses_of([getattr(tree, name) for tree in trees])
        rows[name]["address"], rows[name]["length"] = np.take(addresses, kinds), np.take(lengths, kinds)
    rows["root"] = np.array([tree.root for tree in trees])[kinds]
    return np.array([tree.scale for tree in trees])[kinds]


def _place(rows: NDArray[Any], draws: NDArray[Any], slopes: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Fill in all that goes by the rows' 3 × 3 matrices, and return the corners of their boxes."""
    rows["world_from_shape"] = slopes.reshape(-1, 9)
    rows["tree_from_world"] = (np.linalg.inv(slopes) * scales[:, None, None]).reshape(-1, 9)
    rows["handedness"] = np.linalg.slogdet(slopes)[0]
    rows["rounding"] = (np.abs(draws["centre"]) + draws["half_size"]) * (scales[:, None] * _ROUNDING)
    squared_sizes = np.square(slopes * draws["half_size"][:, None]).sum(axis=(1, 2))
    rows["priority"] = priorities_of(draws, rows["flags"], squared_sizes)
    centres = rows["origin"] + _times(slopes, draws["centre"])
    half_sizes = _times(np.abs(slopes), draws["half_size"])
    rows["size"] = half_sizes.max(axis=1, initial=0)
    return centres - half_sizes, centres + half_sizes


def _times(matrices: Floats, vectors: Floats) -> Floats:
    products: Floats = np.einsum("nij,nj->ni", matrices, vectors)
    return products


def _invertible(slopes: Floats) -> Floats:
    scaled = slopes / np.abs(slopes).max(axis=(1, 2), keepdims=True, initial=0)
    if (are_flat := np.abs(np.linalg.det(scaled)) < _FLATTEST).any():
        left, sizes, right = np.linalg.svd(slopes[are_flat])
        are_lost = sizes < sizes[:, :1] * 1e-14
        left[..., 2] *= np.where(are_lost[:, 2], np.linalg.det(left @ right), 1)[:, None]  # so that it is not mirrored
        slopes = slopes.copy()
        slopes[are_flat] = left * np.where(are_lost, sizes[:, :1] * _FLATTEST, sizes)[:, None] @ right
    return slopes
