"""glTF's punctual lights, in both directions. Its lux and candela are π times our intensities."""

import math

import numpy as np

from engine3d import DirectionalLight, PointLight, SpotLight, T3DObject, TWorld, checks
from engine3d.maths.aiming import aim
from engine3d.maths.arrays import Floats
from engine3d.maths.srgb import linear_from_srgb, srgb_from_linear
from engine3d.scene.lights import Light, squared_distance
from engine3d.scene.mesh import LARGEST
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.items import Item, among
from engine3d_formats.report import Report

LIGHTS = "KHR_lights_punctual"

_AHEAD = (0, 1, 0)  # a node's -Z
_FADE_START = 0.55  # as a share of the range: a straight fade from there is near glTF's 1 - (distance / range)⁴
_BURNT_OUT = 100  # times the light that makes white
_kind = among({kind: kind for kind in ("directional", "point", "spot")})


def read_light(item: Item, holder: T3DObject) -> Light:
    """Return a light that rides on its node's object."""
    kind = item.get("type", _kind)
    light: Light
    if kind == "directional":
        light = DirectionalLight(_AHEAD)
    else:
        light = local = _spot(item.child("spot"), holder) if kind == "spot" else PointLight()
        reach = item.get("range", checks.not_negative, 0)  # some exporters write 0 for no limit
        local.inverse_square, local.fade = True, (_FADE_START * reach, reach) if reach else None
    color = np.array(item.numbers("color", 1, 1, 1))
    excess = max(color.max(), 1)
    light.color = srgb_from_linear(color / excess)
    light.intensity = item.get("intensity", checks.not_negative, 1) * excess / math.pi
    light.name, light.parent = item.name or holder.name, holder
    return light


def _spot(cone: Item, holder: T3DObject) -> SpotLight:
    # The outer angle is often a right angle rounded up.
    inner, outer = cone.number("innerConeAngle", 0), cone.number("outerConeAngle", math.pi / 4)
    hotspot, falloff = (min(2 * math.degrees(angle), 180) for angle in (inner, outer))
    return SpotLight((0, 0, 0), _AHEAD, hotspot=hotspot, falloff=falloff, target_parent=holder)


def note_glare(world: TWorld, report: Report) -> None:
    """Warn of lights that leave nothing to see at exposure 1, as real daylight and Blender's default lamp do."""
    bounds, brightest = world.bounds(), 0.0
    for light in (light.at(0) for light in world.lights):
        spread = _squared_distance(light, bounds) if isinstance(light, PointLight) else 1
        brightest = max(brightest, light.intensity * max(light.color) / spread)
    if bounds is not None and brightest > _BURNT_OUT:
        report.note(
            f"its lights are {brightest:,.0f} times as bright as white: "
            "lower the exposure in Python or with --lights file; the studio dims them by itself"
        )


def light_fields(light: Light, bounds: Floats | None, report: Report) -> Json | None:
    """Return a still light in world space as glTF; or None if it gives no light, which glTF has no way to say."""
    if not light.visible or light.intensity < 0 or (isinstance(light, PointLight) and light.fade == (0, 0)):
        report.lost("lights that are off or negative")
        return None
    fields: Json = {"name": light.name, "type": "directional", "color": linear_from_srgb(light.color).tolist()}
    intensity = light.intensity * math.pi
    if isinstance(light, PointLight):
        fields["type"] = "point"
        if not light.inverse_square:
            intensity *= _squared_distance(light, bounds)
            report.note(
                "point and spot lights weaken with distance in glTF, so they were matched at the model's centre"
            )
        if light.fade is not None:
            start, fields["range"] = light.fade
            report.lost("starts of lights' fades", not math.isclose(start, _FADE_START * light.fade[1], rel_tol=1e-3))
    if isinstance(light, SpotLight):
        outer = max(math.radians(light.falloff) / 2, 1e-6)
        inner = min(math.radians(light.hotspot) / 2, outer * (1 - 1e-6))  # it must be the smaller
        fields |= {"type": "spot", "spot": {"innerConeAngle": inner, "outerConeAngle": outer}}
    return fields | {"intensity": min(intensity, LARGEST)}


def _squared_distance(light: PointLight, bounds: Floats | None) -> float:
    return 1.0 if bounds is None else min(squared_distance(light, *bounds), LARGEST)


def pose_of(light: Light) -> Floats:
    """Return the matrix of a node that stands and aims as a light's own fields say."""
    matrix = np.eye(4)
    if isinstance(light, PointLight):
        matrix[:3, 3] = light.position
    ahead = np.subtract(light.target, light.position) if isinstance(light, SpotLight) else None
    right, up, forward = aim(getattr(light, "direction", _AHEAD) if ahead is None else ahead)
    matrix[:3, :3] = np.column_stack([right, forward, up])
    return matrix
