"""The real window, on a virtual X display, driven by mouse and keys."""

import os
import subprocess
import sys
import time
from ctypes.util import find_library

import numpy as np
import pytest
from PIL import Image, ImageGrab

from engine3d import save
from support.tools import lacking, require_programs
from support.viewing import BLUE, GREEN, RED, blob, eventually, two_balls

SIZE = (480, 320)
ABOVE_STATUS = np.s_[:-70]
VIEW = ["-m", "engine3d", "view", "balls.3dt", "--camera", "front", "--lights", "file", "--size", "480x320"]
SHOW = "import engine3d, pyglet; world = engine3d.load('balls.3dt'); camera = world.cameras['front']\n"


@pytest.fixture(scope="module")
def display():
    require_programs("Xvfb", "xdotool")
    if not find_library("GLX_mesa"):
        lacking("needs Mesa's OpenGL")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1000x700x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


class Desk:
    """A user in front of one program's window, which is at the screen's top left."""

    def __init__(self, display, folder):
        self.display, self.folder, self.size, self.process = display, folder, SIZE, None

    def start(self, arguments=VIEW, title="balls.3dt"):
        environment = os.environ | {"DISPLAY": self.display}
        self.process = subprocess.Popen([sys.executable, *arguments], cwd=self.folder, env=environment)
        self.window = self.find(title)
        self.do(f"windowfocus {self.window} mousemove 240 160")
        self.sees(lambda pixels: pixels.any())
        return self

    def find(self, title):
        def search():
            assert self.process.poll() is None
            return self.do(f"search --onlyvisible --name ^{title}$", check=False).strip()

        return eventually(search)

    def do(self, commands, check=True):
        environment = os.environ | {"DISPLAY": self.display}
        command = ["xdotool", *commands.split()]
        return subprocess.run(command, env=environment, check=check, capture_output=True, text=True).stdout

    @property
    def pixels(self):
        return np.asarray(ImageGrab.grab((0, 0, *self.size), xdisplay=self.display).convert("RGB"))

    def sees(self, condition):
        eventually(lambda: condition(self.pixels))

    def sees_view(self, camera, frame=0, world=None):
        """Wait until the window holds exactly the antialiased render."""
        sized, world = camera.replace(size=self.size), world or two_balls(animated=bool(frame))
        wanted = [sized.render(world, frame, antialias=samples).color[ABOVE_STATUS] for samples in (4, 2)]
        self.sees(lambda pixels: any(np.array_equal(pixels[ABOVE_STATUS], each) for each in wanted))

    def sees_balls(self, camera):
        """Wait until both balls are where `camera` projects them."""
        places = camera.replace(size=self.size).project([(-2, 0, 0), (2, 0, 0)])[:, :2]
        self.sees(lambda pixels: np.allclose([blob(pixels, each)[:2] for each in (RED, GREEN)], places, atol=2))


@pytest.fixture
def desk(display, tmp_path):
    save(two_balls(), tmp_path / "balls.3dt")
    yield (desk := Desk(display, tmp_path))
    if desk.process:
        desk.process.kill()
        desk.process.wait()


def front():
    return two_balls().cameras["front"]


def ink(pixels):
    """Count the pixels of the overlay's amber lettering."""
    return blob(pixels, (255, 178, 62))[2]


def test_it_shows_our_own_pixels_antialiased_at_any_size_and_quits(desk):
    desk.start().sees_view(front())
    desk.size = (701, 403)
    desk.do(f"windowsize {desk.window} 701 403")
    desk.sees_view(front())

    desk.do("key q")
    assert desk.process.wait(30) == 0


def test_the_mouse_orbits_pans_and_zooms(desk):
    camera = front()
    desk.start().do("mousedown 1 mousemove 200 180 mousemove 160 200 mouseup 1")
    desk.sees_balls(camera.orbit(azimuth=180 * 80 / 320, elevation=180 * 40 / 320))
    desk.do("mousemove 240 160 click 5 click 5 mousemove 160 200")
    desk.sees_balls(camera.orbit(distance=12 * 1.15**2))
    desk.do("mousedown 3 mousemove 220 170 mouseup 3")
    pixel = 2 * camera.distance * np.tan(np.radians(20)) / 320
    desk.sees_balls(camera.fly(right=-60 * pixel, up=-30 * pixel))


def test_keys_change_the_camera_and_the_mode_and_fly(desk):
    desk.start().do("key c")
    desk.sees_view(two_balls().cameras["back"])
    desk.do("key shift+c")
    desk.sees_view(front())
    area = blob(desk.pixels, RED)[2]

    desk.do("key m")
    desk.sees(lambda pixels: blob(pixels, RED)[2] < area / 2)
    desk.do("key shift+m key Tab keydown w")
    desk.sees(lambda pixels: not blob(pixels, RED)[0] > 140)
    desk.do("keyup w key f")
    desk.sees(lambda pixels: blob(pixels, RED)[2] > area and blob(pixels, RED)[0] < 240 < blob(pixels, GREEN)[0])


def test_the_overlay_names_what_is_clicked_helps_and_hides(desk):
    desk.start().sees_view(front())
    assert ink(desk.pixels) == 0 and (desk.pixels[-28:].min(axis=-1) > 150).any()
    desk.do("mousemove 313 160 click 1")
    desk.sees(lambda pixels: ink(pixels[-75:]) > 5)
    desk.do("key h")
    desk.sees(lambda pixels: ink(pixels[:100]) > 20)
    desk.do("key h key i")
    desk.sees(lambda pixels: (pixels[-75:] == BLUE).all())


def test_the_wheel_zooms_to_the_pointer_and_a_double_click_sets_the_pivot(desk):
    desk.start().sees_view(front())
    x, y, area = blob(desk.pixels, RED)
    desk.do(f"mousemove {x:.0f} {y:.0f} click 4 click 4")
    desk.sees(lambda pixels: blob(pixels, RED)[2] > 1.6 * area and abs(blob(pixels, RED)[0] - x) < 2)
    twice = f"mousemove {x:.0f} {y:.0f} click --repeat 2 --delay 60 1 mousemove 10 10 click 1"
    desk.sees(lambda pixels: abs(blob(pixels, RED)[0] - 240) < 12 or desk.do(twice))  # a stall makes it two clicks


def test_two_clicks_measure_and_the_list_hides_and_isolates(desk):
    desk.start().do("mousemove 167 160 click 1 mousemove 313 160 click 1")
    desk.sees(lambda pixels: (pixels[155:165, 205:275, 0] > 200).any(axis=0).all())
    desk.do("mousemove 240 250 click 1 key t")
    desk.sees(lambda pixels: (pixels[20, 100] != BLUE).any())
    desk.do("mousemove 26 18 click 1")  # the first row's box
    desk.sees(lambda pixels: blob(pixels, RED)[2] == 0 < blob(pixels, GREEN)[2])
    desk.do("mousemove 80 18 click 3")
    desk.sees(lambda pixels: blob(pixels, GREEN)[2] == 0 < blob(pixels, RED)[2])
    desk.do("key shift+y key t")
    desk.sees_view(front())


def test_a_section_is_dragged_by_its_frame(desk):
    desk.start().do("key k")  # edge on, between the balls
    desk.sees(lambda pixels: blob(pixels, GREEN)[2] == 0 < blob(pixels, RED)[2])
    area = blob(desk.pixels, RED)[2]
    desk.do("mousemove 240 160 mousedown 1 mousemove 280 160 mousemove 400 160 mouseup 1")
    desk.sees(lambda pixels: blob(pixels, GREEN)[2] > 0.9 * area and blob(pixels, RED)[2] == pytest.approx(area, 0.1))


def test_it_steps_to_the_next_file_and_follows_that_on_disk(desk):
    (one := two_balls()).remove("red ball")
    save(one, desk.folder / "next.3dt")
    desk.start([*VIEW, "next.3dt"]).do("key Return")
    desk.find("next.3dt")
    desk.sees_view(front(), world=one)
    save(two_balls(), desk.folder / "next.3dt")
    desk.sees_balls(front())


def test_an_animation_plays_and_is_scrubbed_stepped_and_photographed(desk):
    save(two_balls(animated=True), desk.folder / "balls.3dt")
    desk.start().sees(lambda pixels: blob(pixels, RED)[1] < 140)
    desk.do("mousemove 240 310 click 1")
    desk.sees_view(front(), 50)
    desk.do("key period key period key comma")
    desk.sees_view(front(), 51)

    desk.do("key p")
    eventually((desk.folder / "balls-001.png").exists)
    wanted = front().replace(size=(1080, 720)).render(two_balls(animated=True), 51, antialias=True)
    assert np.array_equal(Image.open(desk.folder / "balls-001.png"), wanted.color)


def test_a_callback_gets_the_keys_held_and_a_dropped_file_opens(desk):
    one = two_balls()
    one.remove("red ball")
    save(one, desk.folder / "green.3dt")
    script = """
def play(viewer):
    world.objects["red ball"].position = (-2, 0, 2 if "up" in viewer.held else 0)
    if "enter" in viewer.pressed:
        for window in pyglet.app.windows:
            pyglet.app.platform_event_loop.post_event(window, "on_file_drop", 0, 0, ["green.3dt"])
engine3d.show(world, camera, on_frame=play, keys={"up": "jump"}, size=(480, 320))
"""
    desk.start(["-c", SHOW + script], "balls").do("keydown Up")
    desk.sees(lambda pixels: blob(pixels, RED)[1] < 100)
    desk.do("keyup Up")
    desk.sees_balls(front())

    desk.do("key Return")
    desk.find("green.3dt")
    desk.sees(lambda pixels: blob(pixels, RED)[2] == 0 and blob(pixels, GREEN)[2] > 20_000)


def test_it_keeps_one_texture_and_draws_nothing_while_idle(desk):
    script = """
from pyglet import gl
def logged(owner, name):
    call = getattr(owner, name)
    setattr(owner, name, lambda *args, **more: (print(name, file=log, flush=True), call(*args, **more))[1])
from engine3d_tools.viewer import drawing
log = open("log", "w")
logged(gl, "glGenTextures"), logged(gl, "glBlitFramebuffer"), logged(drawing, "render_in_steps")
engine3d.show(world, camera, size=(480, 320))
"""
    desk.start(["-c", SHOW + script], "balls").sees_view(front())
    textures = (desk.folder / "log").read_text().count("glGenTextures")  # the picture's, and the lettering's
    desk.do("key c")
    desk.sees_view(two_balls().cameras["back"])
    log = (desk.folder / "log").read_text()
    desk.do("mousemove 100 100 mousemove 200 120")
    time.sleep(0.6)

    assert (desk.folder / "log").read_text() == log
    assert log.count("glGenTextures") == textures and log.count("render") >= 4


def test_it_fills_a_framebuffer_that_is_larger_than_the_window_and_can_show_again(desk):
    script = """
import pyglet.display.xlib
pyglet.options.dpi_scaling, pyglet.display.xlib.XlibScreen.get_dpi = "stretch", lambda screen: 192
engine3d.show(world, on_frame=lambda viewer: viewer.close(), title="first")
engine3d.show(world, camera, size=(240, 160))
"""
    desk.start(["-c", SHOW + script], "balls").do("key i")
    desk.sees_view(front())


def complaint(folder, **environment):
    save(two_balls(), folder / "balls.3dt")
    done = subprocess.run([sys.executable, *VIEW], cwd=folder, env=os.environ | environment, capture_output=True)
    (line,) = [line for line in done.stderr.decode().splitlines() if "compiling" not in line]
    assert done.returncode == 1
    return line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_one_line_points_to_the_other_ways(tmp_path):
    line = complaint(tmp_path, DISPLAY="")
    assert "display" in line and "--terminal" in line and "render" in line


def test_without_opengl_3_3_one_line_points_to_the_other_ways(display, tmp_path):
    line = complaint(tmp_path, DISPLAY=display, MESA_GL_VERSION_OVERRIDE="2.1")
    assert "OpenGL 3.3" in line and "--terminal" in line
