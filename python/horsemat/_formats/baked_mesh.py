"""The mesh that a material was baked on, for the formats that put a material on a mesh."""

from __future__ import annotations

import numpy as np

from horsemat._model.image_stats import Array
from horsemat._model.mesh import mesh_fields

from .geometry import Geometry, unit_vectors
from .notes import Note
from .surface import Surface


def _directions(vectors: Array) -> Array:
    """Normalise vectors. A zero vector, as a degenerate triangle gives, becomes +Z."""
    units = unit_vectors(vectors)
    units[~units.any(1)] = 0, 0, 1
    return units


def baked_geometry(surface: Surface, note: Note) -> Geometry | None:
    """Return the mesh that a surface was baked on, with normals, or None if there is no mesh that can be exported.

    Vertex colours are left out, since a shader that reads them has baked them in.
    """
    if surface.baked_on is None:
        return None
    fields = mesh_fields(surface.baked_on)
    if "shape" in fields:
        note(
            "dropped-feature",
            "the maps were baked for a built-in shape, which cannot be exported, and do not fit the exported sphere",
            "bake on a mesh file, which is then exported with the material",
        )
        return None
    attributes = {name: fields[name] for name in ("positions", "uvs") if name in fields}
    indices = fields["indices"] if "indices" in fields else np.arange(fields["vertex_count"])
    geometry = Geometry(attributes, indices.reshape(-1, 3))
    attributes["normals"] = _directions(
        fields["normals"] if "normals" in fields else geometry.smooth_normals()
    )
    if (tangents := fields.get("tangents")) is not None:
        attributes["tangents"] = np.hstack(
            [_directions(tangents[:, :3]), np.where(tangents[:, 3:] < 0, -1, 1)]
        )
    return geometry
