"""Several meshes in one picture."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

from . import _native
from ._errors import UsageError
from ._files import StrPath
from ._material import Material
from ._mesh import Mesh
from ._origin import MissingTexture, Origin

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _columns(transform: ArrayLike) -> list[float]:
    import numpy as np

    try:
        matrix = np.asarray(transform, float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (4, 4):
        raise UsageError("a transform is a 4 x 4 matrix of numbers")
    return list(matrix.T.flat)


class Scene:
    """Meshes with their materials. A later change to a material shows in the next render.

    >>> scene = hm.Scene()
    >>> scene.add(hm.Mesh.shape("cube"), gold, transform=numpy.eye(4))
    >>> hm.render(scene, camera=hm.Camera(position=(3, 2, 5)))
    """

    def __init__(self) -> None:
        self._handle = _native.create("scene", "scene_create")

    @classmethod
    def load(cls, path: StrPath, *, missing_texture: MissingTexture = "error") -> Scene:
        """A static model with its own materials, from an OBJ, glTF or GLB file."""
        from ._convert.meshes import load_model

        return load_model(Origin.of(path, None, (), missing_texture)).scene

    def add(self, mesh: Mesh, material: Material, transform: ArrayLike | None = None) -> int:
        """`transform` is 4 x 4, with the translation in the last column. Returns the item's index."""
        if not isinstance(mesh, Mesh) or not isinstance(material, Material):
            raise UsageError("a scene takes a Mesh and then a Material")
        columns = None if transform is None else _columns(transform)
        _native.call("scene_add", self._handle, mesh._handle, material._instance, columns)
        return len(self) - 1

    def __len__(self) -> int:
        return _native.call_for_size("scene_count", self._handle)

    def move(self, index: int, transform: ArrayLike) -> None:
        """Gives an item a new transform."""
        if not isinstance(index, Integral) or index < 0:
            raise UsageError(f"an item's index is what `add` returned, not {index!r}")
        _native.call("scene_move", self._handle, index, _columns(transform))

    def clear(self) -> None:
        _native.call("scene_clear", self._handle)

    def merged(self) -> Scene:
        """A scene that looks the same, in which the small meshes of each opaque material are one."""
        merged = Scene()
        merged._handle = _native.create("scene", "scene_merge", self._handle)
        return merged
