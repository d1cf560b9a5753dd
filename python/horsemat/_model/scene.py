"""Several meshes in one picture."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

from horsemat import _native
from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath

from .load_options import LoadOptions, MissingTexture
from .material import Material, handle_of
from .mesh import Mesh, mesh_handle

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


def check_variant(variant: object) -> None:
    if not isinstance(variant, str | None):
        raise UsageError(f"a variant is given by its name, not as {variant!r}")


class Scene:
    """Meshes with their materials. A later change to a material shows in the next render.

    >>> scene = hm.Scene()
    >>> scene.add(hm.Mesh.shape("cube"), gold, transform=numpy.eye(4))
    >>> hm.render(scene, camera=hm.Camera(position=(3, 2, 5)))
    """

    def __init__(self) -> None:
        self._handle = _native.create("scene", "scene_create")

    @classmethod
    def load(
        cls,
        path: StrPath,
        *,
        variant: str | None = None,
        missing_texture: MissingTexture = "error",
        encoding: str | None = None,
    ) -> Scene:
        """Read a static model with its own materials, from an OBJ, glTF, GLB or USD file.

        `variant` names a glTF material variant, or a USD variant. The other options are as for `load`.
        """
        from horsemat._sources.models import load_model

        check_variant(variant)
        options = LoadOptions.from_arguments(missing_texture=missing_texture, encoding=encoding)
        return load_model(options.at(path), variant).scene

    def add(self, mesh: Mesh, material: Material, transform: ArrayLike | None = None) -> int:
        """Add an item, and return its index. `transform` is 4 x 4, with the translation in the last column."""
        if not isinstance(mesh, Mesh) or not isinstance(material, Material):
            raise UsageError("a scene takes a Mesh and then a Material")
        columns = None if transform is None else _columns(transform)
        _native.call("scene_add", self._handle, mesh_handle(mesh), handle_of(material).instance, columns)
        return len(self) - 1

    def __len__(self) -> int:
        return _native.call_for_int("scene_count", self._handle)

    def move(self, index: int, transform: ArrayLike) -> None:
        """Give an item a new transform."""
        if not isinstance(index, Integral) or index < 0:
            raise UsageError(f"an item's index is what `add` returned, not {index!r}")
        _native.call("scene_move", self._handle, index, _columns(transform))

    def clear(self) -> None:
        _native.call("scene_clear", self._handle)

    def merged(self) -> Scene:
        """Make a scene that looks the same, in which the small meshes of each opaque material are one."""
        merged = Scene()
        merged._handle = _native.create("scene", "scene_merge", self._handle)
        return merged


def scene_handle(scene: Scene) -> _native.Handle:
    return scene._handle
