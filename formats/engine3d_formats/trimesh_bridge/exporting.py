"""A world as trimesh's objects."""

from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.visual.material import SimpleMaterial

from engine3d import Material, Mesh, TWorld, checks
from engine3d.maths.arrays import Bytes, Floats
from engine3d_formats.files import warn
from engine3d_formats.frames import Y_UP_FROM_Z_UP
from engine3d_formats.losses import report_losses
from engine3d_formats.names import Names
from engine3d_formats.pieces import Piece, pieces_of
from engine3d_formats.report import Report

_KEPT = {
    *("object names", "mesh sharing", "line segments", "bare points", "normals", "texture coordinates"),
    *("point colours", "colours", "opacity", "highlights", "highlight colours", "textures"),
}


def to_trimesh(world: TWorld, frame: float = 0, *, up: str = "z") -> trimesh.Scene:
    """Return the world at `frame` as a trimesh `Scene`, with a geometry for each mesh and material.

    Its `to_mesh()` joins all the faces in one `Trimesh`. With `up="y"` it is turned as OBJ and glTF expect.
    """
    checks.named("world", checks.instance_of(TWorld), world)
    turn = Y_UP_FROM_Z_UP if checks.named("up", checks.one_of("y", "z"), up) == "y" else np.eye(4)
    scene, report = trimesh.Scene(), Report(Path("to_trimesh"))
    node_names, geometry_names = Names(str), Names(str)
    node_names.give(None, str(scene.graph.base_frame))
    made: dict[tuple[Mesh, tuple[Material, ...]], list[str]] = {}
    for obj, mesh, matrix in world.placed(frame):
        materials = obj.slot_materials()
        if (mesh, materials) not in made:
            made[mesh, materials] = []
            for piece in pieces_of(mesh):
                made[mesh, materials].append(name := geometry_names.give(piece, mesh.name or obj.name))
                scene.geometry[name] = _geometry(piece.moved(turn), materials[piece.slot])
        for name in made[mesh, materials]:
            scene.graph.update(node_names.give((obj, name), obj.name), matrix=turn @ matrix @ turn.T, geometry=name)
    report_losses(world, frame, report, _KEPT)
    warn(report)
    return scene


def _geometry(piece: Piece, material: Material) -> Any:
    colors = _as_bytes(piece.plain_colors(material), material.opacity)
    if piece.corners == 1:
        return trimesh.PointCloud(piece.points, colors=colors)  # type: ignore[no-untyped-call]
    if piece.corners == 2:
        lines = [trimesh.path.entities.Line(ends, color=colors[ends[0]]) for ends in piece.cells]  # type: ignore[no-untyped-call]
        return trimesh.path.Path3D(lines, piece.points, process=False)
    mesh = trimesh.Trimesh(np.array(piece.points), np.array(piece.cells), vertex_normals=piece.normals, process=False)
    if piece.colors is not None and material.texture is None:
        mesh.visual = trimesh.visual.ColorVisuals(vertex_colors=colors)
        return mesh
    finish = SimpleMaterial(  # type: ignore[no-untyped-call]
        image=None if material.texture is None else material.texture.to_image(),
        diffuse=_as_bytes(np.array([material.color]), material.opacity)[0],
        specular=_as_bytes(np.array([material.specular_color]) * material.specular)[0],
        glossiness=material.shininess,
        name=material.name or None,
    )
    mesh.visual = visual = trimesh.visual.TextureVisuals(piece.uvs, finish)  # type: ignore[no-untyped-call]
    if piece.colors is not None:
        visual.vertex_attributes["color"] = _as_bytes(piece.colors)
    return mesh


def _as_bytes(colors: Floats, opacity: float = 1.0) -> Bytes:
    """Return (n, 3) colours as (n, 4) bytes."""
    return np.asarray(np.rint(np.column_stack([colors, np.full(len(colors), opacity)]).clip(0, 1) * 255), np.uint8)
