"""`engine3d warmup`."""

import os
from contextlib import suppress
from pathlib import Path

from engine3d.film.progress import progress_bar
from engine3d_tools.cli.messages import say


def warmup() -> None:
    """Compile all that any picture can need, so that no later run has to: for a container image, say."""
    from engine3d.views.warmup import warmup_steps

    folder, steps = _cache_folder(), warmup_steps()
    with progress_bar("Compiling", len(steps)) as advance:
        for step in steps:
            step()
            advance()
    say(f"the compiled code is in {folder}")


def _cache_folder() -> Path:
    from engine3d.jit.cache import folders

    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    raise PermissionError("there is nowhere to keep the compiled code; name a folder in ENGINE3D_CACHE_DIR")
