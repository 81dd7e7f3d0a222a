import ezdxf
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import INVISIBLE, FormatError, Material, Mesh, TWorld, primitives
from support.exchange import HOSTILE_NAME, TRIANGLE, area, copied, face_colors, loaded, saved, world_with

FORMS = [
    {},
    {"binary": True},
    {"entity": "polyface"},
    {"entity": "polyface", "version": "R12", "binary": True},
    {"entity": "mesh", "version": "R2018"},
    {"version": "R12"},
    {"version": "R2000"},
]


@pytest.mark.parametrize("options", FORMS, ids=str)
def test_every_form_is_exact_and_passes_the_audit(tmp_path, options):
    world = TWorld()
    world.add(primitives.cube(), name="box", material=Material("red"), position=(500000.1, 6771163.3, 1e-7))
    world.add(TRIANGLE, name="ghost", attributes=INVISIBLE, scale=(-1, 1, 1))
    world.add(Mesh([(0, 0, 1e-9), (1 / 3, 2, 3)], segments=[(0, 1)]), name="wire", material=Material("blue"))
    copy = copied(world, path := tmp_path / "out.dxf", **options)

    assert_array_equal(copy.triangles(hidden=True), world.triangles(hidden=True))
    assert_array_equal(copy.segments(), world.segments())
    assert {obj.name: (obj.hidden, obj.material.color) for obj in copy.objects} == {
        "box": (False, (1, 0, 0)),
        "ghost": (True, (1, 1, 1)),
        "wire": (False, (0, 0, 1)),
    }
    drawing = ezdxf.readfile(path)
    handles = [int(entity.dxf.handle, 16) for entity in drawing.modelspace()]
    assert len(set(handles)) == len(handles) and max(handles) < int(drawing.header["$HANDSEED"], 16)
    kind = {"polyface": "POLYLINE", "mesh": "MESH"}.get(options.get("entity"), "3DFACE")
    assert {entity.dxftype() for entity in drawing.modelspace()} == {kind, "LINE"}
    audit = drawing.audit()
    assert not audit.errors and not audit.fixes


def test_each_face_has_a_true_colour_and_the_nearest_index(tmp_path):
    world = world_with(material=Material("#fe0201", opacity=0.4))
    path = tmp_path / "out.dxf"
    assert "colours" not in saved(world, path)

    (face,) = ezdxf.readfile(path).modelspace()
    assert (face.rgb, face.dxf.color, round(face.transparency, 2)) == ((254, 2, 1), 1, 0.6)
    remarks = saved(world, path, version="R2000")
    assert "exact colours (1)" in remarks and "opacity (1)" in remarks


def test_point_colours_and_textures_become_plain_colours(tmp_path):
    world = world_with(TRIANGLE.replace(colors=np.eye(3) * 0.6))
    world.add(TRIANGLE, material=Material(texture=np.array([[(0, 0, 0), (204, 102, 0)]], np.uint8)))

    assert_allclose(face_colors(copied(world, tmp_path / "out.dxf")), [(0.2, 0.2, 0.2), (0.4, 0.2, 0)])


def test_a_large_mesh_is_split_into_polyfaces_that_16_bits_can_index(tmp_path, monkeypatch):
    monkeypatch.setattr("engine3d_formats.dot_dxf.bulk_writing._MOST_IN_POLYFACE", 100)
    world = world_with(primitives.sphere())
    copy = copied(world, path := tmp_path / "out.dxf", entity="polyface")

    assert max(max(each.dxf.m_count, each.dxf.n_count) for each in ezdxf.readfile(path).modelspace()) <= 100
    assert area(copy) == pytest.approx(area(world))


@pytest.mark.parametrize("options", FORMS, ids=str)
def test_names_stay_text_and_apart(tmp_path, options):
    world, names = (
        TWorld(),
        [HOSTILE_NAME, "a/b", "a:b", "Wall", "WALL", "x" * 300, "x" * 301, "0", "Defpoints", "🙂壁"],
    )
    for name in names:
        world.add(TRIANGLE, name=name)
    remarks = saved(world, path := tmp_path / "out.dxf", **options)
    copy, _ = loaded(path)

    assert len(copy.objects) == len(copy.triangles()) == len(names)
    assert all(name.isprintable() for name in copy.objects.names())
    assert options.get("version") == "R12" or copy.objects[-1].name.endswith("壁")
    assert "layer names" in remarks and not ezdxf.readfile(path).audit().errors


def test_objects_of_one_name_share_a_layer_unless_one_is_hidden(tmp_path):
    world = world_with(name="bolts")
    world.add(TRIANGLE, name="bolts", position=(5, 0, 0))
    world.add(TRIANGLE, name="bolts", attributes=INVISIBLE)

    copy = copied(world, tmp_path / "out.dxf")
    assert [(len(obj.mesh.faces), obj.hidden) for obj in copy.objects] == [(2, False), (1, True)]


@pytest.mark.parametrize(("unit", "kept"), [(None, None), (0.0254, 0.0254), (0.123, None)])
def test_a_unit_is_kept_if_dxf_has_a_code_for_it(tmp_path, unit, kept):
    world = world_with()
    world.unit = unit

    remarks = saved(world, path := tmp_path / "out.dxf")

    assert ("unit" in remarks) == (unit != kept)
    assert loaded(path)[0].unit == kept


def test_bad_options_are_named_and_leave_no_file(tmp_path):
    with pytest.raises(ValueError, match="entity must be '3dface' or"):
        saved(world_with(), tmp_path / "out.dxf", entity="solid")
    with pytest.raises(FormatError, match="MESH needs version R2010"):
        saved(world_with(), tmp_path / "out.dxf", entity="mesh", version="R12")

    assert not list(tmp_path.iterdir())
