"""Turning objects into `DRAW`s: a shape and a surface for each part and each material."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from engine3d.jit.memory import addresses_of_bytes
from engine3d.modes import registry
from engine3d.pipeline.flatten.pieces import Part
from engine3d.pipeline.flatten.shapes import Shape, shapes_of
from engine3d.pipeline.flatten.surfaces import NEEDS, Finish, Surfaces, surfaces_of
from engine3d.pipeline.kernels import FRAGMENT_KERNELS, kernel
from engine3d.pipeline.layout import Z_SORTED
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import INVISIBLE, TRANSPARENT, Z_BUFFER, Attribute, T3DObject

_new = tuple.__new__  # a named tuple's own constructor takes three times as long


class ObjectDraws(NamedTuple):
    """The `DRAW`s of an object, but for its row and its id. Objects that are alike share one."""

    rows: bytes
    materials: tuple[Material, ...]
    referred_to: tuple[object, ...]


class _Use(NamedTuple):
    """A part of an object's mesh, with one of its materials."""

    owner: int
    obj: T3DObject
    mesh: Mesh
    part: Part
    slot: int
    material: Material
    mode: registry.Mode
    transparent: bool


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Thousands of short-lived tuples would set off a collection of the whole heap, and none of them is in a cycle."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def draws_of(objects: list[T3DObject], z_sort: bool) -> list[ObjectDraws]:
    """Return each object's draws. They are made together, which for many small meshes is far quicker."""
    owners, distinct = _distinct(objects)
    uses, shapes = _with_shapes(_uses_of(distinct, z_sort))
    rows, ends = b"", [0] * len(distinct)
    referred_to: tuple[object, ...] = ()
    if uses:
        finishes = _finishes(uses)
        surfaces = surfaces_of([use.material for use in uses], finishes)
        rows = _rows(shapes, surfaces, [use.part.keeps_order for use in uses])
        referred_to = tuple(chain.from_iterable(zip(shapes, surfaces.memory, finishes, strict=True)))
        ends = np.bincount([use.owner for use in uses], minlength=len(distinct)).cumsum().tolist()
    size = DRAW.itemsize
    made = [
        _new(ObjectDraws, (rows[size * start : size * end], obj.materials, referred_to[3 * start : 3 * end]))
        for obj, (start, end) in zip(distinct, pairwise([0, *ends]), strict=True)
    ]
    return [made[owner] for owner in owners]


def _distinct(objects: list[T3DObject]) -> tuple[list[int], list[T3DObject]]:
    """Return the number of each object's kind, and an object of each kind."""
    kinds: dict[object, int] = {}
    numbers = [kinds.setdefault((obj.mesh, obj.materials, obj.mode, obj.attributes), len(kinds)) for obj in objects]
    return numbers, list(dict(zip(numbers, objects, strict=True)).values())


def _uses_of(objects: list[T3DObject], z_sort: bool) -> list[_Use]:
    uses, parts_of = [], cache(_parts)
    for owner, obj in enumerate(objects):
        if (mesh := obj.mesh) is None or obj.mode == "invisible":
            continue
        for slot, material in enumerate(obj.slot_materials()):
            mode_name = obj.mode or material.mode or _best_mode(mesh, material)
            for part, mode, transparent in parts_of(
                mode_name, obj.attributes, z_sort, not len(mesh.faces), not len(mesh.segments)
            ):
                uses.append(_new(_Use, (owner, obj, mesh, part, slot, material, mode, transparent)))
    return uses


def _with_shapes(uses: list[_Use]) -> tuple[list[_Use], list[Shape]]:
    """Return a use for each shape that there is, and those shapes."""
    by_slot = shapes_of([use.mesh for use in uses], [use.part for use in uses])
    shapes = [slots.get(use.slot, ()) for use, slots in zip(uses, by_slot, strict=True)]
    return [use for use, own in zip(uses, shapes, strict=True) for _ in own], list(chain.from_iterable(shapes))


def _finishes(uses: list[_Use]) -> list[Finish]:
    made: dict[object, Finish] = {}
    finishes = []
    for _, obj, mesh, _, _, material, mode, transparent in uses:
        settings = mode, mesh.colors is not None, transparent and not obj.has_own_alpha
        key = settings, material.texture, material.environment, id(material.params)
        finishes.append(made.get(key) or made.setdefault(key, Finish(material, *settings)))
    return finishes


def _rows(shapes: list[Shape], surfaces: Surfaces, keep_order: list[bool]) -> bytes:
    draws = np.frombuffer(bytearray().join([draw for draw, _, _ in shapes]), DRAW)
    see_through = surfaces.needs & NEEDS["transparency"] != 0
    z_sorted = np.array(keep_order) & ~see_through
    draws["surface"], draws["needs"] = addresses_of_bytes(surfaces.memory), surfaces.needs
    draws["surface_hash"] = list(map(hash, surfaces.memory))
    draws["queue"] = queues = np.where(z_sorted, Z_SORTED, surfaces.queues)
    draws["cluster_count"] = np.where(z_sorted, draws["face_count"], draws["cluster_count"])
    draws["fingerprint"] = (draws["fingerprint"] ^ surfaces.fingerprints) * see_through
    for queue in FRAGMENT_KERNELS.keys() & set(queues.tolist()):
        draws["fragment_kernel"][queues == queue] = kernel(FRAGMENT_KERNELS[queue])
    return draws.tobytes()


def _best_mode(mesh: Mesh, material: Material) -> str:
    """Return the mode that shows all that a material has."""
    if not len(mesh.faces):
        return "wire" if len(mesh.segments) else "dots"
    return "environment_mapping" if material.environment else "phong_mapping_3d" if material.texture else "phong"


def _parts(
    mode_name: str, attributes: Attribute, z_sort: bool, no_faces: bool, no_segments: bool
) -> list[tuple[Part, registry.Mode, bool]]:
    """Return what a mode draws of a mesh, in which mode, and whether it is `TRANSPARENT`.

    Segments have no sides to light, so a mode for faces leaves them to wire.
    """
    if INVISIBLE in attributes or (mode := registry.find_mode(mode_name)).draws == "nothing":
        return []
    modes = {} if no_faces and mode.draws != "points" else {mode.draws: mode}
    if mode.draws != "points" and not no_segments:
        modes["segments"] = mode if mode.draws == "edges" else registry.find_mode("wire")
    keeps_order = z_sort and not attributes & (Z_BUFFER | TRANSPARENT)
    return [(Part(kind, keeps_order), each, TRANSPARENT in attributes) for kind, each in modes.items()]
