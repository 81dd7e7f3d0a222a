"""`engine3d render MODEL`, whole process, against one that runs a cached one-line numba kernel. Exits 1 if too slow."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import holds, turn_about

ONE_LINE_KERNEL = "import numba\n\n@numba.njit(cache=True)\ndef add_one(x):\n    return x + 1\n\nadd_one(1)\n"


def main(model: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "one_line.py")).write_text(ONE_LINE_KERNEL)

        def render(cache: str) -> None:
            command = [sys.executable, "-m", "engine3d", "render", model, "-o", f"{folder}/out.png"]
            subprocess.run(
                command, env=os.environ | {"ENGINE3D_CACHE_DIR": f"{folder}/{cache}"}, check=True, capture_output=True
            )

        one_line, full, empty = turn_about(
            lambda _: subprocess.run([sys.executable, script], check=True),
            lambda _: render("full"),
            lambda run: render(f"empty{run}"),
            frames=3,
        )
    return int(not all([holds("full cache", full, one_line, most=2.5), holds("empty cache", empty, one_line, most=25)]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
