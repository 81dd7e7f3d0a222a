"""Time loading a million faces from OBJ, PLY, STL and GLB against `trimesh.load`. Exits 1 if any is slower.

trimesh writes the files: bare ones, and ones with normals and UVs where the format has those. `--text` adds the text
forms of PLY and STL, which take a minute more.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from timing import holds, processor_seconds

from engine3d import primitives
from engine3d_formats import Report, load

ROUNDS = 5


def main() -> int:
    """Print the two median processor times for each file, and return the exit code."""
    torus = primitives.torus(segments=1000, sides=500)
    points, faces = np.array(torus.points), np.array(torus.faces)
    bare = trimesh.Trimesh(points, faces, process=False)
    mapped = trimesh.visual.TextureVisuals(np.array(torus.uvs))  # type: ignore[no-untyped-call]
    full = trimesh.Trimesh(points, faces, vertex_normals=np.array(torus.normals), visual=mapped, process=False)
    writers = {f"bare.{suffix}": bare.export for suffix in ("obj", "ply", "stl", "glb")}
    writers |= {f"full.{suffix}": full.export for suffix in ("obj", "ply", "glb")}
    if "--text" in sys.argv:
        writers["text.ply"] = partial(bare.export, encoding="ascii")
        writers["text.stl"] = partial(bare.export, file_type="stl_ascii")
    met = []
    with tempfile.TemporaryDirectory() as folder:
        for name, write in writers.items():
            write(model := Path(folder, name))
            ours, theirs = partial(load, model, report=Report(model)), partial(trimesh.load, model)
            assert len(ours().triangles()) == len(faces)
            seconds = [(processor_seconds(ours), processor_seconds(theirs)) for _ in range(ROUNDS)]
            met.append(holds(f"{name}, engine3d / trimesh", *np.median(seconds, axis=0), most=1))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
