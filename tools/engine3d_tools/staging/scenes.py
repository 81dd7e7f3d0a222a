"""Telling a scene's setting from its subject: a room or a sky from what it holds, a ground from what stands on it."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine3d import TCamera
from engine3d.maths.arrays import Floats
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.parts import Part, box_of, outwardness, plainness
from engine3d_tools.staging.walls import PLAIN, THIN, holds, is_level, is_sheet, opaque, spans_as_a_wall

_MOST_WALLS = 64
_LOW = 0.2  # a terrain's height over its shorter side
_FLATTEST, _TALLEST = 0.15, 1.1  # and a room's; a cupboard's is more
_NARROWEST = 0.6  # a room's shorter side over its longer; that of a cupboard on its back is less
_SMALL = 0.25  # a subject's size over its ground's
_DWARFED, _DWARFED_IN_THE_MIDDLE = 0.15, 0.4  # and over its enclosure's
_CENTRAL = 0.3  # its distance from the middle, over its setting's size; a hinge or a handle is farther
_CLOSED = 0.8  # of the directions from inside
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


def _enclosed(parts: list[Part], eyes: Sequence[Floats], frame: float) -> Scene | None:
    """Return the scene, if plain walls close round a subject and have next to nothing on their outside."""
    spans = spans_as_a_wall(parts)
    large, small = list(compress(parts, spans)), list(compress(parts, ~spans))
    if len(large) > _MOST_WALLS or len(parts) < 2:
        return None
    walls = [part for part in opaque(large) if plainness(part.triangles()) >= PLAIN]
    if not (shell := [part for part in walls if not is_level(part)]):
        return None

    room, rest = box_of(shell), [part for part in large if part not in walls]
    terrain = [part for part in rest if is_level(part, _LOW)]
    things = small + [part for part in rest if part not in terrain]
    subject = [part for part in things if holds(room, part.box.mean(axis=0))]
    if not subject:
        subject, terrain = [part for part in terrain if holds(room, part.box.mean(axis=0))], []
    if not subject:
        return None

    faces_in = outwardness(np.concatenate([part.triangles() for part in shell])) < -0.5
    has_outside = not faces_in or any(material.two_sided for part in shell for material in part.materials)
    scene = Scene(subject, walls, terrain, is_indoors=True, has_blind_walls=has_outside)
    is_roomy = sum(np.prod(part.extent / (room[1] - room[0])) for part in subject) <= _MOST_FILLED
    if not (any(holds(room, eye) for eye in eyes) or (is_roomy and (faces_in or _is_a_room(scene, shell)))):
        return None

    solid = Clay(walls, frame, two_sided=True)
    above, _ = solid.all_round(box_of(subject).mean(axis=0))
    if np.mean(above >= 0) < _CLOSED:
        return None
    most = _MOST_DETAIL if has_outside else _MOST_BEHIND_WALLS
    return scene if not things or _detail_outside(solid, Clay(things, frame), room) <= most else None


def _is_a_room(scene: Scene, shell: list[Part]) -> bool:
    """Tell a room or a sky that faces outwards from a casing: it dwarfs its contents, or has them on its ground."""
    room, held = box_of(shell), box_of(scene.subject)
    extent = room[1] - room[0]
    shorter, longer = np.sort(extent[:2])
    has_the_shape = _FLATTEST * shorter < extent[2] < _TALLEST * shorter and shorter > _NARROWEST * longer
    if not (has_the_shape and _is_central(held, room, axes=[0, 1])):
        return False

    painted = [material for part in shell for material in part.materials if material.texture is not None]
    size = np.ptp(held, axis=0).max() / extent.max()
    if size < _DWARFED:
        return True
    if size < _DWARFED_IN_THE_MIDDLE and holds(held[:, :2], room.mean(axis=0)[:2]):  # teeth lie to one side
        return all(material.two_sided for material in painted)  # or else it is a globe

    has_terrain = bool(scene.terrain) or all(is_level(part, _LOW) for part in scene.subject)
    floors = [room[0, 2], *(part.box[1, 2] for part in scene.setting if is_level(part, _LOW))]
    is_painted_box = bool(painted) and len(scene.setting) == len(shell)
    stands_on_a_floor = np.abs(held[0, 2] - floors).min() < _FLOOR * extent[2] < np.ptp(held[:, 2])
    is_furnished = stands_on_a_floor and not is_painted_box
    return (has_terrain or is_furnished) and plainness(np.concatenate([part.triangles() for part in shell])) >= PLAIN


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
    """Return the scene, if a small subject stands in the middle of a plain ground or backdrop."""
    whole = box_of(parts)
    most = _SMALL * np.ptp(whole, axis=0).max()
    walls, subject = [part for part in parts if part.size > most], [part for part in parts if part.size <= most]
    if not (walls and subject):
        return None
    held, ground = box_of(subject), box_of(walls)
    extent, (_, shorter, longer) = held[1] - held[0], np.argsort(ground[1] - ground[0])
    is_near = holds(ground + np.array([[-most], [most]]), held.mean(axis=0))
    is_small = extent.max() <= min(most, np.ptp(ground[:, shorter]) / 2)
    is_solid = extent.min() > THIN * extent.max()
    if not (is_near and is_small and is_solid and _is_central(held, ground, axes=[shorter, longer])):
        return None
    if not all(is_sheet(part, extent[2]) for part in walls):
        return None
    return Scene(subject, walls, [], is_indoors=False, has_blind_walls=False)


def _is_central(held: Floats, setting: Floats, axes: list[int]) -> bool:
    offset = np.abs(held.mean(axis=0) - setting.mean(axis=0))
    return bool((offset < _CENTRAL * (setting[1] - setting[0]))[axes].all())
