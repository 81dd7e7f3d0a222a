"""Changing a model's materials to suit the studio and its pale background."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from engine3d import Material, Mesh, T3DObject, TWorld
from engine3d.maths.arrays import Floats
from engine3d.modes.registry import find_mode
from engine3d.scene.balls import cloud_mode
from engine3d_tools.staging.proofs import LUMA

_GOURAUD = ("gouraud", "gouraud_mapping_3d")
_BARE_ROUGHNESS, _TEXTURED_ROUGHNESS = 0.5, 0.7  # an image often has its highlights painted in
_WHITE_PAINT = 0.86  # nothing real sends all light back, and such a face would be lost on the background
_PALEST_INK, _BLACK_INK = 0.5, 0.15
_NEARLY_GREY = 0.15
_MOST_DIMMED = 1.25  # a raking light is far stronger, but little of a terrain faces it


def has_physical_surfaces(world: TWorld) -> bool:
    """Tell whether anything is drawn in `pbr`."""
    return any(_is_pbr(obj, material) for obj, material in _surfaces(world))


def has_classic_surfaces(world: TWorld) -> bool:
    """Tell whether any face or cloud is drawn in another mode than `pbr`, and so gets no light from an environment."""
    return any(map(_is_lit_cloud, world.objects)) or not all(_is_pbr(*each) for each in _surfaces(world))


def _is_lit_cloud(obj: T3DObject) -> bool:
    if obj.mesh is None or not obj.mesh.is_cloud or obj.hidden:
        return False
    mode = obj.mode or obj.material.mode
    is_left_open = mode is None or find_mode(mode).draws == "faces"
    return (cloud_mode(obj.mesh, obj.material) if is_left_open else mode) == "cloud"


def _surfaces(world: TWorld) -> Iterator[tuple[T3DObject, Material]]:
    for obj in _with_faces(world):
        for material in obj.slot_materials():
            if (mode := obj.mode or material.mode) is None or find_mode(mode).draws == "faces":
                yield obj, material


def _with_faces(world: TWorld) -> Iterator[T3DObject]:
    return (obj for obj in world.objects if obj.mesh is not None and len(obj.mesh.faces) and not obj.hidden)


def _is_pbr(obj: T3DObject, material: Material) -> bool:
    mode = obj.mode or material.mode
    return material.is_physical if mode is None else find_mode(mode).name == "pbr"


def make_physical(world: TWorld, keeps_gouraud: bool) -> None:
    """Have `pbr` draw the classic materials that ask for no mode. In 3D Studio, Gouraud only asked for speed."""
    modes = (None,) if keeps_gouraud else (None, *_GOURAUD)

    @cache
    def physical(material: Material) -> Material:
        if material.mode is None and material.shows_exact_color:
            return material
        if material.mode not in modes or (material.is_physical and material.mode is None) or material.environment:
            return material
        changed = material.replace(mode="pbr")
        if material.texture is None and (white := min(material.color)) > _WHITE_PAINT:
            changed.color = np.multiply(material.color, _WHITE_PAINT / white)
        # A roughness would part a classic material's glow from its texture.
        if not (material.specular or any(material.emissive)):
            changed.roughness = _TEXTURED_ROUGHNESS if material.texture else _BARE_ROUGHNESS
        return changed

    for obj in _with_faces(world):
        if obj.mode is None:
            obj.materials = list(map(physical, obj.materials))
    if world.section is not None and world.section.material is not None:
        world.section = world.section.replace(material=physical(world.section.material))


def show_backs(objects: Iterable[T3DObject]) -> None:
    """Have the faces of some objects drawn from both sides."""
    two_sided = cache(lambda material: material.replace(two_sided=True))
    for obj in objects:
        obj.materials = list(map(two_sided, obj.materials))


def ink_lines(world: TWorld) -> None:
    """Darken the lines and dots that would be lost on a pale background. White turns black, as it does in a plot."""

    @cache
    def inked(material: Material, tint: tuple[float, ...]) -> Material:
        share = 1.0 if material.texture or material.unlit else _ink_share(np.multiply(material.color, tint))
        return material if share == 1 else material.replace(color=np.multiply(material.color, share))

    @cache
    def with_slots_for_lines(mesh: Mesh) -> Mesh:
        slots = np.zeros(len(mesh.segments), int) if mesh.segment_materials is None else mesh.segment_materials
        return mesh.replace(segment_materials=slots + mesh.material_count)

    for obj in world.objects:
        if (mesh := obj.mesh) is None or obj.hidden or not len(mesh.points):
            continue
        materials = obj.slot_materials()
        if _is_lit_cloud(obj):  # its shading shows its shape, so it need only be less than white
            obj.material = _as_clay(obj.material, mesh, world)
            continue
        filled = [_fills(obj, material, mesh) for material in materials]
        if all(filled) and not len(mesh.segments):
            continue
        tint = _darker_color(mesh)
        inks = [inked(material, tint) for material in materials]
        own = [material if fills else ink for material, fills, ink in zip(materials, filled, inks, strict=True)]
        if len(mesh.segments) and own != inks:  # its faces keep their colours, so its lines need materials of their own
            obj.mesh, own = with_slots_for_lines(mesh), own + inks
        obj.materials = own


def _as_clay(material: Material, mesh: Mesh, world: TWorld) -> Material:
    """Return a white cloud's material so dimmed that the strongest light leaves it grey."""
    if material.texture or min(np.multiply(material.color, _darker_color(mesh))) <= _WHITE_PAINT:
        return material
    strongest = max(world.ambient) + max((light.intensity for light in world.lights), default=0)
    return material.replace(color=np.multiply(material.color, _WHITE_PAINT / np.clip(strongest, 1, _MOST_DIMMED)))


def _fills(obj: T3DObject, material: Material, mesh: Mesh) -> bool:
    mode = obj.mode or material.mode
    return len(mesh.faces) > 0 and (mode is None or find_mode(mode).draws == "faces")


def _darker_color(mesh: Mesh) -> tuple[float, ...]:
    """Return a colour that nine in ten of the points are paler than. A scan with dark parts keeps its colours."""
    if mesh.colors is None:
        return 1.0, 1.0, 1.0
    some = mesh.colors[:: len(mesh.colors) // 1000 + 1]
    return tuple(some[np.argsort(some @ LUMA)[len(some) // 10]].tolist())


def _ink_share(color: Floats) -> float:
    if (brightness := float(color @ LUMA)) <= _PALEST_INK:
        return 1.0
    is_white = np.ptp(color) < _NEARLY_GREY and brightness > 0.8
    return (_BLACK_INK if is_white else _PALEST_INK) / brightness
