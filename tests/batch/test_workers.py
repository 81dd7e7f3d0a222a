import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Connection

import pytest
from numpy.testing import assert_array_equal

from engine3d import Film, TCamera, TFixedView, set_threads
from engine3d_tools.batch import Batch, Look, jobs
from engine3d_tools.batch.parcel import Parcel, Undelivered
from support.batch_work import Fatal, Traveller, threads_here
from support.small_models import contents, cube, pixels, saved, slider

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

SMALL = Look(size=(48, 36))
CAMERA = TCamera((4, -20, 5), (4, 0, 0), size=(320, 200))
spawned = partial(ProcessPoolExecutor, 2, multiprocessing.get_context("spawn"))


@pytest.fixture
def two_threads():
    set_threads(2)
    yield
    set_threads(None)


@pytest.fixture
def models(tmp_path):
    for index in range(6):
        saved(cube((index / 5, 0.5, 0.2)), tmp_path / "models" / f"{index}.3dt")
    return tmp_path / "models"


def everything(batch, models, folder):
    outcomes = batch.render(models, folder, "png", look=SMALL) + batch.convert(models, folder, "3ds")
    assert [outcome.error for outcome in outcomes] == [None] * 12
    for name in ("frames", "film.gif"):
        Film(slider(), size=(48, 36)).save(folder / name, map=batch.map)
    return contents(folder)


def test_every_executor_writes_the_files_of_a_serial_run(tmp_path, models):
    serial = everything(Batch(jobs=1), models, tmp_path / "serial")
    assert everything(Batch(jobs=2), models, tmp_path / "local") == serial
    for name, executor in (("threads", ThreadPoolExecutor(3)), ("spawned", spawned())):
        with executor:
            assert everything(Batch(executor), models, tmp_path / name) == serial


def test_work_travels_to_each_worker_once(tmp_path):
    with spawned() as executor:
        assert list(Batch(executor).map(Traveller(tmp_path / "log"), range(40))) == [n * n for n in range(40)]
    arrivals = (tmp_path / "log").read_text().split()
    assert 1 <= len(arrivals) == len(set(arrivals)) <= 2


def unreachable(_):
    raise Undelivered


def as_if_on_another_machine():
    from engine3d_tools.batch import parcel

    parcel._sent.clear()
    Parcel._read = unreachable


def test_a_worker_that_cannot_see_our_files_is_sent_the_work(tmp_path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), as_if_on_another_machine) as executor:
        assert list(Batch(executor).map(Traveller(tmp_path / "log"), range(9))) == [n * n for n in range(9)]
    assert len((tmp_path / "log").read_text().split()) == 1


def test_worlds_pickle_with_their_sharing():
    world = slider()
    world.duplicate_obj("cube")
    first, _, twin = pickle.loads(pickle.dumps(world)).objects
    assert (twin.mesh, twin.material, twin.path) == (first.mesh, first.material, first.path)


@pytest.mark.parametrize(("cores", "processes", "each"), [(8, 2, 4), (8, 3, 2), (2, 4, 1)])
def test_workers_share_the_cores(two_threads, cores, processes, each):
    set_threads(cores)
    assert set(Batch(jobs=processes).map(threads_here, range(8))) == {each}


def test_one_item_starts_no_worker():
    assert list(Batch(jobs=4).map(lambda _: os.getpid(), [0])) == [os.getpid()]


def test_a_mode_with_no_file_reaches_fresh_workers(tmp_path, models):
    script = """
import multiprocessing, concurrent.futures, engine3d
from engine3d_tools.batch import Batch, Look
@engine3d.shading_mode
def lime(pixel):
    return (0.0, 1.0, 0.0)
with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
    Batch(pool).render("models", "out", "png", look=Look(mode="lime", size=(48, 36)))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert pixels(tmp_path / "out" / "5.png")[18, 24].tolist() == [0, 255, 0]


def test_a_mode_that_ignores_texture_alpha_does_so_in_fresh_workers(tmp_path):
    script = """
import multiprocessing, concurrent.futures, engine3d, numpy
from engine3d_tools.batch import Batch, Look
@engine3d.shading_mode(texture_alpha=False)
def lime(pixel):
    return (0.0, 1.0, 0.0)
world, holes = engine3d.TWorld(), engine3d.Texture(numpy.zeros((2, 2, 4), "u1"))
world.add(engine3d.primitives.sphere(), material=engine3d.Material(texture=holes))
engine3d.save(world, "ball.3dt")
with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
    Batch(pool).render("ball.3dt", "out", "png", look=Look(mode="lime", size=(48, 36)))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert pixels(tmp_path / "out" / "ball.png")[18, 24].tolist() == [0, 255, 0]


@pytest.mark.parametrize("own_pool", [False, True])
def test_a_dead_worker_loses_nothing(tmp_path, own_pool):
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as executor:
        batch = Batch(executor if own_pool else None, jobs=2)
        assert list(batch.map(Fatal(abs, -7, tmp_path / "grave"), range(0, -20, -1))) == list(range(20))
    assert (tmp_path / "grave").exists()


def test_a_worker_that_dies_while_it_answers_hangs_nothing(tmp_path):
    def answer(item):
        if item == 3 and not (tmp_path / "grave").exists():
            (tmp_path / "grave").touch()
            Connection._send = lambda pipe, data: (os.write(pipe.fileno(), data[:9]), os._exit(1))
        return item

    assert list(Batch(jobs=2).map(answer, range(8))) == list(range(8))


@pytest.mark.skipif(sys.platform != "linux", reason="workers inherit the patch only by a fork")
def test_a_model_that_kills_its_worker_fails_alone(tmp_path, models, monkeypatch):
    load = jobs.load
    monkeypatch.setattr(jobs, "load", lambda path, **more: Fatal(partial(load, **more), models / "2.3dt")(path))
    outcomes = Batch(jobs=2).convert(models, tmp_path / "out", "3ds")
    assert [outcome.source.name for outcome in outcomes if outcome.error] == ["2.3dt"]
    assert "worker died" in outcomes[2].error
    assert sorted(contents(tmp_path / "out")) == ["0.3ds", "1.3ds", "3.3ds", "4.3ds", "5.3ds"]


def test_an_error_in_mapped_work_is_raised_in_its_place():
    results = Batch(jobs=2).map(lambda number: 6 // number, [3, 2, 0, 1])
    assert [next(results), next(results)] == [2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)


@pytest.mark.parametrize("view", [CAMERA, TFixedView(CAMERA)])
def test_threads_can_draw_one_world_through_one_view_at_once(two_threads, view):
    expected, world = [CAMERA.render(slider(), frame).color for frame in range(10)], slider()
    with ThreadPoolExecutor(6) as threads:
        for index, picture in enumerate(threads.map(partial(view.render, world), [*range(10)] * 12)):
            assert_array_equal(picture.color, expected[index % 10])


def test_a_fork_can_draw_even_if_its_parent_was_drawing(two_threads):
    world, stop = slider(), threading.Event()
    expected = CAMERA.render(world, 3).color

    def keep_drawing():
        while not stop.is_set():
            CAMERA.render(world, 5)

    (busy := threading.Thread(target=keep_drawing)).start()
    try:
        for _ in range(5):
            child = multiprocessing.get_context("fork").Process(
                target=lambda: assert_array_equal(CAMERA.render(world, 3).color, expected), daemon=True
            )
            child.start()
            child.join(60)
            assert child.exitcode == 0
    finally:
        stop.set()
        busy.join()
