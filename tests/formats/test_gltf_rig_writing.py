import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Material, Mesh, Morph, PointLight, Rig, Skin, SpotLight, T3DObject, TCamera, TPath, TWorld
from engine3d.animation.track import CUBIC, Track
from support.every_feature import world_with_every_feature
from support.every_light_feature import world_with_every_light_feature
from support.exchange import copied, saved, world_with
from support.gltf_player import posed_corners, values
from support.gltf_trees import written
from support.gltf_validator import validator_errors

POINTS = np.array([(x, y, 0.1 * x * x + 0.3 * y) for x in range(4) for y in (0, 0.7)])
FACES = [face for n in (0, 2, 4) for face in ((n, n + 2, n + 3), (n, n + 3, n + 1))]
FRAMES = (0, 3, 7, 12, 20)


def linear(**channels):
    path = TPath(interpolation="linear")
    for channel, keys in channels.items():
        for frame, value in keys.items():
            path.key(frame, **{channel: value})
    return path


def morphs(count=3):
    offsets = np.random.default_rng(1).normal(size=(count, *POINTS.shape)) / 4
    return [Morph(rows, name=f"shape {number}") for number, rows in enumerate(offsets)]


def arm(joint_count=3, joints=None, shift=(0, 0, 0), **mesh_fields):
    """Return a world with a morphed strip on a chain of joints, which plays the first of two clips."""
    world, rng = TWorld(name="arm"), np.random.default_rng(0)
    chain = [world.add(name="body", position=np.add(shift, (0.3, -1, 2)), rotation=(10, 20, 30), scale=1.5)]
    for number in range(joint_count):
        placed = {"position": rng.normal(size=3), "rotation": rng.normal(size=3) * 30, "pivot": (1, 2, 3)}
        chain.append(world.add(name=f"joint{number}", parent=chain[-1], **placed))
    shares = rng.random((len(POINTS), joint_count if joints is None else len(joints)))
    rig = Rig(shares, None if joints is None else np.tile(joints, (len(POINTS), 1)), morphs=morphs())
    fields = {"skin": Skin(chain[1:]), "weights": (0.5, 0, -0.25), "position": (5, 6, 7), "pivot": (3, 2, 1)}
    strip = world.add(Mesh(POINTS + shift, FACES, rig=rig, **mesh_fields), name="strip", parent=chain[0], **fields)
    world.clips = {
        "wave": {
            chain[2]: linear(rotation={2: (0, 0, 0), 20: (40, -70, 10)}),
            strip: linear(weights={2: (0, 1), 9: (2, 0)}),
        },
        "shrug": {chain[1]: TPath().key(5, position=(0, 0, 0)).key(9, position=(1, 0, 2)).key(15, position=(0, 1, 0))},
    }
    world.play("wave")
    return world


def many_influences():
    return arm(9)


def many_joints():
    return arm(300, joints=[299, 1, 256])


def a_point_names_a_joint_twice():
    return arm(joints=[2, 1, 2, 0, 1, 2])


def a_skin_lists_a_joint_twice():
    strip = (world := arm()).objects["strip"]
    strip.skin = Skin([strip.skin.joints[number] for number in (1, 0, 1)], strip.skin.inverse_binds)
    return world


def far_from_the_origin():
    return arm(shift=(4e6, -5e6, 300))


def joints_with_no_common_root():
    (world := arm()).objects["joint1"].parent = None
    return world


def joints_outside_the_world():
    strip = (world := arm()).objects["strip"]
    stretched = T3DObject(scale=(1, 3, 0.5), parent=world.objects["joint1"])
    sheared = T3DObject(parent=stretched, rotation=(20, 30, 40), path=linear(position={0: (0, 0, 0), 20: (1, 2, 3)}))
    camera = TCamera((1, 2, 3), parent=world.objects["joint1"])
    strip.skin, world.frames = Skin([strip.skin.joints[0], sheared, camera]), (0, 20)
    return world


def mirrored_whole():
    (world := arm()).objects["body"].scale = (1, -2, 1)
    return world


def mirrored_joints():
    (world := arm()).objects["joint0"].scale = (1, 1, -1)
    return world


def mirrored_holder():
    (world := arm()).objects["strip"].scale = (-1, 1, 1)
    return world


def hidden_by_a_clip():
    world = arm()
    world.objects["strip"].path.key(2, visible=True).key(6, visible=False).key(10, visible=True)
    world.add(Mesh(POINTS, FACES), parent="joint2")
    return world


def with_a_skin_and_without():
    world = arm()
    twin = world.add(world.objects["strip"].mesh, parent="joint2", pivot=(1, 0, 0), weights=(0, 1))
    world.clips["shrug"][twin] = linear(weights={5: (1, 1, 1), 15: (0, 0, 2)})
    return world


def materials_and_lines():
    world = arm(face_materials=[0, 1, 0, 1, 1, 0], segments=[(0, 7)], normals=POINTS + 1, tangents=np.ones((8, 4)))
    world.objects["strip"].materials = [Material("red"), Material("blue")]
    return world


def four_cubic_weights_of_five():
    keys = np.random.default_rng(2).normal(size=(3, 3, 4))
    track = Track([0, 8, 20], keys[:, 1], None, [CUBIC] * 3, slopes=keys[:, ::2] / 9, is_rotation=False)
    mesh = Mesh(POINTS, FACES, rig=Rig(morphs=morphs(5)))
    return world_with(mesh, weights=(1, 1, 1, 1, 2), path=TPath.from_tracks({"weights": track}))


def crowd():
    world, model = TWorld(frames=(0, 40)), arm()
    for number in range(3):
        group = world.add(model, position=(0, 9 * number, 0))
        world.play(number % 2, group, loop="repeat", delay=-4 * number)
    return world


def own_path_beside_a_clip():
    (world := arm()).objects["body"].path = TPath().key(0, rotation=(10, 20, 30)).key(20, rotation=(0, 0, 400))
    return world


def riders():
    world = arm()
    hand, elbow = world.objects["joint2"], world.objects["joint1"]
    world.cameras["eye"] = eye = TCamera((1, 2, 3), parent=hand, target_parent=elbow)
    world.lights = [PointLight((0, 1, 1), parent=hand), SpotLight(parent=elbow), lamp := PointLight(parent=eye)]
    world.clips["shrug"] |= {eye: linear(roll={5: 0, 15: 50}), lamp: linear(position={5: (0, 0, 0), 15: (1, 1, 1)})}
    return world


def empty_clips():
    world = arm()
    world.clips = {"nothing": {}, "zoom": {TCamera(): linear(fov={0: 20, 9: 30})}} | world.clips
    return world


def a_very_far_near_plane():
    return TWorld(cameras={"plan": TCamera(ortho_height=2, near=1e30)})


RIGS = [
    *(arm, many_influences, many_joints, a_point_names_a_joint_twice, a_skin_lists_a_joint_twice, far_from_the_origin),
    *(joints_with_no_common_root, joints_outside_the_world, mirrored_whole, mirrored_joints, mirrored_holder),
    *(hidden_by_a_clip, with_a_skin_and_without, materials_and_lines, four_cubic_weights_of_five, crowd),
    *(own_path_beside_a_clip, riders, empty_clips),
]


def assert_same_faces(got, wanted):
    """Faces may come in any order, but must be wound alike. Those shrunk to nothing do not count."""
    got = got[np.ptp(got, axis=1).any(axis=1)]
    assert got.shape == wanted.shape
    starts = np.concatenate([np.roll(got, start, axis=1) for start in range(3)])
    for face in wanted:
        assert np.abs(starts - face).max(axis=(1, 2)).min() < 1e-4


def names(tree):
    return [animation["name"] for animation in tree["animations"]]


def samplers(tree, name):
    animation = tree["animations"][names(tree).index(name)]
    return {each["target"]["path"]: animation["samplers"][each["sampler"]] for each in animation["channels"]}


@pytest.mark.parametrize("make", RIGS)
def test_a_player_and_our_reader_show_the_present_motion_and_every_clip(tmp_path, make):
    world = make()
    tree, copy = written(world, tmp_path), copied(world, tmp_path / "out.glb")
    for frame in FRAMES:
        assert_same_faces(posed_corners(tree, 0, frame / 30), world.triangles(frame))
        assert_same_faces(copy.triangles(frame), world.triangles(frame))

    own = {node for obj in world.objects for node in (obj, *obj.used_joints())}.difference(*world.clips.values())
    for node in own:  # a clip has no other paths. Each of these starts at its node's own fields
        node.path = None
    for name in world.clips:
        world.play(name)
        copy.play(name)
        for frame in FRAMES:
            assert_same_faces(posed_corners(tree, names(tree).index(name), frame / 30), world.triangles(frame))
            assert_same_faces(copy.triangles(frame), world.triangles(frame))


@pytest.mark.parametrize(
    "make", [*RIGS, world_with_every_feature, world_with_every_light_feature, a_very_far_near_plane, TWorld]
)
def test_the_khronos_validator_finds_no_error(tmp_path, make):
    saved(make(), path := tmp_path / "out.glb")

    assert validator_errors(path) == []


def test_the_validator_does_find_errors(tmp_path):
    (path := tmp_path / "bad.gltf").write_text('{"asset": {"version": "2.0"}, "nodes": [{"rotation": [1, 1, 0, 0]}]}')

    assert [error["code"] for error in validator_errors(path)] == ["ROTATION_NON_UNIT"]


def test_a_rig_comes_back_as_it_was(tmp_path):
    world = arm(crease_angle=0)
    assert not saved(world, tmp_path / "out.glb")
    copy = copied(world, tmp_path / "out.glb")
    ours, theirs = world.objects["strip"], copy.objects["strip"]

    assert (list(copy.clips), copy.playing, len(copy.objects)) == (["wave", "shrug"], "wave", len(world.objects))
    assert [joint.name for joint in theirs.skin.joints] == ["joint0", "joint1", "joint2"]
    assert [morph.name for morph in theirs.mesh.rig.morphs] == ["shape 0", "shape 1", "shape 2"]
    assert (theirs.weights, theirs.mesh.normals, theirs.mesh.crease_angle) == (ours.weights, None, 0)
    assert_array_equal(theirs.mesh.rig.joints, ours.mesh.rig.joints)
    assert_allclose(theirs.mesh.rig.joint_weights, ours.mesh.rig.joint_weights, atol=2e-7)


def test_weights_add_up_to_exactly_one(tmp_path):
    tree = written(many_influences(), tmp_path)
    attributes = tree["meshes"][0]["primitives"][0]["attributes"]

    weights = np.hstack([values(tree, attributes[f"WEIGHTS_{number}"]) for number in range(3)])
    assert (weights.sum(axis=1) == 1).all() and (np.count_nonzero(weights, axis=1) == 9).all()


def test_what_is_shared_is_written_once(tmp_path):
    model = arm()
    model.add(Mesh(POINTS * 2, FACES, rig=model.objects["strip"].mesh.rig), skin=model.objects["strip"].skin)
    trees = []
    for count in (1, 4):
        world = TWorld()
        for _ in range(count):
            world.add(model)
        trees.append(written(world, tmp_path))

    assert [(len(tree["skins"]), len(tree["meshes"])) for tree in trees] == [(1, 2), (4, 2)]
    assert trees[0]["buffers"] == trees[1]["buffers"]


def test_a_mesh_without_its_skin_has_no_joints_and_shares_the_rest(tmp_path):
    tree = written(world := with_a_skin_and_without(), tmp_path)
    plain, skinned = sorted((mesh["primitives"][0]["attributes"] for mesh in tree["meshes"]), key=len)

    assert skinned.keys() - plain.keys() == {"JOINTS_0", "WEIGHTS_0"} and plain.items() < skinned.items()
    assert "not kept: joint weights without a skin (1)" in saved(world, tmp_path / "out.glb")


@pytest.mark.parametrize("normals", [None, [(0, 0, 5)] * 4])
def test_normals_follow_a_morph_that_has_none(tmp_path, normals):
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
    ignored = np.ones((4, 3)) if normals is None else None  # a mesh without normals has no use for offsets
    tilt = Morph((square @ (1, 2, 0))[:, None] * (0, 0, 1), ignored)
    world = world_with(Mesh(square, [(0, 1, 2), (0, 2, 3)], normals, rig=Rig(morphs=[tilt])), weights=1)

    got = posed_corners(written(world, tmp_path), attribute="NORMAL").reshape(-1, 3)
    assert_allclose(got, np.tile((-1, -2, 1), (6, 1)) / np.sqrt(6), atol=1e-5)


def test_morphs_that_move_few_points_are_sparse(tmp_path):
    rng = np.random.default_rng(3)
    points, offsets = rng.normal(size=(300, 3)), np.zeros((3, 300, 3))
    offsets[0], offsets[1, [4, 250]] = rng.normal(size=(300, 3)), (1, 2, 3)
    mesh = Mesh(points, np.arange(300).reshape(-1, 3), rig=Rig(morphs=map(Morph, offsets)))
    tree = written(world := world_with(mesh, weights=(1, 2, 3)), tmp_path)

    targets = tree["meshes"][0]["primitives"][0]["targets"]
    counts = [[tree["accessors"][index].get("sparse", {}).get("count") for index in each.values()] for each in targets]
    assert counts == [[None, None], [2, 6], [1, 1]]
    assert_same_faces(posed_corners(tree), world.triangles())
    assert validator_errors(tmp_path / "out.gltf") == []


def test_keys_for_morphs_that_are_not_there_are_counted(tmp_path):
    world = arm()
    world.clips["shrug"][world.objects["strip"]] = linear(weights={0: (1, 2, 3, 4)})

    assert "keys for morphs that a mesh lacks (1)" in saved(world, tmp_path / "out.glb")


@pytest.mark.parametrize(
    ("change", "wanted"),
    [
        (lambda world: world.play("shrug"), ["shrug", "wave"]),
        (lambda world: world.play("shrug", loop="repeat"), ["shrug", "wave"]),
        (lambda world: setattr(world, "frames", (0, 20)), ["wave", "shrug"]),
        (lambda world: setattr(world, "frames", (0, 60)), ["arm", "wave", "shrug"]),
        (lambda world: world.play("shrug", loop="cycle"), ["arm", "wave", "shrug"]),
        (lambda world: world.play("wave", loop="repeat"), ["arm", "wave", "shrug"]),  # its weights lap sooner
        (lambda world: world.play("shrug", delay=2), ["arm", "wave", "shrug"]),
        (lambda world: world.clips.update(arm={}) or world.play(0, delay=1), ["arm as played", "wave", "shrug", "arm"]),
    ],
)
def test_what_the_world_plays_comes_first(tmp_path, change, wanted):
    change(world := arm())

    assert names(written(world, tmp_path)) == wanted


def test_a_world_at_rest_rests_in_the_file_and_says_what_will_play(tmp_path):
    (world := arm()).play(None)

    assert_same_faces(posed_corners(written(world, tmp_path)), world.triangles())
    assert "players may start with 'wave'" in saved(world, tmp_path / "out.glb")


def test_what_clips_move_rests_at_its_own_fields_at_any_frame(tmp_path):
    copy = copied(world := arm(), tmp_path / "out.glb", frame=12)
    for each in (world, copy):
        each.play(None)

    assert_same_faces(copy.triangles(), world.triangles())


def test_clips_that_move_nothing_keep_their_names_and_places(tmp_path):
    (world := empty_clips()).play(None)
    copy = copied(world, tmp_path / "out.glb")

    assert list(copy.clips) == ["nothing", "zoom", "wave", "shrug"]
    assert_same_faces(copy.triangles(5), world.triangles())


def test_a_clip_keeps_its_times_and_its_linear_keys(tmp_path):
    (world := arm()).fps = 4
    tree = written(world, tmp_path)
    wave = samplers(tree, "wave")

    assert values(tree, wave["rotation"]["input"]).ravel().tolist() == [0.5, 5]
    assert values(tree, wave["weights"]["input"]).ravel().tolist() == [0.5, 2.25, 5]
    assert values(tree, wave["weights"]["output"]).ravel().tolist() == [0, 1, -0.25, 2, 0, -0.25, 2, 0, -0.25]


def test_a_clip_that_starts_before_frame_0_is_delayed(tmp_path):
    world = world_with()
    world.clips["early"] = {world.objects[0]: linear(position={-6: (0, 0, 0), 9: (1, 0, 0)})}
    tree = written(world, tmp_path)

    assert values(tree, samplers(tree, "early")["translation"]["input"]).ravel().tolist() == [0, 0.5]
    assert "'early' was delayed by 6 frames" in saved(world, tmp_path / "out.glb")


@pytest.mark.parametrize("degrees", [170, 180, -180, 270, 720])
def test_linear_turns_go_as_far_as_they_say(tmp_path, degrees):
    world = world_with(path=linear(rotation={0: (0, 0, 10), 20: (0, 0, 10 + degrees)}))
    tree = written(world, tmp_path)

    assert len(values(tree, tree["animations"][0]["samplers"][0]["input"])) == (2 if degrees == 170 else 21)
    assert_same_faces(posed_corners(tree, 0, 7.5 / 30), world.triangles(7.5))


def test_cameras_and_lights_follow_in_every_clip(tmp_path):
    world = riders()
    paths = [obj.path for obj in world.objects]
    copy = copied(world, tmp_path / "out.glb")
    assert [obj.path for obj in world.objects] == paths

    for name in ("wave", "shrug", None):
        world.play(name)
        copy.play(name)
        for frame in FRAMES:
            assert_allclose(
                copy.cameras["eye"].world_matrix(frame), world.cameras["eye"].world_matrix(frame), atol=1e-4
            )
            ours, theirs = (sorted(light.at(frame).position for light in each.lights) for each in (world, copy))
            assert_allclose(theirs, ours, atol=1e-4)
