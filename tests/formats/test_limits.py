import numpy as np
import pytest

from engine3d import FormatError, Material, Texture, TWorld, primitives, save
from engine3d_formats import Limits
from engine3d_formats.limits import memory_for, memory_of
from support.exchange import loaded, saved, world_with

MEGABYTE_TO_SPARE = Limits(memory=memory_for() + 1_000_000)


def site(copies):
    world, tree = TWorld(), primitives.torus()
    for x in range(copies):
        world.add(tree, position=(x, 0, 0))
    return world


@pytest.mark.parametrize(
    "model", [{"primitives": 20_000_000, "points": 10_000_000}, {"objects": 1_000_000}, {"pixels": 16384**2}]
)
def test_the_defaults_admit_each_large_model_but_not_with_a_large_texture_too(model):
    assert Limits().excess("memory", memory_for(**model)) is None
    assert Limits().excess("memory", memory_for(**model | {"pixels": model.get("pixels", 0) + 16384**2}))


def test_maps_count_once_for_each_image():
    image = Texture(np.zeros((100, 200)))
    world = world_with(material=Material(maps={"normal": image, "sheen": image.replace(scale=2)}))

    assert memory_of(world) - memory_of(world_with()) == memory_for(pixels=20_000) - memory_for()


def test_the_memory_grows_with_a_raised_limit_unless_it_is_given():
    assert Limits(objects=5_000_000).memory == 20_000_000_000
    assert Limits(objects=5, nesting=10**6).memory == 4_000_000_000
    assert Limits(objects=5_000_000, memory=7).memory == 7


def test_shared_meshes_and_images_count_once():
    world = site(1)
    world.objects[0].material = Material(texture=np.zeros((100, 100)))
    before = memory_of(world)
    world.duplicate_obj(world.objects[0])

    assert before > memory_of(site(1))
    assert memory_of(world) - before == memory_for(objects=1) - memory_for()


def test_a_refusal_says_how_to_raise_the_limit(tmp_path):
    saved(world_with(material=Material(texture=np.zeros((400, 400)))), path := tmp_path / "a.3dt")
    with pytest.raises(FormatError, match=r"memory would be .* --limit memory=N.*limits=Limits\(memory=N\)"):
        loaded(path, limits=MEGABYTE_TO_SPARE)


@pytest.mark.filterwarnings("ignore::engine3d.FormatWarning")
def test_instances_are_refused_only_by_formats_that_must_copy_them(tmp_path):
    for suffix in ("3dt", "3ds", "glb"):
        save(site(20), tmp_path / f"a.{suffix}", limits=MEGABYTE_TO_SPARE)
    assert len(loaded(tmp_path / "a.3dt", limits=MEGABYTE_TO_SPARE)[0].objects) == 20
    for suffix in ("stl", "ply", "obj", "dxf"):
        with pytest.raises(FormatError, match="every instance becomes a copy"):
            save(site(20), tmp_path / f"a.{suffix}", limits=MEGABYTE_TO_SPARE)
        assert not (tmp_path / f"a.{suffix}").exists()


@pytest.mark.filterwarnings("ignore::engine3d.FormatWarning")
def test_a_hungry_writer_is_held_to_limits_that_are_given(tmp_path):
    just_enough = Limits(memory=memory_of(site(1)))
    save(site(1), tmp_path / "a.3dt", limits=just_enough)
    with pytest.raises(FormatError, match="memory would be"):
        save(site(1), tmp_path / "a.stl", limits=just_enough)
