"""Clips, and models that are copied with them."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import INVISIBLE, TRANSPARENT, Material, TPath, TWorld
from support.rigs import bar


def lift(height, x=0):
    return TPath(interpolation="linear").key(0, position=(x, 0, 0)).key(10, position=(x, 0, height))


def model(**fields):
    world = bar(name="arm", **fields)
    world.clips = {"shrug": {world.find("shoulder"): lift(-10)}, "wave": {world.find("elbow"): lift(20, x=1)}}
    return world


def heights(world, frame):
    """Return those of the two ends of each bar."""
    return world.triangles(frame).reshape(-1, 4, 3, 3)[:, [0, 2], [0, 1], 2].round(9).tolist()


def test_playing_one_clip_puts_the_others_to_rest():
    world = model()
    assert (world.playing, heights(world, 5)) == (None, [[0, 0]])
    for choice, name, ends in (("shrug", "shrug", [-5, -5]), (1, "wave", [0, 10]), (None, None, [0, 0])):
        world.play(choice)
        assert (world.playing, heights(world, 5)) == (name, [ends])


def test_a_clip_holds_unless_it_is_looped_and_that_leaves_it_as_it_is():
    world = model()
    world.play("wave", loop="repeat", delay=1)
    assert (world.playing, heights(world, 14)) == ("wave", [[0, 6]])
    assert pickle.loads(pickle.dumps(world)).playing == "wave"

    world.play("wave")
    assert heights(world, 14) == [[0, 20]]


def test_each_of_a_crowd_has_its_own_clip_and_time_and_all_share_the_rest():
    source, world = model(), TWorld()
    source.play("shrug")
    arms = [world.add(source, position=(0, 0, 100 * number), path_offset=number) for number in range(4)]
    for number in (2, 3):
        world.play("wave", arms[number], loop="repeat", delay=number)

    assert heights(world, 5) == [[-5, -5], [96, 96], [200, 206], [300, 304]]
    assert (world.playing, source.playing, len(source.objects), heights(source, 5)) == (None, "shrug", 3, [[-5, -5]])
    assert len({obj.mesh for obj in world.objects} - {None}) == 1
    assert len({obj.path for obj in world.objects} - {None}) == 2
    assert len({obj.id for obj in world.objects}) == 16
    assert world.find("elbow", under=arms[2]).parent.parent is arms[2]


def test_a_models_motion_keeps_its_speed_in_a_world_of_another_frame_rate():
    source, world = model(fps=10), TWorld(fps=25)
    source.play("shrug", delay=2)
    arm = world.add(source)
    assert heights(world, 25) == heights(source, 10) == [[-8, -8]]

    world.play(1, arm)
    assert (world.frame_range(), heights(world, 12.5)) == ((0, 25), [[0, 10]])


def test_all_of_a_model_shows_the_id_that_it_is_given():
    world = TWorld()
    arm = world.add(model(), id=5)
    assert (arm.name, {obj.id for obj in world.objects}, world.add().id) == ("arm", {5}, 6)


def test_all_of_a_model_gets_the_look_that_it_is_given():
    source, world, glass = model(), TWorld(), Material(transmission=1)
    source.find("bar").attributes, source.find("bar").mode = INVISIBLE, "flat"
    dressed = world.find("bar", under=world.add(source, material=glass, mode="wire", attributes=TRANSPARENT))
    plain = world.find("bar", under=world.add(source, material=None, mode=None))
    assert (dressed.material, dressed.mode, dressed.attributes) == (glass, "wire", INVISIBLE | TRANSPARENT)
    assert (plain.material, plain.mode, plain.attributes) == (source.find("bar").material, "flat", INVISIBLE)


def test_a_models_clips_leave_with_the_last_of_its_kind():
    world, other = TWorld(), bar()
    other.clips["hop"] = {other.find("shoulder"): lift(2)}
    world.remove(world.add(model()))
    world.add(other)
    world.play(0)
    assert (list(world.clips), heights(world, 5)) == (["hop"], [[1, 1]])


def test_a_clip_is_not_played_on_the_mesh_alone_or_by_objects_names():
    world = model()
    with pytest.raises(ValueError, match=r"no clip moves 'bar'.*moved by its joints"):
        world.play("wave", "bar")
    world.clips["nod"] = {"elbow": lift(1)}
    with pytest.raises(TypeError, match=r"clips must map names to dictionaries from objects to TPaths, not 'nod'"):
        world.play("wave")
    assert world.find("elbow").path is None


def test_a_duplicate_has_joints_and_clips_of_its_own_and_takes_them_along_when_removed():
    world = TWorld()
    first = world.add(model())
    second = world.duplicate_obj(first, position=(0, 0, 100))
    world.play("wave", second)
    assert heights(world, 5) == [[0, 0], [100, 110]]

    world.remove(second)
    assert [len(paths) for paths in world.clips.values()] == [1, 1]


def test_a_skinned_object_alone_can_be_duplicated_but_not_elsewhere():
    world = model()
    world.duplicate_obj("bar", mode="wire")
    world.play("wave")
    assert heights(world, 5) == [[0, 10]] * 2
    with pytest.raises(ValueError, match="would stay where its joints are"):
        world.duplicate_obj("bar", position=(1, 0, 0))
    world.duplicate_obj("bar", skin=None, position=(0, 0, 7))
    assert heights(world, 5)[2] == [7, 7]


def test_a_world_can_be_added_to_itself():
    world = model()
    world.add(world, position=(0, 0, 1))
    world.play("wave")
    assert heights(world, 5) == [[0, 10], [1, 11]]


def test_an_index_counts_the_clips_of_that_model_alone():
    world, other = TWorld(), bar()
    other.clips["hop"] = {other.find("shoulder"): lift(2)}
    world.add(model())
    world.play(0, hopper := world.add(other, name="hopper"))
    assert heights(world, 5) == [[0, 0], [1, 1]]
    with pytest.raises(ValueError, match=r"^'hopper' has no animation 'wave'; its clips are 0 'hop'$"):
        world.play("wave", hopper)


@pytest.mark.parametrize("options", [{"clip": "run"}, {"clip": -1}, {"clip": True}, {"loop": True}, {"delay": np.nan}])
def test_a_wrong_call_changes_nothing(options):
    world = model()
    world.play("wave")
    with pytest.raises((TypeError, ValueError)):
        world.play(**{"clip": "shrug"} | options)
    assert world.playing == "wave"


def test_a_looped_path_is_made_anew_once_it_or_its_source_is_edited():
    path = lift(10)
    looped = path.played("repeat")
    assert path.played("repeat") is looped is not path is path.played("hold")

    looped.key(10, position=(0, 0, 99))
    assert_allclose(path.played("repeat").at(15)["position"], (0, 0, 5))
    path.key(10, position=(0, 0, 4))
    assert_allclose(path.played("repeat").at(15)["position"], (0, 0, 2))
