import numpy as np
import pytest

from engine3d_formats.polygons import hidden_edges, triangulate


def shown(triangles, hidden):
    edges = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1)
    return sorted(map(tuple, edges[~hidden].tolist()))


@pytest.mark.parametrize("start", range(8))
def test_only_the_sides_of_polygons_show_unless_they_are_marked(start):
    u_shape = np.roll([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], start, axis=0)
    flat = np.concatenate([[(0, 0), (1, 0), (0, 1)], u_shape, [(0, 0), (1, 0), (1, 1), (0, 1)]])
    sizes = np.array([3, 0, 8, 4])
    triangles, _ = triangulate(np.pad(flat, ((0, 0), (0, 1))).astype(float), sizes)
    sides = [(at, at + 1) for at in range(15)]
    sides[2], sides[10], sides[14] = (2, 0), (10, 3), (14, 11)

    assert shown(triangles, hidden_edges(triangles, sizes)) == sides
    assert shown(triangles, hidden_edges(triangles, sizes, np.arange(15) % 2 == 0)) == sides[1::2]
