"""Runs of plain 3DFACE, LINE and polyface records, read as arrays. ezdxf gets one stand-in for each run, and all else.

This works round ezdxf, which takes ten times as long. Whatever might be read differently is not plain, and is left to it.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from ezdxf.document import Drawing
from ezdxf.entities.dxfgfx import DXFGraphic, acdb_entity_group_codes
from ezdxf.lldxf.const import POLYLINE_POLYFACE, VTX_3D_POLYGON_MESH_VERTEX
from ezdxf.lldxf.types import DXFTag

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.welding import distinct_rows
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.bulk_records import Kind, Records, Scanner
from engine3d_formats.dot_dxf.structure import RECORD_COUNT

SHORTEST_RUN = 4  # records; fewer are as quick through ezdxf
_Fields = dict[str, Any]


class Shapes(NamedTuple):
    """A row for each 3DFACE, LINE and polyface, and for each face of the last."""

    corners: Floats
    """(n, 4, 3)."""
    sizes: Ints
    """How many of those count: none for a polyface itself."""
    hidden_sides: Bools
    looks: Ints
    """(n, 2): the entity's own, and that of a polyface's face or else -1."""


class Run(DXFGraphic):
    """Entities that follow each other in a block."""

    def __init__(self, shapes: Shapes, looks: list[_Fields]) -> None:
        super().__init__()
        self.shapes, self._looks = shapes, looks

    def count(self) -> int:
        """Return how many entities it has."""
        return int((self.shapes.looks[:, 1] < 0).sum())

    def looks(self) -> tuple[list[tuple[_Fields, _Fields | None]], Ints]:
        """Return the distinct looks of the shapes as they first come, and each shape's place among them."""
        distinct, place = distinct_rows(self.shapes.looks)
        pairs = self.shapes.looks[distinct].tolist()
        return [(self._looks[own], self._looks[face] if face >= 0 else None) for own, face in pairs], place


class Runs:
    """Takes the runs out of a text file with plain line ends."""

    def __init__(self) -> None:
        self._runs: dict[str, Shapes] = {}
        self._looks: Ints = np.zeros((0, 0), int)

    def put_into(self, drawing: Drawing, texts: Iterable[DXFTag]) -> None:
        """Put the runs in the places of their stand-ins."""
        fields = [None, *((acdb_entity_group_codes.get(tag.code), tag.value) for tag in texts)]
        looks: list[Any] = [dict(filter(None, map(fields.__getitem__, look))) for look in self._looks.tolist()]
        for block in drawing.blocks if self._runs else ():
            for place, entity in enumerate(entities := block.entity_space.entities):
                if shapes := self._runs.get(vars(entity.dxf).get("color_name", "")):
                    entities[place] = Run(shapes, looks)
                    entities[place].dxf.handle = entity.dxf.handle

    def take(self, data: bytes, budget: Budget) -> tuple[bytes, bytes]:
        """Return what is left to ezdxf; and the tags of the runs' looks, which `put_into` needs as ezdxf reads them."""
        if not (records := _scanned(scanner := Scanner(data), budget)):
            return data, b""
        kinds, rows = records.kinds, np.arange(len(records.kinds))
        follows = (kinds >= Kind.VERTEX) & np.isin(np.append(0, kinds[:-1]), (Kind.POLYLINE, Kind.VERTEX))
        head_of = np.maximum.accumulate(np.where(follows, 0, rows))
        sizes, hidden_sides, plain = _shapes(records, head_of)
        heads = np.flatnonzero(~follows)
        plain, owners = np.logical_and.reduceat(plain, heads), records.owners[heads]
        joined = owners[1:] == owners[:-1]
        if scanner.is_sorted_by_handle:
            ranks = _ranks(records.handles[heads], np.concatenate(scanner.sort_keys))
            plain, joined = plain & (ranks >= 0), joined & (np.diff(ranks) == 1)
        plain[-1] = False  # it may be cut short
        firsts = np.flatnonzero(np.append(True, ~(joined & plain[1:] & plain[:-1])))
        lengths = np.diff(bounds := heads[firsts], append=len(rows))
        is_run = plain[firsts] & (lengths >= SHORTEST_RUN)

        kept = np.flatnonzero(is_run.repeat(lengths) & ((sizes > 0) | ~follows))
        budget.take(rows=len(kept))
        distinct, place = distinct_rows(records.looks[kept])
        self._looks, look_of = records.looks[kept[distinct]], np.zeros(len(rows), np.int32)
        look_of[kept] = place
        looks = np.column_stack([look_of[head_of[kept]], np.where(follows[kept], look_of[kept], -1)])
        shapes = Shapes(records.corners[kept], sizes[kept], hidden_sides[kept], looks)

        texts, pieces, done = list(scanner.texts), [], 0
        for start, length in zip(bounds[is_run].tolist(), lengths[is_run].tolist(), strict=True):
            name, own = f"\r{start}", slice(*np.searchsorted(kept, (start, start + length)))  # no file's text has a CR
            self._runs[name] = Shapes._make(column[own] for column in shapes)
            count = np.count_nonzero(kinds[start : start + length] != Kind.SEQEND)
            stand_in = f"0\n3DFACE\n5\n{records.handles[start]:X}\n430\n{name}\n{RECORD_COUNT}\n{count}\n"
            pieces += [data[done : records.offsets[start]], stand_in.encode(), texts[records.owners[start]]]
            done = records.offsets[start + length]
        return b"".join([*pieces, data[done:]]), b"".join(texts)


def _scanned(scanner: Scanner, budget: Budget) -> Records | None:
    blocks, count = [], 0
    for block in scanner:
        budget.check_scan(count := count + len(block.kinds))
        blocks.append(block)
    return Records._make(map(np.concatenate, zip(*blocks, strict=True))) if blocks else None


def _shapes(records: Records, head_of: Ints) -> tuple[Ints, Bools, Bools]:
    """Return each record's number of corners, its hidden sides, and whether it is sound, as `surfaces` has them.

    The faces of polyfaces get their corners here.
    """
    kinds, corners, flags = records.kinds, records.corners, records.flags
    given = ~np.isnan(corners[:, :, 0])
    is_face, is_line = (kinds == Kind.FACE) & given[:, :3].all(axis=1), (kinds == Kind.LINE) & given[:, :2].all(axis=1)
    is_quad = given[:, 3] & (corners[:, 3] != corners[:, 2]).any(axis=1)
    sizes = (2 * is_line + is_face * (3 + is_quad)).astype(np.int8)
    hidden_sides = flags[:, None] & np.uint8([1, 2, 4, 8]) != 0
    hidden_sides[:, 2] = np.where(is_quad, hidden_sides[:, 2], hidden_sides[:, 3])

    in_polyface = ((kinds == Kind.POLYLINE) & (flags & POLYLINE_POLYFACE != 0))[head_of]
    is_vertex = in_polyface & (kinds == Kind.VERTEX)
    is_side = is_vertex & (records.indices[:, 0] != 0) & (flags & VTX_3D_POLYGON_MESH_VERTEX == 0)
    faces, points = np.flatnonzero(is_side), np.flatnonzero(is_vertex & ~is_side)
    sound = is_face | is_line | (np.bincount(head_of[faces], minlength=len(kinds)) > 0)[head_of]
    sound[points] &= given[points, 0]
    counts, numbers = np.bincount(head_of[points], minlength=len(kinds)), records.indices[faces]
    used = np.logical_and.accumulate(numbers != 0, axis=1)
    sizes[faces], hidden_sides[faces], numbers = used.sum(axis=1), numbers < 0, np.abs(numbers) * used
    sound[faces] = used[:, 1] & (numbers.max(axis=1) <= counts[head_of[faces]])
    if len(points):
        first_points = (np.cumsum(counts) - counts)[head_of[faces], None]
        corners[faces] = corners[points, 0].take(first_points + numbers - 1, axis=0, mode="clip")
    return sizes, hidden_sides, sound & records.plain


def _ranks(handles: Ints, keys: Ints) -> Ints:
    """Return each handle's place among all sort keys; or -1 if it is missing, or a sort table names it as well."""
    keys = np.sort(keys)
    first, end = (np.searchsorted(keys, handles, side) for side in ("left", "right"))
    return np.where((handles > 0) & (end == first + 1), first, -1)
