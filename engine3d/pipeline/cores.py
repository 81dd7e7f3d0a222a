"""How many cores this process may use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

_MEMBERSHIPS, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


@cache
def usable_cores() -> int:
    """Return the least of what its affinity and its control groups' CPU quotas allow, when first asked."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *cpu_quotas(_MEMBERSHIPS, _MOUNT)])


def cpu_quotas(memberships: Path, mount: Path) -> Iterator[int]:
    """Yield the quota, in whole cores, of each control group that the process is in or under, in cgroup v1 or v2."""
    with suppress(OSError):
        for line in os.fsdecode(memberships.read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            group = PurePosixPath(path.lstrip("/"))
            for each in (group, *group.parents):  # in a container, only the top one may be mounted
                with suppress(OSError, ValueError):  # a group without a quota has "max" or -1
                    folder = mount / ("cpu" if controllers else "") / each
                    quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                    if quota > 0:
                        yield math.ceil(quota / period)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=usable_cores.cache_clear)
