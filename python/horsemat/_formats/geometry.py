"""The triangle data that the mesh readers return, and operations on it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from horsemat._model.image_stats import Array

from .import_context import PendingMaterial

MAX_TRIANGLES = 20_000_000
MAX_INSTANCES = 250_000
_BATCH_VERTICES = 1 << 14


def batches(count: int, vertices_each: int = 1) -> Iterator[slice]:
    """Cut `count` rows into batches that are small enough to work on in double precision."""
    step = max(_BATCH_VERTICES // vertices_each, 1)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def find_distinct(keys: Array) -> tuple[Array, Array]:
    """Return the index of one occurrence of each distinct key, sorted by key, and each key's index in that list.

    This takes a third of the memory of `np.unique`.
    """
    order = keys.argsort().astype(np.uint32)
    is_new = np.ones(len(keys), bool)
    for rows in batches(len(keys) - 1):
        is_new[1:][rows] = keys[order[1:][rows]] != keys[order[rows]]
    indices = np.empty(len(keys), np.uint32)
    indices[order] = is_new.cumsum(dtype=np.uint32) - 1
    return order[is_new], indices


def unit_vectors(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30))


@dataclass(frozen=True, eq=False)
class Geometry:
    """An indexed triangle mesh. The attributes have Mesh's names, and `indices` has one row for each triangle."""

    attributes: dict[str, Array]
    indices: Array

    def faceted(self) -> Geometry:
        """Give each triangle its own vertices, with its own normal."""
        attributes = {
            name: each[self.indices.ravel()] for name, each in self.attributes.items() if name != "tangents"
        }
        triangles = attributes["positions"].reshape(-1, 3, 3)
        normals = np.empty(triangles.shape)
        for rows in batches(len(triangles), 3):
            a, b, c = triangles[rows].astype(float).swapaxes(0, 1)
            normals[rows] = unit_vectors(np.cross(b - a, c - a))[:, None]
        attributes["normals"] = normals.reshape(-1, 3)
        return Geometry(attributes, np.arange(self.indices.size, dtype=np.uint32).reshape(-1, 3))

    def smooth_normals(self) -> Array:
        """Compute angle-weighted vertex normals, the same as a Mesh generates when it is given none."""
        positions = self.attributes["positions"]
        normals = np.zeros(positions.shape)
        for rows in batches(len(self.indices), 3):
            corners = positions[self.indices[rows]].astype(float)
            ahead, behind = (
                unit_vectors((np.roll(corners, step, 1) - corners).reshape(-1, 3)) for step in (-1, 1)
            )
            angles = np.arccos((ahead * behind).sum(1, keepdims=True).clip(-1, 1))
            np.add.at(normals, self.indices[rows].ravel(), unit_vectors(np.cross(ahead, behind)) * angles)
        return unit_vectors(normals)

    def moved(self, matrix: Array) -> Geometry:
        """Apply a 4 x 4 transform."""
        linear, attributes = matrix[:3, :3], dict(self.attributes)
        handedness = -1 if np.linalg.det(linear) < 0 else 1
        attributes["positions"] = attributes["positions"] @ linear.T + matrix[:3, 3]
        if "normals" in attributes:
            attributes["normals"] = unit_vectors(attributes["normals"] @ np.linalg.pinv(linear))
        if (tangents := attributes.get("tangents")) is not None:
            attributes["tangents"] = np.hstack(
                [unit_vectors(tangents[:, :3] @ linear.T), handedness * tangents[:, 3:]]
            )
        return Geometry(attributes, self.indices[:, ::handedness])


@dataclass(frozen=True)
class MeshPart:
    """One piece of a model: its geometry, its transform to world space, and its material."""

    geometry: Geometry
    transform: Array
    material: PendingMaterial
    library: Path | None = None
    """The file that defines the material, if that is not the model file."""
