"""Damaged and newer files. The environment variable FUZZ_CASES sets the fuzzing's length."""

import os
import struct

import pytest

from engine3d import FormatError, FormatWarning, load, save
from engine3d_formats import Report
from support.chunks_3dt import LIGHT, RIGS, VERSION_1, joined, packed, split
from support.fuzzing import assert_sound, fuzz, mutate

GOOD = VERSION_1.read_bytes()
CASES = int(os.environ.get("FUZZ_CASES", "500"))
RIGGED = RIGS.read_bytes()


def changed(tag, change, data=GOOD):
    return joined([(found, change(payload) if found == tag else payload) for found, payload in split(data)])


def with_an_idle_clip_of_the_wrong_width():
    """The last clip gives the leaf, with its one morph, the path of four weights that the clip before gives the arm."""
    clips = split(RIGGED)[-1][1]
    four, one = (clips[clips.index(name) + len(name) + 16 :][:4] for name in (b"wave", b"shrug"))
    return changed(b"WRLD", lambda data: four.join(data.rsplit(one, 1)), RIGGED)


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "model.3dt").write_bytes(data)
        return load(tmp_path / "model.3dt")

    return read


def test_a_file_cut_at_or_near_any_chunk_is_refused(read):
    end = 16
    for chunk in [*split(GOOD), (b"END ", b"1234")]:
        for cut in (end - 1, end, end + 9, end + 17):
            with pytest.raises(FormatError, match="cut short"):
                read(GOOD[:cut])
        end += len(packed(*chunk))


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "byte 0: not a 3DT file"),
        (GOOD.replace(b"\r\n", b"\n"), "byte 0: not a 3DT file"),
        (GOOD[:8] + b"\2" + GOOD[9:], "3DT version 2 needs a newer engine3d"),
        (GOOD + bytes(8), "data after the END"),
        (GOOD.replace(b"sail", b"Sail"), r"MESH chunk at byte \d+: the checksum is wrong"),
        (GOOD.replace(b"GRAD", b"gRAD"), "the checksum is wrong"),
        (GOOD.replace(packed(*split(GOOD)[-1]), b""), "chunks are missing"),
        (joined(split(GOOD)[:-1]), "no WRLD"),
        (joined([*split(GOOD), split(GOOD)[-1]]), "WRLD must be the last"),
        (joined([(b"BONE", b""), *split(GOOD)]), "BONE chunk at byte 16: .* needs a newer engine3d"),
        (changed(b"MESH", lambda data: data[:60]), "ends inside its field 'points'"),
        (changed(b"MESH", lambda data: data.replace(b"f64", b"f16")), "point_format must be"),
        (changed(b"MESH", lambda data: data.replace(struct.pack("<2i", 2, 3), b"\4\0\0\0" * 2)), "out of range"),
        (changed(b"IMAG", lambda data: data[:-40] + bytes(40)), "image"),
        (changed(b"OBJT", lambda data: data.replace(b"group\0", b"group\1\x7f\0\0\0")), "record 127, which is not"),
        (changed(b"RIGG", lambda data: b"\xff" * 4 + data[4:], RIGGED), "not 4294967295 for each point"),
        (changed(b"RIGG", lambda data: data.replace(b"\2\0\0\0" * 2, b"\3\0\0\0" * 2), RIGGED), "uses 4"),
        (changed(b"MRPH", lambda data: data.replace(b"\0\0\x80\x3f", b"\0\0\xc0\x7f"), RIGGED), "NaN"),
        (joined([*split(RIGGED)[:-1], *[c for c in split(RIGGED) if c[0] == b"SKIN"]]), "two skins"),
        (with_an_idle_clip_of_the_wrong_width(), "'leaf' is given 4 weights"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(read, data, complaint):
    with pytest.raises(FormatError, match=f"model.3dt: .*{complaint}"):
        read(data)


def test_unknown_optional_chunks_are_skipped_and_counted(read):
    chunks = [part for chunk in split(GOOD) for part in (chunk, (b"note", b"hello"))]

    with pytest.warns(FormatWarning, match=rf"skipped: note chunk \({len(split(GOOD))}\)"):
        assert read(joined(chunks)).objects["first"].mesh.name == "sail"


def test_fields_added_at_the_end_of_a_record_are_skipped_and_counted(read):
    known = bytes(1 + 8 + 4)  # mounted, skew and distortion, which the stored file ends before
    with pytest.warns(FormatWarning, match=r"skipped: newer fields of a CAMR chunk \(3\)"):
        assert read(changed(b"CAMR", lambda data: data + known + b"more")).cameras["main"].fov == 40


def test_no_damage_gets_past_the_checksums(tmp_path):
    def undamaged(_):
        assert (tmp_path / "model.3dt").read_bytes() == GOOD

    assert fuzz(tmp_path / "model.3dt", [GOOD], CASES // 4, check=undamaged)["refused"] > CASES // 5


def behind_the_checksums(data, rng):
    chunks = split(data)
    row, other = rng.randrange(len(chunks)), rng.choice(chunks)
    tag, payload = chunks[row]
    if rng.random() < 0.1:
        chunks[row : row + 1] = rng.choice([[], [other], [other, chunks[row]], [(other[0], payload)]])
    else:
        chunks[row] = tag, mutate(payload, rng, keep_length=rng.random() < 0.8)
    return joined(chunks)


def test_damage_with_right_checksums_ends_in_a_sound_world_or_a_format_error(tmp_path):
    path = tmp_path / "model.3dt"
    path.write_bytes(GOOD)
    save(load(path), path, fixed="23.9", report=Report(path))

    outcomes = fuzz(path, [GOOD, LIGHT.read_bytes(), path.read_bytes()], CASES, damage=behind_the_checksums)

    assert min(outcomes["read"], outcomes["refused"]) > CASES // 20


def test_a_damaged_rig_is_refused_or_can_be_posed_in_every_clip(tmp_path):
    def check(world):
        for clip in (None, *world.clips):
            world.play(clip)
            assert_sound(world)

    outcomes = fuzz(tmp_path / "model.3dt", [RIGGED], CASES // 2, damage=behind_the_checksums, check=check)

    assert min(outcomes["read"], outcomes["refused"]) > CASES // 40
