import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d import (
    INVISIBLE,
    Effect,
    Gradient,
    Material,
    PointLight,
    TCamera,
    TFixedView,
    TPath,
    primitives,
    shading_mode,
)
from engine3d.pipeline import scenery
from support.stage import assert_same_picture, card, pixel_camera, still_life, unlit

ACROSS = TPath().key(0, position=(-3, -1, -1)).key(10, position=(3, 0, 0.5))
CHANGES = {
    "move": lambda world: world.translate_obj("ring", 0, 0, 1),
    "move parent": lambda world: world.rotate_obj("group", 0, 0, 30),
    "pivot": lambda world: setattr(world.find("box"), "pivot", (0, 0, -1)),
    "reparent": lambda world: setattr(world.find("box"), "parent", world.find("mover")),
    "path": lambda world: setattr(world.find("box"), "path", ACROSS),
    "blink": lambda world: setattr(world.find("box"), "path", TPath().key(0, visible=True).key(4, visible=False)),
    "add": lambda world: world.duplicate_obj("ring", position=(0, 0, 1)),
    "remove": lambda world: world.remove("box"),
    "hide": lambda world: setattr(world.find("floor"), "attributes", INVISIBLE),
    "mesh": lambda world: setattr(world.find("box"), "mesh", primitives.cone()),
    "mode": lambda world: setattr(world.find("ring"), "mode", "z_gouraud"),
    "material": lambda world: setattr(world.find("ring"), "material", Material("red")),
    "colour": lambda world: setattr(world.find("ring").material, "color", "red"),
    "opacity": lambda world: setattr(world.find("box").material, "opacity", 0.5),
    "texture": lambda world: setattr(world.find("floor").material, "texture", np.eye(3)),
    "ambient": lambda world: setattr(world, "ambient", 0.6),
    "background": lambda world: setattr(world, "background", Gradient("red", "blue")),
    "clear background": lambda world: setattr(world, "background", None),
    "backdrop": lambda world: setattr(world, "backdrop", Effect(scale=0.04)),
    "new light": lambda world: world.lights.append(PointLight((0, -4, 0))),
    "light": lambda world: setattr(world.lights[0], "color", "red"),
    "moving light": lambda world: setattr(world.lights[0], "parent", world.find("mover")),
}


def staged():
    world, camera = still_life()
    world.lights.append(PointLight((2, -3, 5)))
    world.add(primitives.sphere(0.5), name="mover", path=ACROSS)
    return world, camera, TFixedView(camera)


@pytest.mark.parametrize("antialias", [1, 4])
@pytest.mark.parametrize("mover", [{}, {"opacity": 0.5}, {"mode": "wire"}, {"mode": "z_gouraud"}])
def test_every_frame_equals_a_full_render(mover, antialias):
    world, camera, view = staged()
    world.find("mover").material = Material("red", **mover)
    for frame in (0, 2.5, 7, 5, 5, 10, 0):
        assert_same_picture(
            view.render(world, frame, antialias=antialias), camera.render(world, frame, antialias=antialias)
        )


@pytest.mark.parametrize("change", CHANGES)
def test_no_change_leaves_a_stale_picture(change):
    world, camera, view = staged()
    before = view.render(world, 5)
    CHANGES[change](world)
    assert (view.render(world, 5).color != before.color).any()
    for frame in (5, 2, 8):
        assert_same_picture(view.render(world, frame), camera.render(world, frame))


@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_changes_leaves_a_stale_picture(seed):
    (world, camera, view), random = staged(), np.random.default_rng(seed)
    for change in [*random.permutation([name for name in CHANGES if name != "remove"]), "remove"]:
        CHANGES[change](world)
        for frame, antialias in zip(random.uniform(0, 10, 2), random.choice([1, 1, 2], 2), strict=True):
            full = camera.render(world, frame, antialias=antialias)
            assert_array_equal(view.render(world, frame, antialias=antialias).color, full.color, err_msg=change)


@pytest.mark.parametrize("backdrop", [None, Effect()])
def test_the_scenery_is_drawn_once_whether_things_move_by_path_or_by_hand(monkeypatch, backdrop):
    (world, _, view), drawn, draw = staged(), [], scenery.draw
    world.backdrop = backdrop
    monkeypatch.setattr(scenery, "draw", lambda *arguments: drawn.append(1) or draw(*arguments))
    for frame in range(4):
        view.render(world, frame)
    assert len(drawn) == 1
    for frame in range(4):
        world.translate_obj("ring", 0, 0, 0.1)
        view.render(world, frame)
    assert len(drawn) == 2  # once more, without the ring


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_mover_in_the_very_plane_of_the_scenery_equals_a_full_render(opacity):
    for order in ((0, 1), (1, 0)):
        world, camera = unlit(), pixel_camera(8, 8)
        for index in order:
            path = TPath().key(0, position=(0, 0, 0)).key(4, position=(4, 0, 0)) if index else None
            world.add(card(0, 0, 6, 6), material=Material(np.eye(3)[index], opacity=opacity), path=path)
        view = TFixedView(camera)
        for frame in range(4):
            assert_same_picture(view.render(world, frame), camera.render(world, frame))


def test_scenery_whose_mode_reads_the_frame_is_not_kept():
    @shading_mode
    def clock(pixel):
        return pixel.frame / 255

    world, view = unlit(), TFixedView(pixel_camera(1, 1))
    world.add(card(0, 0, 1, 1), mode="clock")
    assert [view.render(world, frame).color[0, 0, 0] for frame in (3, 90)] == [3, 90]


def test_one_view_draws_several_worlds_and_survives_pickling():
    (first, camera, view), second = staged(), unlit(background="red")
    for world in (first, second, first):
        assert_same_picture(view.render(world, 3), camera.render(world, 3))
    assert_same_picture(pickle.loads(pickle.dumps(view)).render(first, 4), camera.render(first, 4))


def test_a_fixed_view_cannot_be_moved():
    view = TFixedView(camera := TCamera((1, 2, 3)))
    camera.position = view.camera.position = (9, 9, 9)
    assert view.position == (1, 2, 3)
    with pytest.raises(AttributeError):
        view.position = (0, 0, 1)
    with pytest.raises(ValueError, match="never moves"):
        TFixedView(path=ACROSS)
