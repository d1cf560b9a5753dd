"""The mesh that is exported with a material so that viewers can show it: the mesh it was baked on, or a sphere."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from horsemat._base.digests import digest_of
from horsemat._formats.geometry import Geometry
from horsemat._model.image_stats import Array

_COLUMNS, _ROWS = 48, 24
_VERTICES, _INDICES = 34962, 34963
_COMPONENT_TYPES = {"float32": 5126, "uint16": 5123, "uint32": 5125}
_ATTRIBUTES = {"positions": "POSITION", "normals": "NORMAL", "tangents": "TANGENT", "uvs": "TEXCOORD_0"}


class WrittenMesh(NamedTuple):
    members: dict[str, Any]
    """The top-level glTF members that define the mesh and its scene. The mesh uses material 0."""
    data: bytes
    """The start of buffer 0."""
    file_name: str
    """The name of the buffer's file. Files with the same name have the same contents."""


def _lay_out(name: str, arrays: list[Array], attributes: Mapping[str, int]) -> tuple[dict[str, Any], bytes]:
    """Return the glTF members and the buffer for a mesh. The first array is the positions, and the last the indices."""
    views, accessors, data = list[Any](), list[Any](), b""
    for array in arrays:
        is_indices = array.ndim == 1
        accessors.append(
            {
                "bufferView": len(views),
                "componentType": _COMPONENT_TYPES[array.dtype.name],
                "count": len(array),
                "type": "SCALAR" if is_indices else f"VEC{array.shape[1]}",
            }
        )
        target = _INDICES if is_indices else _VERTICES
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes, "target": target})
        data += array.tobytes()
    accessors[0] |= {"min": arrays[0].min(0).tolist(), "max": arrays[0].max(0).tolist()}
    primitive = {"attributes": attributes, "indices": len(arrays) - 1, "material": 0}
    members = {
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"name": name, "primitives": [primitive]}],
        "accessors": accessors,
        "bufferViews": views,
    }
    return members, data


@functools.cache
def _sphere_arrays() -> list[Array]:
    """Return the positions, which are the normals too, the tangents, the UVs and the indices."""
    v, u = np.mgrid[0 : 1 : (_ROWS + 1) * 1j, 0 : 1 : (_COLUMNS + 1) * 1j].reshape(2, -1)
    around, down = (u - 0.5) * 2 * np.pi, v * np.pi
    positions = np.stack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], 1)
    tangents = np.stack([np.cos(around), 0 * u, -np.sin(around), 1 + 0 * u], 1)
    corners, below = np.arange(len(u)).reshape(_ROWS + 1, -1)[:-1, :-1, None], _COLUMNS + 1
    triangles = [corners[:-1] + np.array([0, below, below + 1]), corners[1:] + np.array([0, below + 1, 1])]
    floats = [each.round(7).astype("<f4") for each in (positions, tangents, np.stack([u, v], 1))]
    return [*floats, np.concatenate(triangles).astype("<u2").ravel()]


def _sphere() -> WrittenMesh:
    attributes = {"POSITION": 0, "NORMAL": 0, "TANGENT": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 2}
    return WrittenMesh(*_lay_out("sphere", _sphere_arrays(), attributes), "sphere.bin")


def write_mesh(geometry: Geometry | None) -> WrittenMesh:
    """Write the geometry, or a sphere for None. If it has no tangents, viewers use MikkTSpace's, as a bake does."""
    if geometry is None:
        return _sphere()
    arrays = {
        key: geometry.attributes[name].astype("<f4")
        for name, key in _ATTRIBUTES.items()
        if name in geometry.attributes
    }
    stored = [*arrays.values(), geometry.indices.astype("<u4").ravel()]
    members, data = _lay_out("mesh", stored, {key: index for index, key in enumerate(arrays)})
    return WrittenMesh(members, data, f"mesh-{digest_of(data)[:12]}.bin")
