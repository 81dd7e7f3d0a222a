"""A world, as a whole 3DS file."""

import math

from construct import FormatFieldError

from engine3d import Environment, Gradient, Texture, TWorld
from engine3d.scene.background import Background
from engine3d_formats.dot_3ds.chunks import pack
from engine3d_formats.dot_3ds.conventions import FPS
from engine3d_formats.dot_3ds.layout import Id
from engine3d_formats.dot_3ds.write_materials import MaterialWriter
from engine3d_formats.dot_3ds.write_nodes import NodeWriter
from engine3d_formats.dot_3ds.write_poses import stiffened
from engine3d_formats.dot_3ds.write_tracks import LAST_FRAME
from engine3d_formats.losses import report_losses
from engine3d_formats.target import Target

_VERSION = 3
# Emissive colours, shading modes, maps and shadows are kept in part: their writers count the rest.
_KEPT = {
    *("normals", "texture coordinates", "colours", "opacity", "emissive colours", "one-sided materials"),
    *("highlights", "highlight colours"),
    *("textures", "texture wrap modes", "missing textures", "reflection maps", "line widths", "shading modes"),
    *("hidden objects", "object names", "parent links", "mesh sharing", "motion"),
    *("lights", "cameras", "ambient light", "background", "lights' shadows", "shadow attributes"),
    *("bump maps", "reflectance_color maps", "emissive maps", "unlit materials"),
}


def write(world: TWorld, target: Target) -> None:
    """Write all of a world that 3DS can hold, with its textures beside it, and report the rest."""
    try:
        data = _file(world, target)
    except (FormatFieldError, FloatingPointError, OverflowError):
        raise target.error("a number in this world is too large for the 32 bits that 3DS has for it") from None
    report_losses(world, target.frame, target.report, _KEPT)
    target.report.lost("transparent background", world.background is None)
    target.report.lost("background", isinstance(world.background, Environment))
    target.report.lost("frame rate", world.fps != FPS and world.frame_range() != (0, 0))
    target.scratch.write_bytes(data)


def _file(world: TWorld, target: Target) -> bytes:
    materials = MaterialWriter(target)
    nodes = NodeWriter(stiffened(world, target.frame), target, materials)
    target.report.count("changed to fit", "names", materials.names.changed + nodes.names.changed)
    first, last = (min(max(frame, 0), LAST_FRAME) for frame in world.frame_range())
    scene = [
        pack(Id.MESH_VERSION, _VERSION),
        *materials.chunks.values(),
        pack(Id.MASTER_SCALE, 1.0),  # readers disagree on what any other value does
        pack(Id.AMBIENT, None, pack(Id.FLOAT_COLOR, world.ambient)),
        *_background(world.background, materials),
        *nodes.definitions(),
    ]
    keyframer = [
        pack(Id.KEYFRAMER_HEADER, {"name": "engine3d", "length": math.ceil(last)}),
        pack(Id.SEGMENT, (math.floor(first), math.ceil(last))),
        pack(Id.CURRENT_TIME, 0),
        *nodes.nodes(),
    ]
    return pack(
        Id.FILE, None, pack(Id.VERSION, _VERSION), pack(Id.SCENE, None, *scene), pack(Id.KEYFRAMER, None, *keyframer)
    )


def _background(background: Background, materials: MaterialWriter) -> list[bytes]:
    if background is None or isinstance(background, Environment):
        return []
    if isinstance(background, Texture):
        return [pack(Id.BITMAP, materials.file_of(background)), pack(Id.USE_BITMAP)]
    if isinstance(background, Gradient):
        colors = (pack(Id.FLOAT_COLOR, color) for color in (background.top, background.middle, background.bottom))
        return [pack(Id.GRADIENT, background.midpoint, *colors), pack(Id.USE_GRADIENT)]
    return [pack(Id.SOLID, None, pack(Id.FLOAT_COLOR, background)), pack(Id.USE_SOLID)]
