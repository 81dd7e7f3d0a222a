import numpy as np
import pytest
from ezdxf.colors import aci2rgb

from engine3d import TCamera
from support.drawings import fill, square

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
ABOVE, SLANTED, BELOW = (0, 0, 40), (17, -23, 14), (-9, 12, -30)


def colors_at(world, *places, eye=ABOVE):
    world.background = "white"
    camera = TCamera(np.add(eye, (5, 5, 0)), (5, 5, 0), size=(240, 240), fov=30)
    picture = camera.render(world).color
    pixels = camera.project([(*place, 0) for place in places])[:, :2]
    return [tuple(picture[int(y), int(x), :3]) for x, y in pixels]


@pytest.mark.parametrize("eye", [ABOVE, SLANTED, BELOW])
def test_what_comes_later_is_on_top_whatever_its_size_or_layer(sheet, eye):
    fill(sheet.space, square(4, 6), 1, layer="a")
    sheet.space.add_line((0, 3), (10, 3), {"color": 1, "lineweight": 100})
    fill(sheet.space, square(2, 10), 3, layer="b")
    fill(sheet.space, square(7, 9), 1, layer="a")
    sheet.space.add_line((8, 0), (8, 7), {"color": 5, "lineweight": 100})

    assert colors_at(sheet.read(), (5, 5), (5, 3), (1, 3), (8, 8), (8, 5), eye=eye) == [GREEN, GREEN, RED, RED, BLUE]


def test_a_table_reorders_entities(sheet):
    first, second = fill(sheet.space, square(0, 6), 1), fill(sheet.space, square(4, 10), 5)
    sheet.space.set_redraw_order({first.dxf.handle: second.dxf.handle, second.dxf.handle: first.dxf.handle})

    assert colors_at(sheet.read(), (5, 5)) == [RED]


@pytest.mark.parametrize(("colors", "seen"), [((1, 5), BLUE), ((5, 1), RED)])
def test_of_two_lines_in_one_place_the_later_shows(sheet, colors, seen):
    sheet.space.add_line((4, 5), (6, 5), {"color": colors[0], "layer": "a", "lineweight": 100})
    sheet.space.add_line((0, 5), (10, 5), {"color": colors[1], "layer": "b", "lineweight": 100})

    assert colors_at(sheet.read(), (5, 5)) == [seen]


def test_a_wipeout_in_a_block_hides_what_was_drawn_before_the_insert(sheet):
    tag = sheet.doc.blocks.new("tag")
    tag.add_wipeout([(-2, -2), (2, 2)])
    tag.add_line((-2, 1), (2, 1), {"color": 5, "lineweight": 100})
    fill(sheet.space, square(0, 10), 3)
    sheet.space.add_line((0, 5), (10, 5), {"color": 1, "lineweight": 100})
    sheet.space.add_blockref("tag", (5, 5))
    sheet.space.add_line((0, 4), (10, 4), {"color": 1, "lineweight": 100})

    assert colors_at(sheet.read(), (5, 5), (1, 5), (5, 6), (5, 4), (1, 1)) == [WHITE, RED, BLUE, RED, GREEN]


@pytest.mark.parametrize("seed", range(4))
def test_a_heap_of_fills_and_inserts_shows_as_a_painter_leaves_it(sheet, seed):
    random, painted = np.random.default_rng(seed), np.full((10, 10, 3), 255)
    for number in range(30):
        space = sheet.space if number % 3 else sheet.doc.blocks.new(f"block{number}")
        for color in random.integers(1, 7, 2).tolist():
            (left, right), (low, high) = (sorted(random.choice(11, 2, replace=False).tolist()) for _ in "xy")
            fill(space, [(left, low), (right, low), (right, high), (left, high)], color, layer=f"{number % 4}")
            painted[left:right, low:high] = aci2rgb(color)
        if space is not sheet.space:
            sheet.space.add_blockref(space.name, (0, 0))
    places = [(x + 0.5, y + 0.5) for x, y in np.ndindex(10, 10)]

    assert colors_at(sheet.read(), *places, eye=SLANTED) == list(map(tuple, painted.reshape(-1, 3)))


def test_fills_side_by_side_need_no_more_materials_than_colours(sheet):
    for x, y in np.ndindex(12, 12):
        fill(sheet.space, [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)], 1 + (x + y) % 3)

    assert len(sheet.read().objects[0].materials) == 3
