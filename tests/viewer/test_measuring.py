"""Clicks: the highlight, coordinates and distances."""

import re

import numpy as np
import pytest

from engine3d import Material, Mesh, Section, TCamera, TPath, TWorld, primitives
from engine3d_tools.viewer.inspection.lengths import length_text, vector_text
from support.characters import puppet
from support.viewing import BLUE, GREEN, RED, User, blob, two_balls

ORANGE, PINK = (255, 140, 0), (224, 36, 94)
SIZE = (480, 320)


def before_a_box(unit=None, scale=1.0, origin=(0, 0, 0), **fields):
    world = TWorld(background="blue", ambient=1, lights=[], unit=unit, **fields)
    world.add(primitives.cube((3, 4, 12)), name="block", material=Material("lime"), scale=scale, position=origin)
    world.cameras["front"] = TCamera(np.add(origin, np.multiply((14, -20, 12), scale)), origin, fov=40)
    return User(world, size=SIZE)


def numbers_in(text):
    return [float(each) for each in re.findall(r"-?\d[\d.]*(?:e[-+]?\d+)?", text)]


def test_two_clicks_near_corners_measure_the_diagonal_exactly():
    user, off = before_a_box(unit=0.001), np.array([2, 2]) / SIZE
    assert user.click(user.place_of((-1.5, -2, -6)) - off) == "block: vertex (-1.5, -2, -6) mm"
    second = user.click(user.place_of((1.5, 2, 6)) + off)
    assert second == "distance 13 mm (3, 4, 12) to block: vertex (1.5, 2, 6) mm"
    assert "distance" not in user.click(user.place_of((1.5, -2, 6)))
    assert user.click(user.place_of((1.5, 2, 6))).startswith("distance 4 mm")


@pytest.mark.parametrize(("scale", "origin"), [(1, (0, 0, 0)), (1e-5, (0, 0, 0)), (7, (4.5e5, 5.4e6, 300))])
def test_a_point_on_a_face_is_right_to_a_pixel(scale, origin):
    user, point = before_a_box(None, scale, origin), np.add(origin, np.multiply((0.3, -2, 1.7), scale))
    said = user.click(user.place_of(point))
    assert "vertex" not in said and numbers_in(said) == pytest.approx(point, abs=0.08 * scale, rel=0)


def test_a_vertex_that_is_hidden_or_cut_away_does_not_catch_a_click():
    user = before_a_box()
    assert "vertex" not in user.click(user.place_of((-1.5, 2, -6)))
    user = before_a_box(section=Section((0, 0, 5), (0, 0, 1)))
    said = user.click(user.place_of((1.5, -2, 6)))
    assert "vertex" not in said and numbers_in(said)[2] == pytest.approx(5, abs=0.01)


def test_a_click_on_a_large_point_gives_its_centre():
    world = TWorld()
    world.add(Mesh([(0, 0, 0), (3, 1.25, 2)], sizes=[2, 2]), name="scan")
    user = User(world, size=SIZE)
    assert user.click(user.place_of((3.5, 1.25, 2.5))) == "scan: vertex (3, 1.25, 2)"


def test_a_thin_line_is_hit_from_beside_it_and_the_background_lets_go():
    world = two_balls()
    world.add(Mesh([(-5, 0, 3), (5, 0, 2)], segments=[(0, 1)]), name="wire")
    user = User(world, size=SIZE)
    assert user.click(user.place_of((0, 0, 2.5)) + np.array([0, 3 / 320])).startswith("wire: ")
    assert user.click((0.5, 0.95)) == "" and user.viewer.picked is None
    assert np.array_equal(user.still, User(world, size=SIZE).still)


def test_the_highlight_is_on_that_part_alone_though_it_shares_its_id():
    world = two_balls()
    world.objects[1].id = world.objects[0].id
    user = User(world, size=SIZE)
    plain = user.still
    user.click(user.place_of((2, -1, 0)))
    marked, centre = user.still, blob(plain, GREEN)[:2]
    assert np.array_equal(marked[:, :240], plain[:, :240]) and blob(marked, GREEN)[2] == 0
    rows, columns = np.nonzero((np.abs(marked.astype(int) - ORANGE) < 40).all(axis=-1))
    assert np.hypot(columns + 0.5 - centre[0], rows + 0.5 - centre[1]) == pytest.approx(37.5, abs=2) and len(rows) > 150


def test_a_part_behind_another_is_outlined_through_it():
    world = two_balls()
    world.add(primitives.sphere(0.5), name="core", position=(-2, 0, 0))
    user = User(world, size=SIZE)
    user.viewer.outline.reveal(world.find("core"))
    assert blob(user.still, ORANGE)[:2] == pytest.approx(user.place_of((-2, 0, 0)) * SIZE, abs=1.5)
    column, row = (user.place_of((-2, 0, 0)) * SIZE).astype(int)
    behind = user.still[row, column, 1]
    user.viewer.outline.reveal(world.find("red ball"))
    assert 0 < 2 * behind < user.still[row, column, 1]


def test_the_ruler_is_drawn_between_its_pins():
    user, ends = before_a_box(), [(-1.5, -2, -6), (1.5, -2, 6)]
    for end in ends:
        user.click(user.place_of(end))
    still = user.still
    for point in np.linspace(*ends, 5):
        column, row = (user.place_of(point) * SIZE).astype(int)
        assert blob(still[row - 1 : row + 2, column - 1 : column + 2], PINK)[2] > 0


def test_pins_stay_on_objects_that_move_and_bend_and_go_with_those_removed():
    world = two_balls(animated=True)
    user = User(world, size=SIZE, frame=0)
    user.click(user.place_of((-2, -1, 0)))
    user.click(user.place_of((2, -1, 0)))
    ruler = user.viewer.inspection.ruler
    assert ruler.points(100) - ruler.points(0) == pytest.approx(np.array([(0, 0, 3), (0, 0, 0)]))
    world.remove("green ball")
    assert len(ruler.points(0)) == 1 and blob(user.still, RED)[2] > 0

    world = puppet()
    world.cameras["front"] = TCamera((4, -9, 0), target=(4, 0, 0))
    user = User(world, frame=5)
    point = user.viewer.pick(0.5, 0.5)
    shift = world.triangles(2).mean(axis=(0, 1)) - world.triangles(5).mean(axis=(0, 1))
    assert np.abs(shift).max() > 1 and user.viewer.inspection.ruler.points(2)[0] == pytest.approx(point + shift)


def test_a_pin_behind_the_eye_does_no_harm():
    world = TWorld(background="blue")
    world.add(primitives.cube((1, 100, 1)), path=TPath().key(0, scale=1).key(9, scale=0))
    user = User(world, size=SIZE, frame=0)
    for end in ((0.5, -50, 0.5), (0.5, 50, 0.5)):
        user.click(user.place_of(end))
    user.viewer.camera = TCamera((3, 0, 3), (0, 50, 0))
    assert blob(user.still, PINK)[2] > 100 and tuple(user.still[0, 0]) == BLUE


@pytest.mark.parametrize(
    ("unit", "text"),
    [
        (None, "12.35"),
        (1, "12.35 m"),
        (np.float32(0.0254), "12.35 in"),
        (1200 / 3937, "12.35 US ft"),
        (2, "12.35 (24.69 m)"),
    ],
)
def test_lengths_are_in_the_models_unit(unit, text):
    assert length_text(12.3456, unit, 0.02) == text


def test_coordinates_have_the_digits_that_are_known():
    assert vector_text((5400123.456, -0.0004, 1e-3), 0.3048, 0.003) == "(5400123.456, 0, 0.001) ft"


def test_a_vertex_has_its_digits_on_a_screen_of_few_pixels():
    user = before_a_box(origin=(0.1234, 0, 0))
    user.viewer.resize((80, 46))
    assert user.click(user.place_of((1.6234, -2, 6))) == "block: vertex (1.6234, -2, 6)"


def test_a_programs_clicks_leave_no_mark_and_move_no_camera_until_the_list_is_open():
    user = User(size=SIZE, on_frame=lambda viewer: None, frame=0)
    plain, camera, place = user.still, user.viewer.camera, user.place_of((2, -1, 0))
    assert [user.click(place, after=0.1) for _ in range(2)] == ["green ball"] * 2
    assert user.viewer.picked.name == "green ball" and user.viewer.camera is camera
    assert np.array_equal(user.still, plain)
    user.tap("t")
    assert user.click(place).startswith("green ball: ") and blob(user.still, ORANGE)[2] > 100
