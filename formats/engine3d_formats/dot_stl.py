"""STL: bare triangles, Z up. Text and binary are read, and binary is written."""

import re

import numpy as np

from engine3d import ANNOTATION, Mesh, TWorld, checks
from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.welding import distinct_rows
from engine3d_formats.guard import checked_name, refusing
from engine3d_formats.limits import memory_for
from engine3d_formats.losses import report_losses
from engine3d_formats.mending import sound_mesh, unless_all_dropped
from engine3d_formats.orientation import inward_faces
from engine3d_formats.pieces import Piece, flatten_near_origin, joined, unposed
from engine3d_formats.polygons import faces_of
from engine3d_formats.source import Source
from engine3d_formats.table import Format
from engine3d_formats.target import Target
from engine3d_formats.text import Statements, numbers

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_FACETS_AT_ONCE = 1 << 16
_BYTES_PER_BYTE = 3  # the memory that parsing takes, against the file's size
_TEXT = re.compile(rb"\xff\xfe|\xfe\xff|(\xef\xbb\xbf)?\s*(#.*\n\s*)*solid", re.IGNORECASE)
_PARSERS = {"vertex": numbers} | dict.fromkeys(["facet", "outer", "endloop", "endfacet"])


def read(source: Source) -> TWorld:
    """Read an STL file: an object for each solid."""
    source.check_limit("memory", _BYTES_PER_BYTE * source.path.stat().st_size)
    data, world = source.path.read_bytes(), TWorld(name=source.path.stem)
    count = int.from_bytes(data[80:_HEADER_BYTES], "little")
    # A binary file may start with "solid" too. Then its size fits its count, or that has a zero byte, as no text has.
    is_binary = len(data) == _HEADER_BYTES + count * _FACET.itemsize or (b"\0" in data[80:84] and data[0] < 0xFE)
    with refusing(source):
        solids = _text(data, source) if _TEXT.match(data) and not is_binary else [("", _binary(data, count, source))]
        for name, piece in solids:
            if mesh := sound_mesh([piece], source.report):
                world.add(mesh, name=name or source.path.stem)
    return unless_all_dropped(world, source)


def _welded(triangles: Floats, source: Source) -> Piece:
    """Return (n, 3, 3) triangles as faces with one point for all the corners that are exactly the same."""
    # Block by block first, which leaves a sixth of the corners of most files for the step that needs much memory.
    count = 1 + len(triangles) // _FACETS_AT_ONCE
    blocks = [_distinct(some.reshape(-1, 3)) for some in np.array_split(triangles, count)]
    starts = np.cumsum([0, *(len(points) for points, _ in blocks)])
    source.check_limit("memory", memory_for(primitives=len(triangles), points=int(starts[-1])))
    points, places = _distinct(np.concatenate([points for points, _ in blocks]))
    faces = np.concatenate([places[start:][own] for start, (_, own) in zip(starts, blocks, strict=False)])
    return Piece(0, faces.reshape(-1, 3), points)


def _distinct(points: Floats) -> tuple[Floats, Ints]:
    firsts, places = distinct_rows(points)
    return points[firsts], places.astype(np.int32)


def _binary(data: bytes, count: int, source: Source) -> Piece:
    room, odd = divmod(len(data) - _HEADER_BYTES, _FACET.itemsize)
    if room < 0:
        raise source.error("is cut short, or not STL")
    if room < count:
        raise source.error(f"counts {count:,} faces but holds {room:,}: it is cut short, or not STL", "byte 80")
    facets = np.frombuffer(data, _FACET, room, _HEADER_BYTES)
    if spare := len(data[_HEADER_BYTES + count * _FACET.itemsize :].rstrip(b"\0\r\n \x1a")):
        lengths = np.linalg.norm(facets["normal"][count:], axis=1)
        if not odd and ((np.abs(lengths - 1) < 0.01) | ~facets["normal"][count:].any(axis=1)).all():
            source.report.note(f"counts {count:,} faces but holds {room:,}, and all of those were read")
            count = room
        else:
            source.report.count("skipped", "bytes after the last face", spare)
    source.check_limit("primitives", count)
    piece = _welded(facets["corners"][:count], source)
    colors = _colors(data[:80], facets["attribute"][:count], source)
    return piece if colors is None else piece.split(colors=np.repeat(colors, 3, axis=0))


def _colors(header: bytes, attributes: Ints, source: Source) -> Floats | None:
    """Return the facets' colours. Two customs put 5 bits of each into the attribute, and differ on the rest."""
    own = (attributes >= 0x8000)[:, None]
    if whole := re.search(rb"(?s)COLOR=(...)", header):  # Magics: red is lowest, and the top bit asks for this colour
        custom, shifts, own, others = "Magics", [0, 5, 10], ~own, np.frombuffer(whole[1], np.uint8) / 255
    elif own.any():  # VisCAM and SolidView: blue is lowest, and the top bit marks a colour
        custom, shifts, others = "VisCAM", [10, 5, 0], np.ones(3)
    else:
        if (attributes != attributes[:1]).any():
            source.report.count("skipped", "attributes of faces", len(attributes))
        return None
    source.report.note(f"colours, which STL does not define, were read as {custom} writes them")
    return np.where(own & attributes.any(), (attributes[:, None] >> shifts & 31) / 31, others).astype(np.float32)


def _text(data: bytes, source: Source) -> list[tuple[str, Piece]]:
    if re.search(rb"(?i)facet normal[^\r\n]*\svertex", data[:999]):  # some programs put many statements on a line
        data = re.sub(rb"(?i)[ \t](?=(vertex|facet|endloop|endfacet|endsolid)\b)", b"\n", data)
    statements = Statements(data, _PARSERS, source)
    names: dict[int, str] = {}
    ended_at = 0
    for number, line in statements.others:
        if line[:5].lower() == "solid":
            names[number] = checked_name(line[5:].strip(), source)
        elif re.match(r"(?i)end[\s_]*solid", line):
            ended_at = number
        elif not re.match(r"(?i)end[\s_]*(loop|facet)|outer_?loop", line):
            source.report.count("skipped", "lines that are not STL")
    lines, rows = statements.lines["vertex"], statements.rows.pop("vertex")
    if not names:
        raise source.error("has no solid: it is not STL")
    if ended_at < max([*names, *lines[-1:]]):
        raise source.error(f"solid {names[max(names)]!r} has no endsolid: the file is cut short")
    source.check_limit("objects", len(names))
    corners = rows.table(0, 0, 0)
    corners[rows.sizes != 3] = np.nan
    # A facet is the vertices between two of these statements, however many there are.
    is_first = np.zeros(len(lines) + 1, bool)
    for marks in (statements.lines["facet"], statements.lines["endloop"], [0, *names, ended_at]):
        is_first[np.searchsorted(lines, marks)] = True
    sizes = np.diff(np.flatnonzero(is_first))
    empty = np.zeros(max(len(statements.lines["facet"]) - len(sizes), 0), int)
    triangles, _ = faces_of(corners, np.arange(len(corners)), np.append(sizes, empty), source)
    solids = np.split(triangles, np.searchsorted(lines[triangles[:, 0]], list(names)[1:]))
    return [(name, _welded(corners[solid], source)) for name, solid in zip(names.values(), solids, strict=True)]


def write(world: TWorld, target: Target, *, annotations: bool = False) -> None:
    """Write all visible faces as one solid. Closed surfaces are made to face outwards, which printers go by.

    Text and the like would spoil a solid, so objects with the attribute `ANNOTATION` are written only if asked for.
    """
    annotations = checks.named("annotations", checks.flag, annotations)
    left_out = {obj for obj in unposed(world, target.frame) if ANNOTATION in obj.attributes and not annotations}
    pieces = flatten_near_origin(world, target)
    parts = [(id(obj), piece) for obj, _, piece in pieces if piece.corners == 3 and obj not in left_out]
    owners = np.array([owner for owner, _ in parts], np.int64).repeat([len(piece.points) for _, piece in parts])
    mesh = joined([Piece(0, piece.cells, piece.points) for _, piece in parts]) if parts else Mesh([])
    del parts
    inward = inward_faces(mesh.points, mesh.faces, owners)
    faces = np.where(inward[:, None], mesh.faces[:, ::-1], mesh.faces)
    target.report.count("turned to face outwards", "faces of closed surfaces", int(inward.sum()))
    with target.scratch.open("wb") as file:
        file.write(b"Written by engine3d".ljust(80) + len(faces).to_bytes(4, "little"))
        for start in range(0, len(faces), _FACETS_AT_ONCE):
            corners = mesh.points[faces[start : start + _FACETS_AT_ONCE]]
            facets = np.zeros(len(corners), _FACET)
            facets["corners"] = corners
            facets["normal"] = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
            file.write(facets.tobytes())
    if left_out:
        target.report.note(f"annotations were left out ({len(left_out)}); -O annotations (annotations=True) keeps them")
    report_losses(world, target.frame, target.report, (), left_out)


FORMAT = Format("STL", read, write, plots=False)
