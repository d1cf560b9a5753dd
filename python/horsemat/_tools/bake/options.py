"""The options of a bake."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from horsemat._base.errors import InputError, UsageError
from horsemat._base.files import StrPath
from horsemat._model.image import Image
from horsemat._model.material import Material, resolve_material
from horsemat._model.mesh import Mesh
from horsemat._render.options import as_shape, image_size

_MIN_DEFAULT_SIZE, _MAX_DEFAULT_SIZE = 1024, 4096
_MAX_SAMPLES = 8
_SMALL_MAP = 512 * 512  # up to this many texels, extra samples cost little


@dataclass(frozen=True)
class BakeOptions:
    """The arguments of `hm.bake`, in a form that can be pickled for a worker."""

    size: int | tuple[int, int] | None = None
    mesh: Mesh | StrPath | None = None
    time: float = 0
    samples: int | None = None
    backend: str | None = None
    device: int | str | None = None

    def __post_init__(self) -> None:
        if self.size is not None:
            image_size({"size": self.size})
        if self.samples is not None and self.samples not in range(1, _MAX_SAMPLES + 1):
            raise UsageError(f"samples is a whole number from 1 to {_MAX_SAMPLES}, not {self.samples!r}")

    def load_mesh(self) -> Mesh | None:
        shape = as_shape(self.mesh)
        return shape if isinstance(shape, Mesh | None) else Mesh.shape(shape)

    def size_for(self, material: Material) -> tuple[int, int]:
        return image_size({"size": default_size(material) if self.size is None else self.size})

    def samples_for(self, size: tuple[int, int]) -> int:
        return int(self.samples or (4 if size[0] * size[1] <= _SMALL_MAP else 2))


def default_size(material: Material) -> int:
    """Return the longest side of a material's textures, clamped to the range of default sizes."""
    longest = _MIN_DEFAULT_SIZE
    for layer in {binding.image for binding in resolve_material(material).textures}:
        with contextlib.suppress(InputError):  # the bake itself reports an unreadable texture
            longest = max(longest, *(layer if isinstance(layer, Image) else Image.open(layer)).size)
    return min(longest, _MAX_DEFAULT_SIZE)
