"""The list of objects, and hiding and isolating."""

import ezdxf
import pytest

from engine3d import Label, TWorld, primitives
from engine3d_tools.viewer import Viewer
from engine3d_tools.viewer.captions import help_of, status_of
from engine3d_tools.viewer.exhibit import exhibit_file
from support.characters import puppet
from support.viewing import GREEN, RED, User, blob


def cart():
    world, cube = TWorld(), primitives.cube()
    frame = world.add(cube, name="frame")
    axle = world.add(name="axle", parent=frame)
    for side in (-2, 2):
        world.add(cube, name="wheel", parent=axle, position=(side, 0, 0))
    world.add(cube, name="spare", parent=frame, hidden=True)
    world.add(cube, name="load", position=(0, 0, 2))
    return world


def listed(user, room=50):
    return ["  " * row.depth + row.label for row in user.viewer.outline.rows(room)]


def click(user, label, zone, is_left=True):
    outline = user.viewer.outline
    outline.click([row.label for row in outline.rows(50)].index(label), zone, is_left)


def shown(world):
    return [obj.name for obj, _, _ in world.placed()]


def test_the_tree_unfolds_and_namesakes_share_a_row():
    user = User(cart())
    assert listed(user) == ["frame", "load"]
    for label in ("frame", "axle", "wheel (2)"):
        click(user, label, "fold")
    assert listed(user) == ["frame", "  axle", "    wheel (2)", "      wheel 1", "      wheel 2", "  spare", "load"]
    rows = user.viewer.outline.rows(50)
    assert [row.shown for row in rows] == [None, True, True, True, True, False, True]
    assert [row.unfolded for row in rows] == [True, True, True, None, None, None, None]


def test_a_check_box_takes_a_whole_branch_and_spares_what_the_file_hides():
    user = User(world := cart())
    for wanted in (["load"], ["frame", "wheel", "wheel", "load"]):
        click(user, "frame", "box")
        assert shown(world) == wanted
    click(user, "frame", "fold")
    click(user, "spare", "box")
    assert "spare" in shown(world)
    user.tap("q")
    assert "spare" not in shown(world)


def test_an_object_whose_mode_hides_it_is_shown_and_gets_that_mode_back():
    (world := TWorld()).add(primitives.cube(), name="ghost", mode="invisible")
    user = User(world)
    click(user, "ghost", "box")
    assert shown(world) == ["ghost"]
    user.tap("q")
    assert world.find("ghost").mode == "invisible"


def test_an_object_whose_mode_hides_it_follows_an_imposed_mode_and_can_be_hidden_again():
    (world := TWorld()).add(primitives.cube(), name="ghost", mode="invisible")
    user = User(world)
    for _ in range(2):
        click(user, "ghost", "box")
        assert world.find("ghost").mode == user.viewer.modes.name
        user.tap("m")
        assert world.find("ghost").mode == user.viewer.modes.name
        user.shifted("y")
        assert shown(world) == []


def test_isolating_again_brings_back_what_showed_before_and_shift_shows_all():
    user = User(world := cart())
    click(user, "load", "box")
    click(user, "frame", "fold")
    click(user, "axle", "label", is_left=False)
    assert shown(world) == ["wheel", "wheel"] and "2 hidden" in status_of(user.viewer)
    click(user, "spare", "label", is_left=False)
    assert shown(world) == ["spare"]
    user.tap("y")
    assert shown(world) == ["frame", "wheel", "wheel"]
    user.shifted("y")
    assert shown(world) == shown(cart())


def test_keys_hide_and_isolate_what_was_clicked():
    user = User()
    user.tap("delete")
    assert "click a part first" in user.viewer.message
    user.click(user.place_of((-2, -1, 0)))
    user.tap("delete")
    assert blob(user.still, RED)[2] == 0 < blob(user.still, GREEN)[2]
    user.tap("delete", "y")
    assert shown(user.world) == ["red ball"]


def test_the_arrows_go_through_the_list_while_it_is_open():
    user = User(world := cart())
    position = user.tap("t", "down", "right", "down", "right", "down", "y").position
    assert shown(world) == ["wheel", "wheel"] and position == User(cart()).viewer.camera.position
    assert ("up down", "in the list: select") in help_of(user.viewer)
    user.tap("left", "left")
    assert [row.label for row in user.viewer.outline.rows(9) if row.selected] == ["axle"] and len(listed(user)) == 4
    assert user.tap("t", "left").position != position


def test_a_long_list_scrolls_and_a_click_in_the_picture_finds_its_row():
    world, cube = TWorld(), primitives.cube()
    for number in range(300):
        group = world.add(name=f"shelf {number}", position=(2 * (number % 20), 0, 2 * (number // 20)))
        world.add(cube, name=f"jar {number}", parent=group)
    user = User(world, size=(400, 300))
    user.tap("t", "1", "f")
    user.viewer.outline.scroll(1000)
    assert listed(user, 3) == ["shelf 297", "shelf 298", "shelf 299"] and user.viewer.outline.span == (0.99, 1)
    user.click(user.place_of((20, -0.5, 14)))
    assert [row.label for row in user.viewer.outline.rows(3) if row.selected] == ["jar 150"]


def test_a_layer_is_hidden_in_every_block_at_once(tmp_path):
    drawing = ezdxf.new()
    door = drawing.blocks.new("door")
    door.add_line((0, 0), (1, 0), dxfattribs={"layer": "leaves"})
    door.add_line((0, 0), (0, 1), dxfattribs={"layer": "walls"})
    drawing.modelspace().add_line((0, 3), (9, 3), dxfattribs={"layer": "walls"})
    for x in (0, 5):
        drawing.modelspace().add_blockref("door", (x, 0))
    drawing.saveas(tmp_path / "plan.dxf")
    user = User(Viewer(exhibit_file(tmp_path / "plan.dxf")))
    assert listed(user)[:3] == ["layers", "  leaves (2)", "  walls (3)"]
    click(user, "walls (3)", "box")
    assert shown(user.world) == ["leaves", "leaves"]


def test_a_skeleton_is_left_out_and_a_label_is_not():
    (world := puppet()).add(Label("note", name="note\x1b[2J"))
    assert [each.strip() for each in listed(User(world))] == ["body", "note\\x1b[2J"]


def test_the_list_follows_a_program_and_leaves_it_what_it_sets():
    user = User(world := cart())
    click(user, "load", "box")
    click(user, "frame", "label")
    world.remove("frame")
    world.add(primitives.cube(), name="new")
    world.find("load").hidden = False
    assert listed(user) == ["load", "new"] and user.still is not None
    user.tap("q")
    assert shown(world) == ["load", "new"]


@pytest.mark.parametrize("keys", ["t down delete", "t down y", "k e r 0 m u u", "t down y u k 8 e b"])
def test_closing_leaves_the_world_as_it_was(keys):
    world = cart()
    before = [{field: getattr(record, field) for field in record._fields} for record in (world, *world.objects)]
    User(world).tap(*keys.split(), "q")
    assert [{field: getattr(record, field) for field in record._fields} for record in (world, *world.objects)] == before
