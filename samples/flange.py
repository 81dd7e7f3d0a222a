"""A pipe flange, built as one closed solid and saved as flange.stl, and its hidden-line isometric as flange.png."""

from itertools import pairwise

import numpy as np
from mapbox_earcut import triangulate_float64

import engine3d as e

TURNS = np.linspace(0, 2 * np.pi, 96, endpoint=False)


def ring(radius, z, x=0.0, y=0.0):
    return np.column_stack([x + radius * np.cos(TURNS), y + radius * np.sin(TURNS), np.full(len(TURNS), z)])


def wall(rings):
    """Return the triangles between rings. They face outwards where the rings rise."""
    quads = np.concatenate([np.stack([a, np.roll(a, -1, 0), np.roll(b, -1, 0), b], 1) for a, b in pairwise(rings)])
    return quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)


def plate(rings):
    """Return the triangles, facing up, of a level ring with the others as holes."""
    points, ends = np.concatenate(rings), len(TURNS) * np.arange(1, len(rings) + 1, dtype=np.uint32)
    return points[triangulate_float64(points[:, :2].copy(), ends).reshape(-1, 3)]


rim = [ring(*at) for at in [(80, 0), (80, 14), (78, 16)]]
hub = [ring(*at) for at in [(44, 16), (44, 22), (36, 28), (36, 56), (34, 58), (28, 58), (28, 48), (22, 48), (22, 0)]]
bolts = [[ring(*at, x, y) for at in [(9, 16), (7, 14), (7, 0)]] for x, y, _ in ring(62, 0)[::16]]
top, bottom = plate([rim[-1], hub[0], *(b[0] for b in bolts)]), plate([rim[0], hub[-1], *(b[-1] for b in bolts)])
corners = np.concatenate([*map(wall, [rim, hub, *bolts]), top, bottom[:, ::-1]]).reshape(-1, 3)

world = e.TWorld()
world.add(e.Mesh(corners, np.arange(len(corners)).reshape(-1, 3)), name="flange")
e.save(world, "flange.stl")
e.render(world, mode="hidden_line", isometric=True, edges=e.Edges(width=1.5), size=(800, 600)).save("flange.png")
