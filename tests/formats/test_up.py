"""`load(up=...)` says which axis is up in a file."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Axes, Label, Mesh, TCamera, TPath, TWorld, from_trimesh, load, primitives, save, to_trimesh
from engine3d_formats.frames import UP_AXES, Z_UP_FROM
from support.every_feature import world_with_every_feature
from support.every_rig_feature import world_with_every_rig_feature

CORNERS = np.array([(1, 2, 3), (4, 6, 5), (9, 7, 8.0)])
pytestmark = pytest.mark.filterwarnings("ignore::engine3d.FormatWarning")


def along(up):
    return np.eye(3)["xyz".index(up[-1])] * (-1 if up[0] == "-" else 1)


@pytest.mark.parametrize("suffix", ["obj", "ply", "stl", "off", "glb"])
@pytest.mark.parametrize("up", UP_AXES)
def test_the_named_axis_becomes_the_height_and_nothing_is_mirrored(tmp_path, suffix, up):
    trimesh.Trimesh(CORNERS, [(0, 1, 2)]).export(file := tmp_path / f"face.{suffix}")
    world = load(file, up=up)
    (face,), (mesh,) = world.triangles(), [obj.mesh for obj in world.objects if obj.mesh]

    assert_array_equal(face[:, 2], CORNERS @ along(up))
    assert np.linalg.det(face) == pytest.approx(np.linalg.det(CORNERS))
    assert_array_equal(mesh.points[mesh.faces[0]], CORNERS if up == "z" else face)


@pytest.mark.parametrize("declared", ["X_UP", "Y_UP", "Z_UP"])
def test_up_overrules_what_collada_declares(tmp_path, declared):
    (file := tmp_path / "face.dae").write_text(
        f"""<COLLADA><asset><up_axis>{declared}</up_axis></asset><library_geometries><geometry id="g"><mesh>
        <source id="s"><float_array id="a" count="9">1 2 3 4 6 5 9 7 8</float_array>
        <technique_common><accessor source="#a" count="3" stride="3"/></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
        <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
        </mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="all">
        <node><translate>10 20 30</translate><instance_geometry url="#g"/></node>
        </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#all"/></scene></COLLADA>"""
    )
    assert_allclose(load(file, up="z").triangles()[0], np.add(CORNERS, (10, 20, 30)))


def flight():
    """A camera that flies round a spinning box, with another box hanging before it."""
    world, path = TWorld(), TPath().key(0, position=(9, 1, 2), roll=10).key(12, position=(-2, 8, 5), roll=-30)
    spin = TPath().key(0, rotation=(0, 0, 0), scale=(1, 2, 3)).key(12, rotation=(20, 50, 400), scale=(3, 1, 2))
    box = world.add(primitives.cube(), path=spin, pivot=(0.1, 0.2, 0.3))
    world.cameras["eye"] = eye = TCamera(path=path, path_offset=2, target_parent=box)
    world.cameras["fixed"] = TCamera(matrix=np.eye(4), parent=box)
    world.add(primitives.cube((1, 2, 3)), parent=eye, position=(1, 2, -9), rotation=(10, 20, 30))
    return world


@pytest.mark.parametrize("make", [flight, world_with_every_feature, world_with_every_rig_feature])
@pytest.mark.parametrize("up", ["x", "y", "-z"])
def test_motion_rigs_lights_and_cameras_turn_with_the_points(tmp_path, make, up):
    save(plain := make(), file := tmp_path / "all.3dt")
    turned, turn = load(file, up=up), Z_UP_FROM[up]
    assert turned.playing == plain.playing
    for clip in [None, *plain.clips]:
        if clip:
            plain.play(clip), turned.play(clip)
        first, last = map(int, plain.frame_range())
        for frame in (first, (first + last) // 2, last):
            for (_, ours, here), (_, theirs, there) in zip(turned.placed(frame), plain.placed(frame), strict=True):
                expected = trimesh.transform_points(theirs.points, turn @ there)
                assert_allclose(trimesh.transform_points(ours.points, here), expected, atol=1e-5)
            for name, camera in plain.cameras.items():
                assert_allclose(turned.cameras[name].world_matrix(frame), turn @ camera.world_matrix(frame), atol=1e-7)
            for ours, theirs in zip(turned.lights, plain.lights, strict=True):
                for field in {"position", "target", "direction"} & theirs._fields.keys():
                    expected = turn[:3, :3] @ getattr(theirs.at(frame), field)
                    assert_allclose(getattr(ours.at(frame), field), expected, atol=1e-9)


def test_normals_and_tangents_turn_and_instances_stay_shared(tmp_path):
    world, mesh = TWorld(), Mesh(CORNERS, [(0, 1, 2)], [(0, 1, 0)] * 3, tangents=[(0, 0, 1, -1)] * 3)
    world.add(mesh), world.add(mesh)
    save(world, tmp_path / "two.3dt")
    first, second = load(tmp_path / "two.3dt", up="+Y").objects
    assert first.mesh is second.mesh
    assert (first.mesh.normals[0].tolist(), first.mesh.tangents[0].tolist()) == ([0, 0, 1], [0, -1, 0, -1])


@pytest.mark.parametrize("up", UP_AXES)
def test_trimesh_objects_take_the_same_axes(up):
    world = from_trimesh(trimesh.Trimesh(CORNERS, [(0, 1, 2)]), up=up)
    assert_allclose(world.triangles()[0, :, 2], CORNERS @ along(up))
    assert_allclose(to_trimesh(world, up=up).to_mesh().triangles[0], CORNERS)


def test_an_unknown_axis_is_refused():
    with pytest.raises(ValueError, match="up must be 'x' or 'y'"):
        load("any.obj", up="north")


@pytest.mark.parametrize("up", UP_AXES)
def test_axes_turn_with_what_they_measure_and_keep_their_numbers(tmp_path, up):
    world = TWorld()
    plot = world.add(Mesh(CORNERS, [(0, 1, 2)]), scale=(1, 2, 3), rotation=(10, 20, 30))
    axes = world.add(Axes(CORNERS, parent=plot, name="axes"))
    world.add(Label("peak", parent=axes, position=CORNERS[2], name="peak"))
    save(world, tmp_path / "plot.3dt")
    turned = load(tmp_path / "plot.3dt", up=up)

    (face,), axes_now = turned.triangles(), turned.find("axes")
    assert axes_now.box == axes.box
    assert_allclose(np.column_stack([CORNERS, np.ones(3)]) @ axes_now.world_matrix()[:3].T, face, atol=1e-9)
    assert_allclose(turned.find("peak").world_matrix()[:3, 3], face[2], atol=1e-9)
