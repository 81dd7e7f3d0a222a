"""Doing less while the view moves, refining once it is still, and then sleeping. No real time is judged."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from engine3d import save
from engine3d_tools.viewer import Exhibit, Viewer, quality, refinement
from engine3d_tools.viewer.exhibit import exhibit_file
from engine3d_tools.viewer.quality import LEVELS, Quality
from support.small_models import cube
from support.viewing import two_balls

USUAL = np.array([level.usual_cost for level in LEVELS]) / LEVELS[0].usual_cost
SHRINKS = np.array([level.shrink for level in LEVELS])


def ranks_of(chooser, costs, frames):
    """Return the levels that frames are drawn at, if each level takes so many seconds."""
    ranks = []
    for _ in range(frames):
        ranks.append(chooser.rank)
        chooser.begin_frame()
        chooser.record(costs[chooser.rank])
    return ranks


def viewer_at(rank, exhibit=None):
    viewer = Viewer(exhibit or Exhibit(two_balls(), "balls"))
    viewer.resize((120, 80))
    viewer.quality.rank, viewer.quality.record = rank, lambda seconds: None
    return viewer


def refined(viewer, now):
    pictures = []
    while not viewer.is_settled:
        assert viewer.patience(now) == 0
        pictures.append(viewer.tick(now))
    return [picture for picture in pictures if picture is not None]


@pytest.fixture
def short_turns(monkeypatch):
    monkeypatch.setattr(refinement, "_TURN", -1)


def test_one_stall_changes_nothing():
    chooser = Quality()
    for seconds in (0.001, 3, 0.001, 3, 0.001):
        chooser.record(seconds)
        assert chooser.rank == 0


def test_frames_that_are_a_little_late_change_the_level_only_if_they_go_on():
    chooser = Quality()
    ranks = [ranks_of(chooser, seconds * USUAL, frames) for seconds, frames in ((0.028, 9), (0.032, 3)) * 2]
    assert chooser.rank == np.max(ranks[-1]) == 0
    assert ranks_of(chooser, 0.032 * USUAL, 5)[-1] == 1


@pytest.mark.parametrize("whole", [0.01, 0.04, 0.1, 0.2, 0.5])
def test_a_usual_scene_gets_its_level_after_two_frames_and_keeps_it(whole):
    ranks = ranks_of(Quality(), whole * USUAL, 200)
    assert len(set(ranks[2:])) == 1 and whole * USUAL[ranks[-1]] < 1 / 30
    assert ranks[-1] == 0 or whole * USUAL[ranks[-1] - 1] > 0.8 / 30


@pytest.mark.parametrize("seed", range(60))
def test_any_scene_settles_soon_on_a_level_that_is_quick_enough_or_nearly_the_quickest(seed):
    random = np.random.default_rng(seed)
    gains = np.where(random.random(len(LEVELS)) < 0.3, 1, random.uniform(0.4, 1, len(LEVELS)))
    costs = 10 ** random.uniform(-1.7, 0.3) * gains.cumprod()
    ranks = ranks_of(Quality(), costs, 200)
    assert len(set(ranks[20:])) == 1
    assert costs[ranks[-1]] <= max(1 / 30, 1.25 * costs.min())


def test_resolution_is_not_given_up_for_nothing():
    bound_by_triangles = 0.2 + 0.05 * USUAL
    assert SHRINKS[ranks_of(Quality(), bound_by_triangles, 100)[20:]].max() == 1


def test_the_level_follows_the_scene_both_ways():
    chooser = Quality()
    for whole, shrink in ((0.5, 3), (0.1, 1), (0.32, 2), (0.005, 1)):
        assert SHRINKS[ranks_of(chooser, whole * USUAL, 99)[-1]] == shrink
    assert chooser.rank == 0


def test_a_scene_on_the_brink_does_not_flicker():
    chooser, random = Quality(), np.random.default_rng(0)
    ranks = [ranks_of(chooser, USUAL / USUAL[3] * 0.03 * random.uniform(0.9, 1.1), 1)[0] for _ in range(600)]
    assert np.count_nonzero(np.diff(ranks[6:])) <= 1


@pytest.mark.parametrize(("clock", "processor", "rank"), [(0.015, 0.015, 1), (0.015, 0, 0), (0.2, 0.2, 0)])
def test_chores_count_but_not_waiting_nor_if_they_dwarf_the_drawing(monkeypatch, clock, processor, rank):
    clocks = {"perf_counter": itertools.count(0, clock), "process_time": itertools.count(0, processor)}
    monkeypatch.setattr(quality, "time", SimpleNamespace(**{name: each.__next__ for name, each in clocks.items()}))
    chooser = Quality()
    for _ in range(10):
        with chooser.chore():
            pass
        ranks_of(chooser, 0.022 * USUAL, 1)
    assert chooser.rank == rank


@pytest.mark.parametrize("rank", range(len(LEVELS)))
def test_any_level_ends_in_the_picture_of_render(tmp_path, rank, short_turns):
    save(cube("white"), file := tmp_path / "cube.3dt")
    viewer = viewer_at(rank, exhibit_file(file))
    moving, stills, camera = viewer.tick(0), refined(viewer, 600), viewer.navigator.posed()
    assert moving.shape[1] == round(120 / SHRINKS[rank]) and len(stills) == 1 + (SHRINKS[rank] > 1)
    assert np.array_equal(stills[-1], camera.render(viewer.world, antialias=4, occlusion=True).color)
    if LEVELS[rank].draft is None:
        assert np.array_equal(moving, camera.render(viewer.world, occlusion=rank == 0).color)


def test_a_drag_ends_the_refining_of_a_heavy_scene_at_once(short_turns):
    viewer = viewer_at(3)
    before = viewer.tick(0)
    assert viewer.tick(600) is None and not viewer.is_settled
    viewer.pointer.press(0.5, 0.5, "orbit")
    viewer.pointer.drag(0.7, 0.6)
    assert not np.array_equal(viewer.tick(600), before) and viewer.tick(600) is None and viewer.patience(600) > 0
    (still,) = refined(viewer, 1200)
    assert np.array_equal(still, viewer.navigator.posed().render(viewer.world, antialias=4).color)


def test_a_light_scene_is_refined_in_one_tick_and_then_the_viewer_sleeps(short_turns):
    viewer = viewer_at(0)
    assert viewer.tick(0) is not None and viewer.tick(600) is not None
    assert viewer.is_settled and viewer.patience(600) is None and viewer.tick(1200) is None


def test_the_level_is_found_before_the_first_drag():
    viewer = Viewer(Exhibit(two_balls(), "balls"))
    viewer.resize((120, 80))
    chooser, record = viewer.quality, viewer.quality.record
    chooser.record = lambda _: record(0.1 * USUAL[chooser.rank])
    viewer.tick(0)
    assert len(refined(viewer, 600)) == 1
    assert 0.5 / 30 < 0.1 * USUAL[chooser.rank] < 1 / 30 and not chooser.is_in_doubt
