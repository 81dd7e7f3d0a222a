"""A world as a drawing: faces, fills, lines and points in world space, on a layer for each object's name."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from ezdxf.document import Drawing
from ezdxf.lldxf.const import DXF12, DXF2004, DXF2007, DXF2010, VALID_DXF_LINEWEIGHTS, acad_release_to_dxf_version

from engine3d import ANNOTATION, INK, PAPER, Material, T3DObject, TWorld, checks
from engine3d.maths.arrays import Floats, Ints, box_around
from engine3d_formats.dot_dxf.bulk_writing import Batch, Bulk
from engine3d_formats.dot_dxf.colors import (
    ALPHA_GIVEN,
    INK_INDEX,
    OPAQUE,
    THINNEST,
    WHITE,
    color_of,
    nearest_index,
    packed,
)
from engine3d_formats.dot_dxf.fill_writing import common_normal
from engine3d_formats.dot_dxf.units import METRES
from engine3d_formats.losses import report_losses
from engine3d_formats.names import Names
from engine3d_formats.pieces import Piece, flatten, rows_by_value, unposed, used_points
from engine3d_formats.report import Report
from engine3d_formats.target import Target

_VERSIONS = ("R12", "R2000", "R2004", "R2007", "R2010", "R2013", "R2018")
_CELLS_AT_ONCE = 100_000
_WHITE_INDEX = 255
_KEPT = {"line segments", "bare points", "colours", "hidden objects", "object names", "draw orders"}
_KEPT |= {"paper colours", "unlit materials"}  # what is lost of these is counted here
_nearest_index = lru_cache(maxsize=4096)(nearest_index)


def write(
    world: TWorld, target: Target, *, entity: str = "3dface", version: str = "R2010", binary: bool = False
) -> None:
    """Write faces as `entity` "3dface", "polyface" or "mesh", in a `version` from "R12" to "R2018"."""
    entity = checks.named("entity", checks.one_of("3dface", "polyface", "mesh"), str(entity).lower())
    version = checks.named("version", checks.one_of(*_VERSIONS), str(version).upper())
    binary = checks.named("binary", checks.flag, binary)
    drawing = Drawing.new(acad_release_to_dxf_version[version])
    if entity == "mesh" and drawing.dxfversion < DXF2010:
        raise target.error(f"MESH needs version R2010 or later, not {version}")
    unit = next((code for code, metres in METRES.items() if math.isclose(metres, world.unit or 0, rel_tol=1e-7)), 0)
    drawing.header["$INSUNITS"] = unit
    batches = list(_batches(world, target, drawing))
    _open_on(batches, drawing)
    if any(batch.kind == "WIPEOUT" for batch in batches):
        drawing.classes.add_class("WIPEOUT")
        drawing.set_wipeout_variables(frame=0)  # type: ignore[no-untyped-call]
    if entity == "mesh":
        for batch in batches:
            if batch.kind == "3DFACE":
                _add_mesh(batch, drawing)
        batches = [batch for batch in batches if batch.kind != "3DFACE"]
    drawing.modelspace().entity_space.add(Bulk(drawing, batches, polyface=entity == "polyface"))
    drawing.saveas(target.scratch, fmt="bin" if binary else "asc")

    kept = _KEPT | ({"opacity"} if drawing.dxfversion >= DXF2004 else set())
    if drawing.dxfversion > DXF12:
        kept |= {"line widths", "unit"} if unit else {"line widths"}
    report_losses(world, target.frame, target.report, kept)


def _batches(world: TWorld, target: Target, drawing: Drawing) -> Iterator[Batch]:
    """Yield the world's pieces by colour, from the bottom of the draw order up, and add their layers to the drawing."""
    names, shown, defined = _layer_names(drawing.dxfversion), unposed(world, target.frame), set()
    pieces = list(flatten(world, target.frame, hidden=True))
    layers = {obj: names.give((obj.name, obj in shown), obj.name) for obj, _, _ in pieces}
    for obj, material, piece in sorted(pieces, key=lambda each: _place_in_order(*each[1:])):
        kind, normal = _entity_for(obj, material, piece)
        target.report.lost("unlit materials", kind == "3DFACE" and material.unlit)
        if material.color is PAPER and (kind != "WIPEOUT" or drawing.dxfversion == DXF12):
            target.report.lost("paper colours")
            if kind == "WIPEOUT":  # as a white fill, it would be a blot on a dark ground
                continue
        style = {"layer": (layer := layers[obj])} | _style_of(material, piece, drawing.dxfversion, target.report)
        for color, rows in rows_by_value(_cell_colors(piece, material)):
            paint = _color_fields(color, material.color is INK, drawing.dxfversion, target.report)
            if layer not in defined:
                defined.add(layer)
                entry = drawing.layers.get(layer) if layer in drawing.layers else drawing.layers.add(layer)
                entry.dxf.update(paint | {"name": layer, "color": paint["color"] * (1 if obj in shown else -1)})
            some = piece.rows(rows)
            yield Batch(kind, style | paint, some.points, some.cells, normal, some.hidden_edges)
    target.report.count("changed to fit", "layer names", names.changed)


def _place_in_order(material: Material, piece: Piece) -> tuple[int, bool]:
    """At one draw order, lines show on fills."""
    return material.draw_order, not (piece.corners == 3 and (material.unlit or material.color is PAPER))


def _entity_for(obj: T3DObject, material: Material, piece: Piece) -> tuple[str, Floats | None]:
    """Return a kind of entity and, for fills that lie in one plane, its normal. An annotation may have many planes.

    Only a drawing's fills become SOLIDs, since many programs that read models know no such entity.
    """
    if piece.corners < 3:
        return "LINE" if piece.corners == 2 else "POINT", None
    is_fill = material.unlit and (material.draw_order > 0 or ANNOTATION in obj.attributes)
    if not (is_fill or material.color is PAPER) or material.texture is not None:
        return "3DFACE", None
    if (normal := common_normal(piece.points, piece.cells)) is None and ANNOTATION not in obj.attributes:
        return "3DFACE", None
    return "WIPEOUT" if material.color is PAPER else "SOLID", normal


def _style_of(material: Material, piece: Piece, version: str, report: Report) -> dict[str, str | int]:
    """Return the transparency and the line weight, as far as the version has them."""
    style: dict[str, str | int] = {}
    if material.opacity < 1 and version >= DXF2004:
        style["transparency"] = ALPHA_GIVEN | round(material.opacity * OPAQUE)
    if material.line_width != 1 and piece.corners < 3 and version > DXF12:
        wanted = material.line_width * THINNEST
        style["lineweight"] = min(VALID_DXF_LINEWEIGHTS, key=lambda weight: abs(weight - wanted))
        report.lost("line widths above the heaviest weight", round(wanted) > max(VALID_DXF_LINEWEIGHTS))
    return style


def _color_fields(color: int, is_ink: bool, version: str, report: Report) -> dict[str, int]:
    """Ink is colour 7 alone. Without true colours, white needs the palette's other white, or it would be ink."""
    if is_ink and color == WHITE:
        return {"color": INK_INDEX}
    if version >= DXF2004:
        return {"color": _nearest_index(color), "true_color": color}
    index = _WHITE_INDEX if _nearest_index(color) == INK_INDEX else _nearest_index(color)
    report.lost("exact colours", color_of(index) != color)
    return {"color": index}


def _cell_colors(piece: Piece, material: Material) -> Ints:
    """Return each cell's mean colour, as 0xRRGGBB."""
    colors = piece.plain_colors(material)
    blocks = np.array_split(piece.cells, 1 + len(piece.cells) // _CELLS_AT_ONCE)
    return np.concatenate([packed(colors[cells].mean(axis=1)) for cells in blocks])


def _layer_names(version: str) -> Names:
    if version == DXF12:
        return Names(lambda name: re.sub(r"[^A-Za-z0-9$_-]", "_", name), longest=31)
    # Before R2007, letters outside the code page are escapes of four hex digits.
    last = "\U0010ffff" if version >= DXF2007 else "\uffff"
    return Names(
        lambda name: "".join(
            letter if letter.isprintable() and letter <= last and letter not in '<>/\\":;?*|,=`' else "_"
            for letter in name
        )
    )


def _open_on(batches: list[Batch], drawing: Drawing) -> None:
    """Set the extents and the first view, so that a CAD program opens on the model."""
    if batches:
        boxes = {id(batch.points): batch.points for batch in batches}.values()
        low, high = box_around(np.concatenate([box_around(points) for points in boxes]))
        drawing.modelspace().reset_extents(low.tolist(), high.tolist())
        drawing.set_modelspace_vport(math.dist(low, high) or 1, ((low + high) / 2)[:2].tolist())


def _add_mesh(batch: Batch, drawing: Drawing) -> None:
    used, faces = used_points(batch.cells)
    mesh = drawing.modelspace().add_mesh(batch.look)
    mesh.vertices, mesh.faces = batch.points[used].tolist(), faces.tolist()
