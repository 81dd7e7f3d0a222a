import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError
from engine3d_formats import Limits
from support.drawings import CORNERS, bare_dxf
from support.exchange import area_vectors, face_colors, loaded

RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)


def test_an_insert_takes_off_the_base_point_then_scales_turns_and_moves(sheet):
    sheet.block("part", base=(1, 0, 0))
    sheet.space.add_blockref("PART", (10, 0, 0), {"xscale": 2, "rotation": 90})

    assert_allclose(sheet.read().triangles(), [[(10, -2, 0), (10, 0, 0), (9, -2, 0)]], atol=1e-12)


def test_an_insert_lies_in_its_own_plane(sheet):
    sheet.block("part")
    sheet.space.add_blockref("part", (3, 0, 1), {"extrusion": (0, 0, -1)})

    assert_allclose(sheet.read().triangles(), [[(-3, 0, -1), (-4, 0, -1), (-3, 1, -1)]], atol=1e-12)


def test_inserts_share_one_mesh_and_a_mirrored_one_still_faces_up(sheet):
    sheet.block("part")
    sheet.space.add_blockref("part", (0, 0, 0))
    sheet.space.add_blockref("part", (0, 0, 0), {"xscale": -1})
    world = sheet.read()

    assert len({mesh for _, mesh, _ in world.placed()}) == 1
    assert_allclose(world.bounds(), [(-1, 0, 0), (1, 1, 0)])
    assert_allclose(area_vectors(world), [(0, 0, 0.5)] * 2)


def test_a_turned_block_inside_a_stretched_one_is_sheared(sheet):
    sheet.block("inner")
    sheet.doc.blocks.new("outer").add_blockref("inner", (0, 0, 0), {"rotation": 45})
    sheet.space.add_blockref("outer", (0, 0, 0), {"xscale": 3})

    assert_allclose(sheet.read().triangles()[0], np.array([(0, 0, 0), (3, 1, 0), (-3, 1, 0)]) * 0.5**0.5, atol=1e-12)


def test_the_grid_of_an_insert_is_turned_but_not_scaled(sheet):
    sheet.block("part")
    sheet.space.add_blockref("part", (0, 0, 0), {"rotation": 90, "xscale": 5}).grid((2, 3), (10, 20))

    origins = sheet.read().triangles()[:, 0, :2].round(9).tolist()
    assert sorted(origins) == [[x, y] for x in (-10, 0) for y in (0, 20, 40)]


def test_an_undefined_block_is_counted(sheet):
    sheet.space.add_3dface(CORNERS)
    sheet.space.add_blockref("nowhere", (0, 0, 0))
    sheet.read()

    assert "INSERT of an undefined block (1)" in sheet.remarks


def chain(sheet, depth, copies=1):
    sheet.block("level0")
    for level in range(1, depth):
        block = sheet.doc.blocks.new(f"level{level}")
        for _ in range(copies):
            block.add_blockref(f"level{level - 1}", (1, 0, 0))
    sheet.space.add_blockref(f"level{depth - 1}", (1, 0, 0))


def test_blocks_that_contain_each_other_are_refused(sheet):
    chain(sheet, 3)
    sheet.doc.blocks["level0"].add_blockref("level2", (0, 0, 0))

    with pytest.raises(FormatError, match="block 'level2': contains itself"):
        sheet.read()


def test_blocks_that_multiply_without_end_are_refused_before_they_are_expanded(sheet):
    chain(sheet, 60, copies=2)

    with pytest.raises(FormatError, match=r"objects would be .* limit of 1,000,000"):
        sheet.read()


def test_a_huge_grid_is_refused_unless_its_block_is_empty(sheet):
    sheet.space.add_3dface(CORNERS)
    block = sheet.doc.blocks.new("cell")
    sheet.space.add_blockref("cell", (0, 0, 0)).grid((30000, 30000), (1, 1))
    assert len(sheet.read().objects) == 1

    block.add_line((0, 0), (1, 1))
    with pytest.raises(FormatError, match="objects would be"):
        sheet.read()


def test_instances_count_against_the_limit_on_primitives(sheet):
    chain(sheet, 5, copies=2)

    assert len(sheet.read(limits=Limits(primitives=16)).triangles()) == 16
    with pytest.raises(FormatError, match="primitives would be 16"):
        sheet.read(limits=Limits(primitives=15))


def test_the_limit_on_nesting_can_be_raised_past_pythons_stack(sheet):
    chain(sheet, 1100)
    with pytest.raises(FormatError, match="nesting would be 1,001"):
        sheet.read()

    assert_array_equal(loaded(sheet.path, limits=Limits(nesting=1100))[0].bounds()[0], (1100, 0, 0))


def test_true_colour_beats_the_index_which_beats_the_layer(sheet):
    sheet.doc.layers.add("Walls", color=3)
    sheet.doc.layers.add("Glass", color=3, true_color=0x336699, transparency=0.6)
    for looks in [{"color": 1, "true_color": 0x0000FF}, {"color": 1}, {"color": 256}, {}, {"color": 0}]:
        sheet.space.add_3dface(CORNERS, {"layer": "WALLS"} | looks)
    sheet.space.add_3dface(CORNERS, {"layer": "undefined", "transparency": 0x02000033})
    sheet.space.add_3dface(CORNERS, {"layer": "Glass"})
    world = sheet.read()

    assert world.objects.names() == ["Walls", "undefined", "Glass"]
    assert_allclose(face_colors(world), [BLUE, RED, GREEN, GREEN, WHITE, WHITE, (0.2, 0.4, 0.6)])
    assert [obj.material.opacity for obj in world.objects] == [1, 0.2, 0.4]


def test_by_block_and_layer_0_pass_through_every_level(sheet):
    sheet.doc.layers.add("green", color=3), sheet.doc.layers.add("blue", color=5)
    inner = sheet.block("inner", color=0)
    inner.add_3dface(CORNERS)
    inner.add_3dface(CORNERS, {"layer": "blue"})
    sheet.doc.blocks.new("outer").add_blockref("inner", (0, 0, 0), {"color": 0})
    sheet.space.add_blockref("outer", (0, 0, 0), {"layer": "green", "color": 1})
    sheet.space.add_blockref("outer", (0, 0, 0), {"layer": "blue"})
    world = sheet.read()

    assert_array_equal(face_colors(world), [RED, GREEN, BLUE, BLUE, BLUE, BLUE])
    assert [obj.name for obj, _, _ in world.placed()] == ["green", "blue", "blue", "blue"]


def test_layers_that_are_off_or_frozen_and_invisible_entities_load_hidden(sheet):
    sheet.doc.layers.add("off", color=1).off(), sheet.doc.layers.add("frozen").freeze()
    for looks in [{"layer": "off"}, {"layer": "frozen"}, {"invisible": 1}, {}]:
        sheet.space.add_3dface(CORNERS, looks)
    world = sheet.read()

    assert [obj.hidden for obj in world.objects] == [True, True, True, False]
    assert world.objects["off"].material.color == RED


@pytest.mark.parametrize(("state", "shown"), [("off", ["own"]), ("freeze", [])])
def test_a_frozen_insert_hides_its_block_and_one_that_is_off_only_layer_0(sheet, state, shown):
    getattr(sheet.doc.layers.add("outer"), state)()
    sheet.block("part").add_3dface(CORNERS, {"layer": "own"})
    sheet.space.add_blockref("part", (0, 0, 0), {"layer": "outer"})
    world = sheet.read()

    assert [obj.name for obj, _, _ in world.placed()] == shown
    assert len(world.triangles(hidden=True)) == 2


def test_more_colours_than_one_mesh_can_hold_go_into_several(tmp_path, monkeypatch):
    monkeypatch.setattr("engine3d_formats.dot_dxf.parts._MOST_SLOTS", 2)
    faces = [f"0 3DFACE 420 {blue} 10 0 20 0 11 1 21 0 12 0 22 1" for blue in range(5)]
    world, _ = loaded(tmp_path / "a.dxf", bare_dxf(*faces))

    assert len(world.objects) == 3
    assert_allclose(face_colors(world)[:, 2] * 255, range(5))
