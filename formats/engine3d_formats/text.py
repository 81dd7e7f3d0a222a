"""Numbers in text, parsed in bulk: a block of lines at a time, with no Python code run for each number."""

import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Bytes, Floats, Ints
from engine3d_formats.guard import refuse_utf16
from engine3d_formats.source import Source

_BLOCK = 1 << 19
_BLANKS = bytes(32 if code < 32 and code != 10 else code for code in range(256))
_COMMENT = re.compile(rb"#(?<!\d\.#).*")  # but 1.#QNAN is how old Windows programs print NaN


class Rows(NamedTuple):
    """The values of some lines, one line after another, and how many each line has."""

    values: NDArray[Any]
    sizes: Ints

    def table(self, *defaults: float) -> Floats:
        """Return each line's first values, as many as there are `defaults`, which stand in for missing ones."""
        table, starts = (
            np.full((len(self.sizes), len(defaults)), defaults, np.float64),
            self.sizes.cumsum() - self.sizes,
        )
        for column in range(len(defaults)):
            present = self.sizes > column
            table[present, column] = self.values[starts[present] + column]
        return table


def joined_rows(parts: Iterable[Rows]) -> Rows:
    """Return the lines of one or more parts together."""
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _texts(data: bytes, source: Source) -> Iterator[str]:
    """Yield a text file in blocks of whole lines, each without its last line end."""
    refuse_utf16(data, source)
    text = io.TextIOWrapper(io.BytesIO(data.rstrip(b"\0\x1a")), "utf-8-sig", "backslashreplace")
    while block := text.read(_BLOCK) + text.readline():
        yield block.removesuffix("\n")


def blocks_of(data: bytes, source: Source) -> Iterator[list[str]]:
    """Yield a text file's lines, stripped, a block at a time. The last block is empty."""
    for text in _texts(data, source):
        yield list(map(str.strip, text.split("\n")))
    yield []


def plain(lines: Iterable[str]) -> bytes:
    """Return lines as the text that `numbers` takes: each with a line end, only spaces for blanks, and no comments."""
    return _COMMENT.sub(b"", "\n".join([*lines, ""]).encode().translate(_BLANKS))


def word_counts(text: bytes) -> Ints:
    """Return how many words each line of `plain` text has."""
    codes = np.frombuffer(text, np.uint8)
    word_ends = np.flatnonzero((codes[:-1] > 32) & (codes[1:] <= 32))
    return np.diff(np.searchsorted(word_ends, np.flatnonzero(codes == 10)), prepend=0).astype(np.int32)


def numbers(text: bytes, source: Source) -> Rows:
    """Return the numbers in `plain` text. A word that is none becomes NaN, and the first such is reported."""
    sizes = word_counts(text)
    if sizes.any() and not text.translate(None, b"0123456789 \n"):  # whole numbers parse several times as fast
        return Rows(np.fromstring(text, np.int64, sep=" ").astype(np.float64), sizes)
    if b"," in text and b"." not in text:
        source.report.note("commas in numbers were taken as decimal points")
        text = text.replace(b",", b".")
    try:
        return Rows(np.array(text.split(), np.float64), sizes)
    except ValueError:
        parsed = [(word, _number(word)) for word in text.split()]
        word = next(word for word, number in parsed if number is None)
        source.report.note(f"{word.decode()[:40]!r} is not a number")
        return Rows(np.array([number for _, number in parsed], np.float64), sizes)


def _number(word: bytes) -> float | None:
    try:
        return float(word)
    except ValueError:
        return None


class Statements:
    """The lines of a text file that start with keywords, in any letter case.

    The rest of each line whose keyword has a parser goes into `rows`, and its line number into `lines`. Those with no
    parser are only numbered. Any other line, unless blank or a comment, goes into `others` with its number.
    """

    def __init__(
        self, data: bytes, parsers: Mapping[str, Callable[[bytes, Source], Rows] | None], source: Source
    ) -> None:
        rows: dict[str, list[Rows]] = {keyword: [] for keyword, parse in parsers.items() if parse}
        lines: dict[str, list[Ints]] = {keyword: [] for keyword in parsers}
        self.others: list[tuple[int, str]] = []
        number, width, memory = 1, max(map(len, parsers)) + 1, len(data)
        for text in itertools.chain(_texts(data, source), [""]):
            codes = np.frombuffer(bytearray(f"\n{text}\n".encode().translate(_BLANKS)), np.uint8)
            ends, starts, heads = _first_words(codes, width)
            known = (heads == b"") | (codes[starts] == ord("#"))
            for keyword, parse in parsers.items():
                known |= (found := heads == keyword.encode())
                lines[keyword].append(np.flatnonzero(found).astype(np.int32) + number)
                if parse:
                    codes[starts[found, None] + np.arange(len(keyword))] = ord(" ")
                    rest = codes[1:][np.repeat(found, np.diff(ends))].tobytes() if found.any() else b""
                    rows[keyword].append(parse(_COMMENT.sub(b"", rest), source))
                    source.check_limit("memory", memory := memory + 2 * rows[keyword][-1].values.nbytes)
            for row in np.flatnonzero(~known).tolist():
                self.others.append((number + row, codes[starts[row] : ends[row + 1]].tobytes().decode().rstrip()))
            number += len(starts)
        self.rows = {keyword: joined_rows(rows.pop(keyword)) for keyword in list(rows)}
        self.lines = {keyword: np.concatenate(parts) for keyword, parts in lines.items()}


def _first_words(codes: Bytes, width: int) -> tuple[Ints, Ints, NDArray[np.bytes_]]:
    """Return the line ends in text that starts with one; and where each line's first word is, and that word.

    The words are in lower case, and cut to `width` letters.
    """
    ends = np.flatnonzero(codes == ord("\n"))
    starts = ends[:-1] + 1
    if (codes[starts] == ord(" ")).any():
        after_blanks = np.flatnonzero((codes[:-1] <= ord(" ")) & (codes[1:] != ord(" "))) + 1
        starts = after_blanks[np.searchsorted(after_blanks, starts)]
    letters = codes.take(starts + np.arange(width)[:, None], mode="clip")
    letters *= np.logical_and.accumulate(letters > ord(" "))
    return ends, starts, np.frombuffer(letters.T.tobytes().lower(), f"S{width}")
