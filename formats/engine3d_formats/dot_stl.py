"""STL, through trimesh: bare triangles, Z up. Text and binary are read, and binary is written."""

import io
import re
import struct
from typing import Any

import numpy as np
from trimesh.exchange.stl import export_stl, load_stl_ascii, load_stl_binary

from engine3d import Mesh, TWorld
from engine3d.maths.welding import distinct_rows
from engine3d_formats.guard import lines_of, refusing
from engine3d_formats.losses import report_losses
from engine3d_formats.pieces import Piece
from engine3d_formats.source import Source
from engine3d_formats.table import Format
from engine3d_formats.target import Target
from engine3d_formats.trimesh_bridge.exporting import as_trimesh, flatten_near_origin

_HEADER = struct.Struct("<80xI")
_FACE_BYTES = 50
_VERTEX = re.compile(r"vertex(?:\s+[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?){3}", re.ASCII | re.IGNORECASE)


def read(source: Source) -> TWorld:
    """Read an STL file: an object for each solid."""
    data, world = source.path.read_bytes(), TWorld(name=source.path.stem)
    # A binary file may start with "solid" too, but then its count of faces has a zero byte.
    is_text = re.match(rb"\xff\xfe|\xfe\xff|(?i:(\xef\xbb\xbf)?\s*solid)", data) and (
        b"\0" not in data[80:84] or data[0] >= 0xFE
    )
    with refusing(source):
        solids = _text_solids(data, source) if is_text else [(source.path.stem, _binary_solid(data, source))]
        source.check_limit("objects", len(solids))
        source.check_limit("primitives", sum(len(solid.get("faces", ())) for _, solid in solids))
        for name, solid in solids:
            if "vertices" in solid:
                distinct, faces = distinct_rows(corners := solid["vertices"])
                world.add(Mesh(corners[distinct], faces.reshape(-1, 3)), name=name or source.path.stem)
    return world


def _binary_solid(data: bytes, source: Source) -> dict[str, Any]:
    if len(data) < _HEADER.size:
        raise source.error("is cut short, or not STL")
    (count,) = _HEADER.unpack_from(data)
    room = (len(data) - _HEADER.size) // _FACE_BYTES
    if room != count:
        raise source.error(f"counts {count:,} faces but holds {room:,}: it is cut short, or not STL", "byte 80")
    # The header is blanked, or trimesh would try to guess its encoding.
    solid: dict[str, Any] = load_stl_binary(
        io.BytesIO(_HEADER.pack(count) + data[_HEADER.size :][: count * _FACE_BYTES])
    )
    if count and (spare := solid["face_attributes"]["stl"]).min() < spare.max():
        source.report.count("skipped", "colours or attributes of faces", count)
    return solid


def _text_solids(data: bytes, source: Source) -> list[tuple[str, dict[str, Any]]]:
    """Give trimesh only the vertices, a solid at a time: it would pass over a cut solid, and misread some names."""
    solids: list[tuple[str, dict[str, Any]]] = []
    name: str | None = None
    body: list[str] = []
    for number, line in enumerate(lines_of(data, source), 1):
        keyword = line[:8].lower()
        if keyword.startswith("solid") and name is None:
            name, body = line[5:].strip(), []
        elif keyword == "endsolid" and name is not None:
            vertices = [each for each in body if each.startswith("vertex")]
            if len(vertices) != 3 * (facets := body.count("endfacet")):
                raise source.error(f"solid {name!r} has {facets} facets but {len(vertices)} vertices", f"line {number}")
            solid = load_stl_ascii(io.BytesIO("\n".join(["solid", *vertices, "endsolid"]).encode()))
            solids.append((name, solid))
            name = None
        elif keyword.startswith("vertex") and not _VERTEX.fullmatch(line):
            raise source.error(f"{line[:60]!r} must have three numbers", f"line {number}")
        elif name is not None:
            body.append(line.lower())
        elif line:
            raise source.error(f"{line[:40]!r} is outside any solid", f"line {number}")
    if name is not None:
        raise source.error(f"solid {name!r} has no endsolid: the file is cut short")
    return solids


def write(world: TWorld, target: Target) -> None:
    """Write all visible faces as one solid."""
    parts = [piece.points[piece.cells] for *_, piece in flatten_near_origin(world, target) if piece.corners == 3]
    corners = np.concatenate([np.empty((0, 3, 3)), *parts]).reshape(-1, 3)
    target.scratch.write_bytes(export_stl(as_trimesh(Piece(0, np.arange(len(corners)).reshape(-1, 3), corners))))
    report_losses(world, target.frame, target.report, kept=())


FORMAT = Format("STL", read, write)
