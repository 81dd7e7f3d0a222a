"""The container: a header, then checksummed chunks, the last of which says that the file is whole."""

from collections.abc import Iterator
from io import BufferedReader
from typing import BinaryIO, NamedTuple

from construct import Bytes, Int32ul, Int64ul, Struct

from engine3d.maths.arrays import read_frozen
from engine3d_formats.dot_3dt.checksum import crc32
from engine3d_formats.source import Source

MAGIC = b"\x893DT\r\n\x1a\n"
VERSION = 1
ALIGNMENT = 8
END = b"END "

_FILE_HEAD = Struct("magic" / Bytes(8), "version" / Int32ul, "reserved" / Int32ul)
_CHUNK_HEAD = Struct("checksum" / Int32ul, "tag" / Bytes(4), "length" / Int64ul)
_HEAD_SIZE = 16  # of either


class Chunk(NamedTuple):
    """A chunk whose checksum is right."""

    tag: bytes
    payload: memoryview
    offset: int

    @property
    def optional(self) -> bool:
        """Whether a reader that does not know the tag may skip the chunk."""
        return self.tag[:1].islower()

    @property
    def name(self) -> str:
        """The tag as text."""
        return self.tag.decode("latin-1").rstrip()

    @property
    def place(self) -> str:
        """Where the chunk is, for a complaint."""
        return f"{self.name} chunk at byte {self.offset}"


class ChunkWriter:
    """Writes a file's header, and then its chunks."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._chain = file, 0
        file.write(_FILE_HEAD.build({"magic": MAGIC, "version": VERSION, "reserved": 0}))

    def add(self, tag: bytes, payload: bytes) -> None:
        """Write a chunk."""
        fields, padding = {"checksum": 0, "tag": tag, "length": len(payload)}, bytes(-len(payload) % ALIGNMENT)
        head = _CHUNK_HEAD.build(fields | {"checksum": _checksum(_CHUNK_HEAD.build(fields), payload, padding)})
        self._file.writelines([head, payload, padding])
        self._chain = crc32(head, self._chain)

    def end(self) -> None:
        """Write the last chunk, which vouches for the others and their order."""
        self.add(END, Int32ul.build(self._chain))


def read_chunks(file: BufferedReader, source: Source) -> Iterator[Chunk]:
    """Yield the chunks before `END`, and refuse a file that is foreign, newer, damaged or cut."""
    _read_head(file, source)
    offset, chain, size = _HEAD_SIZE, 0, source.path.stat().st_size
    while len(raw := file.read(_HEAD_SIZE)) == _HEAD_SIZE:
        head = _CHUNK_HEAD.parse(raw)
        padded = head.length + -head.length % ALIGNMENT
        if padded > size - file.tell():
            raise source.error("a chunk runs past the end: the file is cut short or damaged", f"byte {offset}")
        body = read_frozen(file, padded).data
        chunk, offset = Chunk(head.tag, body[: head.length], offset), file.tell()
        if _checksum(raw, body) != head.checksum:
            raise source.error("the checksum is wrong: the file is damaged", chunk.place)
        if chunk.tag == END:
            if offset != size:
                raise source.error("there is data after the END chunk", f"byte {offset}")
            if chunk.payload[:4] != Int32ul.build(chain):
                raise source.error("chunks are missing, added or out of order", chunk.place)
            return
        chain = crc32(raw, chain)
        yield chunk
    raise source.error("there is no END chunk: the file is cut short", f"byte {offset}")


def _read_head(file: BinaryIO, source: Source) -> None:
    raw = file.read(_HEAD_SIZE)
    if not raw or not raw.startswith(MAGIC[: len(raw)]):
        raise source.error("not a 3DT file of engine3d's: its signature is missing", "byte 0")
    if len(raw) < _HEAD_SIZE:
        raise source.error("the file is cut short", f"byte {len(raw)}")
    head = _FILE_HEAD.parse(raw)
    if head.version > VERSION:
        raise source.error(f"3DT version {head.version} needs a newer engine3d; this reads version {VERSION}", "byte 8")
    if not head.version or head.reserved:
        raise source.error("the header is damaged", "byte 8")


def _checksum(head: bytes, *body: bytes | memoryview) -> int:
    checksum = crc32(head[4:])
    for part in body:
        checksum = crc32(part, checksum)
    return checksum
