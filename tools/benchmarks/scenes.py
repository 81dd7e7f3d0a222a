"""The five benchmark scenes as plain arrays, so that any renderer can draw them.

Right-handed, Z up, counter-clockwise front faces, UV origin at the bottom left.
Every scene has one white directional light and the surface constants below.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

TO_LIGHT = np.array([0.4, -0.6, 0.7]) / np.linalg.norm([0.4, -0.6, 0.7])
AMBIENT, DIFFUSE, SPECULAR, SHININESS = 0.2, 0.7, 0.3, 32.0
FOV, NEAR, FAR = 50.0, 0.1, 200.0  # the field of view is vertical, in degrees

Vec3 = tuple[float, float, float]
Surface = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Part:
    """One mesh, drawn once at each of `positions`."""

    points: np.ndarray
    faces: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    positions: np.ndarray
    color: Vec3 = (1.0, 1.0, 1.0)
    texture: np.ndarray | None = None


@dataclass(frozen=True)
class Scene:
    parts: list[Part]
    mode: str
    size: tuple[int, int]
    start: Vec3
    target: Vec3 = (0.0, 0.0, 0.0)

    @property
    def triangles(self) -> int:
        return sum(len(part.faces) * len(part.positions) for part in self.parts)

    def eye(self, frame: int) -> Vec3:
        """The camera circles the Z axis, so that no two frames are alike."""
        cos, sin = np.cos(0.03 * frame), np.sin(0.03 * frame)
        x, y, z = self.start
        return (float(cos * x - sin * y), float(sin * x + cos * y), z)


def surface(
    at: Surface, nu: int, nv: int, repeat: tuple[float, float] = (1, 1)
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Tessellate the parametric surface `at(u, v)` over the unit square."""
    u, v = (a.ravel() for a in np.meshgrid(np.linspace(0, 1, nu + 1), np.linspace(0, 1, nv + 1), indexing="ij"))
    normals = np.cross(at(u + 1e-5, v) - at(u - 1e-5, v), at(u, v + 1e-5) - at(u, v - 1e-5))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    a = (np.arange(nu)[:, None] * (nv + 1) + np.arange(nv)).ravel()
    faces = np.stack([a, a + nv + 1, a + nv + 2, a, a + nv + 2, a + 1], 1).reshape(-1, 3)
    uvs = np.stack([u * repeat[0], v * repeat[1]], 1)
    return at(u, v).astype("f4"), faces.astype("i4"), normals.astype("f4"), uvs.astype("f4")


def knot(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    def spine(t: np.ndarray) -> np.ndarray:
        radius = 2 + np.cos(3 * t)
        return np.stack([radius * np.cos(2 * t), radius * np.sin(2 * t), np.sin(3 * t)], 1)

    t, turn = 2 * np.pi * u, 2 * np.pi * v[:, None]
    along = spine(t + 1e-3) - spine(t - 1e-3)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    out = np.cross(along, [0, 0, 1])
    out /= np.linalg.norm(out, axis=1, keepdims=True)
    return np.asarray(spine(t) + 0.55 * (np.cos(turn) * out + np.sin(turn) * np.cross(out, along)))


def torus(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    a, b = 2 * np.pi * u, 2 * np.pi * v
    radius = 0.32 + 0.14 * np.cos(b)
    return np.stack([radius * np.cos(a), radius * np.sin(a), 0.14 * np.sin(b)], 1)


def _texture(seed: int) -> np.ndarray:
    """A 512 x 512 pattern with no symmetry; row 0 is the top."""
    blocks = np.random.default_rng(seed).integers(90, 230, (16, 16, 3))
    ramp = np.linspace(0, 25, 512)[:, None, None]
    return (np.kron(blocks, np.ones((32, 32, 1))) + ramp).astype("u1")


def lattice(*axes: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, 3).astype(float)


def knot_scene(nu: int, nv: int, size: tuple[int, int]) -> Scene:
    part = Part(*surface(knot, nu, nv), np.zeros((1, 3)), (0.9, 0.55, 0.25))
    return Scene([part], "phong", size, (0.0, -5.0, 6.5))


def crowd(layers: int = 5) -> Scene:
    side = np.arange(20) - 9.5
    part = Part(*surface(torus, 25, 10), lattice(side, side, np.linspace(-2, 2, layers)), (0.4, 0.7, 0.9))
    return Scene([part], "gouraud", (1280, 720), (3.0, -22.0, 13.0))


def _hall() -> Scene:
    """An interior: every pixel textured, columns hiding columns, faces crossing the near plane."""

    def slab(z: float, facing: int) -> Surface:
        return lambda u, v: np.stack([60 * (u - 0.5), facing * 60 * (v - 0.5), np.full_like(u, z)], 1)

    def tube(radius: float, facing: int) -> Surface:
        k = 2 * np.pi * facing
        return lambda u, v: np.stack([radius * np.cos(k * u), radius * np.sin(k * u), 6 * v], 1)

    origin, side = np.zeros((1, 3)), 4 * (np.arange(10) - 4.5)
    parts = [
        Part(*surface(slab(0, 1), 8, 8, (8, 8)), origin, texture=_texture(1)),
        Part(*surface(slab(6, -1), 8, 8, (8, 8)), origin, texture=_texture(2)),
        Part(*surface(tube(29, -1), 48, 2, (24, 1)), origin, texture=_texture(3)),
        Part(*surface(tube(0.6, 1), 24, 6), lattice(side, side, np.zeros(1)), texture=_texture(4)),
    ]
    return Scene(parts, "phong_mapping_3d", (1920, 1080), (0.3, -16.4, 2.0), (0.0, 0.0, 2.2))


SCENES: dict[str, Callable[[], Scene]] = {
    "small": lambda: knot_scene(160, 16, (256, 256)),
    "model": lambda: knot_scene(700, 50, (1280, 720)),
    "dense": lambda: knot_scene(2500, 200, (1280, 720)),
    "crowd": crowd,
    "hall": _hall,
}
