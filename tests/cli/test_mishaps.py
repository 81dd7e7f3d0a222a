import os
import pty
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from engine3d import TCamera
from support.small_models import contents, cube, saved, slider

COMMAND = [sys.executable, "-m", "engine3d"]
HOSTILE = "[bold red]a[/nothing]\x1b[2J\nb"


@pytest.fixture(autouse=True)
def model(tmp_path):
    return saved(slider(), tmp_path / "a.3dt")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("render missing.3ds -o x.png", "missing.3ds: No such file"),
        ("render a.3dt -o x.xyz", "unknown image format"),
        ("render a.3dt -o nowhere/x.png", "No such folder"),
        ("render a.3dt -o x.png --mode fong", "nearest: phong"),
        ("render a.3dt -o x.png --camera top", "no camera 'top'"),
        ("render a.3dt -o x.png --background sky.png", "sky.png: No such file"),
        ("animate a.3dt -o x.avi", "unknown film format"),
        ("animate a.3dt -o x.gif --frames 50:", "make no film"),
        ("convert a.3dt x.max", "unknown format"),
        ("convert a.3dt x.dxf -O version=R1", "R12"),
        ("convert a.3dt --to stl -o a.3dt/", "where a folder is needed"),
        ("info .", "unknown format"),
    ],
)
def test_bad_input_is_one_line_and_exit_code_1(engine3d, tmp_path, line, cause):
    code, out, [error] = engine3d(line)
    assert (code, out) == (1, "")
    assert cause in error
    assert list(contents(tmp_path)) == ["a.3dt"]


@pytest.mark.parametrize(
    "line",
    [
        "paint",
        "render a.3dt",
        "render a.3dt a.3dt -o x.png",
        "render a.3dt -o x.png --to jpg",
        "render a.3dt -o x.png --size big",
        "render a.3dt -o x.png --size 0x9",
        "render a.3dt -o x.png --azimuth nan",
        "render a.3dt -o x.png --antialias 3",
        "animate a.3dt -o x.gif --fps nan",
        "render a.3dt -o x.png --background blurple",
        "render a.3dt -o x.png --camera eye --azimuth 9",
        "animate a.3dt -o x.gif --frames 9:2",
        "convert a.3dt",
        "convert a.3dt -o folder",
        "convert a.3dt --to stl -o a.3dt",
        "convert a.3dt x.stl -O binary",
        "info a.3dt --limit objects=many",
    ],
)
def test_wrong_usage_is_one_line_and_exit_code_2(engine3d, line):
    code, _, [error] = engine3d(line)
    assert code == 2
    assert "--help" in error


def test_names_are_shown_as_text(engine3d, tmp_path):
    world = cube()
    world.objects[0].name = world.objects[0].material.name = HOSTILE
    world.cameras[HOSTILE] = TCamera()
    saved(world, tmp_path / "b.3dt")
    for arguments in (
        ["info", "b.3dt"],
        ["render", "b.3dt", "-o", "x.png", "--camera", "x"],
        ["info", HOSTILE],
        [HOSTILE],
    ):
        _, out, errors = engine3d("", *arguments)
        said = out + "".join(errors)
        assert "\x1b" not in said
        assert r"[bold red]a[/nothing]\x1b[2J" in said
        assert len(errors) <= 1


def test_a_terminal_gets_a_progress_bar_and_names_as_text(tmp_path):
    (tmp_path / "[bold]\x1b[2J.3ds").touch()
    ours, theirs = pty.openpty()
    arguments = [*COMMAND, "convert", ".", "--to", "3ds", "-o", "out"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": "200"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while more := terminal.read(4096):
                shown += more
    assert b"2/2" in shown
    assert rb"[bold]\x1b[2J.3ds" in shown
    assert b"\x1b[2J" not in shown


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("line", ["a.3dt -o out/a.mp4", "a.3dt b.3dt --to mp4 -o out"])
def test_ctrl_c_and_kill_leave_nothing_half_written(tmp_path, line, stop):
    for name in "ab":
        saved(slider(2000), tmp_path / f"{name}.3dt")
    (tmp_path / "out").mkdir()
    arguments = [*COMMAND, "animate", *line.split(), "-j", "2", "--size", "640x480"]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # tests run in a shell's background ignore Ctrl-C
    with subprocess.Popen(
        arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=listen
    ) as process:
        while process.poll() is None and not any(contents(tmp_path / "out").values()):
            time.sleep(0.05)
        if stop == signal.SIGINT:
            os.killpg(process.pid, stop)  # as a terminal does
        else:
            process.terminate()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert contents(tmp_path / "out") == {}


@pytest.mark.parametrize("share", [0.3, 0.99], ids=["early", "in the last write"])
@pytest.mark.parametrize(
    "line",
    [
        *(f"render a.3dt --size 64x48 -o x.{kind}" for kind in ("png", "jpg", "webp", "bmp")),
        "render a.3dt --size 30x20 --depth -o x.png",
        *(f"animate a.3dt --size 64x48 -j 1 -o x.{kind}" for kind in ("gif", "webp", "mp4")),
        *(f"convert a.3dt -o x.{kind}" for kind in ("3dt", "3ds", "dxf", "glb", "stl")),
        "demo swarm --size 64x48 -o x.jpg",
    ],
)
def test_a_full_disk_leaves_the_old_files(engine3d, tmp_path, line, share):
    assert engine3d(line).code == 0
    outputs = list(tmp_path.glob("x.*"))
    room = int(share * max(output.stat().st_size for output in outputs))
    for output in outputs:
        output.unlink()
    Path(line.split()[-1]).write_bytes(b"old")
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        code, _, errors = engine3d(line)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 1
    assert errors[-1].endswith("File too large")
    assert line.startswith("demo") or f": {line.split()[-1]}: " in errors[-1]
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("render a.3dt -o x.png", "av distributed rich pyglet ezdxf trimesh cloudpickle multiprocessing pydantic"),
        ("render a.3dt -o x.png", "engine3d.film.film engine3d_formats.dot_3ds engine3d_tools.cli.animate"),
        ("convert a.3dt x.3ds", "av distributed rich pyglet llvmlite"),
        ("info a.3dt", "rich pyglet llvmlite"),
    ],
)
def test_a_command_imports_only_what_it_needs(tmp_path, line, unwanted):
    script = f"import sys, engine3d_tools.cli as cli; assert not cli.run({line.split()}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not set(unwanted.split()) & set(done.stdout.split())


def test_numpy_is_not_imported_before_the_command_has_set_it_up():
    script = "import sys, engine3d.__main__; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
