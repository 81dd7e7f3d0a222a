"""Many faces, meshes and dots, to take every way through the kernels. test_bounds_checks.py runs them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Material, Mesh, TCamera, primitives, set_threads
from support.reference import faults
from support.stage import assert_same_picture, card, on_screen, pixel_camera, soup, unlit


def mosaic(random, count, width, dtype):
    """Return a mesh with a small triangle on each of `count` pixels, in any order, and the picture of it."""
    y, x = np.divmod(pixels := random.permutation(count), width)
    corners = np.column_stack([x, y])[:, None] + [(0.1, 0.8), (0.9, 0.8), (0.5, 0.1)]
    colors, expected = random.integers(1, 256, (count, 3)), np.zeros((-(-count // width) * width, 3))
    expected[pixels] = colors
    mesh = soup(on_screen(corners, random.uniform(5, 50, (count, 1))).astype(dtype))
    return mesh.replace(colors=colors.repeat(3, axis=0) / 255), expected.reshape(-1, width, 3)


@pytest.mark.parametrize("visibility", ["z_buffer", "z_sort"])
@pytest.mark.parametrize("count", [1, 63, 64, 65, 129, 257, 4096, 4097, 16385, 70001])
def test_clustering_loses_no_face_and_mixes_up_no_vertex(count, visibility):
    world, width = unlit(), int(count**0.5)
    mesh, expected = mosaic(np.random.default_rng(count), count, width, "f4" if count % 3 else "f8")
    world.add(mesh, material=Material(two_sided=False))
    assert_array_equal(pixel_camera(width, len(expected), visibility=visibility).render(world).color, expected)


@pytest.mark.parametrize("seed", range(3))
def test_meshes_of_all_sizes_are_prepared_together(seed):
    world, random, rows = unlit(), np.random.default_rng(seed), []
    for count in random.choice([1, 5, 64, 200, 1500, 9000], 14):
        mesh, expected = mosaic(random, count, 90, random.choice(["f4", "f8"]))
        slots = random.integers(0, random.choice([1, 3]), count)
        world.add(mesh.replace(face_materials=slots), position=(0, 0, -sum(map(len, rows))))
        rows.append(expected)
    assert_array_equal(pixel_camera(90, sum(map(len, rows))).render(world).color, np.concatenate(rows))


@pytest.mark.parametrize("seed", range(8))
def test_no_cluster_is_culled_by_its_cone_while_a_face_of_it_shows(seed):
    world, random, scale = unlit(), np.random.default_rng(seed), 10.0 ** (3 * seed - 9)
    ball = primitives.sphere(segments=32)
    points = ball.points * (1 + 0.3 * np.sin(5 * ball.points[:, [1, 2, 0]])) * scale
    place = {"rotation": random.uniform(0, 360, 3), "scale": random.choice([-1, 0.4, 1], 3)}
    world.add(Mesh(points, ball.faces), material=Material(two_sided=False), **place)
    camera = TCamera(np.multiply((1, -2.5, 0.7), scale), size=(30, 30))
    assert not np.argwhere(faults(world, camera, camera.render(world))).tolist()


@pytest.mark.parametrize("antialias", [1, 4])
@pytest.mark.parametrize("copies", [70, 500])
def test_a_crowded_tile_is_split_with_no_seam_and_whatever_the_threads(request, copies, antialias):
    request.addfinalizer(lambda: set_threads(None))
    random, ball = np.random.default_rng(copies), primitives.sphere(0.5, segments=24)
    camera, world, few = TCamera((3, -9, 4), size=(56 // antialias, 44 // antialias)), unlit(), unlit()
    for each in (world, few):
        each.add(primitives.cube(3), material=Material("orange", two_sided=False), id=1)
        each.add(primitives.torus(3), material=Material("teal", opacity=0.5), id=2)
    for position in random.uniform(-0.9, 0.9, (copies, 3)):  # out of sight, inside the cube
        world.add(ball, position=position)
    set_threads(1)
    alone, expected = camera.render(world, antialias=antialias), camera.render(few, antialias=antialias)
    assert_array_equal(alone.color, expected.color)
    assert_array_equal(alone.ids, expected.ids)
    assert_allclose(alone.depth, expected.depth, rtol=1e-5)
    for count in (2, 7):
        set_threads(count)
        assert_same_picture(camera.render(world, antialias=antialias), alone)


def test_more_entries_than_binning_had_guessed():
    world = unlit()
    for layer in range(60):
        world.add(card(0, 0, 400, 300, depth=70 - layer), material=Material(layer / 255))
    assert (pixel_camera(400, 300).render(world).color == 59).all()


@pytest.mark.parametrize("width", [1, 2, 3, 6])
@pytest.mark.parametrize("wall", [None, 30])
def test_each_pixel_shows_the_nearest_dot_whose_square_covers_it(width, wall):
    random, world, count = np.random.default_rng(width), unlit(), 9000 // width
    places = random.integers(-4, (104, 74), (count, 2)) + random.choice([0.2, 0.3, 0.7, 0.8], (count, 2))
    depths, greys = random.permutation(count) * (90 / count) + 10, random.integers(1, 256, count)
    depths[(depths > 30) & (depths < 45)] += 100  # a dot is drawn a little before its place
    cloud = Mesh(on_screen(places, depths), colors=greys.repeat(3).reshape(-1, 3) / 255)
    world.add(cloud, mode="dots", material=Material(line_width=width))
    if wall:
        world.add(card(0, 0, 50, 70, depth=wall + 1), material=Material(0))

    expected = np.zeros((70, 100))
    for dot in np.argsort(-depths):
        left, top = np.ceil(places[dot] - 0.5 - width / 2).astype(int)
        hidden_to = 50 if wall and depths[dot] > wall else 0
        expected[max(top, 0) : max(top + width, 0), max(left, hidden_to) : max(left + width, 0)] = greys[dot] * (
            depths[dot] < 90
        )
    assert_array_equal(pixel_camera(100, 70, far=90).render(world).color[..., 0], expected)


@pytest.mark.parametrize("seed", range(20))
def test_large_triangles_cover_the_same_samples_by_spans_as_by_blocks(seed):
    """Opaque ones are scanned by spans, and z-sorted ones by blocks. Corners on the grid put samples right on edges."""
    random, camera = np.random.default_rng(seed), pixel_camera(150, 140)
    for reach in (60, 200, 4000):
        world = unlit()
        world.add(soup(on_screen(70.5 + random.integers(-reach, reach, (1, 3, 2)) / random.choice([1, 2, 256 / 255]))))
        assert_array_equal(camera.render(world).alpha, camera.replace(visibility="z_sort").render(world).alpha)


@pytest.mark.parametrize("seed", range(12))
def test_a_thick_line_is_the_same_wherever_the_tiles_cut_it(seed):
    random, pictures = np.random.default_rng(seed), []
    ends = np.array([(50, 78), (78, 50)]) + random.uniform(-9, 9, 2) + [(-30, 30), (30, -30)]  # across a tile's corner
    for shift in (0, 32):
        world = unlit()
        world.add(Mesh(on_screen(ends + shift, [10, 40]), segments=[(0, 1)]), material=Material(line_width=12))
        pictures.append(pixel_camera(160, 160).render(world).depth[shift:, shift:][:128, :128])
    both = np.isfinite(pictures[0] + pictures[1])
    assert both.sum() > 1000
    assert_allclose(pictures[0][both], pictures[1][both], atol=0.01)
