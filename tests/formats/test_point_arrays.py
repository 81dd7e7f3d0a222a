"""Alphas, second UVs, tangents and sizes, in the formats that are not glTF."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from engine3d import Material, Mesh, Texture
from engine3d.scene.mesh import POINT_ARRAYS
from engine3d_formats.pieces import FILLERS, pieces_of
from support.exchange import TRIANGLE, copied, loaded, saved, world_with

PLY = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
property uchar alpha
element face 2
property list uchar int vertex_indices
property uchar alpha
end_header
0 0 0 {}
1 0 0 {}
0 1 0 {}
3 0 1 2 {}
3 2 1 0 {}
"""
OFF = "COFF\n3 2 0\n0 0 0 1 1 1 1\n1 0 0 1 1 1 0.2\n0 1 0 1 1 1 0\n3 0 1 2 {}\n3 2 1 0\n"


def test_every_array_of_a_mesh_has_a_filler():
    assert tuple(FILLERS) == POINT_ARRAYS


@pytest.mark.parametrize(
    ("suffix", "text", "opacity", "alphas"),
    [
        ("ply", PLY.format(255, 51, 0, 255, 255), 1, [(1, 0.2, 0), (0, 0.2, 1)]),
        ("ply", PLY.format(255, 51, 0, 255, 51), 1, [(1, 0.2, 0), (0, 0.04, 0.2)]),
        ("ply", PLY.format(51, 51, 51, 0, 0), 0.2, None),
        ("off", OFF.format(""), 1, [(1, 0.2, 0), (0, 0.2, 1)]),
        ("off", OFF.format("1 0 0 0.5"), 1, [(0.5, 0.5, 0.5), (1, 1, 1)]),
    ],
)
def test_alphas_that_differ_stay_on_their_corners(tmp_path, suffix, text, opacity, alphas):
    world, remarks = loaded(tmp_path / f"a.{suffix}", text)
    (obj,) = world.objects

    assert (obj.material.opacity, obj.mesh.alphas is None, remarks) == (opacity, alphas is None, "")
    if alphas:
        assert_allclose(obj.mesh.alphas[obj.mesh.faces], alphas, atol=1e-6)


def test_trimesh_finds_the_alphas_in_our_ply(tmp_path):
    remarks = saved(world_with(TRIANGLE.replace(uvs=None, alphas=[0, 0.2, 1])), path := tmp_path / "a.ply")

    assert trimesh.load_mesh(path, process=False).visual.vertex_colors[:, 3].tolist() == [0, 51, 255]
    assert not remarks


@pytest.mark.parametrize("suffix", ["obj", "ply"])
def test_a_textures_set_and_transform_go_into_the_one_set_of_uvs(tmp_path, suffix):
    texture = Texture(np.eye(2), uv_set=1, scale=(2, 3), rotation=90, offset=(0.5, 0))
    world = world_with(TRIANGLE.replace(second_uvs=[(0, 0), (1, 0), (0, 1)]), material=Material(texture=texture))
    (obj,) = copied(world, tmp_path / f"a.{suffix}").objects

    assert not obj.material.texture.is_transformed
    assert_allclose(obj.mesh.uvs[obj.mesh.faces[0]], [(0.5, 0), (0.5, 2), (-2.5, 0)], atol=1e-6)


def test_a_mirror_turns_tangents_and_changes_their_hand():
    (piece,) = pieces_of(TRIANGLE.replace(tangents=[(1, 0, 0, 1)] * 3))

    assert piece.moved(np.diag([-2.0, 1, 1, 1])).tangents.tolist() == [[-1, 0, 0, -1]] * 3


def test_ply_holds_a_clouds_sizes_as_radii_in_the_world(tmp_path):
    world = world_with(Mesh(np.eye(3), sizes=[0, 1, 3]))
    world.objects[0].scale = 4

    assert not saved(world, path := tmp_path / "a.ply")
    assert trimesh.load(path).metadata["_ply_raw"]["vertex"]["data"]["radius"].tolist() == [0, 2, 6]
    assert copied(world, path).objects[0].mesh.sizes.tolist() == [0, 4, 12]


@pytest.mark.parametrize("suffix", ["ply", "obj", "glb"])
def test_sizes_that_a_format_cannot_hold_are_counted(tmp_path, suffix):
    world = world_with(Mesh(np.eye(3), sizes=[1, 2, 3]))
    world.objects[0].material = Material(point_size=2)
    remarks = saved(world, tmp_path / f"a.{suffix}")

    assert "sizes of single points (1)" in remarks
    assert "point sizes (1)" in remarks


def test_3dt_keeps_sizes_and_their_unit(tmp_path):
    world = world_with(Mesh(np.eye(3), sizes=[1, 2, 3]))
    world.objects[0].material = Material(point_size=0.1, point_unit="world")
    (obj,) = copied(world, tmp_path / "a.3dt").objects

    assert (obj.mesh.sizes.tolist(), obj.material.point_size, obj.material.point_unit) == ([1, 2, 3], 0.1, "world")
