"""Where 3D Studio names and measures things differently from the engine."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine3d import TCamera, Texture
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import plane_turn
from engine3d_formats.dot_3ds.layout import DUMMY

LENS_TIMES_FOV = 2400.0
METRES_PER_INCH = 0.0254
FPS = 30.0
_ASPECT = 4 / 3


class Placing(NamedTuple):
    """How a map lies: scaled, moved, and then turned clockwise about the image's middle. The signs are assimp's."""

    u_scale: float = 1.0
    v_scale: float = 1.0
    u_offset: float = 0.0
    v_offset: float = 0.0
    angle: float = 0.0

    @classmethod
    def of(cls, texture: Texture) -> "Placing":
        """Return how a texture lies."""
        u, v = plane_turn(-texture.rotation) @ np.subtract(texture.offset, 0.5) + 0.5
        return cls(*texture.scale, -u, v, -texture.rotation)

    @property
    def matrix(self) -> Floats:
        """The 2 × 3 matrix that takes a mesh's (u, v, 1) to the image's (u, v)."""
        turn = plane_turn(-self.angle)
        offset = turn @ (-self.u_offset - 0.5, self.v_offset - 0.5) + 0.5
        return np.column_stack([turn * (self.u_scale, self.v_scale), offset])

    def given_to(self, texture: Texture) -> Texture:
        """Return a texture that lies like this."""
        if self == Placing():
            return texture
        return texture.replace(scale=(self.u_scale, self.v_scale), rotation=-self.angle, offset=self.matrix[:, 2])


def ascii_name(name: str) -> str:
    """Return a name in the only letters that all readers agree on."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return re.sub(r"[^ -~]|^\s*\$", "_", "".join(letters))  # the keyframer's own names start with $


def object_name(mesh: str, instance: str) -> str:
    """Return what 3D Studio calls a node. An instance's own name is often a mere number, so it follows its mesh's."""
    return instance if mesh == DUMMY else mesh if instance in ("", mesh) else f"{mesh}.{instance}"


def vertical_fov(horizontal: ArrayLike) -> Floats:
    """Return the engine's field of view for 3D Studio's, which is measured across a 4:3 picture."""
    return _stretched(np.clip(horizontal, 0.01, 179), 1 / _ASPECT)


def horizontal_fov(vertical: ArrayLike) -> Floats:
    """Return 3D Studio's field of view for the engine's."""
    return _stretched(vertical, _ASPECT)


def _stretched(fov: ArrayLike, factor: float) -> Floats:
    stretched: Floats = 2 * np.degrees(np.arctan(np.tan(np.radians(fov) / 2) * factor))
    return stretched


def other_roll(roll: ArrayLike, camera: TCamera) -> Floats:
    """Turn 3D Studio's roll into the engine's, or the engine's into 3D Studio's.

    They run opposite ways, and start a quarter turn apart for a camera that looks straight along Z.
    """
    tracks = camera.path.tracks if camera.path else {}
    ends = np.vstack([tracks[end].values if end in tracks else getattr(camera, end) for end in ("position", "target")])
    plumb = not camera.anchors() and (ends[:, :2] == ends[0, :2]).all()
    return np.subtract(90.0 if plumb else 0.0, roll)


def exponent_of(shininess: float) -> float:
    """Return the highlight's exponent for a shininess from 0 to 1."""
    return float(np.exp2(2 + 10 * shininess))


def shininess_of(exponent: float) -> float:
    """Return the shininess for a highlight's exponent."""
    return float(np.log2(max(exponent, 4)) - 2) / 10
