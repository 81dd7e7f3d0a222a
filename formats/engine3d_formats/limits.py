"""How much a file may ask for, and how much memory that takes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields

from engine3d import Mesh, T3DObject, Texture, TWorld
from engine3d.scene.mesh import POINT_ARRAYS

_DEFAULT_MEMORY = 4_000_000_000
# Peak bytes, in loading and drawing. tools/benchmarks/limits.py measures them.
_PROGRAM = 300_000_000
_PER_OBJECT = 2_500
_PER_COPY = 1_200
_PER_MESH = 15_000
_PER_PRIMITIVE = 120
_PER_POINT = 100
_PER_PIXEL = 13
_PER_POINT_WITH = {"alphas": 12, "second_uvs": 24, "tangents": 48, "sizes": 12}  # on top: three copies of the array
_PER_INFLUENCE = 40  # a joint's share in a point
_PER_MORPH, _PER_OFFSET = 1_000, 30
_PER_FIGURE, _PER_POSED_VECTOR, _PER_JOINT, _PER_WEIGHT = 2_000, 20, 600, 50  # of each object with a skin or morphs
_PER_TRACK, _PER_KEY, _PER_KEYED_NUMBER = 2_000, 100, 30
_PER_PLAYED_KEY, _PER_PLAYED_NUMBER = 200, 100  # on top, for the curves of paths that are followed
# How many times as much these writers take for a mesh: for a bare one, and for each further array of its points.
_WRITERS = {"glb": (1, 0.15), "gltf": (1.4, 0.2), "obj": (1.3, 0.2), "ply": (0.7, 0.33), "stl": (1.6, 0.03)}


@dataclass(frozen=True)
class Limits:
    """Ceilings that make a damaged, hostile or huge file fail quickly. Raise any that you need."""

    file_bytes: int = 4_000_000_000
    objects: int = 1_000_000
    """With every instance counted."""
    primitives: int = 500_000_000
    """Faces and segments, with every instance counted."""
    nesting: int = 1_000
    """Depth of blocks within blocks, or parents above an object."""
    texture_pixels: int = 300_000_000
    """Of all a file's textures together."""
    memory: int = 0
    """Estimated bytes to load, draw or convert the model. Unless given: 4 GB, growing with any limit that is raised."""

    def __post_init__(self) -> None:
        if not self.memory:
            defaults = {field.name: field.default for field in fields(self) if field.name not in ("nesting", "memory")}
            growth = max(1, *(getattr(self, name) / default for name, default in defaults.items()))
            object.__setattr__(self, "memory", round(min(growth, 1e9) * _DEFAULT_MEMORY))

    def excess(self, limit: str, amount: int) -> str | None:
        """Return why a file is refused if `amount` is above the field `limit`, and how to raise that; else None."""
        if amount <= (most := getattr(self, limit)):
            return None
        return (
            f"{limit} would be {amount:,}{' bytes' if limit == 'memory' else ''}, above the limit of {most:,}: "
            f"raise it with --limit {limit}=N, or in Python with limits=Limits({limit}=N)"
        )

    def excess_if_flattened(self, world: TWorld, copied: Iterable[T3DObject]) -> str | None:
        """Return why a world is refused by a format that must copy the mesh of each of some objects; else None."""
        copies = [obj.mesh for obj in copied if obj.mesh is not None]
        if len(copies) == len(set(copies)):  # the world is in memory already, and nothing is multiplied
            return None
        # STL's need stands for all: OBJ and DXF are written bit by bit, but a small file must not fill a disk either.
        memory = memory_of(world) + len(copies) * _PER_COPY + _geometry(copies, "stl") - _geometry(set(copies))
        cause = self.excess("memory", memory)
        return cause and f"every instance becomes a copy here, unlike in 3DT and GLB, so {cause}"


def memory_for(*, objects: int = 0, meshes: int = 0, primitives: int = 0, points: int = 0, pixels: int = 0) -> int:
    """Return an estimate of the bytes needed to load, draw or convert so much. A shared mesh counts once."""
    geometry = meshes * _PER_MESH + primitives * _PER_PRIMITIVE + points * _PER_POINT
    return _PROGRAM + objects * _PER_OBJECT + geometry + pixels * _PER_PIXEL


def memory_of(world: TWorld, suffix: str = "") -> int:
    """Return `memory_for` all that a world holds; with a `suffix` such as "stl", for writing it in that format."""
    meshes = {obj.mesh for obj in world.objects if obj.mesh is not None}
    materials = {material for obj in world.objects for material in obj.materials}
    textures = (image for each in materials for image in (each.texture, each.environment, *each.maps.values()))
    images = [world.background, *textures]
    pixels = {id(image.cache): image.size[0] * image.size[1] for image in images if isinstance(image, Texture)}
    still = memory_for(objects=len(world.objects), meshes=len(meshes), pixels=sum(pixels.values()))
    return still + _geometry(meshes, suffix) + _rigs(world, meshes) + _motion(world)


def memory_for_morphs(mesh: Mesh, count: int) -> int:
    """Return what so many morphs add to a mesh."""
    return count * (_PER_MORPH + _moving_vectors(mesh) * _PER_OFFSET)


def memory_for_keys(count: int, width: int, played: bool = True) -> int:
    """Return what a track takes, with so many keys of so many numbers."""
    per_key = _PER_KEY + width * _PER_KEYED_NUMBER + played * (_PER_PLAYED_KEY + width * _PER_PLAYED_NUMBER)
    return _PER_TRACK + count * per_key


def _moving_vectors(mesh: Mesh) -> int:
    return len(mesh.points) * (2 + (mesh.tangents is not None))


def _rigs(world: TWorld, meshes: Iterable[Mesh]) -> int:
    """A rig counts once for its mesh, but every object that it moves has posed vertices of its own."""
    figures, memory = Counter(obj.mesh for obj in world.objects if obj.deforms), 0
    for mesh in meshes:
        if rig := mesh.rig:
            influences = 0 if rig.joints is None else rig.joints.size
            stance = rig.joint_count * _PER_JOINT + len(rig.morphs) * _PER_WEIGHT
            memory += influences * _PER_INFLUENCE + memory_for_morphs(mesh, len(rig.morphs))
            memory += figures[mesh] * (_PER_FIGURE + stance + _moving_vectors(mesh) * _PER_POSED_VECTOR)
    return memory


def _motion(world: TWorld) -> int:
    played = {obj.path for obj in world.objects if obj.path is not None}
    paths = played.union(*(clip.values() for clip in world.clips.values()))
    tracks = ((track.values, path in played) for path in paths for track in path.tracks.values())
    return sum(memory_for_keys(len(values), values.shape[1], is_played) for values, is_played in tracks)


def _geometry(meshes: Iterable[Mesh], suffix: str = "") -> int:
    bare, per_array = _WRITERS.get(suffix, (1, 0))
    memory = 0.0
    for mesh, copies in Counter(meshes).items():
        arrays = [field for field in POINT_ARRAYS if getattr(mesh, field) is not None]
        size = (len(mesh.faces) + len(mesh.segments)) * _PER_PRIMITIVE + len(mesh.points) * _PER_POINT
        rarer = len(mesh.points) * sum(_PER_POINT_WITH.get(field, 0) for field in arrays)
        memory += copies * (size * (bare + len(arrays) * per_array) + rarer)
    return round(memory)
