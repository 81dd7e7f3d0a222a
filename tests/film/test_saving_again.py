"""Saving a film where there is one already, or something else."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from engine3d import Film, Material, TCamera, shading_mode
from engine3d.film.fingerprints import fingerprint
from support.every_feature import world_with_every_feature
from support.small_models import contents, cube, slider


def film_of(world=None, **options):
    camera = TCamera((4, -20, 5), (4, 0, 0), size=(32, 24))
    return Film(world or slider(), **{"camera": camera, "frames": range(4)} | options)


def drawn_on_resuming(film, path):
    asked = []
    film.save(path, resume=True, map=lambda draw, indices: asked.extend(indices) or map(draw, indices))
    return asked


def changed(**fields):
    world = slider()
    for name, value in fields.items():
        setattr(world.objects[0], name, value)
    return world


def test_a_shorter_film_leaves_nothing_of_a_longer_one_and_spares_other_pictures(tmp_path):
    film_of(frames=range(7)).save(tmp_path)
    Image.new("RGB", (4, 4)).save(tmp_path / "0005.png")
    (tmp_path / "0006.png").rename(tmp_path / "0006 best.png")
    film_of().save(tmp_path)
    assert sorted(contents(tmp_path)) == [*(f"000{index}.png" for index in (0, 1, 2, 3, 5)), "0006 best.png"]


def test_a_frame_that_was_kept_under_another_number_is_spared(tmp_path):
    film_of(frames=range(7)).save(tmp_path)
    (tmp_path / "0005.png").rename(tmp_path / "20240101.png")
    film_of().save(tmp_path)
    assert sorted(contents(tmp_path)) == [*(f"000{index}.png" for index in range(4)), "20240101.png"]


@pytest.mark.parametrize("resume", [False, True])
def test_a_picture_that_is_no_frame_of_ours_stops_the_film_before_it_starts(tmp_path, resume):
    Image.new("RGB", (4, 4)).save(tmp_path / "0002.png")
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match=r"0002\.png"):
        film_of().save(tmp_path, resume=resume)
    assert contents(tmp_path) == before


def test_resuming_draws_only_the_missing_frames(tmp_path):
    film_of().save(tmp_path)
    (tmp_path / "0002.png").unlink()
    assert drawn_on_resuming(film_of(frames=range(6)), tmp_path) == [2, 4, 5]


@pytest.mark.parametrize("name", ["frames", "film.gif", "film.webp", "film.mp4"])
@pytest.mark.parametrize(
    "options",
    [
        {"frames": range(2, 6)},
        {"frames": range(3)},
        {"size": (30, 24)},
        {"antialias": False},
        {"turntable": True},
        {"fps": 10},
        {"camera": TCamera((4, -20, 6), (4, 0, 0), size=(32, 24))},
        {"world": slider(8)},
        {"world": changed(material=Material("red", texture=np.eye(2)))},
        {"world": changed(mode="flat")},
    ],
    ids=lambda options: next(iter(options)),
)
def test_resuming_gives_what_a_fresh_run_gives(tmp_path, name, options):
    for folder in ("resumed", "fresh"):
        (tmp_path / folder).mkdir()
    film_of().save(tmp_path / "resumed" / name)
    film_of(**options).save(tmp_path / "resumed" / name, resume=True)
    film_of(**options).save(tmp_path / "fresh" / name)
    assert contents(tmp_path / "resumed") == contents(tmp_path / "fresh")
    assert drawn_on_resuming(film_of(**options), tmp_path / "resumed" / name) == []


def test_a_transparent_gif_is_known_again(tmp_path):
    film = film_of(cube(background="transparent"))
    film.save(tmp_path / "clear.gif")
    assert drawn_on_resuming(film, tmp_path / "clear.gif") == []


def test_resuming_notices_that_a_shading_mode_has_changed(tmp_path):
    def film_in(level):
        # The level is a global of a nested function, which only the traced code shows for sure.
        code = "lambda pixel: pixel.at_corners(lambda corner: LEVEL)"
        shading_mode(name="test_grey")(eval(code, {"LEVEL": level, "__name__": __name__}))
        return film_of(changed(mode="test_grey"))

    film_in(0.25).save(tmp_path)
    assert drawn_on_resuming(film_in(0.25), tmp_path) == []
    assert drawn_on_resuming(film_in(0.5), tmp_path) == [0, 1, 2, 3]


def test_a_fingerprint_is_the_same_in_any_process_and_after_the_world_is_played():
    script = (
        "from engine3d.film.fingerprints import fingerprint\n"
        "from support.every_feature import world_with_every_feature\n"
        "print(fingerprint(world_with_every_feature()))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "7"}
    elsewhere = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    world = world_with_every_feature()
    world.triangles(3), world.bounds(5)
    assert fingerprint(world) == elsewhere.strip()


def test_a_fingerprint_reaches_the_end_of_a_long_chain_of_parents():
    world = cube()
    for _ in range(2000):
        last = world.add(parent=world.objects[-1])
    before, last.position = fingerprint(world), (0, 0, 1)
    assert fingerprint(world) != before
