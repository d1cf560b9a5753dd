"""Scenes: several meshes, each with a material and a transform."""

from __future__ import annotations

from collections.abc import Iterable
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


def _column_major(transform: ArrayLike) -> list[float]:
    import numpy as np

    try:
        matrix = np.asarray(transform, float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (4, 4):
        raise UsageError("a transform must be a 4 x 4 matrix of numbers")
    return list(matrix.T.flat)


def check_variant(variant: object) -> None:
    if not isinstance(variant, str | None):
        raise UsageError(f"a variant must be given by its name, not as {variant!r}")


class Scene:
    """A list of meshes to render together, each with a material and a transform.

    A scene refers to its materials, so a later change to one shows in the next render. `len(scene)` counts the items.

    Example:
        ```python
        import horsemat as hm
        import numpy as np

        scene = hm.Scene()
        scene.add(hm.Mesh.shape("cube"), hm.presets["gold"], transform=np.diag([1, 0.2, 1, 1]))
        hm.render(scene, camera=hm.Camera(position=(3, 2, 5)))
        ```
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
        allow: StrPath | Iterable[StrPath] = (),
    ) -> Scene:
        """Read a static model together with its materials.

        Args:
            path: An OBJ, glTF, GLB or USD file.
            variant: The name of a glTF material variant or a USD variant to use.
            missing_texture: `"error"` raises for a missing or unreadable texture. `"magenta"` draws it in magenta.
            encoding: The text encoding of OBJ and MTL files, such as `"cp1252"`. The default is UTF-8.
            allow: Folders outside the model's own that it may refer to.

        Raises:
            InputError: The model cannot be read, or has no such variant.
        """
        from horsemat._sources.models import load_model

        check_variant(variant)
        options = LoadOptions.from_arguments(missing_texture=missing_texture, encoding=encoding, allow=allow)
        return load_model(options.at(path), variant).scene

    def add(self, mesh: Mesh, material: Material, transform: ArrayLike | None = None) -> int:
        """Add a mesh to the scene.

        Args:
            mesh: The mesh to draw. Many items may share one mesh.
            material: The material to draw it with.
            transform: A 4 x 4 matrix, with the translation in the last column. The default is the identity.

        Returns:
            The new item's index, for `move`.
        """
        if not isinstance(mesh, Mesh) or not isinstance(material, Material):
            raise UsageError("a scene takes a Mesh and then a Material")
        columns = None if transform is None else _column_major(transform)
        _native.call("scene_add", self._handle, mesh_handle(mesh), handle_of(material).instance, columns)
        return len(self) - 1

    def __len__(self) -> int:
        return _native.call_for_int("scene_count", self._handle)

    def move(self, index: int, transform: ArrayLike) -> None:
        """Replace an item's transform.

        Args:
            index: The index that `add` returned.
            transform: A 4 x 4 matrix, with the translation in the last column.
        """
        if not isinstance(index, Integral) or index < 0:
            raise UsageError(f"an item's index is what `add` returned, not {index!r}")
        _native.call("scene_move", self._handle, index, _column_major(transform))

    def clear(self) -> None:
        """Remove every item."""
        _native.call("scene_clear", self._handle)

    def merged(self) -> Scene:
        """Make a scene that looks the same, but needs fewer draw calls.

        The small meshes that share an opaque material are joined into one mesh. This scene is not changed.
        """
        merged = Scene()
        merged._handle = _native.create("scene", "scene_merge", self._handle)
        return merged


def scene_handle(scene: Scene) -> _native.Handle:
    return scene._handle
