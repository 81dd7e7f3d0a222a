"""The tree of chunks: taken apart as far as it is asked about, and put together."""

import io
import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from construct import ConstructError, Pass

from engine3d import FormatError
from engine3d_formats.dot_3ds.layout import HEADER, HEADER_SIZE, Id
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source

_KINDS = {int(kind): kind for kind in Id}
# Editor settings, per-point flags, mapping icons and application data: nothing that shows in a picture.
_WITHOUT_EFFECT = {
    *(0x0001, 0x1400, 0x1410, 0x1420, 0x1430, 0x1440, 0x1450, 0x1460, 0x1470, 0x1480, 0x1500, 0x2200, 0x2300, 0x2302),
    *(0x3000, 0x4011, 0x4012, *range(0x4014, 0x4018), 0x4111, 0x4165, 0x4170, 0x4182, 0x7000, 0x7001),
    *(0x4627, 0x4640, 0x4641, 0x4650, *range(0x4655, 0x4659), 0x4710, 0x4720),  # of shadows, fog and projectors
    *(0xA082, 0xA08A, 0xA08C, 0xA08E, 0xA240, 0xA250, 0xA252, 0xB014, 0xB015),  # of filtering, and bounding boxes
    *(0x2D2D, 0x2D3D, *range(0xC000, 0xD000)),  # a project's shaper, lofter and dialogues
}
_UNSHOWN = {
    0x4013: "matte objects",
    0x4181: "procedural objects",
    0x4190: "box mapping",
    0x4630: "shadows",
    0x4651: "rectangular beams",
    0x4652: "overshoot of spots",
    0x4653: "projector maps",
    0x4654: "objects that a light leaves out",
    0xA083: "additive blending",
    0xA088: "face mapping",
    **dict.fromkeys(range(0xA320, 0xA337), "procedural maps"),
    **dict.fromkeys(range(0xA33E, 0xA34D, 2), "masks of maps"),
}
_PER_FILE_BYTE, _PER_CHUNK = 6, 800  # peak bytes of memory


class Chunk:
    """One chunk of a file being read. `start` and `end` are its place in the file, header included."""

    def __init__(self, source: Source, data: memoryview, start: int, parent_end: int, tally: Iterator[int]) -> None:
        self.id: int
        self.id, length = HEADER.unpack_from(data, start)
        self.source, self._data, self._tally = source, data, tally
        self.start, self.end = start, start + length
        source.check_limit("memory", memory_for() + len(data) * _PER_FILE_BYTE + next(tally) * _PER_CHUNK)
        if length < HEADER_SIZE:
            raise self.error(f"its length is {length}, less than its own header")
        if self.end > parent_end:
            whole = "the file is cut short" if start == 0 else "it overruns the chunk that it is in"
            raise self.error(f"{whole}: it needs {length} bytes, and {parent_end - start} are left")

    @cached_property
    def _payload(self) -> tuple[Any, int]:
        """The chunk's own data, and where its children start."""
        start, layout = self.start + HEADER_SIZE, _KINDS[self.id].layout
        if layout is Pass:
            return None, start
        stream = io.BytesIO(self._data[start : self.end])
        try:
            return layout.parse_stream(stream, report=self.source.report), start + stream.tell()
        except ConstructError:
            raise self.error(f"its data does not fit in its {self.end - self.start} bytes") from None
        except ValueError as error:
            raise self.error(str(error)) from None

    @property
    def raw(self) -> memoryview:
        """All the chunk's bytes."""
        return self._data[self.start : self.end]

    @property
    def value(self) -> Any:
        """The data that comes before the chunk's children."""
        return self._payload[0]

    @cached_property
    def children(self) -> list["Chunk"]:
        """The chunks inside this one."""
        found, start = [], self._payload[1]
        while start + HEADER_SIZE <= self.end:  # fewer bytes than that are padding
            found.append(Chunk(self.source, self._data, start, self.end, self._tally))
            start = found[-1].end
        return found

    @cached_property
    def _firsts(self) -> dict[int, "Chunk"]:
        return {child.id: child for child in reversed(self.children)}

    def all(self, *kinds: Id) -> list["Chunk"]:
        """Return the children of these kinds, in the file's order."""
        return [child for child in self.children if child.id in kinds]

    def first(self, kind: Id) -> "Chunk | None":
        """Return the first child of a kind, or None."""
        return self._firsts.get(kind)

    def get(self, kind: Id, default: Any = None) -> Any:
        """Return the data of the first child of a kind, or `default`."""
        return default if (child := self.first(kind)) is None else child.value

    def has(self, kind: Id) -> bool:
        """Tell whether there is a child of a kind."""
        return self.first(kind) is not None

    def report_unread(self) -> None:
        """Count the children that the engine cannot show, and the unknown ones, which could be damaged parts."""
        for child in self.children:
            if child.id not in _KINDS and child.id not in _WITHOUT_EFFECT:
                self.skipped(_UNSHOWN.get(child.id, "unknown chunks"))

    def skipped(self, what: str, count: int = 1) -> None:
        """Count something that is in the file and will not be in the world."""
        self.source.report.count("skipped", what, count)

    def mended(self, what: str, count: int = 1) -> None:
        """Count a fault in the file that has a safe reading."""
        self.source.report.count("mended", what, count)

    def error(self, cause: str) -> FormatError:
        """Return the error to raise for a fault in this chunk."""
        name = f" ({_KINDS[self.id].name.lower().replace('_', ' ')})" if self.id in _KINDS else ""
        return self.source.error(cause, f"chunk {self.id:04X}{name} at byte {self.start}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn the engine's refusal of a value into a `FormatError` that names this chunk."""
        try:
            yield
        except FormatError:
            raise
        except ValueError as error:
            raise self.error(str(error)) from None


def open_root(source: Source) -> Chunk:
    """Return the chunk that holds a whole file."""
    source.check_limit("memory", memory_for() + source.path.stat().st_size * _PER_FILE_BYTE)
    data = source.path.read_bytes()
    kind = HEADER.unpack_from(data)[0] if len(data) >= HEADER_SIZE else None
    if kind == Id.MATERIAL_LIBRARY:
        raise source.error("this is a 3D Studio material library, which holds no scene")
    if re.match(rb"\W*[A-Z_]+(CS|CRS)\[", data):
        raise source.error("this is a map projection, as goes with a shapefile, and not a 3D Studio project")
    if kind not in (Id.FILE, Id.PROJECT):
        raise source.error(f"not a 3DS file: it starts with {data[:8]!r}" if data else "the file is empty", "byte 0")
    root = Chunk(source, memoryview(data), 0, len(data), itertools.count())
    root.skipped("bytes after the end of the model", len(data[root.end :].strip(b"\0\x1a\r\n ")))  # DOS padded files
    return root


def pack(kind: Id, value: object = None, *children: bytes) -> bytes:
    """Return the bytes of a chunk."""
    parts = [kind.layout.build(value), *children]
    if (length := HEADER_SIZE + sum(map(len, parts))) >= 1 << 32:
        raise OverflowError
    return b"".join([HEADER.pack(kind, length), *parts])


def flag(kind: Id, raised: bool) -> bytes:
    """Return an empty chunk that means yes, or no bytes at all."""
    return pack(kind) if raised else b""
