import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Effect, Material, TCamera, Texture, TFixedView, TWorld, primitives
from engine3d.effects import SHAPES, generated_texture
from support.effect_formulas import ADDRESSES, apart, cast, field, texture_position
from support.rays import pixel_rays, seen_points

SIZE = (45, 26)
CAMERAS = {
    "inside": TCamera((60, 10, -40), (200, 500, 30), roll=20, fov=80, size=SIZE),
    "backwards": TCamera((-90, 50, 100), (0, -100, 0), fov=120, size=SIZE),
    "outside": TCamera((700, -900, 800), (100, 0, 0), fov=35, size=SIZE),
    "orthographic": TCamera((0, 0, 0), (3, 4, 2), ortho_height=700, size=SIZE),
    "shifted": TCamera((5, 5, 5), (9, 5, 9), shift=(0.3, -0.2), pixel_aspect=1.5, size=SIZE),
    "near": TCamera((700, -900, 800), (100, 0, 0), fov=35, near=1300, size=SIZE),
}
EFFECTS = [
    *(Effect(shape, height=150, texture=ADDRESSES) for shape in SHAPES),
    Effect(ripple=0.4, ripple_length=700, texture=ADDRESSES),
]
BLENDS = [
    Effect("tunnel", blend_shape="sphere", blend=0.3),
    Effect("planes", blend_shape="tunnel", blend=0.2, height=100, ripple=0.5),
    Effect("torus", blend_shape="planes", blend=0.6),
]


def draw(effect, camera, **options):
    return camera.render(TWorld(backdrop=effect, background="lime"), **options)


def assert_depth(picture, depth, reach=8000):
    """Stepping can jump a grazing hit, so two pixels may differ."""
    found = np.where(picture.depth < reach, picture.depth, np.nan)
    agrees = np.isclose(found, depth, rtol=2e-4, equal_nan=True)
    assert (~agrees).sum() <= 2
    assert np.isfinite(depth).mean() > 0.1
    return agrees & np.isfinite(depth)


@pytest.mark.parametrize("view", CAMERAS)
@pytest.mark.parametrize("effect", EFFECTS, ids=[*SHAPES, "ripple"])
def test_each_pixel_has_the_depth_and_the_texel_that_the_formulas_give(effect, view):
    picture, (depth, points) = draw(effect, CAMERAS[view]), cast(effect, CAMERAS[view])
    hit = assert_depth(picture, depth)
    assert apart(picture.color[hit][:, :2] + 0.5, texture_position(effect, effect.shape, points[hit])).max() < 0.6
    assert (picture.ids == -1).all()


@pytest.mark.parametrize("view", ["inside", "outside", "orthographic"])
@pytest.mark.parametrize("effect", BLENDS, ids=lambda effect: f"{effect.shape}-{effect.blend_shape}")
def test_a_blend_is_a_surface_between_its_shapes_with_both_their_textures(effect, view):
    picture, (depth, points) = draw(effect.replace(texture=ADDRESSES), CAMERAS[view]), cast(effect, CAMERAS[view])
    hit = assert_depth(picture, depth)
    first, second = (texture_position(effect, shape, points[hit]) % 256 for shape in (effect.shape, effect.blend_shape))
    error = np.abs(picture.color[hit][:, :2] + 0.5 - (first + (second - first) * effect.blend))
    assert (error < 1.2).mean() > 0.995  # a texel at the texture's edge may round to the other edge


@pytest.mark.parametrize(("blend", "shape"), [(0, "tunnel"), (1, "planes")])
def test_a_blend_begins_and_ends_as_the_pure_shapes(blend, shape):
    blended = draw(Effect("tunnel", blend_shape="planes", blend=blend), CAMERAS["inside"])
    assert_array_equal(blended.color, draw(Effect(shape), CAMERAS["inside"]).color)


@pytest.mark.parametrize("view", ["inside", "outside"])
@pytest.mark.parametrize("effect", EFFECTS, ids=[*SHAPES, "ripple"])
def test_normals_are_square_to_the_surface_and_face_the_eye(effect, view):
    picture = draw(effect, camera := CAMERAS[view])
    hit = picture.depth < 3000
    points = seen_points(camera, picture.depth)[hit][:, [0, 2, 1]]
    gradient = np.stack([field(effect, points + step) - field(effect, points - step) for step in np.eye(3) / 99], -1)
    normals = gradient[:, [0, 2, 1]] / np.linalg.norm(gradient, axis=-1, keepdims=True)
    normals *= -np.sign((normals * pixel_rays(camera)[1][hit]).sum(axis=-1, keepdims=True))
    assert_allclose(picture.normals[hit], normals, atol=2e-3)


@pytest.mark.parametrize("scale", [1e-5, 1, 1e4])
@pytest.mark.parametrize("shape", SHAPES)
def test_an_effect_is_scaled_turned_and_moved_like_an_object(shape, scale):
    place = np.array([5e5, 5e6, 100])
    effect = Effect(shape, texture=ADDRESSES, position=place, rotation=(30, 50, -70), scale=scale)
    camera = TCamera(place + 40 * scale, place + np.multiply((500, 0, 99), scale), size=SIZE)
    picture, (depth, points) = draw(effect, camera), cast(effect, camera)
    hit = assert_depth(picture, depth, 8000 * scale)
    assert apart(picture.color[hit][:, :2] + 0.5, texture_position(effect, shape, points[hit])).max() < 0.6


@pytest.mark.parametrize("effect", [Effect(ripple=0.3), Effect("planes"), Effect(grid=True)])
def test_a_long_flight_loses_no_precision(effect):
    here, far_on = (TCamera((9, y + 77, 5), (60, y + 177, 40), size=SIZE) for y in (0, 1024 * 10**9))
    assert_array_equal(draw(effect, far_on).color, draw(effect, here).color)


@pytest.mark.parametrize(("shape", "area"), [("sphere", 256**2), ("torus", 1280**2 - 768**2)])
def test_an_outline_stays_sharp_through_a_long_lens(shape, area):
    camera = TCamera((1024, 0, 3e6), (1024, 0, 0), fov=np.degrees(3000 / 3e6), size=(300, 300))
    assert (draw(Effect(shape), camera).alpha == 255).sum() == pytest.approx(np.pi * area / 10**2, rel=0.01)


def test_the_background_shows_where_rays_miss_and_beyond_the_far_plane():
    camera = CAMERAS["outside"].replace(far=1400)
    picture, (depth, _) = draw(Effect(), camera), cast(Effect(), camera)
    assert_array_equal(picture.alpha, 255 * (depth < 1400))
    assert_array_equal(np.isfinite(picture.depth), depth < 1400)
    assert (picture.color[picture.alpha == 0] == (0, 255, 0)).all()


@pytest.mark.parametrize("effect", [Effect(), Effect("planes"), Effect(ripple=0.3), Effect("planes", grid=True)])
def test_a_ray_that_runs_on_for_ever_leaves_no_hole(effect):
    picture = draw(effect.replace(fog=900, fog_color="blue"), TCamera((0, 0, 0), (0, 1, 0), size=(33, 33)))
    assert picture.color[16, 16].tolist() == [0, 0, 255]
    assert picture.depth[16, 16] == np.inf


@pytest.mark.parametrize("grid", [False, True])
def test_fog_grows_evenly_with_the_distance_along_the_ray(grid):
    effect = Effect(texture=np.ones((1, 1)), fog=1500, fog_color="red", scale=0.5, grid=grid)
    camera = CAMERAS["inside"].replace(size=(90, 52))
    distance = cast(effect, camera)[0] * np.linalg.norm(pixel_rays(camera)[1], axis=-1) / effect.scale
    color = draw(effect, camera).color
    assert (color[..., 0] == 255).all()
    assert_allclose(color[..., 1], 255 * (1 - np.fmin(distance / 1500, 1)), atol=2 if grid else 0.6)


@pytest.mark.parametrize("grid", [False, True])
def test_a_fine_texture_is_sharp_close_by_and_even_far_off_with_no_blur_at_the_seam(grid):
    effect = Effect(texture=np.indices((256, 256)).sum(axis=0) % 2 * 255, grid=grid)
    far_off = draw(effect, TCamera((0, 0, 0), (0, 1, 0), fov=10, size=(64, 64))).color
    assert np.abs(far_off - 127.5).max() < 2
    seam = draw(effect, TCamera((0, 0, 0), (0, 0, -1), fov=4, size=(65, 65))).color[..., 0]
    # The seam runs down the middle column, between two texels. Where a texel's centre is, it shows in full.
    columns = np.abs((np.arange(65) - 32) * 2 * np.tan(np.radians(2)) / 65 * 256 / np.pi)
    contrast = 255 * (1 - np.abs(2 * (columns % 1) - 1))
    assert_allclose(np.ptp(seam, axis=0), contrast, rtol=0.06, atol=3)


@pytest.mark.parametrize("wrap", ["repeat", "clamp"])
def test_a_texture_of_any_size_covers_256_units_and_always_repeats(wrap):
    effect = Effect("planes", texture=Texture(np.array([[0, 100, 200]]), filter="nearest", wrap=wrap))
    picture = draw(effect, TCamera((0, 0, 0), (0, 0, -1), ortho_height=256 / 3, size=(12, 1)))
    assert picture.color[0, :, 0].tolist() == [0, 100, 200] * 4


def test_the_generated_texture_repeats_without_a_seam():
    pixels = generated_texture().pixels.astype(int)
    assert pixels[..., :3].std() > 40
    for rows in (pixels, pixels.swapaxes(0, 1)):
        assert np.abs(rows[0] - rows[-1]).max() < np.abs(np.diff(rows, axis=0)).max()


@pytest.mark.parametrize("grid", [False, True])
def test_antialiasing_is_the_mean_of_a_larger_picture(grid):
    effect, camera = Effect("torus", grid=grid), CAMERAS["outside"]
    large = draw(effect.replace(grid=False), camera.replace(size=(4 * SIZE[0], 4 * SIZE[1])))
    expected = large.color.reshape(SIZE[1], 4, SIZE[0], 4, 3).mean(axis=(1, 3))
    assert np.abs(draw(effect, camera, antialias=4).color - expected).mean() < (2 if grid else 0.3)


@pytest.mark.parametrize("lens", [{}, {"ortho_height": 200}])
@pytest.mark.parametrize("grid", [False, True])
def test_a_mesh_shows_inside_the_tunnel_and_is_hidden_beyond_its_wall(grid, lens):
    world = TWorld(backdrop=Effect(grid=grid), ambient=1, lights=[])
    wall = world.add(primitives.plane(2000), material=Material("lime"), position=(0, 0, -200))
    picture = (camera := TCamera((0, 0, 0), (0, 0, -1), fov=100, size=(101, 40), **lens)).render(world)
    starts, directions = pixel_rays(camera)
    inside = np.abs((starts + 200 * directions)[..., 0]) < np.sqrt(256**2 - 200**2)
    assert_array_equal(picture.ids, np.where(inside, wall.id, -1))
    assert ((picture.color == (0, 255, 0)).all(axis=-1) != inside).mean() <= (0.02 if grid else 0)


def test_a_fixed_view_follows_every_change_to_the_effect():
    world, view = TWorld(backdrop=Effect()), TFixedView(CAMERAS["inside"])
    ship = world.add(primitives.sphere(90), material=Material(opacity=0.5))
    for step, (name, value) in enumerate({"radius": 200, "fog": 900, "grid": True, "texture": ADDRESSES}.items()):
        setattr(world.backdrop, name, value)
        for x in (100, 200):
            ship.position = (x + step, 300, 0)
            assert_array_equal(view.render(world).color, view.camera.render(world).color)


def test_a_picture_keeps_the_effect_as_it_was():
    picture = draw(effect := Effect("sphere"), TCamera((0, 0, 0), (0, 1, 0), size=(1, 1)))
    effect.radius = 5
    assert picture.depth[0, 0] == pytest.approx(256)
