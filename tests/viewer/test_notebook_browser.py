"""The notebook's picture in JupyterLab. Nothing here waits for a time, but for what must not happen."""

import base64
import io
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.jupyter_lab import jupyter_lab, pixels_of
from support.viewing import GREEN, RED, blob, eventually

START = f"""
import math, sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from engine3d import *
from support.viewing import two_balls
"""
SHOW = "view = show(two_balls(), 'front', studio=False)"
COUNTING = """
from engine3d_tools.viewer.screens.notebook import cell
asked, answer = [], cell.answer
cell.answer = lambda *request: asked.append(1) or answer(*request)
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as open_notebook:
        yield open_notebook


@pytest.fixture
def run(lab, request):
    """Return a function that runs cells in a new notebook, and returns it with its first picture."""
    opened = []

    def run(first, *cells, **options):
        opened.append(notebook := lab(request.node.name, [START + COUNTING + first, *cells], **options))
        notebook.command("notebook:run-all-cells")
        (picture := notebook.page.locator(".engine3d-live canvas").first).wait_for()
        picture.scroll_into_view_if_needed()
        return notebook, picture

    yield run
    for notebook in opened:
        notebook.end_kernel()
        notebook.page.close()
        assert not notebook.errors


def drag(picture, right, down=0, button="left"):
    """Drag by shares of the picture's height."""
    picture.hover()
    box, mouse = picture.bounding_box(), picture.page.mouse
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    mouse.move(x, y)
    mouse.down(button=button)
    mouse.move(x + right * box["height"], y + down * box["height"], steps=8)
    mouse.up(button=button)


def source_of(image):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(image.get_attribute("src").partition(",")[2]))))


def shows_red_ball(element, turn):
    return has_red_ball(pixels_of(element), turn)


def has_red_ball(pixels, turn):
    """Tell whether the ball at x = -2 is where a camera sees it that is 12 away, and turned by so many degrees."""
    height, width, _ = pixels.shape
    across, depth = -2 * math.cos(math.radians(turn)), 12 - 2 * math.sin(math.radians(turn))
    expected = width / 2 + height / 2 * across / depth / math.tan(math.radians(20))
    return abs(blob(pixels, RED)[0] - expected) < 3


def falls_asleep(notebook):
    before = notebook.value("len(asked)")
    notebook.page.wait_for_timeout(1500)
    return notebook.value("len(asked)") == before


def test_a_drag_turns_the_view_and_the_notebook_opened_again_shows_it_with_no_error(run):
    notebook, picture = run(SHOW)
    page, still = notebook.page, notebook.page.locator(".engine3d-still")
    eventually(lambda: shows_red_ball(picture, 0))
    assert not still.is_visible()

    drag(picture, 1 / 4)  # the picture's height is half a turn
    eventually(lambda: shows_red_ball(picture, 45))
    assert notebook.value("view.camera.azimuth % 360") == pytest.approx(315, abs=0.5)
    eventually(lambda: has_red_ball(source_of(still), 45) and falls_asleep(notebook))

    notebook.command("docmanager:save")
    notebook.end_kernel()
    notebook.load()
    (error := page.get_by_text("model not found")).wait_for(state="attached")
    assert shows_red_ball(still, 45) and not error.is_visible()


def test_the_wheel_and_the_keys_are_the_notebooks_until_a_click_and_after_escape(run):
    notebook, picture = run(SHOW, *["pass"] * 12)
    page = notebook.page
    picture.hover()
    top = picture.bounding_box()["y"]
    page.mouse.wheel(0, 40)
    eventually(lambda: picture.bounding_box()["y"] < top)

    x, y, _ = blob(pixels_of(picture), GREEN)
    picture.click(position={"x": x, "y": y})
    page.locator(".engine3d-message", has_text="green ball").wait_for()
    assert notebook.value("view.picked.name, round(view.camera.distance, 3)") == ("green ball", 12)

    page.mouse.wheel(0, -200)
    nearness = "math.dist((0, -12, 0), view.points[0]) / math.dist(view.camera.position, view.points[0])"
    eventually(lambda: notebook.value(nearness) == pytest.approx(1.15**2, rel=0.01))

    page.keyboard.press("t")
    page.locator(".engine3d-row", has_text="green ball").get_by_role("checkbox").click()
    page.locator(".engine3d-status", has_text="1 hidden").wait_for()

    kinds = "[...jupyterapp.shell.currentWidget.model.cells].map((cell) => cell.type)"
    for key in "addxqo":  # to JupyterLab: add a cell, delete one, cut one
        page.keyboard.press(key)
    eventually(lambda: notebook.value("view.camera.ortho_height"))
    assert page.evaluate(kinds) == ["code"] * 13
    page.keyboard.press("Escape")
    page.keyboard.press("b")
    eventually(lambda: page.evaluate(kinds) == ["code"] * 14)


def test_it_plays_scrubs_and_sleeps_out_of_sight_and_once_its_output_is_cleared(run):
    notebook, picture = run("view = show(two_balls(animated=True), 'front', frame=0)", "'''" + "\n" * 150 + "'''")
    page, timeline = notebook.page, notebook.page.locator(".engine3d-timeline")
    low = blob(pixels_of(picture), RED)[1]
    timeline.click(position={"x": timeline.bounding_box()["width"] * 0.6, "y": 8})
    eventually(lambda: notebook.value("view.frame") == 60 and blob(pixels_of(picture), RED)[1] < low - 50)

    page.locator(".engine3d").get_by_text("Play").click()
    eventually(lambda: notebook.value("view.frame") != 60)
    scroller = page.locator(".jp-WindowedPanel-outer")
    scroller.evaluate("(element) => { element.scrollTop = 2000 }")
    eventually(lambda: falls_asleep(notebook))
    frame = notebook.value("view.frame")
    scroller.evaluate("(element) => { element.scrollTop = 0 }")
    eventually(lambda: notebook.value("view.frame") != frame)
    notebook.command("notebook:clear-all-cell-outputs")
    eventually(lambda: falls_asleep(notebook))


def test_two_views_of_one_viewer_agree_and_another_viewer_keeps_its_own_at_twice_the_density(run):
    sized = "show(two_balls(), 'front', studio=False, size=(320, 160))"
    notebook, first = run(f"view = {sized}", "view", sized, device_scale_factor=2)
    second, other = (notebook.page.locator(".engine3d-live canvas").nth(index) for index in (1, 2))
    other.wait_for()
    drag(second, -1 / 4)
    eventually(lambda: shows_red_ball(first, -45) and shows_red_ball(second, -45) and shows_red_ball(other, 0))
    eventually(lambda: first.get_attribute("width") == "640")


def test_a_callbacks_message_and_its_error_are_text_and_the_error_stays_until_the_next_key(run):
    notebook, picture = run("""
def step(viewer):
    viewer.message = f"<b>{len(viewer.held)} held</b>"
    if "enter" in viewer.pressed:
        raise RuntimeError("<i>broken</i>")
show(two_balls(), on_frame=step)""")
    page, error = notebook.page, notebook.page.locator(".engine3d-error", has_text="RuntimeError: <i>broken</i>")
    page.locator(".engine3d-message", has_text="<b>0 held</b>").wait_for()
    picture.click()
    page.keyboard.down("Enter")
    error.wait_for()
    count = notebook.value("len(asked)")
    page.keyboard.up("Enter")
    eventually(lambda: notebook.value("len(asked)") > count + 2)
    assert error.is_visible()
    page.keyboard.press("f")
    error.wait_for(state="detached")


def test_the_still_is_back_after_a_restart_that_swallows_a_request(run):
    notebook, picture = run(SHOW)
    notebook.value("setattr(view._link, 'send', lambda *_: None) or 0")
    picture.click()
    notebook.page.locator(".engine3d-waiting").wait_for()
    notebook.restart_kernel()
    notebook.page.locator(".engine3d-still").wait_for()


def test_a_button_traces_the_view_and_then_the_page_stops_asking(run):
    notebook, picture = run("from engine3d_tools.viewer import tracer; tracer._MOST_SAMPLES = 10\n" + SHOW)
    notebook.page.get_by_role("button", name="Trace", exact=True).click()
    eventually(lambda: notebook.page.get_by_text("traced: 10 samples").is_visible())
    eventually(lambda: shows_red_ball(picture, 0) and falls_asleep(notebook))
    notebook.page.keyboard.press("Shift+T")
    notebook.page.get_by_text("tracing off").wait_for()
