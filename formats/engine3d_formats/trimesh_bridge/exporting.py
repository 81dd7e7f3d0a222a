"""A world as trimesh's objects."""

from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from engine3d import Material, Mesh, TWorld, checks
from engine3d_formats.files import warn
from engine3d_formats.frames import Z_UP_FROM, up_axis
from engine3d_formats.losses import report_losses
from engine3d_formats.names import Names
from engine3d_formats.pieces import Piece, pieces_of
from engine3d_formats.plotting import plotted
from engine3d_formats.report import Report
from engine3d_formats.trimesh_bridge.materials import MAPS, Exporter, as_bytes, leading_texture, opacity_of

_KEPT = {
    *("object names", "mesh sharing", "line segments", "bare points", "normals", "texture coordinates"),
    *("point colours", "colours", "opacity", "highlights", "highlight colours", "textures"),
    *("point alphas", "metal and roughness", "bump maps", *(f"{name} maps" for name in MAPS)),
    *("emissive colours", "one-sided materials", "alpha cutoffs"),  # by some materials: `Exporter` counts the others
}


def to_trimesh(world: TWorld, frame: float = 0, *, up: str = "z") -> trimesh.Scene:
    """Return the world at `frame` as a trimesh `Scene`, with a geometry for each mesh and material.

    Its `to_mesh()` joins all the faces in one `Trimesh`. With `up="y"` it is turned as OBJ and glTF expect.
    """
    checks.named("world", checks.instance_of(TWorld), world)
    turn = Z_UP_FROM[up_axis(up)].T
    scene, report = trimesh.Scene(), Report(Path("to_trimesh"))
    world = plotted(world, report)
    node_names, geometry_names, exporter = Names(str), Names(str), Exporter(report)
    node_names.give(None, str(scene.graph.base_frame))
    made: dict[tuple[Mesh, tuple[Material, ...]], list[str]] = {}
    for obj, mesh, matrix in world.placed(frame):
        materials = obj.slot_materials()
        if (mesh, materials) not in made:
            made[mesh, materials] = []
            for piece in pieces_of(mesh):
                made[mesh, materials].append(name := geometry_names.give(piece, mesh.name or obj.name))
                scene.geometry[name] = _geometry(piece.moved(turn), materials[piece.slot], exporter)
        for name in made[mesh, materials]:
            scene.graph.update(node_names.give((obj, name), obj.name), matrix=turn @ matrix @ turn.T, geometry=name)
    report_losses(world, frame, report, _KEPT)
    warn(report)
    return scene


def _geometry(piece: Piece, material: Material, exporter: Exporter) -> Any:
    has_alphas = piece.alphas is not None and material.alpha_cutoff != 0 and bool(piece.alphas.min() < 1)
    alphas = piece.alphas if piece.alphas is not None and has_alphas else 1.0
    colors = as_bytes(piece.plain_colors(material), alphas * opacity_of(material))
    is_tinted = piece.colors is not None or has_alphas
    only_colors = piece.corners < 3 or (is_tinted and material.texture is None and not material.is_physical)
    if only_colors:
        exporter.report_classic(material)
    if piece.corners == 1:
        return trimesh.PointCloud(piece.points, colors=colors)  # type: ignore[no-untyped-call]
    if piece.corners == 2:
        lines = [trimesh.path.entities.Line(ends, color=colors[ends[0]]) for ends in piece.cells]  # type: ignore[no-untyped-call]
        return trimesh.path.Path3D(lines, piece.points, process=False)
    mesh = trimesh.Trimesh(np.array(piece.points), np.array(piece.cells), vertex_normals=piece.normals, process=False)
    if only_colors:
        mesh.visual = trimesh.visual.ColorVisuals(vertex_colors=colors)
        return mesh
    uvs = piece.mapped_for(leading_texture(material)).uvs
    finish = exporter.material(material, uvs is not None, has_alphas)
    mesh.visual = visual = trimesh.visual.TextureVisuals(uvs, finish)  # type: ignore[no-untyped-call]
    if is_tinted:
        visual.vertex_attributes["color"] = as_bytes(piece.plain_colors(Material()), alphas)
    return mesh
