"""The engine's own compiled code: each kernel's name, the function that is traced for it, and its structs."""

from collections.abc import Callable
from functools import partial

from engine3d.jit.compiler import Layouts
from engine3d.pipeline.anisotropy import read_map
from engine3d.pipeline.binning.bins import bin_clusters
from engine3d.pipeline.binning.culling import cull_draws
from engine3d.pipeline.binning.scheduling import schedule_tiles
from engine3d.pipeline.layout.clouds import CLOUD_JOB
from engine3d.pipeline.layout.context import CONTEXT, LIGHT
from engine3d.pipeline.layout.deforming import DEFORMING_JOB
from engine3d.pipeline.layout.distortion import RESAMPLING_JOB
from engine3d.pipeline.layout.environment import BACKGROUND_JOB, OCTAHEDRAL_JOB
from engine3d.pipeline.layout.mipmaps import MIPMAP_JOB
from engine3d.pipeline.layout.normals import NORMALS_JOB
from engine3d.pipeline.layout.pieces import PREPARATION
from engine3d.pipeline.layout.scene import SURFACE, TEXTURE
from engine3d.pipeline.layout.shadows import OCCLUSION_JOB, RECEIVER, SOLIDS_JOB
from engine3d.pipeline.layout.tile import LOOKUP, TILE
from engine3d.pipeline.masks import draw_masks
from engine3d.pipeline.prepare.clouds import measure_cloud
from engine3d.pipeline.prepare.clustering import add_up_vertices, cluster_pieces
from engine3d.pipeline.prepare.deforming import deform_characters, lay_out_joints
from engine3d.pipeline.prepare.mipmaps import make_level
from engine3d.pipeline.prepare.normals import make_normals
from engine3d.pipeline.prepare.panoramas import draw_background, make_octahedral_map
from engine3d.pipeline.prepare.survey import survey_pieces
from engine3d.pipeline.prepare.vertices import make_vertices
from engine3d.pipeline.probes import list_probes, probe_colors, probe_geometry, spread_probes
from engine3d.pipeline.raster import fragments
from engine3d.pipeline.raster.balls import draw_balls
from engine3d.pipeline.raster.clusters import rasterise
from engine3d.pipeline.raster.edges import draw_edges
from engine3d.pipeline.raster.intersections import draw_intersections
from engine3d.pipeline.raster.lines import draw_lines
from engine3d.pipeline.raster.stacking import settle_stacking
from engine3d.pipeline.resampling import resample
from engine3d.pipeline.resolve import clear_geometry, resolve_geometry
from engine3d.pipeline.shade.centroids import find_centroids, mix_centroids, spread_centroids
from engine3d.pipeline.shade.geometry import fill_geometry
from engine3d.pipeline.shade.point_alphas import apply_point_alphas
from engine3d.pipeline.shadows.filtering import filter_shadow
from engine3d.pipeline.shadows.ground import enlarge_ground, shade_ground
from engine3d.pipeline.shadows.occlusion import find_occlusion, read_occlusion
from engine3d.pipeline.shadows.solids import hide_backs_of_solids
from engine3d.pipeline.sparse import list_sparsely, spread_sparsely
from engine3d.pipeline.tiles import draw_tiles
from engine3d.pipeline.transparency import blend_fragments

_MULTISAMPLING = {"centroid": find_centroids, "spreading": spread_centroids, "mixing": mix_centroids}

KERNELS: dict[str, tuple[Callable[..., None], Layouts]] = {
    "survey": (survey_pieces, (PREPARATION,)),
    "clustering": (cluster_pieces, (PREPARATION,)),
    "vertex counting": (add_up_vertices, (PREPARATION,)),
    "vertex": (make_vertices, (PREPARATION,)),
    "cloud": (measure_cloud, (CLOUD_JOB,)),
    "joints": (lay_out_joints, (DEFORMING_JOB,)),
    "deforming": (deform_characters, (DEFORMING_JOB,)),
    "culling": (partial(cull_draws, z_sort=False), (CONTEXT,)),
    "z-sort culling": (partial(cull_draws, z_sort=True), (CONTEXT,)),
    "binning": (bin_clusters, (CONTEXT,)),
    "scheduling": (schedule_tiles, (CONTEXT,)),
    "tile": (draw_tiles, (CONTEXT, TILE)),
    "raster": (rasterise, (CONTEXT, TILE)),
    "line": (draw_lines, (CONTEXT, TILE)),
    "edge": (draw_edges, (CONTEXT, TILE)),
    "ball": (draw_balls, (CONTEXT, TILE)),
    "painter": (fragments.paint, (CONTEXT, TILE)),
    "alpha test": (fragments.alpha_test, (CONTEXT, TILE)),
    "line test": (fragments.draw_line_over_faces, (CONTEXT, TILE)),
    "intersection": (draw_intersections, (CONTEXT, TILE)),
    "stacking": (settle_stacking, (CONTEXT, TILE)),
    "A-buffer": (fragments.collect_fragments, (CONTEXT, TILE)),
    "depth alpha test": (fragments.alpha_test_depths, (CONTEXT, TILE)),
    "map": (read_map, (TEXTURE, LOOKUP)),
    "face alpha": (partial(apply_point_alphas, has_sides=True), (CONTEXT, TILE, SURFACE)),
    "line alpha": (partial(apply_point_alphas, has_sides=False), (CONTEXT, TILE, SURFACE)),
    **{
        f"{edge} {kind} shadow": (
            partial(filter_shadow, is_local=kind == "local", is_soft=edge == "soft"),
            (CONTEXT, LIGHT, RECEIVER),
        )
        for edge in ("hard", "soft")
        for kind in ("directional", "local")
    },
    "solids": (hide_backs_of_solids, (SOLIDS_JOB,)),
    "occlusion": (find_occlusion, (OCCLUSION_JOB,)),
    "occlusion reading": (read_occlusion, (CONTEXT, RECEIVER)),
    "ground": (shade_ground, (CONTEXT,)),
    "ground enlarging": (enlarge_ground, (CONTEXT,)),
    "transparency": (blend_fragments, (CONTEXT, TILE)),
    **{
        f"{side} × {side} {name}": (partial(body, side=side), (CONTEXT, TILE))
        for name, body in _MULTISAMPLING.items()
        for side in (2, 4, 8)
    },
    **{
        f"{primitive} {values}": (
            partial(fill_geometry, has_sides=primitive == "face", with_normals=values == "G-buffer"),
            (CONTEXT, TILE, SURFACE),
        )
        for primitive in ("face", "line")
        for values in ("G-buffer", "depth and id")
    },
    "G-buffer clearing": (clear_geometry, (CONTEXT, TILE)),
    "G-buffer resolving": (resolve_geometry, (CONTEXT, TILE)),
    "G-buffer probing": (probe_geometry, (CONTEXT, TILE)),
    "probe listing": (list_probes, (CONTEXT, TILE)),
    "probe spreading": (spread_probes, (CONTEXT, TILE)),
    "colour probing": (probe_colors, (CONTEXT, TILE)),
    "sparse listing": (list_sparsely, (CONTEXT, TILE)),
    "sparse spreading": (spread_sparsely, (CONTEXT, TILE)),
    "resampling": (resample, (RESAMPLING_JOB,)),
    "mask": (draw_masks, (CONTEXT, TILE)),
    "normals": (make_normals, (NORMALS_JOB,)),
    "mipmap": (make_level, (MIPMAP_JOB,)),
    "octahedral map": (make_octahedral_map, (OCTAHEDRAL_JOB,)),
    "environment background": (draw_background, (BACKGROUND_JOB,)),
}
