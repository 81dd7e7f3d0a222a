"""A world as a drawing: faces and lines in world space, on a layer for each object's name."""

import math
import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from ezdxf.document import Drawing
from ezdxf.lldxf.const import DXF12, DXF2004, DXF2007, DXF2010, acad_release_to_dxf_version

from engine3d import Material, TWorld, checks
from engine3d.maths.arrays import Ints, box_around
from engine3d_formats.dot_dxf.bulk import Batch, Bulk
from engine3d_formats.dot_dxf.colors import ALPHA_GIVEN, OPAQUE, WHITE, nearest_index, packed, paint_of
from engine3d_formats.dot_dxf.units import METRES
from engine3d_formats.losses import report_losses
from engine3d_formats.names import Names
from engine3d_formats.pieces import Piece, flatten, rows_by_value, unposed, used_points
from engine3d_formats.target import Target

_VERSIONS = ("R12", "R2000", "R2004", "R2007", "R2010", "R2013", "R2018")
_CELLS_AT_ONCE = 100_000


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
    if entity == "mesh":
        for batch in batches:
            if batch.cells.shape[1] == 3:
                _add_mesh(batch, drawing)
        batches = [batch for batch in batches if batch.cells.shape[1] == 2]
    drawing.modelspace().entity_space.add(Bulk(drawing, batches, polyface=entity == "polyface"))
    drawing.saveas(target.scratch, fmt="bin" if binary else "asc")

    kept = {"line segments", "colours", "hidden objects", "object names"}
    kept |= {"opacity"} if drawing.dxfversion >= DXF2004 else set()
    report_losses(
        world, target.frame, target.report, kept | ({"unit"} if unit and drawing.dxfversion > DXF12 else set())
    )


def _batches(world: TWorld, target: Target, drawing: Drawing) -> Iterator[Batch]:
    """Yield the world's faces and segments by object and colour, and add their layers to the drawing."""
    names, index_of, defined = _layer_names(drawing.dxfversion), cache(nearest_index), set()
    shown = unposed(world, target.frame)
    for obj, material, piece in flatten(world, target.frame, hidden=True):
        if piece.corners == 1:
            continue
        layer = names.give((obj.name, obj in shown), obj.name)
        for color, rows in rows_by_value(_cell_colors(piece, material)):
            look: dict[str, str | int] = {"layer": layer, "color": index_of(color)}
            if drawing.dxfversion >= DXF2004:
                look["true_color"] = color
                if material.opacity < 1:
                    look["transparency"] = ALPHA_GIVEN | round(material.opacity * OPAQUE)
            elif paint_of(look).color & WHITE != color:
                target.report.lost("exact colours")
            if layer not in defined:
                defined.add(layer)
                entry = drawing.layers.get(layer) if layer in drawing.layers else drawing.layers.add(layer)
                entry.dxf.name, entry.dxf.color = layer, index_of(color) * (1 if obj in shown else -1)
                if "true_color" in look:
                    entry.dxf.true_color = color
            yield Batch(look, piece.points, piece.cells[rows])
    target.report.count("changed to fit", "layer names", names.changed)


def _cell_colors(piece: Piece, material: Material) -> Ints:
    """Return each face's or segment's mean colour, as 0xRRGGBB."""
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
