"""Loading and writing large DXF files, against `ezdxf.readfile` and ezdxf's own way of writing.

Usage: load_dxf.py [--faces 70000 700000] [--rounds 1] [STYLE]... Linux only. Exits 1 if a target is missed.
"""

import argparse
import gc
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ezdxf.filemanagement import new, readfile
from timing import holds, processor_seconds

from engine3d import Mesh, TWorld, primitives
from engine3d_formats import Report, load, save

LEAST_GAIN = 8
MOST_MEMORY = 4  # times the file's size


def written(mesh: Mesh, path: Path, **options: Any) -> None:
    world = TWorld()
    world.add(mesh)
    save(world, path, report=Report(path), **options)


def lines(mesh: Mesh, path: Path) -> None:
    written(Mesh(mesh.points, segments=mesh.faces[:, :2]), path)


def typed(mesh: Mesh, path: Path, head: Callable[[int], str], number: str, line_end: str = "\r\n") -> None:
    """Write 3DFACEs at map coordinates, as small programs do. `head` gives each one's first tags."""
    corners = "".join(f"{axis + corner:3}\n{number}\n" for corner in range(4) for axis in (10, 20, 30))
    rows = (mesh.points * 500 + (512_000, 5_403_000, 300))[mesh.faces[:, [0, 1, 2, 2]]].reshape(-1, 12)
    with path.open("w", encoding="cp1252", newline=line_end) as file:
        file.write("  0\nSECTION\n  2\nENTITIES\n")
        file.writelines(head(place) + corners % tuple(row.tolist()) for place, row in enumerate(rows))
        file.write("  0\nENDSEC\n  0\nEOF\n")


def mixed(place: int) -> str:
    """Layers and colours that change with every face, XDATA on a line among them, and now and then a circle."""
    line = "  0\nLINE\n  8\nKanten\n 10\n512000\n 20\n5403000\n 11\n512001\n 21\n5403000\n1001\nACAD\n1070\n1\n"
    circle = "  0\nCIRCLE\n 10\n512000\n 20\n5403000\n 40\n1\n"
    face = f"  0\n3DFACE\n  5\n{place + 256:X}\n  8\nGelände {place % 7}\n" + f" 62\n{place % 5}\n" * (place % 2)
    return circle * (place % 2000 == 0) + line * (place % 10 == 0) + face


STYLES: dict[str, Callable[[Mesh, Path], None]] = {
    "3dface": written,
    "survey": partial(typed, head=lambda _: "  0\n3DFACE\n  8\nTIN\n", number="%.3f"),
    "padded": partial(typed, head=lambda _: "  0\n3DFACE  \n  8\nTIN     \n", number="%-20.9E"),
    "mixed": partial(typed, head=mixed, number="%.6f"),
    "line": lines,
    "polyface": partial(written, entity="polyface"),
}


def written_by_ezdxf(mesh: Mesh, path: Path) -> None:
    space = (drawing := new("R2010")).modelspace()
    for corners in mesh.points[mesh.faces].tolist():
        space.add_3dface(corners, {"layer": "torus", "color": 7, "true_color": 0xFFFFFF})
    drawing.saveas(path)


def peak() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def memory_to_load(path: Path) -> int:
    """Return how far loading raises the peak of a new process."""
    return int(subprocess.check_output([sys.executable, __file__, "--peak", path]))


def seconds(work: Callable[[], object]) -> float:
    gc.collect()  # or ezdxf's drawing would be freed in the time of what comes next
    return processor_seconds(work)


def least_seconds(rounds: int, *works: Callable[[], object]) -> list[float]:
    return list(map(min, zip(*([seconds(work) for work in works] for _ in range(rounds)), strict=True)))


def results(faces: int, styles: list[str], rounds: int, path: Path) -> Iterator[bool]:
    mesh = primitives.torus(segments=faces // 250, sides=125)
    for style in styles:
        name = f"{len(mesh.faces):,} {style}"
        if style == "write":
            theirs, ours = least_seconds(rounds, partial(written_by_ezdxf, mesh, path), partial(written, mesh, path))
            yield holds(f"{name}, ezdxf / save", theirs, ours, least=LEAST_GAIN)
            continue
        STYLES[style](mesh, path)
        theirs, ours = least_seconds(rounds, partial(readfile, path), partial(load, path, report=Report(path)))
        yield holds(f"{name}, ezdxf.readfile / load", theirs, ours, least=LEAST_GAIN)
        yield holds(f"{name}, memory / file", memory_to_load(path), path.stat().st_size, most=MOST_MEMORY, unit="MB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("styles", nargs="*", default=[*STYLES, "write"], metavar="STYLE", help=", ".join(STYLES))
    parser.add_argument("--faces", nargs="+", type=int, default=[70_000, 700_000])
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--peak", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        written(primitives.cube(), path := Path(folder, "model.dxf"))
        load(path)  # imports are not counted
        if args.peak:
            before = peak()
            load(args.peak, report=Report(args.peak))
            print(peak() - before)
            return 0
        held = [each for faces in args.faces for each in results(faces, args.styles, args.rounds, path)]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
