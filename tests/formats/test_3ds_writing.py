import re
import struct
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import (
    INVISIBLE,
    DirectionalLight,
    FormatError,
    Gradient,
    Material,
    Mesh,
    PointLight,
    SpotLight,
    T3DObject,
    TCamera,
    Texture,
    TPath,
    TWorld,
    load,
    primitives,
    save,
)
from engine3d_formats import Report
from support import bytes_3ds as b
from support import lib3ds
from support.tools import require_programs

TRIANGLE = Mesh([(1, 0, 0), (0, 2, 0), (0, 0, 3)], [(0, 1, 2)])


class Saved:
    """A world written to a file: the bytes, the remarks, and the world read back."""

    def __init__(self, world, folder):
        self.path = folder / "out.3ds"
        save(world, self.path, report=(report := Report(self.path)))
        self.data, self.remarks = self.path.read_bytes(), "\n".join(report.lines())
        self.world = load(self.path, report=(report := Report(self.path)))
        assert not report.lines()

    def names(self, kind):
        return [payload.split(b"\0")[0] for payload in b.payloads(self.data, kind)]


@pytest.fixture
def saved(tmp_path):
    return lambda world: Saved(world, tmp_path)


def world_of(mesh=TRIANGLE, **fields):
    world = TWorld()
    world.add(mesh, **fields)
    return world


def same_faces(got, wanted, slack=1e-4):
    """Compare triangles in any order, by where their corners are and which way they face."""

    def summary(triangles):
        facing = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        return np.sort(np.hstack([triangles.min(axis=1), triangles.mean(axis=1), facing]), axis=0)

    assert_allclose(summary(got), summary(wanted), atol=slack, rtol=0)


def family():
    """Children before parents, with instances, a pivot, shear and motion."""
    world, base = TWorld(), T3DObject(name="base", rotation=(10, 20, 30), scale=(1, 2, 3), position=(1, 0, 0))
    spin = TPath().key(0, rotation=(0, 0, 0), position=(0, 0, 0)).key(20, rotation=(0, 0, 720), position=(4, 0, 0))
    arm = T3DObject(primitives.cube(), name="arm", parent=base, pivot=(1, 0, 0), path=spin)
    world.add(TRIANGLE, name="hand", parent=arm, rotation=(40, 0, 0), position=(0, 3, 0))
    world.add(TRIANGLE, name="loose", position=(9, 9, 9), material=Material(texture=np.zeros((2, 2, 4))))
    world.add(TRIANGLE, name="foot", parent=base, scale=2)
    world.add(arm), world.add(base)
    world.lights += [SpotLight(parent=arm), PointLight(fade=(1, 2))]
    world.cameras["eye"] = TCamera(target_parent=arm)
    return world


def test_lib3ds_plays_our_file_as_we_do(saved, tmp_path):
    pose, world = lib3ds.build(tmp_path), family()
    for frame in (0, 3, 11, 20):
        same_faces(pose(saved(world).path, frame), world.triangles(frame), 1e-3)


def test_assimp_finds_every_face_in_its_place(saved, tmp_path):
    require_programs("assimp")
    subprocess.run(
        ["assimp", "export", saved(world := family()).path, tmp_path / "out.stl"], check=True, capture_output=True
    )
    x, z, minus_y = np.array(re.findall(r"vertex (\S+) (\S+) (\S+)", (tmp_path / "out.stl").read_text()), float).T
    same_faces(np.column_stack([x, -minus_y, z]).reshape(-1, 3, 3), world.triangles(), 1e-3)


def test_nodes_are_numbered_depth_first_and_keep_hierarchy_and_sharing(saved):
    file = saved(family())
    assert b.payloads(file.data, 0xB030) == [b.shorts(index) for index in range(10)]
    line = []
    for index, header in enumerate(b.payloads(file.data, 0xB010)):
        (parent,) = struct.unpack("<H", header[-2:])
        line = [*(line[: line.index(parent) + 1] if parent != 0xFFFF else []), index]
    objects = file.world.objects
    assert (objects["hand"].parent.name, objects["arm"].parent.name) == ("arm", "base")
    assert objects["hand"].mesh is objects["foot"].mesh


def test_stored_points_are_the_pose_at_frame_0_for_readers_without_a_keyframer(saved):
    world = world_of(position=(1, 2, 3), rotation=(0, 0, 90), scale=2, pivot=(1, 0, 0))
    (points,) = b.payloads(saved(world).data, 0x4110)
    assert_allclose(np.frombuffer(points, "<f4", offset=2), world.triangles().ravel(), atol=1e-6)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (0, 1, 1), 1e-7])
def test_mirrored_and_shrunken_objects_keep_their_shape_and_a_plain_matrix(saved, scale):
    world = world_of(position=(100, 0, 0), path=TPath().key(0, scale=scale).key(10, scale=1))
    file = saved(world)
    assert b.payloads(file.data, 0x4160) == [b.floats(np.eye(4, 3))]
    assert all(file.world.objects[0].scale)
    for frame in (0, 10):
        same_faces(file.world.triangles(frame), world.triangles(frame))


@pytest.mark.parametrize("soup", [False, True])
def test_a_mesh_with_too_many_faces_or_points_is_split(saved, soup):
    mesh = primitives.plane(divisions=105 if soup else 182)
    if soup:
        count = mesh.faces.size
        mesh = Mesh(np.random.default_rng(0).random((count, 3)), np.arange(count).reshape(-1, 3))
    world = world_of(mesh, rotation=(0, 0, 30), path=TPath().key(0, visible=True).key(5, visible=False))
    copy = saved(world).world
    assert len(copy.objects) == 2
    same_faces(copy.triangles(), world.triangles())
    assert not len(copy.triangles(5))


@pytest.mark.parametrize("shape", [primitives.cube, primitives.cylinder, primitives.sphere, primitives.torus])
def test_hard_and_smooth_edges_are_kept(saved, shape):
    mesh = shape().replace(uvs=None)
    copy = saved(world_of(mesh)).world.objects[0].mesh.with_normals()
    assert_allclose(copy.normals[copy.faces], mesh.normals[mesh.faces], atol=0.03)


def test_a_surface_with_faces_wound_both_ways_stays_smooth(saved):
    sphere = primitives.sphere()
    faces = sphere.faces.copy()
    faces[::3] = faces[::3, ::-1]
    mesh = Mesh(sphere.points, faces).with_normals()
    copy, outward = saved(world_of(mesh)).world.objects[0].mesh, sphere.points[faces]
    outward[::3] *= -1
    assert_allclose(copy.normals[copy.faces], outward, atol=0.01)


def test_points_split_for_normals_are_joined_and_touching_patches_differ_in_bits(saved):
    file = saved(world_of(primitives.cube().replace(uvs=None)))
    assert b.payloads(file.data, 0x4110)[0][:2] == b.shorts(8)
    flags = np.frombuffer(b.payloads(file.data, 0x4120)[0], "<u2", 48, 2)[3::4]
    assert np.bitwise_count(flags).tolist() == [2] * 12  # no diagonal shows
    roof = Mesh(
        [(0, 0, 1), (0, 1, 1), (1, 0, 0), (0, 1, 1), (0, 0, 1), (-1, 0, 0)],
        [(0, 1, 2), (3, 4, 5)],
        np.repeat(np.eye(3)[:2], 3, 0),
    )
    one, other = np.frombuffer(b.payloads(saved(world_of(roof)).data, 0x4150)[0], "<u4")
    assert one and other and not one & other


def test_uvs_survive_at_seams(saved):
    mesh = primitives.sphere()
    copy = saved(world_of(mesh)).world.objects[0].mesh
    assert_array_equal(copy.uvs[copy.faces], mesh.uvs[mesh.faces])


def test_materials_come_first_and_each_is_one_run_of_faces(saved):
    mesh = TRIANGLE.replace(faces=[(0, 1, 2)] * 4, face_materials=[1, 0, 1, 0])
    file = saved(world_of(mesh, materials=[Material("red", name="a"), Material("blue", name="b")]))
    kinds = [kind for kind, _, _ in b.walk(file.data)]
    assert 0xAFFF not in kinds[kinds.index(0x4000) :]
    assert b.payloads(file.data, 0x4130) == [b"a\0" + b.shorts(2, 0, 1), b"b\0" + b.shorts(2, 2, 3)]
    assert b.payloads(file.data, 0xA020)[0] == b.chunk(0x0011, bytes([255, 0, 0]))
    assert len(b.payloads(file.data, 0x4150)[0]) == 16


def test_names_are_short_ascii_and_unique_in_any_case(saved):
    world = TWorld()
    for name in ("a very long name 1", "A VERY LONG NAME 2", "Tür", "立方体", "球体形", "$$$DUMMY", "a\0b"):
        world.add(TRIANGLE, name=name, material=Material(name=name * 3))
    file = saved(world)
    for kind, longest in ((0x4000, 10), (0xA000, 16)):
        names = file.names(kind)
        assert len({name.lower() for name in names}) == 7
        assert all(name.isascii() and len(name) <= longest for name in names)
    assert b"Tur" in file.names(0x4000) and "names (" in file.remarks
    assert len(file.world.triangles()) == 7


def test_objects_lights_and_cameras_come_back_under_their_own_names(saved):
    world, names = TWorld(), ["spar0", "spar1", "spar0.2", "spar0", "spar0", "a very long name", "立方体", "a\0b"]
    for name in names:
        world.add(TRIANGLE, name=name)
    world.add(name="EYE")
    world.lights.append(SpotLight((0, 0, 5), (1, 0, 0), name="Lampe über der Tür"))
    world.cameras["eye"] = TCamera((0, -5, 0), (1, 2, 3))
    copy = saved(world).world

    assert [obj.name for obj in copy.objects] == [*names, "EYE"]
    assert (copy.lights[0].name, copy.lights[0].target) == ("Lampe über der Tür", (1, 0, 0))
    assert copy.cameras["eye"].target == (1, 2, 3)


def test_a_material_comes_back(saved):
    fields = {"specular": 0.4, "shininess": 32, "opacity": 0.25, "two_sided": False, "mode": "gouraud", "name": "paint"}
    file = saved(world_of(material=Material((1, 0.2, 0), emissive=(0.5, 0.1, 0), **fields)))
    copy = file.world.objects[0].material
    assert {field: getattr(copy, field) for field in fields} == fields
    assert (copy.color, copy.emissive, file.remarks) == ((1, 0.2, 0), (0.5, 0.1, 0), "")


def test_textures_go_beside_the_file_under_short_names_with_their_tint_and_alpha(saved, tmp_path):
    texture = Texture(np.full((2, 2, 4), 200), name="a long name.tga", wrap="clamp")
    material = Material((1, 0.5, 0), texture=texture, opacity=0.5, environment=np.zeros((1, 1)), reflectivity=0.3)
    copy = saved(world_of(material=material)).world.objects[0].material
    assert all(re.fullmatch(r"\w{1,8}\.\w{3}", path.name) for path in tmp_path.iterdir())
    assert (copy.texture.pixels[0, 0].tolist(), copy.texture.wrap) == ([200, 100, 0, 100], "clamp")
    assert (copy.environment.size, copy.reflectivity, copy.opacity) == ((1, 1), 0.3, 1)


def test_lights_cameras_and_surroundings_come_back(saved):
    world = TWorld(ambient=0.5, background=Gradient("red", "blue", midpoint=0.25), frames=(0, 40))
    spot = SpotLight((1, 2, 3), (0, 1, 0), hotspot=10, falloff=20, intensity=2, fade=(1, 5), visible=False, name="s")
    world.lights += [spot, DirectionalLight((0, 0, -1))]
    world.cameras = {"side": TCamera((3, 4, 5), roll=20, fov=33), "top": TCamera((0, 0, 5))}
    copy = saved(world).world
    for field in ("name", "position", "target", "hotspot", "falloff", "intensity", "fade", "visible"):
        assert getattr(copy.lights[0], field) == getattr(spot, field)
    assert copy.lights[1].position == (0, 0, 1000)
    assert (copy.ambient, copy.background.top, copy.background.midpoint) == ((0.5,) * 3, (1, 0, 0), 0.25)
    for name, camera in world.cameras.items():
        assert_allclose(copy.cameras[name].project((1, 1, 1)), camera.project((1, 1, 1)), atol=1e-3)


def test_hidden_objects_and_parents_outside_the_world_are_kept(saved):
    world = world_of(parent=TCamera((3, 4, 5), parent=T3DObject(TRIANGLE, position=(1, 0, 0))), attributes=INVISIBLE)
    copy = saved(world).world
    assert not len(copy.triangles())
    same_faces(copy.triangles(hidden=True), world.triangles(hidden=True))


@pytest.mark.parametrize("in_points", [True, False])
def test_a_model_at_map_coordinates_is_recentred_without_losing_its_shape(saved, in_points):
    far, world = np.array([512345.678, 5123456.789, 100.0]), TWorld()
    mesh = TRIANGLE.replace(points=TRIANGLE.points / 7 + far * in_points)
    group = world.add(None, rotation=(0, 0, 30))
    world.add(mesh, parent=group, position=far * (not in_points))
    world.add(mesh, parent=group, position=far * (not in_points) + 0.3)
    file = saved(world)
    offset = np.array(re.search(r"add \((.*)\)", file.remarks)[1].split(","), float)
    same_faces(file.world.triangles(), world.triangles() - offset, 1e-6)


def test_a_stray_at_the_origin_does_not_cost_a_far_mesh_its_shape(saved):
    world = world_of(TRIANGLE.replace(points=TRIANGLE.points / 7 + (512345.678, 5123456.789, 0)))
    world.add(TRIANGLE)
    same_faces(saved(world).world.triangles(), world.triangles(), 1e-6)


def test_what_3ds_cannot_hold_is_counted(saved):
    world = world_of(TRIANGLE.replace(segments=[(0, 1), (1, 2)], colors=np.ones((3, 3))), mode="dots")
    world.unit = 0.001
    remarks = saved(world).remarks
    assert all(lost in remarks for lost in ("line segments (2)", "point colours (1)", "shading modes (1)", "unit (1)"))


@pytest.mark.parametrize("fields", [{"scale": 1e60}, {"path": TPath().key(0, scale=1).key(1e12, scale=2)}])
def test_numbers_too_large_are_refused_and_the_old_file_stays(tmp_path, fields):
    (path := tmp_path / "out.3ds").write_bytes(b"old")
    with pytest.raises(FormatError, match="3DS"):
        save(world_of(**fields), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("offset", [0, 7, -2.5])
@pytest.mark.parametrize("loop", ["hold", "repeat", "cycle", "ping_pong"])
@pytest.mark.parametrize("interpolation", ["spline", "linear", "step"])
def test_every_kind_of_path_plays_the_same_at_whole_frames(saved, interpolation, loop, offset):
    path = TPath(interpolation=interpolation, loop=loop)
    path.key(0, position=(0, 0, 0), rotation=(10, 0, 0), scale=1, visible=True, ease_from=0.5)
    path.key(6, position=(1, 5, 0), rotation=(10, 0, 400), visible=False, tension=0.5)
    path.key(20, position=(2, 0, 1), rotation=(50, 20, 420), scale=(1, 2, 3), visible=True)
    world = world_of(path=path, path_offset=offset)
    world.frames = 0, 70
    copy = saved(world).world
    for frame in range(0, 70, 3):
        assert_allclose(copy.triangles(frame, hidden=True), world.triangles(frame, hidden=True), atol=1e-4)
        assert len(copy.triangles(frame)) == len(world.triangles(frame))


def test_a_spline_that_3ds_can_hold_keeps_its_own_keys(saved):
    path = (
        TPath()
        .key(0, position=(0, 0, 0))
        .key(9, position=(1, 2, 3), bias=0.5, ease_to=0.25)
        .key(30, position=(0, 1, 0))
    )
    file = saved(world_of(path=path))
    ours, theirs = path.tracks["position"], file.world.objects[0].path.tracks["position"]
    assert all(np.array_equal(getattr(ours, field), getattr(theirs, field)) for field in ("frames", "values", "shapes"))
    assert not file.remarks


def test_whole_turns_are_written_in_short_steps_unless_they_are_too_fast(saved):
    slow = saved(world_of(path=TPath().key(0, rotation=(0, 0, 0)).key(500, rotation=(0, 0, 720))))
    track = slow.world.objects[0].path.tracks["rotation"]
    assert 5 < len(track.frames) < 20 and not track.turns.any()
    fast = world_of(path=TPath().key(0, rotation=(0, 0, 0)).key(2, rotation=(0, 0, 720)))
    assert_allclose(saved(fast).world.triangles(0.25), fast.triangles(0.25), atol=1e-5)
