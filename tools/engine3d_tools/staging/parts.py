"""A world as boxes and samples of faces: enough to suspect, at little cost, that the usual view will not do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine3d import ANNOTATION, Material, Mesh, T3DObject, TWorld
from engine3d.maths.arrays import Floats, Ints, area_vectors, box_around, unit
from engine3d.maths.transforms import transform_points
from engine3d.maths.welding import weld
from engine3d.scene.lazy import lazy
from engine3d.scene.topology import connect

_GOLDEN = (5**0.5 - 1) / 2
_MOST_FACES, _PLANES, _POINTS = 2048, 64, 512  # in samples
_ON_THE_HULL = 0.05  # of the size; it allows for a wall's thickness
_MOST_PIECES = 64


@dataclass(eq=False)
class Part:
    """An object as it is at one frame, or some of its faces."""

    obj: T3DObject
    mesh: Mesh
    points: Floats
    """Those of the mesh, posed."""
    matrix: Floats
    box: Floats
    """[lowest, highest] corner in the world."""
    rows: Ints | None = None
    """Which of the mesh's faces, if not all."""

    @lazy
    def faces(self) -> Ints:
        """Indices into `points`."""
        return self.mesh.faces if self.rows is None else self.mesh.faces[self.rows]

    @lazy
    def extent(self) -> Floats:
        """Its size along each axis."""
        extent: Floats = self.box[1] - self.box[0]
        return extent

    @lazy
    def size(self) -> float:
        """Its greatest extent."""
        return float(max(self.extent.tolist()))

    @lazy
    def materials(self) -> Sequence[Material]:
        """Those that its faces may use."""
        materials, slots = self.obj.slot_materials(), self.mesh.face_materials
        if self.rows is None or slots is None:
            return materials
        return [materials[slot] for slot in np.unique(slots[self.rows])]

    def triangles(self, most: int = _MOST_FACES) -> Floats:
        """Return the (n, 3, 3) corners of a sample of its faces in the world, counter-clockwise from the front."""
        faces = self.faces[sample(len(self.faces), most)]
        return transform_points(self.matrix, self.points[faces[:, ::-1] if np.linalg.det(self.matrix) < 0 else faces])


def parts_of(world: TWorld, frame: float) -> list[Part]:
    """Return a part for each object that shows at `frame`, but for a model's annotations."""
    pose, parts, is_annotated = world.pose(frame), [], is_annotated_model(world)
    is_square = np.count_nonzero(np.abs(unit(pose.world_from_mesh[:, :3, :3])) > 1e-6, axis=(1, 2)) <= 3
    for row in np.flatnonzero(pose.visible).tolist():
        obj, matrix = pose.hierarchy.objects[row], pose.world_from_mesh[row]
        if is_annotated and ANNOTATION in obj.attributes:
            continue
        if (mesh := obj.mesh) is not None and mesh.bounds is not None:
            points = pose.points(row)
            outermost = mesh.bounds if is_square[row] and points is mesh.points else points
            parts.append(Part(obj, mesh, points, matrix, box_around(transform_points(matrix, outermost))))
    return parts


def is_annotated_model(world: TWorld) -> bool:
    """Tell whether a world shows both annotations and something else."""
    attributes = {obj.attributes for obj in world.objects if obj.mesh is not None and not obj.hidden}
    return len({ANNOTATION in each for each in attributes}) == 2


def box_of(parts: Sequence[Part]) -> Floats:
    """Return the [lowest, highest] corner of some parts."""
    return box_around(np.concatenate([part.box for part in parts]))


def pieces_of(part: Part) -> list[Part]:
    """Return the connected pieces of a whole object. If there are very many, the smallest stay together."""
    places = weld(part.points)[part.faces]
    roots = connect(len(part.points), np.tile(places[:, 0], 2), places[:, 1:].T.ravel())[places[:, 0]]
    if not roots.max() > roots.min():
        return [part]
    order = np.argsort(roots, kind="stable")
    starts = np.flatnonzero(np.diff(roots[order], prepend=-1))
    corners = transform_points(part.matrix, part.points)[part.faces[order].ravel()]
    boxes = np.stack([extreme.reduceat(corners, 3 * starts) for extreme in (np.minimum, np.maximum)], axis=1)
    by_size, rows = np.argsort(-np.ptp(boxes, axis=1).max(axis=1)), np.split(order, starts[1:])
    pieces = [(boxes[each], rows[each]) for each in by_size[:_MOST_PIECES]]
    if len(rest := by_size[_MOST_PIECES:]):
        pieces.append((box_around(boxes[rest].reshape(-1, 3)), np.concatenate([rows[each] for each in rest])))
    return [Part(part.obj, part.mesh, part.points, part.matrix, *piece) for piece in pieces]


def sample(count: int, most: int) -> Ints:
    """Return up to `most` of `count` indices, evenly spread but in step with no pattern."""
    return np.arange(count) if count <= most else (np.arange(most) * _GOLDEN % 1 * count).astype(np.intp)


def plainness(triangles: Floats) -> float:
    """Return the share of a surface that lies on its convex hull: 1 for a box, a dome or a sheet, however wound."""
    vectors = area_vectors(triangles)
    if not (areas := np.linalg.norm(vectors, axis=1).cumsum()).any():
        return 0.0
    picked = areas.searchsorted((np.arange(_PLANES) + 0.5) / _PLANES * areas[-1])
    normals, corners = unit(vectors[picked]), triangles.reshape(-1, 3)
    points = np.concatenate([corners[sample(len(corners), _POINTS)], *triangles[picked]])
    heights = points @ normals.T - (triangles[picked, 0] * normals).sum(axis=1)
    beyond = np.minimum(heights.max(axis=0), -heights.min(axis=0))
    return float(np.mean(beyond <= _ON_THE_HULL * np.ptp(points, axis=0).max()))


def outwardness(triangles: Floats) -> float:
    """Return 1 if all faces look away from the middle of them, and -1 if all look towards it."""
    middle = box_around(triangles.reshape(-1, 3)).mean(axis=0)
    volumes = (area_vectors(triangles) * (triangles[:, 0] - middle)).sum(axis=1)
    return float(volumes.sum() / (np.abs(volumes).sum() or 1))
