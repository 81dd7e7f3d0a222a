"""A file's bytes as an ezdxf drawing."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from ezdxf.document import Drawing
from ezdxf.lldxf.repair import tag_reorder_layer
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader, tag_compiler
from ezdxf.lldxf.tags import Tags, group_tags
from ezdxf.lldxf.types import TYPE_TABLE, DXFTag

from engine3d import FormatError
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.code_pages import encoding_of, header_text, redecoded
from engine3d_formats.dot_dxf.padding import unpadded
from engine3d_formats.dot_dxf.structure import Sections
from engine3d_formats.guard import refuse_utf16
from engine3d_formats.source import Source

_BINARY_MARK = b"AutoCAD Binary DXF\r\n\x1a\0"
_ENTITIES = re.compile(rb"ENTITIES(?<=[\0\x02\r\n]ENTITIES)[\0\r\n]")
_DWG = re.compile(rb"AC10\d\d")

# With no handler at all, Python would print ezdxf's remarks, and the file's raw names in them, on the terminal.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def open_drawing(source: Source, skipped: Counter[str], budget: Budget) -> Drawing:
    """Return the drawing in a text or binary DXF file, or raise `FormatError`. What it lacks is added to `skipped`."""
    sections = Sections(skipped)
    for record in _records(source, budget):
        sections.add(record)
    if not sections.complete:
        raise source.error("is cut short: it ends inside a section")
    try:
        return Drawing.from_tags(chain.from_iterable(sections.records()))
    except Exception as error:  # ezdxf meets a broken link with any kind of exception
        raise source.error("is damaged: its tables, blocks and entities do not fit together") from error


def _records(source: Source, budget: Budget) -> Iterator[Tags]:
    """Yield the tags from each group code 0 to the next: an entity, a table entry, or the like."""
    budget.take(file_bytes=source.path.stat().st_size)
    data = source.path.read_bytes()
    binary = data.startswith(_BINARY_MARK)
    if _DWG.match(data):
        raise source.error("is a DWG file: save it as DXF")
    if not binary:
        data = _tidied(data, source)
    if not _ENTITIES.search(data):
        raise source.error("has no ENTITIES section: it is cut short, or not DXF")
    budget.take_file(data, binary)
    try:
        tags = _binary_tags(data) if binary else _text_tags(data, source)
        yield from group_tags(tag_compiler(tag_reorder_layer(tags)))  # early programs wrote a LINE as x, x, y, y
    except FormatError:
        raise
    except Exception as error:
        raise source.error("is cut short or damaged") if binary else _text_fault(data, source) from error


def _tidied(data: bytes, source: Source) -> bytes:
    """Return text without the padding that exporters and editors leave, and ezdxf takes for part of a value."""
    refuse_utf16(data, source)
    data = data.strip(b"\0\x1a \t\r\n").replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b" \n" in data or b"\t" in data:
        data = unpadded(data)
    if (end := data.find(b"\nEOF\n")) > 0 and b"\nENTITIES\n" in data[:end] and b"\nSECTION\n" in data[end:]:
        source.report.count("skipped", "sections after the end mark", data.count(b"\nSECTION\n", end))
    return data


def _binary_tags(data: bytes) -> Iterator[DXFTag]:
    return redecoded(binary_tags_loader(data), header_text(data, "$DWGCODEPAGE"))


def _text_tags(data: bytes, source: Source) -> Iterator[DXFTag]:
    encoding = encoding_of(data, source.report)
    return ascii_tags_loader(io.TextIOWrapper(io.BytesIO(data), encoding, errors="backslashreplace"))


def _text_fault(data: bytes, source: Source) -> FormatError:
    """Return the error for text that ezdxf refused, with the first line that is at fault."""
    lines = (line.decode("utf-8-sig", "backslashreplace").strip() for line in io.BytesIO(data))
    for pair, (code, value) in enumerate(zip(lines, lines, strict=False)):
        if not re.fullmatch(r"-?[0-9]{1,4}", code):
            found = f"{code[:40]!r} stands" if code else "a blank line stands"
            return source.error(f"{found} where a group code must be", f"line {2 * pair + 1}")
        if int(code) in TYPE_TABLE and TYPE_TABLE[int(code)] is not str:
            try:
                TYPE_TABLE[int(code)](float(value))
            except (ValueError, OverflowError):
                hint = ": DXF needs a decimal point, not a comma" if re.search(r"\d,\d", value) else ""
                return source.error(f"{value[:40]!r} is not a number{hint}", f"line {2 * pair + 2}")
    return source.error("is damaged: a point lacks its Y coordinate, or binary data is not in hex digits")
