"""A world as a glTF tree: a node for each object, camera and light."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from engine3d import Material, Mesh, T3DObject, TCamera, TWorld
from engine3d.maths.arrays import Floats, Vector
from engine3d.maths.quaternions import IDENTITY
from engine3d.maths.transforms import compose, decompose
from engine3d.scene.lights import Light
from engine3d.scene.node import Node
from engine3d_formats.frames import Y_UP_FROM_Z_UP, origin_for
from engine3d_formats.gltf.axes import PATHS, to_gltf
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.document import Document, uv_sets_of
from engine3d_formats.gltf.lights import LIGHTS, light_fields, pose_of
from engine3d_formats.gltf.material_table import SLOTS
from engine3d_formats.gltf.motion import Motion
from engine3d_formats.losses import report_losses
from engine3d_formats.pieces import pieces_of
from engine3d_formats.target import Target

_KEPT = {
    *("object names", "parent links", "mesh sharing", "hidden objects", "cameras", "motion"),
    *("line segments", "bare points", "normals", "texture coordinates", "point colours"),
    *("colours", "opacity", "highlights", "emissive colours", "one-sided materials"),
    *("textures", "texture wrap modes", "texture filters"),
    *("lights", "point alphas", "second texture coordinates", "tangents", "alpha cutoffs", "metal and roughness"),
    *("indices of refraction", "reflectances", "emissive strengths", "clearcoats", "sheen", "transmission"),
    *("unlit materials", "bump maps", *(f"{name} maps" for name in SLOTS)),
}
_STILL_IN_GLTF = ("color", "intensity", "hotspot", "falloff", "visible")  # of a light


def document_of(world: TWorld, target: Target) -> tuple[Json, bytes]:
    """Return a world's tree and its one buffer. Nodes rest as at `target.frame`."""
    try:
        with np.errstate(over="raise"):
            document = _Writer(world, target).write()
    except FloatingPointError:
        raise target.error("a number in this world is too large for the 32 bits that glTF has for it") from None
    # Objects that a path hides for a while are kept; those that never show are not.
    target.report.lost("hidden objects", sum(obj.hidden and obj.mesh is not None for obj in world.objects))
    report_losses(world, target.frame, target.report, _KEPT | ({"unit"} if world.unit == 1 else set()))
    if document.buffer:
        document.add("buffers", {"byteLength": len(document.buffer)})
    return document.tree, bytes(document.buffer)


class _Writer:
    def __init__(self, world: TWorld, target: Target) -> None:
        self._world, self._frame, self._report = world, target.frame, target.report
        self._error = target.error
        meshes = dict.fromkeys(obj.mesh for obj in world.objects if obj.mesh is not None and not obj.hidden)
        self._pieces = {
            mesh: [
                piece.moved(Y_UP_FROM_Z_UP @ compose(-origin_for(mesh.bounds)))
                for piece in pieces_of(mesh, shaded=True)
            ]
            for mesh in meshes
        }
        self._document = Document()
        self._motion, self._mesh = Motion(world, self._document, target.report), cache(self._add_mesh)
        self._nodes: dict[Node, int] = {}
        self._roots: list[int] = []

    def write(self) -> Document:
        for obj in self._world.objects.parents_first():
            self._add_object(obj)
        for name, camera in self._world.cameras.items():
            self._add_camera(name, camera)
        bounds = self._world.bounds(self._frame) if self._world.lights else None
        for light in self._world.lights:
            self._add_light(light, bounds)
        self._document.list_extensions()
        scene = {"name": self._world.name} | ({"nodes": self._roots} if self._roots else {})
        self._document.tree["scene"] = self._document.add("scenes", scene)
        if self._motion.animation["channels"]:
            self._document.add("animations", self._motion.animation)
        return self._document

    def _add_object(self, obj: T3DObject) -> None:
        parent = None if obj.parent is None else self._stand_in(obj.parent)
        keyed = obj.keyed(self._frame)
        pose = _pose(*(keyed.get(channel, getattr(obj, channel)) for channel in PATHS))
        index = self._nodes[obj] = self._add_node({"name": obj.name} | pose, parent)
        self._motion.follow_path(index, obj)
        if obj.mesh is None or obj.hidden or not self._pieces[obj.mesh]:
            return
        # Children inherit neither the pivot nor the hiding, so a mesh with those gets a node of its own.
        offset = origin_for(obj.mesh.bounds) - obj.pivot
        blinks = obj.path is not None and "visible" in obj.path.tracks
        if offset.any() or blinks:
            shown = not blinks or obj.path is None or obj.path.at(self._frame - obj.path_offset)["visible"]
            index = self._add_node({"name": f"{obj.name} mesh"} | _pose(offset, scale=np.full(3, float(shown))), index)
            if blinks:
                self._motion.follow_visibility(index, obj)
        self._document.tree["nodes"][index]["mesh"] = self._mesh(obj.mesh, obj.slot_materials())

    def _add_mesh(self, mesh: Mesh, materials: tuple[Material, ...]) -> int:
        bare = (materials[piece.slot] for piece in self._pieces[mesh] if not uv_sets_of(piece))
        self._report.lost("textures on meshes without UVs", sum(bool(each.texture or each.maps) for each in bare))
        self._report.lost("bump maps beside normal maps", sum({"bump", "normal"} <= {*each.maps} for each in materials))
        primitives = [self._document.primitive(piece, materials[piece.slot]) for piece in self._pieces[mesh]]
        return self._document.add("meshes", {"name": mesh.name, "primitives": primitives})

    def _add_camera(self, name: str, camera: TCamera) -> None:
        posed = camera.at(self._frame)
        aspect, reach = posed.size[0] / posed.size[1] * posed.pixel_aspect, posed.distance or 1.0
        near = posed.near or min(reach, posed.far or reach) / 1000
        if posed.far and near >= posed.far:
            raise self._error(f"camera {name!r} has its near plane beyond its far one")
        if posed.ortho_height is None:
            kind, lens = "perspective", {"yfov": math.radians(posed.fov), "aspectRatio": aspect, "znear": near}
            lens |= {"zfar": posed.far} if posed.far else {}
        else:
            half, far = posed.ortho_height / 2, posed.far or near + reach * 1000
            kind, lens = "orthographic", {"xmag": half * aspect, "ymag": half, "znear": near, "zfar": far}
        # A glTF camera looks along its own -Z with Y up, as ours does, so only its world is turned.
        index = self._add_placed(name, camera, lambda frame: camera.world_matrix(frame) @ Y_UP_FROM_Z_UP)
        self._document.tree["nodes"][index]["camera"] = self._document.add(
            "cameras", {"name": name, "type": kind, kind: lens}
        )
        zoom = camera.path.tracks.get("fov") if camera.path else None
        self._report.lost("changes of field of view", zoom is not None and bool(np.ptp(zoom.values)))
        self._report.lost("camera shifts", any(camera.shift))

    def _add_light(self, light: Light, bounds: Floats | None) -> None:
        if (fields := light_fields(light.at(self._frame), bounds, self._report)) is None:
            return
        tree, tracks = self._document.tree, light.path.tracks if light.path else {}
        lights = tree.setdefault("extensions", {LIGHTS: {"lights": []}})[LIGHTS]["lights"]
        index = self._light_node(light)
        tree["nodes"][index]["extensions"] = {LIGHTS: {"light": len(lights)}}
        lights.append(fields)
        changes = any(np.ptp(tracks[field].values, axis=0).any() for field in _STILL_IN_GLTF if field in tracks)
        self._report.lost("changes of a light's colour, strength or cone", changes)

    def _light_node(self, light: Light) -> int:
        """Return a free node that stands and aims as the light does: its parent's own, if that will do."""
        if light.path is not None or getattr(light, "target_parent", light.parent) is not light.parent:
            return self._add_placed(light.name, light, lambda frame: pose_of(light.at(frame)))
        parent, pose = None if light.parent is None else self._stand_in(light.parent), _pose(*decompose(pose_of(light)))
        if parent is None or pose or "extensions" in self._document.tree["nodes"][parent]:
            return self._add_node({"name": light.name} | pose, parent)
        return parent

    def _stand_in(self, parent: Node) -> int:
        """Return a parent's node. One that is no object of this world, such as a camera, gets one that follows it."""
        if parent not in self._nodes:
            self._nodes[parent] = self._add_placed(f"{parent.name} place", parent, parent.world_matrix)
        return self._nodes[parent]

    def _add_placed(self, name: str, node: Node, matrix_at: Callable[[float], Floats]) -> int:
        index = self._add_node({"name": name} | _pose(*decompose(matrix_at(self._frame))), None)
        self._motion.follow_place(index, node, matrix_at)
        return index

    def _add_node(self, node: Json, parent: int | None) -> int:
        index = self._document.add("nodes", node)
        (self._roots if parent is None else self._document.tree["nodes"][parent].setdefault("children", [])).append(
            index
        )
        return index


def _pose(position: Vector, rotation: Vector = IDENTITY, scale: Vector = (1, 1, 1)) -> Json:
    parts = zip(PATHS, (position, rotation, scale), ((0, 0, 0), IDENTITY, (1, 1, 1)), strict=True)
    return {PATHS[channel]: to_gltf(channel, value).tolist() for channel, value, rest in parts if tuple(value) != rest}
