"""A slow, plain ray caster in float64, to hold the renderer's coverage and depth against."""

import numpy as np

from support.rays import pixel_rays

SLACK = 0.02
"""How far, in pixels, snapping and float32 may move an edge."""


def meet(triangle, starts, directions):
    """Return the depth at which rays meet a triangle's plane, and the (..., 3) weights of its corners there."""
    a, b, c = np.asarray(triangle, float)
    normal = np.cross(b - a, c - a)
    with np.errstate(all="ignore"):
        depth = (a - starts) @ normal / (directions @ normal)
        point = starts - a + directions * depth[..., None]
        second, third = (area @ normal / (normal @ normal) for area in (np.cross(point, c - a), np.cross(b - a, point)))
        return depth, np.stack([1 - second - third, second, third], axis=-1)


def faults(world, camera, picture):
    """Return the pixels whose id and depth no ray within `SLACK` of their centre can explain.

    A pixel must show a face that one of its rays may meet, and nothing that all of its rays meet may be nearer.
    """
    moves = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * SLACK / camera.size
    starts, directions = np.stack([pixel_rays(camera.replace(shift=camera.shift + move)) for move in moves], axis=1)
    lens = camera.projection()
    explained, covered_by = picture.ids == -1, np.full(picture.ids.shape, np.inf)
    for obj, mesh, matrix in world.placed():
        corners = (mesh.points @ matrix[:3, :3].T + matrix[:3, 3])[mesh.faces]
        for triangle in corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners:
            depth, weights = meet(triangle, starts, directions)
            front = directions @ np.cross(triangle[1] - triangle[0], triangle[2] - triangle[0]) < 0
            shows = (front | obj.material.two_sided) & (depth > lens.near) & (depth < lens.far)
            # Depth is float32: good to about six digits of its own size or, if orthographic, of the face's.
            along = (triangle - lens.eye) @ lens.axes[2]
            margin = 2e-4 * np.abs(depth) + (2e-6 * np.abs(along).max() if lens.orthographic else 0)
            with np.errstate(invalid="ignore"):
                nearest, farthest = (depth - margin).min(axis=0), (depth + margin).max(axis=0)
            surely = (shows & (weights > 0).all(axis=-1)).all(axis=0)
            maybe = shows.any(axis=0) & (weights >= 0).any(axis=0).all(axis=-1)
            in_plane = (nearest <= picture.depth) & (picture.depth <= farthest)
            edge_on = _grazed(triangle, lens, picture.ids.shape)
            explained |= (picture.ids == obj.id) & ((maybe & in_plane) | edge_on)
            covered_by = np.where(surely & ~edge_on, np.minimum(covered_by, farthest), covered_by)
    return ~explained | (picture.depth > covered_by)


def _grazed(triangle, lens, shape):
    """Return the pixels along a face that is so thin on the screen that snapping decides its depth there."""
    corners = lens.project(triangle)[:, :2]
    if not np.isfinite(corners).all():
        return np.zeros(shape, bool)
    edges = np.roll(corners, -1, axis=0) - corners
    longest = np.hypot(*edges.T).argmax()
    across = np.array([-edges[longest, 1], edges[longest, 0]]) / max(np.hypot(*edges[longest]), 1e-300)
    centres = np.stack(np.indices(shape)[::-1], axis=-1) + 0.5
    within_box = ((centres > corners.min(axis=0) - SLACK) & (centres < corners.max(axis=0) + SLACK)).all(axis=-1)
    thin = np.ptp(corners @ across) < SLACK
    return thin & within_box & (np.abs((centres - corners[longest]) @ across) < 2 * SLACK)
