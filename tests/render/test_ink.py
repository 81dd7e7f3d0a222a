"""Ink and paper, and faces in their exact colours."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import (
    ANNOTATION,
    INK,
    PAPER,
    DirectionalLight,
    Effect,
    Environment,
    Gradient,
    Material,
    Mesh,
    TCamera,
    TFixedView,
    TWorld,
    primitives,
    shading_mode,
)
from engine3d.film.fingerprints import fingerprint
from engine3d.pipeline.snapshot import Request, take_snapshot
from support.stage import card, on_screen, pixel_camera

CAMERA = pixel_camera(20, 20)
FILL, LINE = card(2, 2, 18, 18), Mesh(on_screen([(0, 10.5), (20, 10.5)]), segments=[(0, 1)])
POINT = Mesh(on_screen([(10.5, 10.5)]))


def color_of(mesh, material, mode=None, **fields):
    world = TWorld(**fields)
    world.add(mesh, material=material, mode=mode)
    return CAMERA.render(world).color[10, 10].tolist()


@pytest.mark.parametrize(
    ("ground", "level"),
    [
        ({"background": "white"}, 0),
        ({"background": "yellow"}, 0),
        ({"background": "transparent"}, 0),
        ({"background": "black"}, 255),
        ({"background": "blue"}, 255),
        ({"background": Gradient("white", "silver")}, 0),
        ({"background": Gradient("navy", "black")}, 255),
        ({"background": np.full((4, 4, 3), 230, np.uint8)}, 0),
        ({"background": Environment(np.full((4, 8, 3), 0.9, np.float32))}, 0),
        ({"background": Environment(np.full((4, 8, 3), 0.01, np.float32))}, 255),
        ({"background": "black", "backdrop": Effect(texture=np.full((4, 4, 3), 240, np.uint8))}, 0),
    ],
)
def test_ink_stands_out_from_any_ground(ground, level):
    assert color_of(LINE, Material("ink"), **ground) == [level] * 3
    assert color_of(FILL, Material("ink", unlit=True), **ground) == [level] * 3


@pytest.mark.parametrize(
    ("mesh", "fields", "mode"),
    [
        (FILL, {}, "textmap"),
        (FILL, {"unlit": True}, "pbr"),
        (FILL.replace(colors=np.ones((4, 3))), {"unlit": True}, None),
        (POINT, {}, "dots"),
        (POINT, {"unlit": True}, None),
    ],
)
def test_all_that_is_unlit_is_black_on_white(mesh, fields, mode):
    assert color_of(mesh, Material("ink", **fields), mode, background="white") == [0, 0, 0]


@pytest.mark.parametrize("mode", [None, "flat", "gouraud", "z_gouraud", "pbr", "environment_mapping"])
def test_a_lit_face_in_ink_is_white(mode):
    inked, white = (color_of(FILL, Material(color), mode, background="white") for color in ("ink", "white"))
    assert inked == white
    assert min(inked) > 20


def test_one_material_serves_a_lit_face_and_its_black_line():
    world = TWorld(background="white", ambient=1, lights=[])
    world.add(Mesh(FILL.points, FILL.faces, segments=[(0, 2)]), material=Material("ink", line_width=3))
    picture = CAMERA.render(world).color
    assert (picture[10, 10].max(), picture[4, 4].min()) == (0, 255)


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize(
    "background", ["tan", Gradient("red", "navy"), np.random.default_rng(0).integers(0, 256, (90, 90, 3), np.uint8)]
)
def test_paper_hides_what_is_behind_it_and_leaves_no_patch(background, antialias):
    world, camera = TWorld(background=background), pixel_camera(90, 70)
    bare = camera.render(world).color
    world.add(card(20, 20, 70, 50, depth=11), material=Material("lime"))
    world.add(card(5.3, 5.6, 88.2, 69), material=Material("paper"))
    assert_allclose(camera.render(world, antialias=antialias).color, bare, atol=1)


def test_ink_and_paper_go_through_a_lens_with_distortion():
    world = TWorld(background=Gradient("white", "white"))
    sheet = world.add(primitives.plane(1), material=Material("ink", unlit=True))
    camera = TCamera((0, 0, 3), size=(40, 40), distortion=(-0.2, 0, 0, 0))
    assert camera.render(world).color[20, 20].max() == 0
    sheet.material.color = "paper"
    assert camera.render(world).color.min() == 255


def test_a_fixed_view_follows_the_background_and_nothing_is_flattened_again():
    world, view = TWorld(background="white"), TFixedView(CAMERA)
    world.add(LINE, material=Material("ink"))
    assert view.render(world).color[10, 10].max() == 0
    before = take_snapshot(world, 0, CAMERA.projection(), Request(False)).draw_list
    world.background = "black"
    assert view.render(world).color[10, 10].min() == 255
    assert take_snapshot(world, 0, CAMERA.projection(), Request(False)).draw_list is before


def test_a_mode_can_read_ink_and_paper():
    @shading_mode
    def half_tone(pixel):
        return (pixel.ink + pixel.paper) / 2

    assert color_of(FILL, Material("red"), "half_tone", background=(0.8, 0.8, 0.4)) == [102, 102, 51]


def test_an_unlit_face_has_the_colour_of_a_line_and_needs_no_environment():
    material = Material("#fa8007", unlit=True)
    assert color_of(FILL, material, exposure=3) == color_of(LINE, material) == [250, 128, 7]
    (world := TWorld()).add(FILL, material=material)
    assert not take_snapshot(world, 0, CAMERA.projection(), Request(False)).draw_list.needs


def test_ink_reads_as_white_but_is_told_from_it():
    material = Material("Ink")
    assert material.color is INK
    assert material.color == (1, 1, 1)
    assert pickle.loads(pickle.dumps(material)).color is copy.deepcopy(material).color is INK
    assert material.replace(color=PAPER).color is PAPER
    assert len({fingerprint(Material(color)) for color in ("ink", "paper", "white")}) == 3
    material.color = (1, 1, 1)
    assert material.color is not INK


def test_an_annotation_casts_and_takes_no_shadow():
    world = TWorld(lights=[DirectionalLight((1, 0, -1), shadows=True)])
    floor, roof = world.add(primitives.plane(6)), world.add(primitives.plane(1), position=(0, 0, 1))
    camera = TCamera((0, 0, 9), size=(40, 40), ortho_height=6)
    plain = camera.render(world, shadows=False).color
    assert (camera.render(world, occlusion=True).color < plain - 50).any()
    for annotation, part in ((floor, roof), (roof, floor)):
        annotation.attributes, part.attributes = ANNOTATION, part.attributes & ~ANNOTATION
        picture = camera.render(world, occlusion=True)
        assert_array_equal(picture.color[picture.ids == floor.id], plain[picture.ids == floor.id])
