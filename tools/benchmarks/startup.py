"""`engine3d render MODEL` and `engine3d warmup`, whole process, against importing what they cannot do without."""

import os
import subprocess
import sys
import tempfile

from timing import holds, turn_about


def main(model: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}  # as when installed

        def run(cache: str, *arguments: str) -> None:
            environment = os.environ | bytecode | {"ENGINE3D_CACHE_DIR": f"{folder}/{cache}"}
            subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)

        render = "-m", "engine3d", "render", model, "-o", f"{folder}/out.png"
        imports, full, empty, warmup = turn_about(
            lambda _: run("", "-c", "import numpy, llvmlite.binding, PIL.Image"),
            lambda _: run("full", *render),
            lambda turn: run(f"empty{turn}", *render),
            lambda turn: run(f"warmup{turn}", "-m", "engine3d", "warmup"),
            frames=5,
        )
    targets = {"full cache": (full, 4), "empty cache": (empty, 20), "warmup": (warmup, 100)}
    met = [holds(what, seconds, imports, most=most) for what, (seconds, most) in targets.items()]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
