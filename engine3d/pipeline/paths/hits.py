"""From the face that a ray has hit to the numbers that shading needs, one ray at a time."""

from engine3d.jit.calls import call, subroutine
from engine3d.jit.control import Scalar, when
from engine3d.jit.functions import cross, dot, maximum, minimum, sqrt, where
from engine3d.jit.lanes import DOUBLE, Lanes, lanes
from engine3d.jit.memory import Span, Struct, copy, fill
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline import tone
from engine3d.pipeline.layout.rays import ABOVE_ALL, BELOW_ALL, FACETED, IS_FLAT, IS_MEDIUM, ONE_SIDED, PAINTED, TILTED
from engine3d.pipeline.paths.crossing import left_medium
from engine3d.pipeline.paths.faces import Face, triples_at
from engine3d.pipeline.paths.vectors import doubles, unit
from engine3d.pipeline.projecting import are_opposed, tangent_of_face, uvs_for
from engine3d.pipeline.sampling import transformed
from engine3d.scene.material import MAPS

_HAIR, _HAIR_OF_SIZE = 2.0**-36, 2.0**-46  # of the coordinates, and of an instance: float64 errs by less


def leave(ray: Struct, vertex: Struct, crosses: Lanes) -> None:
    """Start a ray at a path's vertex. One that crosses the face there also crosses those that coincide with it."""
    fill(ray, origin=where(crosses, vertex.beyond.vector(), vertex.before.vector()), passed=0.0, passed_tolerance=0.0)
    ray.passed_priority = where(crosses, BELOW_ALL, lanes(ABOVE_ALL, ray.passed_priority.kind))
    fill(ray.leaves, instance=vertex.spot.instance, face=vertex.left_face)


def arrive(job: Struct, ray: Struct, width: Lanes, vertex: Struct, hit: Struct) -> None:
    """Fill in a path's vertex and its hit. `width` is that of its cone there."""
    face = Face(job, ray.spot)
    instance, origin, direction = face.instance, ray.origin.vector(), doubles(ray.direction.vector())
    hair = _HAIR * (ray.distance + maximum(*abs(origin))) + _HAIR_OF_SIZE * instance.size
    fill(vertex, before=origin + direction * maximum(ray.nearest - hair, 0.5 * ray.nearest))
    fill(vertex, beyond=origin + direction * (ray.distance + hair))
    copy(vertex.spot, ray.spot)
    vertex.left_face = where(face.flags & IS_FLAT != 0, -1, ray.spot.face)

    wound = face.normal_in_world(ray.normal.vector())
    is_front = dot(wound, direction) < 0
    side = where(is_front, 1.0, -1.0)
    face_normal, given = unit(wound) * side, face.normal()
    lit_side = where(are_opposed(given, face_normal * side) & (face.flags & ONE_SIDED == 0), -side, side)
    is_smooth = (face.flags & FACETED == 0) & (dot(given, given) > 0.5)
    fill(hit, normal=where(is_smooth, given * lit_side, face_normal), face_normal=face_normal, is_front=is_front)
    fill(hit, key=instance.key, root_density=0.0)
    with when(face.flags & IS_MEDIUM != 0):
        hit.left_medium = left_medium(ray)
    with when(instance.first_emitter >= 0):
        hit.root_density = job.emitters.faces[instance.first_emitter + ray.spot.face].root_density
    with when(face.flags & PAINTED != 0):
        paint(job, ray.spot, width.to(DOUBLE), hit)
    with when(face.flags & TILTED != 0):
        _find_tangent(face, ray.normal.vector(), lit_side, hit)


@subroutine
def paint(job: Struct, spot: Struct, width: Lanes, hit: Struct) -> None:
    """Fill in what a hit has of its points' UVs, colours and alphas. A `width` below 0 covers the whole face."""
    face = Face(job, spot)
    vertices, surface = face.shape.vertices, face.instance.surface
    across = cross(*face.edges())
    share = where(width < 0, 1.0, width * width / sqrt(dot(across, across)))
    for uv_set, prefix in enumerate(("", "second_")):
        values = Scalar(as_vector(0.0))
        uvs = uvs_for(face.shape, lanes(uv_set))
        with when((uvs.length > 0) & ((surface.has_second_uvs != 0) | (uv_set == 0))):
            u, v = face.column(uvs, 2, 0), face.column(uvs, 2, 1)
            area = abs((u[1] - u[0]) * (v[2] - v[0]) - (u[2] - u[0]) * (v[1] - v[0]))
            values.value = Vector(face.blend(u), face.blend(v), area * share)
        fill(hit, **{prefix + name: part for name, part in zip(("u", "v", "blur"), values.value, strict=True)})
    with when(surface.point_colors != 0):
        fill(hit, color=face.blend([tone.linear(each) for each in triples_at(vertices.color, face.vertices)]))
    with when(surface.alpha_program != 0):
        hit.alpha = face.blend(face.column(vertices.alpha, 1, 0))


def ask_material(job: Struct, probe: Struct, question: Lanes, spot: Struct, width: Lanes) -> Span:
    """Return what one of the kernels of `point` says of the material at a spot."""
    instance = job.scene.instances[spot.instance.as_index()]
    with when(instance.flags & PAINTED != 0):
        paint(job, spot, width.to(DOUBLE), probe.hits[0])
    call(question, job, instance.surface, probe)
    value: Span = probe.value
    return value


def _find_tangent(face: Face, wound: Vector, lit_side: Lanes, hit: Struct) -> None:
    """The mesh's own, or else that of the UVs of the normal map."""
    tangent, given = Scalar((as_vector(0.0), 0.0)), face.shape.vertices.tangent
    with when(given.length > 0):
        *along, sign = (face.blend(face.column(given, 4, part)) for part in range(4))
        tangent.value = Vector(*along), sign
    with when(tangent.value[1] == 0):
        surface, first, second = face.instance.surface, MAPS.index("normal"), MAPS.index("clearcoat_normal")
        texture = surface.maps[where(surface.map_bits >> first & 1 != 0, first, second)]
        with when((uvs := uvs_for(face.shape, texture.uv_set)).length > 0):
            pairs = zip(face.column(uvs, 2, 0), face.column(uvs, 2, 1), strict=True)
            derived, turn = tangent_of_face(face.points, [transformed(texture, pair) for pair in pairs])
            tangent.value = derived, where(dot(wound, face.normals[0]) >= 0, turn, -turn)
    along, sign = tangent.value
    fill(hit, tangent=unit(face.offset_in_world(along)) * lit_side)
    hit.tangent_sign = sign * face.instance.handedness * lit_side


def bulge(job: Struct, spot: Struct, direction: Vector) -> Vector:
    """Return the step from a spot up to the smooth surface that its face stands for, after Hanika.

    `direction` goes down through the face. Where the surface is flat or hollow on the other side, there is no step.
    """
    face, step = Face(job, spot), Scalar(doubles(as_vector(0.0)))
    point = face.blend(face.points)
    across = cross(*face.edges())
    for corner, normal, weight in zip(face.points, face.normals, face.weights, strict=True):
        normal = unit(face.normal_in_world(normal))
        normal = where(dot(normal, across) * dot(direction, across) > 0, -normal, normal)
        step.value -= normal * (weight * minimum(dot(face.offset_in_world(point - corner), normal), 0.0))
    return as_vector(step.value)
