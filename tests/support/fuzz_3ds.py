"""Fuzz the 3DS reader. For a long run: `PYTHONPATH=tests python -m support.fuzz_3ds CASES [SEED]`."""

import struct
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from PIL import Image

from engine3d import load, save
from engine3d_formats import Report
from support.bytes_3ds import every_feature, file, walk
from support.fuzzing import fuzz, mutate


def damage(data, rng):
    """Return a damaged copy. Most keep their chunks' lengths right, so that the damage reaches past that check."""
    chunks = list(walk(data))
    _, start, end = rng.choice(chunks[1:])
    match rng.randrange(6):
        case 0:
            return mutate(data, rng)
        case 1:
            return mutate(data, rng, keep_length=True)
        case 2:
            _, other_start, other_end = rng.choice(chunks[1:])
            patch = rng.choice([b"", data[start:end] * 2, data[other_start:other_end]])
        case _:
            _, start, end = rng.choice([this for this, after in pairwise(chunks) if after[1] >= this[2]])
            body = mutate(data[start + 6 : end], rng, keep_length=rng.random() < 0.8)
            patch = data[start : start + 2] + struct.pack("<I", 6 + len(body)) + body
    damaged = bytearray(data[:start] + patch + data[end:])
    for _, outer_start, outer_end in chunks:
        if outer_start < start and end <= outer_end:
            struct.pack_into("<I", damaged, outer_start + 2, outer_end - outer_start + len(damaged) - len(data))
    return bytes(damaged)


def parts_of(data):
    """Return small files that each keep one stretch of a whole one's scene and nodes. They load far faster."""
    chunks = [(kind, data[start:end]) for kind, start, end in walk(data)]
    paint, wire = (part for kind, part in chunks if kind == 0xAFFF)
    mesh, camera, spot = (part for kind, part in chunks if kind == 0x4000)
    nodes = [part for kind, part in chunks if 0xB002 <= kind <= 0xB007]
    return [
        file([mesh]),
        file([paint, wire]),
        file([], nodes[:1]),
        file([mesh], nodes[1:2]),
        file([camera], nodes[3:5]),
        file([spot], nodes[5:7]),
    ]


def run(folder, cases, seed=0):
    """Fuzz a file built with `struct`, our own copy of it and parts of it, and return the counts of the outcomes."""
    Image.new("RGBA", (2, 2), (9, 99, 199, 128)).save(folder / "map.png")
    (built := folder / "built.3ds").write_bytes(every_feature())
    save(load(built, report=Report(built)), written := folder / "written.3ds", report=Report(written))
    seeds = [built.read_bytes(), written.read_bytes(), *parts_of(built.read_bytes())]
    return fuzz(folder / "case.3ds", seeds, cases, seed=seed, damage=damage)


if __name__ == "__main__":
    print(dict(run(Path(tempfile.mkdtemp()), *map(int, sys.argv[1:]))))
