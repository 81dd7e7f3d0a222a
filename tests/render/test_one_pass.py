"""Depth, ids and normals come with the colours for a program that reads them, and a picture tells its own times."""

import pickle
import time
from collections import deque

import numpy as np
import pytest

from engine3d import Effect, Material, TFixedView, TPath, primitives
from engine3d.pipeline.render import Render
from engine3d.views import geometry
from support.stage import assert_same_picture, card, pixel_camera, still_life, unlit

COLOR = {"color", "alpha"}


@pytest.fixture
def passes(monkeypatch):
    """The outputs of each pass over tiles, in a process that has read nothing yet."""
    drawn, draw = [], Render.draw
    monkeypatch.setattr(geometry, "_recently_read", deque(maxlen=geometry._recently_read.maxlen))
    monkeypatch.setattr(
        Render, "draw", lambda self, images, *rest: drawn.append(set(images)) or draw(self, images, *rest)
    )
    return drawn


def test_what_was_read_of_the_last_picture_is_drawn_with_the_next_even_of_a_new_world(passes):
    for _ in range(3):
        world, camera = still_life()
        picture = camera.render(world)
        assert picture.depth.shape == picture.ids.shape
    assert passes == [COLOR, {"depth", "ids", "normals"}, COLOR | {"depth", "ids"}, COLOR | {"depth", "ids"}]


def test_a_program_that_stops_reading_them_stops_paying(passes):
    world, camera = still_life()
    assert camera.render(world).normals.any()
    for _ in range(5):
        camera.render(world)
    assert passes[2] == COLOR | {"normals"}
    assert passes[-1] == COLOR


@pytest.mark.parametrize(
    "view", [lambda camera: camera, TFixedView, lambda camera: camera.replace(visibility="z_sort")]
)
@pytest.mark.parametrize("backdrop", [None, Effect(), Effect(grid=False)])
@pytest.mark.parametrize("first_read", [["ids"], ["depth", "ids", "normals"]])
def test_they_are_the_same_whichever_way_they_come(passes, view, backdrop, first_read):
    world, camera = still_life()
    world.backdrop, view = backdrop, view(camera)
    leaf = Material(texture=[[(9, 200, 9, 255), (0, 0, 0, 0)], [(9, 200, 9, 90), (9, 200, 9, 200)]])
    world.add(primitives.plane(2), material=leaf, path=TPath().key(0, position=(0, 0, 1)).key(9, position=(2, 0, 1)))
    on_demand = pickle.loads(pickle.dumps(view.render(world, 4)))
    geometry._recently_read.clear()
    earlier = view.render(world, 1)
    for name in first_read:
        getattr(earlier, name)
    assert_same_picture(view.render(world, 4), on_demand)


@pytest.mark.parametrize("view", [lambda camera: camera, TFixedView])
def test_the_stages_of_a_picture_lie_within_its_time_and_survive_pickling(view):
    world, camera = still_life()
    start = time.perf_counter()
    picture = view(camera).render(world, antialias=True)
    outside, timing = time.perf_counter() - start, picture.timing
    assert min(timing) > 0
    assert max(timing.serial, timing.flatten + timing.bin, timing.longest_task) <= timing.elapsed <= outside
    assert timing.longest_task < timing.rasterise + timing.shade + timing.resolve
    assert pickle.loads(pickle.dumps(picture)).timing == timing


def test_reading_depth_does_not_change_the_colours_of_later_pictures(passes):
    world, camera, random = unlit(), pixel_camera(64, 64), np.random.default_rng(0)
    for layer in range(30):  # each is too faint to count for depth, and together they let next to nothing through
        texels = np.dstack([random.integers(0, 256, (9, 9, 3)), np.full((9, 9), 100)])
        world.add(card(0, 0, 64, 64, depth=5 + layer), material=Material(texture=texels))
    first = camera.render(world)
    assert np.isinf(first.depth).all()
    assert np.array_equal(camera.render(world).color, first.color)
    assert passes[-1] == COLOR | {"depth"}
