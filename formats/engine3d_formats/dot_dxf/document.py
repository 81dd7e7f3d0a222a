"""A file's bytes as an ezdxf drawing."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
from ezdxf.document import Drawing
from ezdxf.lldxf.repair import tag_reorder_layer
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader, tag_compiler
from ezdxf.lldxf.tags import group_tags
from ezdxf.lldxf.types import TYPE_TABLE, DXFTag

from engine3d import FormatError
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.bulk_reading import Runs
from engine3d_formats.dot_dxf.code_pages import encoding_of, header_text, redecoded
from engine3d_formats.dot_dxf.padding import unpadded
from engine3d_formats.dot_dxf.structure import Sections
from engine3d_formats.guard import refuse_utf16
from engine3d_formats.source import Source

_BINARY_MARK = b"AutoCAD Binary DXF\r\n\x1a\0"
_ENTITIES = re.compile(rb"ENTITIES(?<=[\0\x02\r\n]ENTITIES)[\0\r\n]")
_DWG = re.compile(rb"AC10\d\d")
# QCAD and LibreCAD give colour 7 the true colour of white too, and yet show it black on a light ground.
_QCAD, _WHITE_INK = (b"999\ndxflib", b"999\ndxfrw"), re.compile(rb"(\n *62\n *7)\n420\n *16777215(?=\n)")

# With no handler at all, Python would print ezdxf's remarks, and the file's raw names in them, on the terminal.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def open_drawing(source: Source, skipped: Counter[str], budget: Budget) -> Drawing:
    """Return the drawing in a text or binary DXF file, or raise `FormatError`. What it lacks is added to `skipped`."""
    budget.take(file_bytes=source.path.stat().st_size)
    with source.path.open("rb") as file:
        start = file.read(len(_BINARY_MARK))
    if _DWG.match(start):
        raise source.error("is a DWG file: save it as DXF")
    sections = Sections(skipped)
    if start == _BINARY_MARK:
        _read_binary(source, sections, budget)
        return _drawing_of(sections, source)
    runs, texts = _read_text(source, sections, budget)
    runs.put_into(drawing := _drawing_of(sections, source), texts)
    return drawing


def _read_binary(source: Source, sections: Sections, budget: Budget) -> None:
    _check(data := source.path.read_bytes(), source)
    budget.take_file(data, binary=True)
    try:
        _add_records(redecoded(binary_tags_loader(data), header_text(data, "$DWGCODEPAGE")), sections)
    except Exception as error:
        raise source.error("is cut short or damaged") from error


def _read_text(source: Source, sections: Sections, budget: Budget) -> tuple[Runs, list[DXFTag]]:
    """Return what was taken in bulk instead, and its texts as tags."""
    budget.check_room(copied_bytes=2 * source.path.stat().st_size)
    data = _with_plain_line_ends(source)
    if data.startswith(_QCAD):
        data = _WHITE_INK.sub(rb"\1", data)
    padded, runs = b"\t" in data or _count_pairs(data, b" \n") > 0, Runs()
    data, texts = runs.take(data, budget)
    if padded:  # exporters and editors leave blanks, which ezdxf takes for part of a value
        data, texts = unpadded(data), unpadded(texts)
    if (end := data.find(b"\nEOF\n")) > 0 and b"\nENTITIES\n" in data[:end] and b"\nSECTION\n" in data[end:]:
        source.report.count("skipped", "sections after the end mark", data.count(b"\nSECTION\n", end))
    _check(data, source)
    budget.take_file(data, binary=False)
    budget.take_file(texts, binary=False)
    encoding = encoding_of(data + b"\n" + texts, source.report)
    try:
        _add_records(_text_tags(data, encoding), sections)
        return runs, list(tag_compiler(_text_tags(texts, encoding)))
    except Exception as error:
        raise _text_fault(_with_plain_line_ends(source), source) from error


def _with_plain_line_ends(source: Source) -> bytes:
    refuse_utf16(data := source.path.read_bytes(), source)
    data = data.strip(b"\0\x1a \t\r\n")
    if b"\r" not in data:
        return data
    if len(data) - _count_pairs(data, b"\r\n") == len(plain := data.translate(None, b"\r")):
        return plain
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _count_pairs(data: bytes, pair: bytes) -> int:
    """Count two bytes in a row. `bytes.count` would take a tenth of the time to load a file."""
    halves = (np.frombuffer(data, "<u2", (len(data) - start) // 2, start) for start in (0, 1) if data)
    return sum(int(np.count_nonzero(pairs == int.from_bytes(pair, "little"))) for pairs in halves)


def _check(data: bytes, source: Source) -> None:
    if not _ENTITIES.search(data):
        raise source.error("has no ENTITIES section: it is cut short, or not DXF")


def _text_tags(data: bytes, encoding: str) -> Iterator[DXFTag]:
    return ascii_tags_loader(io.TextIOWrapper(io.BytesIO(data), encoding, "backslashreplace", newline="\n"))


def _add_records(tags: Iterator[DXFTag], sections: Sections) -> None:
    """A record is the tags from a group code 0 to the next: an entity, a table entry, or the like."""
    for record in group_tags(tag_compiler(tag_reorder_layer(tags))):  # early programs wrote a LINE as x, x, y, y
        sections.add(record)


def _drawing_of(sections: Sections, source: Source) -> Drawing:
    if not sections.complete:
        raise source.error("is cut short: it ends inside a section")
    try:
        return Drawing.from_tags(chain.from_iterable(sections.records()))
    except Exception as error:  # ezdxf meets a broken link with any kind of exception
        raise source.error("is damaged: its tables, blocks and entities do not fit together") from error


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
