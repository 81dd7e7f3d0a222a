"""Deciding, from a mesh at rest, which corners are smoothed together and how much each weighs. See `scene.normals`."""

import math

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, break_if, continue_if, forever, loop, otherwise, when
from engine3d.jit.functions import atan2, dot, maximum, minimum, sqrt
from engine3d.jit.lanes import DOUBLE, FLOAT, INT, Lanes, from_lanes, lanes, select, shuffle
from engine3d.jit.memory import Span, Struct
from engine3d.jit.trace import builder
from engine3d.pipeline.prepare.smoothing import Smoothing, face_of, next_corner, vector_of
from engine3d.scene.normals import ANCHOR_WEIGHT, BEHIND, FLAT, MARGIN, SHORTEST
from engine3d.scene.topology import MOST_FACES_ON_AN_EDGE

_UNSHARED = 1 << 31


def measure_face(mesh: Smoothing, face: Lanes, area: Lanes, corner_dots: list[Lanes]) -> Lanes:
    """Note a face's area, angles and edges, given its edges' dot product at each corner. Return whether it is sound."""
    first = 3 * face
    places = from_lanes([mesh.place(first + k) for k in range(3)])
    starts, ends = (Lanes(shuffle(places.value, places.value, order)) for order in ((0, 1, 2, 2), (1, 2, 0, 0)))
    sound = (area > 0) & (starts != ends).all()
    mesh.areas[face] = select(sound, area, 0)
    per_area = 1 / area
    cotangents = from_lanes([(corner_dots[k] * per_area).to(FLOAT) for k in (0, 1, 2, 2)])
    angles, lows, highs = select(sound, atan2(1.0, cotangents), 1.0), minimum(starts, ends), maximum(starts, ends)
    for k in range(3):
        corner = first + k
        mesh.weights[corner], mesh.links[corner] = angles.lane(k), corner << 1
        # An edge's key is its two places. A degenerate face's sides get keys that no other has.
        high = select(sound, highs.lane(k), _UNSHARED + corner)
        mesh.keys[corner] = lows.lane(k) * mesh.key_step << 32 | high
    patch = mesh.corner_count + face
    mesh.links[patch] = patch << 1
    return sound


def join_across(mesh: Smoothing, side: Lanes) -> None:
    """Join a side's corners to those across its edge if that is smooth, and the faces too if it is flat."""
    chain = Scalar(side)
    for _ in loop(1, MOST_FACES_ON_AN_EDGE):
        chain.value = mesh.earlier[chain.value]
        break_if((other := chain.value) < 0)
        face, neighbour = face_of(side), face_of(other)
        opposed = mesh.place(side) == mesh.place(other)  # faces wound alike run along their edge in opposite directions
        cosine = dot(*(vector_of(mesh.direction(each).to(DOUBLE)) for each in (face, neighbour)))
        cosine = select(opposed, -cosine, cosine)
        continue_if(cosine <= mesh.least_cosine)
        with when(cosine > FLAT):
            _join(mesh.struct, mesh.corner_count + face << 1, mesh.corner_count + neighbour << 1)
        after = next_corner(other, neighbour)
        for own, across in (
            (side, select(opposed, other, after)),
            (next_corner(side, face), select(opposed, after, other)),
        ):
            with when(_join(mesh.struct, own << 1, across << 1 | opposed) != 0):
                mesh.weights[own] = math.nan  # a one-sided fan, like a Möbius strip, has no mean normal


@subroutine
def _join(mesh: Struct, first: Lanes, second: Lanes) -> Lanes:
    """Lock-free union-find with parity, on `item << 1 | parity`. Return whether the two were opposed already.

    The lower root always wins, so the outcome does not depend on which thread came first.
    """
    links, one, other = mesh.links, Scalar(first.to(INT)), Scalar(second.to(INT))
    for _ in forever():
        # Rem's order: only the higher of the two climbs, and it stops as soon as they meet.
        high, low = maximum(one.value, other.value), minimum(one.value, other.value)
        break_if(high ^ low <= 1)
        item, parity = high >> 1, high & 1
        parent = _load_shared(links, item)
        with when(parent >> 1 == item):
            swap = builder().cmpxchg(links.address(item), parent.value, (low ^ parity).to(INT).value, "monotonic")
            one.value = select(Lanes(builder().extract_value(swap, 1)), low, high)
        with otherwise():
            above = _load_shared(links, parent >> 1) ^ parent & 1
            with when(above != parent):  # path halving
                builder().atomic_rmw("xchg", links.address(item), above.value, "monotonic")
            one.value = above ^ parity
        other.value = low
    opposed: Lanes = one.value ^ other.value
    return opposed


def _load_shared(numbers: Span, index: Lanes) -> Lanes:
    return Lanes(builder().load_atomic(numbers.address(index), "monotonic", 4, typ=INT))


def number_groups(mesh: Smoothing) -> None:
    """Sum the patches' areas, turn each corner's link into its group's pick, and list the groups' members."""
    links, starts, marks, face_count = mesh.links, mesh.starts, mesh.marks, mesh.face_count
    patches = links.after(mesh.corner_count)
    for point in loop(0, mesh.point_count):
        marks[2 * point] = marks[2 * point + 1] = mesh.picks[point] = -1
    count = Scalar(0)
    for face in loop(0, face_count):
        # A parent comes before its children, so it holds its result by now.
        patches[face], parent = face, (patches[face] >> 1) - mesh.corner_count
        patches[face] = patch = patches[parent]
        area = mesh.areas[face]
        mesh.areas[patch] += select(patch == face, 0, area)
        for corner in loop(3 * face, 3 * face + 3):
            point, link = mesh.faces[corner], Scalar(links[corner])
            with when((area == 0) | mesh.has_normals):
                # Degenerate corners go together by their point, since where they lie says nothing; others by place.
                mark = select(area == 0, 2 * point, 2 * mesh.places[point] + 1)
                marks[mark] = first = select(marks[mark] < 0, corner, marks[mark])
                link.value = first << 1
            with when(link.value >> 1 == corner):
                links[corner], starts[count.value] = face_count + count.value << 1, 0
                count.value += 1
            links[corner] = pick = links[link.value >> 1] ^ link.value & 1
            starts[(pick >> 1) - face_count] += 1
            with when(mesh.has_normals), when((area > 0) | (mesh.picks[point] < 0)):
                mesh.picks[point] = pick
    for point in loop(0, select(mesh.has_normals, mesh.point_count, 0)):  # one that no face uses goes with its twins
        first = marks[2 * mesh.places[point] + 1]
        with when((mesh.picks[point] < 0) & (first >= 0)):
            mesh.picks[point] = links[first]
    mesh.struct.group_count = count.value
    _list_members(mesh, count.value)


def _list_members(mesh: Smoothing, group_count: Lanes) -> None:
    """Counting sort, given the groups' sizes. Filling from the back leaves each group's mark at its start."""
    starts, total = mesh.starts, Scalar(0)
    starts[group_count] = 0
    for group in loop(0, group_count + 1):
        total.value += starts[group]
        starts[group] = total.value
    for corner in loop(mesh.corner_count - 1, -1, -1):
        group = (mesh.links[corner] >> 1) - mesh.face_count
        starts[group] = slot = starts[group] - 1
        mesh.members[slot] = corner


def weigh(mesh: Smoothing, start: Lanes, stop: Lanes) -> None:
    """Give a group's corners signed weights whose sizes sum to 1. With given normals, put its anchor first."""
    members, total, anchor = mesh.members, Scalar(lanes(0, DOUBLE)), Scalar(start)

    def weight_of(corner: Lanes, face: Lanes) -> Lanes:
        area = mesh.areas[mesh.links[mesh.corner_count + face]]
        weight: Lanes = mesh.weights[corner] * select(area > 0, area, 1)
        return weight

    for slot in loop(start, stop):
        total.value += weight_of(corner := members[slot], face_of(corner))
    per_total = 1 / total.value
    for slot in loop(stop - 1, start - 1, -1):
        face = face_of(corner := members[slot])
        share, turned = weight_of(corner, face) * per_total, Scalar(mesh.links[corner] & 1 != 0)
        with when(mesh.has_normals):
            turned.value = dot(vector_of(mesh.direction(face)), mesh.given_normal(mesh.faces[corner])) < BEHIND
            anchor.value = select(share * (stop - start) >= ANCHOR_WEIGHT, slot, anchor.value)
        mesh.weights[corner] = select(turned.value, -share, share)
    members[start], members[anchor.value] = members[anchor.value], members[start]


def release_cone_tips(mesh: Smoothing, start: Lanes, stop: Lanes, mean: Lanes) -> None:
    """Give each of a group's corners its own face's normal if the mean is further from that than the crease angle."""
    vector = vector_of(mean)
    least = maximum((mesh.least_cosine - 2 * MARGIN) * sqrt(dot(vector, vector)), SHORTEST)
    for slot in loop(start, stop):
        face = face_of(corner := mesh.members[slot])
        along = dot(vector, vector_of(mesh.direction(face)))
        suits = select(mesh.links[corner] & 1, -along, along) > least
        with when(~suits), when(mesh.areas[face] > 0):
            mesh.links[corner] = face << 1


def split_points(mesh: Smoothing) -> None:
    """Copy points until each has one pick. Group by group, only a point's last copy of each parity can be reused."""
    picks, last_copies, count = mesh.picks, mesh.marks, Scalar(mesh.point_count)
    for point in loop(0, mesh.point_count):
        last_copies[2 * point] = last_copies[2 * point + 1] = mesh.sources[point] = point
    for slot in loop(0, mesh.corner_count):
        corner = mesh.members[slot]
        point, pick = mesh.faces[corner], mesh.links[corner]
        mark = 2 * point + (pick & 1)
        held = picks[last_copies[mark]]
        with when((held >= 0) & (held != pick)):
            last_copies[mark], mesh.sources[count.value] = count.value, point
            count.value += 1
        mesh.split_faces[corner] = copy = last_copies[mark]
        picks[copy] = pick
    mesh.struct.point_count = count.value
