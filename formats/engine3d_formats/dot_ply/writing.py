"""A world as one PLY mesh, with the materials' colours on its points."""

from dataclasses import replace

import numpy as np
import trimesh
from trimesh.exchange.ply import export_ply

from engine3d import Mesh, TWorld
from engine3d_formats.losses import report_losses
from engine3d_formats.pieces import Piece, joined
from engine3d_formats.target import Target
from engine3d_formats.trimesh_bridge.exporting import as_bytes, as_trimesh, flatten_near_origin

_KEPT = {"line segments", "normals", "texture coordinates", "point colours", "colours"}


def write(world: TWorld, target: Target) -> None:
    """Write all that is visible. A texture is kept if it is the only one and covers everything."""
    flat = flatten_near_origin(world, target)
    textures = {None if piece.uvs is None else material.texture for _, material, piece in flat}
    texture = textures.pop() if len(textures) == 1 else None
    pieces = [
        replace(piece, slot=0, colors=piece.plain_colors(material.replace(texture=None) if texture else material))
        for _, material, piece in flat
    ]
    mesh = joined(pieces) if pieces else Mesh([])
    whole = as_trimesh(Piece(0, mesh.faces, mesh.points, mesh.normals))
    if mesh.colors is not None and mesh.colors.min() < 1:
        whole.visual = trimesh.visual.ColorVisuals(whole, vertex_colors=as_bytes(mesh.colors))
    if mesh.uvs is not None:
        whole.vertex_attributes.update(s=mesh.uvs[:, 0], t=mesh.uvs[:, 1])
    header, end, body = export_ply(whole, vertex_normal=mesh.normals is not None).partition(b"end_header\n")

    # trimesh names no texture, and writes either faces or edges.
    if texture is not None:
        header = header.replace(b"element", f"comment TextureFile {target.texture(texture)}\nelement".encode(), 1)
    if len(mesh.segments):
        header += b"element edge %d\nproperty int vertex1\nproperty int vertex2\n" % len(mesh.segments)
    target.scratch.write_bytes(b"".join([header, end, body, np.asarray(mesh.segments, "<i4").tobytes()]))
    kept = _KEPT | ({"textures"} if texture else set())
    report_losses(
        world, target.frame, target.report, kept if len(mesh.faces) or len(mesh.segments) else {*kept, "bare points"}
    )
