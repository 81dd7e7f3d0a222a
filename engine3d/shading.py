"""Shading modes: the registry, and all that it takes to write one."""

from engine3d.jit.functions import (
    atan2,
    clamp,
    cos,
    cross,
    dot,
    exp,
    floor,
    fract,
    length,
    log,
    maximum,
    minimum,
    mix,
    normalize,
    reflect,
    sin,
    smoothstep,
    sqrt,
    where,
)
from engine3d.jit.vectors import Vector
from engine3d.modes.registry import Mode, find_mode, modes, shading_mode
from engine3d.pipeline.shade.lights import LightAtPoint
from engine3d.pipeline.shade.pixel import Pixel
from engine3d.pipeline.shade.point import SurfacePoint
from engine3d.pipeline.tone import linear

__all__ = [
    "LightAtPoint",
    "Mode",
    "Pixel",
    "SurfacePoint",
    "Vector",
    "atan2",
    "clamp",
    "cos",
    "cross",
    "dot",
    "exp",
    "find_mode",
    "floor",
    "fract",
    "length",
    "linear",
    "log",
    "maximum",
    "minimum",
    "mix",
    "modes",
    "normalize",
    "reflect",
    "shading_mode",
    "sin",
    "smoothstep",
    "sqrt",
    "where",
]
