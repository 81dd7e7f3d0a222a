"""A world as OBJ statements."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from engine3d import TWorld
from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.welding import distinct_rows
from engine3d_formats.dot_obj.reading import WRITTEN_BY
from engine3d_formats.dot_obj.write_materials import write_library
from engine3d_formats.frames import Y_UP_FROM_Z_UP
from engine3d_formats.losses import report_losses
from engine3d_formats.names import Names
from engine3d_formats.pieces import Piece, flatten, unposed
from engine3d_formats.target import Target

_KEPT = {
    *("object names", "line segments", "bare points", "normals", "texture coordinates", "point colours"),
    *("colours", "opacity", "highlights", "highlight colours", "emissive colours", "textures", "texture wrap modes"),
    *("metal and roughness", "clearcoats", "sheen", "indices of refraction"),
    *("normal maps", "bump maps", "emissive maps", "metallic_roughness maps"),
}
_KEYWORDS = {1: "p", 2: "l", 3: "f"}
_ROWS_AT_ONCE = 50_000


def write(world: TWorld, target: Target) -> None:
    """Write all that is visible, with an MTL file and the textures beside it."""
    object_names, material_names = Names(_plain), Names(lambda name: _plain(name).replace(" ", "_"))
    shown = (material for obj in unposed(world, target.frame) for material in obj.slot_materials())
    materials = {material: material_names.give(material, material.name) for material in shown}
    counts: Counter[str] = Counter()
    with target.scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"{WRITTEN_BY}\n")
        if materials:
            file.write(f"mtllib {write_library(materials, target)}\n")
        last, cloud_normals = None, 0
        for obj, material, piece in flatten(world, target.frame, shaded=True):
            if obj is not last:
                file.write(f"o {object_names.give(last := obj, obj.name)}\n")
            file.write(f"usemtl {materials[material]}\n")
            file.writelines(_statements(piece.moved(Y_UP_FROM_Z_UP), counts))
            cloud_normals += piece.corners == 1 and piece.normals is not None
    # Points cannot name normals: readers pair them off with the vertices, if the file has as many of each.
    target.report.lost("normals of clouds", cloud_normals * (counts["vn"] != counts["v"]))
    target.report.count("changed to fit", "names", object_names.changed + material_names.changed)
    report_losses(world, target.frame, target.report, _KEPT)


def _plain(name: str) -> str:
    return "".join(letter if letter.isprintable() and letter not in "#\\" else "_" for letter in name)


def _statements(piece: Piece, counts: Counter[str]) -> Iterator[str]:
    """Yield a piece's vertices and cells. `counts` holds how many vertices of each kind the file has so far."""
    places = piece.points if piece.colors is None else np.column_stack([piece.points, piece.colors])
    lists = {
        "v": ("v %r %r %r" + " %.6g" * (places.shape[1] - 3), places),
        "vt": ("vt %.8g %.8g", piece.uvs if piece.corners > 1 else None),
        "vn": ("vn %.6g %.6g %.6g", piece.normals),
    }
    numbers = {}
    for keyword, (template, rows) in lists.items():
        if rows is not None:
            # Points that were split for a crease or a seam are one again, so that the surface stays closed.
            distinct, renumbered = distinct_rows(rows) if piece.corners > 1 else [np.arange(len(rows))] * 2
            yield from _rows(template, rows[distinct])
            numbers[keyword] = renumbered[piece.cells] + counts[keyword] + 1
            counts[keyword] += len(distinct)
    if piece.corners == 1:
        numbers = {"v": numbers["v"]}
    corner = "/".join("%d" if keyword in numbers else "" for keyword in lists).rstrip("/")
    cells = np.stack(list(numbers.values()), axis=-1).reshape(len(piece.cells), -1)
    yield from _rows(_KEYWORDS[piece.corners] + f" {corner}" * piece.corners, cells)


def _rows(template: str, rows: Floats | Ints) -> Iterator[str]:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        yield f"{template}\n" * len(some) % tuple(some.ravel().tolist())
