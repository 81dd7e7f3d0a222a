import contextlib
import os
import pickle
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from engine3d import Material, load
from engine3d_tools.batch import Batch, Look, Outcome
from support import bytes_3ds as b
from support.small_models import contents, cube, saved, slider

SMALL = Look(size=(48, 36))
serial = Batch(jobs=1)


def test_an_archive_keeps_its_folders_and_files_in_other_formats_are_counted(tmp_path, caplog):
    for name in ("a.3ds", "deep/er/B.DXF", ".hidden/c.3ds"):
        saved(cube(), tmp_path / "in" / name)
    for name in ("b.fbx", "deep/c.FBX", "d.max", "wood.jpg", "a.mtl", ".DS_Store"):
        (tmp_path / "in" / name).touch()
    serial.convert(tmp_path / "in", tmp_path / "out", "3dt")
    assert sorted(contents(tmp_path / "out")) == ["a.3dt", "deep/er/B.3dt"]
    assert f"{tmp_path / 'in'}: skipped, in formats that are not known: .fbx (2), .max (1)" in caplog.messages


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


@pytest.mark.parametrize("kind", ["gif", "webp", "mp4", "png"])
def test_a_film_replaces_an_old_film_but_nothing_else(tmp_path, kind):
    models = [saved(slider(2), tmp_path / f"{name}.3dt") for name in "ab"]
    theirs = tmp_path / "out" / ("b/0001.png" if kind == "png" else f"b.{kind}")
    theirs.parent.mkdir(parents=True)
    Image.new("RGB", (4, 4)).save(theirs, "GIF" if kind == "mp4" else None)
    before = theirs.read_bytes()
    for resume in (False, False, True):
        first, second = Batch(jobs=1, resume=resume).animate(models, tmp_path / "out", kind, look=SMALL)
        assert first.error is None
        assert f"{theirs}: was not filmed by engine3d" in second.error
    assert [data for name, data in contents(tmp_path / "out").items() if name[0] == "b"] == [before]


def test_a_picture_never_replaces_an_image_that_went_into_a_texture_or_the_background(tmp_path):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (4, 2)).save(sky := tmp_path / "sky.jpg", exif=exif)
    Image.new("RGB", (4, 2)).save(mask := tmp_path / "mask.png")
    paint = b.material("paint", b.image_map("mask.png", kind=0xA210))
    (model := tmp_path / "a.3ds").write_bytes(b.file([b.mesh("m", groups=[("paint", [0])]), paint]))
    before = contents(tmp_path)
    assert "would overwrite the input" in serial.render(model, sky, look=Look(background=sky))[0].error
    assert "one of its textures" in serial.render(model, mask, look=SMALL)[0].error
    assert contents(tmp_path) == before


def test_a_thumbnail_never_stands_in_for_its_models_missing_texture(tmp_path):
    world = cube()
    world.objects[0].material = Material(missing_texture="crate.jpg")
    model = saved(world, tmp_path / "crate.3ds")
    for _ in range(2):
        [outcome] = serial.render(model, tmp_path, "png", look=SMALL)
        assert outcome.error is None
        assert "was not found" in outcome.remarks[0]


def test_models_are_told_apart_on_a_disk_that_gives_every_file_the_number_0(tmp_path, monkeypatch):
    for name in ("a.3ds", "b.3ds", "more/c.3ds"):
        saved(cube(), tmp_path / "in" / name)
    stat = Path.stat

    def without_inode(path, **options):
        mode, _, *rest = status = stat(path, **options)
        return os.stat_result((mode, 0, *rest), {"st_mtime_ns": status.st_mtime_ns})

    monkeypatch.setattr(Path, "stat", without_inode)
    for _ in range(2):
        assert [each.error for each in serial.convert(tmp_path / "in", tmp_path / "out", "3dt")] == [None] * 3


def test_what_goes_to_a_worker_and_back_holds_no_path_of_one_system(tmp_path, monkeypatch):
    class Watched(Executor):
        def submit(self, function, *arguments):
            sent.extend([pickle.dumps((function, arguments)), Path(function.__self__.file).read_bytes()])
            with contextlib.chdir("elsewhere"):
                (future := Future()).set_result(function(*arguments))
            sent.append(pickle.dumps(future.result()))
            return future

    monkeypatch.chdir(tmp_path)
    world, sent = cube(), []
    world.objects[0].material = Material(texture=np.full((4, 4, 3), 99))
    saved(world, tmp_path / "maps/a.3ds").rename(saved(cube(), tmp_path / "models/a.3ds"))
    Image.new("RGB", (4, 4)).save("sky.png")
    Path("elsewhere").mkdir()
    look = Look(size=(48, 36), background=Path("sky.png"))

    [outcome] = Batch(Watched()).render("models", "out", "png", look=look, texture_dirs=[Path("maps")])

    assert pickle.loads(sent[-1]) == outcome == Outcome(tmp_path / "models/a.3ds", tmp_path / "out/a.png")
    assert not any(type(tmp_path).__name__.encode() in each for each in sent)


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
