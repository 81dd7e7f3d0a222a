"""Reading an environment as compiled code does, and the same by brute force."""

from functools import cache

import numpy as np

from engine3d.jit.compiler import load_program
from engine3d.jit.control import loop
from engine3d.jit.instances import Instance
from engine3d.jit.memory import span, struct
from engine3d.jit.signals import entry_point
from engine3d.jit.trace import widened
from engine3d.jit.vectors import Vector
from engine3d.pipeline.environment import irradiance, radiance
from engine3d.pipeline.flatten.environment import environment_fields
from engine3d.pipeline.flatten.environment_background import environment_image
from engine3d.pipeline.layout.environment import ENVIRONMENT
from engine3d.scene.projection import Projection

PROBE = struct(environment=ENVIRONMENT, asked=span("f4"), light=span("f4"), count="i8")


@cache
def _probe(diffuse, lane_count):
    def body(job):
        with widened(lane_count):
            for start in loop(0, job.count, lane_count):
                *direction, roughness = (job.asked.load(row * job.count + start) for row in range(4))
                where = job.environment, Vector(*direction)
                for row, part in enumerate(irradiance(*where) if diffuse else radiance(*where, roughness)):
                    job.light.store(row * job.count + start, part)

    return entry_point(load_program("a probe", body, (PROBE,))[0], 1)


def light_along(environment, directions, roughness=None, lane_count=16):
    """The radiance at some roughness; without one, the irradiance."""
    shape, count = np.shape(directions), np.size(directions) // 3
    asked = np.zeros((4, -(-count // 16) * 16), np.float32)
    asked[:3, :count], asked[3, :count] = np.reshape(directions, (-1, 3)).T, 0 if roughness is None else roughness
    light = np.empty_like(asked[:3])
    job = Instance(PROBE, environment=environment_fields(environment), asked=asked, light=light, count=asked.shape[1])
    _probe(roughness is None, lane_count)(job.address)
    return light[:, :count].T.reshape(shape)


def texel_directions(width, height):
    """The top row is +Z, the middle column is +Y, and right of that is +X."""
    polar, turn = np.meshgrid((np.arange(height) + 0.5) / height, (np.arange(width) + 0.5) / width - 0.5, indexing="ij")
    polar, turn = polar * np.pi, turn * 2 * np.pi
    return np.stack([np.sin(polar) * np.sin(turn), np.sin(polar) * np.cos(turn), np.cos(polar)], axis=-1)


def solid_angles(width, height):
    return np.repeat(-np.diff(np.cos(np.linspace(0, np.pi, height + 1)))[:, None] * 2 * np.pi / width, width, axis=1)


def integrated(pixels, directions, roughness):
    """Karis's prefiltered light: the mean over all texels, weighted by D(h) n·l, where n = v."""
    size = pixels.shape[1::-1]
    sources, areas, alpha = texel_directions(*size).reshape(-1, 3), solid_angles(*size).ravel(), roughness**2
    light = []
    for normal in directions:
        cosine = sources @ normal
        cosine_to_halfway_squared = (1 + cosine) / 2
        distribution = alpha**2 / (np.pi * (cosine_to_halfway_squared * (alpha**2 - 1) + 1) ** 2)
        weights = distribution * cosine.clip(0) * areas
        light.append(weights @ pixels.reshape(len(weights), -1) / weights.sum())
    return np.array(light)


def scattered_directions(count, seed=0):
    directions = np.random.default_rng(seed).normal(size=(count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def background(environment, forward, size=(33, 21), focal=20.0, orthographic=False, exposure=1.0):
    """The (h, w, 4) bytes of a level view with no tone curve, and its pixels' directions."""
    forward = np.divide(forward, np.linalg.norm(forward))
    right = np.cross(forward, (0, 0, 1)) if forward[:2].any() else np.array([1.0, 0, 0])
    right /= np.linalg.norm(right)
    axes, centre = (right, np.cross(forward, right), forward), np.divide(size, 2)
    lens = Projection((0, 0, 0), axes, size, (focal, focal), centre, orthographic, 0.1, 10)
    image = environment_image(environment, lens, {"exposure": exposure, "neutral": 0})
    rays = lens.unproject(np.arange(size[0]) + 0.5, np.arange(size[1])[:, None] + 0.5, 1)
    return image.view(np.uint8).reshape(*image.shape, 4), rays / np.linalg.norm(rays, axis=-1, keepdims=True)
