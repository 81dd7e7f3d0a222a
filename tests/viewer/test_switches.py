"""The gizmo, the grid, edges, shadows, the section, the size of points and the turn of the light."""

import numpy as np
import pytest

from engine3d import DirectionalLight, Edges, Environment, Ground, Material, Mesh, Section, TCamera, TWorld, primitives
from engine3d_tools.viewer.captions import help_of, status_of
from engine3d_tools.viewer.help import Help
from support.viewing import GREEN, RED, User, blob

SIZE = (480, 320)
EYE = (14, -20, 12)


def boxed(eye=EYE, origin=(0, 0, 0), **fields):
    world = TWorld(**{"background": "white", "ambient": 1, "lights": []} | fields)
    world.add(primitives.cube((4, 6, 8)), name="box", material=Material("red", two_sided=False), position=origin)
    world.cameras["front"] = TCamera(np.add(origin, eye), origin, fov=40)
    return User(world, size=SIZE)


def darkness_at(user, still, point):
    column, row = (user.place_of(point) * SIZE).astype(int)
    return 255 - still[row - 1 : row + 2, column - 1 : column + 2, 0].min()


@pytest.mark.parametrize("origin", [(0, 0, 0), (450_000.5, 5_400_001, 300)])
def test_the_grid_lies_under_the_model_at_round_coordinates(origin):
    user = boxed(origin=origin, unit=0.01)
    plain = user.still
    user.tap("g")
    still, crossing = user.still, np.round(np.add(origin, (6, 0, -4)) / 2) * 2
    assert "grid 2 cm" in status_of(user.viewer)
    assert darkness_at(user, still, crossing) > 15 and darkness_at(user, still, crossing + np.array([1, 1, 0])) == 0
    inside = (plain == RED).all(axis=-1)
    assert np.array_equal(still[inside], plain[inside])


def test_square_on_the_grid_stands_behind_the_model():
    user = boxed()
    user.tap("g", "1", "o")
    assert darkness_at(user, user.still, (6, 0, 2)) > 15 and darkness_at(user, user.still, (7, 0, 3)) == 0


def test_the_gizmo_points_along_the_models_axes():
    user = boxed()
    user.viewer.resize((960, 640))
    user.shifted("g")

    def tips():
        corner = user.still[-150:, -150:]
        return [np.array(blob(corner, color)[:2]) for color in ((217, 56, 46), (47, 158, 68), (47, 111, 222))]

    user.tap("1")
    x, _, z = tips()
    assert x[0] > z[0] + 5 and z[1] < x[1] - 5
    user.tap("u", "1")
    x, y, _ = tips()
    assert x[0] > y[0] + 5 and y[1] < x[1] - 5


def test_edges_go_on_and_off_in_the_worlds_own_style():
    user = boxed()
    user.tap("e")
    assert darkness_at(user, user.still, (2, -3, 0)) > 100
    user = boxed(edges=Edges("lime", width=3))
    user.world.find("box").edges = Edges("lime", width=5)
    areas = [blob(user.tap("e") and user.still, GREEN)[2] for _ in range(2)]
    assert areas[0] == 0 and areas[1] > 2000


@pytest.mark.parametrize("casts", [False, True])
def test_shadows_go_on_and_off(casts):
    user = boxed(lights=[DirectionalLight((1, 0, -1), shadows=casts)], ground=Ground(-4))
    seen = [darkness_at(user, user.tap("b") and user.still, (7, 0, -4)) > 50 for _ in range(2)]
    assert seen == [not casts, casts]


def test_the_light_turns_with_its_environment_and_its_background():
    sky = Environment(np.ones((4, 8, 3)), rotation=10)
    user = boxed(environment=sky, background=sky, lights=[DirectionalLight((1, 0, -1))])
    user.hold("r", 0.9)
    assert [user.world.environment.rotation, user.world.background.rotation] == pytest.approx([100, 100])
    assert np.array(user.world.lights[0].direction) / user.world.lights[0].direction[1] == pytest.approx((0, 1, -1))
    user.viewer.keys.press("shift")
    user.hold("r", 0.4)
    assert user.world.environment.rotation == pytest.approx(60) and sky.rotation == 10


@pytest.mark.parametrize(
    ("sizes", "fields"),
    [
        (None, {}),
        ([0.5] * 8, {}),
        (None, {"point_size": 9}),
        (None, {"line_width": 6}),
        (None, {"mode": "dots", "line_width": 6}),
    ],
)
def test_three_steps_make_points_twice_as_wide_however_they_are_sized(sizes, fields):
    world = TWorld(background="blue", ambient=1, lights=[])
    corners = np.mgrid[-4:5:8, -4:5:8, -4:5:8].reshape(3, -1).T
    world.add(Mesh(corners, sizes=sizes), material=Material("red", **fields))
    user = User(world, size=(960, 640))
    area = user.still[..., 0].sum()
    user.tap("0", "0", "0", "0", "9")
    assert user.viewer.message == "point size 200%" and user.still[..., 0].sum() / area == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize(("key", "said"), [("0", "no points"), ("r", "no environment"), ("8", "no section")])
def test_a_switch_with_nothing_to_work_on_says_so(key, said):
    user = boxed()
    user.tap(key)
    assert said in user.viewer.message


def test_the_section_goes_through_the_axes_and_takes_the_near_side_away():
    user, normals = boxed(origin=(10, 20, 30), unit=0.001), []
    for said in ("x = 10 mm", "y = 20 mm", "z = 30 mm"):
        user.tap("k")
        normals.append(user.world.section.normal)
        assert user.viewer.message == f"section at {said}"
    assert normals == [(1, 0, 0), (0, -1, 0), (0, 0, 1)]
    user.shifted("k")
    assert user.world.section.normal == (0, 0, -1)
    user.hold("8", 1)
    assert user.world.section.point[2] == pytest.approx(32)
    user.hold("8", 4)
    assert 33.9 < user.world.section.point[2] < 34 and blob(user.still, RED)[2] > 1000
    user.tap("k")
    assert user.world.section is None and not user.world.find("box").material.two_sided


@pytest.mark.parametrize("ortho", [False, True])
@pytest.mark.parametrize("normal", [(0, 0, 1), (1, 1, 0.5)])
def test_a_dragged_section_follows_the_hand_and_the_view_stays(normal, ortho):
    user, normal = boxed(section=Section(normal=normal)), normal / np.linalg.norm(normal)
    camera = user.tap(*["o"] * ortho)
    for line in user.viewer.inspection.cutter.handle()[[4, 1]]:
        level = user.world.section.point @ normal
        grip = line[1] * 0.9 + line[0] * 0.1
        grip = grip + normal * level
        user.drag(user.place_of(grip), user.place_of(grip - 1.5 * normal))
        assert user.world.section.point @ normal == pytest.approx(level - 1.5, abs=0.05)
    assert user.viewer.camera is camera


def test_seen_square_on_a_section_is_dragged_by_going_up_and_down():
    user = boxed()
    user.tap("1", "o", "k", "k")
    start = user.place_of(user.viewer.inspection.cutter.handle()[1].mean(axis=0))
    user.drag(start, start - (0, 0.1))
    assert user.world.section.point[1] == pytest.approx(0.1 * user.viewer.camera.ortho_height, rel=0.03)


def test_the_handle_goes_with_the_status_and_a_drag_elsewhere_orbits():
    user = boxed(section=Section())
    blue, section = (47, 143, 222), user.world.section
    assert blob(user.still, blue)[2] > 20
    user.drag((0.5, 0.5), (0.6, 0.5))
    user.tap("i")
    assert blob(user.still, blue)[2] == 0 and user.world.section is section and user.viewer.camera.azimuth < 30


@pytest.mark.parametrize("room", [(80, 22), (40, 6), (300, 60)])
def test_the_pages_of_the_help_hold_all_of_it(room):
    help, entries, seen = Help(), help_of(User().viewer), []
    help.turn()
    while help.is_open:
        columns = help.columns(entries, room, lambda column: 45)
        assert max(map(len, columns)) <= room[1] and len(columns) <= max(room[0] // 45, 1)
        seen += [entry for column in columns for entry in column if entry != ("h", "more")]
        help.turn()
    assert seen == entries


def test_the_light_turned_all_the_way_back_is_as_it_was():
    user = boxed(lights=[DirectionalLight((1, 0, -1))])
    before = user.world.lights[0].direction
    for degrees in (10, -10):
        user.viewer.inspection.styling.turn_light(degrees)
    assert user.world.lights[0].direction == before


def test_a_section_reaches_parts_that_were_hidden_when_it_was_made():
    user = boxed()
    user.world.add(primitives.cube(2), name="far", position=(-20, 0, 0))
    user.tap("t", "down", "y", "k")
    user.shifted("y")
    user.hold("8", 5)
    assert user.world.section.point[0] == pytest.approx(-21, abs=0.1)
