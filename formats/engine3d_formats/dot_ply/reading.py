"""A PLY file's tables as a world of one object."""

import re
from dataclasses import replace

import numpy as np

from engine3d import Material, TWorld
from engine3d.maths.arrays import Floats, Ints
from engine3d_formats.dot_ply.tables import Table, read_tables
from engine3d_formats.guard import refusing
from engine3d_formats.mending import mended, sound_mesh, sound_rows, unless_all_dropped
from engine3d_formats.pieces import Piece, rows_by_value
from engine3d_formats.polygons import diagonals, faces_of, strip_faces
from engine3d_formats.report import Report
from engine3d_formats.shading import fractions, opacity_or_alphas
from engine3d_formats.source import Source

_ZEROTH_HARMONIC = 0.5 / np.sqrt(np.pi)


def read(source: Source) -> TWorld:
    """Read a PLY file's points, faces and edges."""
    world, report = TWorld(name=source.path.stem), source.report
    with refusing(source):
        tables, images = read_tables(source)
        if tables:
            materials = [_material(image, source) for image in images] or [Material()]
            alphas = {}
            for element in ("vertex", "face"):
                if (column := _take(tables.get(element, {}), "alpha", "diffuse_alpha", "a")) is not None:
                    opacity, alphas[element] = opacity_or_alphas(fractions(column[:, 0]))
                    materials = [material.replace(opacity=material.opacity * opacity) for material in materials]
            pieces = [mended(piece, report) for piece in _pieces(tables, alphas, len(materials), source)]
            if mesh := sound_mesh(pieces, report):
                world.add(mesh, name=source.path.stem, materials=materials)
    for element, table in tables.items():  # whatever was read has been taken out
        for name in table:
            report.count("skipped", f"{element} {re.sub(r'_[0-9]+$', '', name)}"[:60])
    return unless_all_dropped(world, source)


def _material(image: str, source: Source) -> Material:
    texture = source.texture(image)
    return Material(texture=texture, missing_texture=image if texture is None else "")


def _pieces(
    tables: dict[str, Table], alphas: dict[str, Floats | None], material_count: int, source: Source
) -> list[Piece]:
    vertices, faces, strips, edges = (tables.get(name, {}) for name in ("vertex", "face", "tristrips", "edge"))
    if (points := _take(vertices, "x y z")) is None:
        raise source.error("has no vertices with x, y and z")
    normals, report = _take(vertices, "nx ny nz", "normal_x normal_y normal_z"), source.report
    uvs = _take(vertices, "s t", "u v", "texture_u texture_v", "texture_s texture_t")
    cloud = Piece(
        0, np.arange(len(points))[:, None], points, normals, uvs, _colors(vertices, report), alphas.get("vertex")
    )
    if not (faces or strips or edges) and (radii := _take(vertices, "radius")) is not None and (radii > 0).any():
        cloud = replace(cloud, sizes=2 * radii[:, 0].astype(np.float64).clip(0))
    pieces = []
    if faces:
        pieces += _faces(cloud, faces, alphas.get("face"), material_count, source)
    if strips:
        corners, sizes = _index_lists(strips)
        # Within a row, -1 starts a new strip. With one after each row too, they are all one list.
        source.check_limit("primitives", len(corners))
        cells = strip_faces(np.insert(corners, sizes.cumsum(), -1))
        pieces.append(replace(cloud, cells=cells[sound_rows(points, cells, report)]))
    if (ends := _take(edges, "vertex1 vertex2")) is not None:
        rows = sound_rows(points, cells := _indices(ends), report)
        lines = replace(cloud, cells=cells[rows], normals=None)
        colors = _colors(edges, report)
        pieces.append(lines if colors is None else lines.split(colors=np.repeat(colors[rows], 2, axis=0)))
    if not pieces:
        return [cloud]
    is_used = np.zeros(max(len(piece.points) for piece in pieces), bool)
    for piece in pieces:
        is_used[piece.cells] = True
    report.count("skipped", "vertices that nothing uses", len(points) - int(is_used[: len(points)].sum()))
    return [piece.part(slot=piece.slot) for piece in pieces]


def _faces(cloud: Piece, table: Table, alphas: Floats | None, material_count: int, source: Source) -> list[Piece]:
    corners, sizes = _index_lists(table)
    triangles, rows = faces_of(cloud.points, corners, sizes, source)
    kept = sound_rows(cloud.points, cells := corners[triangles], source.report)
    piece = replace(cloud, cells=cells[kept], hidden_edges=diagonals(triangles, sizes, kept))
    triangles, rows = triangles[kept], rows[kept]
    of_corners = {}
    counts = table["texcoord"].sizes if "texcoord" in table else None
    if counts is not None and (has_uvs := counts == 2 * sizes)[counts > 0].all():  # a face may have none
        uvs = np.zeros((len(corners), 2), np.float32)
        uvs[np.repeat(has_uvs, sizes)] = table.pop("texcoord").values.reshape(-1, 2)
        of_corners["uvs"] = uvs[triangles.ravel()]
    if (colors := _colors(table, source.report)) is not None:
        of_corners["colors"] = np.repeat(colors[rows].astype(np.float32), 3, axis=0)
    if alphas is not None:
        of_corners["alphas"] = alphas[rows].repeat(3) * (1 if cloud.alphas is None else cloud.alphas[piece.cells.flat])
    piece = piece.split(**of_corners)
    if (images := _take(table, "texnumber")) is None:
        return [piece]
    slots = _indices(images[rows, 0]).clip(0, material_count - 1)
    return [replace(piece.rows(found), slot=slot) for slot, found in rows_by_value(slots)]


def _index_lists(table: Table) -> tuple[Ints, Ints]:
    for name in ("vertex_indices", "vertex_index"):
        if name in table and (sizes := table[name].sizes) is not None:
            return _indices(table.pop(name).values), sizes
    raise ValueError("has faces, but not as a list named vertex_indices")


def _indices(values: Floats) -> Ints:
    """Return numbers as indices. One that cannot be any is -2, since -1 parts strips."""
    indices = values.astype(np.int32, copy=False)
    return indices if values.dtype == np.int32 else np.where(indices == values, indices, -2)


def _colors(table: Table, report: Report) -> Floats | None:
    if (colors := _take(table, "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")) is not None:
        return fractions(colors, report)
    harmonics = _take(table, "f_dc_0 f_dc_1 f_dc_2")  # a Gaussian splat's colour, as seen from all sides
    return None if harmonics is None else (0.5 + _ZEROTH_HARMONIC * harmonics).clip(0, 1)


def _take(table: Table, *spellings: str) -> Floats | None:
    """Remove and return a group of columns, under the first of the spellings that the table has."""
    for names in map(str.split, spellings):
        if all(name in table and table[name].sizes is None for name in names):
            return np.column_stack([table.pop(name).values for name in names])
    return None
