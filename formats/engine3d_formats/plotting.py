"""A drawing for a format that knows no ink or draw order: as it would be plotted on white paper."""

from functools import cache

import numpy as np

from engine3d import INK, PAPER, Material, Mesh, T3DObject, TWorld
from engine3d.scene.editing import copy_of, repainter, with_faces
from engine3d_formats.report import Report


def plotted(world: TWorld, report: Report) -> TWorld:
    """Return the world with its unlit ink black, and without its masks, which with no order would cover their text."""
    inks = {material for obj in world.objects for material in _unlit_inks(obj)}
    masks = {material for obj in world.objects for material in obj.materials if _is_mask(material)}
    if not inks and not masks:
        return world
    world, repaint, unmasked = copy_of(world, world.objects), repainter(), cache(_without_slots)
    black = {material: material.replace(color="black") for material in inks}
    for obj in world.objects:
        if (mesh := obj.mesh) is None:
            continue
        own = obj.slot_materials()
        of_lines = [black.get(material, material) for material in own]
        of_faces = [inked if material.unlit else material for material, inked in zip(own, of_lines, strict=True)]
        repaint(obj, of_lines if len(mesh.segments) and not len(mesh.faces) else of_faces, of_lines)
        if not masks.isdisjoint(own) and len(mesh.faces):
            obj.mesh = unmasked(obj.mesh, tuple(slot for slot, material in enumerate(own) if material in masks))
    if inks:
        report.note(f"ink was written as black ({len(inks)})")
    if masks:
        report.note(f"masks in the colour of paper were left out ({len(masks)})")
    return world


def _unlit_inks(obj: T3DObject) -> list[Material]:
    """On a lit face, ink is white on any ground."""
    has_lines = obj.mesh is not None and len(obj.mesh.segments) > 0
    return [material for material in obj.materials if material.color is INK and (material.unlit or has_lines)]


def _is_mask(material: Material) -> bool:
    return material.color is PAPER and material.draw_order > 0


def _without_slots(mesh: Mesh, slots: tuple[int, ...]) -> Mesh | None:
    own_slots = np.zeros(len(mesh.faces), int) if mesh.face_materials is None else mesh.face_materials
    rest = with_faces(mesh, ~np.isin(own_slots, slots))
    return None if rest.is_cloud else rest
