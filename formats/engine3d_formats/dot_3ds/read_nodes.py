"""The keyframer: which object each node places, how it moves, and what it hangs from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from engine3d import INVISIBLE, Light, SpotLight, T3DObject, TCamera, TPath
from engine3d.animation.track import Track
from engine3d.maths.arrays import Vector
from engine3d.scene.node import Node
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.conventions import object_name, vertical_fov
from engine3d_formats.dot_3ds.hierarchy import Links, link
from engine3d_formats.dot_3ds.layout import DUMMY, NO_PARENT, NODE_HIDDEN, Id
from engine3d_formats.dot_3ds.make_meshes import make_local, make_meshes
from engine3d_formats.dot_3ds.read_meshes import StoredMesh
from engine3d_formats.dot_3ds.read_morphs import Morphing
from engine3d_formats.dot_3ds.read_tracks import first_value, read_track

_NODES = tuple(kind for kind in Id if Id.AMBIENT_NODE <= kind <= Id.SPOT_NODE)
_CEILINGS = {"color": 1, "hotspot": 180, "falloff": 180}


T = TypeVar("T", bound=StoredMesh | Node)


class _Roster(Generic[T]):
    """Things that nodes ask for by name. Exporters cut names short, so namesakes are handed out in order."""

    def __init__(self, things: Iterable[T]) -> None:
        self.unclaimed = dict.fromkeys(things)
        self._by_name: dict[str, list[T]] = defaultdict(list)
        for thing in self.unclaimed:
            self._by_name[thing.name].append(thing)
        self._spellings = {name.casefold(): name for name in self._by_name}
        self._claims: Counter[str] = Counter()

    def named(self, name: str) -> list[T]:
        return self._by_name.get(self._spelled(name), [])

    def _spelled(self, name: str) -> str:
        return name if name in self._by_name else self._spellings.get(name.casefold(), name)

    def claim(self, name: str) -> T | None:
        if not (namesakes := self._by_name.get(name := self._spelled(name))):
            return None
        thing = namesakes[self._claims[name] % len(namesakes)]
        self._claims[name] += 1
        self.unclaimed.pop(thing, None)
        return thing


class Staging:
    """A scene's objects, lights and cameras as the keyframer sets them out. What no node names stays as stored."""

    def __init__(
        self, root: Chunk, meshes: Sequence[StoredMesh], lights: Sequence[Light], cameras: Sequence[TCamera]
    ) -> None:
        self.objects: list[T3DObject] = []
        self.lights: list[Light] = []
        self.cameras: list[TCamera] = []
        self._lights, self._cameras = _Roster(lights), _Roster(cameras)
        self._links: Links = defaultdict(dict)

        chunks = [node for keyframer in root.all(Id.KEYFRAMER) for node in keyframer.all(*_NODES)]
        root.source.check_limit("objects", len(chunks))
        if headless := next((chunk for chunk in chunks if not chunk.has(Id.NODE_HEADER)), None):
            raise headless.error("it has no header to name its object")
        by_id = {chunk.get(Id.NODE_ID, index): chunk for index, chunk in reversed(list(enumerate(chunks)))}
        by_id.pop(NO_PARENT, None)
        parents = {chunk: by_id.get(chunk.get(Id.NODE_HEADER).parent) for chunk in chunks}

        roster, placings = _Roster(meshes), [chunk for chunk in chunks if chunk.id == Id.MESH_NODE]
        self._claims = {chunk: roster.claim(chunk.get(Id.NODE_HEADER).name) for chunk in placings}
        placed = [mesh for mesh in self._claims.values() if mesh]
        for chunk, mesh in self._claims.items():
            if mesh and (keys := chunk.get(Id.MORPH_TRACK)) and keys.values:
                mesh.morphs = True
        self._local = make_local(placed)
        self._meshes, self._morphing = make_meshes(meshes), Morphing(roster.named)

        made = {chunk: node for chunk in chunks if (node := self._make(chunk))}
        stuck = dict.fromkeys(mesh for mesh in reversed(placed) if mesh not in self._local)
        self.objects += [mesh.shown_by(self._meshes[mesh]) for mesh in (*roster.unclaimed, *reversed(stuck))]
        self.lights += self._lights.unclaimed
        self.cameras += self._cameras.unclaimed
        aimed = self._aim(chunks, made, set(parents.values()))
        for chunk, node in made.items():
            node.name = chunk.get(Id.FULL_NAME) or node.name
        for chunk, parent in parents.items():
            if parent not in made:
                chunk.mended("missing parents", chunk.get(Id.NODE_HEADER).parent != NO_PARENT)
            elif chunk in made:
                self._links[made[chunk]]["parent"] = made[parent]
            elif chunk in aimed:
                self._links[aimed[chunk]]["target_parent"] = made[parent]
        root.mended("parents in a cycle", link(self._links, root.source))

    def _make(self, chunk: Chunk) -> Node | None:
        name = chunk.get(Id.NODE_HEADER).name
        chunk.report_unread()
        if chunk.id == Id.MESH_NODE:
            return self._make_object(chunk, name)
        if chunk.id == Id.CAMERA_NODE and (camera := self._cameras.claim(name)):
            self.cameras.append(camera := camera.replace())
            return _animate(camera, chunk, "position", "fov", "roll")
        if chunk.id in (Id.OMNI_NODE, Id.SPOT_NODE) and (light := self._lights.claim(name)):
            self.lights.append(light := light.replace())
            cone = ("hotspot", "falloff") if isinstance(light, SpotLight) else ()
            return _animate(light, chunk, "position", "color", *cone)
        if chunk.id == Id.AMBIENT_NODE:
            chunk.skipped("changes of the ambient light", isinstance(read_track(chunk, "color"), Track))
        elif chunk.id in (Id.CAMERA_NODE, Id.OMNI_NODE, Id.SPOT_NODE):
            chunk.skipped("cameras and lights that are animated but not defined")
            return self._group(chunk, name)
        return None

    def _make_object(self, chunk: Chunk, name: str) -> T3DObject:
        mesh = self._claims[chunk]
        obj = mesh.shown_by(self._meshes[mesh]) if mesh and mesh in self._local else T3DObject()
        self.objects.append(obj)
        if mesh is None and name != DUMMY:
            chunk.skipped("meshes that are placed but not defined")
        elif mesh is not None and obj.mesh is None:
            chunk.source.report.note(f"mesh {name!r} has a matrix that cannot be undone, and is shown as stored")
        obj.name = object_name(name, chunk.get(Id.INSTANCE_NAME, ""))
        with chunk.blamed():
            obj.pivot = chunk.get(Id.PIVOT, obj.pivot)
        if chunk.get(Id.NODE_HEADER).flags & NODE_HIDDEN:
            obj.attributes |= INVISIBLE
        _animate(obj, chunk, "position", "rotation", "scale", "visible")
        if mesh is not None:
            self._morphing.animate(obj, mesh, chunk)
        return obj

    def _group(self, chunk: Chunk, name: str) -> Node:
        self.objects.append(group := T3DObject(name=name))
        return _animate(group, chunk, "position")

    def _aim(self, chunks: list[Chunk], made: dict[Chunk, Node], parents: set[Chunk | None]) -> dict[Chunk, Node]:
        """Give cameras and spots their targets, and return whose each is. One with children joins `made` as a group."""
        owners: dict[int, _Roster[TCamera | SpotLight]] = {
            Id.CAMERA_TARGET_NODE: _Roster(self.cameras),
            Id.SPOT_TARGET_NODE: _Roster(light for light in self.lights if isinstance(light, SpotLight)),
        }
        aimed: dict[Chunk, Node] = {}
        for chunk in (chunk for chunk in chunks if chunk.id in owners):
            owner = owners[chunk.id].claim(name := chunk.get(Id.NODE_HEADER).name)
            if chunk in parents:
                made[chunk] = self._group(chunk, f"{name}.target")
                if owner:
                    owner.target, self._links[owner]["target_parent"] = (0, 0, 0), made[chunk]
            elif owner:
                aimed[chunk] = _animate(owner, chunk, "target")
        return aimed


def _animate(node: Node, chunk: Chunk, *channels: str) -> Node:
    """Set a node's fields as at frame 0, and add to its path the channels that change."""
    tracks = {}
    for channel in channels:
        if (keys := read_track(chunk, channel)) is None:
            continue
        if channel != "visible":
            value = _converted(channel, first_value(keys))
            setattr(node, channel, value if len(value) > 1 else value[0])
        if isinstance(keys, Track):
            tracks[channel] = replace(keys, values=np.asarray(_converted(channel, keys.values)))
    if tracks:
        node.path = TPath.from_tracks({**(node.path.tracks if node.path else {}), **tracks})
    return node


def _converted(channel: str, values: Vector) -> Vector:
    if channel == "fov":
        return vertical_fov(np.where(np.greater(values, 0), values, 45))
    return np.clip(values, 0, _CEILINGS[channel]) if channel in _CEILINGS else values
