"""The memory that reading a drawing takes, counted before it is taken."""

import re

from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source

# Peak bytes. ezdxf holds every tag and entity as Python objects.
_PER_FILE_BYTE = 1
_PER_TAG = 90
_PER_RECORD = 600
_PER_CORNER = 220
_PER_SCANNED_RECORD = 500  # while runs are looked for
_PER_ROW, _PER_LOOK = 120, 2000  # of runs; a look becomes a pen and a material
_SHARE_OF_PATTERNS, _SHARE_OF_ONE_PATTERN = 1 / 8, 1 / 80  # of the limit on memory
_PER_CUT = 40_000  # clipping takes time, not memory: the limit admits one side through one small mesh for so many bytes
_POINTS_LIKE_A_CUT = 1000
_FEW_SIDES = 40  # beyond these, each side mostly cuts the pieces that the others have left
_SHARE_WITH_LETTERS = 3 / 4
_BYTES_OF_A_BINARY_TAG, _TAGS_OF_A_BINARY_RECORD = 9, 10  # on average
_RECORD_START = re.compile(rb"0\n(?<![0-9]0\n)3?[A-Z]")


class Budget:
    """Refuses a file as soon as reading it would pass the limit on memory. One circle makes hundreds of corners."""

    def __init__(self, source: Source) -> None:
        self._source, self._taken = source, memory_for()
        segments = source.limits.memory / (2 * _PER_CORNER)
        self.finest_pattern = segments * _SHARE_OF_ONE_PATTERN
        """The most segments that one hatch or one dashed line may become."""
        self._pattern_segments = segments * _SHARE_OF_PATTERNS
        self._cuts = source.limits.memory / _PER_CUT

    def grants(self, segments: float) -> bool:
        """Tell whether a pattern of about so many segments may be drawn. A few bytes can ask for any number."""
        if granted := segments <= min(self.finest_pattern, self._pattern_segments):
            self._pattern_segments -= segments
        return granted

    def grants_clipping(self, sides: int, points: int) -> bool:
        """Tell whether a mesh may be clipped at a boundary of so many sides."""
        cuts = sides * (1 + points / _POINTS_LIKE_A_CUT) + (sides / _FEW_SIDES) ** 3
        if granted := cuts <= self._cuts:
            self._cuts -= cuts
        return granted

    def has_room_for(self, corners: int) -> bool:
        """Tell whether so many corners of letters leave room for the rest of the drawing."""
        return self._taken + corners * _PER_CORNER <= self._source.limits.memory * _SHARE_WITH_LETTERS

    def take(self, corners: int = 0, *, file_bytes: int = 0, tags: int = 0, records: int = 0) -> None:
        """Count what is about to be held."""
        self._taken += corners * _PER_CORNER + file_bytes * _PER_FILE_BYTE + tags * _PER_TAG + records * _PER_RECORD
        self._source.check_limit("memory", self._taken)

    def take_runs(self, rows: int, looks: int) -> None:
        """Count the shapes that are read in bulk, and their distinct looks."""
        self._taken += rows * _PER_ROW + looks * _PER_LOOK
        self.take()

    def check_room(self, *, copied_bytes: int = 0, scanned_records: int = 0) -> None:
        """Check for what is needed only for a moment, before anything else is taken."""
        self._source.check_limit("memory", self._taken + copied_bytes + scanned_records * _PER_SCANNED_RECORD)

    def take_file(self, data: bytes, binary: bool) -> None:
        """Count the tags and records of a file that is about to be parsed."""
        if binary:
            tags = len(data) // _BYTES_OF_A_BINARY_TAG
            self.take(tags=tags, records=tags // _TAGS_OF_A_BINARY_RECORD)
        else:
            self.take(tags=data.count(b"\n") // 2, records=sum(1 for _ in _RECORD_START.finditer(data)))
