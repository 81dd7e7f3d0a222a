"""Records to a world. Values are checked by the scene's own classes, so nothing unchecked gets through."""

from construct import StreamError

from engine3d import TWorld
from engine3d.errors import FormatError
from engine3d.scene.node import Node
from engine3d_formats.dot_3dt.chunks import Chunk, read_chunks
from engine3d_formats.dot_3dt.panoramas import read_panorama
from engine3d_formats.dot_3dt.records import KINDS
from engine3d_formats.dot_3dt.rigs import check_rigs
from engine3d_formats.dot_3dt.values import ABSENT, Payload
from engine3d_formats.limits import memory_of
from engine3d_formats.source import Source


def read(source: Source) -> TWorld:
    """Read a 3DT file."""
    records = _Records(source)
    with source.path.open("rb") as file:
        for chunk in read_chunks(file, source):
            if chunk.optional:
                source.report.count("skipped", f"{chunk.name} chunk")
            else:
                records.add(chunk)
    if records.world is None:
        raise source.error("there is no WRLD chunk")
    meshes = [obj.mesh for obj in records.world.objects if obj.mesh is not None]
    source.check_limit("primitives", sum(len(mesh.faces) + len(mesh.segments) or len(mesh.points) for mesh in meshes))
    return records.world


class _Records:
    def __init__(self, source: Source) -> None:
        self.world: TWorld | None = None
        self._source = source
        self._made: list[tuple[bytes, object]] = []
        self._depths: dict[Node, int] = {}

    def add(self, chunk: Chunk) -> None:
        """Make the record that a chunk holds."""
        if chunk.tag not in KINDS:
            raise self._source.error("a chunk of this kind needs a newer engine3d", chunk.place)
        if self.world is not None:
            raise self._source.error("WRLD must be the last record", chunk.place)
        try:
            record = self._make(chunk)
        except FormatError:
            raise
        except StreamError as error:
            field = str(error.path).rpartition(" -> ")[2]
            raise self._source.error(f"the chunk ends inside its field {field!r}", chunk.place) from None
        except (TypeError, ValueError) as error:
            raise self._source.error(str(error), chunk.place) from None
        self._made.append((chunk.tag, record))
        if isinstance(record, TWorld):
            self.world = record
        elif isinstance(record, Node):
            self._depths[record] = max((self._depths[anchor] + 1 for anchor in record.anchors()), default=0)
            self._source.check_limit("nesting", self._depths[record])
            self._source.check_limit("objects", len(self._depths))

    def record(self, number: int, tags: tuple[bytes, ...]) -> object:
        """Return an earlier record. As none can refer to a later one, parents cannot form a cycle."""
        if not 0 <= number < len(self._made) or self._made[number][0] not in tags:
            raise ValueError(f"it refers to record {number}, which is not an earlier {b' or '.join(tags).decode()}")
        return self._made[number][1]

    def _make(self, chunk: Chunk) -> object:
        kind, payload = KINDS[chunk.tag], Payload(chunk.payload)
        parsed = kind.layout.parse_stream(payload, records=self)
        if payload.rest:
            self._source.report.count("skipped", f"newer fields of a {chunk.name} chunk")
        if chunk.tag == b"IMAG":
            return self._source.decode_texture(parsed.data)
        fields = {field.name: parsed[field.name] for field in kind.layout.subcons if parsed[field.name] is not ABSENT}
        if chunk.tag == b"PANO":
            return read_panorama(self._source, **fields)
        record = (kind.make or kind.stands_for)(**fields)
        if isinstance(record, TWorld):
            self._source.check_limit("memory", memory_of(record))  # first, as posing multiplies joints by instances
            check_rigs(record)
            record.pose()  # refuses scales that multiply beyond all bounds
        return record
