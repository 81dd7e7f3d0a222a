"""The chunks of a 3DS file and what each holds before its children, declared once for reading and writing."""

import enum
import struct
from typing import Any

from construct import (
    Const,
    Default,
    ExprAdapter,
    Float32l,
    FocusedSeq,
    GreedyBytes,
    Int16sl,
    Int16ul,
    Int32sl,
    Int32ul,
    Optional,
    Padding,
    Pass,
    Prefixed,
)

from engine3d import Attribute
from engine3d_formats.dot_3ds.bulk import Fields, KeyList, NamedKeyList, Numbers, Rows, Text

HEADER = struct.Struct("<HI")
"""A chunk's id, and its length with this header. There are too many of them to go through construct."""
HEADER_SIZE = HEADER.size
MOST = 0xFFFF
"""Of points or faces in a mesh, or of nodes in a file."""
NO_PARENT = 0xFFFF
DUMMY = "$$$DUMMY"
NODE_HIDDEN = 0x0800

_TEXT = Text()
_VECTOR = Numbers(3, "f")


def _inner(number: int, layout: Any) -> Any:
    length = ExprAdapter(Int32ul, lambda whole, _: whole - HEADER_SIZE, lambda own, _: own + HEADER_SIZE)
    return FocusedSeq("data", Const(number, Int16ul), "data" / Prefixed(length, layout))


_UTF8 = ExprAdapter(
    GreedyBytes, lambda raw, _: raw[:-1].decode(errors="replace"), lambda text, _: text.encode(errors="replace") + b"\0"
)
# An entry with an application's name and a string. Any other application's data reads as None.
_FULL_NAME = Optional(
    _inner(0x8001, FocusedSeq("name", _inner(0x8002, Const(b"engine3d\0")), "name" / _inner(0x8003, _UTF8)))
)


class Id(enum.IntEnum):
    """A kind of chunk."""

    layout: Any

    def __new__(cls, number: int, layout: Any = Pass) -> "Id":
        member = int.__new__(cls, number)
        member._value_, member.layout = number, layout
        return member

    FILE = 0x4D4D
    PROJECT = 0xC23D
    MATERIAL_LIBRARY = 0x3DAA
    VERSION = 0x0002, Int32ul
    FLOAT_COLOR = 0x0010, _VECTOR
    BYTE_COLOR = 0x0011, Numbers(3, "B")
    LINEAR_BYTE_COLOR = 0x0012, Numbers(3, "B")
    LINEAR_FLOAT_COLOR = 0x0013, _VECTOR
    PERCENT = 0x0030, Int16sl
    FLOAT_PERCENT = 0x0031, Float32l

    SCENE = 0x3D3D
    MESH_VERSION = 0x3D3E, Int32ul
    MASTER_SCALE = 0x0100, Float32l
    BITMAP = 0x1100, _TEXT
    USE_BITMAP = 0x1101
    SOLID = 0x1200
    USE_SOLID = 0x1201
    GRADIENT = 0x1300, Float32l
    USE_GRADIENT = 0x1301
    SHADOW_MAP_SIZE = 0x1420, Int16sl
    SHADOW_BLUR = 0x1450, Float32l
    AMBIENT = 0x2100
    USE_FOG = 0x2201
    USE_DISTANCE_CUE = 0x2301
    USE_LAYER_FOG = 0x2303

    OBJECT = 0x4000, _TEXT
    HIDDEN = 0x4010
    CASTS_NO_SHADOW = 0x4012
    TAKES_NO_SHADOW = 0x4017
    MESH = 0x4100
    POINTS = 0x4110, Rows("<f4", 3)
    FACES = 0x4120, Rows("<u2", 4)
    MATERIAL_GROUP = 0x4130, Fields("name" / _TEXT, "faces" / Rows("<u2", 1))
    UVS = 0x4140, Rows("<f4", 2)
    SMOOTHING = 0x4150, GreedyBytes
    MESH_MATRIX = 0x4160, Numbers(12, "f")
    LIGHT = 0x4600, _VECTOR
    SPOT = 0x4610, Fields("target" / _VECTOR, "hotspot" / Float32l, "falloff" / Float32l)
    LIGHT_OFF = 0x4620
    ATTENUATE = 0x4625
    TRACED_SHADOWS = 0x4627
    SHADOWS = 0x4630
    OWN_SHADOW_MAP = 0x4641, Fields("bias" / Float32l, "blur" / Float32l, "size" / Int16sl)
    INNER_RANGE = 0x4659, Float32l
    OUTER_RANGE = 0x465A, Float32l
    MULTIPLIER = 0x465B, Float32l
    CAMERA = 0x4700, Fields("position" / _VECTOR, "target" / _VECTOR, "roll" / Float32l, "lens" / Float32l)

    MATERIAL = 0xAFFF
    MATERIAL_NAME = 0xA000, _TEXT
    AMBIENT_COLOR = 0xA010
    DIFFUSE = 0xA020
    SPECULAR = 0xA030
    SHININESS = 0xA040
    SHININESS_STRENGTH = 0xA041
    TRANSPARENCY = 0xA050
    TRANSPARENCY_FALLOFF = 0xA052
    REFLECTION_BLUR = 0xA053
    TWO_SIDED = 0xA081
    FULLY_SELF_LIT = 0xA080
    SELF_ILLUMINATION = 0xA084
    WIRE = 0xA085
    WIRE_WIDTH = 0xA087, Float32l
    SHADING = 0xA100, Int16ul
    DIFFUSE_MAP = 0xA200
    SPECULAR_MAP = 0xA204
    OPACITY_MAP = 0xA210
    REFLECTION_MAP = 0xA220
    BUMP_MAP = 0xA230
    BUMP_AMOUNT = 0xA252, Int16sl
    SECOND_DIFFUSE_MAP = 0xA33A
    SHININESS_MAP = 0xA33C
    SELF_ILLUMINATION_MAP = 0xA33D
    AUTOMATIC_REFLECTION = 0xA310, Fields(Padding(2), "flags" / Int16ul)
    MAP_NAME = 0xA300, _TEXT
    MAP_FLAGS = 0xA351, Int16ul
    U_SCALE = 0xA354, Float32l
    V_SCALE = 0xA356, Float32l
    U_OFFSET = 0xA358, Float32l
    V_OFFSET = 0xA35A, Float32l
    MAP_ANGLE = 0xA35C, Float32l

    KEYFRAMER = 0xB000
    AMBIENT_NODE = 0xB001
    MESH_NODE = 0xB002
    CAMERA_NODE = 0xB003
    CAMERA_TARGET_NODE = 0xB004
    OMNI_NODE = 0xB005
    SPOT_TARGET_NODE = 0xB006
    SPOT_NODE = 0xB007
    SEGMENT = 0xB008, Int32sl[2]
    CURRENT_TIME = 0xB009, Int32ul
    KEYFRAMER_HEADER = 0xB00A, Fields("revision" / Default(Int16ul, 5), "name" / _TEXT, "length" / Int32sl)
    NODE_HEADER = 0xB010, Fields("name" / _TEXT, "flags" / Int16ul, Padding(2), "parent" / Int16ul)
    INSTANCE_NAME = 0xB011, _TEXT
    PIVOT = 0xB013, _VECTOR
    POSITION_TRACK = 0xB020, KeyList(3)
    ROTATION_TRACK = 0xB021, KeyList(4)
    SCALE_TRACK = 0xB022, KeyList(3)
    FOV_TRACK = 0xB023, KeyList(1)
    ROLL_TRACK = 0xB024, KeyList(1)
    COLOR_TRACK = 0xB025, KeyList(3)
    MORPH_TRACK = 0xB026, NamedKeyList()
    HOTSPOT_TRACK = 0xB027, KeyList(1)
    FALLOFF_TRACK = 0xB028, KeyList(1)
    HIDE_TRACK = 0xB029, KeyList(0)
    NODE_ID = 0xB030, Int16ul
    FULL_NAME = 0x8000, _FULL_NAME  # the chunk that any application may put its own data in


TRACKS = {
    "position": Id.POSITION_TRACK,
    "target": Id.POSITION_TRACK,  # in the target's own node
    "rotation": Id.ROTATION_TRACK,
    "scale": Id.SCALE_TRACK,
    "fov": Id.FOV_TRACK,
    "roll": Id.ROLL_TRACK,
    "color": Id.COLOR_TRACK,
    "hotspot": Id.HOTSPOT_TRACK,
    "falloff": Id.FALLOFF_TRACK,
    "visible": Id.HIDE_TRACK,
}
"""The chunk that holds each channel of a path."""
LOOP_SMOOTHLY = 3
PLACING = (Id.U_SCALE, Id.V_SCALE, Id.U_OFFSET, Id.V_OFFSET, Id.MAP_ANGLE)
EDGE_BITS = 4, 2, 1
"""The flags of a face that show its edges AB, BC and CA."""
SHADOW_FLAGS = {Attribute.CASTS_NO_SHADOW: Id.CASTS_NO_SHADOW, Attribute.TAKES_NO_SHADOW: Id.TAKES_NO_SHADOW}


class Shading(enum.IntEnum):
    """A material's kind of shading."""

    WIRE, FLAT, GOURAUD, PHONG, METAL = range(5)


class MapFlag(enum.IntFlag):
    """How a map's image is used."""

    MIRROR, NEGATIVE, NO_TILING, USE_ALPHA, IGNORE_ALPHA = 0x2, 0x8, 0x10, 0x40, 0x100
    TINT, RGB_TINT = 0x80, 0x200
