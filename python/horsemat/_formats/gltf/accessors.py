"""A glTF file's accessors, as arrays with a row for each element."""

from __future__ import annotations

import numpy as np

from horsemat._formats.geometry import MAX_TRIANGLES
from horsemat._model.image_stats import Array

from .file import JsonObject

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MAX_ELEMENTS = 3 * MAX_TRIANGLES
_MAX_WITHOUT_DATA = 1 << 22  # the limit on the elements of an accessor that has no buffer view


def _rows(owner: JsonObject, count: int, width: int, component: str) -> Array:
    """View `count` elements of a buffer view as an array."""
    view, size = owner.follow("bufferView", "bufferViews"), np.dtype(component).itemsize
    data, start = owner.file.view(view), owner.get("byteOffset", int, 0)
    stride = view.get("byteStride", int, 0) or width * size
    length = (count - 1) * stride + width * size if count else 0
    if start + length > len(data):
        raise owner.error("bufferView", f"is too short for {count} elements")
    return np.ndarray((count, width), component, data, start, (stride, size))


def element_count(accessor: JsonObject, most: int = _MAX_ELEMENTS) -> int:
    count: int = accessor.get("count", int)
    if count > most:
        raise accessor.file.context.error(
            f"{accessor.pointer[1:]} is past the limit of {most} elements",
            code="limit-exceeded",
            **accessor.place("count"),
        )
    return count


def has_data(accessor: JsonObject) -> bool:
    """Tell whether an accessor has data. Without any, it is all zeros unless an extension supplies its data."""
    return "bufferView" in accessor or "sparse" in accessor


def normalized(accessor: JsonObject, array: Array) -> Array:
    """Scale integers to 0..1 or -1..1 if the accessor is marked "normalized"."""
    component = np.dtype(accessor.choice("componentType", _COMPONENTS))
    if accessor.get("normalized", bool, False) and "f" not in (component.kind, array.dtype.kind):
        return np.asarray(np.maximum(array / np.float32(np.iinfo(component).max), -1))
    return array


def read_accessor(accessor: JsonObject) -> Array:
    """Read an accessor, with its sparse values and its normalisation applied."""
    has_view = "bufferView" in accessor
    count = element_count(accessor, _MAX_ELEMENTS if has_view else _MAX_WITHOUT_DATA)
    width, component = accessor.choice("type", _WIDTHS), accessor.choice("componentType", _COMPONENTS)
    array = _rows(accessor, count, width, component) if has_view else np.zeros((count, width), component)
    if "sparse" in accessor:
        sparse, array = accessor.child("sparse"), array.copy()
        changed, listed = sparse.get("count", int), sparse.child("indices")
        at = _rows(listed, changed, 1, listed.choice("componentType", _COMPONENTS))[:, 0].astype(int)
        if changed and not 0 <= at.min() <= at.max() < count:
            raise sparse.error("indices", "run past the accessor's end")
        array[at] = _rows(sparse.child("values"), changed, width, component)
    return normalized(accessor, array)
