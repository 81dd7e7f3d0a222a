import io
import json

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import FormatError, Material, SpotLight, TCamera, Texture, TPath, TWorld
from engine3d_formats import Limits
from support.exchange import TRIANGLE, area_vectors, copied, loaded, saved, world_with
from support.fuzzing import assert_own_words, fuzz
from support.gltf_trees import SQUARE, gltf, read, stored, written


@pytest.mark.parametrize(
    ("mode", "faces", "segments"), [(0, 0, 0), (1, 0, 2), (2, 0, 4), (3, 0, 3), (5, 2, 0), (6, 2, 0)]
)
def test_every_kind_of_primitive_is_read(tmp_path, mode, faces, segments):
    world, _ = read(tmp_path, gltf(SQUARE[[0, 1, 3, 2]] if mode == 5 else SQUARE, primitive={"mode": mode}))

    assert area_vectors(world).tolist() == [[0, -0.5, 0]] * faces
    assert len(world.segments()) == segments


def test_sparse_interleaved_and_normalised_accessors_are_read(tmp_path):
    padded, uvs = np.pad(SQUARE, [(0, 0), (0, 1)]), np.full((4, 2), (51, 255), "u1")
    tree = gltf(padded, uvs, np.array([2], "<u2"), np.array([(1, 7, 0)], "<f4"))
    tree["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = 1
    tree["bufferViews"][0]["byteStride"], tree["accessors"][1]["normalized"] = 16, True
    sparse = {"count": 1, "indices": {"bufferView": 2, "componentType": 5123}, "values": {"bufferView": 3}}
    tree["accessors"][0] |= {"type": "VEC3", "sparse": sparse}
    mesh = read(tmp_path, tree)[0].objects[0].mesh

    assert_array_equal(mesh.points, [(0, 0, 0), (1, 0, 0), (1, 0, 7), (0, 0, 1)])
    assert_allclose(mesh.uvs, [(0.2, 0)] * 4)


def test_nodes_are_placed_as_trimesh_places_them(tmp_path):
    shear = [1, 0, 0, 0, 0.5, 2, 0, 0, 0, 0, -1, 0, 7, 8, 9, 1]
    inner = {"mesh": 0, "translation": [1, 2, 3], "rotation": [0.1, 0.7, 0.5, 0.5], "scale": [1, 2, 3]}
    world, _ = read(
        tmp_path, gltf(SQUARE[:3], primitive={"mode": 4}, nodes=[{"matrix": shear, "children": [1]}, inner])
    )

    (low_x, low_y, low_z), (high_x, high_y, high_z) = trimesh.load_scene(tmp_path / "a.gltf").bounds
    assert_allclose(world.bounds(), [(low_x, -high_z, low_y), (high_x, -low_z, high_y)])


def test_instances_are_stored_once_and_come_back_shared(tmp_path):
    world = world_with(name="first")
    world.duplicate_obj("first", name="second", position=(0, 0, 5), parent=world.objects[0])
    world.duplicate_obj("second", name="red", material=Material("red"))

    tree, copy = written(world, tmp_path), copied(world, tmp_path / "out.glb")
    assert len({mesh["primitives"][0]["attributes"]["POSITION"] for mesh in tree["meshes"]}) == 1
    assert copy.objects["second"].mesh is copy.objects["first"].mesh
    assert copy.objects["second"].parent is copy.objects["first"]


def test_colours_are_linear_in_the_file_and_textures_keep_their_sampling(tmp_path):
    texture = Texture(np.full((1, 1, 4), 128, np.uint8), wrap="mirror", filter="nearest")
    world = world_with(material=Material(0.5, texture=texture, two_sided=False))

    assert_allclose(
        written(world, tmp_path)["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][0], 0.214041, atol=1e-6
    )
    back = copied(world, tmp_path / "out.glb").objects[0].material
    assert (back.color, back.two_sided, back.texture.wrap, back.texture.filter) == (
        (0.5,) * 3,
        False,
        "mirror",
        "nearest",
    )


def test_motion_is_stored_in_seconds_and_y_up(tmp_path):
    world = world_with(path=TPath(interpolation="linear").key(10, position=(0, 0, 0)).key(12, position=(2, 4, 6)))
    world.fps = 4
    tree = written(world, tmp_path)

    ((channel,), (sampler,)) = (tree["animations"][0][part] for part in ("channels", "samplers"))
    assert channel["target"] == {"node": 0, "path": "translation"}
    assert_array_equal(stored(tree, sampler["input"]).ravel(), [0, 0.5])
    assert_array_equal(stored(tree, sampler["output"]), [(0, 0, 0), (2, 6, -4)])


def moving_world():
    world = TWorld(frames=(0, 30))
    swing = TPath(loop="ping_pong").key(0, position=(0, 0, 0), scale=1).key(7, position=(3, 1, 0), tension=0.5)
    swing.key(12, position=(3, 5, 2), scale=(1, 2, 3)).key(0, rotation=(0, 0, 0)).key(20, rotation=(0, 30, 720))
    arm = world.add(TRIANGLE, name="arm", path=swing, pivot=(1, 0, 0))
    world.add(TRIANGLE, name="hand", parent=arm, path=swing, path_offset=4)
    flight = TPath().key(0, position=(9, 0, 2), roll=0, fov=40).key(30, position=(0, 9, 5), roll=200, fov=60)
    world.cameras["chase"] = camera = TCamera(path=flight, target_parent=arm, size=(400, 200))
    world.add(TRIANGLE, name="gun", parent=camera, position=(0, -1, -3))
    return world


def test_curves_loops_whole_turns_and_cameras_play_the_same(tmp_path):
    remarks = saved(world := moving_world(), path := tmp_path / "out.glb")
    copy, _ = loaded(path)

    for frame in range(0, 31, 3):
        assert_allclose(np.sort(copy.triangles(frame), axis=0), np.sort(world.triangles(frame), axis=0), atol=1e-4)
        ours, theirs = world.cameras["chase"].projection(frame), copy.cameras["chase"].projection(frame)
        assert_allclose([theirs.eye, *theirs.axes], [ours.eye, *ours.axes], atol=1e-4)
    assert (copy.cameras["chase"].fov, copy.cameras["chase"].size) == (pytest.approx(40), (1200, 600))
    assert remarks == "out.glb: not kept: changes of field of view (1)"


def test_steps_stay_sudden_and_hiding_spares_the_children(tmp_path):
    path = (
        TPath(interpolation="step").key(0, position=(0, 0, 0), visible=True).key(5, position=(9, 0, 0), visible=False)
    )
    world = world_with(path=path)
    world.add(TRIANGLE, parent=world.objects[0])
    copy = copied(world, tmp_path / "out.glb")

    assert copy.bounds(4.9)[0, 0] == 0
    assert [area_vectors(copy, frame=frame).any(axis=1).sum() for frame in (4.9, 5.1)] == [2, 1]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"asset": {"version": "1.0"}}, "only version 2"),
        ({"nodes": [{"children": [1]}, {"children": [0]}]}, "is its own"),
        ({"nodes": [{"mesh": -1}]}, r"meshes\[-1\] does not exist"),
        ({"extensionsRequired": ["ACME_packed_meshes"]}, "needs the extension ACME_packed"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 480}]}, "cut short"),
        ({"buffers": [{"byteLength": 48}]}, r"buffers\[0\]: has no data"),
        ({"buffers": [{"uri": "data:,AAAA", "byteLength": 48}]}, "cut short: it has 3 of its 48"),
        ({"nodes": [{"scale": [1, 2]}]}, r"nodes\[0\].scale must be 3 numbers"),
        ({"accessors": [{"type": "VEC3"}]}, r"accessors\[0\].count is missing"),
        ({"meshes": [{"primitives": [[]]}]}, "primitives must be a JSON object"),
        ({"accessors": [{"count": 10**12, "type": "VEC3", "componentType": 5126, "sparse": {}}]}, "limit"),
        ({"buffers": [{"uri": "../private.bin"}]}, "was not found"),
        ({"buffers": [{"uri": "%2E%2E/private.bin"}]}, "was not found"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, parts, cause):
    (tmp_path / "private.bin").write_bytes(SQUARE.tobytes())
    (folder := tmp_path / "model").mkdir()

    with pytest.raises(FormatError, match=cause):
        read(folder, gltf(SQUARE, **parts))


def test_a_uri_only_ever_names_a_file_beside_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr("socket.socket", lambda *_: pytest.fail("a socket was opened"))
    (tmp_path / "my data.bin").write_bytes(SQUARE.tobytes())
    assert len(read(tmp_path, gltf(SQUARE, buffers=[{"uri": "my%20data.bin"}]))[0].triangles()) == 2

    with pytest.raises(FormatError, match="not found"):
        read(tmp_path, gltf(SQUARE, buffers=[{"uri": "https://models.invalid/other.bin"}]))


@pytest.mark.parametrize("limit", ["objects", "primitives", "nesting", "texture_pixels"])
def test_limits_hold(tmp_path, limit):
    world = moving_world()
    world.objects["arm"].material = Material(texture=np.eye(2))
    saved(world, path := tmp_path / "out.glb")

    with pytest.raises(FormatError, match=f"{limit} would be"):
        loaded(path, limits=Limits(**{limit: 0}))


def mutate_tree(data, rng):
    """Return a glTF file with one or two values of its tree replaced or removed."""
    tree = json.loads(data)
    for _ in range(rng.choice((1, 2))):
        holder, key = tree, rng.choice(list(tree))
        while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.93:
            holder = holder[key]
            key = rng.choice(list(holder)) if isinstance(holder, dict) else rng.randrange(len(holder))
        holder[key] = rng.choice(
            [None, -1, 0, 1, 2, 3, 5121, 10**10, 1e308, 1e-320, np.nan, "", "VEC2", [], [0], {}, True]
        )
        if rng.random() < 0.2:
            del holder[key]
    return json.dumps(tree).encode()


def test_damaged_trees_end_in_a_sound_world_or_a_format_error(tmp_path):
    world = moving_world()
    maps = {"normal": Texture(np.eye(2), rotation=9, strength=2), "sheen": np.eye(2)}
    world.frames, world.objects["arm"].material = (0, 2), Material(texture=np.eye(2), maps=maps, thickness=1)
    world.lights.append(SpotLight(fade=(1, 2)))
    outcomes = fuzz(
        tmp_path / "fuzzed.gltf",
        [json.dumps(written(world, tmp_path)).encode()],
        200,
        damage=mutate_tree,
        check_error=assert_own_words,
    )

    assert min(outcomes["read"], outcomes["refused"]) > 10


def test_an_embedded_image_that_is_none_is_named(tmp_path):
    tree = gltf(
        SQUARE,
        primitive={"material": 0},
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        textures=[{"source": 0}],
        images=[{"name": "skin", "uri": "data:image/png;base64,AAAA"}],
    )
    world, remarks = loaded(tmp_path / "a.gltf", json.dumps(tree))

    assert world.objects[0].material.missing_texture == "skin"
    assert remarks == "a.gltf: texture 'skin' was left out: it is not an image in a known format"


def test_a_missing_buffer_has_no_stand_in(tmp_path):
    (tmp_path / "chair_01_old.bin").write_bytes(SQUARE.tobytes())

    with pytest.raises(FormatError, match=r"'chair_01\.bin' was not found"):
        read(tmp_path, gltf(SQUARE, buffers=[{"uri": "chair_01.bin"}]))


@pytest.mark.parametrize("suffix", ["gltf", "glb"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, suffix):
    saved(world_with(), path := tmp_path / f"a.{suffix}")

    for length in (8, 100, -5):
        with pytest.raises(FormatError, match="cut short"):
            loaded(tmp_path / f"cut.{suffix}", path.read_bytes()[:length])


def test_oddities_that_the_specification_allows_are_read(tmp_path):
    tree = gltf(SQUARE, nodes=[{"mesh": 0.0}])
    tree["accessors"][0]["count"] = 4.0
    tree["accessors"].append({"count": 4, "type": "VEC2", "componentType": 5126})
    tree["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] = 1
    tree["meshes"][0]["primitives"].append({"attributes": {"TEXCOORD_0": 1}})
    world, remarks = read(tmp_path, tree)

    assert (world.objects[0].mesh.uvs.tolist(), len(world.triangles())) == ([[0, 1]] * 4, 2)
    assert not world.objects[0].material.two_sided
    assert remarks == "a.gltf: skipped: primitives without positions (1)"


def test_bad_elements_are_dropped_and_counted(tmp_path):
    points, normals = np.vstack([SQUARE, [(np.nan, 0, 0)]], dtype="<f4"), np.full((5, 3), (1, 0, 0), "<f4")
    normals[1] = np.inf
    indices = np.array([0, 1, 2, 0, 2, 4, 0, 2, 9, 3], "u1")
    tree = gltf(
        points, normals, indices, primitive={"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2, "mode": 4}
    )
    world, remarks = read(tmp_path, tree)

    assert_allclose(world.objects[0].mesh.normals, [(1, 0, 0), (0, -1, 0), (1, 0, 0)])
    for part in ("missing or not finite (2)", "normals that are not finite (1)", "no whole line or triangle (1)"):
        assert part in remarks


def test_primitives_that_share_a_list_of_points_each_take_only_their_own(tmp_path):
    tree = gltf(SQUARE, np.array([0, 1, 2], "u1"), np.array([0, 2, 3], "u1"))
    tree["meshes"] = [{"primitives": [{"attributes": {"POSITION": 0}, "indices": index}]} for index in (1, 2)]
    tree["nodes"] = [{"mesh": 0, "children": [1]}, {"mesh": 1}]

    assert [len(obj.mesh.points) for obj in read(tmp_path, tree)[0].objects] == [3, 3]


def test_a_mesh_that_is_repeated_for_another_material_is_shared(tmp_path):
    tree = gltf(SQUARE, materials=[{"name": "a"}, {"name": "b"}], nodes=[{"mesh": n} for n in range(3)], scenes=[])
    tree["meshes"] = [
        {"primitives": [{"attributes": {"POSITION": 0}, "mode": mode, "material": material}]}
        for mode, material in ((6, 0), (6, 1), (5, 1))
    ]
    world, remarks = read(tmp_path, tree)
    first, repeat, strip = world.objects

    assert first.mesh is repeat.mesh is not strip.mesh
    assert (first.material.name, repeat.material.name, remarks) == ("a", "b", "")


def test_every_field_that_is_not_read_is_counted(tmp_path):
    attributes = {"POSITION": 0, "COLOR_1": 0, "_HEAT": 0}
    tree = gltf(
        SQUARE,
        primitive={"attributes": attributes, "material": 0, "targets": [{"POSITION": 0, "COLOR_0": 0}]},
        materials=[{"glow": 1, "pbrMetallicRoughness": {"metallicFactor": 0.5, "wear": 1}, "extras": {}}],
        nodes=[{"mesh": 0, "mass": 0, "name": "body"}, {}],
        extensionsUsed=["KHR_materials_anisotropy"],
    )
    listed = read(tmp_path, tree)[1].removeprefix("a.gltf: skipped: ").split(", ")

    wanted = ["COLOR_0", "COLOR_1", "KHR_materials_anisotropy", "_HEAT", "glow", "mass", "nodes outside the scene"]
    assert sorted(listed) == [f"{each} (1)" for each in (*wanted, "wear")]


def test_a_camera_keeps_its_clipping_and_a_bad_one_is_left_out(tmp_path):
    cameras = [{"perspective": {"yfov": 1, "znear": 4, "zfar": 9}}, {"perspective": {"yfov": 0}}]
    nodes = [{"mesh": 0, "camera": 0, "children": [1]}, {"camera": 1}]
    world, remarks = read(tmp_path, gltf(SQUARE, cameras=cameras, nodes=nodes))

    assert [(camera.near, camera.far) for camera in world.cameras.values()] == [(4, 9)]
    assert "the camera of nodes[1] was left out" in remarks


def test_a_bad_key_is_dropped_from_its_animation(tmp_path):
    times, places = np.array([0, 1, 2], "<f4"), np.array([(0, 0, 0), (np.nan, 0, 0), (4, 0, 0)], "<f4")
    clip = {"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}
    world, remarks = read(
        tmp_path, gltf(SQUARE, times, places, animations=[clip | {"samplers": [{"input": 1, "output": 2}]}])
    )

    assert world.bounds(30)[0, 0] == 2 and "dropped: keys" in remarks


@pytest.mark.parametrize("height", [None, 2])
def test_the_near_plane_is_written_in_front_of_a_tiny_far_one(tmp_path, height):
    (camera,) = written(TWorld(cameras={"a": TCamera(far=1e-4, ortho_height=height)}), tmp_path)["cameras"]

    assert 0 < camera[camera["type"]]["znear"] < camera[camera["type"]]["zfar"] == 1e-4
    with pytest.raises(FormatError, match="near plane beyond"):
        written(TWorld(cameras={"a": TCamera(near=2, far=1, ortho_height=height)}), tmp_path)


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_photograph_goes_in_as_rgb_without_its_metadata_or_its_folder(tmp_path, mode):
    (exif := Image.Exif())[0x013B] = "the photographer"
    Image.new("RGB", (8, 8), "red").convert(mode).save(photo := io.BytesIO(), "JPEG", exif=exif)
    texture = Texture(photo.getvalue(), name=r"C:\private\photo.jpg")
    back = (
        copied(world_with(material=Material(texture=texture)), path := tmp_path / "a.glb").objects[0].material.texture
    )

    assert b"photographer" not in path.read_bytes() and b"private" not in path.read_bytes()
    assert Image.open(io.BytesIO(back.encoded)).mode == "RGB"
    assert_allclose(back.pixels[0, 0], (255, 0, 0, 255), atol=2)
