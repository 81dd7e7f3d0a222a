"""The JSON tree, and the GLB file that holds one together with its buffer."""

import json
import struct
from typing import Any, TypeAlias

from engine3d.maths.arrays import Bytes, read_frozen
from engine3d_formats.source import Source

Json: TypeAlias = dict[str, Any]

_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
_BYTES_PER_JSON_BYTE = 6  # of memory, while it is parsed


def read_container(source: Source) -> tuple[Json, Bytes | None]:
    """Return the tree of a glTF or GLB file, and the buffer that a GLB file brings."""
    source.check_limit("memory", size := source.path.stat().st_size)
    with source.path.open("rb") as file:
        data = read_frozen(file, size)
    chunks = _chunks(data, source) if data[:4].tobytes() == b"glTF" else {b"JSON": data}
    source.check_limit("memory", _BYTES_PER_JSON_BYTE * len(text := chunks.get(b"JSON", data[:0])))
    try:
        tree = json.loads(text.tobytes().rstrip(b"\0").decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        cause = "is cut short or damaged" if error.doc.lstrip().startswith("{") else "is not glTF"
        raise source.error(f"{cause}: this is not JSON", f"line {error.lineno}, column {error.colno}") from None
    except UnicodeDecodeError:
        raise source.error("is not glTF, or its text is not UTF-8") from None
    if not isinstance(tree, dict) or not isinstance(tree.get("asset"), dict):
        raise source.error("is not glTF: it has no asset")
    if not (version := str(tree["asset"].get("version"))).startswith("2"):
        raise source.error(f"is glTF {version[:20]}, and only version 2 can be read")
    return tree, chunks.get(b"BIN\0")


def _chunks(data: Bytes, source: Source) -> dict[bytes, Bytes]:
    _, version, length = _HEADER.unpack_from(data.data) if len(data) >= _HEADER.size else (b"", 2, _HEADER.size)
    if version != 2:
        raise source.error(f"is GLB {version}, and only version 2 can be read")
    if length > len(data):
        raise source.error(f"is cut short: it has {len(data):,} of its {length:,} bytes")
    chunks: dict[bytes, Bytes] = {}
    at = _HEADER.size
    while at + _CHUNK.size <= length:
        size, kind = _CHUNK.unpack_from(data.data, at)
        if (end := at + _CHUNK.size + size) > length:
            raise source.error("a chunk runs past the end", f"byte {at}")
        source.report.count("skipped", "other chunks", kind in chunks or kind not in (b"JSON", b"BIN\0"))
        chunks.setdefault(kind, data[end - size : end])
        at = end
    return chunks


def json_of(tree: Json) -> bytes:
    """Return a tree as text, without the empty lists that glTF forbids."""
    return json.dumps({key: value for key, value in tree.items() if value != []}, separators=(",", ":")).encode()


def pack(tree: Json, buffer: bytes) -> bytes:
    """Return a GLB file. The buffer's length is a multiple of 4."""
    text = json_of(tree)
    chunks = {b"JSON": text + b" " * (-len(text) % 4)} | ({b"BIN\0": buffer} if buffer else {})
    if (length := _HEADER.size + sum(_CHUNK.size + len(data) for data in chunks.values())) >= 1 << 32:
        raise OverflowError("GLB cannot hold more than 4 GiB")
    parts = [part for kind, data in chunks.items() for part in (_CHUNK.pack(len(data), kind), data)]
    return b"".join([_HEADER.pack(b"glTF", 2, length), *parts])
