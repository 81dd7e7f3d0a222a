"""Default 512 x 512 thumbnails of a folder's glTF files: `engine3d render` against pyrender with one shadow.

Both sides are whole processes, with their bytecode and compiled code cached by a first run. Compressed files are left
out, and so are those that a side cannot draw. The target is held against the command as it comes, and against
pyrender through EGL, where it antialiases too. One job, and OSMesa, are printed as well. Exits 1 on a miss.

pyrender pins a PyOpenGL that is too old, so: `pip install --no-deps pyrender PyOpenGL freetype-py imageio scipy six`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import holds, turn_about

COMPRESSIONS = ("draco", "meshopt", "basisu")
PLATFORMS = ("egl", "osmesa")
PYRENDER = [str(Path(__file__).with_name("pyrender_thumbnails.py"))]
OURS = ["-m", "engine3d", "render", "--size", "512x512"]


def is_compressed(file: Path) -> bool:
    text = file.read_bytes()
    if file.suffix == ".glb":
        text = text[20 : 20 + int.from_bytes(text[12:16], "little")]
    return any(word in name for name in json.loads(text).get("extensionsUsed", ()) for word in COMPRESSIONS)


def compare(files: list[Path], scratch: Path, output: Path, rounds: int) -> bool:
    commands = {"default": [*OURS, "-o"], "one-job": [*OURS, "--jobs", "1", "-o"]} | dict.fromkeys(PLATFORMS, PYRENDER)
    environment = os.environ | {
        "ENGINE3D_CACHE_DIR": str(scratch / "code"),
        "MESA_SHADER_CACHE_DIR": str(scratch / "shaders"),
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }

    def drawn(side: str, folder: Path, models: list[Path]) -> tuple[list[Path], str]:
        """Return the models that a side makes pictures of, and its complaints."""
        pictures = {model: folder / f"{model.stem}.png" for model in models}
        for picture in pictures.values():
            picture.unlink(missing_ok=True)
        platform = {"PYOPENGL_PLATFORM": side} if side in PLATFORMS else {}
        command = [sys.executable, *commands[side], str(folder), *map(str, models)]
        done = subprocess.run(command, env=environment | platform, capture_output=True)
        return [model for model, picture in pictures.items() if picture.exists()], done.stderr.decode()

    def draw_all(side: str, _: int) -> None:
        made, complaints = drawn(side, output / side, files)
        if made != files:
            sys.exit(f"{side} drew only {len(made)} files:\n{complaints}")

    for side in ("egl", "one-job"):
        made, complaints = drawn(side, scratch / "trial", files)
        if made != files:
            print(f"{side} cannot draw {', '.join(file.name for file in files if file not in made)}:\n{complaints}")
        if not (files := made):
            return False
    default, one_job, egl, osmesa = turn_about(*(partial(draw_all, side) for side in commands), frames=rounds)
    met = holds(f"{len(files)} thumbnails, pyrender against engine3d", egl, default, least=3)
    others = {"against --jobs 1": (egl, one_job), "pyrender through OSMesa, with no antialiasing": (osmesa, default)}
    for what, (theirs, ours) in others.items():
        print(f"  {what}: {theirs * 1e3:.2f} / {ours * 1e3:.2f} ms = {theirs / ours:.2f}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pictures", type=Path, help="a folder to keep each side's thumbnails in")
    args = parser.parse_args()
    found = sorted(file for file in args.folder.rglob("*") if file.suffix in (".glb", ".gltf"))
    if not (files := [file for file in found if not is_compressed(file)]):
        parser.error(f"{args.folder} has no uncompressed glTF files")
    with tempfile.TemporaryDirectory() as scratch:
        return int(not compare(files, Path(scratch), args.pictures or Path(scratch), args.rounds))


if __name__ == "__main__":
    sys.exit(main())
