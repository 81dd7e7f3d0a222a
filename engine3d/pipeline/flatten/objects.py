"""Turning objects into `DRAW`s: a shape and a surface for each part and each material."""

from collections.abc import Sequence
from functools import cache
from itertools import chain, compress, pairwise, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d.collector import collector_paused
from engine3d.jit.addresses import addresses_of_bytes
from engine3d.maths.arrays import Floats
from engine3d.modes import registry
from engine3d.pipeline.flatten.drawing import HIDDEN_LINE, with_edges
from engine3d.pipeline.flatten.physical import features_of
from engine3d.pipeline.flatten.pieces import INTERSECTIONS, PAPER_FACES, Part
from engine3d.pipeline.flatten.shapes import Shape, fingerprint_of, shapes_of
from engine3d.pipeline.flatten.surfaces import Finish, Setting, Surfaces, surfaces_of
from engine3d.pipeline.flatten.traced import for_tracing
from engine3d.pipeline.kernels import FRAGMENT_KERNELS, kernel
from engine3d.pipeline.layout import BALLS, Z_SORTED
from engine3d.pipeline.layout.scene import DRAW, NEEDS, NO_SIZES
from engine3d.pipeline.shade.program import program_for
from engine3d.pipeline.shade.variants import MATERIAL_FEATURES
from engine3d.scene.balls import cloud_mode, sizing_of
from engine3d.scene.edge_style import Edges
from engine3d.scene.face_colors import with_point_colors
from engine3d.scene.material import Material
from engine3d.scene.mesh import LARGEST, Mesh
from engine3d.scene.objects import (
    ANNOTATION,
    CASTS_NO_SHADOW,
    TAKES_NO_SHADOW,
    TRANSPARENT,
    Z_BUFFER,
    Attribute,
    T3DObject,
)

_CASTS_NONE, _TAKES_NONE = CASTS_NO_SHADOW | ANNOTATION, TAKES_NO_SHADOW | ANNOTATION
_LOOKS = attrgetter("mesh", "materials", "mode", "attributes", "edges")


class Style(NamedTuple):
    """What a picture asks of all its draws."""

    z_sort: bool
    shadowed: bool
    """Whether it has shadows or occlusion."""
    edges: Edges | None = None
    traced: bool = False
    """Whether its faces are for the path tracer."""


class ObjectDraws(NamedTuple):
    """The `DRAW`s of an object, but for its row and its id. Objects that are alike share one."""

    rows: bytes
    materials: tuple[Material, ...]
    referred_to: tuple[Any, ...]
    """A shape, the memory of a surface and a finish for each draw."""

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """That of each draw."""
        return self.referred_to[::3]


class _Uses(NamedTuple):
    """Parts of objects' meshes, each with one of its object's materials, column by column."""

    owners: Sequence[int]
    meshes: Sequence[Mesh]
    parts: Sequence[Part]
    slots: Sequence[int]
    materials: Sequence[Material]
    modes: Sequence[registry.Mode]
    tinted: Sequence[bool]
    """Whether the colours and alphas of the points count."""
    half_strength: Sequence[bool]
    attributes: Sequence[Attribute]


@collector_paused()
def draws_of(objects: list[T3DObject], style: Style) -> list[ObjectDraws]:
    """Return each object's draws. They are made together, which for many small meshes is far quicker."""
    kinds, distinct = _distinct(objects)
    uses, shapes = _with_shapes(_uses_of(distinct, style))
    rows, size, starts = b"", DRAW.itemsize, np.searchsorted(uses.owners, np.arange(len(distinct) + 1)).tolist()
    referred_to: tuple[object, ...] = ()
    if shapes:
        finishes = _finishes(uses, style.shadowed)
        surfaces = surfaces_of(uses.materials, finishes)
        rows = _rows(uses, shapes, surfaces)
        referred_to = tuple(chain.from_iterable(zip(shapes, surfaces.memory, finishes, strict=True)))
    made = [
        ObjectDraws(rows[size * start : size * end], obj.materials, referred_to[3 * start : 3 * end])
        for obj, (start, end) in zip(distinct, pairwise(starts), strict=True)
    ]
    return [made[kind] for kind in kinds]


def _distinct(objects: list[T3DObject]) -> tuple[list[int], list[T3DObject]]:
    """Return the number of each object's kind, and an object of each kind."""
    kinds: dict[object, int] = {}
    numbers = [kinds.setdefault(looks, len(kinds)) for looks in map(_LOOKS, objects)]
    return numbers, list(dict(zip(numbers, objects, strict=True)).values())


def _uses_of(objects: list[T3DObject], style: Style) -> _Uses:
    z_sort, world_edges = style.z_sort, style.edges
    rows, parts_of, plain = [], cache(_parts), Attribute.NONE
    for owner, obj in enumerate(objects):
        if (mesh := obj.mesh) is None or obj.hidden:
            continue
        mesh = mesh if mesh.face_colors is None else with_point_colors(mesh)
        attributes, has_faces, has_segments = obj.attributes, len(mesh.faces) > 0, len(mesh.segments) > 0
        half_strength = attributes is not plain and TRANSPARENT in attributes and not obj.has_own_alpha
        keeps_order = z_sort and not attributes & (Z_BUFFER | TRANSPARENT)
        edges = world_edges if obj.edges is None else obj.edges
        for slot, material in enumerate(obj.slot_materials()):
            mode_name = obj.mode or material.mode or _best_mode(mesh, material)
            if not (has_faces or has_segments) and registry.find_mode(mode_name).draws == "faces":
                mode_name = cloud_mode(mesh, material)
            parts = parts_of(mode_name, has_faces, has_segments, keeps_order and not material.draw_order)
            if ((is_drawing := mode_name == HIDDEN_LINE) or edges) and ANNOTATION not in attributes:
                for part, drawn_in, mode in with_edges(parts, material, edges, is_drawing):
                    is_own = drawn_in is material
                    rows.append((owner, mesh, part, slot, drawn_in, mode, is_own, half_strength and is_own, attributes))
                continue
            for part, mode in parts:
                rows.append((owner, mesh, part, slot, material, mode, True, half_strength, attributes))
    uses = _Uses(*zip(*rows, strict=True) if rows else [()] * len(_Uses._fields))
    if style.traced:
        materials, modes = for_tracing(uses.parts, uses.materials, uses.modes)
        return uses._replace(materials=materials, modes=modes)
    return uses


def _with_shapes(uses: _Uses) -> tuple[_Uses, list[Shape]]:
    """Return a use for each shape that there is, and those shapes."""
    parts = uses.parts
    if INTERSECTIONS in parts:
        parts = [PAPER_FACES if part == INTERSECTIONS else part for part in parts]
    shapes = list(map(dict.get, shapes_of(uses.meshes, parts), uses.slots, repeat(())))
    if set(map(len, shapes)) != {1}:
        rows = [row for row, own in enumerate(shapes) for _ in own]
        uses = _Uses._make([column[row] for row in rows] for column in uses)
    return uses, list(chain.from_iterable(shapes))


def _finishes(uses: _Uses, shadowed: bool) -> list[Finish]:
    made: dict[object, Finish] = {}
    finishes, shadows = [], frozenset(["shadows"] * shadowed)
    goes_by_features = {mode: not program_for(mode).reads.isdisjoint(MATERIAL_FEATURES) for mode in set(uses.modes)}
    for _, mesh, part, _, material, mode, tinted, half, flags in zip(*uses, strict=True):
        features = features_of(material) | shadows if goes_by_features[mode] else shadows
        sizing = sizing_of(mesh, material) if mode.draws == "balls" else None
        setting = mode, part.kind, tinted and mesh.colors is not None, tinted and mesh.alphas is not None, sizing, half
        images = material.texture, material.environment, id(material.maps), material.alpha_cutoff == 0
        glows = bool(features) and material.glows_by_its_texture
        if (finish := made.get(key := (setting, flags, features, images, glows, id(material.params)))) is None:
            finish = made[key] = Finish(material, Setting(*setting, not flags & _TAKES_NONE), features)
        finishes.append(finish)
    return finishes


def _rows(uses: _Uses, shapes: list[Shape], surfaces: Surfaces) -> bytes:
    draws = np.frombuffer(bytearray().join([shape[0] for shape in shapes]), DRAW)
    see_through = surfaces.needs & NEEDS["transparency"] != 0
    z_sorted = np.array([part.keeps_order for part in uses.parts]) & ~see_through
    draws["surface"], draws["needs"] = addresses_of_bytes(surfaces.memory), surfaces.needs
    draws["draw_order"] = surfaces.draw_orders
    draws["surface_hash"] = list(map(hash, surfaces.memory))
    draws["queue"] = queues = np.where(z_sorted, Z_SORTED, surfaces.queues)
    draws["cluster_count"] = np.where(z_sorted, draws["face_count"], draws["cluster_count"])
    draws["coverage"] = draws["solidity"] = surfaces.coverages
    if BALLS in surfaces.rows["primitive"].tolist():
        draws["ball_radius"] = _ball_radii(surfaces.rows, draws["largest_size"])
    if shadowless := {each for each in set(uses.attributes) if each & _CASTS_NONE}:
        draws["coverage"][[each in shadowless for each in uses.attributes]] = 0
    meshes = np.array([fingerprint_of(mesh) for mesh in compress(uses.meshes, see_through.tolist())], np.uint32)
    draws["fingerprint"][see_through] = surfaces.fingerprints[see_through] ^ meshes
    for queue in FRAGMENT_KERNELS.keys() & set(queues.tolist()):
        draws["fragment_kernel"][queues == queue] = kernel(FRAGMENT_KERNELS[queue])
    if INTERSECTIONS in uses.parts:
        draws["fragment_kernel"][[part == INTERSECTIONS for part in uses.parts]] = kernel("intersection")
    return draws.tobytes()


def _ball_radii(surfaces: NDArray[Any], largest_sizes: Floats) -> Floats:
    diameters = surfaces["point_size"] * np.where(surfaces["sizes"] == NO_SIZES, 1, largest_sizes).astype(np.float64)
    radii: Floats = np.minimum(diameters / 2, LARGEST) * (surfaces["point_in_pixels"] == 0)
    return radii


def _best_mode(mesh: Mesh, material: Material) -> str:
    """Return the mode that shows all that a material has."""
    if not len(mesh.faces):
        return "wire" if len(mesh.segments) else cloud_mode(mesh, material)
    if material.is_physical:
        return "pbr"
    if material.shows_exact_color:
        return "textmap_3d"
    return "environment_mapping" if material.environment else "phong_mapping_3d" if material.texture else "phong"


def _parts(mode_name: str, has_faces: bool, has_segments: bool, keeps_order: bool) -> list[tuple[Part, registry.Mode]]:
    """Return what a mode draws of a mesh. Segments have no sides to light, so a mode for faces leaves them to wire."""
    mode = registry.find_mode(mode_name)
    if mode.draws == "balls":  # they cut into each other, so no order would do for painting them
        return [(Part("balls", keeps_order=False), mode)]
    if mode.draws not in ("faces", "edges"):
        return [(Part("points", keeps_order), mode)] if mode.draws == "points" else []
    for_segments = mode if mode.draws == "edges" else registry.find_mode("wire")
    return [(Part(mode.draws, keeps_order), mode)] * has_faces + [
        (Part("segments", keeps_order), for_segments)
    ] * has_segments
