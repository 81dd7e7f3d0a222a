"""Labels: where they are drawn, and when."""

import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import Film, Label, Material, Mesh, Rig, Skin, TCamera, TFixedView, TPath, TWorld, figures, primitives
from engine3d.film.fingerprints import fingerprint
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.state import Viewer

CAMERA = TCamera((3, -5, 2), size=(300, 200))


def label(text="H", **fields):
    return Label(text, **{"color": "red", "size": 3} | fields)


def inked(picture):
    return (picture.color[..., 0] > 200) & (picture.color[..., 1] < 50)


def shows(world, camera=CAMERA, frame=0):
    return inked(camera.render(world, frame)).any()


def middle(picture):
    rows, columns = np.nonzero(inked(picture))
    return (columns.min() + columns.max() + 1) / 2, (rows.min() + rows.max() + 1) / 2


def world_with(*items):
    world = TWorld(background="white")
    for item in items:
        world.add(item)
    return world


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (30, (500_000, 4_000_000, 0))])
@pytest.mark.parametrize("orthographic", [False, True])
def test_a_label_on_a_ball_shows_on_its_near_side_only(scale, shift, orthographic):
    world = world_with()
    ball = world.add(primitives.sphere(), scale=scale, position=np.zeros(3) + shift)
    mark, camera = world.add(label(parent=ball)), TCamera.framing(world, size=(200, 200), orthographic=orthographic)

    for point in ball.mesh.points[::17]:
        mark.position, to_eye = point, (np.subtract(camera.position, shift) / scale - point)
        facing = point @ (-camera.axes[2] if orthographic else to_eye / np.linalg.norm(to_eye))
        if not -0.3 < facing < 0:
            assert shows(world, camera) == (facing >= 0)


@pytest.mark.parametrize("height", [0.01, 0.1, 3])
def test_the_floor_does_not_hide_a_label_on_it_from_however_low(height):
    world, camera = world_with(primitives.plane(40)), TCamera((3, -5, height), roll=20, size=(300, 200))
    mark = world.add(label())

    for mark.position in np.random.default_rng(2).uniform(-1, 1, (12, 3)) * (1, 1, 0):
        assert shows(world, camera)
    mark.position = (0, 0, -0.3)
    assert not shows(world, camera)


def test_tips_corners_of_rooms_and_balls_of_clouds_do_not_hide_their_labels():
    assert shows(world_with(primitives.cone(0.02), label(position=(0, 0, 1))))
    assert shows(world_with(primitives.cube(20), label(position=(-10, 10, -10))))
    balls = Mesh([(1, 0, 0), np.add(CAMERA.position, (1, 0, 0)) / 2 + (0, 0, 1)], sizes=[1, 0.5])
    assert shows(world_with(balls, label(position=(1, 0, 0))))
    assert not shows(world_with(balls.replace(points=balls.points - [(0, 0, 0), (0, 0, 1)]), label(position=(1, 0, 0))))


def test_a_label_at_its_parents_origin_is_hidden_only_by_other_things():
    world = world_with()
    world.add(label(parent=world.add(world_with(primitives.cube()), id=1)))
    assert shows(world)

    wall = world.add(primitives.cube(0.5), position=np.divide(CAMERA.position, 2), id=1)
    assert not shows(world)
    wall.material = Material(opacity=0.3)
    assert shows(world)


def test_a_label_at_a_joint_shows_through_its_skin():
    joint = (world := world_with()).add()
    world.add(primitives.cube().replace(rig=Rig(np.ones((24, 1)))), skin=Skin([joint]))
    world.add(label(parent=joint))

    assert shows(world)


@pytest.mark.parametrize(
    ("position", "lens"), [((6, -10, 4), {}), ((9, 0, 0), {}), ((0, 0, 0), {"far": 5}), ((0, 0, 0), {"near": 7})]
)
def test_an_anchor_out_of_view_hides_its_label(position, lens):
    assert not shows(world_with(label(position=position)), CAMERA.replace(**lens))


def test_a_label_follows_its_object_and_hides_with_it():
    path = TPath().key(0, position=(0, 0, 0), visible=True).key(10, position=(1, 0, 1)).key(20, visible=False)
    world = world_with()
    mark = world.add(label(parent=(mover := world.add(path=path, scale=2)), position=(0.1, 0, 0)))

    assert_allclose(middle(CAMERA.render(world, 10)), CAMERA.project((1.2, 0, 1))[:2], atol=1.5)
    assert not shows(world, frame=20)
    for mover.hidden, mark.hidden in [(True, False), (False, True)]:
        assert not shows(world)


def test_labels_are_copied_and_removed_with_their_models():
    model, world = world_with(label()), world_with()
    first = world.add(model)
    second = world.duplicate_obj(first, position=(1, 0, 0))
    one = inked(CAMERA.render(model)).sum()

    for same in (world, world.replace(), pickle.loads(pickle.dumps(world))):
        assert inked(CAMERA.render(same)).sum() == 2 * one
    world.remove(first)
    assert_allclose(middle(CAMERA.render(world)), CAMERA.project((1, 0, 0))[:2], atol=1.5)
    world.remove(second)
    assert not shows(world) and shows(model)


def test_an_offset_moves_the_text_and_draws_a_line_back_to_the_anchor():
    rows, columns = np.nonzero(inked(CAMERA.render(world_with(label(offset=(3, 3), size=4.5)))))

    assert (columns.min(), rows.max()) == pytest.approx((150, 100), abs=1.5)
    assert columns.max() > 150 + 90 and rows.min() < 15


def test_depth_ids_and_normals_are_untouched_and_a_fixed_view_keeps_no_old_text():
    world, view = world_with(primitives.cube()), TFixedView(CAMERA)
    bare = view.render(world)
    mark = world.add(label("text", position=(1, -1, 1)))

    for mark.text in ("text", "other", "i"):
        picture = view.render(world)
        assert inked(picture).any()
        assert_array_equal(picture.color, CAMERA.render(world).color)
    for output in ("depth", "ids", "normals"):
        assert_array_equal(getattr(picture, output), getattr(bare, output))


def test_on_a_transparent_background_the_alpha_is_straight():
    world = world_with(label("Wavy", color=(0.2, 0.3, 0.4)))
    world.add(primitives.cube(), material=Material("orange", opacity=0.5), position=(1.4, 0, 0))
    on_white = CAMERA.render(world).color
    world.background = "transparent"

    picture = CAMERA.render(world)

    alpha = picture.alpha[..., None] / 255
    assert_allclose(picture.color * alpha + 255 * (1 - alpha), on_white, atol=3)


@pytest.mark.parametrize(("background", "is_dark"), [("white", True), ("black", False), ("navy", False), (None, True)])
def test_the_ink_suits_the_background(background, is_dark):
    (world := world_with(Label("I", size=20))).background = background

    assert (CAMERA.render(world).color[100, 150] < 128).all() == is_dark


@pytest.mark.filterwarnings("error")
def test_the_font_has_greek_cyrillic_accents_and_maths_and_says_what_it_lacks():
    signs = "αλΩЖяїčőñệ±×−≈≠≤∞√∑∫∂∇∈→°²⁻₁µ⊥∠⟨"
    pictures = {CAMERA.render(world_with(label(sign))).color.tobytes() for sign in signs}

    assert len(pictures) == len(signs)
    with pytest.warns(UserWarning, match="U\\+6F22"):
        CAMERA.render(world_with(label("漢")))


@pytest.mark.parametrize("text", ["", "\n", "$x^2$ <b> {0} \\n", "\0\t\ud800", "long " * 2000, "tall\n" * 2000])
@pytest.mark.filterwarnings("ignore:the font has no")
def test_any_text_is_drawn_at_any_size(text):
    for size in [(1, 1), (300, 200)]:
        assert CAMERA.replace(size=size).render(world_with(label(text, size=29))).size == size


def test_the_viewer_and_a_film_show_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world = world_with(primitives.cube(), label(position=(1, -1, 1)))

    Film(world, CAMERA, frames=[0]).save(tmp_path / "film.gif")
    (viewer := Viewer(Exhibit(world, "title", CAMERA))).drawing.save()
    viewer.close()

    for name in ("film.gif", "title-001.png"):
        assert inked(SimpleNamespace(color=np.asarray(Image.open(tmp_path / name).convert("RGB")))).any()


def test_a_changed_label_changes_a_films_fingerprint():
    world = figures.triad()
    before = fingerprint(world)
    assert fingerprint(figures.triad()) == before

    world.find("x").text = "east"

    assert fingerprint(world) != before


def test_a_world_without_overlays_loads_no_font():
    program = "import sys, engine3d as e; e.TCamera.framing(w := e.TWorld()).render(w); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()

    assert {"engine3d.overlay", "pymupdf_fonts", "cmap"}.isdisjoint(modules)
