"""How the commands show a flat drawing, and a model with annotations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import ANNOTATION, Material, Mesh, TWorld, load, primitives, render
from support.small_models import saved

SIZE = (200, 120)
PEN = Material("ink", line_width=2, draw_order=1)


def outline(corners):
    return Mesh(corners, segments=[(start, (start + 1) % len(corners)) for start in range(len(corners))])


def rectangle(height=0, width=40, depth=20):
    return outline([(0, 0, height), (width, 0, height), (width, depth, height), (0, depth, height)])


def patch(left, bottom, right, top):
    return Mesh(
        rectangle().points / (40, 20, 1) * (right - left, top - bottom, 1) + (left, bottom, 0), [(0, 1, 2), (0, 2, 3)]
    )


def plan(**place):
    world = TWorld()
    sheet = world.add(rectangle(), material=PEN, **place)
    world.add(outline([(2, 10, 0), (38, 10, 0)]), material=PEN, parent=sheet)
    fill = Material("yellow", unlit=True, draw_order=2)
    world.add(patch(20, 5, 30, 15), material=fill, attributes=ANNOTATION, parent=sheet)
    return world


def color_at(picture, world, x, y):
    column, row, _ = picture.camera.project((world.objects[0].world_matrix() @ (x, y, 0, 1))[:3])
    return picture.color[int(row), int(column)].tolist()


@pytest.mark.parametrize("rotation", [(0, 0, 0), (90, 0, 0), (90, 0, 90)])
@pytest.mark.parametrize(
    "stray",
    [
        None,
        outline([(5, 5, 1), (9, 5, 1)]),
        outline([(5, 5, 3e5), (9, 5, 3e5)]),
        outline([(5, 5, -1e9), (9, 5, -1e9)]),
        Mesh([(5, 5, 0), (9, 5, 1e7)], segments=[(0, 1)]),
        outline([(7 + np.cos(turn), 4 + np.sin(turn), 12) for turn in np.arange(63) / 10]),
    ],
)
def test_a_drawing_fills_the_picture_square_on_whatever_its_strays(rotation, stray):
    world = plan(rotation=rotation)
    if stray is not None:
        world.add(stray, material=PEN, parent=world.objects[0])
    picture = render(world, size=SIZE, antialias=1)
    rows, columns = np.nonzero(picture.alpha)

    assert picture.camera.ortho_height
    assert_allclose((np.ptp(columns), np.ptp(rows)), (177, 89), atol=2)
    assert (picture.color[picture.alpha == 0] == 255).all()
    assert color_at(picture, world, 10, 10) == [0, 0, 0]
    assert color_at(picture, world, 25, 10) == [255, 255, 0]
    assert stray is None or (picture.ids == world.objects[-1].id).any()


def contours():
    return [rectangle(height / 4, 40 - 3 * height, 20 - 2 * height) for height in range(6)]


def wire_slab():
    posts = [outline([(x, y, 0), (x, y, 1)]) for x in (0, 40) for y in (0, 20)]
    return [rectangle(), rectangle(1), *posts]


def house_on_a_plan():
    return [*(rectangle(0, 40 - step, 20 - step) for step in range(15)), primitives.cube(2)]


@pytest.mark.parametrize("meshes", [contours, wire_slab, house_on_a_plan, lambda: [primitives.cube((40, 20, 0.5))]])
def test_a_model_that_is_merely_low_stays_in_perspective_under_any_amount_of_text(meshes):
    world = TWorld()
    for mesh in meshes():
        world.add(mesh)
    world.add(primitives.plane(20, divisions=40), material=Material(unlit=True), attributes=ANNOTATION)
    assert render(world, size=(40, 30)).camera.ortho_height is None


def test_line_weights_shrink_with_a_thumbnail_down_to_one_pixel():
    for width, expected in ((1280, 2), (640, 2), (480, 1.5), (320, 1), (160, 1)):
        picture = render(plan(), size=(width, width * 3 // 4), antialias=8)
        column, row, _ = picture.camera.project((10, 10, 0)).astype(int)
        assert picture.alpha[row - 4 : row + 5, column].sum() / 255 == pytest.approx(expected, abs=0.02)


def test_pale_text_is_darkened_on_the_white_of_a_hidden_line_picture():
    world = plan()
    world.add(patch(2, 2.9, 18, 3.1), material=Material("yellow", unlit=True), attributes=ANNOTATION)
    assert 100 < color_at(render(world, size=(800, 480), mode="hidden_line"), world, 10, 3)[0] < 160


def test_info_tells_ink_and_annotations(engine3d, tmp_path):
    saved(plan(), tmp_path / "plan.3dt")
    text = "".join(engine3d("info plan.3dt").out)
    assert "ink, line width 2, draw order 1" in text and text.count("annotation") == 1


def test_pale_text_is_darkened_as_lines_are_but_not_a_fill():
    world = plan()
    world.add(patch(2, 2.9, 18, 3.1), material=Material("yellow", unlit=True), attributes=ANNOTATION)
    world.add(outline([(2, 6, 0), (18, 6, 0)]), material=Material("yellow", line_width=3))
    picture = render(world, size=(800, 480), antialias=1)

    assert color_at(picture, world, 10, 3) == color_at(picture, world, 10, 6)
    assert 100 < color_at(picture, world, 10, 3)[0] < 160
    assert color_at(picture, world, 25, 10) == [255, 255, 0]


def test_a_drawings_plain_faces_are_unlit_too():
    world = plan()
    world.add(patch(2, 12, 10, 18), material=Material("#c83214"))
    assert color_at(render(world, size=SIZE), world, 6, 15) == [200, 50, 20]


@pytest.mark.parametrize(("background", "level"), [("white", 0), ("black", 255)])
def test_ink_lines_follow_a_chosen_background_beside_lit_faces_of_their_material(background, level):
    cube = primitives.cube()
    both = Mesh([*cube.points, (2, 0, 0), (2, 0, 1)], cube.faces, segments=[(len(cube.points), len(cube.points) + 1)])
    (world := TWorld()).add(both, material=Material("ink", line_width=4))
    picture = render(world, size=SIZE, background=background)
    on_line, on_face = (picture.color[int(y), int(x)] for x, y, _ in picture.camera.project([(2, 0, 0.5), (0, 0, 0)]))
    assert on_line.tolist() == [level] * 3 and 60 < on_face.min() < 250


def test_a_mode_leaves_annotations_alone():
    world = plan()
    assert color_at(render(world, size=SIZE, mode="wire"), world, 27, 7) == [255, 255, 0]


def test_text_changes_neither_the_ground_nor_the_light_of_a_model():
    (world := TWorld()).add(primitives.cube(), material=Material("teal"))
    camera = render(world, size=SIZE).camera
    bare = render(world, camera=camera, ground=True)
    text = Material("ink", unlit=True)
    world.add(patch(-30, -40, 30, -39), material=text, attributes=ANNOTATION, position=(0, 0, -3))

    assert_array_equal(render(world, camera=camera, ground=True).color, bare.color)
    assert render(world, size=SIZE).camera.elevation == pytest.approx(camera.elevation)


def test_convert_keeps_annotations_in_stl_if_asked(engine3d, tmp_path):
    (world := plan()).add(primitives.cube())
    saved(world, tmp_path / "plan.3dt")
    assert any("-O annotations" in line for line in engine3d("convert plan.3dt bare.stl").errors)
    assert engine3d("convert plan.3dt all.stl -O annotations").code == 0
    assert [len(load(name).triangles()) for name in ("bare.stl", "all.stl")] == [12, 14]
