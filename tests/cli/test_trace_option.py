from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import engine3d as e
from engine3d.pipeline.exposure.film import Exposure
from support.small_models import pixels, saved

QUICK = "--trace --samples 2 --size 32x24"


@pytest.fixture(autouse=True)
def models(engine3d):
    Path("models").mkdir()
    for name, mesh in (("ring", e.primitives.torus()), ("box", e.primitives.cube())):
        (world := e.TWorld()).add(mesh)
        saved(world, Path(f"models/{name}.3dt"))


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in Path(folder).rglob("*.*")}


def test_the_command_and_python_trace_alike(engine3d):
    line = "render --trace models/ring.3dt -o x.png --size 32x24 --samples 3 --seed 5 --aperture 9% --focus 16,15"
    assert engine3d(f"{line} --bounces 2 --no-denoise").code == 0
    settings = e.Tracing(3, seed=5, bounces=2, aperture="9%", focus=(16, 15), denoise=False)
    picture = e.render("models/ring.3dt", size=(32, 24), trace=settings)
    assert picture.samples == 3
    assert_array_equal(pixels(Path("x.png")), picture.color)


@pytest.mark.parametrize(
    "options, cause",
    [
        ("-o x.exr", "needs --trace"),
        ("-o out/ --to hdr", "needs --trace"),
        ("-o out/ --samples 4", "--samples needs --trace"),
        ("-o out/ --no-denoise", "--no-denoise needs --trace"),
        ("-o out/ --trace --focus 3", "needs --aperture"),
        ("-o out/ --trace --aperture wide", "3%"),
        ("-o out/ --trace --aperture 1 --focus near", "300,200"),
        ("-o out/ --trace --samples 0", "samples"),
        ("-o out/ --trace --seconds nan", "seconds"),
        ("-o out/ --trace --z-sort", "z_sort"),
        ("-o out/ --trace --antialias 2", "antialias"),
        ("-o out/ --trace --no-occlusion", "occlusion"),
        ("-o out/ --trace --mode hidden_line", "edges"),
        ("-o out/ --trace --to exr --exposure 2", "exposure"),
        ("-o out/ --trace --to hdr --background transparent", "use EXR"),
    ],
)
def test_what_makes_no_sense_is_refused_before_any_work(engine3d, options, cause):
    for command in ("render", "animate") if "out/" in options else ("render",):
        code, _, [error] = engine3d(f"{command} models/ring.3dt {options}")
        assert code == 2 and cause in error
    assert [file.name for file in Path().iterdir()] == ["models"]


@pytest.mark.parametrize("to", ["exr", "hdr"])
def test_linear_views_have_their_side_files_and_replace_only_our_own(engine3d, to):
    line = f"render models/ring.3dt -o x.{to} --views 2 --depth {QUICK}"
    assert engine3d(line).code == engine3d(line).code == engine3d(f"{line} --sheet").code == 0
    views = [e.Environment(f"x.00{index}.{to}").panorama.pixels for index in range(2)]
    assert_array_equal(e.Environment(f"x.{to}").panorama.pixels, np.hstack(views))
    assert np.isfinite(np.load("x.001.depth.npy")).any()
    e.render("models/box.3dt", size=(8, 8), trace=1).save(f"x.001.{to}")
    assert "not overwritten" in engine3d(line).errors[0]


@pytest.mark.parametrize("job", ["render models --to exr", "animate models/ring.3dt --frames 0:2 --to exr"])
def test_processes_trace_the_same_files(engine3d, job):
    assert [engine3d(f"{job} -o {jobs}/ -j {jobs} {QUICK}").code for jobs in (1, 2)] == [0, 0]
    assert contents("1") == contents("2") and len(contents("1")) >= 2


@pytest.mark.parametrize("job", ["render models/ring.3dt -o x.png", "animate models/ring.3dt --frames 0:1 -o x.gif"])
def test_resuming_notices_each_setting(engine3d, job):
    line = f"{job} -j 1 --resume --size 16x12"
    assert engine3d(line).code == 0
    for more in ("--trace", "--samples 2", "--seconds 9", "--seed 1", "--bounces 2", "--aperture 1", "--focus 2"):
        line += f" {more}"
        assert ["there already" in " ".join(engine3d(line).errors) for _ in range(2)] == [False, True], more
    assert "there already" not in " ".join(engine3d(f"{line} --no-denoise").errors)


@pytest.mark.parametrize(
    "job, shown",
    [("render models/ring.3dt", True), ("render models", False), ("animate models/ring.3dt --frames 0:1", False)],
)
def test_the_tracer_s_bar_shows_only_where_there_is_no_other(engine3d, monkeypatch, job, shown):
    bars = []
    monkeypatch.setattr(
        "engine3d.views.photograph.progress_bar", lambda _, __, wanted: bars.append(wanted) or nullcontext(lambda: None)
    )
    assert engine3d(f"{job} -o out/ -j 1 {QUICK}").code == 0
    assert set(bars) == {shown}


def test_ctrl_c_in_a_later_view_leaves_no_file(engine3d, monkeypatch):
    def add_once(*arguments):
        monkeypatch.setattr(Exposure, "add", interrupt)
        return add(*arguments)

    def interrupt(*_):
        raise KeyboardInterrupt

    add = Exposure.add
    monkeypatch.setattr(Exposure, "add", add_once)
    assert engine3d(f"render models/ring.3dt -o out/ --to exr --views 2 {QUICK}").code == 130
    assert not any(Path("out").iterdir())
