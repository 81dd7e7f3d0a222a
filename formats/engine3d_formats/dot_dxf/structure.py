"""A file's records sorted into the strict structure that ezdxf needs. Small programs keep to it only loosely."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from ezdxf.entities import factory
from ezdxf.entities.dxfentity import DXFEntity
from ezdxf.entities.dxfgfx import is_graphic_entity
from ezdxf.lldxf.const import DXF2000
from ezdxf.lldxf.extendedtags import ExtendedTags
from ezdxf.lldxf.tags import Tags
from ezdxf.lldxf.types import DXFTag, DXFVertex

_TABLES = ("LTYPE", "LAYER", "STYLE", "DIMSTYLE", "BLOCK_RECORD")  # the others have no bearing on a picture
_FOLLOWERS = {"POLYLINE": "VERTEX", "INSERT": "ATTRIB"}
# ezdxf takes these with or without subclass marks, and whatever their values.
_UNDEMANDING = {"3DFACE", "VERTEX", "LINE", "ARC", "CIRCLE", "POINT", "POLYLINE", "SEQEND"}
# It finds the data of these in their second subclass alone.
_SUBCLASSES = {"LWPOLYLINE": "AcDbPolyline", "SPLINE": "AcDbSpline", "MESH": "AcDbSubDMesh", "MTEXT": "AcDbMText"}
_SUBCLASSES |= dict.fromkeys(("3DSOLID", "BODY", "REGION"), "AcDbModelerGeometry")
_COMMON_CODES = {6, 8, 48, 60, 62, 67, 347, 370, 420, 430, 440}
_HANDLE_CODES = {5, 102, 330, 360}
_ILLEGAL = re.compile(r'[<>/":;?*=`|,]|\\(?![UM]\+)')
HANDLE = re.compile(r" *0*[1-9A-Fa-f][0-9A-Fa-f]*")
RECORD_COUNT = 99
"""The group code with which a 3DFACE that stands in for many records says how many."""
_FRESH_HANDLES = "7000000000000000"  # above any file's own, so that what ezdxf adds is never taken for an owner


class Sections:
    """Takes a file's records in order, and gives them back as those of a well-formed file.

    A section lasts until the next begins, so an ENDSEC too many or too few does no harm. Missing ENDTAB, ENDBLK and
    SEQEND records are made up. An entity that ezdxf cannot load is counted in `skipped`.
    """

    def __init__(self, skipped: Counter[str]) -> None:
        self.complete = False
        """Whether the last record ended a section or the file."""
        self._skipped, self._section = skipped, ""
        self._header: dict[str, DXFTag] = {}
        self._records: dict[str, deque[Tags]] = defaultdict(deque)
        self._in_block = False
        self._follower: str | None = None

    def add(self, record: Tags) -> None:
        """Put the next record where it belongs."""
        kind = record[0].value
        handle = next((tag for tag in record if tag.code == (105 if kind == "DIMSTYLE" else 5)), None)
        if handle is not None and not HANDLE.fullmatch(handle.value):  # some programs leave it blank, or 0
            record.remove(handle)
        self.complete = kind in ("ENDSEC", "EOF")
        if kind != self._follower and self._follower:
            self._follower = None
            self._entities.append(_record("SEQEND"))
        if kind in ("BLOCK", "ENDBLK", "SECTION", "EOF") and self._in_block:
            self._entities.append(_record("ENDBLK"))
            self._in_block = False
        if kind == "SECTION":
            self._section = record.get_first_value(2, "").strip().upper()
        if kind in ("SECTION", "ENDSEC"):
            self._header |= {name.value: value for name, value in pairwise(record) if name.code == 9 != value.code}
        if self._section == "ACDSDATA" and not self.complete:
            self._records[self._section].append(record)
        elif kind in ("SECTION", "ENDSEC", "EOF", "TABLE", "ENDTAB", "ENDBLK", "SEQEND"):
            pass
        elif kind in _TABLES:
            self._add_entry(kind, _with_subclasses(kind, record))
        elif self._section == "OBJECTS" and _loaded(record) is not None:
            self._records[self._section].append(record)
        elif self._section in ("ENTITIES", "BLOCKS") or kind in _UNDEMANDING:
            self._add_entity(kind, record)

    @property
    def _entities(self) -> deque[Tags]:
        return self._records["BLOCKS" if self._in_block else "ENTITIES"]

    def _add_entry(self, table: str, record: Tags) -> None:
        if record.has_tag(2) and _loaded(record) is not None:
            self._records[table].append(record)
        elif table == "LAYER":
            self._skipped["damaged LAYER"] += 1

    def _add_entity(self, kind: str, record: Tags) -> None:
        if kind in ("LINE", "3DLINE", "POLYLINE"):
            kind, record = kind.removeprefix("3D"), _without_elevation(record)
        if kind not in _UNDEMANDING:
            record = _with_subclasses(kind, record)
            entity = _loaded(record)
            if entity is None or (kind == "BLOCK" and not record.get_first_value(2, "")):
                self._skipped[f"damaged {kind[:60]}"] += 1
                return
            if kind != "BLOCK" and not is_graphic_entity(entity):
                self._skipped[kind[:60] or "entities without a kind"] += 1
                return
        if kind == "BLOCK":
            self._in_block = True
            if (name := record.get_first_value(2))[0] not in "*$":  # ezdxf would make this entry, but not for any name
                self._records["BLOCK_RECORD"].appendleft(Tags([DXFTag(0, "BLOCK_RECORD"), DXFTag(2, name)]))
        elif self._section != "ENTITIES" and not self._in_block:
            self._skipped["entities outside any block or the ENTITIES section"] += record.get_first_value(
                RECORD_COUNT, 1
            )
            return
        self._entities.append(_with_legal_layer(record) if kind in _FOLLOWERS else record)
        if kind == "POLYLINE" or (kind == "INSERT" and record.get_first_value(66, 0)):
            self._follower = _FOLLOWERS[kind]

    def records(self) -> Iterator[Tags]:
        """Yield the whole file, letting go of each record on the way."""
        # Told that a file is R12, ezdxf ignores all that follows a subclass mark. R2000 has no such drawback.
        version = max(str(self._header.get("$ACADVER", DXFTag(1, "")).value).strip().upper(), DXF2000)
        header = self._header | {"$ACADVER": DXFTag(1, version), "$HANDSEED": DXFTag(5, _FRESH_HANDLES)}
        variables = [tag for name, value in header.items() if name[:1] == "$" for tag in (DXFTag(9, name), value)]
        yield from _enclosed("SECTION", "HEADER", [Tags(variables)], "ENDSEC")
        tables = (_enclosed("TABLE", table, self._drained(table), "ENDTAB") for table in _TABLES)
        yield from _enclosed("SECTION", "TABLES", chain.from_iterable(tables), "ENDSEC")
        # ezdxf sets up its own registers under an empty root. The file's objects are still found by their handles.
        self._records["OBJECTS"].appendleft(_record("DICTIONARY"))
        for name in ("BLOCKS", "ENTITIES", "OBJECTS"):
            yield from _enclosed("SECTION", name, self._drained(name), "ENDSEC")
        if self._records["ACDSDATA"]:
            yield from chain(self._drained("ACDSDATA"), [_record("ENDSEC")])
        yield _record("EOF")

    def _drained(self, name: str) -> Iterator[Tags]:
        while self._records[name]:
            yield self._records[name].popleft()


def _record(kind: str) -> Tags:
    return Tags([DXFTag(0, kind)])


def _enclosed(start: str, name: str, records: Iterable[Tags], end: str) -> Iterator[Tags]:
    return chain([Tags([DXFTag(0, start), DXFTag(2, name)])], records, [_record(end)])


def _loaded(record: Tags) -> DXFEntity | None:
    try:
        return factory.load(ExtendedTags(record))
    except Exception:  # each kind of entity fails in its own ways
        return None


def _with_subclasses(kind: str, record: Tags) -> Tags:
    """Return a record that has all its subclass marks, or none, as ezdxf needs."""
    if sum(tag.code == 100 for tag in record) > 1:
        return record
    head, *rest = (tag for tag in record if tag.code != 100)
    if kind not in _SUBCLASSES:
        return Tags([head, *rest])
    handles, common = ([tag for tag in rest if tag.code in codes] for codes in (_HANDLE_CODES, _COMMON_CODES))
    own = [tag for tag in rest if tag.code not in _HANDLE_CODES | _COMMON_CODES]
    return Tags([head, *handles, DXFTag(100, "AcDbEntity"), *common, DXFTag(100, _SUBCLASSES[kind]), *own])


def _with_legal_layer(record: Tags) -> Tags:
    """Return a record with escapes for the signs that ezdxf refuses in the layer of a polyline or an insert."""
    if record.has_tag(8):
        record.set_first(DXFTag(8, _ILLEGAL.sub(lambda sign: f"\\U+{ord(sign[0]):04X}", record.get_first_value(8))))
    return record


def _without_elevation(record: Tags) -> Tags:
    """Return a line or polyline in today's form. Before R11, the Z of all its points was group code 38."""
    record[0] = DXFTag(0, record[0].value.removeprefix("3D"))
    if not (height := record.get_first_value(38, 0)):
        return record
    if not record.has_tag(10):
        record.insert(1, DXFVertex(10, (0, 0)))
    flat = [tag.code in (10, 11) and len(tag.value) == 2 for tag in record]
    return Tags(
        DXFVertex(tag.code, (*tag.value, height)) if low else tag for tag, low in zip(record, flat, strict=True)
    )
