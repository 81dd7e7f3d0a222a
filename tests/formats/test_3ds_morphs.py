import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import FormatError
from engine3d_formats import Limits
from engine3d_formats.limits import memory_for
from support import bytes_3ds as b
from support.exchange import loaded, saved
from support.fuzz_3ds import damage
from support.fuzzing import fuzz

pytestmark = pytest.mark.filterwarnings("error")
HIDDEN = b.chunk(0x4010)
# A tetrahedron whose first point no face uses.
FACES = np.array([(1, 3, 2), (1, 2, 4), (2, 3, 4), (3, 1, 4)])
SHAPES = dict(zip("mabcd", np.random.default_rng(1).uniform(-0.4, 0.4, (5, 5, 3)) + np.eye(5, 3, -2) * 2, strict=True))
SCENE = [b.mesh(name, points, FACES, extra=b"" if name == "m" else HIDDEN) for name, points in SHAPES.items()]


@pytest.fixture
def read(tmp_path):
    return lambda *nodes, scene=SCENE, **options: loaded(tmp_path / "model.3ds", b.file(scene, nodes), **options)


def morphing(*keys, flags=0, **fields):
    return b.node("m", b.track(b.MORPH, *keys, flags=flags), **fields)


def close(got, wanted):
    assert_allclose(got, wanted, atol=1e-5, rtol=0)


def test_two_keys_blend_evenly_and_hold_outside(read):
    world, remarks = read(morphing((10, "m"), (20, "A")))

    assert not remarks
    assert [morph.name for morph in world.objects[0].mesh.rig.morphs] == ["a"]
    for frame, share in [(0, 0), (10, 0), (13, 0.3), (20, 1), (99, 1)]:
        close(world.triangles(frame), (SHAPES["m"] * (1 - share) + SHAPES["a"] * share)[FACES])


@pytest.mark.parametrize("flags", [0, 2, 3])
def test_each_point_moves_as_a_position_track_through_it_would(read, flags):
    keys = [(0, "m"), (7, "a", {1: 0.5, 8: 0.3}), (12, "b", {2: -0.4, 4: 0.6}), (20, "c", {16: 0.5}), (26, "d")]
    keys += [(31, "a"), (40, "m")]
    positions = [(frame, SHAPES[name][1], *shape) for frame, name, *shape in keys]
    world, _ = read(morphing(*keys, flags=flags), b.node("$$$DUMMY", b.track(b.POSITION, *positions, flags=flags)))

    for frame in np.arange(-3, 60, 1.7):
        close(world.triangles(frame)[0, 0], world.objects[1].world_matrix(frame)[:3, 3])


@pytest.mark.parametrize("placed", [False, True])
def test_each_mesh_is_taken_out_of_its_own_pose_and_the_node_places_the_result(read, placed):
    turned = b.mesh(
        "m", SHAPES["m"][:, [1, 0, 2]] * (-2, 2, 2) + 5, FACES, matrix=[(0, 2, 0), (-2, 0, 0), (0, 0, 2), (5, 5, 5)]
    )
    mirrored = b.mesh("a", SHAPES["a"] - 7, FACES, matrix=[(-1, 0, 0), (0, 1, 0), (0, 0, 1), (-7, -7, -7)])
    nodes = [morphing((0, "m"), (10, "a"), pivot=(1, 0, 0), at=(0, 0, 3))] + [b.node("a", at=(-7, -7, -7))] * placed
    world, _ = read(*nodes, scene=[turned, mirrored])

    for frame, name in [(0, "m"), (10, "a")]:
        close(world.triangles(frame), np.vstack([np.add(SHAPES[name], (-1, 0, 3))[FACES], SHAPES["a"][FACES] - 7]))


def test_points_split_for_smoothing_and_seams_follow_and_are_shaded_as_the_target_would_be(read):
    looks = {"masks": [1, 1, 2, 0], "uvs": [(0, 0), (0.9, 0), (0.1, 0), (0.8, 1), (0.2, 1)], "flags": 0x0F}
    world, _ = read(morphing((0, "m"), (10, "a")), scene=[b.mesh(name, SHAPES[name], FACES, **looks) for name in "ma"])
    (_, morphed, _), (_, target, _) = world.placed(10)

    assert len(morphed.points) > 5
    close(morphed.points[morphed.faces], SHAPES["a"][FACES])
    close(morphed.normals[morphed.faces], target.normals[target.faces])


def test_faces_in_no_group_stay_flat_though_they_start_in_one_plane(read):
    square, faces = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]), [(0, 1, 2), (0, 2, 3)]
    scene = [b.mesh("m", square, faces), b.mesh("a", square + np.eye(4, 3, 2), faces)]
    world, _ = read(morphing((0, "m"), (10, "a")), scene=scene)
    morphed, target = (mesh.with_normals() for _, mesh, _ in world.placed(10))

    close(morphed.normals[morphed.faces], target.normals[target.faces])


def test_instances_morph_by_themselves_and_share_what_they_can(read):
    world, _ = read(morphing((0, "a"), (9, "b")), morphing((0, "b"), (9, "a")), morphing((5, "c")), b.node("m"))
    first, second, still, plain = world.objects[:4]

    close(world.triangles(9), np.vstack([SHAPES[name][FACES] for name in "bacm"]))
    assert first.mesh is second.mesh
    assert (still.path, plain.mesh.rig) == (None, None)


def test_keys_for_unusable_meshes_are_skipped_and_counted(read):
    scene = [*SCENE, b.mesh("small", extra=HIDDEN), b.mesh("flat", SHAPES["b"], FACES, matrix=[0] * 12, extra=HIDDEN)]
    world, remarks = read(morphing((0, "m"), (2, "lost"), (4, "small"), (6, "flat"), (10, "a")), scene=scene)

    close(world.triangles(4), (0.6 * SHAPES["m"] + 0.4 * SHAPES["a"])[FACES])
    for cause in ("that are not defined", "with another number of points", "whose matrix cannot be undone"):
        assert f"morph targets {cause} (1)" in remarks


def test_a_point_that_is_no_number_stays_where_it_is(read):
    spoilt = np.where(np.arange(5)[:, None] == 2, np.nan, SHAPES["a"])
    world, remarks = read(morphing((0, "a")), scene=[SCENE[0], b.mesh("a", spoilt, FACES, extra=HIDDEN)])

    close(world.triangles(), np.where(np.isnan(spoilt), SHAPES["m"], spoilt)[FACES])
    assert "points of morph targets that are not finite (1)" in remarks


@pytest.mark.parametrize("keys", [[], [(0, "m"), (5, "m")]])
def test_a_track_that_changes_nothing_makes_no_rig(read, keys):
    world, remarks = read(morphing(*keys))

    assert (world.objects[0].mesh.rig, world.objects[0].path, remarks) == (None, None, "")


def test_keys_times_targets_are_held_to_the_limits(read):
    scene = [b.mesh(name) for name in ("m", *map(str, range(300)))]
    node = morphing(*((frame, str(frame % 300)) for frame in range(3000)))

    with pytest.raises(FormatError, match="memory would be"):
        read(node, scene=scene, limits=Limits(memory=memory_for() + 20_000_000))


def test_writing_says_that_the_morphs_are_lost(read, tmp_path):
    remarks = saved(read(morphing((0, "a"), (9, "b")))[0], tmp_path / "again.3ds", frame=9)

    assert "morphs (2)" in remarks
    close(loaded(tmp_path / "again.3ds")[0].triangles(), SHAPES["b"][FACES])


def test_damage_ends_in_a_sound_world_or_a_format_error(tmp_path):
    scene = [b.mesh(name, SHAPES[name], FACES, masks=[1, 1, 2, 0], matrix=np.eye(4, 3) * 2) for name in "ma"]
    seed = b.file(scene, [morphing((0, "m"), (5, "a", {1: 0.5}), (9, "m"), flags=3)])

    assert min(fuzz(tmp_path / "case.3ds", [seed], 300, damage=damage).values()) > 30
