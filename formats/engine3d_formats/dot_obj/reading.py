"""An OBJ file as a world: an object for each `o` or `g` name."""

import io
from collections import defaultdict
from typing import Any

import numpy as np
from trimesh.exchange.obj import load_obj

from engine3d import Material, TWorld
from engine3d_formats.dot_obj.materials import Finish, Library
from engine3d_formats.dot_obj.statements import Run, Statements
from engine3d_formats.frames import Z_UP_FROM_Y_UP
from engine3d_formats.guard import refusing
from engine3d_formats.pieces import Piece, joined, report_stray_points
from engine3d_formats.polygons import triangulate
from engine3d_formats.shading import fractions
from engine3d_formats.source import Source

WRITTEN_BY = "# Written by engine3d"


def read(source: Source) -> TWorld:
    """Read an OBJ file, with the materials and textures that lie beside it."""
    statements, world = Statements(source), TWorld(name=source.path.stem)
    runs, count = statements.runs, len(statements.vertices["v"])
    if not runs and count:
        runs[Run(source.path.stem, "", 1, False, False)] = list(map(str, range(1, count + 1)))
    if not runs and source.path.read_bytes().strip() != WRITTEN_BY.encode():
        raise source.error("has no vertices: it is empty, or not OBJ")
    source.check_limit("objects", len({run.name for run in runs}))
    source.check_limit("primitives", sum(len(cells) * max(run.corners - 2, 1) for run, cells in runs.items()))

    library = Library(source, statements.libraries)
    objects: dict[str, list[tuple[Run, dict[str, Any]]]] = defaultdict(list)
    with refusing(source):
        for run, parsed in zip(runs, _parse(statements), strict=True):
            objects[run.name].append((run, parsed))
    for name, parts in objects.items():
        slots: dict[Material, int] = {}
        with refusing(source, f"object {name!r}"):
            pieces = []
            for run, parsed in parts:
                finish = library[run.material]
                pieces.append(_piece(run, parsed, finish, slots.setdefault(finish.material, len(slots)), source))
            report_stray_points(pieces, source.report)
            world.add(joined(pieces), name=name, materials=list(slots))
    return world


def _parse(statements: Statements) -> list[dict[str, Any]]:
    """Return trimesh's arrays for each run. To it, a segment or a point is a face with fewer corners."""
    vertices = dict(statements.vertices)
    if len({line.count(" ") for line in vertices["v"]}) > 1:  # or trimesh would drop the colours that only some have
        vertices["v"] = [line if line.count(" ") == 5 else f"{line} 1 1 1" for line in vertices["v"]]
    # trimesh names a mesh after its material if there are several, so each run gets one named by its number.
    numbers = list(map(str, range(len(statements.runs))))
    library: Any = {"runs": "".join(f"newmtl {number}\n" for number in [*numbers, "spare"])}
    lines = ["mtllib runs", *(f"{keyword} {line}" for keyword, block in vertices.items() for line in block)]
    for number, cells in zip(numbers, statements.runs.values(), strict=True):
        lines += [f"usemtl {number}", "f " + "\nf ".join(cells)]
    try:
        parsed = load_obj(io.StringIO("\n".join(lines)), resolver=library)["geometry"]
        return [parsed[number] for number in numbers]
    except (IndexError, KeyError):
        raise ValueError(f"a face uses a vertex beyond the {len(vertices['v']):,} that there are") from None


def _piece(run: Run, parsed: dict[str, Any], finish: Finish, slot: int, source: Source) -> Piece:
    points, cells = parsed["vertices"], parsed["faces"]
    if run.corners > 3:
        cells = cells.ravel()[triangulate(points[cells.ravel()], np.full(len(cells), run.corners))[0]]
    normals, colors = parsed.get("vertex_normals"), parsed.get("vertex_colors")
    uvs = parsed["visual"].uv
    for what, wanted, found in (("normals", run.has_normals, normals), ("UVs", run.has_uvs, uvs)):
        if wanted and found is None:
            source.report.count("skipped", f"{what} with indices out of range")
    return Piece(
        slot,
        cells,
        points,
        normals if normals is not None and np.isfinite(normals).all() and normals.any() else None,
        None if uvs is None else np.array(uvs) * finish.scale + finish.offset,
        None if colors is None or (colors == 1).all() else fractions(colors),
    ).moved(Z_UP_FROM_Y_UP)
