"""Hidden lines, edges and the isometric view on the commands."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import Edges, Gradient, Ground, Material, TWorld, primitives, render
from engine3d_tools.staging import Look
from engine3d_tools.viewer import Viewer
from engine3d_tools.viewer.exhibit import exhibit_file
from support.small_models import saved

SIZE = "--size 120x100"


def red_cube():
    world = TWorld(background=Gradient("navy", "black"), ground=Ground(-1))
    world.add(primitives.cube(), material=Material("red"))
    return world


def colors_in(file):
    with Image.open(file) as image:
        return np.asarray(image.convert("RGB"))


@pytest.mark.parametrize("command", ["render a.3dt -o a.gif", "animate a.3dt -o a.gif --turntable --frames 0:0"])
def test_a_hidden_line_picture_is_black_on_plain_white(engine3d, command):
    saved(red_cube(), Path("a.3dt"))
    assert engine3d(f"{command} {SIZE} --mode hidden_line --isometric --antialias 1").code == 0
    assert set(map(tuple, colors_in("a.gif").reshape(-1, 3).tolist())) == {(0, 0, 0), (255, 255, 255)}


def test_the_viewer_gets_the_same_ground_and_edges_and_another_ground_for_another_mode(tmp_path):
    exhibit = exhibit_file(saved(red_cube(), tmp_path / "a.3dt"), Look(mode="hidden_line", edges=Edges(width=3)))
    (viewer := Viewer(exhibit)).warm_up()
    assert (exhibit.world.background, exhibit.world.ground, exhibit.world.edges.width) == ((1, 1, 1), None, 3)
    assert not exhibit.look.occludes
    viewer.modes.impose(None)
    viewer.warm_up()
    assert isinstance(exhibit.world.background, Gradient)


def test_plain_letters_are_dense_for_ink_and_not_for_paper(engine3d):
    saved(red_cube(), Path("a.3dt"))
    letters = Counter("".join(engine3d("view a.3dt --ascii --mode hidden_line --isometric").out))
    assert letters["."] > letters["@"] > 0


def test_an_isometric_has_one_scale_on_all_axes_from_every_corner():
    for picture in (render(red_cube(), isometric=True), *render(red_cube(), isometric=True, views=4, size=(40, 40))):
        origin, *tips = picture.camera.project([(0, 0, 0), *np.eye(3)])[:, :2]
        lengths = np.linalg.norm(tips - origin, axis=1)
        assert_allclose(lengths, lengths[0], rtol=1e-9)


def test_the_command_draws_the_edges_that_python_does_and_resuming_notices_them(engine3d):
    line, pictures = f"render a.3dt -o a.png {SIZE} --resume", []
    saved(world := red_cube(), Path("a.3dt"))
    styled = "--edge-style color=lime --edge-style width=3"
    for flags, edges in (("", None), ("--edges", True), (styled, Edges("lime", width=3))):
        assert engine3d(f"{line} {flags}").code == 0
        assert_array_equal(colors := colors_in("a.png"), render(world, size=(120, 100), edges=edges).color)
        pictures.append(colors.tobytes())
    assert len(set(pictures)) == 3 and world.edges is None


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--isometric --elevation 20", "isometric"),
        ("--isometric --perspective", "isometric"),
        ("--edge-style weight=2", "color, width, angle"),
        ("--edge-style width=thick", "thick"),
        ("--edge-style angle=200", "angle"),
    ],
)
def test_a_wrong_option_is_named(engine3d, flags, cause):
    saved(red_cube(), Path("a.3dt"))
    ended = engine3d(f"render a.3dt -o a.png {flags}")
    assert ended.code == 2 and cause in " ".join(ended.errors)
