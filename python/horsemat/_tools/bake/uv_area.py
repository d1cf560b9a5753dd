"""Measuring how much of a mesh has no area in UV space, and so gets no texels."""

from __future__ import annotations

import numpy as np

from horsemat._model.mesh import Mesh, mesh_fields

_BATCH = 1 << 16  # triangles


def fraction_without_uv_area(mesh: Mesh) -> float:
    """Return the fraction of a mesh's surface whose triangles collapse to a point or a line in UV space."""
    fields = mesh_fields(mesh)
    if "uvs" not in fields:
        return 0 if "shape" in fields else 1
    indices = fields["indices"] if "indices" in fields else np.arange(fields["vertex_count"])
    triangles = indices.reshape(-1, 3)
    total = collapsed = 0.0
    for first in range(0, len(triangles), _BATCH):
        corners = triangles[first : first + _BATCH]
        points, uvs = (fields[name][corners].astype(float) for name in ("positions", "uvs"))
        edges, steps = points[:, 1:] - points[:, :1], uvs[:, 1:] - uvs[:, :1]
        areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1)
        total += areas.sum()
        collapsed += areas[steps[:, 0, 0] * steps[:, 1, 1] == steps[:, 0, 1] * steps[:, 1, 0]].sum()
    return collapsed / total if total else 0
