"""A glTF file as a world: an object for each node of its scene."""

from functools import cache

import numpy as np

from engine3d import FormatError, Skin, T3DObject, TWorld, checks
from engine3d_formats.frames import Y_UP_FROM_Z_UP, Z_UP_FROM_Y_UP, place
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.axes import AT_REST, PATHS, from_gltf
from engine3d_formats.gltf.cameras import read_camera
from engine3d_formats.gltf.clips import Clips
from engine3d_formats.gltf.container import read_container
from engine3d_formats.gltf.draco import DRACO
from engine3d_formats.gltf.instances import INSTANCING, add_instances
from engine3d_formats.gltf.items import Item, list_of
from engine3d_formats.gltf.lights import LIGHTS, note_glare, read_light
from engine3d_formats.gltf.material_table import EXTENSIONS
from engine3d_formats.gltf.meshes import Meshes
from engine3d_formats.gltf.meshopt import MESHOPT
from engine3d_formats.gltf.rigs import BYTES_PER_JOINT, face_as_nodes_say, morph_count, read_skin
from engine3d_formats.guard import refusing
from engine3d_formats.limits import memory_for, memory_of
from engine3d_formats.mending import unless_all_dropped
from engine3d_formats.names import Names
from engine3d_formats.source import Source

_UNDERSTOOD = EXTENSIONS | {LIGHTS, DRACO, INSTANCING, *MESHOPT, "KHR_mesh_quantization"}
_ONLY_LOOKS = ("KHR_materials_", "KHR_lights_", "KHR_texture_")  # the shapes are right without these


def read(source: Source) -> TWorld:
    """Read a glTF or GLB file, with the buffers and images that lie beside it."""
    source.up = "y"
    with refusing(source):
        tree, own_buffer = read_container(source)
        root = Item(tree)
        used, required = (root.get(key, list_of(checks.text), []) for key in ("extensionsUsed", "extensionsRequired"))
        for name in required:
            if name not in _UNDERSTOOD and not name.startswith(_ONLY_LOOKS):
                raise source.error(f"needs the extension {name[:60]}, which cannot be read")
        for name in sorted({*used, *required} - _UNDERSTOOD):
            source.report.count("skipped", name[:60])
        world = _Reader(root, Accessors(own_buffer, source), source).read()
    root.report_unread(source.report)
    return unless_all_dropped(world, source) if tree.get("meshes") else world


class _Reader:
    def __init__(self, root: Item, accessors: Accessors, source: Source) -> None:
        self._root, self._accessors, self._source = root, accessors, source
        self._meshes = Meshes(accessors, source)
        self._mesh, self._nodes = cache(self._meshes.read), list_of(root.lookup("nodes"))
        self._world = TWorld(name=source.path.stem, unit=1.0)
        self._objects: dict[Item, T3DObject] = {}
        self._primitives, self._cameras = 0, Names(str)
        self._parents = cache(self._find_parents)
        self._mesh_weights = cache(lambda item: item.get("weights", checks.weights, ()))
        self._skin = cache(lambda item: read_skin(item, accessors, self._joint))

    def read(self) -> TWorld:
        report, count = self._source.report, len(self._root.children("nodes"))
        self._source.check_limit("objects", count)
        self._source.check_limit("memory", memory_for(objects=count, meshes=len(self._root.children("meshes"))))
        waiting: list[tuple[Item, T3DObject | None, int]] = [(node, None, 0) for node in reversed(self._top_nodes())]
        while waiting:
            node, parent, depth = waiting.pop()
            if node in self._objects:
                raise self._source.error("has several parents, or is its own", node.place)
            self._source.check_limit("nesting", depth)
            obj = self._add(node, parent)
            if "mesh" in node:
                self._give_mesh(obj, node)
            waiting += [(child, obj, depth + 1) for child in reversed(node.get("children", self._nodes, []))]
        shown = dict(self._objects)
        if any(obj.deforms for obj in shown.values()):  # every node of a mesh is about to get all of its weights
            self._source.check_limit("memory", memory_of(self._world))
        for node, obj in shown.items():
            if obj.mesh is not None:
                self._give_weights(obj, node)
                if "skin" in node:
                    self._give_skin(obj, node)
        report.count("skipped", "nodes outside the scene", count - len(self._objects))
        report.count("skipped", "unused meshes", len(self._root.children("meshes")) - self._mesh.cache_info().currsize)
        clips = Clips(self._objects, self._accessors, self._source, self._world.fps)
        self._world.clips = clips.read(self._root.children("animations"))
        add_instances(shown, self._world, self._accessors, self._source)
        face_as_nodes_say(self._world)
        for node, obj in shown.items():
            if "camera" in node:
                self._add_camera(node, obj)
        if LIGHTS in self._root.child("extensions"):
            self._add_lights(self._root.extension(LIGHTS), shown)
        if self._world.clips:
            self._world.play(0)
        return self._world

    def _top_nodes(self) -> list[Item]:
        if scenes := self._root.children("scenes"):
            self._source.report.count("skipped", "other scenes", len(scenes) - 1)
            top = self._root.get("scene", self._root.lookup("scenes"), scenes[0]).get("nodes", self._nodes, [])
        else:
            top = [node for node in self._root.children("nodes") if node not in self._parents()]
        if not top and self._root.children("meshes"):
            raise self._source.error("has meshes, but no scene that shows them")
        return top

    def _add(self, node: Item, parent: T3DObject | None) -> T3DObject:
        name = node.name or (node.link("mesh", "meshes").name if "mesh" in node else "")
        obj = self._objects[node] = self._world.add(name=name, parent=parent)
        if "matrix" in node:
            matrix = np.reshape(node.numbers("matrix", *np.eye(4).flat), (4, 4)).T
            place(obj, Z_UP_FROM_Y_UP @ matrix @ Y_UP_FROM_Z_UP, self._world)
        for channel, path in PATHS.items():
            if path in node:
                if any(values := node.numbers(path, *AT_REST[channel])) or channel != "rotation":
                    setattr(obj, channel, from_gltf(channel, values))
                else:
                    self._source.report.count("dropped", "rotations of length 0")
        return obj

    def _give_mesh(self, obj: T3DObject, node: Item) -> None:
        mesh, materials = self._mesh(node.link("mesh", "meshes"))
        obj.mesh, obj.materials = mesh, materials
        self._primitives += 0 if mesh is None else len(mesh.faces) + len(mesh.segments)
        self._source.check_limit("primitives", self._primitives)

    def _give_weights(self, obj: T3DObject, node: Item) -> None:
        weights = node.get("weights", checks.weights, self._mesh_weights(node.link("mesh", "meshes")))
        if count := morph_count(obj):
            obj.weights = weights[:count]

    def _give_skin(self, obj: T3DObject, node: Item) -> None:
        try:
            skin, rig = self._skin(node.link("skin", "skins")), obj.mesh and obj.mesh.rig
            if not rig or not rig.joint_count:
                raise ValueError("its mesh has no joint weights")
            has_stiff_parts = rig in self._meshes.partly_stiff
            if (needed := rig.joint_count - has_stiff_parts) > len(skin.joints):
                raise ValueError(f"it has {len(skin.joints)} joints, and the mesh uses {needed}")
            if has_stiff_parts:
                self._accessors.spend(BYTES_PER_JOINT * needed)
                skin = Skin([*skin.joints[:needed], obj], [*skin.inverse_binds[:needed], np.eye(4)])
            obj.skin = skin
        except FormatError:
            raise
        except ValueError as error:
            self._source.report.note(f"the skin of {node.place} was left out: {error}"[:200])

    def _joint(self, node: Item) -> T3DObject:
        """Return a node's object. A joint outside the scene gets one, as do its parents, but no mesh."""
        missing: dict[Item, None] = {}
        above: Item | None = node
        while above is not None and above not in self._objects:
            if above in missing:
                raise self._source.error("has several parents, or is its own", above.place)
            missing[above], above = None, self._parents().get(above)
        self._source.check_limit("nesting", len(missing))
        parent = None if above is None else self._objects[above]
        for each in reversed(missing):
            parent = self._add(each, parent)
        return self._objects[node]

    def _find_parents(self) -> dict[Item, Item]:
        return {child: node for node in self._root.children("nodes") for child in node.get("children", self._nodes, [])}

    def _add_lights(self, library: Item, shown: dict[Item, T3DObject]) -> None:
        report, unused = self._source.report, set(library.children("lights"))
        for node, holder in shown.items():
            if LIGHTS in node.child("extensions"):
                try:
                    unused.discard(item := node.extension(LIGHTS).link("light", "lights", library))
                    self._world.lights.append(read_light(item, holder))
                except ValueError as error:
                    report.note(f"the light of {node.place} was left out: {error}"[:200])
        report.count("skipped", "unused lights", len(unused))
        note_glare(self._world, report)

    def _add_camera(self, node: Item, holder: T3DObject) -> None:
        try:
            camera = read_camera(node.link("camera", "cameras"), holder)
        except ValueError as error:
            self._source.report.note(f"the camera of {node.place} was left out: {error}"[:200])
        else:
            camera.name = self._cameras.give(node, node.name or "camera")
            self._world.cameras[camera.name] = camera
