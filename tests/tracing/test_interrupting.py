"""Ctrl-C at any stage of a traced picture."""

import signal

import pytest

from support.stage import output_of, start_python

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no timer signals")

SCENE = """
import signal
import numpy as np
from engine3d import Environment, Material, Mesh, TCamera, TWorld, primitives

def new_world():
    world = TWorld(environment=Environment(np.random.default_rng(0).random((32, 64, 3)) ** 9))
    world.add(primitives.torus(segments=200, sides=100), material=Material(emissive="red"), edges=True)
    return world

small = TCamera(size=(40, 30))
before = small.trace(new_world(), samples=2).color
signal.signal(signal.SIGALRM, signal.default_int_handler)

def is_stopped(camera, world, delay, **settings):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        camera.trace(world, **settings)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        return True
    return False
"""


@pytest.mark.parametrize("threads", [1, 3])
def test_whenever_it_is_stopped_the_next_picture_is_right(tmp_path, threads):
    code = """
delay, is_right = 1e-4, True
while is_stopped(small, world := new_world(), delay, samples=2):
    is_right &= (small.trace(world, samples=2).color == before).all()
    delay *= 1.25
print(delay > 1e-4, is_right)
"""
    assert output_of(start_python(SCENE + code, tmp_path, ENGINE3D_THREADS=threads)) == "True True"


def test_a_signal_is_handled_in_the_midst_of_a_small_picture_whose_waves_are_slow(tmp_path):
    code = """
points = np.tile([(-90.0, 0, -90), (90, 0, -90), (0, 0, 90)], (200, 1))
points[:, 1] = np.linspace(0, 1, 200).repeat(3)
slow = TWorld()
slow.add(Mesh(points, np.arange(len(points)).reshape(-1, 3)), material=Material(opacity=1e-3))

def stop(_, frame):
    if frame.f_code.co_name == "share" and frame.f_locals["stand_by"] and frame.f_back.f_locals["name"] == "path":
        signal.setitimer(signal.ITIMER_REAL, 0)
        raise KeyboardInterrupt

signal.signal(signal.SIGALRM, stop)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
try:
    small.trace(slow, samples=1)
except KeyboardInterrupt:
    print("stopped", (small.trace(new_world(), samples=2).color == before).all())
"""
    assert output_of(start_python(SCENE + code, tmp_path, ENGINE3D_THREADS=1)) == "stopped True"
