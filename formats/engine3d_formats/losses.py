"""Counting what a world has and a format cannot hold."""

from collections import Counter
from collections.abc import Callable, Collection

from engine3d import (
    ANNOTATION,
    CASTS_NO_SHADOW,
    PAPER,
    TAKES_NO_SHADOW,
    Z_BUFFER,
    Axes,
    ColorBar,
    Label,
    Material,
    Mesh,
    T3DObject,
    Texture,
    TWorld,
)
from engine3d_formats.pieces import unposed
from engine3d_formats.report import Report

_OF_MESHES: dict[str, Callable[[Mesh], int]] = {
    "line segments": lambda mesh: len(mesh.segments),
    "bare points": lambda mesh: len(mesh.points) if mesh.is_cloud else 0,
    "normals": lambda mesh: mesh.normals is not None,
    "texture coordinates": lambda mesh: mesh.uvs is not None,
    "point colours": lambda mesh: mesh.colors is not None or mesh.face_colors is not None,
    "point alphas": lambda mesh: mesh.alphas is not None or mesh.has_face_alphas,
    "second texture coordinates": lambda mesh: mesh.second_uvs is not None,
    "tangents": lambda mesh: mesh.tangents is not None,
    "sizes of single points": lambda mesh: mesh.sizes is not None,
    "morphs": lambda mesh: len(mesh.rig.morphs) if mesh.rig else 0,
}
_OF_MATERIALS: dict[str, Callable[[Material], bool]] = {
    "colours": lambda material: material.color != (1, 1, 1),
    "opacity": lambda material: material.opacity < 1,
    "highlights": lambda material: material.specular > 0,
    "highlight colours": lambda material: material.specular > 0 and material.specular_color != (1, 1, 1),
    "highlight strengths above 1": lambda material: material.specular > 1,
    "emissive colours": lambda material: any(material.emissive),
    "one-sided materials": lambda material: not material.two_sided,
    "textures": lambda material: material.texture is not None,
    "texture wrap modes": lambda material: any(each.wrap != "repeat" for each in _textures(material)),
    "texture filters": lambda material: any(each.filter != "trilinear" for each in _textures(material)),
    "missing textures": lambda material: bool(material.missing_texture),
    "reflection maps": lambda material: material.environment is not None,
    "line widths": lambda material: material.line_width != 1,
    "point sizes": lambda material: material.point_size is not None,
    "shading modes": lambda material: material.mode not in (None, "pbr"),
    "alpha cutoffs": lambda material: material.alpha_cutoff is not None and material.transparent,
    "metal and roughness": lambda material: material.metallic is not None or material.roughness is not None,
    "indices of refraction": lambda material: material.ior != 1.5,
    "reflectances": lambda material: (material.reflectance, material.reflectance_color) != (1, (1, 1, 1)),
    "emissive strengths": lambda material: material.emissive_strength != 1,
    "clearcoats": lambda material: material.clearcoat > 0,
    "sheen": lambda material: any(material.sheen),
    "transmission": lambda material: material.transmission > 0,
    "unlit materials": lambda material: material.unlit,
    "paper colours": lambda material: material.color is PAPER,
    "draw orders": lambda material: material.draw_order > 0,
}


def report_losses(
    world: TWorld, frame: float, report: Report, kept: Collection[str], left_out: Collection[T3DObject] = ()
) -> None:
    """Report every feature of the world but those named in `kept`. Losing motion names the frame written.

    The writer itself speaks of the annotations that it has `left_out`.
    """
    features = _features(world, frame, "hidden objects" in kept, left_out)
    for feature, count in features.items():
        if feature == "motion" and count and feature not in kept:
            report.note(f"the motion was left out ({count} animated); frame {frame:g} was written")
        elif feature not in kept:
            report.lost(feature, count)
    if any(features[feature] and feature not in kept for feature in ("skins", "morphs")):
        report.note(f"meshes with skins or morphs were written in their pose at frame {frame:g}")
    if "motion" in kept and "clips" not in kept and (playing := world.playing) is not None:
        report.note(f"the objects move as in the clip {playing[:60]!r}")
    contents = _contents(world, frame, kept, left_out)
    lost = contents.keys().isdisjoint({"faces", *kept})
    report.all_lost = ", ".join(f"{what} ({count})" for what, count in contents.items()) if lost else ""


def _textures(material: Material) -> list[Texture]:
    return [each for each in (material.texture, *material.maps.values()) if each is not None]


def _contents(world: TWorld, frame: float, kept: Collection[str], left_out: Collection[T3DObject]) -> Counter[str]:
    """Count a world's geometry or, if it has none, its lights and cameras."""
    shown = unposed(world, frame, "hidden objects" in kept)
    contents = Counter[str]()
    for obj, mesh in unposed(world, frame, hidden=True).items():
        if obj in left_out:
            contents["annotations that were not asked for"] += 1
        elif obj in shown or ("motion" in kept and not obj.hidden):
            contents["faces"] += len(mesh.faces)
            for kind in ("line segments", "bare points"):
                contents[kind] += _OF_MESHES[kind](mesh)
        else:
            contents["hidden objects"] += 1
    return +contents or +Counter(lights=len(world.lights), cameras=len(world.cameras))


def _features(world: TWorld, frame: float, with_hidden: bool, left_out: Collection[T3DObject]) -> Counter[str]:
    written = {obj: mesh for obj, mesh in unposed(world, frame, with_hidden).items() if obj not in left_out}
    meshes = set(written.values())
    materials = {material for obj in written for material in obj.slot_materials()}
    overlays = Counter(map(type, world.objects.overlays))
    counts = Counter(
        {
            "hidden objects": sum(obj.mesh is not None for obj in world.objects) - len(written) - len(left_out),
            "object names": len(written) if len(written) > 1 else 0,
            "parent links": sum(obj.parent is not None for obj in world.objects),
            "mesh sharing": len(written) - len(meshes),
            "labels": overlays[Label],
            "colour bars": overlays[ColorBar],
            "axes": overlays[Axes],
            "lights": len(world.lights),
            "cameras": len(world.cameras),
            "ambient light": int(world.ambient != TWorld().ambient),
            "background": int(world.background != TWorld().background),
            "backdrop": int(world.backdrop is not None),
            "ground": int(world.ground is not None),
            "edges over shading": bool(world.edges) + sum(bool(obj.edges) for obj in written),
            "section": int(world.section is not None),
            "environment": int(world.environment is not None),
            "exposure and tone curve": int((world.exposure, world.tone_curve) != (1, "neutral")),
            "lights' shadows": sum(light.shadows for light in world.lights),
            "shadow attributes": sum(bool(obj.attributes & (CASTS_NO_SHADOW | TAKES_NO_SHADOW)) for obj in written),
            "unit": int(world.unit is not None),
            "motion": sum(node.path is not None for node in (*world.objects, *world.lights, *world.cameras.values())),
            "clips": len(world.clips),
            "skins": sum(mesh.rig is not None and mesh.rig.joints is not None for mesh in written.values()),
            "shading modes": sum(obj.mode not in (None, "invisible", "pbr") for obj in written),
            "Z_BUFFER attributes": sum(Z_BUFFER in obj.attributes for obj in written),
            "ANNOTATION attributes": sum(ANNOTATION in obj.attributes for obj in written),
        }
    )
    counts.update({feature: sum(map(count, meshes)) for feature, count in _OF_MESHES.items()})
    counts.update(f"{name} maps" for material in materials for name in material.maps)
    counts.update({feature: sum(map(has, materials)) for feature, has in _OF_MATERIALS.items()})
    return counts
