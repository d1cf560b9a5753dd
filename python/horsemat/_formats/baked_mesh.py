"""The mesh that a material was baked on, for the formats that put a material on a mesh."""

from __future__ import annotations

import numpy as np

from horsemat._model.image_stats import Array
from horsemat._model.mesh import mesh_fields

from .geometry import Geometry, unit_vectors
from .notes import Note
from .surface import Surface


def _directions(vectors: Array) -> Array:
    """Normalise vectors. Any of length 0, which triangles with no area give, get a direction too."""
    units = unit_vectors(vectors)
    units[~units.any(1)] = 0, 0, 1
    return units


def baked_geometry(surface: Surface, note: Note) -> Geometry | None:
    """Return the triangles that a surface's maps are for, with normals, or None if it has none that can be written.

    Vertex colours are left out, since a shader that reads them has baked them in.
    """
    if surface.baked_on is None:
        return None
    fields = mesh_fields(surface.baked_on)
    if "shape" in fields:
        note(
            "dropped-feature",
            "the maps are for a built-in shape, which cannot be exported; they do not fit the file's own sphere",
            "bake on a mesh file, which the output then holds",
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
