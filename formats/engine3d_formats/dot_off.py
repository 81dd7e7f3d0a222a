"""Geomview's Object File Format, in which collections of shapes come: counts, then vertices, then faces."""

import itertools
import re
from dataclasses import replace

import numpy as np

from engine3d import Material, TWorld
from engine3d.maths.arrays import Floats, ranges
from engine3d_formats.guard import refusing
from engine3d_formats.indices import as_indices
from engine3d_formats.limits import memory_for
from engine3d_formats.mending import sound_mesh, sound_rows, unless_all_dropped
from engine3d_formats.pieces import Piece
from engine3d_formats.polygons import diagonals, faces_of
from engine3d_formats.shading import fractions, opacity_and_tints, opacity_or_alphas
from engine3d_formats.source import Source
from engine3d_formats.table import Format
from engine3d_formats.text import Rows, blocks_of, joined_rows, numbers, plain

_KEYWORD = re.compile(rb"\s*((?:ST|C|N|4)*)(?i:OFF *(BINARY)?)")  # ModelNet has no space after it
_PER_FILE_BYTE = 7  # peak bytes of memory


def read(source: Source) -> TWorld:
    """Read an OFF file, with the normals, colours and UVs that the letters before its keyword announce."""
    source.check_limit("memory", memory_for() + source.path.stat().st_size * _PER_FILE_BYTE)
    world = TWorld(name=source.path.stem)
    with refusing(source):
        letters, vertices, faces = _tables(source)
        whole, opacity = _points(letters, vertices, source)
        pieces, opacity = _cells(whole, opacity, faces, source) if len(faces.sizes) else ([whole], opacity)
        if mesh := sound_mesh(pieces, source.report):
            world.add(mesh, name=source.path.stem, material=Material(opacity=opacity))
    return unless_all_dropped(world, source)


def _tables(source: Source) -> tuple[str, Rows, Rows]:
    """Return the letters before the keyword, the lines of the vertices and those of the faces."""
    blocks = map(plain, blocks_of(source.path.read_bytes(), source))
    first = next((block for block in blocks if block.strip()), b"")
    if not first:
        raise source.error("is empty")
    if (keyword := _KEYWORD.match(first)) and keyword[2]:
        raise source.error("is binary OFF, which is not read: save it as text")
    if not keyword and not re.match(rb"\s*\d+ +\d+( +\d+)? *\n", first):  # the keyword is optional
        raise source.error(
            f"is not OFF in three dimensions: it starts with {first.strip()[:20].decode(errors='replace')!r}"
        )
    rest = itertools.chain([first[keyword.end() if keyword else 0 :]], blocks)
    values, sizes = joined_rows(numbers(block, source) for block in rest)
    sizes = sizes[sizes > 0]
    if not len(sizes) or sizes[0] < 2 or not (values[:2] % 1 == 0).all() or values[:2].min() < 0:
        raise source.error("has no counts of vertices and faces after its keyword")
    middle = 1 + int(values[0])
    if len(sizes) < (end := middle + int(values[1])):
        raise source.error(f"is cut short: it counts {end - 1:,} vertices and faces, but has {len(sizes) - 1:,} lines")
    source.report.count("skipped", "lines after the last face", len(sizes) - end)
    _, vertices, faces, _ = np.split(values, [sizes[:line].sum() for line in (1, middle, end)])
    if sizes[end - 1] < (faces[-sizes[end - 1]] + 1 if end > middle else 3 if middle > 1 else 0):
        raise source.error("is cut short in its last line")
    letters = keyword[1].decode() if keyword else ""
    return letters, Rows(vertices, sizes[1:middle]), Rows(faces, sizes[middle:end])


def _points(letters: str, vertices: Rows, source: Source) -> tuple[Piece, float]:
    """Return the vertices as bare points, and the opacity that they share."""
    source.check_limit("memory", memory_for(points=len(vertices.sizes)))
    widths = [3, "4" in letters, 3 * ("N" in letters), 0, 2 * ("ST" in letters)]
    if "C" in letters:
        widths[3] = 4 if vertices.sizes.max(initial=0) > sum(widths) + 3 else 3
    source.report.count(
        "skipped", "vertices' values that the keyword does not announce", int((vertices.sizes > sum(widths)).sum())
    )
    points, weights, normals, colors, uvs = np.split(vertices.table(*[np.nan] * sum(widths)), np.cumsum(widths[:-1]), 1)
    colors = fractions(colors)
    arrays = (each if each.size else None for each in (normals, uvs, colors[:, :3]))
    piece = Piece(0, np.arange(len(points))[:, None], points / weights if weights.size else points, *arrays)
    opacity, alphas = opacity_or_alphas(colors[:, 3:].ravel())
    return replace(piece, alphas=alphas), opacity


def _cells(whole: Piece, opacity: float, faces: Rows, source: Source) -> tuple[list[Piece], float]:
    """Return the faces, and as segments those with two corners; and the opacity. Their colours replace the points'."""
    starts = np.cumsum(faces.sizes) - faces.sizes + 1
    counts = as_indices(faces.values[starts - 1])
    whole_lines = (counts >= 0) & (counts < faces.sizes)
    source.report.count("dropped", "faces with fewer corners than they count", int((~whole_lines).sum()))
    starts, counts, extras = starts[whole_lines], counts[whole_lines], (faces.sizes - counts - 1)[whole_lines]
    source.report.count("skipped", "colours from a colour map", int(np.isin(extras, (1, 2)).sum()))
    lines, polygons = np.flatnonzero(counts == 2), np.flatnonzero(counts != 2)
    ends = as_indices(faces.values[starts[lines, None] + np.arange(2)])
    corners = as_indices(faces.values[ranges(starts[polygons], counts[polygons])])
    if not len(whole.points):
        raise source.error("has faces but no vertices")
    triangles, owners = faces_of(whole.points, corners, counts[polygons], source)
    of_faces: dict[str, Floats] = {}
    if (colored := extras > 2).any():
        source.check_limit("memory", memory_for(primitives=3 * len(triangles), points=3 * len(triangles)))  # by corner
        tails = Rows(faces.values[ranges((starts + counts)[colored], extras[colored])], extras[colored])
        colors = np.full((len(counts), 4), (1, 1, 1, np.nan), np.float32)
        colors[colored] = fractions(tails.table(*[np.nan] * 4))
        (opacity, of_faces), whole = opacity_and_tints(colors), replace(whole, alphas=None)
    pieces, hidden = [], diagonals(triangles, counts[polygons])
    for cells, rows, hidden_edges in ((corners[triangles], polygons[owners], hidden), (ends, lines, None)):
        sound = sound_rows(whole.points, cells, source.report)
        piece = replace(whole, cells=cells, hidden_edges=hidden_edges).part(sound)
        of_corners = {field: values[rows[sound]].repeat(piece.corners, axis=0) for field, values in of_faces.items()}
        pieces.append(piece.split(**of_corners))
    return pieces, opacity


FORMAT = Format("OFF", read)
