"""A snapshot's faces as rays meet them. A shape's tree serves all its draws, for as long as the world has it."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.addresses import addresses_of, read_at
from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.exposure.trees import Tree, instance_tree, shape_trees
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import rays
from engine3d.pipeline.layout.paths import FINISHES, SHADER
from engine3d.pipeline.layout.rays import FRONT, INSTANCE
from engine3d.pipeline.layout.scene import NEEDS, SURFACE
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.material import MAPS

_ROUNDING = 2.0**-22
_FLATTEST = 1e-6  # an object that is scaled to nothing along one axis is given this share of its longest
_LEAST_SCALE = 1e-90  # nothing smaller can be seen, and float64 might not hold its inverse


class _Kept(NamedTuple):
    trees: dict[int, Tree]
    """By the address of their shape."""
    snapshot: Snapshot
    """It keeps those shapes alive, so that no other takes such an address."""


_kept: WeakKeyDictionary[object, _Kept] = WeakKeyDictionary()


class Instances:
    """An `INSTANCE` for each draw of faces."""

    def __init__(self, snapshot: Snapshot, owner: object) -> None:
        """The trees are kept with `owner`, for its next picture."""
        draws = snapshot.draws[(snapshot.draws["needs"] & NEEDS["paths"] != 0) & (snapshot.draws["solidity"] > 0)]
        matrices = snapshot.matrices[draws["object"], :3]
        has_size = (np.abs(matrices[..., :3]) > _LEAST_SCALE).any(axis=(1, 2))
        is_there = np.isfinite(matrices).all(axis=(1, 2)) & has_size & (draws["face_count"] > 0)
        draws, matrices = draws[is_there], matrices[is_there]
        self.rows, self.face_counts = np.zeros(len(draws), INSTANCE), draws["face_count"]
        _, firsts, kinds = np.unique(draws["surface_hash"], return_index=True, return_inverse=True)
        addresses = draws["surface"][firsts]
        self.surfaces = read_at(addresses, 1, SURFACE)[kinds]
        """That of each row."""
        rows, slopes = self.rows, _invertible(matrices[..., :3])
        rows["shape"], rows["surface"], rows["key"], rows["first_emitter"] = (
            draws["shape"],
            draws["surface"],
            kinds + 1,
            -1,
        )
        self._trees, scales = _give_trees(rows, draws, snapshot, owner)
        rows["origin"] = matrices[..., 3] - snapshot.lens.eye + _times(matrices[..., :3], draws["origin"])
        rows["world_from_shape"] = slopes.reshape(-1, 9)
        rows["tree_from_world"] = (np.linalg.inv(slopes) * scales[:, None, None]).reshape(-1, 9)
        rows["handedness"] = np.linalg.slogdet(slopes)[0]
        rows["rounding"] = (np.abs(draws["centre"]) + draws["half_size"]) * (scales[:, None] * _ROUNDING)
        centres, half_sizes = (
            rows["origin"] + _times(slopes, draws["centre"]),
            _times(np.abs(slopes), draws["half_size"]),
        )
        rows["size"] = half_sizes.max(axis=1, initial=0)
        rows["flags"] = flags = _flags(draws, self.surfaces)
        rows["priority"] = _priorities(draws, flags, np.square(slopes * draws["half_size"][:, None]).sum(axis=(1, 2)))
        self.flags = int(np.bitwise_or.reduce(flags))
        """All that any of them has."""
        self.scene = {"instances": rows} | instance_tree(centres - half_sizes, centres + half_sizes)
        """The fields of a `SCENE`."""
        self.shaders = np.empty(len(addresses), SHADER)
        self.shaders["surface"], self.shaders["stage"] = addresses, _stages(self.surfaces[firsts])


def _stages(surfaces: NDArray[Any]) -> list[int]:
    """Return the kernel that shades each."""
    physical = surfaces["physical"]
    are_layered = (physical["clearcoat"] > 0) | physical["sheen"].any(axis=1) | (physical["transmission"] > 0)
    finishes = np.where(are_layered, 2, (physical["reflectance"] > 0) | (physical["metallic"] > 0))
    return [kernel(f"path {FINISHES[finish]}") for finish in finishes.tolist()]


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


def _give_trees(rows: NDArray[Any], draws: NDArray[Any], snapshot: Snapshot, owner: object) -> tuple[object, Floats]:
    """Return what keeps the trees alive, and the scale of each row's."""
    known = kept.trees if (kept := _kept.get(owner)) else {}
    shapes, firsts, kinds = np.unique(draws["shape"], return_index=True, return_inverse=True)
    is_new = np.array([shape not in known for shape in shapes.tolist()], bool)
    known = known | dict(zip(shapes[is_new].tolist(), shape_trees(draws[firsts[is_new]]), strict=True))
    trees = [known[shape] for shape in shapes.tolist()]
    alive = {*shapes.tolist(), *snapshot.draw_list.draws["shape"].tolist()}  # also those that are hidden for now
    _kept[owner] = _Kept({shape: tree for shape, tree in known.items() if shape in alive}, snapshot)
    for name in ("nodes", "packs") if trees else ():
        addresses, lengths = addresses_of([getattr(tree, name) for tree in trees])
        rows[name]["address"], rows[name]["length"] = np.take(addresses, kinds), np.take(lengths, kinds)
    rows["root"] = np.array([tree.root for tree in trees])[kinds]
    return trees, np.array([tree.scale for tree in trees])[kinds]


def _flags(draws: NDArray[Any], surfaces: NDArray[Any]) -> Ints:
    def has_map(*names: str) -> NDArray[Any]:
        return np.asarray(surfaces["map_bits"] & sum(1 << MAPS.index(name) for name in names) != 0)

    physical, casts = surfaces["physical"], draws["coverage"] > 0
    is_glass = (physical["transmission"] > 0) & (physical["unlit"] == 0)
    has_alpha = (surfaces["opacity"] < 1) | (surfaces["texture_alpha"] != 0) | (surfaces["alpha_program"] != 0)
    has_images = (surfaces["texture"]["levels"]["length"] > 0) | (surfaces["map_bits"] != 0)
    conditions = {
        rays.SEEN: True,
        rays.STOPS_BOUNCES: casts | physical["emissive"].any(axis=1),
        rays.STOPS_LIGHT: casts,
        rays.ONE_SIDED: surfaces["two_sided"] == 0,
        rays.HAS_ALPHA: has_alpha,
        rays.IS_GLASS: is_glass,
        rays.FACETED: draws["needs"] & NEEDS["facets"] != 0,
        rays.PAINTED: has_images | (surfaces["point_colors"] != 0) | (surfaces["alpha_program"] != 0),
        rays.TILTED: has_map("normal", "clearcoat_normal"),
        rays.GLOW_VARIES: has_alpha | has_map("emissive"),
        rays.IS_FLAT: (draws["half_size"] == 0).any(axis=1),
    }
    return np.asarray(sum(flag * holds for flag, holds in conditions.items()))


def _priorities(draws: NDArray[Any], flags: Ints, sizes: Floats) -> Ints:
    """The rasteriser's rules for coincident faces; but what is solid beats glass, so that no light gets past it."""
    kinds = np.where(flags & rays.HAS_ALPHA, 2, flags & rays.IS_GLASS == 0)
    steps = np.floor(8 * np.log2(np.maximum(sizes, 1e-300) * 1.0471))  # so that sizes which are nearly equal tie
    places = np.lexsort((np.arange(len(draws)), -steps)).argsort()
    priorities: Ints = (3 * draws["rank"].astype(np.int64) + kinds) * (2 * FRONT) + places
    return priorities
