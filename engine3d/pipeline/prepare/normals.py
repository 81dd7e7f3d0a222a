"""The normals kernel: from faces' normals to groups' means to points. At rest, it finds the groups too."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, Variable, continue_if, loop, otherwise, set_bits, when
from engine3d.jit.functions import cross, dot, sqrt
from engine3d.jit.lanes import FLOAT, Lanes, from_lanes, select, shuffle
from engine3d.jit.memory import Struct
from engine3d.jit.trace import builder, widened
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.normals import FACES, GROUP, JOIN, MEANS, PAIR, POINTS, SPLIT, WELD
from engine3d.pipeline.prepare import creases
from engine3d.pipeline.prepare.smoothing import Smoothing, face_of, vector_of
from engine3d.pipeline.prepare.welding import link_equal_keys, weld
from engine3d.pipeline.tasks import claimed
from engine3d.scene.normals import SHORTEST, THINNEST


def make_normals(job: Struct) -> None:
    """Take each part through the steps whose bits are set. Parts of one mesh must be given one step at a time."""
    at_rest = job.at_rest != 0
    with widened(4):
        for task in claimed(job.tasks):
            part = job.parts[task]
            for step in set_bits(job.steps):
                _take_step(Smoothing(job.meshes[part.mesh]), step, part, at_rest)


def _take_step(mesh: Smoothing, step: Lanes, part: Struct, at_rest: Lanes) -> None:
    def share_of(count: Lanes) -> Iterator[Lanes]:
        start, stop = (Lanes(builder().udiv((count * (part.number + end)).value, part.count.value)) for end in (0, 1))
        return loop(start, stop)

    with when(step == WELD):
        weld(mesh)
    with when(step == FACES):
        for face in share_of(mesh.face_count):
            _face_normal(mesh, face, at_rest)
    with when((step == PAIR) & ~mesh.has_normals):
        link_equal_keys(mesh.struct, mesh.corner_count)
    with when((step == JOIN) & ~mesh.has_normals):
        for side in share_of(mesh.corner_count):
            creases.join_across(mesh, side)
    with when(step == GROUP):
        creases.number_groups(mesh)
    with when(step == MEANS):
        for group in share_of(mesh.group_count):
            _group_mean(mesh, group, at_rest)
    with when((step == SPLIT) & ~mesh.has_normals):
        creases.split_points(mesh)
    with when(step == POINTS):
        for point in share_of(mesh.point_count):
            _point_normal(mesh, point, at_rest)


def _face_normal(mesh: Smoothing, face: Lanes, at_rest: Lanes) -> None:
    a, b, c = (mesh.position(mesh.faces[3 * face + k]) for k in range(3))
    to_b, to_c = b - a, c - a
    normal = _rotated(to_b * _rotated(to_c) - _rotated(to_b) * to_c)  # the cross product
    area = sqrt(_sum(normal * normal))
    sound = Scalar(area > THINNEST * _sum(to_b * to_b + to_c * to_c))
    with when(at_rest):
        corner_dots = [_sum(to_b * to_c), _sum(to_b * (b - c)), _sum(to_c * (c - b))]
        sound.value = creases.measure_face(mesh, face, select(sound.value, area, 0), corner_dots)
    scale = select(sound.value, 1 / area, 0).spread()
    mesh.directions.write(face << 2, (normal * scale).to(FLOAT).value)


def _rotated(vector: Lanes) -> Lanes:
    return Lanes(shuffle(vector.value, vector.value, (1, 2, 0, 3)))


def _sum(vector: Lanes) -> Lanes:
    return vector.lane(0) + vector.lane(1) + vector.lane(2)


def _group_mean(mesh: Smoothing, group: Lanes, at_rest: Lanes) -> None:
    start, stop, mean = mesh.starts[group], mesh.starts[group + 1], Variable(0.0)
    with when(at_rest):
        creases.weigh(mesh, start, stop)
    for slot in loop(start, stop):
        corner = mesh.members[slot]
        mean.value += mesh.direction(face_of(corner)) * mesh.weights[corner]
    mesh.directions.write(mesh.face_count + group << 2, mean.value.value)
    with when(at_rest & ~mesh.has_normals):
        creases.release_cone_tips(mesh, start, stop, mean.value)


def _point_normal(mesh: Smoothing, point: Lanes, at_rest: Lanes) -> None:
    def store(normal: Vector) -> None:
        mesh.normals.write(3 * point, from_lanes([part.to(FLOAT) for part in normal]).value)

    with when(mesh.has_normals):  # what stays if the faces give no direction
        store(mesh.given_normal(point))
    with otherwise():
        store(Vector(0, 0, 1))
    continue_if((pick := mesh.picks[point]) < 0)
    normal = Variable(mesh.direction(pick >> 1) * select(pick & 1, -1.0, 1.0))
    with when(mesh.has_normals):
        x, y, z = _tilted(mesh, point, (pick >> 1) - mesh.face_count, vector_of(normal.value), at_rest)
        normal.value = from_lanes([x, y, z, z])
    vector = vector_of(normal.value)
    with when(dot(vector, vector) > SHORTEST**2):
        store(vector)


def _tilted(mesh: Smoothing, point: Lanes, group: Lanes, mean: Vector, at_rest: Lanes) -> Vector:
    """Return a group's mean plus a point's tilt, which turns with the tangent frame of the group's anchor."""
    anchor = face_of(mesh.members[mesh.starts[group]])
    a, b = (mesh.position(mesh.faces[3 * anchor + k]) for k in range(2))
    normal, given = vector_of(mesh.direction(anchor)), mesh.given_normal(point)
    across = cross(normal, vector_of(b - a))
    width = sqrt(dot(across, across))
    across = Vector(*(part.to(FLOAT) for part in across * select(width > 0, 1 / width, 0)))
    along = cross(across, normal)
    with when(at_rest):
        tilt = given - mean
        mesh.tilts.write(3 * point, from_lanes([dot(tilt, axis) for axis in (normal, across, along)]).value)
    tilt = vector_of(Lanes(mesh.tilts.read(3 * point, 3)))
    return (mean + normal * tilt.x + across * tilt.y + along * tilt.z) * dot(given, given)  # a zero normal stays so
