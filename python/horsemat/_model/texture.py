"""A texture as users give it to a parameter, and get it back."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from horsemat._base.errors import UsageError
from horsemat._base.files import as_path

from .binding import Layer, TextureBinding
from .image import Image

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _layer(source: Any) -> Layer:
    if isinstance(source, str | os.PathLike):
        return as_path(source).absolute()
    return source if isinstance(source, Image) else Image(source)


@dataclass(frozen=True)
class Texture:
    """An image for a parameter, with the options of the material file. None leaves an option at its default.

    `source` is a path, an array, an Image or a Pillow image; or a list of them, for array layers or six cube
    faces. The `rotation` in `transform` is in degrees.

    >>> hm.Material("PBR", roughness=hm.Texture("orm.png", channel="g", transform={"scale": (2, 2)}))
    >>> hm.presets["brick"]["albedo"].pixels.mean(axis=(0, 1))
    """

    source: Any
    _: KW_ONLY
    factor: float | str | Sequence[float] | None = None
    channel: str | None = None
    invert: bool | None = None
    srgb: bool | None = None
    convention: str | None = None
    uv_set: int | None = None
    wrap: str | Sequence[str] | None = None
    filter: str | None = None
    anisotropy: int | None = None
    transform: Mapping[str, Any] | None = None
    layer: int | None = None

    def __post_init__(self) -> None:
        # A list of lists is the rows of one image.
        has_layers = isinstance(self.source, list | tuple) and not any(
            isinstance(each, list) for each in self.source
        )
        source = tuple(map(_layer, self.source)) if has_layers else _layer(self.source)
        object.__setattr__(self, "source", source)

    def _image(self) -> Image:
        source = self.source
        if isinstance(source, tuple):
            if (self.layer or 0) not in range(len(source)):
                raise UsageError(f"this texture has no layer {self.layer or 0!r}")
            source = source[self.layer or 0]
        return source if isinstance(source, Image) else Image.open(source)

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height of its image, or of its chosen layer."""
        return self._image().size

    @property
    def pixels(self) -> NDArray[Any]:
        """Its image as it is stored, before any option applies: a read-only H x W x channels array.

        A file is decoded each time, so keep the array.
        """
        import numpy as np

        return np.asarray(self._image())

    def __repr__(self) -> str:
        source = str(self.source) if isinstance(self.source, Path) else self.source
        options = "".join(f", {key}={value!r}" for key, value in texture_options(self).items())
        return f"Texture({source!r}{options})"


def texture_options(texture: Texture) -> dict[str, Any]:
    """Return the options that a texture gives."""
    options = {each.name: getattr(texture, each.name) for each in fields(texture)[1:]}
    return {key: value for key, value in options.items() if value is not None}


def _scale_rotation(options: dict[str, Any], scale: float, digits: int) -> dict[str, Any]:
    transform = options.get("transform")
    if not isinstance(transform, Mapping) or not isinstance(transform.get("rotation"), Real):
        return options  # the C library says what is wrong with it, if anything is
    return {**options, "transform": {**transform, "rotation": round(scale * transform["rotation"], digits)}}


def texture_entry(texture: Texture) -> dict[str, Any]:
    """Write a texture as a member of a document's "parameters". Its "value" still holds Paths and Images."""
    value = list(texture.source) if isinstance(texture.source, tuple) else texture.source
    return {"type": "texture", "value": value, **_scale_rotation(texture_options(texture), math.pi / 180, 9)}


def texture_from_binding(binding: TextureBinding) -> Texture:
    """Make the Texture that has the options which a material wrote out."""
    options = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in binding.given_options().items()
    }
    source = binding.layers if len(binding.layers) > 1 else binding.layers[0]
    return Texture(source, **_scale_rotation(options, 180 / math.pi, 4))
