"""A PLY file's tables as a world of one object."""

from dataclasses import replace

import numpy as np

from engine3d import Material, TWorld
from engine3d.maths.arrays import Floats
from engine3d.maths.welding import distinct_rows
from engine3d_formats.dot_ply.tables import Column, Tables
from engine3d_formats.guard import refusing
from engine3d_formats.pieces import Piece, check_indices, joined, rows_by_value
from engine3d_formats.polygons import triangulate
from engine3d_formats.shading import fractions
from engine3d_formats.source import Source
from engine3d_formats.trimesh_bridge.importing import shared_opacity, with_face_colors

Table = dict[str, Column]


def read(source: Source) -> TWorld:
    """Read a PLY file's points, faces and edges."""
    world = TWorld(name=source.path.stem)
    with refusing(source):
        tables = Tables(source)
        if tables.columns:
            materials = [Material(texture=source.texture(name)) for name in tables.textures] or [Material()]
            pieces = _pieces(tables.columns, materials, source)
            world.add(joined(pieces), name=source.path.stem, materials=materials)
    # Whatever was read has been taken out of the tables.
    for element, table in tables.columns.items():
        for name in table:
            source.report.count("skipped", f"{element} {name}")
    return world


def _pieces(tables: dict[str, Table], materials: list[Material], source: Source) -> list[Piece]:
    vertices, faces, edges = (tables.get(element, {}) for element in ("vertex", "face", "edge"))
    if (points := _take(vertices, "x y z")) is None:
        raise source.error("has no vertices with x, y and z")
    normals, uvs = _take(vertices, "nx ny nz"), _take(vertices, "s t", "u v", "texture_u texture_v")
    cloud = Piece(0, np.arange(len(points))[:, None], points, normals, uvs, _colors(vertices))
    for table in (vertices, faces):
        if (alphas := _take(table, "alpha")) is not None:
            for material in materials:
                material.opacity *= shared_opacity(fractions(alphas[:, 0]), source.report)
    pieces = []
    if polygons := faces.pop("vertex_indices", None) or faces.pop("vertex_index", None):
        pieces += _faces(cloud, polygons, faces, len(materials))
    if (ends := _take(edges, "vertex1 vertex2")) is not None:
        check_indices(segments := ends.astype(np.intp), len(points))
        pieces.append(replace(cloud, cells=segments, normals=None).part(np.arange(len(ends)), 0))
    if not pieces and any(element in tables for element in ("face", "tristrips")):
        raise source.error("has faces, but not as a list named vertex_indices")
    return pieces or [cloud]


def _faces(cloud: Piece, polygons: Column, table: Table, material_count: int) -> list[Piece]:
    if polygons.sizes is None:
        raise ValueError("a face's vertex_indices must be a list")
    corners = polygons.values.astype(np.intp)
    check_indices(corners, len(cloud.points))
    triangles, rows = triangulate(cloud.points[corners], polygons.sizes)
    if not len(triangles):
        raise ValueError("no face has three corners")
    piece = replace(cloud, cells=corners[triangles])
    if "texcoord" in table and np.array_equal(np.asarray(table["texcoord"].sizes), 2 * polygons.sizes):
        uvs = table.pop("texcoord").values.reshape(-1, 2)
        distinct, renumbered = distinct_rows(np.column_stack([corners, uvs]))
        piece = replace(cloud.picked(corners[distinct], renumbered[triangles]), uvs=uvs[distinct])
    if (colors := _colors(table)) is not None:
        piece = with_face_colors(piece, colors[rows])
    images = _take(table, "texnumber")
    slots = np.zeros(len(rows), np.intp) if images is None else images[rows, 0].astype(np.intp)
    return [piece.part(found, slot) for slot, found in rows_by_value(slots.clip(0, material_count - 1))]


def _colors(table: Table) -> Floats | None:
    colors = _take(table, "red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
    return None if colors is None else fractions(colors)


def _take(table: Table, *spellings: str) -> Floats | None:
    """Remove and return a group of columns, under the first of the spellings that the table has."""
    for names in map(str.split, spellings):
        if all(name in table and table[name].sizes is None for name in names):
            return np.column_stack([table.pop(name).values for name in names])
    return None
