"""The names by which documents refer to images in memory. A name is valid for as long as its Image lives."""

from __future__ import annotations

import itertools
import weakref
from pathlib import Path

from horsemat import _native
from horsemat._base.text import printable

from .binding import Layer
from .image import EncodedImage, Image, image_struct

_handles: weakref.WeakKeyDictionary[Image, tuple[str, _native.Handle]] = weakref.WeakKeyDictionary()
_images: weakref.WeakValueDictionary[str, Image] = weakref.WeakValueDictionary()
_serials = itertools.count()


def name_of_image(image: Image) -> str:
    """Register an image with the C library, unless it already is, and return its name there."""
    if image not in _handles:
        if isinstance(image, EncodedImage):
            name = f"<{printable(image.name)} {next(_serials)}>"
            desc = _native.Struct(
                "texture_desc", file=_native.view(image.data), file_size=len(image.data), name=name
            )
        else:
            name = f"<pixels {next(_serials)}>"
            desc = _native.Struct("texture_desc", image=image_struct(image), name=name)
        handle = _native.create("texture", "texture_create", desc)
        _images[name] = image
        _handles.setdefault(image, (name, handle))
    return _handles[image][0]


def layer_named(name: str) -> Layer:
    """Return the image that has this name, or else the file at this path."""
    return _images.get(name) or Path(name)
