"""Hidden lines and edges over shading, against geometry. test_bounds_checks.py runs them with checks on."""

from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d import ANNOTATION, Edges, Material, Mesh, Morph, Rig, TCamera, TWorld, primitives
from support.stage import soup

SIDE, CUBE = 150, primitives.cube()
CORNERS = np.array(list(product((-1, 1), repeat=3)), float)
CUBE_EDGES = np.array([ends for ends in combinations(CORNERS, 2) if np.abs(ends[0] - ends[1]).sum() == 2])
PIXELS = np.stack(np.meshgrid(*[np.arange(SIDE) + 0.5] * 2), axis=-1)
either_lens = pytest.mark.parametrize("orthographic", [True, False])


def drawing(*meshes, width=1, **fields):
    world = TWorld(background="white", edges=Edges(width=width))
    for mesh in meshes:
        world.add(mesh, mode="hidden_line", **fields)
    return world


def framed(world, azimuth=33, elevation=24, **lens):
    return TCamera.framing(world, azimuth=azimuth, elevation=elevation, size=(SIDE, SIDE), **lens)


def ink(world, camera, **options):
    return camera.render(world, **options).color[..., 0] < 128


def distances(camera, segments):
    """Return how far each pixel is from the nearest of some segments."""
    starts, ends = (camera.project(np.array(segments)[:, end])[:, :2] for end in (0, 1))
    along, offsets = ends - starts, PIXELS[:, :, None] - starts
    shares = ((offsets * along).sum(axis=-1) / np.maximum((along * along).sum(axis=-1), 1e-30)).clip(0, 1)
    return np.linalg.norm(offsets - shares[..., None] * along, axis=-1).min(axis=-1)


def assert_lines(inked, away, width, slack=0.05):
    assert inked[away < width / 2 - slack].all(), "a line is broken"
    assert not inked[away > width / 2 + slack].any(), "there is ink off the lines"


def seen_edges(camera, matrix):
    """Return the edges of a cube that have a face towards the eye."""
    forward = np.array(camera.axes[2])
    eye = np.linalg.solve(matrix, (*-forward, 0) if camera.ortho_height else (*camera.position, 1))
    seen = CUBE_EDGES[(CUBE_EDGES.mean(axis=1) * eye[:3] > eye[3]).any(axis=1)]
    return seen @ matrix[:3, :3].T + matrix[:3, 3]


@either_lens
@pytest.mark.parametrize("seed", range(12))
def test_a_box_shows_just_the_edges_of_the_faces_that_are_seen(seed, orthographic):
    random, width = np.random.default_rng(seed), (1, 2, 5)[seed % 3]
    mixed = soup(CUBE.points[random.permuted(CUBE.faces, axis=1)])
    scale = random.uniform(0.5, 1, 3) * random.choice([-1, 1], 3) * 10 ** random.uniform(-3, 4)
    place = {"scale": scale, "rotation": random.uniform(0, 360, 3), "position": (5e5, 4e6, 0)}
    world = drawing(mixed, width=width, **place)
    camera = framed(world, orthographic=orthographic)
    away = distances(camera, seen_edges(camera, world.objects[0].world_matrix()))
    assert_lines(ink(world, camera), away, width, slack=0.05 if width < 5 else 0.6)


@pytest.mark.parametrize("options", [{}, {"antialias": 4}])
@pytest.mark.parametrize("visibility", ["z_buffer", "z_sort"])
def test_a_cube_at_map_coordinates_shows_nine_edges_from_a_corner(visibility, options):
    world = drawing(Mesh(CUBE.points + np.array([5e5, 4e6, 0]), CUBE.faces), width=2)
    camera, matrix = framed(world, 45, 35, visibility=visibility), np.eye(4)
    matrix[:2, 3] = 5e5, 4e6
    seen = seen_edges(camera, matrix)
    assert len(seen) == 9
    assert_lines(ink(world, camera, **options), distances(camera, seen), 2, slack=0.3)


@either_lens
@pytest.mark.parametrize("elevation", [0, 20, 57])
def test_a_ball_is_a_whole_circle_and_nothing_else(elevation, orthographic):
    world = drawing(primitives.sphere(segments=128, rings=64), width=2)
    camera = framed(world, elevation=elevation, orthographic=orthographic)
    centre, rim = camera.project([(0, 0, 0), camera.axes[0]])[:, :2]
    radius = np.linalg.norm(rim - centre) / (1 if orthographic else np.sqrt(1 - camera.distance**-2))
    assert_lines(ink(world, camera), np.abs(np.linalg.norm(PIXELS - centre, axis=-1) - radius), 2, slack=0.15)


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("azimuth", [0, 180 / 64, 31])
def test_a_cylinder_has_its_outline_at_its_radius_even_if_its_edges_are_hidden(azimuth, hidden):
    drum = primitives.cylinder(segments=64)
    world = drawing(drum.replace(hidden_edges=np.full(drum.faces.shape, hidden)), width=2)
    camera = framed(world, azimuth, 0, orthographic=True)
    corners = [side * np.array(camera.axes[0]) + (0, 0, z) for side, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    sides = np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)
    assert_lines(ink(world, camera), distances(camera, sides), 2, slack=0.3)


def test_a_ring_seen_along_its_axis_is_two_circles():
    world = drawing(primitives.torus(1, 0.25, segments=128), width=2)
    camera = framed(world, 0, 90, orthographic=True)
    centre, unit = camera.project([(0, 0, 0), (1, 0, 0)])[:, :2]
    scale = np.linalg.norm(unit - centre)
    away = np.abs(np.abs(np.linalg.norm(PIXELS - centre, axis=-1) - scale) - 0.25 * scale)
    assert_lines(ink(world, camera), away, 2, slack=0.15)


@either_lens
@pytest.mark.parametrize("elevation", [35, 60, 90])
def test_nothing_shows_through_a_lid_that_is_thinner_than_a_line(elevation, orthographic):
    lid = primitives.plane(8)
    world = drawing(lid, width=2)
    camera = framed(world, elevation=elevation, orthographic=orthographic)
    bare = ink(world, camera)
    world.add(CUBE, mode="hidden_line", scale=0.5, position=(-1, 0, -0.5 - 0.02))  # a quarter of a pixel below it
    world.add(lid, mode="hidden_line", scale=0.1, position=(1, 0, -0.4), rotation=(90, 0, 0))  # a rib that touches it
    assert_array_equal(ink(world, camera), bare)


@either_lens
@pytest.mark.parametrize("seed", range(6))
def test_a_box_that_is_sunk_in_a_floor_has_lines_where_it_enters(seed, orthographic):
    random, width = np.random.default_rng(seed), (1, 2, 4)[seed % 3]
    scale, turn = 10 ** random.uniform(-2, 3), random.uniform(-9, 25)
    place = {"scale": scale, "rotation": (0, 0, turn), "position": (5e5, 4e6, 0)}
    world = drawing(CUBE, width=width, **place)
    camera, matrix = framed(world, 45, orthographic=orthographic), world.objects[0].world_matrix()
    world.add(primitives.plane(40), mode="hidden_line", **place)
    camera = camera.replace(position=camera.position - orthographic * 50 * scale * camera.axes[2])
    upper_half = matrix @ [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0.5, 0.5], [0, 0, 0, 1]]
    away, inked = distances(camera, seen_edges(camera, upper_half)), ink(world, camera)
    near = np.s_[SIDE // 3 :]  # the floor's far border is above that
    corners = CORNERS[CORNERS[:, 2] < 0] @ upper_half[:3, :3].T + upper_half[:3, 3]
    is_judged = (distances(camera, corners[:, None].repeat(2, axis=1)) > 2 * width)[near]  # the lines taper there
    assert_lines(inked[near][is_judged], away[near][is_judged], width, slack=0.05 if width < 4 else 0.6)


def test_faces_of_one_mesh_that_cross_have_a_line_even_from_behind_the_eye_and_along_the_side_of_a_tile():
    slopes = [[(-9, -50, z), (9, -50, -z), (0, 1e4, 0)] for z in (-3, 3)]
    camera = TCamera((0, 0, 1), (0, 5, 0), size=(128, SIDE))
    inked = ink(drawing(soup(np.array(slopes, float)), width=2), camera)[SIDE // 2 :]
    assert inked[:, 63:65].all() and inked.sum() == inked[:, 63:65].size


@pytest.mark.parametrize("mode", ["phong", "hidden_line"])
@pytest.mark.parametrize("lens", [{}, {"distortion": (-0.2, 0, 0, 0)}], ids=str)
def test_edges_leave_depth_ids_normals_and_masks_as_they_are(mode, lens):
    world = TWorld(edges=False)
    world.add(CUBE, mode=mode)
    world.add(primitives.sphere(), mode=mode, position=(1, -0.5, 0.3))
    camera = framed(world).replace(**lens)
    bare, world.edges = camera.render(world), Edges(width=5)
    for _ in range(2):  # what was read of one picture is drawn along with the next
        edged = camera.render(world)
        for name in ("depth", "ids", "normals"):
            assert_array_equal(getattr(edged, name), getattr(bare, name))
        assert_array_equal(edged.instances[0].whole_mask, bare.instances[0].whole_mask)
    assert edged.alpha.sum() > bare.alpha.sum()


def test_edges_are_clipped_at_the_eye_and_lie_whole_on_a_floor():
    world = drawing(primitives.plane(1e4), width=3)
    world.add(primitives.plane(2), mode="hidden_line", scale=(1, 50, 1))
    camera = TCamera((0, 0, 1), (0, 5, 0), size=(SIDE, SIDE))
    away = distances(camera, [[(x, 0.5, 0), (x, 50, 0)] for x in (-1, 1)])
    assert_lines(ink(world, camera)[SIDE // 2 :], away[SIDE // 2 :], 3)


def test_outlines_follow_a_morph_and_new_points():
    sheet = primitives.plane(2, divisions=12)
    x, y, _ = sheet.points.T
    rolled = np.column_stack([np.sin(2.5 * x), y, np.cos(2.5 * x)])
    expected = drawing(Mesh(rolled, sheet.faces))
    camera = framed(expected, 80, 5)
    morphed = drawing(sheet.replace(rig=Rig(morphs=[Morph(rolled - sheet.points)])), weights=1)
    ink(drawing(sheet), camera)
    for world in (morphed, drawing(sheet.replace(points=rolled))):
        assert (ink(world, camera) != ink(expected, camera)).sum() <= 2
    assert ink(expected, camera)[: SIDE // 2, SIDE // 2].any()


def test_a_drawing_is_ink_on_paper_whatever_its_materials():
    tinted = CUBE.replace(colors=np.tile((0, 1, 0, 0.5), (24, 1)), segments=[(0, 2)])
    world = drawing(tinted, material=Material("red", opacity=0.5, texture=np.zeros((2, 2, 3))))
    for ground, pen in (((255, 255, 255), (0, 0, 0)), ((0, 0, 51), (255, 255, 255))):
        world.background = np.divide(ground, 255)
        assert set(map(tuple, framed(world).render(world).color.reshape(-1, 3).tolist())) == {ground, pen}


def test_segments_show_and_annotations_keep_their_colour_with_no_edges():
    world = drawing(line := Mesh([(-2, 0, 2), (2, 0, 2)], segments=[(0, 1)]), width=2)
    world.add(CUBE, mode="hidden_line", material=Material("red"), attributes=ANNOTATION)
    camera = framed(world)
    assert_lines(ink(world, camera), distances(camera, [line.points]), 2, slack=0.5)
    assert (camera.render(world).color == (255, 0, 0)).all(axis=-1).any()


@pytest.mark.parametrize("elevation", [8, 30, 70])
def test_edges_over_shading_change_only_their_own_pixels_and_can_be_switched_off(elevation):
    world, painted = TWorld(), CUBE.replace(colors=np.tile((0, 0, 1), (24, 1)))
    box, camera = world.add(painted, material=Material(roughness=0.5)), framed(world, elevation=elevation)
    plain = camera.render(world).color
    world.edges = Edges("red", width=2)
    color = camera.render(world).color
    is_red = (color == (255, 0, 0)).all(axis=-1)

    assert_lines(is_red, distances(camera, seen_edges(camera, np.eye(4))), 2)
    assert_array_equal(color[~is_red], plain[~is_red])
    assert box.mesh is painted and len(box.materials) == 1
    for of_world, of_box, expected in ((True, False, plain), (None, world.edges, color), (None, None, plain)):
        world.edges, box.edges = of_world, of_box
        assert_array_equal(camera.render(world).color, expected)


def test_hidden_edges_show_through_glass():
    world = TWorld(background="white", edges=Edges(width=2))
    world.add(CUBE, material=Material(opacity=0.2))
    camera = framed(world)
    assert_lines(ink(world, camera), distances(camera, CUBE_EDGES), 2)


def test_a_soup_of_loose_faces_fills_its_clusters_and_stays_in_bounds():
    corners = np.random.default_rng(0).normal(size=(300, 3, 3))
    world = drawing(soup(corners), width=40)
    assert ink(world, TCamera((0, -1, 0), size=(67, 33))).any()
