"""What the mesh readers give."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from horsemat._model.image_stats import Array

from .import_context import PendingMaterial

MAX_TRIANGLES = 20_000_000


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30))


@dataclass(frozen=True, eq=False)
class Geometry:
    """Triangles. Attributes are named as Mesh names them, and indices come three to a row."""

    attributes: dict[str, Array]
    indices: Array

    def faceted(self) -> Geometry:
        """Give each triangle its own vertices, with its own normal."""
        attributes = {
            name: each[self.indices.ravel()] for name, each in self.attributes.items() if name != "tangents"
        }
        a, b, c = (attributes["positions"][corner::3].astype(float) for corner in range(3))
        attributes["normals"] = _unit(np.cross(b - a, c - a)).repeat(3, axis=0)
        return Geometry(attributes, np.arange(self.indices.size).reshape(-1, 3))

    def moved(self, matrix: Array) -> Geometry:
        """Apply a 4 x 4 transform."""
        linear, attributes = matrix[:3, :3], dict(self.attributes)
        handedness = -1 if np.linalg.det(linear) < 0 else 1
        attributes["positions"] = attributes["positions"] @ linear.T + matrix[:3, 3]
        if "normals" in attributes:
            attributes["normals"] = _unit(attributes["normals"] @ np.linalg.pinv(linear))
        if (tangents := attributes.get("tangents")) is not None:
            attributes["tangents"] = np.hstack(
                [_unit(tangents[:, :3] @ linear.T), handedness * tangents[:, 3:]]
            )
        return Geometry(attributes, self.indices[:, ::handedness])


@dataclass(frozen=True)
class MeshPart:
    """Some geometry, where a model places it, and its material."""

    geometry: Geometry
    transform: Array
    material: PendingMaterial
    library: Path | None = None
    """The file that the material is in, if it is not the model's."""
