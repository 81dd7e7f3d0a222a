import numpy as np
import pytest
from numpy import cos, sin
from numpy.testing import assert_allclose

from engine3d import Mesh, TCamera, TPath, TWorld, primitives

LINE = np.array([(0, -5, -5), (0, -5, 5), (-6, 5, 1), (0, -5, -5), (8, 8, 0), (0, -5, 5)])
POINTS = np.random.default_rng(0).normal(size=(50, 3))
INTRINSICS = np.array([(500, 0, 300.25), (0, 520, 250.5), (0, 0, 1)])


def assert_near(found, expected):
    assert_allclose(found, expected, atol=1e-7)


@pytest.mark.parametrize(
    "angles", [(0, 0, 0), (30, 20, 10), (-140, -65, 200), (50, 90, 15), (10, -90, 0), (70, 130, 5)]
)
def test_an_orbit_lands_where_the_classic_formulas_say(angles):
    a, s, d = np.radians(angles)
    eye = 30 * np.array([cos(s) * sin(a), sin(s), -cos(s) * cos(a)])
    i = cos(d) * cos(a) - sin(d) * sin(s) * sin(a), sin(d) * cos(s), cos(d) * sin(a) + sin(d) * sin(s) * cos(a)
    j = -sin(d) * cos(a) - cos(d) * sin(s) * sin(a), cos(d) * cos(s), -sin(d) * sin(a) + cos(d) * sin(s) * cos(a)
    x, y, depth = ((LINE - eye) @ axis for axis in (i, j, -eye / 30))
    focal = 200 / np.tan(np.radians(30))

    found = TCamera(fov=60, size=(400, 400)).orbit(*angles, 30).project(LINE[:, [0, 2, 1]])

    assert_near(found.T, [200 + focal * x / depth, 200 - focal * y / depth, depth])


def test_an_orbit_keeps_what_is_not_given():
    camera = TCamera(target=(1, 2, 3)).orbit(40, 20, 10, 7).orbit(elevation=-30)

    assert_near([camera.azimuth, camera.elevation, camera.roll, camera.distance], [40, -30, 10, 7])
    assert camera.target == (1, 2, 3)


@pytest.mark.parametrize("pole", [90, -90])
def test_a_visit_to_a_pole_leaves_no_roll_behind(pole):
    camera = TCamera().orbit(30, pole).orbit(50, pole).orbit(elevation=45)

    assert_near([camera.azimuth, camera.roll], [50, 0])


def test_straight_down_is_a_map_with_north_up():
    camera = TCamera((0, 0, 10), fov=90, size=(100, 100))

    assert_near(camera.project((2, 4, 0)), (60, 30, 10))


def test_flight_is_along_the_cameras_own_axes():
    camera = TCamera((0, 0, 0), (5, 0, 0)).fly(forward=1, right=2, up=3)

    assert_near([camera.position, camera.target], [(1, -2, 3), (6, -2, 3)])
    assert_near(camera.turn(yaw=90).target, (1, 3, 3))
    assert_near(camera.turn(roll=90).axes[1], (-1, 0, 0))


def test_a_loop_passes_straight_up_and_upside_down_without_a_jump():
    camera = TCamera()
    for angle in np.radians(np.arange(15, 361, 15)):
        assert_near(camera.turn(pitch=15).axes, [(1, 0, 0), (0, -sin(angle), cos(angle)), (0, cos(angle), sin(angle))])


@pytest.mark.parametrize("lens", [{}, {"ortho_height": 3}, {"shift": (0.2, -0.1), "pixel_aspect": 2, "roll": 30}])
def test_unproject_undoes_project_even_at_map_coordinates(lens):
    far = np.array([5e5, 5e6, 0])
    camera = TCamera(far + 9, far, **lens)

    assert_allclose(camera.unproject(*camera.project(POINTS + far).T) - far, POINTS, atol=1e-8)


def test_an_orthographic_view_ignores_depth_and_a_perspective_one_has_nothing_behind_it():
    camera = TCamera(ortho_height=4, size=(200, 100))

    assert_near(camera.project([(1, 0, 1), (1, 90, 1)]), [(125, 25, 5), (125, 25, 95)])
    assert np.isnan(TCamera().project((0, -6, 0))[:2]).all()
    assert TCamera().projection().far == np.inf


@pytest.mark.parametrize("rodrigues", [(0, 0, 0), (0.3, -1.2, 2), (np.pi, 0, 0), (0, 0, 1)])
def test_opencv_poses_project_as_in_opencv_and_come_back(rodrigues):
    angle, translation = np.linalg.norm(rodrigues), (0.1, -0.2, 8)
    crossing = np.cross(np.eye(3), np.divide(rodrigues, angle or 1))
    rotation = np.eye(3) + sin(angle) * crossing + (1 - cos(angle)) * crossing @ crossing
    seen = (POINTS @ rotation.T + translation) @ INTRINSICS.T

    for turn in (rotation, np.reshape(rodrigues, (3, 1))):
        camera = TCamera.from_opencv(INTRINSICS, turn, translation, size=(640, 480))

        assert_near(camera.project(POINTS)[:, :2], seen[:, :2] / seen[:, 2:] + 0.5)
        for found, given in zip(camera.to_opencv(), (INTRINSICS, rotation, translation), strict=True):
            assert_near(found, given)


@pytest.mark.parametrize(
    ("work", "complaint"),
    [
        (lambda: TCamera.from_opencv(INTRINSICS.T, size=(9, 9)), "intrinsics"),
        (lambda: TCamera.from_opencv(INTRINSICS, np.diag([1, 1, -1]), size=(9, 9)), "rotation"),
        (lambda: TCamera(ortho_height=1).to_opencv(), "orthographic"),
        (lambda: TCamera((1, 1, 1), (1, 1, 1)).projection(), "looks nowhere"),
        (lambda: TCamera(near=2, far=1).projection(), "less than far"),
        (lambda: TCamera().orbit(distance=0), "distance"),
    ],
)
def test_an_impossible_camera_is_explained(work, complaint):
    with pytest.raises(ValueError, match=complaint):
        work()


def assert_fills(camera, points):
    seen = camera.project(points)
    shares = seen[:, :2] / camera.size
    margins = np.array([shares.min(axis=0), 1 - shares.max(axis=0)])

    assert seen[:, 2].min() > camera.projection().near
    assert margins.min() > 0.06 - 1e-6
    assert margins.max(axis=0).min() == pytest.approx(0.06, abs=1e-6)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("view", [{}, {"elevation": 90}, {"size": (100, 900), "roll": 20}, {"shift": (0.3, -0.2)}])
@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 0), (1e6, 0), (1, (5e5, 5e6, 0))])
def test_framing_fills_the_picture_up_to_the_margin(orthographic, view, scale, offset):
    (world := TWorld()).add(Mesh(points := POINTS * scale + offset))

    assert_fills(TCamera.framing(world, orthographic=orthographic, **view), points)


def test_framing_can_take_in_the_whole_motion():
    (world := TWorld()).add(primitives.cube(), path=TPath().key(0, position=(0, 0, 0)).key(9, position=(20, 0, 0)))

    camera = TCamera.framing(world, frames=range(10))

    assert_fills(camera, np.concatenate([world.triangles(0), world.triangles(9)]).reshape(-1, 3))


@pytest.mark.parametrize("orthographic", [False, True])
def test_framing_copes_with_nothing_and_with_a_single_point(orthographic):
    world = TWorld()
    assert TCamera.framing(world, orthographic=orthographic).target == (0, 0, 0)

    world.add(Mesh([(3, 4, 5)]))
    assert_near(TCamera.framing(world, orthographic=orthographic).project((3, 4, 5))[:2], (400, 300))


def test_a_camera_follows_its_path_and_its_parents_and_is_not_changed_by_it():
    world, path = TWorld(), TPath(interpolation="linear").key(0, position=(0, 0, 0)).key(10, position=(10, 0, 0))
    car, rig = world.add(path=path), world.add(position=(0, 0, 3), rotation=(0, 0, 90))
    camera = TCamera(parent=rig, target_parent=car, path=TPath().key(0, fov=20, position=(1, 0, 0)))

    posed = camera.at(4)

    assert_near([posed.position, posed.target], [(0, 1, 3), (4, 0, 0)])
    assert_near(camera.project((4, 0, 0), frame=4)[:2], (400, 300))
    assert (posed.fov, posed.path, posed.parent, camera.fov) == (20, None, None, 50)


def test_a_camera_with_parents_is_steered_in_the_worlds_space():
    (world := TWorld()).add(Mesh(POINTS))
    rig = world.add(position=(7, 8, 9), rotation=(10, 20, 30), scale=2)
    carried, free = TCamera(parent=rig, target_parent=world.add(scale=3)), TCamera()

    for camera in (carried, free):
        camera.orbit(20, 30, 0, 9).frame(world).fly(1, 2, 3).turn(5, 6, 7)

    assert_near(carried.project(POINTS), free.project(POINTS))


def test_a_child_of_a_camera_stays_put_in_the_picture():
    camera = TCamera((3, 4, 5), roll=33, fov=90, size=(100, 100))
    (world := TWorld()).add(Mesh([(1, 2, -10)]), parent=camera)

    assert_near(camera.project(world.bounds()[0]), (55, 40, 10))


def test_framing_one_object_in_place_of_a_world_is_explained():
    with pytest.raises(TypeError, match="world must be a TWorld"):
        TCamera.framing(TWorld().add())


def test_a_rotation_printed_to_four_decimals_is_still_one():
    for rodrigues in POINTS:
        exact = TCamera.from_opencv(INTRINSICS, rodrigues, size=(640, 480)).to_opencv()[1]
        assert_allclose(
            TCamera.from_opencv(INTRINSICS, exact.round(4), size=(640, 480)).to_opencv()[1], exact, atol=2e-4
        )
