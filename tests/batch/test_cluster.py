import os
import signal

import pytest
from distributed import Client, LocalCluster
from PIL import Image

from engine3d import Film
from engine3d_tools.batch import Batch, Cluster, Look
from engine3d_tools.cli import run
from support.batch_work import Traveller
from support.small_models import contents, cube, saved, slider


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster) as client,
    ):
        yield client


def visible(folder):
    """A killed process cannot remove its hidden scratch file."""
    return {name: data for name, data in contents(folder).items() if not name.endswith(".part")}


def end_a_worker(client):
    client.wait_for_workers(2)
    os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)


def test_work_travels_to_each_dask_worker_once(tmp_path, client):
    with Cluster(client.scheduler.address) as cluster:
        assert list(Batch(cluster).map(Traveller(tmp_path / "log"), range(30))) == [n * n for n in range(30)]
    arrivals = (tmp_path / "log").read_text().split()
    assert 1 <= len(arrivals) == len(set(arrivals)) <= 2


def test_dasks_own_executor_serves_too(client):
    assert list(Batch(client.get_executor()).map(abs, [-1, -2, -1])) == [1, 2, 1]


def test_the_command_line_runs_on_a_scheduler(tmp_path, client, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(slider(), tmp_path / "slider.3dt")
    Image.linear_gradient("L").save("sky.png")  # the workers stand in another folder, so it must travel
    command = ["animate", "slider.3dt", "--size", "48x36", "--environment", "sky.png", "-o"]
    assert run([*command, "cluster", "--scheduler", client.scheduler.address]) == 0
    assert run([*command, "serial", "--jobs", "1"]) == 0
    assert contents(tmp_path / "cluster") == contents(tmp_path / "serial") != {}


def test_models_outlive_a_worker_that_ends_midway(tmp_path, client):
    for index in range(16):
        saved(cube((index / 15, 0.5, 0.2)), tmp_path / "models" / f"{index}.3dt")
    look, done = Look(size=(48, 36)), []

    def on_outcome(outcome):
        done.append(outcome.error)
        if len(done) == 4:
            end_a_worker(client)

    Batch(jobs=1).render(tmp_path / "models", tmp_path / "serial", "png", look=look)
    with Cluster(client.scheduler.address) as cluster:
        Batch(cluster, on_outcome=on_outcome).render(tmp_path / "models", tmp_path / "cluster", "png", look=look)
    assert done == [None] * 16
    assert visible(tmp_path / "cluster") == contents(tmp_path / "serial")


def test_frames_outlive_a_worker_that_ends_midway(tmp_path, client):
    film = Film(slider(29), size=(48, 36))
    film.save(tmp_path / "serial")
    with Cluster(client.scheduler.address) as cluster:

        def map_with_a_death(draw, indices):
            for index, frame in enumerate(Batch(cluster).map(draw, indices)):
                if index == 8:
                    end_a_worker(client)
                yield frame

        film.save(tmp_path / "cluster", map=map_with_a_death)
    assert contents(tmp_path / "cluster") == contents(tmp_path / "serial")


def test_a_cluster_traces_the_same_frames(tmp_path, client):
    film = Film(cube(), frames=range(3), size=(24, 16), trace=2)
    film.save(tmp_path / "here", to="exr")
    with Cluster(client.scheduler.address) as cluster:
        film.save(tmp_path / "there", to="exr", map=Batch(cluster).map)
    assert contents(tmp_path / "here") == contents(tmp_path / "there")
