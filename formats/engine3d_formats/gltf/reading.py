"""A glTF file as a world: an object for each node of its scene."""

import math
from functools import cache

import numpy as np

from engine3d import T3DObject, TCamera, TPath, TWorld, checks
from engine3d.animation.track import LINEAR, Track
from engine3d.maths.aiming import roll_of
from engine3d_formats.choosing import chosen_clip
from engine3d_formats.frames import Y_UP_FROM_Z_UP, Z_UP_FROM_Y_UP, place
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.axes import AT_REST, PATHS, from_gltf
from engine3d_formats.gltf.clips import paths_of, turning_frames
from engine3d_formats.gltf.container import read_container
from engine3d_formats.gltf.draco import DRACO
from engine3d_formats.gltf.instances import INSTANCING, add_instances
from engine3d_formats.gltf.items import Item, list_of
from engine3d_formats.gltf.lights import LIGHTS, note_glare, read_light
from engine3d_formats.gltf.material_table import EXTENSIONS
from engine3d_formats.gltf.meshes import Meshes
from engine3d_formats.gltf.meshopt import MESHOPT
from engine3d_formats.guard import refusing
from engine3d_formats.limits import memory_for
from engine3d_formats.mending import unless_all_dropped
from engine3d_formats.names import Names
from engine3d_formats.source import Source

_UNDERSTOOD = EXTENSIONS | {LIGHTS, DRACO, INSTANCING, *MESHOPT, "KHR_mesh_quantization"}
_ONLY_LOOKS = ("KHR_materials_", "KHR_lights_", "KHR_texture_")  # the shapes are right without these


def read(source: Source) -> TWorld:
    """Read a glTF or GLB file, with the buffers and images that lie beside it."""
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
        self._mesh, self._nodes = cache(Meshes(accessors, source).read), list_of(root.lookup("nodes"))
        self._world = TWorld(name=source.path.stem, unit=1.0)
        self._objects: dict[Item, T3DObject] = {}
        self._primitives, self._cameras = 0, Names(str)

    def read(self) -> TWorld:
        report, count = self._source.report, len(self._root.children("nodes"))
        self._source.check_limit("objects", count)
        self._source.check_limit("memory", memory_for(objects=count, meshes=len(self._root.children("meshes"))))
        clips = self._root.children("animations")
        played = chosen_clip([clip.name for clip in clips], self._source)
        waiting: list[tuple[Item, T3DObject | None, int]] = [(node, None, 0) for node in reversed(self._top_nodes())]
        while waiting:
            node, parent, depth = waiting.pop()
            if node in self._objects:
                raise self._source.error("has several parents, or is its own", node.place)
            self._source.check_limit("nesting", depth)
            obj = self._objects[node] = self._add(node, parent)
            waiting += [(child, obj, depth + 1) for child in reversed(node.get("children", self._nodes, []))]
        report.count("skipped", "nodes outside the scene", count - len(self._objects))
        report.count("skipped", "unused meshes", len(self._root.children("meshes")) - self._mesh.cache_info().currsize)
        if played is not None:
            for node, path in paths_of(clips[played], self._accessors, self._world.fps, report).items():
                if node in self._objects:
                    self._objects[node].path = path
        add_instances(self._objects, self._world, self._accessors, self._source)
        for node, obj in self._objects.items():
            if "camera" in node:
                self._add_camera(node, obj)
        if LIGHTS in self._root.child("extensions"):
            self._add_lights(self._root.extension(LIGHTS))
        return self._world

    def _top_nodes(self) -> list[Item]:
        if scenes := self._root.children("scenes"):
            self._source.report.count("skipped", "other scenes", len(scenes) - 1)
            top = self._root.get("scene", self._root.lookup("scenes"), scenes[0]).get("nodes", self._nodes, [])
        else:
            nodes = self._root.children("nodes")
            children = {child for node in nodes for child in node.get("children", self._nodes, [])}
            top = [node for node in nodes if node not in children]
        if not top and self._root.children("meshes"):
            raise self._source.error("has meshes, but no scene that shows them")
        return top

    def _add(self, node: Item, parent: T3DObject | None) -> T3DObject:
        name = node.name or (node.link("mesh", "meshes").name if "mesh" in node else "")
        obj = self._world.add(name=name, parent=parent)
        if "matrix" in node:
            matrix = np.reshape(node.numbers("matrix", *np.eye(4).flat), (4, 4)).T
            place(obj, Z_UP_FROM_Y_UP @ matrix @ Y_UP_FROM_Z_UP, self._world)
        for channel, path in PATHS.items():
            if path in node:
                if any(values := node.numbers(path, *AT_REST[channel])) or channel != "rotation":
                    setattr(obj, channel, from_gltf(channel, values))
                else:
                    self._source.report.count("dropped", "rotations of length 0")
        if "mesh" in node:
            mesh, materials = self._mesh(node.link("mesh", "meshes"))
            obj.mesh, obj.materials = mesh, materials
            self._primitives += 0 if mesh is None else len(mesh.faces) + len(mesh.segments)
            self._source.check_limit("primitives", self._primitives)
        return obj

    def _add_lights(self, library: Item) -> None:
        report, unused = self._source.report, set(library.children("lights"))
        for node, holder in self._objects.items():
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
            camera = _camera(node.link("camera", "cameras"), holder)
        except ValueError as error:
            self._source.report.note(f"the camera of {node.place} was left out: {error}"[:200])
        else:
            camera.name = self._cameras.give(node, node.name or "camera")
            self._world.cameras[camera.name] = camera


def _camera(item: Item, holder: T3DObject) -> TCamera:
    """Return a camera that rides on its node's object, and looks along what was the node's -Z."""
    camera = TCamera((0, 0, 0), (0, 1, 0), parent=holder, target_parent=holder)
    if "perspective" in item:
        lens = item.child("perspective")
        camera.fov, aspect = math.degrees(lens.number("yfov")), lens.number("aspectRatio", 0)
    else:
        lens = item.child("orthographic")
        camera.ortho_height = height = 2 * abs(lens.number("ymag"))
        aspect = 2 * lens.number("xmag") / height
    near, far = (lens.number(key, 0) for key in ("znear", "zfar"))
    camera.near, camera.far = near if near > 0 else None, far if far > max(near, 0) else None
    if aspect:
        camera.size = round(camera.size[1] * min(max(abs(aspect), 0.1), 10)), camera.size[1]
    # Our cameras keep Z up whatever their parent does, so the node's tilt becomes roll.
    frames = turning_frames(node.path for node in holder.lineage() if node.path is not None)
    matrices = map(holder.world_matrix, frames or [0])
    rolls = np.unwrap([roll_of(matrix[:3, 1], matrix[:3, 0]) for matrix in matrices], period=360)
    camera.roll = rolls[0]
    if np.ptp(rolls) > 1e-3:
        camera.path = TPath.from_tracks({"roll": Track(frames, rolls[:, None], None, np.full(len(frames), LINEAR))})
    return camera
