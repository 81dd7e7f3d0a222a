"""Painting on a finished picture."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine3d.maths.arrays import Bytes, Floats, Vec3, ranges
from engine3d.overlay.lettering import Lettering, lettering
from engine3d.scene.ink import LUMA, is_light, prevailing_color
from engine3d.scene.overlays import Overlay

_TEXT_HEIGHT = 1 / 30  # of the picture's shorter side
_DARK_INK, _GREY_INK, _LIGHT_INK = (0.1, 0.1, 0.1), (0.45, 0.45, 0.45), (0.95, 0.95, 0.95)
_LEAST_CONTRAST = 0.25
_LINE_WIDTH = 0.06  # in text heights


def text_height(overlay: Overlay, size: tuple[int, int]) -> float:
    """Return the pixels that all of an overlay is measured in, in a picture of some size."""
    return overlay.size * _TEXT_HEIGHT * min(size)


class Pen(NamedTuple):
    """How one overlay is drawn."""

    height: float
    ink: Vec3
    halo: Vec3
    """What lies round its text, to part that from whatever is behind."""
    rule: Vec3
    """For lines that have no halo. Where the background is not known, it is a grey that shows on any."""

    @property
    def width(self) -> float:
        """That of its lines, in pixels."""
        return max(_LINE_WIDTH * self.height, 1.0)


class Canvas:
    """A picture's colours and alpha, which are changed in place."""

    def __init__(self, color: Bytes, alpha: Bytes, transparent: bool) -> None:
        self._color, self._alpha, self._transparent = color, alpha, transparent
        self.size = color.shape[1], color.shape[0]
        self._paper: Vec3 = (1.0, 1.0, 1.0) if transparent else prevailing_color(color, alpha)

    def pen(self, overlay: Overlay) -> Pen:
        """Return a pen that shows on the background. Its halo is the background's colour, if the ink shows on that."""
        ink = overlay.color or _against(self._paper)
        stands_out = abs(LUMA @ np.subtract(ink, self._paper)) >= _LEAST_CONTRAST
        halo, rule = self._paper if stands_out else _against(ink), _GREY_INK if self._transparent else ink
        return Pen(text_height(overlay, self.size), ink, halo, overlay.color or rule)

    def lettering(self, text: str, pen: Pen) -> Lettering:
        """Return text that fits the picture."""
        return lettering(text, pen.height, self.size)

    def write(self, text: Lettering, centre: ArrayLike, pen: Pen) -> None:
        """Draw text round a centre, or as near as it can be without leaving the picture."""
        corner = np.minimum(np.subtract(centre, np.divide(text.size, 2)), np.subtract(self.size, text.size) - 2)
        left, top = np.rint(np.maximum(corner, 2)).astype(int) - text.padding
        self.paint(text.halo / 255, left, top, pen.halo)
        self.paint(text.ink / 255, left, top, pen.ink)

    def stroke(
        self, segments: Floats, width: float, color: Vec3, opacity: float = 1, depth: Floats | None = None
    ) -> None:
        """Draw (n, 2, 2) smooth lines. If their ends have depths too, what is nearer in `depth` hides them."""
        segments = segments[(np.abs(segments[..., :2]) < 4 * max(self.size)).all(axis=(1, 2))]  # and so, not NaN
        starts, steps = segments[:, 0], segments[:, 1] - segments[:, 0]
        spacing = max(math.floor(width), 1)
        counts = np.ceil(np.hypot(*steps[:, :2].T) / spacing).astype(np.intp) + 1
        rows = np.arange(len(counts)).repeat(counts)
        along = ranges(0, counts) / np.maximum(counts[rows] - 1, 1)
        samples = starts[rows] + steps[rows] * along[:, None]

        # Each sample offers the pixels round it, which are covered by their distance from its segment.
        radius = math.ceil((width + spacing - 1) / 2)
        reach = np.arange(-radius, radius + 1)
        x, y = np.floor(samples[:, 0, None, None]) + reach, np.floor(samples[:, 1, None, None]) + reach[:, None]
        (from_x, from_y), (dx, dy) = (each[rows, :2].T[..., None, None] for each in (starts, steps))
        off_x, off_y = x + 0.5 - from_x, y + 0.5 - from_y
        nearest = ((off_x * dx + off_y * dy) / np.maximum(dx * dx + dy * dy, 1e-12)).clip(0, 1)
        coverage = np.minimum(width / 2 + 0.5 - np.hypot(off_x - nearest * dx, off_y - nearest * dy), 1)
        shown = (coverage > 0) & (x >= 0) & (x < self.size[0]) & (y >= 0) & (y < self.size[1])
        pixels, coverage = (y * self.size[0] + x)[shown].astype(np.intp), coverage[shown]
        if depth is not None:
            coverage *= depth.ravel()[pixels] >= samples[np.nonzero(shown)[0], 2]
        pixels, places = np.unique(pixels, return_inverse=True)
        np.maximum.at(most := np.zeros(len(pixels)), places, coverage)
        self._blend(np.divmod(pixels, self.size[0]), most * opacity, color)

    def paint(self, coverage: Floats, left: int, top: int, color: ArrayLike) -> None:
        """Lay one colour, or an image, over a rectangle that may stick out of the picture."""
        rows, columns = np.nonzero(coverage)
        inside = (rows >= -top) & (rows < self.size[1] - top) & (columns >= -left) & (columns < self.size[0] - left)
        own = rows[inside], columns[inside]
        self._blend((own[0] + top, own[1] + left), coverage[own], np.broadcast_to(color, (*coverage.shape, 3))[own])

    def _blend(self, pixels: tuple[np.ndarray, np.ndarray], coverage: Floats, color: ArrayLike) -> None:
        """Porter and Duff's "over", for colours that are not multiplied by their alpha."""
        alpha = coverage + self._alpha[pixels] / 255 * (1 - coverage)
        share = (coverage / np.maximum(alpha, 1e-9) if self._transparent else coverage)[:, None]
        self._color[pixels] = np.rint(self._color[pixels] * (1 - share) + np.multiply(color, 255) * share)
        self._alpha[pixels] = np.rint(alpha * 255)


def beside(point: ArrayLike, direction: ArrayLike, text: Lettering) -> Floats:
    """Return the centre of text that begins at a point and lies in some direction from it."""
    way = np.asarray(direction, np.float64)
    centre: Floats = point + (1.5 * way / (np.hypot(*way) or 1)).clip(-1, 1) * text.size / 2
    return centre


def _against(color: Vec3) -> Vec3:
    return _DARK_INK if is_light(color) else _LIGHT_INK
