"""Point clouds as a table of text, a line for each point. No standard says what the columns after X, Y and Z are."""

import csv
import itertools
import re
from collections.abc import Iterable

import numpy as np

from engine3d import TWorld
from engine3d.maths.arrays import Floats
from engine3d_formats.guard import refusing
from engine3d_formats.limits import memory_for
from engine3d_formats.mending import mended, unless_all_dropped
from engine3d_formats.pieces import Piece
from engine3d_formats.report import Report
from engine3d_formats.shading import fractions
from engine3d_formats.source import Source
from engine3d_formats.table import Format
from engine3d_formats.text import blocks_of, joined_rows, numbers, plain

_NUMBER = re.compile(r"""(?<![^\s,;"])[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)(?![^\s,;"])""", re.IGNORECASE)
_NAMES = {
    "points": ("x y z", "easting northing elevation", "easting northing height", "e n z"),
    "colors": ("r g b", "red green blue", "rf gf bf"),
    "normals": ("nx ny nz", "normal_x normal_y normal_z", "normalx normaly normalz"),
}
_PER_FILE_BYTE, _PER_NUMBER, _MOST_COLUMNS = 3, 36, 64  # the first two in peak bytes of memory
_LONGEST_LINE = 2000  # that is looked at to tell a header from points
Columns = dict[str, list[int]]
"""Where the three numbers of the points, the colours and the normals stand."""


def read(source: Source) -> TWorld:
    """Read an XYZ file, parted by blanks, commas or semicolons, with or without a header."""
    source.check_limit("memory", memory_for() + source.path.stat().st_size * _PER_FILE_BYTE)
    world = TWorld(name=source.path.stem)
    with refusing(source):
        names, table = _table(source)
        filled = np.flatnonzero(~np.isnan(table).all(axis=0)).tolist()
        columns = _named(names)
        if not columns or (columns == {"points": [0, 1, 2]} and max(filled, default=0) >= len(names)):
            columns = _guessed(table, filled, source.report)
        if len(columns["points"]) < 3:
            raise source.error("has fewer than three columns of numbers")
        source.report.count("skipped", "other columns", len(set(filled).difference(*columns.values())))
        arrays = {field: table[:, three] for field, three in columns.items()}
        if "colors" in arrays:
            arrays["colors"] = fractions(arrays["colors"])
        cloud = mended(Piece(0, np.arange(len(table))[:, None], **arrays, hidden_edges=None, rig=None), source.report)
        world.add(cloud.mesh(), name=source.path.stem)
    return unless_all_dropped(world, source)


def _table(source: Source) -> tuple[list[str], Floats]:
    """Return the names of the columns, if a line above the points has them, and a row for each point."""
    data, above = source.path.read_bytes(), []
    source.check_limit("memory", memory_for(points=max(data.count(b"\n"), data.count(b"\r"))))
    blocks = blocks_of(data, source)
    block = next(blocks)
    for line in block:
        if not line.startswith(("#", "//")) and len(_NUMBER.findall(line[:_LONGEST_LINE])) > 2:
            break
        above.append(line)
    else:
        raise source.error("does not start with lines of three or more numbers" if above else "is empty")
    stated = next((int(each) for each in above[:1] if each.isdecimal()), None)
    if stated is not None and re.match(r"[A-Z][a-z]?\s", line):
        raise source.error("holds a molecule, not a point cloud")
    names = next((each for each in map(_names, reversed(above)) if _named(each)), [])
    titles = [each for each in above if each.strip(",;") and not each.startswith(("#", "//")) and not each.isdecimal()]
    source.report.count("skipped", "lines of text above the points", sum(_names(each) != names for each in titles))

    separator, parts, memory = _separator(line), [], memory_for() + len(data)
    for lines in itertools.chain([block[len(above) :]], blocks):
        parts.append(numbers(plain(_spaced(lines, separator)), source))
        source.check_limit("memory", memory := memory + len(parts[-1].values) * _PER_NUMBER)
    rows = joined_rows(parts)
    parts.clear()
    rows = rows._replace(sizes=rows.sizes[rows.sizes > 0])
    width = int(np.median(rows.sizes) + 0.5)
    if len(rows.sizes) < (stated or 0) or (rows.sizes[-1] < width and not data.endswith((b"\n", b"\r"))):
        raise source.error("is cut short" + (f": it counts {stated:,} points" if stated else " in its last line"))
    source.report.count("skipped", "values beyond the usual columns", int((rows.sizes - width).clip(0).sum()))
    source.report.count("dropped", "lines with too few values", int((rows.sizes < width).sum()))
    table = rows.table(*[np.nan] * min(max(width, len(names)), _MOST_COLUMNS))
    return names, table[rows.sizes >= width]  # in a short line, nothing says which value is missing


def _separator(line: str) -> str | None:
    """Return what parts a line's values; None for blanks. Between blanks or semicolons, commas are decimal ones."""
    if ";" in line:
        return ";"
    words = line.rstrip(",").split()
    in_numbers = len(words) > 2 and all(word.strip(",") == word and word.count(",") < 2 for word in words)
    return "," if "," in line and not in_numbers else None


def _spaced(lines: Iterable[str], separator: str | None) -> Iterable[str]:
    """Return lines with blanks between their values. An empty cell is NaN, so that the others keep their columns."""
    if separator is None:
        return (line.replace('"', "").rstrip(",") for line in lines)
    rows = csv.reader((line for line in lines if not line.startswith("#")), delimiter=separator, skipinitialspace=True)
    return (" ".join("".join(cell.split()) or "nan" for cell in row) for row in rows if any(row))


def _names(line: str) -> list[str]:
    """Return a header's words, without their units and without the mark of a comment."""
    line = re.sub(r"^[#/ ]+| ?[(\[].*?[)\]]", "", line[:_LONGEST_LINE]).lower()
    return "".join(_spaced([line], _separator(line))).split()


def _named(names: list[str]) -> Columns:
    columns = {
        field: [names.index(name) for name in spelling.split()]
        for field, spellings in _NAMES.items()
        for spelling in reversed(spellings)
        if set(spelling.split()) <= set(names[:_MOST_COLUMNS])
    }
    return columns if "points" in columns else {}


def _guessed(table: Floats, filled: list[int], report: Report) -> Columns:
    """Tell the columns by their values: normals are of unit length, and colours are bytes or fractions."""
    if len(filled) == 4 and len(table) > 3 and (np.diff(table[:, filled[0]]) == 1).all():
        report.note("the first column counts up, and was taken for the points' numbers")
        filled = filled[1:]
    columns, rest = {"points": filled[:3]}, filled[3:]
    sample = table[:: 1 + len(table) // 100_000]
    for field, fits in (("normals", _are_normals), ("colors", _are_colors)):
        threes = (rest[at : at + 3] for at in range(len(rest) - 2))
        found = [three for three in threes if fits(sample[np.isfinite(sample[:, three]).all(axis=1)][:, three])]
        if not found:
            continue
        # Four bytes are a colour and its alpha if the last never changes, and else an intensity and a colour.
        with_alpha = (sample[:, found[-1][-1]] == sample[0, found[-1][-1]]).all()
        columns[field] = found[0] if with_alpha or field == "normals" else found[-1]
        rest = [column for column in rest if column not in columns[field]]
        if len(found) > 1 or (field == "normals" and _are_colors(sample[:, columns[field]])):
            first, _, last = (column + 1 for column in columns[field])
            what = "normals" if field == "normals" else "colours"
            report.note(f"columns {first} to {last} were taken for {what}: a header such as 'x y z r g b' settles it")
    return columns


def _are_normals(values: Floats) -> bool:
    lengths = np.linalg.norm(values, axis=1)
    return bool(lengths.any() and (np.abs(lengths[lengths > 0] - 1) < 0.02).all())


def _are_colors(values: Floats) -> bool:
    if not values.any() or values.min() < 0:  # zeros alone stand for normals that are not known
        return False
    return bool(values.max() <= 1 or (values.max() < 1 << 16 and not (values % 1).any()))


FORMAT = Format("XYZ", read)
