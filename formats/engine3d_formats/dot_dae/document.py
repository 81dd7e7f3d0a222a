"""A COLLADA file's elements, the links between them, and their numbers."""

from urllib.parse import unquote
from xml.etree.ElementTree import Element

from engine3d.maths.arrays import Floats
from engine3d_formats.markup import Markup, numbers_in
from engine3d_formats.source import Source

_PER_FILE_BYTE = 15  # peak bytes of memory, where each face has its own normal


class Document:
    """A parsed file. Exporters reuse an id for elements of different kinds, so a link is followed by its kind too."""

    def __init__(self, source: Source) -> None:
        self.source, markup = source, Markup(source)
        markup.reserve(source.path.stat().st_size * _PER_FILE_BYTE)
        with source.path.open("rb") as file:
            self.root = markup.parse(file)
        if self.root.tag != "COLLADA":
            raise source.error(f"holds <{self.root.tag[:40]}>, not <COLLADA>")
        self._by_id = {(each.tag, each.get("id")): each for each in reversed(list(self.root.iter()))}

    def find(self, url: str | None, *tags: str) -> Element | None:
        """Return the element of one of these kinds that an id or a link within the file means, or None."""
        name = (url or "").strip().removeprefix("#")
        found = (self._by_id.get((tag, spelling)) for spelling in (name, unquote(name)) for tag in tags)
        return next((each for each in found if each is not None), None)

    def follow(self, url: str | None, *tags: str) -> Element | None:
        """`find` an element, and count the link as skipped if it leads nowhere or into another file."""
        if (found := self.find(url, *tags)) is None:
            where = "in another file" if (url or "").find("#") > 0 else "that does not exist"
            self.skipped(f"links to a {tags[0].replace('_', ' ')} {where}")
        return found

    def numbers(self, element: Element | None, count: int | None = None) -> Floats:
        """Return the numbers in an element's text, which must be `count` if that is given."""
        values = numbers_in(None if element is None else element.text, self.source)
        if element is not None and count not in (None, len(values)):
            raise self.source.error(f"a <{element.tag}> has {len(values)} numbers, not {count}")
        return values

    def whole_number(self, element: Element, attribute: str, default: int) -> int:
        """Return an attribute that is a count or an offset."""
        if not (text := element.get(attribute, str(default)).strip()).isdecimal() or len(text) > 9:
            raise self.source.error(f"the {attribute} of an <{element.tag}> is {text[:40]!r}, not a whole number")
        return int(text)

    def skipped(self, what: str, count: int = 1) -> None:
        """Count something that is in the file and will not be in the world."""
        self.source.report.count("skipped", what, count)
