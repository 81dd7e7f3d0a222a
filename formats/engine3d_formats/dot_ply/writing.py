"""A world as one PLY mesh, with the materials' colours on its points."""

from dataclasses import replace

import numpy as np

from engine3d import Mesh, TWorld
from engine3d_formats.losses import report_losses
from engine3d_formats.pieces import flatten_near_origin, joined
from engine3d_formats.target import Target

_KEPT = {"line segments", "normals", "texture coordinates", "point colours", "point alphas", "colours"}


def write(world: TWorld, target: Target) -> None:
    """Write all that is visible. A texture is kept if it is the only one and covers everything."""
    flat = list(flatten_near_origin(world, target))
    if any(piece.corners > 1 for *_, piece in flat):  # a point that no face uses would not show
        flat = [each for each in flat if each[2].corners > 1]
    textures = [None if piece.uvs is None else material.texture for _, material, piece in flat]
    texture = textures[0] if len({each and id(each.cache) for each in textures}) == 1 else None
    has_radii = all(
        piece.corners == 1 and piece.sizes is not None and material.point_size is None for _, material, piece in flat
    )
    pieces = [
        replace(
            piece,
            slot=0,
            colors=piece.plain_colors(material.replace(texture=None) if texture else material),
            alphas=None if material.alpha_cutoff == 0 else piece.alphas,
            second_uvs=None,
            tangents=None,
            sizes=piece.sizes if has_radii else None,
        )
        for _, material, piece in flat
    ]
    mesh = joined(pieces) if pieces else Mesh([])
    alphas = None if mesh.alphas is None else np.rint(mesh.alphas[:, None] * 255)
    is_colored = mesh.colors is not None and (mesh.colors.min() < 1 or alphas is not None)
    groups = [
        ("float", "x y z", mesh.points),
        ("float", "nx ny nz", mesh.normals),
        ("uchar", "red green blue", np.rint(mesh.colors * 255) if mesh.colors is not None and is_colored else None),
        ("uchar", "alpha", alphas),
        ("float", "s t", mesh.uvs),
        ("float", "radius", None if mesh.sizes is None else mesh.sizes[:, None] / 2),
    ]
    columns = [
        (kind, name, values[:, axis])
        for kind, names, values in groups
        if values is not None
        for axis, name in enumerate(names.split())
    ]
    header = ["ply", "format binary_little_endian 1.0"]
    header += [] if texture is None else [f"comment TextureFile {target.texture(texture)}"]
    header += [f"element vertex {len(mesh.points)}", *(f"property {kind} {name}" for kind, name, _ in columns)]
    header += [f"element face {len(mesh.faces)}", "property list uchar int vertex_indices"]
    if len(mesh.segments):
        header += [f"element edge {len(mesh.segments)}", "property int vertex1", "property int vertex2"]
    faces = np.empty(len(mesh.faces), "u1, (3,)<i4")
    faces["f0"], faces["f1"] = 3, mesh.faces
    vertices = np.rec.fromarrays([values.astype("<f4" if kind == "float" else "u1") for kind, _, values in columns])
    with target.scratch.open("wb") as file:
        file.write("\n".join([*header, "end_header\n"]).encode())
        file.writelines(rows.tobytes() for rows in (vertices, faces, mesh.segments.astype("<i4")))
    kept = _KEPT | ({"textures"} if texture else set()) | ({"sizes of single points"} if has_radii else set())
    report_losses(
        world, target.frame, target.report, kept if len(mesh.faces) or len(mesh.segments) else {*kept, "bare points"}
    )
