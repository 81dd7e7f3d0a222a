"""Making lines, dots and text legible on a pale background and in a small picture, and showing a drawing unlit."""

from functools import cache

import numpy as np

from engine3d import ANNOTATION, INK, PAPER, Material, Mesh, T3DObject, TWorld
from engine3d.maths.arrays import area_vectors
from engine3d.modes.registry import find_mode
from engine3d.scene.editing import repainter
from engine3d_tools.staging.finishes import WHITE_PAINT, as_clay, darker_color, is_lit_cloud
from engine3d_tools.staging.proofs import LUMA

_PALEST_INK, _BLACK_INK = 0.5, 0.15
_NEARLY_GREY = 0.15
_WIDEST_STROKE = 0.01  # of the world's size
_LEAST_FULL_SIZE = 640  # pixels along the longer side
_MOST_MEASURED = 2000  # faces, in a row, so that they are neighbours


def darken_pale_marks(world: TWorld, size: float) -> None:
    """Darken the lines, dots and text that would be lost on a pale background. Fills and bodies keep their colours."""
    darkened, repaint, tint_of, is_lettering = cache(_darkened), repainter(), cache(darker_color), cache(_is_lettering)
    for obj in world.objects:
        if (mesh := obj.mesh) is None or obj.hidden or not len(mesh.points):
            continue
        if is_lit_cloud(obj):  # its shading shows its shape, so it need only be less than white
            obj.material = as_clay(obj.material, mesh, world)
            continue
        of_faces, of_lines = [], []
        for slot, material in enumerate(obj.slot_materials()):
            is_drawn = material.draw_order > 0 or (material.unlit and ANNOTATION in obj.attributes)
            is_filled = _is_filled(obj, material, mesh)
            keeps_color = (material.unlit and not is_drawn) or (is_filled and not (is_drawn or len(mesh.segments)))
            of_lines.append(dark := material if keeps_color else darkened(material, tint_of(mesh)))
            if is_filled and dark is not material:
                is_filled = not (material.unlit and is_lettering(mesh, slot, size / _scale_of(obj)))
            of_faces.append(material if is_filled else dark)
        repaint(obj, of_faces, of_lines)


def unlight(world: TWorld) -> None:
    """Have a drawing's plain faces show their own colours. White ones turn grey, which shows on any ground."""

    @cache
    def unlit(material: Material) -> Material:
        if material.shows_exact_color or material.is_physical or material.mode or material.environment:
            return material
        is_white = material.texture is None and min(material.color) > WHITE_PAINT
        return material.replace(unlit=True, color=WHITE_PAINT if is_white else material.color)

    repaint = repainter()
    for obj in world.objects:
        if obj.mesh is not None and len(obj.mesh.faces):
            repaint(obj, list(map(unlit, obj.slot_materials())), obj.slot_materials())


def thin_lines(world: TWorld, size: tuple[int, int]) -> None:
    """Shrink a drawing's line weights with a small picture, in which they would run together, down to one pixel."""

    @cache
    def thinner(material: Material) -> Material:
        width = max(material.line_width * max(size) / _LEAST_FULL_SIZE, 1)
        return material.replace(line_width=width) if width < material.line_width else material

    for obj in world.objects:
        if obj.mesh is not None and len(obj.mesh.segments):
            obj.materials = list(map(thinner, obj.materials))


def _darkened(material: Material, tint: tuple[float, ...]) -> Material:
    """White turns black, as it does in a plot. Ink does that by itself."""
    color = np.multiply(material.color, tint)
    is_pale = (brightness := float(color @ LUMA)) > _PALEST_INK
    if not is_pale or material.texture or material.color is INK or material.color is PAPER:
        return material
    is_white = np.ptp(color) < _NEARLY_GREY and brightness > 0.8
    return material.replace(color=np.multiply(material.color, (_BLACK_INK if is_white else _PALEST_INK) / brightness))


def _is_filled(obj: T3DObject, material: Material, mesh: Mesh) -> bool:
    mode = obj.mode or material.mode
    return len(mesh.faces) > 0 and (mode is None or find_mode(mode).draws == "faces")


def _scale_of(obj: T3DObject) -> float:
    return float(np.linalg.norm(obj.world_matrix()[:3, :3], axis=0).max()) or 1.0


def _is_lettering(mesh: Mesh, slot: int, size: float) -> bool:
    """Tell whether the faces of one material are as thin as strokes. A strip's width is twice its area over its rim."""
    faces = (mesh.faces if mesh.face_materials is None else mesh.faces[mesh.face_materials == slot])[:_MOST_MEASURED]
    sides = np.sort(np.stack([faces, np.roll(faces, 1, axis=1)], axis=-1).reshape(-1, 2))
    sides, uses = np.unique(sides, axis=0, return_counts=True)
    rim = np.linalg.norm(np.diff(mesh.points[sides[uses == 1]], axis=1), axis=2).sum()
    return bool(2 * np.linalg.norm(area_vectors(mesh.points[faces]), axis=1).sum() <= _WIDEST_STROKE * size * rim)
