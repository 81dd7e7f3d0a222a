"""Looking objects up, while they are added, removed, renamed and moved between parents."""

import copy
import pickle

import numpy as np
import pytest

from engine3d import TWorld


def assert_finds_what_a_search_finds(world):
    objects = list(world.objects)
    for obj in objects:
        assert world.find(obj.name) is next(each for each in objects if each.name == obj.name)
        assert world.objects.by_id(obj.id) is next(each for each in objects if each.id == obj.id)
        assert world.children(obj) == [each for each in objects if each.parent is obj]
    for name in "abcde":
        assert (name in world.objects) == any(each.name == name for each in objects)


@pytest.mark.parametrize("seed", range(3))
def test_lookups_follow_every_change_in_every_world_that_holds_an_object(seed):
    world, random = TWorld(), np.random.default_rng(seed)
    worlds = [world]
    for step in range(120):
        world.add(name=random.choice(list("abcde")))
        one, other = (world.objects[index] for index in random.integers(len(world.objects), size=2))
        one.name, other.id = random.choice(list("abcde")), int(random.integers(30))
        if one not in other.lineage():
            one.parent = other if step % 3 else None
        if step % 4 == 0:
            world.remove(other)
        if step % 40 == 20:
            worlds += [copy.copy(world), pickle.loads(pickle.dumps(world))]
        for each in worlds:
            assert_finds_what_a_search_finds(each)


def test_a_loop_over_the_objects_may_remove_them():
    world = TWorld()
    for _ in range(5):
        world.add()
    for obj in world.objects:
        world.remove(obj)
    assert not world.objects


def test_changing_a_copy_of_an_object_leaves_the_world_alone():
    world = TWorld()
    box = world.add(name="box")
    assert world.find("box") is box
    box.replace().name = "lid"
    assert "lid" not in world.objects and world.find("box") is box
