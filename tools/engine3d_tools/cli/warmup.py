"""`engine3d warmup`."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from click import command, option

from engine3d.progress import progress_bar
from engine3d_tools.batch import Batch
from engine3d_tools.cli import options
from engine3d_tools.cli.messages import say


@command
@option("--trace", is_flag=True, help="Compile the path tracer too.")
@options.jobs
def warmup(trace: bool, jobs: int | None) -> None:
    """Compile all that a drawn picture can need, so that no later run has to: for a container image, say."""
    folder, count, step = _cache_folder(), len(_steps(trace)), partial(_step, trace)
    say("compiling all that is not compiled yet")
    with progress_bar("Compiling", count) as advance, closing(Batch(jobs=jobs).map(step, range(count))) as done:
        for _ in done:
            advance()
    say(f"the compiled code is in {folder}")


def _steps(trace: bool) -> list[Callable[[], object]]:
    from engine3d.views.warmup import tracing_steps, warmup_steps

    return [*(tracing_steps() if trace else ()), *warmup_steps()]


def _step(trace: bool, index: int) -> None:
    _steps(trace)[index]()


def _cache_folder() -> Path:
    from engine3d.jit.cache import safe_folders

    for folder in safe_folders():
        with suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    raise PermissionError("there is nowhere to keep the compiled code; name a folder in ENGINE3D_CACHE_DIR")
