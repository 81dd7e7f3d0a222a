"""A glTF tree as a world: an object for each node of its scene."""

import math
from collections import defaultdict
from functools import cache

import numpy as np

from engine3d import Material, Mesh, T3DObject, TCamera, TPath, TWorld
from engine3d.animation.track import LINEAR, STEP, Track
from engine3d.maths.aiming import roll_of
from engine3d.maths.arrays import Ints, unit
from engine3d.maths.srgb import srgb_from_linear
from engine3d_formats.frames import Y_UP_FROM_Z_UP, Z_UP_FROM_Y_UP, place
from engine3d_formats.gltf.arrays import Arrays
from engine3d_formats.gltf.axes import PATHS, from_gltf
from engine3d_formats.gltf.container import Json, entry
from engine3d_formats.gltf.materials import EXTENSIONS, Finishes, name_of
from engine3d_formats.guard import refusing
from engine3d_formats.names import Names
from engine3d_formats.pieces import Piece, joined, report_stray_points
from engine3d_formats.source import Source

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_UNDERSTOOD = EXTENSIONS | {"KHR_mesh_quantization"}
_ONLY_LOOKS = ("KHR_materials_", "KHR_lights_", "KHR_texture_")  # the shapes are right without these


def world_of(tree: Json, own_buffer: bytes | None, source: Source) -> TWorld:
    """Return the world of a glTF tree. `own_buffer` is the one that a GLB file brings."""
    with refusing(source):
        for name in tree.get("extensionsRequired", ()):
            if name not in _UNDERSTOOD and not name.startswith(_ONLY_LOOKS):
                raise source.error(f"needs the extension {name[:60]}, which cannot be read")
        for name in sorted(set(tree.get("extensionsUsed", ())) - _UNDERSTOOD):
            source.report.count("skipped", name[:60])
        source.report.count("skipped", "skins", len(tree.get("skins", ())))
        return _Reader(tree, Arrays(tree, own_buffer, source), source).read()


class _Reader:
    def __init__(self, tree: Json, arrays: Arrays, source: Source) -> None:
        self._tree, self._arrays, self._source = tree, arrays, source
        self._finishes, self._mesh = Finishes(tree, arrays, source), cache(self._read_mesh)
        self._world = TWorld(name=source.path.stem, unit=1.0)
        self._objects: dict[int, T3DObject] = {}
        self._primitives = 0

    def read(self) -> TWorld:
        waiting: list[tuple[int, T3DObject | None, int]] = [(index, None, 0) for index in reversed(self._roots())]
        while waiting:
            index, parent, depth = waiting.pop()
            node = entry(self._tree, "nodes", index)
            if index in self._objects:
                raise self._source.error("has several parents, or is its own", f"nodes[{index}]")
            self._source.check_limit("nesting", depth)
            self._source.check_limit("objects", len(self._objects) + 1)
            with refusing(self._source, f"nodes[{index}]"):
                obj = self._objects[index] = self._add(node, parent)
                waiting += [(child, obj, depth + 1) for child in reversed(node.get("children", ()))]
        if animations := self._tree.get("animations"):
            self._source.report.count("skipped", "animations after the first", len(animations) - 1)
            with refusing(self._source, "animations[0]"):
                self._animate(animations[0])
        names = Names(str)
        for index, obj in self._objects.items():
            if "camera" in (node := self._tree["nodes"][index]):
                with refusing(self._source, f"camera of nodes[{index}]"):
                    name = names.give(index, name_of(node) or "camera")
                    self._world.cameras[name] = _camera(entry(self._tree, "cameras", node["camera"]), obj, name)
        return self._world

    def _roots(self) -> list[int]:
        if scenes := self._tree.get("scenes"):
            self._source.report.count("skipped", "other scenes", len(scenes) - 1)
            roots = list(entry(self._tree, "scenes", self._tree.get("scene", 0)).get("nodes", ()))
        else:
            nodes = self._tree.get("nodes", ())
            roots = sorted(set(range(len(nodes))) - {child for node in nodes for child in node.get("children", ())})
        if not roots and self._tree.get("meshes"):
            raise self._source.error("has meshes, but no scene that shows them")
        return roots

    def _add(self, node: Json, parent: T3DObject | None) -> T3DObject:
        obj = self._world.add(name=name_of(node), parent=parent)
        if "matrix" in node:
            matrix = Z_UP_FROM_Y_UP @ np.array(node["matrix"], np.float64).reshape(4, 4).T @ Y_UP_FROM_Z_UP
            if not np.isfinite(matrix).all():
                raise ValueError("its matrix must be finite")
            place(obj, matrix, self._world)
        for channel, path in PATHS.items():
            if path in node:
                setattr(obj, channel, from_gltf(channel, node[path]))
        if "mesh" in node:
            mesh, materials = self._mesh(node["mesh"])
            obj.mesh, obj.materials = mesh, materials
            self._primitives += len(mesh.faces) + len(mesh.segments)
            self._source.check_limit("primitives", self._primitives)
        return obj

    def _read_mesh(self, index: int) -> tuple[Mesh, list[Material]]:
        fields, pieces = entry(self._tree, "meshes", index), []
        slots: dict[Material, int] = {}
        for primitive in fields["primitives"]:
            finish, attributes = self._finishes.get(primitive.get("material")), primitive["attributes"]
            if "POSITION" not in attributes:
                raise ValueError(f"meshes[{index}] has no positions")
            points, normals, uvs, colors = (
                self._arrays[attributes[name]] if name in attributes else None
                for name in ("POSITION", "NORMAL", finish.attribute, "COLOR_0")
            )
            assert points is not None
            order = self._arrays[primitive["indices"]].ravel() if "indices" in primitive else np.arange(len(points))
            self._arrays.spend(points.nbytes + order.nbytes)
            self._source.report.count("skipped", "morph targets", len(primitive.get("targets", ())))
            piece = Piece(
                slots.setdefault(finish.material, len(slots)),
                _cells(order.astype(np.intp), primitive.get("mode", _TRIANGLES)),
                points,
                normals,
                None if uvs is None else finish.uvs(uvs),
                None if colors is None else srgb_from_linear(colors[:, :3]),
            )
            pieces.append(piece.moved(Z_UP_FROM_Y_UP))
        if not pieces:
            raise ValueError(f"meshes[{index}] has no primitives")
        report_stray_points(pieces, self._source.report)
        # Without normals, glTF's faces are flat.
        return joined(pieces, crease_angle=0, name=name_of(fields)), list(slots)

    def _animate(self, animation: Json) -> None:
        channels = {path: channel for channel, path in PATHS.items()}
        tracks: dict[T3DObject, dict[str, Track]] = defaultdict(dict)
        for link in animation["channels"]:
            obj, channel = self._objects.get(link["target"].get("node")), channels.get(link["target"]["path"])
            if obj is None or channel is None:
                self._source.report.count("skipped", "animated weights and other channels")
                continue
            sampler = entry(animation, "samplers", link["sampler"])
            seconds, values = self._arrays[sampler["input"]][:, 0], self._arrays[sampler["output"]]
            self._arrays.spend(100 * len(seconds))
            if (kind := sampler.get("interpolation")) == "CUBICSPLINE":
                self._source.report.count("skipped", "tangents of animation curves")
                values = values[1::3]
            if len(values) != len(seconds):
                raise ValueError(f"{len(seconds)} times have {len(values)} values")
            frames, rows = np.unique((seconds.astype(np.float64) * self._world.fps).round(4), return_index=True)
            values = from_gltf(channel, values[rows])
            between = np.full(len(frames), STEP if kind == "STEP" else LINEAR)
            tracks[obj][channel] = Track(frames, unit(values) if channel == "rotation" else values, None, between)
        for obj, own in tracks.items():
            obj.path = TPath.from_tracks(own)


def _cells(order: Ints, mode: int) -> Ints:
    """Return the faces, segments or points that a primitive's mode makes of its list of indices."""
    if mode in (_POINTS, _LINES, _TRIANGLES):
        corners = {_POINTS: 1, _LINES: 2, _TRIANGLES: 3}[mode]
        if len(order) % corners:
            raise ValueError(f"{len(order)} indices do not make whole {'lines' if mode == _LINES else 'triangles'}")
        return order.reshape(-1, corners)
    if mode in (_LINE_LOOP, _LINE_STRIP):
        return np.column_stack([order, np.roll(order, -1)])[: None if mode == _LINE_LOOP else -1]
    if mode not in (_TRIANGLE_STRIP, _TRIANGLE_FAN):
        raise ValueError("a primitive's mode must be from 0 to 6")
    faces = np.column_stack([order[:-2], order[1:-1], order[2:]])
    if mode == _TRIANGLE_FAN:
        faces[:, 0] = order[0]
    else:
        faces[1::2] = faces[1::2, ::-1]
    return faces


def _camera(fields: Json, holder: T3DObject, name: str) -> TCamera:
    """Return a camera that rides on its node's object, and looks along what was the node's -Z."""
    camera = TCamera((0, 0, 0), (0, 1, 0), name=name, parent=holder, target_parent=holder)
    if lens := fields.get("perspective"):
        camera.fov, aspect = math.degrees(lens["yfov"]), lens.get("aspectRatio")
    else:
        lens = fields["orthographic"]
        camera.ortho_height, aspect = 2 * abs(lens["ymag"]), lens["xmag"] / lens["ymag"]
    if aspect:
        camera.size = round(camera.size[1] * min(max(abs(aspect), 0.1), 10)), camera.size[1]
    # Our cameras keep Z up whatever their parent does, so the node's tilt becomes roll.
    paths = [node.path for node in holder.lineage() if node.path is not None]
    frames = sorted({frame for path in paths for track in path.tracks.values() for frame in track.frames.tolist()})
    matrices = map(holder.world_matrix, frames or [0])
    rolls = np.unwrap([roll_of(matrix[:3, 1], matrix[:3, 0]) for matrix in matrices], period=360)
    camera.roll = rolls[0]
    if np.ptp(rolls) > 1e-3:
        camera.path = TPath.from_tracks({"roll": Track(frames, rolls[:, None], None, np.full(len(frames), LINEAR))})
    return camera
