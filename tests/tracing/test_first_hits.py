"""The trees against brute force. Each face glows in a colour of its own, and a view of one narrow pixel is one ray."""

import numpy as np
import pytest

from engine3d import Material
from engine3d.maths.srgb import linear_from_srgb
from engine3d.maths.transforms import compose
from support.stage import soup, unit
from support.traced import PLACES, dark_world, light_of


def first_hit(triangles, start, direction):
    """Return the index of the nearest of (n, 3, 3) triangles along a ray, or None. It goes by signed volumes."""
    corners = triangles - start
    spans = np.cross(np.roll(corners, 1, axis=1), np.roll(corners, 2, axis=1))
    sides = spans @ direction
    distances = np.einsum("ni,ni->n", corners[:, 0], spans[:, 0]) / sides.sum(axis=1)
    hits = np.flatnonzero(((sides > 0).all(axis=1) | (sides < 0).all(axis=1)) & (distances > 0))
    return hits[distances[hits].argmin()] if len(hits) else None


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(("faces", "instances"), [(1, 300), (5, 9), (200, 30), (40_000, 1)])
def test_a_ray_hits_the_nearest_face(place, faces, instances):
    random, world = np.random.default_rng(faces), dark_world(tone_curve="none")
    sizes = 10 ** random.uniform(-1, 0, (faces, 1, 1)) * 2 / faces**0.25
    corners = (random.normal(size=(faces, 1, 3)) + random.normal(size=(faces, 3, 3)) * sizes).astype(np.float32)
    mesh = soup(corners).replace(colors=(face_colors := random.uniform(0.2, 1, (faces, 3))).repeat(3, axis=0))
    triangles, lights = [], []
    for color in random.uniform(0.2, 1, (instances, 3)):
        turn, scale = unit(random.normal(size=4)), random.choice([-1, 1], 3) * 3 ** random.uniform(-1, 1, 3)
        matrix = compose(random.normal(size=3), turn, scale)
        world.add(mesh, matrix=place.matrix @ matrix, material=Material(color, unlit=True))
        triangles.extend(corners @ matrix[:3, :3].T + matrix[:3, 3])
        lights.extend(linear_from_srgb(color) * linear_from_srgb(face_colors))
    triangles = np.array(triangles)

    for ray in range(40):
        start, target = random.normal(size=(2, 3)) * 2
        target = random.dirichlet((3, 3, 3)) @ random.choice(triangles) if ray % 4 else target
        camera = place.camera(start, target, fov=1e-6, near=1e-9 * place.scale, size=(1, 1))
        hit = first_hit(triangles, start, target - start)
        assert light_of(camera, world, 1)[0, 0] == pytest.approx(0 if hit is None else lights[hit], abs=2e-3)
