"""The tree of chunks: taken apart as far as it is asked about, and put together."""

import re
from io import BytesIO
from typing import Any

from construct import ConstructError, Container, Pass

from engine3d import FormatError
from engine3d_formats.dot_3ds.layout import HEADER, HEADER_SIZE, Id
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source

_LAYOUTS = {int(kind): kind.layout for kind in Id}
# Editor settings, per-point flags, mapping icons and application data: nothing that shows in a picture.
_WITHOUT_EFFECT = {
    *(0x0001, 0x1400, 0x1410, 0x1430, 0x1440, 0x1460, 0x1470, 0x1480, 0x1500, 0x2200, 0x2300, 0x2302),
    *(0x3000, 0x4011, *range(0x4014, 0x4017), 0x4111, 0x4165, 0x4170, 0x4182, 0x7000, 0x7001),
    *(0x4640, 0x4650, *range(0x4655, 0x4659), 0x4710, 0x4720),  # of shadows, fog and projectors
    *(0xA082, 0xA08A, 0xA08C, 0xA08E, 0xA240, 0xA250, 0xB014, 0xB015),  # of filtering, and bounding boxes
    *(0x2D2D, 0x2D3D, *range(0xC000, 0xD000)),  # a project's shaper, lofter and dialogues
}
_HARMLESS = _WITHOUT_EFFECT | set(_LAYOUTS)
_UNSHOWN = {
    0x4013: "matte objects",
    0x4181: "procedural objects",
    0x4190: "box mapping",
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


class _File:
    """What all the chunks of one file share."""

    def __init__(self, source: Source, data: bytes) -> None:
        self.source, self.data = source, data
        # construct's `parse` makes this anew for each call, which takes longer than reading most chunks.
        self.context = Container(report=source.report, _parsing=True, _building=False, _sizing=False)
        self.context._params = self.context
        self.memory, self._most_memory = memory_for() + len(data) * _PER_FILE_BYTE, source.limits.memory

    def chunks(self, start: int, end: int) -> list["Chunk"]:
        """Return the chunks that follow each other in a stretch of the file."""
        found = []
        while start + HEADER_SIZE <= end:  # fewer bytes than that are padding
            kind, length = HEADER.unpack_from(self.data, start)
            found.append(chunk := Chunk(self, kind, start, start + length))
            self.memory += _PER_CHUNK
            if length < HEADER_SIZE or chunk.end > end or self.memory > self._most_memory:
                self.check(chunk, end)
            start += length
        return found

    def check(self, chunk: "Chunk", parent_end: int) -> None:
        """Refuse a chunk of an impossible length, or one too many."""
        self.source.check_limit("memory", self.memory)
        if (length := chunk.end - chunk.start) < HEADER_SIZE:
            raise chunk.error(f"its length is {length}, less than its own header")
        if chunk.end > parent_end:
            whole = "the file is cut short" if chunk.start == 0 else "it overruns the chunk that it is in"
            raise chunk.error(f"{whole}: it needs {length} bytes, and {parent_end - chunk.start} are left")


class Chunk:
    """One chunk of a file being read. `start` and `end` are its place in the file, header included."""

    __slots__ = ("_children", "_children_start", "_file", "_firsts", "_value", "end", "id", "start")
    _value: Any
    _children: list["Chunk"]

    def __init__(self, file: _File, kind: int, start: int, end: int) -> None:
        self._file, self.id = file, kind
        self.start, self.end = start, end
        self._children_start = 0  # until the chunk's own data is parsed
        self._firsts: dict[int, Chunk] | None = None  # until its children are found

    @property
    def source(self) -> Source:
        """The file that the chunk is in."""
        return self._file.source

    @property
    def raw(self) -> memoryview:
        """All the chunk's bytes."""
        return memoryview(self._file.data)[self.start : self.end]

    @property
    def value(self) -> Any:
        """The data that comes before the chunk's children."""
        return self._value if self._children_start else self._parse()

    @property
    def children(self) -> list["Chunk"]:
        """The chunks inside this one."""
        if self._firsts is None:
            self._open()
        return self._children

    def _parse(self) -> Any:
        start, value = self.start + HEADER_SIZE, None
        if (layout := _LAYOUTS[self.id]) is not Pass:
            stream = BytesIO(self._file.data[start : self.end])
            try:
                value = layout._parse(stream, self._file.context, "")
            except ConstructError:
                raise self.error(f"its data does not fit in its {self.end - self.start} bytes") from None
            except ValueError as error:
                raise self.error(str(error)) from None
            start += stream.tell()
        self._value, self._children_start = value, start
        return value

    def _open(self) -> dict[int, "Chunk"]:
        """Find the children, unless that is done, and return the first of each kind."""
        if self._firsts is None:
            if not self._children_start:
                self._parse()
            self._children = self._file.chunks(self._children_start, self.end)
            self._firsts = {child.id: child for child in self._children[::-1]}
        return self._firsts

    def all(self, *kinds: Id) -> list["Chunk"]:
        """Return the children of these kinds, in the file's order."""
        if (self._firsts or self._open()).keys().isdisjoint(kinds):
            return []
        return [child for child in self._children if child.id in kinds]

    def first(self, kind: Id) -> "Chunk | None":
        """Return the first child of a kind, or None."""
        return (self._firsts or self._open()).get(kind)

    def get(self, kind: Id, default: Any = None) -> Any:
        """Return the data of the first child of a kind, or `default`."""
        if (child := (self._firsts or self._open()).get(kind)) is None:
            return default
        return child._value if child._children_start else child._parse()

    def has(self, kind: Id) -> bool:
        """Tell whether there is a child of a kind."""
        return kind in (self._firsts or self._open())

    def report_unread(self) -> None:
        """Count the children that the engine cannot show, and the unknown ones, which could be damaged parts."""
        if not _HARMLESS.issuperset(self._open()):
            for child in self._children:
                self.skipped(_UNSHOWN.get(child.id, "unknown chunks"), child.id not in _HARMLESS)

    def skipped(self, what: str, count: int = 1) -> None:
        """Count something that is in the file and will not be in the world."""
        if count:
            self.source.report.count("skipped", what, count)

    def mended(self, what: str, count: int = 1) -> None:
        """Count a fault in the file that has a safe reading."""
        if count:
            self.source.report.count("mended", what, count)

    def error(self, cause: str) -> FormatError:
        """Return the error to raise for a fault in this chunk."""
        name = f" ({Id(self.id).name.lower().replace('_', ' ')})" if self.id in _LAYOUTS else ""
        return self.source.error(cause, f"chunk {self.id:04X}{name} at byte {self.start}")

    def blamed(self) -> "_Blame":
        """Return a context that turns the engine's refusal of a value into a `FormatError` that names this chunk."""
        return _Blame(self)


class _Blame:
    def __init__(self, chunk: Chunk) -> None:
        self._chunk = chunk

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ValueError) and not isinstance(error, FormatError):
            raise self._chunk.error(str(error)) from None


def open_root(source: Source) -> Chunk:
    """Return the chunk that holds a whole file."""
    source.check_limit("memory", memory_for() + source.path.stat().st_size * _PER_FILE_BYTE)
    data = source.path.read_bytes()
    kind, length = HEADER.unpack_from(data) if len(data) >= HEADER_SIZE else (0, 0)
    if kind == Id.MATERIAL_LIBRARY:
        raise source.error("this is a 3D Studio material library, which holds no scene")
    if re.match(rb"\W*[A-Z_]+(CS|CRS)\[", data):
        raise source.error("this is a map projection, as goes with a shapefile, and not a 3D Studio project")
    if kind not in (Id.FILE, Id.PROJECT):
        raise source.error(f"not a 3DS file: it starts with {data[:8]!r}" if data else "the file is empty", "byte 0")
    root = Chunk(file := _File(source, data), kind, 0, length)
    file.check(root, len(data))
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
