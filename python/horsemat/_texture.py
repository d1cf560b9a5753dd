"""A texture as a parameter's value, and its entry in a document."""

from __future__ import annotations

import itertools
import math
import os
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path
from typing import Any

from . import _native
from ._files import as_path
from ._image import Image

# Documents refer to pixels in memory by a name, which holds for as long as the Image lives.
_handles: weakref.WeakKeyDictionary[Image, tuple[str, _native.Handle]] = weakref.WeakKeyDictionary()
_images: weakref.WeakValueDictionary[str, Image] = weakref.WeakValueDictionary()
_serials = itertools.count()


def name_of(image: Image) -> str:
    if image not in _handles:
        name = f"<pixels {next(_serials)}>"
        handle = _native.create(
            "texture", "texture_create", _native.Struct("texture_desc", image=image._struct(), name=name)
        )
        _images[name] = image
        _handles.setdefault(image, (name, handle))
    return _handles[image][0]


def _layer(source: Any) -> Path | Image:
    if isinstance(source, str | os.PathLike):
        return as_path(source).absolute()
    return source if isinstance(source, Image) else Image(source)


@dataclass(frozen=True)
class Texture:
    """An image for a parameter, with the options of the material file. None leaves an option at its default.

    `source` is a path, an array, an Image or a Pillow image; or a list of them, for array layers or six cube
    faces. The `rotation` in `transform` is in degrees.

    >>> hm.Material("PBR", roughness=hm.Texture("orm.png", channel="g", transform={"scale": (2, 2)}))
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
        is_list = isinstance(self.source, list | tuple) and not any(
            isinstance(each, list) for each in self.source
        )
        object.__setattr__(
            self, "source", tuple(map(_layer, self.source)) if is_list else _layer(self.source)
        )

    def _options(self) -> dict[str, Any]:
        options = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {key: value for key, value in options.items() if value is not None}

    def __repr__(self) -> str:
        source = str(self.source) if isinstance(self.source, Path) else self.source
        return f"Texture({source!r}{''.join(f', {key}={value!r}' for key, value in self._options().items())})"


def _scale_rotation(options: dict[str, Any], scale: float, digits: int) -> dict[str, Any]:
    transform = options.get("transform")
    if not isinstance(transform, Mapping) or isinstance(transform.get("rotation", ""), str | Sequence | None):
        return options
    return {**options, "transform": {**transform, "rotation": round(scale * transform["rotation"], digits)}}


def to_entry(texture: Texture) -> dict[str, Any]:
    """Its "value" still holds Paths and Images."""
    value = list(texture.source) if isinstance(texture.source, tuple) else texture.source
    return {"type": "texture", "value": value, **_scale_rotation(texture._options(), math.pi / 180, 9)}


def from_entry(entry: dict[str, Any]) -> Texture:
    """From an entry as hm_instance_describe writes it."""
    value = entry["value"]
    source = (
        [_images.get(each, each) for each in value] if isinstance(value, list) else _images.get(value, value)
    )
    options = {key: tuple(item) if isinstance(item, list) else item for key, item in entry.items()}
    del options["type"], options["value"]
    return Texture(source, **_scale_rotation(options, 180 / math.pi, 4))
