"""Small worlds whose traced light can be worked out by hand. Each may be turned, scaled and moved as a whole."""

from typing import NamedTuple

import numpy as np

from engine3d import Material, Mesh, TCamera, TWorld
from engine3d.maths.srgb import srgb_from_linear
from engine3d.maths.transforms import compose

MIRROR = Material(metallic=1, roughness=0)
FACES_OF_A_QUAD = [(0, 1, 2), (0, 2, 3)]


def matte(albedo=1.0, **fields):
    """Return Lambert's material."""
    return Material(srgb_from_linear(np.broadcast_to(albedo, 3)), roughness=1, reflectance=0, **fields)


def glowing(radiance=1.0, **fields):
    """Return a black material that gives off some light."""
    radiance = np.broadcast_to(radiance, 3)
    return matte(0, emissive=srgb_from_linear(radiance / radiance.max()), emissive_strength=radiance.max(), **fields)


def glass(**fields):
    return Material(**{"roughness": 0, "transmission": 1, "thickness": 1} | fields)


def quad(centre, across, up, **arrays):
    """Return the rectangle with those half sides. Its front is towards across × up."""
    steps = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    return Mesh(np.add(centre, steps @ np.array([across, up], float)), FACES_OF_A_QUAD, uvs=(steps + 1) / 2, **arrays)


class Place(NamedTuple):
    """Where a whole scene is put."""

    position: tuple = (0, 0, 0)
    rotation: tuple = (0, 0, 0, 1)
    scale: float = 1.0

    @property
    def matrix(self):
        return compose(self.position, np.divide(self.rotation, np.linalg.norm(self.rotation)), (self.scale,) * 3)

    def point(self, points):
        return np.asarray(points, float) @ self.matrix[:3, :3].T + self.position

    def direction(self, direction):
        return self.matrix[:3, :3] @ direction / self.scale

    def add(self, world, mesh, material, **fields):
        """Add a mesh with the place in its points, as a surveyor's file has it."""
        normals = None if mesh.normals is None else mesh.normals @ self.matrix[:3, :3].T / self.scale
        return world.add(mesh.replace(points=self.point(mesh.points), normals=normals), material=material, **fields)

    def camera(self, position, target, **fields):
        if "ortho_height" in fields:
            fields["ortho_height"] *= self.scale
        return TCamera(self.point(position), self.point(target), **fields)


ASKEW = 0.3, -0.5, 0.2, 0.8
PLACES = {
    "plain": Place(),
    "tiny": Place((3e-9, 1e-9, -2e-9), ASKEW, 1.7e-9),
    "huge": Place((3e10, 1e10, -2e10), ASKEW, 2.3e11),
    "on a map": Place((512_345.678, 5_412_345.321, 431.2), ASKEW, 0.37),
}


def dark_world(**fields):
    return TWorld(**{"ambient": 0, "lights": []} | fields)


def light_of(camera, world, samples=64, **settings):
    return camera.trace(world, samples=samples, denoise=False, **settings).linear


def assert_traces(world, camera, samples=3, **settings):
    """Return a picture, of which nothing is asked but that its light is finite."""
    picture = camera.trace(world, samples=samples, **settings)
    assert picture.size == camera.size
    assert np.isfinite(picture.linear).all()
    return picture


def fresnel(cosine, ior):
    """Return the share of unpolarised light that is reflected from air."""
    first = np.arccos(cosine)
    second = np.arcsin(np.sin(first) / ior)
    return (
        (np.sin(first - second) / np.sin(first + second)) ** 2 + (np.tan(first - second) / np.tan(first + second)) ** 2
    ) / 2


def centre_of(image):
    """Return x and y of the middle of the light in a picture."""
    weights = image.sum(axis=-1) / image.sum()
    return np.array([(weights * (places + 0.5)).sum() for places in np.indices(weights.shape)[::-1]])


def assert_as_drawn(camera, world, frame=0):
    """Compare direct light with no shadows. Edges differ a little, since the rasteriser mixes display values."""
    drawn = camera.render(world, frame, antialias=True, shadows=False)
    traced = camera.trace(world, frame, samples=64, bounces=1, shadows=False, denoise=False)
    gaps = np.abs(np.asarray(traced).astype(int) - np.asarray(drawn))
    assert gaps.mean() < 1 and np.percentile(gaps, 90) <= 3
    assert np.array_equal(traced.ids, drawn.ids)
    assert np.allclose(traced.depth, drawn.depth, rtol=1e-5)
    assert np.allclose(traced.normals, drawn.normals, atol=1e-4)
