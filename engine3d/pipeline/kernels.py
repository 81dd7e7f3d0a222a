"""Loading and running the kernels of `kernel_table`. Each is compiled when a picture first needs it."""

from collections.abc import Callable
from functools import cache

from engine3d.jit.compiler import Layouts, load_kernel
from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point
from engine3d.pipeline import threads
from engine3d.pipeline.layout import BLENDED, CUT_OUT, LINES, Z_SORTED

FRAGMENT_KERNELS = {Z_SORTED: "painter", CUT_OUT: "alpha test", LINES: "line test", BLENDED: "A-buffer"}


@cache
def kernel(name: str) -> int:
    """Return the address of a kernel."""

    def define() -> tuple[Callable[..., None], Layouts]:
        from engine3d.pipeline.kernel_table import KERNELS  # with a full cache, no traced code is even imported

        return KERNELS[name]

    return load_kernel(f"the {name} kernel", define, thorough=name in ("A-buffer", "transparency"))


def run_tasks(name: str, job: Instance, count: int, most_threads: int) -> None:
    """Run a kernel whose one struct has `tasks`, until `count` of them are done. See `tasks.claimed`."""
    function = entry_point(kernel(name), 1)
    job.fill(tasks={"next": [0], "count": count})
    # The other threads' hold on `job` keeps its arrays alive, even if the caller is interrupted.
    threads.share(lambda: function(job.address), min(count, most_threads), lambda: job.fill(tasks={"next": [count]}))


def load_main_kernels() -> None:
    """Have ready what every picture needs."""
    for name in ("survey", "clustering", "vertex counting", "vertex", "culling", "binning", "scheduling", "tile"):
        kernel(name)
