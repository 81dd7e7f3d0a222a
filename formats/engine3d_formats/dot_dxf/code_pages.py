"""The encoding of a file's text: UTF-8 from R2007 on, and before that the code page that its header names."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from ezdxf.lldxf.const import DXF2007
from ezdxf.lldxf.types import DXFTag
from ezdxf.tools.codepage import toencoding

from engine3d_formats.report import Report

_USUAL = "cp1252"
# AutoCAD's names where Python has others, or has them for smaller character sets.
_CODECS = {"gb2312": "gbk", "ksc5601": "cp949", "big5": "cp950", "macintosh": "mac_roman"}
_CODE_PAGE = re.compile(r"(?:ansi|dos|cp|windows)[_-]?(\d+)|iso[_-]?8859[_-]\d+|mac.roman|johab|utf-?8")


def header_text(data: bytes, variable: str) -> str:
    """Return the text that a header variable has in a text or binary file, or "" if it has none."""
    found = re.search(re.escape(variable).encode() + rb"(?:\n *[13]\n|\0[\1\3]\0?)([ -~]{0,40})", data)
    return found[1].decode().strip() if found else ""


def encoding_of(data: bytes, report: Report) -> str:
    """Return the codec for a text file. Where that is a guess, or does not fit, this is reported."""
    if data.isascii() or data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    page = header_text(data, "$DWGCODEPAGE")
    codec = "utf-8" if header_text(data, "$ACADVER") >= DXF2007 else _codec(page)
    # Many programs write UTF-8 whatever their header says. Two bytes of Chinese may be valid UTF-8 by chance, but then
    # stand for a letter that their code page lacks.
    with suppress(UnicodeError):
        data.decode().encode("utf-8" if codec in (None, _USUAL) else codec)
        return "utf-8"
    if codec is None:
        named = f"an unknown encoding, {page!r}" if page else "no encoding"
        report.note(f"its text is not UTF-8 and its header names {named}, so it was read as Windows-1252")
        return _USUAL
    try:
        data.decode(codec)
    except UnicodeError:
        report.note(f"some of its text is not in its encoding, {codec}: such bytes show as escapes")
    return codec


def redecoded(tags: Iterator[DXFTag], page: str) -> Iterator[DXFTag]:
    """Yield a binary file's tags with their text in its code page. ezdxf knows only those of Windows."""
    codec = _codec(page) or _USUAL
    unknown_to_ezdxf = toencoding(page) == _USUAL != codec
    for tag in tags:
        if isinstance(tag.value, str) and not tag.value.isascii():
            used, wanted = (_USUAL, codec) if unknown_to_ezdxf else ("utf-8", "utf-8")
            with suppress(UnicodeError):
                tag = DXFTag(tag.code, tag.value.encode(used, "surrogateescape").decode(wanted, "backslashreplace"))
        yield tag


def _codec(page: str) -> str | None:
    """Return Python's codec for a name such as ANSI_1251, dos866, ISO8859-2 or GB2312."""
    if found := _CODE_PAGE.fullmatch(name := page.lower()):
        with suppress(LookupError):
            codec = codecs.lookup(f"cp{found[1]}" if found[1] else name).name
            return codec if "0\n".encode(codec) == b"0\n" else None
    return _CODECS.get(name)
