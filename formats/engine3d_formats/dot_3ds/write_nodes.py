"""Objects, lights and cameras: each as a definition in the scene and as nodes in the keyframer."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from engine3d import DirectionalLight, Light, PointLight, SpotLight, T3DObject, TCamera, TWorld
from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, unit
from engine3d.maths.transforms import compose
from engine3d.scene.node import Node
from engine3d_formats.dot_3ds.chunks import flag, pack
from engine3d_formats.dot_3ds.conventions import LENS_TIMES_FOV, ascii_name, horizontal_fov, object_name, other_roll
from engine3d_formats.dot_3ds.layout import DUMMY, MOST, NO_PARENT, NODE_HIDDEN, SHADOW_FLAGS, Id
from engine3d_formats.dot_3ds.shadows import shadow_chunks
from engine3d_formats.dot_3ds.write_materials import MaterialWriter
from engine3d_formats.dot_3ds.write_meshes import mesh_chunks, uv_lookups
from engine3d_formats.dot_3ds.write_origins import Origins
from engine3d_formats.dot_3ds.write_tracks import TrackWriter, still_track
from engine3d_formats.names import Names
from engine3d_formats.rolling import level_roll
from engine3d_formats.target import Target

_SUN_DISTANCE = 1000  # in sizes of the model
_NEARLY_NOTHING = 1e-9  # other readers take a scale of 0 for 1
_AT_REST = {"position": (0, 0, 0), "rotation": quaternions.IDENTITY, "scale": (1, 1, 1)}


@dataclass
class _Entry:
    """A node of the keyframer, before it has a number. `owner` is what its children call their parent."""

    kind: Id
    name: str
    tracks: list[bytes]
    owner: Node | None = None
    flags: int = 0
    details: bytes = b""


@dataclass
class _Shared:
    """A mesh that is in the file already: its pieces by name, and the names of its instances."""

    pieces: dict[str, bytes]
    instances: Names
    shadow_flags: bytes
    users: list[T3DObject] = field(default_factory=list)


class NodeWriter:
    """Sets out a world's objects, lights and cameras."""

    def __init__(self, world: TWorld, target: Target, materials: MaterialWriter) -> None:
        self._target, self._report, self._materials = target, target.report, materials
        self._check_count(len(world.objects))  # each needs one at least
        self._frames = world.frame_range()
        self._tracks, self._origins = TrackWriter(target, self._frames), Origins(world, target.report)
        self.names = Names(ascii_name, 10)
        self._meshes: dict[object, _Shared] = {}
        self._definitions: list[bytes] = []
        self._children: dict[Node | None, list[_Entry]] = defaultdict(list)

        for obj, world_from_mesh in zip(world.objects, world.pose().world_from_mesh, strict=True):
            self._add_object(obj, world_from_mesh)
        for light in dict.fromkeys(world.lights):
            self._add_light(light, light.visible)
        for name, camera in world.cameras.items():
            self._add_camera(camera, name)
        self._add_outsiders([*world.objects, *world.lights, *world.cameras.values()])

    def definitions(self) -> list[bytes]:
        """Return the scene's object chunks."""
        return [
            pack(Id.OBJECT, name, flag(Id.HIDDEN, all(obj.hidden for obj in shared.users)), shared.shadow_flags, chunk)
            for shared in self._meshes.values()
            for name, chunk in shared.pieces.items()
        ] + self._definitions

    def nodes(self) -> list[bytes]:
        """Return the keyframer's nodes, numbered depth first, which is the only order that assimp follows."""
        self._check_count(sum(map(len, self._children.values())))
        chunks: list[bytes] = []
        children = dict(self._children)
        waiting = [(entry, NO_PARENT) for entry in reversed(children.pop(None, []))]
        while waiting:
            entry, parent = waiting.pop()
            waiting += [(child, len(chunks)) for child in reversed(children.pop(entry.owner, []))]
            header = pack(Id.NODE_HEADER, {"name": entry.name, "flags": entry.flags, "parent": parent})
            chunks.append(pack(entry.kind, None, pack(Id.NODE_ID, len(chunks)), header, entry.details, *entry.tracks))
        return chunks

    def _check_count(self, nodes: int) -> None:
        if nodes > MOST:
            raise self._target.error(f"it would need {nodes:,} nodes, and 3DS can number only {MOST:,}")

    def _add_outsiders(self, members: list[Node]) -> None:
        """Add the parents that are not in the world themselves: they place their children, and do not show."""
        seen = set(members)
        for member in members:
            for node in (anchor for anchor in member.anchors() if anchor not in seen):
                seen.add(node)
                members.append(node)
                if isinstance(node, T3DObject):
                    self._add_object(node, None)
                elif isinstance(node, TCamera):
                    self._add_camera(node, node.name)
                elif isinstance(node, PointLight):
                    self._add_light(node, on=False)

    def _hang(self, node: Node, channel: str, parent: Node | None, entry: _Entry) -> None:
        """Put an entry under its parent, with the node's position or target as the first of its tracks."""
        while isinstance(parent, DirectionalLight):  # which has no place of its own to pass on
            parent = parent.parent
        shift = self._origins.shift(node, parent)
        entry.tracks.insert(0, self._tracks.chunk(node, channel, partial(np.add, shift)))
        self._children[parent].append(entry)

    def _add_object(self, obj: T3DObject, world_from_mesh: Floats | None) -> None:
        names, instance = [DUMMY], ""
        if obj.mesh is not None and world_from_mesh is not None and len(obj.mesh.faces):
            shared = self._share(obj, world_from_mesh)
            names = list(shared.pieces)
            if shared.users:
                instance = shared.instances.give(obj, obj.name.removeprefix(f"{shared.users[0].name}."))
            shared.users.append(obj)
        else:
            instance = self.names.give(obj, obj.name)
        details = (pack(Id.INSTANCE_NAME, instance) if instance else b"") + pack(Id.PIVOT, (0, 0, 0))
        hide, flags = self._tracks.hide_chunk(obj), NODE_HIDDEN if obj.hidden else 0
        turn = self._tracks.chunk(obj, "rotation")
        size = self._tracks.chunk(obj, "scale", lambda scale: np.where(np.abs(scale) < 1e-30, _NEARLY_NOTHING, scale))
        read_as = object_name(names[0], instance)
        own_details = details + _full_name(obj.name, read_as)
        entry = _Entry(Id.MESH_NODE, names[0], [turn, size, hide], obj, flags, own_details)
        self._hang(obj, "position", obj.parent, entry)
        for name in names[1:]:
            rest = [still_track(channel, np.array([value], float)) for channel, value in _AT_REST.items()]
            self._children[obj].append(_Entry(Id.MESH_NODE, name, [*rest, hide], None, flags, details))

    def _share(self, obj: T3DObject, world_from_mesh: Floats) -> _Shared:
        """Return the object's mesh in the file, where materials, shadow flags and the pivot are part of a mesh."""
        assert obj.mesh is not None
        mode = None if obj.mode == "invisible" else obj.mode
        materials = tuple(self._materials.name_of(material, mode) for material in obj.slot_materials())
        origin = self._origins.of(obj) + obj.pivot
        flags = b"".join(flag(kind, attribute in obj.attributes) for attribute, kind in SHADOW_FLAGS.items())
        textures = [material.texture for material in obj.slot_materials()]
        lookups = tuple(uv_lookups(textures).items())
        if (identity := (obj.mesh, materials, lookups, flags, *origin.tolist())) not in self._meshes:
            pose = compose(-self._origins.of(None)) @ world_from_mesh @ compose(origin)
            chunks = mesh_chunks(obj.mesh, materials, textures, origin, pose)
            pieces = {self.names.give((obj, index), obj.name): chunk for index, chunk in enumerate(chunks)}
            self._report.count("changed to fit", "meshes split", len(chunks) > 1)
            self._meshes[identity] = _Shared(pieces, Names(ascii_name, 10), flags)
        return self._meshes[identity]

    def _add_light(self, light: Light, on: bool) -> None:
        name, lamp = self.names.give(light, light.name or "light"), self._as_lamp(light)
        posed = lamp.at(0)
        self._report.lost(
            "keys for a light's intensity or switch", bool(lamp.keyed(0).keys() & {"intensity", "visible"})
        )
        self._report.lost("shadows of lights other than spots", light.shadows and not isinstance(light, SpotLight))
        self._report.lost("inverse-square falloff", lamp.inverse_square)
        parts = [pack(Id.FLOAT_COLOR, posed.color), flag(Id.LIGHT_OFF, not lamp.keyed(0).get("visible", on))]
        if posed.fade:
            parts += [pack(Id.ATTENUATE), pack(Id.INNER_RANGE, posed.fade[0]), pack(Id.OUTER_RANGE, posed.fade[1])]
        parts.append(pack(Id.MULTIPLIER, posed.intensity))
        entry = _Entry(
            Id.OMNI_NODE, name, [self._tracks.chunk(lamp, "color")], lamp, details=_full_name(light.name, name)
        )
        if isinstance(posed, SpotLight) and isinstance(lamp, SpotLight):
            cone = {"hotspot": posed.hotspot, "falloff": posed.falloff}
            parts.append(pack(Id.SPOT, {"target": self._in_file(posed.target), **cone}, *shadow_chunks(posed)))
            entry.kind = Id.SPOT_NODE
            entry.tracks += [self._tracks.chunk(lamp, channel) for channel in cone]
        self._definitions.append(pack(Id.OBJECT, name, pack(Id.LIGHT, self._in_file(posed.position), *parts)))
        self._hang(lamp, "position", lamp.parent, entry)
        if isinstance(lamp, SpotLight):
            self._hang(lamp, "target", lamp.target_anchor, _Entry(Id.SPOT_TARGET_NODE, name, []))

    def _as_lamp(self, light: Light) -> PointLight:
        """Return a light that has a position. 3DS has no other kind, so a directional one is put far away."""
        if isinstance(light, PointLight):
            return light
        assert isinstance(light, DirectionalLight)
        self._report.count("changed to fit", "directional lights made distant point lights")
        far = self._origins.centre - unit(light.at(0).direction) * self._origins.size * _SUN_DISTANCE
        position = far if light.parent is None else (np.linalg.pinv(light.parent.world_matrix()) @ [*far, 1])[:3]
        lamp = PointLight(position, color=light.color, intensity=light.intensity, parent=light.parent)
        return lamp.replace(path=light.path, path_offset=light.path_offset)

    def _add_camera(self, camera: TCamera, wish: str) -> None:
        name, posed = self.names.give((camera, wish), wish or "camera"), camera.at(0)
        lens = camera
        if camera.ortho_height:  # the nearest that 3DS comes is to show as much at the target's distance
            fov = math.degrees(2 * math.atan2(camera.ortho_height / 2, posed.distance))
            lens = posed = posed.replace(fov=min(max(fov, 0.01), 170))
            self._report.lost("orthographic projections")
        self._report.lost("clip planes", bool(camera.near or camera.far))
        self._report.lost("lens shifts and pixel shapes", any(camera.shift) or camera.pixel_aspect != 1)
        stored = {
            "position": self._in_file(posed.position),
            "target": self._in_file(posed.target),
            "roll": float(other_roll(posed.roll, camera)),
            "lens": LENS_TIMES_FOV / float(horizontal_fov(posed.fov)),
        }
        self._definitions.append(pack(Id.OBJECT, name, pack(Id.CAMERA, stored)))
        fov_track = self._tracks.chunk(lens, "fov", horizontal_fov)
        level = camera.replace()
        if camera.mounted and camera.parent:  # 3D Studio keeps a camera level, whatever its parent does
            level.roll, level.path = level_roll(camera, self._frames, np.eye(3))
        roll_track = self._tracks.chunk(level, "roll", lambda roll: other_roll(roll, camera))
        entry = _Entry(Id.CAMERA_NODE, name, [fov_track, roll_track], camera, details=_full_name(wish, name))
        self._hang(camera, "position", camera.parent, entry)
        self._hang(camera, "target", camera.target_anchor, _Entry(Id.CAMERA_TARGET_NODE, name, []))

    def _in_file(self, point: tuple[float, ...]) -> list[float]:
        return list(point - self._origins.of(None))


def _full_name(name: str, read_as: str) -> bytes:
    """Return the chunk that brings a name back where the file's own would differ. Other readers pass over it."""
    return b"" if name in ("", read_as) else pack(Id.FULL_NAME, name)
