"""Seeds, threads, passes, time, progress, stopping, and what is kept from picture to picture."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import engine3d as e
from engine3d import Material, Mesh, TCamera, Tracing, TWorld, primitives
from engine3d.pipeline import threads
from engine3d.pipeline.exposure import film, trees
from engine3d.views import photograph
from support.rigs import random_character
from support.traced import MIRROR, dark_world, glass, glowing, light_of, matte

pytestmark = pytest.mark.filterwarnings("error")
CAMERA = TCamera((2, -6, 3), fov=35, size=(61, 47))


def busy_world():
    lights = [e.DirectionalLight((1, 1, -2), softness=3), e.PointLight((0, -2, 3), intensity=0.3)]
    world = TWorld(environment=e.Environment(), lights=lights, ground=e.Ground(-1), background="gray")
    materials = glass(roughness=0.2), MIRROR, glowing(3, opacity=0.5), Material("red", specular=1)
    for x, material in enumerate(materials):
        world.add(primitives.sphere(0.6), position=(x - 1.5, x % 2, 0), material=material)
    return world


def test_a_seed_gives_the_same_pixels_on_any_number_of_threads_and_others_differ():
    world, before, pictures = busy_world(), threads.thread_count(), []
    try:
        for count in (1, 2, 5):
            e.set_threads(count)
            pictures.append(CAMERA.trace(world, samples=21, seed=7, aperture=0.1))
    finally:
        e.set_threads(before)
    for picture in pictures[1:]:
        assert np.array_equal(picture.linear, pictures[0].linear) and np.array_equal(picture.color, pictures[0].color)
    for seed in (8, 7 + 2**32, 2**70):
        other = CAMERA.trace(world, samples=21, seed=seed, aperture=0.1).linear
        assert (other != pictures[0].linear).any(axis=2)[pictures[0].ids >= 0].mean() > 0.9


@pytest.mark.parametrize("passes", [[1] * 21, [3, 5, 13], [20, 1]])
def test_the_pixels_do_not_depend_on_the_passes(passes):
    world = busy_world()
    taking = photograph.Photograph(CAMERA, world, 0, Tracing(), True)
    for count in passes:
        list(taking.exposure.add(count, step_seconds=0))
        picture = taking.picture_of(taking.exposure.developed(denoise=True))
    whole = CAMERA.trace(world, samples=21)
    assert np.array_equal(picture.linear, whole.linear) and np.array_equal(picture.color, whole.color)


@pytest.fixture
def clock(monkeypatch):
    """Each sample takes a second."""
    now, add = [0.0], film.Exposure.add

    def slowly(self, count):
        yield from add(self, count)
        now[0] += count

    monkeypatch.setattr(film.Exposure, "add", slowly)
    monkeypatch.setattr(photograph, "perf_counter", lambda: now[0])


@pytest.mark.parametrize(("seconds", "samples", "taken"), [(0.01, None, 1), (100.5, None, 100), (50, 7, 7), (9, 64, 9)])
def test_it_stops_at_the_time_or_the_samples_whichever_comes_first(clock, seconds, samples, taken):
    world, camera = busy_world(), CAMERA.replace(size=(8, 8))
    picture = camera.trace(world, seconds=seconds, samples=samples)
    assert picture.samples == taken
    assert np.array_equal(picture.linear, light_of(camera, world, taken))


@pytest.mark.parametrize("settings", [{"samples": 37}, {"seconds": 20}])
def test_the_bar_fills_once(clock, monkeypatch, settings):
    marks, totals = [], []

    @contextmanager
    def bar(label, total, wanted):
        totals.append(total)
        yield lambda: marks.append(None)

    monkeypatch.setattr(photograph, "progress_bar", bar)
    CAMERA.trace(busy_world(), **settings)
    assert 0.9 * totals[0] <= len(marks) <= totals[0]


@pytest.fixture
def built(monkeypatch):
    """A weak reference to the packs of each tree that is built."""
    packs, build = [], trees._shape_trees

    def counted(draws):
        new = build(draws)
        packs.extend(weakref.ref(tree.packs.base) for tree in new)
        return new

    monkeypatch.setattr(trees, "_shape_trees", counted)
    return packs


def test_trees_are_kept_while_objects_only_move_hide_or_change_colour(built):
    world, ring = TWorld(), primitives.torus()
    first, second = world.add(ring), world.add(primitives.cube(), position=(2, 0, 0))
    second.path = e.TPath().key(0, visible=True).key(1, visible=False).key(2, visible=True)
    CAMERA.trace(world, samples=1)
    for frame in range(4):
        first.position, first.scale, first.material = (frame, 0, 0), (1, 2, -1), Material(frame / 4)
        world.add(ring, position=(0, frame, 0))
        CAMERA.render(world, frame)
        CAMERA.trace(world, frame, samples=1)
    assert len(built) == 2


@pytest.mark.parametrize("change", ["points", "mesh", "rig", "section"])
def test_a_long_film_has_no_stale_tree_and_keeps_no_old_one(built, change):
    world, body = random_character(np.random.default_rng(1), primitives.torus(segments=12, sides=6))
    rest, world.background = primitives.torus(segments=12, sides=6), "transparent"
    if change != "rig":
        body = (world := TWorld(background="transparent")).add(rest)
    for frame in range(30):
        points = rest.points + np.array([0, 0, frame % 5 / 4])
        if change in ("points", "mesh"):
            body.mesh = rest.replace(points=points) if change == "points" else Mesh(points, rest.faces)
        world.section = e.Section((0, 0, 0), (np.cos(frame), np.sin(frame), 0)) if change == "section" else None
        traced, drawn = CAMERA.trace(world, frame / 3, samples=4), CAMERA.render(world, frame / 3, antialias=True)
        assert np.abs(traced.alpha.astype(int) - drawn.alpha).max() < 150
    gc.collect()
    assert sum(each() is not None for each in built) <= 4
    del world, body, traced, drawn
    gc.collect()
    assert not any(each() is not None for each in built)


def test_several_threads_may_trace_at_once():
    world = busy_world()
    with ThreadPoolExecutor(4) as pool:
        lights = list(pool.map(lambda seed: light_of(CAMERA, world, 4, seed=seed % 3), range(12)))
    for seed in range(3):
        assert np.array_equal(lights[seed::3], [light_of(CAMERA, busy_world(), 4, seed=seed)] * 4)


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (1031, 1)])
@pytest.mark.parametrize("mesh", [None, Mesh([(0, 0, 99)] * 3, [(0, 1, 2)]), Mesh([(0, 0, 99)])], ids=str)
def test_with_nothing_to_hit_it_shows_the_background(size, mesh):
    world = TWorld(background=(0.2, 0.4, 1), ground=e.Ground(-1))
    world.add(mesh, material=glowing())
    world.add(primitives.cube(), scale=0)
    picture = CAMERA.replace(size=size).trace(world, samples=3)
    assert (picture.color == (51, 102, 255)).all() and (picture.ids == -1).all()
    assert picture.linear.shape == (*size[::-1], 3)


def test_thousands_of_instances_each_keep_their_own_material():
    world, tile, shades = dark_world(), primitives.plane(1), np.random.default_rng(0).uniform(0.1, 1, (50, 60))
    for (row, column), shade in np.ndenumerate(shades):
        world.add(tile, position=(column - 29.5, 24.5 - row, 0), material=glowing(shade))
    light = light_of(TCamera((0, 0, 9), ortho_height=50, size=(60, 50)), world, 2)
    assert light[..., 0] == pytest.approx(shades, rel=0.002)


def test_a_hundred_thousand_instances_are_each_in_their_place():
    world, tile = TWorld(background="transparent"), primitives.plane(1)
    shown = np.random.default_rng(0).random((400, 500)) < 0.5
    for row, column in np.argwhere(shown).tolist():
        world.add(tile, position=(column - 249.5, 199.5 - row, 0))
    picture = TCamera((0, 0, 9), ortho_height=400, size=(500, 400)).trace(world, samples=1, denoise=False)
    assert ((picture.alpha > 0) != shown).mean() < 1e-3  # a sample may lie on the very edge


def test_thousands_of_lamps_add_up():
    places = np.random.default_rng(0).uniform((-9, -9, 1), (9, 9, 4), (2000, 3))
    world = dark_world(lights=[e.PointLight(place, inverse_square=True, intensity=0.01) for place in places])
    world.add(primitives.plane(), material=matte())
    expected = 0.01 * (places[:, 2] / np.linalg.norm(places, axis=1) ** 3).sum()
    assert light_of(CAMERA.replace(fov=0.01, size=(4, 4)), world).mean() == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("samples", each) for each in (0, 1.5, "8", 2**40)],
        *[("seconds", each) for each in (0, -1, float("nan"))],
        *[("aperture", each) for each in (-1, "wide", float("inf"))],
        *[("focus", each) for each in (0, (1, 2, 3), (61, 0))],
        *[("seed", -1), ("bounces", 0), ("denoise", "no"), ("shadows", "no"), ("progress", "no")],
        ("frame", float("nan")),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        CAMERA.trace(TWorld(), **{name: value})
