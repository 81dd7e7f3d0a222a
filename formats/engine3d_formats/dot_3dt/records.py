"""The layout of every record. A field here has the name of the attribute, and of the argument, that it stands for.

Released layouts never change. They grow at their ends only: see "How the format grows" in docs/3dt.md.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from construct import Int32ul, Struct, Switch, this

from engine3d import checks
from engine3d.animation.path import TPath
from engine3d.animation.track import Track
from engine3d.fixed import Q16_16, Q23_9
from engine3d.scene.background import Gradient
from engine3d.scene.clips import Clip
from engine3d.scene.color_map import ColorMap, stored_color_map
from engine3d.scene.edge_style import Edges
from engine3d.scene.effect import Effect
from engine3d.scene.environment import Environment
from engine3d.scene.ground import Ground
from engine3d.scene.ink import GROUND_COLORS
from engine3d.scene.lights import DirectionalLight, PointLight, SpotLight
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import Attribute, T3DObject
from engine3d.scene.overlays import Axes, ColorBar, Label
from engine3d.scene.panorama import Panorama
from engine3d.scene.rig import Morph, Rig
from engine3d.scene.section import Section
from engine3d.scene.skin import Skin
from engine3d.scene.texture import Texture
from engine3d.scene.world import TWorld
from engine3d.views.camera import TCamera
from engine3d_formats.dot_3dt.rigs import make_rig, make_skin
from engine3d_formats.dot_3dt.values import (
    Blob,
    Bool,
    Maybe,
    Real,
    Table,
    Text,
    Vec2,
    Vec3,
    Vec4,
    by_name,
    by_reference,
    converted,
    later,
    listed,
    reference,
)

FIXED_POINT = {fixed.name: fixed for fixed in (Q16_16, Q23_9)}
_LIGHTS = (b"DLIT", b"PLIT", b"SLIT")
_OBJECTS = (b"OBJT", b"LABL", b"CBAR", b"AXES")
NODES = (*_OBJECTS, b"CAMR", *_LIGHTS)

_POINTS = {"f32": Table("<f4", 3), "f64": Table("<f8", 3)} | {
    name: converted(Table("<i4", 3), fixed.to_float, fixed.from_float) for name, fixed in FIXED_POINT.items()
}

_IMAGE = Struct("data" / Blob)
_TEXTURE = Struct("name" / Text, "source" / reference(b"IMAG"), "filter" / Text, "wrap" / Text) + later(
    "v_wrap" / Maybe(Text),
    "strength" / Real,
    "uv_set" / Int32ul,
    "offset" / Vec2,
    "rotation" / Real,
    "scale" / Vec2,
)
_MATERIAL = Struct(
    "name" / Text,
    "color" / Vec3,
    "specular" / Real,
    "specular_color" / Vec3,
    "shininess" / Real,
    "emissive" / Vec3,
    "opacity" / Real,
    "two_sided" / Bool,
    "texture" / Maybe(reference(b"TEXR")),
    "environment" / Maybe(reference(b"TEXR")),
    "reflectivity" / Real,
    "line_width" / Real,
    "mode" / Maybe(Text),
    "params" / by_name(listed(Real)),
    "missing_texture" / Text,
) + later(
    "alpha_cutoff" / Maybe(Real),
    "metallic" / Maybe(Real),
    "roughness" / Maybe(Real),
    "maps" / by_name(reference(b"TEXR")),
    "unlit" / Bool,
    "emissive_strength" / Real,
    "ior" / Real,
    "reflectance" / Real,
    "reflectance_color" / Vec3,
    "clearcoat" / Real,
    "clearcoat_roughness" / Real,
    "sheen" / Vec3,
    "sheen_roughness" / Real,
    "transmission" / Real,
    "thickness" / Real,
    "attenuation_color" / Vec3,
    "attenuation_distance" / Maybe(Real),
    "point_size" / Maybe(Real),
    "point_unit" / Text,
    "draw_order" / Int32ul,
    "ground_color" / Text,
)
_MORPH = Struct(
    "name" / Text,
    "points" / Table("<f4", 3),
    "normals" / Maybe(Table("<f4", 3)),
    "tangents" / Maybe(Table("<f4", 3)),
)
_RIG = Struct(
    "influences" / Int32ul,
    "joint_weights" / Table("<f4"),
    "joints" / Table("<i4"),
    "morphs" / listed(reference(b"MRPH")),
)
_MESH = Struct(
    "name" / Text,
    "crease_angle" / Real,
    "point_format" / converted(Text, partial(checks.named, "point_format", checks.one_of(*_POINTS)), str),
    "points" / Switch(this.point_format, _POINTS),
    "faces" / Table("<i4", 3),
    "segments" / Table("<i4", 2),
    "normals" / Maybe(Table("<f4", 3)),
    "uvs" / Maybe(Table("<f4", 2)),
    "colors" / Maybe(Table("<f4", 3)),
    "face_materials" / Maybe(Table("<i4")),
    "segment_materials" / Maybe(Table("<i4")),
) + later(
    "alphas" / Maybe(Table("<f4")),
    "second_uvs" / Maybe(Table("<f4", 2)),
    "tangents" / Maybe(Table("<f4", 4)),
    "rig" / Maybe(reference(b"RIGG")),
    "sizes" / Maybe(Table("<f4")),
    "face_colors" / Maybe(Table("<f4", 4)),
    "hidden_edges" / Maybe(Table("u1", 3)),
)
_TRACK = Struct(
    "loop" / Text,
    "frames" / Table("<f8"),
    "width" / Int32ul,
    "values" / Table("<f8"),
    "shapes" / Table("<f8", 5),
    "interpolations" / Table("u1"),
    "turns" / Table("<f8", 3),
) + later("slopes" / Maybe(Table("<f8")), "is_rotation" / Bool)
_PATH = Struct("tracks" / by_name(reference(b"TRAK")))
_NODE = Struct(
    "name" / Text,
    "parent" / Maybe(reference(*NODES)),
    "path" / Maybe(reference(b"PATH")),
    "path_offset" / Real,
)
_FLAGS = {Attribute.Z_BUFFER: 1, Attribute.INVISIBLE: 4, Attribute.TRANSPARENT: 8}
_OWN_ALPHA_FLAG = 2
# These are no flags, for which a reader that does not know them would have to refuse the file.
LATER_ATTRIBUTES = {
    "casts_no_shadow": Attribute.CASTS_NO_SHADOW,
    "takes_no_shadow": Attribute.TAKES_NO_SHADOW,
    "is_annotation": Attribute.ANNOTATION,
}
_OBJECT = _NODE + Struct(
    "id" / Maybe(Int32ul),
    "mesh" / Maybe(reference(b"MESH")),
    "materials" / listed(reference(b"MATL")),
    "mode" / Maybe(Text),
    "attributes" / converted(Int32ul, int, lambda flags: sum(_FLAGS.get(each, 0) for each in flags)),
    "position" / Vec3,
    "rotation" / Vec4,
    "scale" / Vec3,
    "pivot" / Vec3,
)
_OBJECT += later("casts_no_shadow" / Bool, "takes_no_shadow" / Bool, "weights" / listed(Real), "is_annotation" / Bool)
_OBJECT += later("edges" / Maybe(reference(b"EDGE")))
_COLOR_MAP = Struct(
    "colors" / Table("<f8", 3),
    "limits" / Vec2,
    "under" / Maybe(Vec3),
    "over" / Maybe(Vec3),
    "missing" / Vec3,
)
_OVERLAY = Struct("size" / Real, "color" / Maybe(Vec3)) + _OBJECT  # which comes last, so that it can grow
_LABEL = Struct("text" / Text, "offset" / Vec2) + _OVERLAY
_COLOR_BAR = Struct("color_map" / reference(b"CMAP"), "title" / Text) + _OVERLAY
_AXES = Struct("box" / Table("<f8", 3), "titles" / listed(Text), "grid" / Bool) + _OVERLAY
_SKIN = Struct(
    "joints" / listed(reference(*NODES)),
    "inverse_binds" / Table("<f8", 4, 4),
    "objects" / listed(reference(*_OBJECTS)),
)
_AIM = Struct("target" / Vec3, "target_parent" / Maybe(reference(*NODES)))
_LIGHT = _NODE + Struct("color" / Vec3, "intensity" / Real, "visible" / Bool)
_LAMP = _LIGHT + Struct("position" / Vec3, "fade" / Maybe(Vec2))
_SHADOWS = later("shadows" / Bool, "softness" / Real)
_LAMP_LATER = _SHADOWS + later("inverse_square" / Bool)
_DIRECTIONAL_LIGHT = _LIGHT + Struct("direction" / Vec3) + _SHADOWS
_POINT_LIGHT = _LAMP + _LAMP_LATER
_SPOT_LIGHT = _LAMP + _AIM + Struct("hotspot" / Real, "falloff" / Real) + _LAMP_LATER + later("mounted" / Bool)
_CAMERA = Struct(
    *_NODE.subcons,
    "position" / Vec3,
    *_AIM.subcons,
    "roll" / Real,
    "fov" / Real,
    "ortho_height" / Maybe(Real),
    "size" / Int32ul[2],
    "near" / Maybe(Real),
    "far" / Maybe(Real),
    "visibility" / Text,
    "shift" / Vec2,
    "pixel_aspect" / Real,
)
_CAMERA += later("mounted" / Bool, "skew" / Real, "distortion" / listed(Real))
_COLOR = Struct("color" / Vec3)
_GRADIENT = Struct("top" / Vec3, "middle" / Vec3, "bottom" / Vec3, "midpoint" / Real)
_EFFECT = Struct(
    "shape" / Text,
    "radius" / Real,
    "height" / Real,
    "ring_radius" / Real,
    "ripple" / Real,
    "ripple_length" / Real,
    "blend_shape" / Maybe(Text),
    "blend" / Real,
    "texture" / Maybe(reference(b"TEXR")),
    "fog" / Maybe(Real),
    "fog_color" / Vec3,
    "grid" / Bool,
    "position" / Vec3,
    "rotation" / Vec4,
    "scale" / Real,
)
_GROUND = Struct("height" / Real, "opacity" / Real)
_EDGES = Struct("color" / Maybe(Vec3), "ground_color" / Text, "width" / Real, "angle" / Maybe(Real))
_SECTION = Struct(
    "point" / Vec3,
    "normal" / Vec3,
    "caps" / Bool,
    "material" / Maybe(reference(b"MATL")),
    "hatch" / Maybe(Real),
)
_PANORAMA = Struct("name" / Text, "size" / Maybe(Int32ul[2]), "data" / Blob)
_ENVIRONMENT = Struct("panorama" / Maybe(reference(b"PANO")), "intensity" / Real, "rotation" / Real, "blur" / Real)
_WORLD = Struct(
    "name" / Text,
    "ambient" / Vec3,
    "background" / Maybe(reference(b"COLR", b"GRAD", b"TEXR", b"ENVR")),
    "backdrop" / Maybe(reference(b"EFCT")),
    "default_lights" / Bool,
    "fps" / Real,
    "frames" / Maybe(Vec2),
    "unit" / Maybe(Real),
    "objects" / listed(reference(*_OBJECTS)),
    "lights" / listed(reference(*_LIGHTS)),
    "cameras" / by_name(reference(b"CAMR")),
) + later(
    "exposure" / Real,
    "tone_curve" / Text,
    "ground" / Maybe(reference(b"GRND")),
    "environment" / Maybe(reference(b"ENVR")),
    "clips" / by_name(by_reference(NODES, reference(b"PATH"))),
    "edges" / Maybe(reference(b"EDGE")),
    "section" / Maybe(reference(b"SECT")),
)


class Kind(NamedTuple):
    """A kind of record: what it stands for, its layout, and what makes one of its fields if its class does not."""

    stands_for: type
    layout: Any
    make: Callable[..., object] | None = None


def _texture(wrap: str, v_wrap: str | None = None, **fields: Any) -> Texture:
    return Texture(wrap=(wrap, wrap if v_wrap is None else v_wrap), **fields)


def _colored(kind: Callable[..., object], color: Any, ground_color: str = "", **fields: Any) -> object:
    checks.named("ground_color", checks.one_of("", *GROUND_COLORS), ground_color)
    return kind(ground_color or color, **fields)


def _mesh(point_format: str, **fields: Any) -> Mesh:
    return Mesh(**fields)


def _track(width: int, values: Any, slopes: Any = None, **fields: Any) -> Track:
    if slopes is not None and slopes.size != 2 * values.size:
        raise ValueError(f"there must be two slopes for each of the {values.size} values, not {slopes.size} in all")
    pairs = None if slopes is None else slopes.reshape(-1, 2, width)
    return Track(values=values.reshape(-1, width), slopes=pairs, **fields)


def _object(
    kind: type[T3DObject],
    attributes: int,
    casts_no_shadow: bool = False,
    takes_no_shadow: bool = False,
    weights: Sequence[float] = (),
    is_annotation: bool = False,
    edges: Edges | None = None,
    **fields: Any,
) -> T3DObject:
    if unknown := attributes & ~(sum(_FLAGS.values()) | _OWN_ALPHA_FLAG):
        raise ValueError(f"the attribute flag {unknown} needs a newer engine3d")
    flags = Attribute(sum(flag.value for flag, bit in _FLAGS.items() if attributes & bit))
    obj = kind(**fields, attributes=flags, weights=weights, edges=edges)
    if casts_no_shadow:
        obj.attributes |= Attribute.CASTS_NO_SHADOW
    if takes_no_shadow:
        obj.attributes |= Attribute.TAKES_NO_SHADOW
    if is_annotation:
        obj.attributes |= Attribute.ANNOTATION
    if attributes & _OWN_ALPHA_FLAG:
        # It means blended at the materials' own strength. All that this does to a solid object is to depth-test it.
        obj.attributes |= Attribute.TRANSPARENT if obj.has_own_alpha else Attribute.Z_BUFFER
    return obj


def _world(
    objects: list[T3DObject], default_lights: bool, clips: Mapping[str, Clip] = MappingProxyType({}), **fields: Any
) -> TWorld:
    world = TWorld(clips=clips, **fields)
    world.default_lights = default_lights
    for obj in objects:
        stored = obj.id
        world.add(obj)
        if stored is not None:  # objects may share an id, as a label, though adding makes each its own
            obj.id = stored
    return world


# A class comes before any that it extends.
KINDS = {
    b"IMAG": Kind(bytes, _IMAGE),
    b"TEXR": Kind(Texture, _TEXTURE, _texture),
    b"MATL": Kind(Material, _MATERIAL, partial(_colored, Material)),
    b"MRPH": Kind(Morph, _MORPH),
    b"RIGG": Kind(Rig, _RIG, make_rig),
    b"MESH": Kind(Mesh, _MESH, _mesh),
    b"TRAK": Kind(Track, _TRACK, _track),
    b"PATH": Kind(TPath, _PATH, TPath.from_tracks),
    b"CMAP": Kind(ColorMap, _COLOR_MAP, stored_color_map),
    b"LABL": Kind(Label, _LABEL, partial(_object, Label)),
    b"CBAR": Kind(ColorBar, _COLOR_BAR, partial(_object, ColorBar)),
    b"AXES": Kind(Axes, _AXES, partial(_object, Axes)),
    b"OBJT": Kind(T3DObject, _OBJECT, partial(_object, T3DObject)),
    b"SKIN": Kind(Skin, _SKIN, make_skin),
    b"DLIT": Kind(DirectionalLight, _DIRECTIONAL_LIGHT),
    b"SLIT": Kind(SpotLight, _SPOT_LIGHT),
    b"PLIT": Kind(PointLight, _POINT_LIGHT),
    b"CAMR": Kind(TCamera, _CAMERA),
    b"COLR": Kind(tuple, _COLOR, lambda color: color),
    b"GRAD": Kind(Gradient, _GRADIENT),
    b"EFCT": Kind(Effect, _EFFECT),
    b"GRND": Kind(Ground, _GROUND),
    b"EDGE": Kind(Edges, _EDGES, partial(_colored, Edges)),
    b"SECT": Kind(Section, _SECTION),
    b"PANO": Kind(Panorama, _PANORAMA),
    b"ENVR": Kind(Environment, _ENVIRONMENT),
    b"WRLD": Kind(TWorld, _WORLD, _world),
}
