"""Between a face id and the face that it stands for."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, repeat_while
from engine3d.jit.functions import lowest_bit
from engine3d.jit.lanes import DOUBLE, Lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import CLUSTER_BITS, CLUSTER_FACES
from engine3d.pipeline.layout.tile import ID_MASK
from engine3d.pipeline.projecting import ClipPoint, Interpolator, clip_matrix, read_attribute, to_clip


def cluster_at(context: Struct, entry: Lanes) -> Struct:
    """Return the visible cluster that an entry of the bins names."""
    cluster: Struct = context.bins.clusters[context.bins.entries[entry]]
    return cluster


def first_face_id(tile: Struct, entry: Lanes) -> Lanes:
    """Return the id of the first face of one of the tile's entries. The others have the ids after it."""
    face_id: Lanes = (1 + entry - tile.first_entry) << CLUSTER_BITS
    return face_id


def by_face(face_ids: Lanes, samples: Lanes) -> Iterator[tuple[Lanes, Lanes, Lanes]]:
    """Loop over the faces at some of a block's samples, given as bits. Yield each id, its first lane and its bits."""
    waiting = Scalar(samples)
    for _ in repeat_while(lambda: waiting.value != 0):
        face_id = face_ids.lane(lane := lowest_bit(waiting.value))
        its_samples = (face_ids == face_id).as_bits() & waiting.value
        waiting.value ^= its_samples
        yield face_id, lane, its_samples


class Face:
    """One primitive of a visible cluster."""

    def __init__(self, context: Struct, cluster: Struct, index: Lanes) -> None:
        self.cluster, self.draw = cluster, context.draws[cluster.draw]
        self.placement, self.shape = context.bins.placements[cluster.draw], self.draw.shape
        self.index = cluster.first_face.as_index() + index
        """Its place in the shape."""

    @classmethod
    def by_id(cls, context: Struct, tile: Struct, face_id: Lanes) -> "Face":
        """Return the face that an id other than 0 stands for."""
        entry = tile.first_entry + ((face_id & ID_MASK) >> CLUSTER_BITS) - 1
        return cls(context, cluster_at(context, entry), face_id & CLUSTER_FACES - 1)

    def in_cluster(self, corner: Lanes | int) -> Lanes:
        """Return which of the cluster's vertices is at one of the three corners."""
        vertex: Lanes = self.shape.corners[4 * self.index + corner].as_index()
        return vertex

    def vertex(self, corner: Lanes | int) -> Lanes:
        """Return which of the shape's vertices is there."""
        first: Lanes = self.cluster.first_vertex.as_index()
        return first + self.in_cluster(corner)

    def point(self, corner: Lanes | int) -> Vector:
        """Return a corner's position, in float64."""
        return Vector(*(part.to(DOUBLE) for part in read_attribute(self.shape, "position", self.vertex(corner))))

    def exact_corner(self, tile: Struct, corner: Lanes | int) -> ClipPoint:
        """Project a corner in float64."""
        return to_clip(clip_matrix(self.placement, exact=True), tile, self.point(corner))

    def depth_plane(self, tile: Struct) -> Vector:
        """Return the face's inverse depth as a plane, in float64 and with no snapping."""
        return Interpolator([self.exact_corner(tile, corner) for corner in range(3)]).inverse_depth()
