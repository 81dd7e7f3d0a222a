import numpy as np
import pytest
from ezdxf.xclip import XClip
from numpy.testing import assert_allclose

from support.drawings import fill, square
from support.exchange import area, length

ELL = [(1, 1), (9, 1), (9, 4), (4, 4), (4, 9), (1, 9)]


@pytest.fixture
def tile(sheet):
    sheet.doc.header["$XCLIPFRAME"] = 0
    return sheet.doc.blocks.new("tile")


def clipped(space, name, outline, place=(0, 0), **fields):
    clip = XClip(space.add_blockref(name, place, fields))
    clip.set_block_clipping_path(outline)
    return clip


@pytest.mark.parametrize("inverted", [False, True])
def test_faces_and_lines_are_cut_at_a_concave_boundary(sheet, tile, inverted):
    fill(tile, square(0, 10)), tile.add_line((0, 6), (10, 6))
    clip = clipped(sheet.space, "tile", ELL, (5e5, 5e6, 7), rotation=33, xscale=-2, yscale=2, extrusion=(1, 2, 2))
    if inverted:
        clip.invert_clipping_path(ignore_acad_compatibility=True)
    world = sheet.read()

    assert area(world) / 4 == pytest.approx(100 - 39 if inverted else 39)
    assert length(world) / 2 == pytest.approx(7 if inverted else 3)
    assert not sheet.remarks


def test_walls_and_dots_are_clipped_at_any_height(sheet, tile):
    tile.add_3dface([(0, 2, 0), (10, 2, 0), (10, 2, 3), (0, 2, 3)])
    tile.add_point((2, 2, 50)), tile.add_point((8, 8, 0))
    clipped(sheet.space, "tile", ELL)
    world = sheet.read()

    assert area(world) == pytest.approx(8 * 3)
    assert_allclose(world.bounds(), [(1, 2, 0), (9, 2, 50)])


def test_a_boundary_clips_the_blocks_within_as_well_as_their_own(sheet, tile):
    fill(tile, square(0, 10))
    pair = sheet.doc.blocks.new("pair")
    clipped(pair, "tile", [(0, 0), (10, 5)], (10, 0), rotation=90)  # what is left is 5 to 10 across, and 0 to 10 up
    pair.add_blockref("tile", (100, 0))
    clipped(sheet.space, "pair", [(7, -5), (50, 4)])
    world = sheet.read()

    assert area(world) == pytest.approx(3 * 4)
    assert_allclose(world.bounds(), [(7, 0, 0), (10, 4, 0)], atol=1e-9)


def test_other_inserts_of_the_block_stay_whole_and_shared(sheet, tile):
    fill(tile, square(0, 10))
    clipped(sheet.space, "tile", ELL)
    clipped(sheet.space, "tile", square(-1, 11))
    clipped(sheet.space, "tile", ELL).disable_clipping()
    world = sheet.read()

    assert area(world) == pytest.approx(239)
    assert len({obj.mesh for obj in world.objects if obj.mesh}) == 2


def test_the_boundary_is_drawn_if_the_drawing_shows_them(sheet, tile):
    sheet.doc.header["$XCLIPFRAME"] = 1
    fill(tile, square(0, 10))
    clipped(sheet.space, "tile", ELL, xscale=2, yscale=2)

    assert length(sheet.read()) == pytest.approx(64)


def test_without_annotations_a_block_is_whole_and_its_clipping_counted(sheet, tile):
    tile.add_line((0, 6), (10, 6))
    clipped(sheet.space, "tile", ELL)

    assert length(sheet.read(annotations=False)) == 10
    assert "clipping of INSERT (1)" in sheet.remarks


@pytest.mark.parametrize("seed", range(5))
def test_what_is_inside_and_what_is_outside_make_the_whole(sheet, tile, seed):
    random = np.random.default_rng(seed)
    for corners in random.integers(0, 9, (30, 3, 3)).tolist():  # whole numbers, so that corners meet the boundary
        tile.add_3dface(corners), tile.add_line(*corners[:2])
    clip = clipped(sheet.space, "tile", [(1, 1), (7, 2), (4, 4), (8, 7), (2, 8)])
    whole, inside = sheet.read(annotations=False), sheet.read()
    clip.invert_clipping_path(ignore_acad_compatibility=True)
    outside = sheet.read()

    for measure in area, length:
        assert 0.2 * measure(whole) < measure(inside) < 0.8 * measure(whole)
        assert measure(inside) + measure(outside) == pytest.approx(measure(whole))


def test_an_inverted_rectangle_may_be_given_by_two_corners(sheet, tile):
    fill(tile, square(0, 10))
    clip = clipped(sheet.space, "tile", square(2, 5))
    clip._set_inverted_clipping_path([(2, 2), (5, 5)], square(-1, 11))
    clip.get_spatial_filter().set_boundary_vertices(square(-1, 11))

    assert area(sheet.read()) == pytest.approx(100 - 9)


def test_front_and_back_planes_are_counted(sheet, tile):
    fill(tile, square(0, 10))
    clipped(sheet.space, "tile", ELL).get_spatial_filter().dxf.has_back_clipping_plane = 1

    assert area(sheet.read()) < 100
    assert "front and back clipping planes of INSERT (1)" in sheet.remarks


def test_clipping_is_held_by_the_limit_on_memory(sheet, tile, monkeypatch):
    monkeypatch.setattr("engine3d_formats.dot_dxf.budget._PER_CUT", 4e9 / 500)
    fill(tile, square(0, 10))
    for _ in range(2):
        clipped(sheet.space, "tile", [(2 * np.cos(turn), 2 * np.sin(turn)) for turn in np.arange(200) * np.pi / 100])

    assert area(sheet.read()) == pytest.approx(np.pi + 100, rel=1e-4)
    assert "clipping too much for the limit on memory (drawn whole) (1)" in sheet.remarks
