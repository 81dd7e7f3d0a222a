"""A geometry's primitives as pieces. Each corner has an index for every input: position, normal, UV and colour."""

from collections.abc import Iterator, Mapping
from functools import cache
from xml.etree.ElementTree import Element

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, ranges
from engine3d_formats.dot_dae.document import Document
from engine3d_formats.indices import as_indices, rows_at
from engine3d_formats.limits import memory_for
from engine3d_formats.mending import mended, sound_rows
from engine3d_formats.pieces import Piece
from engine3d_formats.polygons import diagonals, ear_clip, faces_of, strip_faces
from engine3d_formats.shading import fractions

_PRIMITIVES = ("triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips")
_FIELDS = {"NORMAL": ("normals", 3), "TEXCOORD": ("uvs", 2), "COLOR": ("colors", 3)}


def primitives_of(geometry: Element) -> list[Element]:
    """Return a geometry's lists of faces and of lines. Each has one material."""
    return [each for each in geometry.iterfind("mesh/*") if each.tag in _PRIMITIVES]


class Geometries:
    """Reads geometries, and each source of numbers only once."""

    def __init__(self, document: Document) -> None:
        self._document, self._source = document, document.source
        self._rows = cache(self._read_rows)
        self._primitives = self._points = 0

    def pieces(self, geometry: Element, slots: Mapping[str, int], uv_sets: Mapping[str, str | None]) -> Iterator[Piece]:
        """Yield a geometry's pieces, given the slot and the set of UVs for each of its material symbols."""
        for shape in geometry:
            self._document.skipped(f"<{shape.tag[:40]}> geometry", shape.tag not in ("mesh", "asset", "extra"))
        own = {each.get("id"): each for each in geometry.iter() if each.tag in ("source", "float_array")}
        shared = geometry.findall("mesh/vertices/input")
        for primitive in primitives_of(geometry):
            symbol = primitive.get("material", "")
            if piece := self._piece(primitive, shared, own, slots[symbol], uv_sets[symbol]):
                self._primitives, self._points = self._primitives + len(piece.cells), self._points + len(piece.points)
                self._source.check_limit("memory", memory_for(primitives=self._primitives, points=self._points))
                yield piece

    def _piece(
        self,
        primitive: Element,
        shared: list[Element],
        own: Mapping[str | None, Element],
        slot: int,
        uv_set: str | None,
    ) -> Piece | None:
        document, report = self._document, self._source.report
        offsets = {each: document.whole_number(each, "offset", 0) for each in primitive.iterfind("input")}
        stride = max(offsets.values(), default=0) + 1
        offsets |= dict.fromkeys(
            shared, next((at for each, at in offsets.items() if each.get("semantic") == "VERTEX"), 0)
        )
        inputs: dict[str, tuple[Floats, int]] = {}
        for each in sorted(offsets, key=lambda each: each.get("set", "") != uv_set):
            wanted = (semantic := each.get("semantic", "")) in (*_FIELDS, "POSITION") and semantic not in inputs
            if wanted and (rows := self._linked_rows(each, own)) is not None:
                inputs[semantic] = rows, offsets[each]
        points, offset = inputs.pop("POSITION", (np.empty((0, 3)), 0))
        if points.shape[1] < 3:
            raise self._source.error("a mesh's positions have fewer than three coordinates")
        lists = [self._corners(each, stride) for each in primitive.iter() if each.tag in ("p", "h")]
        if not sum(map(len, lists)):
            return None
        corners = np.concatenate(lists)
        sizes, hidden = np.array(list(map(len, lists))), None
        if primitive.tag in ("polylist", "polygons"):
            cells, hidden = self._triangulated(primitive, sizes, points[:, :3], corners[:, offset])
        else:
            cells = self._cells(primitive.tag, sizes, len(corners))
        whole = Piece(slot, corners[cells, offset], points[:, :3], hidden_edges=hidden)
        if not len(cells := cells[sound := sound_rows(whole.points, whole.cells, report)]):
            return None
        piece, arrays = whole.part(sound, slot), {}
        for semantic, (rows, at) in inputs.items():
            field, width = _FIELDS[semantic]
            if rows.shape[1] >= width and len(rows):
                arrays[field] = rows_at(rows[:, :width], corners[cells.ravel(), at])
            if field == "colors" and field in arrays:
                arrays[field] = fractions(arrays[field], report)
                alphas = fractions(rows[:, :4])[:, 3:]
                if (alphas < 1).any() and (alphas > 0).any():  # nothing but zeros is mere padding
                    arrays["alphas"] = rows_at(alphas, corners[cells.ravel(), at])[:, 0]
        return mended(piece.split(**arrays) if arrays else piece, report)

    def _corners(self, indices: Element, stride: int) -> Ints:
        values = as_indices(self._document.numbers(indices))
        if len(values) % stride:
            raise self._source.error(f"a <{indices.tag}> has {len(values)} indices, though each corner takes {stride}")
        return values.reshape(-1, stride)

    def _cells(self, kind: str, sizes: Ints, count: int) -> Ints:
        """Return triangles or segments as rows of so many corners, which come in lists of these sizes."""
        starts = np.cumsum(sizes) - sizes
        if kind in ("triangles", "lines"):
            width = 3 if kind == "triangles" else 2
            if count % width:
                raise self._source.error(f"a <{kind}> has {count} corners, which is no multiple of {width}")
            return np.arange(count).reshape(-1, width)
        if kind == "linestrips":
            return ranges(starts, (sizes - 1).clip(0))[:, None] + np.arange(2)
        if kind == "tristrips":
            return strip_faces(np.insert(np.arange(count), starts[1:], -1))
        counts = (sizes - 2).clip(0)  # of fans
        return np.column_stack([starts.repeat(counts), ranges(starts, counts)[:, None] + np.arange(1, 3)])

    def _triangulated(
        self, primitive: Element, sizes: Ints, points: Floats, corners: Ints
    ) -> tuple[Ints, Bools | None]:
        """Return the same for polygons, and their hidden edges."""
        if primitive.tag == "polylist":
            sizes = as_indices(self._document.numbers(primitive.find("vcount"))).astype(np.intp)
            if sizes.min(initial=0) < 0 or sizes.sum() != len(corners):
                raise self._source.error(f"a <polylist> counts {sizes.sum()} corners, but has {len(corners)}")
        if not len(points):
            points = np.full((1, 3), np.nan)
        if primitive.find("ph/h") is None:
            triangles, _ = faces_of(points, corners, sizes, self._source)
            return triangles, diagonals(triangles, sizes)
        return self._around_holes(primitive, sizes, rows_at(points, corners, np.float64)), None

    def _around_holes(self, polygons: Element, sizes: Ints, corners: Floats) -> Ints:
        """Return the triangles of polygons in which each outline, <p>, is followed by its holes, <h>."""
        outlines = np.flatnonzero([each.tag == "p" for each in polygons.iter() if each.tag in ("p", "h")])
        triangles: list[Ints] = [np.empty((0, 3), np.intp)]
        start = 0
        for ring_sizes in np.split(sizes, outlines[1:]):
            rings = corners[start : start + ring_sizes.sum()]
            if ring_sizes.min() > 2 and np.isfinite(rings).all():
                triangles.append(start + ear_clip(np.split(rings, np.cumsum(ring_sizes)[:-1])))
            else:
                self._source.report.count("dropped", "polygons with a corner that is missing or not finite")
            start += len(rings)
        return np.concatenate(triangles)

    def _linked_rows(self, link: Element, own: Mapping[str | None, Element]) -> Floats | None:
        """Return the rows that an <input> names. Exporters repeat ids in each geometry, so its own come first."""
        source = own.get(link.get("source", "").removeprefix("#"))
        source = self._document.follow(link.get("source"), "source") if source is None else source
        return None if source is None else self._rows(source)

    def _read_rows(self, source: Element) -> Floats:
        document = self._document
        accessor = next(source.iterfind("technique_common/accessor"), Element("accessor", stride="3"))
        array = next(source.iter("float_array"), None)
        values = document.numbers(document.follow(accessor.get("source"), "float_array") if array is None else array)
        values = values[document.whole_number(accessor, "offset", 0) :]
        stride = min(document.whole_number(accessor, "stride", len(accessor)) or 1, max(len(values), 3))
        rows = values[: len(values) // stride * stride].reshape(-1, stride)
        named = [column for column, param in enumerate(accessor[:stride]) if param.get("name")]
        return rows[:, named] if 0 < len(named) < len(accessor) else rows  # a column without a name is padding
