"""Standing a loaded world upright. It is a change of basis, so the numbers come out as if the file had held them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import Axes, Mesh, Morph, Rig, Skin, T3DObject, TCamera, TPath, TWorld
from engine3d.animation.track import Track
from engine3d.maths.arrays import Floats
from engine3d.scene.clips import driven
from engine3d.scene.node import anchors_first
from engine3d.scene.rig import MORPHED
from engine3d_formats.rolling import level_roll


def turn_world(world: TWorld, matrix: Floats) -> None:
    """Turn all of a world, in place, by a 4 × 4 matrix that only swaps and flips axes."""
    turn, frames = _Turn(matrix), world.frame_range()
    joints = [joint for obj in world.objects if obj.skin for joint in obj.skin.joints]
    nodes = anchors_first([*world.objects, *world.lights, *world.cameras.values(), *driven(world.clips), *joints])
    rolls = {
        node: level_roll(node.replace(parent=None, target_parent=None) if node.mounted else node, frames, turn.linear)
        for node in nodes
        if isinstance(node, TCamera)
    }
    all_axes = [node for node in nodes if isinstance(node, Axes)]
    world.clips = {
        name: {node: path if node in all_axes else turn.path(path) for node, path in clip.items()}
        for name, clip in world.clips.items()
    }
    # A camera's own axes are the same whichever way is up, and so are those that an `Axes` numbers.
    mounts: dict[Any, T3DObject] = {
        node: T3DObject(parent=node, matrix=matrix.T) for node in (*rolls, *all_axes) if node.was_anchor
    }
    stands = []  # an `Axes` keeps its fields, and is turned as a whole by a group above it
    for node in nodes:
        if isinstance(node, Axes):
            is_hidden = isinstance(node.parent, T3DObject) and node.parent.hidden
            node.parent = T3DObject(parent=mounts.get(node.parent, node.parent), matrix=matrix, hidden=is_hidden)
            stands.append(node.parent)
            continue
        if isinstance(node, TCamera):
            node.roll, node.path = rolls[node]
        if isinstance(node, T3DObject):
            node.mesh, node.skin = node.mesh and turn.mesh(node.mesh), node.skin and turn.skin(node.skin)
        node.path = node.path and turn.path(node.path)
        for field in node._fields:
            if field in turn.channels:
                setattr(node, field, turn.channels[field](getattr(node, field)))
            elif field in ("parent", "target_parent") and getattr(node, field) in mounts:
                setattr(node, field, mounts[getattr(node, field)])
    for group in (*mounts.values(), *stands):
        world.add(group)
    if section := world.section:
        world.section = section.replace(point=turn.linear @ section.point, normal=turn.linear @ section.normal)


class _Turn:
    """Turns each mesh, skin and path once, so that what was shared stays shared."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix, self.linear = matrix, matrix[:3, :3]
        self._order, self._signs = np.abs(self.linear).argmax(axis=1), self.linear.sum(axis=1).astype(np.float32)
        self.channels: dict[str, Callable[[ArrayLike], Floats]] = {
            **dict.fromkeys(("position", "target", "direction", "pivot"), self._vectors),
            "rotation": lambda quaternions: self._vectors(quaternions, start=1),
            "scale": lambda factors: np.asarray(factors)[..., self._order],
        }
        self.mesh, self.skin = cache(self._mesh), cache(self._skin)
        self.path, self._track = cache(self._path), cache(self._keys)

    def _vectors(self, rows: ArrayLike, start: int = 0) -> Floats:
        """Return rows with their three numbers from `start` on turned. Those in float32 stay so."""
        turned: Floats = np.array(rows, np.result_type(np.asarray(rows), np.float32))
        part = turned[..., start : start + 3]
        part[:] = part[..., self._order] * self._signs + 0  # adding 0 clears the sign of -0.0
        return turned

    def _arrays(self, owner: Mesh | Morph) -> dict[str, Any]:
        arrays = {field: getattr(owner, field) for field in MORPHED}
        return {field: None if rows is None else self._vectors(rows) for field, rows in arrays.items()}

    def _mesh(self, mesh: Mesh) -> Mesh:
        if (rig := mesh.rig) and rig.morphs:
            morphs = [Morph(**self._arrays(morph), name=morph.name) for morph in rig.morphs]
            rig = Rig(rig.joint_weights, rig.joints, morphs=morphs)
        return mesh.replace(**self._arrays(mesh), rig=rig)

    def _skin(self, skin: Skin) -> Skin:
        return Skin(skin.joints, self._matrix @ skin.inverse_binds @ self._matrix.T)

    def _path(self, path: TPath) -> TPath:
        return TPath.from_tracks({channel: self._track(channel, track) for channel, track in path.tracks.items()})

    def _keys(self, channel: str, track: Track) -> Track:
        if (turned := self.channels.get(channel)) is None:
            return track
        slopes = None if track.slopes is None else turned(track.slopes)
        return replace(track, values=turned(track.values), slopes=slopes, turns=self._vectors(track.turns))
