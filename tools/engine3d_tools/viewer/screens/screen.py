"""What the terminal's screen holds: the picture, with a list, help and a message over it and the status below."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from blessed import Terminal

from engine3d.maths.arrays import Bytes
from engine3d_tools.viewer.captions import help_of, message_of, status_of
from engine3d_tools.viewer.help import Entry
from engine3d_tools.viewer.inspection.outline import Row, Zone, zone_at
from engine3d_tools.viewer.screens.cells import half_blocks, ramp_rows
from engine3d_tools.viewer.state import Viewer

_USUAL_CELL = 0.5  # width over height
_LIST_WIDTH, _DEEPEST, _STEP = 32, 5, 2  # in cells, but for the depth
_FOLDS, _BOXES = {None: " ", False: "+", True: "-"}, {True: "x", None: "/", False: "."}
_MOST_MESSAGE_LINES = 3
_SAMPLES = 4  # cells are so few that even a moving picture can be antialiased


class Screen:
    """Composes a viewer's pictures and words into rows, in colour or in `plain` ASCII."""

    def __init__(self, viewer: Viewer, terminal: Terminal, plain: bool) -> None:
        self._viewer, self._terminal, self._plain = viewer, terminal, plain
        self._pixels_a_row = 1 if plain else 2
        self.columns = self.picture_rows = 0
        self._rows: list[Row] = []
        viewer.moving_samples = _SAMPLES

    def fit(self, columns: int, picture_rows: int, cell_aspect: float | None = None) -> None:
        """Size the viewer's picture for so many cells, of that width over height."""
        self.columns, self.picture_rows = max(columns, 1), max(picture_rows, 1)
        size = self.columns, self.picture_rows * self._pixels_a_row
        self._viewer.resize(size, (cell_aspect or _USUAL_CELL) * self._pixels_a_row)

    def take(self, colors: Bytes) -> None:
        """Keep the viewer's latest picture."""
        self._colors, self._coverage = self._enlarged(colors), self._enlarged(self._viewer.drawing.coverage)

    def _enlarged(self, image: Bytes) -> Bytes:
        width, height = self._viewer.size
        rows, columns = np.arange(height) * image.shape[0] // height, np.arange(width) * image.shape[1] // width
        enlarged: Bytes = image[np.ix_(rows, columns)]
        return enlarged

    def picture(self, words: dict[int, str] | None = None) -> list[str]:
        """Return the picture's rows, those in `words` starting with that text instead."""
        letters = ramp_rows(self._colors, self._coverage) if self._plain else []
        rows = []
        for row in range(self.picture_rows):
            text = self._fitted(words[row]) if words and row in words else ""
            start = self._terminal.length(text) if text else 0
            rest = letters[row][start:] if self._plain else half_blocks(self._colors[2 * row : 2 * row + 2, start:])
            rows.append(text + rest)
        return rows

    def rows(self) -> list[str]:
        """Return all the rows. The last is the status, on which the share played is in reverse video."""
        viewer = self._viewer
        self._rows = (
            viewer.outline.rows(self.picture_rows - 1) if viewer.outline.is_open and not viewer.help.is_open else []
        )
        words = dict(enumerate(self._help() if viewer.help.is_open else map(self._listed, self._rows)))
        lines = self._terminal.wrap(self._spelled(message_of(viewer)), max(self.columns - 2, 2))[:_MOST_MESSAGE_LINES]
        words |= {row: f" {line} " for row, line in enumerate(lines, max(self.picture_rows - len(lines), 0))}
        # The very last cell stays empty, since writing it makes some terminals scroll.
        status = self._fitted(" " + " | ".join(status_of(viewer)) if viewer.shows_status else "", 1)
        status = self._terminal.ljust(status, self.columns - 1)
        played = (
            round(len(status) * viewer.playback.progress) if viewer.shows_status and viewer.playback.animated else 0
        )
        return [*self.picture(words), self._terminal.reverse(status[:played]) + status[played:]]

    def row_at(self, column: int, row: int) -> tuple[int, Zone] | None:
        """Return the row of the list, and the part of it, that is in a cell."""
        if row >= len(self._rows) or column >= self._list_width:
            return None
        return row, zone_at(column / _STEP - min(self._rows[row].depth, _DEEPEST))

    @property
    def _list_width(self) -> int:
        return min(_LIST_WIDTH, self.columns // 2)

    def _listed(self, row: Row) -> str:
        marks = f"{' ' * _STEP * min(row.depth, _DEEPEST)} {_FOLDS[row.unfolded]} {_BOXES[row.shown]} "
        text = self._terminal.ljust(self._fitted(marks + row.label, self.columns - self._list_width), self._list_width)
        return self._terminal.reverse(text) if row.selected else text

    def _help(self) -> list[str]:
        room = self.columns, self.picture_rows - 1
        columns = self._viewer.help.columns(help_of(self._viewer), room, lambda column: len(_aligned(column)[0]))
        return ["".join(line) for line in zip_longest(*map(_aligned, columns), fillvalue="")]

    def _fitted(self, text: str, spare: int = 0) -> str:
        return self._terminal.truncate(self._spelled(text), self.columns - spare)

    def _spelled(self, text: str) -> str:
        return text.encode("ascii", "backslashreplace").decode() if self._plain else text


def _aligned(column: Sequence[Entry]) -> list[str]:
    indent, rest = (max(len(entry[side]) for entry in column) for side in (0, 1))
    return [f" {keys:{indent}}  {summary:{rest}} " for keys, summary in column]
