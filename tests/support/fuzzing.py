"""A seeded mutation fuzzer for the readers: each damaged file must end in a sound world or a `FormatError`."""

import random
import struct
import traceback
import warnings
from collections import Counter

import numpy as np

from engine3d import FormatError, load
from engine3d_formats import Limits, Report

# Low enough that a file which asks for too much is refused before it strains a test machine.
SMALL_LIMITS = Limits(objects=10_000, primitives=1_000_000, texture_pixels=4_000_000)

_AWKWARD = [
    *(struct.pack("<H", value) for value in (0, 1, 2, 5, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF)),
    *(struct.pack("<I", value) for value in (0, 1, 2, 3, 6, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)),
    *(struct.pack(kind, value) for kind in ("<f", "<d") for value in (np.nan, np.inf, -1, 0, 1e-42, 3e38)),
    *(struct.pack("<d", value) for value in (5e-324, 1e-300, 1e99, -1e99, 1e308)),
]


def mutate(data, rng, keep_length=False):
    """Return `data` with one to three faults: flipped bits, awkward numbers, and runs cut, repeated or moved."""
    damaged = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 3))):
        if not damaged:
            break
        at, run, other = rng.randrange(len(damaged)), 1 << rng.randrange(8), rng.randrange(len(damaged))
        match rng.randrange(6 if keep_length else 9):
            case 0:
                damaged[at] ^= 1 << rng.randrange(8)
            case 1:
                damaged[at] = (damaged[at] + rng.choice((-1, 1, rng.randrange(256)))) % 256
            case 2 | 3 | 4:
                _overwrite(damaged, at, rng.choice(_AWKWARD))
            case 5:
                _overwrite(damaged, at, damaged[other : other + run])
            case 6:
                del damaged[at : at + run]
            case 7:
                damaged[at:at] = damaged[other : other + run]
            case 8:
                del damaged[at:]
    return bytes(damaged)


def _overwrite(data, at, patch):
    data[at : at + len(patch)] = patch[: len(data) - at]


def assert_sound(world):
    """Check that a world can be posed and measured through its whole run, and viewed through its cameras."""
    first, last = world.frame_range()
    for frame in (0, first + (last - first) * 0.37):
        assert np.isfinite(world.triangles(frame, hidden=True)).all()
        assert np.isfinite(world.segments(frame, hidden=True)).all()
        for node in (*world.lights, *world.cameras.values()):
            node.at(frame)
    for obj in world.objects:
        assert obj.slot_materials()


def assert_own_words(error):
    """Check that a refusal comes from a `raise` of ours, and is not some other exception in a wrapper."""
    if (cause := error.__cause__) is not None:
        origin = traceback.extract_tb(cause.__traceback__)[-1]
        assert isinstance(cause, ValueError) and "engine3d" in origin.filename and origin.line.startswith("raise")


def fuzz(path, seeds, cases, *, seed=0, damage=mutate, check=assert_sound, check_error=lambda error: None):
    """Load `cases` damaged copies of the files' bytes in `seeds` from `path`, and count "read" and "refused".

    `damage(data, rng)` makes each copy. Any other exception, or a warning, fails and leaves that copy at `path`.
    """
    outcomes = Counter()
    for case in range(cases):
        rng = random.Random(f"{seed}/{case}")
        path.write_bytes(damage(rng.choice(seeds), rng))
        try:
            with warnings.catch_warnings(action="error"):
                outcomes[_outcome(path, check, check_error)] += 1
        except Exception as error:
            error.add_note(f"case {case} of seed {seed}, kept in {path}")
            raise
    return outcomes


def _outcome(path, check, check_error):
    try:
        world = load(path, limits=SMALL_LIMITS, report=Report(path))
    except FormatError as error:
        assert path.name in str(error)
        assert str(error).isprintable()
        check_error(error)
        return "refused"
    check(world)
    return "read"
