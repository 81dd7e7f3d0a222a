"""Small worlds in which the light that `pbr` sends back can be worked out by hand."""

import numpy as np

from engine3d import (
    Environment,
    TCamera,
    TWorld,
    primitives,
)
from support.rays import pixel_rays
from support.stage import card, pixel_camera, unit


def linear_world(**fields):
    return TWorld(**{"ambient": 0, "lights": [], "tone_curve": "none"} | fields)


def even(light=0.5):
    return Environment(np.full((2, 4, 3), float(light)))


def ball(world, material, size=64):
    """Return a ball's picture, the camera, and which pixels are not at its very rim."""
    world.add(primitives.sphere(segments=96, rings=48), material=material, mode="pbr")
    camera = TCamera((2, -4, 1.5), fov=26, size=(size, size))
    picture = camera.render(world)
    return picture, camera, -(picture.normals * unit(pixel_rays(camera)[1])).sum(axis=-1) > 0.15


def square_on(world, material, width=1, **arrays):
    """Return the levels of a card that fills a picture one pixel high."""
    world.add(card(0, 0, width, 1, **arrays), material=material, mode="pbr")
    return pixel_camera(width, 1).render(world).color[0].astype(float)
