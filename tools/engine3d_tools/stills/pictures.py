"""Pictures that know their cameras, and sheets of them."""

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from engine3d import Picture, TCamera
from engine3d.pipeline.layout.outputs import OUTPUTS


class Still(Picture):
    """A `Picture`, with the `camera` that was chosen for it."""

    def __init__(self, picture: Picture, camera: TCamera) -> None:
        vars(self).update(vars(picture))
        self.camera = camera


def cell_corners(count: int, size: tuple[int, int]) -> list[tuple[int, int]]:
    """Return the top left (x, y) of each picture in a sheet, which is filled in rows and is no higher than wide."""
    columns, (width, height) = math.ceil(count / math.isqrt(count)), size
    return [(index % columns * width, index // columns * height) for index in range(count)]


def sheet_of(pictures: Sequence[Picture]) -> Picture:
    """Return pictures of one size, side by side."""
    tiles, first = _Tiles(pictures), pictures[0]
    traced = (tiles["linear"], min(each.samples or 0 for each in pictures)) if first.samples else ()
    return Picture(tiles["color"], tiles["alpha"], first.transparent, cast(Any, tiles), first._watch, *traced)


class _Tiles(dict[str, NDArray[Any]]):
    """A sheet's arrays, each put together when it is first read."""

    def __init__(self, pictures: Sequence[Picture]) -> None:
        self._pictures = pictures

    def __missing__(self, name: str) -> NDArray[Any]:
        if not isinstance(getattr(self._pictures[0], name), np.ndarray):
            raise ValueError(f"a sheet has no {name}; each of its views has")
        parts, (width, height) = [getattr(each, name) for each in self._pictures], self._pictures[0].size
        corners = cell_corners(len(parts), (width, height))
        right, bottom = np.max(corners, axis=0)
        # A spare cell has the colour of the background beside it.
        spare = parts[-1][0, -1] if name in ("color", "linear") else OUTPUTS[name].empty
        self[name] = whole = np.full((bottom + height, right + width, *parts[0].shape[2:]), spare, parts[0].dtype)
        for (x, y), part in zip(corners, parts, strict=True):
            whole[y : y + height, x : x + width] = part
        return whole
