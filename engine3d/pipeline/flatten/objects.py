"""Turning objects into `DRAW`s: a shape and a surface for each part and each material."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine3d.modes import registry
from engine3d.pipeline.flatten.pieces import Part
from engine3d.pipeline.flatten.shapes import Shape, make_shapes
from engine3d.pipeline.flatten.surfaces import Surface, surface_of
from engine3d.pipeline.kernels import FRAGMENT_KERNELS, kernel
from engine3d.pipeline.layout import BLENDED, CUT_OUT, Z_SORTED
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import INVISIBLE, TRANSPARENT, Z_BUFFER, Attribute, T3DObject


class ObjectDraws:
    """The `DRAW`s of an object, but for its row and its id. Objects that are alike share one."""

    __slots__ = ("materials", "parts", "rows")

    def __init__(self, materials: tuple[Material, ...]) -> None:
        self.materials, self.rows = materials, b""
        self.parts: tuple[tuple[Shape, Surface], ...] = ()
        """The shapes and surfaces that the rows refer to, and that must live as long."""


class _Style(NamedTuple):
    """What a mode and some attributes draw of a mesh."""

    parts: tuple[tuple[Part, registry.Mode], ...]
    transparent: bool


def draws_of(objects: list[T3DObject], z_sort: bool) -> list[ObjectDraws]:
    """Return each object's draws. They are made together, which for many small meshes is far quicker."""
    style_of, made, result = cache(_style), {}, []
    wanted: list[tuple[Mesh, Part]] = []
    uses: list[tuple[ObjectDraws, int, Material, registry.Mode, bool]] = []
    for obj in objects:
        mesh, key = obj.mesh, (obj.mesh, obj.materials, obj.mode, obj.attributes)
        if (own := made.get(key)) is None:
            own = made[key] = ObjectDraws(obj.materials)
            for slot, material in enumerate(obj.slot_materials() if mesh and obj.mode != "invisible" else ()):
                style = style_of(
                    obj.mode or material.mode or _best_mode(mesh, material),
                    obj.attributes,
                    z_sort,
                    not len(mesh.faces),
                    not len(mesh.segments),
                )
                for part, mode in style.parts:
                    wanted.append((mesh, part))
                    uses.append((own, slot, material, mode, style.transparent and not obj.has_own_alpha))
        result.append(own)
    make_shapes(wanted)

    z_sorted = []
    for (mesh, part), (own, slot, material, mode, half_strength) in zip(wanted, uses, strict=True):
        for shape in mesh.cache[part].get(slot, ()):
            own.parts += ((shape, surface_of(material, mode, mesh.colors is not None, half_strength)),)
            z_sorted.append(part.keeps_order)
    rows, end = _rows([part for own in made.values() for part in own.parts], z_sorted), 0
    for own in made.values():
        own.rows = rows[end : (end := end + len(own.parts) * DRAW.itemsize)]
    return result


def _rows(parts: list[tuple[Shape, Surface]], z_sorted: list[bool]) -> bytes:
    draws = np.frombuffer(bytearray().join([shape.draw for shape, _ in parts]), DRAW)
    draws["surface"] = [surface.address for _, surface in parts]
    draws["needs"] = [surface.needs for _, surface in parts]
    queues = np.array([surface.queue for _, surface in parts], np.int32)
    see_through = (queues == CUT_OUT) | (queues == BLENDED)
    draws["queue"] = np.where(np.array(z_sorted, bool) & ~see_through, Z_SORTED, queues)
    draws["cluster_count"] = np.where(draws["queue"] == Z_SORTED, draws["face_count"], draws["cluster_count"])
    for queue in FRAGMENT_KERNELS.keys() & set(draws["queue"].tolist()):
        draws["fragment_kernel"][draws["queue"] == queue] = kernel(FRAGMENT_KERNELS[queue])
    for row in np.flatnonzero(see_through).tolist():
        shape, surface = parts[row]
        draws["fingerprint"][row] = (surface.fingerprint ^ shape.fingerprint) >> 1
    return draws.tobytes()


def _best_mode(mesh: Mesh, material: Material) -> str:
    """Return the mode that shows all that a material has."""
    if not len(mesh.faces):
        return "wire" if len(mesh.segments) else "dots"
    return "environment_mapping" if material.environment else "phong_mapping_3d" if material.texture else "phong"


def _style(mode_name: str, attributes: Attribute, z_sort: bool, no_faces: bool, no_segments: bool) -> _Style:
    """Segments have no sides to light, so a mode for faces leaves them to wire."""
    if INVISIBLE in attributes:
        return _Style((), False)
    mode, keeps_order = registry.find_mode(mode_name), z_sort and not attributes & (Z_BUFFER | TRANSPARENT)
    modes = {mode.draws: mode}
    if mode.draws in ("faces", "edges"):
        modes = {} if no_faces else modes
        if not no_segments:
            modes["segments"] = mode if mode.draws == "edges" else registry.find_mode("wire")
    parts = tuple((Part(kind, keeps_order), each) for kind, each in modes.items() if kind != "nothing")
    return _Style(parts, TRANSPARENT in attributes)
