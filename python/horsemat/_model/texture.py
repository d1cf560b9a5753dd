"""The public Texture class, and its conversion to and from a material's document."""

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


def _as_layer(source: Any) -> Layer:
    if isinstance(source, str | os.PathLike):
        return as_path(source).absolute()
    return source if isinstance(source, Image) else Image(source)


@dataclass(frozen=True)
class Texture:
    """An image for a material's parameter, with options for how it is sampled.

    An option that is None keeps its default. Texels are decoded, then `channel`, `invert` and `factor` apply in that
    order. Where no option is needed, a plain path or array can be given to a material instead.

    Args:
        source: A path, an array, an `Image` or a Pillow image. A list of these gives the layers of an array texture,
            or the six faces of a cube map.
        factor: A number or a colour that multiplies the texture. On a normal map, it scales X and Y. On ambient
            occlusion, it is the strength.
        channel: `"r"`, `"g"`, `"b"` or `"a"`: the channel to read from a packed map. A scalar reads red by default.
        invert: Whether to use 1 minus the texel, as for a gloss map.
        srgb: Whether the image holds sRGB colour. The default is what the shader declares.
        convention: Whether a normal map's green points up (`"opengl"`, the default) or down (`"directx"`).
        uv_set: The mesh's UV set to use: 0, the default, or 1.
        wrap: `"repeat"` (the default), `"clamp"` or `"mirror"`, or a pair of these for U and V.
        filter: The magnification filter: `"linear"`, the default, or `"nearest"`.
        anisotropy: The level of anisotropic filtering, from 1 to 16. Only hardware GPUs use it.
        transform: A dict with any of `"offset"`, `"rotation"` and `"scale"`, as in KHR_texture_transform. The rotation
            is in degrees here, although a material file stores radians.
        layer: The index of the layer to use, if `source` is a list.

    Example:
        ```python
        import horsemat as hm
        import numpy as np

        stripes = hm.Texture(np.uint8([[40, 200]]), filter="nearest", transform={"scale": (8, 1)})
        hm.render(hm.Material("PBR", roughness=stripes))
        ```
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
        # A list of lists holds the rows of one image, and not layers.
        has_layers = isinstance(self.source, list | tuple) and not any(
            isinstance(each, list) for each in self.source
        )
        source = tuple(map(_as_layer, self.source)) if has_layers else _as_layer(self.source)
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
        """The width and the height of the image, or of the chosen layer, in texels."""
        return self._image().size

    @property
    def pixels(self) -> NDArray[Any]:
        """The texels as stored, before any option applies, as a read-only array of height x width x channels.

        A file is decoded on every access, so keep the array if you need it again.
        """
        import numpy as np

        return np.asarray(self._image())

    def __repr__(self) -> str:
        source = str(self.source) if isinstance(self.source, Path) else self.source
        options = "".join(f", {key}={value!r}" for key, value in texture_options(self).items())
        return f"Texture({source!r}{options})"


def texture_options(texture: Texture) -> dict[str, Any]:
    """Return the options of a texture that are not None."""
    options = {each.name: getattr(texture, each.name) for each in fields(texture)[1:]}
    return {key: value for key, value in options.items() if value is not None}


def _scale_rotation(options: dict[str, Any], scale: float, digits: int) -> dict[str, Any]:
    """Convert the transform's rotation between degrees and radians, by multiplying it by `scale`."""
    transform = options.get("transform")
    if not isinstance(transform, Mapping) or not isinstance(transform.get("rotation"), Real):
        return options  # the C library reports an invalid transform
    return {**options, "transform": {**transform, "rotation": round(scale * transform["rotation"], digits)}}


def texture_entry(texture: Texture) -> dict[str, Any]:
    """Convert a texture to an entry of a document's "parameters". Its "value" still holds Paths and Images."""
    value = list(texture.source) if isinstance(texture.source, tuple) else texture.source
    return {"type": "texture", "value": value, **_scale_rotation(texture_options(texture), math.pi / 180, 9)}


def texture_from_binding(binding: TextureBinding) -> Texture:
    """Make a Texture that has only the options which the material sets explicitly."""
    options = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in binding.given_options().items()
    }
    source = binding.layers if len(binding.layers) > 1 else binding.layers[0]
    return Texture(source, **_scale_rotation(options, 180 / math.pi, 4))
