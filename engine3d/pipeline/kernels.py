"""Loading and running the kernels of `kernel_table`. Each is compiled when a picture first needs it."""

from collections.abc import Callable
from functools import cache

from engine3d.jit.compiler import Layouts, load_kernel
from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point, on_main_thread
from engine3d.pipeline import threads
from engine3d.pipeline.layout import BLENDED, CUT_OUT, LINES, Z_SORTED

FRAGMENT_KERNELS = {Z_SORTED: "painter", CUT_OUT: "alpha test", LINES: "line test", BLENDED: "A-buffer"}
_LONG = 50_000  # microseconds. Cache misses can make it ten times that


@cache
def kernel(name: str) -> int:
    """Return the address of a kernel."""

    def define() -> tuple[Callable[..., None], Layouts]:
        from engine3d.pipeline.kernel_table import KERNELS  # with a full cache, no traced code is even imported

        if name in KERNELS:
            return KERNELS[name]
        from engine3d.pipeline.paths.kernel_table import PATH_KERNELS

        return PATH_KERNELS[name]

    return load_kernel(f"the {name} kernel", define, thorough=name in ("A-buffer", "transparency"))


def run_tasks(name: str, job: Instance, count: int, microseconds: float) -> None:
    """Run a kernel whose one struct has `tasks`, until `count` of them are done, which takes one thread about so long.

    These kernels do not look for signals, so the main thread takes no part in a long one. See `tasks.claimed`.
    """
    function = entry_point(kernel(name), 1)
    job.fill(tasks={"next": [0], "count": count})
    if microseconds < threads.HANDOVER:
        return function(job.address)
    threads.share(
        lambda: function(job.address),  # a thread's hold on `job` keeps its arrays alive, even if this is interrupted
        min(count, threads.worth_waking(microseconds)),
        cancel=lambda: job.fill(tasks={"next": [count]}),
        stand_by=microseconds > _LONG and on_main_thread(),
    )


def load_draft_kernels() -> None:
    """Have ready what drafts add, since they are first wanted when time is short."""
    for name in ("ground enlarging", "sparse listing", "sparse spreading", "solids"):
        kernel(name)


def load_main_kernels() -> None:
    """Have ready what every picture needs."""
    preparing = "survey", "clustering", "vertex counting", "vertex"
    for name in (*preparing, "culling", "binning", "scheduling", "tile", "raster"):
        kernel(name)
