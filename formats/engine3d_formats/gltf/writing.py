"""A world as a glTF tree: a node for each object, camera and light."""

import math
from functools import cache

import numpy as np

from engine3d import Material, Mesh, T3DObject, TCamera, TWorld
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import decompose
from engine3d.scene.lights import Light
from engine3d_formats.frames import Y_UP_FROM_Z_UP, origin_for
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.document import Document, uv_sets_of
from engine3d_formats.gltf.lights import LIGHTS, light_fields, pose_of
from engine3d_formats.gltf.material_table import SLOTS
from engine3d_formats.gltf.motion import Motion
from engine3d_formats.gltf.nodes import Nodes, pose_fields
from engine3d_formats.gltf.rig_writing import gltf_pieces
from engine3d_formats.gltf.skin_writing import Skins
from engine3d_formats.losses import report_losses
from engine3d_formats.target import Target

_KEPT = {
    *("object names", "parent links", "mesh sharing", "hidden objects", "cameras", "motion"),
    *("skins", "morphs", "clips"),
    *("line segments", "bare points", "normals", "texture coordinates", "point colours"),
    *("colours", "opacity", "highlights", "emissive colours", "one-sided materials"),
    *("textures", "texture wrap modes", "texture filters"),
    *("lights", "point alphas", "second texture coordinates", "tangents", "alpha cutoffs", "metal and roughness"),
    *("indices of refraction", "reflectances", "emissive strengths", "clearcoats", "sheen", "transmission"),
    *("unlit materials", "bump maps", *(f"{name} maps" for name in SLOTS)),
}
_STILL_IN_GLTF = ("color", "intensity", "hotspot", "falloff", "visible")  # of a light


def document_of(world: TWorld, target: Target) -> tuple[Json, bytes]:
    """Return a world's tree and its one buffer. Nodes that no clip moves rest as at `target.frame`."""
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
        self._error, self._pose = target.error, world.pose(target.frame)
        self._document, self._pieces, self._mesh = Document(), cache(gltf_pieces), cache(self._add_mesh)
        self._motion = Motion(world, target.frame, self._document, target.report)
        self._nodes = Nodes(self._document, self._motion)
        self._skins = Skins(self._document, self._motion, self._nodes)

    def write(self) -> Document:
        document = self._document
        for obj in self._world.objects.parents_first():
            self._nodes.of(obj)
            if obj.skin is None:
                self._show(obj)
        for obj in self._world.objects:  # by now their joints have nodes, in the world's order
            if obj.skin is not None:
                self._show(obj)
        for name, camera in self._world.cameras.items():
            self._add_camera(name, camera)
        bounds = self._world.bounds(self._frame) if self._world.lights else None
        for light in self._world.lights:
            self._add_light(light, bounds)
        self._motion.finish(cache(lambda: document.node({"name": "idle"}, None)))
        self._skins.join_roots()
        document.list_extensions()
        roots = [index for index, parent in enumerate(document.parents) if parent is None]
        document.tree["scene"] = document.add(
            "scenes", {"name": self._world.name} | ({"nodes": roots} if roots else {})
        )
        return document

    def _show(self, obj: T3DObject) -> None:
        if (mesh := obj.mesh) is None or obj.hidden or not self._pieces(mesh):
            return
        origin, skinned = origin_for(mesh.bounds), bool(obj.used_joints())
        index = self._skinned_node(obj) if skinned else self._mesh_node(obj, origin - obj.pivot)
        node = self._document.tree["nodes"][index]
        node["mesh"] = self._mesh(mesh, obj.slot_materials(), skinned)
        if skinned:
            node["skin"] = self._skins.of(obj, origin)
        if mesh.rig and mesh.rig.morphs:
            weights, keyed = np.zeros(len(mesh.rig.morphs)), self._motion.resting(obj).get("weights", ())
            weights[: len(obj.weights)] = obj.weights
            self._motion.follow_weights(index, obj, weights)
            weights[: len(keyed)] = keyed
            node |= {"weights": weights.tolist()} if weights.any() else {}

    def _mesh_node(self, obj: T3DObject, offset: Floats) -> int:
        """Children inherit neither the pivot nor the hiding, so a mesh with those gets a node of its own."""
        if offset.any() or self._motion.blinks(obj):
            return self._nodes.add_holder(f"{obj.name} mesh", obj, self._nodes.of(obj), offset)
        return self._nodes.of(obj)

    def _skinned_node(self, obj: T3DObject) -> int:
        """Players tell a face's front by its node even if joints place it, so that must be mirrored as they are."""
        world_from_mesh = self._pose.world_from_mesh[self._world.objects.row_of(obj)]
        own, wanted = np.linalg.slogdet([obj.world_matrix(self._frame), world_from_mesh]).sign.tolist()
        if own == wanted:
            return self._nodes.of(obj)
        return self._document.node({"name": f"{obj.name} mesh"} | pose_fields(scale=(wanted or 1, 1, 1)), None)

    def _add_mesh(self, mesh: Mesh, materials: tuple[Material, ...], skinned: bool) -> int:
        pieces, lost = self._pieces(mesh), self._report.lost
        bare = (materials[piece.slot] for piece in pieces if not uv_sets_of(piece))
        lost("textures on meshes without UVs", sum(bool(each.texture or each.maps) for each in bare))
        lost("bump maps beside normal maps", sum({"bump", "normal"} <= {*each.maps} for each in materials))
        lost("tangents without normals", any(each.tangents is not None and each.normals is None for each in pieces))
        lost("joint weights without a skin", bool(mesh.rig and mesh.rig.joint_count and not skinned))
        primitives = [self._document.primitive(piece, materials[piece.slot], skinned) for piece in pieces]
        names = [morph.name for morph in mesh.rig.morphs] if mesh.rig else []
        extras = {"extras": {"targetNames": names}} if any(names) else {}
        return self._document.add("meshes", {"name": mesh.name, "primitives": primitives} | extras)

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
            half, far = posed.ortho_height / 2, posed.far or near + max(near, reach * 1000)
            kind, lens = "orthographic", {"xmag": half * aspect, "ymag": half, "znear": near, "zfar": far}
        # A glTF camera looks along its own -Z with Y up, as ours does, so only its world is turned.
        index = self._nodes.add_placed(name, camera, lambda twin, frame: twin.world_matrix(frame) @ Y_UP_FROM_Z_UP)
        self._document.tree["nodes"][index]["camera"] = self._document.add(
            "cameras", {"name": name, "type": kind, kind: lens}
        )
        self._report.lost("changes of field of view", self._motion.changes(camera, "fov"))
        self._report.lost("camera shifts", any(camera.shift))

    def _add_light(self, light: Light, bounds: Floats | None) -> None:
        if (fields := light_fields(light.at(self._frame), bounds, self._report)) is None:
            return
        tree = self._document.tree
        lights = tree.setdefault("extensions", {LIGHTS: {"lights": []}})[LIGHTS]["lights"]
        index = self._light_node(light)
        tree["nodes"][index]["extensions"] = {LIGHTS: {"light": len(lights)}}
        lights.append(fields)
        changes = any(self._motion.changes(light, field) for field in _STILL_IN_GLTF)
        self._report.lost("changes of a light's colour, strength or cone", changes)

    def _light_node(self, light: Light) -> int:
        """Return a free node that stands and aims as the light does: its parent's own, if that will do."""
        if self._motion.moves(light) or getattr(light, "target_anchor", light.parent) is not light.parent:
            return self._nodes.add_placed(light.name, light, lambda twin, frame: pose_of(twin.at(frame)))
        parent = None if light.parent is None else self._nodes.of(light.parent)
        pose = pose_fields(*decompose(pose_of(light)))
        if parent is None or pose or "extensions" in self._document.tree["nodes"][parent]:
            return self._document.node({"name": light.name} | pose, parent)
        return parent
