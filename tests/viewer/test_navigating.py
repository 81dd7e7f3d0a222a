"""Zooming to the pointer, the pivot, the poles, the standard views and the up axis."""

import numpy as np
import pytest

from engine3d import Ground, Material, Section, TCamera, TWorld, primitives
from engine3d_tools.viewer.captions import status_of
from support.viewing import RED, User, blob, two_balls

FAR_OUT = np.array([4.5e5, 5.4e6, 300])


def oblique(scale=1.0, origin=(0, 0, 0), ortho=False):
    """A user before a box of 2 × 4 × 6, seen from above one corner."""
    world = TWorld(background="blue", ambient=1, lights=[])
    world.add(primitives.cube((2, 4, 6)), name="box", material=Material("red"), scale=scale, position=origin)
    eye = np.add(origin, np.multiply((9, -12, 7), scale))
    world.cameras["front"] = TCamera(eye, origin, roll=10, ortho_height=12 * scale if ortho else None)
    return User(world, size=(300, 200))


@pytest.mark.parametrize("ortho", [False, True])
@pytest.mark.parametrize(("scale", "origin"), [(1, 0 * FAR_OUT), (1e-4, 0 * FAR_OUT), (30, FAR_OUT)])
@pytest.mark.parametrize("point", [(0.5, -2, 2), (7, 0, -1)], ids=["on the box", "beside it"])
def test_the_wheel_keeps_what_is_under_the_pointer_there(ortho, scale, origin, point):
    user, point = oblique(scale, origin, ortho), origin + np.multiply(point, scale)
    place, axes = user.place_of(point), user.viewer.camera.axes
    for notches in (1, 2.5, -1, 3):
        user.viewer.pointer.wheel(*place, notches)
        assert user.place_of(point) == pytest.approx(place, abs=1e-6)
    assert user.viewer.camera.axes == pytest.approx(axes)


def test_the_wheel_closes_in_on_a_surface_and_never_passes_it():
    user, point = oblique(), (0.5, -2, 2)
    place, distance = user.place_of(point), np.linalg.norm(np.subtract((9, -12, 7), point))
    for _ in range(10):
        user.viewer.pointer.wheel(*place, 1)
    assert np.linalg.norm(np.subtract(user.viewer.camera.position, point)) == pytest.approx(distance / 1.15**10, 0.02)
    for _ in range(30):
        user.viewer.pointer.wheel(*place, 2)
        user.viewer.camera = user.viewer.camera.replace()
    assert user.viewer.camera.position[1] < -2


def test_a_double_click_sets_the_pivot_and_measures_nothing():
    user, corner = oblique(), (1, -2, 3)
    place, axes = user.place_of(corner), user.viewer.camera.axes
    user.click(place)
    user.click(place, after=0.2)
    assert user.viewer.camera.target == pytest.approx(corner) and user.viewer.camera.axes == pytest.approx(axes)
    assert user.viewer.inspection.ruler.pins == ()
    user.drag((0.1, 0.1), (0.3, 0.2))
    assert user.place_of(corner) == pytest.approx((0.5, 0.5))


def test_two_slow_clicks_or_a_double_click_on_nothing_set_no_pivot():
    user = oblique()
    for place, after in ((user.place_of((1, -2, 3)), 0.6), ((0.02, 0.02), 0.1)):
        user.click(place)
        user.click(place, after)
        assert user.viewer.camera.target == (0, 0, 0)


def test_an_orbit_goes_over_both_poles_and_comes_home():
    user = User()
    for step in range(1, 25):
        user.viewer.navigator.swing(0, 15)
        sin, cos = np.sin(np.radians(15 * step)), np.cos(np.radians(15 * step))
        assert user.viewer.camera.axes == pytest.approx(np.array([(1, 0, 0), (0, sin, cos), (0, cos, -sin)]), abs=1e-7)


@pytest.mark.parametrize("elevation", [20, 130, 180, 250])
def test_the_near_side_follows_the_hand_upside_down_too(elevation):
    user = User()
    user.viewer.navigator.swing(30, elevation)
    near = -user.viewer.camera.axes[2]
    user.drag((0.5, 0.5), (0.53, 0.55))
    assert (user.place_of(near) > 0.5).all()


@pytest.mark.parametrize(
    ("key", "right", "forward"),
    [
        ("1", (1, 0, 0), (0, 1, 0)),
        ("2", (0, 1, 0), (-1, 0, 0)),
        ("3", (-1, 0, 0), (0, -1, 0)),
        ("4", (0, -1, 0), (1, 0, 0)),
        ("5", (1, 0, 0), (0, 0, -1)),
        ("6", (1, 0, 0), (0, 0, 1)),
    ],
)
def test_digits_give_the_six_standard_views(key, right, forward):
    camera = oblique().tap(key)
    assert camera.axes[::2] == pytest.approx(np.array([right, forward]), abs=1e-9)
    assert camera.target == pytest.approx((0, 0, 0)) and camera.distance == pytest.approx(np.sqrt(81 + 144 + 49))


def test_the_up_axis_stands_the_model_on_each_side_with_the_ground_under_it():
    world = TWorld(ground=Ground(-2))
    world.add(primitives.cube((2, 4, 6)), position=(10, 20, 1))
    user, spans = User(world), []
    for _ in range(6):
        user.tap("u")
        spans.append(world.bounds()[:, 2])
        assert world.ground.height == pytest.approx(spans[-1][0])
        assert user.viewer.camera.target == pytest.approx(world.bounds().mean(axis=0))
    assert np.array(spans) == pytest.approx(np.array([(18, 22), (9, 11), (-4, 2), (-22, -18), (-11, -9), (-2, 4)]))
    assert len(world.objects) == 1


def test_a_model_on_its_side_keeps_its_own_coordinates_and_its_cut_and_is_put_back():
    world = TWorld(section=Section((0, 0, 1), (0, 0, 1)))
    box = world.add(primitives.cube((2, 4, 6)), name="box")
    user, section = User(world, size=(300, 200)), world.section
    user.tap("u")
    assert "up y" in status_of(user.viewer) and world.section.normal == pytest.approx((0, -1, 0))
    assert user.click(user.place_of((1, 3, 2))) == "box: vertex (1, 2, -3)"
    user.tap("q")
    assert (box.parent, world.section, [*world.objects]) == (None, section, [box])


def test_a_world_that_a_program_moves_keeps_its_up_axis():
    user = User(two_balls(), on_frame=lambda viewer: None)
    user.tap("u")
    assert len(user.world.objects) == 2 and "up axis stays" in user.viewer.message
    assert blob(user.still, RED)[1] == pytest.approx(40, abs=0.5)


def test_a_lens_is_drawn_without_its_distortion_where_that_is_too_strong():
    world = two_balls()
    world.cameras["front"].distortion = -0.2, 0.05, 0, 0
    user = User(world)
    assert not any("distortion" in part for part in status_of(user.viewer))
    user.viewer.resize((300, 3))
    assert user.still.shape == (3, 300, 3) and any("distortion" in part for part in status_of(user.viewer))
    user.viewer.resize((120, 80))
    assert np.array_equal(user.still, User(world).still)
