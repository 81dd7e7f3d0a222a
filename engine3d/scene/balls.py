"""The points of a cloud are drawn as balls. This is when, and how large."""

from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats, unit
from engine3d.maths.transforms import transform_points
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import T3DObject

_SAMPLE = 1024
_LONE_POINT = 9.0  # pixels
_WITHIN_MARGINS = 0.005  # of a cloud's extent


class Sizing(NamedTuple):
    """What makes the diameters of a mesh's points."""

    factor: float
    times: Literal["one", "sizes", "estimate"]
    in_pixels: bool = False


def sizing_of(mesh: Mesh, material: Material) -> Sizing:
    """Return how large a material makes a mesh's points."""
    factor = material.point_size or 1.0
    if material.point_size is not None and material.point_unit != "relative":
        return Sizing(factor, "one" if mesh.sizes is None else "sizes", material.point_unit == "pixels")
    if mesh.sizes is not None:
        return Sizing(factor, "sizes")
    return Sizing(factor, "estimate") if extent_of(mesh) else Sizing(factor * _LONE_POINT, "one", in_pixels=True)


def cloud_mode(mesh: Mesh, material: Material) -> str:
    """Return the mode that suits a cloud. A line width, with no other size, asks for the classic dots."""
    if material.line_width != 1 and material.point_size is None and mesh.sizes is None:
        return "dots"
    return "unlit_cloud" if material.unlit else "cloud"


def extent_of(mesh: Mesh) -> float:
    """Return the diagonal of the box round the bulk of a mesh's points, so that a few strays do not count."""
    if "extent" not in mesh.cache:
        points, strays = mesh.points, min(len(mesh.points), _SAMPLE) // 32
        some = points if len(points) <= _SAMPLE else points[np.random.default_rng(0).integers(0, len(points), _SAMPLE)]
        ordered = np.sort(some, axis=0).astype(np.float64)
        bulk = np.linalg.norm(ordered[-1 - strays] - ordered[strays]) if len(points) else 0
        mesh.cache["extent"] = float(bulk or (0 if mesh.bounds is None else np.linalg.norm(np.ptp(mesh.bounds, 0))))
    extent: float = mesh.cache["extent"]
    return extent


def scale_of_balls(matrix: Floats) -> float:
    """Return the median of how much a transform scales the three axes, so that stretching one leaves balls alone."""
    return float(np.median(np.linalg.norm(matrix[:3, :3], axis=0)))


def widest_in_pixels(obj: T3DObject) -> float:
    """Return the diameter of an object's largest ball that is sized in pixels, or 0."""
    return max((float(diameters.max(initial=0)) for diameters in _given_diameters(obj, in_pixels=True)), default=0.0)


def outlines(obj: T3DObject, points: Floats, world_from_mesh: Floats) -> Iterator[Floats]:
    """Yield points in the world that lie round those of an object's balls which are large enough to need room."""
    for diameters in _given_diameters(obj, in_pixels=False):
        assert obj.mesh is not None
        if not (are_large := diameters > _WITHIN_MARGINS * extent_of(obj.mesh)).any():
            continue
        scale = scale_of_balls(world_from_mesh)
        centres, radii = transform_points(world_from_mesh, points[are_large]), diameters[are_large, None] * (scale / 2)
        for direction in unit(np.array(list(product((-1.0, 0.0, 1.0), repeat=3)))):
            yield centres + radii * direction


def _given_diameters(obj: T3DObject, in_pixels: bool) -> Iterator[Floats]:
    """Yield those of an object's points, if they are given in that unit. Estimated ones fit in any margin."""
    mesh, material = obj.mesh, obj.materials[0]
    if mesh is None or (mesh.sizes is None and (material.point_size is None or material.point_unit == "relative")):
        return
    factor, _, are_pixels = sizing_of(mesh, material)
    if are_pixels == in_pixels and mesh.is_cloud and not obj.hidden:
        yield np.broadcast_to(factor, len(mesh.points)) if mesh.sizes is None else mesh.sizes * np.float64(factor)
