import numpy as np
import pytest

from engine3d import Edges, Material, TWorld, primitives
from engine3d_formats import Report, load, save
from engine3d_formats.polygons import diagonals, hidden_edges, triangulate


def shown(triangles, hidden):
    edges = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1)
    return sorted(map(tuple, edges[~hidden].tolist()))


@pytest.mark.parametrize("start", range(8))
def test_only_the_sides_of_polygons_show_unless_they_are_marked(start):
    u_shape = np.roll([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], start, axis=0)
    flat = np.concatenate([[(0, 0), (1, 0), (0, 1)], u_shape, [(0, 0), (1, 0), (1, 1), (0, 1)]])
    sizes = np.array([3, 0, 8, 4])
    triangles, _ = triangulate(np.pad(flat, ((0, 0), (0, 1))).astype(float), sizes)
    sides = [(at, at + 1) for at in range(15)]
    sides[2], sides[10], sides[14] = (2, 0), (10, 3), (14, 11)

    assert shown(triangles, hidden_edges(triangles, sizes)) == sides
    assert shown(triangles, hidden_edges(triangles, sizes, np.arange(15) % 2 == 0)) == sides[1::2]


def test_quads_of_any_shape_have_just_their_diagonals_hidden():
    corners, sizes = np.random.default_rng(0).normal(size=(400, 3)), np.full(100, 4)
    triangles, _ = triangulate(corners, sizes)
    assert shown(triangles, diagonals(triangles, sizes)) == [(at, at - at % 4 + (at + 1) % 4) for at in range(400)]


BENT = [(0, 0, 0), (2, 0, 0), (2, 2, 3), (0, 2, 0), (-2, 1, 0)]
ROWS = "".join(f"{x} {y} {z}\n" for x, y, z in BENT)
FILES = {
    "obj": "".join(f"v {row}\n" for row in ROWS.splitlines()) + "f 1 2 99\ng a\nf 1 4 5\nf 1 2 3 4\nl 1 3\n",
    "off": f"OFF\n5 3 0\n{ROWS}3 0 1 99\n3 0 3 4\n4 0 1 2 3 255 0 0\n",
    "ply": "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n"
    f"element face 3\nproperty list uchar int vertex_indices\nend_header\n{ROWS}3 0 1 99\n3 0 3 4\n4 0 1 2 3\n",
    "dae": f"""<COLLADA><library_geometries><geometry id="g"><mesh>
    <source id="s"><float_array>{ROWS}</float_array></source>
    <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
    <polylist><input semantic="VERTEX" source="#v"/><vcount>3 3 4</vcount><p>0 1 99 0 3 4 0 1 2 3</p></polylist>
    </mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="w">
    <node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#w"/></scene></COLLADA>""",
}


def hidden_ends(world):
    """Return the ends of the hidden edges, in the world."""
    found = []
    for _, mesh, matrix in world.placed(0):
        if mesh.hidden_edges is not None:
            ends = np.stack([mesh.faces, np.roll(mesh.faces, -1, axis=1)], axis=-1)[mesh.hidden_edges]
            found += (mesh.points[ends] @ matrix[:3, :3].T + matrix[:3, 3]).round(4).tolist()
    return sorted(map(sorted, found))


@pytest.mark.parametrize("suffix", FILES)
def test_a_bent_quad_loads_with_its_diagonal_hidden(suffix, tmp_path):
    (file := tmp_path / f"quad.{suffix}").write_text(FILES[suffix])
    assert hidden_ends(load(file, up="z", report=Report(file))) == [[[0, 0, 0], [2, 2, 3]]] * 2


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1)])
@pytest.mark.parametrize(
    ("suffix", "options"), [("3dt", {}), ("3ds", {}), ("dxf", {}), ("dxf", {"entity": "polyface"})]
)
def test_hidden_edges_come_back_from_a_file(suffix, options, scale, tmp_path):
    random, world, file = np.random.default_rng(0), TWorld(), tmp_path / f"cube.{suffix}"
    cube = primitives.cube().replace(
        hidden_edges=random.random((12, 3)) < 0.4, face_materials=random.integers(0, 2, 12)
    )
    world.add(cube, materials=[Material("red"), Material("blue")], scale=scale)
    save(world, file, report=Report(file), **options)
    assert hidden_ends(load(file, report=Report(file))) == hidden_ends(world)


@pytest.mark.parametrize("hidden", [True, False])
def test_a_3ds_mesh_that_shows_no_edge_or_all_hides_none(hidden, tmp_path):
    (world := TWorld()).add(primitives.cube().replace(hidden_edges=np.full((12, 3), hidden)))
    save(world, file := tmp_path / "cube.3ds", report=Report(file))
    assert load(file).objects[0].mesh.hidden_edges is None


def test_3dt_keeps_the_style_of_edges_and_other_formats_say_that_they_do_not(tmp_path):
    world, styles = TWorld(edges=Edges("ink", angle=10)), [None, Edges(width=0), Edges("white", width=3), Edges()]
    for style in styles:
        world.add(primitives.cube(), edges=style)
    save(world, tmp_path / "out.3dt")
    copy = load(tmp_path / "out.3dt")
    assert (copy.edges, [obj.edges for obj in copy.objects]) == (world.edges, styles)
    save(world, tmp_path / "out.glb", report=(report := Report(tmp_path / "out.glb")))
    assert "edges over shading" in " ".join(report.lines())
