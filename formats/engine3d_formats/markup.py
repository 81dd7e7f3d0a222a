"""XML, parsed as a stream within the limit on memory. No entity is expanded, and nothing is fetched."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from engine3d import FormatError
from engine3d.maths.arrays import Floats
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source
from engine3d_formats.text import numbers, plain

_BLOCK = 1 << 22
_PER_ELEMENT, _PER_ATTRIBUTE, _PER_NUMBER = 500, 150, 12  # peak bytes of memory
_SOME_WORDS = re.compile(r".{1,500000}\S*", re.DOTALL)
_ERRORS = expat.errors
_CUT_SHORT = (_ERRORS.XML_ERROR_NO_ELEMENTS, _ERRORS.XML_ERROR_UNCLOSED_TOKEN, _ERRORS.XML_ERROR_PARTIAL_CHAR)


class Markup:
    """Parses a model's XML files into elements, whose tags lose their prefixes.

    `columns` names the tags that come by the million, with their numeric attributes. Those elements are not kept: each
    becomes a row of its parent's `table`, and its other attributes are counted in `unread`.
    """

    def __init__(self, source: Source, columns: Mapping[str, tuple[str, ...]] | None = None) -> None:
        self._source, self._columns = source, columns or {}
        self._rows: dict[tuple[Element, str], array[float]] = defaultdict(lambda: array("d"))
        self._memory = memory_for()
        self.unread: Counter[str] = Counter()

    def reserve(self, memory: int) -> None:
        """Count some more bytes against the limit."""
        self._memory += memory
        self._source.check_limit("memory", self._memory)

    def table(self, parent: Element | None, tag: str) -> Floats:
        """Hand over the rows of one tag under a parent. A number that is missing or unreadable is NaN."""
        rows = () if parent is None else self._rows.pop((parent, tag), ())
        return np.asarray(rows, np.float64).reshape(-1, len(self._columns[tag]))

    def parse(self, stream: IO[bytes], place: str = "") -> Element:
        """Return the root element of a file. `place` names it in errors, if it is not the model's own."""
        builder, parser = TreeBuilder(), expat.ParserCreate()
        parents = [Element("")]

        def start(name: str, attributes: dict[str, str]) -> None:
            if (tag := name.rpartition(":")[2]) in self._columns:
                self._add_row(parents[-1], tag, attributes)
            else:
                self.reserve(_PER_ELEMENT + len(attributes) * _PER_ATTRIBUTE)
                parents.append(builder.start(tag, attributes))

        def end(name: str) -> None:
            if (tag := name.rpartition(":")[2]) not in self._columns:
                builder.end(tag)
                parents.pop()

        def refuse_entity(*_: object) -> None:
            raise self._source.error("declares XML entities, which no model needs and which are not expanded", place)

        parser.buffer_text, parser.StartElementHandler, parser.EndElementHandler = True, start, end
        parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse_entity
        if not self._columns:  # else text is only the line ends between rows
            parser.CharacterDataHandler = builder.data
        block = stream.read(_BLOCK).lstrip()
        if not block:
            raise self._source.error("is empty", place)
        try:
            while block:
                following = stream.read(_BLOCK)
                parser.Parse(block if following or b"\0" in block[:4] else block.rstrip(b"\0\x1a"), False)
                self.reserve(0)  # for the rows
                block = following
            parser.Parse(b"", True)
        except FormatError:
            raise
        except (LookupError, ValueError):  # Python's expat has no encodings of several bytes but Unicode's
            raise self._source.error("declares an encoding that cannot be read: save it as UTF-8", place) from None
        except expat.ExpatError as error:
            line = f"line {error.lineno}"
            raise self._source.error(_cause(error), f"{place}, {line}" if place else line) from None
        return builder.close()

    def _add_row(self, parent: Element, tag: str, attributes: dict[str, str]) -> None:
        words = [attributes.pop(name, "nan") for name in self._columns[tag]]
        try:
            row = list(map(float, words))
        except ValueError:
            row = [math.nan] * len(words)
        self._rows[parent, tag].extend(row)
        self._memory += len(row) * _PER_NUMBER
        if attributes:
            self.unread.update(f"{name[:40]} of {tag}" for name in attributes)


def _cause(error: expat.ExpatError) -> str:
    fault = expat.ErrorString(error.code)
    if fault in _CUT_SHORT:
        return "is cut short"
    if fault == _ERRORS.XML_ERROR_INVALID_TOKEN:
        return "has a character that XML forbids here, or one in another encoding than it declares (UTF-8 if none)"
    return f"is not well-formed XML: {fault}"


def numbers_in(text: str | None, source: Source) -> Floats:
    """Return the numbers in an element's text or an attribute. A word that is none becomes NaN, and is reported."""
    blocks = _SOME_WORDS.finditer(text or "")
    return np.concatenate([np.empty(0), *(numbers(plain([block[0]]), source).values for block in blocks)])
