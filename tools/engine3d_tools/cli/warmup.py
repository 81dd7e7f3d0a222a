"""`engine3d warmup`."""

import os
from contextlib import closing, suppress
from pathlib import Path

from click import command

from engine3d.progress import progress_bar
from engine3d_tools.batch import Batch
from engine3d_tools.cli import options
from engine3d_tools.cli.messages import say


@command
@options.jobs
def warmup(jobs: int | None) -> None:
    """Compile all that any picture can need, so that no later run has to: for a container image, say."""
    from engine3d.views.warmup import warmup_steps

    folder, count = _cache_folder(), len(warmup_steps())
    say("compiling all that is not compiled yet")
    with progress_bar("Compiling", count) as advance, closing(Batch(jobs=jobs).map(_step, range(count))) as done:
        for _ in done:
            advance()
    say(f"the compiled code is in {folder}")


def _step(index: int) -> None:
    from engine3d.views.warmup import warmup_steps

    warmup_steps()[index]()


def _cache_folder() -> Path:
    from engine3d.jit.cache import safe_folders

    for folder in safe_folders():
        with suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    raise PermissionError("there is nowhere to keep the compiled code; name a folder in ENGINE3D_CACHE_DIR")
