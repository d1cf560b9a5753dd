"""Triangle meshes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from horsemat import _native
from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, as_path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_WIDTHS = {"positions": 3, "normals": 3, "tangents": 4, "uvs": 2, "uvs1": 2, "colors": 4}


def _attribute(name: str, values: ArrayLike, count: int | None) -> Any:
    import numpy as np

    try:
        with np.errstate(over="ignore"):  # C refuses what is not finite
            array = np.array(values, np.float32, order="C")
    except (TypeError, ValueError, OverflowError):
        raise UsageError(f"{name} must be an array of numbers") from None
    if name == "colors" and array.ndim == 2:
        if getattr(values, "dtype", None) == np.uint8:
            array /= 255
        if array.shape[1] == 3:
            array = np.pad(array, ((0, 0), (0, 1)), constant_values=1)
    if array.ndim != 2 or array.shape[1] != _WIDTHS[name] or count not in (None, len(array)):
        raise UsageError(f"{name} must be of shape ({count or 'N'}, {_WIDTHS[name]}), not {array.shape}")
    return array


def _indices(values: ArrayLike) -> Any:
    import numpy as np

    try:
        array = np.asarray(values)
    except ValueError:
        array = np.empty(0)
    if (
        not array.size
        or array.dtype.kind not in "iu"
        or array.shape[1:] not in ((), (3,))
        or array.min() < 0
        or array.max() >= 2**32
    ):
        raise UsageError("indices must be whole numbers from 0, three to a triangle")
    return array.astype(np.uint32).ravel()


class Mesh:
    """Counter-clockwise triangles, from arrays with a row for each vertex.

    Normals and tangents are generated where they are left out. UV (0, 0) is an image's top left, and colours are
    linear.

    >>> triangle = hm.Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], uvs=[(0, 1), (1, 1), (0.5, 0)])
    >>> hm.render(gold, shape=triangle)
    """

    def __init__(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs1: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        fields = {"positions": _attribute("positions", positions, None)}
        count = len(fields["positions"])
        if not count:
            raise UsageError("a mesh needs vertices")
        others = {"normals": normals, "tangents": tangents, "uvs": uvs, "uvs1": uvs1, "colors": colors}
        fields |= {
            name: _attribute(name, values, count) for name, values in others.items() if values is not None
        }
        if indices is not None:
            fields["indices"] = _indices(indices)
            fields["index_count"] = len(fields["indices"])
        self.__setstate__({**fields, "vertex_count": count})

    @classmethod
    def shape(cls, name: str) -> Mesh:
        """Make one of the preview shapes, such as "cube"."""
        mesh = cls.__new__(cls)
        mesh.__setstate__({"shape": _native.choice("shape", name)})
        return mesh

    @classmethod
    def load(cls, path: StrPath) -> Mesh:
        """Read all the triangles of an OBJ, glTF, GLB or USD file."""
        from horsemat._sources.models import load_mesh

        return load_mesh(as_path(path))[0]

    def __getstate__(self) -> dict[str, Any]:
        return self._fields

    def __setstate__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        pointers = {
            name: value
            if isinstance(value, int)
            else _native.view(value, "float" if name in _WIDTHS else "uint32_t")
            for name, value in fields.items()
        }
        self._handle = _native.create("mesh", "mesh_create", _native.Struct("mesh_desc", **pointers))


def adopt_arrays(attributes: Mapping[str, Any], indices: Any) -> Mesh:
    """Make a mesh of arrays that have the right shapes, copying only to convert. They must not change afterwards."""
    import numpy as np

    with np.errstate(over="ignore"):  # C refuses what is not finite
        fields: dict[str, Any] = {
            name: np.ascontiguousarray(attributes[name], np.float32) for name in _WIDTHS if name in attributes
        }
    fields["indices"] = np.ascontiguousarray(indices, np.uint32).ravel()
    mesh = Mesh.__new__(Mesh)
    mesh.__setstate__({**fields, "index_count": indices.size, "vertex_count": len(fields["positions"])})
    return mesh


def mesh_handle(mesh: Mesh) -> _native.Handle:
    return mesh._handle


def mesh_fields(mesh: Mesh) -> Mapping[str, Any]:
    """Return what a mesh was made from, by the names in hm_mesh_desc: its arrays and their counts, or its "shape"."""
    return mesh._fields
