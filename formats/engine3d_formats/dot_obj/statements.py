"""An OBJ file's statements, sorted into the plain form that trimesh reads right.

Left to itself, trimesh passes over lines, points and indented vertices, counts negative indices from the end of the
file, and finds keywords inside comments and names.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from engine3d_formats.guard import lines_of
from engine3d_formats.source import Source

_NUMBERS_NEEDED = {"v": 3, "vt": 2, "vn": 3}
_OF_NO_EFFECT = {"", "s", "mg", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj"}
_CORNERS = re.compile(r"(?:[1-9]\d{0,17}(?:/\d{0,18}){0,2}(?: |\Z))+", re.ASCII)


class Run(NamedTuple):
    """What some faces, segments or points have in common."""

    name: str
    material: str
    corners: int
    has_uvs: bool
    has_normals: bool


class Statements:
    """The vertices, the cells by run, and the names of the material libraries."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.vertices: dict[str, list[str]] = {keyword: [] for keyword in _NUMBERS_NEEDED}
        self.runs: dict[Run, list[str]] = {}
        self.libraries: list[str] = []
        self._name, self._material = source.path.stem, ""
        for number, line in _joined(lines_of(source.path.read_bytes(), source)):
            try:
                self._add(line)
            except ValueError as error:
                raise source.error(f"{line[:60]!r} {error}", f"line {number}") from None

    def _add(self, line: str) -> None:
        keyword, *words = line.partition("#")[0].split() or [""]
        if keyword in _NUMBERS_NEEDED:
            self.vertices[keyword].append(_vertex(keyword, words))
        elif keyword in ("f", "fo"):
            if len(words) < 3:
                raise ValueError("needs three corners or more")
            self._add_cell(words)
        elif keyword == "l":
            for ends in pairwise(words):
                self._add_cell(list(ends))
        elif keyword == "p":
            for word in words:
                self._add_cell([word])
        elif keyword in ("o", "g"):
            self._name = line[1:].strip() or self._name
        elif keyword == "usemtl":
            self._material = " ".join(line.split()[1:])
        elif keyword == "mtllib":
            self.libraries.append(line[6:].strip())
        elif not re.fullmatch(r"\w{0,16}", keyword, re.ASCII):
            raise ValueError("is no OBJ statement")
        elif keyword not in _OF_NO_EFFECT:
            self._source.report.count("skipped", keyword)

    def _add_cell(self, corners: list[str]) -> None:
        text = " ".join(corners)
        if "-" in text:
            corners = [self._counted_from_start(corner) for corner in corners]
            text = " ".join(corners)
        if not _CORNERS.fullmatch(text):
            raise ValueError("must list vertices by their numbers, from 1")
        _, uv, normal, *_ = (corners[0] + "//").split("/")
        slashes, gaps = (2, not uv) if normal else (bool(uv), False)
        if (
            "/0" in text
            or "/ " in f"{text} "
            or (text.count("/"), text.count("//")) != (slashes * len(corners), gaps * len(corners))
        ):
            text, uv, normal = _uniform(corners)
        run = Run(self._name, self._material, len(corners), bool(uv), bool(normal))
        self.runs.setdefault(run, []).append(text)

    def _counted_from_start(self, corner: str) -> str:
        return "/".join(
            str(len(self.vertices[keyword]) + 1 + int(number)) if re.fullmatch(r"-[1-9][0-9]*", number) else number
            for keyword, number in zip(_NUMBERS_NEEDED, corner.split("/"), strict=False)
        )


def _joined(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield each statement with its line number. A backslash continues a list of numbers on the next line."""
    start: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        if line.endswith("\\") and (start or line.startswith(("v", "f", "l", "p"))):
            start.append(line[:-1])
        else:
            yield number, " ".join([*start, line]) if start else line
            start = []


def _vertex(keyword: str, words: list[str]) -> str:
    needed = _NUMBERS_NEEDED[keyword]
    if keyword == "vt" and words:
        words.append("0")
    if len(words) < needed:
        raise ValueError(f"needs {needed} numbers")
    words = words[: 6 if keyword == "v" and len(words) >= 6 else needed]  # three more are a colour
    try:
        sum(map(float, words))
    except ValueError:
        raise ValueError("holds something that is not a number") from None
    return " ".join(words)


def _uniform(corners: list[str]) -> tuple[str, str, str]:
    """Return corners with only what all of them have, and the first one's UV and normal among that."""
    points, *others = zip(*((corner + "//").split("/")[:3] for corner in corners), strict=True)
    uvs, normals = (
        numbers if all(number.strip("0") for number in numbers) else [""] * len(points) for numbers in others
    )
    return (
        " ".join("/".join(corner).rstrip("/") for corner in zip(points, uvs, normals, strict=True)),
        uvs[0],
        normals[0],
    )
