"""`engine3d info`."""

import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from click import command, option

from engine3d import ANNOTATION, Environment, Light, Material, PointLight, Skin, T3DObject, TCamera, TWorld
from engine3d.scene.clips import Clip, chosen, span_of
from engine3d.scene.ink import ground_color_name
from engine3d_formats import Report, format_for, load
from engine3d_formats.report import printable
from engine3d_tools.cli import options
from engine3d_tools.cli.messages import say

_DEEPEST_INDENT = 40
_SHARES = ("clearcoat", "transmission")


@command
@options.model
@option("--json", "as_json", is_flag=True, help="Print it all as JSON.")
@options.frame
@options.reading
def info(model: Path, as_json: bool, frame: float, **fields: Any) -> None:
    """Show a model's objects, counts, bounds, materials, lights, cameras, frames, clips, skins and morphs."""
    report, loading = Report(model), options.loading(fields)
    with redirect_stdout(sys.stderr):  # OpenEXR prints its warnings, which would spoil the JSON
        world = load(model, report=report, **loading)
    for line in report.lines():
        say(line)
    facts = _facts(model, world, frame, loading["animation"]) | {"remarks": report.lines()}
    print(json.dumps(facts, indent=2) if as_json else "\n".join(map(printable, _lines(facts))))


def _facts(model: Path, world: TWorld, frame: float, animation: str | None) -> dict[str, Any]:
    meshes = [obj.mesh for obj in world.objects if obj.mesh is not None]
    used = (material for obj in world.objects if obj.mesh is not None for material in obj.slot_materials())
    materials = {material: index for index, material in enumerate(dict.fromkeys(used))}
    skins = {skin: index for index, skin in enumerate(dict.fromkeys(obj.skin for obj in world.objects if obj.skin))}
    playing = world.playing if animation is None else chosen(list(world.clips), animation)  # two may be alike
    bounds = world.bounds(frame)
    return {
        "file": str(model),
        "format": format_for(model).name,
        "counts": {
            "objects": len(world.objects),
            "meshes": len(set(meshes)),
            **{part: sum(len(getattr(mesh, part)) for mesh in meshes) for part in ("points", "faces", "segments")},
            "materials": len(materials),
            "lights": len(world.lights),
            "cameras": len(world.cameras),
        },
        "bounds": None if bounds is None else bounds.tolist(),
        "unit": world.unit,
        "frames": world.frame_range(),
        "fps": world.fps,
        "environment": world.environment and _environment(world.environment),
        "ground": world.ground and {"height": world.ground.height, "opacity": world.ground.opacity},
        "exposure": world.exposure,
        "tone_curve": world.tone_curve,
        "objects": [_object(obj, depth, materials, skins) for obj, depth in _tree(world)],
        "materials": [_material(material) for material in materials],
        "lights": [_light(light) for light in world.lights],
        "cameras": [_camera(name, camera, frame) for name, camera in world.cameras.items()],
        "clips": [
            {"index": index, "name": name, **_length(clip, world.fps), "playing": name == playing}
            for index, (name, clip) in enumerate(world.clips.items())
        ],
        "skins": [{"index": index, "joints": len(skin.joints)} for skin, index in skins.items()],
    }


def _object(obj: T3DObject, depth: int, materials: dict[Material, int], skins: dict[Skin, int]) -> dict[str, Any]:
    parts = {part: len(getattr(obj.mesh, part, ())) for part in ("points", "faces", "segments")}
    return {
        "id": obj.id,
        "name": obj.name,
        "parent": obj.parent.id if isinstance(obj.parent, T3DObject) else None,
        "depth": depth,
        **parts,
        "materials": [] if obj.mesh is None else [materials[material] for material in obj.slot_materials()],
        "mode": obj.mode,
        "hidden": obj.hidden,
        "annotation": ANNOTATION in obj.attributes,
        "animated": obj.path is not None,
        "skin": obj.skin and skins[obj.skin],
        "morphs": [morph.name for morph in obj.mesh.rig.morphs] if obj.mesh and obj.mesh.rig else [],
    }


def _length(clip: Clip, fps: float) -> dict[str, float]:
    first, last = span_of(clip)
    return {"frames": last - first, "seconds": (last - first) / fps}


def _tree(world: TWorld) -> Iterator[tuple[T3DObject, int]]:
    """Yield each object with its depth, right before all that hang from it."""
    children: dict[object, list[T3DObject]] = {}
    for obj in reversed(list(world.objects)):
        children.setdefault(obj.parent if isinstance(obj.parent, T3DObject) else None, []).append(obj)
    waiting = [(obj, 0) for obj in children.get(None, ())]
    while waiting:
        obj, depth = waiting.pop()
        yield obj, depth
        waiting += [(child, depth + 1) for child in children.get(obj, ())]


def _material(material: Material) -> dict[str, Any]:
    metallic, roughness = material.metal_and_roughness if material.is_physical else (None, None)
    return {
        "name": material.name,
        "color": material.color,
        "ink_or_paper": ground_color_name(material.color) or None,
        "opacity": material.opacity,
        "texture": material.texture and {"name": material.texture.name, "size": material.texture.size},
        "missing_texture": material.missing_texture or None,
        "metallic": metallic,
        "roughness": roughness,
        **{field: getattr(material, field) for field in (*_SHARES, "sheen", "unlit", "alpha_cutoff")},
        **{field: getattr(material, field) for field in ("line_width", "draw_order")},
        "maps": {name: {"name": texture.name, "size": texture.size} for name, texture in material.maps.items()},
    }


def _light(light: Light) -> dict[str, Any]:
    return {
        "name": light.name,
        "kind": type(light).__name__,
        **{field: getattr(light, field) for field in ("color", "intensity", "shadows", "softness")},
        "inverse_square": isinstance(light, PointLight) and light.inverse_square,
    }


def _environment(environment: Environment) -> dict[str, Any]:
    name = "studio" if environment.panorama is None else environment.panorama.name
    return {"name": name, "intensity": environment.intensity, "rotation": environment.rotation}


def _camera(name: str, camera: TCamera, frame: float) -> dict[str, Any]:
    posed = camera.at(frame)
    animated = any(node.path is not None for node in camera.lineage())
    return {"name": name, "position": posed.position, "target": posed.target, "fov": posed.fov, "animated": animated}


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    yield f"{facts['file']} ({facts['format']})"
    yield f"Counts   {_counted(facts['counts']) or 'nothing'}"
    if facts["bounds"]:
        low, high = facts["bounds"]
        size = " × ".join(f"{end - start:.7g}" for start, end in zip(low, high, strict=True))
        yield f"Bounds   {_point(low)} to {_point(high)}, size {size}"
    if facts["unit"]:
        yield f"Unit     {facts['unit']:g} m"
    if lighting := ", ".join(filter(None, _lighting(facts))):
        yield f"Light    {lighting}"
    first, last = facts["frames"]
    yield f"Frames   {first:g} to {last:g}, {facts['fps']:g} a second" if last > first else "Frames   still"
    sections = facts | {"morphs": [obj for obj in facts["objects"] if obj["morphs"]]}
    for section, line_of in _SECTIONS.items():
        if sections[section]:
            yield from ("", section.capitalize(), *(f"  {line_of(entry)}".rstrip() for entry in sections[section]))


def _lighting(facts: dict[str, Any]) -> list[Any]:
    environment, ground = facts["environment"], facts["ground"]
    return [
        environment and f"environment {environment['name'] or '(unnamed)'} × {environment['intensity']:.3g}",
        ground and f"ground at {ground['height']:.7g}",
        facts["exposure"] != 1 and f"exposure {facts['exposure']:.3g}",
        facts["tone_curve"] != "neutral" and f"tone curve {facts['tone_curve']}",
    ]


def _object_line(obj: dict[str, Any]) -> str:
    counts = _counted({part: obj[part] for part in ("faces", "segments")}) or _counted({"points": obj["points"]})
    marks = [f"id {obj['id']}", counts, obj["mode"], obj["hidden"] and "hidden", obj["animated"] and "animated"]
    marks += [obj["annotation"] and "annotation", obj["skin"] is not None and f"skin {obj['skin']}"]
    return _entry("  " * min(obj["depth"], _DEEPEST_INDENT) + obj["name"], marks)


def _material_line(material: dict[str, Any]) -> str:
    texture, missing = material["texture"], material["missing_texture"]
    marks = [
        material["ink_or_paper"] or _hex(material["color"]),
        material["opacity"] < 1 and f"opacity {material['opacity']:.3g}",
        texture and f"texture {texture['name']} {texture['size'][0]} × {texture['size'][1]}",
        missing and f"texture {missing} not found",
        *(f"{field} {material[field]:.3g}" for field in ("metallic", "roughness") if material[field] is not None),
        *(f"{field} {material[field]:.3g}" for field in _SHARES if material[field]),
        any(material["sheen"]) and f"sheen {_hex(material['sheen'])}",
        material["unlit"] and "unlit",
        material["line_width"] != 1 and f"line width {material['line_width']:.3g}",
        material["draw_order"] and f"draw order {material['draw_order']}",
        material["alpha_cutoff"] and f"cut out at {material['alpha_cutoff']:.3g}",
        material["maps"] and f"maps {' + '.join(material['maps'])}",
    ]
    return _entry(material["name"], marks)


def _light_line(light: dict[str, Any]) -> str:
    marks = [
        light["kind"],
        _hex(light["color"]),
        f"intensity {light['intensity']:.3g}",
        light["inverse_square"] and "inverse square",
        light["shadows"] and (f"shadows {light['softness']:.3g}° soft" if light["softness"] else "shadows"),
    ]
    return _entry(light["name"], marks)


def _camera_line(camera: dict[str, Any]) -> str:
    aim = f"from {_point(camera['position'])} to {_point(camera['target'])}"
    return _entry(camera["name"], [aim, f"fov {camera['fov']:.4g}", camera["animated"] and "animated"])


def _clip_line(clip: dict[str, Any]) -> str:
    marks = [f"{clip['frames']:g} frames", f"{clip['seconds']:.4g} s", clip["playing"] and "playing"]
    return _entry(f"{clip['index']} {clip['name']}", marks)


def _skin_line(skin: dict[str, Any]) -> str:
    return _entry(f"skin {skin['index']}", [f"joints {skin['joints']:,}"])


def _morphs_line(obj: dict[str, Any]) -> str:
    return _entry(obj["name"], [name or "(unnamed)" for name in obj["morphs"]])


_SECTIONS = {
    "objects": _object_line,
    "materials": _material_line,
    "lights": _light_line,
    "cameras": _camera_line,
    "clips": _clip_line,
    "skins": _skin_line,
    "morphs": _morphs_line,
}


def _entry(name: str, marks: list[Any]) -> str:
    return f"{name or '(unnamed)':24}  {', '.join(filter(None, marks))}"


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{what} {count:,}" for what, count in counts.items() if count)


def _point(point: list[float]) -> str:
    return f"({', '.join(f'{part:.7g}' for part in point)})"


def _hex(color: list[float]) -> str:
    return "#" + "".join(f"{round(255 * min(max(part, 0), 1)):02x}" for part in color)
