"""What every format shares: writing whole files only, and saying what was lost."""

import errno
import os
from contextlib import ExitStack

import numpy as np
import pytest

from engine3d import FormatError, FormatWarning, Mesh, PointLight, Texture, TWorld, load, save
from engine3d.atomic import replacing
from engine3d_formats import Format, Limits, Report, dot_3dt, suffixes, written_suffixes
from engine3d_formats.source import Source
from engine3d_formats.target import Target


def target_at(path, pending):
    target = Target(path, Report(path), 0, pending)
    target.scratch.write_text("model")
    return target


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_reports_add_up_and_cannot_steer_a_terminal(tmp_path):
    report = Report(tmp_path / "a.dxf")
    for what, count in (("TEXT", 2), ("HATCH", 1), ("TEXT", 1), ("LEADER", 0)):
        report.count("skipped", what, count)
    report.note("layer é\x1b[2J\n")

    assert report.lines() == ["a.dxf: skipped: TEXT (3), HATCH (1)", r"a.dxf: layer é\x1b[2J\n"]
    report.path.touch()
    assert str(Source(report.path, report, Limits()).error("bad\x1b", "byte 7")).endswith(r"a.dxf: byte 7: bad\x1b")


def test_remarks_are_a_warning_at_the_callers_line_unless_a_report_takes_them(tmp_path, recwarn):
    (world := TWorld()).add(Mesh([(0.1, 0, 0)]))
    save(world, file := tmp_path / "a b.3DT", fixed="23.9", report=(report := Report(file)))
    assert (len(report.lines()), len(recwarn)) == (1, 0)

    save(world, file, fixed="23.9")
    assert [(found.category, found.filename) for found in recwarn] == [(FormatWarning, __file__)]
    assert len(load(str(file)).objects) == 1


def test_wrong_calls_are_explained(tmp_path):
    (tmp_path / "a.max").touch()
    for work in (lambda: load(tmp_path / "a.max"), lambda: save(TWorld(), tmp_path / "a.max")):
        with pytest.raises(FormatError, match=r"unknown format '\.max'; .*3dt"):
            work()
    with pytest.raises(FileNotFoundError, match=r"a\.3dt"):
        load(tmp_path / "a.3dt")
    with pytest.raises(FileNotFoundError, match="No such folder"):
        save(TWorld(), tmp_path / "missing/a.3dt")
    with pytest.raises(TypeError, match="3DT has no option 'binary'; it has fixed"):
        save(TWorld(), tmp_path / "a.3dt", binary=True)
    with pytest.raises(TypeError, match="world must be a TWorld"):
        save("a.3dt", tmp_path / "a.3dt")
    assert contents(tmp_path) == {"a.max": b""}


def test_a_format_without_a_writer_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(dot_3dt, "FORMAT", Format("3DT", dot_3dt.FORMAT.read))

    with pytest.raises(FormatError, match="3DT can be read but not written; written are 3ds, dxf"):
        save(TWorld(), tmp_path / "a.3dt")
    assert "3dt" in set(suffixes()) - set(written_suffixes())


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path, failure):
    (tmp_path / "a.obj").write_text("old")

    with pytest.raises(type(failure)), ExitStack() as pending:
        target_at(tmp_path / "a.obj", pending).texture(Texture(np.eye(2)))
        raise failure

    assert contents(tmp_path) == {"a.obj": b"old"}


def test_replacing_keeps_permissions_and_links_and_touches_only_plain_files(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    os.mkfifo(pipe := tmp_path / "pipe")

    with replacing(link) as scratch:
        scratch.write_text("new")

    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)
    with pytest.raises(FileExistsError), replacing(pipe):
        pass


def test_a_file_is_replaced_on_a_disk_that_refuses_to_set_permissions(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "chmod", refuse)
    for text in ("old", "new"):
        with replacing(tmp_path / "a") as scratch:
            scratch.write_text(text)

    assert contents(tmp_path) == {"a": b"new"}


@pytest.mark.parametrize(
    ("parts", "suffix", "lost"),
    [
        ({"item": Mesh(np.eye(3), segments=[(0, 1)])}, "stl", "line segments"),
        ({"item": Mesh(np.eye(3))}, "stl", "bare points"),
        ({"item": Mesh(np.eye(3), [(0, 1, 2)]), "mode": "invisible"}, "obj", "hidden objects"),
        ({}, "ply", "lights"),
    ],
)
def test_a_world_of_which_nothing_would_be_kept_is_not_saved(tmp_path, parts, suffix, lost):
    (world := TWorld(lights=[PointLight((0, 0, 9))])).add(**parts)
    (file := tmp_path / f"a.{suffix}").write_text("old")
    report = Report(file)

    with pytest.raises(FormatError, match=f"would keep nothing of {lost}"):
        save(world, file, report=report)
    assert contents(tmp_path) == {file.name: b"old"}
    save(world, tmp_path / "a.3dt", report=report)


def test_an_error_names_the_users_file_not_the_scratch_file(tmp_path):
    with pytest.raises(PermissionError, match=r"a\.png"), replacing(tmp_path / "a.png") as scratch:
        raise OSError(errno.EACCES, "Permission denied", str(scratch))


def test_companions_never_overwrite_and_are_never_written_twice(tmp_path):
    (tmp_path / "WOOD.png").write_bytes(b"theirs")
    wishes = [("wood", b"a"), ("wood", b"b"), ("wood", b"a"), ("wood", b"theirs"), ("../x y\n", b"c"), ("a" * 20, b"d")]

    with ExitStack() as pending:
        target = target_at(tmp_path / "a.3ds", pending)
        names = [target.companion(stem, ".png", data, longest_stem=8) for stem, data in wishes]

    assert names == ["wood1.png", "wood2.png", "wood1.png", "WOOD.png", "x_y.png", "aaaaaaaa.png"]
    assert contents(tmp_path) == {"a.3ds": b"model"} | {name: wish[1] for name, wish in zip(names, wishes, strict=True)}


def test_saving_textures_again_takes_a_few_looks_at_the_disk_for_each(tmp_path, monkeypatch):
    looks, lexists, images = [], os.path.lexists, [b"%03d" % number for number in range(100)]
    monkeypatch.setattr(os.path, "lexists", lambda path: looks.append(path) or lexists(path))

    for order in (images, images[::-1]):
        with ExitStack() as pending:
            target = target_at(tmp_path / "a.obj", pending)
            names = [target.companion("", ".png", data) for data in order]
        assert [(tmp_path / name).read_bytes() for name in names] == order

    assert len(contents(tmp_path)) == 101
    assert len(looks) <= 4 * 100


def test_models_written_to_one_folder_at_the_same_time_keep_their_own_textures(tmp_path):
    with ExitStack() as pending:
        names = [
            target_at(tmp_path / f"{model}.obj", pending).companion("skin", ".png", data)
            for model, data in enumerate((b"red", b"blue", b"red"))
        ]

    assert names == ["skin.png", "skin1.png", "skin.png"]
    assert [contents(tmp_path)[name] for name in names] == [b"red", b"blue", b"red"]
    assert len(contents(tmp_path)) == 5
