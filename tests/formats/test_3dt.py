import inspect
import io
import struct
import zlib
from collections.abc import Mapping

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from engine3d import (
    TRANSPARENT,
    Z_BUFFER,
    FormatError,
    FormatWarning,
    Material,
    Mesh,
    Morph,
    Rig,
    Skin,
    T3DObject,
    TCamera,
    Texture,
    TPath,
    TWorld,
    load,
    primitives,
    save,
)
from engine3d.animation.track import Track
from engine3d.scene.aimed import Aimed
from engine3d.scene.background import Gradient
from engine3d.scene.color_map import ColorMap
from engine3d.scene.lights import Light
from engine3d.scene.node import Node
from engine3d.scene.object_list import TList
from engine3d.scene.overlays import Axes, ColorBar, Label, Overlay
from engine3d.scene.panorama import Panorama
from engine3d.scene.record import Field, Record
from engine3d_formats import Limits
from engine3d_formats.dot_3dt.checksum import crc32
from engine3d_formats.dot_3dt.records import KINDS
from support.chunks_3dt import LIGHT, RIGS, VERSION_1, joined, split
from support.every_feature import world_with_every_feature
from support.every_light_feature import world_with_every_light_feature
from support.every_rig_feature import world_with_every_rig_feature


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.3dt"


def field_names(kind):
    """Everything that makes a value of this class what it is, found without asking the 3DT code."""
    if issubclass(kind, Record):
        fields = [name for name, member in inspect.getmembers(kind) if isinstance(member, Field)]
        return fields + ["objects"] * (kind is TWorld)
    if kind is TPath:
        return ["tracks"]
    derived = ("encoded", "cache", "connectivity", "point_count")
    return [name for name in inspect.get_annotations(kind) if name not in derived]


def described(value, seen):
    """Plain data that is equal for equal worlds, and in which whatever is shared shows as a reference."""
    if isinstance(value, Record | Mesh | Texture | Panorama | TPath | Track | Gradient | Rig | Morph | Skin):
        if id(value) in seen:
            return f"shared {seen[id(value)]}"
        seen[id(value)] = len(seen)
        return type(value), {name: described(getattr(value, name), seen) for name in field_names(type(value))}
    if isinstance(value, Mapping):
        return [(described(key, seen), described(item, seen)) for key, item in value.items()]
    if isinstance(value, list | tuple | TList):
        return [described(item, seen) for item in value]
    return (value.dtype, value.tolist()) if isinstance(value, np.ndarray) else value


def assert_same(world, other):
    assert described(world, {}) == described(other, {})


def round_trip(world, file, **options):
    save(world, file, **options)
    return load(file)


def world_of(mesh, **fields):
    world = TWorld()
    world.add(mesh, **fields)
    return world


@pytest.mark.parametrize(
    "make", [world_with_every_feature, world_with_every_light_feature, world_with_every_rig_feature]
)
def test_everything_comes_back_with_its_sharing(file, make):
    assert_same(round_trip(make(), file), make())


def test_the_stored_version_1_file_still_reads_in_full():
    assert_same(load(VERSION_1), world_with_every_feature())


def test_the_stored_file_with_physical_light_still_reads_in_full():
    assert_same(load(LIGHT), world_with_every_light_feature())


def test_the_stored_file_with_rigs_still_reads_in_full():
    assert_same(load(RIGS), world_with_every_rig_feature())


def test_the_same_clip_plays_and_the_others_can_be_chosen():
    assert load(RIGS).playing == "wave"
    for choice in ("shrug", 2):
        (wanted := world_with_every_rig_feature()).play("shrug")
        assert_array_equal(load(RIGS, animation=choice).triangles(4.5), wanted.triangles(4.5))


def test_a_crowd_keeps_its_poses_and_shares_its_meshes(file):
    crowd, model = TWorld(), world_with_every_rig_feature()
    for number in range(3):
        crowd.play("wave", crowd.add(model, position=(0, 0, number)), delay=-3 * number)
    again, camera = round_trip(crowd, file), TCamera((1, -8, 6), size=(64, 48))

    assert_same(again, crowd)
    assert (camera.render(crowd, 4).ids >= 0).any()
    assert_array_equal(camera.render(again, 4).color, camera.render(crowd, 4).color)


def test_rigs_take_new_kinds_of_record_which_an_older_reader_refuses_but_clips_do_not(file):
    def kinds(path):
        return {tag for tag, _ in split(path.read_bytes())}

    world = world_of(primitives.cube())
    world.clips["rise"] = {world.objects[0]: TPath().key(0, position=(0, 0, 0)).key(9, position=(0, 0, 1))}
    save(world, file)

    assert kinds(file) <= kinds(VERSION_1) | {b"COLR"}
    assert kinds(RIGS) - kinds(VERSION_1) == {b"COLR", b"MRPH", b"RIGG", b"SKIN"}


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda world, arm: setattr(arm, "weights", [0] * 5), "5 weights"),
        (lambda world, arm: world.clips["shrug"].update({arm: TPath().key(0, weights=[0] * 5)}), "5 weights"),
        (lambda world, arm: setattr(arm, "skin", Skin([arm])), "skin of 1 joints"),
    ],
)
def test_a_rig_that_could_not_be_posed_is_not_written(file, spoil, complaint):
    spoil(world := world_with_every_rig_feature(), world.find("arm"))

    with pytest.raises(FormatError, match=f"'arm'.*{complaint}"):
        save(world, file)


def test_a_world_that_the_first_release_could_hold_has_no_field_that_it_would_skip(file):
    save(load(VERSION_1), file)

    now, then = ([(tag, len(payload)) for tag, payload in split(each.read_bytes())] for each in (file, VERSION_1))
    assert now == then


def subclasses(kind):
    return [found for child in kind.__subclasses__() for found in (child, *subclasses(child))]


def test_every_field_of_every_scene_class_has_a_place_in_the_format():
    records = [
        kind for kind in subclasses(Record) if kind.__module__.startswith(("engine3d.scene", TCamera.__module__))
    ]
    kept = {kind.stands_for: {field.name for field in kind.layout.subcons} for kind in KINDS.values()}
    kept[Texture] |= {"pixels"}  # as the image file that is its source
    for kind in (T3DObject, Label, ColorBar, Axes):
        kept[kind] |= {"skin"}  # whose record lists its objects

    for kind in {*records, Mesh, Texture, Track, Gradient, Rig, Morph, Skin, ColorMap} - {
        Node,
        Aimed,
        Light,
        Overlay,
    }:
        assert set(field_names(kind)) <= kept[kind], kind


def test_the_same_world_gives_the_same_bytes(file, tmp_path):
    save(round_trip(world_with_every_feature(), file), again := tmp_path / "again.3dt")
    save(world_with_every_feature(), anew := tmp_path / "anew.3dt")

    assert file.read_bytes() == again.read_bytes() == anew.read_bytes()


@pytest.mark.parametrize("frame", [0, 6.5])
def test_a_loaded_world_draws_the_same_pixels(file, frame):
    world, camera = world_with_every_feature(), TCamera((1, -8, 2), size=(64, 48))
    before, after = camera.render(world, frame), camera.render(round_trip(world, file), frame)

    assert (before.ids >= 0).any()
    assert_array_equal(before.color, after.color)
    assert_array_equal(before.ids, after.ids)


@pytest.mark.parametrize("background", ["teal", "transparent", np.eye(3)], ids=["colour", "none", "image"])
def test_an_empty_world_keeps_its_background_and_default_lights(file, background):
    assert_same(round_trip(TWorld(background=background), file), TWorld(background=background))


def test_shared_meshes_and_images_are_stored_once(file):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3))
    world = world_of(primitives.sphere(), material=Material(texture=noise))
    save(world, file)
    single = file.stat().st_size
    for _ in range(10):
        world.duplicate_obj("object0", material=Material(texture=Texture(noise, wrap="clamp")))
    save(world, file)

    assert file.stat().st_size - single < 10 * 500


@pytest.mark.parametrize(("kind", "as_it_was"), [("JPEG", True), ("PNG", True), ("TGA", False)])
def test_images_lose_nothing(file, kind, as_it_was):
    Image.fromarray(np.arange(48, dtype=np.uint8).reshape(4, 4, 3)).save(image := io.BytesIO(), kind)
    world = TWorld(background=image.getvalue())

    assert_same(round_trip(world, file), world)
    assert (image.getvalue() in file.read_bytes()) == as_it_was


def test_a_name_from_an_undecodable_file_name_survives(file):
    assert round_trip(TWorld(name="caf\udce9\0"), file).name == "caf\udce9\0"


def test_loaded_meshes_cannot_be_changed():
    points = load(VERSION_1).objects["first"].mesh.points

    with pytest.raises(ValueError, match="WRITEABLE"):
        points.flags.writeable = True


def test_a_deep_chain_is_written_and_read_without_recursion(file):
    world = world_of(None)
    for _ in range(1500):
        world.add(parent=world.objects[-1], position=(1, 0, 0))
    save(world, file)

    assert load(file, limits=Limits(nesting=1500)).objects[-1].world_matrix()[0, 3] == 1500
    with pytest.raises(FormatError, match="nesting"):
        load(file)


@pytest.mark.parametrize("limit", ["objects", "primitives", "texture_pixels", "file_bytes"])
def test_limits_hold(limit):
    with pytest.raises(FormatError, match=limit):
        load(VERSION_1, limits=Limits(**{limit: 5}))


@pytest.mark.parametrize(("fixed", "steps", "reach"), [("16.16", 65536, 32768), ("23.9", 512, 4194304)])
def test_fixed_point_rounds_to_its_step_and_refuses_what_does_not_fit(file, fixed, steps, reach):
    with pytest.warns(FormatWarning, match=rf"rounded to 1/{steps}: points \(1\)"):
        world = round_trip(world_of(Mesh([(0.1, 0, 0), (-reach, 1.5, 0)])), file, fixed=fixed)

    assert world.objects[0].mesh.points.tolist() == [[round(0.1 * steps) / steps, 0, 0], [-reach, 1.5, 0]]
    assert struct.pack("<3i", -(2**31), steps * 3 // 2, 0) in (good := file.read_bytes())
    with pytest.raises(FormatError, match=f"mesh 'far'.*{reach} does not fit {fixed}"):
        save(world_of(Mesh([(reach, 0, 0)], name="far")), file, fixed=fixed)
    assert file.read_bytes() == good


def test_what_could_not_be_read_back_is_not_written(file):
    world = world_of(Mesh(np.eye(3), [(0, 1, 2)], face_materials=[2]))
    world.objects[0].materials = [Material(), Material()]

    with pytest.raises(FormatError, match="2 materials"):
        save(world, file)
    with pytest.raises(ValueError, match="fixed must be"):
        save(TWorld(), file, fixed="8.24")
    assert not file.exists()


@pytest.mark.parametrize("size", [0, 5, 566_399, 566_400, 566_403, 3_000_001])
def test_the_fast_checksum_is_the_standard_one(size):
    data = np.random.default_rng(size).bytes(size)

    assert crc32(data, 0xDEADBEEF) == zlib.crc32(data, 0xDEADBEEF)


def with_flags(file, flags, **material):
    """Return the object, a red cube, of a file whose attribute flags are set as the specification lays them out."""
    world = TWorld()
    world.add(primitives.cube(), material=Material("red", **material))
    save(world, file)
    after = 8 * (3 + 4 + 3 + 3)  # position, rotation, scale and pivot
    chunks = [
        (tag, payload[: -after - 4] + flags.to_bytes(4, "little") + payload[-after:] if tag == b"OBJT" else payload)
        for tag, payload in split(file.read_bytes())
    ]
    file.write_bytes(joined(chunks))
    return load(file)


@pytest.mark.parametrize(("flags", "opacity", "cover"), [(2, 1, 255), (2, 0.6, 153), (8, 1, 128), (8, 0.6, 153)])
def test_only_flag_8_makes_a_solid_object_see_through(file, flags, opacity, cover):
    world = with_flags(file, flags, opacity=opacity, two_sided=False)
    for each in (world, round_trip(world, file)):
        assert TCamera(size=(1, 1)).render(each).alpha[0, 0] == cover
    assert world.objects[0].attributes == (Z_BUFFER if cover == 255 else TRANSPARENT)


def test_an_unknown_flag_is_refused(file):
    with pytest.raises(FormatError, match="flag 16 needs a newer engine3d"):
        with_flags(file, 17)
