"""Ctrl-C in a picture that would take hours, and leaving while one is drawn."""

import signal

import pytest

from support.stage import output_of, start_python

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no timer signals")

SCENE = """
import signal, threading, time
import numpy as np
from engine3d import Material, Mesh, TCamera, TWorld, primitives

def sheets(count, opacity):
    points = np.tile([(-90.0, 0, -90), (90, 0, -90), (0, 0, 90)], (count, 1))
    points[:, 1] = np.linspace(0, 1, count).repeat(3)
    mesh = Mesh(points, np.arange(3 * count).reshape(-1, 3), normals=np.tile((0, -1, 0), (3 * count, 1)))
    world = TWorld()
    world.add(mesh, material=Material(opacity=opacity))
    return world

small, few = TCamera(size=(150, 90)), sheets(3, 0.5)
before = small.render(few).color
"""


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("size", [(64, 64), (640, 640)], ids=["one tile", "many"])
def test_a_signal_stops_a_picture_and_the_next_is_right(tmp_path, size, threads):
    code = f"""
endless = sheets(400_000, 1e-6)
TCamera((0, -5, 0), (0, -9, 0), size=(1, 1)).render(endless)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
try:
    TCamera(size={size}).render(endless)
except KeyboardInterrupt:
    print("stopped", (small.render(few).color == before).all())
"""
    assert output_of(start_python(SCENE + code, tmp_path, ENGINE3D_THREADS=threads)) == "stopped True"


@pytest.mark.parametrize("threads", [1, 2])
def test_a_signal_is_handled_in_the_midst_of_preparing_a_mesh_and_the_next_picture_is_right(tmp_path, threads):
    code = """
import numpy as np
from engine3d.pipeline import kernels

def stop(_, frame):
    if frame.f_code.co_name == "share" and frame.f_locals["stand_by"]:
        raise KeyboardInterrupt

kernels._LONG, world = 0, TWorld()
mesh = world.add(primitives.plane(9, divisions=500).replace(normals=None)).mesh
signal.signal(signal.SIGALRM, stop)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
try:
    small.render(world)
except KeyboardInterrupt:
    signal.setitimer(signal.ITIMER_REAL, 0)
    plain = TWorld()
    plain.add(primitives.plane(9))
    print("stopped", np.allclose(small.render(world).color, small.render(plain).color, atol=1))
"""
    assert output_of(start_python(SCENE + code, tmp_path, ENGINE3D_THREADS=threads)) == "stopped True"


def test_a_handler_that_does_not_raise_may_draw_and_the_picture_goes_on(tmp_path):
    code = """
thick, inner = sheets(600, 0.005), []
expected = small.render(thick).color
signal.signal(signal.SIGALRM, lambda *_: inner.append((small.render(few).color == before).all()))
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.03)
outer = (small.render(thick).color == expected).all()
signal.setitimer(signal.ITIMER_REAL, 0)
print(outer, bool(inner) and all(inner))
"""
    assert output_of(start_python(SCENE + code, tmp_path, ENGINE3D_THREADS=1)) == "True True"


def test_a_program_may_end_while_a_daemon_thread_draws(tmp_path):
    code = """
def draw():
    while True:
        TCamera(size=(1920, 1080)).render(few, antialias=True)

threading.Thread(target=draw, daemon=True).start()
time.sleep(0.2)
print("leaving")
"""
    for _ in range(3):
        assert output_of(start_python(SCENE + code, tmp_path)) == "leaving"
