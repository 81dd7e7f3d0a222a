"""A world, as a whole 3DS file."""

import math

from construct import FormatFieldError

from engine3d import TRANSPARENT, Z_BUFFER, Gradient, Texture, TWorld
from engine3d.scene.background import Background
from engine3d_formats.dot_3ds.chunks import pack
from engine3d_formats.dot_3ds.conventions import FPS
from engine3d_formats.dot_3ds.layout import Id
from engine3d_formats.dot_3ds.write_materials import MaterialWriter
from engine3d_formats.dot_3ds.write_nodes import NodeWriter
from engine3d_formats.dot_3ds.write_tracks import LAST_FRAME
from engine3d_formats.report import Report
from engine3d_formats.target import Target

_VERSION = 3


def write(world: TWorld, target: Target) -> None:
    """Write all of a world that 3DS can hold, with its textures beside it, and report the rest."""
    try:
        data = _file(world, target)
    except (FormatFieldError, FloatingPointError, OverflowError):
        raise target.error("a number in this world is too large for the 32 bits that 3DS has for it") from None
    _report_losses(world, target.report)
    target.scratch.write_bytes(data)


def _file(world: TWorld, target: Target) -> bytes:
    materials = MaterialWriter(target)
    nodes = NodeWriter(world, target, materials)
    first, last = (min(max(frame, 0), LAST_FRAME) for frame in world.frame_range())
    scene = [
        pack(Id.MESH_VERSION, _VERSION),
        *materials.chunks,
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
    if background is None:
        return []
    if isinstance(background, Texture):
        return [pack(Id.BITMAP, materials.file_of(background)), pack(Id.USE_BITMAP)]
    if isinstance(background, Gradient):
        colors = (pack(Id.FLOAT_COLOR, color) for color in (background.top, background.middle, background.bottom))
        return [pack(Id.GRADIENT, background.midpoint, *colors), pack(Id.USE_GRADIENT)]
    return [pack(Id.SOLID, None, pack(Id.FLOAT_COLOR, background)), pack(Id.USE_SOLID)]


def _report_losses(world: TWorld, report: Report) -> None:
    meshes = [obj.mesh for obj in world.objects if obj.mesh is not None]
    report.lost("line segments", sum(len(mesh.segments) for mesh in meshes))
    report.lost("lone points", sum(len(mesh.points) for mesh in meshes if not len(mesh.faces) + len(mesh.segments)))
    report.lost("meshes' point colours", sum(mesh.colors is not None for mesh in meshes))
    report.lost("objects' attributes", sum(bool(obj.attributes & (Z_BUFFER | TRANSPARENT)) for obj in world.objects))
    report.lost("transparent background", world.background is None)
    report.lost("backdrop", getattr(world, "backdrop", None) is not None)
    report.lost("unit", world.unit is not None)
    report.lost("frame rate", world.fps != FPS and world.frame_range() != (0, 0))
