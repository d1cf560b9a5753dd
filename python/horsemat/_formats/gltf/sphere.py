"""The mesh that an exported material sits on, so that any viewer shows it."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

_COLUMNS, _ROWS = 48, 24
_FLOAT, _UNSIGNED_SHORT, _VERTICES, _INDICES = 5126, 5123, 34962, 34963


@functools.cache
def _arrays() -> list[Any]:
    """Return the positions, which are the normals too, the tangents, the UVs and the indices."""
    v, u = np.mgrid[0 : 1 : (_ROWS + 1) * 1j, 0 : 1 : (_COLUMNS + 1) * 1j].reshape(2, -1)
    around, down = (u - 0.5) * 2 * np.pi, v * np.pi
    positions = np.stack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], 1)
    tangents = np.stack([np.cos(around), 0 * u, -np.sin(around), 1 + 0 * u], 1)
    corners, below = np.arange(len(u)).reshape(_ROWS + 1, -1)[:-1, :-1, None], _COLUMNS + 1
    triangles = [corners[:-1] + np.array([0, below, below + 1]), corners[1:] + np.array([0, below + 1, 1])]
    floats = [each.round(7).astype("<f4") for each in (positions, tangents, np.stack([u, v], 1))]
    return [*floats, np.concatenate(triangles).astype("<u2").reshape(-1, 1)]


def sphere() -> tuple[dict[str, Any], bytes]:
    """Return the members of a glTF file that has the sphere with material 0, and the start of buffer 0."""
    views, accessors, data = list[Any](), list[Any](), b""
    for array, kind in zip(_arrays(), ("VEC3", "VEC4", "VEC2", "SCALAR"), strict=True):
        target, component = (_INDICES, _UNSIGNED_SHORT) if kind == "SCALAR" else (_VERTICES, _FLOAT)
        accessors.append(
            {"bufferView": len(views), "componentType": component, "count": len(array), "type": kind}
        )
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes, "target": target})
        data += array.tobytes()
    accessors[0] |= {"min": [-1, -1, -1], "max": [1, 1, 1]}
    attributes = {"POSITION": 0, "NORMAL": 0, "TANGENT": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 2}
    members = {
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [
            {"name": "sphere", "primitives": [{"attributes": attributes, "indices": 3, "material": 0}]}
        ],
        "accessors": accessors,
        "bufferViews": views,
    }
    return members, data
