"""The JSON tree, and the GLB file that holds one together with its buffer."""

import json
import struct
from typing import Any, TypeAlias

from engine3d_formats.guard import refuse_utf16, refusing
from engine3d_formats.source import Source

Json: TypeAlias = dict[str, Any]

_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")


def tree_of(text: bytes, source: Source) -> Json:
    """Return the tree of a glTF 2 file."""
    refuse_utf16(text, source)
    with refusing(source, "JSON"):
        tree = json.loads(text.rstrip(b"\0").decode("utf-8-sig"))
    if not isinstance(tree, dict) or not isinstance(tree.get("asset"), dict):
        raise source.error("is not glTF: it has no asset")
    if not (version := str(tree["asset"].get("version"))).startswith("2"):
        raise source.error(f"is glTF {version[:20]}, and only version 2 can be read")
    return tree


def json_of(tree: Json) -> bytes:
    """Return a tree as text, without the empty lists that glTF forbids."""
    return json.dumps({key: value for key, value in tree.items() if value != []}, separators=(",", ":")).encode()


def unpack(data: bytes) -> tuple[bytes, bytes | None]:
    """Return a GLB file's JSON and its buffer, if it has one."""
    if len(data) < _HEADER.size or not data.startswith(b"glTF"):
        raise ValueError("is not GLB")
    _, version, length = _HEADER.unpack_from(data)
    if version != 2:
        raise ValueError(f"is GLB {version}, and only version 2 can be read")
    if length > len(data):
        raise ValueError(f"is cut short: it has {len(data):,} of its {length:,} bytes")
    chunks: dict[bytes, bytes] = {}
    at = _HEADER.size
    while at + _CHUNK.size <= length:
        size, kind = _CHUNK.unpack_from(data, at)
        if (end := at + _CHUNK.size + size) > length:
            raise ValueError(f"byte {at}: a chunk runs past the end")
        chunks.setdefault(kind, data[end - size : end])
        at = end
    return chunks.get(b"JSON", b""), chunks.get(b"BIN\0")


def pack(tree: Json, buffer: bytes) -> bytes:
    """Return a GLB file. The buffer's length is a multiple of 4."""
    text = json_of(tree)
    chunks = {b"JSON": text + b" " * (-len(text) % 4)} | ({b"BIN\0": buffer} if buffer else {})
    if (length := _HEADER.size + sum(_CHUNK.size + len(data) for data in chunks.values())) >= 1 << 32:
        raise OverflowError("GLB cannot hold more than 4 GiB")
    parts = [part for kind, data in chunks.items() for part in (_CHUNK.pack(len(data), kind), data)]
    return b"".join([_HEADER.pack(b"glTF", 2, length), *parts])


def entry(tree: Json, kind: str, index: object) -> Any:
    """Return an item of one of the tree's lists. A negative index is as wrong as one past the end."""
    items = tree.get(kind, [])
    if not isinstance(index, int) or not 0 <= index < len(items):
        raise ValueError(f"{kind}[{str(index)[:20]}] does not exist")
    return items[index]
