import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import INVISIBLE, DirectionalLight, Material, Mesh, TCamera, TWorld, primitives
from support.small_models import contents, cube, pixels, saved, slider


@pytest.fixture
def draw(engine3d, tmp_path):
    """Renders a world by the command, and returns the pixels and the ids."""

    def render(world, options="", remarks=()):
        saved(world, tmp_path / "model.3dt")
        assert engine3d(f"render model.3dt -o x.png --size 160x120 --ids {options}") == (0, "", [*remarks])
        return pixels("x.png"), np.load("x.ids.npy")

    return render


def square_of_lines(color):
    world = TWorld()
    corners = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)]
    world.add(Mesh(corners, segments=[(0, 1), (1, 2), (2, 3), (3, 0)]), material=Material(color))
    return world


def spans(seen):
    rows, columns = np.nonzero(seen)
    return np.ptp(columns) + 1, np.ptp(rows) + 1


def test_with_no_options_the_model_is_framed_upright_and_antialiased(engine3d, tmp_path):
    world = cube("lime")
    world.add(primitives.cube(), position=(0, 0, 2), material=Material("red"))
    saved(world, tmp_path / "tower.3ds")
    assert engine3d("render tower.3ds -o tower.png") == (0, "", [])
    red, green, blue = pixels("tower.png").transpose(2, 0, 1)
    top, bottom = red > green + 60, green > red + 60
    assert np.nonzero(top)[0].mean() < np.nonzero(bottom)[0].mean()
    assert 0.8 * len(red) < spans(top | bottom)[1] < len(red)
    assert (top & (blue > 5)).any()  # red mixed with the background


@pytest.mark.parametrize("make", [cube, square_of_lines])
@pytest.mark.parametrize("color", ["black", "white", "navy", "gray"])
def test_models_of_any_colour_stand_out(draw, make, color):
    colors, ids = draw(make(color), "--antialias 1")
    assert np.median(np.abs(colors - colors[:, :1]).max(axis=2)[ids >= 0]) > 50


def test_a_flat_drawing_is_seen_square_on(draw):
    width, height = spans(draw(square_of_lines("white"))[1] >= 0)
    assert abs(width - height) <= 1
    assert height > 100


def test_the_files_own_background_and_good_lights_are_kept(draw):
    world = cube("white", background="teal", lights=[DirectionalLight((0, 1, 0), color="yellow")], ambient=0)
    colors, _ = draw(world, "--azimuth 0 --elevation 0")
    assert colors[0, 0].tolist() == [0, 128, 128]
    assert colors[60, 80].tolist() == [255, 255, 0]


@pytest.mark.parametrize("lights", [[], [DirectionalLight((0, -1, 1))]])
def test_lights_that_leave_the_view_dark_give_way_unless_asked_for(draw, lights):
    world = cube("white", lights=lights, ambient=0)
    colors, ids = draw(world, "--antialias 1")
    assert colors[ids >= 0].min() > 100
    colors, ids = draw(world, "--antialias 1 --lights file")
    assert colors[ids >= 0].max() == 0


def test_depth_ids_and_normals_are_exact_and_can_be_looked_at(draw):
    world = cube()
    world.objects[0].id = 70_001
    world.cameras["Front"] = TCamera((0, -5.25, 0))
    _, ids = draw(world, "--camera front --depth --normals")
    assert set(ids.ravel()) == {-1, 70_001}
    assert_allclose(np.load("x.depth.npy"), np.where(ids >= 0, 4.25, np.inf), rtol=1e-6)
    assert_allclose(np.load("x.normals.npy")[60, 80], (0, -1, 0), atol=1e-6)
    for name in ("depth", "ids", "normals"):
        assert_array_equal(pixels(f"x.{name}.png").any(axis=2), ids >= 0)


@pytest.mark.parametrize(
    ("options", "normal"), [("--azimuth 90 --elevation 0", (1, 0, 0)), ("--azimuth 0 --elevation -90", (0, 0, -1))]
)
def test_angles_choose_the_side(draw, options, normal):
    _, ids = draw(cube(), f"--normals {options}")
    assert_allclose(np.load("x.normals.npy")[ids >= 0] - normal, 0, atol=1e-6)


def test_orthographic_draws_near_and_far_alike(draw):
    world = cube()
    world.duplicate_obj("cube", position=(3, 9, 0))
    _, ids = draw(world, "--azimuth 0 --elevation 0 --orthographic")
    assert_allclose(spans(ids == 0), spans(ids == 1), atol=1)


def test_frame_poses_the_model(draw):
    lead = []
    for frame in (0, 9):
        _, ids = draw(slider(), f"--frame {frame} --azimuth 0 --elevation 90")
        lead.append(np.nonzero(ids == 0)[1].mean() > np.nonzero(ids == 1)[1].mean())
    assert lead == [False, True]


def test_mode_draws_every_object_so_but_shows_no_hidden_one(draw):
    world = cube("red")
    world.duplicate_obj("cube", scale=2, attributes=INVISIBLE)
    world.duplicate_obj("cube", scale=3, mode="invisible")
    remark = "engine3d: model.3dt: 2 objects are hidden: 'cube.1', 'cube.2'; see --show-hidden (show_hidden)"
    colors, ids = draw(world, "--mode TEXTMAP --antialias 1", [remark])
    assert ids.max() == 0
    assert (colors[ids == 0] == (255, 0, 0)).all()


def test_z_sort_paints_whole_faces_where_they_cross(draw):
    world = TWorld()
    for slope in (1, -1):
        world.add(Mesh([(-1, -slope, 0), (1, slope, 0), (0, 0, 2)], [(0, 1, 2)]))
    view = "--azimuth 0 --elevation 0 --orthographic"
    assert set(draw(world, view)[1].ravel()) == {-1, 0, 1}
    assert len(set(draw(world, f"{view} --z-sort")[1].ravel())) == 2


def test_a_transparent_background_reaches_the_file(draw, engine3d):
    draw(cube(), "--background transparent")
    assert np.asarray(Image.open("x.png"))[[0, 60], [0, 80], 3].tolist() == [0, 255]
    assert "transparent" in engine3d("render model.3dt -o x.jpg --background transparent").errors[0]


def test_an_empty_view_is_remarked_on(engine3d, tmp_path):
    saved(TWorld(), tmp_path / "void.3dt")
    assert engine3d("render void.3dt -o x.png") == (0, "", ["engine3d: void.3dt: nothing is in view at frame 0"])


def test_several_models_go_to_a_folder(engine3d, tmp_path):
    for name in ("a.3ds", "b.dxf"):
        saved(cube(), tmp_path / name)
    assert engine3d("render a.3ds b.dxf -o thumbs --to jpg --size 32x24").code == 0
    assert sorted(contents(tmp_path / "thumbs")) == ["a.jpg", "b.jpg"]
