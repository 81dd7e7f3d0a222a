"""The kernel that turns a film's sums into linear light and into display colours."""

from engine3d.jit.control import loop
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import Lanes, interleaved, lane_numbers, lanes
from engine3d.jit.memory import Struct, each_lane, local_array
from engine3d.jit.pixels import pack
from engine3d.jit.trace import WIDTH
from engine3d.pipeline import tone
from engine3d.pipeline.tasks import claimed

_GAMMA = 2.2  # the ground darkens display values, as it does in a drawn picture


def develop(job: Struct) -> None:
    """Faces and the background are each shown by their own mean, and mixed as the rasteriser mixes its samples."""
    for row in claimed(job.tasks):
        for left in loop(0, job.width, WIDTH):
            first = row * job.width + left
            sums = job.film.after(first).gather_structs(each_lane(minimum(lane_numbers(), job.width - left - 1)))
            covered, alpha = clamp(sums.covered * job.share), clamp(sums.alpha * job.share)
            light, behind, darkness = (each * job.share for each in (sums.light, sums.behind, sums.darkness))
            left_over = clamp(1 - darkness * _inverse(1 - covered))
            own = behind * _inverse(1 - covered)
            is_clear = job.transparent != 0
            own = where(is_clear, behind * _inverse(alpha - covered), own)
            shown = where(job.is_behind_toned != 0, tone.to_display(job.tone, own), tone.encoded(own))
            color = clamp(tone.to_display(job.tone, light * _inverse(covered))) * covered
            color += clamp(shown) * where(is_clear, alpha - covered, (1 - covered) * left_over)
            packed = pack(color, alpha + where(is_clear, darkness, 0.0))
            linear = local_array("f4", 3 * WIDTH)
            linear.write(0, interleaved([*(light + behind * where(darkness > 0, left_over**_GAMMA, 1.0))]))
            for lane in loop(0, minimum(job.width - left, WIDTH)):
                job.pixels[first + lane] = packed.lane(lane)
                for part in range(3):
                    job.linear[3 * (first + lane) + part] = linear[3 * lane + part]


def _inverse(share: Lanes) -> Lanes:
    return lanes(1 / maximum(share, 1e-6))
