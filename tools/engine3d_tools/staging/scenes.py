"""Telling a scene's setting from its subject: a room or a sky from what it holds, a ground from what stands on it."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine3d import TCamera
from engine3d.maths.arrays import Bools, Floats
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.parts import Part, area_vectors, box_of, outwardness, pieces_of, plainness

_WALL, _INNER_WALL = 0.45, 0.7  # of the whole, along two axes; that of a square room on the slant spans a half
_MOST_WALLS = 64
_AT_THE_EDGE = 0.08
_PLAIN, _MOSTLY_PLAIN = 0.8, 0.5
_THIN, _LOW = 0.025, 0.2  # thickness over length
_SMALL = 0.25  # a subject's size over its ground's
_DWARFED, _DWARFED_IN_THE_MIDDLE = 0.15, 0.4  # and over its enclosure's
_COARSE = 0.04  # an edge's length over the size; a dome of 72 segments has longer ones
_CLOSED = 0.8  # of the directions from inside
_TALLEST = 1.1  # a room's height over its shorter side; a cupboard's is more
_CENTRAL = 0.35  # how far a subject may be from the middle, over its setting's size; a hinge or a handle is farther
_MOST_FILLED = 0.4  # of a room's volume
_FLOOR = 0.1  # of a room's height
_MOST_DETAIL, _MOST_BEHIND_WALLS = 0.01, 0.15  # of what is seen from outside


class Scene(NamedTuple):
    """What is worth seeing, and what it is seen in."""

    subject: list[Part]
    walls: list[Part]
    """The room, sky, ground or backdrop."""
    terrain: list[Part]
    is_indoors: bool
    has_blind_walls: bool
    """Whether they hide the subject from outside."""

    @property
    def setting(self) -> list[Part]:
        """All but the subject."""
        return self.walls + self.terrain


def scene_in(parts: list[Part], eyes: Sequence[Floats], frame: float) -> Scene | None:
    """Return the scene that parts make, or None for an ordinary model. `eyes` are where the file's cameras stand."""
    scene = _enclosed(parts, eyes, frame) or _backed(parts)
    inner = scene and scene_in(scene.subject, eyes, frame)  # such as a room under a sky
    if scene is None or inner is None:
        return scene
    is_indoors, has_blind_walls = scene.is_indoors or inner.is_indoors, scene.has_blind_walls or inner.has_blind_walls
    return Scene(inner.subject, inner.walls + scene.walls, inner.terrain + scene.terrain, is_indoors, has_blind_walls)


def taken_apart(parts: list[Part]) -> list[Part]:
    """Return the parts, with the largest in pieces if it may be a setting and its subject in one mesh."""
    largest = max(parts, key=lambda part: part.size, default=None)
    if largest is None or largest.obj.deforms or len(largest.mesh.segments) or not _has_coarse_outside(largest):
        return parts
    if plainness(largest.triangles(len(largest.faces))) < _MOSTLY_PLAIN:
        return parts
    return [*pieces_of(largest), *(part for part in parts if part is not largest)]


def spans_as_a_wall(parts: Sequence[Part]) -> Bools:
    """Tell which parts are large enough to be walls. The ground may reach far beyond the walls."""
    upright = [part for part in parts if not _is_level(part, _THIN)]
    (low, high), boxes = box_of(upright or parts), np.array([part.box for part in parts])
    extents, gaps = boxes[:, 1] - boxes[:, 0], np.minimum(boxes[:, 0] - low, high - boxes[:, 1])
    gaps[:, 2] = high[2] - boxes[:, 1, 2]  # furniture too reaches the floor
    least = np.where((gaps <= _AT_THE_EDGE * (high - low)).any(axis=1), _WALL, _INNER_WALL)
    spans: Bools = (extents >= np.outer(least, high - low)).sum(axis=1) >= 2
    return spans


def holds(box: Floats, point: Floats) -> bool:
    """Tell whether a point is inside a box."""
    return bool(((box[0] < point) & (point < box[1])).all())


def opaque(parts: list[Part]) -> list[Part]:
    """Return the parts that hide what is behind them, as a glass case does not."""
    return [part for part in parts if any(each.opacity == 1 and not each.transmission for each in part.materials)]


def _enclosed(parts: list[Part], eyes: Sequence[Floats], frame: float) -> Scene | None:
    spans = spans_as_a_wall(parts)
    large, small = list(compress(parts, spans)), list(compress(parts, ~spans))
    if not 0 < len(large) <= _MOST_WALLS or len(parts) < 2:
        return None
    walls = [part for part in opaque(large) if plainness(part.triangles()) >= _PLAIN]
    if not (shell := [part for part in walls if not _is_level(part, _THIN)]):
        return None
    room, rest = box_of(shell), [part for part in large if part not in walls]
    terrain = [part for part in rest if _is_level(part, _LOW)]
    things = small + [part for part in rest if part not in terrain]
    subject = [part for part in things if holds(room, part.box.mean(axis=0))]
    if not subject:
        subject, terrain = [part for part in terrain if holds(room, part.box.mean(axis=0))], []
    if not subject:
        return None
    faces = np.concatenate([part.triangles() for part in shell])
    faces_in = outwardness(faces) < -0.5
    has_outside = not faces_in or any(material.two_sided for part in shell for material in part.materials)
    scene = Scene(subject, walls, terrain, is_indoors=True, has_blind_walls=has_outside)
    if not (any(holds(room, eye) for eye in eyes) or _has_room_inside(scene, shell, faces, faces_in)):
        return None
    solid = Clay(walls, frame, two_sided=True)
    if np.mean(solid.all_round(box_of(subject).mean(axis=0))[0] >= 0) < _CLOSED:
        return None
    most = _MOST_DETAIL if has_outside else _MOST_BEHIND_WALLS
    return scene if not things or _detail_outside(solid, Clay(things, frame), room) <= most else None


def _has_room_inside(scene: Scene, shell: list[Part], faces: Floats, faces_in: bool) -> bool:
    """Tell a room from a casing: it is mostly empty, and faces in, or dwarfs its contents, or is furnished."""
    room, held = box_of(shell), box_of(scene.subject)
    extent = room[1] - room[0]
    if sum(np.prod(part.extent / extent) for part in scene.subject) > _MOST_FILLED:
        return False
    if faces_in:
        return True
    if extent[2] > _TALLEST * extent[:2].min() or not _is_central(held, room, axes=[0, 1]):
        return False
    painted = [material for part in shell for material in part.materials if material.texture is not None]
    size, is_in_the_middle = np.ptp(held, axis=0).max() / extent.max(), holds(held[:, :2], room.mean(axis=0)[:2])
    if size < (_DWARFED_IN_THE_MIDDLE if is_in_the_middle else _DWARFED):  # teeth are small too, but lie to one side
        return size < _DWARFED or all(material.two_sided for material in painted)  # or else it is a globe
    floors = [room[0, 2], *(part.box[1, 2] for part in scene.setting if _is_level(part, _LOW))]
    is_furnished = np.abs(held[0, 2] - floors).min() < _FLOOR * extent[2]
    is_ground = bool(scene.terrain) or all(_is_level(part, _LOW) for part in scene.subject)
    has_landscape = is_ground and extent[2] > _LOW * extent[:2].min()  # a sky is high
    is_painted_box = bool(painted) and len(scene.setting) == len(shell)
    return (has_landscape or (is_furnished and not is_painted_box)) and plainness(faces) >= _PLAIN


def _detail_outside(walls: Clay, things: Clay, room: Floats) -> float:
    """Return the share that things such as wheels, doors and eyes have in the views of the walls from all round."""
    middle, size = room.mean(axis=0), float(np.linalg.norm(room[1] - room[0]))
    camera, seen, covered = TCamera(middle - (0, 2 * size, 0), middle, fov=30, size=(1, 1)), 0, 0
    for azimuth in (35, 125, 215, 305):
        behind, before = (clay.proof(camera.orbit(azimuth, 25)).depth for clay in (walls, things))
        seen += int((before < behind - 1e-4 * size).sum())  # what is flush with a wall is inside
        covered += int(np.isfinite(behind).sum())
    return seen / max(covered, 1)


def _backed(parts: list[Part]) -> Scene | None:
    whole = box_of(parts)
    most = _SMALL * np.ptp(whole, axis=0).max()
    walls, subject = [part for part in parts if part.size > most], [part for part in parts if part.size <= most]
    if not (walls and subject):
        return None
    held, ground = box_of(subject), box_of(walls)
    extent, (_, shorter, longer) = held[1] - held[0], np.argsort(ground[1] - ground[0])
    is_near = holds(ground + np.array([[-most], [most]]), held.mean(axis=0))
    is_small = extent.max() <= min(most, np.ptp(ground[:, shorter]) / 2)
    if not (is_near and is_small and extent.min() > _THIN * extent.max()):
        return None
    if not _is_central(held, ground, axes=[shorter, longer]):
        return None
    if not all(_is_sheet(part, extent[2]) for part in walls):
        return None
    return Scene(subject, walls, [], is_indoors=False, has_blind_walls=False)


def _is_sheet(part: Part, thickest: float) -> bool:
    """Tell whether a part is a thin slab, or an open surface with no more shape than a photographer's sweep."""
    if plainness(triangles := part.triangles()) < _PLAIN:
        return False
    vectors = area_vectors(triangles)
    areas = np.linalg.norm(vectors, axis=1)
    thickness = np.ptp(triangles @ vectors[areas.argmax()]) / areas.max()
    is_open = np.linalg.norm(vectors.sum(axis=0)) > 0.55 * areas.sum()  # a bowl has a half
    return bool(is_open or thickness < min(_THIN * part.size, thickest))


def _is_central(held: Floats, setting: Floats, axes: list[int]) -> bool:
    offset = np.abs(held.mean(axis=0) - setting.mean(axis=0))
    return bool((offset < _CENTRAL * (setting[1] - setting[0]))[axes].all())


def _is_level(part: Part, thickest: float) -> bool:
    width, depth, height = part.extent.tolist()
    return bool(height < thickest * min(width, depth))


def _has_coarse_outside(part: Part) -> bool:
    """Tell whether a long edge reaches an end of a mesh, as in a setting, and not in a scan or a fine model."""
    if len(part.faces) < 2 or (bounds := part.mesh.bounds) is None:
        return False
    extent = bounds[1] - bounds[0]
    is_at_end = part.points[:, extent.argmax()] == bounds[1, extent.argmax()]
    corners = part.points[part.faces[np.flatnonzero(is_at_end.take(part.faces)) // 3]]
    return bool(np.ptp(corners, axis=1).max(initial=0) > _COARSE * extent.max())
