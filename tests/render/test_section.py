"""Pictures of a world with a section."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import (
    DirectionalLight,
    Film,
    Material,
    Mesh,
    Morph,
    Rig,
    Section,
    Skin,
    TCamera,
    TFixedView,
    TPath,
    TWorld,
    primitives,
)
from engine3d.film.fingerprints import fingerprint
from support.solids import box, joined, tube
from support.stage import STAGES, card, on_screen, pixel_camera, soup, still_life, unit, unlit

NORMAL = unit(np.array([0.3, -1, 0.4]))
BALL = primitives.sphere(segments=192, rings=96)


def from_above(height=4, side=200):
    return TCamera((0, 0, 9), (0, 0, 0), ortho_height=height, size=(side, side))


def seen_points(camera, picture):
    rows, columns = np.nonzero(picture.ids >= 0)
    return camera.unproject(columns + 0.5, rows + 0.5, picture.depth[rows, columns])


@pytest.mark.parametrize(("scale", "offset"), STAGES)
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_cut_ball_has_the_depth_and_normals_of_geometry(scale, offset, mirror):
    world = TWorld(section=Section(offset + 0.5 * scale * NORMAL, NORMAL))
    squashed = BALL.replace(points=BALL.points * (0.5, 1, 4), normals=BALL.normals / (0.5, 1, 4))
    ball = world.add(squashed, position=offset, scale=scale * np.array([2 * mirror, 1, 0.25]), id=7)
    camera = TCamera(offset + scale * np.array([3, -3, 1]), offset, size=(160, 160), fov=35)
    picture = camera.render(world)
    points, normals = (seen_points(camera, picture) - offset) / scale, picture.normals[picture.ids >= 0]
    heights, radii = points @ NORMAL - 0.5, np.linalg.norm(points, axis=1)
    on_cap = normals @ NORMAL > 0.999

    assert on_cap.sum() > 3000 and (~on_cap).sum() > 2000 and heights.max() < 1e-3
    assert_allclose(heights[on_cap], 0, atol=1e-3)
    assert_allclose(radii[~on_cap], 1, atol=2e-3)
    assert_allclose(normals[~on_cap], points[~on_cap], atol=0.01)  # smooth right up to a sharp rim
    assert set(np.unique(picture.ids)) == {-1, 7}
    assert camera.pick(world, *camera.project([world.section.point])[0, :2]) is ball


@pytest.mark.parametrize("mode", [None, "flat", "gouraud", "pbr", "wire", "dots", "hidden_line"])
@pytest.mark.parametrize("visibility", ["z_buffer", "z_sort"])
def test_nothing_shows_beyond_the_plane(mode, visibility):
    world, camera = still_life()
    for obj in world.objects:
        obj.mode = mode
    world.section, camera.visibility = Section((0.2, 0, 0), (1, -0.3, 0.2), hatch=0.2), visibility
    pixel = camera.distance * 2 * np.tan(np.radians(camera.fov / 2)) / camera.size[1]
    heights = (seen_points(camera, camera.render(world)) - (0.2, 0, 0)) @ unit(np.array(world.section.normal))
    assert heights.min() < -2 and -0.5 < heights.max() < 3 * pixel


def test_a_picture_equals_that_of_the_cut_mesh_with_shadows_and_occlusion():
    section, camera = Section((0, 0, 0.1), NORMAL), TCamera((3, -5, 4), (0, 0, 0), size=(200, 160), fov=30)
    ring, pictures = primitives.torus(segments=128, sides=64), []
    for mesh, plane in ((ring, section), (section.cut(ring), None), (ring, None)):
        world = TWorld(lights=[DirectionalLight((1, -1, -2), shadows=True)], section=plane)
        world.add(mesh, material=Material("orange", two_sided=False))
        world.add(section.cut(primitives.plane(4).replace(points=primitives.plane(4).points - (0, 0, 0.6))))
        pictures.append(camera.render(world, occlusion=True).color.astype(int))
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 40).mean() < 0.003
    assert (np.abs(pictures[0] - pictures[2]).max(axis=2) > 40).mean() > 0.03


def test_what_is_cut_away_casts_no_shadow_as_the_plane_moves():
    world = TWorld(lights=[DirectionalLight((1, 0, -1), shadows=True)], ambient=0, section=Section(normal=(0, 0, 1)))
    world.add(primitives.plane(8))
    world.add(soup(box((0.4, 1, 3), (-1.6, 0, 1.5))))
    for height in (1, 2, 0.5):
        world.section.point = 0, 0, height
        dark = from_above().render(world).color[100, :, 0] < 60
        assert dark.sum() / 50 == pytest.approx(height, abs=0.06)


def test_textures_and_colours_stay_where_they_were():
    random, camera = np.random.default_rng(0), pixel_camera(64, 64)
    world = unlit()
    world.add(card(2, 2, 60, 60, colors=random.random((4, 3))), material=Material(texture=random.random((8, 8, 3))))
    whole = camera.render(world).color.astype(int)
    world.section = Section(on_screen((40.2, 20)), (1, 0, -1))
    cut, (rows, columns) = camera.render(world), np.indices((64, 64))
    is_left = rows + columns + 1 < 60.2
    assert not cut.alpha[~is_left].any()
    assert np.abs(cut.color - whole)[is_left].max() <= 1


@pytest.mark.parametrize("mode", ["wire", "dots", "cloud"])
def test_lines_dots_and_clouds_are_cut_and_otherwise_unchanged(mode):
    points = on_screen(np.random.default_rng(0).uniform(2, 126, (3000, 2)))
    world, camera = TWorld(), pixel_camera(128, 128)
    segments = np.arange(40).reshape(-1, 2) if mode == "wire" else ()
    world.add(Mesh(points, segments=segments), mode=mode)
    whole = camera.render(world).color
    world.section = Section((64, 0, 0), (1, 0, 0))
    cut = camera.render(world).color
    assert whole[:, 70:].any() and not cut[:, 70:].any()
    assert (cut[:, :58] != whole[:, :58]).any(axis=2).mean() < 0.01


def test_a_drawing_in_the_plane_stays():
    world = unlit(section=Section(normal=(0, 0, 1)))
    world.add(primitives.plane(1), position=(-1, 0, 0))
    world.add(Mesh([(0, -1, 0), (0, 1, 0), (1, 0, 1)], segments=[(0, 1), (1, 2)]))
    ids = from_above().render(world).ids
    assert ((ids == 0).sum(), (ids == 1).sum()) == pytest.approx((2500, 100), abs=3)


def test_caps_take_the_colour_of_their_part_or_the_given_one():
    world, cube = unlit(section=Section(normal=(0, 0, 1))), primitives.cube(0.8)
    world.add(cube, position=(-1.5, 0, 0), material=Material("red"))
    world.add(cube, position=(-0.5, 0, 0), material=Material(texture=np.tile((0, 255, 0), (2, 2, 1))))
    colors = np.repeat([(0, 0, 1), (1, 1, 0)], 12, axis=0)
    world.add(joined(box(0.8, (0.5, 0, 0)), box(0.8, (1.5, 0, 0)), face_colors=colors))

    def seen():
        return (from_above().render(world).color[100, 25::50] / 255).tolist()

    assert seen() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]]
    world.section.material = Material((0, 1, 1))
    assert seen() == [[0, 1, 1]] * 4
    world.section.material.color = world.objects[0].material.color = 1, 0, 1
    assert seen() == [[1, 0, 1]] * 4
    world.section.caps = False
    assert_allclose(from_above().render(world).depth[100, 25::50], 9.4, rtol=1e-5)


def test_instances_are_cut_each_where_it_is_and_masks_agree():
    world, mesh = TWorld(section=Section(normal=(0, 0, 1))), primitives.sphere(0.5, segments=96, rings=48)
    for x, z in ((-1.5, 0), (-0.5, 0.3), (0.5, 0.4), (1.5, 0.6)):
        world.add(mesh, position=(x, 0, z))
    picture = from_above().render(world)
    areas = np.pi * (50 * np.array([0.5, 0.4, 0.3])) ** 2
    assert np.bincount(picture.ids[picture.ids >= 0]) == pytest.approx(areas, rel=0.02)
    assert [each.mask.sum() for each in picture.instances.values()] == pytest.approx(areas, rel=0.02)


def test_a_rigged_object_is_cut_as_it_is_posed():
    world, cube = TWorld(section=Section(normal=(0, 0, 1))), primitives.cube(1)
    joint = world.add(path=TPath().key(0, position=(0, 0, 5)).key(10, position=(0, 0, 0)))
    rig = Rig(joint_weights=np.ones((len(cube.points), 1)), morphs=[Morph(cube.points * (1, 0, 0))])
    body = world.add(cube.replace(rig=rig), skin=Skin([joint], [np.eye(4)]))
    for frame, weight, area in ((0, 0, 0), (10, 0, 1), (10, 1, 2), (0, 1, 0)):
        body.weights = [weight]
        assert np.isclose(from_above().render(world, frame).depth, 9).sum() == 2500 * area


@pytest.mark.parametrize("shadows", [False, True])
def test_a_fixed_view_follows_the_plane_and_what_moves_through_it(shadows):
    world, camera = still_life()
    view, world.section = TFixedView(camera), Section()
    changes = [(world.section, "point", (0, 0.3, 0)), (world.find("box"), "position", (1, 0, 0.5))]
    changes += [(world.section, "hatch", 0.1), (world.section, "normal", (1, 0, 0)), (world, "section", None)]
    before = view.render(world, shadows=shadows).color
    for change in changes:
        setattr(*change)
        after = view.render(world, shadows=shadows).color
        assert_array_equal(after, camera.render(pickle.loads(pickle.dumps(world)), shadows=shadows).color)
        assert (after != before).any()
        before = after


def test_a_picture_keeps_its_cut_when_the_plane_moves_on():
    world = TWorld(section=Section(normal=(0, 0, 1)))
    world.add(BALL)
    first = from_above().render(world)
    for height in (0.2, 0.4, 0.6):
        world.section.point = 0, 0, height
        from_above().render(world)
    assert first.depth.min() == pytest.approx(9) and first.instances[0].mask.sum() == pytest.approx(np.pi * 2500, 0.01)


def test_a_film_can_sweep_the_plane_and_resuming_can_tell(tmp_path):
    world = unlit(section=Section(normal=(0, 0, 1)))
    world.add(primitives.sphere())
    prints = set()

    def sweep(frame):
        world.section.point = 0, 0, -0.3 * frame
        prints.add(fingerprint(world))

    Film(world, from_above(), frames=range(3), on_frame=sweep, antialias=False).save(tmp_path / "sweep")
    areas = [np.asarray(Image.open(file))[..., 0].astype(bool).sum() for file in sorted(tmp_path.glob("sweep/*.png"))]
    assert areas == pytest.approx(np.pi * 2500 * (1 - (0.3 * np.arange(3)) ** 2), rel=0.02) and len(prints) == 3


def ink_of(mesh, section, **fields):
    """Return the length of the lines in a hidden-line plan, in the world's units."""
    world = TWorld(background="white", section=section)
    world.add(mesh, mode="hidden_line", **fields)
    return (1 - from_above(side=400).render(world, antialias=8).color[..., 0] / 255).sum() / 100


@pytest.mark.parametrize(
    ("mesh", "length"),
    [
        (soup(tube(0.6, 1)), 2 * np.pi * 1.6),
        (joined(box((2, 2, 4), (-0.5, -0.5, 0)), box((2, 2, 3), (0.5, 0.5, 0))), 12),
        (joined(box((1, 2, 4), (-0.5, 0, 0)), box((1, 2, 3), (0.5, 0, 0))), 8),
        (primitives.cylinder(1, 4, caps=False), 2 * np.pi),
    ],
    ids=["tube", "overlapping", "touching", "open"],
)
def test_hidden_line_shows_the_rim_once_and_no_seams(mesh, length):
    assert ink_of(mesh, Section((0, 0, 0.1), (0.2, 0.1, 1)), rotation=(0, 0, 20)) == pytest.approx(length, rel=0.04)


def test_hatching_covers_the_cap_at_its_spacing_and_leaves_holes_open():
    mesh, plain = soup(tube(0.6, 1.5)), Section(normal=(0, 0, 1))
    hatching = ink_of(mesh, plain.replace(hatch=0.1)) - ink_of(mesh, plain)
    assert hatching == pytest.approx(np.pi * (1.5**2 - 0.6**2) / 0.1, rel=0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_tangled_and_degenerate_meshes_are_cut_like_any_other(seed):
    random, camera = np.random.default_rng(seed), from_above(side=40)
    section = Section(normal=(0, 0, 10.0 ** random.integers(-200, 90)), hatch=10.0 ** random.integers(-300, 90))
    world = TWorld(section=section, edges=seed % 2 == 0)
    assert not camera.render(world).alpha.any()
    for scale in (1, 1, -1, (1, 0, 1), 0, 1e-30):
        count = random.integers(3, 12)
        points = random.integers(-1, 2, (count, 3)) if seed % 3 else random.normal(size=(count, 3))
        mesh = Mesh(points, random.integers(0, count, (random.integers(1, 200), 3)), segments=[(0, 1), (2, 2)])
        world.add(mesh, scale=scale)
        assert section.cut(mesh).points[:, 2].max(initial=0) <= 1e-12
    assert camera.render(world, shadows=True).depth.min() > 8.7  # lines are a little nearer than they lie


def test_a_cut_world_is_freed():
    world = TWorld(section=Section(normal=(0, 0, 1)))
    mesh = weakref.ref(world.add(primitives.sphere()).mesh)
    from_above().render(world, shadows=True)
    del world
    gc.collect()
    gc.collect()
    assert mesh() is None


def test_framing_takes_what_is_left():
    world, half = TWorld(section=Section((0.3, 0, 0), NORMAL)), TWorld()
    world.add(primitives.cube(2))
    world.add(primitives.cube(1), position=9 * NORMAL)
    half.add(world.section.cut(primitives.cube(2)))
    assert_allclose(TCamera.framing(world).position, TCamera.framing(half).position, atol=1e-6)
