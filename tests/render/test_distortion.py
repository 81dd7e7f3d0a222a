"""Skew and lens distortion, against OpenCV. test_bounds_checks.py runs them too."""

import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import engine3d
from engine3d import (
    DirectionalLight,
    Environment,
    Film,
    FormatWarning,
    Ground,
    Label,
    Material,
    Mesh,
    TCamera,
    TFixedView,
    TPath,
    TWorld,
    primitives,
)
from engine3d.film.turntable import circling
from support.stage import assert_same_picture, unlit

SIZE = 320, 240
K = np.array([[260, 0, 171.3], [0, 255, 104.8], [0, 0, 1]])
LENSES = {
    "barrel, 4": (-0.32, 0.11, 0.002, -0.003),
    "pincushion, 5": (0.35, 0.1, -0.004, 0.002, 0.05),
    "rational, 8": (0.6, -0.05, 0.001, 0.001, 0.01, 1.0, 0.05, 0.005),
    "thin prism, 12": (-0.2, 0.06, 0.001, 0, 0, 0.05, 0, 0, 0.02, -0.01, -0.015, 0.008),
    "tilted, 14": (-0.15, 0.05, 0.002, 0.001, 0, 0, 0, 0, 0.005, 0, -0.004, 0, 0.08, -0.12),
}
BARREL, FOLDED = LENSES["barrel, 4"], (-0.5, 0, 0, 0)
TURN, EYE = np.array([1.9, -0.4, 0.7]), np.array([5e5, -4e6, 120])
R = cv2.Rodrigues(TURN)[0]

each_lens = pytest.mark.parametrize("distortion", LENSES.values(), ids=LENSES)


def camera_with(distortion, skew=0):
    intrinsics = K + np.array([[0, skew, 0], [0, 0, 0], [0, 0, 0]])
    return TCamera.from_opencv(intrinsics, TURN, -R @ EYE, size=SIZE, distortion=np.array([distortion]))


def by_opencv(points, distortion, skew=0):
    """Return our picture positions. projectPoints ignores skew, which is u += skew · y after the distortion."""
    u, v = cv2.projectPoints(points, TURN, -R @ EYE, K, np.array(distortion, float))[0].reshape(-1, 2).T
    return np.column_stack([u + skew * (v - K[1, 2]) / K[1, 1], v]) + 0.5


def rays_by_opencv(distortion):
    """Return (h, w, 3) rays in view space, at a depth of 1."""
    pixels = np.dstack(np.meshgrid(*map(np.arange, SIZE))).reshape(-1, 1, 2).astype(float)
    solve = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # one function, from OpenCV 5 on
    rays = solve(pixels, K, np.array(distortion), R=None, P=None, criteria=(cv2.TERM_CRITERIA_COUNT, 60, 0))
    return np.dstack([rays.reshape(*SIZE[::-1], 2), np.ones(SIZE[::-1])])


def centroid(weights):
    rows, columns = np.indices(weights.shape) + 0.5
    return np.array([(columns * weights).sum(), (rows * weights).sum()]) / weights.sum()


@each_lens
@pytest.mark.parametrize("skew", [0, 31])
def test_project_is_opencvs_and_unproject_undoes_it(distortion, skew):
    random, camera = np.random.default_rng(0), camera_with(distortion, skew)
    seen = random.uniform((-10, -10, 0.1), (330, 250, 90), (500, 3))
    points = camera.unproject(*seen.T)
    assert_allclose(by_opencv(points, distortion, skew), seen[:, :2], atol=1e-3)
    assert_allclose(camera.project(points), seen, atol=1e-3)
    assert_allclose(camera.project(camera.unproject(3, 4, 5)), (3, 4, 5), atol=1e-3)


@pytest.mark.parametrize(
    ("distortion", "skew"), [*((each, 0) for each in LENSES.values()), ((0,) * 4, 40), (BARREL, -25)]
)
def test_markers_are_drawn_within_a_tenth_of_a_pixel_of_where_opencv_puts_them(distortion, skew):
    """The truth is the polygon that OpenCV makes of a marker's outline. A mask of whole pixels can only come near."""
    camera, world, angles = camera_with(distortion, skew), unlit(), np.linspace(0, 2 * np.pi, 96, endpoint=False)
    fan, expected = [(0, k, k + 1) for k in range(1, 95)], []
    polygons = []
    for x in np.linspace(17.3, 302.4, 7):
        for y in np.linspace(17.6, 222.2, 5):
            outline = camera.unproject(x + 14.2 * np.cos(angles), y + 14.2 * np.sin(angles), 7.0)
            world.add(Mesh(outline, fan), material=Material("white", two_sided=True))
            polygons.append(by_opencv(outline, distortion, skew).astype(np.float32))
            moments = cv2.moments(polygons[-1])
            expected.append((moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]))
    hard, smooth = camera.render(world), camera.render(world, antialias=True)
    masks = [hard.ids == obj.id for obj in world.objects]
    near = [cv2.dilate(mask.astype(np.uint8), np.ones((5, 5), np.uint8)) for mask in masks]
    assert np.sqrt(np.square(np.subtract([centroid(mask) for mask in masks], expected)).mean()) < 0.07
    for mask, region, polygon in zip(masks[::4], near[::4], polygons[::4], strict=True):
        inside = np.array([cv2.pointPolygonTest(polygon, (x + 0.5, y + 0.5), True) for y, x in np.argwhere(region)])
        assert np.where(mask[region > 0], -inside, inside).max() < 0.15 * np.sqrt(2)
    assert_allclose([centroid(smooth.alpha * mask) for mask in near], expected, rtol=0, atol=0.03)
    assert_allclose([centroid(smooth.color[..., 1] * mask) for mask in near], expected, rtol=0, atol=0.03)
    assert_array_equal(hard.alpha, 255 * (hard.ids >= 0))
    assert_array_equal(smooth.ids, hard.ids)


@each_lens
@pytest.mark.parametrize("opacity", [1, 0.7])
def test_every_pixel_has_the_depth_of_its_own_ray_on_one_surface(distortion, opacity):
    """A slanted wall fills the picture, and a slanted card is before it."""
    world, rays, planes = unlit(), rays_by_opencv(distortion), []
    for normal, distance, side, alpha in (((0.3, -0.4, 1), 9, 400, 1), ((-1.5, 0.6, 1), 2, 1.2, opacity)):
        normal = np.divide(normal, np.linalg.norm(normal))
        across = np.cross(normal, (0, 1, 0.2))
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ [across, np.cross(normal, across)] * side / 2
        corners = (square + np.array([0, 0, distance / normal[2]])) @ R + EYE
        world.add(Mesh(corners, [(0, 1, 2), (0, 2, 3)]), material=Material(two_sided=True, opacity=alpha))
        planes.append((distance / (rays @ normal), -normal @ R))
    picture = camera_with(distortion).render(world, antialias=True)
    assert (picture.alpha == 255).all()
    assert set(np.unique(picture.ids)) == {0, 1}
    for id, (depth, normal) in enumerate(planes):
        inner = cv2.erode((seen := picture.ids == id).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        assert_allclose(picture.depth[inner], depth[inner], rtol=1e-5)
        assert_allclose(picture.depth[seen], depth[seen], rtol=3e-3)
        assert_allclose(picture.normals[seen] - normal, 0, atol=1e-3)


def test_edges_are_as_sharp_as_a_pinholes():
    world = unlit()
    world.add(primitives.sphere(), position=EYE + 4 * R[2])
    straight, bent = (
        camera_with(each).render(world, antialias=True).alpha / 255 for each in ((0,) * 4, (1e-3, 0, 0, 0))
    )
    assert np.abs(bent - straight).max() < 0.3
    assert (bent * (1 - bent)).sum() < 1.25 * (straight * (1 - straight)).sum()


@pytest.mark.parametrize("antialias", [1, 2, 4])
def test_a_fine_texture_is_filtered_for_the_finished_pixels(antialias):
    world, checks = unlit(), np.indices((1024, 1024)).sum(axis=0) % 2.0
    world.add(primitives.plane(2), material=Material("white", texture=checks))
    camera = TCamera((0, 0, 1), size=(160, 120), distortion=(0.05, 0, 0, 0), fov=40)
    assert camera.render(world, antialias=antialias).color.std() < 12


@each_lens
def test_lines_keep_their_width_and_have_no_gaps(distortion):
    camera, world = camera_with(distortion), unlit()
    for x in (4.2, 160.4, 314.9):
        points = camera.unproject(x, np.linspace(-2, 242, 60), 5.0)
        world.add(Mesh(points, segments=[(k, k + 1) for k in range(59)]))
    ids, alpha = camera.render(world).ids, camera.render(world, antialias=True).alpha
    for id, columns in enumerate((slice(9), slice(155, 165), slice(310, None))):
        assert set((ids == id).sum(axis=1)) <= {1, 2}
        assert 0.75 < alpha[:, columns].sum() / 255 / 240 < 1.3


@each_lens
def test_points_keep_their_size_and_none_falls_between_pixels(distortion):
    camera, world = camera_with(distortion), unlit()
    places = np.reshape(np.dstack(np.mgrid[8:320:30.3, 8:240:27.9]), (-1, 2))
    cloud = world.add(Mesh(camera.unproject(*places.T, 5.0)), material=Material(point_size=1))
    seen = camera.render(world).ids >= 0
    assert all(seen[y - 1 : y + 2, x - 1 : x + 2].any() for x, y in places.astype(int))
    cloud.material = Material(point_size=8)
    area = camera.render(world, antialias=True).alpha.sum() / 255 / len(places)
    assert 0.9 < area / (np.pi * 4**2) < 1.2


@each_lens
@pytest.mark.parametrize("antialias", [1, 4])
def test_large_points_and_wide_lines_are_whole_and_cover_as_much_as_through_a_pinhole(distortion, antialias):
    camera, world = camera_with(distortion), unlit()
    for x, y in np.reshape(np.dstack(np.mgrid[40:300:60.3, 40:190:70.9]), (-1, 2)):
        world.add(Mesh([camera.unproject(x, y, 5.0)]), material=Material(point_size=40))
    points = camera.unproject(np.linspace(-9, 329, 60), 225, 5.0)
    world.add(Mesh(points, segments=[(k, k + 1) for k in range(59)]), material=Material(line_width=12))
    picture = camera.render(world, antialias=antialias)
    *balls, line = picture.instances.values()
    assert_allclose([each.area for each in balls], np.pi * 20**2, rtol=0.1)
    assert_allclose(line.area / 320, 12, rtol=0.12)
    for each in balls:
        near = cv2.dilate(each.mask.astype(np.uint8), np.ones((5, 5), np.uint8))
        assert_allclose((picture.alpha * near).sum() / 255, each.area, rtol=0.1)
        outline = np.argwhere((picture.alpha * near) > 127).astype(np.int32)
        hull = cv2.convexHull(outline)
        assert len(outline) > cv2.contourArea(hull) + 0.2 * cv2.arcLength(hull, True)  # by Pick's theorem, no dents


def test_a_label_is_at_its_anchor_and_is_hidden_with_it():
    camera, world = camera_with(BARREL), unlit()
    world.add(Label("o", position=camera.unproject(290, 210, 6.0), color="red"))
    red = (camera.render(world).color.astype(int) @ (1, -1, 0)).clip(0)
    assert_allclose(centroid(red), (290, 210), atol=2)
    world.add(primitives.sphere(0.06), position=camera.unproject(290, 210, 3.0), material=Material("blue"))
    assert not (camera.render(world).color.astype(int) @ (1, -1, 0) > 0).any()


def staged(background):
    world = TWorld(background=background, ground=Ground(0), lights=[DirectionalLight((2, 1, -2))])
    world.add(primitives.cube(1), position=(1.3, 0, 0.5))
    return world, TCamera((0, -4, 3), size=SIZE, distortion=BARREL)


@pytest.mark.parametrize("antialias", [1, 4])
def test_a_photograph_stays_where_it_is_and_takes_the_shadow_where_the_lens_puts_it(antialias):
    photo = np.random.default_rng(0).integers(60, 256, (240, 320, 3), np.uint8)
    world, camera = staged(photo)
    picture = camera.render(world, antialias=antialias, shadows=True)
    world.background = "transparent"
    layer = camera.render(world, antialias=antialias, shadows=True)
    assert_array_equal(picture.color[layer.alpha == 0], photo[layer.alpha == 0])
    cover = layer.alpha[..., None] / 255
    assert_allclose(picture.color, layer.color * cover + photo * (1 - cover), atol=2)
    # The shadow of the top's far corner falls at (2.8, 1).
    for point, is_shadowed in (((2.7, 0.9, 0), True), ((2.9, 0.9, 0), False), ((2.7, 1.1, 0), False)):
        x, y, _ = camera.project(point).astype(int)
        assert (picture.alpha[y, x], layer.alpha[y, x] > 50) == (0, is_shadowed)


def test_occlusion_darkens_the_ground_beside_a_contact():
    world, camera = staged("white")
    color = camera.render(world, occlusion=True).color
    (x, y, _), (far_x, far_y, _) = camera.project([(1.3, -0.55, 0), (-1.5, -1, 0)]).astype(int)
    assert color[y, x, 0] < 230 < 254 < color[far_y, far_x, 0]


def test_a_clear_pane_shows_the_photograph_where_it_is():
    photo = np.dstack([*np.meshgrid(np.linspace(30, 190, 320), np.linspace(30, 190, 240)), np.full((240, 320), 99)])
    world = TWorld(background=photo.astype(np.uint8))
    world.add(primitives.plane(40), material=Material("white", metallic=0, roughness=0, transmission=1, ior=1))
    picture = TCamera((0, 0, 3), size=SIZE, distortion=BARREL).render(world, antialias=True)
    assert (picture.ids == 0).all()
    assert_allclose(picture.color, photo, atol=3)


def test_an_environment_is_seen_through_the_lens():
    longitudes = (np.arange(2048) + 0.5) / 2048 * 360 - 180
    sky = np.broadcast_to((longitudes > 28)[:, None], (1024, 2048, 3)).astype(np.float32)
    camera = TCamera((0, 0, 0), (0, 1, 0), size=SIZE, distortion=BARREL)
    color = camera.render(TWorld(background=Environment(sky)), antialias=True).color[..., 0]
    for x, y, _ in camera.project([(np.tan(np.radians(28)), 1, height) for height in (-0.4, 0, 0.45)]):
        assert abs((color[int(y)] < 170).sum() - x) < 1.5


def test_pick_finds_what_the_ids_show():
    world, camera = staged("black")
    world.add(primitives.torus(), position=(-2, 1, 0))
    ids = camera.render(world).ids
    outline = np.argwhere(ids[:, 1:] != ids[:, :-1])[::23]
    for row, column in [*outline, *(outline + np.array((0, 1))), (0, 0)]:
        found = camera.pick(world, column, row)
        assert (found.id if found else -1) == ids[row, column]


@each_lens
def test_framing_fills_the_picture_up_to_its_margin(distortion):
    world = unlit()
    world.add(primitives.torus(), scale=(3, 1, 2))
    camera = TCamera.framing(world, fov=60, size=SIZE, distortion=distortion, skew=0.05)
    x, y, width, height = camera.render(world).instances[0].box
    assert 0.055 < min(x / 320, y / 240, 1 - (x + width) / 320, 1 - (y + height) / 240) < 0.07


def test_fixed_views_and_films_draw_what_the_camera_does():
    world, camera = staged("gray")
    world.add(primitives.sphere(0.4), path=TPath().key(0, position=(-2, 0, 0)).key(2, position=(0, 1, 1)))
    view = TFixedView(camera)
    assert (view.distortion, view.skew) == (BARREL, 0)
    for frame, filmed in enumerate(Film(world, camera, frames=range(3), antialias=False)):
        assert_same_picture(view.render(world, frame), camera.render(world, frame))
        assert_same_picture(filmed, camera.render(world, frame))


@pytest.mark.parametrize(
    "lens", [{"distortion": LENSES["pincushion, 5"]}, {"distortion": FOLDED}, {"skew": 0.6, "size": (60, 240)}]
)
def test_a_turntable_and_framing_keep_all_in_view(lens):
    world, camera = unlit(), TCamera((3, -4, 2), fov=70, size=SIZE).replace(**lens)
    world.add(primitives.cube((4, 1, 3)))
    turning = circling(world, camera, [0])
    for each in [*(turning.replace().orbit(azimuth) for azimuth in range(0, 180, 10)), camera.frame(world)]:
        seen = each.project(world.objects[0].mesh.points)[:, :2]
        assert ((seen > 0) & (seen < each.size)).all()


def test_points_beyond_the_fold_do_not_come_back_into_the_picture():
    """r − r³/2 is greatest at r = √(2/3)."""
    radii = np.array([0.5, 0.81, 0.82, 1.3, 1.45, 50])
    points = np.column_stack([0.8 * radii, 0.6 * radii, np.ones(6)]) @ R + EYE
    assert (np.abs(by_opencv(points[3:5], FOLDED) - (160, 120)) < 100).all()
    assert np.isnan(camera_with(FOLDED).project(points)[:, 0]).tolist() == [False] * 2 + [True] * 4


def test_beyond_a_fold_inside_the_picture_there_is_background_and_a_warning():
    world, camera = unlit(background="red"), camera_with(FOLDED)
    world.add(primitives.sphere(50), position=EYE, material=Material("white", two_sided=True))
    with pytest.warns(UserWarning, match="folds over inside the picture"):
        picture = camera.render(world, antialias=True)
    rows, columns = np.indices((240, 320))
    radii = np.hypot((columns - K[0, 2]) / K[0, 0], (rows - K[1, 2]) / K[1, 1]) - (2 / 3) ** 1.5
    assert (picture.ids[radii < -0.01] == 0).all()
    assert (picture.color[radii < -0.01] == 255).all()
    assert (picture.ids[radii > 0] == -1).all()
    assert (picture.color[radii > 0] == (255, 0, 0)).all()
    assert np.isnan(camera.unproject(0, 0, 1)).all()
    assert camera.pick(world, 0, 0) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("side", [1, 2, 5])
def test_a_tiny_picture_is_whole_though_its_lens_folds_just_outside_it(side, antialias):
    """Its corner pixels are within 0.36 of the axis, and the fold is at 0.54. The viewer starts with one pixel."""
    world, camera = unlit(), TCamera(fov=35, size=(side, side), distortion=(-0.5, 0, 0, 0))
    world.add(primitives.sphere(50), material=Material("white"))
    picture = camera.render(world, antialias=antialias)
    assert (picture.ids == 0).all() and (picture.color == 255).all()


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: TCamera(distortion=(0.1, 0.2)), "distortion.*4, 5, 8, 12 or 14"),
        (lambda: TCamera(distortion=(0.1, np.nan, 0, 0)), "distortion"),
        (lambda: TCamera.from_opencv([[9, 10, 4], [0, 9, 4], [0, 0, 1]], size=(9, 9)), "skew"),
        (lambda: TCamera(size=(9, 9), shift=(3, 0), distortion=FOLDED).render(TWorld()), "before it reaches"),
        (lambda: TCamera(size=(64, 48), fov=90, distortion=(0.12, 0, 0, 0, 0, 1, 0, 0)).render(TWorld()), "too strong"),
    ],
)
def test_bad_coefficients_are_named(make, complaint):
    with pytest.raises(ValueError, match=complaint):
        make()


def test_the_fields_come_back_from_opencvs_form_pickles_and_3dt(tmp_path):
    camera, world = camera_with(LENSES["tilted, 14"], skew=3), TWorld()
    assert_allclose(camera.to_opencv()[0], [[260, 3, 171.3], *K[1:]])
    world.cameras["sensor"] = camera
    engine3d.save(world, tmp_path / "rig.3dt")
    for copy in (pickle.loads(pickle.dumps(camera)), engine3d.load(tmp_path / "rig.3dt").cameras["sensor"]):
        assert (copy.distortion, copy.skew) == (LENSES["tilted, 14"], 3 / 260)


@pytest.mark.parametrize("suffix", [".glb", ".3ds"])
@pytest.mark.parametrize("lens", [{"skew": 0.1}, {"distortion": BARREL}])
def test_other_formats_say_that_they_are_lost(tmp_path, suffix, lens):
    world = TWorld(cameras={"sensor": TCamera(**lens)})
    world.add(primitives.cube())
    with pytest.warns(FormatWarning, match="lens distortions"):
        engine3d.save(world, tmp_path / f"rig{suffix}")


def test_zeros_and_orthographic_views_are_plain_pinholes():
    assert TCamera(distortion=np.zeros((5, 1))).projection() == TCamera(distortion=None).projection()
    assert TCamera(distortion=BARREL, ortho_height=2).projection() == TCamera(ortho_height=2).projection()
