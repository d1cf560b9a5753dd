"""The triangles and vertices of one glTF primitive, whether it is compressed or not."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from horsemat._formats.geometry import Geometry, find_distinct
from horsemat._model.binding import UVTransform
from horsemat._model.image_stats import Array

from .accessors import has_data, read_accessor
from .draco import decode_primitive
from .extensions import DRACO
from .file import JsonObject

_ATTRIBUTES = {
    "POSITION": ("positions", 3),
    "NORMAL": ("normals", 3),
    "TANGENT": ("tangents", 4),
    "TEXCOORD_0": ("uvs", 2),
    "TEXCOORD_1": ("uvs1", 2),
    "COLOR_0": ("colors", 4),
}
_TRIANGLES = 4
_MODES = dict(enumerate(("points", "lines", "lines", "lines", "triangles", "strip", "fan")))


def _triangles(indices: Array, mode: str) -> Array:
    """Turn a list of vertices into rows of three, in the order that the specification gives."""
    if mode == "triangles":
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    at = np.arange(max(len(indices) - 2, 0), dtype=np.int32)
    corners = [at, at + 1 + at % 2, at + 2 - at % 2] if mode == "strip" else [at + 1, at + 2, 0 * at]
    return np.asarray(indices[np.stack(corners, 1)])


def reason_not_drawn(primitive: JsonObject) -> str | None:
    mode, given = primitive.choice("mode", _MODES, _TRIANGLES), primitive.child("attributes")
    if mode in ("points", "lines"):
        return "points and lines are not drawn"
    if "POSITION" not in given or not (
        has_data(given.follow("POSITION", "accessors")) or DRACO in primitive.child("extensions")
    ):
        return "a primitive with no positions is not drawn"
    return None


class Primitive:
    """A drawable primitive. It keeps only the vertices that it uses, since primitives may share an accessor."""

    def __init__(self, node: JsonObject) -> None:
        self.node = node
        self.attributes = node.child("attributes")
        self._decoded: dict[str, Array] = {}
        mode = node.choice("mode", _MODES, _TRIANGLES)
        indices = None
        if not has_data(self.attributes.follow("POSITION", "accessors")):  # else use its uncompressed data
            self._decoded, triangles = decode_primitive(node)
            indices, mode = triangles.ravel(), "triangles"
        elif "indices" in node:
            indices = read_accessor(node.follow("indices", "accessors"))[:, 0].astype(int)
        self._count = len(self._all_vertices("POSITION"))
        if indices is None:
            indices = np.arange(self._count)
        if len(indices) and not 0 <= indices.min() <= indices.max() < self._count:
            raise node.error("indices", f"run past the {self._count} vertices")
        chosen, renumbered = find_distinct(indices)
        self._used = indices[chosen]
        self._triangles = _triangles(renumbered, mode)

    def _all_vertices(self, key: str) -> Array:
        if key in self._decoded:
            return self._decoded[key]
        return read_accessor(self.attributes.follow(key, "accessors"))

    def _select(self, owner: JsonObject, key: str, all_vertices: Array, widths: Sequence[int]) -> Array:
        if len(all_vertices) == self._count and all_vertices.shape[1] in widths:
            array = all_vertices[self._used].astype(np.float32, copy=False)
            if np.isfinite(array).all():
                return np.asarray(array)
        raise owner.error(key, f"must have {widths[0]} finite numbers for each vertex")

    def attribute(self, key: str, *widths: int) -> Array:
        """Read an attribute into a new float array. Its number of components must be one of `widths`."""
        return self._select(self.attributes, key, self._all_vertices(key), widths)

    def _morphed(self, key: str, width: int, weights: Sequence[float]) -> Array:
        widths = (4, 3) if key == "COLOR_0" else (width,)
        array = self.attribute(key, *widths)
        if array.shape[1] < width:
            array = np.pad(array, ((0, 0), (0, 1)), constant_values=1)
        for weight, target in zip(weights, self.node.items("targets"), strict=False):
            if weight and key in target:
                all_vertices = read_accessor(target.follow(key, "accessors"))
                shift = self._select(target, key, all_vertices, (3, 4) if width == 4 else widths)
                array[:, : shift.shape[1]] += weight * shift
        return array

    def geometry(self, weights: Sequence[float], uv_transform: UVTransform) -> Geometry:
        """Read the geometry, applying the morph target weights and the UV transform's scale and offset."""
        arrays = {
            name: self._morphed(key, width, weights)
            for key, (name, width) in _ATTRIBUTES.items()
            if key in self.attributes
        }
        for name in arrays.keys() & {"uvs", "uvs1"}:
            arrays[name] *= np.array(uv_transform.scale, np.float32)
            arrays[name] += np.array(uv_transform.offset, np.float32)
        return Geometry(arrays, self._triangles)
