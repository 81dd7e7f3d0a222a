"""Runs of plain 3DFACE, LINE and polyface records, read as arrays. ezdxf gets one stand-in for each run, and all else.

This works round ezdxf, which takes over ten times as long. Whatever it might read in another way is not plain.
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

_SHORTEST_RUN = 4  # records; a run costs as much as two or three of them in ezdxf


class Look(NamedTuple):
    """The fields of an entity that decide its pen."""

    own: dict[str, Any]
    face: dict[str, Any] | None
    """For a face of a polyface, those of the face."""


class Shapes(NamedTuple):
    """A row for each 3DFACE, LINE and polyface, and for each face of the last."""

    corners: Floats
    """(n, 4, 3)."""
    sizes: Ints
    """How many of those count: none for a polyface itself."""
    hidden_sides: Bools
    looks: Ints


class Run(DXFGraphic):
    """Entities that follow each other in a block."""

    def __init__(self, shapes: Shapes, looks: list[Look]) -> None:
        super().__init__()
        self.shapes, self._looks = shapes, looks

    def count(self) -> int:
        """Return how many entities it has."""
        return sum(self._looks[look].face is None for look in self.shapes.looks.tolist())

    def looks(self) -> tuple[list[Look], Ints]:
        """Return the distinct looks of the shapes as they first come, and each shape's place among them."""
        used, firsts, place = np.unique(self.shapes.looks, return_index=True, return_inverse=True)
        order = firsts.argsort()
        return [self._looks[look] for look in used[order].tolist()], order.argsort()[place]


class Runs:
    """Takes the runs out of a text file with plain line ends."""

    def __init__(self) -> None:
        self._runs: dict[str, Shapes] = {}
        self._looks: list[tuple[list[int], list[int] | None]] = []

    def take(self, data: bytes, budget: Budget) -> tuple[bytes, bytes]:
        """Return what is left to ezdxf; and the tags of the runs' looks, which `put_into` needs as ezdxf reads them."""
        if not (records := _scanned(scanner := Scanner(data), budget)):
            return data, b""
        # An entity is a head record and those that follow it: a polyline's vertices and its SEQEND.
        before = np.append(Kind.OTHER, records.kinds[:-1])
        follows = (records.kinds >= Kind.VERTEX) & np.isin(before, (Kind.POLYLINE, Kind.VERTEX))
        head_of = np.maximum.accumulate(np.where(follows, 0, np.arange(len(follows))))
        sizes, hidden_sides, plain = _shapes(records, head_of)
        spans, in_runs = _spans(records, np.flatnonzero(~follows), plain, scanner)

        kept = np.flatnonzero(in_runs & ((sizes > 0) | ~follows))
        distinct, looks = _distinct_looks(records.looks[kept], np.searchsorted(kept, head_of[kept]))
        budget.take_runs(len(kept), len(distinct))
        self._looks = [
            (records.looks[head_of[row]].tolist(), records.looks[row].tolist() if follows[row] else None)
            for row in kept[distinct].tolist()
        ]
        shapes = Shapes(records.corners[kept], sizes[kept], hidden_sides[kept], looks)
        texts, pieces, done = list(scanner.texts), [], 0
        for (start, end), rows in zip(spans.tolist(), np.searchsorted(kept, spans).tolist(), strict=True):
            name = f"\r{start}"  # the stand-in's colour name: no text of the file has a CR
            self._runs[name] = Shapes._make(column[slice(*rows)] for column in shapes)
            count = np.count_nonzero(records.kinds[start:end] != Kind.SEQEND)
            stand_in = f"0\n3DFACE\n5\n{records.handles[start]:X}\n430\n{name}\n{RECORD_COUNT}\n{count}\n"
            pieces += [data[done : records.offsets[start]], stand_in.encode(), texts[records.owners[start]]]
            done = records.offsets[end]
        return b"".join([*pieces, data[done:]]), b"".join(texts)

    def put_into(self, drawing: Drawing, texts: Iterable[DXFTag]) -> None:
        """Put the runs in the places of their stand-ins."""
        tags = dict(enumerate(texts, 1))

        def fields(places: list[int]) -> dict[str, Any]:
            return {str(acdb_entity_group_codes[tags[place].code]): tags[place].value for place in places if place}

        looks = [Look(fields(own), None if face is None else fields(face)) for own, face in self._looks]
        for block in drawing.blocks if self._runs else ():
            for place, entity in enumerate(entities := block.entity_space.entities):
                if shapes := self._runs.get(vars(entity.dxf).get("color_name", "")):
                    entities[place] = Run(shapes, looks)
                    entities[place].dxf.handle = entity.dxf.handle


def _scanned(scanner: Scanner, budget: Budget) -> Records | None:
    blocks, count = [], 0
    for block in scanner:
        count += len(block.kinds)
        budget.check_room(scanned_records=count + len(scanner.texts))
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
    hidden_sides = flags[:, None] & np.array([1, 2, 4, 8], np.uint8) != 0
    hidden_sides[:, 2] = np.where(is_quad, hidden_sides[:, 2], hidden_sides[:, 3])

    in_polyface = ((kinds == Kind.POLYLINE) & (flags & POLYLINE_POLYFACE != 0))[head_of]
    is_vertex = in_polyface & (kinds == Kind.VERTEX)
    is_facet = is_vertex & (records.indices[:, 0] != 0) & (flags & VTX_3D_POLYGON_MESH_VERTEX == 0)
    faces, points = np.flatnonzero(is_facet), np.flatnonzero(is_vertex & ~is_facet)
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


def _spans(records: Records, heads: Ints, plain: Bools, scanner: Scanner) -> tuple[Ints, Bools]:
    """Return (r, 2) records with which runs start and before which they end, and whether each record is in one."""
    plain = np.logical_and.reduceat(plain, heads)
    plain &= records.kinds[np.append(heads[1:], 0) - 1] != Kind.VERTEX  # a polyface must have its SEQEND
    plain[-1] = False  # it may be cut short
    joined = np.diff(records.owners[heads]) == 0
    if scanner.is_sorted_by_handle:  # then nothing may come between the entities of a run
        ranks = _ranks(records.handles[heads], np.concatenate(scanner.sort_keys))
        plain, joined = plain & (ranks >= 0), joined & (np.diff(ranks) == 1)
    firsts = np.flatnonzero(np.append(True, ~(joined & plain[1:] & plain[:-1])))
    lengths = np.diff(starts := heads[firsts], append=len(records.kinds))
    is_run = plain[firsts] & (lengths >= _SHORTEST_RUN)
    return np.column_stack([starts, starts + lengths])[is_run], is_run.repeat(lengths)


def _distinct_looks(looks: Ints, head_of: Ints) -> tuple[Ints, Ints]:
    """Return `distinct_rows` for the looks of some shapes. That of a polyface's face includes the polyface's."""
    place, is_face = distinct_rows(looks)[1], head_of != np.arange(len(looks))
    return distinct_rows(np.column_stack([place[head_of], np.where(is_face, place, -1)]))


def _ranks(handles: Ints, keys: Ints) -> Ints:
    """Return each handle's place among all sort keys; or -1 if it is missing, or a sort table names it as well."""
    keys = np.sort(keys)
    first, end = (np.searchsorted(keys, handles, side) for side in ("left", "right"))
    return np.where((handles > 0) & (end == first + 1), first, -1)
