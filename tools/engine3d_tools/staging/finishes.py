"""Changing a model's materials to suit the studio and its pale background."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from engine3d import INK, Material, Mesh, T3DObject, TWorld
from engine3d.modes.registry import find_mode
from engine3d.scene.balls import cloud_mode
from engine3d.scene.editing import repainter
from engine3d_tools.staging.proofs import LUMA

_GOURAUD = ("gouraud", "gouraud_mapping_3d")
_BARE_ROUGHNESS, _TEXTURED_ROUGHNESS = 0.5, 0.7  # an image often has its highlights painted in
WHITE_PAINT = 0.86  # nothing real sends all light back, and such a face would be lost on the background
_MOST_DIMMED = 1.25  # a raking light is far stronger, but little of a terrain faces it


def has_physical_surfaces(world: TWorld) -> bool:
    """Tell whether anything is drawn in `pbr`."""
    return any(_is_pbr(obj, material) for obj, material in _surfaces(world))


def has_classic_surfaces(world: TWorld) -> bool:
    """Tell whether any face is drawn in another mode than `pbr`, and so gets no light from an environment."""
    return not all(_is_pbr(*each) for each in _surfaces(world))


def is_lit_cloud(obj: T3DObject) -> bool:
    if obj.mesh is None or not obj.mesh.is_cloud or obj.hidden:
        return False
    mode = obj.mode or obj.material.mode
    is_left_open = mode is None or find_mode(mode).draws == "faces"
    return (cloud_mode(obj.mesh, obj.material) if is_left_open else mode) == "cloud"


def _surfaces(world: TWorld) -> Iterator[tuple[T3DObject, Material]]:
    for obj in _with_faces(world):
        for material in obj.slot_materials():
            mode = obj.mode or material.mode
            if not material.shows_exact_color if mode is None else find_mode(mode).draws == "faces":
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
        if material.texture is None and (white := min(material.color)) > WHITE_PAINT:
            changed.color = np.multiply(material.color, WHITE_PAINT / white)
        # A roughness would part a classic material's glow from its texture.
        if not (material.specular or any(material.emissive)):
            changed.roughness = _TEXTURED_ROUGHNESS if material.texture else _BARE_ROUGHNESS
        return changed

    repaint = repainter()
    for obj in _with_faces(world):
        if obj.mode is None:
            own = obj.slot_materials()
            repaint(obj, list(map(physical, own)), [each if each.color is INK else physical(each) for each in own])
    if world.section is not None and world.section.material is not None:
        world.section = world.section.replace(material=physical(world.section.material))


def show_backs(objects: Iterable[T3DObject]) -> None:
    """Have the faces of some objects drawn from both sides."""
    two_sided = cache(lambda material: material.replace(two_sided=True))
    for obj in objects:
        obj.materials = list(map(two_sided, obj.materials))


def as_clay(material: Material, mesh: Mesh, world: TWorld) -> Material:
    """Return a white cloud's material so dimmed that the strongest light leaves it grey."""
    if material.texture or min(np.multiply(material.color, darker_color(mesh))) <= WHITE_PAINT:
        return material
    strongest = max(world.ambient) + max((light.intensity for light in world.lights), default=0)
    return material.replace(color=np.multiply(material.color, WHITE_PAINT / np.clip(strongest, 1, _MOST_DIMMED)))


def darker_color(mesh: Mesh) -> tuple[float, ...]:
    """Return a colour that nine in ten of the points are paler than. A scan with dark parts keeps its colours."""
    if mesh.colors is None:
        return 1.0, 1.0, 1.0
    some = mesh.colors[:: len(mesh.colors) // 1000 + 1]
    return tuple(some[np.argsort(some @ LUMA)[len(some) // 10]].tolist())
