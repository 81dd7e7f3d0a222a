"""The caps of a section, and the meshes that it cuts."""

from itertools import product

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from engine3d import Material, Mesh, Section, TWorld, primitives
from support.solids import area_vectors, box, cap_areas, inside_out, joined, polygon_area, tube, turned, volume_of
from support.stage import STAGES, soup, unit

TILT = unit(np.array([0.2, -0.1, 1]))
OBLIQUE, LEVEL = Section((0, 0, 0.1), TILT), Section((0, 0, 0), (0, 0, 1))
TUBE, RING = tube(0.6, 1), polygon_area(1) - polygon_area(0.6)
TALL = (1, 1, 4)


def footprint(*meshes, section=OBLIQUE):
    """Return the area of each mesh's caps, as seen from above."""
    world = TWorld(section=section)
    for mesh in meshes:
        world.add(mesh)
    return cap_areas(world) * section.normal[2]


def shuffled(triangles, seed):
    random = np.random.default_rng(seed)
    return random.permutation(inside_out(triangles, random.random(len(triangles)) < 0.5))


BLOCKS = [box(TALL, (x, y, 0)) for x, y in product((-1, 0, 1), repeat=2)]
NESTED = [box((5, 5, 5)), inside_out(box((4, 4, 4))), box((3, 3, 3)), inside_out(box((2, 2, 2)))]
WALL = np.array([[(0, -0.5, -2), (0, 0.5, -2), (0, 0.5, 2)], [(0, -0.5, -2), (0, 0.5, 2), (0, -0.5, 2)]])
ROOMS = np.concatenate([box(TALL, (x, 0, 0)) for x in (-1, 0, 1)])
FIN = np.array([[(0.5, 0.5, -2), (2, 2, -2), (2, 2, 2)], [(0.5, 0.5, -2), (2, 2, 2), (0.5, 0.5, 2)]])
SOLIDS = {
    "box": ([box((2, 3, 4))], 6),
    "tube": ([TUBE], RING),
    "inside out": ([inside_out(TUBE)], RING),
    "tube with its bore inside out": ([inside_out(TUBE, np.hypot(*TUBE.T[:2]).max(axis=0) < 0.7)], RING),
    "islands in holes": (NESTED, 25 - 16 + 9 - 4),
    "both sides of each face": ([TUBE, inside_out(TUBE)], RING),
    "one face twice": ([TUBE, TUBE[:1]], RING),
    "overlapping": ([box((2, 2, 4)), box((2, 2, 3), (1, 1, 0))], 7),
    "overlapping, one inside out": ([box((2, 2, 4)), inside_out(box((2, 2, 3), (1, 1, 0)))], 7),
    "a pin right through": ([box((3, 3, 3)), box(TALL)], 9),
    "a pin wider than its bore": ([TUBE, box((1.3, 1.3, 5))], polygon_area(1)),
    "a pin that fits": ([TUBE, tube(0, 0.6, 3)], polygon_area(1)),
    "touching by faces": (BLOCKS, 9),
    "touching round a hole": (BLOCKS[:4] + BLOCKS[5:], 8),
    "touching by edges": (BLOCKS[::2], 5),
    "with single walls inside": (
        [ROOMS[np.abs(ROOMS[..., 0].sum(axis=1)) != 1.5], np.add(WALL, (0.5, 0, 0)), WALL - (0.5, 0, 0)],
        3,
    ),
    "with a fin": ([box(TALL), FIN], 1),
    "with a sheet through it": ([box(TALL), WALL * (1, 5, 1)], 1),
    "with a face missing elsewhere": ([np.delete(TUBE, 50, axis=0)], RING),
    "with a face missing in the cut": ([TUBE[1:]], RING),
    "with a crack": ([box(TALL)[:2] + 1e-5, box(TALL)[2:]], 1),
}


@pytest.mark.parametrize("section", [OBLIQUE, LEVEL], ids=["oblique", "level"])
@pytest.mark.parametrize(("parts", "area"), SOLIDS.values(), ids=SOLIDS)
def test_a_cap_has_the_area_of_the_solid(parts, area, section):
    assert footprint(joined(*parts), section=section) == pytest.approx([area], rel=3e-3 if len(parts[0]) % 2 else 1e-4)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["tube", "islands in holes", "overlapping", "touching by edges", "touching by faces"])
def test_faces_may_be_wound_at_random(name, seed):
    parts, area = SOLIDS[name]
    assert footprint(soup(shuffled(np.concatenate(parts), seed))) == pytest.approx([area], rel=1e-4)


@pytest.mark.parametrize("noise", [1e-9, 1e-6, 1e-4])
def test_faces_need_not_quite_meet(noise):
    shaken = TUBE + np.random.default_rng(0).normal(0, noise, TUBE.shape)
    assert footprint(soup(shaken)) == pytest.approx([RING], rel=1e-3)


def test_t_junctions_are_no_holes():
    a, b, c = box(TALL)[:, None].transpose(2, 0, 1, 3)
    split = np.concatenate([np.hstack([a, (a + b) / 2, c])[::2], np.hstack([(a + b) / 2, b, c])[::2], box(TALL)[1::2]])
    assert footprint(soup(split)) == pytest.approx([1])


def test_open_surfaces_get_no_cap_and_cost_others_none():
    sleeve, ball = primitives.cylinder(2, 9, caps=False), primitives.sphere(2)
    bowl = ball.points[ball.faces][ball.points[ball.faces][..., 2].max(axis=1) < 1.2]
    walls = box((3, 3, 3))[np.ptp(box(1)[..., 2], axis=1) > 0]
    for sheet in (sleeve.points[sleeve.faces], bowl, walls, np.concatenate([walls, inside_out(walls)])):
        assert footprint(soup(sheet)) == [0]
        assert footprint(soup(sheet), soup(box(TALL))) == pytest.approx([0, 1])
        assert footprint(joined(sheet, box(TALL))) == pytest.approx([1])
    assert not footprint(*map(soup, walls[:, None])).any()


def test_a_solid_may_be_spread_over_objects():
    radii = np.hypot(*TUBE.T[:2]).T
    outer, inner = radii.min(axis=1) > 0.9, radii.max(axis=1) < 0.7
    walls_and_ends = soup(TUBE[outer]), soup(inside_out(TUBE[inner])), soup(TUBE[~outer & ~inner])
    assert footprint(*walls_and_ends) == pytest.approx([RING, 0, 0])
    assert footprint(*map(soup, box((1, 2, 4))[:, None])).sum() == pytest.approx(2)

    ball = primitives.sphere()
    triangles = ball.points[ball.faces]
    is_lower = triangles[..., 2].mean(axis=1) < 0
    halves = soup(triangles[is_lower]), soup(triangles[~is_lower])
    assert footprint(*halves, section=LEVEL) == pytest.approx([polygon_area(1), 0])


@pytest.mark.parametrize(("height", "area"), [(-1, 0), (0, 2), (0.5, 1), (1, 0)])
def test_a_plane_through_faces_caps_what_is_below_them(height, area):
    stepped = turned([(0, -1), (2, -1), (2, 0), (1, 0), (1, 1), (0, 1)])
    assert footprint(soup(stepped), section=Section((0, 0, height), (0, 0, 1))) == pytest.approx([polygon_area(area)])


@pytest.mark.parametrize(("scale", "offset"), [*STAGES, (1e-12, (0, 0, 0))])
def test_caps_follow_mirrored_and_stretched_objects_anywhere(scale, offset):
    world = TWorld()
    group = world.add(position=offset, scale=scale, rotation=(20, 30, 40))
    world.add(soup(TUBE), parent=group, scale=(-2, 3, 1))
    world.add(soup(TUBE.astype(np.float32)), parent=group, position=(9, 0, 0), rotation=(90, 0, 0))
    world.section = Section(offset, group.world_matrix()[:3, 2])
    assert cap_areas(world) / scale**2 == pytest.approx([0, 6 * RING, 2 * 0.4 * 4], rel=1e-5)


def test_a_ball_has_a_round_cap():
    ball, normal = primitives.sphere(2, segments=256, rings=128), unit(np.array([1.0, 2, 3]))
    assert footprint(ball, section=Section(1.2 * normal, normal)) / normal[2] == pytest.approx([np.pi * 1.6**2], 1e-3)
    assert volume_of(Section(1.2 * normal, -normal).cut(ball)) == pytest.approx(np.pi * 0.8**2 * (2 - 0.8 / 3), 2e-3)


PLANES = [((0, 0, 0), normal) for normal in ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 1, 1))]
PLANES += np.random.default_rng(1).normal(0, 0.2, (6, 2, 3)).tolist()
WHOLE = [primitives.cube(), primitives.sphere(), primitives.torus(), primitives.cone(), soup(TUBE), joined(*NESTED)]


@pytest.mark.parametrize("mesh", WHOLE, ids=["cube", "sphere", "torus", "cone", "tube", "nested"])
def test_the_two_halves_are_watertight_and_add_up_to_the_whole(mesh):
    for point, normal in PLANES:
        halves = [Section(point, side * np.array(normal)).cut(mesh) for side in (1, -1)]
        assert sum(map(volume_of, halves)) == pytest.approx(volume_of(mesh), rel=1e-6)
        for half in halves:
            other = trimesh.Trimesh(half.points, half.faces)
            assert other.is_watertight and other.is_winding_consistent


def test_trimesh_leaves_the_same_faces():
    ring = primitives.torus()
    for point, normal in PLANES[5:]:
        ours = Section(point, normal, caps=False).cut(ring)
        points, faces, _ = trimesh.intersections.slice_faces_plane(
            ring.points.astype(float), ring.faces, -unit(np.array(normal)), np.array(point)
        )
        found, wanted = (area_vectors(each) for each in (ours.points[ours.faces], points[faces]))
        assert_allclose(found.sum(axis=0), wanted.sum(axis=0), atol=1e-5)
        assert np.linalg.norm(found, axis=1).sum() == pytest.approx(np.linalg.norm(wanted, axis=1).sum(), 1e-5)


def test_a_cut_mesh_keeps_what_its_points_and_faces_hold():
    corners = [(0, 0, -1), (4, 0, -1), (0, 0, 3)]
    sheet = Mesh(corners, [(0, 1, 2)], uvs=np.array(corners)[:, ::2], segments=[(0, 2)], hidden_edges=[(1, 0, 0)])
    left = LEVEL.cut(sheet.replace(face_materials=[2], segment_materials=[1]))
    assert_allclose(left.uvs, left.points[:, ::2])
    assert left.points[left.segments].tolist() == [[[0, 0, -1], [0, 0, 0]]]
    assert (left.face_materials.tolist(), left.segment_materials.tolist()) == ([2, 2], [1])
    sides = left.points[np.stack([left.faces, np.roll(left.faces, -1, axis=1)], axis=-1)][~left.hidden_edges]
    assert sorted(np.linalg.norm(sides[:, 0] - sides[:, 1], axis=1)) == pytest.approx([1, 2**0.5, 3])

    assert LEVEL.cut(Mesh([(0, 0, -1), (0, 0, 0), (0, 0, 1)], sizes=[1, 2, 3])).sizes.tolist() == [1, 2]
    assert Section((0, 0, 3), (0, 0, 1)).cut(sheet) is sheet
    assert not len(Section((0, 0, -2), (0, 0, 1)).cut(sheet).points)


def test_touching_parts_of_one_mesh_keep_their_own_materials():
    left = OBLIQUE.cut(joined(*BLOCKS[:2], face_materials=[0] * 12 + [1] * 12))
    upwards = area_vectors(left.points[left.faces])[:, 2].clip(0)
    assert np.bincount(left.face_materials, upwards) == pytest.approx([1, 1])


@pytest.mark.parametrize(
    "fields",
    [{"normal": (0, 0, 0)}, {"point": (0, np.nan, 0)}, {"hatch": 0}, {"material": "red"}, {"caps": Material()}],
)
def test_a_bad_field_is_named(fields):
    with pytest.raises((TypeError, ValueError), match=next(iter(fields))):
        Section(**fields)
