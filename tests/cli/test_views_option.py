"""Several views round a model, and their cameras."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import FormatWarning, Material, TCamera, TWorld, primitives, render
from support.small_models import contents, cube, pixels, saved

BALLS = np.array([(3, 0, 0), (-2, 1, 0.5), (0, -2, 2), (1, 2.5, -1.5)])
RADIUS = 0.3


def balls(scale=1, origin=(0, 0, 0)):
    world = TWorld()
    for place in BALLS:
        world.add(primitives.sphere(RADIUS), position=place * scale + origin, scale=scale, material=Material("red"))
    return world


def views_in(file):
    return json.loads(Path(file).read_text())["views"]


@pytest.mark.parametrize(("scale", "origin"), [(1e-3, (0, 0, 0)), (7, (500_000, 4_000_000, 90))])
@pytest.mark.parametrize("flags", ["--views 3 --roll 20", "--views top,bottom,-40:10 --orthographic --sheet"])
def test_known_points_project_through_the_json(engine3d, flags, scale, origin):
    saved(balls(scale, origin), Path("a.3dt"))
    assert engine3d(f"render a.3dt -o a.png --size 200x150 --ids --depth {flags}") == (0, "", [])
    for view in views_in("a.cameras.json"):
        (left, top), (width, height), stem = view["corner"], view["size"], view["file"].removesuffix("png")
        ids, depth = (np.load(f"{stem}{name}.npy")[top:, left:][:height, :width] for name in ("ids", "depth"))
        for id, centre in enumerate(BALLS * scale + origin):
            rows, columns = np.nonzero(ids == id)
            seen, in_view, (u, v, w) = (
                (columns.mean(), rows.mean()),
                view["R"] @ centre + view["t"],
                view["P"] @ np.append(centre, 1),
            )
            assert_allclose((u / w, v / w), seen, atol=0.3)
            assert depth[rows, columns].min() == pytest.approx(in_view[2] - RADIUS * scale, abs=0.02 * scale)
            assert_allclose((view["camera_to_world"] @ np.append(in_view, 1))[:3], centre, rtol=0, atol=1e-6 * scale)
            assert (view["K"] is None) == ("orthographic" in flags) == (view["ortho_height"] is not None)
            if view["K"]:
                assert_allclose((view["K"] @ in_view)[:2] / in_view[2], seen, atol=0.3)
        assert_allclose(TCamera(matrix=view["matrix"]).axes * [[1], [-1], [1]], view["R"], atol=1e-6)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("views", [7, ["front", "top", "left", (200, -35)]])
@pytest.mark.parametrize("scale", [(9, 1, 0.5), (1, 1, 9)])
def test_all_views_hold_the_whole_model_at_one_scale(scale, views, orthographic):
    world = TWorld()
    world.add(primitives.cube(), scale=scale, position=(40, -7, 3), rotation=(5, 10, 20))
    cameras = [each.camera for each in render(world, views=views, size=(40, 56), orthographic=orthographic)]
    reach = [np.abs(camera.project(world.triangles())[..., :2] / (20, 28) - 1).max() for camera in cameras]
    assert 0.6 < max(reach) < 1
    assert len({(camera.target, camera.fov, camera.ortho_height) for camera in cameras}) == 1
    assert_allclose([camera.distance for camera in cameras], cameras[0].distance)


@pytest.mark.parametrize(
    ("flags", "angles"),
    [
        ("4", [(0, 25), (90, 25), (180, 25), (270, 25)]),
        ("2 --azimuth 30 --elevation -5", [(30, -5), (210, -5)]),
        ("Right,top,back,15.5:-60", [(90, 0), (0, 90), (180, 0), (15.5, -60)]),
    ],
)
def test_the_angles(engine3d, flags, angles):
    saved(cube(), Path("a.3dt"))
    assert engine3d(f"render a.3dt -o a.jpg --size 16x12 --views {flags}").code == 0
    views = views_in("a.cameras.json")
    assert [(view["azimuth"], view["elevation"]) for view in views] == angles
    assert [view["file"] for view in views] == sorted(file.name for file in Path().glob("*.jpg"))


def test_in_a_room_the_views_go_round_what_stands_in_it():
    world, box = cube("red"), primitives.cube()
    world.add(box.replace(faces=box.faces[:, ::-1]), name="room", scale=12, position=(0, 0, 11))
    with pytest.warns(FormatWarning, match="from within"):
        views = render(world, views=4, size=(40, 30))
    assert min((view.ids == 0).mean() for view in views) > 0.03
    assert_allclose(np.diff([view.camera.azimuth for view in views]) % 360, 90)


def test_every_side_is_well_lit():
    sides = render(cube("silver"), views=["bottom", "front", "right", "back", "left", "top"], size=(32, 24))
    assert min(side.color[12, 16].min() for side in sides) > 100


def test_the_light_stays_so_that_a_point_looks_the_same_from_all_round():
    world = TWorld()
    world.add(primitives.sphere(), material=Material("white", roughness=1))
    shades = []
    for view in render(world, views=[(0, 50), (90, 50), (200, 70)], size=(120, 120), occlusion=False):
        x, y, _ = view.camera.project((0.5, 0, 0.866)).astype(int)
        shades.append(view.color[y, x].mean())
    assert np.ptp(shades) < 10


@pytest.mark.parametrize("sheet", [False, True])
def test_python_writes_the_commands_files(engine3d, sheet):
    model = saved(balls(), Path("a.3dt"))
    assert engine3d(f"render a.3dt -o command/ --size 32x24 --views 3 --normals {'--sheet' * sheet}").code == 0
    Path("python").mkdir()
    render(model, views=3, size=(32, 24)).save("python/a.png", sheet=sheet, measures="normals")
    assert contents(Path("python")) == contents(Path("command"))
    assert len(contents(Path("python"))) == (4 if sheet else 10)


def test_a_sheet_holds_the_views_in_rows_and_a_spare_cell_is_empty():
    views = render(cube(), views=5, size=(20, 10), background="transparent")
    sheet = views.sheet()
    assert sheet.size == (60, 20)
    assert_array_equal(np.asarray(sheet)[10:, 20:40], views[4])
    assert_array_equal(sheet.depth[:10, 40:], views[2].depth)
    assert (sheet.alpha[10:, 40:].max(), sheet.ids[10:, 40:].max(), sheet.depth[10:, 40:].min()) == (0, -1, np.inf)


def test_namesakes_get_their_own_views_and_a_resumed_run_mends_any_file(engine3d):
    saved(cube("red"), Path("in/a.3dt"))
    saved(cube("blue"), Path("in/a.3ds"))
    line = "render in -o out --size 16x12 --views 2 --ids --resume -j 1"
    assert engine3d(line).code == 0
    whole = contents(Path("out"))
    assert [view["file"] for view in views_in("out/a_3ds.cameras.json")] == ["a_3ds.000.png", "a_3ds.001.png"]
    assert pixels("out/a_3ds.001.png")[6, 8].argmax() == 2
    for name in ("a_3dt.001.ids.npy", "a_3ds.cameras.json"):
        Path("out", name).unlink()
        assert engine3d(line).errors[-1] == "engine3d: 1 written, 1 there already"
        assert contents(Path("out")) == whole
    for change in ("--sheet", "--sheet --views 3"):
        assert engine3d(f"{line} {change}").errors[-1] == "engine3d: 2 written"


@pytest.mark.parametrize("name", ["a.001.png", "a.cameras.json"])
def test_a_file_of_the_users_is_not_overwritten(engine3d, name):
    model = saved(cube(), Path("a.3dt"))
    Image.new("RGB", (2, 2)).save(name, "PNG")
    before = contents(Path())
    ended = engine3d("render a.3dt -o a.png --size 16x12 --views 2")
    assert (ended.code, name in ended.errors[0]) == (1, True)
    with pytest.raises(ValueError, match="not overwritten"):
        render(model, views=2, size=(16, 12)).save("a.png")
    assert contents(Path()) == before


def test_views_left_from_a_longer_run_are_remarked_on(engine3d):
    saved(cube(), Path("a.3dt"))
    engine3d("render a.3dt -o a.png --size 16x12 --views 3")
    assert "a.002.png" in engine3d("render a.3dt -o a.png --size 16x12 --views 2").errors[0]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--views 0", "at least 1"),
        ("--views front,side", "not 'side'"),
        ("--views 0:nan", "an azimuth and an elevation"),
        ("--views 2 --camera own", "not both"),
        ("--views top --azimuth 3", "not both"),
        ("--sheet", "needs views"),
    ],
)
def test_wrong_usage_is_named(engine3d, flags, cause):
    ended = engine3d(f"render a.3dt -o a.png {flags}")
    assert (ended.code, cause in ended.errors[0]) == (2, True), ended


def test_python_takes_views_as_the_command_spells_them():
    views = render(balls(), views="right, 200:-30", size=(16, 12))
    assert_allclose(
        [(each.camera.azimuth % 360, each.camera.elevation) for each in views], [(90, 0), (200, -30)], atol=1e-9
    )
