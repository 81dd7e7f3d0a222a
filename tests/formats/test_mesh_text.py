"""OBJ, STL and PLY as text, as people and small programs save it."""

import codecs

import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import FormatError
from support.exchange import loaded, mutate_text
from support.fuzzing import assert_own_words, fuzz, mutate
from support.mesh_texts import FACET, MTL, PLY, POINTS, STL, TEXTS

AS_SAVED = {
    "clean": lambda data: data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "byte-order mark": lambda data: codecs.BOM_UTF8 + data,
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\n") + b" \n",
    "no last line end": bytes.rstrip,
    "indents and padding": lambda data: data.replace(b"\n", b" \n\t"),
    "tabs": lambda data: data.replace(b" 0", b"\t0").replace(b" 1", b"\t 1"),
}


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize("change", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, suffix, change):
    (tmp_path / "My Paints.MTL").write_bytes(AS_SAVED[change](MTL.encode()))
    world, remarks = loaded(tmp_path / f"Tür 門.{suffix}", AS_SAVED[change](TEXTS[suffix].encode()))

    assert_array_equal(world.triangles(), [[(0, 0, 0), (1, 0, 0), (0, 0, 1)]])
    assert (world.objects.names(), remarks) == (["Tür 門"], "")
    if suffix == "obj":
        assert (world.objects[0].material.color, world.objects[0].material.opacity) == ((1, 0, 0), 0.75)


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        *((suffix, b"", "not") for suffix in TEXTS),
        *((suffix, text.encode("utf-16"), "UTF-16") for suffix, text in TEXTS.items()),
        ("obj", POINTS + "f 1 2 4\n", "nothing that can be read.*corner that is missing"),
        ("obj", POINTS + "<html>\n", "line 4.*no OBJ statement"),
        ("obj", POINTS + "f 1 2 3\nf 1 2", "cut short"),
        ("obj", POINTS + "vt 0 0\nf 1/1 2/1 3", "cut short"),
        ("obj", POINTS + "v 1 2", "cut short"),
        ("obj", "v 1;2;3\n", "'1;2;3' is not a number"),
        ("stl", STL + f"solid second\n{FACET}", "'second'.*cut short"),
        ("stl", STL.replace("vertex 1 0 0", "vertex 1 blah 0"), "'blah' is not a number"),
        ("ply", PLY.replace("face 1", "face 2"), "4 rows.*counts 5.*cut short"),
        ("ply", PLY + "3 0 1 2\n", "5 rows.*counts 4"),
        ("ply", PLY[:-3], "face 0: is cut short"),
        ("ply", PLY.replace("vertex 3", "vertex 3000000000"), "limit"),
        ("ply", PLY.replace("vertex 3", "vertex 100000000"), "memory would be"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, suffix, content, cause):
    with pytest.raises(FormatError, match=cause):
        loaded(tmp_path / f"bad.{suffix}", content)


def two_triangles(suffix, x):
    """The triangle, and one more with `x` as a corner's X."""
    return {
        "obj": f"{POINTS}v {x} 0 1\nf 1 2 3\nf 1 2 4\n",
        "stl": STL.replace(FACET, FACET + FACET.replace("vertex 0 0 1", f"vertex {x} -1 0")),
        "ply": PLY.replace("vertex 3", "vertex 4")
        .replace("face 1", "face 2")
        .replace("3 0", f"{x} -1 0\n3 0 1 3\n3 0"),
    }[suffix]


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize("x", ["nan", "-inf", "-nan(ind)", "1.#QNAN", "-1.#IND00", "1e38", "?", ""])
def test_a_bad_number_costs_only_its_own_faces(tmp_path, suffix, x):
    world, remarks = loaded(tmp_path / f"a.{suffix}", two_triangles(suffix, x))

    assert_array_equal(world.triangles(), [[(0, 0, 0), (1, 0, 0), (0, 0, 1)]])
    assert "dropped: triangles with a corner that is missing or not finite (1)" in remarks


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize("x", ["2.5", "+25e-1", ".25E+001", "2,5"])
def test_numbers_are_read_however_they_are_printed(tmp_path, suffix, x):
    world, remarks = loaded(tmp_path / f"a.{suffix}", two_triangles(suffix, x))

    assert_array_equal(world.bounds(), [(0, -1, 0), (2.5, 0, 1)])
    assert ("decimal points" in remarks) == ("," in x)


@pytest.mark.parametrize("suffix", ["obj", "stl"])
def test_a_name_in_another_encoding_stays_distinct_and_the_cause_is_named(tmp_path, suffix):
    world, remarks = loaded(tmp_path / f"a.{suffix}", TEXTS[suffix].replace(" 門", "").encode("latin-1"))

    assert world.objects.names() == [r"T\xfcr"]
    assert "not UTF-8" in remarks


@pytest.mark.parametrize(
    ("suffix", "options"), [("obj", {}), ("stl", {"file_type": "stl_ascii"}), ("ply", {"encoding": "ascii"})]
)
def test_a_file_of_many_blocks_is_read_as_trimesh_wrote_it(tmp_path, monkeypatch, suffix, options):
    monkeypatch.setattr("engine3d_formats.text._BLOCK", 300)
    (ball := trimesh.creation.icosphere(2, radius=37)).export(path := tmp_path / f"a.{suffix}", **options)
    wanted = ball.triangles[..., [0, 2, 1]] * (1, -1, 1) if suffix == "obj" else ball.triangles

    assert_allclose(loaded(path)[0].triangles(), wanted, atol=1e-5)


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize("damage", [mutate, mutate_text])
def test_damaged_files_end_in_a_sound_world_or_a_refusal_in_our_own_words(tmp_path, suffix, damage):
    seeds = [two_triangles(suffix, 2).encode()]
    outcomes = fuzz(tmp_path / f"fuzzed.{suffix}", seeds, 150, damage=damage, check_error=assert_own_words)

    assert min(outcomes["read"], outcomes["refused"]) > 5
