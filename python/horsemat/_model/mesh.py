"""Triangle meshes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from horsemat import _native
from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, as_path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_COMPONENT_COUNTS = {"positions": 3, "normals": 3, "tangents": 4, "uvs": 2, "uvs1": 2, "colors": 4}


def _checked_attribute(name: str, values: ArrayLike, count: int | None) -> Any:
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
    if array.ndim != 2 or array.shape[1] != _COMPONENT_COUNTS[name] or count not in (None, len(array)):
        raise UsageError(
            f"{name} must be of shape ({count or 'N'}, {_COMPONENT_COUNTS[name]}), not {array.shape}"
        )
    return array


def _checked_indices(values: ArrayLike) -> Any:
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
    """A triangle mesh, made from arrays that have one row for each vertex.

    Front faces are counter-clockwise. The arrays are copied.

    Args:
        positions: N x 3 vertex positions.
        indices: Three vertex indices for each triangle, flat or M x 3. By default, each three vertices in order make
            a triangle.
        normals: N x 3 normals. They are generated if left out.
        tangents: N x 4 tangents, with the handedness in W as in glTF. They are generated if left out.
        uvs: N x 2 texture coordinates. (0, 0) is the top left of an image.
        uvs1: A second set of texture coordinates, for textures with `uv_set=1`.
        colors: N x 3 or N x 4 linear vertex colours, from 0 to 1. A uint8 array is divided by 255.

    Raises:
        UsageError: An array has the wrong shape or invalid values.

    Example:
        ```python
        import horsemat as hm

        triangle = hm.Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], uvs=[(0, 1), (1, 1), (0.5, 0)])
        hm.render(hm.presets["gold"], shape=triangle)
        ```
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
        fields = {"positions": _checked_attribute("positions", positions, None)}
        count = len(fields["positions"])
        if not count:
            raise UsageError("a mesh needs vertices")
        others = {"normals": normals, "tangents": tangents, "uvs": uvs, "uvs1": uvs1, "colors": colors}
        fields |= {
            name: _checked_attribute(name, values, count)
            for name, values in others.items()
            if values is not None
        }
        if indices is not None:
            fields["indices"] = _checked_indices(indices)
            fields["index_count"] = len(fields["indices"])
        self.__setstate__({**fields, "vertex_count": count})

    @classmethod
    def shape(cls, name: str) -> Mesh:
        """Make one of the built-in preview shapes.

        Args:
            name: `"sphere"`, `"plane"`, `"cube"`, `"cylinder"`, `"torus"` or `"shaderball"`.
        """
        mesh = cls.__new__(cls)
        mesh.__setstate__({"shape": _native.choice("shape", name)})
        return mesh

    @classmethod
    def load(cls, path: StrPath, *, allow: StrPath | Iterable[StrPath] = ()) -> Mesh:
        """Read all the triangles of a model as one mesh, without its materials. `Scene.load` keeps the materials.

        Args:
            path: An OBJ, glTF, GLB or USD file.
            allow: Folders outside the model's own that it may refer to.

        Raises:
            InputError: The file cannot be read, or has no triangles.
        """
        from horsemat._sources.models import load_mesh

        return load_mesh(as_path(path), allow)[0]

    def __getstate__(self) -> dict[str, Any]:
        return self._fields

    def __setstate__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        pointers = dict(fields)
        for name, value in fields.items():
            if not isinstance(value, int):
                pointers[name] = _native.view(value, "uint32_t" if name == "indices" else "float")
        self._handle = _native.create("mesh", "mesh_create", _native.Struct("mesh_desc", **pointers))


def adopt_arrays(attributes: Mapping[str, Any], indices: Any) -> Mesh:
    """Make a mesh from arrays of the right shapes, copying only to convert. They must not change afterwards."""
    import numpy as np

    with np.errstate(over="ignore"):  # C refuses what is not finite
        fields: dict[str, Any] = {
            name: np.ascontiguousarray(attributes[name], np.float32)
            for name in _COMPONENT_COUNTS
            if name in attributes
        }
    fields["indices"] = np.ascontiguousarray(indices, np.uint32).ravel()
    mesh = Mesh.__new__(Mesh)
    mesh.__setstate__({**fields, "index_count": indices.size, "vertex_count": len(fields["positions"])})
    return mesh


def mesh_handle(mesh: Mesh) -> _native.Handle:
    return mesh._handle


def mesh_fields(mesh: Mesh) -> Mapping[str, Any]:
    """Return a mesh's source data by the field names of hm_mesh_desc: its arrays and counts, or its "shape"."""
    return mesh._fields
