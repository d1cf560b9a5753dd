"""Triangulating polygons, and sharing the vertices at their corners."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from horsemat._model.image_stats import Array

from .geometry import batches, find_distinct

_MAX_EAR_CLIPPED = 256  # a polygon with more corners is triangulated as a fan


def _clip_ears(points: Array) -> Iterator[tuple[int, int, int]]:
    """Triangulate a planar polygon that may be concave, by ear clipping."""
    normal = np.cross(points - points[0], np.roll(points, -1, 0) - points[0]).sum(0)
    left = list(range(len(points)))
    at = misses = 0
    while len(left) > 2:
        ear = [left[(at + step) % len(left)] for step in (-1, 0, 1)]
        corners, others = points[ear], points[[each for each in left if each not in ear]]
        edges = np.roll(corners, -1, 0) - corners
        is_inside = (np.cross(edges, others[:, None] - corners) @ normal >= 0).all(1) & (
            others[:, None] != corners
        ).any(2).all(1)
        if misses > len(left):  # no ear is left, so the polygon crosses itself
            yield from ((left[0], a, b) for a, b in itertools.pairwise(left[1:]))
            return
        if np.cross(edges[0], edges[1]) @ normal > 0 and not is_inside.any():
            yield ear[0], ear[1], ear[2]
            left.remove(ear[1])
            misses = 0
        else:
            at, misses = (at + 1) % len(left), misses + 1


def _is_concave(points: Array) -> Array:
    edges = np.roll(points, -1, 1) - points
    turns = np.cross(edges, np.roll(edges, -1, 1))
    return np.asarray(((turns * turns.sum(1, keepdims=True)).sum(2) < 0).any(1))


def triangulate(polygons: Array, positions: Array) -> Iterator[Array]:
    """Triangulate polygons that have the same number of corners, each given as a row. Yield batches of corners.

    A corner is a row of indices, of which the first is that of its position.
    """
    _, size, width = polygons.shape
    if size == 3:
        yield polygons.reshape(-1, width)
        return
    fan = [(0, i, i + 1) for i in range(1, size - 1)]
    concave: list[Array] = []
    for rows in batches(len(polygons), size):
        batch = polygons[rows]
        is_clipped = _is_concave(positions[batch[..., 0]]) & (size <= _MAX_EAR_CLIPPED)
        yield batch[~is_clipped][:, fan].reshape(-1, width)
        concave.extend(batch[is_clipped])
    for each in concave:
        yield each[np.array(list(_clip_ears(positions[each[:, 0]])))].reshape(-1, width)


def share_corners(corners: Array) -> tuple[Array, Array]:
    """Return the distinct corners in order, and the index among them of each corner."""
    keys = corners[:, 0].astype(np.int64)
    for column in corners.T[1:]:
        span = int(column.max()) + 1
        if (int(keys.max()) + 1) * span >= 2**63:
            keys = find_distinct(keys)[1].astype(np.int64)
        keys *= span
        keys += column
    chosen, indices = find_distinct(keys)
    return corners[chosen], indices
