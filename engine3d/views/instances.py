"""What each id covers of a picture, and would cover alone: the boxes and masks of a data set."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools
from engine3d.views.run_lengths import coco_rle

Box: TypeAlias = tuple[int, int, int, int]


class Silhouette:
    """The pixels in which one id is seen, and its *whole*: those in which it would be seen if it were alone.

    Both end at the picture's edges. A box is the x, y, width and height of the pixels, as in COCO and BOP.
    """

    def __init__(self, pieces: NDArray[Any], size: tuple[int, int], areas: list[int], boxes: list[Box]) -> None:
        self._pieces, self._size = pieces, size
        self.area, self.whole_area = areas
        self.box = boxes[0] if self.area else None
        """None if it is all hidden."""
        self.whole_box = boxes[1]

    @property
    def visible_share(self) -> float:
        """`area` over `whole_area`."""
        return self.area / self.whole_area

    @property
    def mask(self) -> Bools:
        """(h, w) bool: where it is seen. It is made each time that it is read."""
        return self._mask("visible")

    @property
    def whole_mask(self) -> Bools:
        """(h, w) bool: its amodal mask. It is made each time that it is read."""
        return self._mask("whole")

    @property
    def rle(self) -> dict[str, Any]:
        """`mask` as the `segmentation` of a COCO annotation."""
        return coco_rle(*self._pixels("visible"), self._size)

    @property
    def whole_rle(self) -> dict[str, Any]:
        """The same for `whole_mask`."""
        return coco_rle(*self._pixels("whole"), self._size)

    def _mask(self, stencil: str) -> Bools:
        (crop, left, top), mask = self._pixels(stencil), np.zeros(self._size[::-1], bool)
        mask[top : top + crop.shape[0], left : left + crop.shape[1]] = crop
        return mask

    def _pixels(self, stencil: str) -> tuple[Bools, int, int]:
        """Return the part of a mask that is in the whole box, and its left and top."""
        (left, top, width, height), rows = self.whole_box, self._pieces[stencil]["rows"]
        side = rows.shape[1]
        squares = np.unpackbits(rows.astype("<i8").view(np.uint8), bitorder="little").reshape(-1, side, side)
        padded = np.zeros((height + 2 * side, width + 2 * side), bool)
        xs, ys = (self._pieces["left"] - left + side).tolist(), (self._pieces["top"] - top + side).tolist()
        for x, y, square in zip(xs, ys, squares.view(bool), strict=True):
            padded[y : y + side, x : x + side] |= square
        return padded[side:-side, side:-side], left, top

    def __repr__(self) -> str:
        return f"Silhouette(box={self.box}, whole_box={self.whole_box}, visible_share={self.visible_share:.3g})"


def silhouettes_of(pieces: NDArray[Any], size: tuple[int, int]) -> dict[int, Silhouette]:
    """Put `MASK_PIECE`s together, in the order of their ids."""
    pieces = pieces.take(pieces["id"].argsort())
    ids, starts = np.unique(pieces["id"], return_index=True)
    areas, boxes = [], []
    for stencil in (pieces["visible"], pieces["whole"]):
        corners = stencil["box"]
        low, high = np.minimum.reduceat(corners[:, :2], starts), np.maximum.reduceat(corners[:, 2:], starts)
        areas.append(np.add.reduceat(stencil["area"], starts).tolist())
        boxes.append(map(tuple, np.concatenate([low, high - low], axis=1).tolist()))
    rows = zip(ids.tolist(), pairwise([*starts.tolist(), len(pieces)]), *areas, *boxes, strict=True)
    return {id: Silhouette(pieces[start:end], size, each[:2], each[2:]) for id, (start, end), *each in rows}
