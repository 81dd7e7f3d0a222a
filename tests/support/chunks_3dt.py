"""The 3DT container, taken apart and put together by docs/3dt.md alone."""

import struct
import zlib
from pathlib import Path

VERSION_1 = Path(__file__).parents[1] / "formats/data/version1.3dt"  # never made again: it stands for users' files
LIGHT = VERSION_1.with_name("light.3dt")  # nor is this, which has the fields that have defaults
RIGS = VERSION_1.with_name("rigs.3dt")  # nor this, with skins, morphs and clips


def split(data):
    chunks, at = [], 16
    while at < len(data):
        _, tag, length = struct.unpack_from("<I4sQ", data, at)
        chunks.append((tag, data[at + 16 : at + 16 + length]))
        at += 16 + length + -length % 8
    return chunks[:-1]


def packed(tag, payload):
    covered = struct.pack("<4sQ", tag, len(payload)) + payload + bytes(-len(payload) % 8)
    return struct.pack("<I", zlib.crc32(covered)) + covered


def joined(chunks):
    parts = [packed(*chunk) for chunk in chunks]
    chain = zlib.crc32(b"".join(part[:16] for part in parts))
    return b"\x893DT\r\n\x1a\n" + struct.pack("<II", 1, 0) + b"".join(parts) + packed(b"END ", struct.pack("<I", chain))
