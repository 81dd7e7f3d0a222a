"""What the tests of the exchange formats share: measures of a world, and loading and saving with remarks."""

import numpy as np

from engine3d import Mesh, TWorld, load, save
from engine3d_formats import Report

TRIANGLE = Mesh([(0, 0, 0), (2, 0, 0), (0, 1, 3)], [(0, 1, 2)], uvs=[(0, 0), (1, 0), (0, 0.75)])
# An L of area 3, counter-clockwise, starting at a corner from which a fan reaches outside it.
L_SHAPE = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]
HOSTILE_NAME = "a\n0\nEOF\r\nf 1 2 3\x1b[2J%s\\"


def world_with(mesh=TRIANGLE, **fields):
    world = TWorld()
    world.add(mesh, **fields)
    return world


def area_vectors(world, **options):
    triangles = world.triangles(**options)
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def area(world, **options):
    return np.linalg.norm(area_vectors(world, **options), axis=1).sum()


def length(world):
    return np.linalg.norm(np.diff(world.segments(), axis=1), axis=2).sum()


def loaded(path, content=None, **options):
    """Return the world in a file, written first if `content` is given, and the remarks on it as one text."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    report = Report(path)
    return load(path, report=report, **options), "\n".join(report.lines())


def saved(world, path, **options):
    """Write a world, and return the remarks as one text."""
    save(world, path, report=(report := Report(path)), **options)
    return "\n".join(report.lines())


def copied(world, path, **options):
    saved(world, path, **options)
    return loaded(path)[0]


def face_colors(world):
    """Return each face's colour: its material's, times the mean of its points'."""
    colors = []
    for obj, mesh, _ in world.placed():
        slots = np.zeros(len(mesh.faces), int) if mesh.face_materials is None else mesh.face_materials
        tints = 1 if mesh.colors is None else mesh.colors[mesh.faces].mean(axis=1)
        colors += list(np.array([material.color for material in obj.slot_materials()])[slots] * tints)
    return np.array(colors)


def mutate_text(data, rng):
    """Return a text file with a few of its words or lines replaced, dropped or repeated."""
    lines = [line.split(b" ") for line in data.split(b"\n")]
    awkward = b"0 -1 1 2 3 64 128 32767 99999999999 -7 1e308 1e-320 nan inf 0.5 x 1/9/9".split()
    for _ in range(rng.choice((1, 1, 2, 4))):
        at = rng.randrange(len(lines))
        match rng.randrange(6):
            case 0:
                lines[at : at + rng.choice((1, 2, 2, 8))] = [] if len(lines) > 16 else lines[:1]
            case 1:
                lines[at:at] = lines[rng.randrange(len(lines)) :][: rng.choice((1, 2, 8))]
            case 2:
                lines[at] = list(rng.choice(lines))
            case _:
                lines[at] = [*lines[at]]
                lines[at][rng.randrange(len(lines[at]))] = rng.choice(awkward)
    return b"\n".join(b" ".join(line) for line in lines)
