"""The path tracer's benchmark scenes as plain arrays, and each as engine3d and as Mitsuba 3 take it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scenes

from engine3d import Environment, Material, Mesh, TCamera, TWorld, primitives
from engine3d.maths.equirectangular import texel_directions
from engine3d.maths.srgb import srgb_from_linear
from engine3d.maths.transforms import plane_turn

IOR = 1.5


@dataclass(frozen=True)
class Part:
    """A mesh in the world. Its colours are linear, and it is "matte", a "mirror" or "glass"."""

    points: np.ndarray
    faces: np.ndarray
    normals: np.ndarray
    color: scenes.Vec3 = (1, 1, 1)
    finish: str = "matte"
    glow: scenes.Vec3 = (0, 0, 0)


@dataclass(frozen=True)
class Scene:
    parts: list[Part]
    camera: TCamera
    bounces: int = 7
    panorama: np.ndarray | None = field(default=None, repr=False)


def _placed(mesh: Mesh, position: scenes.Vec3, turn: Any = None, **looks: Any) -> Part:
    turn = np.eye(3) if turn is None else np.asarray(turn)
    return Part(mesh.points @ turn.T + position, mesh.faces, np.asarray(mesh.normals) @ turn.T, **looks)


def _about_z(degrees: float) -> np.ndarray:
    turn = np.eye(3)
    turn[:2, :2] = plane_turn(degrees)
    return turn


_WHITE, _RED, _GREEN = (0.886, 0.699, 0.666), (0.57, 0.043, 0.044), (0.105, 0.378, 0.076)
_UPRIGHT, _OVER = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)]), np.diag([1, -1, -1])


def _room(*contents: Part, bounces: int = 7) -> Scene:
    """The Cornell box, with the measures and colours of Mitsuba's own."""
    wall, lamp = primitives.plane(2), primitives.plane((0.46, 0.38))
    parts = [
        _placed(wall, (0, 0, -1), color=_WHITE),
        _placed(wall, (0, 0, 1), _OVER, color=_WHITE),
        _placed(wall, (0, 1, 0), _UPRIGHT, color=_WHITE),
        _placed(wall, (-1, 0, 0), _about_z(90) @ _UPRIGHT, color=_RED),
        _placed(wall, (1, 0, 0), _about_z(-90) @ _UPRIGHT, color=_GREEN),
        _placed(lamp, (0, -0.01, 0.99), _OVER, color=_WHITE, glow=(18.39, 13.99, 6.75)),
    ]
    return Scene([*parts, *contents], TCamera((0, -3.9, 0), fov=39.3, size=(256, 256)), bounces)


def box() -> Scene:
    short = _placed(primitives.cube(0.6), (0.335, -0.38, -0.7), _about_z(-17), color=_WHITE)
    return _room(short, _placed(primitives.cube((0.6, 0.6, 1.22)), (-0.33, 0.28, -0.4), _about_z(18.25), color=_WHITE))


def balls() -> Scene:
    ball = primitives.sphere(0.36, segments=128, rings=64)
    mirror, glass = (
        _placed(ball, (-0.45, 0.3, -0.64), finish="mirror"),
        _placed(ball, (0.45, -0.3, -0.63), finish="glass"),
    )
    return _room(mirror, glass, bounces=12)


def dense() -> Scene:
    """A ribbed knot of a million faces on a floor, under a sky whose sun brings two thirds of the light."""

    def ribbed(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        on, opposite = scenes.knot(u, v), scenes.knot(u, v + 0.5)
        return np.asarray(on + (on - opposite) * (0.04 * np.sin(2 * np.pi * (90 * u + 5 * v)))[:, None])

    points, faces, normals, _ = scenes.surface(ribbed, 2500, 200)
    if np.einsum("ij,ij", points, normals) < 0:
        faces, normals = faces[:, ::-1], -normals
    directions = texel_directions(1024, 512).transpose(1, 2, 0)
    sky = 0.5 + 0.5 * np.tanh(12 * directions[..., 2:])
    sun = np.exp(3e4 * (directions @ scenes.TO_LIGHT - 1))[..., None] * (12000, 11000, 9000)
    light = sky * [0.2, 0.3, 0.5] + (1 - sky) * [0.15, 0.12, 0.1] + sun
    parts = [
        Part(points, faces, normals, (0.8, 0.5, 0.3)),
        _placed(primitives.plane(14), (0, 0, -1.65), color=(0.5,) * 3),
    ]
    return Scene(parts, TCamera((-4, -8, 5), (0, 0, -0.4), fov=36, size=(400, 300)), panorama=light.astype("f4"))


SCENES = {"box": box, "dense": dense, "balls": balls}


def our_world(scene: Scene) -> TWorld:
    sky = None if scene.panorama is None else Environment(scene.panorama)
    world = TWorld(lights=[], ambient=0, environment=sky, background=sky or "black")
    finishes: dict[str, dict[str, Any]] = {
        "matte": {"roughness": 1, "reflectance": 0},
        "mirror": {"roughness": 0, "metallic": 1},
        "glass": {"roughness": 0, "transmission": 1, "thickness": 1, "ior": IOR},
    }
    for part in scene.parts:
        strength = max(*part.glow, 1)
        color, glow = srgb_from_linear(np.divide([part.color, part.glow], [[1], [strength]]))
        material = Material(color, emissive=glow, emissive_strength=strength, two_sided=False, **finishes[part.finish])
        world.add(Mesh(part.points, part.faces, normals=part.normals), material=material)
    return world


def mitsuba_scene(scene: Scene, sampler: str) -> Any:
    """Both renderers get a box filter, and the same longest path. Mitsuba's variant must be set."""
    import mitsuba as mi

    camera, (width, height) = scene.camera, scene.camera.size
    film = {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}}
    view = mi.ScalarTransform4f().look_at(camera.position, camera.target, (0, 0, 1))
    sensor = {"type": "perspective", "fov": camera.fov, "fov_axis": "y", "to_world": view, "film": film}
    whole: dict[str, Any] = {"type": "scene", "sensor": sensor | {"sampler": {"type": sampler}}}
    whole["integrator"] = {"type": "path", "max_depth": scene.bounces + 1}
    if scene.panorama is not None:
        # Its panoramas have Y up, +Z in the middle, and their first and last rows on the poles.
        rows, last = np.arange(len(scene.panorama)), len(scene.panorama) - 1
        above, share = np.divmod(np.clip(rows * (last + 1) / last - 0.5, 0, last - 1e-6), 1)
        upper, lower = (scene.panorama[above.astype(int) + step] for step in (0, 1))
        pixels = (upper + (lower - upper) * share[:, None, None]).astype("f4")
        turn = mi.ScalarTransform4f([[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
        whole["sky"] = {"type": "envmap", "bitmap": mi.Bitmap(pixels), "to_world": turn}
    for number, part in enumerate(scene.parts):
        matte = {"type": "diffuse", "reflectance": {"type": "rgb", "value": part.color}}
        finishes = {
            "matte": {"type": "twosided", "inner": matte},
            "mirror": {"type": "conductor"},
            "glass": {"type": "dielectric", "int_ior": IOR, "ext_ior": 1.0},
        }
        properties = mi.Properties()
        properties["bsdf"] = mi.load_dict(finishes[part.finish])
        if any(part.glow):
            properties["emitter"] = mi.load_dict({"type": "area", "radiance": {"type": "rgb", "value": part.glow}})
        mesh = mi.Mesh(f"part{number}", len(part.points), len(part.faces), properties, has_vertex_normals=True)
        arrays = mi.traverse(mesh)
        arrays["vertex_positions"], arrays["faces"] = part.points.astype("f4").ravel(), part.faces.astype("u4").ravel()
        arrays["vertex_normals"] = part.normals.astype("f4").ravel()
        arrays.update()
        whole[f"part{number}"] = mesh
    return mi.load_dict(whole)
