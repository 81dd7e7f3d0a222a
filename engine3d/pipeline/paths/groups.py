"""Taking a wave's paths eight at a time."""

from collections.abc import Iterator
from typing import Any

from engine3d.jit.control import loop, when
from engine3d.jit.functions import minimum, where
from engine3d.jit.lanes import INT, Lanes, lane_numbers
from engine3d.jit.memory import Span, Struct, each_lane
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.layout.paths import GUIDED, HAS_BOUNCED, WAVE_SIZE


class Group:
    """Some paths and their hits, one in each lane. Idle lanes tag along with the last."""

    def __init__(self, wave: Struct, numbers: Span, first: Lanes, end: Lanes) -> None:
        self._wave, self.is_live = wave, lane_numbers() < (end - first).to(INT)
        self.numbers = where(self.is_live, numbers.load(first), numbers[minimum(first + WIDTH, end) - 1])
        self._read = each_lane(self.numbers)
        self.path, self.hit = wave.paths.gather_structs(self._read), wave.hits.gather_structs(self._read)
        self.point = self.hit.origin + self.path.direction * self.hit.distance

    def has(self, state: int) -> Lanes:
        """Tell which paths have any of some bits of state."""
        has: Lanes = self.path.state & state != 0
        return has

    def sample(self) -> Any:
        """Read their samples."""
        return self._wave.samples.gather_structs(self._read)

    def update(self, array: str, old: Any, only: Lanes | None = None, **fields: Any) -> None:
        """Set some fields of their structs in one of the wave's arrays, which were `old`."""
        written = each_lane(where(self.is_live if only is None else self.is_live & only, self.numbers, WAVE_SIZE))
        structs = getattr(self._wave, array)
        fields = {name: as_vector(each) if structs.dtype[name].shape else each for name, each in fields.items()}
        structs.scatter_structs(written, **vars(old) | fields)

    def guide(self, glow: Vector, albedo: Vector, normal: Vector) -> None:
        """Note what the filter goes by, unless an earlier vertex has settled it."""
        is_open = ~self.has(GUIDED)
        with when(is_open.any()):
            sample = self.sample()
            distance = where(self.has(HAS_BOUNCED), sample.distance, self.hit.distance)
            guides = {"glow": sample.glow + glow, "albedo": albedo, "normal": normal, "distance": distance}
            self.update("samples", sample, is_open, **guides)

    def keep(self, goes_on: Lanes) -> None:
        """Add some of them to the wave's live paths."""
        wave, bits, count = self._wave, (goes_on & self.is_live).as_bits(), self._wave.live_count
        for lane, number in enumerate(self._read):
            wave.live[count] = number
            count += bits >> lane & 1
        wave.live_count = count


def surface_of_run(job: Struct, wave: Struct) -> Struct:
    """Return the surface that all the paths of the wave's run have hit."""
    surface: Struct = job.shaders[wave.hits[wave.sorted[wave.run.first]].key].surface
    return surface


def groups(wave: Struct, numbers: Span | None = None) -> Iterator[Group]:
    """Loop over the paths of the wave's run: in `sorted`, or in other numbers."""
    end = wave.run.end
    for first in loop(wave.run.first, end, WIDTH):
        yield Group(wave, numbers or wave.sorted, first, end)
