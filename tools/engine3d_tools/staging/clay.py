"""Finding out what a camera would see, from tiny pictures of bare shapes."""

from collections.abc import Sequence

import numpy as np

from engine3d import Material, Mesh, Picture, T3DObject, TCamera, TWorld
from engine3d.maths.aiming import orbit_axes
from engine3d.maths.arrays import Floats, Ints
from engine3d_tools.staging.parts import Part
from engine3d_tools.staging.proofs import shrunk

_SIDE = 64
_MODE = "pbr"  # the picture itself will need it, so nothing more is compiled
_CLAY = {two_sided: Material(two_sided=two_sided) for two_sided in (False, True)}
_CUBE_MAP = (0, 0), (90, 0), (180, 0), (270, 0), (0, -90), (0, 90)


class Clay:
    """Some parts, each with its index as its id. They are as one-sided as their materials, unless `two_sided` says."""

    def __init__(self, parts: Sequence[Part], frame: float, two_sided: bool | None = None) -> None:
        self.parts, self.frame, self.world = parts, frame, TWorld()
        self.size = max(part.size for part in parts)
        for index, part in enumerate(parts):
            mesh, materials = (
                (part.mesh, part.obj.materials) if part.rows is None else (_alone(part), part.materials[:1])
            )
            clay = [_CLAY[each.two_sided if two_sided is None else two_sided] for each in materials]
            self.world.add(part.obj.replace(id=index, mesh=mesh, materials=clay, mode=_MODE))
        self._copy_ancestors()

    def _copy_ancestors(self) -> None:
        """Parents in another world would do, but would be posed one by one for every picture."""
        groups: dict[T3DObject, T3DObject] = {}
        for obj in self.world.objects[:]:
            while isinstance(parent := obj.parent, T3DObject) and parent not in self.world.objects:
                if parent not in groups:
                    groups[parent] = self.world.add(parent.replace(id=None, mesh=None, skin=None, weights=()))
                obj.parent = groups[parent]
                obj = groups[parent]

    def proof(self, camera: TCamera, frame: float | None = None) -> Picture:
        """Return a tiny picture, by default at the frame that the parts are from."""
        return shrunk(camera, _SIDE).render(self.world, self.frame if frame is None else frame)

    def shares(self, ids: Ints) -> Floats:
        """Return how much of a picture each part covers."""
        return np.bincount(ids[ids >= 0], minlength=len(self.parts)) / ids.size

    def all_round(self, eye: Floats) -> tuple[Ints, Ints]:
        """Return the ids in the upper and the lower half of a cube map round a point. The top or bottom comes last."""
        *sides, top, bottom = (self._towards(eye, orbit_axes(*angles)[2], 90, 16).ids for angles in _CUBE_MAP)
        upper, lower = np.split(np.array(sides), 2, axis=1)
        return np.concatenate([*upper, top]), np.concatenate([*lower, bottom])

    def clearance(self, start: Floats, way: Floats) -> float:
        """Return how far it is to the first face in some direction, or close beside it."""
        return float(self._towards(start, way, 12, 3).depth.min())

    def _towards(self, eye: Floats, way: Floats, fov: float, side: int) -> Picture:
        camera = TCamera(eye, eye + way * self.size, fov=fov, size=(side, side))
        return camera.render(self.world, self.frame)


def _alone(piece: Part) -> Mesh:
    used, faces = np.unique(piece.faces, return_inverse=True)
    return Mesh(piece.points[used], faces.reshape(-1, 3))
