import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Effect, TCamera, TWorld
from engine3d.effects import SHAPES, classic_flight, grid_picture
from support.effect_formulas import ADDRESSES, apart, cast, field, texture_position

CLASSIC = (320, 200)
EFFECTS = [*map(Effect, SHAPES), Effect(ripple=0.3), Effect(blend_shape="sphere")]


def exact_and_grid(effect, camera, **options):
    return [camera.render(TWorld(backdrop=effect.replace(grid=grid)), **options).color for grid in (False, True)]


@pytest.mark.parametrize("antialias", [1, 2, 8])
@pytest.mark.parametrize("effect", EFFECTS)
def test_the_grid_is_within_the_stated_error_of_the_exact_picture(effect, antialias):
    for frame in range(0, 400, 23 * antialias**2):
        exact, grid = exact_and_grid(effect, classic_flight(frame, effect, size=CLASSIC), antialias=antialias)
        error = np.abs(exact.astype(int) - grid)
        assert 0 < error.mean() < 1.5
        assert np.percentile(error, 99.9) <= 20


@pytest.mark.parametrize("shape", SHAPES)
def test_the_grid_moves_no_texel_by_more_than_a_pixel_even_at_seams_poles_and_the_horizon(shape):
    effect = Effect(shape, texture=ADDRESSES)
    for target in ((0, 1, 0.1), (0, 0, -1), (-1, 0, 0), (1, 1, 1)):
        exact, grid = exact_and_grid(effect, TCamera((9, 5, 3), np.multiply(target, 99), roll=10, fov=90, size=CLASSIC))
        to_neighbours = [apart(exact, np.roll(exact, step, axis)) for step in (1, -1) for axis in (0, 1)]
        assert (apart(exact, grid).max(axis=-1) <= np.max(to_neighbours, axis=(0, -1)) + 1).all()


def test_a_cell_is_the_bilinear_blend_of_the_rays_at_its_corners():
    effect = Effect("sphere", texture=ADDRESSES, grid=True)
    camera = TCamera((0, 0, 0), (5, 1, 1), fov=30, size=(32, 24))
    corners = camera.replace(size=(5, 4), fov=np.degrees(2 * np.arctan(np.tan(np.radians(15)) * 4 / 3)))
    nodes = texture_position(effect, "sphere", cast(effect, corners)[1])
    for axis, size in enumerate(camera.size[::-1]):
        nodes = np.apply_along_axis(
            lambda line, size=size: np.interp((np.arange(size) + 0.5) / 8, np.arange(len(line)), line), axis, nodes
        )
    assert apart(camera.render(TWorld(backdrop=effect)).color[..., :2] + 0.5, nodes).max() < 0.502


def test_the_grids_picture_has_a_pixel_for_each_ray():
    world, camera = TWorld(backdrop=Effect(grid=True, texture=ADDRESSES)), classic_flight(7, size=CLASSIC)
    coarse = grid_picture(world, camera)
    assert coarse.size == (41, 26)
    at_corners = camera.replace(shift=(0.5 / 320, 0.5 / 200)).render(world)
    assert_allclose(coarse.depth[:-1, :-1], at_corners.depth[::8, ::8], rtol=1e-4)


@pytest.mark.parametrize("frame", [0, 1, 33.5, 1000])
def test_the_classic_flight_follows_its_formulas(frame):
    a, camera = 0.26 * frame, classic_flight(frame, speed=3, start=50, spin=(0, 0, 0.5))
    x, y = 80 * np.cos(a / 2) + 60 * np.sin(a / 3), 100 * np.sin(a / 4) + 40 * np.cos(a)
    assert_allclose(camera.position, (x, 50 + 3 * frame, y))
    turn = np.radians(0.5 * frame)
    assert_allclose(camera.axes[1:], [(0, 0, 1), (-np.sin(turn), np.cos(turn), 0)], atol=1e-9)


@pytest.mark.parametrize("other", SHAPES)
@pytest.mark.parametrize("shape", SHAPES)
def test_the_classic_flight_stays_inside_every_shape(shape, other):
    effect = Effect(shape, blend_shape=other)
    eyes = np.array([classic_flight(frame, effect).position for frame in range(0, 3000, 17)])
    assert field(effect, eyes[:, [0, 2, 1]]).max() < 0


def test_the_classic_flight_goes_where_the_effect_is_put():
    plain, moved = Effect("torus"), Effect("torus", position=(5, 6, 7), rotation=(10, 20, 30), scale=0.25)
    first, second = (classic_flight(90, each, size=(64, 40)).render(TWorld(backdrop=each)) for each in (plain, moved))
    assert_allclose(second.color, first.color, atol=2)
    assert_array_equal(second.alpha, 255)
