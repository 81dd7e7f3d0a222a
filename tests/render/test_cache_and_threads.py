import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

import engine3d
from engine3d import Effect, TCamera, TFixedView, TPath, TWorld, primitives, set_threads
from engine3d.jit import cache
from support.stage import assert_same_picture, output_of, start_python, still_life

DRAW = """
import logging, os, sys
sys.executable = None  # as in an application that embeds Python
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.fork", "os.posix_spawn") and os._exit(9))
from engine3d import TCamera, TWorld, primitives, shading_mode

class Report(logging.Handler):
    def emit(self, record):
        print(record.getMessage(), flush=True)
        if "kernel" in record.getMessage() and "STOP_AT_KERNELS" in os.environ:
            os._exit(0)

logging.basicConfig(level=logging.INFO, handlers=[Report()])
LEVEL = float(os.environ.get("LEVEL", 0.2))

@shading_mode
def cached(pixel):
    return LEVEL

world = TWorld()
world.add(primitives.cube(), mode="cached")
print(TCamera(size=(1, 1)).render(world).color[0, 0, 0])
"""
COMPILED = "compiling the cached mode, once\n"


@pytest.fixture
def installed(tmp_path):
    """A copy of the package in `tmp_path`, with the kernels in its cache: compiling them takes seconds."""
    TCamera(size=(1, 1)).render(TWorld())
    package = tmp_path / "engine3d"
    shutil.copytree(Path(engine3d.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (kept := package / "jit" / "__pycache__").mkdir()
    for file in (file for folder in cache.folders() for file in folder.glob("engine3d_*")):
        shutil.copy(file, kept)
    return package


def start(package, code=DRAW, **environment):
    """Draw with the copy, which is found first because the script runs beside it."""
    home = {"ENGINE3D_CACHE_DIR": None, "XDG_CACHE_HOME": package.parent / "home", "PYTHONSAFEPATH": None}
    return start_python(code, package.parent, **home | environment)


def new_files(folder, work):
    before = set(folder.glob("*engine3d_*"))
    work()
    return set(folder.glob("*engine3d_*")) - before


def test_a_mode_is_compiled_once_and_again_when_a_value_that_it_reads_changes(installed):
    assert output_of(start(installed)) == COMPILED + "51"
    assert output_of(start(installed)) == "51"
    assert output_of(start(installed, LEVEL=0.4)) == COMPILED + "102"


BUILT_IN = """
import os, sys
from engine3d import Material, TCamera, TWorld, primitives, shading_mode
from engine3d.modes import builtin

if "REPLACE" in os.environ:
    def textmap(pixel):
        return 0.2
    textmap.__module__ = builtin.__name__
    shading_mode(textmap)

world = TWorld()
world.add(primitives.cube(), mode="textmap", material=Material((0.4, 0.4, 0.4)))
print(TCamera(size=(1, 1)).render(world).color[0, 0, 0], "engine3d.pipeline.shade.mode_tracing" in sys.modules)
"""


def test_a_cached_built_in_mode_is_traced_only_if_it_is_replaced_edited_or_lost(installed):
    def draw(**environment):
        return output_of(start(installed, BUILT_IN, **environment))

    draw()
    assert draw() == "102 False"
    assert draw(REPLACE=1) == "51 True"
    assert draw() == "102 False"

    source = installed / "modes" / "builtin.py"
    source.write_text(source.read_text().replace("pixel.color * pixel.texture(affine=True)", "pixel.color * 2"))
    made = new_files(installed / "jit" / "__pycache__", draw)
    assert draw() == "204 False"

    for file in made:
        if b"false" not in file.read_bytes()[:99]:  # all but the note, which is JSON
            file.unlink()
    assert draw() == "204 True"


@pytest.mark.parametrize("source", ["pipeline/raster/triangles.py", "pipeline/layout/tile.py", "jit/functions.py"])
def test_kernels_are_compiled_again_when_any_file_that_they_reach_changes(installed, source):
    file, times = installed / source, (installed / source).stat()
    file.write_text(file.read_text().replace("e", "E", 1))  # in its docstring; the size and the time stay the same
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert output_of(start(installed, STOP_AT_KERNELS=1)).endswith("kernel, once")


def test_a_package_in_a_zip_is_cached_by_its_own_sources(installed):
    folder = installed.parent
    (installed / "jit" / "__pycache__").rename(folder / "cache")
    (folder / "elsewhere").mkdir()

    def draw_from_zip():
        archive = shutil.make_archive(folder / "app", "zip", folder, "engine3d")
        code = DRAW + "assert 'app.zip' in sys.modules['engine3d'].__file__"
        variables = {"PYTHONPATH": archive, "ENGINE3D_CACHE_DIR": folder / "cache", "STOP_AT_KERNELS": 1}
        return output_of(start_python(code, folder / "elsewhere", **variables))

    assert draw_from_zip() == COMPILED + "51"
    with (installed / "pipeline" / "tiles.py").open("a") as file:
        file.write("# changed\n")
    assert draw_from_zip().endswith("kernel, once")


def test_a_sound_file_under_anothers_name_is_not_run(installed):
    folder = installed / "jit" / "__pycache__"
    (first,) = new_files(folder, lambda: output_of(start(installed)))
    (second,) = new_files(folder, lambda: output_of(start(installed, LEVEL=0.4)))
    shutil.copy(second, first)
    assert output_of(start(installed)) == COMPILED + "51"


@pytest.mark.skipif(not hasattr(os, "geteuid"), reason="this system has no permission bits")
def test_code_that_others_could_have_written_is_not_run(tmp_path, monkeypatch, request):
    monkeypatch.setenv("ENGINE3D_CACHE_DIR", str(folder := tmp_path / "cache"))
    request.addfinalizer(partial(os.umask, os.umask(0)))
    cache.write("name", b"code")
    assert cache.read("name") == b"code"

    (folder / "name").chmod(0o664)
    assert cache.read("name") is None
    cache.write("name", b"code")
    assert cache.read("name") == b"code"

    folder.chmod(0o1777)
    with pytest.warns(UserWarning, match="other users can write"):
        assert cache.read("name") is None
        cache.write("other", b"code")
    assert not (folder / "other").exists()


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:-9], lambda code: code[:99] + code[:98:-1]])
def test_a_damaged_file_is_compiled_again_and_mended(installed, damage):
    (file,) = new_files(installed / "jit" / "__pycache__", lambda: output_of(start(installed)))
    file.write_bytes(damage(sound := file.read_bytes()))
    assert output_of(start(installed)) == COMPILED + "51"
    assert len(file.read_bytes()) == len(sound)


def test_many_processes_can_fill_the_cache_at_once(installed):
    def race():
        for process in [start(installed) for _ in range(5)]:
            assert output_of(process).endswith("51")

    assert len(new_files(installed / "jit" / "__pycache__", race)) == 1
    assert output_of(start(installed)) == "51"


def test_a_package_that_cannot_be_written_to_uses_the_users_cache(installed):
    (home := installed.parent / "home").mkdir()
    (installed / "jit" / "__pycache__").rename(home / "engine3d")
    (installed / "jit" / "__pycache__").touch()  # a file in the folder's place stops even root
    assert output_of(start(installed)) == COMPILED + "51"
    assert output_of(start(installed)) == "51"


def test_with_nowhere_to_write_all_is_compiled_and_the_picture_is_drawn(tmp_path):
    (tmp_path / "file").touch()
    lines = output_of(start_python(DRAW, tmp_path, ENGINE3D_CACHE_DIR=tmp_path / "file" / "cache")).splitlines()
    assert any("kernel" in line for line in lines)
    assert lines[-1] == "51"
    assert [file.name for file in tmp_path.iterdir()] == ["file"]


def busy_scene():
    world, camera = still_life()
    world.backdrop = Effect("torus", scale=0.05, grid=True)
    world.add(
        primitives.sphere(segments=200, rings=100), path=TPath().key(0, position=(0, 0, 0)).key(9, position=(1, 1, 2))
    )
    return world, camera.replace(size=(500, 330))


@pytest.mark.parametrize("visibility", ["z_buffer", "z_sort"])
def test_the_pixels_do_not_depend_on_the_number_of_threads(request, visibility):
    request.addfinalizer(lambda: set_threads(None))
    world, camera = busy_scene()
    camera.visibility = visibility
    set_threads(1)
    alone = camera.render(world, antialias=2)
    assert alone.ids.max() > 0
    for count in (2, 3, 16):
        set_threads(count)
        assert_same_picture(camera.render(world, antialias=2), alone)


@pytest.mark.parametrize("view", [lambda camera: camera, TFixedView])
def test_several_threads_can_draw_one_world_with_one_view_at_once(view):
    world, camera = busy_scene()
    view, frames = view(camera), [*range(8)] * 2
    with ThreadPoolExecutor(6) as pool:
        pictures = list(pool.map(lambda frame: view.render(world, frame), frames))
    for frame, picture in zip(frames, pictures, strict=True):
        assert_same_picture(picture, camera.render(world, frame))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_draws_the_same_pixels(tmp_path):
    code = """
    import os, signal
    from engine3d import TCamera, TWorld, primitives
    world, camera = TWorld(), TCamera(size=(900, 700))
    world.add(primitives.torus())
    first = camera.render(world).color
    if not os.fork():
        signal.alarm(60)
        os._exit(int((camera.render(world).color != first).any()))
    print(os.wait()[1])
    """
    assert output_of(start_python(code, tmp_path, ENGINE3D_THREADS=3)) == "0"


@pytest.mark.parametrize("count", [0, -1, 1.5, "two"])
def test_an_impossible_number_of_threads_is_refused(count):
    with pytest.raises((TypeError, ValueError), match="count"):
        set_threads(count)
