import os

import numpy as np
import pytest
from PIL import Image

from engine3d import Material, load
from engine3d_tools.batch import Batch, Look
from support.small_models import contents, cube, saved, slider

SMALL = Look(size=(48, 36))
serial = Batch(jobs=1)


def test_an_archive_keeps_its_folders_and_other_files_are_passed_over(tmp_path):
    for name in ("a.3ds", "deep/er/B.DXF", ".hidden/c.3ds"):
        saved(cube(), tmp_path / "in" / name)
    (tmp_path / "in" / "notes.txt").touch()
    serial.convert(tmp_path / "in", tmp_path / "out", "3dt")
    assert sorted(contents(tmp_path / "out")) == ["a.3dt", "deep/er/B.3dt"]


def test_namesakes_each_get_a_file_whatever_their_letter_case(tmp_path):
    names = ["x/a.3ds", "x/a.3dt", "y/A.3ds", "z/y/a.3ds", "a_3dt.3ds"]
    models = [saved(cube((index / 4, 0, 0)), tmp_path / name) for index, name in enumerate(names)]
    outcomes = serial.convert(models, tmp_path / "out", "3dt")
    assert len({name.casefold() for name in contents(tmp_path / "out")}) == 5
    for index, outcome in enumerate(outcomes):
        assert load(outcome.output).objects[0].material.color[0] == pytest.approx(index / 4, abs=0.01)
        assert str(outcome.output) in outcome.remarks[0]


@pytest.mark.parametrize("alias", ["itself", "letter case", "symbolic link", "hard link", "linked folder"])
def test_an_input_is_never_overwritten(tmp_path, alias):
    model = saved(cube(), tmp_path / "in" / "a.3ds")
    output = {
        "itself": model,
        "letter case": model.with_name("A.3DS"),
        "linked folder": tmp_path / "via" / "a.3ds",
    }.get(alias, tmp_path / "b.stl")
    (tmp_path / "via").symlink_to("in")
    if alias.endswith(" link"):
        (output.symlink_to if alias == "symbolic link" else output.hardlink_to)(model)
    before = contents(tmp_path)
    assert "would overwrite the input" in serial.convert(model, output)[0].error
    assert contents(tmp_path) == before


def test_one_models_output_is_not_written_over_another_model(tmp_path):
    saved(cube(), tmp_path / "a.3ds")
    kept = saved(slider(), tmp_path / "a.3dt").read_bytes()
    [outcome] = serial.convert(tmp_path, tmp_path, "3dt")
    assert "would overwrite the input" in outcome.error
    assert (tmp_path / "a.3dt").read_bytes() == kept


def test_outputs_linked_to_each_other_are_not_both_written(tmp_path):
    models = [saved(cube(color), tmp_path / f"{color}.3ds") for color in ("red", "blue")]
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "blue.3dt").symlink_to("red.3dt")
    assert "the output of" in serial.convert(models, tmp_path / "out", "3dt")[1].error
    assert load(tmp_path / "out" / "red.3dt").objects[0].material.color == (1, 0, 0)


def test_a_picture_never_replaces_its_models_texture(tmp_path):
    world = cube()
    world.objects[0].material = Material(texture=np.full((4, 4, 3), 99))
    model = saved(world, tmp_path / "crate.3ds")
    [texture], before = tmp_path.glob("*.png"), contents(tmp_path)
    assert "one of its textures" in serial.render(model, texture, look=SMALL)[0].error
    assert contents(tmp_path) == before


def test_a_thumbnail_replaces_an_old_thumbnail_but_no_other_image(tmp_path):
    for name in "ab":
        saved(cube(), tmp_path / f"{name}.3ds")
    Image.new("RGB", (4, 4)).save(tmp_path / "b.png")
    for resume in (False, False, True):
        first, second = Batch(jobs=1, resume=resume).render(tmp_path, tmp_path, "png", look=SMALL)
        assert first.error is None
        assert "not overwritten" in second.error
    assert Image.open(tmp_path / "b.png").size == (4, 4)


def test_resuming_does_only_what_is_missing_or_out_of_date(tmp_path):
    for name in "abc":
        saved(cube(), tmp_path / f"{name}.3ds")
    serial.convert(tmp_path, tmp_path / "out", "3dt")
    (tmp_path / "out" / "a.3dt").unlink()
    os.utime(tmp_path / "out" / "b.3dt", (0, 0))
    outcomes = Batch(jobs=1, resume=True).convert(tmp_path, tmp_path / "out", "3dt")
    assert [(each.resumed, each.error) for each in outcomes] == [(False, None), (False, None), (True, None)]


def test_converting_in_place_can_resume(tmp_path):
    saved(cube(), tmp_path / "a.3ds")
    serial.convert(tmp_path, tmp_path, "3dt")
    saved(cube(), tmp_path / "b.3ds")
    outcomes = Batch(jobs=1, resume=True).convert(tmp_path, tmp_path, "3dt")
    assert [(each.resumed, each.error) for each in outcomes] == [(True, None), (False, None)]


def test_each_model_gets_its_own_folder_of_frames(tmp_path):
    models = [saved(slider(1), tmp_path / name) for name in ("a.3dt", "b.v2.3dt")]
    serial.animate(models, tmp_path / "out", "png", look=SMALL)
    assert sorted(contents(tmp_path / "out")) == ["a/0000.png", "a/0001.png", "b.v2/0000.png", "b.v2/0001.png"]


def test_a_remark_tells_which_of_two_namesakes_it_is_about(tmp_path):
    moving = saved(slider(), tmp_path / "in" / "x" / "a.3dt")
    saved(cube(), tmp_path / "in" / "y" / "a.3dt")
    outcome, _ = serial.convert(tmp_path / "in", tmp_path / "out", "stl")
    assert any(remark.startswith(f"{moving}: the motion was left out") for remark in outcome.remarks)


def test_a_script_that_ignores_the_outcomes_still_hears_of_failures_and_losses(tmp_path, caplog):
    saved(slider(), tmp_path / "a.3dt")
    (tmp_path / "100%s.3ds").write_text("not a model")
    serial.convert(tmp_path, tmp_path / "out", "stl")
    [failed] = [record.message for record in caplog.records if record.levelname == "ERROR"]
    assert "100%s.3ds" in failed
    assert "the motion was left out" in caplog.text


def test_a_format_may_be_typed_as_a_suffix_and_one_measure_as_a_word(tmp_path):
    model = saved(cube(), tmp_path / "a.3dt")
    serial.convert(model, tmp_path / "out", ".STL")
    serial.render(model, tmp_path / "out", ".JPG", look=SMALL, measures="ids")
    serial.animate(model, tmp_path / "out", ".PNG", look=SMALL, frames=(0, 0))
    assert sorted(contents(tmp_path / "out")) == ["a.ids.npy", "a.ids.png", "a.jpg", "a.stl", "a/0000.png"]


def test_a_number_of_jobs_in_the_executors_place_is_refused():
    with pytest.raises(TypeError, match="executor must be"):
        Batch(4)
