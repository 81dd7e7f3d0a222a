"""A file's bytes as an ezdxf drawing."""

import codecs
import io
import logging
import re
import struct

from ezdxf.document import Drawing
from ezdxf.filemanagement import dxf_stream_info
from ezdxf.lldxf.const import DXFError
from ezdxf.lldxf.repair import filter_invalid_handles, tag_reorder_layer
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader

from engine3d_formats.guard import refuse_utf16, refusing
from engine3d_formats.source import Source

_BINARY_MARK = b"AutoCAD Binary DXF\r\n\x1a\0"
_ENTITIES = re.compile(rb"ENTITIES(?<=[\0\x02\r\n]ENTITIES)[\0\r\n]")

# With no handler at all, Python would print ezdxf's remarks, and the file's raw names in them, on the terminal.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def open_drawing(source: Source) -> Drawing:
    """Return the drawing in a text or binary DXF file, or raise `FormatError`."""
    data = source.path.read_bytes()
    binary = data.startswith(_BINARY_MARK)
    if not binary:
        data = _tidied(data, source)
    if not _ENTITIES.search(data):
        raise source.error("has no ENTITIES section: it is cut short, or not DXF")
    with refusing(source):
        try:
            return Drawing.load(binary_tags_loader(data, errors="replace")) if binary else _from_text(data)
        except (StopIteration, struct.error):
            raise source.error("is cut short") from None
        except DXFError as error:
            cause = str(error).removeprefix("DXFStructureError: ").replace("\n", "")[:300]
            raise source.error(cause + (" Is it cut short?" if cause.startswith("missing E") else "")) from None


def _tidied(data: bytes, source: Source) -> bytes:
    """Return text without the padding that exporters and editors leave, and ezdxf takes for part of a value."""
    refuse_utf16(data, source)
    data = data.strip(b"\0\x1a \t\r\n")
    if any(padding in data for padding in (b" \n", b" \r", b"\t")):
        data = b"\n".join(map(bytes.strip, data.splitlines()))
    return data + b"\n0\nEOF" if data.endswith(b"ENDSEC") else data


def _from_text(data: bytes) -> Drawing:
    header = dxf_stream_info(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="ignore"))
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else header.encoding
    tags = ascii_tags_loader(io.TextIOWrapper(io.BytesIO(data), encoding, errors="backslashreplace"))
    # Early programs wrote a LINE as x, x, y, y, and some exporters leave handles blank. Neither repair loses anything.
    return Drawing.load(tag_reorder_layer(filter_invalid_handles(tags)))
