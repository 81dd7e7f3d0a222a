"""`engine3d warmup`."""

import os

from engine3d.film.progress import progress_bar
from engine3d_tools.cli.messages import say


def warmup() -> None:
    """Compile all that any picture can need, so that no later run has to: for a container image, say."""
    from engine3d.jit.cache import folders
    from engine3d.views.warmup import warmup_steps

    steps = warmup_steps()
    with progress_bar("Compiling", len(steps)) as advance:
        for step in steps:
            step()
            advance()
    if not (written := [folder for folder in folders() if os.access(folder, os.W_OK) and folder.is_dir()]):
        raise PermissionError("there is nowhere to keep the compiled code; name a folder in ENGINE3D_CACHE_DIR")
    say(f"the compiled code is in {written[0]}")
